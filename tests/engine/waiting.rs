//! Blocked and paused clients on the virtual clock.

use crate::dialogue::{assert_replays, continue_with, converse, info};
use crate::harness::{lab_after, stat};
use crate::resp::ask;
use keyspace_lab::Lab;

#[test]
fn a_wait_ends_with_an_element_or_exactly_at_its_timeout() {
    converse(
        "BLPOP q 1.5 => (waiting); LAB ADVANCE 1499ms => OK; LAB ADVANCE 1ms => OK (nil);
         BLPOP q 0 => (waiting); LAB ADVANCE 300d => OK; RPUSH q job => (integer) 1 1) \"q\" 2) \"job\"; EXISTS q => (integer) 0;
         SET k v EX 99999; BZPOPMIN z 3600; LAB ADVANCE 3599s => OK; LAB ADVANCE 1s => OK (nil);
         BLPOP a 0; BLPOP b 0 => (error) ERR this connection is waiting already. LAB CLIENT name opens another;
         LAB CLIENT other; CLIENT UNBLOCK 1 ERROR => (integer) 1;
         LAB CLIENT console => OK (error) UNBLOCKED client unblocked via CLIENT UNBLOCK",
    );
}

#[test]
fn requests_behind_one_that_waits_keep_their_order() {
    let mut lab = Lab::default();
    let (worker, boss) = (lab.connect(), lab.connect());
    assert_eq!(ask(&mut lab, worker, "BLPOP q 0\r\nINCR done\r\nBLPOP q 2\r\nLAB VERSION\r\n"), "");
    assert_eq!(ask(&mut lab, boss, "GET done\r\nRPUSH q a\r\n"), "$-1\r\n:1\r\n");
    assert_eq!(ask(&mut lab, worker, ""), "*2\r\n$1\r\nq\r\n$1\r\na\r\n:1\r\n");
    lab.take_ready();
    lab.exec("LAB ADVANCE 2s");
    assert_eq!((lab.take_ready(), ask(&mut lab, worker, "")), (vec![worker], "*-1\r\n$9\r\nredis-7.2\r\n".into()));
    assert_replays(&lab);
}

#[test]
fn a_client_that_has_gone_takes_nothing() {
    let mut lab = Lab::default();
    let worker = lab.connect();
    ask(&mut lab, worker, "BLPOP q 5\r\nSET never 1\r\n");
    lab.disconnect(worker);
    continue_with(&mut lab, "RPUSH q a; LAB ADVANCE 9s; LLEN q => (integer) 1; DBSIZE => (integer) 1");
    assert_eq!(info(&mut lab, "blocked_clients"), "0");
}

#[test]
fn replicas_get_the_plain_pop_and_a_demoted_master_turns_waiters_away() {
    let mut lab =
        converse("LAB REPLICA copy; BLMOVE a b LEFT RIGHT 0; RPUSH a 1 2; LAB NODE copy; LRANGE b 0 -1 => 1) \"1\"");
    continue_with(&mut lab, "REPLICAOF NO ONE; LAB NODE master; BLPOP none 0");
    assert!(lab.exec("REPLICAOF copy 6379").contains("UNBLOCKED force unblock"));
}

#[test]
fn a_pause_holds_writes_and_eviction_until_it_ends() {
    converse(
        "SET k old; CONFIG SET maxmemory-policy allkeys-random; CLIENT PAUSE 1000 WRITE; CONFIG SET maxmemory 1;
         LAB CLIENT writer; DEL none => (waiting); PING => (waiting);
         LAB CLIENT console; LAB ADVANCE 999ms; GET k => \"old\"; LAB ADVANCE 1ms; GET k => (nil);
         LAB CLIENT writer => OK (integer) 0 PONG;
         CLIENT PAUSE 50; CLIENT UNPAUSE => (waiting); LAB ADVANCE 50ms => OK OK",
    );
}

#[test]
fn traffic_waits_for_a_pause_that_holds_its_commands() {
    for (op, mode, is_held) in [("get", "WRITE", false), ("set", "WRITE", true), ("get", "ALL", true)] {
        let lab = lab_after(&format!("LAB TRAFFIC t RATE 1000 OP {op}; CLIENT PAUSE 300 {mode}; LAB ADVANCE 1s"));
        assert_eq!(stat(&lab, "latency_max_us") > 250_000, is_held, "{op} under {mode}");
        assert_replays(&lab);
    }
}

#[test]
fn a_request_takes_the_same_work_however_many_connections_there_are() {
    let work_of_a_request = |connections: usize| {
        let mut lab = Lab::default();
        let ids: Vec<_> = (0..connections).map(|_| lab.connect()).collect();
        let before = lab.world().work();
        ask(&mut lab, ids[0], "GET k\r\n");
        lab.world().work() - before
    };
    assert_eq!(work_of_a_request(1), work_of_a_request(2000));
}

#[test]
fn a_connection_that_speaks_http_is_dropped() {
    for request in ["POST / HTTP/1.1\r\nHost: x\r\n\r\nSET k v\r\n", "PUT / HTTP/1.1\r\nhost: x\r\n\r\nSET k v\r\n"] {
        let mut lab = Lab::default();
        let id = lab.connect();
        ask(&mut lab, id, request);
        assert_eq!((lab.is_connected(id), lab.exec("DBSIZE")), (false, "(integer) 0".into()));
    }
}
