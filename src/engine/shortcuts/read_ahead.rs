//! Reading memory just before it is needed. It changes nothing, and counts as no work.
//!
//! Finding a key in a big table is three cache misses in a row, each waiting for the last: bucket, link and entry.
//! Taking the same step for many keys at once lets the processor wait for them all together.

use super::chains::Batch;
use crate::engine::keyspace::db::{Db, Entry};
use crate::engine::keyspace::dict::Dict;
use crate::engine::{Bytes, Server};
use std::array::from_fn;
use std::hint::black_box;

/// How many keys or buckets are read ahead at a time.
pub const BATCH: usize = 256;
/// Room for that many buckets of both arrays, and for the entries in them.
pub(super) const CAPACITY: usize = 2 * BATCH;
const BUCKETS_PER_SAMPLE: usize = 10;
/// Fewer than a batch has draws, because some of the draws go on other things.
const SAMPLES_PER_BATCH: u64 = 34;
/// Hashing a longer name twice costs more than its misses.
const LONGEST_NAME: usize = 128;
/// A write takes a few rehash steps, and each passes a bucket or two.
const REHASH_BATCHES_PER_KEY_BATCH: usize = 4;
/// Fewer keys stay in the cache by themselves.
const WORTH_IT_FROM_KEYS: u32 = 16_384;

/// Brings `items` into the cache, as many as there are `places` for. The processor can only wait for the loads among its
/// next hundred or so instructions, so the addresses are all worked out first.
pub(super) fn fetch<'a, 'b, T>(
    places: &'b mut [&'a T; CAPACITY],
    items: impl Iterator<Item = &'a T>,
    read: impl Fn(&T) -> u32,
) -> &'b [&'a T] {
    let count = places.iter_mut().zip(items).map(|(place, item)| *place = item).count();
    let places = black_box(&places[..count]);
    black_box(places.iter().fold(0, |sum, item| sum ^ read(item)));
    places
}

/// A word from its start, its middle and its end.
fn read_each_line(entry: &Entry) -> u32 {
    entry.truth.ttl_set_at_ms as u32 ^ entry.bits ^ entry.deadline_ms().unwrap_or(i64::MIN) as u32
}

impl Dict {
    pub(super) fn outgrows_cache(&self) -> bool {
        self.len() >= WORTH_IT_FROM_KEYS
    }

    fn larger_array_len(&self) -> u32 {
        self.array_len(0).max(self.array_len(1))
    }
}

impl Db {
    /// Before the entries in the first `BATCH` of these buckets are read.
    pub(in crate::engine) fn warm_buckets(&self, dict: &Dict, buckets: impl Iterator<Item = u32>) {
        if dict.outgrows_cache() {
            let (mut indexes, mut found) = ([0; BATCH], Batch::new());
            let count = indexes.iter_mut().zip(buckets).map(|(place, index)| *place = index).count();
            dict.warm_chains(&indexes[..count], &mut found);
            self.warm_entries(&found);
        }
    }

    /// Before these entries are read whole, or written.
    fn warm_entries(&self, found: &Batch) {
        let Some(&first) = found.ids().first() else { return };
        fetch(&mut [self.entry(first); CAPACITY], found.ids().iter().map(|&id| self.entry(id)), read_each_line);
        black_box(found.ids().iter().fold(0, |sum, &id| sum ^ self.entries.holders(id)));
    }

    pub(super) fn warm_walk(&self, from: u64, to: u64, now_ms: i64) {
        if self.expires.outgrows_cache() {
            let stride = self.expires.larger_array_len() / BATCH as u32;
            let first = to as u32 & (stride - 1);
            if first != from as u32 & (stride - 1) {
                self.warm_stretch(first, stride, now_ms);
            }
        }
    }

    /// The cursor counts from its top bit down, so its next `BATCH` buckets are `stride` apart.
    fn warm_stretch(&self, first: u32, stride: u32, now_ms: i64) {
        let mut found = Batch::new();
        self.expires.warm_chains(&from_fn::<_, BATCH, _>(|nth| first + nth as u32 * stride), &mut found);
        self.warm_entries(&found);
        // The dead leave the main dict too.
        if self.earliest_deadline_ms() < Some(now_ms) {
            let mut hashes = [0; CAPACITY];
            hashes.iter_mut().zip(found.ids()).for_each(|(hash, &id)| *hash = self.expires.hash_of(id));
            self.main.warm_searches(&hashes[..found.ids().len()], &mut found);
        }
    }
}

impl Server {
    /// Before the active cycle's cursor moves on between these two.
    pub(in crate::engine) fn warm_walk(&self, db: usize, from: u64, to: u64) {
        if self.takes_shortcuts() {
            self.dbs[db].warm_walk(from, to, self.now_ms());
        }
    }

    /// Before eviction samples.
    pub(in crate::engine) fn warm_samples(&self, db: usize) {
        let (db, dict) = (&self.dbs[db], self.dbs[db].candidates(self.config.maxmemory_policy));
        if self.takes_shortcuts() && dict.outgrows_cache() && self.stats.evicted_keys.is_multiple_of(SAMPLES_PER_BATCH)
        {
            self.warm_coming_samples(db, dict);
        }
    }

    /// A sample starts at a random bucket, so the coming draws tell where the next few will.
    fn warm_coming_samples(&self, db: &Db, dict: &Dict) {
        let (mut random, mut indexes, mut found) = (self.random.eviction.clone(), [0; CAPACITY], Batch::new());
        for run in indexes.chunks_mut(BUCKETS_PER_SAMPLE) {
            let start = random.below(dict.larger_array_len());
            run.iter_mut().zip(start..).for_each(|(place, index)| *place = index);
        }
        dict.warm_chains(&indexes, &mut found);
        let (mut chain_lens, mut is_sampled) = ([0u8; CAPACITY], [false; CAPACITY]);
        found.origins().iter().for_each(|&bucket| chain_lens[bucket as usize] += 1);
        let (wanted, mut start) = (self.config.maxmemory_samples, 0);
        while start + BUCKETS_PER_SAMPLE <= CAPACITY {
            let mut seen = 0;
            for bucket in start..start + BUCKETS_PER_SAMPLE {
                is_sampled[bucket] = seen < wanted;
                seen += u32::from(seen < wanted) * u32::from(chain_lens[bucket]);
            }
            // Each entry too many takes a draw, which therefore starts no sample.
            start += BUCKETS_PER_SAMPLE * (1 + seen.saturating_sub(wanted) as usize);
        }
        found.retain(|bucket| is_sampled[bucket as usize]);
        db.warm_entries(&found);
    }

    /// Before commands name these keys. Only the first `BATCH` are read.
    pub fn warm_keys(&mut self, db: usize, writes: bool, names: impl Iterator<Item = Bytes>) {
        if !self.takes_shortcuts() || !self.dbs.get(db).is_some_and(|db| db.main.outgrows_cache()) {
            return;
        }
        let (mut hashes, mut found) = ([0; BATCH], Batch::new());
        for (hash, name) in hashes.iter_mut().zip(names) {
            if name.len() > LONGEST_NAME {
                return;
            }
            *hash = self.hash(&name);
        }
        let db = &mut self.dbs[db];
        db.main.warm_rehash(REHASH_BATCHES_PER_KEY_BATCH);
        db.main.warm_searches(&hashes, &mut found);
        db.warm_entries(&found);
        db.expect(&found);
        if writes && !db.expires.is_empty() {
            db.expires.warm_rehash(REHASH_BATCHES_PER_KEY_BATCH);
            db.expires.warm_searches(&hashes, &mut found);
        }
    }
}
