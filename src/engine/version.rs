//! The three servers that the engine can be, and the one table of what differs between them.
//!
//! A mechanism never asks which server it is in. It asks this table the one question that it has. Where the algorithm
//! itself differs, the answer names a module: `keyspace/dict/slots.rs`, or one of the two in `expire/fields`.

use crate::engine::basics::number::Floats;
use std::ops::RangeInclusive;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Version {
    #[default]
    Redis72,
    Redis88,
    Valkey91,
}

/// How a hash table keeps the entries of one bucket.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Buckets {
    /// In a chain, with a small allocation for each entry.
    #[default]
    Chains,
    /// The same, but a bucket points straight at its first entry, which so needs no allocation.
    BareChains,
    /// In seven slots, and then in child buckets.
    Slots,
}

/// What shares one allocation with a value's header.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Object {
    /// Only a short text. The name is apart, and the deadline is in the expires dict.
    ValueAlone,
    /// The name, the deadline, and a text if it and the name together are short.
    WithName,
    /// The name, the deadline, and a text if all of it fits in two cache lines.
    WithNamePacked,
}

/// How the active cycle finds the dead fields of hashes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FieldExpiry {
    /// Fields cannot have deadlines.
    None,
    Ordered,
    Sampled,
}

/// Redis and Valkey each built some commands after they parted, and read their arguments in their own way.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Dialect {
    Redis,
    Valkey,
}

macro_rules! differences {
    ($($(#[$about:meta])* $name:ident: $type:ty = $redis_72:expr, $redis_88:expr, $valkey_91:expr;)*) => {
        impl Version {$(
            $(#[$about])*
            pub const fn $name(self) -> $type {
                match self {
                    Self::Redis72 => $redis_72,
                    Self::Redis88 => $redis_88,
                    Self::Valkey91 => $valkey_91,
                }
            }
        )*}
    };
}

const EIGHT_POLICIES: &[&str] = &[
    "volatile-lru",
    "volatile-lfu",
    "volatile-random",
    "volatile-ttl",
    "allkeys-lru",
    "allkeys-lfu",
    "allkeys-random",
    "noeviction",
];
const TEN_POLICIES: &[&str] = &[
    "volatile-lru",
    "volatile-lfu",
    "volatile-random",
    "volatile-ttl",
    "volatile-lrm",
    "allkeys-lru",
    "allkeys-lfu",
    "allkeys-random",
    "allkeys-lrm",
    "noeviction",
];

// Each row has a question, and its answers for Redis 7.2, Redis 8.8 and Valkey 9.1.
differences! {
    // Names.

    /// As `LAB VERSION` has it.
    name: &'static str = "redis-7.2", "redis-8.8", "valkey-9.1";
    title: &'static str = "Redis 7.2", "Redis 8.8", "Valkey 9.1";
    /// As HELLO gives them.
    product: &'static str = "redis", "redis", "valkey";
    release: &'static str = "7.2.11", "8.8.0", "9.1.0";
    /// What INFO gives as `redis_version`, for clients that look at it.
    redis_release: &'static str = "7.2.11", "8.8.0", "7.2.4";
    dialect: Dialect = Dialect::Redis, Dialect::Redis, Dialect::Valkey;

    // The function that does each job, and its file, for the reader who wants to look it up.

    lazy_expiry_function: &'static str = "expireIfNeeded · db.c", "expireIfNeeded · db.c", "expireIfNeededWithDictIndex · db.c";
    active_expiry_function: &'static str = "activeExpireCycle · expire.c", "activeExpireCycle · expire.c", "activeExpireCycleJob · expire.c";
    field_expiry_function: &'static str = "", "activeSubexpires · t_hash.c", "fieldExpireScanCallback · expire.c";
    lfu_function: &'static str = "LFULogIncr · evict.c", "LFULogIncr · evict.c", "lfu_touch · lrulfu.c";

    // Commands. Those for the deadlines of fields go by `field_expiry`.

    newer_commands: &'static [&'static str] = &[], &["msetex", "delex", "digest", "increx"], &["msetex", "delifeq"];
    /// The conditions that SET takes besides NX and XX.
    comparisons: &'static [&'static str] = &[], &["ifeq", "ifne", "ifdeq", "ifdne"], &["ifeq"];
    scan_options: &'static [&'static str] = &[], &["novalues"], &["novalues", "noscores"];
    /// A cursor may be negative, or empty.
    reads_cursors_loosely: bool = true, false, false;
    refuses_unknown_scan_types: bool = false, false, true;
    /// SCAN's TYPE looks each key up, which counts as a hit.
    scan_looks_up_types: bool = true, false, false;
    floats: Floats = Floats::C, Floats::Tolerant, Floats::Decimal;
    /// SET looks a key up once more to compare it, which counts as a hit and a touch.
    comparing_is_a_read: bool = false, true, false;
    /// ZADD chooses the encoding by its longest member, even if it then adds none.
    zadd_measures_every_member: bool = false, false, true;
    /// In a big sorted set, a LIMIT with a negative offset counts from the far end of the range.
    counts_negative_offsets_back: bool = false, false, true;
    rewrites_set_in_place: bool = false, true, true;
    /// MSETNX trusts its first search, so a key that it names twice is not touched.
    msetnx_looks_once: bool = true, false, true;
    /// Even when there are none, the error for an unknown command goes on to list its arguments.
    lists_no_arguments: bool = true, false, true;
    /// Commands with a flag that they do not have in 7.2: the flag, and then their names.
    added_flags: &'static [(&'static str, &'static str)] = &[],
        &[("denyoom", "subscribe psubscribe"), ("loading", "cluster|info cluster|keyslot")],
        &[
            ("no_multi", "multi watch client|reply"),
            ("loading", "cluster|info"),
            ("stale", "script|exists script|flush"),
            ("allow_busy", "client|reply select client|id client|getname client|setname client|setinfo client|no-touch client|no-evict"),
        ];
    unlogged_flag: &'static str = "skip_slowlog", "skip_slowlog", "skip_commandlog";
    /// Over `maxmemory`, MULTI refuses to queue even a read.
    queueing_needs_memory: bool = true, false, false;

    /// CLIENT KILL takes MAXAGE.
    kills_by_age: bool = false, true, true;
    /// Even with REPLACE, RESTORE looks its key up, which counts as a use.
    restore_always_looks: bool = false, true, false;
    /// The format that DUMP writes, and those that RESTORE reads.
    rdb_version: u16 = 11, 14, 80;
    reads_rdb_versions: &'static [RangeInclusive<u16>] = &[0..=11], &[0..=14], &[0..=11, 80..=80];

    // Scripts.

    /// Of those that EVAL stored, the least recently used makes way. SCRIPT LOAD's always stay.
    most_eval_scripts: Option<usize> = None, Some(500), Some(500);
    /// A number that a script stores stays a text.
    scripts_store_text: bool = false, false, true;
    /// Lua has `os.clock`.
    has_lua_clock: bool = false, true, true;
    bad_log_level: &'static str = "Invalid debug level.", "Invalid log level.", "Invalid log level.";

    // Settings.

    policies: &'static [&'static str] = EIGHT_POLICIES, TEN_POLICIES, EIGHT_POLICIES;
    most_samples: i64 = i32::MAX as i64, 64, 64;
    /// The classes of keyspace events, as the error for an unknown one lists them.
    event_classes: &'static str = "Ag$lshzxeKEtmdn", "Ag$lshzxeKEtmdnocaSTIV", "Ag$lshzxeKEtmdn";
    has_dynamic_hz: bool = true, true, false;
    /// The default of every `lazyfree-*` switch, and of `replica-lazy-flush`.
    frees_lazily: bool = false, false, true;
    backlog_bytes: u64 = 1 << 20, 1 << 20, 10 << 20;

    // Memory.

    /// `used_memory` of a new server with one client.
    empty_bytes: u64 = 904_824, 749_520, 945_016;
    /// The part of that which exists before any client connects.
    startup_bytes: u64 = 866_280, 710_456, 927_448;
    buckets: Buckets = Buckets::Chains, Buckets::BareChains, Buckets::Slots;
    object: Object = Object::ValueAlone, Object::WithName, Object::WithNamePacked;
    /// Keys that hold the same small integer share one object, and so one idle time or counter.
    shares_integers: bool = true, false, false;
    /// MEMORY USAGE gives the bytes that a small string or a packed collection asked for, not those that it got.
    reports_unrounded: bool = false, true, false;

    // Expiry of keys.

    /// A round gives up after this many buckets for each key that it wants.
    scan_steps_per_wanted_key: u32 = 20, 20, 10;
    /// The active cycle leaves a database when its cursor reaches the end of the table.
    stops_at_end_of_table: bool = false, true, true;
    /// SET with a deadline in the past stores a dead key. Otherwise it stores nothing, and deletes what was there.
    set_stores_dead_keys: bool = true, false, false;
    /// Such a SET counts in `expired_keys` even if there was no key to delete.
    counts_keys_never_stored: bool = false, true, false;
    /// A deadline in the past deletes its key or field as an expiry. Otherwise the event is that of a deletion.
    past_deadline_is_expiry: bool = false, false, true;
    /// MSETEX announces each key's deadline before its value.
    announces_deadline_first: bool = false, true, false;

    // Eviction.

    /// A pass ends as soon as one sample is empty, although keys are left.
    gives_up_on_empty_sample: bool = false, true, false;
    /// The LRU and LFU clocks count the step with which they wrap.
    clocks_wrap_exactly: bool = false, false, true;
    /// Looking at an LFU counter stores its decay, and so starts a new period.
    looking_stores_decay: bool = false, false, true;

    // Expiry of fields.

    field_expiry: FieldExpiry = FieldExpiry::None, FieldExpiry::Ordered, FieldExpiry::Sampled;
    /// A small hash stays packed when a field gets a deadline. Otherwise it becomes a table.
    packs_field_deadlines: bool = false, true, false;
    /// Asking for a dead field by name deletes it, and HSET, HDEL and HEXPIRE take it for alive.
    /// Otherwise every command takes it for missing, and only the cycle or a new value removes it.
    reads_delete_dead_fields: bool = false, true, false;
    /// COPY and a load keep dead fields.
    loads_dead_fields: bool = false, true, false;
    /// HTTL rounds up. Otherwise it rounds to the nearest second, as TTL does.
    rounds_field_ttls_up: bool = false, true, false;
    latest_field_deadline_ms: i64 = 0, (1 << 46) - 1, i64::MAX;
    /// The class of the event `hexpired` when the cycle sends it. From a command it is always `h`.
    field_expiry_class: u8 = b'h', b'h', b'x';
    /// What INFO keyspace calls the hashes that have a field with a deadline.
    timed_hashes_name: &'static str = "", "subexpiry", "keys_with_volatile_items";
}

impl Version {
    pub const ALL: [Self; 3] = [Self::Redis72, Self::Redis88, Self::Valkey91];

    pub fn named(name: &[u8]) -> Option<Self> {
        Self::ALL.into_iter().find(|version| name.eq_ignore_ascii_case(version.name().as_bytes()))
    }

    pub fn has_field_deadlines(self) -> bool {
        self.field_expiry() != FieldExpiry::None
    }

    /// Whether a key's name and deadline are inside its value's object.
    pub fn joins_key_and_value(self) -> bool {
        self.object() != Object::ValueAlone
    }
}
