//! Replaying MONITOR captures, and loading in slices.

use crate::harness::{integer, lab_after};
use crate::import::{CAPTURE, loaded, problem_lines};
use keyspace_lab::lab::{Run, Status};
use keyspace_lab::{Lab, Options};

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
