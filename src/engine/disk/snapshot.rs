//! The keyspace at one instant: an RDB file, an AOF's base, or what a replica is sent when it syncs in full.
//!
//! It shares its pages with the live keyspace until they are written, as a forked child does. Dead keys are in it like
//! any other, and deadlines keep their instant.

use crate::engine::Server;
use crate::engine::evict::lfu;
use crate::engine::evict::lru;
use crate::engine::keyspace::db::{Db, Entry};
use crate::engine::keyspace::value::{Encoding, Kind, Members, StringValue, Tools, Value};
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
            self.dbs.resize_with(db + 1, Db::default);
        }
    }

    /// Replaces the keyspace, with no keyspace events. A master that loads an RDB file skips dead keys. A replica keeps
    /// them for its master to delete, and the AOF's loader for the commands that follow.
    pub fn load(&mut self, snapshot: &Snapshot, keeps_dead: bool) -> Loaded {
        for db in 0..self.dbs.len() {
            self.tell_watchers_of_database(db, None);
            self.dbs[db] = Db::default();
        }
        let (mut loaded, now_ms) = (Loaded::default(), self.now_ms());
        for (index, saved) in snapshot.dbs.iter().enumerate().filter(|(_, saved)| !saved.main.is_empty()) {
            self.reach_db(index);
            self.dbs[index].main.resize(saved.main.len());
            self.dbs[index].expires.resize(saved.expires.len());
            for entry in saved.main.ids().map(|id| saved.entry(id)) {
                self.meter.count(LOAD_KEY_WORK);
                if entry.is_dead(now_ms) && !keeps_dead {
                    loaded.skipped_as_dead += 1;
                    continue;
                }
                let mut copy = Entry::new(entry.name.clone(), self.reencoded(entry.value()), 0, self.now_us);
                copy.bits = self.restored_bits(entry.bits, snapshot);
                let (db, hash) = (&mut self.dbs[index], self.hash_seed.hash(&entry.name) as u32);
                let id = db.insert(copy, hash, u64::MAX, &mut self.meter);
                if let Some(deadline_ms) = entry.deadline_ms() {
                    db.set_deadline(id, deadline_ms, now_ms, u64::MAX, &mut self.meter);
                }
                db.entries[id].truth = entry.truth;
                loaded.keys += 1;
            }
        }
        self.pages.note(self.used_memory());
        loaded
    }

    /// A file holds how long a key had been idle, not since when, so the time spent on disk does not count.
    fn restored_bits(&self, bits: u32, snapshot: &Snapshot) -> u32 {
        let (then_ms, now_ms) = (snapshot.wall_ms, self.now_ms());
        match (snapshot.stores_counters, self.config.maxmemory_policy.is_lfu()) {
            (Some(true), true) => {
                let counter = lfu::Field::from_bits(bits).decayed(then_ms, self.config.lfu_decay_time);
                lfu::Field { counter, ..lfu::Field::new(now_ms) }.bits()
            }
            (_, true) => lfu::Field::new(now_ms).bits(),
            (Some(false), false) => lru::clock(now_ms - i64::from(lru::idle_seconds(bits, then_ms)) * 1000),
            _ => lru::clock(now_ms),
        }
    }

    /// A loaded value takes the most compact form, whatever it had grown into.
    fn reencoded(&mut self, value: &Value) -> Value {
        let old = match value {
            Value::String(string) => {
                return Value::String(StringValue::encode(&string.bytes(), self.shares_integers()));
            }
            Value::Members(members) if members.encoding() == Encoding::Table => members,
            _ => return value.clone(),
        };
        let (config, kind) = (&self.config, old.kind());
        let (encoding, may_fit) = match kind {
            Kind::Set => (Encoding::Intset, old.len() as u64 <= config.set_max_intset_entries),
            _ => (Encoding::Listpack, kind.fits_listpack(old.len(), 0, config)),
        };
        if !may_fit {
            return value.duplicate();
        }
        let mut tools = Tools { config, meter: &mut self.meter, random: &mut self.random.commands };
        let mut new = Members::new(kind, encoding, self.hash_seed);
        for id in old.ids() {
            new.put(old[id].clone(), &mut tools);
        }
        Value::Members(Rc::new(new))
    }
}
