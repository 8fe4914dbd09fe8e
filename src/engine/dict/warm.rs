//! A dict's part in reading ahead, which `engine/warm.rs` explains.

use super::{Dict, END};
use crate::engine::storage::Id;
use crate::engine::warm::BATCH;

impl Dict {
    /// Reads the chains of these hashes or bucket indexes, a link of each at a time. Returns those ids that fit `ids`.
    pub(in crate::engine) fn warm<'a>(&self, hashes: &[u32], ids: &'a mut [Id; 2 * BATCH]) -> &'a [Id] {
        let (mut count, mut read) = (0, 0);
        // No branch may wait for what is being read, so the end of a chain is stored too, and then overwritten.
        for array in 0..2 {
            for &hash in if self.entries[array] > 0 { hashes } else { &[] } {
                let head = self.heads[array][self.bucket(array, hash).index as usize];
                ids[count] = head;
                count += usize::from(head != END) & usize::from(count + 1 < ids.len());
            }
        }
        while read < count {
            let next = self.links[ids[read] as usize].next;
            ids[count] = next;
            count += usize::from(next != END) & usize::from(count + 1 < ids.len());
            read += 1;
        }
        &ids[..count]
    }

    /// Before the buckets from `index` on are read in order.
    pub(super) fn warm_run(&self, index: u32, buckets: usize) {
        if self.outgrows_cache() {
            let mut indexes = [0; BATCH];
            for (nth, place) in (0..).zip(&mut indexes[..buckets]) {
                *place = index + nth;
            }
            std::hint::black_box(self.warm(&indexes[..buckets], &mut [0; 2 * BATCH]));
        }
    }
}
