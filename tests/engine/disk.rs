//! What survives a restart, and what WHY says about the rest.

use crate::dialogue::{assert_replays, continue_with, converse, info};
use crate::harness::{key_names, lab_after, play, stat};
use keyspace_lab::Lab;
use keyspace_lab::lab::Run;

const DOWN: &str = "(error) ERR master is down, and refuses connections";

fn state(lab: &mut Lab, key: &str) -> String {
    lab.exec(&format!("LAB WHY {key}")).split(' ').next().unwrap().to_owned()
}

#[test]
fn with_nothing_on_disk_a_restart_loses_everything() {
    let mut lab = converse("SET a 1; SET b 1 EX 5; LAB RESTART DOWN 1m => OK; DBSIZE => (integer) 0");
    assert_eq!([state(&mut lab, "a"), state(&mut lab, "b"), state(&mut lab, "c")], ["lost", "lost", "unknown"]);
    assert_eq!(info(&mut lab, "uptime_in_seconds"), "0");
}

#[test]
fn deadlines_keep_their_instant_and_an_rdb_load_skips_the_dead() {
    let mut lab = converse(
        "SET short 1 EX 10; SET long 1 EX 100; SET gone 1; SET old 1; SAVE; DEL gone; SET old 2; SET new 1;
        LAB RESTART DOWN 30s; TTL long => (integer) 70; GET old => \"1\"",
    );
    assert_eq!(key_names(&lab), ["gone", "long", "old"]);
    assert_eq!([info(&mut lab, "rdb_last_load_keys_expired"), info(&mut lab, "expired_keys")], ["1", "0"]);
    assert_eq!([state(&mut lab, "short"), state(&mut lab, "new")], ["expired", "lost"]);
    assert!(lab.exec("LAB WHY old").contains("lost its latest changes"));
    assert!(lab.exec("LAB WHY gone").contains("brought in"));
    assert!(!lab.exec("LAB WHY long").contains("load"));
}

#[test]
fn an_aof_load_keeps_the_dead_and_replays_as_if_they_lived() {
    let mut lab = converse(
        "LAB CONF appendonly yes; SET dead 1 EX 10; SET n 1 EX 10; INCR n; PERSIST n; LAB RESTART DOWN 1m;
        DBSIZE => (integer) 2; GET n => \"2\"; LAB ADVANCE 1s; DBSIZE => (integer) 1",
    );
    assert_eq!(info(&mut lab, "expired_keys"), "1");
}

#[test]
fn a_clean_stop_saves_only_under_a_save_rule_and_a_crash_never() {
    for (setup, stop, keys) in [
        ("3600 1", "LAB RESTART", 1),
        ("3600 1", "LAB RESTART CRASH", 0),
        ("3600 1", "SHUTDOWN NOSAVE; LAB RESTART", 0),
        ("3600 1", "LAB CRASH; LAB RESTART", 0),
        ("", "LAB RESTART", 0),
        ("", "SHUTDOWN SAVE; LAB RESTART", 1),
    ] {
        converse(&format!("CONFIG SET save \"{setup}\"; SET a 1; {stop}; DBSIZE => (integer) {keys}"));
    }
}

#[test]
fn a_crash_loses_what_was_not_fsynced() {
    for (policy, survivors) in [("always", 3), ("everysec", 2), ("no", 1)] {
        converse(&format!(
            "LAB CONF appendonly yes appendfsync {policy}; SET a 1; LAB ADVANCE 40s; SET b 1; LAB ADVANCE 1.5s; SET c 1;
            LAB RESTART CRASH; DBSIZE => (integer) {survivors}"
        ));
    }
}

#[test]
fn a_save_rule_needs_both_its_seconds_and_its_changes() {
    let mut lab = converse("CONFIG SET save \"60 3\"; MSET a 1 b 2; GET a; DEL none; LAB ADVANCE 1h");
    assert_eq!([info(&mut lab, "rdb_saves"), info(&mut lab, "rdb_changes_since_last_save")], ["0", "2"]);
    continue_with(&mut lab, "SET c 1; LAB ADVANCE 1s; 3 INCR n; LAB ADVANCE 59s");
    assert_eq!(info(&mut lab, "rdb_saves"), "1");
    continue_with(&mut lab, "LAB ADVANCE 3s; SET late 1; LAB RESTART CRASH");
    assert_eq!(key_names(&lab), ["a", "b", "c", "n"]);
}

#[test]
fn a_quiet_stretch_with_deadlines_ahead_still_saves_on_time() {
    converse("CONFIG SET save \"60 1\"; SET a 1 EX 9000; LAB ADVANCE 1h; LASTSAVE => (integer) 1800000061");
}

#[test]
fn a_background_save_holds_the_instant_of_its_fork_and_counts_only_when_done() {
    converse("SET a 1; BGSAVE; SET b 1; LAB ADVANCE 1s; LAB RESTART CRASH; KEYS * => 1) \"a\"");
    converse("SET a 1; BGSAVE; LAB RESTART CRASH; DBSIZE => (integer) 0");
}

#[test]
fn a_rewrite_shrinks_the_aof_and_loses_nothing() {
    let mut lab = converse("LAB CONF appendonly yes; 1000 INCR n");
    let size = |lab: &mut Lab| info(lab, "aof_current_size").parse::<u64>().unwrap();
    assert!(size(&mut lab) > 20_000);
    continue_with(&mut lab, "BGREWRITEAOF; INCR n; LAB ADVANCE 2s; LAB RESTART CRASH; GET n => \"1001\"");
    assert!(size(&mut lab) < 200);
}

#[test]
fn a_server_that_is_down_refuses_everything_and_traffic_counts_errors() {
    let mut lab = converse(&format!(
        "LAB TRAFFIC app RATE 100 OP set; LAB CLIENT other; MULTI; LAB CRASH; GET a => {DOWN}; LAB CLIENT new => {DOWN};
        LAB ADVANCE 1s; LAB RESTART; LAB ADVANCE 1s; EXEC => (error) ERR EXEC without MULTI"
    ));
    assert!((80..120).contains(&stat(&lab, "errors")) && key_names(&lab).len() > 70);
    assert!(lab.exec("LAB RESTART DOWN").contains("Usage: LAB RESTART") && key_names(&lab).len() > 70);
}

#[test]
fn stopping_a_restart_shortens_its_downtime() {
    let mut run = Run::new(lab_after("CONFIG SET appendonly yes; LAB TRAFFIC app RATE 1000 OP set; LAB ADVANCE 1s"));
    run.enqueue("LAB RESTART CRASH DOWN 1h".into());
    run.resume(10_000);
    run.stop();
    assert!(!run.lab().world().server().role.own.is_down && !run.lab().script().to_string().contains("1h"));
    assert_replays(run.lab());
}

#[test]
fn the_aof_takes_bounded_real_memory_under_long_traffic() {
    let mut lab = lab_after("LAB CONF appendonly yes auto-aof-rewrite-percentage 0; LAB TRAFFIC app RATE 10000 OP set");
    for _ in 0..15 {
        play(&mut lab, "LAB ADVANCE 1s");
        assert!(lab.world().server().disk.real_bytes() < 10 << 20);
    }
    assert!(info(&mut lab, "aof_current_size").parse::<u64>().unwrap() > 7_000_000);
    play(&mut lab, "LAB RESTART");
    assert_eq!(key_names(&lab).len(), 1000);
}
