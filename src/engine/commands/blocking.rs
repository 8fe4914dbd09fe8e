//! Pops and moves that wait for an element. Each is its plain form, tried now and again whenever a key appears.

use super::collection::multi_pop_arguments;
use super::{Args, Call, Handler, Keys, NO_KEYS, TWO_KEYS, lists, sorted_sets, table};
use crate::engine::basics::limits::Limit;
use crate::engine::basics::number::Floats;
use crate::engine::clients::blocking::Blocked;
use crate::engine::keyspace::Lookup;
use crate::engine::{Bytes, Error, Reply};

const ALL_BUT_LAST: Keys = Keys(1, -2, 1);

table! {
    "blpop" -3 WRITE|BLOCKING, ALL_BUT_LAST, |call| pop(call, "list", lists::lmpop, "LEFT"), "key [key ...] timeout" "LPOP, which waits for an element. A timeout of 0 seconds waits for ever.";
    "brpop" -3 WRITE|BLOCKING, ALL_BUT_LAST, |call| pop(call, "list", lists::lmpop, "RIGHT"), "key [key ...] timeout" "RPOP, which waits for an element.";
    "blmpop" -5 WRITE|BLOCKING|MOVABLEKEYS, NO_KEYS, |call| multi_pop(call, "list", lists::lmpop, lists::ENDS), "timeout numkeys key [key ...] LEFT|RIGHT [COUNT count]" "LMPOP, which waits for an element.";
    "blmove" 6 WRITE|DENYOOM|BLOCKING, TWO_KEYS, blmove, "source destination LEFT|RIGHT LEFT|RIGHT timeout" "LMOVE, which waits for an element.";
    "brpoplpush" 4 WRITE|DENYOOM|BLOCKING, TWO_KEYS, blmove, "source destination timeout" "RPOPLPUSH, which waits for an element.";
    "bzpopmin" -3 WRITE|BLOCKING|FAST, ALL_BUT_LAST, |call| pop(call, "zset", sorted_sets::zmpop, "MIN"), "key [key ...] timeout" "ZPOPMIN, which waits for a member.";
    "bzpopmax" -3 WRITE|BLOCKING|FAST, ALL_BUT_LAST, |call| pop(call, "zset", sorted_sets::zmpop, "MAX"), "key [key ...] timeout" "ZPOPMAX, which waits for a member.";
    "bzmpop" -5 WRITE|BLOCKING|MOVABLEKEYS, NO_KEYS, |call| multi_pop(call, "zset", sorted_sets::zmpop, sorted_sets::ENDS), "timeout numkeys key [key ...] MIN|MAX [COUNT count]" "ZMPOP, which waits for a member.";
}

/// The end of a wait of so many milliseconds from now, if the clock can get there.
pub(super) fn end_of_wait_us(call: &Call, ms: i64) -> Result<i64, Error> {
    if ms < 0 {
        return Err(Error::said("timeout is negative"));
    }
    ms.checked_add(call.server.now_ms()).ok_or_else(|| Error::said("timeout is out of range"))?;
    Ok(call.server.now_us + ms.min(Limit::Clock.max() as i64) * 1000)
}

/// None for ever.
fn timeout_us(call: &Call, word: &Bytes) -> Result<Option<i64>, Error> {
    let seconds = Floats::C.parse_double(word).ok_or_else(|| Error::said("timeout is not a float or out of range"))?;
    // Redis's `long double` is finer than this, so a product a hair over a whole number is that number.
    let ms = (seconds * 1000.0 * (1.0 - f64::EPSILON)).ceil() as i64;
    Ok(Some(end_of_wait_us(call, ms)?).filter(|_| ms > 0))
}

/// Runs `plain` on `words`, and waits if it finds nothing. A transaction or a script cannot wait.
fn attempt(
    call: &mut Call,
    (plain, words): (Handler, &[Bytes]),
    wanted_type: &'static str,
    until_us: Option<i64>,
) -> Result<Reply, Error> {
    // Quirk: all but the pops from lists look their key up once more, which counts as another use.
    if wanted_type == "zset" || call.command.keys == TWO_KEYS {
        let found = call.command.sources(call.request).find_map(|key| call.lookup(key, Lookup::Write));
        if found.is_some_and(|id| call.entry(id).value().type_name() != wanted_type) {
            return Err(Error::WrongType);
        }
    }
    let Call { client, db, command, request, .. } = *call;
    let reply = plain(&mut Call { server: call.server, client, db, command, request, args: Args::new(words) })?;
    if !matches!(reply, Reply::Nil | Reply::NilArray) || !call.server.clients.may_block(client) {
        return Ok(reply);
    }
    call.server.block(client, Blocked { command, args: request.into(), db, wanted_type, until_us })
}

/// The reply is the key and the element, and a member's score.
fn pop(call: &mut Call, wanted_type: &'static str, plain: Handler, end: &str) -> Result<Reply, Error> {
    let (timeout, keys) = call.args.rest().split_last().ok_or(Error::Syntax)?;
    let words = [&[(keys.len() as i64).into()], keys, &[end.into()]].concat();
    Ok(match attempt(call, (plain, &words), wanted_type, timeout_us(call, timeout)?)? {
        reply @ Reply::Array(_) => Reply::bulks(reply.strings()),
        nothing => nothing,
    })
}

fn multi_pop(call: &mut Call, wanted_type: &'static str, plain: Handler, ends: [&str; 2]) -> Result<Reply, Error> {
    let timeout = call.args.word()?;
    multi_pop_arguments(call, ends)?;
    attempt(call, (plain, &call.request[2..]), wanted_type, timeout_us(call, timeout)?)
}

fn blmove(call: &mut Call) -> Result<Reply, Error> {
    let (timeout, words) = call.args.rest().split_last().ok_or(Error::Syntax)?;
    lists::ends_of_move(&words[2..])?;
    attempt(call, (lists::lmove, words), "list", timeout_us(call, timeout)?)
}
