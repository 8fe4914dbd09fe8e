//! `LAB WHY` names the true cause, or says that it does not know.

use crate::harness::{lab_after, play, seeded};
use keyspace_lab::Lab;
use keyspace_lab::lab::Options;
use keyspace_lab::sim::history::{CHANGES_KEPT, KEYS_PINNED};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

/// More changes than the ring holds, in another database.
const BULK: &str = "SELECT 9; LAB FILL 17000 PREFIX bulk: TTL 100d; SELECT 0";

fn state(lab: &mut Lab, key: &str) -> String {
    lab.exec(&format!("LAB WHY {key}")).split(' ').next().unwrap().to_owned()
}

const STORIES: &[(&str, &str, &str)] = &[
    ("PING", "unknown", "never been written"),
    ("SET k v EX 10", "alive", "with 10s to live"),
    ("SET k v EX 10; LAB ADVANCE 4s; SET k w", "alive", "SET from console, which dropped its TTL with 6s left"),
    ("SET j v; RENAME j k", "alive", "renamed from j by RENAME"),
    ("SELECT 1; SET k v; SELECT 0; SWAPDB 0 1", "alive", "brought from database 1 by SWAPDB"),
    ("DEBUG SET-ACTIVE-EXPIRE 0; SET k v EX 1; LAB ADVANCE 3s", "dead", "deadline 2s ago"),
    ("SET k v PX 10; LAB ADVANCE 30ms; TYPE k", "expired", "20ms after its deadline, when TYPE from console"),
    ("SET k v PX 10; LAB ADVANCE 1s; FLUSHALL", "expired", "90ms after its deadline, when the active cycle"),
    (
        "SET k v EX 60; LAB ADVANCE 7s; CONFIG SET maxmemory-policy volatile-lru maxmemory 1; CONFIG SET maxmemory 0",
        "evicted",
        "by volatile-lru, idle for 7s, with 53s of its TTL left",
    ),
    (
        "CONFIG SET maxmemory-policy allkeys-lfu; SET k v; GET k; CONFIG SET maxmemory 1; CONFIG SET maxmemory 0",
        "evicted",
        "by allkeys-lfu, at an LFU counter of 6, with no TTL",
    ),
    ("SET k v; LAB CLIENT app; UNLINK k; LAB CLIENT app CLOSE", "deleted", "deleted by UNLINK from app"),
    ("SET k v; MULTI; GETDEL k; EXEC; FLUSHALL", "deleted", "deleted by GETDEL from console"),
    ("SET k v; EXPIRE k -1", "deleted", "EXPIRE from console, whose deadline was not in the future"),
    ("RPUSH k a; LPOP k", "deleted", "LPOP from console left it empty"),
    ("SET k v; SINTERSTORE k none", "deleted", "SINTERSTORE from console left it empty"),
    ("SET k v; RENAME k j", "renamed", "renamed to j by RENAME"),
    ("SET k v; MOVE k 3", "renamed", "moved to database 3 by MOVE"),
    ("SET k v; SWAPDB 2 0", "renamed", "moved to database 2 by SWAPDB"),
    ("SET k v; LAB CLIENT ops; FLUSHALL; LAB CLIENT console; SET j v; FLUSHDB", "flushed", "FLUSHALL from ops"),
    ("SET k v; DEL k; SELECT 1; SET k v; SWAPDB 0 1; SELECT 0; FLUSHDB", "flushed", "FLUSHDB from console"),
];

#[test]
fn each_cause_is_named_before_and_after_bulk_writes() {
    for seed in 1..=3 {
        for (lines, word, detail) in STORIES {
            let mut lab = Lab::new(Options { seed, ..Options::default() }).unwrap();
            play(&mut lab, lines);
            let told = lab.exec("LAB WHY k");
            assert!(told.starts_with(&format!("{word} ")) && told.contains(detail), "{lines}: {told}");
            if seed == 1 && *word != "unknown" {
                play(&mut lab, BULK);
                assert_eq!(lab.exec("LAB WHY k").replace("\nEarlier changes may have been forgotten.", ""), told);
            }
        }
    }
}

#[test]
fn the_causes_add_up_to_the_counters_when_expiry_and_eviction_mix() {
    for seed in 1..=5 {
        let mut lab = Lab::new(Options { seed, ..Options::default() }).unwrap();
        play(
            &mut lab,
            "CONFIG SET maxmemory-policy allkeys-lru maxmemory 920000; LAB FILL 400 TTL 1s JITTER 300% OVER 5s",
        );
        let states: Vec<_> = (0..400).map(|number| state(&mut lab, &format!("key:{number}"))).collect();
        let count = |word| states.iter().filter(|state| *state == word).count() as u64;
        let (stats, world) = (lab.world().server().stats(), lab.world());
        assert!(count("expired") > 0 && count("evicted") > 0);
        assert_eq!((count("expired"), count("evicted")), (stats.expired_keys, stats.evicted_keys));
        assert_eq!(count("dead"), u64::from(world.db().dead_keys(world.now_ms())));
        assert_eq!(count("alive") + count("dead"), world.server().key_count());
    }
}

#[test]
fn what_is_forgotten_is_unknown() {
    let mut lab = lab_after(&format!("LAB FILL 1 TTL 1s; LAB ADVANCE 2s; SET typed v; DEL typed; {BULK}"));
    assert_eq!(lab.world().here().history().remembered(), CHANGES_KEPT as u64);
    assert_eq!(state(&mut lab, "key:0"), "unknown");
    let names: Vec<_> = (0..KEYS_PINNED).map(|number| format!("n{number}")).collect();
    play(&mut lab, &format!("LAB CLIENT app; MGET {}; LAB CLIENT console", names.join(" ")));
    assert_eq!(state(&mut lab, "typed"), "deleted");
    play(&mut lab, &format!("MGET {}", names.join(" ")));
    assert_eq!(state(&mut lab, "typed"), "unknown");

    let mut lab = lab_after("SET key:0 v; DEL key:0; SET k v; DEL k; DEBUG POPULATE 2000; FLUSHALL");
    assert_eq!(["key:0", "key:1999", "k"].map(|key| state(&mut lab, key)), ["unknown", "flushed", "deleted"]);
}

#[test]
fn asking_changes_nothing() {
    let mut lab = lab_after("DEBUG SET-ACTIVE-EXPIRE 0; SET k v PX 1; LAB ADVANCE 1s");
    let before = lab.clone();
    assert_eq!(state(&mut lab, "k"), "dead");
    assert!(lab.world() == before.world() && lab.script() == before.script());
}

/// Each line, and what it means if `key:0` is gone after it.
const LINES: &[(&str, &str)] = &[
    ("SET key:0 v", ""),
    ("LAB FILL 1", ""),
    ("DEBUG POPULATE 1100", ""),
    ("DEL key:0", "deleted"),
    ("RENAME key:0 other", "renamed"),
    ("RENAME other key:0", ""),
    ("MOVE key:0 1", "renamed"),
    ("SWAPDB 0 1", "renamed"),
    ("FLUSHDB", "flushed"),
    ("FLUSHALL", "flushed"),
    ("SELECT 1; LAB FILL 1; SELECT 0", ""),
    ("SELECT 1; DEBUG POPULATE 1100; SELECT 0", ""),
    ("PEXPIRE key:0 1; LAB ADVANCE 2ms; EXISTS key:0", "expired"),
];

proptest! {
    #![proptest_config(seeded(96))]

    #[test]
    fn a_cause_is_never_stale(lines in vec(select(LINES), 1..20), bulk_at in 0..80usize) {
        let (mut lab, mut truth) = (Lab::default(), "unknown");
        for (index, (line, cause)) in lines.iter().enumerate() {
            line.split(';').chain(BULK.split(';').filter(|_| index == bulk_at)).for_each(|line| drop(lab.exec(line)));
            let exists = lab.world().server().peek(0, b"key:0").is_some();
            truth = if exists { "alive" } else if truth == "alive" { cause } else { truth };
            let told = state(&mut lab, "key:0");
            let may_forget = index >= bulk_at || lines[..=index].iter().any(|(line, _)| line.contains("POPULATE"));
            prop_assert!(told == truth || (told == "unknown" && !exists && may_forget), "{} for {}", told, truth);
        }
    }
}
