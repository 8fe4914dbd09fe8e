//! What a server has on disk, and when it writes there. There is no file format: a file is a [`Snapshot`], and the AOF
//! is one with the commands that came after it.
//!
//! It copies and replaces whole databases, and reads the stream of writes that `replication` makes.

mod aof;
mod changes;
mod child;
mod config_file;
mod load;
pub(in crate::engine) mod payload;
mod restart;
pub mod snapshot;

pub use aof::Aof;
pub use child::{Child, Purpose};
pub use config_file::ConfigFile;
pub use load::FullSync;
pub use restart::{Exit, Source, Stop};

use crate::engine::Server;
use crate::engine::disk::snapshot::{Loaded, Snapshot};

const SECOND_US: i64 = 1_000_000;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Disk {
    pub rdb: Option<Snapshot>,
    pub aof: Option<Aof>,
    /// Writes are being appended. It follows `appendonly` as soon as no transaction is under way.
    pub(super) is_logging: bool,
    /// The AOF has no base until its first rewrite is over. Until then, a start finds only the `older_aof`, if any.
    pub awaits_first_rewrite: bool,
    older_aof: Option<Aof>,
    pub config_file: ConfigFile,
    pub child: Option<Child>,
    /// The container's limit on RSS, or 0.
    pub container_bytes: u64,
    /// Why the process has to end now. The world does the rest.
    pub exit: Option<Exit>,
    pub last_stop: Option<Stop>,
    pub last_sync: Option<FullSync>,
    /// The load that has yet to be reported was that sync.
    pub(super) has_synced: bool,
    /// The keys that were in memory before a stop or a load, until the world has compared them with those loaded.
    pub(super) displaced: Option<Snapshot>,
    /// The file that it loaded, if dead keys were left out.
    skipped_from: Option<Snapshot>,
    /// The running command's changes, where neither its reply nor the journal tells them.
    pub(super) own_count: Option<usize>,
    pub counts: Counts,
}

/// What the process knows about its files, and so forgets when it ends. Pairs are indexed by [`Purpose`].
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Counts {
    pub changes_since_save: u64,
    pub last_save_s: i64,
    pub last_load: Loaded,
    pub(super) is_scheduled: [bool; 2],
    pub(super) started: [u64; 2],
    pub(super) last_seconds: [Option<i64>; 2],
    pub(super) last_copied_bytes: [u64; 2],
    pub(super) forks: u64,
    pub(super) last_fork_us: u64,
}

impl Disk {
    pub(super) fn new(now_us: i64) -> Self {
        Self { counts: Counts { last_save_s: now_us / SECOND_US, ..Counts::default() }, ..Self::default() }
    }

    /// The AOF that a load would find.
    pub fn loadable_aof(&self) -> Option<&Aof> {
        if self.awaits_first_rewrite { self.older_aof.as_ref() } else { self.aof.as_ref() }
    }

    /// At most what it takes in this process.
    pub fn real_bytes(&self) -> u64 {
        let mut bytes = self.aof.iter().chain(&self.older_aof).map(Aof::real_bytes).sum();
        for snapshot in [self.rdb.as_ref(), self.displaced.as_ref(), self.child.as_ref().map(|child| &child.snapshot)] {
            bytes += snapshot.map_or(0, Snapshot::real_bytes);
        }
        bytes
    }
}

impl Server {
    pub(super) fn now_s(&self) -> i64 {
        self.now_ms() / 1000
    }

    /// The instant at which this server's clock reaches that Unix second.
    fn start_of_second_us(&self, second: i64) -> i64 {
        second.saturating_mul(SECOND_US).min(i64::MAX / 2) - self.wall_us(0)
    }

    /// SAVE: the main thread writes the file, and everybody waits.
    pub(super) fn save(&mut self) {
        let snapshot = self.snapshot();
        let (_, takes_ns) = self.price_of_saving(&snapshot);
        self.meter.charge(takes_ns);
        self.disk.rdb = Some(snapshot);
        self.disk.counts.started[Purpose::Rdb as usize] += 1;
        (self.disk.counts.changes_since_save, self.disk.counts.last_save_s) = (0, self.now_s());
    }

    /// FLUSHALL makes a snapshot that is under way pointless, and with a `save` rule it empties the file too.
    pub(super) fn flush_rdb(&mut self) {
        self.kill_child(Purpose::Rdb);
        if !self.config.save_rules.is_empty() {
            self.save();
        }
    }

    /// When a `save` rule will call for a snapshot, if nothing more is written.
    fn save_rule_due_us(&self) -> i64 {
        let (counts, mut due_us) = (&self.disk.counts, i64::MAX);
        for &[seconds, changes] in self.config.save_rules.as_chunks().0 {
            if counts.changes_since_save >= changes as u64 {
                due_us =
                    due_us.min(self.start_of_second_us(counts.last_save_s.saturating_add(seconds).saturating_add(1)));
            }
        }
        due_us
    }

    /// From when a tick has something to do here.
    pub(super) fn disk_due_us(&self) -> i64 {
        let fork_us = match &self.disk.child {
            Some(child) => child.done_us,
            None if self.disk.counts.is_scheduled != [false; 2] || self.aof_has_outgrown_its_base() => self.now_us,
            None => self.save_rule_due_us(),
        };
        fork_us.min(self.fsync_due_us())
    }

    /// Cron's part. There is only ever one child.
    pub(super) fn tend_disk(&mut self) {
        if self.fsync_due_us() <= self.now_us {
            self.fsync();
        }
        let [wants_save, wants_rewrite] = self.disk.counts.is_scheduled;
        match &self.disk.child {
            Some(child) if child.done_us <= self.now_us => self.finish_child(),
            Some(_) => {}
            None if wants_rewrite => self.fork(Purpose::Aof),
            None if wants_save || self.save_rule_due_us() <= self.now_us => self.fork(Purpose::Rdb),
            None if self.aof_has_outgrown_its_base() => self.fork(Purpose::Aof),
            None => {}
        }
    }
}
