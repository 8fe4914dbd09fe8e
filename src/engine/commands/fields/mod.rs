//! The deadlines of a hash's fields, which Redis 7.2 does not have.

mod grammar;
mod hash;

pub(super) use hash::Hash;

use super::ttl::TimeForm::{self, Milliseconds, Seconds, UnixMilliseconds, UnixSeconds};
use super::ttl::with_deadline;
use super::{Call, ONE_KEY, table};
use crate::engine::keyspace::Lookup;
use crate::engine::keyspace::storage::Id;
use crate::engine::keyspace::value::Member;
use crate::engine::version::Dialect;
use crate::engine::{Bytes, Error, Reply};
use grammar::Timing;
use std::ops::Range;

table! {
    "hexpire" -6 WRITE|FAST|FIELD_TTL, ONE_KEY, |call| expire(call, Seconds),
        "key seconds [NX|XX|GT|LT] FIELDS numfields field [field ...]" "Gives fields a deadline so many seconds from now.";
    "hpexpire" -6 WRITE|FAST|FIELD_TTL, ONE_KEY, |call| expire(call, Milliseconds),
        "key milliseconds [NX|XX|GT|LT] FIELDS numfields field [field ...]" "The same in milliseconds.";
    "hexpireat" -6 WRITE|FAST|FIELD_TTL, ONE_KEY, |call| expire(call, UnixSeconds),
        "key unix-time-seconds [NX|XX|GT|LT] FIELDS numfields field [field ...]" "Gives fields a deadline as a Unix time in seconds.";
    "hpexpireat" -6 WRITE|FAST|FIELD_TTL, ONE_KEY, |call| expire(call, UnixMilliseconds),
        "key unix-time-milliseconds [NX|XX|GT|LT] FIELDS numfields field [field ...]" "The same in milliseconds.";
    "httl" -5 READONLY|FAST|FIELD_TTL, ONE_KEY, |call| ttl(call, Seconds),
        "key FIELDS numfields field [field ...]" "Gives each field's seconds left: -1 for no deadline, -2 for no field.";
    "hpttl" -5 READONLY|FAST|FIELD_TTL, ONE_KEY, |call| ttl(call, Milliseconds),
        "key FIELDS numfields field [field ...]" "The same in milliseconds.";
    "hexpiretime" -5 READONLY|FAST|FIELD_TTL, ONE_KEY, |call| ttl(call, UnixSeconds),
        "key FIELDS numfields field [field ...]" "Gives each field's deadline in Unix seconds.";
    "hpexpiretime" -5 READONLY|FAST|FIELD_TTL, ONE_KEY, |call| ttl(call, UnixMilliseconds),
        "key FIELDS numfields field [field ...]" "The same in milliseconds.";
    "hpersist" -5 WRITE|FAST|FIELD_TTL, ONE_KEY, persist,
        "key FIELDS numfields field [field ...]" "Removes the deadlines of fields.";
    "hgetex" -5 WRITE|FAST|FIELD_TTL, ONE_KEY, getex,
        "key [EX seconds|PX milliseconds|EXAT unix-time-seconds|PXAT unix-time-milliseconds|PERSIST] FIELDS numfields field [field ...]"
        "Reads fields and changes their deadline.";
    "hgetdel" -5 WRITE|FAST|FIELD_TTL, ONE_KEY, getdel,
        "key FIELDS numfields field [field ...]" "Reads fields and deletes them, in one step.";
    "hsetex" -6 WRITE|DENYOOM|FAST|FIELD_TTL, ONE_KEY, setex,
        "key [NX|XX] [FNX|FXX] [EX seconds|PX milliseconds|EXAT unix-time-seconds|PXAT unix-time-milliseconds|KEEPTTL] FIELDS numfields field value [field value ...]"
        "Sets fields and their deadline together. Only Valkey takes NX and XX, which are about the key.";
}

const NO_FIELD: i64 = -2;
const NO_DEADLINE: i64 = -1;
const REFUSED: i64 = 0;
const CHANGED: i64 = 1;
const DELETED: i64 = 2;

fn is_valkey(call: &Call) -> bool {
    call.server.version().dialect() == Dialect::Valkey
}

/// Opens the key and reads the other arguments. Redis looks the key up first, and Valkey last.
fn open<'a, T>(
    call: &mut Call<'a>,
    lookup: Lookup,
    parse: impl FnOnce(&mut Call<'a>) -> Result<T, Error>,
) -> Result<(Hash<'a>, T), Error> {
    let key = call.args.word()?;
    if is_valkey(call) {
        let parsed = parse(call)?;
        return Ok((Hash::open(call, key, lookup)?, parsed));
    }
    Ok((Hash::open(call, key, lookup)?, parse(call)?))
}

/// One command's changes to the deadlines of fields, by what became of each.
#[derive(Default)]
struct Retiming {
    deadline_ms: Option<i64>,
    changed: Vec<Bytes>,
    deleted: Vec<Bytes>,
    /// Of all the deadlines that were given or replaced.
    earliest_ms: Option<i64>,
}

impl Retiming {
    fn to(deadline_ms: Option<i64>) -> Self {
        Self { deadline_ms, ..Self::default() }
    }

    fn note_change(&mut self, old_ms: Option<i64>, is_past: bool) {
        let deadlines = [self.earliest_ms, self.deadline_ms.filter(|_| !is_past), self.deadline_ms.and(old_ms)];
        self.earliest_ms = deadlines.into_iter().flatten().min();
    }

    fn apply(&mut self, call: &mut Call, hash: &mut Hash, (place, field): (Id, Member)) -> i64 {
        let is_past = self.deadline_ms.is_some_and(|ms| call.is_past(ms));
        self.note_change(field.deadline_ms(), is_past);
        if is_past {
            hash.remove(call, place);
            call.server.stats.expired_fields += 1;
            self.deleted.push(field.name);
            return DELETED;
        }
        if self.deadline_ms.is_none() && field.deadline_ms().is_none() {
            return NO_DEADLINE;
        }
        hash.retime(call, place, self.deadline_ms);
        self.changed.push(field.name);
        CHANGED
    }

    /// Announces and propagates it all. `request` repeats the changes on a replica.
    fn finish(self, call: &mut Call, mut hash: Hash, request: Vec<Bytes>) {
        hash.refile_if_it_was_due_by(call, self.earliest_ms);
        hash.announce_expiry(call);
        hash.announce(call, (b'h', if self.deadline_ms.is_some() { "hexpire" } else { "hpersist" }), &self.changed);
        hash.announce(call, deletion_event(call), &self.deleted);
        match self.deleted.is_empty() {
            true => call.did(self.changed.len(), || request),
            false => hash.propagate_removal(call, &self.deleted),
        }
        hash.delete_if_empty(call);
    }
}

/// For a field that a deadline in the past has removed.
fn deletion_event(call: &Call) -> (u8, &'static str) {
    (b'h', if call.server.version().past_deadline_is_expiry() { "hexpired" } else { "hdel" })
}

pub(super) fn command(name: &str, key: &Bytes, options: &[Bytes], rest: &[Bytes]) -> Vec<Bytes> {
    [&[name.into(), key.clone()], options, rest].concat()
}

/// `FIELDS count …`, where each field has `width` words.
pub(super) fn counted(words: &[Bytes], width: usize) -> Vec<Bytes> {
    [&["FIELDS".into(), ((words.len() / width) as i64).into()], words].concat()
}

fn expire(call: &mut Call, form: TimeForm) -> Result<Reply, Error> {
    let (mut hash, (deadline_ms, conditions, names)) = open(call, Lookup::Write, |call| grammar::expiry(call, form))?;
    // Quirk: Redis changes the encoding before it knows whether any field will get a deadline.
    if call.server.version().packs_field_deadlines() {
        hash.allow_deadlines(call);
    }
    let mut retiming = Retiming::to(Some(deadline_ms));
    let answer = |name| match hash.find(call, name) {
        None => NO_FIELD,
        Some((_, field)) if conditions.refuse(field.deadline_ms(), deadline_ms) => REFUSED,
        Some(found) => retiming.apply(call, &mut hash, found),
    };
    let replies: Vec<_> = names.iter().map(answer).map(Reply::Integer).collect();
    let mut request = call.request.to_vec();
    if !matches!(form, UnixMilliseconds) {
        (request[0], request[2]) = ("HPEXPIREAT".into(), deadline_ms.into());
    }
    if !is_valkey(call) {
        let place = place_of(names, call.request);
        request.splice(place.start - 1..place.end, counted(&retiming.changed, 1).split_off(1));
    }
    retiming.finish(call, hash, request);
    Ok(Reply::Array(replies))
}

fn persist(call: &mut Call) -> Result<Reply, Error> {
    let ((mut hash, names), mut retiming) = (open(call, Lookup::Write, grammar::only_fields)?, Retiming::to(None));
    let answer = |name| hash.peek(call, name).map_or(NO_FIELD, |found| retiming.apply(call, &mut hash, found));
    let replies = names.iter().map(answer).map(Reply::Integer).collect();
    retiming.finish(call, hash, call.request.to_vec());
    Ok(Reply::Array(replies))
}

fn ttl(call: &mut Call, form: TimeForm) -> Result<Reply, Error> {
    let (hash, names) = open(call, Lookup::Read, grammar::only_fields)?;
    let (unit_ms, origin_ms) = (form.unit_ms(), form.origin_ms(call.server.now_ms()));
    let rounding_ms = if call.server.version().rounds_field_ttls_up() { unit_ms - 1 } else { unit_ms / 2 };
    let answer = |name| match hash.peek(call, name).map(|(_, field)| field.deadline_ms()) {
        None => NO_FIELD,
        Some(None) => NO_DEADLINE,
        Some(Some(deadline_ms)) => (deadline_ms - origin_ms).wrapping_add(rounding_ms) / unit_ms,
    };
    Ok(Reply::Array(names.iter().map(answer).map(Reply::Integer).collect()))
}

fn given_deadline(call: &Call, timing: Timing) -> Result<Option<i64>, Error> {
    let Timing::Time(form, time) = timing else { return Ok(None) };
    grammar::deadline_ms(call, form, time).map(Some)
}

fn getex(call: &mut Call) -> Result<Reply, Error> {
    let lookup = if is_valkey(call) { Lookup::Read } else { Lookup::Write };
    let (mut hash, options) = open(call, lookup, |call| grammar::options(call, false))?;
    let mut retiming = Retiming::to(given_deadline(call, options.timing)?);
    if options.timing != Timing::Unsaid && call.server.version().packs_field_deadlines() {
        hash.allow_deadlines(call);
    }
    let answer = |name| {
        let found = hash.read(call, name)?;
        let value = found.1.value.clone();
        if options.timing != Timing::Unsaid {
            retiming.apply(call, &mut hash, found);
        }
        Some(value)
    };
    let replies = options.fields.iter().map(answer).map(Reply::from).collect();
    let named = counted(if is_valkey(call) { &retiming.changed } else { options.fields }, 1);
    let request = match retiming.deadline_ms {
        Some(ms) => command("HPEXPIREAT", hash.key, &[ms.into()], &named),
        None => command("HPERSIST", hash.key, &[], &named),
    };
    retiming.finish(call, hash, request);
    Ok(Reply::Array(replies))
}

fn getdel(call: &mut Call) -> Result<Reply, Error> {
    let ((mut hash, names), mut deleted) = (open(call, Lookup::Write, grammar::only_fields)?, Vec::new());
    let was_timed = hash.is_timed(call);
    let answer = |name| {
        let (place, field) = hash.read(call, name)?;
        hash.remove(call, place);
        deleted.push(field.name);
        Some(field.value)
    };
    let replies = names.iter().map(answer).map(Reply::from).collect();
    hash.announce_expiry(call);
    hash.announce(call, (b'h', "hdel"), &deleted);
    if was_timed {
        hash.unfile_if_untimed(call);
    }
    let request = if is_valkey(call) { call.request.to_vec() } else { command("HDEL", hash.key, &[], names) };
    call.did(deleted.len(), || request);
    hash.delete_if_empty(call);
    Ok(Reply::Array(replies))
}

fn setex(call: &mut Call) -> Result<Reply, Error> {
    let (key, options) = (call.args.word()?, grammar::options(call, true)?);
    let mut hash = Hash::open(call, key, Lookup::Write)?;
    let is_refused = options.key_exists.is_some_and(|exists| exists != hash.id.is_some());
    let deadline_ms = if is_refused { None } else { given_deadline(call, options.timing)? };
    let (pairs, _) = options.fields.as_chunks();
    let is_refused = is_refused
        || options.fields_exist.is_some_and(|all| pairs.iter().any(|[name, _]| hash.read(call, name).is_some() != all));
    if is_refused {
        hash.announce_expiry(call);
        hash.delete_if_empty(call);
        call.did(0, Vec::new);
        return Ok(false.into());
    }

    let is_past = deadline_ms.is_some_and(|ms| call.is_past(ms));
    // Valkey does not write a field only to delete it.
    let writes = !(is_past && is_valkey(call));
    hash.make_room_for(call, if writes { pairs } else { &[] });
    if deadline_ms.is_some() && call.server.version().packs_field_deadlines() {
        hash.allow_deadlines(call);
    }
    let mut past = Retiming::to(deadline_ms);
    for [name, value] in pairs {
        let kept_ms = hash.find(call, name).and_then(|(_, old)| old.deadline_ms());
        let new_ms = if options.timing == Timing::Keyword { kept_ms } else { deadline_ms.filter(|_| !is_past) };
        if writes {
            hash.put(call, Member::field(name, value, new_ms, call.server.now_ms()));
        }
        match call.search(hash.id, name) {
            Some(found) if is_past => {
                past.note_change(kept_ms, true);
                past.apply(call, &mut hash, found);
            }
            None => call.server.stats.expired_fields += 1,
            _ => past.note_change(kept_ms, false),
        }
    }
    hash.refile_if_it_was_due_by(call, past.earliest_ms);
    // A replica would keep the deadline of a field that has expired here.
    if options.timing == Timing::Keyword && is_valkey(call) {
        call.server.propagate_field_batch(call.db, key, hash.expired(), false);
    }
    hash.announce_expiry(call);
    let names: Vec<Bytes> = pairs.iter().map(|[name, _]| name.clone()).collect();
    hash.announce(call, (b'h', "hset"), &names);
    if deadline_ms.is_some() && (!is_past || is_valkey(call)) {
        hash.announce(call, (b'h', "hexpire"), &names);
    }
    if is_past {
        hash.announce(call, deletion_event(call), &names);
    }
    if is_past {
        hash.propagate_removal(call, &past.deleted);
    } else {
        let request = setex_for_replicas(call, place_of(options.fields, call.request), deadline_ms);
        call.did(pairs.len(), || request);
    }
    hash.delete_if_empty(call);
    Ok(true.into())
}

/// Valkey leaves out the conditions, which have held.
fn setex_for_replicas(call: &Call, fields: Range<usize>, deadline_ms: Option<i64>) -> Vec<Bytes> {
    let is_option = |at: &usize| *at >= 2 && !fields.contains(at);
    let words = with_deadline(call.request, (0..call.request.len()).filter(is_option), deadline_ms);
    let is_condition = |word: &Bytes| ["nx", "xx", "fnx", "fxx"].iter().any(|name| word.is(name));
    let is_kept = |(at, word): &(usize, Bytes)| !(is_valkey(call) && is_option(at) && is_condition(word));
    words.into_iter().enumerate().filter(is_kept).map(|(_, word)| word).collect()
}

/// Where some of a request's own words are in it.
fn place_of(words: &[Bytes], request: &[Bytes]) -> Range<usize> {
    let start = request.iter().position(|word| std::ptr::eq(word, &words[0])).unwrap_or(0);
    start..start + words.len()
}
