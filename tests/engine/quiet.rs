//! Recalling quiet ticks leaves the state that running each of them does.

use crate::harness::{lab_after, play, seeded};
use keyspace_lab::Lab;
use keyspace_lab::lab::advance_line;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

/// Too short a stretch to coast through, so every tick in it runs in full.
const SHORT_US: i64 = 900_000;

const CHANGES: &[&str] = &[
    "PING",
    "SET one v EX 100",
    "SET far v PXAT 9223372036854775807; SET further v PXAT 9223372036854775807",
    "PEXPIRE key:1 50000000",
    "PERSIST key:2",
    "LAB FILL 7 TTL 1h JITTER 50%",
    "LAB FILL 300 TTL 1d JITTER 50%",
    "LAB FILL 1100 PREFIX soon: TTL 20s",
    "LAB FILL 40 PREFIX spread: TTL 30s OVER 2m",
    "LAB FILL 3000 INTO big TYPE hash; UNLINK big",
    "SELECT 3",
    "SWAPDB 0 3",
    "FLUSHDB",
    "CONFIG SET hz 3",
    "CONFIG SET hz 40",
    "CONFIG SET active-expire-effort 10",
    "CONFIG SET activerehashing no",
    "CONFIG RESETSTAT",
    "DEBUG SET-ACTIVE-EXPIRE 0",
    "DEBUG SET-ACTIVE-EXPIRE 1",
    "DEBUG SLEEP 2",
    "LAB EXPIRY classic",
    "LAB EXPIRY modern",
    "LAB TRAFFIC slow RATE 0.05 OP set KEYS 9 TTL 1m",
    "LAB TRAFFIC slow RATE 0.2 KEYS 9",
];

/// Advances both, one at once and the other tick by tick.
fn advance_both(coasting: &mut Lab, ticking: &mut Lab, us: i64) {
    play(coasting, &advance_line(us));
    for from_us in (0..us).step_by(SHORT_US as usize) {
        play(ticking, &advance_line(SHORT_US.min(us - from_us)));
    }
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn coasting_changes_nothing(steps in vec((select(CHANGES), 0..90_000_000i64), 4..14)) {
        let (mut coasting, mut ticking) = (Lab::default(), Lab::default());
        for (change, us) in steps {
            play(&mut coasting, change);
            play(&mut ticking, change);
            advance_both(&mut coasting, &mut ticking, us);
            prop_assert!(coasting.world() == ticking.world(), "after {}", change);
        }
    }
}

#[test]
fn hours_of_ticks_are_recalled_for_a_small_part_of_the_work() {
    for cluster in ["PING", "LAB CLUSTER 3"] {
        let mut coasting = lab_after(&format!("{cluster}; LAB FILL 2000 TTL 2h JITTER 1%"));
        let (mut ticking, work) = (coasting.clone(), coasting.world().work());
        advance_both(&mut coasting, &mut ticking, 7_100_000_000);
        assert!((coasting.world().work() - work) * 20 < ticking.world().work() - work);
        advance_both(&mut coasting, &mut ticking, 200_000_000);
        assert!(coasting.world() == ticking.world());
    }
}

#[test]
fn a_cycle_that_runs_out_of_time_on_live_keys_is_not_recalled() {
    let mut coasting = lab_after("CONFIG SET hz 500 active-expire-effort 10 latency-monitor-threshold 1");
    (0..16).for_each(|db| play(&mut coasting, &format!("SELECT {db}; LAB FILL 100 TTL 1h")));
    let mut ticking = coasting.clone();
    advance_both(&mut coasting, &mut ticking, 3_000_000);
    assert!(coasting.world().server().stats().expire_time_caps > 0 && coasting.world() == ticking.world());
}

#[test]
fn the_last_tick_of_a_quiet_day_is_traced() {
    let lab = lab_after("LAB FILL 100 TTL 2d; LAB ADVANCE 1d");
    let cycle = lab.world().server().trace.latest_cycle().unwrap();
    assert!(lab.world().now_us() - cycle.at_us < 101_000);
}
