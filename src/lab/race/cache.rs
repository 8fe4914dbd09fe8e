//! A server of its own behind a cache-aside application: GET, and after a miss, SET.

use crate::engine::commands::{self, Command};
use crate::engine::config::Config;
use crate::engine::evict::Policy;
use crate::engine::random::Seed;
use crate::engine::{Bytes, Reply, Server};
use crate::lab::{Options, cli};

/// Keys are numbered from here, so that all names are equally long.
const FIRST_NUMBER: i64 = 1_000_000;
/// In seconds: longer than the clock can run.
const ENDLESS_TTL: &str = "9000000000";

pub struct RedisCache {
    pub server: Server,
    start_us: i64,
    /// GET and SET.
    commands: [Option<&'static Command>; 2],
    /// Reused for every request.
    args: [Bytes; 5],
    /// The most keys that any GET could have found.
    pub most_keys: u64,
    pub refused: u64,
}

impl RedisCache {
    /// Sampling and the LFU counter are tuned as in `like`.
    pub fn new(options: Options, like: &Config, policy: Policy, maxmemory: u64, value_bytes: usize) -> Self {
        let start_us = options.start_ms * 1000;
        let mut server = Server::new(Seed(options.seed).child("race"), start_us);
        let settings = format!(
            "CONFIG SET maxmemory {maxmemory} maxmemory-policy {} maxmemory-samples {} lfu-log-factor {} lfu-decay-time {}",
            policy.name(),
            like.maxmemory_samples,
            like.lfu_log_factor,
            like.lfu_decay_time
        );
        // No key dies, and without the cycle a long pause in the trace is free.
        let console = server.connect_console();
        for line in [&settings, "DEBUG SET-ACTIVE-EXPIRE 0"] {
            server.execute(console, &cli::split(line.as_bytes()).unwrap_or_default());
        }
        let args = ["SET".into(), Bytes::default(), Bytes::filler(value_bytes), "EX".into(), ENDLESS_TTL.into()];
        let commands = [commands::find(b"get"), commands::find(b"set")];
        Self { server, start_us, commands, args, most_keys: 0, refused: 0 }
    }

    /// Returns whether it was a hit.
    pub fn read(&mut self, key: usize, at_us: i64, has_ttl: bool) -> bool {
        let (server, now_us) = (&mut self.server, self.start_us + at_us);
        let [Some(get), Some(set)] = self.commands else { return false };
        while server.next_timer_us() <= now_us {
            server.run_timer(now_us);
        }
        server.set_clock(now_us);
        self.args[1] = const { Bytes::word("key:") }.numbered(FIRST_NUMBER + key as i64);
        let is_hit = matches!(server.execute_detached(0, get, &self.args[..2]).reply, Reply::Bulk(_));
        self.most_keys = self.most_keys.max(server.key_count());
        if !is_hit {
            let written = server.execute_detached(0, set, &self.args[..if has_ttl { 5 } else { 3 }]);
            self.refused += u64::from(written.reply.error().is_some());
        }
        drop(server.drain_journal());
        is_hit
    }
}
