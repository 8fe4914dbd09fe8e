//! `versions.json`: sizes and dead shares on Redis 7.2, Redis 8.8 and Valkey 9.1.

use crate::bench::{Bench, list, measured, medians, real, text, value_of, whole};
use crate::table::{Figure, Row, Table, assert_agreement};
use keyspace_lab::Lab;
use keyspace_lab::engine::{Reply, Version};
use serde_json::Value;
use std::sync::LazyLock;

const BATCH_MS: i64 = 10;
const BATCHES_PER_CENSUS: i64 = 7;
const SERVERS: &[(&str, usize)] = &[("Redis 7.2", 0), ("Redis 8.8", 0), ("Valkey 9.1", 0)];

static DATA: LazyLock<Value> = LazyLock::new(|| measured("versions"));

pub static TABLES: LazyLock<Vec<Table>> = LazyLock::new(|| {
    let growth_label = |row: &Value| {
        let (keys, name, ttl) = (&row["keys"], text(&row["prefix"]).len() + 7, row["ttl"] == true);
        format!("{keys} keys, {name} + {} bytes{}", row["value_bytes"], if ttl { ", TTL" } else { "" })
    };
    let load_label = |row: &Value| format!("hz {}, effort {}", row["hz"], row["effort"]);
    vec![
        Table {
            title: "Memory on each server",
            about: "Bytes of `used_memory`: the empty server within 50,000, and its growth for so many keys, with names \
                    and values of these lengths, within 1% or 1,500.",
            label: "Contents",
            columns: SERVERS,
            rows: side_by_side("empty", |_| "Empty".into(), empty)
                .chain(side_by_side("memory", growth_label, growth))
                .collect(),
        },
        Table {
            title: "Dead keys on each server",
            about: "The share of keys that are dead, with 1000 written a second with a 1 s TTL among 10,000 long-lived \
                    ones. Within 10%.",
            label: "Settings",
            columns: &[("Redis 7.2", 3), ("Redis 8.8", 3), ("Valkey 9.1", 3)],
            rows: side_by_side("dead_keys", load_label, |row| {
                Figure::within_percent(10.0, real(&row["dead_share"]), dead_share(row, false))
            })
            .collect(),
        },
        Table {
            title: "Dead fields",
            about: "The same load, but each key is a hash whose one field has the TTL. Within 15%, or 0.002.",
            label: "Settings",
            columns: &[("Redis 8.8", 4), ("Valkey 9.1", 4)],
            rows: side_by_side("dead_fields", load_label, |row| {
                let share = real(&row["dead_share"]);
                Figure::within((0.15 * share).max(0.002), share, dead_share(row, true))
            })
            .collect(),
        },
    ]
});

/// One row for each label, with a figure for each server that was measured.
fn side_by_side(
    experiment: &str,
    label: fn(&Value) -> String,
    figure: fn(&Value) -> Figure,
) -> impl Iterator<Item = Row> {
    let mut rows: Vec<Row> = Vec::new();
    for recorded in list(&DATA["results"][experiment]) {
        match rows.iter_mut().find(|row| row.label == label(recorded)) {
            Some(row) => row.figures.push(figure(recorded)),
            None => rows.push(Row { label: label(recorded), figures: vec![figure(recorded)] }),
        }
    }
    rows.into_iter()
}

fn server_of(row: &Value) -> Bench {
    let mut bench = Bench(Lab::default());
    bench.run(&format!("LAB VERSION {}", text(&row["server"])));
    bench
}

fn empty(row: &Value) -> Figure {
    Figure::within(50_000.0, real(&row["used_memory"]), server_of(row).used_memory() as f64)
}

fn growth(row: &Value) -> Figure {
    let (mut bench, ttl) = (server_of(row), if row["ttl"] == true { " EX 86400" } else { "" });
    let (before, prefix, value) = (bench.used_memory(), text(&row["prefix"]), value_of(&row["value_bytes"]));
    (0..whole(&row["keys"])).for_each(|i| _ = bench.run(&format!("SET {prefix}{i:07} {value}{ttl}")));
    bench.settle();
    let recorded = real(&row["growth"]);
    Figure::within((recorded / 100.0).max(1500.0), recorded, (bench.used_memory() - before) as f64)
}

fn dead_share(row: &Value, is_fields: bool) -> f64 {
    let [warmup, measure] = ["warmup_s", "measure_s"].map(|name| whole(&DATA["params"][name]) * 1000 / BATCH_MS);
    let (keys_per_batch, ttl_ms) = (whole(&row["writes_per_s"]) * BATCH_MS / 1000, whole(&row["ttl_ms"]));
    let fields = if is_fields { "FIELDS 1" } else { "" };
    let simulate = |mut bench: Bench| {
        bench.run(&format!("LAB VERSION {}", text(&row["server"])));
        bench.run(&format!("CONFIG SET hz {} active-expire-effort {}", row["hz"], row["effort"]));
        bench.run(&format!("LAB FILL {} PREFIX bg: TTL 1d {fields}", row["background"]));
        bench.settle();
        let mut shares = Vec::new();
        for batch in 0..warmup + measure {
            bench.run(&format!("LAB FILL {keys_per_batch} PREFIX s:{batch}: TTL {ttl_ms}ms {fields}"));
            bench.run(&format!("LAB ADVANCE {BATCH_MS}ms"));
            if batch >= warmup && batch % BATCHES_PER_CENSUS == 0 {
                let alive = whole(&row["background"]) + keys_per_batch * ttl_ms / BATCH_MS;
                shares.push(1.0 - alive as f64 / bench.number("DBSIZE"));
            }
        }
        vec![shares.iter().sum::<f64>() / shares.len() as f64]
    };
    medians(simulate)[0]
}

#[test]
fn sizes_and_dead_shares_match_on_every_server() {
    assert_agreement(&TABLES);
}

#[test]
fn memory_usage_and_encodings_are_exact() {
    let rows = list(&DATA["results"]["usage"]);
    assert!(Version::ALL[1..].iter().all(|version| rows.iter().any(|row| row["server"] == version.name())));
    for row in rows {
        let (mut bench, ttl) = (server_of(row), if row["ttl"] == true { " EX 86400" } else { "" });
        let value = row["value"].as_str().map_or_else(|| value_of(&row["value"]), str::to_owned);
        for (at, name_bytes) in list(&DATA["params"]["usage_name_bytes"]).iter().enumerate() {
            let name = "k".repeat(whole(name_bytes) as usize);
            bench.run(&format!("SET {name} {value}{ttl}"));
            assert_eq!(
                (bench.number(&format!("MEMORY USAGE {name}")), bench.run(&format!("OBJECT ENCODING {name}"))),
                (real(&row["usage"][at]), Reply::Bulk(text(&row["encoding"][at]).into())),
                "a name of {name_bytes} bytes in {row}"
            );
        }
    }
}
