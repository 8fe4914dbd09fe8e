//! Valkey's hash table: a bucket is one cache line with seven slots, and a slot points straight at a key's object.
//!
//! A chain costs an allocation for each key, and a cache miss for each link. Slots cost neither, so the table takes
//! about a third of the memory. It holds up to seven keys a bucket, where Redis's holds one. A bucket that needs an
//! eighth slot gives up its last one to point at a child bucket.
//!
//! The cursor and the stepwise rehash are the same as Redis's, so they stay in `Dict`.
//!
//! In Valkey 9.1: `hashtable.c`.

use super::Dict;
use crate::engine::basics::cost::Meter;
use crate::engine::basics::random::Random;
use crate::engine::keyspace::storage::Id;
use crate::engine::version::Buckets;

pub const SLOTS_PER_BUCKET: u32 = 7;
pub(super) const BUCKET_BYTES: u64 = 64;
pub(super) const SHRINK_AT_PERCENT: u64 = 13;
/// `maxmemory` or a child process can hold growth back until the table is this many times full.
pub(super) const FORCE_GROWTH_LOAD: u32 = 5;

/// The child buckets that so many keys need. Every bucket but the last holds only six.
pub fn children_for(keys: u32) -> u32 {
    keys.saturating_sub(SLOTS_PER_BUCKET).div_ceil(SLOTS_PER_BUCKET - 1)
}

/// The smallest array that leaves about a tenth of its slots free.
pub(super) fn buckets_for(keys: u32) -> u32 {
    (keys * 5).div_ceil(32).next_power_of_two()
}

impl Dict {
    pub fn slots_per_bucket(&self) -> u32 {
        if self.kind == Buckets::Slots { SLOTS_PER_BUCKET } else { 1 }
    }

    /// `hashtableSampleEntries`: walks whole buckets from a random one until it has enough, so it is never short.
    #[inline(never)]
    pub(super) fn sample_buckets(&self, wanted: u32, found: &mut Vec<Id>, random: &mut Random, meter: &mut Meter) {
        let (mut cursor, mut seen) = (u64::from(random.below(self.array_len(0).max(self.array_len(1)))), 0);
        while seen < wanted {
            cursor = self.scan(cursor, |bucket| {
                meter.count(1);
                self.chain(bucket).for_each(|id| super::sample::offer(id, &mut seen, wanted, found, random));
            });
        }
    }
}
