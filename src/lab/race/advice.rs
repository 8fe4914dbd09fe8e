//! Which policy and how much memory a race supports, or why it supports none.

use super::trace::Trace;
use super::{Race, SIZES, Score};
use crate::engine::evict::Policy;
use crate::lab::duration::SECOND;

/// With fewer reads, chance alone moves a hit ratio by more than three points.
pub const FEWEST_READS: u64 = 1000;
/// Redis times a key's last use in whole seconds, so in less than this its LRU has little to go by.
pub const SHORTEST_US: i64 = 10 * SECOND;
/// The advice is the least memory that gives this percentage of the hits that are possible at all.
const ENOUGH_PERCENT: u64 = 90;
/// A lead of less than one hit in this many reads is not worth a change of policy.
const READS_PER_SMALL_LEAD: u64 = 200;
/// Data that grows by less than this percentage in a trace's last quarter has stopped growing.
const STEADY_PERCENT: u64 = 5;
/// An earlier one is advised unless a later one is clearly ahead.
const PREFERRED: [Policy; 7] = [
    Policy::AllKeysLru,
    Policy::AllKeysLfu,
    Policy::AllKeysRandom,
    Policy::VolatileLru,
    Policy::VolatileLfu,
    Policy::VolatileTtl,
    Policy::VolatileRandom,
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Advice {
    pub policy: Policy,
    /// The index of the smallest of `SIZES` that is enough. If none is, the policy is the best at the largest.
    pub size: Option<usize>,
}

/// Why a trace is too short for advice.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Doubt {
    FewReads,
    /// This share of the hits in its last quarter were the first on their key.
    KeysStillAppear {
        percent: u64,
    },
    Brief,
}

/// A longer trace would name more keys, so any share of the keys seen so far would be too little memory.
fn keys_still_appear(trace: &Trace) -> Option<Doubt> {
    let (earlier, last) = (trace.tallies[trace.tallies.len() * 3 / 4], trace.tallies.last()?);
    let is_growing = last.peak_bytes * 100 > earlier.peak_bytes * (100 + STEADY_PERCENT);
    // Keys that come and go all the time are no sign of that, but ones that were there all along are.
    let first_hits = match is_growing {
        true => last.first_hits - earlier.first_hits,
        false => last.first_inferred_hits - earlier.first_inferred_hits,
    };
    let percent = (100 * first_hits).checked_div(last.hits - earlier.hits)?;
    (percent > 100 - ENOUGH_PERCENT).then_some(Doubt::KeysStillAppear { percent })
}

impl Race {
    pub fn doubt(&self) -> Option<Doubt> {
        let trace = self.trace();
        if trace.reads() < FEWEST_READS {
            return Some(Doubt::FewReads);
        }
        // A stream goes on as it began, however fast it is.
        let is_brief = trace.span_us() < SHORTEST_US && !matches!(self.source, super::Source::Streams(_));
        keys_still_appear(trace).or(is_brief.then_some(Doubt::Brief))
    }

    /// None until the race is over, and if there is any doubt.
    pub fn advice(&self) -> Option<Advice> {
        if self.scores().len() < SIZES.len() || self.doubt().is_some() {
            return None;
        }
        let is_enough = |scores: &[Score]| {
            scores[self.best(scores) as usize].hits * 100 >= self.trace().possible_hits() * ENOUGH_PERCENT
        };
        let size = self.scores().iter().position(|scores| is_enough(scores));
        Some(Advice { policy: self.best(&self.scores()[size.unwrap_or(SIZES.len() - 1)]), size })
    }

    /// The best policy for each way of ranking keys, over the sizes run so far. The advised one is first, and then the better.
    pub fn standings(&self) -> Vec<Policy> {
        let total = |policy: Policy| self.scores().iter().map(|scores| scores[policy as usize].hits).sum::<u64>();
        let (advised, lead) =
            (self.advice().map(|advice| advice.policy), self.clear_lead() * self.scores().len() as u64);
        let mut policies: Vec<Policy> = advised.into_iter().collect();
        for next in PREFERRED {
            match policies.iter_mut().find(|policy| policy.ranking() == next.ranking()) {
                Some(twin) if Some(*twin) != advised && total(next) > total(*twin) + lead => *twin = next,
                None if next != Policy::VolatileTtl || self.trace().keys_with_ttl > 0 => policies.push(next),
                _ => {}
            }
        }
        policies.sort_by_key(|&policy| (Some(policy) != advised, std::cmp::Reverse(total(policy))));
        policies
    }

    /// Another seed moves a count of hits by up to about the square root of the reads.
    pub fn clear_lead(&self) -> u64 {
        let reads = self.trace().reads();
        reads.isqrt().max(reads / READS_PER_SMALL_LEAD)
    }

    /// Never one that refused a write, unless all did.
    fn best(&self, scores: &[Score]) -> Policy {
        let clear_lead = self.clear_lead();
        let hits = |policy: Policy| scores[policy as usize].hits;
        let sound = PREFERRED.into_iter().filter(|&policy| scores[policy as usize].refused == 0);
        sound
            .reduce(|best, next| if hits(next) > hits(best) + clear_lead { next } else { best })
            .unwrap_or(PREFERRED[0])
    }
}
