//! The keys that a server held before a capture began.
//!
//! MONITOR shows no replies. But an application that misses a key writes it straight afterwards, so a key that is read
//! and not then written was already there. Its size and TTL are taken from the writes of keys with similar names.

use super::capture;
use super::text::{Line, is_among};
use crate::engine::Bytes;
use crate::engine::basics::limits::Limit;
use crate::engine::basics::number::parse_integer;
use crate::engine::basics::random::Seed;
use crate::engine::commands::{self, Command, GROUPS};
use crate::engine::config::DATABASES;
use crate::lab::cli;
use crate::lab::duration::{MS, SECOND};
use crate::sim::World;
use std::collections::HashMap;

/// A write this soon after a read is taken to fill a miss. It leaves time for a slow query.
const FILL_WINDOW_US: i64 = 2 * SECOND;
const FILLS: &str = "set setex psetex setnx mset msetnx msetex hset hmset hsetex sadd zadd rpush lpush";
const COUNTERS: &str = "incr increx incrby incrbyfloat decr decrby hincrby hincrbyfloat";
const READERS_KEPT: usize = 16;
const EXAMPLES_KEPT: usize = 64;
/// When the capture has no write to go by.
pub const GUESSED_BYTES: usize = 100;
/// A longer string is written with SETRANGE, which keeps the script small.
const SPELLED_OUT_BYTES: usize = 256;

#[derive(Clone, Copy)]
struct Shape {
    bytes: usize,
    ttl_ms: Option<i64>,
}

struct Key {
    db: i64,
    name: Bytes,
    /// The group of the command that read it, such as `hash`.
    kind: &'static str,
    /// The last read that is known to have found it.
    found_us: Option<i64>,
    /// The first and the last of the reads since then, which a write could still show to be misses.
    unsure_us: Option<(i64, i64)>,
    /// The latest few reads: a hash of the client's address, and the time.
    readers: Vec<(u64, i64)>,
    /// When a read first missed it.
    gone_us: Option<i64>,
    /// It has been replaced or deleted, so later reads say nothing of the start.
    is_settled: bool,
    is_counter: bool,
    own_shape: Option<Shape>,
}

#[derive(Default)]
pub struct Survey {
    first_us: Option<i64>,
    /// Every key named so far, and its place in `keys` if a read came first.
    seen: HashMap<(i64, Vec<u8>), Option<usize>>,
    keys: Vec<Key>,
    /// Some of the writes, by kind of value and start of name. The empty name has them all.
    examples: HashMap<(&'static str, Vec<u8>), Vec<Shape>>,
    /// Databases that were flushed or swapped, so that nothing more can be learnt about how they began.
    is_cleared: [bool; DATABASES],
    next: usize,
    pub inferred: u64,
    /// Of those, the ones whose size is `GUESSED_BYTES`.
    pub guessed: u64,
}

fn kind_of(command: &Command) -> &'static str {
    let has_it = |tables: &[&[Command]]| tables.iter().any(|table| table.contains(command));
    GROUPS.iter().find(|(_, tables)| has_it(tables)).map_or("", |(name, _)| name)
}

/// `user:7:cart` and `user:81:cart` are of one family, and so are `page:home` and `page:about`.
fn family(name: &[u8]) -> Vec<u8> {
    let parts: Vec<_> = name.split(|&byte| byte == b':').collect();
    let has_digit = |part: &[u8]| part.iter().any(u8::is_ascii_digit);
    let varies = |at: usize| has_digit(parts[at]) || at + 1 == parts.len() && !has_digit(name);
    (0..parts.len()).flat_map(|at| [if varies(at) { &b"*"[..] } else { parts[at] }, b":"]).flatten().copied().collect()
}

/// What a fill writes to the key at `words[at]`.
fn shape_of(name: &str, words: &[Bytes], at: usize, now_ms: i64) -> Shape {
    let number = |at: usize| words.get(at).and_then(|word| parse_integer(word));
    let option = |name: &str| (3..words.len()).find(|&at| words[at].is(name)).and_then(|at| number(at + 1));
    let in_ms = |seconds: i64| seconds.saturating_mul(1000);
    let (bytes, ttl_ms) = match name {
        "setex" => (words[3].len(), number(2).map(in_ms)),
        "psetex" => (words[3].len(), number(2)),
        "set" | "msetex" => {
            let deadline_ms = option("exat").map(in_ms).or(option("pxat"));
            let ttl_ms = option("ex").map(in_ms).or(option("px")).or(deadline_ms.map(|ms| ms.saturating_sub(now_ms)));
            (words.get(at + 1).map_or(0, Bytes::len), ttl_ms)
        }
        "mset" | "msetnx" => (words.get(at + 1).map_or(0, Bytes::len), None),
        _ => (words[2..].iter().map(Bytes::len).sum(), None),
    };
    Shape { bytes, ttl_ms: ttl_ms.filter(|&ms| (1..=Limit::Clock.max() as i64).contains(&ms)) }
}

impl Key {
    fn read(&mut self, client: u64, at_us: i64) {
        self.unsure_us = Some((self.unsure_us.map_or(at_us, |(first_us, _)| first_us), at_us));
        self.readers.drain(..usize::from(self.readers.len() == READERS_KEPT));
        self.readers.push((client, at_us));
    }

    /// The first client to miss is the first to write, so the reads before its own were hits.
    fn fill(&mut self, client: u64) {
        let Some((_, last_us)) = self.unsure_us.take() else { return };
        self.gone_us = Some(last_us);
        if let Some(own) = self.readers.iter().rposition(|&(reader, _)| reader == client).filter(|&own| own > 0) {
            (self.found_us, self.gone_us) = (Some(self.readers[own - 1].1), Some(self.readers[own].1));
        }
    }

    /// Reads that no write has followed in time were hits.
    fn age(&mut self, now_us: i64) {
        if let Some((first_us, last_us)) = self.unsure_us.filter(|(first_us, _)| now_us - first_us > FILL_WINDOW_US) {
            let is_recent = now_us - last_us <= FILL_WINDOW_US;
            self.found_us = Some(if is_recent { first_us } else { last_us });
            self.unsure_us = is_recent.then_some((last_us, last_us));
        }
    }
}

impl Survey {
    pub fn read(&mut self, line: &Line) {
        let Some(entry) = capture::parse(&line.code) else { return };
        let at_us = (entry.at_us - *self.first_us.get_or_insert(entry.at_us)).max(0);
        let words = cli::split(entry.request.as_bytes()).unwrap_or_default();
        let (Ok(command), Some(&is_cleared)) =
            (commands::resolve(&words), self.is_cleared.get(entry.db.clamp(-1, DATABASES as i64) as usize))
        else {
            return;
        };
        match command.name {
            "flushall" | "swapdb" => self.is_cleared.fill(true),
            "flushdb" => self.is_cleared[entry.db as usize] = true,
            _ => {}
        }
        let (kind, is_fill) = (kind_of(command), is_among(command.name, FILLS));
        let is_read = command.reads_value() && kind != "generic";
        for (index, name) in command.keys(&words).enumerate() {
            let at = 1 + usize::from(command.name == "msetex") + 2 * index;
            let shape = is_fill.then(|| shape_of(command.name, &words, at, entry.at_us / MS));
            if let Some(shape) = shape {
                for family in [family(name), Vec::new()] {
                    let examples = self.examples.entry((kind, family)).or_default();
                    examples.extend((examples.len() < EXAMPLES_KEPT).then_some(shape));
                }
            }
            if !is_read && !command.has(commands::flag::WRITE) {
                continue;
            }
            let place = *self.seen.entry((entry.db, name.to_vec())).or_insert_with(|| {
                (is_read && !is_cleared).then(|| {
                    self.keys.push(Key {
                        db: entry.db,
                        name: name.clone(),
                        kind,
                        found_us: None,
                        unsure_us: None,
                        readers: Vec::new(),
                        gone_us: None,
                        is_settled: false,
                        is_counter: false,
                        own_shape: None,
                    });
                    self.keys.len() - 1
                })
            });
            let Some(key) = place.map(|place| &mut self.keys[place]) else { continue };
            key.is_counter |= is_among(command.name, COUNTERS);
            key.own_shape = key.own_shape.or(shape);
            if key.is_settled {
                continue;
            }
            key.age(at_us);
            let client = Seed(0).hash(entry.address.as_bytes());
            if is_fill {
                key.fill(client);
            } else if is_read && !is_cleared {
                key.read(client, at_us);
            }
            key.is_settled =
                is_fill || is_cleared || is_among(command.name, "del unlink getdel delex delifeq rename renamenx move");
        }
    }

    /// The database of the next key that was there at the start, and the lines that write it.
    pub fn next_key(&mut self, world: &World) -> Option<(i64, Vec<String>)> {
        // Written in the order of their first reads, they would tell an eviction policy the future.
        if self.next == 0 {
            self.keys.sort_by_cached_key(|key| (key.db, Seed(1).hash(&key.name)));
        }
        let (key, found_us) = loop {
            let key = self.keys.get(self.next)?;
            self.next += 1;
            if let Some(found_us) = key.unsure_us.map(|(_, last_us)| last_us).or(key.found_us) {
                break (key, found_us);
            }
        };
        let luck = Seed(0).hash(&key.name);
        let examples = |family| self.examples.get(&(key.kind, family));
        let like = |examples: &Vec<Shape>| examples[(luck % examples.len() as u64) as usize];
        // Another family says little about size, and nothing about a TTL.
        let stranger = || examples(Vec::new()).map(|examples| Shape { ttl_ms: None, ..like(examples) });
        let shape = key.own_shape.or_else(|| examples(family(&key.name)).map(like)).or_else(stranger);
        self.inferred += 1;
        self.guessed += u64::from(shape.is_none());
        let Shape { bytes, ttl_ms } = shape.unwrap_or(Shape { bytes: GUESSED_BYTES, ttl_ms: None });

        // It outlived its last hit. Beyond that, it is anywhere in its TTL, unless a later miss shows when it went.
        let found_ms = found_us / MS + 1;
        let left_ms = match (key.gone_us, ttl_ms) {
            (Some(gone_us), Some(_)) => Some((gone_us / MS - 1).max(found_ms)),
            (None, Some(ttl_ms)) => Some(found_ms + ((luck >> 8) % (ttl_ms - found_ms).max(1) as u64) as i64),
            (_, None) => None,
        };
        let (name, is_long) = (cli::word(&key.name), bytes > SPELLED_OUT_BYTES && !key.is_counter);
        let value = || if key.is_counter { "0".to_owned() } else { "x".repeat(bytes.max(1)) };
        let write = match key.kind {
            "string" if !is_long => {
                let ttl = left_ms.map_or(String::new(), |ms| format!(" PX {ms}"));
                return Some((key.db, vec![format!("SET {name} {} NX{ttl}", value())]));
            }
            _ if world.server().peek(key.db as usize, &key.name).is_some() => return Some((key.db, Vec::new())),
            "string" => format!("SETRANGE {name} {} x", bytes - 1),
            "hash" => format!("HSET {name} field {}", value()),
            "list" => format!("RPUSH {name} {}", value()),
            "set" => format!("SADD {name} {}", value()),
            _ => format!("ZADD {name} 0 {}", value()),
        };
        Some((key.db, [write].into_iter().chain(left_ms.map(|ms| format!("PEXPIRE {name} {ms}"))).collect()))
    }
}
