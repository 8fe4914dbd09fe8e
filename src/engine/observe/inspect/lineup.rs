//! Eviction's candidates in the order that an exact policy would take them.

use crate::engine::Server;
use crate::engine::evict::Ranking;
use crate::engine::keyspace::dict::Bucket;
use crate::engine::keyspace::storage::Id;

/// With more candidates than this, the line-up is a sample of about this many.
const EXACT_UP_TO_KEYS: u64 = 10_000;

/// A key's true merit as a victim. Greater is better, comparing `merit` and then `tie_break`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Standing {
    /// Microseconds idle, or minus the counter, or minus the milliseconds left.
    pub merit: i64,
    /// Among equal counters, minus the real touches.
    pub tie_break: i64,
    pub db: usize,
    pub id: Id,
}

#[derive(Clone, Debug, Default)]
pub struct Lineup {
    /// Best victim last.
    pub standings: Vec<Standing>,
    pub population: u64,
    pub(in crate::engine) buckets_read: u64,
}

impl Standing {
    pub fn is_better_victim_than(&self, other: &Self) -> bool {
        (self.merit, self.tie_break) > (other.merit, other.tie_break)
    }
}

impl Lineup {
    pub fn is_sample(&self) -> bool {
        self.population > EXACT_UP_TO_KEYS
    }

    /// How many keys `count` places in the line-up stand for.
    pub fn scale(&self, count: usize) -> u64 {
        count as u64 * self.population / self.standings.len().max(1) as u64
    }
}

impl Server {
    /// Policies that rank nothing are judged by idle time.
    pub fn standing(&self, db: usize, id: Id) -> Standing {
        let entry = self.dbs[db].entry(id);
        let (merit, tie_break) = match self.config.maxmemory_policy.ranking() {
            Some(ranking @ Ranking::LowestCounter) => {
                (self.score(entry, ranking) as i64 - i64::from(u8::MAX), -i64::from(entry.truth.touches))
            }
            Some(Ranking::NearestDeadline) => (self.now_ms() - entry.deadline_ms().unwrap_or(i64::MAX), 0),
            Some(Ranking::LongestIdle) | None => (self.now_us - entry.truth.last_used_us, 0),
        };
        Standing { merit, tie_break, db, id }
    }

    pub fn lineup(&self) -> Lineup {
        let policy = self.config.maxmemory_policy;
        let population: u64 = self.dbs.iter().map(|db| u64::from(db.candidates(policy).len())).sum();
        // The hash has already shuffled the keys, so every nth bucket is a fair sample.
        let stride = population.div_ceil(EXACT_UP_TO_KEYS).max(1) as usize;
        let (mut standings, mut buckets_read) = (Vec::new(), 0);
        for (db, dict) in self.dbs.iter().map(|db| db.candidates(policy)).enumerate() {
            for array in (0..2).filter(|&array| dict.entries_in(array) > 0) {
                let ids =
                    (0..dict.array_len(array)).step_by(stride).flat_map(|index| dict.chain(Bucket { array, index }));
                // Listing them first lets the entries' cache misses overlap.
                standings.extend(ids.map(|id| Standing { merit: 0, tie_break: 0, db, id }));
                buckets_read += u64::from(dict.array_len(array)) / stride as u64;
            }
        }
        for standing in &mut standings {
            *standing = self.standing(standing.db, standing.id);
        }
        standings.sort_unstable();
        Lineup { standings, population, buckets_read }
    }
}
