//! A model of the memory that the operating system has given the process. Nothing that models Redis reads it.
//!
//! Freeing a value does not shrink the process, for two reasons. The allocator can only hand back a page that is
//! wholly empty, and a few survivors pin a page. And it keeps empty pages for some seconds in case they are needed.

use crate::engine::Server;

/// Code, libraries and the allocator's own tables: what an empty server holds beyond its `used_memory`.
pub const PROCESS_BYTES: u64 = 10_000_000;
/// A page holds 2⁶ values, and deletions are taken to fall at random among them.
const VALUES_PER_PAGE_LOG2: u32 = 6;
/// Each tenth of a second, one in this many empty pages goes back, so that 96% have gone after 10 s.
const RETURN_ONE_IN: u64 = 32;
pub(in crate::engine) const PAGE_BYTES: u64 = 4096;

#[derive(Clone, Debug, PartialEq)]
pub struct Pages {
    /// What the server took when it was empty, which has pages of its own.
    start_up: u64,
    /// Used memory when the pages last had no holes, and the least that it has been since.
    packed: u64,
    lowest: u64,
    /// The bytes of the pages that are not empty.
    pinned: u64,
    /// Those, and the empty ones that have not gone back yet.
    held: u64,
}

impl Pages {
    pub(in crate::engine) fn new(start_up: u64) -> Self {
        Self { start_up, packed: 0, lowest: 0, pinned: 0, held: 0 }
    }

    /// New data fills the holes before it takes new pages.
    pub(in crate::engine) fn note(&mut self, used: u64) {
        self.lowest = self.lowest.min(used);
        if used >= self.pinned {
            (self.packed, self.lowest, self.pinned, self.held) = (used, used, used, self.held.max(used));
        }
    }

    fn pinned_by_survivors(&self) -> u64 {
        let data = self.packed.saturating_sub(self.start_up);
        let mut empty_share = (self.packed - self.lowest) as f64 / data.max(1) as f64;
        for _ in 0..VALUES_PER_PAGE_LOG2 {
            empty_share *= empty_share;
        }
        self.packed - (data as f64 * empty_share) as u64
    }

    /// A tenth of a second passes. Returns whether another would change nothing.
    pub(in crate::engine) fn age(&mut self, used: u64) -> bool {
        self.note(used);
        self.pinned = self.pinned_by_survivors();
        self.note(used);
        let empty = self.held - self.pinned;
        self.held -= (empty / RETURN_ONE_IN).max(PAGE_BYTES).min(empty);
        self.held == self.pinned
    }
}

impl Server {
    /// With a child, that of both processes together, as a container counts it.
    pub fn rss_bytes(&self) -> u64 {
        if self.role.own.is_down {
            return 0;
        }
        PROCESS_BYTES + self.pages.held.max(self.used_memory()) + self.copied_bytes()
    }

    /// The part of RSS that is empty pages, on their way back to the operating system.
    pub fn returning_bytes(&self) -> u64 {
        self.pages.held.saturating_sub(self.pages.pinned_by_survivors().max(self.used_memory()))
    }
}
