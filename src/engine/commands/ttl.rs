//! Setting, reading and removing deadlines. However it is given, a deadline is stored as one Unix time in milliseconds.

use super::args::integer;
use super::{Call, ONE_KEY, table};
use crate::engine::basics::error::echo;
use crate::engine::keyspace::Lookup;
use crate::engine::keyspace::storage::Id;
use crate::engine::observe::journal::What;
use crate::engine::{Bytes, Error, Reply};
use TimeForm::{Milliseconds, Seconds, UnixMilliseconds, UnixSeconds};

table! {
    "expire" -3 WRITE|FAST, ONE_KEY, |call| expire(call, Seconds),
        "key seconds [NX|XX|GT|LT]" "Sets a deadline so many seconds from now.";
    "pexpire" -3 WRITE|FAST, ONE_KEY, |call| expire(call, Milliseconds),
        "key milliseconds [NX|XX|GT|LT]" "Sets a deadline so many milliseconds from now.";
    "expireat" -3 WRITE|FAST, ONE_KEY, |call| expire(call, UnixSeconds),
        "key unix-time-seconds [NX|XX|GT|LT]" "Sets a deadline as a Unix time in seconds.";
    "pexpireat" -3 WRITE|FAST, ONE_KEY, |call| expire(call, UnixMilliseconds),
        "key unix-time-milliseconds [NX|XX|GT|LT]" "Sets a deadline as a Unix time in milliseconds.";
    "ttl" 2 READONLY|FAST, ONE_KEY, |call| ttl(call, Seconds), "key" "Gives the seconds left: -1 for no deadline, -2 for no key.";
    "pttl" 2 READONLY|FAST, ONE_KEY, |call| ttl(call, Milliseconds), "key" "Gives the milliseconds left.";
    "expiretime" 2 READONLY|FAST, ONE_KEY, |call| ttl(call, UnixSeconds), "key" "Gives the deadline in Unix seconds.";
    "pexpiretime" 2 READONLY|FAST, ONE_KEY, |call| ttl(call, UnixMilliseconds), "key" "Gives the deadline in Unix milliseconds.";
    "persist" 2 WRITE|FAST, ONE_KEY, persist, "key" "Removes a deadline.";
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum TimeForm {
    Seconds,
    Milliseconds,
    UnixSeconds,
    UnixMilliseconds,
}

impl TimeForm {
    pub(super) fn from_option(word: &Bytes) -> Option<Self> {
        let options = [("ex", Seconds), ("px", Milliseconds), ("exat", UnixSeconds), ("pxat", UnixMilliseconds)];
        options.into_iter().find(|(name, _)| word.is(name)).map(|(_, form)| form)
    }

    pub(super) fn unit_ms(self) -> i64 {
        if matches!(self, Seconds | UnixSeconds) { 1000 } else { 1 }
    }

    pub(super) fn origin_ms(self, now_ms: i64) -> i64 {
        if matches!(self, Seconds | Milliseconds) { now_ms } else { 0 }
    }

    /// None on overflow.
    pub(super) fn deadline_ms(self, time: i64, now_ms: i64) -> Option<i64> {
        time.checked_mul(self.unit_ms())?.checked_add(self.origin_ms(now_ms))
    }
}

/// NX, XX, GT and LT.
#[derive(Clone, Copy)]
pub(super) struct Conditions([bool; 4]);

impl Conditions {
    pub(super) const NAMES: [&str; 4] = ["nx", "xx", "gt", "lt"];

    pub(super) fn parse(options: &[Bytes]) -> Result<Self, Error> {
        let mut given = [false; 4];
        for option in options {
            let known = Self::NAMES.iter().position(|name| option.is(name));
            given[known.ok_or_else(|| Error::Said(format!("Unsupported option {}", echo(option, usize::MAX))))?] = true;
        }
        match given {
            [true, xx, gt, lt] if xx || gt || lt => {
                Err(Error::said("NX and XX, GT or LT options at the same time are not compatible"))
            }
            [_, _, true, true] => Err(Error::said("GT and LT options at the same time are not compatible")),
            _ => Ok(Self(given)),
        }
    }

    pub(super) fn refuse(self, old_ms: Option<i64>, new_ms: i64) -> bool {
        let [nx, xx, gt, lt] = self.0;
        match old_ms {
            Some(old_ms) => nx || (gt && new_ms <= old_ms) || (lt && new_ms >= old_ms),
            // No deadline counts as the latest possible one.
            None => xx || gt,
        }
    }
}

fn expire(call: &mut Call, form: TimeForm) -> Result<Reply, Error> {
    let (key, time) = (call.args.word()?, call.args.word()?);
    let conditions = Conditions::parse(call.args.rest())?;
    let new =
        form.deadline_ms(integer(time)?, call.server.now_ms()).ok_or(Error::InvalidExpireTime(call.command.name))?;

    let Some(id) = call.lookup(key, Lookup::Write) else { return Ok(false.into()) };
    let refused = conditions.refuse(call.entry(id).deadline_ms(), new);
    if !refused {
        apply_deadline(call, key, id, new);
    }
    Ok((!refused).into())
}

/// A deadline that is not in the future deletes the key at once.
pub(super) fn apply_deadline(call: &mut Call, key: &Bytes, id: Id, deadline_ms: i64) {
    if call.is_past(deadline_ms) {
        return call.delete_as_overdue(id);
    }
    call.server.set_deadline(call.db, id, deadline_ms);
    call.record(key, What::TtlSet { deadline_ms });
}

pub(super) fn remove_ttl(call: &mut Call, key: &Bytes, id: Id) -> bool {
    let had_one = call.server.clear_deadline(call.db, id).is_some();
    if had_one {
        call.record(key, What::TtlRemoved);
    }
    had_one
}

fn persist(call: &mut Call) -> Result<Reply, Error> {
    let key = call.args.word()?;
    Ok(call.lookup(key, Lookup::Write).is_some_and(|id| remove_ttl(call, key, id)).into())
}

fn ttl(call: &mut Call, form: TimeForm) -> Result<Reply, Error> {
    let key = call.args.word()?;
    let Some(id) = call.lookup(key, Lookup::Inspect) else { return Ok(Reply::Integer(-2)) };
    let Some(deadline_ms) = call.entry(id).deadline_ms() else { return Ok(Reply::Integer(-1)) };
    let ms = deadline_ms - form.origin_ms(call.server.now_ms());
    // Rounds to the nearest unit. Within half a second of 2^63 the sum wraps, as it does in Redis.
    Ok(Reply::Integer(ms.wrapping_add(form.unit_ms() / 2) / form.unit_ms()))
}

/// A request as it goes to replicas: any time among its `options` becomes PXAT and the deadline that it came to.
pub(super) fn with_deadline(
    request: &[Bytes],
    options: impl Iterator<Item = usize>,
    deadline_ms: Option<i64>,
) -> Vec<Bytes> {
    let mut words = request.to_vec();
    for at in options.filter(|&at| TimeForm::from_option(&request[at]).is_some() && !request[at].is("pxat")) {
        if let Some(deadline_ms) = deadline_ms {
            (words[at], words[at + 1]) = ("PXAT".into(), deadline_ms.into());
        }
    }
    words
}
