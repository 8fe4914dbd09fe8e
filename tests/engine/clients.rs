//! Several clients, CLIENT, DEBUG, INFO, and what is real but not modelled.

use crate::dialogue::{continue_with, converse, info};
use keyspace_lab::Lab;
use keyspace_lab::engine::basics::limits::Limit;

#[test]
fn a_race_can_be_typed() {
    converse(
        r#"SET lock a PX 100; GET lock => "a"; LAB ADVANCE 101ms; LAB CLIENT b; SET lock b NX => OK;
        LAB CLIENT console; UNLINK lock => (integer) 1"#,
    );
}

#[test]
fn each_client_has_its_own_prompt() {
    let mut lab = Lab::default();
    let lines =
        ["PING", "SELECT 1", "MULTI", "LAB CLIENT b", "MULTI", "LAB CLIENT b CLOSE", "LAB CLIENT console CLOSE"];
    let prompts = lines.map(|line| (lab.exec(line), lab.world().prompt()).1);
    assert_eq!(prompts, ["redis> ", "redis[1]> ", "redis[1](TX)> ", "b> ", "b(TX)> ", "redis[1](TX)> ", "redis> "]);
}

#[test]
fn a_bad_lab_client_line_changes_nothing() {
    let mut lab = Lab::default();
    for line in ["LAB CLIENT", "LAB CLIENT \"\"", "LAB CLIENT \"a b\"", "LAB CLIENT a OPEN", "LAB CLIENT a CLOSE"] {
        assert!(lab.exec(line).starts_with("(error)"), "{line}");
    }
    assert!(lab.world() == Lab::default().world());
}

#[test]
fn connections_are_limited_and_many_of_them_raise_hz() {
    let mut lab = Lab::default();
    for number in 1..Limit::Clients.max() {
        assert_eq!(lab.exec(&format!("LAB CLIENT {number}")), "OK");
    }
    continue_with(&mut lab, "LAB CLIENT more => (error) ERR past Keyspace Lab's limit of 10000 connections");
    continue_with(&mut lab, &format!(r#"CONFIG GET maxclients => 1) "maxclients" 2) "{}""#, Limit::Clients.max()));
    let refused = lab.connect();
    assert!(!lab.is_connected(refused));
    assert_eq!(lab.receive(refused), b"-ERR max number of clients reached\r\n");
    lab.exec("LAB ADVANCE 1s");
    assert_eq!(info(&mut lab, "hz"), "80");
}

#[test]
fn client_list_shows_what_each_client_is_doing() {
    converse(
        "CLIENT SETNAME me; CLIENT SETINFO lib-name x; PSUBSCRIBE a*; MULTI; PING; LAB ADVANCE 3s; LAB CLIENT b; \
         CLIENT ID => (integer) 2; CLIENT GETNAME => (nil); CLIENT LIST TYPE pubsub => id=1 addr=127.0.0.1:49153 name=me \
         age=3 idle=3 flags=Px db=0 sub=0 psub=1 ssub=0 multi=1 argv-mem=0 multi-mem=12 obl=0 oll=0 omem=0 tot-mem=1976 cmd=ping user=default redir=-1 resp=2 lib-name=x lib-ver=",
    );
}

#[test]
fn no_touch_leaves_idle_time_alone_except_for_touch() {
    converse(
        "MSET a x b x c x; LAB ADVANCE 5s; CLIENT NO-TOUCH on; GET a; TOUCH b; LAB CLIENT other; GET c; \
         OBJECT IDLETIME a => (integer) 5; OBJECT IDLETIME b => (integer) 0; OBJECT IDLETIME c => (integer) 0",
    );
}

#[test]
fn debug_sleep_moves_the_clock_and_runs_no_cron() {
    let mut lab = converse("SET k v PX 10; DEBUG SLEEP 1.5; DEBUG SLEEP -1; DEBUG SLEEP nan; DBSIZE => (integer) 1");
    for line in ["DEBUG SLEEP inf", "DEBUG SLEEP 1e300", "DEBUG SLEEP 99999999999"] {
        assert!(lab.exec(line).contains("limit of a clock"), "{line}");
    }
    assert_eq!(lab.now_ms(), 1_800_000_001_500);
    continue_with(&mut lab, "LAB ADVANCE 1ms; DBSIZE => (integer) 0");
}

#[test]
fn debug_populate_makes_a_million_keys_and_refuses_too_many() {
    let mut lab = Lab::default();
    continue_with(
        &mut lab,
        r#"SET key:0 mine; DEBUG POPULATE 1000000; MGET key:0 key:999999 => 1) "mine" 2) "value:999999";
        DEBUG POPULATE 1 p 9; GET p:0 => "value:0\x00\x00""#,
    );
    for line in ["DEBUG POPULATE 99999999999", "DEBUG POPULATE 2500000 other", "DEBUG POPULATE 1000 big 9999999"] {
        assert!(lab.exec(line).contains("past Keyspace Lab's limit"), "{line}");
    }
    continue_with(&mut lab, "DBSIZE => (integer) 1000001");
}

#[test]
fn debug_object_and_htstats_look_without_expiring() {
    converse(
        "SET k hello PX 1; DEBUG SLEEP 2; DEBUG OBJECT k => Value at:0x0 refcount:1 encoding:embstr serializedlength:6 \
         lru:4837888 lru_seconds_idle:2; DBSIZE => (integer) 1; SET k v; DEBUG HTSTATS 0 full => [Dictionary HT] \
         Hash table 0 stats (main hash table): table size: 4 number of elements: 1 different slots: 1 max chain length: 1 \
         avg chain length (counted): 1.00 avg chain length (computed): 1.00 Chain length distribution: 0: 3 (75.00%) \
         1: 1 (25.00%) [Expires HT] Hash table 0 stats (main hash table): No stats available for empty dictionaries",
    );
}

#[test]
fn info_times_the_spells_over_maxmemory() {
    let mut lab = converse("CONFIG SET maxmemory 1; PING; LAB ADVANCE 2s");
    assert_eq!(info(&mut lab, "current_eviction_exceeded_time"), "2000");
    continue_with(&mut lab, "CONFIG SET maxmemory 1gb; PING; LAB ADVANCE 5s");
    assert_eq!(info(&mut lab, "current_eviction_exceeded_time"), "0");
    assert_eq!(info(&mut lab, "total_eviction_exceeded_time"), "2000");
}

#[test]
fn skipped_ticks_count_as_turns_of_the_loop() {
    assert_eq!(info(&mut converse("LAB ADVANCE 4.25s; LAB ADVANCE 5.75s"), "eventloop_cycles"), "101");
}

#[test]
fn what_is_real_but_not_built_says_so() {
    for (line, what) in [
        ("xadd s * a b", "XADD"),
        ("HOTKEYS GET", "HOTKEYS (in 8.8)"),
        ("json.get k", "JSON.GET (in 8.0)"),
        ("CLIENT tracking on", "CLIENT TRACKING"),
        ("DEBUG segfault", "DEBUG SEGFAULT"),
        ("CONFIG SET IO-threads 2", "the setting 'io-threads'"),
        ("CONFIG GET timeout", "the setting 'timeout'"),
        ("CONFIG SET hz 20 maxclients 5", "changing the setting 'maxclients'"),
    ] {
        converse(&format!(
            r#"{line} => (error) ERR {what} is real Redis, but not modelled here; CONFIG GET hz => 1) "hz" 2) "10""#
        ));
    }
    converse(
        r#"CONFIG SET save "" appendonly no => OK; CONFIG GET save => 1) "save" 2) ""; CONFIG GET nosuch => (empty array);
        CLIENT|PAUSE => (error) ERR unknown command 'CLIENT|PAUSE', with args beginning with:"#,
    );
}
