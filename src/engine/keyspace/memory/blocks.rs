//! A queue of bytes as Redis allocates it, for unread replies and for the replication stream. Only sizes are kept.

use crate::engine::keyspace::allocation::size_class;
use std::collections::VecDeque;

/// The least that a block is asked to hold.
pub const BLOCK_BYTES: u64 = 16_384;
pub const LIST_NODE_BYTES: u64 = 24;

/// Each block begins with a header of `HEADER` bytes.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Blocks<const HEADER: u64> {
    /// What each block can hold, oldest first.
    capacities: VecDeque<u64>,
    room_in_last: u64,
    content_bytes: u64,
    allocated_bytes: u64,
}

impl<const HEADER: u64> Blocks<HEADER> {
    pub fn count(&self) -> usize {
        self.capacities.len()
    }

    pub fn content_bytes(&self) -> u64 {
        self.content_bytes
    }

    pub fn allocated_bytes(&self) -> u64 {
        self.allocated_bytes
    }

    /// Fills the last block first. A new one is as big as the rest of the piece, up to `largest_block`.
    pub fn append(&mut self, mut piece_bytes: u64, largest_block: u64) {
        self.content_bytes += piece_bytes;
        while piece_bytes > self.room_in_last {
            piece_bytes -= self.room_in_last;
            let allocated = size_class(HEADER + piece_bytes.min(largest_block).max(BLOCK_BYTES));
            self.room_in_last = allocated - HEADER;
            self.capacities.push_back(self.room_in_last);
            self.allocated_bytes += allocated + LIST_NODE_BYTES;
        }
        self.room_in_last -= piece_bytes;
    }

    /// Frees the blocks that hold none of the last `needed_bytes`.
    pub fn keep_last(&mut self, needed_bytes: u64) {
        if needed_bytes == 0 {
            *self = Self::default();
        }
        while let Some(&first) = self.capacities.front()
            && self.content_bytes.saturating_sub(first) >= needed_bytes
        {
            self.capacities.pop_front();
            self.content_bytes -= first;
            self.allocated_bytes -= first + HEADER + LIST_NODE_BYTES;
        }
    }
}
