//! The forked child that writes a snapshot while the parent goes on serving.
//!
//! The two share all their memory until the parent writes to a page, which the kernel then copies. So a busy server can
//! need twice its size, none of which counts towards `maxmemory`. Redis limits the damage: while a child lives it stamps
//! no key as used, and resizes a table only when it must.

use super::SECOND_US;
use crate::engine::basics::cost::{DISK_BYTE_NS, DISK_KEY_NS, FORK_PAGE_NS};
use crate::engine::disk::snapshot::Snapshot;
use crate::engine::keyspace::memory::rss::PAGE_BYTES;
use crate::engine::keyspace::storage::Paged;
use crate::engine::keyspace::value::Value;
use crate::engine::observe::journal::What;
use crate::engine::observe::latency::Event;
use crate::engine::{Bytes, Server};

/// An RDB file with no keys.
const EMPTY_FILE_BYTES: u64 = 88;
/// A key's type and two lengths, and a deadline with its mark.
const KEY_FRAME_BYTES: u64 = 3;
const DEADLINE_BYTES: u64 = 9;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Purpose {
    Rdb,
    Aof,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Child {
    pub purpose: Purpose,
    pub(in crate::engine) snapshot: Snapshot,
    pub started_us: i64,
    /// The first tick from then on finds it gone.
    pub done_us: i64,
    file_bytes: u64,
    /// The changes, or the AOF's bytes, that its file makes up for.
    covers: u64,
    /// The pages of data that it began by sharing, a bit for each that has been copied, and how many those are.
    pages: u64,
    is_copied: Paged<u32>,
    copied_pages: u64,
}

impl Child {
    fn copied_bytes(&self) -> u64 {
        self.copied_pages * PAGE_BYTES
    }

    fn copy(&mut self, first: u64, count: u64) {
        for page in first..self.pages.min(first + count) {
            let (word, bit) = ((page / 32) as usize, 1 << (page % 32));
            if self.is_copied[word] & bit == 0 {
                self.is_copied[word] |= bit;
                self.copied_pages += 1;
            }
        }
    }
}

impl Server {
    /// The pages that exist twice because the parent has written to them since the fork.
    pub fn copied_bytes(&self) -> u64 {
        self.disk.child.as_ref().map_or(0, Child::copied_bytes)
    }

    /// About how big its file is, without compression, and how long that takes to write or to read.
    pub(in crate::engine) fn price_of_saving(&mut self, snapshot: &Snapshot) -> (u64, u64) {
        let (mut bytes, keys) = (EMPTY_FILE_BYTES, snapshot.key_count());
        for db in &snapshot.dbs {
            bytes += u64::from(db.expires.len()) * DEADLINE_BYTES;
            for entry in db.main.ids().map(|id| db.entry(id)) {
                let value = entry.value();
                let value_bytes =
                    if let Value::String(_) = value { value.length() as u64 } else { value.allocated_bytes() };
                bytes += KEY_FRAME_BYTES + entry.name.len() as u64 + value_bytes;
            }
            self.meter.count(u64::from(db.main.slots() + db.main.len()));
        }
        (bytes, keys * DISK_KEY_NS + bytes * DISK_BYTE_NS)
    }

    /// Returns whether the child has started.
    pub(in crate::engine) fn fork_or_schedule(&mut self, purpose: Purpose) -> bool {
        let is_possible = self.disk.child.is_none() && !self.stream.is_held;
        self.disk.counts.is_scheduled[purpose as usize] = true;
        if is_possible {
            self.fork(purpose);
        }
        is_possible
    }

    pub(super) fn fork(&mut self, purpose: Purpose) {
        // The parent stands still while its page tables are copied.
        let fork_ns = self.rss_bytes() / PAGE_BYTES * FORK_PAGE_NS;
        self.meter.charge(fork_ns);
        self.time_event(Event::Fork, fork_ns);
        let snapshot = self.snapshot();
        let (file_bytes, takes_ns) = self.price_of_saving(&snapshot);
        let delay_us = match self.config.key_save_delay_us {
            // A negative delay is one microsecond in so many keys.
            one_in @ ..0 => snapshot.key_count() as i64 / -one_in,
            us => snapshot.key_count() as i64 * us,
        };
        let covers = match purpose {
            Purpose::Aof if self.disk.is_logging => self.turn_aof_page(),
            _ => self.disk.counts.changes_since_save,
        };
        let (pages, started_us) = ((self.used_memory() - self.empty_bytes()).div_ceil(PAGE_BYTES), self.now_us);
        let done_us = started_us + ((fork_ns + takes_ns) / 1000) as i64 + delay_us;
        let is_copied = Paged::filled(0, pages.div_ceil(32) as usize);
        self.disk.child = Some(Child {
            purpose,
            snapshot,
            started_us,
            done_us,
            file_bytes,
            covers,
            pages,
            is_copied,
            copied_pages: 0,
        });
        self.meter.has_child = true;
        let counts = &mut self.disk.counts;
        counts.is_scheduled[purpose as usize] = false;
        counts.started[purpose as usize] += 1;
        (counts.forks, counts.last_fork_us) = (counts.forks + 1, fork_ns / 1000);
    }

    /// Its unfinished file is thrown away.
    pub(in crate::engine) fn kill_child(&mut self, purpose: Purpose) {
        self.disk.child.take_if(|child| child.purpose == purpose);
        self.meter.has_child = self.disk.child.is_some();
    }

    pub(super) fn finish_child(&mut self) {
        let Some(child) = self.disk.child.take() else { return };
        let (now_s, counts) = (self.now_s(), &mut self.disk.counts);
        self.meter.has_child = false;
        counts.last_seconds[child.purpose as usize] = Some((self.now_us - child.started_us) / SECOND_US);
        counts.last_copied_bytes[child.purpose as usize] = child.copied_bytes();
        match &mut self.disk.aof {
            _ if child.purpose == Purpose::Rdb => {
                counts.changes_since_save = counts.changes_since_save.saturating_sub(child.covers);
                (counts.last_save_s, self.disk.rdb) = (now_s, Some(child.snapshot));
            }
            Some(aof) if self.disk.is_logging => {
                aof.shrink(child.covers, child.file_bytes);
                self.complete_first_rewrite();
            }
            _ => self.install_aof(child.snapshot, child.file_bytes),
        }
    }

    /// Keys are taken to lie in memory in the order of their creation, so a key always dirties the same pages. A string
    /// dirties all of its own, and a collection one of them for each change. A new key dirties none.
    #[cold]
    pub(in crate::engine) fn copy_on_write(&mut self, db: usize, key: &Bytes, what: What) {
        let Some(child) = self.disk.child.as_mut().filter(|_| what != What::Missed) else { return };
        let (mut before, mut places) = (0, 0);
        for (index, saved) in child.snapshot.dbs.iter().enumerate() {
            before += if index < db { saved.entries.capacity() as u64 } else { 0 };
            places += saved.entries.capacity() as u64;
        }
        let Some(saved) = child.snapshot.dbs.get(db) else { return };
        let page_of = |place: u64| (before + place) * child.pages / places.max(1);
        let (first, count) = match saved.peek(key, self.hash_seed.hash(key) as u32) {
            _ if what == What::Flushed => (page_of(0), page_of(saved.entries.capacity() as u64) - page_of(0)),
            None => return,
            Some(id) => {
                let value = saved.entry(id).value();
                let own_pages = 1 + value.allocated_bytes() / PAGE_BYTES;
                let first = page_of(id.into()).min(child.pages.saturating_sub(own_pages));
                match what {
                    What::Written(..) if value.as_string().is_none() => {
                        (first + self.hash_seed.hash(&self.disk.counts.changes_since_save.to_le_bytes()) % own_pages, 1)
                    }
                    What::TtlSet { .. } | What::TtlRemoved => (first, 1),
                    _ => (first, own_pages),
                }
            }
        };
        child.copy(first, count);
        self.meter.count(4 + count / 4);
    }
}
