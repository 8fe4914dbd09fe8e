//! How two replies are compared. They must be the same bytes, except where a rule says why they cannot be.

use crate::redis::{Frame, Words, words};
use crate::sides::Model;
use keyspace_lab::engine::commands;
use keyspace_lab::engine::{Bytes, Version};
use std::mem::discriminant;

/// INFO's other fields measure the host, the allocator or real time.
const EXACT_INFO_FIELDS: &str = "redis_mode arch_bits configured_hz maxmemory maxmemory_human maxmemory_policy role \
    total_commands_processed total_error_replies expired_keys evicted_keys keyspace_hits keyspace_misses \
    pubsub_channels pubsub_patterns evicted_clients repl_backlog_active repl_backlog_size mem_replication_backlog \
    expired_subkeys expired_fields number_of_cached_scripts blocked_clients";
/// Addresses, ids and ages belong to the host.
const EXACT_CLIENT_FIELDS: &str = "multi name flags db sub psub oll omem user resp lib-name lib-ver";

#[derive(Debug)]
pub enum Rule {
    Exact,
    /// Groups of this many elements come in the order of a hash table, which Redis seeds afresh at every start.
    Unordered(usize),
    /// Random picks: as many on both sides, all from the pool, in groups of `width`.
    Picks {
        pool: Frame,
        width: usize,
        distinct: bool,
    },
    /// A full pass gives the same elements. Where a partial one stops depends on the hash seed.
    Scan {
        pool: Frame,
        width: usize,
        from_start: bool,
    },
    /// Only the type of the reply can match.
    Shape,
    /// Each element of ours is among Redis's, which has more commands and settings.
    Subset(usize),
    /// These `name=value` or `name:value` fields match, line by line.
    Fields(&'static str),
    Info,
    /// Name, arity, flags and key positions match. ACL categories, tips and key specifications are not modelled.
    CommandInfo,
    /// The reply to EXEC, or HELLO's.
    Each(Vec<Rule>),
}

/// The command's name in the table, or nothing.
pub fn name(request: &Words) -> &'static str {
    let args: Vec<_> = request.iter().map(|word| Bytes::new(word)).collect();
    commands::identify(&args).map_or("", |command| command.name)
}

pub fn has(request: &Words, word: &str) -> bool {
    request.iter().any(|other| other.eq_ignore_ascii_case(word.as_bytes()))
}

/// `place` is the engine before the command and the sender's connection and database. Inside EXEC it is not known.
pub fn rule(version: Version, request: &Words, place: Option<(&Model, usize, usize)>) -> Rule {
    let (name, word) = (name(request), |index: usize| request.get(index).cloned().unwrap_or_default());
    let may_be = |index, encodings: &[&str]| {
        place.is_none_or(|(model, _, db)| {
            model.entry(db, &word(index)).is_some_and(|entry| encodings.contains(&entry.value().encoding()))
        })
    };
    let width =
        if matches!(name, "hgetall" | "hscan" | "zscan") || has(request, "withvalues") || has(request, "withscores") {
            2
        } else {
            1
        };
    let pool = |command: &str, options: &[&str]| {
        let key = if command == "keys" { b"*".to_vec() } else { word(1) };
        let request = [words(command), vec![key], options.iter().map(|&word| word.into()).collect()].concat();
        place.map_or(Frame::Nil, |(model, connection, _)| model.preview(connection, request))
    };
    let members = || match name.as_bytes()[0] {
        b'h' => pool("hgetall", &[]),
        b'z' => pool("zrange", &["0", "-1", "withscores"]),
        _ => pool("smembers", &[]),
    };
    let from_start = |index| word(index) == b"0";
    match name {
        "hgetall" | "hkeys" | "hvals" | "smembers" if may_be(1, &["hashtable"]) => {
            Rule::Unordered(if name == "hgetall" { 2 } else { 1 })
        }
        "keys" | "sunion" | "sinter" | "sdiff" | "pubsub|channels" => Rule::Unordered(1),
        "hrandfield" | "srandmember" | "zrandmember" | "spop" => {
            Rule::Picks { pool: members(), width, distinct: !word(2).starts_with(b"-") }
        }
        "randomkey" => Rule::Picks { pool: pool("keys", &[]), width, distinct: true },
        "scan" => Rule::Scan { pool: pool("keys", &[]), width: 1, from_start: from_start(1) },
        "hscan" | "sscan" | "zscan" if may_be(1, &["hashtable", "skiplist"]) => {
            let has_only_names = name == "sscan" || has(request, "novalues") || has(request, "noscores");
            Rule::Scan { pool: members(), width: if has_only_names { 1 } else { 2 }, from_start: from_start(2) }
        }
        // How far a rehash has got depends on the hash seed, and a skiplist's heights are random.
        "memory|usage" if may_be(2, &["hashtable", "skiplist"]) => Rule::Shape,
        // Redis reads the LRU clock from a copy that its cron refreshes, which may be late.
        "object|idletime" => Rule::Shape,
        // The host's microseconds, Redis's numbering of connections, and its larger table.
        "time" | "client|id" | "command|count" => Rule::Shape,
        // The summaries are this project's own. `programs.rs` checks that redis-cli can read them.
        "command|docs" => Rule::Shape,
        // A collection is written in the plain form here. `programs.rs` restores each side's payloads on the other.
        "dump" if may_be(1, &["listpack", "listpackex", "quicklist", "intset", "hashtable", "skiplist"]) => Rule::Shape,
        // A busy host makes any command slow, and the doctor speaks in this project's words.
        "slowlog|len" | "latency|doctor" => Rule::Shape,
        // The help texts are this project's own.
        _ if name.ends_with("|help") || (name == "debug" && has(request, "help")) => Rule::Shape,
        // Chains depend on the hash seed, and table sizes on when Redis's cron last ran.
        "debug" if has(request, "htstats") => Rule::Shape,
        "debug" if has(request, "object") => Rule::Fields("refcount encoding"),
        // Valkey's `multi` stays at 0 for ever after a first WATCH or MULTI.
        "client|info" | "client|list" if version == Version::Valkey91 => {
            Rule::Fields(&EXACT_CLIENT_FIELDS["multi ".len()..])
        }
        "client|info" | "client|list" => Rule::Fields(EXACT_CLIENT_FIELDS),
        "config|get" => Rule::Subset(2),
        "command|list" => Rule::Subset(1),
        "command" | "command|info" => Rule::CommandInfo,
        "info" => Rule::Info,
        // The fourth element is the patch release, and the eighth the connection's id. The newer builds list modules.
        "hello" => {
            let varies = |index| index == 3 || index == 7 || (index == 13 && version != Version::Redis72);
            Rule::Each((0..14).map(|index| if varies(index) { Rule::Shape } else { Rule::Exact }).collect())
        }
        _ => Rule::Exact,
    }
}

fn sorted(frame: &Frame, width: usize) -> Vec<&[Frame]> {
    let mut groups: Vec<_> = frame.items().chunks(width).collect();
    groups.sort();
    groups
}

/// RESP3 nests a member with its value or score.
fn flat(frame: &Frame) -> Frame {
    let parts = |item: &Frame| if let Frame::Array(pair) = item { pair.clone() } else { vec![item.clone()] };
    Frame::Array(frame.items().iter().flat_map(parts).collect())
}

fn are_from(picks: &Frame, pool: &Frame, width: usize) -> bool {
    picks.items().chunks(width).all(|pick| pool.items().windows(width).any(|known| known == pick))
}

fn fields(frame: &Frame, names: &str) -> Vec<String> {
    let is_named = |field: &&str| names.split(' ').any(|name| field.split([':', '=']).next() == Some(name));
    frame.text().split_whitespace().filter(is_named).map(Into::into).collect()
}

fn info_agrees(real: &Frame, ours: &Frame) -> bool {
    let (real_text, our_text) = (real.text(), ours.text());
    let mut real_names = real_text.lines().map(|line| line.split(':').next());
    let counts = |text: &str| {
        let databases = text.lines().filter(|line| line.starts_with("db") && line.contains(":keys="));
        databases
            .flat_map(|line| line.split(','))
            .filter(|part| !part.starts_with("avg_ttl"))
            .map(str::to_owned)
            .collect::<Vec<_>>()
    };
    our_text.lines().all(|line| real_names.any(|name| name == line.split(':').next()))
        && fields(real, EXACT_INFO_FIELDS) == fields(ours, EXACT_INFO_FIELDS)
        && counts(&real_text) == counts(&our_text)
}

/// Whether each of our commands, and each of its subcommands, is described as one of Redis's is.
fn descriptions_agree(real: &Frame, ours: &Frame) -> bool {
    ours.items().iter().all(|ours| {
        real.items().iter().any(|real| match (real.items(), ours.items()) {
            (real @ [.., real_inner], ours @ [.., our_inner]) => {
                real[..6] == ours[..6] && descriptions_agree(real_inner, our_inner)
            }
            _ => real == ours,
        })
    })
}

impl Rule {
    pub fn holds(&self, real: &Frame, ours: &Frame) -> bool {
        if let (Frame::Marked(real_kind, real), Frame::Marked(our_kind, ours)) = (real, ours) {
            return real_kind == our_kind && self.holds(real, ours);
        }
        if discriminant(real) != discriminant(ours) {
            return false;
        }
        if matches!(real, Frame::Error(_) | Frame::Nil | Frame::NilArray) || real.text() == "QUEUED" {
            return real == ours;
        }
        let same_len = real.items().len() == ours.items().len();
        match self {
            Self::Exact => real == ours,
            Self::Unordered(width) => sorted(real, *width) == sorted(ours, *width),
            Self::Picks { pool, width, distinct } => {
                let has_repeats = |picks: &Frame| sorted(picks, *width).windows(2).any(|pair| pair[0] == pair[1]);
                let are_good =
                    |picks: Frame| are_from(&picks, &flat(pool), *width) && !(*distinct && has_repeats(&picks));
                same_len && are_good(flat(real)) && are_good(flat(ours))
            }
            Self::Scan { pool, width, from_start } => {
                let ([real_cursor, real], [our_cursor, ours]) = (real.items(), ours.items()) else { return false };
                if *from_start && real_cursor.text() == "0" && our_cursor.text() == "0" {
                    return sorted(real, *width) == sorted(ours, *width);
                }
                [real, ours]
                    .iter()
                    .all(|batch| batch.items().iter().step_by(*width).all(|name| flat(pool).items().contains(name)))
            }
            Self::Shape => true,
            Self::Subset(width) => are_from(ours, real, *width) && ours.items().is_empty() == real.items().is_empty(),
            Self::Fields(names) => fields(real, names) == fields(ours, names),
            Self::Info => info_agrees(real, ours),
            Self::CommandInfo => descriptions_agree(real, ours),
            Self::Each(rules) => {
                let mut pairs = rules.iter().zip(real.items().iter().zip(ours.items()));
                same_len
                    && rules.len() == real.items().len()
                    && pairs.all(|(rule, (real, ours))| rule.holds(real, ours))
            }
        }
    }
}
