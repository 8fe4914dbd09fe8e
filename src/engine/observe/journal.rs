//! The journal: every change to the keyspace, with its cause. It is always on.

use crate::engine::clients::ClientId;
use crate::engine::evict::Policy;
use crate::engine::keyspace::memory::Crowding;
use crate::engine::{Bytes, Server};
use std::num::NonZeroI64;

/// A keyspace event's class letter and name.
pub type Event = (u8, &'static str);

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Change {
    pub at_us: i64,
    pub db: usize,
    /// Empty for a flush.
    pub key: Bytes,
    pub what: What,
    pub cause: Cause,
    /// Who sent the command, if the cause is one.
    pub client: ClientId,
    /// Its place in a history, once it is in one.
    pub serial: u64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum What {
    #[default]
    Created,
    /// The value changed. This holds the keyspace event's class letter and name.
    Written(u8, &'static str),
    TtlSet {
        deadline_ms: i64,
    },
    /// PERSIST.
    TtlRemoved,
    /// An overwrite dropped the deadline, of which Redis tells nobody.
    TtlLost {
        deadline_ms: i64,
    },
    Deleted,
    Expired {
        deadline_ms: i64,
    },
    Evicted {
        /// Not a plain number, which would make every change larger.
        deadline_ms: Option<NonZeroI64>,
        policy: Policy,
        /// Idle seconds under LRU, and the counter under LFU.
        score: u32,
        crowding: Option<Crowding>,
    },
    /// RENAME or MOVE took the key away. This holds the keyspace event's name.
    Left(&'static str),
    /// RENAME, MOVE or COPY put it here.
    Arrived(&'static str),
    Flushed,
    /// SWAPDB with this other database.
    Swapped(usize),
    /// DEBUG POPULATE created keys that have no change of their own. The key is their prefix.
    Populated,
    /// What a load did: the key was not in the file, was dead by then, came back older, or came back after its end.
    Lost,
    Skipped {
        deadline_ms: i64,
    },
    Reverted,
    Restored,
    /// A read found nothing. It changes nothing either, but Redis has an event for it.
    Missed,
}

impl What {
    pub fn is_about_database(self) -> bool {
        matches!(self, Self::Flushed | Self::Swapped(_) | Self::Populated)
    }

    pub fn ends_key(self) -> bool {
        matches!(self, Self::Deleted | Self::Expired { .. } | Self::Evicted { .. } | Self::Left(_) | Self::Flushed)
            || matches!(self, Self::Lost | Self::Skipped { .. })
    }

    /// Whether it is the end of some of a hash's fields, because their deadline had passed.
    pub fn is_field_expiry(self) -> bool {
        matches!(self, Self::Written(_, "hexpired"))
    }

    /// The keyspace event that announces it.
    pub fn event(self) -> Option<Event> {
        Some(match self {
            Self::Created => (b'n', "new"),
            Self::Written(class, name) => (class, name),
            Self::TtlSet { .. } => (b'g', "expire"),
            Self::TtlRemoved => (b'g', "persist"),
            Self::Deleted => (b'g', "del"),
            Self::Expired { .. } => (b'x', "expired"),
            Self::Evicted { .. } => (b'e', "evicted"),
            Self::Left(name) | Self::Arrived(name) => (b'g', name),
            Self::Missed => (b'm', "keymiss"),
            Self::TtlLost { .. } | Self::Flushed | Self::Swapped(_) | Self::Populated => return None,
            Self::Lost | Self::Skipped { .. } | Self::Reverted | Self::Restored => return None,
        })
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Cause {
    Command(&'static str),
    #[default]
    ExpireCycle,
    Eviction,
    Load,
    /// A replica loaded its master's snapshot.
    FullSync {
        is_empty: bool,
    },
}

impl Server {
    #[inline(always)]
    pub(in crate::engine) fn record(&mut self, db: usize, key: &Bytes, what: What) {
        self.record_silently(db, key, what);
        if self.has_listeners() {
            self.notify(db, key, what, what.event());
        }
    }

    /// For a change that this version announces with another event than the usual one, or with none.
    pub(in crate::engine) fn record_as(&mut self, db: usize, key: &Bytes, what: What, event: Option<Event>) {
        self.record_silently(db, key, what);
        if self.has_listeners() {
            self.notify(db, key, what, event);
        }
    }

    /// For a change to these fields of a hash.
    pub(in crate::engine) fn record_fields(&mut self, db: usize, key: &Bytes, what: What, fields: &[Bytes]) {
        self.record_as(db, key, what, what.event());
        if self.has_listeners() {
            self.notify_of_fields(db, key, what, fields);
        }
    }

    #[inline(always)]
    fn record_silently(&mut self, db: usize, key: &Bytes, what: What) {
        let (at_us, cause, client) = (self.now_us, self.cause, self.sender);
        self.journal.push(Change { at_us, db, key: key.clone(), what, cause, client, serial: 0 });
        if self.disk.child.is_some() {
            self.copy_on_write(db, key, what);
        }
        if !self.clients.watches.is_empty() {
            self.tell_watchers(db, key, what);
        }
        if self.config.maxmemory_policy.is_lrm() {
            self.stamp_change(db, key, what);
        }
    }

    /// What `drain_journal` would give.
    pub fn journal(&self) -> &[Change] {
        &self.journal
    }

    /// The changes since this was last called, oldest first.
    pub fn drain_journal(&mut self) -> impl ExactSizeIterator<Item = Change> {
        self.journal.drain(..)
    }
}
