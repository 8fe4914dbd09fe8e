//! `zipf.json`: LRU's and LFU's hit ratios on one Zipf trace, through the policy race's own runner.
//!
//! Real LRU counts whole seconds, so a real server has to be fed at the trace's pace, which a busy machine cannot
//! promise. The test therefore reads a recording, and `measure` makes a new one.

#[allow(dead_code)]
#[path = "../oracle/redis.rs"]
mod redis;

use crate::bench::{list, measured, medians, real, text, whole};
use crate::table::{Figure, Row, Table, assert_agreement};
use keyspace_lab::Options;
use keyspace_lab::engine::Bytes;
use keyspace_lab::engine::basics::random::Seed;
use keyspace_lab::engine::config::Config;
use keyspace_lab::engine::evict::Policy;
use keyspace_lab::lab::race::RedisCache;
use redis::{Frame, Redis, words};
use serde_json::{Value, json};
use std::sync::LazyLock;
use std::time::{Duration, Instant, SystemTime};

const KEYS: u32 = 20_000;
const READS: usize = 30_000;
const READ_EVERY_US: i64 = 1000;
const VALUE_BYTES: usize = 1000;
const TOLERANCE_POINTS: f64 = 2.0;
/// A measurement that falls further behind the trace's pace than this is thrown away.
const MOST_LAG: Duration = Duration::from_millis(500);

static DATA: LazyLock<Value> = LazyLock::new(|| measured("zipf"));

/// Key `n` is read in proportion to 1 / (n + 1).
static TRACE: LazyLock<Vec<usize>> = LazyLock::new(|| {
    let add = |sum: &mut f64, rank: u32| {
        *sum += 1.0 / f64::from(rank);
        Some(*sum)
    };
    let (sums, mut random): (Vec<f64>, _) = ((1..=KEYS).scan(0.0, add).collect(), Seed(1).generator("zipf trace"));
    let draws = (0..READS).map(|_| random.unit() * sums[sums.len() - 1]);
    draws.map(|draw| sums.partition_point(|&sum| sum < draw)).collect()
});

pub static TABLES: LazyLock<Vec<Table>> = LazyLock::new(|| {
    vec![Table {
        title: "Hit ratio on a Zipf trace",
        about: "30,000 cache-aside reads of 20,000 keys with 1000-byte values, 1000 a second, starting empty. Within 2 \
                points. [How to measure it again](../tests/measured/README.md).",
        label: "Policy, maxmemory",
        columns: &[("Hits, %", 1)],
        rows: list(&DATA["results"]).iter().map(|row| replay(row, text(&row["policy"]))).collect(),
    }]
});

fn replay(row: &Value, policy: &str) -> Row {
    let policy = Policy::ALL.into_iter().find(|known| known.name() == policy).unwrap();
    let (maxmemory, start_ms) = (whole(&row["maxmemory"]) as u64, whole(&row["start_ms"]));
    let simulated = medians(|bench| {
        // Seconds and minutes begin at the same reads as they did for the real server.
        let options = Options { start_ms, ..bench.0.script().options() };
        let mut cache = RedisCache::new(options, &Config::default(), policy, maxmemory);
        let is_hit = |&(at, &key): &(i64, &usize)| {
            let name = Bytes::word("key:").numbered(1_000_000 + key as i64);
            cache.advance_to(start_ms * 1000 + at * READ_EVERY_US);
            let is_hit = cache.read(0, &name);
            if !is_hit {
                cache.write(0, &name, &Bytes::filler(VALUE_BYTES), None);
            }
            is_hit
        };
        let hits = (0..).zip(&*TRACE).filter(is_hit).count();
        vec![100.0 * hits as f64 / READS as f64]
    });
    let figures = vec![Figure::within(TOLERANCE_POINTS, 100.0 * real(&row["hits"]) / READS as f64, simulated[0])];
    Row { label: format!("{}, {maxmemory}", policy.name()), figures }
}

#[test]
fn hit_ratios_match() {
    assert_eq!(DATA["params"], params(), "the recording is of another trace");
    assert_agreement(&TABLES);
}

#[test]
fn control_lru_misses_the_first_row_for_lfu() {
    let row = list(&DATA["results"]).iter().find(|row| row["policy"] == "allkeys-lfu").unwrap();
    assert!(!replay(row, "allkeys-lru").agrees());
}

fn params() -> Value {
    json!({
        "keys": KEYS, "reads": READS, "read_every_us": READ_EVERY_US, "value_bytes": VALUE_BYTES,
        "sum_of_key_numbers": TRACE.iter().sum::<usize>(),
    })
}

fn measure_one(policy: &str, maxmemory: u64) -> Value {
    let (redis, value) = (Redis::start(), "x".repeat(VALUE_BYTES));
    let mut connection = redis.connect();
    let settings = format!("CONFIG SET latency-tracking no maxmemory {maxmemory} maxmemory-policy {policy}");
    assert_eq!(connection.ask(words(&settings)).text(), "OK");
    let start_ms = SystemTime::UNIX_EPOCH.elapsed().unwrap().as_millis() as u64;
    let (start, mut hits, mut worst_lag) = (Instant::now(), 0, Duration::ZERO);
    for (at, key) in (0..).zip(&*TRACE) {
        let (due, name) = (Duration::from_micros(at * READ_EVERY_US as u64), format!("key:{}", 1_000_000 + key));
        std::thread::sleep(due.saturating_sub(start.elapsed()));
        worst_lag = worst_lag.max(start.elapsed().saturating_sub(due));
        if connection.ask(words(&format!("GET {name}"))) == Frame::Nil {
            assert_eq!(connection.ask(words(&format!("SET {name} {value}"))).text(), "OK");
        } else {
            hits += 1;
        }
    }
    assert!(worst_lag < MOST_LAG, "the machine is too busy: a read was {worst_lag:?} late");
    let lag_ms = worst_lag.as_millis() as u64;
    json!({ "policy": policy, "maxmemory": maxmemory, "start_ms": start_ms, "hits": hits, "worst_lag_ms": lag_ms })
}

#[test]
#[ignore = "takes 30 seconds, and rewrites tests/measured/zipf.json"]
fn measure() {
    assert!(redis::is_installed("this measurement"));
    let setups = [1_500_000, 3_000_000].map(|maxmemory| ["allkeys-lru", "allkeys-lfu"].map(|name| (name, maxmemory)));
    let start = |&(policy, maxmemory)| std::thread::spawn(move || measure_one(policy, maxmemory));
    let threads: Vec<_> = setups.as_flattened().iter().map(start).collect();
    let results: Vec<_> = threads.into_iter().map(|thread| thread.join().unwrap()).collect();
    let setup = "A new Redis 7.2 for each row, with latency-tracking off. GET each key of the trace in \
                 tests/statistics/zipf.rs on time, and SET it after a miss.";
    let file = serde_json::to_string_pretty(&json!({ "setup": setup, "params": params(), "results": results }));
    std::fs::write(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/measured/zipf.json"), file.unwrap() + "\n").unwrap();
}
