//! Replaying MONITOR captures, and loading in slices.

use crate::harness::{integer, lab_after};
use crate::import::{CAPTURE, loaded, problem_lines};
use keyspace_lab::lab::{Run, Status};
use keyspace_lab::{Lab, Options};

pub const WARM_CACHE: &str = include_str!("../samples/warm-cache.log");

#[test]
fn the_sample_replays_on_its_own_clock_and_leaves_the_console_alone() {
    let mut lab = lab_after("LAB CLIENT mine;SELECT 3");
    let report = lab.load(CAPTURE);
    // All but the OK, 19 scripts, 12 XADD, 6 PFADD and a GEOADD.
    assert_eq!((report.used, report.problems.len()), (CAPTURE.lines().count() as u64 - 39, 0), "{report}");
    assert!(report.to_string().contains("EVAL on line 7;") && !report.to_string().contains("error"), "{report}");
    assert_eq!((lab.world().prompt().as_str(), lab.world().client_names().count()), ("mine[3]> ", 2));
    let micros = |line: &str| line[..17].replace('.', "").parse::<i64>().unwrap();
    let span_us = micros(CAPTURE.lines().last().unwrap()) - micros(CAPTURE.lines().nth(1).unwrap());
    assert!((0..1000).contains(&(lab.world().now_us() - Options::default().start_ms * 1000 - span_us)));
    lab.exec("SELECT 1");
    // 12 pushes and 10 pops, of which 5 found the list empty.
    assert_eq!(integer(&mut lab, "LLEN queue:mail"), 7);
}

#[test]
fn absolute_deadlines_keep_their_distance() {
    let (mut lab, _) = loaded(
        r#"100.250000 [0 a:1] "MSET" "a" "1" "b" "1" "c" "1"
           100.250000 [0 a:1] "expireat" "a" "110" "NX"
           100.250000 [0 a:1] "PEXPIREAT" "b" "105000"
           100.250000 [0 a:1] "GETEX" "c" "exat" "103"
           101.250000 [0 a:1] "SET" "d" "EXAT" "NX" "PXAT" "102000""#,
    );
    assert_eq!(["a", "b", "c", "d"].map(|key| integer(&mut lab, &format!("PTTL {key}"))), [8750, 3750, 1750, 750]);
}

#[test]
fn each_line_keeps_its_database_and_its_place_in_a_transaction() {
    let (mut lab, report) = loaded(
        r#"1.0 [2 [::1]:5] "MULTI"
           1.0 [0 unix:/run/my redis.sock] "SET" "k" "other"
           1.0 [2 [::1]:5] "SET" "k" "1"
           1.0 [2 [::1]:5] "EVAL" "..." "0"
           1.0 [2 lua] "INCR" "k"
           1.0 [3 lua] "SELECT" "3"
           1.0 [2 [::1]:5] "APPEND" "k" "0"
           1.0 [2 [::1]:5] "EXEC"
           1.0 [16 b:1] "SET" "k" "lost"
           1.0 [0 b:1] "SET" "k" "cut o"#,
    );
    assert_eq!(problem_lines(&report), [9, 10]);
    assert_eq!(["GET k", "SELECT 2", "GET k"].map(|line| lab.exec(line)), ["\"other\"", "OK", "\"20\""]);
}

#[test]
fn a_warm_cache_replays_with_the_hit_ratio_that_it_had() {
    let (lab, report) = loaded(WARM_CACHE);
    let stats = lab.world().server().stats();
    let percent = 100.0 * stats.hits as f64 / (stats.hits + stats.misses) as f64;
    assert!((percent - 91.6).abs() < 0.5, "{percent}");
    let inferred = lab.script().lines_from(0).filter(|line| line.contains(" NX PX ")).count();
    assert!(report.to_string().contains(&format!("Inferred: {inferred} keys were read and not then written")));
    assert_eq!(lab.script().lines_from(0).next().unwrap(), "LAB CLIENT capture-inferred");
    assert!(loaded(&lab.script().saved()).0.world() == lab.world());
}

#[test]
fn an_inferred_key_is_like_its_family_and_lasts_until_it_is_missed() {
    let mut lab = lab_after("SET mine kept");
    let report = lab.load(&format!(
        r#"10.0 [0 a:1] "MGET" "user:1" "user:2" "page:home" "mine"
           10.1 [0 a:2] "SETEX" "user:2" "600" "12345678"
           10.2 [0 a:1] "SET" "page:new" "{}"
           10.3 [3 a:3] "HGET" "cart:1" "item"
           10.4 [0 a:1] "GET" "visits"
           10.5 [0 a:1] "GET" "token"
           10.6 [0 a:1] "EXISTS" "asked"
           15.0 [0 a:1] "INCR" "visits"
           15.0 [0 a:1] "GET" "token"
           15.1 [0 a:1] "SET" "token" "t" "EX" "9"
           16.0 [5 a:5] "FLUSHDB"
           16.0 [5 a:5] "GET" "flushed""#,
        "p".repeat(5000)
    ));
    // Only user:2, the second read of token, asked and flushed.
    assert_eq!(lab.world().server().stats().misses, 4, "{}", lab.script());
    assert!(report.to_string().contains("Inferred: 6 keys") && report.to_string().contains("For 1, "), "{report}");
    let lines = ["STRLEN user:1", "STRLEN page:home", "TTL page:home", "INCR visits", "STRLEN mine"];
    assert_eq!(lines.map(|line| integer(&mut lab, line)), [8, 5000, -1, 2, 4]);
    assert!(lab.script().lines_from(0).any(|line| line.starts_with("SET user:1 xxxxxxxx NX PX ")));
    assert_eq!(["SELECT 3", "TYPE cart:1"].map(|line| lab.exec(line)), ["OK", "hash"]);
}

#[test]
fn of_the_reads_before_a_write_only_the_writers_own_and_later_ones_missed() {
    let (lab, _) = loaded(
        r#"1.0 [0 a:1] "GET" "expiring"
           1.1 [0 a:2] "GET" "expiring"
           1.2 [0 a:1] "GET" "expiring"
           1.2 [0 a:3] "GET" "stampede"
           1.3 [0 a:2] "GET" "stampede"
           1.4 [0 a:1] "SETEX" "expiring" "5" "v"
           1.4 [0 a:3] "SETEX" "stampede" "5" "v""#,
    );
    let stats = lab.world().server().stats();
    assert_eq!((stats.hits, stats.misses), (2, 3));
}

fn long_capture(lines: usize) -> String {
    let line = |n| match n % 10 {
        9 => format!("{}.{:03} [0 a:1] \"ODD{n}\"\n", n / 1000, n % 1000),
        _ => format!("{}.{:03} [0 a:{}] \"INCR\" \"n\"\n", n / 1000, n % 1000, if n < 12_000 { n } else { n % 3 }),
    };
    (0..lines).map(line).collect()
}

#[test]
fn a_long_capture_from_many_clients_loads_in_slices() {
    let mut run = Run::new(Lab::default());
    run.load(long_capture(200_000));
    let (mut progress, mut increments, mut watched) = (0.0, 0, 0);
    let report = loop {
        assert!(run.is_busy() && (progress..=1.0).contains(&run.progress()));
        progress = run.progress();
        match run.resume(10_000) {
            Status::Loaded(report) => break report,
            Status::Finished(line, _) if line == "INCR n" => {
                increments += 1;
                watched += u32::from(!run.lab().world().server().trace.is_hurried);
                assert!((progress - f64::from(increments) / 180_000.0).abs() < 0.02);
            }
            _ => {}
        }
    };
    assert_eq!((report.used, increments, watched, run.resume(1)), (180_000, 180_000, 7, Status::Idle));
    assert!(report.problems.is_empty() && report.to_string().len() < 6000, "{report}");
    assert_eq!(run.lab().world().client_names().count(), 1);
}

#[test]
fn a_load_can_be_stopped_anywhere() {
    for slices in 0..130 {
        let mut run = Run::new(lab_after("LAB CLIENT mine"));
        run.enqueue("PING".into());
        run.load(long_capture(14));
        let mut statuses: Vec<_> = (0..slices).map(|_| run.resume(50)).collect();
        statuses.push(run.stop());
        let used: Vec<_> =
            statuses.iter().filter_map(|s| if let Status::Loaded(r) = s { Some(r.used) } else { None }).collect();
        let mut lab = run.lab().clone();
        assert!(!run.is_busy() && loaded(&lab.script().saved()).0.world() == lab.world());
        assert_eq!((lab.world().client_name(), lab.world().client_names().count()), ("mine", 2));
        assert_eq!(used, [integer(&mut lab, "INCRBY n 0") as u64]);
    }
}
