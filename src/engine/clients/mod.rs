//! Connections, what each one remembers, and the messages on their way to them.
//!
//! Transactions, waiting, Pub/Sub, keyspace notifications and output buffers are here too.

pub(super) mod blocking;
pub(super) mod broadcast;
pub(super) mod interests;
mod output;
mod overflow;
pub mod pause;
pub(super) mod requests;
pub mod subscribers;
pub(super) mod transaction;
pub(super) mod unsent;
mod waking;

pub use output::{REPLY_BUFFER_BYTES, Stall};
pub use overflow::Overflow;

use crate::engine::basics::aside::Aside;
use crate::engine::basics::limits::Limit;
use crate::engine::basics::resp3::Resp3;
use crate::engine::clients::interests::Interests;
use crate::engine::clients::transaction::Transaction;
use crate::engine::{Bytes, Error, Reply, Server};
use blocking::{Blocked, Blocking};
use output::Output;
use pause::{Pause, Postponed};
use std::collections::BTreeSet;
use unsent::Unsent;

pub type ClientId = u32;

/// Made-up addresses take their ports from the range that is set aside for clients.
const FIRST_PORT: u32 = 49_152;
const PORTS: u32 = 16_384;
/// Building one message and handing it on, in the meter's steps.
const DELIVERY_WORK: u64 = 48;

/// What CLIENT REPLY has asked for.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum Replies {
    #[default]
    On,
    Off,
    SkipNext,
    SkipThis,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Client {
    pub id: ClientId,
    pub name: Bytes,
    pub db: usize,
    /// A console may run any command while it listens or is blocked. Other clients are held to their protocol's rules.
    pub is_console: bool,
    pub is_monitor: bool,
    pub speaks_resp3: bool,
    pub(super) replies: Replies,
    pub(super) blocked: Option<Box<Blocked>>,
    /// How many of its requests wait for a pause to end.
    postponed: u32,
    /// One of the world's streams of traffic.
    pub is_stream: bool,
    /// One of `LAB SUBSCRIBER`'s, whose messages are counted instead of delivered.
    pub(super) is_modelled: bool,
    pub channels: u32,
    pub patterns: u32,
    pub(super) transaction: Option<Transaction>,
    /// The length of the queue that its EXEC is running.
    pub(super) executing: Option<usize>,
    pub(super) unsent: Option<Box<Unsent>>,
    pub(super) is_watching: bool,
    pub(super) watched_key_changed: bool,
    pub(super) no_touch: bool,
    pub(super) no_evict: bool,
    /// It has sent READONLY, so a replica in a cluster serves its reads.
    pub(super) reads_replicas: bool,
    pub(super) library_name: Bytes,
    pub(super) library_version: Bytes,
    pub(super) connected_us: i64,
    pub(super) last_request_us: i64,
    pub(super) last_command: Option<&'static str>,
    /// What it has not read, if it has stalled or is slow.
    pub(super) output: Option<Box<Output>>,
    /// Its share of the outbox.
    undelivered_bytes: u64,
}

impl Client {
    pub fn is_subscribed(&self) -> bool {
        self.channels + self.patterns > 0
    }

    pub fn is_in_transaction(&self) -> bool {
        self.transaction.is_some()
    }

    /// Whether a reply is still owed to it.
    pub fn is_waiting(&self) -> bool {
        self.blocked.is_some() || self.postponed > 0
    }

    /// In RESP2 a message looks like a reply.
    pub(super) fn tells_messages_apart(&self) -> bool {
        self.is_console || self.speaks_resp3
    }
}

pub(super) fn address(id: ClientId) -> String {
    format!("127.0.0.1:{}", FIRST_PORT + id % PORTS)
}

pub(super) fn closed() -> Error {
    Error::said("the connection is closed")
}

/// What the server sends without being asked.
#[derive(Clone, Debug, PartialEq)]
pub enum Delivery {
    Message(Reply),
    Closed,
    /// Closed by the server, because one command or timer took the client past this limit.
    CutOff(Limit),
    /// Closed as Redis would close it, for the memory that it took.
    Dropped(Overflow),
}

/// What all clients together add to `used_memory`, in bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Held {
    pub replies: u64,
    pub queues: u64,
    /// Of the request that is waiting for its eviction pass.
    pub arguments: u64,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Clients {
    /// In order of id.
    open: Vec<Client>,
    /// Where the latest request's client was. A request asks for its client several times.
    latest: Aside<usize>,
    last_id: ClientId,
    pub(super) watches: Interests,
    pub(super) channels: Interests,
    pub(super) patterns: Interests,
    pub(super) monitors: Vec<ClientId>,
    pub(super) blocking: Blocking,
    pub(super) pause: Option<Pause>,
    pub(super) postponed: Postponed,
    /// The first instant at which a wait or a pause ends by itself.
    pub(super) alarm_us: Option<i64>,
    /// A script is running, and this is whether it has asked for RESP3.
    pub(super) script_speaks_resp3: Option<bool>,
    pub(super) held: Held,
    /// Those whose unread replies take memory.
    backed_up: BTreeSet<ClientId>,
    /// Where the running EXEC's changes begin in the journal.
    pub(super) exec_first_change: Option<usize>,
    /// In all transactions together.
    pub(super) queued_commands: u64,
    pub(super) queued_bytes: u64,
    /// The running command is under CLIENT NO-TOUCH.
    pub(super) no_touch: bool,
    /// What DEBUG SLEEP has asked for. The clock moves when the request ends, so that an EXEC sees one instant.
    pub(super) sleep_us: i64,
    /// Bytes compared with patterns since the present command or timer began.
    pub(super) comparisons: u64,
    outbox: Vec<(ClientId, Delivery)>,
    outbox_bytes: u64,
}

impl Clients {
    fn index(&self, id: ClientId) -> Option<usize> {
        if self.open.get(self.latest.0).is_some_and(|client| client.id == id) {
            Some(self.latest.0)
        } else {
            self.open.binary_search_by_key(&id, |client| client.id).ok()
        }
    }

    /// The client whose request is about to run.
    pub(super) fn attend(&mut self, id: ClientId) -> Option<&mut Client> {
        self.latest.0 = self.index(id)?;
        self.open.get_mut(self.latest.0)
    }

    pub fn get(&self, id: ClientId) -> Option<&Client> {
        self.index(id).map(|index| &self.open[index])
    }

    pub(super) fn get_mut(&mut self, id: ClientId) -> Option<&mut Client> {
        self.index(id).map(|index| &mut self.open[index])
    }

    pub(super) fn speaks_resp3(&self, id: ClientId) -> bool {
        self.script_speaks_resp3.unwrap_or_else(|| self.get(id).is_some_and(|client| client.speaks_resp3))
    }

    pub(super) fn may_block(&self, id: ClientId) -> bool {
        self.script_speaks_resp3.is_none() && self.get(id).is_some_and(|it| it.executing.is_none() && !it.is_stream)
    }

    pub fn all(&self) -> &[Client] {
        &self.open
    }

    pub fn last_id(&self) -> ClientId {
        self.last_id
    }

    pub fn count(&self) -> usize {
        self.open.len()
    }
}

impl Server {
    /// The caller keeps to `Limit::Clients`.
    pub fn connect(&mut self) -> ClientId {
        self.connect_as(self.clients.last_id + 1, false)
    }

    pub fn connect_console(&mut self) -> ClientId {
        self.connect_as(self.clients.last_id + 1, true)
    }

    /// The same, with an id that no open connection has.
    pub fn connect_as(&mut self, id: ClientId, is_console: bool) -> ClientId {
        self.stats.connections += 1;
        self.skip_client_ids(id);
        let (open, now_us) = (&mut self.clients.open, self.now_us);
        let client = Client { id, is_console, connected_us: now_us, last_request_us: now_us, ..Client::default() };
        open.insert(open.partition_point(|other| other.id < id), client);
        id
    }

    /// Later connections get higher ids than this.
    pub fn skip_client_ids(&mut self, id: ClientId) {
        self.clients.last_id = self.clients.last_id.max(id);
    }

    pub fn disconnect(&mut self, id: ClientId) {
        self.close(id, Delivery::Closed);
    }

    pub(super) fn close(&mut self, id: ClientId, farewell: Delivery) {
        let Some(index) = self.clients.index(id) else { return };
        self.meter.count(self.clients.count() as u64 / 8);
        self.lose_backlog(id, &farewell);
        self.clients.edit_output(id, |output| *output = None);
        self.reset_client(id);
        self.clients.open.remove(index);
        self.clients.outbox.push((id, farewell));
    }

    /// Ends everything that a client has begun, as RESET does.
    pub fn reset_client(&mut self, id: ClientId) {
        self.end_transaction(id);
        self.unblock(id);
        let Some(client) = self.clients.get_mut(id) else { return };
        (client.speaks_resp3, client.replies) = (false, Replies::On);
        let (was_subscribed, was_monitor) = (client.is_subscribed(), client.is_monitor);
        (client.db, client.name, client.channels, client.patterns) = (0, Bytes::default(), 0, 0);
        (client.is_monitor, client.no_touch, client.no_evict, client.reads_replicas) = (false, false, false, false);
        if was_monitor {
            self.clients.monitors.retain(|&monitor| monitor != id);
        }
        if was_subscribed {
            self.clients.channels.remove_client(id, &mut self.meter);
            self.clients.patterns.remove_client(id, &mut self.meter);
        }
    }

    /// Sends a message that the client did not ask for.
    pub(super) fn deliver(&mut self, id: ClientId, message: Reply) {
        match message {
            Reply::Array(parts) if self.clients.get(id).is_some_and(|client| client.speaks_resp3) => {
                self.send(id, Resp3::Push(parts).into());
            }
            message => self.send(id, message),
        }
    }

    /// Nothing leaves a server while a command or a cycle runs, so one of those alone can overfill a client's buffer.
    fn send(&mut self, id: ClientId, message: Reply) {
        self.hold_reply(id, &message);
        let Some(client) = self.clients.get_mut(id) else { return };
        let weight = message.weight();
        client.undelivered_bytes += weight;
        let room = Limit::ListenerBytes.check(client.undelivered_bytes);
        self.meter.count(DELIVERY_WORK + weight / 16);
        match room.and(Limit::UnreadBytes.check(self.clients.outbox_bytes + weight)) {
            Ok(()) => {
                self.clients.outbox_bytes += weight;
                self.clients.outbox.push((id, Delivery::Message(message)));
            }
            Err(limit) => self.close(id, Delivery::CutOff(limit)),
        }
    }

    /// Whether `take_deliveries` has anything to do.
    pub fn has_deliveries(&self) -> bool {
        !self.clients.outbox.is_empty() || self.clients.comparisons > 0
    }

    /// What has been sent since this was last called, oldest first. Call it after every command and timer.
    pub fn take_deliveries(&mut self) -> Vec<(ClientId, Delivery)> {
        (self.clients.outbox_bytes, self.clients.comparisons) = (0, 0);
        let deliveries = std::mem::take(&mut self.clients.outbox);
        for (id, _) in &deliveries {
            self.clients.get_mut(*id).into_iter().for_each(|client| client.undelivered_bytes = 0);
        }
        deliveries
    }
}
