//! OBJECT and MEMORY: asking about a key without counting as a use of it.

use super::{Call, Keys, NO_KEYS, help, table};
use crate::engine::evict::lfu;
use crate::engine::evict::lru;
use crate::engine::keyspace::Lookup;
use crate::engine::keyspace::db::Entry;
use crate::engine::keyspace::storage::Id;
use crate::engine::{Error, Reply, Server};

const KEY_AFTER_SUBCOMMAND: Keys = Keys(2, 2, 1);
pub const DEFAULT_USAGE_SAMPLES: u64 = 5;

table! {
    "object|encoding" 3 READONLY, KEY_AFTER_SUBCOMMAND, |call| inspect(call, encoding), "key" "Names the form in which a value is stored.";
    "object|freq" 3 READONLY, KEY_AFTER_SUBCOMMAND, freq, "key" "Gives the LFU counter, after decay.";
    "object|idletime" 3 READONLY, KEY_AFTER_SUBCOMMAND, |call| inspect(call, idletime), "key" "Gives the seconds since the last use.";
    "object|refcount" 3 READONLY, KEY_AFTER_SUBCOMMAND, refcount, "key" "Counts what holds a value: usually 1, and 2147483647 for a shared integer.";
    "object|help" 2 LOADING|STALE, NO_KEYS, help, "" "Lists these.";
    "memory|usage" -3 READONLY, KEY_AFTER_SUBCOMMAND, usage, "key [SAMPLES count]" "Gives the bytes of a key and its value. On Redis 7.2 that leaves out its deadline.";
    "memory|help" 2 LOADING|STALE, NO_KEYS, help, "" "Lists these.";
}

fn inspect(call: &mut Call, ask: fn(&Server, &Entry) -> Result<Reply, Error>) -> Result<Reply, Error> {
    let key = call.args.word()?;
    call.lookup(key, Lookup::InspectQuietly).map_or(Ok(Reply::Nil), |id| ask(call.server, call.entry(id)))
}

fn encoding(_: &Server, entry: &Entry) -> Result<Reply, Error> {
    Ok(Reply::bulk(entry.value().encoding()))
}

fn refcount(call: &mut Call) -> Result<Reply, Error> {
    let key = call.args.word()?;
    Ok(call.lookup(key, Lookup::InspectQuietly).map_or(Reply::Nil, |id| holders(call, id).into()))
}

/// The key, and inside EXEC also the queued command that stored the value, and its copy for the AOF or the replicas.
pub(super) fn holders(call: &mut Call, id: Id) -> i64 {
    let key = call.entry(id).name.clone();
    if call.entry(id).value().shared_integer().is_some() {
        i32::MAX.into()
    } else if !call.server.version().joins_key_and_value() && call.server.is_held_by_exec(call.db, &key) {
        2 + i64::from(call.server.is_streaming())
    } else {
        1
    }
}

fn freq(call: &mut Call) -> Result<Reply, Error> {
    let key = call.args.word()?;
    let Some(id) = call.lookup(key, Lookup::InspectQuietly) else { return Ok(Reply::Nil) };
    call.server.look_at_counter(call.db, id);
    let (server, entry) = (&*call.server, call.entry(id));
    if !server.config.maxmemory_policy.is_lfu() {
        return Err(untracked("not selected, access frequency"));
    }
    let field = lfu::Field::from_bits(server.access_bits(entry));
    Ok(Reply::Integer(field.decayed(server.now_ms(), server.config.decay()).into()))
}

fn idletime(server: &Server, entry: &Entry) -> Result<Reply, Error> {
    if server.config.maxmemory_policy.is_lfu() {
        return Err(untracked("selected, idle time"));
    }
    Ok(Reply::Integer(lru::idle_seconds(server.access_bits(entry), server.now_ms(), server.version()).into()))
}

fn untracked(what: &str) -> Error {
    Error::Said(format!(
        "An LFU maxmemory policy is {what} not tracked. Please note that when switching between policies at runtime \
         LRU and LFU data will take some time to adjust."
    ))
}

fn usage(call: &mut Call) -> Result<Reply, Error> {
    let key = call.args.word()?;
    let mut samples = DEFAULT_USAGE_SAMPLES;
    while call.args.take("samples") {
        samples = match call.args.integer()? {
            0 => u64::MAX,
            count => count.try_into().map_err(|_| Error::Syntax)?,
        };
    }
    call.args.end()?;
    // No lookup, so a dead key is measured and left where it is.
    let Some(id) = call.server.find(call.db, key) else { return Ok(Reply::Nil) };
    call.server.meter.count(samples.min(call.entry(id).value().free_effort()));
    Ok(Reply::Integer(call.entry(id).shape().reported_bytes(call.server.version(), samples) as i64))
}
