//! What the active cycle reports to INFO, the latency monitor and the trace. None of it steers the cycle.

use super::state::{Cycle, Pace, Round, Rules, Tally};
use crate::engine::Server;
use crate::engine::keyspace::db::Db;
use crate::engine::observe::journal::Cause;
use crate::engine::observe::latency::Event;

/// A stale estimate below this prints as 0.00 and counts as zero, so that an idle server comes to rest.
const NEGLIGIBLE_STALE_SHARE: f64 = 1e-9;

/// Adds a cycle to a running estimate of the dead share, in which it counts for a twentieth.
pub(super) fn blend(estimate: f64, total: Tally) -> f64 {
    let blended = 0.05 * (f64::from(total.dead) / f64::from(total.seen.max(1))) + 0.95 * estimate;
    if blended < NEGLIGIBLE_STALE_SHARE { 0.0 } else { blended }
}

impl Server {
    pub(super) fn begin_cycle(&mut self, pace: Pace, rules: Rules) -> Cycle {
        self.cause = Cause::ExpireCycle;
        self.trace_cycle_start(pace, rules);
        Cycle { rules, rounds: 0, total: Tally::default() }
    }

    pub(super) fn end_round(&mut self, db: usize, round: &Round, cycle: &mut Cycle) {
        cycle.total.seen += round.tally.seen;
        cycle.total.dead += round.tally.dead;
        self.dbs[db].update_avg_ttl(round.time_left_ms, round.living);
        self.trace_round_end(db, round.tally);
    }

    pub(super) fn end_cycle(&mut self, cycle: &Cycle) {
        self.stats.expire_time_caps += u64::from(self.expiry.ran_out_of_time);
        self.update_cycle_stats(cycle.total);
        self.time_event(Event::ExpireCycle, self.meter.spent_ns());
        self.trace_cycle_end();
    }

    pub(in crate::engine) fn update_cycle_stats(&mut self, total: Tally) {
        self.stats.expired_stale_share = blend(self.stats.expired_stale_share, total);
        self.stats.actively_expired_keys += u64::from(total.dead);
        self.stats.expire_cycle_ns += self.meter.spent_ns();
        self.lifetime.expiry_ns += self.meter.spent_ns();
    }
}

impl Db {
    /// Each round's mean counts for a fiftieth.
    pub(in crate::engine) fn update_avg_ttl(&mut self, time_left_ms: i64, living: i64) {
        let Some(mean) = time_left_ms.checked_div(living) else { return };
        let before = if self.avg_ttl_ms == 0 { mean } else { self.avg_ttl_ms };
        self.avg_ttl_ms = before / 50 * 49 + mean / 50;
    }
}
