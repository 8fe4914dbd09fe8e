//! Sorted sets, one member at a time. Editing one never changes its deadline.

use super::collection::{
    self, EMPTY, MUST_BE_POSITIVE, ask, ask_each, at_least, listing, multi_pop_arguments, sendable,
};
use super::strings::not_a_float;
use super::{Call, NO_KEYS, ONE_KEY, table};
use crate::engine::basics::number::shortest;
use crate::engine::keyspace::Lookup;
use crate::engine::keyspace::storage::Id;
use crate::engine::keyspace::value::Kind::SortedSet;
use crate::engine::keyspace::value::{Encoding, Member};
use crate::engine::{Bytes, Error, Reply};

pub(super) const ENDS: [&str; 2] = ["min", "max"];

table! {
    "zadd" -4 WRITE|DENYOOM|FAST, ONE_KEY, |call| zadd(call, false),
        "key [NX|XX] [GT|LT] [CH] [INCR] score member [score member ...]" "Adds members to a sorted set, or changes their scores.";
    "zincrby" 4 WRITE|DENYOOM|FAST, ONE_KEY, |call| zadd(call, true), "key increment member" "Adds to a member's score.";
    "zrem" -3 WRITE|FAST, ONE_KEY, |call| collection::remove(call, SortedSet),
        "key member [member ...]" "Removes members. The key goes with the last one.";
    "zcard" 2 READONLY|FAST, ONE_KEY, |call| collection::length(call, SortedSet), "key" "Counts the members.";
    "zscore" 3 READONLY|FAST, ONE_KEY, |call| ask(call, SortedSet, score), "key member" "Reads a member's score.";
    "zmscore" -3 READONLY|FAST, ONE_KEY, |call| ask_each(call, SortedSet, score), "key member [member ...]" "Reads several scores.";
    "zrank" -3 READONLY|FAST, ONE_KEY, |call| zrank(call, false), "key member [WITHSCORE]" "Gives a member's place, from the lowest.";
    "zrevrank" -3 READONLY|FAST, ONE_KEY, |call| zrank(call, true), "key member [WITHSCORE]" "Gives a member's place, from the highest.";
    "zpopmin" -2 WRITE|FAST, ONE_KEY, |call| zpop(call, false), "key [count]" "Takes out the lowest members.";
    "zpopmax" -2 WRITE|FAST, ONE_KEY, |call| zpop(call, true), "key [count]" "Takes out the highest members.";
    "zmpop" -4 WRITE|MOVABLEKEYS, NO_KEYS, zmpop, "numkeys key [key ...] MIN|MAX [COUNT count]" "Takes from the first sorted set that exists.";
    "zrandmember" -2 READONLY, ONE_KEY, |call| collection::random(call, SortedSet, Some("withscores")),
        "key [count [WITHSCORES]]" "Picks members at random.";
    "zscan" -3 READONLY, ONE_KEY, |call| collection::scan(call, SortedSet),
        "key cursor [MATCH pattern] [COUNT count]" "Lists members and scores a batch at a time.";
}

fn score(member: Option<Member>) -> Reply {
    member.map(|member| shortest(member.score)).into()
}

fn zadd(call: &mut Call, increments: bool) -> Result<Reply, Error> {
    let key = call.args.word()?;
    let mut flags = [false, false, false, false, false, increments];
    while let Some(flag) = ["nx", "xx", "gt", "lt", "ch", "incr"].iter().position(|flag| call.args.take(flag)) {
        flags[flag] = true;
    }
    let [nx, xx, gt, lt, counts_changes, increments] = flags;
    let (pairs @ [[_, first], ..], []) = call.args.rest().as_chunks() else { return Err(Error::Syntax) };
    if nx && xx {
        return Err(Error::said("XX and NX options at the same time are not compatible"));
    } else if (nx && (gt || lt)) || (gt && lt) {
        return Err(Error::said("GT, LT, and/or NX options at the same time are not compatible"));
    } else if increments && pairs.len() > 1 {
        return Err(Error::said("INCR option supports a single increment-element pair"));
    }
    let mut scores = Vec::new();
    for [score, _] in pairs {
        call.server.meter.count(score.len() as u64 * 4);
        scores.push(call.server.version().floats().parse_double(score).ok_or_else(not_a_float)?);
    }

    let found = call.lookup_members(key, Lookup::Write, SortedSet)?;
    let (mut added, mut updated, mut result) = (0usize, 0, None);
    if found.is_some() || !xx {
        let id = call.or_create(found, key, SortedSet, Encoding::Listpack);
        let longest = match call.server.version().zadd_measures_every_member() {
            true => pairs.iter().fold(0, |len, [_, name]| name.len().max(len)),
            false => found.map_or(first.len(), |_| 0),
        };
        call.edit_members(id, |members, tools| members.expect(pairs.len(), longest, tools));
        for ([_, name], score) in pairs.iter().zip(scores) {
            let old = call.search(Some(id), name).map(|(_, member)| member.score);
            let score = old.filter(|_| increments).map_or(score, |old| old + score);
            if old.map_or(xx, |old| nx || (gt && score <= old) || (lt && score >= old)) {
                continue;
            } else if score.is_nan() {
                return Err(Error::said("resulting score is not a number (NaN)"));
            }
            result = Some(score);
            if old != Some(score) {
                call.edit_members(id, |members, tools| {
                    *(if members.put(Member::new(name, score), tools) { &mut added } else { &mut updated }) += 1;
                });
            }
        }
        if added + updated > 0 {
            call.changed(key, id, b'z', if increments { "zincr" } else { "zadd" });
        }
    }
    Ok(if increments { result.map(shortest).into() } else { (added + if counts_changes { updated } else { 0 }).into() })
}

fn zrank(call: &mut Call, reverse: bool) -> Result<Reply, Error> {
    let (key, name) = (call.args.word()?, call.args.word()?);
    if call.args.len() > 1 {
        return Err(call.wrong_arity());
    }
    let with_score = call.args.take("withscore");
    call.args.end()?;
    let found = call.lookup_members(key, Lookup::Read, SortedSet)?;
    let (Some(id), Some((place, member))) = (found, call.search(found, name)) else {
        return Ok(if with_score { Reply::NilArray } else { Reply::Nil });
    };
    let members = call.members(id)?;
    let rank = members.rank(place);
    let rank = Reply::from(if reverse { members.len() - 1 - rank } else { rank });
    Ok(if with_score { Reply::Array(vec![rank, score(Some(member))]) } else { rank })
}

/// Removes members from one end, and returns them with their scores: side by side, or `nested` in pairs.
fn take(call: &mut Call, key: &Bytes, id: Id, highest: bool, count: usize, nested: bool) -> Result<Reply, Error> {
    let members = call.members(id)?;
    let (len, count) = (members.len(), count.min(members.len()));
    let mut ids = members.slice(if highest { len - count..len } else { 0..count });
    if highest {
        ids.reverse();
    }
    call.server.meter.count(count as u64);
    let pair = |&id| listing(&members, &[id], true);
    let reply =
        sendable(if nested { Reply::Array(ids.iter().map(pair).collect()) } else { listing(&members, &ids, true) })?;
    drop(members);
    if count > 0 {
        call.edit_members(id, |members, tools| ids.iter().for_each(|&id| members.remove(&[id], tools.meter)));
        call.changed(key, id, b'z', if highest { "zpopmax" } else { "zpopmin" });
    }
    Ok(reply)
}

fn zpop(call: &mut Call, highest: bool) -> Result<Reply, Error> {
    let (key, count) = (call.args.word()?, call.args.optional());
    call.args.end()?;
    let count = count.map_or(Ok(1), |word| at_least(0, word, MUST_BE_POSITIVE))?;
    call.lookup_members(key, Lookup::Write, SortedSet)?
        .map_or(Ok(EMPTY), |id| take(call, key, id, highest, count, false))
}

pub(super) fn zmpop(call: &mut Call) -> Result<Reply, Error> {
    let (keys, highest, count) = multi_pop_arguments(call, ENDS)?;
    for key in keys {
        if let Some(id) = call.lookup_members(key, Lookup::Write, SortedSet)? {
            return Ok(Reply::Array(vec![Reply::Bulk(key.clone()), take(call, key, id, highest, count, true)?]));
        }
    }
    Ok(Reply::NilArray)
}
