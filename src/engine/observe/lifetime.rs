//! Counts since the server started, which CONFIG RESETSTAT leaves alone. Only charts read them.

use crate::engine::Server;
use crate::engine::server::Stats;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Lifetime {
    pub expired: u64,
    pub evicted: u64,
    pub hits: u64,
    pub misses: u64,
    /// Commands turned away for want of memory.
    pub refused: u64,
    /// All the time that the main thread was occupied. What the next three leave of it went on commands.
    pub busy_ns: u64,
    pub expiry_ns: u64,
    pub eviction_ns: u64,
    /// Cron's other work, which is rehashing and forking.
    pub upkeep_ns: u64,
    /// The latest eviction pass. It counts only if the thread is then occupied, which for FILL it is not.
    pub(in crate::engine) pass_ns: u64,
}

impl Lifetime {
    pub(in crate::engine) fn occupied(&mut self, ns: u64) {
        self.busy_ns += ns;
        self.eviction_ns += std::mem::take(&mut self.pass_ns).min(ns);
    }
}

impl Server {
    pub fn lifetime(&self) -> Lifetime {
        let (earlier, stats) = (self.lifetime, &self.stats);
        Lifetime {
            expired: earlier.expired + stats.expired_keys,
            evicted: earlier.evicted + stats.evicted_keys,
            hits: earlier.hits + stats.hits,
            misses: earlier.misses + stats.misses,
            ..earlier
        }
    }

    pub(in crate::engine) fn reset_stats(&mut self) {
        self.lifetime = self.lifetime();
        self.stats = Stats::default();
        (self.disk.counts.forks, self.disk.counts.last_fork_us, self.disk.counts.started) = (0, 0, [0; 2]);
    }

    /// Brings the background up to `at_us`, a tenth of a second after the last call, for a reading to be taken.
    /// Returns whether memory is at rest, so that further calls may be left out until something happens.
    pub fn settle_memory(&mut self, at_us: i64) -> bool {
        self.finish_background_frees(at_us * 1000);
        let is_at_rest = self.pages.age(self.used_memory());
        is_at_rest && self.lazyfree.next_done_at_ns().is_none()
    }
}
