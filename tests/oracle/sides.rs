//! The two servers behind one interface, with the same five connections to each.

use crate::redis::{Connection, Frame, Redis, Words, words};
use keyspace_lab::engine::basics::random::Seed;
use keyspace_lab::engine::clients::{ClientId, Delivery};
use keyspace_lab::engine::keyspace::db::Entry;
use keyspace_lab::engine::{Bytes, Error, Reply, Server, Version};
use std::collections::VecDeque;

/// Connections 0 and 1 send most commands. This one sends those that subscribe or monitor.
pub const SUBSCRIBER: usize = 2;
/// Inspects keys after each command.
pub const INSPECTOR: usize = 3;
/// Hears every keyspace notification.
pub const LISTENER: usize = 4;
const CONNECTIONS: usize = 5;

pub trait Side {
    fn send(&mut self, connection: usize, requests: &[Words]);
    /// None if nothing is on its way.
    fn read(&mut self, connection: usize) -> Option<Frame>;
    fn reconnect(&mut self, connection: usize);
}

pub struct Real {
    redis: Redis,
    connections: [Connection; CONNECTIONS],
}

impl Real {
    pub fn start(version: Version) -> Self {
        let redis = Redis::start_as(version, &[]);
        // Cron shrinks a quiet client's reply buffer, so whether replies overflow it would depend on real time.
        let mut setup = redis.connect();
        setup.send(&[words("debug replybuffer resizing 0"), words("quit")]);
        (0..2).for_each(|_| assert_eq!(setup.read().text(), "OK"));
        Self { connections: std::array::from_fn(|_| redis.connect()), redis }
    }
}

impl Side for Real {
    fn send(&mut self, connection: usize, requests: &[Words]) {
        self.connections[connection].send(requests);
    }

    fn read(&mut self, connection: usize) -> Option<Frame> {
        Some(self.connections[connection].read())
    }

    fn reconnect(&mut self, connection: usize) {
        self.connections[connection] = self.redis.connect();
    }
}

#[derive(Clone)]
pub struct Model {
    pub server: Server,
    ids: [ClientId; CONNECTIONS],
    unread: [VecDeque<Frame>; CONNECTIONS],
    /// A reply said that something is not modelled or is past one of the engine's own limits, or a client has to wait.
    pub declined: bool,
}

fn declines(reply: &Reply) -> bool {
    let is_ours = |error: &Error| matches!(error, Error::Limit(_)) || error.to_string().contains("not modelled");
    *reply == Reply::Later || reply.items().iter().any(declines) || reply.error().is_some_and(is_ours)
}

/// Their names and deadlines.
pub fn timed_fields(entry: &Entry) -> Vec<(Vec<u8>, i64)> {
    let Some(hash) = entry.value().as_members().filter(|hash| hash.earliest_deadline_ms().is_some()) else {
        return Vec::new();
    };
    hash.ids().into_iter().filter_map(|id| Some((hash[id].name.to_vec(), hash[id].deadline_ms()?))).collect()
}

pub fn frame(reply: &Reply) -> Frame {
    let mut bytes = Vec::new();
    reply.encode(&mut bytes);
    Frame::read(&mut &bytes[..])
}

impl Model {
    pub fn new(now_ms: i64) -> Self {
        Self::of_version(Version::Redis72, now_ms)
    }

    pub fn of_version(version: Version, now_ms: i64) -> Self {
        let mut server = Server::of_version(version, Seed(1), now_ms * 1000);
        Self { ids: std::array::from_fn(|_| server.connect()), server, unread: Default::default(), declined: false }
    }

    pub fn db(&self, connection: usize) -> usize {
        self.server.clients().get(self.ids[connection]).map_or(0, |client| client.db)
    }

    pub fn is_in_transaction(&self, connection: usize) -> bool {
        self.server.clients().get(self.ids[connection]).is_some_and(|client| client.is_in_transaction())
    }

    pub fn is_listening(&self, connection: usize) -> bool {
        self.server
            .clients()
            .get(self.ids[connection])
            .is_some_and(|client| client.is_subscribed() || client.is_monitor)
    }

    pub fn is_waiting(&self, connection: usize) -> bool {
        self.server.clients().get(self.ids[connection]).is_some_and(|client| client.is_waiting())
    }

    pub fn is_open(&self, connection: usize) -> bool {
        self.server.clients().get(self.ids[connection]).is_some()
    }

    pub fn entry(&self, db: usize, key: &[u8]) -> Option<&Entry> {
        self.server.peek(db, key).map(|id| self.server.dbs()[db].entry(id))
    }

    pub fn entries(&self) -> impl Iterator<Item = (usize, &Entry)> {
        let dbs = self.server.dbs().iter().enumerate();
        dbs.flat_map(|(number, db)| db.main().ids().map(move |id| (number, db.entry(id))))
    }

    /// Of keys and of fields.
    pub fn deadlines_ms(&self) -> Vec<i64> {
        let own = self.entries().filter_map(|(_, entry)| entry.deadline_ms());
        own.chain(self.entries().flat_map(|(_, entry)| timed_fields(entry)).map(|(_, ms)| ms)).collect()
    }

    /// What a command would answer on that connection, without its having run.
    pub fn preview(&self, connection: usize, request: Words) -> Frame {
        let mut copy = self.clone();
        copy.unread[connection].clear();
        copy.send(connection, &[request]);
        copy.read(connection).unwrap_or(Frame::Nil)
    }
}

impl Side for Model {
    fn send(&mut self, connection: usize, requests: &[Words]) {
        for request in requests {
            let args: Vec<_> = request.iter().map(|word| Bytes::new(word)).collect();
            let reply = self.server.execute(self.ids[connection], &args).reply;
            self.declined |= declines(&reply);
            self.unread[connection].extend((!matches!(reply, Reply::Later | Reply::Unsaid)).then(|| frame(&reply)));
            for (id, delivery) in self.server.take_deliveries() {
                if let (Some(to), Delivery::Message(message)) = (self.ids.iter().position(|&own| own == id), delivery) {
                    self.unread[to].push_back(frame(&message));
                }
            }
        }
    }

    fn read(&mut self, connection: usize) -> Option<Frame> {
        self.unread[connection].pop_front()
    }

    fn reconnect(&mut self, connection: usize) {
        self.ids[connection] = self.server.connect();
        self.unread[connection].clear();
    }
}
