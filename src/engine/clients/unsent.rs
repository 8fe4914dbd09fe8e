//! The replies that a running EXEC has made so far, as a CLIENT INFO or CLIENT LIST later in its queue sees them.
//!
//! Most fit in the connection's own buffer. But some commands begin a list before they know its length
//! (`addReplyDeferredLen` in networking.c), and from then on everything goes into blocks, which `omem` counts.

use super::output::BLOCK_HEADER_BYTES;
use super::{ClientId, REPLY_BUFFER_BYTES};
use crate::engine::basics::reply::header_bytes;
use crate::engine::commands::Command;
use crate::engine::keyspace::allocation::size_class;
use crate::engine::keyspace::memory::blocks::{BLOCK_BYTES, LIST_NODE_BYTES};
use crate::engine::{Bytes, Reply, Server};

#[derive(Clone, Copy, Debug, PartialEq)]
struct Block {
    capacity: u64,
    used: u64,
}

impl Block {
    fn new(least_capacity: u64, used: u64) -> Self {
        Self { capacity: size_class(BLOCK_HEADER_BYTES + least_capacity) - BLOCK_HEADER_BYTES, used }
    }

    fn room(self) -> u64 {
        self.capacity - self.used
    }

    /// Returns what did not fit.
    fn fill(&mut self, bytes: u64) -> u64 {
        let taken = bytes.min(self.room());
        self.used += taken;
        bytes - taken
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Unsent {
    buffered_bytes: u64,
    blocks: Vec<Block>,
}

impl Unsent {
    /// None unless something in the queue will look.
    pub fn for_queue(queue: &[(&Command, impl Sized)]) -> Option<Box<Self>> {
        let unsent = || Box::new(Self { buffered_bytes: header_bytes(queue.len()), blocks: Vec::new() });
        queue.iter().any(|(command, _)| looks_at_replies(command)).then(unsent)
    }

    pub fn block_count(&self) -> usize {
        self.blocks.len()
    }

    pub fn allocated_bytes(&self) -> u64 {
        self.blocks.iter().map(|block| LIST_NODE_BYTES + BLOCK_HEADER_BYTES + block.capacity).sum()
    }

    fn add(&mut self, reply: &Reply) {
        reply.measure_pieces(&mut |mut bytes| {
            if self.blocks.is_empty() {
                let buffered = bytes.min(REPLY_BUFFER_BYTES - self.buffered_bytes);
                self.buffered_bytes += buffered;
                bytes -= buffered;
            }
            append(&mut self.blocks, bytes);
        });
    }

    /// The items start a new block. The length goes in afterwards, wherever there is room for it.
    fn add_with_deferred_length(&mut self, items: &[Reply]) {
        let mut length_bytes = header_bytes(items.len());
        if let Some(last) = self.blocks.last_mut() {
            // Redis gives back the unused end of a block that it is leaving.
            if last.room() > last.capacity / 4 && last.used < BLOCK_BYTES {
                *last = Block::new(last.used, last.used);
            }
            length_bytes = last.fill(length_bytes);
        }
        let mut added = Vec::new();
        for item in items {
            item.measure_pieces(&mut |bytes| append(&mut added, bytes));
        }
        match added.first_mut() {
            _ if length_bytes == 0 => {}
            Some(first) if first.room() >= length_bytes && first.used < 4 * BLOCK_BYTES => first.used += length_bytes,
            _ => self.blocks.push(Block::new(length_bytes, length_bytes)),
        }
        self.blocks.extend(added);
    }
}

fn append(blocks: &mut Vec<Block>, bytes: u64) {
    let rest = blocks.last_mut().map_or(bytes, |last| last.fill(bytes));
    if rest > 0 {
        blocks.push(Block::new(rest.max(BLOCK_BYTES), rest));
    }
}

fn looks_at_replies(command: &Command) -> bool {
    matches!(command.name, "client|info" | "client|list")
}

/// Whether Redis begins this list before it has counted the items, given that the command's keys exist.
fn defers_length(command: &Command, args: &[Bytes], items: &[Reply]) -> bool {
    let has = |from: usize, word: &str| args.iter().skip(from).any(|arg| arg.eq_ignore_ascii_case(word.as_bytes()));
    match command.name {
        "keys" | "smembers" | "sinter" | "lpos" | "pubsub|channels" | "command|list" => true,
        "zrangebyscore" | "zrevrangebyscore" | "zrangebylex" | "zrevrangebylex" => true,
        "zrange" | "zrevrange" => items.is_empty() || has(4, "byscore") || has(4, "bylex"),
        "debug" => has(1, "help"),
        name => name.ends_with("|help"),
    }
}

impl Server {
    /// Notes the reply to one of the commands in an EXEC's queue.
    pub(in crate::engine) fn add_unsent(
        &mut self,
        id: ClientId,
        db: usize,
        command: &Command,
        args: &[Bytes],
        reply: &Reply,
    ) {
        let Some(mut unsent) = self.clients.get_mut(id).and_then(|client| client.unsent.take()) else { return };
        let keys_exist = || command.keys(args).all(|key| self.peek(db, key).is_some());
        match reply {
            Reply::Array(items) if defers_length(command, args, items) && keys_exist() => {
                unsent.add_with_deferred_length(items)
            }
            _ => unsent.add(reply),
        }
        if looks_at_replies(command) {
            self.meter.count(unsent.block_count() as u64);
        }
        if let Some(client) = self.clients.get_mut(id) {
            client.unsent = Some(unsent);
        }
    }
}
