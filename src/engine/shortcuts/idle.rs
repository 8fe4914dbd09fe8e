//! Skipping the ticks of a server that has nothing to do. A new chore for cron needs a line in `has_no_chores`.

use crate::engine::Server;
use crate::engine::keyspace::dict::Dict;

impl Server {
    /// Stands for this tick and all others up to `quiet_until_us`, if they would do nothing. Returns whether it did.
    pub(in crate::engine) fn skip_idle_ticks(&mut self, quiet_until_us: i64) -> bool {
        let (period_us, chore_due_us) = (self.tick_period_us(), self.chore_due_us());
        if !self.takes_shortcuts() || !self.is_idle() || chore_due_us <= self.now_us {
            return false;
        }
        let skipped = (quiet_until_us.min(chore_due_us - 1) - self.now_us) / period_us;
        self.stats.loop_cycles += skipped as u64;
        self.timers.next_tick_us = self.now_us + period_us * (1 + skipped);
        true
    }

    /// Whether a tick would find nothing to do before `chore_due_us`.
    pub fn is_idle(&self) -> bool {
        self.expire_cycle_is_idle() && self.has_no_chores()
    }

    /// Whether a tick would find nothing to do besides its cycle.
    pub(super) fn has_no_chores(&self) -> bool {
        let settled = |dict: &Dict| !(dict.should_shrink() || (dict.is_rehashing() && self.config.active_rehashing));
        !self.eviction.timer_running
            && self.subscribers_are_idle()
            && !self.has_client_at_risk()
            && (self.disk.child.is_some() || self.dbs.iter().all(|db| db.tables().into_iter().all(settled)))
    }

    /// Whether a cycle would change nothing at all.
    pub(super) fn expire_cycle_is_idle(&self) -> bool {
        if self.pause().is_some() {
            return true;
        }
        if self.role.is_replica() {
            return self.expiry.switched_off || self.role.local_ttls.is_empty();
        }
        let at_rest =
            !self.expiry.ran_out_of_time && self.stats.expired_stale_share == 0.0 && self.fields_are_at_rest();
        self.expiry.switched_off || (at_rest && self.dbs.iter().all(|db| db.expires.is_empty() && db.avg_ttl_ms == 0))
    }
}
