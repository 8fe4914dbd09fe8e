//! The policy race, and two variants side by side.

use crate::harness::{play, seeded};
use crate::import::CAPTURE;
use crate::import_capture::WARM_CACHE;
use keyspace_lab::engine::evict::Policy;
use keyspace_lab::lab::compare::Comparison;
use keyspace_lab::lab::race::{
    Act, BELADY, Contents, Doubt, EXACT_LRU, Event, Exact, ExactCache, MOST_READS, Race, SIZES, Source,
};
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
    let mut cache = ExactCache::new(policy, capacity as u64, 13);
    let next = |at: usize| (at + 1..keys.len()).find(|&later| keys[later] == keys[at]).unwrap_or(usize::MAX);
    (0..keys.len()).filter(|&at| cache.touch(keys[at] as usize, 1, at, next(at))).count()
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
fn nothing_beats_belady_or_has_more_room() {
    for (seed, pattern) in (1..).zip(["zipf", "zipf", "zipf", "uniform", "scan", "hotspot"]) {
        let lab = lab_with(seed, &format!("LAB TRAFFIC app RATE 100 KEYS 700 PATTERN {pattern} SIZE 100 TTL 1h"));
        let race = raced(&lab, Source::Streams(3000));
        assert_eq!(race.scores().len(), SIZES.len());
        assert_eq!((race.trace().span_us() + 500_000) / 1_000_000, 30);
        for scores in race.scores() {
            let belady = scores[BELADY];
            assert!(belady.hits > scores[EXACT_LRU].hits && belady.hits <= race.trace().possible_hits());
            assert!(scores.iter().all(|score| score.hits <= belady.hits && score.bytes <= belady.bytes), "{scores:?}");
            assert!(Policy::ALL.iter().all(|&it| (scores[it as usize].refused > 0) == (it == Policy::NoEviction)));
        }
        let share_held = 100 * race.scores()[5][BELADY].bytes / race.trace().peak_bytes;
        assert!(share_held.abs_diff(SIZES[5]) <= 3, "{share_held}");
    }
}

#[test]
fn a_sliced_race_ends_the_same_and_advises_lfu_for_zipf() {
    for seed in 1..=3 {
        let lab = lab_with(seed, "LAB TRAFFIC app RATE 1000 KEYS 2000 PATTERN zipf");
        let (whole, mut sliced) = (raced(&lab, Source::Streams(12_000)), Race::new(&lab, Source::Streams(12_000)));
        let mut progress = 0.0;
        while !sliced.is_over() {
            sliced.resume(777);
            assert!(sliced.progress() >= progress);
            progress = sliced.progress();
        }
        assert_eq!((sliced.scores(), progress), (whole.scores(), 1.0));
        assert_eq!(whole.advice().map(|advice| advice.policy), Some(Policy::AllKeysLfu));
        // With no TTLs, a volatile policy has nothing to evict.
        let scores = whole.scores()[0];
        assert_eq!(scores[Policy::VolatileLru as usize], scores[Policy::NoEviction as usize]);
    }
}

/// Each event as its second, what it is, and its key with the database.
fn story(race: &Race) -> String {
    let tell = |event: &Event| {
        let act = match event.act {
            Act::Read(_) => "hit",
            Act::Miss => "miss",
            Act::Write(_) => "write",
            Act::Retime(_) => "retime",
            Act::Delete => "delete",
        };
        let (key, second) = (&race.trace().keys[event.key], (event.at_us / 1000 - Options::default().start_ms) / 1000);
        format!("{second} {act} {}{}", key.name.text(), key.db)
    };
    race.trace().events.iter().map(tell).collect::<Vec<_>>().join(", ")
}

#[test]
fn a_script_gives_its_reads_writes_deletes_and_deadlines() {
    let lines = "SET a 1 EX 5;SET b x;SET b y NX;2 GET a;TTL z;EXISTS z;LAB ADVANCE 9s;MGET a b;EXPIRE b 100;\
                 LAB CLIENT other;SELECT 1;GET b;LAB FILL 2 PREFIX f OVER 2s;MULTI;DEL f0;DISCARD;LAB CLIENT console;\
                 MULTI;HSET h f v;RENAME b c;EXEC;HGET h f;FLUSHDB";
    assert_eq!(
        story(&raced(&lab_with(1, lines), Source::Script)),
        "0 write a0, 0 write b0, 0 hit a0, 0 hit a0, 5 delete a0, 9 miss a0, 9 hit b0, 9 retime b0, 9 miss b1, \
         9 write f01, 10 write f11, 11 write h0, 11 delete b0, 11 write c0, 11 hit h0, 11 delete h0, 11 delete c0"
    );
}

/// A cache-aside application's capture, with a hundred reads a second. One key in ten is big, and some are deleted.
fn shop_capture(reads: u64) -> String {
    let (mut text, mut deadlines, mut random) = (String::new(), [0; 300], 1u64);
    for read in 0..reads {
        random = random.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        let key = (((random >> 40) as f64 / f64::from(1 << 24)).powi(4) * 300.0) as usize;
        let start = format!("{}.{:02} [0 10.0.0.1:5000]", 100 + read / 100, read % 100);
        text += &format!("{start} \"GET\" \"item:{key}\"\n");
        if deadlines[key] <= read {
            let value = "v".repeat(if key.is_multiple_of(10) { 3000 } else { 100 });
            text += &format!("{start} \"SET\" \"item:{key}\" \"{value}\" \"PX\" \"19995\"\n");
            deadlines[key] = read + 2000;
        } else if read % 50 == 0 {
            text += &format!("{start} \"DEL\" \"item:{key}\"\n");
            deadlines[key] = 0;
        }
    }
    text
}

#[test]
fn the_advice_for_a_capture_comes_true_when_it_is_replayed_under_it() {
    let (capture, mut advised) = (shop_capture(8000), Vec::new());
    for seed in 1..=3 {
        let mut lab = lab_with(seed, "PING");
        lab.load(&capture);
        let race = raced(&lab, Source::Capture);
        assert_eq!(race.trace().possible_hits(), lab.world().server().stats().hits);
        advised.push(race.advice().unwrap());

        // The same application against a server of half the size: it writes whatever it misses.
        let settings = format!("CONFIG SET maxmemory-policy allkeys-lru maxmemory {}", race.maxmemory(SIZES[5]));
        let (mut server, mut hits, mut fills) = (lab_with(seed, &settings), 0, std::collections::HashMap::new());
        for line in lab.script().lines_from(0).filter(|line| !line.starts_with("LAB CLIENT")) {
            let (reply, words) = (server.exec(&line), line.split(' ').collect::<Vec<_>>());
            match words[..] {
                ["SET", key, value, ..] => {
                    _ = fills.insert(key.to_owned(), (value.to_owned(), server.now_ms() + 19_995))
                }
                ["DEL", key] => _ = fills.remove(key),
                ["GET", _] if reply != "(nil)" => hits += 1,
                ["GET", key] => {
                    let alive = fills.get(key).filter(|(_, deadline_ms)| *deadline_ms >= server.now_ms());
                    alive.map(|(value, deadline_ms)| server.exec(&format!("SET {key} {value} PXAT {deadline_ms}")));
                }
                _ => {}
            }
        }
        let raced_hits = race.scores()[5][Policy::AllKeysLru as usize].hits;
        assert!(raced_hits.abs_diff(hits) < 8000 / 50, "{raced_hits} raced, {hits} replayed");
    }
    assert!(advised.iter().all(|advice| *advice == advised[0]), "{advised:?}");
}

#[test]
fn a_capture_that_is_too_short_gets_no_advice() {
    let doubt = |capture: &str| {
        let mut lab = Lab::default();
        lab.load(capture);
        let race = raced(&lab, Source::Capture);
        assert!(race.advice().is_none() && race.scores()[5][BELADY].hits > 0);
        race.doubt().unwrap()
    };
    assert_eq!(doubt(CAPTURE), Doubt::FewReads);
    assert!(matches!(doubt(WARM_CACHE), Doubt::KeysStillAppear { percent: 25.. }));
    assert_eq!(
        doubt(&(0..2000).map(|n| format!("1.{n:06} [0 a:1] \"GET\" \"k{}\"\n", n % 50)).collect::<String>()),
        Doubt::Brief
    );
    let sparse = raced(&lab_with(1, "LAB TRAFFIC app RATE 100 KEYS 20000"), Source::Streams(2000));
    assert!(matches!(sparse.doubt(), Some(Doubt::KeysStillAppear { .. })));
}

#[test]
fn the_capture_just_loaded_is_what_is_raced() {
    let latest = |lab: &Lab| {
        let mut race = Race::of(lab, None, &Contents::of(lab.script()));
        while !race.can_be_won() && !race.is_over() {
            race.resume(100_000);
        }
        (race.source, race.trace().reads(), race.trace().possible_hits())
    };
    let mut lab = lab_with(1, "LAB FILL 500;LAB TRAFFIC app RATE 10;GET key:1");
    lab.load(CAPTURE);
    for _ in 0..2 {
        lab.load(WARM_CACHE);
        lab.exec("GET one-more");
        assert_eq!(latest(&lab), (Source::Capture, 2500, 2500 - 211));
    }
    lab.exec("LAB TRAFFIC other RATE 10");
    assert!(matches!(latest(&lab).0, Source::Streams(_)));
}

#[test]
fn streams_bring_their_sizes_ttls_and_writes() {
    let race = |lines: &str| raced(&lab_with(1, lines), Source::Streams(2000));
    let shop = "LAB TRAFFIC shop RATE 100 KEYS 100 OP cache-aside SIZE 1000";
    let plain = race(shop);
    assert_eq!((plain.trace().possible_hits(), plain.room(100) / 100_000), (1900, 1));
    assert!(race(&format!("{shop} TTL 1s")).trace().possible_hits() < 1100);
    let with_report = race(&format!("{shop};LAB TRAFFIC report RATE 50 PATTERN fresh PREFIX row: OP set SIZE 1000"));
    assert!(with_report.room(100) > 9 * plain.room(100));
}

#[test]
fn a_trace_may_be_empty_or_too_long() {
    for source in [Source::Script, Source::Capture, Source::Streams(100)] {
        assert!(raced(&lab_with(1, "SET k v"), source).scores().is_empty());
    }
    let race = raced(&lab_with(1, "200001 GET k;GET other"), Source::Script);
    assert_eq!((race.trace().reads(), race.trace().keys.len()), (MOST_READS as u64, 1));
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
            let reads: Vec<_> = comparison.world(side).stream_requests().take(500).collect();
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
