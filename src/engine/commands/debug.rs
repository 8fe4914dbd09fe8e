//! DEBUG, which a real server allows only with `enable-debug-command`.

use super::{Call, NO_KEYS, bad_subcommand, fingerprint, htstats, persistence, table};
use crate::engine::basics::limits::Limit;
use crate::engine::basics::number::{Floats, parse_integer};
use crate::engine::commands::unmodelled;
use crate::engine::evict::lru;
use crate::engine::keyspace::Lookup;
use crate::engine::keyspace::value::{StringValue, Value};
use crate::engine::observe::journal::What;
use crate::engine::{Bytes, Error, Reply};

table! {
    "debug" -2 ADMIN|NOSCRIPT|LOADING|STALE, NO_KEYS, debug, "SET-ACTIVE-EXPIRE|SLEEP|POPULATE|OBJECT|HTSTATS|DIGEST|DIGEST-VALUE|RELOAD|LOADAOF|HELP [arg [arg ...]]" "Reaches inside the server. DEBUG HELP says how.";
}

pub const SUBCOMMANDS: &[(&str, &str)] = &[
    ("SET-ACTIVE-EXPIRE 0|1", "Switches the active expiry cycle off or on."),
    ("SLEEP seconds", "Stalls the server: the clock moves, and no timer runs."),
    ("POPULATE count [prefix [size]]", "Creates key:0, key:1 and so on, without evicting. Existing keys stay."),
    ("OBJECT key", "Describes a value, even a dead one, without touching it."),
    ("HTSTATS index [FULL]", "Describes a database's two hash tables."),
    ("DIGEST", "Gives one checksum for all the keys."),
    ("DIGEST-VALUE [key ...]", "Gives a checksum for each value, and whether it has a deadline."),
    ("RELOAD [NOSAVE]", "Saves the RDB file, empties the server and loads the file."),
    ("LOADAOF", "Empties the server and replays the AOF."),
    ("HELP", "Lists these."),
];

/// The journal is read only between commands, and a million entries would take as much memory as their keys.
const POPULATED_KEYS_JOURNALED: u64 = 1024;
/// A generous guess at what one short key takes in this process.
const POPULATED_KEY_BYTES: u64 = 128;
/// A dump compresses longer strings, so their length there cannot be told without compressing them.
const UNCOMPRESSED_MAX_BYTES: usize = 20;
/// No longer number changes the time slept.
const SECONDS_MAX_BYTES: usize = 64;

fn debug(call: &mut Call) -> Result<Reply, Error> {
    let subcommand = call.args.word()?;
    match (&subcommand.to_ascii_lowercase()[..], call.args.rest()) {
        (b"set-active-expire", [switch]) => {
            call.server.expiry.switched_off = leading_number(switch).trunc() == 0.0;
            Ok(Reply::OK)
        }
        (b"sleep", [seconds]) => sleep(call, leading_number(seconds)),
        (b"populate", [count, options @ ..]) if options.len() <= 2 => populate(call, count, options),
        (b"object", [key, ..]) => object(call, key),
        (b"htstats", [db, options @ ..]) => {
            htstats::report(call, db, options.first().is_some_and(|word| word.is("full")))
        }
        (b"digest", []) => fingerprint::digest_all(call.server),
        (b"digest-value", keys) => fingerprint::digest_values(call, keys),
        (b"reload", options) => persistence::reload(call.server, options),
        (b"loadaof", _) => persistence::load_aof(call.server),
        (b"help", []) => {
            let lines = SUBCOMMANDS.iter().flat_map(|(usage, what)| [format!("DEBUG {usage}"), format!("    {what}")]);
            Ok(Reply::Array(lines.map(|line| Reply::Status(line.into())).collect()))
        }
        _ => Err(unmodelled::debug_subcommand(subcommand).unwrap_or_else(|| bad_subcommand("debug", subcommand))),
    }
}

/// As C reads it: as much as makes a number, or else 0.
fn leading_number(word: &[u8]) -> f64 {
    (1..=word.len().min(SECONDS_MAX_BYTES)).rev().find_map(|len| Floats::C.parse_bound(&word[..len])).unwrap_or(0.0)
}

fn sleep(call: &mut Call, seconds: f64) -> Result<Reply, Error> {
    let server = &mut *call.server;
    let sleep_us = server.clients.sleep_us.saturating_add(((seconds * 1e6).round() as i64).max(0));
    Limit::Clock.check(server.now_us.saturating_add(sleep_us) as u64 / 1000)?;
    server.clients.sleep_us = sleep_us;
    Ok(Reply::OK)
}

fn populate(call: &mut Call, count: &Bytes, options: &[Bytes]) -> Result<Reply, Error> {
    let natural = |word: &Bytes| {
        let number = parse_integer(word).and_then(|number| u64::try_from(number).ok());
        number.ok_or_else(|| Error::said("value is out of range, must be positive"))
    };
    let (count, size) = (natural(count)?, options.get(1).map_or(Ok(0), natural)?);
    let prefix = Bytes::from([options.first().map_or(&b"key"[..], |prefix| prefix), b":"].concat());
    let name = |number: u64| prefix.numbered(number as i64);
    let (server, db) = (&mut *call.server, call.db);
    Limit::Keys.check(count)?;
    Limit::StringBytes.check(size)?;
    Limit::RealMemory.check(count * prefix.len() as u64)?;
    let key_bytes = POPULATED_KEY_BYTES + prefix.len() as u64 + size;
    if server.ensure_room(count, count * key_bytes).is_err() {
        server.meter.count(count * (1 + prefix.len() as u64 / 64));
        let new_keys = (0..count).filter(|&number| server.peek(db, &name(number)).is_none()).count() as u64;
        server.ensure_room(new_keys, new_keys * key_bytes)?;
    }

    server.dbs[db].main.resize(count as u32);
    for number in 0..count {
        let key = name(number);
        if server.lookup(db, &key, Lookup::Write).is_some() {
            continue;
        }
        let mut value = Bytes::from("value:").numbered(number as i64);
        if size > 0 {
            value.edit(|bytes| bytes.resize(size as usize, 0));
        }
        server.meter.count(8 + size / 64);
        server.create(db, &key, Value::String(StringValue::text(value, server.version())));
        if count - number > POPULATED_KEYS_JOURNALED {
            server.journal.pop();
        }
    }
    if count > POPULATED_KEYS_JOURNALED {
        server.record(db, &prefix, What::Populated);
    }
    Ok(Reply::OK)
}

fn object(call: &mut Call, key: &Bytes) -> Result<Reply, Error> {
    let id = call.server.find(call.db, key).ok_or(Error::NoSuchKey)?;
    let holders = super::object::holders(call, id);
    let (value, bits) = (call.entry(id).value(), call.server.access_bits(call.entry(id)));
    let text = format!(
        "Value at:0x0 refcount:{holders} encoding:{}{} lru:{bits} lru_seconds_idle:{}",
        value.encoding(),
        value.as_string().and_then(dumped_length).map_or(String::new(), |len| format!(" serializedlength:{len}")),
        lru::idle_seconds(bits, call.server.now_ms(), call.server.version()),
    );
    Ok(Reply::Status(text.into()))
}

/// One byte for the type or the length, then the integer or the text.
fn dumped_length(string: &StringValue) -> Option<usize> {
    let bytes = string.bytes();
    match parse_integer(&bytes) {
        Some(number) if i8::try_from(number).is_ok() => Some(2),
        Some(number) if i16::try_from(number).is_ok() => Some(3),
        Some(number) if i32::try_from(number).is_ok() => Some(5),
        _ => (bytes.len() <= UNCOMPRESSED_MAX_BYTES).then_some(1 + bytes.len()),
    }
}
