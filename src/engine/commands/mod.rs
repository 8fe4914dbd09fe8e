//! The table of commands. Dispatch, HELP, completion and the reference page all read it.
//!
//! Each other file has the rows and handlers of one family. A handler may call any room, through `Call`.

mod algebra;
mod args;
mod blocking;
mod call;
mod client;
mod cluster;
mod collection;
mod comparison;
mod config;
mod connection;
mod control;
mod databases;
mod debug;
mod docs;
mod dump;
mod fields;
mod fingerprint;
mod hashes;
mod htstats;
mod increx;
mod info;
mod introspection;
mod keys;
mod latency;
mod lists;
mod msetex;
mod object;
mod persistence;
mod pubsub;
mod ranges;
mod replication;
mod scan;
mod scripting;
mod set;
mod sets;
pub(in crate::engine) mod shapes;
mod sorted_sets;
mod strings;
mod transactions;
mod ttl;
pub mod unmodelled;

pub use args::Args;
pub use call::Call;
pub use config::FIXED as FIXED_SETTINGS;
pub use debug::SUBCOMMANDS as DEBUG_SUBCOMMANDS;
pub use info::SECTIONS as INFO_SECTIONS;
pub use object::DEFAULT_USAGE_SAMPLES;

use crate::engine::basics::error::echo;
use crate::engine::basics::number::parse_integer;
use crate::engine::{Bytes, Error, Reply, Version};

/// How much of a request Redis quotes back in an error.
pub(super) const ECHO_BYTES: usize = 128;

pub static GROUPS: &[(&str, &[&[Command]])] = &[
    ("string", &[set::COMMANDS, strings::COMMANDS, msetex::COMMANDS, increx::COMMANDS, comparison::COMMANDS]),
    ("hash", &[hashes::COMMANDS, fields::COMMANDS]),
    ("list", &[lists::COMMANDS]),
    ("set", &[sets::COMMANDS]),
    ("sorted-set", &[sorted_sets::COMMANDS, ranges::COMMANDS, algebra::COMMANDS]),
    ("blocking", &[blocking::COMMANDS]),
    ("expiry", &[ttl::COMMANDS]),
    ("generic", &[keys::COMMANDS, scan::COMMANDS, object::COMMANDS, dump::COMMANDS]),
    ("transactions", &[transactions::COMMANDS]),
    ("scripting", &[scripting::COMMANDS]),
    ("pubsub", &[pubsub::COMMANDS]),
    ("connection", &[connection::COMMANDS, client::COMMANDS, control::COMMANDS]),
    (
        "server",
        &[
            databases::COMMANDS,
            config::COMMANDS,
            info::COMMANDS,
            introspection::COMMANDS,
            docs::COMMANDS,
            latency::COMMANDS,
            persistence::COMMANDS,
            debug::COMMANDS,
        ],
    ),
    ("replication", &[replication::COMMANDS]),
    ("cluster", &[cluster::COMMANDS]),
];

/// The families that an embedded figure downloads on demand, by the name of their part. `scripts/split` reads this.
pub static ON_DEMAND: &[(&str, &[&[Command]])] = &[
    ("hashes", &[hashes::COMMANDS]),
    (
        "collections",
        &[
            lists::COMMANDS,
            sets::COMMANDS,
            sorted_sets::COMMANDS,
            ranges::COMMANDS,
            algebra::COMMANDS,
            blocking::COMMANDS,
        ],
    ),
    ("info", &[info::COMMANDS, introspection::COMMANDS, docs::COMMANDS]),
    ("lua", &[scripting::COMMANDS]),
    ("payloads", &[dump::COMMANDS]),
    ("scan", &[scan::COMMANDS]),
    (
        "admin",
        &[
            client::COMMANDS,
            cluster::COMMANDS,
            control::COMMANDS,
            latency::COMMANDS,
            persistence::COMMANDS,
            pubsub::COMMANDS,
            replication::COMMANDS,
            transactions::COMMANDS,
        ],
    ),
];

/// Nearly all traffic is these two, which head their tables.
pub const GET: &Command = &strings::COMMANDS[0];
pub const SET: &Command = &set::COMMANDS[0];

/// Redis's command flags.
pub mod flag {
    pub const NONE: u32 = 0;
    pub const WRITE: u32 = 1;
    pub const READONLY: u32 = 1 << 1;
    /// May add data, so it is refused when nothing can be evicted.
    pub const DENYOOM: u32 = 1 << 2;
    pub const ADMIN: u32 = 1 << 3;
    pub const PUBSUB: u32 = 1 << 4;
    pub const NOSCRIPT: u32 = 1 << 5;
    pub const BLOCKING: u32 = 1 << 6;
    pub const LOADING: u32 = 1 << 7;
    pub const STALE: u32 = 1 << 8;
    pub const SKIP_MONITOR: u32 = 1 << 9;
    pub const SKIP_SLOWLOG: u32 = 1 << 10;
    pub const FAST: u32 = 1 << 11;
    pub const NO_AUTH: u32 = 1 << 12;
    /// EVAL and its like, which Redis flags as needing no key.
    pub const SCRIPT: u32 = 1 << 13;
    pub const ALLOW_BUSY: u32 = 1 << 14;
    pub const NO_ASYNC_LOADING: u32 = 1 << 15;
    pub const NO_MULTI: u32 = 1 << 16;
    /// An argument says how many keys there are, so `Keys` cannot.
    pub const MOVABLEKEYS: u32 = 1 << 17;
    /// These two are ours. Only some versions have such a command: see `Command::is_on`.
    pub const NEWER: u32 = 1 << 30;
    pub const FIELD_TTL: u32 = 1 << 31;

    /// In the order that COMMAND INFO gives them.
    pub const NAMES: &[(u32, &str)] = &[
        (WRITE, "write"),
        (READONLY, "readonly"),
        (DENYOOM, "denyoom"),
        (ADMIN, "admin"),
        (PUBSUB, "pubsub"),
        (NOSCRIPT, "noscript"),
        (BLOCKING, "blocking"),
        (LOADING, "loading"),
        (STALE, "stale"),
        (SKIP_MONITOR, "skip_monitor"),
        (SKIP_SLOWLOG, "skip_slowlog"),
        (FAST, "fast"),
        (NO_AUTH, "no_auth"),
        (SCRIPT, "no_mandatory_keys"),
        (NO_ASYNC_LOADING, "no_async_loading"),
        (NO_MULTI, "no_multi"),
        (ALLOW_BUSY, "allow_busy"),
        (MOVABLEKEYS, "movablekeys"),
    ];
}

pub type Handler = fn(&mut Call) -> Result<Reply, Error>;

/// The first key's position, the last one's (negative from the end) and the step between keys.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Keys(pub i8, pub i8, pub i8);

pub const NO_KEYS: Keys = Keys(0, 0, 0);
pub const ONE_KEY: Keys = Keys(1, 1, 1);
pub const TWO_KEYS: Keys = Keys(1, 2, 1);
pub const ALL_KEYS: Keys = Keys(1, -1, 1);

#[derive(Debug)]
pub struct Command {
    /// Lower case; a subcommand is `container|name`.
    pub name: &'static str,
    pub is_subcommand: bool,
    /// The number of words, name included. Negative means at least that many.
    pub arity: i8,
    pub flags: u32,
    pub keys: Keys,
    /// The arguments, in the notation of Redis's documentation.
    pub hint: &'static str,
    pub summary: &'static str,
    pub handler: Handler,
}

/// One line of the table for each command: name, arity, flags, keys and handler, then hint and summary.
macro_rules! table {
    ($($name:literal $arity:literal $($flag:ident)|+, $keys:expr, $handler:expr, $hint:literal $summary:literal;)*) => {
        pub(super) const COMMANDS: &[$crate::engine::commands::Command] = &[$($crate::engine::commands::Command {
            name: $name,
            is_subcommand: $crate::engine::commands::has_bar($name.as_bytes()),
            arity: $arity,
            flags: $($crate::engine::commands::flag::$flag)|+,
            keys: $keys,
            hint: $hint,
            summary: $summary,
            handler: $handler,
        },)*];
    };
}
use table;

const fn has_bar(name: &[u8]) -> bool {
    matches!(name, [first, rest @ ..] if *first == b'|' || has_bar(rest))
}

impl Command {
    pub fn has(&self, flag: u32) -> bool {
        self.flags & flag != 0
    }

    pub fn is_on(&self, version: Version) -> bool {
        !self.has(flag::NEWER | flag::FIELD_TTL)
            || (self.has(flag::FIELD_TTL) && version.has_field_deadlines())
            || version.newer_commands().contains(&self.name)
    }

    /// `has`, for a flag that some versions give to more commands.
    #[inline(always)]
    pub fn has_on(&self, flag: u32, version: Version) -> bool {
        self.has(flag) || (self.keys != ONE_KEY && self.has_gained(flag, version))
    }

    fn has_gained(&self, flag: u32, version: Version) -> bool {
        let is_it = |added: &str| flag::NAMES.iter().any(|&(other, name)| (other, name) == (flag, added));
        let mut lists = version.added_flags().iter().filter(|(added, _)| is_it(added));
        lists.any(|(_, names)| names.split(' ').any(|name| name == self.name))
    }

    /// As COMMAND INFO gives them.
    pub fn flag_names(&self, version: Version) -> impl Iterator<Item = &'static str> {
        let flags = flag::NAMES.iter().filter(move |&&(flag, _)| self.has_on(flag, version));
        flags.map(move |&(flag, name)| if flag == flag::SKIP_SLOWLOG { version.unlogged_flag() } else { name })
    }

    pub fn reads_only(&self) -> bool {
        self.has(flag::READONLY)
    }

    /// Whether it fetches what a key holds. Asking about a key, as TTL does, is not that.
    pub fn reads_value(&self) -> bool {
        let only_asks = self.is_subcommand
            || matches!(self.name, "exists" | "type" | "ttl" | "pttl" | "expiretime" | "pexpiretime")
            || self.has(flag::FIELD_TTL);
        matches!(self.name, "getex" | "getdel" | "hgetex" | "hgetdel") || self.has(flag::READONLY) && !only_asks
    }

    /// The name as it is typed, such as `OBJECT FREQ`.
    pub fn title(&self) -> String {
        title(self.name)
    }

    pub fn container(&self) -> Option<&'static str> {
        self.name.split_once('|').map(|(container, _)| container)
    }

    pub fn keys<'a>(&self, args: &'a [Bytes]) -> impl Iterator<Item = &'a Bytes> {
        let Keys(first, last, step) = self.keys;
        let end = if last < 0 { args.len().saturating_add_signed(isize::from(last) + 1) } else { last as usize + 1 };
        let fixed =
            args.iter().take(if first == 0 { 0 } else { end }).skip(first as usize).step_by(step.max(1) as usize);
        fixed.chain(self.counted_keys(args).unwrap_or_default().iter().step_by(self.words_per_counted_key()))
    }

    /// The keys that follow a `numkeys` argument, if there is a sound one. It follows any fixed key, timeout or script.
    fn counted_keys<'a>(&self, args: &'a [Bytes]) -> Option<&'a [Bytes]> {
        let before = self.keys.0 as usize + 1 + usize::from(self.has(flag::BLOCKING | flag::SCRIPT));
        let (count, rest) = args.get(before..).filter(|_| self.has(flag::MOVABLEKEYS))?.split_first()?;
        let words = usize::try_from(parse_integer(count)?).ok()?.checked_mul(self.words_per_counted_key())?;
        rest.get(..words).filter(|keys| !keys.is_empty())
    }

    fn words_per_counted_key(&self) -> usize {
        1 + usize::from(self.name == "msetex")
    }

    fn accepts(&self, words: usize) -> bool {
        let arity = usize::from(self.arity.unsigned_abs());
        words == arity || (self.arity < 0 && words > arity)
    }
}

impl PartialEq for Command {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

pub fn title(name: &str) -> String {
    name.replace('|', " ").to_ascii_uppercase()
}

pub fn all() -> impl Iterator<Item = &'static Command> {
    GROUPS.iter().flat_map(|(_, tables)| tables.iter().copied().flatten())
}

pub fn all_on(version: Version) -> impl Iterator<Item = &'static Command> {
    all().filter(move |command| command.is_on(version))
}

/// By its name in the table, in any letter case.
pub fn find(name: &[u8]) -> Option<&'static Command> {
    all().find(|command| name.eq_ignore_ascii_case(command.name.as_bytes()))
}

/// The command of any version that these words name, whatever their number.
pub fn identify(args: &[Bytes]) -> Result<&'static Command, Error> {
    let [name, rest @ ..] = args else { return Err(Error::Syntax) };
    let plain = find(name).filter(|command| !command.is_subcommand);
    // COMMAND is the only one that both stands alone and has subcommands.
    if let Some(command) = plain.filter(|command| command.name != "command" || rest.is_empty()) {
        return Ok(command);
    }
    let Some(container) = all().filter_map(Command::container).find(|container| name.is(container)) else {
        return Err(unmodelled::command(name).filter(|_| !name.contains(&b'|')).unwrap_or_else(|| unknown(name, rest)));
    };
    let subcommand = rest.first().ok_or(Error::Arity(container))?;
    let name = [container.as_bytes(), b"|", subcommand].concat();
    find(&name).ok_or_else(|| {
        unmodelled::command(&name).unwrap_or_else(|| Error::UnknownSubcommand(container, echo(subcommand, ECHO_BYTES)))
    })
}

/// Redis's first two gates: a known command, with the right number of arguments.
pub fn resolve(args: &[Bytes]) -> Result<&'static Command, Error> {
    let command = match args.first().map(|name| &**name) {
        Some(b"GET") => GET,
        Some(b"SET") => SET,
        _ => identify(args)?,
    };
    if command.accepts(args.len()) { Ok(command) } else { Err(Error::Arity(command.name)) }
}

/// The same two gates on one version, which knows nothing of the others' commands.
pub fn resolve_on(version: Version, args: &[Bytes]) -> Result<&'static Command, Error> {
    let resolved = resolve(args);
    let is_foreign = match &resolved {
        Ok(command) => !command.is_on(version),
        Err(Error::Arity(name)) => find(name.as_bytes()).is_some_and(|command| !command.is_on(version)),
        Err(error) => matches!(error, Error::UnknownCommand(..)),
    };
    match args {
        [name] if is_foreign && !version.lists_no_arguments() => {
            Err(Error::UnknownCommand(echo(name, ECHO_BYTES), None))
        }
        [name, rest @ ..] if is_foreign => Err(unknown(name, rest)),
        _ => resolved,
    }
}

fn unknown(name: &[u8], args: &[Bytes]) -> Error {
    let (mut quoted, mut used) = (String::new(), 0);
    for arg in args {
        let Some(room) = ECHO_BYTES.checked_sub(used).filter(|&room| room > 0) else { break };
        quoted += &format!("'{}' ", echo(arg, room));
        // Redis counts the bytes as they came, which need not be UTF-8.
        used += arg.iter().take(room).take_while(|&&byte| byte != 0).count() + "'' ".len();
    }
    Error::UnknownCommand(echo(name, ECHO_BYTES), Some(quoted))
}

/// For subcommands that the table's arity does not fully check.
fn bad_subcommand(container: &str, subcommand: &[u8]) -> Error {
    let (subcommand, container) = (echo(subcommand, ECHO_BYTES), title(container));
    Error::Said(format!("unknown subcommand or wrong number of arguments for '{subcommand}'. Try {container} HELP."))
}

/// The handler of every container's HELP, which lists what the table holds.
fn help(call: &mut Call) -> Result<Reply, Error> {
    let subcommands = all().filter(|command| command.container() == call.command.container());
    let lines = subcommands.flat_map(|sub| {
        [format!("{} {}", sub.title(), sub.hint).trim_end().to_owned(), format!("    {}", sub.summary)]
    });
    Ok(Reply::Array(lines.map(|line| Reply::Status(line.into())).collect()))
}
