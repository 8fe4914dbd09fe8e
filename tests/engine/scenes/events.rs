//! An event flies to its subscriber, waits in a buffer, or falls on the floor.

use super::{ENGLISH, EVENTS, Reader, Seen, kinds, numbers_in};

fn tally(beat: &Seen, id: &str) -> usize {
    numbers_in(beat.text(id)).pop().unwrap_or(0)
}

/// The last beat accounts for every event that was published.
pub fn check(reader: &Reader, beats: &[Seen]) {
    let (last, world) = (beats.last().unwrap(), reader.session.world());
    if let Some(subscriber) = world.server().subscribers().last() {
        let waiting = subscriber.backlog(world.now_us()).messages;
        let tallies = ["got", "waiting", "lost"].map(|id| tally(last, id) as u64);
        assert_eq!(tallies, [subscriber.published - waiting - subscriber.lost, waiting, subscriber.lost]);
    }
    for beat in
        beats.iter().filter(|beat| beat.kind.ends_with("lost") || ["events.down", "events.back"].contains(&&*beat.kind))
    {
        assert_eq!(beat.numbers(), [tally(beat, "lost")], "{}", beat.caption);
    }
}

#[test]
fn an_event_is_published_only_when_the_key_is_found_and_flies_to_the_subscriber() {
    let beats = Reader::of_example(&EVENTS).presses();
    assert_eq!(kinds(&beats), ["events.dead", "events.found", "events.late", "events.late", "events.late"]);
    assert_eq!((beats[0].dead("key"), beats[0].count("command")), (1, 0));
    assert_eq!(
        beats.iter().map(|beat| (beat.count("reply"), tally(beat, "got"))).collect::<Vec<_>>(),
        [0, 0, 1, 2, 3].map(|n| (n, n))
    );
    let (flying, landed) = (beats[1].mark("command 0").unwrap(), beats[2].mark("command 0").unwrap());
    assert!(flying.text() == "expired order:1" && flying.at.0 < landed.at.0);
    assert!(beats.iter().all(|beat| beat.mark("buffer").is_none() && beat.mark("floor").is_none()));
}

#[test]
fn a_phone_says_how_late_each_event_was_even_beside_the_lost_ones() {
    let mut reader = Reader::of_example(&EVENTS);
    for _ in 0..2 {
        reader.presses();
        let picture = reader.story(&ENGLISH, 302.0).beats.last().unwrap().picture();
        assert_eq!(picture.marks.iter().filter(|mark| mark.id.starts_with("late ")).count(), 3);
    }
}

#[test]
fn with_nobody_connected_it_falls_on_the_floor_and_stays_there() {
    let mut reader = Reader::of_example(&EVENTS);
    assert_eq!(kinds(&reader.types("LAB SUBSCRIBER worker DOWN")), ["events.down_so_far"]);
    let beats = reader.presses();
    assert_eq!(kinds(&beats), ["events.dead", "events.found", "events.missed", "events.missed", "events.down"]);
    assert_eq!(beats.iter().map(|beat| beat.count("reply bad")).collect::<Vec<_>>(), [0, 0, 1, 2, 3]);
    let back = reader.presses().pop().unwrap();
    assert_eq!((&*back.kind, back.numbers(), back.count("reply bad")), ("events.back", vec![3], 3));
    assert_eq!(["key 0", "key 1", "key 2"].map(|id| back.text(id)), ["order:1", "order:2", "order:3"]);
    assert!(back.all("reply bad").is_sorted_by(|one, other| (one.text() < other.text()) == (one.at.0 < other.at.0)));
}

#[test]
fn a_flood_fills_the_buffer_which_is_then_lost() {
    let beats = Reader::of_example(&EVENTS).presses_aside(1);
    assert_eq!(kinds(&beats), ["events.behind events.hard", "events.dropped_hard events.dropped_lost"]);
    assert_eq!(beats[0].numbers(), [tally(&beats[0], "waiting"), 64]);
    assert!(beats[0].count("outside") > 0 && beats[1].count("outside") == 0 && beats[1].count("over") > 0);
}
