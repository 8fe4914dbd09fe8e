//! The rules of the active expiry cycle, as its trace shows them.

use crate::harness::{key_count, lab_after, play};
use keyspace_lab::Lab;
use keyspace_lab::engine::expire::{Ending, Pace, Tally};
use keyspace_lab::engine::observe::trace::CycleTrace;

/// Far more dead keys than one cycle has time for, just after the first tick.
const MASS_EXPIRY: &str = "LAB FILL 30000 TTL 1ms; LAB ADVANCE 100ms";

fn latest(lab: &Lab) -> &CycleTrace {
    lab.world().server().trace.latest_cycle().unwrap()
}

#[test]
fn effort_and_hz_set_the_quota_the_threshold_and_the_budgets() {
    let numbers = |lines| {
        let lab = lab_after(lines);
        let [slow, fast] = [Pace::Slow, Pace::Fast].map(|pace| lab.world().server().expiry_rules(pace));
        (slow.keys_per_round, slow.tolerated_dead_percent, slow.budget_us, fast.budget_us)
    };
    assert_eq!(numbers(""), (20, 10, 25_000, 1000));
    assert_eq!(numbers("CONFIG SET active-expire-effort 10"), (65, 1, 43_000, 3250));
    assert_eq!(numbers("CONFIG SET hz 100"), (20, 10, 2500, 1000));
    assert_eq!(numbers("CONFIG SET active-expire-effort 10; LAB EXPIRY classic"), numbers(""));
}

#[test]
fn modern_goes_again_above_a_tenth_and_classic_above_five_keys() {
    let again = |lines, (dead, seen)| {
        lab_after(lines).world().server().expiry_rules(Pace::Slow).calls_for_another_round(Tally { seen, dead })
    };
    let rounds = [(2, 20), (3, 20), (5, 20), (6, 20), (5, 5), (0, 0)];
    assert_eq!(rounds.map(|round| again("", round)), [false, true, true, true, true, true]);
    assert_eq!(rounds.map(|round| again("LAB EXPIRY classic", round)), [false, false, false, true, false, false]);
}

#[test]
fn classic_never_repeats_for_five_keys_even_if_all_are_dead() {
    let lab = lab_after("LAB EXPIRY classic; LAB FILL 5 TTL 1ms; LAB ADVANCE 100ms");
    assert_eq!((latest(&lab).rounds.len(), latest(&lab).ending), (1, Some(Ending::FewDead)));
    assert_eq!(latest(&lab).total, Tally { seen: 5, dead: 5 });
}

#[test]
fn the_first_tick_is_one_period_in_and_spares_a_key_at_its_deadline() {
    let mut lab = lab_after("SET dead v PX 99; SET due v PX 100; LAB ADVANCE 99999us");
    assert_eq!(key_count(&lab), 2);
    play(&mut lab, "LAB ADVANCE 1us");
    assert_eq!(lab.exec("KEYS *"), "1) \"due\"");
    assert_eq!(key_count(&lab), 1);
}

#[test]
fn a_quiet_cycle_is_one_round_that_resumes_at_the_cursor() {
    let mut lab = lab_after("LAB FILL 1000 TTL 1h; LAB ADVANCE 1s");
    for _ in 0..60 {
        let cursor = lab.world().db().expire_cursor();
        let to_next_tick_us = lab.world().server().next_tick_us() - lab.world().now_us();
        play(&mut lab, &format!("LAB ADVANCE {to_next_tick_us}us"));
        let [round] = &latest(&lab).rounds[..] else { panic!("one round") };
        assert!((20..28).contains(&round.tally.seen));
        assert_eq!(u64::from(round.buckets[0].index), cursor);
    }
}

#[test]
fn the_budget_is_checked_every_sixteenth_round() {
    let lab = lab_after(MASS_EXPIRY);
    let (cycle, last) = (latest(&lab), latest(&lab).rounds.last().unwrap());
    assert_eq!((cycle.pace, cycle.ending, last.number % 16), (Pace::Slow, Some(Ending::OutOfTime), 0));
    assert!((25_000_000..26_000_000).contains(&last.spent_ns), "{}", last.spent_ns);
    assert_eq!(lab.world().server().stats().expire_time_caps, 1);
    // The next tick is timed from the end of this one.
    assert!(lab.world().server().next_tick_us() > lab.world().now_us() + 125_000);
}

#[test]
fn after_a_timeout_each_waking_offers_a_fast_cycle_at_most_every_2_ms() {
    let mut lab = lab_after(MASS_EXPIRY);
    play(&mut lab, "LAB ADVANCE 60ms");
    assert_eq!(latest(&lab).pace, Pace::Fast);
    assert_eq!(lab.world().server().stats().expire_time_caps, 2, "a sleeping loop runs no more of them");

    let mut starts = Vec::new();
    for _ in 0..40 {
        play(&mut lab, "PING; LAB ADVANCE 500us");
        starts.push(latest(&lab).at_us);
    }
    starts.dedup();
    assert!(starts.len() >= 8 && starts.windows(2).all(|pair| pair[1] - pair[0] >= 2000), "{starts:?}");
}

#[test]
fn a_high_stale_estimate_alone_brings_no_fast_cycle() {
    let mut lab = lab_after("LAB FILL 4000 TTL 1ms OVER 4s; LAB FILL 50 PREFIX late TTL 1ms");
    assert!(lab.world().server().stats().expired_stale_share > 0.5);
    let keys = key_count(&lab);
    play(&mut lab, "PING; LAB ADVANCE 100us; PING; LAB ADVANCE 100us");
    assert_eq!((key_count(&lab), latest(&lab).pace), (keys, Pace::Slow));
    assert!(lab.world().db().dead_keys(lab.now_ms()) > 0);
}

#[test]
fn a_database_that_uses_up_the_time_does_not_starve_the_next() {
    let mut lab = lab_after(&format!("SELECT 1; LAB FILL 10 TTL 1ms; SELECT 0; {MASS_EXPIRY}"));
    let sizes = |lab: &Lab| [0, 1].map(|db| lab.world().server().dbs()[db].main().len());
    assert_eq!(sizes(&lab)[1], 10);
    play(&mut lab, "LAB ADVANCE 30ms");
    assert!(matches!(sizes(&lab), [(10_000..), 0]));
}

#[test]
fn a_table_under_one_percent_full_waits_for_its_shrink() {
    let mut lab = lab_after("LAB FILL 1000 TTL 1h; LAB FILL 995; PEXPIRE key:999 1; LAB ADVANCE 100ms");
    assert_eq!((key_count(&lab), lab.world().db().expires().slots()), (1000, 8));
    play(&mut lab, "LAB ADVANCE 110ms");
    assert_eq!(key_count(&lab), 999);
}

#[test]
fn info_averages_the_time_left_and_the_dead_share() {
    let mut lab = lab_after("SET k v PX 5100; LAB ADVANCE 100ms");
    assert!(lab.exec("INFO keyspace").contains("avg_ttl=5000"));
    let mut lab = lab_after("SET k v PX 1; LAB ADVANCE 100ms");
    assert!(lab.exec("INFO stats").contains("expired_stale_perc:5.00"));
    play(&mut lab, "LAB ADVANCE 150ms");
    assert!(lab.exec("INFO stats").contains("expired_stale_perc:4.75"));
}

#[test]
fn a_traced_cycle_adds_up() {
    for algorithm in ["modern", "classic"] {
        let lines = "LAB FILL 70 PREFIX cart: TTL 1h; LAB FILL 90 PREFIX otp: TTL 50ms; SET plain v; LAB ADVANCE 100ms";
        let lab = lab_after(&format!("LAB EXPIRY {algorithm}; {lines}"));
        let cycle = latest(&lab);
        assert!(cycle.rounds.len() > 1);
        let (mut seen, mut dead) = (0, 0);
        for (number, round) in (1..).zip(&cycle.rounds) {
            assert_eq!(round.keys.len() as u32, round.tally.seen);
            assert_eq!(round.keys.iter().filter(|(_, dead)| *dead).count() as u32, round.tally.dead);
            (seen, dead) = (seen + round.tally.seen, dead + round.tally.dead);
            assert_eq!((round.number, round.dead_keys, round.dbsize), (number, 90 - dead, 161 - dead));
            assert_eq!(cycle.rules.calls_for_another_round(round.tally), (number as usize) < cycle.rounds.len());
            assert_eq!(round.buckets.is_empty(), algorithm == "classic");
        }
        assert_eq!(cycle.total, Tally { seen, dead });
        let (first, last) = (&cycle.rounds[0], cycle.rounds.last().unwrap());
        assert_eq!(
            (first.keys_with_ttl + first.tally.dead, last.keys_with_ttl, last.dead_keys),
            (160, 160 - dead, 90 - dead)
        );
        assert_eq!(lab.world().server().stats().expired_keys, u64::from(dead));
    }
}
