//! The eviction pool: the 16 best victims that sampling has come across so far.
//!
//! The best of five random keys is often a poor victim. Remembering the runners-up lets every eviction profit from the
//! samples before it.
//!
//! In Redis 7.2: `evictionPoolPopulate` in `evict.c`.

use super::{Ranking, lfu, lru};
use crate::engine::basics::cost::EVICTION_SAMPLE_NS;
use crate::engine::keyspace::db::Entry;
use crate::engine::{Bytes, Server};

pub const POOL_SIZE: usize = 16;

impl Server {
    /// Scores `maxmemory-samples` keys, taken at random, and offers each to the pool. Returns how many it found.
    pub(super) fn sample_into_pool(&mut self, db: usize, ranking: Ranking) -> usize {
        self.warm_samples(db);
        let mut sample = std::mem::take(&mut self.scratch);
        let candidates = self.dbs[db].candidates_mut(self.config.maxmemory_policy);
        candidates.some_entries(self.config.maxmemory_samples, &mut sample, &mut self.random.eviction, &mut self.meter);
        let found = sample.len();
        for id in sample.drain(..) {
            self.look_at_counter(db, id);
            let entry = self.dbs[db].entry(id);
            let score = self.score(entry, ranking);
            let admitted = self.eviction.pool.offer(score, db, &entry.name);
            self.meter.charge(EVICTION_SAMPLE_NS);
            self.trace_sample(db, id, score, admitted);
        }
        self.scratch = sample;
        found
    }
}

impl Pool {
    /// Returns whether the key got in. Among equal scores, the earlier arrival stays nearer the exit.
    /// Quirk: nobody looks for the name first, so a key that is sampled twice can take two places.
    pub fn offer(&mut self, score: u64, db: usize, name: &Bytes) -> bool {
        if self.0.len() == POOL_SIZE {
            if score <= self.0[0].score {
                return false;
            }
            self.0.remove(0);
        }
        let place = self.0.partition_point(|other| other.score < score);
        self.0.insert(place, Candidate { score, db, name: name.clone() });
        true
    }

    /// Quirk: nothing updates the pool. The key may be gone, or have been read since, and go on its old score.
    pub fn take_best(&mut self) -> Option<Candidate> {
        self.0.pop()
    }

    pub fn candidates(&self) -> &[Candidate] {
        &self.0
    }
}

impl Server {
    /// The higher the score, the better the victim.
    pub(in crate::engine) fn score(&self, entry: &Entry, ranking: Ranking) -> u64 {
        let (bits, now_ms) = (self.access_bits(entry), self.now_ms());
        match ranking {
            Ranking::LongestIdle => u64::from(lru::idle_seconds(bits, now_ms, self.version())) * 1000,
            Ranking::LowestCounter => {
                u64::from(u8::MAX - lfu::Field::from_bits(bits).decayed(now_ms, self.config.decay()))
            }
            Ranking::NearestDeadline => u64::MAX - entry.deadline_ms().unwrap_or(i64::MAX) as u64,
        }
    }
}

/// In ascending order of score, so the best victim is last.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Pool(Vec<Candidate>);

/// A name and a score, not the key itself.
#[derive(Clone, Debug, PartialEq)]
pub struct Candidate {
    pub score: u64,
    pub db: usize,
    pub name: Bytes,
}
