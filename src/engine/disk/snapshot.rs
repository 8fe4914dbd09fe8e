//! The keyspace at one instant: an RDB file, an AOF's base, or what a replica is sent when it syncs in full.
//!
//! It shares its pages with the live keyspace until they are written, as a forked child does. Dead keys are in it like
//! any other, and deadlines keep their instant.

use crate::engine::Server;
use crate::engine::evict::lfu;
use crate::engine::evict::lru;
use crate::engine::keyspace::db::{Db, Entry};
use crate::engine::keyspace::value::{Encoding, Kind, Members, Tools, Value};
use std::rc::Rc;

/// Reading one key back, in the meter's steps.
const LOAD_KEY_WORK: u64 = 16;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Snapshot {
    pub(in crate::engine) dbs: Vec<Db>,
    pub at_us: i64,
    /// The same by the clock of the server that took it.
    wall_ms: i64,
    /// Idle times are stored only under an LRU policy, and counters only under LFU. This is true for the latter.
    stores_counters: Option<bool>,
}

/// What a load did with the keys.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Loaded {
    pub keys: u64,
    pub skipped_as_dead: u64,
}

impl Snapshot {
    pub fn key_count(&self) -> u64 {
        self.dbs.iter().map(|db| u64::from(db.main.len())).sum()
    }

    /// At most what it takes in this process, if it shares nothing any more.
    pub fn real_bytes(&self) -> u64 {
        self.dbs.iter().map(Db::real_bytes).sum()
    }
}

impl Server {
    pub fn snapshot(&self) -> Snapshot {
        let policy = self.config.maxmemory_policy;
        let stores_counters = policy.ranks_by_use().then(|| policy.is_lfu());
        Snapshot { dbs: self.dbs.clone(), at_us: self.now_us, wall_ms: self.now_ms(), stores_counters }
    }

    pub(in crate::engine) fn reach_db(&mut self, db: usize) {
        if db >= self.dbs.len() {
            self.dbs.resize(db + 1, Db::new(self.version()));
        }
    }

    /// Replaces the keyspace, with no keyspace events. A master that loads an RDB file skips dead keys. A replica keeps
    /// them for its master to delete, and the AOF's loader for the commands that follow.
    pub fn load(&mut self, snapshot: &Snapshot, keeps_dead: bool) -> Loaded {
        for db in 0..self.dbs.len() {
            self.tell_watchers_of_database(db, None);
            self.dbs[db] = Db::new(self.version());
        }
        let (mut loaded, now_ms) = (Loaded::default(), self.now_ms());
        for (index, saved) in snapshot.dbs.iter().enumerate().filter(|(_, saved)| !saved.main.is_empty()) {
            self.reach_db(index);
            self.make_way_for(index, saved);
            for entry in saved.main.ids().map(|id| saved.entry(id)) {
                self.meter.count(LOAD_KEY_WORK);
                if entry.is_dead(now_ms) && !keeps_dead {
                    loaded.skipped_as_dead += 1;
                    continue;
                }
                let mut value = self.reencoded(entry.value());
                if !keeps_dead && !self.version().loads_dead_fields() && !self.drop_dead_fields(&mut value) {
                    continue;
                }
                let bits = self.restored_bits(entry.bits, snapshot);
                self.adopt(index, entry, Entry::new(entry.name.clone(), value, bits, self.now_us));
                loaded.keys += 1;
            }
        }
        self.pages.note(self.used_memory());
        loaded
    }

    /// Sizes the tables of an empty database for the keys of another.
    pub(in crate::engine) fn make_way_for(&mut self, db: usize, other: &Db) {
        if !other.main.is_empty() {
            self.dbs[db].main.resize(other.main.len());
            self.dbs[db].expires.resize(other.expires.len());
        }
    }

    /// Adds the copy of a key, with the original's deadline and past.
    pub(in crate::engine) fn adopt(&mut self, db: usize, original: &Entry, copy: Entry) {
        let (hash, now_ms, db) = (self.hash(&copy.name), self.now_ms(), &mut self.dbs[db]);
        let id = db.insert(copy, hash, u64::MAX, &mut self.meter);
        if let Some(deadline_ms) = original.deadline_ms() {
            db.set_deadline(id, deadline_ms, now_ms, u64::MAX, &mut self.meter);
        }
        db.entries[id].truth = original.truth;
    }

    /// Returns whether anything is left of the value.
    fn drop_dead_fields(&mut self, value: &mut Value) -> bool {
        let Value::Members(hash) = value else { return true };
        let dead = hash.dead(self.now_ms(), usize::MAX);
        if !dead.is_empty() {
            Rc::make_mut(hash).remove(&dead, &mut self.meter);
        }
        !hash.is_empty()
    }

    /// A file holds how long a key had been idle, not since when, so the time spent on disk does not count.
    fn restored_bits(&self, bits: u32, snapshot: &Snapshot) -> u32 {
        let (then_ms, now_ms) = (snapshot.wall_ms, self.now_ms());
        match (snapshot.stores_counters, self.config.maxmemory_policy.is_lfu()) {
            (Some(true), true) => {
                let counter = lfu::Field::from_bits(bits).decayed(then_ms, self.config.decay());
                lfu::Field { counter, ..lfu::Field::new(now_ms) }.bits()
            }
            (_, true) => lfu::Field::new(now_ms).bits(),
            (Some(false), false) => {
                lru::clock(now_ms - i64::from(lru::idle_seconds(bits, then_ms, self.version())) * 1000)
            }
            _ => lru::clock(now_ms),
        }
    }

    /// A loaded value takes the most compact form, whatever it had grown into.
    pub(in crate::engine) fn reencoded(&mut self, value: &Value) -> Value {
        let old = match value {
            Value::String(string) => return self.encode(&string.bytes()),
            Value::Members(members) if members.encoding() == Encoding::Table => members,
            Value::Members(members) if members.version() != self.version() => members,
            _ => return value.clone(),
        };
        let (config, kind) = (&self.config, old.kind());
        let (encoding, may_fit) = match kind {
            Kind::Set => (Encoding::Intset, old.len() as u64 <= config.set_max_intset_entries),
            _ => (Encoding::Listpack, kind.fits_listpack(old.len(), 0, config)),
        };
        if !may_fit && old.version() == config.version {
            return value.duplicate();
        }
        let mut tools = Tools { config, meter: &mut self.meter, random: &mut self.random.commands };
        let mut new = Members::new(kind, encoding, self.hash_seed, config.version);
        if old.earliest_deadline_ms().is_some() {
            new.allow_deadlines(&mut tools);
        }
        for id in old.ids() {
            new.put(old[id].clone(), &mut tools);
        }
        Value::Members(Rc::new(new))
    }
}
