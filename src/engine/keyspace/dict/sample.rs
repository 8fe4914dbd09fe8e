//! Picking entries at random. None of the three ways is uniform, and each is cheap for its purpose.

use super::{Bucket, Dict};
use crate::engine::basics::cost::Meter;
use crate::engine::basics::random::Random;
use crate::engine::keyspace::storage::Id;
use crate::engine::version::Buckets;

const INDEXES_PER_WANTED_ENTRY: u64 = 10;
const EMPTY_RUN_BEFORE_JUMP: u32 = 5;
const FAIR_PICK_CANDIDATES: u32 = 15;

/// Once the sample is full, the rest of a bucket competes for a place in it (reservoir sampling).
#[inline(always)]
pub(super) fn offer(id: Id, seen: &mut u32, wanted: u32, found: &mut Vec<Id>, random: &mut Random) {
    *seen += 1;
    if *seen <= wanted {
        found.push(id);
    } else if let Some(kept) = found.get_mut(random.below(*seen) as usize) {
        *kept = id;
    }
}

impl Dict {
    /// A random non-empty bucket, then a random entry of its chain. Entries in long chains come up less often.
    pub fn random_entry(&mut self, random: &mut Random, meter: &mut Meter) -> Option<Id> {
        if self.is_empty() {
            return None;
        }
        self.rehash(1, meter);
        let first = self.rehash_index().unwrap_or(0);
        loop {
            meter.count(1);
            let slot = first + random.below(self.slots() - first);
            let bucket = match slot.checked_sub(self.array_len(0)) {
                Some(index) => Bucket { array: 1, index },
                None => Bucket { array: 0, index: slot },
            };
            let chain_len = self.chain_len(bucket);
            if chain_len > 0 {
                return self.chain(bucket).nth(random.below(chain_len) as usize);
            }
        }
    }

    /// Up to `wanted` entries from neighbouring buckets, starting at a random one. It may find fewer, or repeat some.
    pub fn some_entries(&mut self, wanted: u32, found: &mut Vec<Id>, random: &mut Random, meter: &mut Meter) {
        found.clear();
        let wanted = wanted.min(self.len());
        if wanted == 0 {
            return;
        }
        if self.kind == Buckets::Slots {
            return self.sample_buckets(wanted, found, random, meter);
        }
        if self.is_rehashing() {
            (0..wanted).for_each(|_| self.rehash(1, meter));
        }
        let span = self.array_len(0).max(self.array_len(1));
        let moved_below = self.rehash_index().unwrap_or(0);
        let mut index = random.below(span);
        let (mut seen, mut empty_run) = (0, 0);
        for _ in 0..u64::from(wanted) * INDEXES_PER_WANTED_ENTRY {
            meter.count(1);
            if index < moved_below && index >= self.array_len(1) {
                index = moved_below;
            }
            for array in 0..2 {
                if index >= self.array_len(array) || (array == 0 && index < moved_below) {
                    continue;
                }
                let seen_before = seen;
                self.chain(Bucket { array, index }).for_each(|id| offer(id, &mut seen, wanted, found, random));
                if seen >= wanted {
                    return;
                }
                empty_run = if seen > seen_before { 0 } else { empty_run + 1 };
                if empty_run >= EMPTY_RUN_BEFORE_JUMP && empty_run > wanted {
                    index = random.below(span);
                    empty_run = 0;
                }
            }
            index = (index + 1) & (span - 1);
        }
    }

    /// One of a handful of neighbours, which evens out the chain lengths.
    pub fn fair_random_entry(&mut self, random: &mut Random, meter: &mut Meter) -> Option<Id> {
        let mut candidates = Vec::new();
        self.some_entries(FAIR_PICK_CANDIDATES, &mut candidates, random, meter);
        if candidates.is_empty() {
            return self.random_entry(random, meter);
        }
        Some(candidates[random.below(candidates.len() as u32) as usize])
    }
}
