//! A server's memory as Redis counts it, and how that compares with `maxmemory`.
//!
//! It adds up what the databases, clients and replication report, and only `fit` changes anything.

pub mod blocks;
mod fit;
mod outside;
pub mod rss;

pub use outside::{Crowding, Outside};

use crate::engine::Server;
use crate::engine::basics::limits::Limit;

impl Server {
    /// `used_memory` when it was new, with one client.
    pub fn empty_bytes(&self) -> u64 {
        self.version().empty_bytes()
    }

    pub fn used_memory(&self) -> u64 {
        let keyspace_bytes = self.dbs.iter().map(|db| db.used_bytes()).sum::<u64>();
        self.empty_bytes() + keyspace_bytes + self.lazyfree.pending_bytes() + self.outside_bytes()
    }

    /// What is compared with `maxmemory`: all but the stream that waits for a replica which is far behind.
    pub fn counted_memory(&self) -> u64 {
        self.used_memory() - self.uncounted_bytes()
    }

    /// How far memory is past `maxmemory`; 0 if it is not, or if there is no limit.
    pub fn bytes_over_limit(&self) -> u64 {
        match self.config.maxmemory {
            0 => 0,
            limit => self.counted_memory().saturating_sub(limit),
        }
    }

    /// How much more fits under `maxmemory`.
    pub(in crate::engine) fn bytes_under_limit(&self) -> u64 {
        match self.config.maxmemory {
            0 => u64::MAX,
            limit => limit.saturating_sub(self.counted_memory()),
        }
    }

    /// About what the data takes in this process, as opposed to what it would take in Redis.
    pub fn real_bytes(&self) -> u64 {
        self.dbs.iter().map(|db| db.real_bytes()).sum()
    }

    /// Refuses growth that would pass one of our own limits. Call it before changing anything.
    #[inline(always)]
    pub fn ensure_room(&self, more_keys: u64, more_bytes: u64) -> Result<(), Limit> {
        Limit::Keys.check(self.key_count().saturating_add(more_keys))?;
        let (bytes, servers) = (self.real_bytes().saturating_add(more_bytes), self.role.peers.len().max(1) as u64);
        Limit::RealMemory.check(bytes.min(Limit::RealMemory.max() + 1) * servers)
    }
}
