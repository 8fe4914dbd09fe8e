//! A master with a replica, and a small cluster, against real ones.

use crate::group::{Group, eventually, field};
use crate::redis::{Frame, Words, is_installed, typed, words};
use keyspace_lab::engine::basics::random::Seed;
use std::process::Command;

const READS_OF_A_DEAD_KEY: &str = "GET dead; MGET dead live; TTL dead; PEXPIRETIME dead; EXISTS dead; TOUCH dead;
    TYPE dead; STRLEN dead; OBJECT ENCODING dead; MEMORY USAGE dead; KEYS d*; SCAN 0 MATCH d*;
    SCAN 0 MATCH d* TYPE string; DBSIZE";

/// The commands that mean nothing on a lone server, and are compared here instead.
pub fn covers(name: &str) -> bool {
    name.starts_with("cluster|") || ["replicaof", "slaveof", "role", "readonly", "readwrite"].contains(&name)
}

fn master_and_replica(test: &str) -> Option<Group> {
    is_installed(test).then(|| {
        let mut group = Group::start(test, &["master", "copy"], false, &["LAB REPLICA copy"]);
        group.real("copy", "REPLICAOF master 6379");
        group.catch_up("master", "copy");
        group.agree("master", "DEBUG SET-ACTIVE-EXPIRE 0");
        group
    })
}

fn agree_on_counters(group: &mut Group, name: &str) {
    let (ours, real) = (group.ours(name, "INFO stats"), group.real(name, "INFO stats"));
    for counter in ["expired_keys", "keyspace_hits", "keyspace_misses"] {
        assert_eq!(field(&ours, counter), field(&real, counter), "{counter} on {name}");
    }
}

#[test]
fn a_replica_hides_a_dead_key_and_refuses_writes_as_redis_does() {
    let Some(mut group) = master_and_replica("replica") else { return };
    group.agree("master", "SET dead v PXAT 1");
    group.catch_up("master", "copy");
    group.agree("copy", "RANDOMKEY; CONFIG SET notify-keyspace-events Egx");
    group.agree("master", "SET live v");
    group.catch_up("master", "copy");
    group.agree("copy", READS_OF_A_DEAD_KEY);
    group.agree(
        "copy",
        "RANDOMKEY; SET k v; DEL dead; GETEX live; FLUSHALL; PUBLISH c m; MULTI; GET live; SET k v; EXEC;
         REPLICAOF master 6379; SLAVEOF master 6379; REPLICAOF master port; REPLICAOF NO; CLUSTER INFO;
         CLUSTER KEYSLOT k; CLUSTER HELP; CLUSTER NOSUCH; CLUSTER; READONLY; READWRITE",
    );

    let mut listener = group.member("copy").redis.connect();
    listener.ask(words("PSUBSCRIBE __keyevent*"));
    let ours = group.lab.connect();
    group.lab.send(ours, b"PSUBSCRIBE __keyevent*\r\n");
    group.lab.receive(ours);
    group.lab.exec("LAB CLIENT console");
    group.agree("master", "GET dead");
    assert_eq!(Frame::read(&mut &group.lab.receive(ours)[..]), listener.read());
    group.agree("copy", "DBSIZE");
    agree_on_counters(&mut group, "copy");
}

#[test]
fn a_replica_is_sent_as_many_bytes_and_reports_as_redis_does() {
    let Some(mut group) = master_and_replica("offsets") else { return };
    for lines in [
        "SET a 1 EX 100 NX; EXPIRE a 200 GT; GETEX a PERSIST; INCRBYFLOAT a 0.5; GETDEL a; DEL a",
        "SET dead v PXAT 1; APPEND dead w; EXPIRE dead -1; PUBLISH c m",
        "SELECT 3; MULTI; SADD s x; SPOP s; EXEC; MULTI; SETEX k 9 v; EXEC; FLUSHDB",
    ] {
        group.agree("master", lines);
        group.catch_up("master", "copy");
        group.agree("copy", "ROLE");
    }
    group.agree_on_report("copy", "INFO replication");
    eventually("the master has heard the replica's offset", || {
        group.real("master", "ROLE") == group.ours("master", "ROLE")
    });
    group.agree_on_report("master", "INFO replication");
}

#[test]
fn a_writable_or_promoted_replica_deletes_dead_keys_as_redis_does() {
    let Some(mut group) = master_and_replica("promotion") else { return };
    group.agree("master", "SET dead v PXAT 1; SET a v PXAT 1; SET b v PXAT 1; SET live v");
    group.catch_up("master", "copy");
    group.agree("copy", "CONFIG SET replica-read-only no; DEBUG SET-ACTIVE-EXPIRE 0");
    group.agree("copy", READS_OF_A_DEAD_KEY);
    group.agree("copy", "APPEND a x; DEL b; SET own v; EXPIRE own -1; GET own; DBSIZE; DEBUG SET-ACTIVE-EXPIRE 1");
    group.lab.exec("LAB ADVANCE 1s");
    eventually("the local key has expired", || group.real("copy", "DBSIZE") == group.ours("copy", "DBSIZE"));
    assert_eq!(group.ours("copy", "DBSIZE"), Frame::Integer(3));
    group.agree("copy", "REPLICAOF NO ONE; GET dead; DBSIZE; REPLICAOF NO ONE");
    agree_on_counters(&mut group, "copy");
    group.agree("master", "SET lost v; REPLICAOF copy 6379");
    group.catch_up("copy", "master");
    group.agree("master", "DBSIZE; GET a; GET lost; SET k v");
}

/// Short names from few bytes, so that braces come in every arrangement.
fn random_keys(count: usize) -> Vec<Vec<u8>> {
    let mut random = Seed(1).generator("keys");
    let mut key = || {
        let len = random.below(12);
        (0..len).map(|_| [b'{', b'}', random.below(256) as u8, b'a', b':'][random.below(5) as usize]).collect()
    };
    (0..count).map(|_| key()).collect()
}

fn redis_cli(arguments: &str) -> String {
    let output = Command::new("redis-cli").args(arguments.split(' ')).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8_lossy(&output.stdout).into_owned()
}

/// Three masters, as redis-cli sets them up, and a replica of the first.
fn cluster() -> Group {
    let lines = ["LAB CLUSTER 3", "LAB REPLICA copy OF node1"];
    let mut group = Group::start("cluster", &["node1", "node2", "node3", "copy"], true, &lines);
    let addresses = group.members.iter().map(|member| format!("127.0.0.1:{}", member.redis.port)).collect::<Vec<_>>();
    let bus = group.real("copy", "CONFIG GET cluster-port").items()[1].text();
    redis_cli(&format!("--cluster create {} --cluster-yes", addresses[..3].join(" ")));
    let master = group.real("node1", "CLUSTER MYID").text();
    for name in ["node1", "node2", "node3"] {
        group.real(name, &format!("CLUSTER MEET copy 6379 {bus}"));
    }
    eventually("the replica is accepted", || group.real("copy", &format!("CLUSTER REPLICATE {master}")).text() == "OK");
    group.catch_up("node1", "copy");
    for name in ["node1", "node2", "node3", "copy"] {
        eventually("the cluster is up", || field(&group.real(name, "CLUSTER INFO"), "cluster_state") == "ok");
    }
    group
}

#[test]
fn a_cluster_has_the_slots_and_the_errors_of_redis() {
    if !is_installed("the cluster test") {
        return;
    }
    let mut group = cluster();
    let requests: Vec<Words> =
        random_keys(10_000).into_iter().map(|key| vec!["CLUSTER".into(), "KEYSLOT".into(), key]).collect();
    for batch in requests.chunks(500) {
        group.member("node1").connection.send(batch);
        for request in batch {
            let real = group.member("node1").connection.read();
            assert_eq!(group.ours("node1", &typed(request)), real, "{}", typed(request));
        }
    }
    group.agree(
        "node1",
        "SET bar 1; GET foo; MGET bar b; MGET bar foo; MSET {bar}a 1 {bar}b 2; RENAME bar foo; DEL foo {foo}x; DBSIZE;
         SINTERCARD 2 bar foo; OBJECT ENCODING foo; WATCH foo; SELECT 1; SELECT 0; MOVE bar 1; SWAPDB 0 1;
         COPY bar {bar}c DB 1; MULTI; GET bar; GET b; EXEC; MULTI; GET foo; GET bar; EXEC; REPLICAOF NO ONE;
         CLUSTER FAILOVER; CLUSTER FAILOVER now; CLUSTER FAILOVER FORCE now; CLUSTER KEYSLOT; CONFIG GET databases",
    );
    group.catch_up("node1", "copy");
    group.agree(
        "copy",
        "GET bar; READONLY; GET bar; GET foo; SET bar 2; FLUSHALL; DBSIZE; MULTI; GET bar; EXEC; READWRITE; GET bar",
    );
    group.agree_on_report("node1", "CLUSTER INFO");
    let real = group.real("node1", "CLUSTER SLOTS");
    assert_eq!(real.items().len(), 3);
    for (node, range) in real.items().iter().enumerate() {
        let own = &group.lab.world().servers()[node].role.own;
        assert_eq!(range.items()[..2], [own.slots.start, own.slots.end - 1].map(|slot| Frame::Integer(slot.into())));
        assert_eq!(range.items()[2].items()[0].text(), own.name);
    }

    group.agree("copy", "CLUSTER FAILOVER");
    group.catch_up("copy", "node1");
    group.agree("copy", "SET bar 3");
    group.agree("node1", "GET bar");
}
