//! Streams, EACH, the origin and FILL's collections: what they send, what they count and what they refuse.

use crate::harness::{integer, key_count, key_names, lab_after, play, stat};
use keyspace_lab::Lab;
use keyspace_lab::engine::basics::limits::Limit;
use keyspace_lab::sim::Histogram;

/// What MONITOR shows while `lines` run, less the times.
fn monitored(lab: &mut Lab, lines: &str) -> Vec<String> {
    lab.exec("MONITOR");
    let text: String = lines.split(';').map(|line| lab.exec(line) + "\n").collect();
    text.lines().filter_map(|line| Some(line.split_once(" [")?.1.replace(['"', ']'], ""))).collect()
}

fn share_below(keys: &[String], prefix: &str, range: std::ops::Range<i64>) -> f64 {
    let number = |line: &String| line.rsplit_once(prefix).unwrap().1.parse::<i64>().unwrap();
    keys.iter().filter(|line| range.contains(&number(line))).count() as f64 / keys.len() as f64
}

#[test]
fn a_stream_sends_its_rate_and_stats_count_from_the_reset() {
    let mut lab =
        lab_after("LAB FILL 250; SET d v PXAT 1; DEBUG SET-ACTIVE-EXPIRE 0; LAB TRAFFIC t RATE 500 PATTERN scan");
    play(&mut lab, "LAB ADVANCE 1s; LAB STATS RESET; LAB ADVANCE 4s");
    let expected = "dead_keys:1\nrequests:2000\nhits:500\nmisses:1500\nerrors:0\ntimeouts:0\norigin_queries:0\n\
                    latency_p99_us:23\nlatency_max_us:23\norigin_queue:0";
    assert_eq!(lab.exec("LAB STATS"), expected);
    assert_eq!((lab.world().totals().requests, lab.world().server().stats().hits), (2500, 750));
}

#[test]
fn a_stream_is_a_named_client_in_the_consoles_database_until_it_ends() {
    let mut lab =
        lab_after("SELECT 2; LAB TRAFFIC web RATE 9; LAB TRAFFIC web RATE 2 OP set PATTERN fresh SIZE 1 TTL 1m");
    assert_eq!(lab.exec("CLIENT LIST").matches("name=web ").count(), 1);
    assert_eq!(monitored(&mut lab, "LAB ADVANCE 1s"), ["2 web SET key:0 x PX 60000", "2 web SET key:1 x PX 60000"]);
    play(
        &mut lab,
        "LAB TRAFFIC web STOP; LAB TRAFFIC a RATE 10 OVER 1s; LAB TRAFFIC b RATE 0.5 UPTO 3; LAB ADVANCE 1d",
    );
    assert_eq!((stat(&lab, "requests"), lab.world().server().clients().count()), (15, 1));
    assert_eq!(lab.exec("LAB TRAFFIC web STOP"), "(error) ERR no running traffic is named 'web'");
}

#[test]
fn zipf_asks_for_the_nth_key_an_nth_as_often() {
    let mut lab = lab_after("LAB TRAFFIC t RATE 1000 PATTERN zipf KEYS 100 OP set UPTO 100000; LAB ADVANCE 101s");
    let harmonic: f64 = (1..=100).map(|rank| 1.0 / f64::from(rank)).sum();
    assert_eq!(integer(&mut lab, "DBSIZE"), 100);
    for rank in 1..=100 {
        let id = lab.world().server().peek(0, format!("key:{}", rank - 1).as_bytes()).unwrap();
        let (writes, expected) = (lab.world().db().entry(id).truth.touches + 1, 1e5 / harmonic / f64::from(rank));
        assert!((f64::from(writes) - expected).abs() < 4.0 * expected.sqrt(), "{rank}: {writes}, not {expected}");
    }
}

#[test]
fn a_hot_spot_takes_its_share_and_moves() {
    let mut lab = lab_after("LAB TRAFFIC t RATE 900 PATTERN hotspot HOT 50 SHARE 80% MOVE 1s");
    for hot in [0..50, 50..100] {
        let share = share_below(&monitored(&mut lab, "LAB ADVANCE 1s"), "key:", hot);
        assert!((0.75..0.85).contains(&share), "{share}");
    }
}

#[test]
fn neither_the_policy_nor_jitter_nor_another_stream_changes_the_requests() {
    let reads = |setup: &str, options: &str| {
        let mut lab =
            lab_after(&format!("{setup}; LAB TRAFFIC t RATE 200 PATTERN zipf OP cache-aside TTL 1s {options}"));
        monitored(&mut lab, "LAB ADVANCE 1s").into_iter().filter(|line| line.starts_with("0 t GET")).collect::<Vec<_>>()
    };
    let plain = reads("PING", "");
    assert_eq!(plain.len(), 200);
    assert_eq!(
        plain,
        reads("CONFIG SET maxmemory-policy allkeys-lfu; LAB FIT 20; LAB TRAFFIC u RATE 70", "JITTER 50%")
    );
}

#[test]
fn stream_keys_foretells_the_requests() {
    let mut lab = lab_after("LAB TRAFFIC a RATE 200 KEYS 40; LAB TRAFFIC b RATE 100 PATTERN zipf; LAB ADVANCE 1s");
    let (foretold, mut names) = (lab.world().stream_keys(300), Vec::new());
    let mut number = |line: String| {
        let name = line.rsplit(' ').next().unwrap().to_owned();
        names.iter().position(|other| *other == name).unwrap_or_else(|| (names.len(), names.push(name)).0) as u32
    };
    assert_eq!(monitored(&mut lab, "LAB ADVANCE 1s").into_iter().map(&mut number).collect::<Vec<_>>(), foretold);
}

#[test]
fn sizes_and_ttls_can_be_ranges() {
    let mut lab = lab_after("LAB TRAFFIC t RATE 10000 OP set PATTERN scan KEYS 200 SIZE 10..1kb TTL 1m..1h UPTO 200");
    play(&mut lab, "LAB ADVANCE 1s");
    for (command, least, most) in [("STRLEN", 10, 1024), ("TTL", 59, 3600)] {
        let mut values: Vec<_> = (0..200).map(|key| integer(&mut lab, &format!("{command} key:{key}"))).collect();
        values.sort();
        assert!((least..most / 10).contains(&values[0]) && (most * 9 / 10..=most).contains(&values[199]));
    }
}

#[test]
fn a_sliding_session_lives_while_it_is_used() {
    let mut lab = lab_after("LAB TRAFFIC t RATE 10 KEYS 5 PATTERN scan OP session TTL 1s; LAB ADVANCE 10s");
    assert_eq!((stat(&lab, "misses"), stat(&lab, "hits")), (5, 95));
    play(&mut lab, "LAB TRAFFIC t STOP; LAB ADVANCE 2s");
    assert_eq!(key_count(&lab), 0);
}

#[test]
fn a_wrong_clock_shifts_the_deadline_or_deletes_the_key() {
    for (skew, ttl) in [("+30s", 90), ("-30s", 30), ("-2m", -2)] {
        let mut lab = lab_after(&format!("LAB TRAFFIC t RATE 100 KEYS 1 OP set TTL 1m SKEW {skew}; LAB ADVANCE 1s"));
        assert_eq!(integer(&mut lab, "TTL key:0"), ttl);
    }
}

#[test]
fn latency_includes_the_round_trips_and_the_origin() {
    let lab = lab_after("LAB ORIGIN LATENCY 30ms; LAB TRAFFIC t RATE 1 OP cache-aside RTT 2ms; LAB ADVANCE 1s");
    assert_eq!(stat(&lab, "latency_max_us"), 2 * 2000 + 30_000 + 23 + 21);
}

#[test]
fn an_overloaded_server_serves_what_the_costs_allow_and_sheds_the_rest() {
    for (depth, price_us) in [(1, 22.53), (64, 2.061)] {
        let mut lab = lab_after(&format!("LAB TRAFFIC t RATE 800000 PIPELINE {depth} TIMEOUT 20ms; SET k v PX 50"));
        play(&mut lab, "LAB ADVANCE 100ms; LAB STATS RESET; LAB ADVANCE 100ms");
        let (served, shed) = (stat(&lab, "misses"), stat(&lab, "timeouts"));
        assert!((served as f64 * price_us / 1e5 - 1.0).abs() < 0.005, "{served} at depth {depth}");
        assert!((served + shed).abs_diff(80_000) < 10 && stat(&lab, "latency_max_us") <= 20_000);
        assert_eq!(key_count(&lab), 0, "cron still runs");
    }
}

#[test]
fn a_full_origin_queues_and_gives_up_at_the_timeout() {
    let mut lab =
        lab_after("LAB ORIGIN LATENCY 100ms CAPACITY 10; LAB TRAFFIC t RATE 1000 OP cache-aside PATTERN fresh");
    play(&mut lab, "LAB ADVANCE 10s");
    assert!((980..=1000).contains(&lab.world().origin_queue()) && key_count(&lab) == 990);
    assert!(stat(&lab, "timeouts") > 8000);
    play(&mut lab, "LAB TRAFFIC t STOP; LAB ORIGIN CAPACITY 5000; LAB ADVANCE 200ms");
    assert_eq!((lab.world().totals().latency.count(), lab.world().streams().len()), (10_000, 0));
}

#[test]
fn the_mutex_is_real_commands_and_a_late_holder_leaves_anothers_lock_alone() {
    let mut lab = lab_after("LAB ORIGIN LATENCY 80ms");
    let lines = "LAB TRAFFIC t RATE 20 UPTO 2 KEYS 1 SIZE 1 OP cache-aside GUARD mutex LEASE 40ms; LAB ADVANCE 110ms";
    let expected =
        "GET key:0, SET lock:key:0 1 NX PX 40, GET key:0, SET lock:key:0 2 NX PX 40, SET key:0 x, GET lock:key:0";
    assert_eq!(monitored(&mut lab, lines).join(", ").replace("0 t ", ""), expected);
}

#[test]
fn refused_writes_are_errors() {
    let lab = lab_after("CONFIG SET maxmemory 1; LAB TRAFFIC t RATE 10 OP cache-aside GUARD mutex; LAB ADVANCE 1s");
    assert_eq!((stat(&lab, "errors"), stat(&lab, "origin_queries"), stat(&lab, "timeouts")), (10, 10, 0));
}

#[test]
fn each_runs_its_command_on_the_matches_as_time_passes() {
    let mut lab = lab_after("LAB FILL 300 PREFIX a:; LAB FILL 100 PREFIX a:t TTL 1h; SET b v");
    play(&mut lab, "LAB EACH a:* NOTTL DO EXPIRE {key} 5; LAB EACH b DO COPY {key} {key}:{key}");
    assert!(lab.exec("CLIENT LIST").contains("name=each ") && lab.world().db().expires().len() == 100);
    play(&mut lab, "LAB ADVANCE 10s");
    assert_eq!(key_names(&lab)[100..], ["b", "b:b"]);
    assert_eq!(lab.world().server().clients().count(), 1);
}

#[test]
fn each_pays_one_round_trip_for_a_pipeline() {
    let done = |depth: u32| {
        let lines = format!("LAB FILL 20000; LAB EACH * RTT 1ms PIPELINE {depth} DO DEL {{key}}; LAB ADVANCE 100ms");
        20_000 - key_count(&lab_after(&lines))
    };
    assert!((90..100).contains(&done(1)) && (700..1000).contains(&done(10)), "{} {}", done(1), done(10));
}

#[test]
fn fill_builds_one_collection() {
    for (kind, count) in [("set", "SCARD"), ("hash", "HLEN"), ("list", "LLEN"), ("zset", "ZCARD")] {
        let mut lab = lab_after(&format!("LAB FILL 700 INTO big TYPE {kind} TTL 1m"));
        assert_eq!((integer(&mut lab, &format!("{count} big")), integer(&mut lab, "TTL big")), (700, 60));
        assert_eq!(key_count(&lab), 1);
    }
    assert!(lab_after("SET big v").exec("LAB FILL 5 INTO big").contains("WRONGTYPE"));
}

#[test]
fn bad_load_is_refused_and_changes_nothing() {
    let before = lab_after("LAB TRAFFIC t RATE 1000");
    for (line, reason) in [
        ("TRAFFIC t", "a RATE"),
        ("TRAFFIC t RATE 0", "above zero"),
        ("TRAFFIC t RATE -5", "above zero"),
        ("TRAFFIC t RATE 1000001", "limit of 1000000 requests a second"),
        ("TRAFFIC t RATE 99999999999999999999999", "limit"),
        ("TRAFFIC t RATE 1 KEYS 0", "above zero"),
        ("TRAFFIC t RATE 1 KEYS 3000001", "limit of 3000000 keys"),
        ("TRAFFIC t RATE 1 PIPELINE 0", "above zero"),
        ("TRAFFIC t RATE 1 PIPELINE 10001", "limit"),
        ("TRAFFIC t RATE 1 TIMEOUT 0s", "above zero"),
        ("TRAFFIC t RATE 1 PATTERN or", "uniform, zipf"),
        ("TRAFFIC t RATE 1 HOT 1001", "HOT"),
        ("TRAFFIC t RATE 1 MOVE 0s", "at least 1ms"),
        ("TRAFFIC t RATE 1 GUARD mutex", "cache-aside"),
        ("TRAFFIC t RATE 1 OP session", "a TTL"),
        ("TRAFFIC t RATE 1 TTL 2s..1s", "a duration"),
        ("TRAFFIC t RATE 1 TTL 1s SKEW -99999999d", "limit"),
        ("TRAFFIC t RATE 1 SIZE 1..1gb", "limit"),
        ("ORIGIN LATENCY 1s CAPACITY 0", "above zero"),
        ("ORIGIN CAPACITY 1000001", "limit"),
        ("EACH *", "or DO"),
        ("EACH * DO", "a whole command"),
        ("EACH * DO EXPIRE {key}", "a whole command"),
        ("EACH * DO MULTI", "a whole command"),
        ("FILL 5 TYPE set", "INTO"),
        ("STATS NOW", "the end of the line"),
        ("ADVANCE 30d", "limit of 10 billion steps"),
    ] {
        let mut lab = before.clone();
        let reply = lab.exec(&format!("LAB {line}"));
        assert!(reply.starts_with("(error)") && reply.contains(reason), "{line}: {reply}");
        assert!(lab.world() == before.world() && lab.script() == before.script(), "{line}");
    }
}

#[test]
fn the_longest_durations_overflow_nothing() {
    let options = ["TIMEOUT", "RTT", "LEASE", "RETRY", "AHEAD", "MOVE", "OVER", "SKEW", "TTL"];
    for option in options {
        for guard in ["mutex", "refresh"] {
            let line = format!(
                "LAB TRAFFIC t RATE 50 KEYS 2 OP cache-aside GUARD {guard} TTL 1s JITTER 99999% {option} 84000d"
            );
            play(&mut lab_after(&line), "LAB ADVANCE 1s; LAB ORIGIN LATENCY 84000d; FLUSHALL; LAB ADVANCE 2s");
        }
    }
}

#[test]
fn streams_are_limited_but_one_can_still_be_replaced() {
    let mut lab = Lab::default();
    (0..Limit::Streams.max()).for_each(|number| play(&mut lab, &format!("LAB TRAFFIC t{number} RATE 1")));
    assert!(lab.exec("LAB TRAFFIC more RATE 1").contains("limit of 64 streams"));
    play(&mut lab, "LAB TRAFFIC t0 RATE 2");
}

#[test]
fn the_least_work_is_never_more_than_the_work() {
    for options in
        ["RATE 3000", "RATE 200000 TIMEOUT 1ms", "RATE 3000 OP set SIZE 1mb", "RATE 3000 SIZE 1mb OP cache-aside"]
    {
        let mut lab = lab_after(&format!("LAB TRAFFIC t {options} KEYS 5"));
        let (before, least) =
            (lab.world().work(), lab.world().least_traffic_work_until(lab.world().now_us() + 2_000_000));
        play(&mut lab, "LAB ADVANCE 2s");
        assert!((least..4 * least).contains(&(lab.world().work() - before)), "{options}");
    }
}

#[test]
fn traffic_that_reaches_the_key_limit_stops_with_a_message() {
    let mut lab = Lab::default();
    play(&mut lab, "LAB FILL 2999900; LAB TRAFFIC t RATE 1000 OP set PATTERN fresh PREFIX new:");
    let message = "(error) ERR traffic 't' stopped at Keyspace Lab's limit of 3000000 keys on a server";
    assert_eq!(lab.exec("LAB ADVANCE 1d"), format!("OK\n{message}"));
    assert_eq!((key_count(&lab), lab.world().streams().len()), (3_000_000, 0));
}

#[test]
fn a_percentile_is_at_most_a_sixteenth_too_high() {
    let mut histogram = Histogram::default();
    histogram.record(u64::from(u32::MAX));
    let earlier = histogram.clone();
    (1..=10_000).for_each(|us| histogram.record(us * 7));
    for percent in 1..=100 {
        let (exact, found) = (percent * 700, histogram.since(&earlier).percentile_us(percent));
        assert!((exact..=exact + exact / 16).contains(&found), "{percent}: {found}");
    }
    assert_eq!((histogram.max_us(), earlier.since(&earlier).percentile_us(99)), (u64::from(u32::MAX), 0));
}
