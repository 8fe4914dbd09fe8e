//! LAB FILL and LAB FIT.

use crate::harness::{integer, key_count, key_names, lab_after, play};
use keyspace_lab::Lab;

fn ttls(lab: &Lab) -> Vec<i64> {
    let db = lab.world().db();
    let mut ttls: Vec<_> = db.main().ids().map(|id| db.entry(id).deadline_ms().unwrap() - lab.now_ms()).collect();
    ttls.sort_unstable();
    ttls
}

#[track_caller]
fn assert_holds_about(lab: &Lab, wanted: u32) {
    let keys = key_count(lab);
    assert!(keys.abs_diff(wanted) <= 1 + wanted / 20, "{keys} keys, not about {wanted}:\n{}", lab.script());
}

#[test]
fn an_empty_server_uses_904_824_bytes() {
    let mut lab = Lab::default();
    assert!(lab.exec("INFO memory").contains("\nused_memory:904824\r"));
    play(&mut lab, "LAB FILL 500 TTL 1h; FLUSHALL");
    assert_eq!(lab.world().server().used_memory(), 904_824);
}

#[test]
fn fill_writes_numbered_keys_without_moving_the_clock() {
    let mut lab = lab_after("LAB FILL 2; LAB FILL 1 PREFIX big: SIZE 1kb TTL 1.5s; LAB FILL 0 PREFIX none");
    assert_eq!(key_names(&lab), ["big:0", "key:0", "key:1"]);
    let answers = ["STRLEN key:1", "PTTL key:1", "STRLEN big:0", "PTTL big:0"].map(|line| integer(&mut lab, line));
    assert_eq!((answers, lab.now_ms()), ([16, -1, 1024, 1500], Lab::default().now_ms()));
}

#[test]
fn editing_one_filled_value_spares_the_others() {
    let mut lab = lab_after("LAB FILL 2 SIZE 50; SETRANGE key:0 0 y; LAB FILL 1 PREFIX short SIZE 3");
    let starts = ["key:0", "key:1", "short0"].map(|key| lab.exec(&format!("GETRANGE {key} 0 3")));
    assert_eq!(starts, ["\"yxxx\"", "\"xxxx\"", "\"xxx\""]);
}

#[test]
fn jitter_spreads_ttls_evenly_on_the_side_asked_for() {
    for (jitter, low, high) in [("20%", 1000, 1200), ("-20%", 800, 1000), ("+-20%", 800, 1200), ("-100%", 1, 1000)] {
        let ttls = ttls(&lab_after(&format!("LAB FILL 10000 TTL 1s JITTER {jitter}")));
        assert_eq!((ttls[0], ttls[9999]), (low, high));
        assert!((ttls[5000] - (low + high) / 2).abs() <= (high - low) / 40);
    }
}

#[test]
fn over_spreads_the_writes_and_upto_cuts_them_short() {
    assert_eq!(ttls(&lab_after("LAB FILL 4 TTL 1m OVER 8s")), [52_000, 54_000, 56_000, 58_000]);
    assert_eq!(ttls(&lab_after("LAB FILL 4 TTL 1m OVER 8s UPTO 2")), [58_000, 60_000]);
}

#[test]
fn fill_stops_at_oom_and_says_how_far_it_came() {
    let mut lab = lab_after("LAB FIT 50");
    let reply = lab.exec("LAB FILL 100 PREFIX new:key:");
    assert!(reply.starts_with("(error) OOM") && reply.ends_with(&format!("wrote {} of 100 keys)", key_count(&lab))));
    assert_holds_about(&lab, 50);
}

#[test]
fn fit_holds_about_that_many_keys_whether_it_grows_or_shrinks() {
    for options in ["", "TTL 1d", "SIZE 1000", "SIZE 1 TTL 1d"] {
        for (present, wanted) in [(20, 100), (20, 130), (20, 3000), (100, 100), (1000, 300), (3000, 50), (3000, 5)] {
            let mut lab = lab_after("CONFIG SET maxmemory-policy allkeys-lru");
            play(&mut lab, &format!("LAB FILL {present} PREFIX old:key: {options}; LAB FIT {wanted}; LAB ADVANCE 1s"));
            assert_holds_about(&lab, wanted.min(present));
            play(&mut lab, &format!("LAB FILL {} PREFIX new:key: {options}; LAB ADVANCE 1s", wanted * 3));
            assert_holds_about(&lab, wanted);
        }
    }
}

#[test]
fn fit_on_an_empty_server_assumes_keys_like_fills() {
    let emptied = "LAB FILL 3000 TTL 1ms; LAB ADVANCE 2ms; SCAN 0 COUNT 9999";
    for (before, wanted) in [("", 10), ("", 100), ("", 1100), ("", 20_000), (emptied, 100)] {
        let lines = format!("{before}; LAB FIT {wanted}; LAB FILL {}; LAB ADVANCE 1s", wanted * 2);
        assert_holds_about(&lab_after(&format!("CONFIG SET maxmemory-policy allkeys-random; {lines}")), wanted);
    }
}

#[test]
fn fit_evicts_only_what_the_policy_allows() {
    assert_eq!(key_count(&lab_after("LAB FILL 2000; LAB FIT 10; LAB ADVANCE 1s")), 2000);
    let lines =
        "CONFIG SET maxmemory-policy volatile-lru; LAB FILL 2000 TTL 1h; LAB FILL 30; LAB FIT 0; LAB ADVANCE 1s";
    assert_eq!(key_count(&lab_after(lines)), 30);
}
