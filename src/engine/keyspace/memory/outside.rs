//! Memory outside the keys. It counts against `maxmemory`, yet evicting keys never makes it smaller.

use super::blocks::BLOCK_BYTES;
use crate::engine::Server;

/// A part is blamed for evictions once it takes one in this many of the bytes that keys could have had.
const BLAMED_FROM_ONE_IN: u64 = 20;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Outside {
    Replies,
    Queues,
    Backlog,
    Arguments,
    Scripts,
}

/// What was taking the keys' room when memory went over the limit. Redis records no such thing.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Crowding {
    pub by: Outside,
    /// Every eviction in a key's history has one of these, so it is kept small.
    kilobytes: u32,
}

impl Crowding {
    pub fn new(by: Outside, bytes: u64) -> Self {
        Self { by, kilobytes: bytes.div_ceil(1000).try_into().unwrap_or(u32::MAX) }
    }

    /// Rounded up to a kilobyte.
    pub fn bytes(self) -> u64 {
        u64::from(self.kilobytes) * 1000
    }
}

impl Server {
    pub(in crate::engine) fn outside_bytes(&self) -> u64 {
        let held = self.clients.held;
        held.replies + held.queues + held.arguments + self.backlog_bytes() + self.scripts.bytes
    }

    /// The largest part outside the keys, if it is big enough to explain evictions.
    pub(in crate::engine) fn crowding(&self) -> Option<Crowding> {
        let held = self.clients.held;
        let share = (self.config.maxmemory.saturating_sub(self.empty_bytes()) / BLAMED_FROM_ONE_IN).max(1000);
        // Arguments come all at once, so they cause a burst of evictions however big the server is.
        let parts = [
            (Outside::Replies, held.replies, share),
            (Outside::Queues, held.queues, share),
            (Outside::Scripts, self.scripts.bytes, share),
            (Outside::Backlog, self.backlog_bytes() - self.uncounted_bytes(), share),
            (Outside::Arguments, held.arguments, BLOCK_BYTES),
        ];
        let blamed = parts.into_iter().filter(|&(_, bytes, least)| bytes >= least);
        blamed.max_by_key(|&(_, bytes, _)| bytes).map(|(by, bytes, _)| Crowding::new(by, bytes))
    }
}
