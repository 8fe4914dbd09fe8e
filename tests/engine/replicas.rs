//! Replicas: what they hide, what reaches them and when, and what is lost when they take over.

use crate::dialogue::{continue_with, converse, info};
use crate::harness::{key_count, lab_after, play, seeded, stat};
use crate::scripts::case_with_replicas;
use keyspace_lab::Lab;
use keyspace_lab::engine::basics::limits::Limit;
use proptest::prelude::*;

#[test]
fn a_write_arrives_exactly_one_lag_later() {
    converse(
        "SET old 1; LAB REPLICA r LAG 200ms; SET k v EX 10; LAB NODE r; GET old => \"1\"; LAB ADVANCE 199999us;
         GET k => (nil); LAB ADVANCE 1us; PTTL k => (integer) 9800",
    );
    converse("LAB REPLICA r; SET k v; LAB NODE r; GET k => \"v\"");
    converse("LAB REPLICA r LAG 1h; SET k v; LAB REPLICA r LAG 0s; LAB NODE r; GET k => \"v\"");
}

#[test]
fn a_dead_key_is_hidden_and_counted_until_the_masters_del() {
    let mut lab = converse(
        "SET k v PX 50; LAB REPLICA r LAG 5s; LAB NODE r; CONFIG SET notify-keyspace-events KA; LAB ADVANCE 5s;
         GET k => (nil); TTL k => (integer) -2; KEYS * => (empty array); DBSIZE => (integer) 1",
    );
    assert!(lab.exec("LAB WHY k").contains("hidden until the master's DEL"));
    lab.exec("SUBSCRIBE __keyspace@0__:k");
    assert!(lab.exec("LAB ADVANCE 100ms").ends_with("\"del\""));
    assert_eq!((key_count(&lab), info(&mut lab, "expired_keys")), (0, "0".into()));
    assert!(lab.exec("LAB WHY k").starts_with("deleted - k was deleted by DEL from the master"));
}

#[test]
fn a_replica_judges_deadlines_by_its_own_clock() {
    converse(
        "LAB REPLICA fast SKEW +4s; LAB REPLICA slow SKEW -4s; DEBUG SET-ACTIVE-EXPIRE 0; SET k v EX 5;
         LAB ADVANCE 2s; LAB NODE fast; GET k => (nil); LAB ADVANCE 4s; LAB NODE slow; TTL k => (integer) 3;
         LAB NODE master; GET k => (nil); LAB NODE slow; DBSIZE => (integer) 0",
    );
}

#[test]
fn relative_ttls_drift_by_the_lag() {
    converse(
        "LAB REPLICA r LAG 3s; SET new v EX 10; LAB PROPAGATE RELATIVE; SET old v EX 10; LAB ADVANCE 3s; LAB NODE r;
         TTL new => (integer) 7; TTL old => (integer) 10",
    );
}

#[test]
fn a_replica_leaves_eviction_to_its_master_until_it_is_promoted() {
    let mut lab = lab_after("LAB FILL 500; LAB REPLICA r; LAB NODE r; CONFIG SET maxmemory-policy allkeys-lru");
    play(&mut lab, "CONFIG SET maxmemory 920000; GET x; LAB ADVANCE 1s");
    assert_eq!(key_count(&lab), 500);
    for change in ["REPLICAOF NO ONE", "CONFIG SET replica-ignore-maxmemory no"] {
        let mut lab = lab.clone();
        play(&mut lab, &format!("{change}; GET x; LAB ADVANCE 1s"));
        assert!(key_count(&lab) < 200, "{change}");
    }
}

#[test]
fn promotion_loses_the_writes_in_flight_and_starts_expiry() {
    let mut lab = converse(
        "SET dying v PX 50; LAB REPLICA r LAG 1s; LAB ADVANCE 500ms; SET late v; LAB NODE r; DBSIZE => (integer) 1;
         REPLICAOF NO ONE; LAB ADVANCE 5s; DBSIZE => (integer) 0; SET own v",
    );
    assert_eq!((info(&mut lab, "expired_keys"), info(&mut lab, "role")), ("1".into(), "master".into()));
    assert!(lab.exec("LAB WHY late").starts_with("lost - late was lost, because its write had not reached"));
    continue_with(&mut lab, "LAB NODE master; GET late => \"v\"; REPLICAOF r 6379; KEYS * => 1) \"own\"");
}

#[test]
fn a_master_that_restarts_empty_empties_its_replicas() {
    let mut lab = converse("SET k v; LAB REPLICA r; LAB CRASH; LAB ADVANCE 3s; LAB NODE r; GET k => \"v\"");
    assert_eq!(info(&mut lab, "master_link_status"), "down");
    continue_with(&mut lab, "LAB NODE master; LAB RESTART; SET new v; LAB NODE r; KEYS * => 1) \"new\"");
    assert!(lab.exec("LAB WHY k").starts_with("lost"));
}

#[test]
fn a_master_waits_for_its_replicas_unless_it_crashes() {
    for (stop, value) in [("SHUTDOWN", "\"v\""), ("LAB CRASH", "(nil)")] {
        converse(&format!("LAB REPLICA r LAG 1s; SET k v; {stop}; LAB ADVANCE 2s; LAB NODE r; GET k => {value}"));
    }
}

#[test]
fn a_replica_that_restarts_syncs_again_and_its_readers_reconnect() {
    let mut lab = lab_after("LAB FILL 10; LAB REPLICA r; LAB TRAFFIC t RATE 100 KEYS 10 READ r; LAB NODE r");
    play(&mut lab, "LAB RESTART CRASH DOWN 1s");
    assert!((99..=101).contains(&stat(&lab, "errors")));
    play(&mut lab, "LAB STATS RESET; LAB ADVANCE 1s");
    assert_eq!((stat(&lab, "errors"), stat(&lab, "hits")), (0, 100));
}

#[test]
fn a_mended_link_sends_the_backlog_or_else_syncs_in_full() {
    let mut lab = converse(
        "LAB REPLICA r LAG 1s; SET a 1; LAB REPLICA r CUT; SET b 2; LAB ADVANCE 9s; LAB NODE r; DBSIZE => (integer) 0",
    );
    assert_eq!(info(&mut lab, "master_link_down_since_seconds"), "9");
    continue_with(&mut lab, "LAB REPLICA r MEND; DBSIZE => (integer) 0; LAB ADVANCE 1s; DBSIZE => (integer) 2");
    continue_with(
        &mut lab,
        "LAB REPLICA r CUT; LAB NODE master; LAB FILL 20 SIZE 64kb; LAB NODE r; DBSIZE => (integer) 2;
         LAB REPLICA r MEND; DBSIZE => (integer) 22",
    );
}

#[test]
fn a_link_that_would_hold_too_much_gives_way_to_a_full_sync() {
    let mut lab = lab_after("LAB REPLICA r LAG 1h");
    play(&mut lab, &format!("40 SET k {}; SET last v", "x".repeat(1 << 20)));
    assert!(lab.world().real_bytes() < Limit::LinkBytes.max());
    continue_with(&mut lab, "LAB NODE r; DBSIZE => (integer) 0; LAB ADVANCE 1h; DBSIZE => (integer) 2");
}

#[test]
fn a_replica_passes_the_stream_on_to_its_own() {
    converse(
        "LAB REPLICA a LAG 1s; LAB REPLICA b OF a LAG 2s; SET k v; LAB NODE b; LAB ADVANCE 2999ms; GET k => (nil);
         LAB ADVANCE 1ms; GET k => \"v\"",
    );
}

#[test]
fn reads_from_a_replica_are_stale_for_as_long_as_a_write_is_in_flight() {
    let stale_and_missed = |replica: &str, change: &str| {
        let mut lab = lab_after(&format!("SET key:0 v EX 100; LAB REPLICA r {replica}; {change}"));
        play(&mut lab, "LAB TRAFFIC t RATE 1000 KEYS 1 READ r; LAB ADVANCE 1s");
        assert_eq!(lab.world().server().stats().hits, 0, "the master is not asked");
        // Arrivals need not fall on either end of the lag.
        [stat(&lab, "stale_reads"), stat(&lab, "false_misses")].map(|reads| (reads + 5) / 10 * 10)
    };
    assert_eq!(stale_and_missed("LAG 300ms", "SET key:0 new"), [300, 0]);
    assert_eq!(stale_and_missed("LAG 300ms", "DEL key:0"), [300, 0]);
    assert_eq!(stale_and_missed("LAG 300ms", "EXPIRE key:0 50"), [0, 0]);
    assert_eq!(stale_and_missed("LAG 0s", "SET key:0 new"), [0, 0]);
    assert_eq!(stale_and_missed("CUT", "SET key:0 new"), [1000, 0]);
    assert_eq!(stale_and_missed("SKEW +2m", "PING"), [0, 1000]);
}

#[test]
fn cache_aside_reads_the_replica_and_writes_the_master() {
    let lab = lab_after(
        "LAB REPLICA r LAG 100ms; LAB NODE r; LAB TRAFFIC t RATE 1000 KEYS 1 OP cache-aside READ r; LAB ADVANCE 1s",
    );
    // Ten milliseconds at the origin, and then the lag.
    assert!((110..=111).contains(&stat(&lab, "origin_queries")) && stat(&lab, "errors") == 0);
}

#[test]
fn bad_input_gets_an_error_and_changes_no_server() {
    let mut lab = lab_after("SET k v; LAB REPLICA r; LAB REPLICA s OF r");
    let unchanged = |lab: &Lab, line: &str, error: &str| {
        let mut after = lab.clone();
        let printed = after.exec(line);
        assert!(printed.starts_with("(error)") && printed.contains(error), "{line}: {printed}");
        let roles = |lab: &Lab| lab.world().servers().iter().map(|server| server.role.own.clone()).collect::<Vec<_>>();
        assert_eq!(roles(&after), roles(lab), "{line}");
        assert!(!line.starts_with("LAB") || after.world() == lab.world(), "{line}");
    };
    for (line, error) in [
        ("LAB NODE x", "no node is named 'x'. The nodes are: master r s"),
        ("LAB REPLICA x OF y", "no node is named 'y'"),
        ("LAB TRAFFIC t RATE 1 READ x", "no node is named 'x'"),
        ("REPLICAOF x 6379", "no node is named 'x'"),
        ("REPLICAOF r 7000", "port 6379"),
        ("LAB REPLICA master", "replica of itself"),
        ("LAB REPLICA x OF x", "replica of itself"),
        ("LAB REPLICA r OF s LAG 1s", "replica of itself"),
        ("REPLICAOF s 6379", "replica of itself"),
        ("LAB REPLICA x SKEW -30000d", "a clock between"),
        ("LAB REPLICA x LAG -1s", "Usage: LAB REPLICA"),
        ("LAB TRAFFIC t RATE 1 OP set READ r", "OP get or cache-aside"),
        ("LAB CLUSTER 17", "16 servers"),
        ("LAB CLUSTER 0", "above zero"),
    ] {
        unchanged(&lab, line, error);
    }
    (3..16).for_each(|number| play(&mut lab, &format!("LAB REPLICA r{number}")));
    unchanged(&lab, "LAB REPLICA more", "16 servers");
}

/// Every key of a node, dead ones too, with its deadline and its contents.
fn contents(lab: &Lab, node: usize) -> Vec<String> {
    let mut keys = Vec::new();
    for (number, db) in lab.world().servers()[node].dbs().iter().enumerate() {
        for entry in db.main().ids().map(|id| db.entry(id)) {
            let (value, deadline) = (entry.value(), entry.deadline_ms());
            let string = value.as_string().map(|string| string.bytes().to_vec());
            keys.push(format!(
                "{number} {:?} {deadline:?} {} {} {string:?}",
                entry.name,
                value.type_name(),
                value.length()
            ));
        }
    }
    keys.sort();
    keys
}

proptest! {
    #![proptest_config(seeded(96))]

    #[test]
    fn replicas_converge_on_their_master(case in case_with_replicas()) {
        let (mut lab, _) = case.run();
        for node in 1..lab.world().servers().len() {
            let name = lab.world().node_name(node).to_owned();
            play(&mut lab, &format!("LAB REPLICA {name} MEND LAG 0s"));
        }
        let offset = |node: usize| lab.world().servers()[node].role.own.offset;
        for node in 1..lab.world().servers().len() {
            prop_assert_eq!(contents(&lab, node), contents(&lab, 0));
            prop_assert_eq!(offset(node), offset(0));
        }
    }
}
