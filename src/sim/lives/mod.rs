//! The whole lives of a few keys, ready to be drawn: those that a command named last, and a fair sample of all.
//!
//! [`History`](super::history::History) can answer for any key, but it has to search, and a big fill pushes its own
//! start out of it. The sample is the keys whose names have the lowest hashes. A key that does not get in when it is
//! created never will, so every life in it is known from its start.

mod life;
mod toll;

pub use life::{Event, Life, Step};
pub use toll::{SPANS_MS, Toll};

use super::World;
use crate::engine::clients::ClientId;
use crate::engine::commands::{self, flag};
use crate::engine::observe::journal::{Cause, Change, What};
use crate::engine::{Bytes, Executed, Server};
use std::rc::Rc;

pub const KEYS_SAMPLED: usize = 32;
pub const KEYS_NAMED: usize = 7;
const NAME_MAX_BYTES: usize = 256;

#[derive(Clone, Debug, PartialEq)]
pub struct Lives {
    /// Each with its rank, lowest first.
    sample: Vec<(u64, Rc<Life>)>,
    /// The latest comes last.
    named: Vec<(u64, Rc<Life>)>,
    /// How many keys commands have created by name since the last `LAB FILL`.
    pub created_by_name: u64,
    pub toll: Toll,
    /// A key has come from elsewhere, with a deadline that no change tells of.
    has_newcomers: bool,
}

/// A quick hash, since every change needs one.
#[inline(always)]
fn rank(name: &[u8]) -> u64 {
    let mix = |hash: u64, word: u64| {
        let product = (hash ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        product ^ product >> 32
    };
    let (words, rest) = name[name.len().saturating_sub(NAME_MAX_BYTES)..].as_chunks();
    let last = rest.iter().fold(1, |word, &byte| word << 8 | u64::from(byte));
    mix(words.iter().fold(mix(0, last), |hash, &word| mix(hash, u64::from_le_bytes(word))), 0)
}

impl Lives {
    pub(super) fn new(start_us: i64) -> Self {
        let toll = Toll::new(start_us / 1000);
        Self { sample: Vec::new(), named: Vec::new(), created_by_name: 0, toll, has_newcomers: false }
    }

    /// Any first so many of them are a fair sample too.
    pub fn sample(&self, db: usize) -> impl Iterator<Item = &Rc<Life>> {
        self.sample.iter().map(|(_, life)| life).filter(move |life| life.db == db)
    }

    /// Whether the sample is every key that there has been.
    pub fn has_all(&self) -> bool {
        self.sample.len() < KEYS_SAMPLED
    }

    /// The latest first.
    pub fn named(&self, db: usize) -> impl Iterator<Item = &Rc<Life>> {
        self.named.iter().rev().map(|(_, life)| life).filter(move |life| life.db == db && !life.steps.is_empty())
    }

    pub fn find(&self, db: usize, key: &Bytes) -> Option<&Rc<Life>> {
        self.named(db).chain(self.sample(db)).find(|life| life.key == *key)
    }

    /// `serial` is the world's count of changes before this one.
    #[inline(always)]
    pub(super) fn record(&mut self, change: &Change, serial: u64) {
        self.toll.record(change);
        if change.what == What::Created && change.client == 0 {
            self.created_by_name = 0;
        }
        let rank = rank(&change.key);
        let may_be_sampled = self.sample.get(KEYS_SAMPLED - 1).is_none_or(|&(highest, _)| rank <= highest);
        if may_be_sampled || change.what.is_about_database() || self.named.iter().any(|&(own, _)| own == rank) {
            self.tell(change, serial, rank);
        }
    }

    #[inline(never)]
    fn tell(&mut self, change: &Change, serial: u64, rank: u64) {
        let is_its = |own: u64, life: &Life| own == rank && life.db == change.db && life.key == change.key;
        if matches!(change.what, What::Created | What::Restored)
            && change.key.len() <= NAME_MAX_BYTES
            && !self.sample.iter().any(|(own, life)| is_its(*own, life))
        {
            let place = self.sample.partition_point(|&(own, _)| own <= rank);
            self.sample.insert(place, (rank, Rc::new(Life::new(change.db, &change.key))));
            self.sample.truncate(KEYS_SAMPLED);
        }
        self.has_newcomers |= matches!(change.what, What::Arrived(_) | What::Restored | What::Reverted);
        for (own, life) in self.sample.iter_mut().chain(&mut self.named) {
            match change.what {
                What::Populated => {}
                What::Swapped(other) if [change.db, other].contains(&life.db) => {
                    Rc::make_mut(life).db = change.db + other - life.db;
                }
                What::Swapped(_) => {}
                What::Flushed if life.db == change.db && life.exists() => Rc::make_mut(life).add(change, serial),
                What::Flushed => {}
                _ if is_its(*own, life) => Rc::make_mut(life).add(change, serial),
                _ => {}
            }
        }
    }

    /// Call it when all of a server's changes have been recorded.
    pub(super) fn ask_for_deadlines(&mut self, server: &Server) {
        if std::mem::take(&mut self.has_newcomers) {
            for (_, life) in self.sample.iter_mut().chain(&mut self.named) {
                Rc::make_mut(life).ask_for_deadline(server);
            }
        }
    }

    /// Follows a key from now on, in place of the one that was named longest ago.
    fn name(&mut self, server: &Server, db: usize, key: &Bytes, may_create: bool) {
        let rank = rank(key);
        let is_its = |(own, life): &(u64, Rc<Life>)| *own == rank && life.db == db && life.key == *key;
        if let Some(index) = self.named.iter().position(is_its) {
            return self.named[index..].rotate_left(1);
        }
        let entry = server.peek(db, key).map(|id| server.dbs()[db].entry(id));
        let life = match (self.sample.iter().find(|sampled| is_its(sampled)), entry) {
            (Some((_, life)), _) => life.clone(),
            (None, Some(entry)) => Rc::new(Life::of_entry(server, db, entry)),
            (None, None) if may_create => Rc::new(Life::new(db, key)),
            (None, None) => return,
        };
        self.created_by_name += u64::from(entry.is_none() && may_create);
        // A write that came to nothing must not push a real life out.
        if self.named.len() == KEYS_NAMED + 1 {
            self.named.remove(self.named.iter().position(|(_, life)| life.steps.is_empty()).unwrap_or(0));
        }
        self.named.push((rank, life));
    }

    fn read(&mut self, db: usize, key: &Bytes, read: Step) {
        let rank = rank(key);
        for (own, life) in self.sample.iter_mut().chain(&mut self.named) {
            if *own == rank && life.db == db && life.key == *key {
                Rc::make_mut(life).add_read(read);
            }
        }
    }
}

impl World {
    /// Runs a client's command, and follows the keys that it names. A read is no change, so only this can tell of one.
    pub(super) fn execute_following(&mut self, node: usize, client: ClientId, args: &[Bytes]) -> Executed {
        let (server, lives) = (&mut self.servers[node], &mut self.nodes[node].lives);
        let Ok(command) = commands::resolve(args) else { return server.execute(client, args) };
        let db = server.clients().get(client).map_or(0, |client| client.db);
        let keys = || command.keys(args).take(KEYS_NAMED).filter(|key| key.len() <= NAME_MAX_BYTES);
        let touches = |server: &Server, key| server.peek(db, key).map(|id| server.dbs()[db].entry(id).truth.touches);
        let mut before = [None; KEYS_NAMED];
        for (key, touched) in keys().zip(&mut before) {
            lives.name(server, db, key, command.has(flag::WRITE));
            *touched = touches(server, key);
        }
        let at_us = server.now_us();
        let executed = server.execute(client, args);
        for (key, touched) in keys().zip(before) {
            if touched.is_some() && touches(server, key) > touched && !server.journal().iter().any(|it| it.key == *key)
            {
                let (cause, serial) = (Cause::Command(command.name), self.change_count);
                lives.read(db, key, Step { at_us, serial, event: Event::Read, cause, client, deadline_ms: None });
            }
        }
        executed
    }
}
