//! A request that has begun and is waiting for something, and a queue of those.

use crate::engine::clients::ClientId;

/// The command that a request sends next.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Step {
    Read,
    /// After a wait for whoever holds the lock.
    ReadAgain,
    Lock,
    Write,
    Unlock,
}

#[derive(Clone, Copy, Debug, PartialEq)]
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
    pub has_failed: bool,
}

/// A binary heap, earliest first. The standard one cannot be compared, which a world must be.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Queue(Vec<Request>);

impl Queue {
    pub fn len(&self) -> u64 {
        self.0.len() as u64
    }

    pub fn first(&self) -> Option<&Request> {
        self.0.first()
    }

    fn is_before(&self, one: usize, other: usize) -> bool {
        let order = |index: usize| self.0.get(index).map(|request| (request.at_us, request.serial));
        order(one).is_some() && order(one) < order(other)
    }

    pub fn push(&mut self, request: Request) {
        let mut index = self.0.len();
        self.0.push(request);
        while index > 0 && self.is_before(index, (index - 1) / 2) {
            self.0.swap(index, (index - 1) / 2);
            index = (index - 1) / 2;
        }
    }

    pub fn pop(&mut self) -> Option<Request> {
        self.first()?;
        let (first, mut index) = (self.0.swap_remove(0), 0);
        loop {
            let child = 2 * index + 1 + usize::from(self.is_before(2 * index + 2, 2 * index + 1));
            if !self.is_before(child, index) {
                return Some(first);
            }
            self.0.swap(child, index);
            index = child;
        }
    }
}
