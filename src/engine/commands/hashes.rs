//! Hashes. Editing one never changes its own deadline. Those of its fields are in `fields`.

use super::collection::{self, EMPTY};
use super::fields::{self, Hash};
use super::strings::{float_sum, not_a_float};
use super::{Call, ONE_KEY, table};
use crate::engine::basics::limits::Limit;
use crate::engine::basics::number::{LongDouble, parse_integer};
use crate::engine::keyspace::Lookup;
use crate::engine::keyspace::storage::Id;
use crate::engine::keyspace::value::{Kind, Member};
use crate::engine::version::Dialect;
use crate::engine::{Bytes, Error, Reply};

table! {
    "hset" -4 WRITE|DENYOOM|FAST, ONE_KEY, hset, "key field value [field value ...]" "Sets fields of a hash.";
    "hmset" -4 WRITE|DENYOOM|FAST, ONE_KEY, |call| hset(call).map(|_| Reply::OK),
        "key field value [field value ...]" "The old form of HSET.";
    "hsetnx" 4 WRITE|DENYOOM|FAST, ONE_KEY, hsetnx, "key field value" "Sets a field if it is missing.";
    "hget" 3 READONLY|FAST, ONE_KEY, |call| ask(call, value), "key field" "Reads a field.";
    "hmget" -3 READONLY|FAST, ONE_KEY, |call| ask_each(call, value).map(Reply::Array), "key field [field ...]" "Reads several fields.";
    "hexists" 3 READONLY|FAST, ONE_KEY, |call| ask(call, |field| field.is_some().into()),
        "key field" "Says whether a field exists.";
    "hstrlen" 3 READONLY|FAST, ONE_KEY, |call| ask(call, |field| field.map_or(0, |field| field.value.len()).into()),
        "key field" "Gives a value's length in bytes.";
    "hlen" 2 READONLY|FAST, ONE_KEY, |call| collection::length(call, Kind::Hash), "key" "Counts the fields.";
    "hgetall" 2 READONLY, ONE_KEY, |call| collection::list_all(call, Kind::Hash, true), "key" "Lists every field and value.";
    "hkeys" 2 READONLY, ONE_KEY, |call| collection::list_all(call, Kind::Hash, false), "key" "Lists every field.";
    "hvals" 2 READONLY, ONE_KEY, hvals, "key" "Lists every value.";
    "hdel" -3 WRITE|FAST, ONE_KEY, hdel,
        "key field [field ...]" "Removes fields. The key goes with the last one.";
    "hincrby" 4 WRITE|DENYOOM|FAST, ONE_KEY, hincrby, "key field increment" "Adds an integer to a field.";
    "hincrbyfloat" 4 WRITE|DENYOOM|FAST, ONE_KEY, hincrbyfloat, "key field increment" "Adds any number to a field.";
    "hrandfield" -2 READONLY, ONE_KEY, |call| collection::random(call, Kind::Hash, Some("withvalues")),
        "key [count [WITHVALUES]]" "Picks fields at random.";
    "hscan" -3 READONLY, ONE_KEY, |call| collection::scan(call, Kind::Hash),
        "key cursor [MATCH pattern] [COUNT count] [NOVALUES]" "Lists fields and values a batch at a time.";
}

fn value(field: Option<Member>) -> Reply {
    field.map(|field| field.value).into()
}

/// Answers a question about each field that the arguments name.
fn ask_each(call: &mut Call, answer: fn(Option<Member>) -> Reply) -> Result<Vec<Reply>, Error> {
    let key = call.args.word()?;
    let mut hash = Hash::open(call, key, Lookup::Read)?;
    let replies = call.args.rest().iter().map(|name| answer(hash.read(call, name).map(|(_, field)| field))).collect();
    hash.settle(call);
    Ok(replies)
}

fn ask(call: &mut Call, answer: fn(Option<Member>) -> Reply) -> Result<Reply, Error> {
    Ok(ask_each(call, answer)?.remove(0))
}

fn hvals(call: &mut Call) -> Result<Reply, Error> {
    let Some(id) = collection::read(call, Kind::Hash)? else { return Ok(EMPTY) };
    let fields = call.members(id)?;
    call.server.meter.count(fields.walk_work());
    Ok(Reply::bulks(collection::visible(call, &fields, fields.ids()).into_iter().map(|id| fields[id].value.clone())))
}

/// Returns the number of new fields.
fn write(
    call: &mut Call,
    hash: &mut Hash,
    pairs: &[[Bytes; 2]],
    deadline_ms: Option<i64>,
    event: &'static str,
) -> usize {
    hash.make_room_for(call, pairs);
    let added = pairs
        .iter()
        .filter(|[name, value]| hash.put(call, Member::field(name, value, deadline_ms, call.server.now_ms())))
        .count();
    hash.announce_expiry(call);
    hash.announce(call, (b'h', event), &pairs.iter().map(|[name, _]| name.clone()).collect::<Vec<_>>());
    added
}

fn hset(call: &mut Call) -> Result<Reply, Error> {
    let key = call.args.word()?;
    let (pairs, []) = call.args.rest().as_chunks() else { return Err(call.wrong_arity()) };
    let mut hash = Hash::open(call, key, Lookup::Write)?;
    Ok(write(call, &mut hash, pairs, None, "hset").into())
}

fn hdel(call: &mut Call) -> Result<Reply, Error> {
    let key = call.args.word()?;
    let (mut hash, mut removed) = (Hash::open(call, key, Lookup::Write)?, Vec::new());
    let Some(id) = hash.id else { return Ok(Reply::Integer(0)) };
    let is_timed = hash.is_timed(call);
    for name in call.args.rest() {
        if (!is_timed || hash.find(call, name).is_some()) && collection::take(call, id, name) {
            removed.push(name.clone());
        }
    }
    hash.announce(call, (b'h', "hdel"), &removed);
    if is_timed {
        hash.unfile_if_untimed(call);
    }
    hash.delete_if_empty(call);
    Ok(removed.len().into())
}

/// The hash, and the present state of a field that is about to be written.
fn open_field<'k>(call: &mut Call, key: &'k Bytes, name: &Bytes) -> Result<(Hash<'k>, Option<Member>), Error> {
    let mut hash = Hash::open(call, key, Lookup::Write)?;
    let field = hash.read(call, name).map(|(_, field)| field);
    hash.settle(call);
    Ok((hash, field))
}

/// Writes one field, which keeps any deadline that `old` had.
fn edit_field(call: &mut Call, mut hash: Hash, old: Option<Member>, pair: [Bytes; 2], event: &'static str) {
    let is_timed = hash.is_timed(call);
    let (deadline_ms, version) = (old.and_then(|old| old.deadline_ms()), call.server.version());
    write(call, &mut hash, std::slice::from_ref(&pair), deadline_ms, event);
    let set_with = |options: &[Bytes]| fields::command("HSETEX", hash.key, options, &fields::counted(&pair, 2));
    match (version.dialect(), deadline_ms) {
        // A replica may still have a field that has expired here, so Valkey sends the result.
        (Dialect::Valkey, Some(ms)) => call.did(1, || set_with(&["PXAT".into(), ms.into()])),
        (Dialect::Valkey, None) if is_timed => call.did(1, || fields::command("HSET", hash.key, &[], &pair)),
        (Dialect::Redis, _) if event == "hincrbyfloat" && version.has_field_deadlines() => {
            call.did(1, || set_with(&["KEEPTTL".into()]));
        }
        _ => {}
    }
}

fn hsetnx(call: &mut Call) -> Result<Reply, Error> {
    let (key, name, value) = (call.args.word()?, call.args.word()?, call.args.word()?);
    let (hash, old) = open_field(call, key, name)?;
    if old.is_none() {
        edit_field(call, hash, None, [name.clone(), value.clone()], "hset");
    }
    Ok(old.is_none().into())
}

fn number_in(field: &Option<Member>) -> &[u8] {
    field.as_ref().map_or(b"0", |field| &field.value)
}

fn hincrby(call: &mut Call) -> Result<Reply, Error> {
    let (key, name, amount) = (call.args.word()?, call.args.word()?, call.args.integer()?);
    let (hash, old) = open_field(call, key, name)?;
    let number = parse_integer(number_in(&old)).ok_or_else(|| Error::said("hash value is not an integer"))?;
    let sum = number.checked_add(amount).ok_or_else(|| Error::said("increment or decrement would overflow"))?;
    edit_field(call, hash, old, [name.clone(), sum.into()], "hincrby");
    Ok(sum.into())
}

fn hincrbyfloat(call: &mut Call) -> Result<Reply, Error> {
    let (key, name, amount) = (call.args.word()?, call.args.word()?, call.args.word()?);
    let amount = LongDouble::parse(amount, &mut call.server.meter).ok_or_else(not_a_float)?;
    if !amount.is_finite() {
        return Err(Error::said("value is NaN or Infinity"));
    }
    let (hash, old) = open_field(call, key, name)?;
    let number = LongDouble::parse(number_in(&old), &mut call.server.meter);
    let sum = float_sum(call, number.ok_or_else(|| Error::said("hash value is not a float"))?, amount)?;
    edit_field(call, hash, old, [name.clone(), sum.clone()], "hincrbyfloat");
    Ok(Reply::Bulk(sum))
}

/// For HRANDFIELD, before which Redis 8.8 deletes every dead field.
pub(super) fn open_for_picking(call: &mut Call, key: &Bytes) -> Result<Option<Id>, Error> {
    let mut hash = Hash::open(call, key, Lookup::Read)?;
    hash.sweep(call);
    hash.announce_expiry(call);
    hash.delete_if_empty(call);
    Ok(hash.id)
}

/// HRANDFIELD, in a hash whose dead fields stay. A negative count allows repeats.
pub(super) fn pick_among_living(call: &mut Call, id: Id, count: Option<i64>, paired: bool) -> Result<Reply, Error> {
    let fields = call.members(id)?;
    call.server.meter.count(fields.walk_work());
    let (mut living, wanted) =
        (collection::visible(call, &fields, fields.ids()), collection::saturate(count.unwrap_or(1)));
    let repeats = count.is_some_and(|count| count < 0);
    if repeats && !living.is_empty() {
        Limit::ReplyBytes.check((wanted as u64 * Reply::Nil.weight()) << u8::from(paired))?;
    }
    let mut picks = Vec::new();
    while picks.len() < wanted && !living.is_empty() {
        let at = call.server.random.commands.below(living.len() as u32) as usize;
        picks.push(if repeats { living[at] } else { living.swap_remove(at) });
    }
    Ok(match count {
        Some(_) => collection::listing(&fields, &picks, paired),
        None => picks.first().map(|&pick| fields[pick].name.clone()).into(),
    })
}
