//! The 24 bits: the LRU clock, and the LFU counter with its decay.

use crate::harness::{integer, lab_after, play};
use keyspace_lab::engine::Version;
use keyspace_lab::engine::evict::lfu::Decay;
use keyspace_lab::engine::evict::lfu::Field;
use keyspace_lab::{Lab, Options};

const LFU: &str = "CONFIG SET maxmemory-policy allkeys-lfu lfu-log-factor 0";

fn lab_at(start_ms: i64, lines: &str) -> Lab {
    let mut lab = Lab::new(Options { start_ms, ..Options::default() }).unwrap();
    play(&mut lab, lines);
    lab
}

#[test]
fn idle_time_counts_second_boundaries() {
    let mut lab = lab_at(1_800_000_000_999, "SET k v; LAB ADVANCE 1ms");
    assert_eq!(integer(&mut lab, "OBJECT IDLETIME k"), 1);
}

#[test]
fn the_lru_clock_loses_a_second_when_it_wraps_and_forgets_after_194_days() {
    let mut lab = lab_at((100 << 24) * 1000 - 10_000, "SET k v; LAB ADVANCE 30s");
    assert_eq!(integer(&mut lab, "OBJECT IDLETIME k"), 29);
    play(&mut lab, &format!("LAB ADVANCE {}s", (1 << 24) - 25));
    assert_eq!(integer(&mut lab, "OBJECT IDLETIME k"), 5);
}

#[test]
fn decay_is_linear_and_only_a_touch_stores_it() {
    let mut lab = lab_after(&format!("{LFU} lfu-decay-time 2; SET k v; 20 GET k; LAB ADVANCE 7m"));
    assert_eq!(integer(&mut lab, "OBJECT FREQ k"), 22);
    play(&mut lab, "CONFIG SET lfu-decay-time 0");
    assert_eq!(integer(&mut lab, "OBJECT FREQ k"), 25);
    // The touch also drops the odd minute.
    play(&mut lab, "CONFIG SET lfu-decay-time 2; GET k; LAB ADVANCE 1m");
    assert_eq!(integer(&mut lab, "OBJECT FREQ k"), 23);
    play(&mut lab, "LAB ADVANCE 1d");
    assert_eq!(integer(&mut lab, "OBJECT FREQ k"), 0);
}

#[test]
fn one_second_can_count_as_a_minute() {
    let mut lab = lab_at(1_800_000_059_000, &format!("{LFU}; SET k v; LAB ADVANCE 1s"));
    assert_eq!(integer(&mut lab, "OBJECT FREQ k"), 4);
}

#[test]
fn the_lfu_minute_loses_one_when_it_wraps_and_revives_a_key_after_45_days() {
    let mut lab = lab_at((400 << 16) * 60_000 - 120_000, &format!("{LFU}; SET k v; 20 GET k; LAB ADVANCE 5m"));
    assert_eq!(integer(&mut lab, "OBJECT FREQ k"), 21);
    play(&mut lab, &format!("LAB ADVANCE {}m", (1 << 16) - 5));
    assert_eq!(integer(&mut lab, "OBJECT FREQ k"), 25);
}

#[test]
fn the_chance_falls_as_the_counter_rises() {
    let roll = |counter, rolled| {
        Field { minute: 0, counter }.touch(0, Decay { minutes: 1, version: Version::Redis72 }, 10, rolled)
    };
    assert_eq!([0, 5, 6, 15, 255].map(|counter| roll(counter, 0.0).chance), [1.0, 1.0, 1.0 / 11.0, 1.0 / 101.0, 0.0]);
    assert_eq!([(6, 0.09), (6, 0.091), (255, 0.0)].map(|(at, rolled)| roll(at, rolled).result.counter), [7, 6, 255]);
}

#[test]
fn changing_policy_reads_the_same_bits_another_way() {
    let mut lab = lab_at(1_800_000_077_000, &format!("SET k v; {LFU} lfu-decay-time 0"));
    assert_eq!(integer(&mut lab, "OBJECT FREQ k"), 1_800_000_077 % 256);
}

#[test]
fn the_roll_log_follows_the_counter() {
    let mut lab = lab_after("CONFIG SET maxmemory-policy allkeys-lfu; SET k v; 60 GET k; LAB ADVANCE 2m; GET k");
    let counter = integer(&mut lab, "OBJECT FREQ k") as u8;
    let [log] = lab.world().server().trace.roll_logs() else { panic!("one key") };
    assert_eq!((log.rolls.len(), log.steps[0], log.steps.back()), (61, (0, 5), Some(&(61, counter))));
    assert!(log.rolls.iter().zip(log.rolls.iter().skip(1)).all(|(roll, next)| roll.result.counter == next.stored));
    assert_eq!(log.rolls[60].decayed, log.rolls[60].stored - 2);
    play(&mut lab, "DEL k; SET k v");
    assert!(lab.world().server().trace.roll_logs().is_empty());
}
