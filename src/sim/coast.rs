//! Crossing a stretch in which keys have deadlines but nothing happens, with only the readings that will be kept.

use super::World;

/// A shorter stretch is not worth it.
const SHORTEST_US: i64 = 1_000_000;
/// About how many steps one stretch takes, since a job cannot pause inside it.
const STRETCH_WORK: u64 = 1 << 18;

impl World {
    /// Runs the timers from `due_us` to at most `calm_until_us`, up to which nothing else is due, in an advance that
    /// ends at `until_us`. Returns false, having done nothing, if they might find something to do.
    pub(super) fn coast(&mut self, due_us: i64, calm_until_us: i64, until_us: i64) -> bool {
        if calm_until_us - due_us < SHORTEST_US || !self.server().takes_shortcuts() {
            return false;
        }
        let mut end_us = calm_until_us;
        let mut is_idle = true;
        for server in &self.servers {
            let quiet_us = server.quiet_until_us(STRETCH_WORK / self.servers.len() as u64);
            is_idle &= quiet_us == i64::MAX;
            // The last ticks run in full, so that they can be traced.
            end_us = end_us.min(quiet_us).min(until_us - 3 * server.tick_period_us());
        }
        // Idle servers skip their ticks by themselves.
        if is_idle || end_us - due_us < SHORTEST_US {
            return false;
        }
        let is_due: Vec<bool> = self.servers.iter().map(|server| server.next_timer_us() <= end_us).collect();
        self.take_readings_coasting(end_us, true);
        for (node, server) in self.servers.iter_mut().enumerate() {
            server.coast(end_us);
            if is_due[node] {
                self.traffic.after_timer(node, server);
            }
        }
        self.now_us = end_us;
        true
    }
}
