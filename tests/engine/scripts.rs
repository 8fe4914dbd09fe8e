//! Random scripts that reach every policy, both cycles, timeouts, rehashes and idle spans within a few lines.

use keyspace_lab::engine::Version;
use keyspace_lab::lab::{advance_line, duration::MINUTE};
use keyspace_lab::{Lab, Options};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

/// `$k` is a key, `$n` a small number and `$t` a TTL in milliseconds.
const COMMANDS: &[&str] = &[
    "SET $k $n",
    "SET $k \"a value\\n that needs quoting, and is too long to embed\" PX $t",
    "SET $k v PXAT 1",
    "SET $k v KEEPTTL",
    "GET $k",
    "$n GET $k",
    "$n INCR $k",
    "APPEND $k 한글",
    "SETRANGE $k $t x",
    "DEL $k a:1 a:2",
    "PEXPIRE $k $t",
    "PERSIST $k",
    "RENAME $k b:1",
    "COPY $k b:2 REPLACE",
    "MOVE $k 1",
    "SELECT 1",
    "SELECT 0",
    "SWAPDB 0 1",
    "$n RANDOMKEY",
    "SCAN $n COUNT $t",
    "KEYS a:1*",
    "FLUSHDB ASYNC",
    "OBJECT FREQ $k",
    "INFO",
    "NOSUCH $k",
    "HSET $k $n v $t w",
    "$n LPUSH $k $t",
    "SADD $k $n $t member",
    "SPOP $k",
    "ZADD $k $n $t",
    "UNLINK $k",
    "DEBUG SLEEP 0.$n",
    "DEBUG POPULATE $n a",
    "LAB WHY $k",
    "BGSAVE",
    "DEBUG RELOAD",
    "LAB RESTART",
    "LAB RESTART CRASH DOWN $tms",
    "SLOWLOG GET",
    "LATENCY LATEST",
    "LAB SUBSCRIBER s RATE $n UP",
    "LAB SUBSCRIBER s DOWN",
];

const SETTINGS: &[&str] = &[
    "CONFIG SET hz $n",
    "CONFIG SET hz 500",
    "CONFIG SET active-expire-effort 7",
    "CONFIG SET activerehashing no",
    "CONFIG SET maxmemory 0",
    "CONFIG SET maxmemory-samples $n",
    "CONFIG SET maxmemory-eviction-tenacity 0",
    "CONFIG SET lfu-log-factor 1",
    "CONFIG RESETSTAT",
    "CONFIG SET slowlog-log-slower-than $n latency-monitor-threshold 1",
    "CONFIG SET notify-keyspace-events KEA client-output-buffer-limit 'pubsub $t000 $t 1'",
    "DEBUG SET-ACTIVE-EXPIRE 0",
    "DEBUG SET-ACTIVE-EXPIRE 1",
    "CONFIG SET appendonly yes auto-aof-rewrite-min-size $t",
    "CONFIG SET save '$n 1' rdb-key-save-delay $t",
];

/// Streams end by themselves, since a script may go on for many minutes.
const LOAD: &[&str] = &[
    "LAB TRAFFIC t RATE $t UPTO 300 PREFIX a: KEYS $n",
    "LAB TRAFFIC t RATE 0.$n OP set PATTERN fresh PREFIX b: SIZE 1..$t TTL 1s..9s SKEW -2s",
    "LAB TRAFFIC u RATE 900000 UPTO 900 OP set TIMEOUT $nms PIPELINE $n PATTERN scan",
    "LAB TRAFFIC u RATE $t OVER 200ms OP session TTL $nms PATTERN hotspot MOVE $nms RTT $tus",
    "LAB TRAFFIC v RATE $t UPTO 200 OP cache-aside GUARD mutex KEYS 3 TTL $nms LEASE $nms TIMEOUT 90ms",
    "LAB TRAFFIC v RATE $t UPTO 200 OP cache-aside GUARD refresh PATTERN zipf PREFIX a: TTL $nms JITTER 50%",
    "LAB TRAFFIC t STOP",
    "LAB TRAFFIC v STOP",
    "LAB EACH a:* NOTTL PIPELINE $n RTT $tus DO PEXPIRE {key} $t",
    "LAB EACH b:1* DO UNLINK {key}",
    "LAB ORIGIN LATENCY $nms CAPACITY $n",
    "LAB ORIGIN CAPACITY 1",
    "LAB STATS",
    "LAB STATS RESET",
    "LAB FILL 200 INTO $k TYPE hash TTL $tms",
];

/// Replicas come, go and change places. Many of these fail in a cluster, and the others outside one.
const NODES: &[&str] = &[
    "LAB REPLICA r",
    "LAB REPLICA r LAG $tms SKEW -$nms",
    "LAB REPLICA s LAG $nms SKEW +$tms",
    "LAB REPLICA s OF r",
    "LAB REPLICA r CUT",
    "LAB REPLICA r MEND",
    "LAB NODE r",
    "LAB NODE master",
    "LAB NODE node2",
    "REPLICAOF NO ONE",
    "REPLICAOF r 6379",
    "CLUSTER FAILOVER",
    "CLUSTER FAILOVER TAKEOVER",
    "CONFIG SET replica-read-only no replica-ignore-maxmemory no",
    "LAB PROPAGATE RELATIVE",
    "LAB FOLLOW ON",
    "LAB MGET $k a:1 b:2",
    "ROLE",
    "LAB TRAFFIC w RATE $t UPTO 200 OP cache-aside GUARD mutex PREFIX a: KEYS $n TTL $tms READ r",
];

#[derive(Clone, Debug)]
pub struct Case {
    pub options: Options,
    pub lines: Vec<String>,
}

impl Case {
    pub fn new_lab(&self) -> Lab {
        Lab::new(self.options).unwrap()
    }

    /// The lab after every line, and what each printed.
    pub fn run(&self) -> (Lab, Vec<String>) {
        let mut lab = self.new_lab();
        let replies = self.lines.iter().map(|line| lab.exec(line)).collect();
        (lab, replies)
    }
}

fn from_templates(templates: &'static [&'static str]) -> impl Strategy<Value = String> {
    (select(templates), "[ab]:[0-9]", 1..40u32, 1..4000u32).prop_map(|(template, key, number, ttl)| {
        template.replace("$k", &key).replace("$n", &number.to_string()).replace("$t", &ttl.to_string())
    })
}

fn fill() -> impl Strategy<Value = String> {
    let ttl = prop_oneof![Just(String::new()), "TTL (50ms|300ms|4s)( JITTER (\\+-)?50%)?"];
    ("(2 )?", prop_oneof![0..40, 400..1500], "[ab]", ttl, "(OVER (0s|1ms|700ms|5s))?").prop_map(
        |(repeat, count, prefix, ttl, over)| format!("{repeat}LAB FILL {count} PREFIX {prefix}: {ttl} {over}"),
    )
}

fn policy() -> impl Strategy<Value = String> {
    select(Version::Redis72.policies()).prop_map(|name| format!("CONFIG SET maxmemory-policy {name}"))
}

fn algorithm() -> impl Strategy<Value = String> {
    "LAB EXPIRY (modern|classic)"
}

fn line() -> impl Strategy<Value = String> {
    let us = prop_oneof![1 => 0..3000i64, 3 => 0..600_000i64, 1 => 0..200_000_000i64, 1 => Just(10 * MINUTE)];
    prop_oneof![
        8 => from_templates(COMMANDS),
        3 => from_templates(SETTINGS),
        5 => from_templates(LOAD),
        5 => fill(),
        5 => us.prop_map(advance_line),
        1 => "[2-9] LAB ADVANCE [0-9]{1,2}ms",
        1 => prop_oneof![policy(), algorithm()],
        1 => "LAB FIT [0-9]{1,3}",
        1 => (0..100_000u64).prop_map(|bytes| format!("CONFIG SET maxmemory {}", Version::Redis72.empty_bytes() + bytes)),
    ]
}

/// One in four has several servers.
pub fn case() -> impl Strategy<Value = Case> {
    let several = ("(LAB CLUSTER 2)?", vec(prop_oneof![2 => line(), 1 => from_templates(NODES)], 1..24))
        .prop_map(|(cluster, lines)| [vec![cluster, "LAB REPLICA r LAG 30ms".to_owned()], lines].concat());
    case_of(prop_oneof![3 => vec(line(), 1..24), 1 => several])
}

/// Only the master is spoken to, and only through commands that it propagates.
pub fn case_with_replicas() -> impl Strategy<Value = Case> {
    let change = from_templates(&NODES[..6]);
    let propagated = line().prop_filter("POPULATE is not propagated", |line| !line.contains("POPULATE"));
    let lines = vec(prop_oneof![4 => propagated, 1 => change], 1..30);
    case_of(lines.prop_map(|lines| [vec!["LAB REPLICA r LAG 30ms".to_owned()], lines].concat()))
}

fn case_of(lines: impl Strategy<Value = Vec<String>>) -> impl Strategy<Value = Case> {
    (any::<u64>(), 0..4_000_000_000_000i64, policy(), algorithm(), "CONFIG SET hz (10|500)", lines).prop_map(
        |(seed, start_ms, policy, algorithm, hz, lines)| Case {
            options: Options { seed, start_ms },
            lines: [vec![policy, algorithm, hz], lines].concat(),
        },
    )
}
