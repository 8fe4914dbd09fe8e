//! A dict's part in reading ahead, which `engine/warm.rs` explains.
//!
//! Nothing here may branch on what it is waiting for, or the waits would come one after another again.

use super::{Dict, END};
use crate::engine::storage::Id;
use crate::engine::warm::BATCH;

/// Few chains are longer.
const LINKS_READ: usize = 4;
const CAPACITY: usize = 2 * BATCH;

/// Ids with their hashes. What does not fit is left out, and merely read later.
pub(in crate::engine) struct Batch {
    items: [(Id, u32); CAPACITY + 1],
    len: usize,
}

impl Batch {
    pub fn new() -> Self {
        Self { items: [(0, 0); _], len: 0 }
    }

    #[inline(always)]
    fn push_if(&mut self, is_wanted: bool, id: Id, hash: u32) {
        self.items[self.len.min(CAPACITY)] = (id, hash);
        self.len += usize::from(is_wanted);
    }

    pub fn items(&self) -> &[(Id, u32)] {
        &self.items[..self.len.min(CAPACITY)]
    }
}

impl Dict {
    /// Reads these buckets' chains, a link of each at a time. Gives all their entries.
    pub(in crate::engine) fn warm_chains(&self, indexes: &[u32], found: &mut Batch) {
        self.warm::<false>(indexes, found);
    }

    /// Reads as much as searching for these hashes will. Gives the entries that have them.
    pub(in crate::engine) fn warm_searches(&self, hashes: &[u32], found: &mut Batch) {
        self.warm::<true>(hashes, found);
    }

    #[inline(never)]
    fn warm<const IS_SEARCH: bool>(&self, hashes: &[u32], found: &mut Batch) {
        let mut open = Batch::new();
        for array in (0..2).filter(|&array| self.entries[array] > 0) {
            let (heads, mask) = (&self.heads[array], self.array_len(array) - 1);
            for &hash in hashes {
                let id = heads[(hash & mask) as usize];
                open.push_if(id != END, id, hash);
            }
        }
        for _ in 0..LINKS_READ {
            let count = open.items().len();
            open.len = 0;
            for at in 0..count {
                let (id, hash) = open.items[at];
                let link = self.links[id as usize];
                let is_match = link.hash == hash;
                found.push_if(!IS_SEARCH | is_match, id, link.hash);
                open.push_if((link.next != END) & !(IS_SEARCH & is_match), link.next, hash);
            }
        }
        std::hint::black_box(found);
    }

    /// Before a rehash moves a batch of buckets from `index` on.
    #[inline(never)]
    pub(super) fn warm_run(&self, index: u32) {
        if self.outgrows_cache() {
            self.warm_chains(&std::array::from_fn::<_, BATCH, _>(|nth| index + nth as u32), &mut Batch::new());
        }
    }
}
