//! How big a table is, and when it changes size, for each way of keeping a bucket.

use super::slots::{self, SLOTS_PER_BUCKET};
use crate::engine::keyspace::allocation::{BUCKET_BYTES, DICT_ENTRY_BYTES};
use crate::engine::version::Buckets;

pub(super) const SMALLEST_ARRAY: u32 = 4;
/// An entry that has no value, only a key and a link.
const BARE_ENTRY_BYTES: u64 = 16;
/// Entries per bucket beyond which a dict grows even if that takes memory past `maxmemory`.
const FORCE_GROWTH_LOAD: f64 = 1.618;

impl Buckets {
    pub fn bucket_bytes(self) -> u64 {
        if self == Self::Slots { slots::BUCKET_BYTES } else { BUCKET_BYTES }
    }

    /// How many entries a bucket stands for when the table is full.
    pub fn capacity(self) -> u32 {
        if self == Self::Slots { SLOTS_PER_BUCKET } else { 1 }
    }

    /// What one more entry allocates in a bucket that has `others`. A plain chain need not be counted.
    #[inline(always)]
    pub(super) fn bytes_to_add(self, others: impl FnOnce() -> u32) -> u64 {
        match self {
            Self::Chains => DICT_ENTRY_BYTES,
            Self::BareChains => BARE_ENTRY_BYTES * u64::from(others() > 0),
            Self::Slots => {
                let others = others();
                slots::BUCKET_BYTES * u64::from(slots::children_for(others + 1) - slots::children_for(others))
            }
        }
    }

    /// The same on average, in a table that is three quarters full.
    pub fn typical_entry_bytes(self) -> u64 {
        match self {
            Self::Chains => DICT_ENTRY_BYTES,
            Self::BareChains => BARE_ENTRY_BYTES * 3 / 10,
            Self::Slots => 2,
        }
    }

    /// The array that a resize chooses for so many entries.
    pub fn buckets_for(self, entries: u32) -> u32 {
        if self == Self::Slots { slots::buckets_for(entries) } else { entries.max(SMALLEST_ARRAY).next_power_of_two() }
    }

    /// The array of a table that has grown to so many entries.
    pub fn buckets_grown_to(self, entries: u64) -> u64 {
        entries.div_ceil(self.capacity().into()).next_power_of_two().max(self.buckets_for(0).into())
    }

    /// About what a table of so many takes beyond what `Db::key_bytes` counts.
    pub fn typical_table_bytes(self, entries: u64) -> u64 {
        match self {
            _ if entries == 0 => 0,
            Self::Chains => entries.next_power_of_two() * BUCKET_BYTES,
            _ => self.buckets_grown_to(entries) * self.bucket_bytes(),
        }
    }

    pub(super) fn must_grow(self, entries: u32, buckets: u32) -> bool {
        match self {
            Self::Slots => entries >= buckets * SLOTS_PER_BUCKET * slots::FORCE_GROWTH_LOAD,
            _ => f64::from(entries) / f64::from(buckets) > FORCE_GROWTH_LOAD,
        }
    }

    pub(super) fn is_too_empty(self, entries: u64, buckets: u32) -> bool {
        let room = u64::from(buckets) * u64::from(self.capacity());
        buckets > self.buckets_for(0)
            && match self {
                Self::Chains => entries * 10 < room,
                Self::BareChains => entries * 8 <= room,
                Self::Slots => entries * 100 <= room * slots::SHRINK_AT_PERCENT,
            }
    }

    /// Redis 7.2 leaves shrinking to cron.
    pub(super) fn shrinks_on_delete(self) -> bool {
        self != Self::Chains
    }
}
