//! Subscribers that are away or slow, and the limits that drop them.

use crate::harness::{integer, lab_after, play};
use keyspace_lab::Lab;
use keyspace_lab::engine::clients::Overflow;
use keyspace_lab::engine::clients::subscribers::Link;

/// One message to the pattern `c`, on the wire.
const MESSAGE_BYTES: u64 = "*4\r\n$8\r\npmessage\r\n$1\r\nc\r\n$1\r\nc\r\n$1\r\nm\r\n".len() as u64;
/// The messages that fit a connection's own buffer, and the memory of each block after that.
const BUFFERED: u64 = 16_384 / MESSAGE_BYTES;
const BLOCK_BYTES: u64 = 20_504;

fn unread_bytes(lab: &Lab) -> u64 {
    lab.world().server().memory_parts()[5]
}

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
    let mut lab = lab_after(&format!(
        "CONFIG SET client-output-buffer-limit 'pubsub 1 0 0'; LAB SUBSCRIBER s PATTERN c RATE 2; {BUFFERED} PUBLISH c m;
        LAB ADVANCE 2s"
    ));
    assert_eq!((tally(&lab), unread_bytes(&lab)), ([4, BUFFERED - 4, 0], 0));
    assert!(lab.exec("CLIENT LIST TYPE pubsub").contains("name=s "));
    assert_eq!(lab.exec("6 PUBLISH c m"), "(integer) 1\n".repeat(5) + "(integer) 0");
    assert_eq!(
        (tally(&lab), link(&lab), unread_bytes(&lab)),
        ([4, 0, BUFFERED + 2], Link::Dropped(Overflow::HardLimit), 0)
    );
    assert!(lab.world().server().subscribers()[0].notices.iter().all(|notice| notice.is_lost));
}

#[test]
fn the_soft_limit_drops_only_a_subscriber_that_stays_over_it() {
    for (rate, is_dropped) in [(0, true), (1, true), (1000, false)] {
        let mut lab = Lab::default();
        assert!(lab.load("maxmemory 0\nclient-output-buffer-limit pubsub 0 100 5\n").problems.is_empty());
        play(&mut lab, &format!("LAB SUBSCRIBER s PATTERN c RATE {rate}; 2000 PUBLISH c m; LAB ADVANCE 5900ms"));
        assert_eq!(integer(&mut lab, "PUBSUB NUMPAT"), 1);
        play(&mut lab, "LAB ADVANCE 1000d");
        assert_eq!(link(&lab) == Link::Dropped(Overflow::SoftLimit), is_dropped, "at {rate} a second");
        assert_eq!(tally(&lab)[2], if is_dropped { 2000 - 6 * rate } else { 0 });
    }
}

#[test]
fn a_backlog_gives_its_memory_back_as_it_is_read() {
    let mut lab = lab_after("LAB SUBSCRIBER s PATTERN c RATE 1000; 20000 PUBLISH c m");
    let full = unread_bytes(&lab);
    play(&mut lab, "LAB ADVANCE 10s");
    assert!(unread_bytes(&lab).abs_diff(full / 2) < 2 * BLOCK_BYTES);
    play(&mut lab, "LAB ADVANCE 11s");
    assert_eq!(unread_bytes(&lab), 0);
    play(&mut lab, "20000 PUBLISH c m; LAB SUBSCRIBER s RATE MAX");
    assert_eq!(unread_bytes(&lab), 0);
}

#[test]
fn a_backlog_takes_whole_blocks_and_subscribers_are_limited() {
    let mut lab = lab_after("LAB SUBSCRIBER s PATTERN c RATE 0");
    let used = lab.world().server().used_memory();
    play(&mut lab, "20000 PUBLISH c m");
    let (server, blocks) = (lab.world().server(), (20_000 * MESSAGE_BYTES - 16_384).div_ceil(20_464));
    assert_eq!([unread_bytes(&lab), server.used_memory() - used], [blocks * BLOCK_BYTES; 2]);
    assert_eq!(server.subscribers()[0].notices.len(), 32);
    (1..8).for_each(|number| play(&mut lab, &format!("LAB SUBSCRIBER s{number}")));
    for line in ["LAB SUBSCRIBER ninth", "LAB SUBSCRIBER ninth STOP", "LAB SUBSCRIBER s RATE -1", "LAB SUBSCRIBER s x"]
    {
        assert!(lab.exec(line).starts_with("(error)"), "{line}");
    }
    play(&mut lab, "LAB SUBSCRIBER s STOP; LAB SUBSCRIBER ninth");
}
