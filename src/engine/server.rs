//! A server's whole state. It is plain data: a clone is a checkpoint.

use crate::engine::basics::aside::Aside;
use crate::engine::basics::cost::Meter;
use crate::engine::basics::random::{Random, Seed};
use crate::engine::clients::subscribers::Subscriber;
use crate::engine::clients::{ClientId, Clients};
use crate::engine::config::Config;
use crate::engine::cron::Timers;
use crate::engine::disk::Disk;
use crate::engine::evict::{Eviction, Outcome};
use crate::engine::expire::Expiry;
use crate::engine::keyspace::db::Db;
use crate::engine::keyspace::lazyfree::LazyFree;
use crate::engine::keyspace::memory::rss::Pages;
use crate::engine::keyspace::storage::{Id, Paged};
use crate::engine::keyspace::value::SHARED_INTEGERS;
use crate::engine::observe::journal::{Cause, Change};
use crate::engine::observe::latency::Latency;
use crate::engine::observe::lifetime::Lifetime;
use crate::engine::observe::trace::Trace;
use crate::engine::replication::propagate::Stream;
use crate::engine::replication::role::Role;
use crate::engine::scripts::Scripts;
use crate::engine::shortcuts::Shortcuts;
use crate::engine::version::Version;

#[derive(Clone, Debug, PartialEq)]
pub struct Server {
    /// The databases up to the highest one ever used. The rest are empty.
    pub(super) dbs: Vec<Db>,
    pub(super) config: Config,
    pub(super) clients: Clients,
    pub(super) stats: Stats,
    pub(super) timers: Timers,
    pub(super) expiry: Expiry,
    pub(super) eviction: Eviction,
    pub(super) lazyfree: LazyFree,
    pub(super) latency: Latency,
    pub(super) scripts: Scripts,
    pub(super) subscribers: Vec<Subscriber>,
    /// The 24 bits of each shared integer.
    pub(super) shared_bits: Paged<u32>,

    /// Frozen while a command or a cycle runs.
    pub(super) now_us: i64,
    pub(super) started_us: i64,
    pub(super) peak_memory: u64,
    pub(super) pages: Pages,
    pub(super) lifetime: Lifetime,
    pub(super) hash_seed: Seed,
    pub(super) random: Generators,
    pub(super) meter: Meter,
    /// Who is at work, for the journal.
    pub(super) cause: Cause,
    pub(super) sender: ClientId,
    pub(super) journal: Vec<Change>,
    pub(super) stream: Stream,
    /// The running command comes from a master or from the AOF.
    pub(super) is_replaying: bool,
    /// Reused by the samplers, and empty between them.
    pub(super) scratch: Vec<Id>,
    pub(super) shortcuts: Aside<Shortcuts>,
    pub disk: Disk,
    pub role: Role,
    pub trace: Trace,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Generators {
    pub expiry: Random,
    pub eviction: Random,
    pub lfu: Random,
    pub commands: Random,
}

/// The counters that INFO shows and CONFIG RESETSTAT clears.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Stats {
    pub connections: u64,
    pub commands: u64,
    pub error_replies: u64,
    pub hits: u64,
    pub misses: u64,
    pub expired_keys: u64,
    /// The part of those that the active cycle found.
    pub actively_expired_keys: u64,
    pub expired_fields: u64,
    pub actively_expired_fields: u64,
    /// Like `expired_stale_share`, for the hashes that Valkey's cycle saw.
    pub stale_hash_share: f64,
    /// A running average of the dead share that cycles saw, from 0 to 1.
    pub expired_stale_share: f64,
    pub expire_time_caps: u64,
    pub expire_cycle_ns: u64,
    pub evicted_keys: u64,
    pub evicted_clients: u64,
    pub lazyfreed_objects: u64,
    /// Since when eviction passes have been ending over the limit, and the length of the earlier such spells.
    pub excess_since_us: Option<i64>,
    pub earlier_excess_us: i64,
    /// Turns of the main loop: one for each request, tick and firing of the eviction timer.
    pub loop_cycles: u64,
}

impl Stats {
    pub(super) fn time_excess(&mut self, outcome: Outcome, now_us: i64) {
        if outcome != Outcome::Fits {
            self.excess_since_us.get_or_insert(now_us);
        } else if let Some(since_us) = self.excess_since_us.take() {
            self.earlier_excess_us += now_us - since_us;
        }
    }
}

impl Server {
    /// Redis 7.2.
    pub fn new(seed: Seed, now_us: i64) -> Self {
        Self::of_version(Version::default(), seed, now_us)
    }

    pub fn of_version(version: Version, seed: Seed, now_us: i64) -> Self {
        let config = Config::new(version);
        let mut disk = Disk::new(now_us);
        disk.config_file.settings = config.clone();
        Self {
            dbs: vec![Db::new(version)],
            timers: Timers::new(now_us, config.hz),
            config,
            clients: Clients::default(),
            stats: Stats::default(),
            expiry: Expiry::default(),
            eviction: Eviction::default(),
            lazyfree: LazyFree::default(),
            latency: Latency::default(),
            scripts: Scripts::default(),
            shared_bits: Paged::filled(0, SHARED_INTEGERS as usize),
            now_us,
            started_us: now_us,
            peak_memory: version.empty_bytes(),
            pages: Pages::new(version.empty_bytes()),
            lifetime: Lifetime::default(),
            hash_seed: seed.child("hash"),
            random: Generators {
                expiry: seed.generator("expiry"),
                eviction: seed.generator("eviction"),
                lfu: seed.generator("lfu"),
                commands: seed.generator("commands"),
            },
            meter: Meter::default(),
            cause: Cause::ExpireCycle,
            sender: 0,
            subscribers: Vec::new(),
            journal: Vec::new(),
            stream: Stream::default(),
            is_replaying: false,
            scratch: Vec::new(),
            shortcuts: Aside::default(),
            disk,
            role: Role::default(),
            trace: Trace::default(),
        }
    }

    pub fn now_us(&self) -> i64 {
        self.now_us
    }

    /// By this server's own wall clock, which deadlines are judged by.
    pub fn now_ms(&self) -> i64 {
        self.wall_ms(self.now_us)
    }

    /// Moves the clock without running any timer.
    pub fn set_clock(&mut self, now_us: i64) {
        self.now_us = now_us;
        self.finish_background_frees(now_us * 1000);
    }

    pub fn version(&self) -> Version {
        self.config.version
    }

    pub fn config(&self) -> &Config {
        &self.config
    }

    pub fn stats(&self) -> &Stats {
        &self.stats
    }

    pub fn clients(&self) -> &Clients {
        &self.clients
    }

    /// The databases up to the highest one that any command has named.
    pub fn dbs(&self) -> &[Db] {
        &self.dbs
    }

    pub fn key_count(&self) -> u64 {
        self.dbs.iter().map(|db| u64::from(db.main.len())).sum()
    }

    /// The steps of work done so far. See [`Meter`].
    pub fn work(&self) -> u64 {
        self.meter.work()
    }
}
