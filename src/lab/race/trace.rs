//! The reads that every runner gets: which key, and when.

use crate::engine::Bytes;
use crate::engine::commands::{self, flag};
use crate::engine::cost::Meter;
use crate::engine::db::DATABASES;
use crate::engine::dict::Dict;
use crate::engine::number::parse_integer;
use crate::engine::random::Seed;
use crate::lab::command::LabCommand;
use crate::lab::line::Line;
use crate::sim::{CONSOLE, World};

/// Later reads are left out.
pub const MOST_READS: usize = 200_000;
const _: () = assert!(MOST_READS < 1 << super::exact::FIELD_BITS);
/// Stands for a database's number in the hash of a client's name.
const CLIENTS: u64 = u64::MAX;

/// Numbers hashes in the order in which they are first seen, and keeps a value for each.
#[derive(Default)]
struct Table {
    dict: Dict,
    hashes: Vec<u64>,
    values: Vec<u64>,
}

impl Table {
    fn number(&mut self, hash: u64) -> usize {
        if let Some(id) = self.dict.peek(hash as u32, |id| self.hashes[id as usize] == hash) {
            return id as usize;
        }
        self.dict.step_before_insert(u64::MAX, &mut Meter::default());
        self.dict.link(self.hashes.len() as u32, hash as u32);
        self.hashes.push(hash);
        self.values.push(0);
        self.hashes.len() - 1
    }

    fn value(&mut self, hash: u64) -> &mut u64 {
        let number = self.number(hash);
        &mut self.values[number]
    }
}

#[derive(Clone, Copy)]
pub struct Read {
    /// Keys are numbered from 0.
    pub key: usize,
    /// Since the run began, or for streams, since the present.
    pub at_us: i64,
    /// The position of this key's next read, or `MOST_READS`.
    pub next: usize,
}

#[derive(Default)]
pub struct Trace {
    pub reads: Vec<Read>,
    /// The keys that are read, each with 1 more than the position of its latest read.
    keys: Table,
    /// 1 for a key that has been given a TTL, and for a client its database.
    notes: Table,
    /// Where a script has got to.
    now_us: i64,
    client: Option<u64>,
}

impl Trace {
    pub fn key_count(&self) -> usize {
        self.keys.hashes.len()
    }

    pub fn is_full(&self) -> bool {
        self.reads.len() == MOST_READS
    }

    pub fn span_us(&self) -> i64 {
        self.reads.last().map_or(0, |last| last.at_us - self.reads[0].at_us)
    }

    pub fn has_ttl(&mut self, key: usize) -> bool {
        *self.notes.value(self.keys.hashes[key]) == 1
    }

    /// Adds a read of the key that `name` stands for.
    pub fn push(&mut self, name: u64, at_us: i64, has_ttl: bool) {
        if self.is_full() {
            return;
        }
        if has_ttl {
            *self.notes.value(name) = 1;
        }
        let (key, position) = (self.keys.number(name), self.reads.len());
        if let Some(previous) = self.keys.values[key].checked_sub(1) {
            self.reads[previous as usize].next = position;
        }
        self.keys.values[key] = position as u64 + 1;
        self.reads.push(Read { key, at_us, next: MOST_READS });
    }

    /// Takes in a script's next line. `world` is where the script ends, and knows the TTLs that FILL gave.
    pub(super) fn read_line(&mut self, text: &str, world: &World) {
        let Ok(line) = Line::parse(text, false) else { return };
        let (words, times) = (&line.words, line.repeat.unwrap_or(1));
        let client_hash = |name: &str| Seed(CLIENTS).hash(name.as_bytes());
        match &line.lab_command {
            Some(LabCommand::Advance { us }) => self.now_us += us,
            Some(LabCommand::Fill(spec)) => self.now_us += spec.over_us.unwrap_or(0),
            Some(LabCommand::Client { name, .. }) => self.client = Some(client_hash(name)),
            Some(LabCommand::CloseClient { name }) => *self.notes.value(client_hash(name)) = 0,
            _ => {}
        }
        let Ok(command) = commands::resolve(words) else { return };
        let selected = self.notes.value(self.client.unwrap_or(client_hash(CONSOLE)));
        if command.name == "select" {
            let number = parse_integer(&words[1]).map(|db| db as u64);
            *selected = number.filter(|&db| db < DATABASES as u64).unwrap_or(*selected);
        }
        let db = *selected;
        let is_any = |names: &[&str]| names.contains(&command.name);
        let is_ttl_option = |word: &Bytes| word.is("ex") || word.is("px") || word.is("exat") || word.is("pxat");
        let sets_ttl = is_any(&["setex", "psetex", "expire", "pexpire", "expireat", "pexpireat"])
            || is_any(&["set", "getex"])
                && words[2..].iter().skip(usize::from(command.name == "set")).any(is_ttl_option);
        // Asking about a key does not count as using it.
        let only_asks =
            command.container().is_some() || is_any(&["exists", "type", "ttl", "pttl", "expiretime", "pexpiretime"]);
        let is_read = command.name == "getex" || command.has(flag::READONLY) && !only_asks;
        for _ in 0..if is_read { times } else { 1 } {
            for key in command.keys(words) {
                let name = Seed(db).hash(key);
                if is_read {
                    self.push(name, self.now_us, sets_ttl || has_deadline(world, db as usize, key));
                } else if sets_ttl {
                    *self.notes.value(name) = 1;
                }
            }
            if self.is_full() {
                break;
            }
        }
    }
}

pub(super) fn has_deadline(world: &World, db: usize, key: &[u8]) -> bool {
    world.server().peek(db, key).is_some_and(|id| world.server().dbs()[db].entry(id).deadline_ms().is_some())
}
