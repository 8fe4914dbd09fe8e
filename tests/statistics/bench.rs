//! Setting an experiment up: its recorded data, and fresh servers to replay it on.

use keyspace_lab::engine::Reply;
use keyspace_lab::{Lab, Options};
use serde_json::Value;
use std::fs;

const SEEDS: [u64; 5] = [1, 2, 3, 4, 5];

pub fn measured(name: &str) -> Value {
    let path = format!("{}/tests/measured/{name}.json", env!("CARGO_MANIFEST_DIR"));
    serde_json::from_str(&fs::read_to_string(path).unwrap()).unwrap()
}

pub fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

pub fn whole(value: &Value) -> i64 {
    value.as_i64().unwrap()
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

/// A recorded figure: one number, or the median of several runs.
pub fn real(value: &Value) -> f64 {
    value.get("median").unwrap_or(value).as_f64().unwrap()
}

/// Runs an experiment on a fresh server for each seed, and gives the median of each figure that it returns.
pub fn medians(experiment: impl Fn(Bench) -> Vec<f64>) -> Vec<f64> {
    let runs = SEEDS.map(|seed| experiment(Bench(Lab::new(Options { seed, ..Options::default() }).unwrap())));
    let median = |figure: usize| {
        let mut values = runs.each_ref().map(|run| run[figure]);
        values.sort_by(f64::total_cmp);
        values[SEEDS.len() / 2]
    };
    (0..runs[0].len()).map(median).collect()
}

/// The server that a row of expiry measurements was taken on.
#[derive(Clone, Copy)]
pub struct ExpirySetup {
    pub classic: bool,
    pub hz: i64,
    pub effort: i64,
}

impl ExpirySetup {
    pub fn of(row: &Value) -> Self {
        let effort = row["config"]["active-expire-effort"].as_i64().unwrap_or(1);
        Self { classic: text(&row["version"]).starts_with("5."), hz: whole(&row["config"]["hz"]), effort }
    }

    pub fn label(self) -> String {
        let Self { classic, hz, effort } = self;
        if classic { format!("5.0, hz {hz}") } else { format!("7.2, hz {hz}, effort {effort}") }
    }

    pub fn apply(self, bench: &mut Bench) {
        bench.run(if self.classic { "LAB EXPIRY classic" } else { "LAB EXPIRY modern" });
        bench.run(&format!("CONFIG SET hz {} active-expire-effort {}", self.hz, self.effort));
    }
}

pub struct Bench(pub Lab);

impl Bench {
    pub fn attempt(&mut self, line: &str) -> Reply {
        self.0.perform(line).replies.pop().unwrap().0
    }

    #[track_caller]
    pub fn run(&mut self, line: &str) -> Reply {
        let reply = self.attempt(line);
        assert_eq!(reply.error(), None, "{line}");
        reply
    }

    #[track_caller]
    pub fn number(&mut self, line: &str) -> f64 {
        let Reply::Integer(number) = self.run(line) else { panic!("{line} gave no integer") };
        number as f64
    }

    pub fn used_memory(&self) -> u64 {
        self.0.world().server().used_memory()
    }

    /// Lets time pass until no rehash is under way.
    pub fn settle(&mut self) {
        while self.0.world().db().main().is_rehashing() || self.0.world().db().expires().is_rehashing() {
            self.run("LAB ADVANCE 100ms");
        }
    }
}

pub fn value_of(bytes: &Value) -> String {
    "x".repeat(whole(bytes) as usize)
}
