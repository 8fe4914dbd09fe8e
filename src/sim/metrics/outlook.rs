//! What is coming, from the kept deadline counts, and whether the present looks healthy.

use super::Series;
use crate::sim::NodeView;

pub const DEADLINE_BINS: usize = 24;
/// Fewer keys than one round of the cycle takes are no spike.
const SPIKE_KEYS: u64 = 20;
const SECOND_US: i64 = 1_000_000;
const NEARLY_FULL_PERCENT: f64 = 85.0;
const LOW_HIT_RATIO_PERCENT: f64 = 90.0;

/// The deadlines of live keys, from now to a horizon.
pub struct Outlook {
    pub horizon_us: i64,
    pub bins: [u64; DEADLINE_BINS],
    /// Keys with a deadline past the horizon.
    pub later: u64,
    /// When the middle key of the fullest bin dies, and how many that bin holds.
    pub fullest: (i64, u64),
}

impl Outlook {
    /// Whether one bin holds a quarter of all that the horizon does.
    pub fn has_spike(&self) -> bool {
        self.fullest.1 >= SPIKE_KEYS && self.fullest.1 * 4 >= self.bins.iter().sum()
    }
}

impl NodeView<'_> {
    /// How many keys have a deadline before `at_us`, dead ones included.
    pub fn deadlines_before(&self, at_us: i64) -> u64 {
        let mut keys = 0;
        for db in self.server().dbs() {
            keys += u64::from(db.dead_keys(self.server().wall_ms(at_us)));
        }
        keys
    }

    /// Looks `horizon_us` ahead, or doubles that until it takes in a tenth of the deadlines.
    pub fn outlook(&self, mut horizon_us: i64) -> Outlook {
        let (now_us, mut coming) = (self.now_us(), 0);
        let dead = self.deadlines_before(now_us);
        let within = |us: i64| self.deadlines_before(now_us + us) - dead;
        for db in self.server().dbs() {
            coming += u64::from(db.expires().len());
        }
        coming -= dead;
        // The bound is some 35 years.
        while within(horizon_us) * 10 < coming && horizon_us < 1 << 49 {
            horizon_us *= 2;
        }
        let edge_us = |bin: usize| horizon_us * bin as i64 / DEADLINE_BINS as i64;
        let (mut bins, mut fullest, mut so_far) = ([0; DEADLINE_BINS], 0, 0);
        for bin in 0..DEADLINE_BINS {
            bins[bin] = within(edge_us(bin + 1)) - so_far;
            so_far += bins[bin];
            fullest = if bins[bin] > bins[fullest] { bin } else { fullest };
        }
        let (mut early_us, mut late_us) = (edge_us(fullest), edge_us(fullest + 1));
        let middle = within(early_us) + bins[fullest] / 2;
        while late_us - early_us > 1 {
            let us = (early_us + late_us) / 2;
            *if within(us) > middle { &mut late_us } else { &mut early_us } = us;
        }
        Outlook { horizon_us, bins, later: coming - so_far, fullest: (now_us + late_us, bins[fullest]) }
    }

    /// Rules of thumb about the last second: memory over 85% of its limit, a hit ratio under 90%, any eviction, expiry
    /// at over 100 keys and three times the last minute's rate, and throughput under four fifths of the last minute's.
    pub fn health_flags(&self) -> [bool; 5] {
        let (now, usual) = (|series| self.mean(series, SECOND_US), |series| self.mean(series, 60 * SECOND_US));
        let limit = self.server().config().maxmemory;
        [
            limit > 0 && self.server().used_memory() as f64 > NEARLY_FULL_PERCENT / 100.0 * limit as f64,
            now(Series::HitRatio) < LOW_HIT_RATIO_PERCENT / 100.0,
            now(Series::Evicted) > 0.0,
            now(Series::Expired) > (3.0 * usual(Series::Expired)).max(100.0),
            // A trickle of requests varies that much by chance.
            usual(Series::Throughput) >= 100.0 && now(Series::Throughput) < 0.8 * usual(Series::Throughput),
        ]
    }
}
