//! A count for each of some keys. It is bookkeeping, and no part of a server's modelled memory or time.

use crate::engine::Bytes;
use crate::engine::basics::cost::Meter;
use crate::engine::basics::random::{Random, Seed};
use crate::engine::keyspace::db::{Db, Entry};
use crate::engine::keyspace::storage::Id;
use crate::engine::keyspace::value::Value;

/// Each entry's name is a database's number and a key's name, and its bits are the count.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct KeyCounts(Db);

impl KeyCounts {
    fn find(&self, db: usize, key: &[u8]) -> Result<Id, (Bytes, u32)> {
        let name = [&[db as u8], key].concat();
        let hash = Seed(0).hash(&name) as u32;
        let name = Bytes::from(name);
        self.0.peek(&name, hash).ok_or((name, hash))
    }

    pub fn is_empty(&self) -> bool {
        self.0.main.is_empty()
    }

    pub fn has(&self, db: usize, key: &[u8]) -> bool {
        !self.is_empty() && self.find(db, key).is_ok()
    }

    pub fn add(&mut self, db: usize, key: &[u8]) {
        match self.find(db, key) {
            Ok(id) => self.0.entries[id].bits = self.0.entries[id].bits.saturating_add(1),
            Err((name, hash)) => {
                self.0.insert(Entry::new(name, Value::default(), 1, 0), hash, u64::MAX, &mut Meter::default());
            }
        }
    }

    pub fn subtract(&mut self, db: usize, key: &[u8], count: u32) {
        let Ok(id) = self.find(db, key) else { return };
        self.0.entries[id].bits = self.0.entries[id].bits.saturating_sub(count);
        if self.0.entries[id].bits == 0 {
            self.0.remove(id, &mut Meter::default());
        }
    }

    pub fn for_each(&self, visit: &mut dyn FnMut(usize, &[u8])) {
        for id in self.0.main.ids() {
            let name = &self.0.entry(id).name;
            visit(name[0].into(), &name[1..]);
        }
    }

    pub(in crate::engine) fn draw(&mut self, random: &mut Random, meter: &mut Meter) -> Option<(usize, Bytes)> {
        if self.0.main.should_shrink() {
            self.0.main.resize(self.0.main.len());
        }
        let id = self.0.main.random_entry(random, meter)?;
        let (db, key) = self.0.entry(id).name.split_first()?;
        Some((usize::from(*db), Bytes::new(key)))
    }

    pub fn real_bytes(&self) -> u64 {
        self.0.real_bytes()
    }
}
