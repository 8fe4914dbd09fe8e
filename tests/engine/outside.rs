//! Memory outside the keys: what it evicts, what bounds it, and how that is explained.

use crate::dialogue::{assert_replays, continue_with, converse, info};
use crate::harness::{key_count, lab_after, play};
use keyspace_lab::Lab;
use keyspace_lab::engine::keyspace::memory::Outside;
use keyspace_lab::lab::notes::Note;

const CACHE: &str = "LAB FILL 10000 SIZE 1000; CONFIG SET maxmemory 16mb maxmemory-policy allkeys-lru";
const OOM: &str = "(error) OOM command not allowed when used memory > 'maxmemory'.";

fn text(bytes: usize) -> String {
    "x".repeat(bytes)
}

fn used(lab: &Lab) -> u64 {
    lab.world().server().used_memory()
}

fn leave_free(lab: &mut Lab, bytes: u64, policy: &str) {
    play(lab, &format!("CONFIG SET maxmemory {} maxmemory-policy {policy}", used(lab) + bytes));
}

/// What WHY says of the key that was evicted last.
fn last_story(lab: &mut Lab) -> String {
    let last = lab.world().here().changes_since(0).rfind(|change| change.what.ends_key()).unwrap().key.text();
    lab.exec(&format!("LAB WHY {last}"))
}

#[test]
fn a_subscriber_that_never_reads_evicts_every_key_and_why_remembers() {
    for is_program in [true, false] {
        let mut lab = lab_after(CACHE);
        let id = lab.connect();
        let subscribe = if is_program { "SUBSCRIBE ch\r\n" } else { "LAB SUBSCRIBER s PATTERN ch RATE 0\r\n" };
        lab.send(id, subscribe.as_bytes());
        play(&mut lab, &format!("24000 PUBLISH ch {}", text(1000)));
        assert_eq!((key_count(&lab), info(&mut lab, "evicted_keys")), (0, "10000".into()));
        let squeeze = lab.world().server().squeeze().unwrap();
        assert_eq!((squeeze.crowding.by, squeeze.evicted), (Outside::Replies, 10_000));

        lab.receive(id);
        lab.exec("LAB SUBSCRIBER s STOP");
        assert!(used(&lab) < 2_000_000);
        let story = last_story(&mut lab);
        assert!(story.contains("while replies that clients had not read took 15 MB"), "{story}");
        assert_replays(&lab);
    }
}

#[test]
fn a_program_that_reads_costs_a_small_server_no_key() {
    let mut lab = lab_after("CONFIG SET maxmemory-policy allkeys-lru; LAB FILL 40; LAB FIT 40");
    let (listener, reader) = (lab.connect(), lab.connect());
    lab.send(listener, b"MONITOR\r\n");
    for _ in 0..1000 {
        lab.send(reader, b"GET key:1\r\n");
        assert!(!lab.receive(listener).is_empty() && !lab.receive(reader).is_empty());
    }
    assert_eq!(key_count(&lab), 40);
    lab.send(reader, "GET key:1\r\n".repeat(500).as_bytes());
    assert_eq!(key_count(&lab), 0, "the monitor has fallen behind");
    assert_replays(&lab);
}

#[test]
fn unread_replies_count_until_they_are_read_and_the_normal_class_bounds_them() {
    let mut lab = lab_after("LAB FILL 1 SIZE 1000");
    let (id, before, gets) = (lab.connect(), used(&lab), "GET key:0\r\n".repeat(100));
    lab.send(id, gets.as_bytes());
    assert!(lab.exec("CLIENT LIST").contains(" obl=16384 oll=5 omem=102520 "));
    assert_eq!(used(&lab), before + 102_520);
    assert_eq!((lab.receive(id).len(), used(&lab)), (100_900, before));

    play(&mut lab, "CONFIG SET client-output-buffer-limit 'normal 64kb 0 0'");
    lab.send(id, gets.as_bytes());
    assert_eq!((lab.is_connected(id), used(&lab)), (false, before));
    assert!(String::from_utf8(lab.receive(id)).unwrap().contains("client-output-buffer-limit"));
    assert_replays(&lab);
}

#[test]
fn a_soft_limit_closes_a_stalled_client_as_time_passes() {
    let mut lab = lab_after(
        "CONFIG SET client-output-buffer-limit 'normal 0 64kb 10'; LAB FILL 1 SIZE 1000; LAB CLIENT slow; LAB STALL slow;
        100 GET key:0; LAB CLIENT console; LAB ADVANCE 10s",
    );
    assert!(lab.world().client_named("slow").is_some());
    play(&mut lab, "LAB ADVANCE 1d");
    assert!(lab.world().client_named("slow").is_none());
    for line in ["LAB STALL", "LAB STALL slow", "LAB STALL console AFTER", "LAB STALL console UNREAD 9gb"] {
        assert!(lab.exec(line).starts_with("(error)"), "{line}");
    }
}

#[test]
fn maxmemory_clients_closes_the_largest_client_unless_it_is_exempt() {
    for (switch, evicted) in [("off", "1"), ("on", "0")] {
        let mut lab = lab_after(&format!(
            "LAB FILL 1 SIZE 1000; CONFIG SET maxmemory-clients 1mb; CLIENT NO-EVICT on; LAB CLIENT slow;
            CLIENT NO-EVICT {switch}; LAB STALL slow; 2000 GET key:0; LAB CLIENT console"
        ));
        assert_eq!(info(&mut lab, "evicted_clients"), evicted);
        assert_eq!(lab.world().client_named("slow").is_some(), switch == "on");
    }
    let mut lab = converse("CONFIG SET maxmemory-clients 1mb");
    assert!(lab.exec(&format!("SET big {}", text(1_000_000))).contains("maxmemory-clients"));
    continue_with(&mut lab, "EXISTS big => (integer) 0");
}

#[test]
fn a_queue_evicts_keys_and_gives_its_memory_back() {
    let mut lab = lab_after("LAB FILL 1000 SIZE 1000; LAB ADVANCE 1s");
    leave_free(&mut lab, 0, "allkeys-lru");
    play(&mut lab, &format!("MULTI; 100 SET k {}", text(1000)));
    // Redis 7.2.11 needed 115,185 bytes for 101 of these.
    assert!(lab.world().server().memory_parts()[6].abs_diff(114_000) < 1000);
    assert!((890..900).contains(&key_count(&lab)));
    assert!(last_story(&mut lab).contains("queued by MULTI"));
    play(&mut lab, "DISCARD");
    assert_eq!(lab.world().server().memory_parts()[6], 0);
}

#[test]
fn a_write_is_refused_when_its_own_arguments_do_not_fit() {
    let members: String = (0..1000).map(|number| format!(" m{number:05}")).collect();
    // The least free memory with which Redis 7.2.11 accepted each.
    for (line, needed) in [
        (format!("SET big {}", text(20_000)), 20_433),
        (format!("SET big {}", text(25_000)), 90_001),
        (format!("SET big {}", text(33_000)), 61_333),
        (format!("SADD k{members}"), 40_105),
    ] {
        for (free, is_refused) in [(needed - 500, true), (needed + 500, false)] {
            let mut lab = Lab::default();
            leave_free(&mut lab, free, "noeviction");
            assert_eq!(lab.exec(&line) == OOM, is_refused, "{line:.12} with {free} free");
        }
    }
    let mut lab = Lab::default();
    leave_free(&mut lab, 570_000, "noeviction");
    let outcome = lab.perform(&format!("SET big {}", text(1_000_000)));
    assert_eq!(outcome.text(), OOM);
    assert!(matches!(outcome.notes[..], [Note::Crowded(crowding)] if crowding.by == Outside::Arguments));
    continue_with(&mut lab, "SET small 1 => OK; SETRANGE big 1000000 x => (integer) 1000001");
}

#[test]
fn why_blames_a_big_write_or_a_backlog_but_not_an_ordinary_write() {
    for (lines, cause) in [
        (format!("SET big {}", text(100_000)), Some("the arguments of an incoming command took 204 kB")),
        (format!("LAB REPLICA copy; 500 SET k {}", text(1000)), Some("the replication backlog")),
        (format!("SET new {}", text(1000)), None),
    ] {
        let mut lab = lab_after("LAB FILL 1000 SIZE 1000; LAB ADVANCE 1s");
        leave_free(&mut lab, 0, "allkeys-lru");
        play(&mut lab, &lines);
        let story = last_story(&mut lab);
        assert!(cause.map_or(!story.contains("while"), |cause| story.contains(cause)), "{story}");
    }
}

#[test]
fn the_backlog_size_decides_whether_a_replica_that_was_away_can_resume() {
    for (size, resumes) in [("1mb", false), ("4mb", true)] {
        let lab =
            lab_after(&format!("CONFIG SET repl-backlog-size {size}; LAB REPLICA copy CUT; LAB FILL 2000 SIZE 1000"));
        assert_eq!(!lab.world().link(1).unwrap().needs_full_sync, resumes);
    }
}

#[test]
fn the_backlog_outlives_the_last_replica_by_its_ttl() {
    let mut lab =
        converse("LAB REPLICA copy; LAB FILL 100 SIZE 1000; LAB REPLICA copy CUT; LAB ADVANCE 59m; SET late 1");
    assert_eq!(info(&mut lab, "mem_replication_backlog"), (6 * 20_504).to_string());
    continue_with(&mut lab, "LAB ADVANCE 2m");
    assert_eq!([info(&mut lab, "mem_replication_backlog"), info(&mut lab, "repl_backlog_active")], ["0", "0"]);
    continue_with(&mut lab, "LAB REPLICA copy MEND; LAB NODE copy; DBSIZE => (integer) 101");
    assert_replays(&lab);
}
