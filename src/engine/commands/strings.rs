//! Reading strings, and editing them in place. None of these changes a deadline.

use super::{ALL_KEYS, Call, ONE_KEY, table};
use crate::engine::basics::limits::Limit;
use crate::engine::basics::number::LongDouble;
use crate::engine::keyspace::Lookup;
use crate::engine::keyspace::storage::Id;
use crate::engine::keyspace::value::{StringValue, Value};
use crate::engine::observe::journal::What;
use crate::engine::{Bytes, Error, Reply};

/// Redis's own limit on a string, which is far above ours.
const REDIS_STRING_MAX_BYTES: u64 = 512 << 20;

table! {
    "get" 2 READONLY|FAST, ONE_KEY, get, "key" "Reads a string.";
    "mget" -2 READONLY|FAST, ALL_KEYS, mget, "key [key ...]" "Reads several strings.";
    "strlen" 2 READONLY|FAST, ONE_KEY, strlen, "key" "Gives a string's length in bytes.";
    "getrange" 4 READONLY, ONE_KEY, getrange, "key start end" "Reads part of a string.";
    "substr" 4 READONLY, ONE_KEY, getrange, "key start end" "The old name of GETRANGE.";
    "append" 3 WRITE|DENYOOM|FAST, ONE_KEY, append, "key value" "Adds to the end of a string.";
    "setrange" 4 WRITE|DENYOOM, ONE_KEY, setrange, "key offset value" "Overwrites part of a string.";
    "getbit" 3 READONLY|FAST, ONE_KEY, getbit, "key offset" "Reads one bit of a string.";
    "setbit" 4 WRITE|DENYOOM, ONE_KEY, setbit, "key offset value" "Sets one bit of a string.";
    "incr" 2 WRITE|DENYOOM|FAST, ONE_KEY, |call| add(call, 1), "key" "Adds 1. A missing key starts at 0, with no deadline.";
    "decr" 2 WRITE|DENYOOM|FAST, ONE_KEY, |call| add(call, -1), "key" "Subtracts 1.";
    "incrby" 3 WRITE|DENYOOM|FAST, ONE_KEY, |call| add_argument(call, 1), "key increment" "Adds an integer.";
    "decrby" 3 WRITE|DENYOOM|FAST, ONE_KEY, |call| add_argument(call, -1), "key decrement" "Subtracts an integer.";
    "incrbyfloat" 3 WRITE|DENYOOM|FAST, ONE_KEY, incrbyfloat, "key increment" "Adds a number that may have a fraction.";
}

#[inline(always)]
fn read(call: &mut Call, key: &Bytes) -> Result<Option<Bytes>, Error> {
    Ok(call.lookup_string(key, Lookup::Read)?.map(|(_, bytes)| bytes))
}

#[inline(always)]
fn get(call: &mut Call) -> Result<Reply, Error> {
    let key = call.args.word()?;
    Ok(read(call, key)?.into())
}

fn mget(call: &mut Call) -> Result<Reply, Error> {
    Ok(Reply::Array(call.args.rest().iter().map(|key| read(call, key).unwrap_or_default().into()).collect()))
}

fn strlen(call: &mut Call) -> Result<Reply, Error> {
    let key = call.args.word()?;
    Ok(read(call, key)?.unwrap_or_default().len().into())
}

fn getrange(call: &mut Call) -> Result<Reply, Error> {
    let (key, start, end) = (call.args.word()?, call.args.integer()?, call.args.integer()?);
    let bytes = read(call, key)?.unwrap_or_default();
    let len = bytes.len() as i64;
    let from_front = |index: i64| if index < 0 { (len + index).max(0) } else { index };
    let (first, last) = (from_front(start), from_front(end).min(len - 1));
    let is_empty = first > last || (start < 0 && end < 0 && start > end);
    Ok(Reply::Bulk(Bytes::new(if is_empty { &[] } else { &bytes[first as usize..=last as usize] })))
}

/// The id and length of a string that is about to be edited.
fn lookup_for_edit(call: &mut Call, key: &Bytes) -> Result<(Option<Id>, usize), Error> {
    Ok(call.lookup_string(key, Lookup::Write)?.map_or((None, 0), |(id, bytes)| (Some(id), bytes.len())))
}

/// Writes `patch` at `offset`, first making the string raw, or creating it. Returns the new length.
fn patch_string(call: &mut Call, key: &Bytes, found: Option<Id>, offset: u64, patch: &[u8]) -> Result<usize, Error> {
    let end = offset + patch.len() as u64;
    if end > REDIS_STRING_MAX_BYTES {
        return Err(Error::said("string exceeds maximum allowed size (proto-max-bulk-len)"));
    }
    Limit::StringBytes.check(end)?;
    let len = found.map_or(0, |id| call.entry(id).value().length());
    let growth = end.saturating_sub(len as u64);
    call.server.ensure_room(0, growth)?;
    call.server.meter.count(growth / 64);
    let id = match found {
        Some(id) if call.string(id)?.is_raw() => id,
        Some(id) => call.store(key, found, Value::String(StringValue::raw(call.string(id)?.bytes()))),
        None => call.store(key, None, Value::String(StringValue::raw(vec![0; end as usize].into()))),
    };
    call.server
        .edit(call.db, id, |value, _| value.as_string_mut().map(|string| string.write_at(offset as usize, patch)));
    Ok(len.max(end as usize))
}

fn append(call: &mut Call) -> Result<Reply, Error> {
    let (key, tail) = (call.args.word()?, call.args.word()?);
    let (found, len) = lookup_for_edit(call, key)?;
    if found.is_some() {
        patch_string(call, key, found, len as u64, tail)?;
    } else {
        call.store(key, None, call.server.encode(tail));
    }
    call.record(key, What::Written(b'$', "append"));
    Ok((len + tail.len()).into())
}

fn setrange(call: &mut Call) -> Result<Reply, Error> {
    let (key, offset, patch) = (call.args.word()?, call.args.integer()?, call.args.word()?);
    let offset = u64::try_from(offset).map_err(|_| Error::said("offset is out of range"))?;
    let (found, len) = lookup_for_edit(call, key)?;
    if patch.is_empty() {
        return Ok(len.into());
    }
    let len = patch_string(call, key, found, offset, patch)?;
    call.record(key, What::Written(b'$', "setrange"));
    Ok(len.into())
}

/// The byte that holds the bit, and the bit within it.
fn bit_position(call: &mut Call) -> Result<(usize, u8), Error> {
    let offset = call.args.integer().ok().and_then(|offset| u64::try_from(offset).ok());
    let offset = offset.filter(|offset| offset / 8 < REDIS_STRING_MAX_BYTES);
    let offset = offset.ok_or_else(|| Error::said("bit offset is not an integer or out of range"))?;
    Ok(((offset / 8) as usize, 0x80 >> (offset % 8)))
}

fn getbit(call: &mut Call) -> Result<Reply, Error> {
    let (key, (index, mask)) = (call.args.word()?, bit_position(call)?);
    Ok(read(call, key)?.unwrap_or_default().get(index).is_some_and(|byte| byte & mask != 0).into())
}

fn setbit(call: &mut Call) -> Result<Reply, Error> {
    let (key, (index, mask)) = (call.args.word()?, bit_position(call)?);
    let Ok(bit @ 0..=1) = call.args.integer() else { return Err(Error::said("bit is not an integer or out of range")) };
    let (found, old) =
        call.lookup_string(key, Lookup::Write)?.map(|(id, bytes)| (id, bytes.get(index).copied())).unzip();
    let old = old.flatten();
    let new = (old.unwrap_or(0) & !mask) | (mask * bit as u8);
    patch_string(call, key, found, index as u64, &[new])?;
    if old != Some(new) {
        call.record(key, What::Written(b'$', "setbit"));
    }
    Ok(old.is_some_and(|byte| byte & mask != 0).into())
}

fn add_argument(call: &mut Call, sign: i64) -> Result<Reply, Error> {
    let mut args = call.args;
    let (_, amount) = (args.word()?, args.integer()?);
    add(call, amount.checked_mul(sign).ok_or_else(|| Error::said("decrement would overflow"))?)
}

fn add(call: &mut Call, amount: i64) -> Result<Reply, Error> {
    let key = call.args.word()?;
    let found = call.lookup(key, Lookup::Write);
    let old = found.map_or(Ok(0), |id| call.string(id)?.as_integer().ok_or(Error::NotInteger))?;
    let sum = old.checked_add(amount).ok_or_else(|| Error::said("increment or decrement would overflow"))?;
    call.store_number(key, found, StringValue::integer(sum, call.server.shares_integers()));
    call.record(key, What::Written(b'$', "incrby"));
    Ok(sum.into())
}

pub(super) fn not_a_float() -> Error {
    Error::said("value is not a valid float")
}

pub(super) fn float_sum(call: &mut Call, old: LongDouble, amount: LongDouble) -> Result<Bytes, Error> {
    let sum = old.plus(amount).ok_or_else(|| Error::said("increment would produce NaN or Infinity"))?;
    Ok(sum.text(&mut call.server.meter))
}

fn incrbyfloat(call: &mut Call) -> Result<Reply, Error> {
    let (key, amount) = (call.args.word()?, call.args.word()?);
    let (found, old) = call.lookup_string(key, Lookup::Write)?.unzip();
    let mut read = |text: &[u8]| LongDouble::parse(text, &mut call.server.meter).ok_or_else(not_a_float);
    let (old, amount) = (read(old.as_deref().unwrap_or(b"0"))?, read(amount)?);
    let sum = float_sum(call, old, amount)?;
    call.store(key, found, Value::String(StringValue::text(sum.clone(), call.server.version())));
    call.record(key, What::Written(b'$', "incrbyfloat"));
    Ok(Reply::Bulk(sum))
}
