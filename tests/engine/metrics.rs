//! The series behind the timeline, the RSS model, and what memory goes on.

use crate::harness::{lab_after, play};
use keyspace_lab::Lab;
use keyspace_lab::engine::keyspace::memory::rss::PROCESS_BYTES;
use keyspace_lab::lab::duration::DAY;
use keyspace_lab::sim::Series;

const SECOND: i64 = 1_000_000;
const ALL: i64 = 100_000 * DAY;

fn values(lab: &Lab, series: Series, span_us: i64) -> Vec<f64> {
    lab.world().here().series(series, &lab.world().here().window(span_us))
}

fn peak(lab: &Lab, series: Series, span_us: i64) -> f64 {
    values(lab, series, span_us).into_iter().fold(0.0, f64::max)
}

/// A rate times the width of each bucket, added up.
fn total(lab: &Lab, series: Series, span_us: i64) -> f64 {
    let window = lab.world().here().window(span_us);
    let seconds = |bucket| (window.edge_us(bucket + 1) - window.edge_us(bucket)) as f64 / 1e6;
    values(lab, series, span_us).iter().enumerate().map(|(bucket, rate)| rate * seconds(bucket)).sum()
}

#[test]
fn rates_add_up_to_the_counters_at_every_scale_and_outlive_a_reset() {
    let mut lab =
        lab_after("LAB ADVANCE 1h; LAB FILL 3000 TTL 1s JITTER 300%; LAB TRAFFIC web RATE 500; LAB ADVANCE 2s");
    play(&mut lab, "CONFIG RESETSTAT; LAB STATS RESET; LAB ADVANCE 5.55s");
    assert_eq!(lab.world().server().key_count(), 0);
    for span_us in [8 * SECOND, 60 * SECOND, 1000 * SECOND, ALL] {
        assert_eq!(total(&lab, Series::Expired, span_us).round(), 3000.0);
        assert_eq!(total(&lab, Series::Throughput, span_us).round(), lab.world().totals().latency.count() as f64);
        assert!(lab.world().here().window(span_us).buckets < 128);
    }
    assert_eq!(lab.world().here().window(8 * SECOND).bucket_us, SECOND / 10);
}

#[test]
fn a_short_peak_survives_in_wide_buckets() {
    let mut lab = lab_after("LAB FILL 100000 TTL 2s; LAB TRAFFIC web RATE 1000; LAB ADVANCE 8s; LAB TRAFFIC web STOP");
    let [dead, worst] = [Series::Dead, Series::Worst].map(|series| peak(&lab, series, ALL));
    assert!(dead > 50_000.0 && worst > 20_000.0, "{dead} {worst}");
    for wait in ["7s", "1h", "3650d"] {
        play(&mut lab, &format!("LAB ADVANCE {wait}"));
        assert_eq!([Series::Dead, Series::Worst].map(|series| peak(&lab, series, ALL)), [dead, worst]);
    }
    assert_eq!(peak(&lab, Series::Dead, DAY), 0.0);
    assert!(lab.world().here().metrics().size() < 100_000);
}

#[test]
fn skipping_a_long_quiet_stretch_keeps_what_walking_through_it_would() {
    let mut whole = lab_after(
        "DEBUG SET-ACTIVE-EXPIRE 0; LAB FILL 9000 SIZE 900; LAB TRAFFIC t RATE 90; LAB ADVANCE 1.23s; \
         LAB TRAFFIC t STOP; FLUSHALL ASYNC; LAB FILL 50 TTL 1s JITTER 90000%",
    );
    let mut walked = whole.clone();
    play(&mut whole, "LAB ADVANCE 1400s");
    (0..20_000).for_each(|_| _ = walked.exec("LAB ADVANCE 70ms"));
    assert!(whole.world() == walked.world());
}

#[test]
fn the_main_threads_time_is_told_apart_by_kind() {
    let kinds = [Series::OnCommands, Series::OnExpiry, Series::OnEviction];
    let busy = |lines| {
        let lab = lab_after(lines);
        kinds.map(|series| total(&lab, series, ALL) > 0.0)
    };
    assert_eq!(busy("LAB FILL 900 TTL 1s; LAB ADVANCE 2s"), [false, true, false]);
    assert_eq!(busy("LAB FILL 900; GET key:1; LAB ADVANCE 2s"), [true, false, false]);
    let full = "CONFIG SET maxmemory-policy allkeys-lru maxmemory 1mb; LAB ADVANCE 1s; LAB FILL 9000; LAB ADVANCE 1s";
    assert_eq!(busy(full), [true, false, false], "FILL is free, and so are its evictions");
    assert_eq!(
        busy(&format!("{full}; LAB TRAFFIC t RATE 99 OP set PATTERN fresh PREFIX n; LAB ADVANCE 1s")),
        [true, false, true]
    );
    let slept = lab_after("DEBUG SLEEP 2; LAB ADVANCE 1s");
    assert!((total(&slept, Series::OnCommands, ALL) - 2.0).abs() < 0.001);
}

#[test]
fn refusals_and_the_hit_ratio_are_counted() {
    let mut lab = lab_after("SET k v; 3 GET k; GET other; CONFIG SET maxmemory 1");
    lab.exec("7 SET k w");
    play(&mut lab, "LAB ADVANCE 1s");
    assert_eq!(total(&lab, Series::Refused, ALL).round(), 7.0);
    let ratios = values(&lab, Series::HitRatio, ALL);
    assert!(ratios[0] == 0.75 && ratios[1].is_nan());
    assert_eq!(lab.world().here().health_flags(), [true, true, false, false, false]);
}

#[test]
fn a_spike_is_seen_before_it_lands_and_jitter_removes_it() {
    let mut lab = lab_after("LAB FILL 300 PREFIX a TTL 9h; LAB FILL 5000 TTL 1h");
    let outlook = lab.world().here().outlook(3 * SECOND);
    assert!(outlook.has_spike());
    assert_eq!((outlook.fullest, outlook.later), ((lab.world().now_us() + 3600 * SECOND + 1000, 5000), 300));
    play(&mut lab, "LAB ADVANCE 3600.5s");
    assert!(lab.world().here().health_flags()[3]);
    assert!(!lab_after("LAB FILL 5000 TTL 1h JITTER 100%").world().here().outlook(3 * SECOND).has_spike());
    assert!(lab_after("SET k v EXAT 9000000000000000").world().here().outlook(SECOND).later == 1);
}

#[test]
fn rss_stays_up_after_scattered_deletes_and_falls_slowly_after_a_flush() {
    let mut lab = lab_after("LAB FILL 9000 SIZE 900 TTL 10s JITTER 100%");
    let (rss, used) = (|lab: &Lab| lab.world().server().rss_bytes(), |lab: &Lab| lab.world().server().used_memory());
    let (full_rss, full) = (rss(&lab), used(&lab));
    assert_eq!(full_rss, full + PROCESS_BYTES);
    play(&mut lab, "LAB ADVANCE 15s; LAB FILL 500 PREFIX new SIZE 900");
    assert!(used(&lab) < full * 3 / 4);
    assert_eq!(rss(&lab), full_rss);
    play(&mut lab, "FLUSHALL");
    assert_eq!(lab.world().server().returning_bytes(), full - used(&lab));
    assert!(lab.exec("INFO memory").contains(&format!("used_memory_rss:{full_rss}\r\n")));
    play(&mut lab, "LAB ADVANCE 2s");
    assert!((full / 3..full * 2 / 3).contains(&lab.world().server().returning_bytes()));
    play(&mut lab, "LAB ADVANCE 1m");
    assert_eq!(rss(&lab), used(&lab) + PROCESS_BYTES);
}

#[test]
fn memory_is_shared_out_exactly_up_to_ten_thousand_keys_and_closely_beyond() {
    for (keys, tolerance) in [(5000, 0.0), (60_000, 0.04)] {
        let mut lab = lab_after(&format!("LAB FILL {keys} PREFIX a: SIZE 100 TTL 1h"));
        let first = lab.world().db().key_bytes();
        play(&mut lab, &format!("SELECT 1; LAB FILL {keys} PREFIX b"));
        let (server, second) = (lab.world().server(), lab.world().db().key_bytes());
        let usage = server.usage();
        let of = |prefix: &str| usage.prefix_bytes[usage.prefixes.iter().position(|name| name.is(prefix)).unwrap()];
        for (shown, exact) in
            [(of("a:"), first), (usage.by_ttl[0], first), (of("b"), second), (usage.by_ttl[2], second)]
        {
            assert!((shown as f64 / exact as f64 - 1.0).abs() <= tolerance, "{shown} for {exact}");
        }
        assert_eq!(usage.is_sample, keys > 5000);
        play(&mut lab, "FLUSHDB ASYNC");
        let server = lab.world().server();
        assert!(server.memory_parts()[4] > 0 && server.memory_parts().iter().sum::<u64>() == server.used_memory());
    }
}

#[test]
fn a_wait_under_traffic_is_not_said_to_be_a_get() {
    let mut lab = lab_after("LAB FILL 1000 TTL 10ms; LAB TRAFFIC web RATE 1000");
    assert_eq!(lab.perform("LAB ADVANCE 50ms").notes, []);
    assert!(lab.world().server().stats().expired_keys > 0);
}
