//! The keys that were given a TTL on a writable replica. Redis keeps them in a dict of their own, and draws from it.
//!
//! It is no part of the modelled memory, and only a draw takes modelled time.

use crate::engine::Bytes;
use crate::engine::basics::cost::Meter;
use crate::engine::basics::random::{Random, Seed};
use crate::engine::keyspace::dict::Dict;
use crate::engine::keyspace::storage::{Id, Slab};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct LocalTtls {
    /// Each key's database and name.
    keys: Slab<(usize, Bytes)>,
    dict: Dict,
}

fn hash(db: usize, name: &[u8]) -> u32 {
    Seed(0).hash(&[&[db as u8], name].concat()) as u32
}

impl LocalTtls {
    fn find(&self, db: usize, name: &Bytes) -> Option<Id> {
        self.dict.peek(hash(db, name), |id| self.keys[id].0 == db && self.keys[id].1 == *name)
    }

    pub fn is_empty(&self) -> bool {
        self.dict.is_empty()
    }

    pub fn add(&mut self, db: usize, name: &Bytes) {
        if self.find(db, name).is_none() {
            self.dict.step_before_insert(u64::MAX, &mut Meter::default());
            self.dict.link(self.keys.insert((db, name.clone())), hash(db, name));
        }
    }

    pub fn remove(&mut self, db: usize, name: &Bytes) {
        if let Some(id) = self.find(db, name) {
            self.dict.step_before_search(&mut Meter::default());
            self.dict.unlink(id);
            self.keys.remove(id);
        }
    }

    pub(super) fn draw(&mut self, random: &mut Random, meter: &mut Meter) -> Option<(usize, Bytes)> {
        if self.dict.should_shrink() {
            self.dict.resize(self.dict.len());
        }
        self.dict.random_entry(random, meter).map(|id| self.keys[id].clone())
    }
}
