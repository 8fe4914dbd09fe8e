//! Reading ahead in a dict: many buckets, then the first link of each, then the second.

use super::read_ahead::{BATCH, CAPACITY, fetch};
use crate::engine::keyspace::dict::{Dict, END, Link};
use crate::engine::keyspace::storage::Id;

/// Few chains are longer.
const LINKS_READ: usize = 4;

/// Ids, each with the place in the list of buckets or hashes that led to it. What does not fit is left out, and merely read later.
pub(super) struct Batch {
    ids: [Id; CAPACITY],
    origins: [u32; CAPACITY],
    len: usize,
}

impl Batch {
    pub fn new() -> Self {
        Self { ids: [0; _], origins: [0; _], len: 0 }
    }

    pub fn ids(&self) -> &[Id] {
        &self.ids[..self.len.min(CAPACITY)]
    }

    pub fn origins(&self) -> &[u32] {
        &self.origins[..self.len.min(CAPACITY)]
    }

    pub fn retain(&mut self, is_wanted: impl Fn(u32) -> bool) {
        let mut count = 0;
        for at in 0..self.ids().len() {
            self.put(&mut count, is_wanted(self.origins[at]), self.ids[at], self.origins[at]);
        }
        self.len = count;
    }

    /// Without a branch, which would be mispredicted half of the time.
    fn put(&mut self, at: &mut usize, is_wanted: bool, id: Id, origin: u32) {
        (self.ids[*at % CAPACITY], self.origins[*at % CAPACITY]) = (id, origin);
        *at += usize::from(is_wanted);
    }
}

impl Dict {
    /// Reads these buckets' chains, a link of each at a time. Gives all their entries.
    pub(super) fn warm_chains(&self, indexes: &[u32], found: &mut Batch) {
        self.warm::<false>(indexes, found);
    }

    /// Reads as much as searching for these hashes will. Gives the entries that have them.
    pub(super) fn warm_searches(&self, hashes: &[u32], found: &mut Batch) {
        self.warm::<true>(hashes, found);
    }

    fn warm<const IS_SEARCH: bool>(&self, hashes: &[u32], found: &mut Batch) {
        let (mut open, mut open_count, mut found_count) = (Batch::new(), 0, 0);
        let mut places = [&END; CAPACITY];
        for array in (0..2).filter(|&array| self.entries_in(array) > 0) {
            let (heads, mask) = (self.heads(array), self.array_len(array) - 1);
            let fetched = fetch(&mut places, hashes.iter().map(|hash| &heads[(hash & mask) as usize]), |&id| id);
            for (&&id, origin) in fetched.iter().zip(0..) {
                open.put(&mut open_count, id != END, id, origin);
            }
        }
        let mut places = [&Link { next: END, hash: 0 }; CAPACITY];
        for _ in 0..LINKS_READ {
            open.len = std::mem::take(&mut open_count);
            let fetched = fetch(&mut places, open.ids().iter().map(|&id| &self.links()[id as usize]), |link| link.next);
            for (at, link) in fetched.iter().enumerate() {
                let (id, origin) = (open.ids[at], open.origins[at]);
                let is_match = IS_SEARCH && link.hash == hashes[origin as usize];
                found.put(&mut found_count, !IS_SEARCH | is_match, id, origin);
                open.put(&mut open_count, (link.next != END) & !is_match, link.next, origin);
            }
        }
        found.len = found_count;
    }

    /// Before a rehash, if there is one, moves about that many batches of buckets.
    pub(in crate::engine) fn warm_rehash(&self, batches: usize) {
        let Some(index) = self.rehash_index().filter(|_| self.outgrows_cache()) else { return };
        for first in (index..).step_by(BATCH).take(batches) {
            self.warm_chains(&std::array::from_fn::<_, BATCH, _>(|nth| first + nth as u32), &mut Batch::new());
        }
    }
}
