//! Sets. Editing one never changes its deadline.

use super::algebra::Operation::{Difference, Intersection, Union};
use super::algebra::Output::{List, Store};
use super::algebra::{sets, sintercard};
use super::collection::{self, EMPTY, MUST_BE_POSITIVE, ask, ask_each, at_least, listing, sendable};
use super::{ALL_KEYS, Call, NO_KEYS, ONE_KEY, TWO_KEYS, table};
use crate::engine::basics::number::parse_integer;
use crate::engine::keyspace::Lookup;
use crate::engine::keyspace::storage::Id;
use crate::engine::keyspace::value::Kind::Set;
use crate::engine::keyspace::value::{Encoding, Member, Value};
use crate::engine::observe::journal::What;
use crate::engine::{Bytes, Error, Reply};
use std::rc::Rc;

/// When SPOP takes this many times more than it leaves, Redis builds a new set from what is left.
const REBUILD_RATIO: usize = 5;

table! {
    "sadd" -3 WRITE|DENYOOM|FAST, ONE_KEY, sadd, "key member [member ...]" "Adds members to a set.";
    "srem" -3 WRITE|FAST, ONE_KEY, |call| collection::remove(call, Set),
        "key member [member ...]" "Removes members. The key goes with the last one.";
    "scard" 2 READONLY|FAST, ONE_KEY, |call| collection::length(call, Set), "key" "Counts the members.";
    "sismember" 3 READONLY|FAST, ONE_KEY, |call| ask(call, Set, exists), "key member" "Says whether a member is there.";
    "smismember" -3 READONLY|FAST, ONE_KEY, |call| ask_each(call, Set, exists),
        "key member [member ...]" "Says which of several members are there.";
    "smembers" 2 READONLY, ONE_KEY, |call| collection::list_all(call, Set, false), "key" "Lists every member.";
    "smove" 4 WRITE|FAST, TWO_KEYS, smove, "source destination member" "Moves a member from one set to another.";
    "spop" -2 WRITE|FAST, ONE_KEY, spop, "key [count]" "Takes members out at random.";
    "srandmember" -2 READONLY, ONE_KEY, |call| collection::random(call, Set, None), "key [count]" "Picks members at random.";
    "sscan" -3 READONLY, ONE_KEY, |call| collection::scan(call, Set),
        "key cursor [MATCH pattern] [COUNT count]" "Lists members a batch at a time.";
    "sunion" -2 READONLY, ALL_KEYS, |call| sets(call, Union, List), "key [key ...]" "Lists the members of any of the sets.";
    "sinter" -2 READONLY, ALL_KEYS, |call| sets(call, Intersection, List), "key [key ...]" "Lists the members that all the sets share.";
    "sdiff" -2 READONLY, ALL_KEYS, |call| sets(call, Difference, List), "key [key ...]" "Lists the members of only the first set.";
    "sunionstore" -3 WRITE|DENYOOM, ALL_KEYS, |call| sets(call, Union, Store),
        "destination key [key ...]" "Stores a union, dropping the destination's deadline.";
    "sinterstore" -3 WRITE|DENYOOM, ALL_KEYS, |call| sets(call, Intersection, Store),
        "destination key [key ...]" "Stores an intersection, dropping the destination's deadline.";
    "sdiffstore" -3 WRITE|DENYOOM, ALL_KEYS, |call| sets(call, Difference, Store),
        "destination key [key ...]" "Stores a difference, dropping the destination's deadline.";
    "sintercard" -3 READONLY|MOVABLEKEYS, NO_KEYS, sintercard, "numkeys key [key ...] [LIMIT limit]" "Counts the members that all the sets share.";
}

fn exists(member: Option<Member>) -> Reply {
    member.is_some().into()
}

/// Returns the number of new members. SADD, but not SMOVE, first asks whether all `names` could fit.
fn add(call: &mut Call, key: &Bytes, found: Option<Id>, names: &[Bytes], plans_ahead: bool) -> usize {
    let is_intset =
        parse_integer(&names[0]).is_some() && names.len() as u64 <= call.server.config.set_max_intset_entries;
    let id = call.or_create(found, key, Set, if is_intset { Encoding::Intset } else { Encoding::Listpack });
    let mut added = 0;
    call.edit_members(id, |members, tools| {
        if plans_ahead {
            members.expect(names.len(), 0, tools);
        }
        added = names.iter().filter(|name| members.put(Member::new(name, 0.0), tools)).count();
    });
    if added > 0 {
        call.changed(key, id, b's', "sadd");
    }
    added
}

fn sadd(call: &mut Call) -> Result<Reply, Error> {
    let (key, names) = (call.args.word()?, call.args.rest());
    let found = call.lookup_members(key, Lookup::Write, Set)?;
    Ok(add(call, key, found, names, true).into())
}

fn smove(call: &mut Call) -> Result<Reply, Error> {
    let (source, destination, name) = (call.args.word()?, call.args.word()?, call.args.word()?);
    let (from, to) =
        (call.lookup_members(source, Lookup::Write, Set), call.lookup_members(destination, Lookup::Write, Set));
    let Some(id) = from? else { return Ok(false.into()) };
    let to = to?;
    if to == Some(id) {
        return Ok(call.search(to, name).is_some().into());
    }
    call.server.ensure_room(to.is_none().into(), 0)?;
    let moves = collection::take(call, id, name);
    if moves {
        call.changed(source, id, b's', "srem");
        add(call, destination, to, std::slice::from_ref(name), false);
    }
    Ok(moves.into())
}

fn spop(call: &mut Call) -> Result<Reply, Error> {
    let (key, count) = (call.args.word()?, call.args.optional());
    call.args.end()?;
    let count = count.map(|word| at_least(0, word, MUST_BE_POSITIVE)).transpose()?;
    let Some(id) = call.lookup_members(key, Lookup::Write, Set)?.filter(|_| count != Some(0)) else {
        return Ok(count.map_or(Reply::Nil, |_| EMPTY));
    };
    let picks = collection::sample(call, id, count.unwrap_or(1), true);
    let members = call.members(id)?;
    let (left, encoding) = (members.len() - picks.len(), members.encoding());
    let reply = match count {
        Some(_) => sendable(listing(&members, &picks, false))?,
        None => Reply::Bulk(members[picks[0]].name.clone()),
    };
    drop(members);
    if count.is_some() && left == 0 {
        // Redis reads the whole set as SUNION would, then deletes the key.
        call.record(key, What::Written(b's', "spop"));
        call.lookup(key, Lookup::Read);
        call.delete(id, call.server.config.lazyfree_lazy_server_del);
        return Ok(reply);
    }
    call.edit_members(id, |members, tools| members.remove(&picks, tools.meter));
    if left > 0 && left * REBUILD_RATIO <= picks.len() && encoding != Encoding::Listpack {
        let old = call.members(id)?;
        let encoding = if encoding == Encoding::Intset { encoding } else { Encoding::Listpack };
        let new = call.build(Set, encoding, |new, tools| {
            for id in old.ids() {
                new.put(old[id].clone(), tools);
            }
        });
        call.server.edit(call.db, id, |value, _| *value = Value::Members(Rc::new(new)));
    }
    call.changed(key, id, b's', "spop");
    Ok(reply)
}
