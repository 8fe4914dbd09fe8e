//! Lists. Editing one never changes its deadline.

use super::collection::{
    EMPTY, MUST_BE_POSITIVE, at_least, either, multi_pop_arguments, negatable, positions, saturate, sendable,
};
use super::{Call, NO_KEYS, ONE_KEY, TWO_KEYS, table};
use crate::engine::config::Config;
use crate::engine::keyspace::Lookup;
use crate::engine::keyspace::storage::Id;
use crate::engine::keyspace::value::End::{Left, Right};
use crate::engine::keyspace::value::{End, List, Value};
use crate::engine::{Bytes, Error, Reply};
use std::rc::Rc;
use std::slice;

pub(super) const ENDS: [&str; 2] = ["left", "right"];

table! {
    "lpush" -3 WRITE|DENYOOM|FAST, ONE_KEY, |call| push(call, Left, true), "key element [element ...]" "Adds to the head of a list.";
    "rpush" -3 WRITE|DENYOOM|FAST, ONE_KEY, |call| push(call, Right, true), "key element [element ...]" "Adds to the tail of a list.";
    "lpushx" -3 WRITE|DENYOOM|FAST, ONE_KEY, |call| push(call, Left, false), "key element [element ...]" "Adds to the head if the list exists.";
    "rpushx" -3 WRITE|DENYOOM|FAST, ONE_KEY, |call| push(call, Right, false), "key element [element ...]" "Adds to the tail if the list exists.";
    "lpop" -2 WRITE|FAST, ONE_KEY, |call| pop(call, Left), "key [count]" "Takes from the head. The key goes with the last element.";
    "rpop" -2 WRITE|FAST, ONE_KEY, |call| pop(call, Right), "key [count]" "Takes from the tail. The key goes with the last element.";
    "lmpop" -4 WRITE|MOVABLEKEYS, NO_KEYS, lmpop, "numkeys key [key ...] LEFT|RIGHT [COUNT count]" "Takes from the first list that exists.";
    "lmove" 5 WRITE|DENYOOM, TWO_KEYS, lmove, "source destination LEFT|RIGHT LEFT|RIGHT" "Moves an element from one list to another.";
    "rpoplpush" 3 WRITE|DENYOOM, TWO_KEYS, lmove, "source destination" "Moves one list's tail to another's head.";
    "llen" 2 READONLY|FAST, ONE_KEY, llen, "key" "Counts the elements.";
    "lindex" 3 READONLY, ONE_KEY, lindex, "key index" "Reads one element.";
    "lrange" 4 READONLY, ONE_KEY, lrange, "key start stop" "Reads a range of elements.";
    "lpos" -3 READONLY, ONE_KEY, lpos, "key element [RANK rank] [COUNT num-matches] [MAXLEN len]" "Finds where an element is.";
    "lset" 4 WRITE|DENYOOM, ONE_KEY, lset, "key index element" "Replaces one element.";
    "linsert" 5 WRITE|DENYOOM, ONE_KEY, linsert, "key BEFORE|AFTER pivot element" "Adds an element beside another.";
    "lrem" 4 WRITE, ONE_KEY, lrem, "key count element" "Removes elements by value.";
    "ltrim" 4 WRITE, ONE_KEY, ltrim, "key start stop" "Keeps only a range of elements.";
}

fn end(is_right: bool) -> End {
    if is_right { Right } else { Left }
}

fn list<'a>(call: &'a Call, id: Id) -> Result<&'a List, Error> {
    if let Value::List(list) = call.entry(id).value() { Ok(list) } else { Err(Error::WrongType) }
}

/// A list's id and length.
fn lookup(call: &mut Call, key: &Bytes, kind: Lookup) -> Result<Option<(Id, usize)>, Error> {
    call.lookup(key, kind).map(|id| Ok((id, list(call, id)?.len()))).transpose()
}

/// The list, for a command that may visit every node.
fn walk_nodes<'a>(call: &'a mut Call, id: Id) -> Result<&'a List, Error> {
    call.server.meter.count(list(call, id)?.free_effort() / 4);
    list(call, id)
}

/// The list, for a command that may compare every element.
fn walk_elements<'a>(call: &'a mut Call, id: Id) -> Result<&'a List, Error> {
    call.server.meter.count(list(call, id)?.real_bytes() / 64);
    list(call, id)
}

fn edit(call: &mut Call, id: Id, change: impl FnOnce(&mut List, &Config)) {
    call.server.edit(call.db, id, |value, tools| {
        if let Value::List(list) = value {
            change(Rc::make_mut(list), tools.config);
        }
    });
}

fn shrunk(call: &mut Call, key: &Bytes, id: Id, event: &'static str) {
    edit(call, id, List::settle);
    call.changed(key, id, b'l', event);
}

fn add(call: &mut Call, key: &Bytes, found: Option<(Id, usize)>, end: End, elements: &[Bytes]) {
    let id = found.map_or_else(|| call.store(key, None, Value::List(Rc::default())), |(id, _)| id);
    call.server.meter.count(4 * elements.len() as u64);
    edit(call, id, |list, config| {
        list.expect(elements, config);
        elements.iter().for_each(|element| list.push(end, element));
    });
    call.changed(key, id, b'l', ["lpush", "rpush"][end as usize]);
}

fn push(call: &mut Call, end: End, creates: bool) -> Result<Reply, Error> {
    let (key, elements) = (call.args.word()?, call.args.rest());
    let found = lookup(call, key, Lookup::Write)?;
    if found.is_none() && !creates {
        return Ok(Reply::Integer(0));
    }
    add(call, key, found, end, elements);
    Ok((found.map_or(0, |(_, len)| len) + elements.len()).into())
}

/// Up to `count` elements, from `end` inwards.
fn outermost(list: &List, end: End, count: usize) -> Vec<Bytes> {
    let count = count.min(list.len());
    if end == Left {
        return list.slice(0..count);
    }
    let mut elements = list.slice(list.len() - count..list.len());
    elements.reverse();
    elements
}

fn popped(call: &mut Call, key: &Bytes, id: Id, end: End) {
    shrunk(call, key, id, ["lpop", "rpop"][end as usize]);
}

fn take(call: &mut Call, key: &Bytes, id: Id, end: End, count: usize) -> Result<Reply, Error> {
    let elements = outermost(list(call, id)?, end, count);
    call.server.meter.count(elements.len() as u64);
    let reply = sendable(Reply::bulks(elements))?;
    if count > 0 {
        edit(call, id, |list, _| list.trim(end, count));
        popped(call, key, id, end);
    }
    Ok(reply)
}

fn pop(call: &mut Call, end: End) -> Result<Reply, Error> {
    let (key, count) = (call.args.word()?, call.args.optional());
    call.args.end().map_err(|_| call.wrong_arity())?;
    let count = count.map(|word| at_least(0, word, MUST_BE_POSITIVE)).transpose()?;
    let Some((id, _)) = lookup(call, key, Lookup::Write)? else {
        return Ok(count.map_or(Reply::Nil, |_| Reply::NilArray));
    };
    Ok(match take(call, key, id, end, count.unwrap_or(1))? {
        Reply::Array(mut elements) if count.is_none() => elements.remove(0),
        reply => reply,
    })
}

pub(super) fn lmpop(call: &mut Call) -> Result<Reply, Error> {
    let (keys, is_right, count) = multi_pop_arguments(call, ENDS)?;
    for key in keys {
        if let Some((id, _)) = lookup(call, key, Lookup::Write)? {
            return Ok(Reply::Array(vec![Reply::Bulk(key.clone()), take(call, key, id, end(is_right), count)?]));
        }
    }
    Ok(Reply::NilArray)
}

pub(super) fn ends_of_move(words: &[Bytes]) -> Result<(End, End), Error> {
    Ok(if let [from, to] = words { (end(either(from, ENDS)?), end(either(to, ENDS)?)) } else { (Right, Left) })
}

pub(super) fn lmove(call: &mut Call) -> Result<Reply, Error> {
    let (source, destination) = (call.args.word()?, call.args.word()?);
    let (from, to) = ends_of_move(call.args.rest())?;
    let Some((id, _)) = lookup(call, source, Lookup::Write)? else { return Ok(Reply::Nil) };
    let target = lookup(call, destination, Lookup::Write)?;
    let mut moved = outermost(list(call, id)?, from, 1);
    edit(call, id, |list, _| list.trim(from, 1));
    add(call, destination, target, to, &moved);
    popped(call, source, id, from);
    Ok(moved.pop().into())
}

fn llen(call: &mut Call) -> Result<Reply, Error> {
    let key = call.args.word()?;
    Ok(lookup(call, key, Lookup::Read)?.map_or(0, |(_, len)| len).into())
}

fn lindex(call: &mut Call) -> Result<Reply, Error> {
    let key = call.args.word()?;
    let Some((id, len)) = lookup(call, key, Lookup::Read)? else { return Ok(Reply::Nil) };
    let index = call.args.integer()?;
    Ok(walk_nodes(call, id)?.slice(positions(index, index, len)).pop().into())
}

fn lrange(call: &mut Call) -> Result<Reply, Error> {
    let (key, start, stop) = (call.args.word()?, call.args.integer()?, call.args.integer()?);
    let Some((id, len)) = lookup(call, key, Lookup::Read)? else { return Ok(EMPTY) };
    Ok(Reply::bulks(walk_nodes(call, id)?.slice(positions(start, stop, len))))
}

fn lpos(call: &mut Call) -> Result<Reply, Error> {
    let (key, element) = (call.args.word()?, call.args.word()?);
    let (mut rank, mut count, mut reach) = (1, None, 0);
    while let Some(option) = call.args.optional() {
        let word = call.args.word()?;
        if option.is("rank") {
            rank = negatable(word)?;
            if rank == 0 {
                return Err(Error::said(
                    "RANK can't be zero: use 1 to start from the first match, 2 from the second ... or use negative \
                     to start from the end of the list",
                ));
            }
        } else if option.is("count") {
            count = Some(at_least(0, word, "COUNT can't be negative")?);
        } else if option.is("maxlen") {
            reach = at_least(0, word, "MAXLEN can't be negative")?;
        } else {
            return Err(Error::Syntax);
        }
    }
    let (mut found, mut searched) = (Vec::new(), 0);
    if let Some((id, len)) = lookup(call, key, Lookup::Read)? {
        let (mut elements, mut matches) = (walk_elements(call, id)?.iter(), 0);
        for step in 0..if reach == 0 { len } else { reach.min(len) } {
            let (other, index) =
                if rank > 0 { (elements.next(), step) } else { (elements.next_back(), len - 1 - step) };
            searched += 1;
            matches += usize::from(other == Some(element));
            if other == Some(element) && matches >= saturate(rank) {
                found.push(index.into());
                if found.len() == count.unwrap_or(1) {
                    break;
                }
            }
        }
    }
    call.server.meter.charge_elements(searched);
    Ok(if count.is_some() { Reply::Array(found) } else { found.pop().unwrap_or(Reply::Nil) })
}

fn lset(call: &mut Call) -> Result<Reply, Error> {
    let key = call.args.word()?;
    let (id, len) = lookup(call, key, Lookup::Write)?.ok_or(Error::NoSuchKey)?;
    // Redis keeps only the low 32 bits of this index.
    let (index, element) = (i64::from(call.args.integer()? as i32), call.args.word()?);
    walk_nodes(call, id)?;
    edit(call, id, |list, config| list.expect(slice::from_ref(element), config));
    let index = positions(index, index, len).next().ok_or_else(|| Error::said("index out of range"))?;
    edit(call, id, |list, _| list.set(index, element));
    shrunk(call, key, id, "lset");
    Ok(Reply::OK)
}

fn linsert(call: &mut Call) -> Result<Reply, Error> {
    let (key, side) = (call.args.word()?, end(either(call.args.word()?, ["before", "after"])?));
    let (pivot, element) = (call.args.word()?, call.args.word()?);
    let Some((id, len)) = lookup(call, key, Lookup::Write)? else { return Ok(Reply::Integer(0)) };
    edit(call, id, |list, config| list.expect(slice::from_ref(element), config));
    let found = walk_elements(call, id)?.iter().position(|other| other == pivot);
    call.server.meter.charge_elements(found.unwrap_or(len));
    let Some(index) = found else { return Ok(Reply::Integer(-1)) };
    edit(call, id, |list, _| list.insert(index, side, element));
    call.changed(key, id, b'l', "linsert");
    Ok((len + 1).into())
}

fn lrem(call: &mut Call) -> Result<Reply, Error> {
    let (key, count, element) = (call.args.word()?, call.args.integer()?, call.args.word()?);
    let Some((id, len)) = lookup(call, key, Lookup::Write)? else { return Ok(Reply::Integer(0)) };
    let matches = walk_elements(call, id)?.iter().filter(|&other| other == element).count();
    let removed = if count == 0 { matches } else { matches.min(saturate(count)) };
    call.server.meter.charge_elements(len);
    if removed > 0 {
        call.server.meter.count(len as u64);
        edit(call, id, |list, _| list.remove(element, if count < 0 { matches - removed..matches } else { 0..removed }));
        shrunk(call, key, id, "lrem");
    }
    Ok(removed.into())
}

fn ltrim(call: &mut Call) -> Result<Reply, Error> {
    let (key, start, stop) = (call.args.word()?, call.args.integer()?, call.args.integer()?);
    let Some((id, len)) = lookup(call, key, Lookup::Write)? else { return Ok(Reply::OK) };
    let kept = positions(start, stop, len);
    call.server.meter.count((len - kept.len()) as u64);
    call.server.disk.own_count = Some(len - kept.len());
    edit(call, id, |list, _| {
        list.trim(Left, kept.start);
        list.trim(Right, len - kept.end);
    });
    shrunk(call, key, id, "ltrim");
    Ok(Reply::OK)
}
