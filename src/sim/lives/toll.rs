//! How many keys have died in each second, of all the keys and not only the sample.

use crate::engine::observe::journal::{Change, What};

/// The lengths that a bin can have. Each is a multiple of the one before, so that bins can be joined exactly.
pub const SPANS_MS: [i64; 12] =
    [1000, 2000, 10_000, 30_000, 60_000, 300_000, 1_800_000, 3_600_000, 21_600_000, DAY_MS, 30 * DAY_MS, 360 * DAY_MS];
const DAY_MS: i64 = 86_400_000;
const BINS_KEPT: usize = 1024;

#[derive(Clone, Debug, PartialEq)]
pub struct Toll {
    /// Where the first bin starts.
    pub start_ms: i64,
    level: usize,
    /// By database and number, with the keys that expired, at their deadlines, and those that were evicted.
    bins: Vec<((usize, i64), [u64; 2])>,
    /// The latest change that was not an expiry. From then on, it has been known when each key would die.
    pub settled_us: i64,
}

impl Toll {
    pub(super) fn new(start_ms: i64) -> Self {
        Self { start_ms, level: 0, bins: Vec::new(), settled_us: 0 }
    }

    /// The finest that it can still tell.
    pub fn span_ms(&self) -> i64 {
        SPANS_MS[self.level]
    }

    fn number(&self, at_ms: i64) -> i64 {
        at_ms.saturating_sub(self.start_ms).div_euclid(self.span_ms())
    }

    /// The keys that have been deleted as expired, and as evicted, between two edges of bins.
    pub fn between(&self, db: usize, from_ms: i64, to_ms: i64) -> [u64; 2] {
        let [first, end] = [from_ms, to_ms].map(|ms| self.bins.partition_point(|bin| bin.0 < (db, self.number(ms))));
        self.bins[first..end].iter().fold([0; 2], |sum, (_, keys)| [sum[0] + keys[0], sum[1] + keys[1]])
    }

    #[inline(always)]
    pub(super) fn record(&mut self, change: &Change) {
        match change.what {
            What::Expired { deadline_ms } | What::Skipped { deadline_ms } => {
                return self.add(change.db, deadline_ms, 0);
            }
            What::Evicted { .. } => self.add(change.db, change.at_us / 1000, 1),
            _ => {}
        }
        self.settled_us = change.at_us;
    }

    fn add(&mut self, db: usize, at_ms: i64, kind: usize) {
        let place = (db, self.number(at_ms));
        let index = self.bins.binary_search_by_key(&place, |bin| bin.0).unwrap_or_else(|index| {
            self.bins.insert(index, (place, [0; 2]));
            index
        });
        self.bins[index].1[kind] += 1;
        if self.bins.len() > BINS_KEPT && self.level + 1 < SPANS_MS.len() {
            self.widen();
        }
    }

    fn widen(&mut self) {
        let factor = SPANS_MS[self.level + 1] / self.span_ms();
        self.level += 1;
        self.bins.iter_mut().for_each(|((_, number), _)| *number = number.div_euclid(factor));
        self.bins.dedup_by(|(place, keys), (kept_place, kept)| {
            let is_same = place == kept_place;
            if is_same {
                *kept = [kept[0] + keys[0], kept[1] + keys[1]];
            }
            is_same
        });
    }
}
