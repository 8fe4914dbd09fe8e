//! MSETEX: MSET with one deadline for all the keys.

use super::set::TtlOption;
use super::ttl::{TimeForm, with_deadline};
use super::{Call, NO_KEYS, table};
use crate::engine::basics::number::parse_integer;
use crate::engine::keyspace::Lookup;
use crate::engine::observe::journal::What;
use crate::engine::version::Dialect;
use crate::engine::{Bytes, Error, Reply};

table! {
    "msetex" -4 WRITE|DENYOOM|MOVABLEKEYS|NEWER, NO_KEYS, msetex,
        "numkeys key value [key value ...] [NX|XX] [EX seconds|PX milliseconds|EXAT unix-time-seconds|PXAT unix-time-milliseconds|KEEPTTL]"
        "Stores several strings with one deadline: all of them, or none.";
}

fn pairs<'a>(call: &mut Call<'a>) -> Result<&'a [Bytes], Error> {
    let (bad_count, too_few) = match call.server.version().dialect() {
        Dialect::Redis => ("invalid numkeys value", "wrong number of key-value pairs"),
        Dialect::Valkey => ("invalid numkeys value or out of range", "syntax error"),
    };
    let count = parse_integer(call.args.word()?).filter(|count| (1..=i32::MAX.into()).contains(count));
    let count = count.ok_or_else(|| Error::said(bad_count))? as usize;
    call.args.several(count.saturating_mul(2)).ok_or_else(|| Error::said(too_few))
}

fn msetex(call: &mut Call) -> Result<Reply, Error> {
    let (words, mut must_exist, mut ttl) = (pairs(call)?, None, TtlOption::None);
    while !call.args.is_empty() {
        if must_exist != Some(true) && call.args.take("nx") {
            must_exist = Some(false);
        } else if must_exist != Some(false) && call.args.take("xx") {
            must_exist = Some(true);
        } else {
            ttl = ttl.followed_by(&mut call.args, "keepttl")?;
        }
    }
    let (deadline_ms, (pairs, _)) = (ttl.deadline_ms(call)?, words.as_chunks());
    if must_exist.is_some_and(|all| pairs.iter().any(|[key, _]| call.lookup(key, Lookup::Write).is_some() != all)) {
        return Ok(false.into());
    }
    for (nth, [key, value]) in pairs.iter().enumerate() {
        let (found, value) = (call.lookup(key, Lookup::Write), call.server.encode(value));
        let id = match ttl {
            TtlOption::None => call.overwrite(key, found, value),
            _ => call.replace(key, found, value),
        };
        call.renew_if_among(id, &pairs[..nth]);
        let mut changes = vec![What::Written(b'$', "set")];
        // Even a deadline in the past is stored, which makes a dead key.
        if let Some(deadline_ms) = deadline_ms {
            call.server.set_deadline(call.db, id, deadline_ms);
            changes.push(What::TtlSet { deadline_ms });
        }
        let mut events: Vec<_> = changes.iter().map(|what| what.event()).collect();
        if call.server.version().announces_deadline_first() {
            events.reverse();
        }
        changes.into_iter().zip(events).for_each(|(what, event)| call.server.record_as(call.db, key, what, event));
    }
    // Redis sends a time in Unix seconds as it came.
    let stays =
        matches!(ttl, TtlOption::Time(TimeForm::UnixSeconds, _)) && call.server.version().dialect() == Dialect::Redis;
    let request = call.request;
    call.did(pairs.len(), || with_deadline(request, 2 + words.len()..request.len(), deadline_ms.filter(|_| !stays)));
    Ok(true.into())
}
