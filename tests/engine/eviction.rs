//! Eviction: the pool's quirks, the pass's time limit, and what a trace says of each victim.

use crate::harness::{integer, key_count, key_names, lab_after, play};
use keyspace_lab::Lab;
use keyspace_lab::engine::Version;
use keyspace_lab::engine::evict::Outcome;
use keyspace_lab::engine::evict::pool::Pool;
use keyspace_lab::engine::observe::trace::PassTrace;

/// Puts memory one byte over the limit, and lets the timer evict one key.
fn evict_one(lab: &mut Lab) {
    let used = lab.world().server().used_memory();
    play(lab, &format!("CONFIG SET maxmemory {}; LAB ADVANCE 1ms", used - 1));
}

/// `k0` is the oldest, and has the nearest deadline.
fn aged(policy: &str, keys: u32) -> Lab {
    lab_after(&format!("CONFIG SET maxmemory-policy {policy}; LAB FILL {keys} PREFIX k TTL 1d OVER {keys}s"))
}

fn latest(lab: &Lab) -> &PassTrace {
    lab.world().server().trace.latest_pass().unwrap()
}

#[test]
fn a_full_pool_takes_only_a_score_above_its_lowest() {
    let mut pool = Pool::default();
    assert!((10..26).all(|score| pool.offer(score, 0, &"same name".into())));
    assert_eq!([9, 10, 11].map(|score| pool.offer(score, 0, &"new".into())), [false, false, true]);
    let scores: Vec<_> = pool.candidates().iter().map(|candidate| candidate.score).collect();
    assert_eq!(scores, [11].into_iter().chain(11..26).collect::<Vec<_>>());
}

#[test]
fn among_equal_scores_the_earlier_arrival_goes_first() {
    let mut pool = Pool::default();
    for (score, name) in [(5, "first"), (1, "low"), (5, "second")] {
        pool.offer(score, 0, &name.into());
    }
    assert_eq!([(); 3].map(|()| pool.take_best().unwrap().name.text()), ["first", "second", "low"]);
}

#[test]
fn a_key_read_after_entering_the_pool_is_evicted_on_its_old_score() {
    let mut lab = aged("allkeys-lru", 8);
    play(&mut lab, "CONFIG SET maxmemory-samples 8");
    evict_one(&mut lab);
    play(&mut lab, "GET k1");
    evict_one(&mut lab);
    assert_eq!(key_names(&lab), ["k2", "k3", "k4", "k5", "k6", "k7"]);
    let victim = &latest(&lab).victims[0];
    assert_eq!((victim.rank, victim.exact_choice.as_ref().unwrap().0.text()), (7, "k2".to_owned()));
}

#[test]
fn the_pool_outlives_a_flush_and_skips_names_that_are_gone() {
    let mut lab = aged("allkeys-lru", 8);
    evict_one(&mut lab);
    play(&mut lab, "FLUSHALL; SET fresh v");
    assert_eq!(lab.world().server().eviction_pool().candidates().len(), 4);
    evict_one(&mut lab);
    assert_eq!((latest(&lab).victims[0].search.missing, key_count(&lab)), (4, 0));
}

#[test]
fn a_volatile_policy_spares_a_pooled_key_that_has_lost_its_deadline() {
    let mut lab = aged("volatile-ttl", 4);
    evict_one(&mut lab);
    play(&mut lab, "PERSIST k1");
    evict_one(&mut lab);
    assert_eq!(key_names(&lab), ["k1", "k3"]);
}

#[test]
fn a_dead_victim_counts_as_evicted() {
    let mut lab = lab_after("CONFIG SET maxmemory-policy volatile-ttl; SET k v PXAT 1");
    evict_one(&mut lab);
    let stats = lab.world().server().stats();
    assert_eq!((stats.evicted_keys, stats.expired_keys), (1, 0));
}

#[test]
fn random_policies_take_turns_among_the_databases() {
    let mut lab = lab_after("CONFIG SET maxmemory-policy allkeys-random; LAB FILL 100; SELECT 3; LAB FILL 10");
    (0..10).for_each(|_| evict_one(&mut lab));
    assert_eq!([0, 3].map(|db| lab.world().server().dbs()[db].main().len()), [95, 5]);
}

#[test]
fn a_pass_that_runs_out_of_time_lets_the_write_through_and_a_timer_finishes() {
    let start = "CONFIG SET maxmemory-policy allkeys-lru; LAB FILL 4000; CONFIG SET maxmemory 1000000";
    let mut lab = lab_after(&format!("{start}; SET late v"));
    assert_eq!((latest(&lab).outcome, latest(&lab).evicted % 16), (Outcome::OutOfTime, 0));
    assert!(lab.world().server().bytes_over_limit() > 0);
    play(&mut lab, "LAB ADVANCE 20ms");
    assert_eq!(lab.world().server().bytes_over_limit(), 0);

    let at_tenacity = |tenacity| lab_after(&format!("{start} maxmemory-eviction-tenacity {tenacity}; PING"));
    assert_eq!(latest(&at_tenacity(0)).evicted, 16);
    assert_eq!(latest(&at_tenacity(100)).outcome, Outcome::Fits);
}

#[test]
fn a_trace_gives_each_victims_true_rank_and_the_exact_choice() {
    for policy in Version::Redis72.policies().iter().filter(|name| **name != "noeviction") {
        let mut lab = aged(policy, 40);
        // For LFU, `k0` must also be the least used.
        play(&mut lab, "CONFIG SET lfu-log-factor 0 lfu-decay-time 0");
        (0..40).for_each(|number| play(&mut lab, &format!("{} GET k{number}; LAB ADVANCE 1s", 5 + number)));
        let used = lab.world().server().used_memory();
        play(&mut lab, &format!("CONFIG SET maxmemory {} maxmemory-samples 2; PING", used - 1000));

        let pass = latest(&lab);
        assert_eq!((pass.command, pass.used_before, pass.lineup.population), (Some("ping"), used, 40));
        assert_eq!((pass.evicted, pass.victims.len() as u32), (40 - u64::from(key_count(&lab)), 40 - key_count(&lab)));
        let freed: u64 = pass.victims.iter().map(|victim| victim.freed_bytes).sum();
        assert_eq!(freed, used - lab.world().server().used_memory());
        let mut best_first: Vec<_> = (0..40).map(|number| format!("k{number}")).collect();
        for victim in &pass.victims {
            let place = best_first.iter().position(|name| *name == victim.name.text()).unwrap();
            assert_eq!(victim.rank, place as u64 + 1, "{policy}");
            let exact_choice = victim.exact_choice.as_ref().map(|(name, _)| name.text());
            assert_eq!(exact_choice.as_ref(), best_first[..place].first());
            let from_pool = victim.search.pool.iter().rev().nth(victim.search.missing).map(|best| &best.name);
            assert_eq!(from_pool, pass.policy.ranking().map(|_| &victim.name));
            best_first.remove(place);
        }
        assert!(pass.victims.iter().any(|victim| victim.rank > 1));
    }
}

#[test]
fn a_trace_shows_a_refusal() {
    let mut lab = lab_after("SET k v; CONFIG SET maxmemory 1 maxmemory-policy volatile-lru; GET k");
    assert_eq!((latest(&lab).outcome, latest(&lab).refused), (Outcome::NothingToEvict, false));
    lab.exec("SET k w");
    assert_eq!((latest(&lab).command, latest(&lab).refused), (Some("set"), true));
}

#[test]
fn a_big_lineup_is_a_sample_that_scales_to_the_whole() {
    let mut lab = lab_after("CONFIG SET maxmemory-policy allkeys-random; LAB FILL 30000 PREFIX k OVER 30s");
    evict_one(&mut lab);
    let (pass, keys) = (latest(&lab).clone(), integer(&mut lab, "DBSIZE"));
    let true_rank: u64 = pass.victims[0].name.text()[1..].parse().unwrap();
    assert!(pass.lineup.is_sample() && pass.lineup.standings.len() < 11_000 && keys == 29_999);
    assert!(pass.victims[0].rank.abs_diff(true_rank) < 600);
}
