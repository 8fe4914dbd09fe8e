//! Where the LFU counters of many keys lie after the same number of reads.

use crate::engine::basics::random::Seed;
use crate::engine::evict::lfu::{INITIAL_COUNTER, odds};

const KEYS: usize = 400;

/// The reads by which a few (5%), half, and nearly all (95%) of the keys have reached a counter value.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Level {
    pub counter: u8,
    pub few: u64,
    pub half: u64,
    pub nearly_all: u64,
}

/// One level for each value above the initial one, without decay.
#[derive(Clone, Debug, PartialEq)]
pub struct Band(pub Vec<Level>);

impl Band {
    pub fn new(log_factor: u32) -> Self {
        let mut random = Seed(0).generator("band");
        let mut reads = [0u64; KEYS];
        let mut level = |from: u8| {
            let miss = 1.0 - 1.0 / odds(from, log_factor) as f64;
            for reads in &mut reads {
                // The wait for a successful roll is geometric, so one draw stands for all the rolls in it.
                *reads += 1 + ((1.0 - random.unit()).ln() / miss.ln()) as u64;
            }
            reads.sort_unstable();
            Level {
                counter: from + 1,
                few: reads[KEYS / 20],
                half: reads[KEYS / 2],
                nearly_all: reads[KEYS - KEYS / 20],
            }
        };
        Self((INITIAL_COUNTER..u8::MAX).map(&mut level).collect())
    }

    /// The lowest and highest counter of the middle 90% of keys.
    pub fn range_after(&self, reads: u64) -> (u8, u8) {
        let reached = |needs: fn(&Level) -> u64| {
            self.0
                .iter()
                .take_while(|level| needs(level) <= reads)
                .last()
                .map_or(INITIAL_COUNTER, |level| level.counter)
        };
        (reached(|level| level.nearly_all), reached(|level| level.few))
    }
}
