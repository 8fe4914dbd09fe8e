//! `needle.json`: how slowly the cycle finds a few dead keys among many live ones.

use crate::bench::{Bench, ExpirySetup, list, measured, medians, real, value_of, whole};
use crate::table::{Figure, Row, Table, assert_agreement};
use serde_json::Value;
use std::sync::LazyLock;

const TTL_MS: i64 = 2000;

static DATA: LazyLock<Value> = LazyLock::new(|| measured("needle"));

pub static TABLES: LazyLock<Vec<Table>> = LazyLock::new(|| {
    vec![Table {
        title: "A few dead keys among many",
        about: "1000 keys die together among 100,000. These are still in memory so long after. Within 25 keys, or 15% of \
                those removed.",
        label: "Server",
        columns: &[("1 s", 0), ("5 s", 0), ("10 s", 0), ("30 s", 0)],
        rows: list(&DATA["results"]).iter().map(|row| replay(row, ExpirySetup::of(row))).collect(),
    }]
});

fn simulate(mut bench: Bench, setup: ExpirySetup) -> Vec<f64> {
    let params = &DATA["params"];
    let (long_keys, short_keys, value) =
        (whole(&params["long_keys"]), whole(&params["short_keys"]), value_of(&params["value_bytes"]));
    setup.apply(&mut bench);
    bench.run(&format!("LAB FILL {long_keys} PREFIX long: SIZE {} TTL 1d", value.len()));
    (0..short_keys).for_each(|i| _ = bench.run(&format!("SET short:{i:07} {value} EX 86400")));
    bench.settle();
    let deadline_ms = bench.0.now_ms() + TTL_MS;
    (0..short_keys).for_each(|i| _ = bench.run(&format!("PEXPIREAT short:{i:07} {deadline_ms}")));
    let remaining = |seconds: &Value| {
        bench.run(&format!("LAB ADVANCE {}ms", deadline_ms + whole(seconds) * 1000 - bench.0.now_ms()));
        bench.number("DBSIZE") - long_keys as f64
    };
    list(&params["at_s"]).iter().map(remaining).collect()
}

fn replay(row: &Value, setup: ExpirySetup) -> Row {
    let figure = |(seconds, ours): (&Value, f64)| {
        let left = real(&row["remaining_after_s"][seconds.to_string()]);
        Figure::within((0.15 * (real(&DATA["params"]["short_keys"]) - left)).max(25.0), left, ours)
    };
    let simulated = medians(|bench| simulate(bench, setup));
    Row { label: setup.label(), figures: list(&DATA["params"]["at_s"]).iter().zip(simulated).map(figure).collect() }
}

#[test]
fn dead_keys_linger_as_long() {
    assert_agreement(&TABLES);
}

#[test]
fn control_a_cursor_misses_the_row_for_random_draws() {
    let row = list(&DATA["results"]).last().unwrap();
    assert!(ExpirySetup::of(row).classic);
    assert!(!replay(row, ExpirySetup { classic: false, ..ExpirySetup::of(row) }).agrees());
}
