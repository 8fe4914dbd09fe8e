use super::{ENGLISH, EVICTION, Reader, Seen, kinds, numbers_in};
use keyspace_lab::engine::evict::Policy;
use keyspace_lab::lab::notes::Note;
use keyspace_lab::scene::{Look, eviction::tell};

fn tiles(beat: &Seen) -> usize {
    beat.all("tile").iter().filter(|tile| tile.key.is_some()).count()
}

/// A count in a caption is a count of marks, and the last beat is the server as it is.
pub fn check(reader: &Reader, beats: &[Seen]) {
    for beat in beats {
        let counts = numbers_in(beat.text("keys"));
        assert_eq!(counts[0], tiles(beat), "{}", beat.caption);
        let counted = match beat.kind.split(' ').next().unwrap() {
            "eviction.lru.looks" | "eviction.lfu.looks" | "eviction.ttl.looks" => beat.count("tile sampled"),
            "eviction.pool_takes_some" => beat.count("pooled sampled"),
            "eviction.skips" => beat.count("pooled gone"),
            "eviction.only_with_ttl" if counts.len() == 1 => tiles(beat) - beat.count("tile safe"),
            _ => continue,
        };
        assert_eq!(beat.numbers(), [counted], "{}", beat.caption);
    }
    for beat in beats.iter().filter(|beat| beat.kind.ends_with("missed")) {
        assert_eq!(beat.all("tile exact").iter().filter(|tile| tile.key.is_some()).count(), 1, "{}", beat.caption);
    }
    let (server, last) = (reader.session.world().server(), beats.last().unwrap());
    assert_eq!(numbers_in(last.text("keys")).pop(), Some(server.key_count() as usize));
    assert_eq!(last.text("level").contains("over"), server.bytes_over_limit() > 0);
    if server.config().maxmemory_policy.ranking().is_some() {
        assert_eq!(last.count("pooled"), server.eviction_pool().candidates().len());
    }
    let notes = reader.session.last_line().into_iter().flat_map(|line| &line.notes);
    for note in notes.filter(|_| beats.len() > 1) {
        if let Note::Evicted { others: others @ 1.., .. } = note {
            assert_eq!(last.numbers().pop(), Some(*others as usize + 1), "{}", last.caption);
        }
    }
}

#[test]
fn the_first_press_samples_pools_evicts_and_lets_the_write_into_the_victims_place() {
    let mut reader = Reader::of_example(&EVICTION);
    assert_eq!(kinds(&reader.sees()), ["eviction.overshot"]);
    let beats = reader.presses();
    let firsts: Vec<_> = beats.iter().map(|beat| beat.kind.split(' ').next().unwrap()).collect();
    assert_eq!(firsts, ["over", "lru.looks", "pool_begins", "top_goes", "runs"].map(|kind| format!("eviction.{kind}")));
    assert_eq!(beats[1].picture.facts[..6].iter().filter(|(_, fact)| fact.ends_with("sampled")).count(), 5);
    assert_eq!(beats[3].mark("vacated").unwrap().at, beats[4].all("tile new")[0].at);
    assert_eq!(beats[2].all("pooled").last().unwrap().text(), beats[3].all("tile victim")[0].text());
    check(&reader, &beats);
}

#[test]
fn every_policy_shows_who_may_go_and_then_evicts_or_refuses() {
    for policy in Policy::ALL {
        let mut reader = Reader::of_example(&EVICTION);
        reader.types(&format!("CONFIG SET maxmemory-policy {}; SET filler {}", policy.name(), "x".repeat(44)));
        let beats = (0..4).map(|_| reader.presses()).find(|beats| beats.len() > 1).unwrap();
        let has = |kind: &str| beats.iter().any(|beat| beat.kind.contains(kind));
        assert_eq!(has("only_with_ttl"), policy.is_volatile(), "{policy:?}");
        assert_eq!(has("eviction.pool_"), policy.ranking().is_some(), "{policy:?}");
        assert_eq!(
            (has("refused"), has("_goes")),
            (policy == Policy::NoEviction, policy != Policy::NoEviction),
            "{policy:?}"
        );
        check(&reader, &beats);
    }
}

#[test]
fn with_nothing_to_evict_a_write_bounces_off_and_a_read_runs() {
    let mut reader = Reader::after(&EVICTION, "CONFIG SET maxmemory-policy volatile-lru; LAB FILL 30; LAB FIT 20");
    let beats = reader.types("SET k v");
    assert_eq!(kinds(&beats), ["eviction.over_stuck", "eviction.none_with_ttl", "eviction.refused"]);
    assert_eq!((beats[1].count("tile safe"), beats[2].count("reply bad")), (30, 1));
    assert_eq!(reader.types("GET key:1")[2].kind, "eviction.needs_no_room");
}

#[test]
fn a_victim_is_blamed_on_the_policy_that_evicted_it() {
    let mut reader = Reader::of_example(&EVICTION);
    let beats = reader.types("CONFIG SET maxmemory-policy noeviction");
    assert_eq!(beats[1].kind, "eviction.lru.looks");
    let notes = &reader.session.page.log.lines().last().unwrap().notes;
    assert!(matches!(notes[..], [Note::Evicted { policy: Policy::AllKeysLru, .. }]), "{notes:?}");
}

#[test]
fn a_lowered_limit_is_a_timers_work_and_each_victim_is_counted() {
    let mut reader = Reader::of_example(&EVICTION);
    let limit = reader.session.world().server().config().maxmemory - 700;
    reader.types("PING");
    assert_eq!(kinds(&reader.types(&format!("CONFIG SET maxmemory {limit}"))), ["eviction.timer_at_work"]);
    let beats = reader.presses();
    let victims = beats.iter().filter(|beat| beat.count("tile victim") == 1).count();
    assert_eq!((beats[0].kind.as_str(), beats.last().unwrap().numbers()), ("eviction.over_timer", vec![victims]));
    assert!(victims > 3);
}

#[test]
fn stale_repeated_and_vanished_pool_entries_are_each_told() {
    let full =
        "CONFIG SET maxmemory-policy allkeys-lru; LAB FILL 12 OVER 120s; LAB FIT 12; LAB FILL 3 PREFIX a: OVER 3s";
    let told = |lines: &str| {
        let mut reader = Reader::after(&EVICTION, full);
        reader.types(lines);
        (0..4).flat_map(|_| reader.presses()).map(|beat| beat.kind + " ").collect::<String>()
    };
    let all: String = (0..12).map(|key| format!(" key:{key}")).collect();
    assert!(told(&format!("TOUCH{all}")).contains("stale_score"));
    assert!(told("PING").contains("pool_repeats"));
    assert!(told(&format!("DEL{all}; LAB FILL 9 PREFIX new:")).contains("eviction.skips"));
}

#[test]
fn sizes_are_in_the_units_that_redis_takes() {
    assert_eq!(
        [4 << 30, 16 << 20, 100 << 10, 96].map(|bytes| ENGLISH.size(bytes)),
        ["4 GB", "16 MB", "100 kB", "96 bytes"]
    );
}

#[test]
fn without_the_pool_the_last_beat_still_shows_the_sample_and_its_victim() {
    let mut reader = Reader::of_example(&EVICTION);
    reader.presses();
    let (session, layers) = (&reader.session, ["keys".to_owned()]);
    let look =
        Look { session, node: session.world().here(), words: &ENGLISH, width: 300.0, layers: &layers, rows: None };
    let picture = tell(look).beats.last().unwrap().picture();
    let count = |class| picture.marks.iter().filter(|mark| mark.class == class).count();
    assert_eq!(["tile sampled", "tile victim", "tile new"].map(count), [4, 1, 1]);
}
