//! The way from a master to one replica: what is on it, and what the replica has missed.

use super::key_counts::KeyCounts;
use crate::engine::basics::limits::{Limit, WORD_OVERHEAD_BYTES};
use crate::engine::commands;
use crate::engine::replication::propagate::Item;
use crate::engine::{Bytes, Server, Version};
use std::collections::VecDeque;

#[derive(Clone, Debug, PartialEq)]
pub struct Parcel {
    pub sent_us: i64,
    pub due_us: i64,
    pub item: Item,
    /// FILL's writes cost a replica no time either.
    pub(super) is_charged: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Link {
    pub lag_us: i64,
    pub is_cut: bool,
    /// Oldest first.
    pub in_flight: VecDeque<Parcel>,
    /// What waits in the master's backlog while the link is down.
    missed: VecDeque<Parcel>,
    /// Of both queues: their length in the stream, and their size in this process.
    wire_bytes: u64,
    queued_bytes: u64,
    /// The stream can no longer bring the replica up to date.
    pub needs_full_sync: bool,
    /// When a replica that fell too far behind comes back.
    pub(super) retry_us: Option<i64>,
    /// The writes to each key that the replica has yet to see.
    pub(super) unseen: KeyCounts,
}

impl Parcel {
    fn real_bytes(&self) -> u64 {
        let bytes = |word: &Bytes| WORD_OVERHEAD_BYTES + if word.is_filler() { 0 } else { word.len() as u64 };
        size_of::<Self>() as u64 + self.item.words.iter().map(bytes).sum::<u64>()
    }
}

/// The keys whose values an item may change.
fn written_keys(item: &Item) -> impl Iterator<Item = &Bytes> {
    let command = commands::resolve(&item.words).ok();
    let writer = command.filter(|command| !(command.name.contains("expire") || command.name.ends_with("persist")));
    writer.into_iter().flat_map(|command| {
        // A source key comes after the destination, except in these.
        let count = if command.name.ends_with("store") { 1 } else { usize::MAX };
        command.keys(&item.words).skip(usize::from(command.name == "copy")).take(count)
    })
}

impl Link {
    /// Whether a write to the key's value has yet to reach the replica.
    pub fn is_carrying(&self, db: usize, key: &[u8]) -> bool {
        self.unseen.has(db, key)
    }

    pub(super) fn can_be_read_by(&self, version: Version) -> bool {
        let mut parcels = self.in_flight.iter().chain(&self.missed);
        parcels.all(|parcel| commands::resolve_on(version, &parcel.item.words).is_ok())
    }

    /// When something next reaches the replica.
    pub(super) fn due_us(&self) -> i64 {
        self.in_flight.front().map(|parcel| parcel.due_us).or(self.retry_us).unwrap_or(i64::MAX)
    }

    pub(super) fn real_bytes(&self) -> u64 {
        self.queued_bytes + self.unseen.real_bytes()
    }

    /// Returns false if the link was up and cannot hold this much.
    pub(super) fn send(&mut self, item: &Item, now_us: i64, is_charged: bool, replica: &Server) -> bool {
        let is_up = replica.role.own.unlinked_since_us.is_none();
        if self.lag_us > 0 || !is_up {
            for key in written_keys(item) {
                // With no queue to bound them, only the keys that the replica could serve are noted.
                if !self.needs_full_sync || replica.peek(item.db, key).is_some() {
                    self.unseen.add(item.db, key);
                }
            }
        }
        if self.needs_full_sync {
            return true;
        }
        let parcel = Parcel { sent_us: now_us, due_us: now_us + self.lag_us, item: item.clone(), is_charged };
        self.wire_bytes += item.wire_bytes();
        self.queued_bytes += parcel.real_bytes();
        if is_up {
            self.in_flight.push_back(parcel);
            return self.lag_us == 0 || Limit::LinkBytes.check(self.queued_bytes).is_ok();
        }
        self.missed.push_back(parcel);
        true
    }

    pub(super) fn receive(&mut self, now_us: i64) -> Option<Parcel> {
        self.in_flight.front().filter(|parcel| parcel.due_us <= now_us)?;
        let parcel = self.in_flight.pop_front()?;
        self.wire_bytes -= parcel.item.wire_bytes();
        self.queued_bytes -= parcel.real_bytes();
        if !self.unseen.is_empty() {
            written_keys(&parcel.item).for_each(|key| self.unseen.subtract(parcel.item.db, key));
        }
        Some(parcel)
    }

    /// What was on its way never arrives, but the master's backlog may still have it.
    pub(super) fn go_down(&mut self) {
        std::mem::swap(&mut self.in_flight, &mut self.missed);
    }

    /// A partial resync: the backlog is sent again.
    pub(super) fn resume(&mut self, now_us: i64) {
        std::mem::swap(&mut self.in_flight, &mut self.missed);
        for parcel in &mut self.in_flight {
            (parcel.sent_us, parcel.due_us) = (now_us, now_us + self.lag_us);
        }
    }

    pub(super) fn set_lag(&mut self, lag_us: i64) {
        self.lag_us = lag_us;
        for parcel in &mut self.in_flight {
            parcel.due_us = parcel.sent_us + lag_us;
        }
    }

    /// A link that is down can resume only while the master's backlog has all that it missed.
    pub(super) fn check_backlog(&mut self, history_bytes: Option<u64>) {
        let is_kept = history_bytes.is_some_and(|bytes| bytes >= self.wire_bytes);
        if !self.needs_full_sync && (!is_kept || Limit::LinkBytes.check(self.queued_bytes).is_err()) {
            self.give_up();
        }
    }

    /// Drops both queues, after which only a full sync will do.
    pub(super) fn give_up(&mut self) {
        let unseen = std::mem::take(&mut self.unseen);
        *self = Self { needs_full_sync: true, unseen, ..self.emptied() };
    }

    pub(super) fn emptied(&self) -> Self {
        Self { lag_us: self.lag_us, is_cut: self.is_cut, ..Self::default() }
    }
}
