//! Subscribers that are away or slow, and the limits that drop them.

use crate::harness::{integer, lab_after, play};
use keyspace_lab::Lab;
use keyspace_lab::engine::subscribers::Link;

/// One message to the pattern `c`, on the wire.
const MESSAGE_BYTES: u64 = "*4\r\n$8\r\npmessage\r\n$1\r\nc\r\n$1\r\nc\r\n$1\r\nm\r\n".len() as u64;

/// Received, waiting and lost.
fn tally(lab: &Lab) -> [u64; 3] {
    let subscriber = &lab.world().server().subscribers()[0];
    let waiting = subscriber.backlog(lab.world().now_us()).messages;
    [subscriber.published - subscriber.lost - waiting, waiting, subscriber.lost]
}

fn link(lab: &Lab) -> Link {
    lab.world().server().subscribers()[0].link
}

#[test]
fn a_subscriber_never_gets_what_expired_while_it_was_down() {
    let lab = lab_after(
        "CONFIG SET notify-keyspace-events Ex; LAB SUBSCRIBER s; SET a v EX 1; SET b v EX 3; SET c v EX 5;
         LAB ADVANCE 2s; LAB SUBSCRIBER s DOWN; LAB ADVANCE 2s; LAB SUBSCRIBER s UP; LAB ADVANCE 2s",
    );
    let notices = &lab.world().server().subscribers()[0].notices;
    let fates: Vec<_> = notices.iter().map(|notice| (notice.subject.text(), notice.is_lost)).collect();
    assert_eq!(fates, [("a".into(), false), ("b".into(), true), ("c".into(), false)]);
    assert!(notices.iter().all(|notice| (1..=101).contains(&(notice.at_us / 1000 - notice.deadline_ms.unwrap()))));
}

#[test]
fn a_slow_subscriber_is_dropped_at_the_hard_limit_and_loses_exactly_the_later_messages() {
    let limit = format!("CONFIG SET client-output-buffer-limit 'pubsub {} 0 0'", 10 * MESSAGE_BYTES);
    let mut lab = lab_after(&format!("{limit}; LAB SUBSCRIBER s PATTERN c RATE 2; 9 PUBLISH c m; LAB ADVANCE 2s"));
    assert_eq!((tally(&lab), lab.world().server().buffer_bytes()), ([4, 5, 0], 5 * MESSAGE_BYTES));
    assert!(lab.exec("CLIENT LIST TYPE pubsub").contains("name=s "));
    assert_eq!(lab.exec("6 PUBLISH c m"), "(integer) 1\n".repeat(5) + "(integer) 0");
    assert_eq!((tally(&lab), link(&lab), lab.world().server().buffer_bytes()), ([4, 0, 11], Link::OverHardLimit, 0));
    let lost: Vec<_> = lab.world().server().subscribers()[0].notices.iter().map(|notice| notice.is_lost).collect();
    assert_eq!(lost, [vec![false; 4], vec![true; 11]].concat());
}

#[test]
fn the_soft_limit_drops_only_a_subscriber_that_stays_over_it() {
    for (rate, is_dropped) in [(0, true), (1, true), (10, false)] {
        let mut lab = Lab::default();
        assert!(lab.load("maxmemory 0\nclient-output-buffer-limit pubsub 0 100 5\n").problems.is_empty());
        play(&mut lab, &format!("LAB SUBSCRIBER s PATTERN c RATE {rate}; 20 PUBLISH c m; LAB ADVANCE 5900ms"));
        assert_eq!(integer(&mut lab, "PUBSUB NUMPAT"), 1);
        play(&mut lab, "LAB ADVANCE 1000d");
        assert_eq!(link(&lab) == Link::OverSoftLimit, is_dropped, "at {rate} a second");
        assert_eq!(tally(&lab)[2], if is_dropped { 20 - 6 * rate } else { 0 });
    }
}

#[test]
fn a_backlog_is_only_counted_and_subscribers_are_limited() {
    let mut lab = lab_after("LAB SUBSCRIBER s PATTERN c RATE 0");
    let used = lab.world().server().used_memory();
    play(&mut lab, "20000 PUBLISH c m");
    let server = lab.world().server();
    assert_eq!((server.buffer_bytes(), server.used_memory()), (20_000 * MESSAGE_BYTES, used));
    assert_eq!(server.memory_parts()[5], 20_000 * MESSAGE_BYTES, "the memory figure's row for buffers");
    assert_eq!(server.subscribers()[0].notices.len(), 32);
    (1..8).for_each(|number| play(&mut lab, &format!("LAB SUBSCRIBER s{number}")));
    for line in ["LAB SUBSCRIBER ninth", "LAB SUBSCRIBER ninth STOP", "LAB SUBSCRIBER s RATE -1", "LAB SUBSCRIBER s x"]
    {
        assert!(lab.exec(line).starts_with("(error)"), "{line}");
    }
    play(&mut lab, "LAB SUBSCRIBER s STOP; LAB SUBSCRIBER ninth");
}
