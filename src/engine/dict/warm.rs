//! A dict's part in reading ahead, which `engine/warm.rs` explains.

use super::{Dict, END};
use crate::engine::storage::Id;
use crate::engine::warm::BATCH;
use std::hint::black_box;

/// Few chains are longer.
const LINKS_READ: usize = 3;

impl Dict {
    /// Reads the chains of these hashes or bucket indexes, a link of each at a time, and shows `visit` the ids at each
    /// depth. Nothing may branch on what it is waiting for, or the waits would come one after another again.
    pub(in crate::engine) fn warm(&self, hashes: &[u32], ids: &mut [Id], visit: &mut dyn FnMut(&[Id])) {
        for array in 0..2 {
            if self.entries[array] == 0 {
                continue;
            }
            let (heads, mask) = (&self.heads[array], self.array_len(array) - 1);
            let mut ids = &mut ids[..hashes.len()];
            for (id, hash) in ids.iter_mut().zip(hashes) {
                *id = heads[(hash & mask) as usize];
            }
            for _ in 0..LINKS_READ {
                let mut count = 0;
                for at in 0..ids.len() {
                    ids[count] = ids[at];
                    count += usize::from(ids[at] != END);
                }
                ids = &mut ids[..count];
                visit(ids);
                for id in ids.iter_mut() {
                    *id = self.links[*id as usize].next;
                }
            }
            black_box(ids);
        }
    }

    /// Before a batch of buckets from `index` on are read in order.
    pub(super) fn warm_run(&self, index: u32) {
        if self.outgrows_cache() {
            self.warm(&std::array::from_fn::<_, BATCH, _>(|nth| index + nth as u32), &mut [0; BATCH], &mut |_| ());
        }
    }
}
