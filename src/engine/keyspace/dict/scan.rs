//! Walking a dict with a cursor that survives resizing.
//!
//! The cursor counts with its bits reversed. Buckets that split or merge in a resize are then neighbours in the walk,
//! so an entry that stays for a whole pass is never missed, whatever happens to the table in between.

use super::{Bucket, Dict, END};
use crate::engine::keyspace::storage::Id;

impl Dict {
    /// Visits the buckets of one scan step and returns the next cursor, which is 0 after a full pass.
    #[inline(always)]
    pub fn scan(&self, cursor: u64, mut visit: impl FnMut(Bucket)) -> u64 {
        if self.is_empty() {
            return 0;
        }
        let mask = |array| u64::from(self.array_len(array) - 1);
        let bucket = |array, cursor: u64| Bucket { array, index: (cursor & mask(array)) as u32 };
        if !self.is_rehashing() {
            visit(bucket(0, cursor));
            return advance(cursor, mask(0));
        }
        let (small, large) = if mask(0) < mask(1) { (0, 1) } else { (1, 0) };
        visit(bucket(small, cursor));
        let mut cursor = cursor;
        loop {
            visit(bucket(large, cursor));
            cursor = advance(cursor, mask(large));
            if cursor & (mask(small) ^ mask(large)) == 0 {
                return cursor;
            }
        }
    }

    /// Takes scan steps until one finds entries, or `most_steps` are taken. Returns the next cursor and the steps.
    #[inline(always)]
    pub fn scan_to_entries(&self, mut cursor: u64, most_steps: u32, mut visit: impl FnMut(Id)) -> (u64, u32) {
        let (mut steps, mut has_found) = (1, false);
        // Most buckets are empty, and outside a rehash they can be passed in a tighter loop.
        if !self.is_rehashing() && !self.is_empty() {
            let mask = u64::from(self.array_len(0) - 1);
            while steps < most_steps && self.heads[0][(cursor & mask) as usize] == END {
                (cursor, steps) = (advance(cursor, mask), steps + 1);
            }
        }
        loop {
            cursor = self.scan(cursor, |bucket| {
                for id in self.chain(bucket) {
                    has_found = true;
                    visit(id);
                }
            });
            if has_found || steps == most_steps {
                return (cursor, steps);
            }
            steps += 1;
        }
    }
}

/// Adds 1 to the masked bits, with the carry running from the top bit down.
fn advance(cursor: u64, mask: u64) -> u64 {
    let zeros = !cursor & mask;
    if zeros == 0 {
        return 0;
    }
    let highest_zero = 1 << zeros.ilog2();
    (cursor & (highest_zero - 1)) | highest_zero
}
