//! Ranges of a sorted set, by rank, score or name.

use super::args::integer;
use super::collection::{EMPTY, listing, positions, saturate};
use super::{Call, ONE_KEY, TWO_KEYS, table};
use crate::engine::basics::number::Floats;
use crate::engine::keyspace::Lookup;
use crate::engine::keyspace::storage::Id;
use crate::engine::keyspace::value::Kind::SortedSet;
use crate::engine::keyspace::value::{Encoding, Members};
use crate::engine::{Bytes, Error, Reply};
use std::ops::Range;

table! {
    "zrange" -4 READONLY, ONE_KEY, |call| zrange(call, None, None),
        "key start stop [BYSCORE|BYLEX] [REV] [LIMIT offset count] [WITHSCORES]" "Reads a range of members.";
    "zrangestore" -5 WRITE|DENYOOM, TWO_KEYS, |call| call.args.word().and_then(|key| zrange(call, None, Some(key))),
        "dst src min max [BYSCORE|BYLEX] [REV] [LIMIT offset count]" "Stores a range, dropping the destination's deadline.";
    "zrevrange" -4 READONLY, ONE_KEY, |call| zrange(call, Some((By::Rank, true)), None),
        "key start stop [WITHSCORES]" "The old form of ZRANGE REV.";
    "zrangebyscore" -4 READONLY, ONE_KEY, |call| zrange(call, Some((By::Score, false)), None),
        "key min max [WITHSCORES] [LIMIT offset count]" "The old form of ZRANGE BYSCORE.";
    "zrevrangebyscore" -4 READONLY, ONE_KEY, |call| zrange(call, Some((By::Score, true)), None),
        "key max min [WITHSCORES] [LIMIT offset count]" "The old form of ZRANGE BYSCORE REV.";
    "zrangebylex" -4 READONLY, ONE_KEY, |call| zrange(call, Some((By::Name, false)), None),
        "key min max [LIMIT offset count]" "The old form of ZRANGE BYLEX.";
    "zrevrangebylex" -4 READONLY, ONE_KEY, |call| zrange(call, Some((By::Name, true)), None),
        "key max min [LIMIT offset count]" "The old form of ZRANGE BYLEX REV.";
    "zcount" 4 READONLY|FAST, ONE_KEY, |call| count(call, By::Score), "key min max" "Counts the members between two scores.";
    "zlexcount" 4 READONLY|FAST, ONE_KEY, |call| count(call, By::Name), "key min max" "Counts the members between two names.";
    "zremrangebyrank" 4 WRITE, ONE_KEY, |call| remove(call, By::Rank), "key start stop" "Removes the members between two ranks.";
    "zremrangebyscore" 4 WRITE, ONE_KEY, |call| remove(call, By::Score), "key min max" "Removes the members between two scores.";
    "zremrangebylex" 4 WRITE, ONE_KEY, |call| remove(call, By::Name), "key min max" "Removes the members between two names.";
}

#[derive(Clone, Copy, PartialEq)]
enum By {
    Rank,
    Score,
    Name,
}

/// One end of a range. The flag says that the end itself is left out.
enum Bound<'a> {
    Rank(i64),
    Score(f64, bool),
    Name(&'a [u8], bool),
    Lowest,
    Highest,
}

impl<'a> Bound<'a> {
    fn parse(word: &'a [u8], by: By, floats: Floats) -> Result<Self, Error> {
        Ok(match (by, word) {
            (By::Rank, _) => Self::Rank(integer(word)?),
            (By::Score, _) => {
                let open = word.strip_prefix(b"(");
                let score =
                    floats.parse_bound(open.unwrap_or(word)).ok_or_else(|| Error::said("min or max is not a float"))?;
                Self::Score(score, open.is_some())
            }
            (_, [b'-'] | [b'-', 0, ..]) => Self::Lowest,
            (_, [b'+'] | [b'+', 0, ..]) => Self::Highest,
            (_, [bracket @ (b'(' | b'['), name @ ..]) => Self::Name(name, *bracket == b'('),
            _ => return Err(Error::said("min or max not valid string range item")),
        })
    }

    /// How many members lie below the cut that this bound makes.
    fn cut(&self, members: &Members, is_upper: bool) -> usize {
        members.count_while(|member| match *self {
            Self::Score(score, open) => member.score < score || (member.score == score && open != is_upper),
            Self::Name(name, open) => *member.name < *name || (*member.name == *name && open != is_upper),
            Self::Highest => true,
            Self::Lowest | Self::Rank(_) => false,
        })
    }
}

/// A sorted set, and the ranks in it that two bounds select.
fn select(
    call: &mut Call,
    key: &Bytes,
    lookup: Lookup,
    by: By,
    ends: [&Bytes; 2],
) -> Result<Option<(Id, Range<usize>)>, Error> {
    let floats = call.server.version().floats();
    let (min, max) = (Bound::parse(ends[0], by, floats)?, Bound::parse(ends[1], by, floats)?);
    call.server.meter.count((ends[0].len() + ends[1].len()) as u64);
    let Some((id, members)) = call.open(key, lookup, SortedSet)? else { return Ok(None) };
    if let (Bound::Rank(start), Bound::Rank(stop)) = (&min, &max) {
        return Ok(Some((id, positions(*start, *stop, members.len()))));
    }
    let start = min.cut(&members, false);
    Ok(Some((id, start..max.cut(&members, true).max(start))))
}

/// `fixed` is the kind of range and the direction, for the old commands whose names settle them.
fn zrange(call: &mut Call, fixed: Option<(By, bool)>, destination: Option<&Bytes>) -> Result<Reply, Error> {
    let (key, mut ends) = (call.args.word()?, [call.args.word()?, call.args.word()?]);
    let ((mut by, mut reverse), mut with_scores, mut offset, mut limit) = (fixed.unzip(), false, 0, -1);
    let args = &mut call.args;
    while !args.is_empty() {
        if destination.is_none() && args.take("withscores") {
            with_scores = true;
        } else if args.len() > 2 && args.take("limit") {
            (offset, limit) = (args.integer()?, args.integer()?);
        } else if reverse.is_none() && args.take("rev") {
            reverse = Some(true);
        } else if by.is_none() && args.take("bylex") {
            by = Some(By::Name);
        } else if by.is_none() && args.take("byscore") {
            by = Some(By::Score);
        } else {
            return Err(Error::Syntax);
        }
    }
    let (by, reverse) = (by.unwrap_or(By::Rank), reverse.unwrap_or(false));
    if by == By::Rank && limit != -1 {
        return Err(Error::said("syntax error, LIMIT is only supported in combination with either BYSCORE or BYLEX"));
    } else if by == By::Name && with_scores {
        return Err(Error::said("syntax error, WITHSCORES not supported in combination with BYLEX"));
    } else if by != By::Rank && reverse {
        ends.reverse();
    }

    let Some((id, mut ranks)) = select(call, key, Lookup::Read, by, ends)? else {
        let nothing = Members::new(SortedSet, Encoding::Listpack, call.server.hash_seed, call.server.version());
        return destination.map_or(Ok(EMPTY), |key| call.store_result(key, nothing));
    };
    let members = call.members(id)?;
    if by != By::Rank {
        let counts_back = call.server.version().counts_negative_offsets_back() && members.encoding() == Encoding::Table;
        let skipped = match offset {
            0.. => saturate(offset).min(ranks.len()),
            _ => ranks
                .len()
                .checked_sub(saturate(offset.saturating_neg()))
                .filter(|_| counts_back)
                .unwrap_or(ranks.len()),
        };
        let kept = (ranks.len() - skipped).min(if limit < 0 { usize::MAX } else { saturate(limit) });
        let start = if reverse { ranks.end - skipped - kept } else { ranks.start + skipped };
        ranks = start..start + kept;
    } else if reverse {
        ranks = members.len() - ranks.end..members.len() - ranks.start;
    }
    let mut ids = members.slice(ranks);
    if reverse {
        ids.reverse();
    }
    let Some(destination) = destination else { return Ok(listing(&members, &ids, with_scores)) };
    call.server.meter.charge_elements(ids.len());
    let result = call.build(SortedSet, Encoding::Listpack, |result, tools| {
        // Only a range of ranks has a length that Redis knows in advance.
        result.expect(if by == By::Rank { ids.len() } else { 0 }, 0, tools);
        for &id in &ids {
            result.step(tools.meter);
            result.put(members[id].clone(), tools);
        }
    });
    call.store_result(destination, result)
}

fn count(call: &mut Call, by: By) -> Result<Reply, Error> {
    let (key, ends) = (call.args.word()?, [call.args.word()?, call.args.word()?]);
    Ok(select(call, key, Lookup::Read, by, ends)?.map_or(0, |(_, ranks)| ranks.len()).into())
}

fn remove(call: &mut Call, by: By) -> Result<Reply, Error> {
    let (key, ends) = (call.args.word()?, [call.args.word()?, call.args.word()?]);
    let selected = select(call, key, Lookup::Write, by, ends)?;
    let Some((id, ranks)) = selected.filter(|(_, ranks)| !ranks.is_empty()) else { return Ok(Reply::Integer(0)) };
    call.edit_members(id, |members, tools| members.remove(&members.slice(ranks.clone()), tools.meter));
    call.server.meter.charge_elements(ranks.len());
    call.changed(key, id, b'z', call.command.name);
    Ok(ranks.len().into())
}
