//! The append-only file.
//!
//! A write is handed to the operating system before its client gets the reply, so the death of the process loses none.
//! It is safe from the death of the machine only after an fsync. Hence two versions of the file: written, and synced.

use super::{Purpose, SECOND_US};
use crate::engine::Server;
use crate::engine::disk::snapshot::Snapshot;
use crate::engine::keyspace::storage::Paged;
use crate::engine::replication::propagate::{Item, Origin};
use std::mem::take;

/// Places in `config::FSYNC_NAMES`.
const EVERY_SECOND: u32 = 0;
const ALWAYS: u32 = 1;
/// Left alone, Linux writes a dirty page out after this long.
const WRITEBACK_US: i64 = 30 * SECOND_US;
/// Commands beyond this, or beyond half the keyspace's own size, are folded into the base to spare the browser.
const TAIL_REAL_BYTES: u64 = 4 << 20;
const REAL_BYTES_PER_WORD: u64 = 32;
const LAST_LINES: usize = 4;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Version {
    pub base: Snapshot,
    pub tail: Paged<Item>,
    tail_real_bytes: u64,
    /// The size that Redis's files would have, which folding does not change.
    pub file_bytes: u64,
    /// For the figure: the latest writes, oldest first, which folding leaves alone too.
    pub last_lines: Vec<(Origin, Item)>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Aof {
    pub written: Version,
    /// None if that is all that has been written.
    synced: Option<Version>,
    /// How many of the last writes a crash would lose, and since when there have been any.
    pub unsynced: u64,
    unsynced_since_us: i64,
    last_fsync_s: i64,
    selected_db: Option<usize>,
    /// The size after the last rewrite or start.
    pub base_bytes: u64,
}

impl Aof {
    pub(super) fn real_bytes(&self) -> u64 {
        2 * (self.written.base.real_bytes() + self.written.tail_real_bytes)
    }

    fn append(&mut self, item: Item) {
        let version = &mut self.written;
        for word in item.words.iter() {
            version.tail_real_bytes += REAL_BYTES_PER_WORD + if word.is_filler() { 0 } else { word.len() as u64 };
        }
        version.file_bytes += item.wire_bytes();
        version.tail.push(item);
    }

    /// The machine has lost power.
    pub(super) fn lose_unsynced(&mut self) {
        if let Some(synced) = self.synced.take() {
            self.written = synced;
        }
    }

    /// A rewrite has replaced the first `old_bytes` of the files.
    pub(super) fn shrink(&mut self, old_bytes: u64, new_bytes: u64) {
        for version in self.synced.iter_mut().chain([&mut self.written]) {
            version.file_bytes = new_bytes + version.file_bytes.saturating_sub(old_bytes);
        }
        self.base_bytes = self.written.file_bytes;
    }

    pub(super) fn reopen(&mut self) {
        (self.selected_db, self.base_bytes) = (None, self.written.file_bytes);
    }
}

impl Server {
    pub(in crate::engine) fn log(&mut self, item: Item, origin: Option<Origin>) {
        let Some(aof) = self.disk.aof.as_mut() else { return };
        let is_safe = self.config.append_fsync == ALWAYS;
        if is_safe {
            (aof.synced, aof.unsynced) = (None, 0);
        } else if aof.synced.is_none() {
            (aof.synced, aof.unsynced_since_us) = (Some(aof.written.clone()), self.now_us);
        }
        if let Some(origin) = origin {
            aof.unsynced += u64::from(!is_safe);
            if aof.written.last_lines.len() == LAST_LINES {
                aof.written.last_lines.remove(0);
            }
            aof.written.last_lines.push((origin, item.clone()));
        }
        for item in item.selection(&mut aof.selected_db).into_iter().chain([item]) {
            aof.append(item);
        }
    }

    /// Call it whenever the stream has caught up with the keyspace.
    pub(in crate::engine) fn bound_aof(&mut self) {
        let tail_bytes = self.disk.aof.as_ref().map_or(0, |aof| aof.written.tail_real_bytes);
        if self.disk.is_logging && tail_bytes > TAIL_REAL_BYTES && tail_bytes > self.real_bytes() / 2 {
            self.fold_aof();
        }
    }

    /// Call it whenever no transaction is under way.
    pub(in crate::engine) fn follow_appendonly(&mut self) {
        if self.config.append_only != self.disk.is_logging {
            self.switch_aof();
        }
    }

    #[cold]
    fn switch_aof(&mut self) {
        self.disk.is_logging = self.config.append_only;
        self.kill_child(Purpose::Aof);
        if self.disk.is_logging {
            (self.disk.older_aof, self.disk.awaits_first_rewrite) = (self.disk.aof.take(), true);
            self.restart_aof();
            self.fork_or_schedule(Purpose::Aof);
        } else {
            self.abandon_first_rewrite();
            self.fsync();
            self.disk.counts.is_scheduled[Purpose::Aof as usize] = false;
        }
    }

    /// The unfinished files are thrown away, with every write that was logged in them.
    pub(super) fn abandon_first_rewrite(&mut self) {
        if take(&mut self.disk.awaits_first_rewrite) {
            self.disk.aof = self.disk.older_aof.take();
        }
    }

    /// Makes the new AOF the one to load, with no more waiting for its child.
    pub(super) fn complete_first_rewrite(&mut self) {
        if take(&mut self.disk.awaits_first_rewrite) {
            self.kill_child(Purpose::Aof);
            (self.disk.older_aof, self.disk.counts.is_scheduled[Purpose::Aof as usize]) = (None, false);
        }
    }

    /// If there is a log, it begins again with the keyspace as it is.
    pub fn restart_aof(&mut self) {
        if !self.disk.is_logging {
            return;
        }
        let base = self.snapshot();
        let (file_bytes, _) = self.price_of_saving(&base);
        self.install_aof(base, file_bytes);
    }

    pub(super) fn install_aof(&mut self, base: Snapshot, file_bytes: u64) {
        let written = Version { base, file_bytes, ..Version::default() };
        self.disk.aof = Some(Aof { written, base_bytes: file_bytes, last_fsync_s: self.now_s(), ..Aof::default() });
    }

    /// Replaces the commands with the keyspace that they have built.
    fn fold_aof(&mut self) {
        let base = self.snapshot();
        self.meter.count(base.key_count() / 8);
        if let Some(Aof { written, .. }) = &mut self.disk.aof {
            (written.base, written.tail, written.tail_real_bytes) = (base, Paged::default(), 0);
        }
    }

    /// A rewrite closes the file of commands, with an fsync, and starts another. Returns the size so far.
    pub(in crate::engine) fn turn_aof_page(&mut self) -> u64 {
        self.fsync();
        self.fold_aof();
        let Some(aof) = &mut self.disk.aof else { return 0 };
        aof.selected_db = None;
        aof.written.last_lines.clear();
        aof.written.file_bytes
    }

    pub(super) fn fsync(&mut self) {
        let now_s = self.now_s();
        if let Some(aof) = &mut self.disk.aof {
            (aof.synced, aof.unsynced, aof.last_fsync_s) = (None, 0, now_s);
        }
    }

    pub(super) fn fsync_due_us(&self) -> i64 {
        match self.disk.aof.as_ref().filter(|aof| aof.synced.is_some()) {
            None => i64::MAX,
            Some(aof) if self.config.append_fsync == EVERY_SECOND => self.start_of_second_us(aof.last_fsync_s + 1),
            Some(aof) => aof.unsynced_since_us + WRITEBACK_US,
        }
    }

    pub(super) fn aof_has_outgrown_its_base(&self) -> bool {
        let Some(aof) = self.disk.aof.as_ref().filter(|_| self.disk.is_logging) else { return false };
        let (bytes, percent) = (aof.written.file_bytes, u64::from(self.config.aof_rewrite_percentage));
        percent > 0 && bytes > self.config.aof_rewrite_min_bytes && bytes * 100 / aof.base_bytes.max(1) >= 100 + percent
    }

    /// Dead keys are kept, and nothing expires on the way, so that each command finds what it found the first time.
    pub(in crate::engine) fn load_aof(&mut self) {
        let Some(Version { base, tail, .. }) = self.disk.loadable_aof().map(|aof| aof.written.clone()) else { return };
        self.read_in(&base, true);
        // Nobody hears the replay, and INFO does not count it.
        let (stream, stats, journal) = (take(&mut self.stream), self.stats.clone(), take(&mut self.journal));
        let (is_logging, rules) = (take(&mut self.disk.is_logging), take(&mut self.config.save_rules));
        let (clients, subscribers) = (take(&mut self.clients), take(&mut self.subscribers));
        let mut takes_ns = self.meter.take_spent_ns();
        for item in tail.iter() {
            takes_ns += self.replay(item);
            self.journal.clear();
        }
        self.meter.charge(takes_ns);
        (self.stream, self.stats, self.journal) = (stream, stats, journal);
        (self.disk.is_logging, self.config.save_rules) = (is_logging, rules);
        (self.clients, self.subscribers) = (clients, subscribers);
    }
}
