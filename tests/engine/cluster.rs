//! A cluster as its clients see it. What a node itself answers is compared with Redis in the oracle tests.

use crate::dialogue::{continue_with, converse};
use crate::harness::{lab_after, play, stat};
use keyspace_lab::Lab;
use keyspace_lab::engine::Server;
use keyspace_lab::engine::replication::slots::slot_of;
use keyspace_lab::lab::Run;

fn for_each_node<const N: usize>(lab: &Lab, read: fn(&Server) -> u64) -> [u64; N] {
    std::array::from_fn(|node| read(&lab.world().servers()[node]))
}

#[track_caller]
fn assert_keys_are_on_their_masters(lab: &Lab) {
    for server in lab.world().servers().iter().filter(|server| !server.role.is_replica()) {
        let db = &server.dbs()[0];
        assert!(!db.main().is_empty());
        assert!(db.main().ids().all(|id| server.role.own.slots.contains(&slot_of(&db.entry(id).name))));
    }
}

#[test]
fn the_console_follows_a_redirect_only_when_told_to() {
    let lab = converse(
        "LAB CLUSTER 3; SET foo 1 => (error) MOVED 12182 node3:6379; LAB FOLLOW ON;
         SET foo 1 => -> Redirected to slot [12182] located at node3:6379 OK; GET foo => \"1\"",
    );
    assert_eq!(lab.world().prompt(), "node3> ");
}

#[test]
fn a_redirect_in_a_loaded_script_is_no_mistake() {
    assert!(Lab::default().load("LAB CLUSTER 3\nGET foo\nMGET foo bar").problems.is_empty());
}

#[test]
fn a_client_splits_an_mget_by_slot() {
    converse(
        "LAB CLUSTER 3; LAB FOLLOW ON; SET foo 1; SET bar 2;
         MGET foo bar => (error) CROSSSLOT Keys in request don't hash to the same slot;
         LAB MGET foo none bar {foo}x foo => 1) \"1\" 2) (nil) 3) \"2\" 4) (nil) 5) \"1\"",
    );
}

#[test]
fn fill_and_traffic_reach_each_keys_master() {
    for load in ["LAB FILL 300", "LAB TRAFFIC t RATE 5000 KEYS 300 OP cache-aside GUARD mutex; LAB ADVANCE 1s"] {
        let lab = lab_after(&format!("LAB CLUSTER 3; LAB REPLICA r OF node2; LAB NODE r; {load}"));
        assert_keys_are_on_their_masters(&lab);
        let [one, two, three, copy] = for_each_node(&lab, Server::key_count);
        assert_eq!((one + two + three, copy, stat(&lab, "errors")), (300, two, 0), "{load}");
    }
}

#[test]
fn each_node_expires_and_evicts_on_its_own() {
    let lab = lab_after(
        "LAB CLUSTER 3; DEBUG SET-ACTIVE-EXPIRE 0; LAB NODE node2; CONFIG SET maxmemory-policy allkeys-lru;
         CONFIG SET maxmemory 920000; LAB FILL 900 TTL 1s; LAB ADVANCE 5s",
    );
    assert!(matches!(for_each_node(&lab, Server::key_count), [250..350, 0, 0]));
    assert!(matches!(for_each_node(&lab, |server| server.stats().evicted_keys), [0, 100..300, 0]));
}

#[test]
fn a_stalled_node_holds_up_only_its_own_keys() {
    let mut lab = lab_after("LAB CLUSTER 2; LAB FILL 60000 PREFIX {bar}; FLUSHALL");
    play(&mut lab, "LAB TRAFFIC t RATE 10000 TIMEOUT 5ms; LAB ADVANCE 20ms");
    assert!(lab.world().server().free_at_us() > lab.world().now_us());
    assert!(matches!(for_each_node(&lab, |server| server.stats().misses), [0, 80..120]));
    play(&mut lab, "LAB ADVANCE 1s");
    assert!((100..1000).contains(&stat(&lab, "timeouts")));
}

#[test]
fn a_failover_catches_up_and_a_takeover_does_not() {
    for (command, value) in [("CLUSTER FAILOVER", "\"v\""), ("CLUSTER FAILOVER TAKEOVER", "(nil)")] {
        let mut lab = converse(&format!(
            "LAB CLUSTER 2; LAB REPLICA r LAG 1s; SET bar v; LAB NODE r; {command}; GET bar => {value};
             LAB NODE node1; GET bar => (error) MOVED 5061 r:6379; READONLY; GET bar => {value}"
        ));
        continue_with(&mut lab, "LAB TRAFFIC t RATE 1000 OP set; LAB ADVANCE 1s");
        assert_keys_are_on_their_masters(&lab);
        assert_eq!(stat(&lab, "errors"), 0);
    }
}

#[test]
fn replacing_the_world_can_be_undone() {
    let mut run = Run::new(lab_after("LAB REPLICA r LAG 1s; SET k v; LAB TRAFFIC t RATE 10 READ r"));
    let (before, bookmark) = (run.lab().world().clone(), run.bookmark());
    run.enqueue("LAB CLUSTER 3".to_owned());
    run.resume(u64::MAX);
    assert_eq!(for_each_node(run.lab(), Server::key_count), [0; 3]);
    run.travel_to(&bookmark);
    while run.is_busy() {
        run.resume(u64::MAX);
    }
    assert!(*run.lab().world() == before);
}
