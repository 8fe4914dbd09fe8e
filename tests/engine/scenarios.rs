//! Production troubles and their remedies. Each must come out of the engine, on every seed.

use crate::harness::{integer, play, stat};
use keyspace_lab::{Lab, Options};

fn on_each_seed(check: impl Fn(&dyn Fn(&str) -> Lab)) {
    for seed in 1..=3 {
        check(&|lines| {
            let mut lab = Lab::new(Options { seed, ..Options::default() }).unwrap();
            play(&mut lab, lines);
            lab
        });
    }
}

fn hit_ratio(lab: &mut Lab, time: &str) -> f64 {
    play(lab, &format!("LAB STATS RESET; LAB ADVANCE {time}"));
    stat(lab, "hits") as f64 / stat(lab, "requests") as f64
}

#[test]
fn jitter_flattens_the_origins_load() {
    on_each_seed(|lab_after| {
        let busiest_second = |ttl: &str| {
            let mut lab = lab_after(&format!("LAB FILL 1000 {ttl}; LAB TRAFFIC web RATE 2000 OP cache-aside {ttl}"));
            let queries = |_| {
                play(&mut lab, "LAB STATS RESET; LAB ADVANCE 1s");
                stat(&lab, "origin_queries")
            };
            (0..20).map(queries).max().unwrap()
        };
        let (plain, jittered) = (busiest_second("TTL 10s"), busiest_second("TTL 10s JITTER 100%"));
        assert!(plain > 800 && jittered < 150, "{plain} and {jittered}");
    });
}

/// One hot key, warm at first, through five expiries.
fn hot_key(guard: &str) -> String {
    format!(
        "LAB ORIGIN LATENCY 100ms CAPACITY 1000; LAB FILL 1 TTL 2s; \
         LAB TRAFFIC web RATE 1000 KEYS 1 OP cache-aside TTL 2s JITTER 1% GUARD {guard}; LAB ADVANCE 11.5s"
    )
}

#[test]
fn a_mutex_lets_one_query_through_for_each_expiry_unless_its_lease_runs_out() {
    on_each_seed(|lab_after| {
        let [bare, guarded, brief] = ["none", "mutex", "mutex LEASE 30ms"].map(|guard| lab_after(&hot_key(guard)));
        assert!(stat(&bare, "origin_queries") > 450);
        assert_eq!((stat(&guarded, "origin_queries"), guarded.world().server().stats().expired_keys), (5, 5));
        assert!(stat(&guarded, "misses") > 450 && stat(&guarded, "timeouts") == 0);
        assert!((15..=20).contains(&stat(&brief, "origin_queries")));
    });
}

#[test]
fn refreshing_ahead_removes_the_misses_for_a_few_more_queries() {
    on_each_seed(|lab_after| {
        let lab = lab_after(&hot_key("refresh"));
        assert_eq!((stat(&lab, "misses"), stat(&lab, "origin_queries")), (0, 7));
        assert!(stat(&lab, "latency_max_us") < 1000);
    });
}

/// The longest that a client waits around `line`, and the lab afterwards.
fn stall_us(lab: &Lab, line: &str) -> (u64, Lab) {
    let mut lab = lab.clone();
    play(&mut lab, &format!("LAB TRAFFIC web RATE 2000 PREFIX other:; {line}; LAB ADVANCE 3s"));
    (stat(&lab, "latency_max_us"), lab)
}

#[test]
fn del_of_a_huge_set_stalls_clients_and_unlink_does_not() {
    on_each_seed(|lab_after| {
        let lab = lab_after("LAB FILL 200000 INTO big");
        let (del, unlink) = (stall_us(&lab, "DEL big").0, stall_us(&lab, "UNLINK big").0);
        assert!(del > 40_000 && unlink < 100, "{del} and {unlink}");
    });
}

#[test]
fn keys_stalls_clients_and_scan_does_not() {
    on_each_seed(|lab_after| {
        let lab = lab_after("LAB FILL 100000; LAB ADVANCE 10s");
        let (keys, (scan, mut after)) = (stall_us(&lab, "KEYS *7").0, stall_us(&lab, "LAB EACH *7 DO UNLINK {key}"));
        assert!(keys > 30_000 && scan < 200, "{keys} and {scan}");
        assert_eq!(integer(&mut after, "DBSIZE"), 90_000);
    });
}

#[test]
fn a_sleeping_server_times_its_clients_out() {
    on_each_seed(|lab_after| {
        let lab = lab_after("LAB TRAFFIC web RATE 100 TIMEOUT 500ms; DEBUG SLEEP 2; LAB ADVANCE 1s");
        assert_eq!((stat(&lab, "requests"), stat(&lab, "timeouts")), (300, 150));
    });
}

fn cache(policy: &str, traffic: &str) -> String {
    format!(
        "CONFIG SET maxmemory-policy allkeys-{policy}; LAB FILL 500; LAB FIT 500; LAB TRAFFIC web OP cache-aside {traffic}"
    )
}

#[test]
fn lfu_beats_lru_under_a_scan() {
    on_each_seed(|lab_after| {
        let [lru, lfu] = ["lru", "lfu"].map(|policy| {
            let mut lab = lab_after(&cache(policy, "RATE 100 KEYS 300; LAB ADVANCE 60s"));
            play(&mut lab, "LAB TRAFFIC batch RATE 300 OP set PATTERN scan KEYS 100000 PREFIX row:; LAB ADVANCE 5s");
            play(&mut lab, "LAB STATS RESET; LAB ADVANCE 20s");
            stat(&lab, "hits") as f64 / 2000.0
        });
        assert!(lfu > 0.9 && lru < 0.6, "{lfu} and {lru}");
    });
}

#[test]
fn lfu_loses_for_a_while_after_the_hot_set_moves() {
    on_each_seed(|lab_after| {
        let [lru, lfu] = ["lru", "lfu"].map(|policy| {
            let traffic = "RATE 100 KEYS 100000 PATTERN hotspot HOT 450 SHARE 100% MOVE 10m; LAB ADVANCE 615s";
            let mut lab = lab_after(&cache(policy, traffic));
            [hit_ratio(&mut lab, "30s"), hit_ratio(&mut lab, "8m"), hit_ratio(&mut lab, "1m")]
        });
        assert!(lfu[0] < lru[0] - 0.2 && lfu[2] > lru[2] - 0.02, "{lfu:?} and {lru:?}");
    });
}
