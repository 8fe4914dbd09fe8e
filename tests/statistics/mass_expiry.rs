//! `mass_expiry.json`: how long a heap of dead keys takes to drain, and what a client feels meanwhile.

use crate::bench::{Bench, list, measured, medians, real, whole};
use crate::table::{Figure, Row, Table, assert_agreement};
use keyspace_lab::Lab;
use serde_json::Value;
use std::sync::LazyLock;

const MILLION: i64 = 1_000_000;
const STALL_MS: (f64, f64) = (24.0, 35.0);

static DATA: LazyLock<Value> = LazyLock::new(|| measured("mass_expiry"));

pub static TABLES: LazyLock<Vec<Table>> = LazyLock::new(|| vec![table(|row| whole(&row["keys"]) < MILLION)]);

fn table(gets_five_seeds: fn(&Value) -> bool) -> Table {
    let replay = |row: &Value| {
        let run = |bench| simulate(bench, row, whole(&row["probe_ms"]));
        compare(row, &if gets_five_seeds(row) { medians(run) } else { run(Bench(Lab::default())) })
    };
    Table {
        title: "Mass expiry",
        about: "All keys die together, or within the jitter, while a client sends a request every millisecond. The drain \
                must take 0.5 to 1.5 times as long, or be within two ticks. The longest stall must be 24 to 35 ms, and is \
                judged at `hz 10` from 100,000 keys up, except for the idle client. Cycles that ran out of time must be \
                within a factor of ten, and the slow log empty. Rows with a million keys use one seed; `cargo test --test \
                statistics -- --ignored` judges them on five.",
        label: "Keys",
        columns: &[("Drain, ms", 0), ("Longest stall, ms", 1), ("Cycles out of time", 0), ("Slow log", 0)],
        rows: list(&DATA["results"]).iter().map(replay).collect(),
    }
}

/// The real probe read no key, so this one asks for a key that is not there.
fn simulate(mut bench: Bench, row: &Value, probe_ms: i64) -> Vec<f64> {
    let (keys, hz, jitter_ms) = (whole(&row["keys"]), whole(&row["hz"]), whole(&row["jitter_ms"]));
    // The deadline falls at a different phase of the tick for each seed.
    let ttl_ms = 20_000 + 19 * bench.0.script().options().seed as i64;
    let (deadline_ms, size) = (bench.0.now_ms() + ttl_ms, whole(&DATA["params"]["value_bytes"]));
    bench.run(&format!("CONFIG SET hz {hz} latency-monitor-threshold 1"));
    bench.run(&format!("LAB FILL {keys} SIZE {size} TTL {ttl_ms}ms..{}ms", ttl_ms + jitter_ms));
    bench.settle();
    bench.run(&format!("LAB ADVANCE {}ms", deadline_ms - 500 - bench.0.now_ms()));
    bench.run("CONFIG RESETSTAT");
    bench.run(&format!("LAB TRAFFIC probe RATE {} PREFIX absent:", 1000 / probe_ms));
    // A cycle's work is all done at its start, so the keys count as gone only once the thread is free again.
    while bench.0.world().server().key_count() > 0 || bench.0.world().server().free_at_us() > bench.0.world().now_us() {
        bench.run(&format!("LAB ADVANCE {probe_ms}ms"));
    }
    let world = bench.0.world();
    let (drain_ms, stall_us) = (world.now_ms() - deadline_ms, world.totals().latency.max_us());
    let time_caps = world.server().stats().expire_time_caps;
    vec![drain_ms as f64, stall_us as f64 / 1000.0, time_caps as f64, bench.number("SLOWLOG LEN")]
}

fn between((least, most): (f64, f64), real: f64, simulated: f64) -> Figure {
    Figure::within(if simulated < real { real - least } else { most - real }, real, simulated)
}

fn compare(row: &Value, simulated: &[f64]) -> Row {
    let [keys, hz, jitter_ms, probe_ms] = ["keys", "hz", "jitter_ms", "probe_ms"].map(|name| whole(&row[name]));
    let [drain_ms, stall_ms, time_caps, slow] =
        ["drain_ms", "max_stall_ms", "expired_time_cap_reached_count", "slowlog_entries"].map(|name| real(&row[name]));
    let stalls = if hz == 10 && probe_ms == 1 && keys >= 100_000 { STALL_MS } else { (0.0, f64::INFINITY) };
    let jitter = if jitter_ms > 0 { format!(", {} s of jitter", jitter_ms / 1000) } else { String::new() };
    let probe = if probe_ms > 1 { format!(", a request every {probe_ms} ms") } else { String::new() };
    Row {
        label: format!("{keys}, hz {hz}{jitter}{probe}"),
        figures: vec![
            Figure::within((drain_ms / 2.0).max(2000.0 / hz as f64), drain_ms, simulated[0]),
            between(stalls, stall_ms, simulated[1]),
            between((time_caps / 10.0, time_caps.max(1.0) * 10.0), time_caps, simulated[2]),
            Figure::within(0.0, slow, simulated[3]),
        ],
    }
}

#[test]
fn the_drain_takes_as_long_and_stalls_as_much_with_or_without_narrow_jitter() {
    assert_agreement(&TABLES);
}

#[test]
#[ignore = "drains a million keys 25 times"]
fn a_million_keys_agree_on_five_seeds_too() {
    assert_agreement(&[table(|_| true)]);
}

#[test]
fn control_an_idle_client_misses_the_row_for_a_busy_one() {
    let row = list(&DATA["results"]).iter().find(|row| row["keys"] == 100_000 && row["hz"] == 100).unwrap();
    assert!(!compare(row, &medians(|bench| simulate(bench, row, 250))).figures[0].agrees());
}
