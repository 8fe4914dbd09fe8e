//! The table of LAB commands, which act on the world around Redis, and their parser.

mod clients;
mod disk;
mod load;
mod nodes;
mod words;

use crate::engine::basics::error::echo;
use crate::engine::basics::limits::Limit;
use crate::engine::clients::Stall;
use crate::engine::clients::subscribers::SubscriberSpec;
use crate::engine::commands::Args;
use crate::engine::expire::Algorithm;
use crate::engine::{Bytes, Error, Version};
use crate::sim::traffic::StreamSpec;
use crate::sim::{FillSpec, ReplicaSpec};
use words::{read, read_duration, read_key_count};

const ECHO_BYTES: usize = 40;

#[derive(Clone, Debug, PartialEq)]
pub enum LabCommand {
    Advance {
        us: i64,
    },
    Client {
        name: String,
        is_resp: bool,
    },
    CloseClient {
        name: String,
    },
    Cluster {
        masters: usize,
    },
    Conf {
        directives: Vec<[Bytes; 2]>,
    },
    Container {
        bytes: u64,
    },
    Crash,
    Follow(bool),
    Mget {
        keys: Vec<Bytes>,
    },
    Node {
        name: String,
    },
    Expiry(Algorithm),
    Fill(FillSpec),
    Fit {
        keys: u64,
    },
    Origin {
        latency_us: Option<i64>,
        capacity: Option<u64>,
    },
    Propagate {
        is_relative: bool,
    },
    Replica(ReplicaSpec),
    Restart {
        crashes: bool,
        down_us: i64,
    },
    Stall {
        name: String,
        stall: Option<Stall>,
    },
    Stats {
        reset: bool,
    },
    StopTraffic {
        name: String,
    },
    /// EACH too.
    Traffic {
        name: String,
        spec: Box<StreamSpec>,
    },
    Subscriber(SubscriberSpec),
    /// None only asks.
    Version(Option<Version>),
    Why {
        key: Bytes,
    },
}

pub struct Entry {
    pub name: &'static str,
    pub hint: &'static str,
    pub summary: &'static str,
    parse: fn(&mut Args) -> Result<LabCommand, Problem>,
}

pub static COMMANDS: &[Entry] = &[
    Entry {
        name: "ADVANCE",
        hint: "duration",
        summary: "Lets time pass, with all background work. A duration is like 250ms, 1.5s, 5m, 2h or 2d.",
        parse: |args| Ok(LabCommand::Advance { us: read_duration(args)? }),
    },
    Entry {
        name: "CLIENT",
        hint: "name [CLOSE|RESP]",
        summary: "Later lines come from that connection, at first console. RESP opens one under a real client's rules.",
        parse: clients::parse_client,
    },
    Entry {
        name: "CLUSTER",
        hint: "count",
        summary: "Replaces the world with that many empty masters, node1 and so on, which share the slots evenly.",
        parse: nodes::parse_cluster,
    },
    Entry {
        name: "CONF",
        hint: "[directive value ...]",
        summary: "Replaces the server's config file, as loading a redis.conf does. Its directives also take effect now.",
        parse: disk::parse_conf,
    },
    Entry {
        name: "CONTAINER",
        hint: "size|OFF",
        summary: "Kills the server when its modelled RSS, with the pages copied for a child, passes a size such as 64mb.",
        parse: disk::parse_container,
    },
    Entry {
        name: "CRASH",
        hint: "",
        summary: "Cuts the machine's power, which loses all that was not fsynced. It stays down until LAB RESTART.",
        parse: |_| Ok(LabCommand::Crash),
    },
    Entry {
        name: "EACH",
        hint: "pattern [NOTTL] [PIPELINE count] [RTT duration] DO command [argument ...]",
        summary: "Starts a client that SCANs as time passes and runs the command for each match, written as {key}.",
        parse: load::parse_each,
    },
    Entry {
        name: "EXPIRY",
        hint: "MODERN|CLASSIC",
        summary: "Chooses the active cycle: 7.2's cursor and 10% rule, or 5.0's random draws and 25% rule.",
        parse: parse_expiry,
    },
    Entry {
        name: "FILL",
        hint: "count [PREFIX prefix] [SIZE bytes] [TTL duration] [JITTER percent%] [OVER duration] [UPTO count] \
               [FIELDS count] [INTO key] [TYPE SET|HASH|LIST|ZSET]",
        summary: "Writes that many numbered keys, at once or spread over a time. They can evict, and stop at OOM. \
                  With FIELDS, each is a hash whose fields get the TTL. With INTO, they are the members of one collection.",
        parse: load::parse_fill,
    },
    Entry {
        name: "FIT",
        hint: "count",
        summary: "Sets maxmemory to hold about that many keys like the present ones.",
        parse: |args| Ok(LabCommand::Fit { keys: read_key_count(args)? }),
    },
    Entry {
        name: "FOLLOW",
        hint: "ON|OFF",
        summary: "Makes the console follow a cluster's MOVED replies, as redis-cli -c does. At first it is off.",
        parse: nodes::parse_follow,
    },
    Entry {
        name: "MGET",
        hint: "key [key ...]",
        summary: "Reads keys as a cluster's client library does: one MGET for each slot, with the values put back in order.",
        parse: nodes::parse_mget,
    },
    Entry {
        name: "NODE",
        hint: "name",
        summary: "Moves the console and the figures to that server. The first is named master.",
        parse: |args| Ok(LabCommand::Node { name: nodes::read_node(args)? }),
    },
    Entry {
        name: "ORIGIN",
        hint: "[LATENCY duration] [CAPACITY count]",
        summary: "Sets the database behind cache-aside: a query's time (10ms), and how many run at once (100).",
        parse: load::parse_origin,
    },
    Entry {
        name: "PROPAGATE",
        hint: "ABSOLUTE|RELATIVE",
        summary: "Chooses how TTLs reach replicas: as deadlines, as in 7.2, or as they were given, as in 6.2.",
        parse: disk::parse_propagate,
    },
    Entry {
        name: "RESTART",
        hint: "[CRASH] [DOWN duration]",
        summary: "Stops the server, cleanly or by a power cut, keeps it down that long, and starts it from its config file and disk.",
        parse: disk::parse_restart,
    },
    Entry {
        name: "REPLICA",
        hint: "name [OF node] [LAG duration] [SKEW duration] [CUT|MEND]",
        summary: "Adds a replica, in sync, or changes it: how late writes reach it, how far its clock is ahead, and its link.",
        parse: nodes::parse_replica,
    },
    Entry {
        name: "STALL",
        hint: "client [AFTER size] [UNREAD size] [OFF]",
        summary: "Makes a connection stop reading, so that its replies pile up in the server's memory. OFF lets it catch up.",
        parse: clients::parse_stall,
    },
    Entry {
        name: "STATS",
        hint: "[RESET]",
        summary: "Gives what Redis cannot tell: dead keys, and what the traffic has seen since the last reset.",
        parse: |args| Ok(LabCommand::Stats { reset: args.take("reset") }),
    },
    Entry {
        name: "TRAFFIC",
        hint: "name [STOP] [RATE per-second] [KEYS count] [PATTERN UNIFORM|ZIPF|SCAN|HOTSPOT|FRESH] \
               [OP GET|SET|CACHE-ASIDE|SESSION] [GUARD NONE|MUTEX|REFRESH] [TIMEOUT duration] [PIPELINE count] \
               [RTT duration] [HOT count] [SHARE percent%] [MOVE duration] [LEASE duration] [RETRY duration] \
               [AHEAD duration] [SKEW duration] [PREFIX prefix] [SIZE bytes] [TTL duration] [JITTER percent%] \
               [OVER duration] [UPTO count] [FIELDS count] [READ replica]",
        summary: "Starts, replaces or stops a stream of client requests, which arrive at that RATE as time passes.",
        parse: load::parse_traffic,
    },
    Entry {
        name: "SUBSCRIBER",
        hint: "name [PATTERN channels] [RATE per-second|MAX] [UP|DOWN|STOP]",
        summary: "Starts or changes a modelled subscriber, at first to every keyspace notification. At RATE 0 it never reads.",
        parse: clients::parse_subscriber,
    },
    Entry {
        name: "VERSION",
        hint: "[REDIS-7.2|REDIS-8.8|VALKEY-9.1]",
        summary: "Makes every server that version, keeping its keys and settings. Alone, it gives the present one.",
        parse: parse_version,
    },
    Entry {
        name: "WHY",
        hint: "key",
        summary: "Tells a key's history. The first word is alive, dead, expired, evicted, deleted, renamed, flushed, lost or unknown.",
        parse: |args| Ok(LabCommand::Why { key: read(args, "a key", |word| Some(word.clone()))? }),
    },
];

enum Problem {
    /// What was wanted, and what stood there.
    Expected(&'static str, Option<Bytes>),
    Limit(Limit),
}

impl From<Limit> for Problem {
    fn from(limit: Limit) -> Self {
        Self::Limit(limit)
    }
}

pub fn find(name: &Bytes) -> Option<&'static Entry> {
    COMMANDS.iter().find(|entry| name.is(entry.name))
}

/// Parses the words that follow `LAB`.
pub fn parse(words: &[Bytes]) -> Result<LabCommand, Error> {
    let mut args = Args::new(words);
    let Some(entry) = args.optional().and_then(find) else {
        let names: Vec<_> = COMMANDS.iter().map(|entry| entry.name).collect();
        let problem = Problem::Expected("a LAB command", words.first().cloned());
        return Err(explain(problem, &format!("{} ... (or HELP LAB)", names.join("|"))));
    };
    let parsed = (entry.parse)(&mut args).and_then(|command| match args.optional() {
        None => Ok(command),
        extra => Err(Problem::Expected("the end of the line", extra.cloned())),
    });
    parsed.map_err(|problem| explain(problem, &format!("{} {}", entry.name, entry.hint)))
}

fn explain(problem: Problem, usage: &str) -> Error {
    match problem {
        Problem::Limit(limit) => limit.into(),
        Problem::Expected(wanted, found) => {
            let found = found.map_or(String::new(), |word| format!(", not '{}'", echo(&word, ECHO_BYTES)));
            Error::Said(format!("expected {wanted}{found}. Usage: LAB {usage}"))
        }
    }
}

fn parse_version(args: &mut Args) -> Result<LabCommand, Problem> {
    let named = |args: &mut Args| read(args, "redis-7.2, redis-8.8 or valkey-9.1", |word| Version::named(word));
    Ok(LabCommand::Version(if args.is_empty() { None } else { Some(named(args)?) }))
}

fn parse_expiry(args: &mut Args) -> Result<LabCommand, Problem> {
    let algorithms = [("modern", Algorithm::Modern), ("classic", Algorithm::Classic)];
    let named = |word: &Bytes| algorithms.into_iter().find(|(name, _)| word.is(name));
    Ok(LabCommand::Expiry(read(args, "modern or classic", named)?.1))
}
