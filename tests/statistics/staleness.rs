//! `staleness.json`: how many dead keys linger, and for how long, under a steady stream of short-lived writes.

use crate::bench::{Bench, ExpirySetup, list, measured, medians, real, value_of, whole};
use crate::table::{Figure, Row, Table, assert_agreement};
use keyspace_lab::engine::keyspace::storage::Id;
use keyspace_lab::lab::advance_line;
use serde_json::Value;
use std::sync::LazyLock;

const BATCH_MS: i64 = 10;
const BATCHES_PER_CENSUS: i64 = 7;

static DATA: LazyLock<Value> = LazyLock::new(|| measured("staleness"));

pub static TABLES: LazyLock<Vec<Table>> = LazyLock::new(|| {
    vec![Table {
        title: "Dead keys under steady writes",
        about: "1000 keys a second with a 1 s TTL, never read, among 10,000 long-lived ones. The delay runs from a key's \
                deadline to its deletion. Within 10%, or 15% for the 99th percentile.",
        label: "Server",
        columns: &[("Dead share", 3), ("Mean delay, ms", 0), ("p99 delay, ms", 0)],
        rows: list(&DATA["results"]).iter().map(|row| replay(row, ExpirySetup::of(row))).collect(),
    }]
});

/// The short-lived keys still in memory, with their deadlines, and how late the others went.
#[derive(Default)]
struct Watch {
    present: Vec<(Id, i64)>,
    delays_ms: Vec<f64>,
}

impl Watch {
    /// Stops at every timer on the way, to see which keys it deleted.
    fn advance(&mut self, bench: &mut Bench, until_us: i64) {
        while bench.0.world().now_us() < until_us {
            let world = bench.0.world();
            let expired_before = world.server().stats().expired_keys;
            bench.run(&advance_line(world.server().next_timer_us().min(until_us) - world.now_us()));
            let world = bench.0.world();
            if world.server().stats().expired_keys > expired_before {
                let db = world.db();
                let gone = self.present.extract_if(.., |(id, _)| db.main().bucket_of(*id).is_none());
                self.delays_ms.extend(gone.map(|(_, deadline_ms)| (world.now_ms() - deadline_ms) as f64));
            }
        }
    }
}

fn simulate(mut bench: Bench, setup: ExpirySetup) -> Vec<f64> {
    let (param, value) = (|name: &str| whole(&DATA["params"][name]), value_of(&DATA["params"]["value_bytes"]));
    setup.apply(&mut bench);
    (0..param("background_keys")).for_each(|i| _ = bench.run(&format!("SET bg:{i:07} {value} EX 86400")));
    bench.settle();

    let (start_us, keys_per_batch) = (bench.0.world().now_us(), param("writes_per_s") * BATCH_MS / 1000);
    let [warmup, measure] = ["warmup_s", "measure_s"].map(|name| param(name) * 1000 / BATCH_MS);
    let (mut watch, mut dead_shares) = (Watch::default(), Vec::new());
    for batch in 0..warmup + measure {
        for i in batch * keys_per_batch..(batch + 1) * keys_per_batch {
            let (key, deadline_ms) = (format!("s:{i:07}"), bench.0.now_ms() + param("ttl_ms"));
            bench.run(&format!("SET {key} {value}"));
            bench.run(&format!("PEXPIREAT {key} {deadline_ms}"));
            watch.present.push((bench.0.world().server().peek(0, key.as_bytes()).unwrap(), deadline_ms));
        }
        watch.advance(&mut bench, start_us + (batch + 1) * BATCH_MS * 1000);
        if batch < warmup {
            watch.delays_ms.clear();
        } else if batch % BATCHES_PER_CENSUS == 0 {
            dead_shares.push(f64::from(bench.0.world().db().dead_keys(bench.0.now_ms())) / bench.number("DBSIZE"));
        }
    }
    let mut delays = watch.delays_ms;
    delays.sort_by(f64::total_cmp);
    let mean = |values: &[f64]| values.iter().sum::<f64>() / values.len() as f64;
    vec![mean(&dead_shares), mean(&delays), delays[delays.len() * 99 / 100]]
}

fn replay(row: &Value, setup: ExpirySetup) -> Row {
    let recorded = [("dead_fraction", 10.0), ("delay_mean_ms", 10.0), ("delay_p99_ms", 15.0)];
    let pairs = recorded.into_iter().zip(medians(|bench| simulate(bench, setup)));
    let figures =
        pairs.map(|((name, percent), ours)| Figure::within_percent(percent, real(&row[name]), ours)).collect();
    Row { label: setup.label(), figures }
}

#[test]
fn dead_shares_and_delays_match() {
    assert_agreement(&TABLES);
}

#[test]
fn control_the_other_cycle_or_a_little_more_effort_misses() {
    let row = &DATA["results"][0];
    let right = ExpirySetup::of(row);
    for wrong in [ExpirySetup { classic: true, ..right }, ExpirySetup { effort: right.effort + 2, ..right }] {
        assert!(!replay(row, wrong).agrees());
    }
}
