//! Shorthands that the tests share.

use keyspace_lab::Lab;
use keyspace_lab::engine::Reply;
use proptest::test_runner::{Config, RngSeed};

/// The same cases on every run, and no regression files.
pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, max_shrink_iters: 400, ..Config::default() }
}

/// A new lab, with tracing on, after `lines`.
#[track_caller]
pub fn lab_after(lines: &str) -> Lab {
    let mut lab = Lab::default();
    lab.set_tracing(true);
    play(&mut lab, lines);
    lab
}

/// Runs lines separated by `;`, none of which may fail.
#[track_caller]
pub fn play(lab: &mut Lab, lines: &str) {
    for line in lines.split(';') {
        let outcome = lab.perform(line);
        assert!(outcome.replies.iter().all(|(reply, _)| reply.error().is_none()), "{line}: {}", outcome.text());
    }
}

#[track_caller]
pub fn integer(lab: &mut Lab, line: &str) -> i64 {
    match &lab.perform(line).replies[..] {
        [(Reply::Integer(number), 1)] => *number,
        other => panic!("{line}: {other:?}"),
    }
}

/// DBSIZE, without the eviction pass that asking would run.
pub fn key_count(lab: &Lab) -> u32 {
    lab.world().db().main().len()
}

/// The names in the console's database, sorted.
pub fn key_names(lab: &Lab) -> Vec<String> {
    let db = lab.world().db();
    let mut names: Vec<_> = db.main().ids().map(|id| db.entry(id).name.text()).collect();
    names.sort();
    names
}

/// One figure of `LAB STATS`.
pub fn stat(lab: &Lab, name: &str) -> u64 {
    lab.world().stats_text().lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(':')?.parse().ok()).unwrap()
}
