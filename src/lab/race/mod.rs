//! The policy race: one trace of reads through every policy, at several sizes of memory.
//!
//! Each runner starts empty, writes a key after missing it, and has keys of one size that never expire. Redis's eight
//! policies run on the engine under one `maxmemory`. The exact ones count keys instead: exact LRU and LFU get as many
//! as their `allkeys` namesake ever held, and Belady as many as any policy did, so nothing can beat it.

mod cache;
mod exact;
mod trace;

pub use cache::RedisCache;
pub use exact::{Exact, ExactCache};
pub use trace::{MOST_READS, Read, Trace};

use super::Lab;
use crate::engine::evict::Policy;
use crate::engine::limits::Limit;
use crate::engine::memory::{BUCKET_BYTES, DICT_ENTRY_BYTES, EMPTY_SERVER_BYTES};
use crate::engine::random::Seed;

/// `Policy::ALL`, then the three below.
pub const RUNNERS: usize = 11;
pub const EXACT_LRU: usize = 8;
pub const EXACT_LFU: usize = 9;
pub const BELADY: usize = 10;
/// The sizes, in percent of the memory that holds every key.
pub const SIZES: [u64; 6] = [2, 5, 10, 20, 35, 50];

/// The advice is the least memory that gives this percentage of the hits that are possible at all.
const ENOUGH_PERCENT: u64 = 90;
/// A lead of less than one hit in this many reads is luck.
const READS_PER_LUCKY_HIT: u64 = 200;
/// What one of the race's keys takes besides its value: name, dict entry, object and string header.
const KEY_OVERHEAD_BYTES: u64 = 64;
const VALUE_BYTES_WITHOUT_KEYS: u64 = 100;
/// In the meter's steps.
const LINE_WORK: u64 = 200;
const EXACT_READ_WORK: u64 = 10;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Source {
    /// So many of the reads that the running streams would send next. A key has a TTL if its stream gives one.
    Streams(usize),
    /// The reads in the run's script, with their timing. A key has a TTL if the script ever gave it one.
    Script,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Score {
    pub hits: u64,
    /// The most keys that it held, or for an exact policy, could hold.
    pub keys: u64,
    /// Writes that were refused for lack of memory.
    pub refused: u64,
}

enum Runner {
    Redis(Box<RedisCache>),
    Exact(ExactCache),
}

pub struct Race {
    lab: Lab,
    pub source: Source,
    pub trace: Trace,
    lines_read: usize,
    /// The mean of the run's keys.
    pub value_bytes: usize,
    /// What all the keys take, tables included.
    pub data_bytes: u64,
    /// 1 for each key that has a TTL. Filled once the trace is whole.
    ttls: Vec<u8>,
    pub keys_with_ttl: u64,
    scores: [[Score; RUNNERS]; SIZES.len()],
    /// How many scores are final.
    heats_run: usize,
    runner: Option<Runner>,
    position: usize,
}

impl Race {
    pub fn new(lab: &Lab, source: Source) -> Self {
        let (mut trace, mut lines_read, world) = (Trace::default(), 0, lab.world());
        if let Source::Streams(reads) = source {
            world.stream_reads(reads.min(MOST_READS), &mut |stream, key, at_us| {
                let has_ttl = stream.spec.values.ttl_ms.is_some() || trace::has_deadline(world, 0, key);
                trace.push(Seed(0).hash(key), (at_us - world.now_us()).max(0), has_ttl);
            });
            lines_read = lab.script().len();
        }
        let mut bytes = 0;
        for db in world.server().dbs() {
            bytes += db.key_bytes() - u64::from(db.expires().len()) * DICT_ENTRY_BYTES;
        }
        let value_bytes = match bytes.checked_div(world.server().key_count()) {
            Some(mean) => mean.saturating_sub(KEY_OVERHEAD_BYTES).clamp(1, Limit::StringBytes.max()),
            None => VALUE_BYTES_WITHOUT_KEYS,
        };
        Self {
            lab: lab.clone(),
            source,
            trace,
            lines_read,
            value_bytes: value_bytes as usize,
            data_bytes: 0,
            ttls: Vec::new(),
            keys_with_ttl: 0,
            scores: Default::default(),
            heats_run: 0,
            runner: None,
            position: 0,
        }
    }

    /// The run that the race is about.
    pub fn lab(&self) -> &Lab {
        &self.lab
    }

    fn is_reading(&self) -> bool {
        self.lines_read < self.lab.script().len() && !self.trace.is_full()
    }

    pub fn is_over(&self) -> bool {
        !self.is_reading() && (self.possible_hits() == 0 || self.heats_run == RUNNERS * SIZES.len())
    }

    /// From 0 to 1.
    pub fn progress(&self) -> f64 {
        let heat = self.position as f64 / self.trace.reads.len().max(1) as f64;
        (self.heats_run as f64 + heat) / (RUNNERS * SIZES.len()) as f64
    }

    /// The scores at each size that every runner has finished, smallest first.
    pub fn scores(&self) -> &[[Score; RUNNERS]] {
        &self.scores[..self.heats_run / RUNNERS]
    }

    /// With room for everything, only each key's first read misses.
    pub fn possible_hits(&self) -> u64 {
        (self.trace.reads.len() - self.trace.key_count()) as u64
    }

    /// The bytes that `percent` of the data take.
    pub fn room(&self, percent: u64) -> u64 {
        self.data_bytes * percent / 100
    }

    pub fn maxmemory(&self, percent: u64) -> u64 {
        EMPTY_SERVER_BYTES + self.room(percent)
    }

    /// The index of the smallest size that is enough, if any is, and the best policy at that size or else the largest.
    /// A policy that refused a write is never advised, and a `volatile` one only if it is clearly ahead.
    pub fn advice(&self) -> (Option<usize>, Policy) {
        let mut best = Policy::AllKeysLru;
        for (size, scores) in self.scores().iter().enumerate() {
            let luck = self.trace.reads.len() as u64 / READS_PER_LUCKY_HIT;
            let merit = |policy: Policy| scores[policy as usize].hits + if policy.is_volatile() { 0 } else { luck };
            best = Policy::AllKeysLru;
            for policy in Policy::ALL {
                if policy != Policy::NoEviction && scores[policy as usize].refused == 0 && merit(policy) > merit(best) {
                    best = policy;
                }
            }
            if scores[best as usize].hits * 100 >= self.possible_hits() * ENOUGH_PERCENT {
                return (Some(size), best);
            }
        }
        (None, best)
    }

    /// Does about `work` steps.
    pub fn resume(&mut self, work: u64) {
        let mut done = 0;
        while done < work && !self.is_over() {
            done += if self.is_reading() { self.read_line() } else { self.run_read() };
        }
    }

    fn read_line(&mut self) -> u64 {
        let line = self.lab.script().lines_from(self.lines_read).next().unwrap_or_default();
        self.trace.read_line(&line, self.lab.world());
        self.lines_read += 1;
        LINE_WORK + line.len() as u64
    }

    fn cache(&self, policy: Policy, maxmemory: u64) -> RedisCache {
        let config = self.lab.world().server().config();
        RedisCache::new(self.lab.script().options(), config, policy, maxmemory, self.value_bytes)
    }

    fn weigh_keys(&mut self) {
        for key in 0..self.trace.key_count() {
            let has_ttl = self.trace.has_ttl(key);
            self.ttls.push(has_ttl.into());
            self.keys_with_ttl += u64::from(has_ttl);
        }
        for (has_ttl, keys) in [(false, self.ttls.len() as u64 - self.keys_with_ttl), (true, self.keys_with_ttl)] {
            let mut scale = self.cache(Policy::NoEviction, 0);
            scale.read(0, 0, has_ttl);
            self.data_bytes += keys * scale.server.dbs()[0].key_bytes();
        }
        for entries in [self.ttls.len() as u64, self.keys_with_ttl] {
            self.data_bytes += entries.next_power_of_two() * BUCKET_BYTES;
        }
    }

    fn next_runner(&mut self, size: usize, index: usize) -> Runner {
        if self.ttls.is_empty() {
            self.weigh_keys();
        }
        let scores = &mut self.scores[size];
        let (policy, keys) = match index {
            EXACT_LRU => (Exact::Lru, scores[Policy::AllKeysLru as usize].keys),
            EXACT_LFU => (Exact::Lfu, scores[Policy::AllKeysLfu as usize].keys),
            BELADY => (Exact::Belady, scores.iter().fold(0, |most, score| score.keys.max(most))),
            _ => return Runner::Redis(Box::new(self.cache(Policy::ALL[index], self.maxmemory(SIZES[size])))),
        };
        scores[index].keys = keys;
        Runner::Exact(ExactCache::new(policy, keys, self.ttls.len()))
    }

    fn run_read(&mut self) -> u64 {
        let (size, index) = (self.heats_run / RUNNERS, self.heats_run % RUNNERS);
        let Some(runner) = &mut self.runner else {
            self.runner = Some(self.next_runner(size, index));
            return self.ttls.len() as u64;
        };
        let (read, score) = (self.trace.reads[self.position], &mut self.scores[size][index]);
        let (is_hit, work) = match runner {
            Runner::Exact(cache) => (cache.read(read.key, self.position, read.next), EXACT_READ_WORK),
            Runner::Redis(cache) => {
                let work_before = cache.server.work();
                let is_hit = cache.read(read.key, read.at_us, self.ttls[read.key] == 1);
                (score.keys, score.refused) = (cache.most_keys, cache.refused);
                (is_hit, cache.server.work() - work_before)
            }
        };
        score.hits += u64::from(is_hit);
        self.position += 1;
        if self.position == self.trace.reads.len() {
            (self.runner, self.position, self.heats_run) = (None, 0, self.heats_run + 1);
        }
        work
    }
}
