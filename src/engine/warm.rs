//! Reading memory just before it is needed. Ours, not Redis's: it changes nothing, and counts as no work.
//!
//! Finding a key in a big table is three cache misses in a row, each waiting for the last: bucket, link and entry.
//! Taking the same step for many keys at once lets the processor wait for them all together.

use super::Server;
use super::db::Db;
use super::dict::Dict;
use super::storage::Id;
use std::hint::black_box;

/// How many keys are read ahead at a time.
pub const BATCH: usize = 32;
const BUCKETS_PER_SAMPLE: usize = 8;
/// Not four, because some of the draws go on other things.
const SAMPLES_PER_BATCH: u64 = 3;
/// Fewer keys stay in the cache by themselves.
const WORTH_IT_FROM_KEYS: u32 = 16_384;

impl Dict {
    #[inline(always)]
    pub(super) fn outgrows_cache(&self) -> bool {
        // An embedded figure rarely has that many, and cannot spare the bytes for this code.
        cfg!(feature = "web") && self.len() >= WORTH_IT_FROM_KEYS
    }
}

impl Db {
    /// Before the entries in these buckets are read. There may be up to `BATCH`.
    #[inline]
    pub(super) fn warm_buckets(&self, dict: &Dict, buckets: impl Iterator<Item = u32>) {
        if dict.outgrows_cache() {
            let mut indexes = [0; BATCH];
            let count = indexes.iter_mut().zip(buckets).map(|(place, index)| *place = index).count();
            dict.warm(&indexes[..count], &mut [0; BATCH], &mut |ids| self.warm_entries(ids));
        }
    }

    /// Before these entries are read whole, or written.
    fn warm_entries(&self, ids: &[Id]) {
        black_box(ids.iter().fold(0, |sum, &id| {
            let (entry, holders) = (self.entry(id), self.entries.holders(id));
            sum ^ entry.truth.last_used_us
                ^ i64::from(entry.value().shared_integer().is_some())
                ^ entry.deadline_ms().unwrap_or(0)
                ^ holders as i64
        }));
    }

    /// Before a round of the cycle walks on from the cursor.
    pub(super) fn warm_round(&self, now_ms: i64) {
        if !self.expires.outgrows_cache() {
            return;
        }
        let (mut places, mut count, mut cursor) = ([0; BATCH], 0, self.expire_cursor);
        while count < BATCH {
            cursor = self.expires.scan(cursor, |bucket| {
                places[count % BATCH] = bucket.index;
                count += 1;
            });
        }
        let (mut hashes, mut count) = ([0; BATCH], 0);
        self.expires.warm(&places, &mut [0; BATCH], &mut |ids| {
            self.warm_entries(ids);
            for &id in ids {
                hashes[count % BATCH] = self.expires.hash_of(id);
                count += 1;
            }
        });
        // The dead leave the main dict too.
        if self.earliest_deadline_ms() < Some(now_ms) {
            self.main.warm(&hashes[..count.min(BATCH)], &mut places, &mut |_| ());
        }
    }
}

impl Server {
    /// Before eviction samples. A sample starts at a random bucket, so the coming draws tell where the next few will.
    #[inline]
    pub(super) fn warm_samples(&self, db: usize) {
        let (db, dict) = (&self.dbs[db], self.dbs[db].candidates(self.config.maxmemory_policy));
        if !dict.outgrows_cache() || !self.stats.evicted_keys.is_multiple_of(SAMPLES_PER_BATCH) {
            return;
        }
        let (mut random, mut indexes) = (self.random.eviction.clone(), [0; BATCH]);
        for run in indexes.chunks_mut(BUCKETS_PER_SAMPLE) {
            let start = random.below(dict.array_len(0).max(dict.array_len(1)));
            run.iter_mut().zip(start..).for_each(|(place, index)| *place = index);
        }
        dict.warm(&indexes, &mut [0; BATCH], &mut |ids| {
            black_box(ids.iter().fold(0, |sum, &id| sum ^ db.entry(id).bits));
        });
    }

    /// Before commands name the next `BATCH` keys that `next_name` gives.
    #[inline]
    pub fn warm_keys(&self, db: usize, writes: bool, next_name: &mut dyn FnMut() -> super::Bytes) {
        let Some(db) = self.dbs.get(db).filter(|db| db.main.outgrows_cache()) else { return };
        let (mut hashes, mut ids) = ([0; BATCH], [0; BATCH]);
        for hash in &mut hashes {
            *hash = self.hash(&next_name());
        }
        db.main.warm(&hashes, &mut ids, &mut |_| ());
        let mut count = 0;
        for hash in hashes {
            if let Some(id) = db.main.peek(hash, |_| true) {
                ids[count] = id;
                count += 1;
            }
        }
        db.warm_entries(&ids[..count]);
        if writes {
            db.expires.warm(&hashes, &mut ids, &mut |_| ());
        }
    }
}
