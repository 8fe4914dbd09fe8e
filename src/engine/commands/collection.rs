//! What the hash, list, set and sorted-set commands share.

use super::Call;
use super::args::integer;
use super::scan::{ScanOptions, parse_cursor, scan_batch, scan_reply};
use crate::engine::basics::limits::Limit;
use crate::engine::basics::number::{parse_integer, seventeen_digits, shortest};
use crate::engine::keyspace::Lookup;
use crate::engine::keyspace::storage::Id;
use crate::engine::keyspace::value::{Encoding, Kind, Member, Members, Tools, Value};
use crate::engine::observe::journal::What;
use crate::engine::{Bytes, Error, Reply};
use std::ops::Range;
use std::rc::Rc;

pub const EMPTY: Reply = Reply::Array(Vec::new());
pub const MUST_BE_POSITIVE: &str = "value is out of range, must be positive";
/// Finding a rank adds up the lengths of the runs before it, so it takes a step for about this many members.
const MEMBERS_PER_RANK_STEP: u64 = 4096;

/// A hash, set or sorted set that a lookup found. It is a snapshot: drop it before an edit, which would copy it.
pub type Found = Option<(Id, Rc<Members>)>;

impl Call<'_> {
    pub(super) fn lookup_members(&mut self, key: &Bytes, lookup: Lookup, kind: Kind) -> Result<Option<Id>, Error> {
        let Some(id) = self.lookup(key, lookup) else { return Ok(None) };
        let members = self.members(id)?;
        if members.kind() != kind {
            return Err(Error::WrongType);
        }
        self.server.meter.count(members.len() as u64 / MEMBERS_PER_RANK_STEP);
        Ok(Some(id))
    }

    pub(super) fn open(&mut self, key: &Bytes, lookup: Lookup, kind: Kind) -> Result<Found, Error> {
        self.lookup_members(key, lookup, kind)?.map(|id| Ok((id, self.members(id)?))).transpose()
    }

    pub(super) fn members(&self, id: Id) -> Result<Rc<Members>, Error> {
        if let Value::Members(members) = self.entry(id).value() { Ok(members.clone()) } else { Err(Error::WrongType) }
    }

    pub(super) fn edit_members(&mut self, id: Id, change: impl FnOnce(&mut Members, &mut Tools)) {
        self.server.edit(self.db, id, |value, tools| {
            if let Value::Members(members) = value {
                change(Rc::make_mut(members), tools);
            }
        });
    }

    /// A collection that no key holds yet.
    pub(super) fn build(
        &mut self,
        kind: Kind,
        encoding: Encoding,
        fill: impl FnOnce(&mut Members, &mut Tools),
    ) -> Members {
        let server = &mut *self.server;
        let (config, meter, random) = (&server.config, &mut server.meter, &mut server.random.commands);
        let mut members = Members::new(kind, encoding, server.hash_seed, config.version);
        fill(&mut members, &mut Tools { config, meter, random });
        members
    }

    /// The key that was found, or else a new one with no members yet.
    pub(super) fn or_create(&mut self, found: Option<Id>, key: &Bytes, kind: Kind, encoding: Encoding) -> Id {
        found.unwrap_or_else(|| {
            let members = Members::new(kind, encoding, self.server.hash_seed, self.server.version());
            self.store(key, None, Value::Members(Rc::new(members)))
        })
    }

    /// Searches a key, if there is one, as Redis does: even a read moves a rehash along.
    pub(super) fn search(&mut self, found: Option<Id>, name: &[u8]) -> Option<(Id, Member)> {
        let id = found?;
        self.server.meter.count(1 + name.len() as u64 / 16);
        if self.members(id).ok()?.table().is_some_and(|dict| dict.is_rehashing()) {
            self.edit_members(id, |members, tools| members.step(tools.meter));
        }
        let members = self.members(id).ok()?;
        members.find(name).map(|member| (member, members[member].clone()))
    }

    /// Records a change, and deletes the key if that took its last element.
    pub(super) fn changed(&mut self, key: &Bytes, id: Id, class: u8, event: &'static str) {
        self.record(key, What::Written(class, event));
        if self.entry(id).value().length() == 0 {
            self.delete(id, false);
        }
    }

    /// Ends a …STORE command. An empty result deletes the destination, without asking whether it is dead.
    pub(super) fn store_result(&mut self, key: &Bytes, result: Members) -> Result<Reply, Error> {
        let (len, class) = (result.len(), class(result.kind()));
        if len > 0 {
            self.server.ensure_room(self.server.peek(self.db, key).is_none().into(), result.real_bytes())?;
            let found = self.lookup(key, Lookup::Write);
            self.overwrite(key, found, Value::Members(Rc::new(result)));
            self.record(key, What::Written(class, self.command.name));
        } else if let Some(id) = self.server.find(self.db, key) {
            self.delete(id, self.server.config.lazyfree_lazy_server_del);
        }
        Ok(len.into())
    }
}

pub fn class(kind: Kind) -> u8 {
    b"hsz"[kind as usize]
}

/// An integer of at least `min`, with one complaint for every way of failing.
pub fn at_least(min: i64, word: &[u8], complaint: &str) -> Result<usize, Error> {
    parse_integer(word).filter(|&number| number >= min).map(saturate).ok_or_else(|| Error::said(complaint))
}

/// No collection comes near this size, so it stands for any larger count on every platform.
pub fn saturate(count: i64) -> usize {
    count.unsigned_abs().min(i32::MAX as u64) as usize
}

/// An integer whose sign can be dropped.
pub fn negatable(word: &[u8]) -> Result<i64, Error> {
    Some(integer(word)?).filter(|&number| number != i64::MIN).ok_or_else(|| {
        Error::said("value is out of range, value must between -9223372036854775807 and 9223372036854775807")
    })
}

/// The positions from `start` to `stop` inclusive, where negative ones count from the end.
pub fn positions(start: i64, stop: i64, len: usize) -> Range<usize> {
    let len = len as i64;
    let from_front = |index: i64| if index < 0 { index + len } else { index };
    let (start, stop) = (from_front(start).max(0), from_front(stop).min(len - 1));
    if start > stop { 0..0 } else { start as usize..stop as usize + 1 }
}

/// For a write, which must know that its reply can be sent before it changes anything.
pub fn sendable(reply: Reply) -> Result<Reply, Error> {
    Limit::ReplyBytes.check(reply.weight())?;
    Ok(reply)
}

/// The keys, the choice of end and the count of LMPOP or ZMPOP. The choice is true for the second word.
pub fn multi_pop_arguments<'a>(call: &mut Call<'a>, ends: [&str; 2]) -> Result<(&'a [Bytes], bool, usize), Error> {
    let key_count = at_least(1, call.args.word()?, "numkeys should be greater than 0")?;
    let (keys, rest) = call.args.rest().split_at_checked(key_count).ok_or(Error::Syntax)?;
    let mut args = super::Args::new(rest);
    let second = either(args.word()?, ends)?;
    let count = if args.take("count") { at_least(1, args.word()?, "count should be greater than 0")? } else { 1 };
    args.end().map(|()| (keys, second, count))
}

/// Whether `word` is the second of two keywords.
pub fn either(word: &Bytes, [first, second]: [&str; 2]) -> Result<bool, Error> {
    if word.is(first) || word.is(second) { Ok(word.is(second)) } else { Err(Error::Syntax) }
}

/// Members' names, each followed by its value or score if `paired`.
pub fn listing(members: &Members, ids: &[Id], paired: bool) -> Reply {
    let mut items = Vec::new();
    for member in ids.iter().map(|&id| &members[id]) {
        items.push(member.name.clone());
        if paired {
            items.push(if members.kind() == Kind::Hash { member.value.clone() } else { shortest(member.score) });
        }
    }
    Reply::bulks(items)
}

/// The collection in the first argument, for reading.
pub fn read(call: &mut Call, kind: Kind) -> Result<Option<Id>, Error> {
    let key = call.args.word()?;
    call.lookup_members(key, Lookup::Read, kind)
}

pub fn length(call: &mut Call, kind: Kind) -> Result<Reply, Error> {
    Ok(read(call, kind)?.map_or(0, |id| call.entry(id).value().length()).into())
}

pub fn list_all(call: &mut Call, kind: Kind, paired: bool) -> Result<Reply, Error> {
    let Some(id) = read(call, kind)? else { return Ok(EMPTY) };
    let members = call.members(id)?;
    call.server.meter.count(members.walk_work());
    Ok(listing(&members, &visible(call, &members, members.ids()), paired))
}

/// Leaves out a hash's dead fields.
pub fn visible(call: &Call, members: &Members, mut ids: Vec<Id>) -> Vec<Id> {
    ids.retain(|&id| !call.server.hides(&members[id]));
    ids
}

/// Answers a question about the member in the second argument.
pub fn ask(call: &mut Call, kind: Kind, answer: fn(Option<Member>) -> Reply) -> Result<Reply, Error> {
    let (found, name) = (read(call, kind)?, call.args.word()?);
    Ok(answer(call.search(found, name).map(|(_, member)| member)))
}

/// The same for every argument after the key.
pub fn ask_each(call: &mut Call, kind: Kind, answer: fn(Option<Member>) -> Reply) -> Result<Reply, Error> {
    let (found, names) = (read(call, kind)?, call.args.rest());
    Ok(Reply::Array(names.iter().map(|name| answer(call.search(found, name).map(|(_, member)| member))).collect()))
}

/// Takes one member out of a key, and says whether it was there.
pub fn take(call: &mut Call, id: Id, name: &[u8]) -> bool {
    let mut was_there = false;
    call.server.meter.count(1 + name.len() as u64 / 16);
    call.edit_members(id, |members, tools| match members.find(name) {
        Some(member) => {
            members.remove(&[member], tools.meter);
            was_there = true;
        }
        None => members.step(tools.meter),
    });
    was_there
}

/// SREM and ZREM.
pub fn remove(call: &mut Call, kind: Kind) -> Result<Reply, Error> {
    let key = call.args.word()?;
    let Some(id) = call.lookup_members(key, Lookup::Write, kind)? else { return Ok(Reply::Integer(0)) };
    let removed = call.args.rest().iter().filter(|name| take(call, id, name)).count();
    if removed > 0 {
        call.changed(key, id, class(kind), call.command.name);
    }
    Ok(removed.into())
}

pub fn sample(call: &mut Call, id: Id, count: usize, distinct: bool) -> Vec<Id> {
    let mut picks = Vec::new();
    call.edit_members(id, |members, tools| picks = members.sample(count, distinct, tools));
    picks
}

/// HRANDFIELD, SRANDMEMBER and ZRANDMEMBER. A negative count allows repeats.
pub fn random(call: &mut Call, kind: Kind, pairing: Option<&str>) -> Result<Reply, Error> {
    let key = call.args.word()?;
    if pairing.is_none() && call.args.len() > 1 {
        return Err(Error::Syntax);
    }
    let count = call.args.optional().map(|word| negatable(word)).transpose()?;
    let paired = pairing.is_some_and(|keyword| call.args.take(keyword));
    call.args.end()?;
    if paired && count.is_some_and(|count| count.abs() > i64::MAX / 2) {
        return Err(Error::said("value is out of range"));
    }
    let found = match kind {
        Kind::Hash => super::hashes::open_for_picking(call, key)?,
        _ => call.lookup_members(key, Lookup::Read, kind)?,
    };
    let Some(id) = found else { return Ok(count.map_or(Reply::Nil, |_| EMPTY)) };
    if call.members(id)?.dead_len(call.server.now_ms()) > 0 {
        return super::hashes::pick_among_living(call, id, count, paired);
    }
    let Some(count) = count else {
        let mut name = None;
        call.edit_members(id, |members, tools| {
            let pick = members.random(tools);
            name = Some(members[pick].name.clone());
        });
        return Ok(name.into());
    };
    if count < 0 {
        Limit::ReplyBytes.check((saturate(count) as u64 * Reply::Nil.weight()) << u8::from(paired))?;
    }
    let picks = sample(call, id, saturate(count), count >= 0);
    Ok(listing(&*call.members(id)?, &picks, paired))
}

/// HSCAN, SSCAN and ZSCAN. A packed encoding comes whole, whatever the cursor and COUNT.
pub fn scan(call: &mut Call, kind: Kind) -> Result<Reply, Error> {
    let (key, cursor) = (call.args.word()?, parse_cursor(call)?);
    let Some((_, members)) = call.open(key, Lookup::Read, kind)? else { return Ok(scan_reply(0, Vec::new())) };
    let (mut options, meter) = (ScanOptions::parse(call)?, &mut call.server.meter);
    let (cursor, seen) =
        members.table().map_or_else(|| (0, members.ids()), |dict| scan_batch(dict, cursor, options.count, meter));
    let (mut items, seen, meter) = (Vec::new(), visible(call, &members, seen), &mut call.server.meter);
    for member in seen.into_iter().map(|id| &members[id]) {
        meter.count(1);
        if options.pattern.accepts(&member.name, meter)? {
            items.push(member.name.clone());
            items.extend(match kind {
                _ if options.only_names => None,
                Kind::Hash => Some(member.value.clone()),
                Kind::Set => None,
                Kind::SortedSet if members.table().is_some() => Some(seventeen_digits(member.score)),
                Kind::SortedSet => Some(shortest(member.score)),
            });
        }
    }
    Ok(scan_reply(cursor, items))
}
