//! The policy race, and two variants side by side.

use crate::harness::{play, seeded};
use keyspace_lab::engine::evict::Policy;
use keyspace_lab::lab::compare::Comparison;
use keyspace_lab::lab::race::{BELADY, EXACT_LRU, Exact, ExactCache, MOST_READS, Race, SIZES, Source, Trace};
use keyspace_lab::{Lab, Options};
use proptest::prelude::*;

fn lab_with(seed: u64, lines: &str) -> Lab {
    let mut lab = Lab::new(Options { seed, ..Options::default() }).unwrap();
    play(&mut lab, lines);
    lab
}

fn raced(lab: &Lab, source: Source) -> Race {
    let mut race = Race::new(lab, source);
    race.resume(u64::MAX);
    assert!(race.is_over());
    race
}

fn exact_hits(policy: Exact, capacity: usize, keys: &[u64]) -> usize {
    let mut trace = Trace::default();
    keys.iter().for_each(|&key| trace.push(key, 0, false));
    let mut cache = ExactCache::new(policy, capacity as u64, trace.key_count());
    trace.reads.iter().enumerate().filter(|(at, read)| cache.read(read.key, *at, read.next)).count()
}

/// Tries every choice at every miss: decline the key, or take it in place of any other.
fn most_hits(held: &[u64], capacity: usize, keys: &[u64]) -> usize {
    let [key, rest @ ..] = keys else { return 0 };
    if held.contains(key) {
        return 1 + most_hits(held, capacity, rest);
    }
    let all = [held, &[*key]].concat();
    let without = |index: usize| most_hits(&[&all[..index], &all[index + 1..]].concat(), capacity, rest);
    let keeping_all = (all.len() <= capacity).then(|| most_hits(&all, capacity, rest));
    (0..all.len()).map(without).chain(keeping_all).max().unwrap()
}

/// A list with the idlest key first, and each key's reads.
fn plain_hits(policy: Exact, capacity: usize, keys: &[u64]) -> usize {
    let mut held: Vec<(u64, u32)> = Vec::new();
    let is_hit = |key: &&u64| {
        let reads = held.iter().position(|(other, _)| other == *key).map_or(0, |at| held.remove(at).1);
        held.push((**key, reads + 1));
        if held.len() > capacity {
            held.remove((0..held.len()).min_by_key(|&at| if policy == Exact::Lfu { held[at].1 } else { 0 }).unwrap());
        }
        reads > 0
    };
    keys.iter().filter(is_hit).count()
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn belady_equals_the_best_of_all_choices(keys in prop::collection::vec(0..6u64, 0..12), capacity in 0..4usize) {
        prop_assert_eq!(exact_hits(Exact::Belady, capacity, &keys), most_hits(&[], capacity, &keys));
    }

    #[test]
    fn exact_lru_and_lfu_equal_a_plain_list(keys in prop::collection::vec(0..13u64, 0..200), capacity in 0..9usize) {
        for policy in [Exact::Lru, Exact::Lfu] {
            prop_assert_eq!(exact_hits(policy, capacity, &keys), plain_hits(policy, capacity, &keys));
        }
    }
}

#[test]
fn nothing_beats_belady_or_holds_more_keys() {
    for (seed, pattern) in (1..).zip(["zipf", "zipf", "zipf", "uniform", "scan", "hotspot"]) {
        let lab = lab_with(seed, &format!("LAB TRAFFIC app RATE 100 KEYS 700 PATTERN {pattern} TTL 1h"));
        let race = raced(&lab, Source::Streams(3000));
        assert_eq!(race.scores().len(), SIZES.len());
        assert_eq!((race.trace.span_us() + 500_000) / 1_000_000, 30);
        for scores in race.scores() {
            let belady = scores[BELADY];
            assert!(belady.hits > scores[EXACT_LRU].hits && belady.hits <= race.possible_hits());
            assert!(scores.iter().all(|score| score.hits <= belady.hits && score.keys <= belady.keys), "{scores:?}");
            assert!(Policy::ALL.iter().all(|&it| (scores[it as usize].refused > 0) == (it == Policy::NoEviction)));
        }
        let share_held = 100 * race.scores()[5][BELADY].keys / race.trace.key_count() as u64;
        assert!(share_held.abs_diff(SIZES[5]) <= 3, "{share_held}");
    }
}

#[test]
fn a_sliced_race_ends_the_same_and_advises_lfu_for_zipf() {
    for seed in 1..=3 {
        let lab = lab_with(seed, "LAB TRAFFIC app RATE 1000 KEYS 2000 PATTERN zipf");
        let (whole, mut sliced) = (raced(&lab, Source::Streams(8000)), Race::new(&lab, Source::Streams(8000)));
        let mut progress = 0.0;
        while !sliced.is_over() {
            sliced.resume(777);
            assert!(sliced.progress() >= progress);
            progress = sliced.progress();
        }
        assert_eq!((sliced.scores(), progress), (whole.scores(), 1.0));
        assert_eq!(whole.advice().1, Policy::AllKeysLfu);
        // With no TTLs, a volatile policy has nothing to evict.
        let scores = whole.scores()[0];
        assert_eq!(scores[Policy::VolatileLru as usize], scores[Policy::NoEviction as usize]);
    }
}

#[test]
fn a_script_gives_its_reads_with_their_times_databases_and_ttls() {
    let lines = "SET a 1 EX 5;SET b ex;2 GET a;TTL z;EXISTS z;LAB ADVANCE 9s;MGET b c;EXPIRE c 1;\
                 LAB CLIENT other;SELECT 1;GET a;LAB CLIENT console;LAB ADVANCE 1s;GET a;HGET h f";
    let race = raced(&lab_with(1, lines), Source::Script);
    let reads: Vec<_> = race.trace.reads.iter().map(|read| (read.key, read.at_us / 1_000_000)).collect();
    assert_eq!(reads, [(0, 0), (0, 0), (1, 9), (2, 9), (3, 9), (0, 10), (4, 10)]);
    assert_eq!(race.keys_with_ttl, 2);
}

#[test]
fn a_monitor_capture_is_raced_with_its_timing() {
    let (mut lab, capture) = (Lab::default(), include_str!("../samples/monitor.log"));
    lab.load(capture);
    let race = raced(&lab, Source::Script);
    assert!(race.trace.reads.len() >= capture.matches("] \"GET\"").count());
    assert!(race.trace.span_us() > 1_000_000 && race.keys_with_ttl > 0);
    assert!(race.scores().iter().all(|scores| scores.iter().all(|score| score.hits <= scores[BELADY].hits)));
    assert!(race.scores()[5][BELADY].hits > 0);
}

#[test]
fn a_trace_may_be_empty_or_too_long() {
    for source in [Source::Script, Source::Streams(100)] {
        assert!(raced(&lab_with(1, "SET k v"), source).scores().is_empty());
    }
    let mut race = Race::new(&lab_with(1, "200001 GET k;GET other"), Source::Script);
    race.resume(1000);
    assert_eq!((race.trace.reads.len(), race.trace.key_count()), (MOST_READS, 1));
}

fn compared(common: &Lab, variants: [&str; 2]) -> Comparison {
    let mut comparison = Comparison::new(common, variants);
    while !comparison.is_over() {
        comparison.resume(5000);
    }
    comparison
}

#[test]
fn both_variants_see_the_same_requests() {
    for seed in 1..=3 {
        let common = lab_with(seed, "LAB TRAFFIC app RATE 200 KEYS 500 PATTERN zipf");
        let variants = ["LAB FILL 500 TTL 1s\nLAB ADVANCE 3s", "CONFIG SET hz 100\nLAB FILL 500 TTL 1s JITTER 90%"];
        let comparison = compared(&common, variants);
        let [first, second] = [0, 1].map(|side| comparison.world(side));
        assert_eq!(first.now_us(), second.now_us());
        assert_eq!(first.totals().requests, second.totals().requests);
        assert_eq!(first.stream_keys(1000), second.stream_keys(1000));
        assert_ne!(first.stream_keys(1000), common.world().stream_keys(1000));
        assert!(first.totals().hits < second.totals().hits);
    }
}

#[test]
fn a_stream_that_each_variant_starts_sends_both_the_same_reads() {
    for seed in 1..=3 {
        let stream = "LAB TRAFFIC app RATE 300 KEYS 200 OP cache-aside TTL 1s";
        let variants = [format!("{stream}\nLAB ADVANCE 4s"), format!("{stream} JITTER 50% GUARD mutex")];
        let comparison = compared(&lab_with(seed, "LAB FILL 9"), [&variants[0], &variants[1]]);
        let [first, second] = [0, 1].map(|side| {
            let mut reads = Vec::new();
            comparison.world(side).stream_reads(500, &mut |_, key, at_us| reads.push((key.to_vec(), at_us)));
            (comparison.world(side).totals().requests, reads)
        });
        assert_eq!((first.1.len(), &first), (500, &second));
    }
}

#[test]
fn a_variant_ends_as_its_lines_would_if_typed() {
    let (mut common, lines) = (lab_with(1, "LAB FILL 300 TTL 2s"), "LAB TRAFFIC app RATE 100\nLAB ADVANCE 3s");
    let comparison = compared(&common, [lines, lines]);
    common.load(lines);
    assert!(comparison.world(0) == common.world() && comparison.world(1) == common.world());
}

#[test]
fn a_bad_line_is_named_and_time_passes_unasked() {
    let common = Lab::default();
    let comparison = compared(&common, ["SET k v\nLAB FILL many", "what is this"]);
    let [(number, line, _)] = &comparison.problems[0][..] else { panic!("{:?}", comparison.problems) };
    assert_eq!((*number, &line[..]), (2, "LAB FILL many"));
    assert!(comparison.problems[1][0].2.contains("from line 1 on"));
    assert_eq!(comparison.end_us() - common.world().now_us(), 120_000_000);
}
