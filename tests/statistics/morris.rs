//! `morris.json`: the LFU counters of many keys after the same number of hits.

use crate::bench::{Bench, list, measured, medians, real, text, whole};
use crate::table::{Figure, Row, Table, assert_agreement};
use keyspace_lab::engine::Version;
use keyspace_lab::engine::basics::random::Seed;
use keyspace_lab::engine::evict::lfu::Decay;
use keyspace_lab::engine::evict::lfu::Field;
use keyspace_lab::engine::observe::inspect::Band;
use serde_json::Value;
use std::sync::LazyLock;

/// The longer rows come to a billion hits, too many for commands, so they call the counter's own `touch`.
const MOST_HITS_BY_COMMAND: i64 = 1000;

static DATA: LazyLock<Value> = LazyLock::new(|| measured("morris"));

pub static TABLES: LazyLock<Vec<Table>> = LazyLock::new(|| {
    vec![Table {
        title: "The LFU counter",
        about: "`OBJECT FREQ` over 500 keys, without decay. Mean within 0.5 or 2%, deviation within 25%. Up to 1000 hits \
                go through the command; longer rows call the engine's counter directly.",
        label: "lfu-log-factor, hits",
        columns: &[("Mean", 1), ("Standard deviation", 2)],
        rows: list(&DATA["results"]).iter().map(|row| replay(row, whole(&row["log_factor"]))).collect(),
    }]
});

fn counters_by_command(mut bench: Bench, command: &str, log_factor: i64, hits: i64) -> Vec<f64> {
    bench.run(&format!("CONFIG SET maxmemory-policy allkeys-lfu lfu-decay-time 0 lfu-log-factor {log_factor}"));
    let at_once = if command == "TOUCH" { 20 } else { 1 };
    let counter = |i| {
        bench.run(&format!("SET k:{i:07} x"));
        bench.run(&format!("{} {command}{}", hits / at_once, format!(" k:{i:07}").repeat(at_once as usize)));
        bench.number(&format!("OBJECT FREQ k:{i:07}"))
    };
    (0..whole(&DATA["params"]["keys"])).map(counter).collect()
}

fn counters_directly(seed: u64, log_factor: i64, hits: i64) -> Vec<f64> {
    let mut random = Seed(seed).generator("lfu");
    let counter = |_| {
        let mut field = Field::new(0);
        for _ in 0..hits {
            field = field
                .touch(0, Decay { minutes: 0, version: Version::Redis72 }, log_factor as u32, random.unit())
                .result;
            if field.counter == u8::MAX {
                break;
            }
        }
        f64::from(field.counter)
    };
    (0..whole(&DATA["params"]["keys"])).map(counter).collect()
}

fn replay(row: &Value, log_factor: i64) -> Row {
    let (command, hits) = (text(&row["command"]), whole(&row["hits"]));
    let simulated = medians(|bench| {
        let counters = match hits {
            ..=MOST_HITS_BY_COMMAND => counters_by_command(bench, command, log_factor, hits),
            _ => counters_directly(bench.0.script().options().seed, log_factor, hits),
        };
        let mean = counters.iter().sum::<f64>() / counters.len() as f64;
        let squares: f64 = counters.iter().map(|counter| (counter - mean) * (counter - mean)).sum();
        vec![mean, (squares / counters.len() as f64).sqrt()]
    });
    let (mean, deviation) = (real(&row["mean"]), real(&row["sd"]));
    let mean_tolerance = if deviation == 0.0 { 0.0 } else { (mean * 0.02).max(0.5) };
    let figures =
        vec![Figure::within(mean_tolerance, mean, simulated[0]), Figure::within_percent(25.0, deviation, simulated[1])];
    Row { label: format!("{log_factor}, {hits} × {command}"), figures }
}

#[test]
fn counters_match() {
    assert_agreement(&TABLES);
}

#[test]
fn control_a_factor_of_11_misses_the_row_for_10() {
    let row = list(&DATA["results"]).iter().find(|row| row["log_factor"] == 10 && row["hits"] == 10_000).unwrap();
    assert!(!replay(row, 11).agrees());
}

#[test]
fn the_band_holds_the_middle_nine_tenths_of_real_counters() {
    // A normal curve's 5th and 95th percentiles. The counter is whole, so an edge may be one step off.
    const DEVIATIONS: f64 = 1.645;
    for row in list(&DATA["results"]) {
        let (low, high) = Band::new(whole(&row["log_factor"]) as u32).range_after(whole(&row["hits"]) as u64);
        let (mean, deviation) = (real(&row["mean"]), real(&row["sd"]));
        let tolerance = if deviation == 0.0 { 0.0 } else { 1.0 + 0.25 * deviation };
        for (edge, side) in [(low, -DEVIATIONS), (high, DEVIATIONS)] {
            assert!(Figure::within(tolerance, mean + side * deviation, edge.into()).agrees(), "{low}..{high}: {row}");
        }
    }
}
