//! A count for each of some keys. It is bookkeeping, and no part of a server's modelled memory or time.

use crate::engine::Bytes;
use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::rc::Rc;

/// About what a key takes in this process, besides its name.
const REAL_BYTES_PER_KEY: u64 = 100;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct KeyCounts {
    /// By database and name. Checkpoints share it until it changes.
    counts: Rc<BTreeMap<(usize, Bytes), u32>>,
    name_bytes: u64,
}

impl KeyCounts {
    pub fn is_empty(&self) -> bool {
        self.counts.is_empty()
    }

    pub fn has(&self, db: usize, key: &[u8]) -> bool {
        self.counts.contains_key(&(db, Bytes::new(key)))
    }

    pub fn add(&mut self, db: usize, key: &Bytes) {
        let count = Rc::make_mut(&mut self.counts).entry((db, key.clone())).or_insert_with(|| {
            self.name_bytes += key.len() as u64;
            0
        });
        *count = count.saturating_add(1);
    }

    pub fn subtract(&mut self, db: usize, key: &Bytes) {
        let Entry::Occupied(mut count) = Rc::make_mut(&mut self.counts).entry((db, key.clone())) else { return };
        *count.get_mut() -= 1;
        if *count.get() == 0 {
            count.remove();
            self.name_bytes -= key.len() as u64;
        }
    }

    pub fn keys(&self) -> impl Iterator<Item = &(usize, Bytes)> {
        self.counts.keys()
    }

    pub fn real_bytes(&self) -> u64 {
        self.name_bytes + self.counts.len() as u64 * REAL_BYTES_PER_KEY
    }
}
