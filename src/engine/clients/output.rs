//! Replies that a client has not read. They wait in the server's memory, where they push keys out.
//!
//! Most clients read everything at once, and have no `Output`. Only one that has stalled, or is slow, has.

use super::{Client, ClientId, Clients};
use crate::engine::keyspace::memory::blocks::Blocks;
use crate::engine::{Reply, Server};

/// The buffer that every connection has anyway. Only what does not fit there takes more memory.
pub const REPLY_BUFFER_BYTES: u64 = 16_384;
pub(super) const BLOCK_HEADER_BYTES: u64 = 16;

/// How a client stops reading.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Stall {
    /// It still takes this much, as the operating system's buffers would.
    pub after_bytes: u64,
    /// This much is waiting already.
    pub unread_bytes: u64,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Output {
    still_taken_bytes: u64,
    /// In the connection's own buffer, which is sent before the blocks.
    pub buffered_bytes: u64,
    pub blocks: Blocks<BLOCK_HEADER_BYTES>,
    pub(super) over_soft_limit_since_s: Option<i64>,
}

impl Output {
    fn append(&mut self, piece_bytes: u64) {
        let taken = piece_bytes.min(self.still_taken_bytes);
        let room = if self.blocks.count() == 0 { REPLY_BUFFER_BYTES - self.buffered_bytes } else { 0 };
        let buffered = (piece_bytes - taken).min(room);
        self.still_taken_bytes -= taken;
        self.buffered_bytes += buffered;
        self.blocks.append(piece_bytes - taken - buffered, u64::MAX);
    }
}

impl Client {
    pub fn is_stalled(&self) -> bool {
        self.output.is_some()
    }

    /// What its unread replies add to `used_memory`: CLIENT LIST's `omem`.
    pub fn reply_bytes(&self) -> u64 {
        self.output.as_ref().map_or(0, |output| output.blocks.allocated_bytes())
    }
}

impl Clients {
    /// Every change to an output goes through here, which keeps the totals.
    pub(super) fn edit_output(&mut self, id: ClientId, edit: impl FnOnce(&mut Option<Box<Output>>)) {
        let Some(client) = self.get_mut(id) else { return };
        let before = client.reply_bytes();
        edit(&mut client.output);
        let after = client.reply_bytes();
        self.held.replies = self.held.replies + after - before;
        if after > 0 {
            self.backed_up.insert(id);
        } else {
            self.backed_up.remove(&id);
        }
    }
}

impl Server {
    /// The client reads what is waiting, and then stalls anew, or with None keeps up.
    pub fn set_stall(&mut self, id: ClientId, stall: Option<Stall>) {
        let stalled = stall.map(|stall| {
            let mut output = Box::<Output>::default();
            output.append(stall.unread_bytes);
            output.still_taken_bytes = stall.after_bytes;
            output
        });
        self.clients.edit_output(id, |output| *output = stalled);
        self.enforce_output_limits(id);
        self.evict_clients(None);
    }

    /// Keeps a reply for a client that is not reading, which may cost it the connection.
    pub(in crate::engine) fn hold_reply(&mut self, id: ClientId, reply: &Reply) {
        if self.clients.get(id).is_some_and(Client::is_stalled) {
            self.clients.edit_output(id, |output| {
                let output = output.get_or_insert_default();
                reply.measure_pieces(&mut |bytes| output.append(bytes));
            });
            self.enforce_output_limits(id);
        }
    }

    /// A slow reader has got through all but the last `unread_bytes`.
    pub(in crate::engine) fn leave_unread(&mut self, id: ClientId, unread_bytes: u64) {
        self.clients.edit_output(id, |output| {
            let output = output.get_or_insert_default();
            output.blocks.keep_last(unread_bytes);
            output.buffered_bytes = unread_bytes.saturating_sub(output.blocks.content_bytes());
        });
    }
}
