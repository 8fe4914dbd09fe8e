//! `lru.json`: how close sampled eviction comes to the exact policy.

use crate::bench::{Bench, list, measured, medians, real, text, value_of, whole};
use crate::table::{Figure, Row, Table, assert_agreement};
use serde_json::Value;
use std::sync::LazyLock;

/// How long the youngest old key has been idle when the new ones arrive.
const REST_SECONDS: i64 = 100;

static DATA: LazyLock<Value> = LazyLock::new(|| measured("lru"));

pub static TABLES: LazyLock<Vec<Table>> = LazyLock::new(|| {
    vec![Table {
        title: "Eviction accuracy",
        about: "5000 new keys push 5000 out of a full server of 10,000. An exact policy would score 1 and 0. Within 0.03; \
                the test also holds the survivors in each tenth of the old keys to 0.05.",
        label: "Policy, maxmemory-samples",
        columns: &[("Victims that exact eviction would take too", 3), ("New keys evicted", 3)],
        rows: modern_rows().map(|row| replay(row, whole(&row["samples"]))).collect(),
    }]
});

fn modern_rows() -> impl Iterator<Item = &'static Value> {
    list(&DATA["results"]).iter().filter(|row| text(&row["version"]).starts_with("7."))
}

/// Whether each old key, and each new one, is gone at the end.
fn evicted(mut bench: Bench, policy: &str, samples: i64) -> [Vec<bool>; 2] {
    let params = &DATA["params"];
    let (old_keys, new_keys, value) =
        (whole(&params["old_keys"]), whole(&params["new_keys"]), value_of(&params["value_bytes"]));
    let by_deadline = policy == "volatile-ttl";
    let ttl = |seconds: i64| if by_deadline { format!("EX {seconds}") } else { String::new() };

    bench.run(&format!("CONFIG SET maxmemory-policy {policy} maxmemory-samples {samples}"));
    for i in 0..old_keys {
        bench.run(&format!("SET old:{i:07} {value} {}", ttl(10_000 + i)));
        if !by_deadline {
            bench.run("LAB ADVANCE 1s");
        }
    }
    bench.run(&format!("LAB ADVANCE {REST_SECONDS}s"));
    bench.settle();
    bench.run(&format!("CONFIG SET maxmemory {}", bench.used_memory()));
    (0..new_keys).for_each(|j| _ = bench.run(&format!("SET new:{j:07} {value} {}", ttl(1_000_000 + j))));
    bench.run("CONFIG SET maxmemory 0");
    [("old", old_keys), ("new", new_keys)]
        .map(|(name, count)| (0..count).map(|i| bench.number(&format!("EXISTS {name}:{i:07}")) == 0.0).collect())
}

fn replay(row: &Value, samples: i64) -> Row {
    let policy = text(&row["policy"]);
    let simulated = medians(|bench| {
        let [old, new] = evicted(bench, policy, samples);
        let count = |keys: &[bool]| keys.iter().filter(|&&gone| gone).count() as f64;
        let total = count(&old) + count(&new);
        let (ideal, oldest_half) = (count(&old[..total as usize]), count(&old[..old.len() / 2]));
        let survivors = old.chunks(old.len() / 10).map(|tenth| 1.0 - count(tenth) / tenth.len() as f64);
        [total, ideal / total, count(&new) / new.len() as f64, oldest_half / total]
            .into_iter()
            .chain(survivors)
            .collect()
    });
    let shares = ["share_in_ideal_set", "share_of_new_evicted", "share_in_oldest_half"].map(|name| (0.03, &row[name]));
    let recorded = shares.into_iter().chain(list(&row["survival_by_decile"]).iter().map(|share| (0.05, share)));
    let mut figures: Vec<_> = recorded
        .zip(&simulated[1..])
        .map(|((tolerance, share), &ours)| Figure::within(tolerance, real(share), ours))
        .collect();
    figures.push(Figure::within(0.0, real(&row["evicted"]), simulated[0]));
    Row { label: format!("{policy}, {samples}"), figures }
}

#[test]
fn accuracy_matches() {
    assert_agreement(&TABLES);
}

#[test]
fn control_four_samples_miss_the_row_for_five() {
    assert!(!replay(modern_rows().find(|row| row["samples"] == 5).unwrap(), 4).agrees());
}
