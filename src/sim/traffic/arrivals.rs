//! When a stream's requests leave, and for which keys. Nothing that a server does reaches this.
//!
//! A request is made only when its turn comes, so a backlog of any length takes no memory.

use super::{NEVER, Pattern, StreamSpec};
use crate::engine::basics::random::Random;
use crate::engine::shortcuts::read_ahead::BATCH;

/// The microseconds in which `milli_rate` requests leave.
const RATE_SPAN_US: i64 = 1_000_000_000;

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Arrivals {
    start_us: i64,
    next_us: i64,
    /// What rounding `next_us` down left over.
    carry: i64,
    /// No request leaves after this.
    pub end_us: i64,
    left: u64,
    taken: i64,
    random: Random,
    /// The ranks of the present batch of requests, drawn together so that their keys can be read ahead.
    ranks: Vec<i64>,
}

impl Arrivals {
    /// Requests are evenly spaced. The first leaves after half a gap, so that each second holds exactly its share.
    pub fn new(spec: &StreamSpec, start_us: i64, random: Random) -> Self {
        let (end_us, left) = (spec.over_us.map_or(NEVER, |us| start_us + us), spec.up_to.unwrap_or(u64::MAX));
        let mut arrivals =
            Self { start_us, next_us: start_us, carry: 0, end_us, left, taken: 0, random, ranks: Vec::new() };
        arrivals.step(spec, RATE_SPAN_US / 2 + spec.milli_rate / 2);
        arrivals.draw_batch(spec);
        arrivals
    }

    fn step(&mut self, spec: &StreamSpec, by: i64) {
        self.carry += by;
        self.next_us += self.carry / spec.milli_rate;
        self.carry %= spec.milli_rate;
    }

    pub fn next_us(&self) -> i64 {
        if self.next_us > self.end_us || self.left == 0 { NEVER } else { self.next_us }
    }

    /// At least this many more leave by `until_us`.
    pub fn count_until(&self, spec: &StreamSpec, until_us: i64) -> u64 {
        let span_ms = (until_us.min(self.end_us) - self.next_us).max(0) as u64 / 1000;
        (span_ms.saturating_mul(spec.milli_rate as u64) / 1_000_000).min(self.left)
    }

    /// When the request that is `ahead` places after the next one leaves, were there no end.
    fn leaves_us(&self, spec: &StreamSpec, ahead: i64) -> i64 {
        let span = i128::from(self.carry) + i128::from(ahead) * i128::from(RATE_SPAN_US);
        self.next_us + (span / i128::from(spec.milli_rate)) as i64
    }

    /// Exactly how many more leave up to and including `until_us`.
    pub fn left_by(&self, spec: &StreamSpec, until_us: i64) -> u64 {
        let span = i128::from(until_us.min(self.end_us) + 1 - self.next_us) * i128::from(spec.milli_rate);
        (((span - i128::from(self.carry)).max(0) as u128).div_ceil(RATE_SPAN_US as u128) as u64).min(self.left)
    }

    /// `stride` is a power of two.
    pub fn is_next_followed(&self, stride: i64) -> bool {
        self.taken & (stride - 1) == 0
    }

    /// The followed requests that leave within `span_us` after `from_us`: each one's number, and its time.
    pub fn every(
        &self,
        spec: &StreamSpec,
        stride: i64,
        from_us: i64,
        span_us: i64,
    ) -> impl Iterator<Item = (i64, i64)> {
        let [first, end] = [from_us, from_us + span_us].map(|us| self.taken + self.left_by(spec, us) as i64);
        let numbers = ((first + stride - 1) / stride * stride..end).step_by(stride as usize);
        numbers.map(move |number| (number, self.leaves_us(spec, number - self.taken)))
    }

    /// The keys of the coming requests, once for each batch. A hot spot that moves may spoil the forecast.
    pub fn batch_ahead(&self, spec: &StreamSpec) -> Option<impl Iterator<Item = i64>> {
        let is_due = (self.taken as usize).is_multiple_of(BATCH) && self.left >= BATCH as u64;
        is_due.then(|| self.ranks.iter().map(|&rank| self.key_of(rank, spec)))
    }

    /// The number of the next request's key.
    #[inline(always)]
    pub fn take(&mut self, spec: &StreamSpec) -> i64 {
        let key = self.key_of(self.ranks[self.taken as usize % BATCH], spec);
        (self.taken, self.left) = (self.taken + 1, self.left - 1);
        self.step(spec, RATE_SPAN_US);
        if (self.taken as usize).is_multiple_of(BATCH) {
            self.draw_batch(spec);
        }
        key
    }

    fn key_of(&self, rank: i64, spec: &StreamSpec) -> i64 {
        let moves = spec.move_us.map_or(0, |us| (self.next_us - self.start_us) / us % spec.keys);
        let stays = spec.pattern == Pattern::Fresh || (moves == 0 && rank < spec.keys);
        if stays { rank } else { (rank + moves * hot_keys(spec)) % spec.keys }
    }

    #[inline(never)]
    fn draw_batch(&mut self, spec: &StreamSpec) {
        let (keys, hot, random) = (spec.keys, hot_keys(spec), &mut self.random);
        self.ranks.clear();
        for nth in self.taken..self.taken + BATCH as i64 {
            self.ranks.push(match spec.pattern {
                Pattern::Scan | Pattern::Fresh => nth,
                Pattern::Uniform => random.between(0, keys - 1),
                Pattern::Zipf => zipf(keys as u32, random).into(),
                Pattern::Hotspot if random.between(0, 999_999) < spec.hot_share || hot == keys => {
                    random.between(0, hot - 1)
                }
                Pattern::Hotspot => random.between(hot, keys - 1),
            });
        }
    }
}

fn hot_keys(spec: &StreamSpec) -> i64 {
    spec.hot_keys.unwrap_or(spec.keys / 10).max(1).min(spec.keys)
}

/// Exact, and in whole numbers. Picking a doubling and then a rank within it gives the rank a weight of 1/first, and
/// keeping it with a chance of first/rank makes that 1/rank.
fn zipf(keys: u32, random: &mut Random) -> u32 {
    loop {
        let first = 1 << random.below(keys.ilog2() + 1);
        let rank = first + random.below(first);
        if rank <= keys && random.below(rank) < first {
            return rank - 1;
        }
    }
}
