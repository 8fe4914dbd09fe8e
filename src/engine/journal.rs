//! The journal: every change to the keyspace, with its cause. It is always on.

use super::{Bytes, Server};

#[derive(Clone, Debug, PartialEq)]
pub struct Change {
    pub at_us: i64,
    pub db: usize,
    /// Empty for a flush.
    pub key: Bytes,
    pub what: What,
    pub cause: Cause,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum What {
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
        deadline_ms: Option<i64>,
    },
    /// RENAME or MOVE took the key away. This holds the keyspace event's name.
    Left(&'static str),
    /// RENAME, MOVE or COPY put it here.
    Arrived(&'static str),
    Flushed,
    /// A read found nothing. It changes nothing either, but Redis has an event for it.
    Missed,
}

impl What {
    /// The class letter and the name of the keyspace event that announces it.
    pub fn event(self) -> Option<(u8, &'static str)> {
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
            Self::TtlLost { .. } | Self::Flushed => return None,
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cause {
    Command(&'static str),
    ExpireCycle,
    Eviction,
}

impl Server {
    pub(super) fn record(&mut self, db: usize, key: &Bytes, what: What) {
        self.journal.push(Change { at_us: self.now_us, db, key: key.clone(), what, cause: self.cause });
        if !self.clients.watches.is_empty() {
            self.tell_watchers(db, key, what);
        }
        if !(self.clients.channels.is_empty() && self.clients.patterns.is_empty()) {
            self.notify(db, key, what);
        }
    }

    /// The changes since this was last called, oldest first.
    pub fn drain_journal(&mut self) -> impl ExactSizeIterator<Item = Change> {
        self.journal.drain(..)
    }
}
