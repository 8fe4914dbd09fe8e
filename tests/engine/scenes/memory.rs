//! Buffers and the backlog squeeze keys out of the vessel.

use super::{ENGLISH, MEMORY, Reader, Seen, kinds, numbers_in};

/// The last beat has the server's keys and its RSS, and as many evicted keys as its caption.
pub fn check(reader: &Reader, beats: &[Seen]) {
    let (last, server) = (beats.last().unwrap(), reader.session.world().server());
    assert_eq!(numbers_in(last.text("memory.label_keys")).first().map_or(0, |&keys| keys as u64), server.key_count());
    let rss = ENGLISH.size(server.rss_bytes());
    assert!(
        server.role.own.is_down || last.picture.facts.contains(&("the whole process (RSS)".to_owned(), rss.clone()))
    );
    assert!(server.role.own.is_down || last.mark("rss").is_none_or(|title| title.text().contains(&rss)));
    let names_rss = ["system sees", "process"].iter().any(|words| last.caption.contains(words));
    assert!(!names_rss || last.mark("rss").is_some(), "{}", last.caption);
    if last.caption.starts_with("Redis evicted") {
        assert_eq!(last.numbers()[0], numbers_in(last.text("memory.label_evicted"))[0]);
    }
}

fn evicted(reader: &Reader) -> usize {
    reader.session.world().servers()[0].stats().evicted_keys as usize
}

#[test]
fn unread_replies_lift_keys_over_the_limit_and_those_are_evicted() {
    let mut reader = Reader::of_example(&MEMORY);
    let before = reader.sees().pop().unwrap();
    let beats = reader.presses();
    assert_eq!(kinds(&beats), ["memory.say_replies_grow", "memory.say_squeezed"]);
    assert!(
        beats[1].caption.starts_with(&format!("Redis evicted {} keys, because unread replies took", evicted(&reader)))
    );
    let (rim, lowest) = (before.mark("limit").unwrap().at.1, "memory.label_keys 0 0");
    assert!(beats[0].mark(lowest).unwrap().at.1 < before.mark(lowest).unwrap().at.1);
    assert!(
        beats[0].all("victim").iter().all(|mark| mark.at.1 < rim)
            && beats[1].all("held").iter().all(|mark| mark.at.1 > rim)
    );
    assert!((beats[1].count("held") + beats[1].count("victim")).abs_diff(before.count("held")) <= 1);
    assert_eq!(kinds(&reader.types("LAB SUBSCRIBER stalled STOP")), ["memory.say_squeezed memory.say_too_late"]);
}

#[test]
fn the_backlog_does_the_same_and_is_named_as_the_cause() {
    let mut reader = Reader::of_example(&MEMORY);
    reader.presses();
    let earlier = evicted(&reader);
    let beats = reader.presses();
    assert_eq!(kinds(&beats), ["memory.say_room", "memory.say_backlog_grows", "memory.say_squeezed"]);
    assert!(beats[2].caption.contains("because the replication backlog took") && beats[2].count("backlog") > 0);
    assert_eq!(beats[2].numbers()[0], evicted(&reader) - earlier);
    let keys = |beat: &Seen| numbers_in(beat.text("memory.label_keys"))[0];
    assert_eq!(keys(&beats[0]) - keys(&beats[2]), beats[2].numbers()[0]);
    assert!(beats.iter().all(|beat| beat.mark("rss").is_none()));
}

#[test]
fn with_two_kinds_of_buffer_the_caption_blames_the_one_that_why_does_and_names_the_other() {
    let mut reader = Reader::of_example(&MEMORY);
    reader.presses();
    reader.types("CONFIG SET repl-backlog-size 300kb; LAB REPLICA replica");
    reader.types("LAB TRAFFIC writer RATE 1000 UPTO 1000 KEYS 1 PREFIX hot: OP set SIZE 1000");
    let is_held = |reader: &Reader, key: &String| reader.session.world().server().peek(0, key.as_bytes()).is_some();
    let held: Vec<String> = (0..2700).map(|nth| format!("page:{nth}")).filter(|key| is_held(&reader, key)).collect();
    let caption = reader.types("LAB ADVANCE 2s").pop().unwrap().caption;
    assert!(
        caption.contains("because unread replies took") && caption.ends_with("to the replication backlog."),
        "{caption}"
    );
    let victim = held.iter().find(|key| !is_held(&reader, key)).unwrap();
    let why = reader.session.lab().clone().exec(&format!("LAB WHY {victim}"));
    assert!(why.contains("replies") && !why.contains("backlog"), "{why}");
}

#[test]
fn keys_that_evict_keys_blame_no_buffer_and_rss_stays_up_when_they_go() {
    let mut reader = Reader::of_example(&MEMORY);
    assert_eq!(kinds(&reader.types("LAB FILL 500 SIZE 1000")), ["memory.say_full"]);
    let flushed = reader.types("FLUSHALL").pop().unwrap();
    assert_eq!((&*flushed.kind, flushed.count("held")), ("memory.say_returning", 0));
}
