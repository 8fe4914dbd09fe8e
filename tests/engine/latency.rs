//! SLOWLOG and LATENCY: what each sees, and what each misses.

use crate::harness::{integer, lab_after, play};
use keyspace_lab::Lab;
use keyspace_lab::engine::Reply;

fn rows(lab: &mut Lab, line: &str) -> Vec<Vec<Reply>> {
    let items = |reply| if let Reply::Array(items) = reply { items } else { panic!("{reply:?}") };
    items(lab.perform(line).replies.remove(0).0).into_iter().map(items).collect()
}

fn events(lab: &mut Lab) -> Vec<String> {
    let name = |row: &Vec<Reply>| if let Reply::Bulk(name) = &row[0] { name.text() } else { panic!("{row:?}") };
    rows(lab, "LATENCY LATEST").iter().map(name).collect()
}

fn with_big_set(lines: &str) -> Lab {
    let members: Vec<_> = (0..50_000).map(|number| format!("m{number}")).collect();
    lab_after(&format!(
        "SADD big {}; SLOWLOG RESET; CONFIG SET latency-monitor-threshold 1; {lines}",
        members.join(" ")
    ))
}

#[test]
fn the_slow_log_sees_a_command_without_its_networking_and_never_fill() {
    let mut lab = lab_after("CONFIG SET slowlog-log-slower-than 0; SLOWLOG RESET; LAB FILL 3; GET k; DEBUG SLEEP 2");
    let took: Vec<_> = rows(&mut lab, "SLOWLOG GET").into_iter().map(|row| row[2].clone()).collect();
    assert_eq!(took, [2_000_001, 1, 1].map(Reply::Integer));
}

#[test]
fn walking_or_freeing_a_big_value_is_slow_and_unlink_is_not() {
    for (line, slow) in [
        ("DEL big", 1),
        ("SMEMBERS big", 1),
        ("SUNIONSTORE other big", 1),
        ("COPY big other", 1),
        ("PEXPIRE big 1; LAB ADVANCE 2ms; EXISTS big", 1),
        ("LAB FILL 40000; KEYS none", 1),
        ("UNLINK big", 0),
        ("SCARD big; SSCAN big 0; SISMEMBER big m1", 0),
    ] {
        assert_eq!(integer(&mut with_big_set(line), "SLOWLOG LEN"), slow, "{line}");
    }
}

#[test]
fn cycles_and_eviction_passes_show_only_in_the_latency_monitor() {
    for (lines, expected) in [
        ("LAB FILL 30000 TTL 1s; LAB ADVANCE 2s", &["expire-cycle"][..]),
        ("EXPIRE big 1; LAB ADVANCE 2s", &["expire-cycle", "expire-del"]),
        ("CONFIG SET maxmemory-policy allkeys-lru maxmemory 1mb; GET k", &["eviction-cycle", "eviction-del"]),
    ] {
        let mut lab = with_big_set(lines);
        assert_eq!(events(&mut lab), expected);
        assert_eq!(integer(&mut lab, "SLOWLOG LEN"), 0);
        assert!(lab.exec("LATENCY DOCTOR").starts_with(expected[0]));
    }
}

#[test]
fn both_records_are_bounded() {
    let mut lab = lab_after("CONFIG SET latency-monitor-threshold 1; DEBUG SLEEP 5; 300 DEBUG SLEEP 1");
    assert_eq!((rows(&mut lab, "LATENCY HISTORY command").len(), integer(&mut lab, "SLOWLOG LEN")), (160, 128));
    assert_eq!(rows(&mut lab, "LATENCY LATEST")[0][2..], [1000, 5000].map(Reply::Integer));
    play(&mut lab, "CONFIG SET slowlog-log-slower-than 0 slowlog-max-len 1000000; 5000 PING");
    assert_eq!(integer(&mut lab, "SLOWLOG LEN"), 1024);
    play(&mut lab, "CONFIG SET slowlog-log-slower-than 10000 slowlog-max-len 2");
    assert_eq!(integer(&mut lab, "SLOWLOG LEN"), 2);
}
