//! The table of settings. CONFIG, completion, the page's controls and the reference all read it.
//!
//! It may touch `basics`, `version` and the plain parts of `evict`. Acting on a setting is for the room that it belongs to.

mod buffer_limits;
mod event_flags;
mod kind;
mod save_rules;

pub use buffer_limits::BufferLimits;
pub use event_flags::EventFlags;
pub use kind::Kind;

use crate::engine::basics::aside::Aside;
use crate::engine::evict::lfu::Decay;
use crate::engine::evict::policy::Policy;
use crate::engine::version::Version;
use kind::Stored;

pub const DATABASES: usize = 16;
pub const FSYNC_NAMES: &[&str] = &["everysec", "always", "no"];

pub struct Setting {
    pub name: &'static str,
    /// An older name that still works.
    pub alias: Option<&'static str>,
    kind: fn(Version) -> Kind,
    read: fn(&Config) -> i64,
    write: fn(&mut Config, i64),
}

macro_rules! settings {
    (on $version:ident; $($name:literal $(or $alias:literal)? => $field:ident: $type:ty = $default:expr, $kind:expr;)*) => {
        #[derive(Clone, Debug, PartialEq)]
        pub struct Config {
            pub version: Version,
            /// A bit for each setting that has been given a value, by its place in the table. An upgrade keeps those.
            given: Aside<u64>,
            $(pub $field: $type,)*
            pub buffer_limits: BufferLimits,
            /// Seconds and changes in turn.
            pub save_rules: Vec<i64>,
        }

        impl Config {
            /// That server's defaults.
            pub fn new($version: Version) -> Self {
                let (buffer_limits, save_rules) = (BufferLimits::DEFAULT, Vec::new());
                Self { version: $version, given: Aside(0), $($field: $default,)* buffer_limits, save_rules }
            }
        }

        pub static SETTINGS: &[Setting] = &[$(Setting {
            name: $name,
            alias: [$(Some($alias),)? None][0],
            #[allow(unused_variables)]
            kind: |$version| $kind,
            read: |config| config.$field.pack(),
            write: |config, value| config.$field = Stored::unpack(value),
        },)* Setting {
            name: "client-output-buffer-limit",
            alias: None,
            kind: |_| Kind::BufferLimits,
            read: |_| 0,
            write: |_, _| (),
        }, Setting {
            name: "save",
            alias: None,
            kind: |_| Kind::SaveRules,
            read: |_| 0,
            write: |_, _| (),
        }];
    };
}

const INT_MAX: i64 = i32::MAX as i64;
const COUNT: Kind = Kind::Integer(0, i64::MAX);
const SIZE: Kind = Kind::Memory(i64::MAX as u64);

settings! {
    on version;
    "hz" => hz: u32 = 10, Kind::Clamped(1, 500);
    "dynamic-hz" => dynamic_hz: bool = version.has_dynamic_hz(), Kind::Switch;
    "active-expire-effort" => active_expire_effort: u32 = 1, Kind::Integer(1, 10);
    "activerehashing" => active_rehashing: bool = true, Kind::Switch;
    "maxmemory" => maxmemory: u64 = 0, Kind::Memory(u64::MAX);
    "maxmemory-policy" => maxmemory_policy: Policy = Policy::NoEviction, Kind::Policy(version.policies());
    "maxmemory-samples" => maxmemory_samples: u32 = 5, Kind::Integer(1, version.most_samples());
    "maxmemory-eviction-tenacity" => eviction_tenacity: u32 = 10, Kind::Integer(0, 100);
    "maxmemory-clients" => maxmemory_clients: i64 = 0, Kind::MemoryOrPercent;
    "lfu-log-factor" => lfu_log_factor: u32 = 10, Kind::Integer(0, INT_MAX);
    "lfu-decay-time" => lfu_decay_time: u32 = 1, Kind::Integer(0, INT_MAX);
    "lazyfree-lazy-expire" => lazyfree_lazy_expire: bool = version.frees_lazily(), Kind::Switch;
    "lazyfree-lazy-eviction" => lazyfree_lazy_eviction: bool = version.frees_lazily(), Kind::Switch;
    "lazyfree-lazy-server-del" => lazyfree_lazy_server_del: bool = version.frees_lazily(), Kind::Switch;
    "lazyfree-lazy-user-del" => lazyfree_lazy_user_del: bool = version.frees_lazily(), Kind::Switch;
    "lazyfree-lazy-user-flush" => lazyfree_lazy_user_flush: bool = version.frees_lazily(), Kind::Switch;
    "notify-keyspace-events" => keyspace_events: EventFlags = EventFlags::NONE, Kind::Events(version.event_classes());
    "hash-max-listpack-entries" or "hash-max-ziplist-entries" => hash_max_listpack_entries: u64 = 512, COUNT;
    "hash-max-listpack-value" or "hash-max-ziplist-value" => hash_max_listpack_value: u64 = 64, SIZE;
    "list-max-listpack-size" or "list-max-ziplist-size" => list_max_listpack_size: i64 = -2, Kind::Integer(-INT_MAX - 1, INT_MAX);
    "set-max-intset-entries" => set_max_intset_entries: u64 = 512, COUNT;
    "set-max-listpack-entries" => set_max_listpack_entries: u64 = 128, COUNT;
    "set-max-listpack-value" => set_max_listpack_value: u64 = 64, COUNT;
    "zset-max-listpack-entries" or "zset-max-ziplist-entries" => zset_max_listpack_entries: u64 = 128, COUNT;
    "zset-max-listpack-value" or "zset-max-ziplist-value" => zset_max_listpack_value: u64 = 64, SIZE;
    "slowlog-log-slower-than" => slowlog_log_slower_than: i64 = 10_000, Kind::Integer(-1, i64::MAX);
    "slowlog-max-len" => slowlog_max_len: u64 = 128, COUNT;
    "latency-monitor-threshold" => latency_monitor_threshold: u64 = 0, COUNT;
    "replica-read-only" or "slave-read-only" => replica_read_only: bool = true, Kind::Switch;
    "replica-ignore-maxmemory" or "slave-ignore-maxmemory" => replica_ignore_maxmemory: bool = true, Kind::Switch;
    "replica-lazy-flush" or "slave-lazy-flush" => replica_lazy_flush: bool = version.frees_lazily(), Kind::Switch;
    "repl-backlog-size" => repl_backlog_size: u64 = version.backlog_bytes(), Kind::MemoryAtLeast(16 << 10);
    "repl-backlog-ttl" => repl_backlog_ttl_s: i64 = 3600, COUNT;
    "appendonly" => append_only: bool = false, Kind::Switch;
    "appendfsync" => append_fsync: u32 = 0, Kind::Choice(FSYNC_NAMES);
    "auto-aof-rewrite-percentage" => aof_rewrite_percentage: u32 = 100, Kind::Integer(0, INT_MAX);
    "auto-aof-rewrite-min-size" => aof_rewrite_min_bytes: u64 = 64 << 20, SIZE;
    "rdb-key-save-delay" => key_save_delay_us: i64 = 0, Kind::Integer(-INT_MAX - 1, INT_MAX);
    "databases" => databases: u32 = DATABASES as u32, Kind::Immutable;
}

impl Default for Config {
    fn default() -> Self {
        Self::new(Version::default())
    }
}

impl Config {
    pub fn decay(&self) -> Decay {
        Decay { minutes: self.lfu_decay_time, version: self.version }
    }

    /// Another server's defaults, with every value that this one has been given. On failure, one that it cannot hold.
    pub fn carried_to(&self, version: Version) -> Result<Self, String> {
        let (mut carried, defaults) = (Self::new(version), Self::new(self.version));
        for setting in Setting::all_on(self.version).filter(|setting| setting.is_on(version)) {
            let value = setting.get(self);
            if self.given.0 & setting.bit() != 0 || value != setting.get(&defaults) {
                setting.set(&mut carried, value.as_bytes()).map_err(|_| format!("{} {value}", setting.name))?;
            }
        }
        // CONFIG GET does not show every class of event.
        let events = self.keyspace_events;
        let hidden = b"noc".iter().filter(|&&letter| events.has(letter)).map(|&letter| char::from(letter));
        let letters = events.letters(self.version.event_classes()) + &hidden.collect::<String>();
        carried.keyspace_events = EventFlags::parse(letters.as_bytes(), version.event_classes())
            .ok_or_else(|| format!("notify-keyspace-events {letters}"))?;
        Ok(carried)
    }
}

impl Setting {
    pub fn kind(&self, version: Version) -> Kind {
        (self.kind)(version)
    }

    pub fn is_on(&self, version: Version) -> bool {
        self.name != "dynamic-hz" || version.has_dynamic_hz()
    }

    pub fn all_on(version: Version) -> impl Iterator<Item = &'static Self> {
        SETTINGS.iter().filter(move |setting| setting.is_on(version))
    }

    fn bit(&self) -> u64 {
        SETTINGS.iter().position(|other| other.name == self.name).map_or(0, |at| 1 << at)
    }

    /// Among those of any version.
    pub fn find(name: &[u8]) -> Option<&'static Self> {
        SETTINGS.iter().find(|setting| setting.spelled_as(name).is_some())
    }

    pub fn names(&self) -> impl Iterator<Item = &'static str> {
        std::iter::once(self.name).chain(self.alias)
    }

    /// Whichever of its names `typed` is, in any letter case.
    pub fn spelled_as(&self, typed: &[u8]) -> Option<&'static str> {
        self.names().find(|name| typed.eq_ignore_ascii_case(name.as_bytes()))
    }

    /// The value as CONFIG GET shows it.
    pub fn get(&self, config: &Config) -> String {
        match self.kind(config.version) {
            Kind::BufferLimits => config.buffer_limits.show(),
            Kind::SaveRules => save_rules::show(&config.save_rules),
            kind => kind.show((self.read)(config)),
        }
    }

    /// On failure, the reason as CONFIG SET words it.
    pub fn set(&self, config: &mut Config, text: &[u8]) -> Result<(), String> {
        match self.kind(config.version) {
            Kind::BufferLimits => {
                let changed = config.buffer_limits.changed_by(text);
                config.buffer_limits = changed.map_err(|why| why.to_owned() + " in buffer limit configuration.")?;
            }
            Kind::SaveRules => config.save_rules = save_rules::parse(text).ok_or("Invalid save parameters")?,
            kind => (self.write)(config, kind.parse(text)?),
        }
        config.given.0 |= self.bit();
        Ok(())
    }
}
