//! The replication backlog: the latest part of the stream, kept so that a replica that was away can catch up.
//!
//! The backlog and all replicas share one list of blocks. Up to `repl-backlog-size` it counts against `maxmemory`, and
//! the rest does not, or each evicted key's DEL would call for more evictions. So a large backlog evicts keys, and a
//! replica that is far behind takes `used_memory` past the limit instead.

use super::Item;
use crate::engine::Server;
use crate::engine::basics::reply::header_bytes;
use crate::engine::keyspace::memory::blocks::{BLOCK_BYTES, Blocks};

const BLOCK_HEADER_BYTES: u64 = 40;
/// A block's header and its list node.
const BLOCK_OVERHEAD_BYTES: u64 = 64;
/// A long piece is cut up, so that the backlog can shrink in small steps.
const LEAST_BLOCKS: u64 = 16;

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Backlog {
    blocks: Blocks<BLOCK_HEADER_BYTES>,
    readers: Readers,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Readers {
    SlowestAt { offset: u64 },
    NoneSince { at_us: i64 },
}

impl Server {
    /// Both ends of a full sync have a backlog from then on. One that is there already stays.
    pub fn start_backlog(&mut self) {
        let readers = Readers::SlowestAt { offset: self.role.own.offset };
        self.stream.backlog.get_or_insert(Backlog { blocks: Blocks::default(), readers });
    }

    pub(in crate::engine) fn drop_backlog(&mut self) {
        self.stream.backlog = None;
    }

    /// An item goes out to the replicas, or has come in from the master.
    pub(in crate::engine) fn extend_backlog(&mut self, item: &Item) {
        self.role.own.offset += item.wire_bytes();
        let Some(Backlog { blocks, .. }) = &mut self.stream.backlog else { return };
        let words = item.words.iter().flat_map(|word| [header_bytes(word.len()), word.len() as u64, 2]);
        for piece_bytes in std::iter::once(header_bytes(item.words.len())).chain(words) {
            blocks.append(piece_bytes, self.config.repl_backlog_size / LEAST_BLOCKS);
        }
        self.trim_backlog();
    }

    /// The world tells how far the slowest linked replica has got, if there is one.
    pub fn keep_backlog_from(&mut self, offset: Option<u64>, now_us: i64) {
        let Some(Backlog { readers, .. }) = &mut self.stream.backlog else { return };
        *readers = match (offset, *readers) {
            (Some(offset), _) => Readers::SlowestAt { offset },
            (None, Readers::NoneSince { .. }) if !self.role.is_replica() => *readers,
            (None, _) => Readers::NoneSince { at_us: now_us },
        };
        self.trim_backlog();
    }

    pub(in crate::engine) fn trim_backlog(&mut self) {
        let Some(Backlog { blocks, readers }) = &mut self.stream.backlog else { return };
        let unsent_bytes = match *readers {
            Readers::SlowestAt { offset } => self.role.own.offset.saturating_sub(offset),
            Readers::NoneSince { .. } => 0,
        };
        blocks.keep_last(unsent_bytes.max(self.config.repl_backlog_size));
    }

    /// When `repl-backlog-ttl` runs out. A replica keeps its backlog, since it may be promoted.
    pub(in crate::engine) fn backlog_due_us(&self) -> i64 {
        match (self.stream.backlog.as_ref().map(|backlog| backlog.readers), self.config.repl_backlog_ttl_s) {
            (Some(Readers::NoneSince { at_us }), seconds @ 1..) if !self.role.is_replica() => {
                at_us.saturating_add(seconds.saturating_mul(1_000_000))
            }
            _ => i64::MAX,
        }
    }

    /// How much of the stream it still has, if there is a backlog.
    pub fn backlog_history_bytes(&self) -> Option<u64> {
        self.stream.backlog.as_ref().map(|backlog| backlog.blocks.content_bytes())
    }

    /// INFO's `mem_total_replication_buffers`.
    pub fn backlog_bytes(&self) -> u64 {
        self.stream.backlog.as_ref().map_or(0, |backlog| backlog.blocks.allocated_bytes())
    }

    /// The part of that which INFO puts down to the replicas.
    pub fn replica_buffer_bytes(&self) -> u64 {
        match self.stream.backlog.as_ref().map(|backlog| backlog.readers) {
            Some(Readers::SlowestAt { .. }) => self.backlog_bytes().saturating_sub(self.config.repl_backlog_size),
            _ => 0,
        }
    }

    /// INFO's `mem_not_counted_for_evict`.
    pub fn uncounted_bytes(&self) -> u64 {
        let size = self.config.repl_backlog_size;
        self.backlog_bytes().saturating_sub(size + BLOCK_OVERHEAD_BYTES * (size / BLOCK_BYTES + 1))
    }
}
