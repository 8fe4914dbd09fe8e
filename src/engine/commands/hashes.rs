//! Hashes. Editing one never changes its deadline.

use super::collection::{self, EMPTY, ask, ask_each};
use super::strings::{float_sum, not_a_float};
use super::{Call, ONE_KEY, table};
use crate::engine::basics::number::{LongDouble, parse_integer};
use crate::engine::keyspace::Lookup;
use crate::engine::keyspace::storage::Id;
use crate::engine::keyspace::value::Kind::Hash;
use crate::engine::keyspace::value::{Encoding, Member};
use crate::engine::{Bytes, Error, Reply};

table! {
    "hset" -4 WRITE|DENYOOM|FAST, ONE_KEY, hset, "key field value [field value ...]" "Sets fields of a hash.";
    "hmset" -4 WRITE|DENYOOM|FAST, ONE_KEY, |call| hset(call).map(|_| Reply::OK),
        "key field value [field value ...]" "The old form of HSET.";
    "hsetnx" 4 WRITE|DENYOOM|FAST, ONE_KEY, hsetnx, "key field value" "Sets a field if it is missing.";
    "hget" 3 READONLY|FAST, ONE_KEY, |call| ask(call, Hash, value), "key field" "Reads a field.";
    "hmget" -3 READONLY|FAST, ONE_KEY, |call| ask_each(call, Hash, value), "key field [field ...]" "Reads several fields.";
    "hexists" 3 READONLY|FAST, ONE_KEY, |call| ask(call, Hash, |field| field.is_some().into()),
        "key field" "Says whether a field exists.";
    "hstrlen" 3 READONLY|FAST, ONE_KEY, |call| ask(call, Hash, |field| field.map_or(0, |field| field.value.len()).into()),
        "key field" "Gives a value's length in bytes.";
    "hlen" 2 READONLY|FAST, ONE_KEY, |call| collection::length(call, Hash), "key" "Counts the fields.";
    "hgetall" 2 READONLY, ONE_KEY, |call| collection::list_all(call, Hash, true), "key" "Lists every field and value.";
    "hkeys" 2 READONLY, ONE_KEY, |call| collection::list_all(call, Hash, false), "key" "Lists every field.";
    "hvals" 2 READONLY, ONE_KEY, hvals, "key" "Lists every value.";
    "hdel" -3 WRITE|FAST, ONE_KEY, |call| collection::remove(call, Hash),
        "key field [field ...]" "Removes fields. The key goes with the last one.";
    "hincrby" 4 WRITE|DENYOOM|FAST, ONE_KEY, hincrby, "key field increment" "Adds an integer to a field.";
    "hincrbyfloat" 4 WRITE|DENYOOM|FAST, ONE_KEY, hincrbyfloat, "key field increment" "Adds any number to a field.";
    "hrandfield" -2 READONLY, ONE_KEY, |call| collection::random(call, Hash, Some("withvalues")),
        "key [count [WITHVALUES]]" "Picks fields at random.";
    "hscan" -3 READONLY, ONE_KEY, |call| collection::scan(call, Hash),
        "key cursor [MATCH pattern] [COUNT count]" "Lists fields and values a batch at a time.";
}

fn value(field: Option<Member>) -> Reply {
    field.map(|field| field.value).into()
}

fn hvals(call: &mut Call) -> Result<Reply, Error> {
    let Some(id) = collection::read(call, Hash)? else { return Ok(EMPTY) };
    let fields = call.members(id)?;
    call.server.meter.count(fields.walk_work());
    Ok(Reply::bulks(fields.ids().into_iter().map(|id| fields[id].value.clone())))
}

/// Returns the number of new fields.
fn write(call: &mut Call, key: &Bytes, found: Option<Id>, pairs: &[[Bytes; 2]], event: &'static str) -> usize {
    let (id, mut added) = (call.or_create(found, key, Hash, Encoding::Listpack), 0);
    call.edit_members(id, |fields, tools| {
        fields.expect(pairs.len(), pairs.as_flattened().iter().fold(0, |len, text| text.len().max(len)), tools);
        for [name, value] in pairs {
            added += usize::from(fields.put(Member { value: value.clone(), ..Member::new(name, 0.0) }, tools));
        }
    });
    call.changed(key, id, b'h', event);
    added
}

fn hset(call: &mut Call) -> Result<Reply, Error> {
    let key = call.args.word()?;
    let (pairs, []) = call.args.rest().as_chunks() else { return Err(call.wrong_arity()) };
    let found = call.lookup_members(key, Lookup::Write, Hash)?;
    Ok(write(call, key, found, pairs, "hset").into())
}

/// The key, and the present value of a field that is about to be written.
fn lookup_field(call: &mut Call, key: &Bytes, name: &Bytes) -> Result<(Option<Id>, Option<Bytes>), Error> {
    let found = call.lookup_members(key, Lookup::Write, Hash)?;
    Ok((found, call.search(found, name).map(|(_, field)| field.value)))
}

fn hsetnx(call: &mut Call) -> Result<Reply, Error> {
    let (key, name, value) = (call.args.word()?, call.args.word()?, call.args.word()?);
    let (found, old) = lookup_field(call, key, name)?;
    if old.is_none() {
        write(call, key, found, &[[name.clone(), value.clone()]], "hset");
    }
    Ok(old.is_none().into())
}

fn hincrby(call: &mut Call) -> Result<Reply, Error> {
    let (key, name, amount) = (call.args.word()?, call.args.word()?, call.args.integer()?);
    let (found, old) = lookup_field(call, key, name)?;
    let old =
        parse_integer(old.as_deref().unwrap_or(b"0")).ok_or_else(|| Error::said("hash value is not an integer"))?;
    let sum = old.checked_add(amount).ok_or_else(|| Error::said("increment or decrement would overflow"))?;
    write(call, key, found, &[[name.clone(), sum.into()]], "hincrby");
    Ok(sum.into())
}

fn hincrbyfloat(call: &mut Call) -> Result<Reply, Error> {
    let (key, name, amount) = (call.args.word()?, call.args.word()?, call.args.word()?);
    let amount = LongDouble::parse(amount, &mut call.server.meter).ok_or_else(not_a_float)?;
    if !amount.is_finite() {
        return Err(Error::said("value is NaN or Infinity"));
    }
    let (found, old) = lookup_field(call, key, name)?;
    let old = LongDouble::parse(old.as_deref().unwrap_or(b"0"), &mut call.server.meter);
    let sum = float_sum(call, old.ok_or_else(|| Error::said("hash value is not a float"))?, amount)?;
    write(call, key, found, &[[name.clone(), sum.clone()]], "hincrbyfloat");
    Ok(Reply::Bulk(sum))
}
