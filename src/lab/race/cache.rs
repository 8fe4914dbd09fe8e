//! A server of its own, under one policy and one `maxmemory`.

use crate::engine::basics::random::Seed;
use crate::engine::commands::{self, Command, GET, SET};
use crate::engine::config::Config;
use crate::engine::evict::Policy;
use crate::engine::keyspace::db::Db;
use crate::engine::{Bytes, Reply, Server, Version};
use crate::lab::{Options, cli};

/// The trace says when keys expire, and without the cycle a long pause in it is free.
pub(super) fn quiet_server(options: Options, version: Version, settings: Option<&str>) -> Server {
    let mut server = Server::of_version(version, Seed(options.seed).child("race"), options.start_ms * 1000);
    let console = server.connect_console();
    for line in settings.into_iter().chain(["DEBUG SET-ACTIVE-EXPIRE 0"]) {
        server.execute(console, &cli::split(line.as_bytes()).unwrap_or_default());
    }
    server
}

/// A server has only the databases that have been selected.
pub(super) fn execute_in(server: &mut Server, db: usize, command: &'static Command, words: &[Bytes]) -> Reply {
    if db >= server.dbs().len() {
        server.execute(server.clients().last_id(), &["SELECT".into(), (db as i64).into()]);
    }
    server.execute_detached(db, command, words).reply
}

pub struct RedisCache {
    pub server: Server,
    /// The most keys that any GET could have found, and the most bytes of them.
    pub most_keys: u64,
    pub most_bytes: u64,
    pub refused: u64,
    /// DEL, PEXPIREAT and PERSIST.
    commands: [Option<&'static Command>; 3],
}

impl RedisCache {
    /// Sampling and the LFU counter are tuned as in `like`.
    pub fn new(options: Options, like: &Config, policy: Policy, maxmemory: u64) -> Self {
        let settings = format!(
            "CONFIG SET maxmemory {maxmemory} maxmemory-policy {} maxmemory-samples {} lfu-log-factor {} lfu-decay-time {}",
            policy.name(),
            like.maxmemory_samples,
            like.lfu_log_factor,
            like.lfu_decay_time
        );
        let commands = ["del", "pexpireat", "persist"].map(|name| commands::find(name.as_bytes()));
        Self {
            server: quiet_server(options, like.version, Some(&settings)),
            most_keys: 0,
            most_bytes: 0,
            refused: 0,
            commands,
        }
    }

    pub fn advance_to(&mut self, now_us: i64) {
        while self.server.next_timer_us() <= now_us {
            self.server.run_timer(now_us);
        }
        self.server.set_clock(now_us);
    }

    fn execute(&mut self, db: usize, command: Option<&'static Command>, words: &[Bytes]) -> Reply {
        let reply = command.map_or(Reply::Nil, |command| execute_in(&mut self.server, db, command, words));
        drop(self.server.drain_journal());
        reply
    }

    /// Returns whether it was a hit.
    pub fn read(&mut self, db: usize, name: &Bytes) -> bool {
        let reply = self.execute(db, Some(GET), &[const { Bytes::word("GET") }, name.clone()]);
        self.most_keys = self.most_keys.max(self.server.key_count());
        self.most_bytes = self.most_bytes.max(self.server.dbs().iter().map(Db::key_bytes).sum());
        matches!(reply, Reply::Bulk(_))
    }

    pub fn write(&mut self, db: usize, name: &Bytes, value: &Bytes, deadline_ms: Option<i64>) {
        let (set, pxat) = const { (Bytes::word("SET"), Bytes::word("PXAT")) };
        let words = [set, name.clone(), value.clone(), pxat, deadline_ms.unwrap_or(0).into()];
        let reply = self.execute(db, Some(SET), &words[..if deadline_ms.is_some() { 5 } else { 3 }]);
        self.refused += u64::from(reply.error().is_some());
    }

    pub fn retime(&mut self, db: usize, name: &Bytes, deadline_ms: Option<i64>) {
        match deadline_ms {
            Some(ms) => self.execute(db, self.commands[1], &["PEXPIREAT".into(), name.clone(), ms.into()]),
            None => self.execute(db, self.commands[2], &["PERSIST".into(), name.clone()]),
        };
    }

    pub fn delete(&mut self, db: usize, name: &Bytes) {
        self.execute(db, self.commands[0], &["DEL".into(), name.clone()]);
    }
}
