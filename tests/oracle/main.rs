//! The engine against real servers of each version, on seeded random commands.
//!
//! `ORACLE_SEED` and `ORACLE_COMMANDS` choose the first seed and the number of commands to compare.
//! `ORACLE_FAILURES` lets it carry on until it has found so many differences.

mod disk;
mod duel;
mod generate;
mod group;
mod latency;
mod nodes;
mod programs;
mod redis;
mod regressions;
mod rules;
mod sides;
mod templates;

use duel::{Duel, Step, Verdict};
use keyspace_lab::engine::Version;
use keyspace_lab::engine::commands::{self, Keys};
use redis::{Frame, Redis, announce, is_installed_as, typed, words};
use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

const DEFAULT_COMMANDS: u64 = 100_000;
const DEFAULT_NEWER_COMMANDS: u64 = 40_000;
/// Each sequence has a seed and a fresh server of its own.
const SEQUENCE_STEPS: usize = 1000;
const WORKERS: usize = 3;
const PANICKED: &str = "the last line, which ended in a panic";
/// After this, a failure is reported as it stands.
const SHRINKING_TIME: Duration = Duration::from_secs(60);

#[derive(Default)]
struct Tally {
    compared: u64,
    skipped: u64,
    /// Commands that ran and did not fail.
    succeeded: BTreeSet<&'static str>,
    /// The first word of each error.
    error_codes: BTreeSet<String>,
}

struct Failure {
    /// Up to the one that showed the difference.
    steps: Vec<Step>,
    difference: String,
}

fn replay(version: Version, steps: &[Step], tally: &Mutex<Tally>) -> Result<(), Failure> {
    let mut duel = Duel::start(version);
    for (index, step) in steps.iter().enumerate() {
        // A panic in the engine, or a Redis that stops answering, is reported and shrunk like any difference.
        let outcome = catch_unwind(AssertUnwindSafe(|| duel.step(step))).unwrap_or_else(|_| Err(PANICKED.into()));
        let verdict = outcome.map_err(|difference| Failure { steps: steps[..=index].to_vec(), difference })?;
        let mut tally = tally.lock().unwrap();
        *(if matches!(verdict, Verdict::Skipped) { &mut tally.skipped } else { &mut tally.compared }) += 1;
        match verdict {
            Verdict::Agreed(Frame::Error(text)) => tally.error_codes.extend(text.split(' ').next().map(Into::into)),
            Verdict::Agreed(reply) if reply.text() != "QUEUED" => tally.succeeded.extend([rules::name(&step.request)]),
            _ => {}
        }
    }
    duel.finish().map_err(|difference| Failure { steps: steps.to_vec(), difference })
}

/// Leaves out ever shorter stretches of steps, for as long as the rest still shows a difference.
fn shrink(version: Version, mut failure: Failure) -> Failure {
    let (mut stretch, started) = (failure.steps.len(), Instant::now());
    while stretch > 1 {
        stretch = stretch.min(failure.steps.len()).div_ceil(2);
        // The first step chooses between LRU and LFU. Without it, others would differ for a reason of their own.
        let mut start = 1;
        while start < failure.steps.len() && started.elapsed() < SHRINKING_TIME {
            let mut steps = failure.steps.clone();
            steps.drain(start..steps.len().min(start + stretch));
            match replay(version, &steps, &Mutex::default()) {
                Err(smaller) => failure = smaller,
                Ok(()) => start += stretch,
            }
        }
    }
    failure
}

fn report(seed: u64, failure: &Failure) -> String {
    let lines = failure.steps.iter().map(|step| format!("client {}> {}\n", step.connection, typed(&step.request)));
    format!("ORACLE_SEED={seed}, after\n{}the two differ on {}", lines.collect::<String>(), failure.difference)
}

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |text| text.parse().unwrap_or_else(|_| panic!("{name} must be a number")))
}

#[test]
fn random_commands_have_the_same_effects_as_on_redis_7_2() {
    compare_with(Version::Redis72, DEFAULT_COMMANDS);
}

#[test]
fn random_commands_have_the_same_effects_as_on_redis_8_8() {
    compare_with(Version::Redis88, DEFAULT_NEWER_COMMANDS);
}

#[test]
fn random_commands_have_the_same_effects_as_on_valkey_9_1() {
    compare_with(Version::Valkey91, DEFAULT_NEWER_COMMANDS);
}

fn compare_with(version: Version, usual_commands: u64) {
    if !is_installed_as(version, "the differential test") {
        return;
    }
    let (first_seed, wanted) = (setting("ORACLE_SEED", 1), setting("ORACLE_COMMANDS", usual_commands));
    announce(&format!("ORACLE_SEED={first_seed} ORACLE_COMMANDS={wanted}"));
    let (next_seed, tally, failures) = (AtomicU64::new(first_seed), Mutex::<Tally>::default(), Mutex::new(Vec::new()));
    let work = || {
        while tally.lock().unwrap().compared < wanted
            && (failures.lock().unwrap().len() as u64) < setting("ORACLE_FAILURES", 1)
        {
            let seed = next_seed.fetch_add(1, Ordering::Relaxed);
            let Err(failure) = replay(version, &generate::sequence(version, seed, SEQUENCE_STEPS), &tally) else {
                continue;
            };
            let text = report(seed, &shrink(version, failure));
            failures.lock().unwrap().push(text);
        }
    };
    std::thread::scope(|scope| (0..WORKERS).for_each(|_| drop(scope.spawn(work))));
    let (tally, failures) = (tally.into_inner().unwrap(), failures.into_inner().unwrap());
    announce(&format!("{} commands compared with {}, {} skipped", tally.compared, version.title(), tally.skipped));
    assert!(failures.is_empty(), "\n{}", failures.join("\n\n"));

    if wanted >= usual_commands {
        let is_missed = |name: &&str| {
            !(tally.succeeded.contains(name)
                || disk::COMMANDS.contains(name)
                || programs::COMMANDS.contains(name)
                || nodes::covers(name))
        };
        // The shorter runs need only reach the commands that 7.2 lacks.
        let wanted_commands =
            commands::all_on(version).filter(|it| version == Version::Redis72 || !it.is_on(Version::Redis72));
        let missed: Vec<_> = wanted_commands.map(|command| command.name).filter(is_missed).collect();
        assert!(missed.is_empty(), "these never succeeded, and need a line in templates.rs: {missed:?}");
        for code in ["ERR", "WRONGTYPE", "OOM", "EXECABORT"] {
            assert!(tally.error_codes.contains(code), "no command met {code}");
        }
        assert!(tally.skipped < tally.compared / 20, "too many commands were skipped");
    }
}

#[test]
fn the_table_has_the_arity_flags_and_key_positions_of_redis() {
    let installed =
        Version::ALL.into_iter().filter(|&version| is_installed_as(version, "the check of the command table"));
    installed.for_each(check_the_table);
}

fn check_the_table(version: Version) {
    let redis = Redis::start_as(version, &[]);
    let mut connection = redis.connect();
    for command in commands::all_on(version) {
        let Keys(first, last, step) = command.keys;
        let flags = command.flag_names(version).map(|name| Frame::Status(name.into()));
        let [arity, first, last, step] = [command.arity, first, last, step].map(|number| Frame::Integer(number.into()));
        let ours = [Frame::Bulk(command.name.into()), arity, Frame::Array(flags.collect()), first, last, step];
        let real = connection.ask(words(&format!("command info {}", command.name)));
        assert_eq!(real.items()[0].items().get(..6), Some(&ours[..]), "{}", version.title());
    }
}
