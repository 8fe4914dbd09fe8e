//! A request that has begun and is waiting for something, and a queue of those.

use crate::engine::clients::ClientId;
use std::cmp::Ordering;
use std::collections::BinaryHeap;

/// The command that a request sends next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Step {
    Read,
    /// After a wait for whoever holds the lock.
    ReadAgain,
    Lock,
    Write,
    Unlock,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Request {
    /// When its present wait ends, or in the origin's queue, began.
    pub at_us: i64,
    pub sent_us: i64,
    /// Unique in the run. It breaks ties, and is the lock's token.
    pub serial: i64,
    pub key: i64,
    /// 0 for none.
    pub ttl_ms: i64,
    pub client: ClientId,
    pub step: Step,
    pub holds_lock: bool,
    /// False once it has been answered or given up: what is left runs in the background.
    pub is_awaited: bool,
    pub has_missed: bool,
    pub has_failed: bool,
    pub is_followed: bool,
}

/// A request, ordered so that the earliest is the greatest.
#[derive(Clone, Debug, PartialEq, Eq)]
struct Queued(Request);

impl Ord for Queued {
    fn cmp(&self, other: &Self) -> Ordering {
        (other.0.at_us, other.0.serial).cmp(&(self.0.at_us, self.0.serial))
    }
}

impl PartialOrd for Queued {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// Earliest first.
#[derive(Clone, Debug, Default)]
pub(super) struct Queue(BinaryHeap<Queued>);

impl Queue {
    pub fn len(&self) -> u64 {
        self.0.len() as u64
    }

    pub fn first(&self) -> Option<&Request> {
        self.0.peek().map(|queued| &queued.0)
    }

    /// In no order.
    pub fn iter(&self) -> impl Iterator<Item = &Request> {
        self.0.iter().map(|queued| &queued.0)
    }

    pub fn push(&mut self, request: Request) {
        self.0.push(Queued(request));
    }

    pub fn pop(&mut self) -> Option<Request> {
        self.0.pop().map(|queued| queued.0)
    }
}

impl PartialEq for Queue {
    fn eq(&self, other: &Self) -> bool {
        self.0.as_slice() == other.0.as_slice()
    }
}
