//! What a pass reports to INFO, the journal and the trace, and what it blames. None of it steers the pass.

use super::{Outcome, Policy, Ranking, Squeeze};
use crate::engine::Server;
use crate::engine::keyspace::memory::{Crowding, Outside};
use crate::engine::keyspace::storage::Id;
use crate::engine::observe::journal::{Cause, What};
use crate::engine::observe::latency::Event;
use std::num::NonZeroI64;

impl Server {
    pub(super) fn skip_pass(&mut self) -> Outcome {
        self.lifetime.pass_ns = 0;
        Outcome::Fits
    }

    pub(super) fn begin_pass(&mut self, bytes_to_free: u64) {
        self.trace_pass_start();
        self.find_blame(bytes_to_free);
        if self.config.maxmemory_policy != Policy::NoEviction {
            self.cause = Cause::Eviction;
        }
    }

    pub(super) fn end_pass(&mut self, outcome: Outcome) {
        if self.config.maxmemory_policy != Policy::NoEviction {
            self.time_event(Event::EvictionCycle, self.meter.spent_ns());
        }
        self.lifetime.pass_ns = self.meter.spent_ns();
        self.trace_pass_end(outcome);
    }

    /// Counts a victim that still exists, and returns what the journal is to say of it.
    pub(super) fn note_victim(&mut self, db: usize, id: Id) -> What {
        self.trace_victim(db, id);
        self.stats.evicted_keys += 1;
        let (policy, entry) = (self.config.maxmemory_policy, self.dbs[db].entry(id));
        let score = match policy.ranking() {
            Some(ranking @ Ranking::LongestIdle) => self.score(entry, ranking) / 1000,
            Some(ranking @ Ranking::LowestCounter) => u64::from(u8::MAX) - self.score(entry, ranking),
            _ => 0,
        } as u32;
        let crowding = self.eviction.squeeze.as_mut().map(|squeeze| {
            (squeeze.evicted, squeeze.at_last_victim) = (squeeze.evicted + 1, squeeze.crowding);
            squeeze.crowding
        });
        What::Evicted { deadline_ms: entry.deadline_ms().and_then(NonZeroI64::new), policy, score, crowding }
    }

    fn find_blame(&mut self, bytes_to_free: u64) {
        // Even short arguments are worth naming when they are why a server with room to spare refuses a write.
        let arguments = self.clients.held.arguments;
        let tips_over = self.config.maxmemory_policy == Policy::NoEviction && arguments >= bytes_to_free;
        let crowding = if tips_over { Some(Crowding::new(Outside::Arguments, arguments)) } else { self.crowding() };
        self.eviction.squeeze = crowding.map(|crowding| {
            let fresh = Squeeze { crowding, at_last_victim: crowding, at_us: self.now_us, evicted: 0 };
            match self.eviction.squeeze {
                Some(earlier) if earlier.crowding.by == crowding.by && crowding.by != Outside::Arguments => {
                    Squeeze { crowding, at_us: self.now_us, ..earlier }
                }
                _ => fresh,
            }
        });
    }
}
