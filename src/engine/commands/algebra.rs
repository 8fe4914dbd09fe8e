//! Unions, intersections and differences, of sets and of sorted sets.

use super::collection::{at_least, listing, saturate};
use super::{Args, Call, NO_KEYS, ONE_KEY, table};
use crate::engine::basics::limits::Limit;
use crate::engine::basics::number::parse_integer;
use crate::engine::keyspace::Lookup;
use crate::engine::keyspace::storage::Id;
use crate::engine::keyspace::value::Kind::{Hash, Set, SortedSet};
use crate::engine::keyspace::value::{Encoding, Kind, Member, Members};
use crate::engine::{Bytes, Error, Reply};
use Operation::{Difference, Intersection, Union};
use Output::{Count, List, Store};
use std::rc::Rc;

/// Each step of reading may take many more to write.
const READING_WORK_MAX: u64 = Limit::CommandWork.max() / 8;

table! {
    "zunion" -3 READONLY|MOVABLEKEYS, NO_KEYS, |call| sorted_sets(call, Union, List),
        "numkeys key [key ...] [WEIGHTS weight [weight ...]] [AGGREGATE SUM|MIN|MAX] [WITHSCORES]" "Lists the members of any of the sets.";
    "zinter" -3 READONLY|MOVABLEKEYS, NO_KEYS, |call| sorted_sets(call, Intersection, List),
        "numkeys key [key ...] [WEIGHTS weight [weight ...]] [AGGREGATE SUM|MIN|MAX] [WITHSCORES]" "Lists the members that all the sets share.";
    "zdiff" -3 READONLY|MOVABLEKEYS, NO_KEYS, |call| sorted_sets(call, Difference, List),
        "numkeys key [key ...] [WITHSCORES]" "Lists the members of only the first set.";
    "zunionstore" -4 WRITE|DENYOOM|MOVABLEKEYS, ONE_KEY, |call| sorted_sets(call, Union, Store),
        "destination numkeys key [key ...] [WEIGHTS weight [weight ...]] [AGGREGATE SUM|MIN|MAX]" "Stores a union, dropping the destination's deadline.";
    "zinterstore" -4 WRITE|DENYOOM|MOVABLEKEYS, ONE_KEY, |call| sorted_sets(call, Intersection, Store),
        "destination numkeys key [key ...] [WEIGHTS weight [weight ...]] [AGGREGATE SUM|MIN|MAX]" "Stores an intersection, dropping the destination's deadline.";
    "zdiffstore" -4 WRITE|DENYOOM|MOVABLEKEYS, ONE_KEY, |call| sorted_sets(call, Difference, Store),
        "destination numkeys key [key ...]" "Stores a difference, dropping the destination's deadline.";
    "zintercard" -3 READONLY|MOVABLEKEYS, NO_KEYS, |call| sorted_sets(call, Intersection, Count),
        "numkeys key [key ...] [LIMIT limit]" "Counts the members that all the sets share.";
}

#[derive(Clone, Copy, PartialEq)]
pub enum Operation {
    Union,
    Intersection,
    Difference,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Output {
    List,
    Store,
    Count,
}

struct Source {
    members: Rc<Members>,
    weight: f64,
}

impl Source {
    /// A plain set's members all score 1.
    fn score(&self, id: Id) -> f64 {
        self.weight * if self.members.kind() == Set { 1.0 } else { self.members[id].score }
    }
}

/// A missing key is an empty set. Sorted-set commands take plain sets too.
fn read_sources(call: &mut Call, keys: &[Bytes], kind: Kind) -> Result<Vec<Source>, Error> {
    let nothing = Rc::new(Members::new(Set, Encoding::Intset, call.server.hash_seed, call.server.version()));
    let mut sources = Vec::new();
    for key in keys {
        let members = call.lookup(key, Lookup::Read).map_or(Ok(nothing.clone()), |id| call.members(id))?;
        if members.kind() == Hash || (kind == Set && members.kind() != Set) {
            return Err(Error::WrongType);
        }
        sources.push(Source { members, weight: 1.0 });
    }
    Ok(sources)
}

fn smallest_first(sources: &mut [Source]) {
    sources.sort_by_key(|source| source.members.len());
}

fn afford(call: &mut Call, sources: &[Source], operation: Operation) -> Result<(), Limit> {
    let work = match operation {
        Union => sources.iter().map(|source| source.members.walk_work()).sum(),
        _ => sources[0].members.walk_work() * sources.len() as u64,
    };
    if work > READING_WORK_MAX {
        return Err(Limit::CommandWork);
    }
    call.server.meter.count(work);
    for source in if matches!(operation, Union) { sources } else { &sources[..1] } {
        call.server.meter.charge_elements(source.members.len());
    }
    Ok(())
}

/// The members of the first source that are in all the others, or for a difference in none.
fn filter_first(sources: &[Source], operation: Operation) -> Vec<Id> {
    let first = &sources[0].members;
    let mut ids = first.ids();
    for other in &sources[1..] {
        ids.retain(|&id| other.members.find(&first[id].name).is_some() == (operation == Intersection));
    }
    ids
}

pub fn sets(call: &mut Call, operation: Operation, output: Output) -> Result<Reply, Error> {
    let destination = if output == Store { call.args.optional() } else { None };
    let keys = call.args.rest();
    let mut sources = read_sources(call, keys, Set)?;
    if operation == Intersection {
        smallest_first(&mut sources);
    }
    afford(call, &sources, operation)?;
    let first = &sources[0].members;
    let (mut ids, mut encoding) =
        (if operation == Union { first.ids() } else { filter_first(&sources, operation) }, Encoding::Intset);
    if operation == Intersection {
        if output == List {
            return Ok(listing(first, &ids, false));
        }
        let all_integers = ids.len() as u64 <= call.server.config.set_max_intset_entries
            && ids.iter().all(|&id| parse_integer(&first[id].name).is_some());
        if !all_integers && first.encoding() != Encoding::Intset {
            encoding = Encoding::Listpack;
        }
    }
    // Where it looks cheaper, Redis copies the first set and then subtracts, which can leave a larger encoding.
    let (present, total) = sources
        .iter()
        .map(|source| source.members.len() as u64)
        .fold((0, 0), |(present, total), len| (present + len.min(1), total + len));
    let subtracts = operation == Difference && first.len() as u64 * present / 2 > total;
    if subtracts {
        ids = first.ids();
    }
    let result = call.build(Set, encoding, |result, tools| {
        for &id in &ids {
            result.put(first[id].clone(), tools);
        }
        for other in sources[1..].iter().filter(|_| subtracts || operation == Union).map(|source| &source.members) {
            for member in other.ids().into_iter().map(|id| &other[id]) {
                if !subtracts {
                    result.put(member.clone(), tools);
                } else {
                    result.remove(result.find(&member.name).as_slice(), tools.meter);
                }
            }
        }
    });
    match destination {
        Some(key) => call.store_result(key, result),
        None => Ok(listing(&result, &result.ids(), false)),
    }
}

fn limit(args: &mut Args) -> Result<usize, Error> {
    at_least(0, args.word()?, "LIMIT can't be negative")
}

fn count_shared(call: &mut Call, mut sources: Vec<Source>, limit: usize) -> Result<Reply, Error> {
    smallest_first(&mut sources);
    afford(call, &sources, Intersection)?;
    Ok(filter_first(&sources, Intersection).len().min(if limit == 0 { usize::MAX } else { limit }).into())
}

pub fn sintercard(call: &mut Call) -> Result<Reply, Error> {
    let key_count = at_least(1, call.args.word()?, "numkeys should be greater than 0")?;
    let split = call.args.rest().split_at_checked(key_count);
    let (keys, options) = split.ok_or_else(|| Error::said("Number of keys can't be greater than number of args"))?;
    let (mut args, mut most) = (Args::new(options), 0);
    while args.take("limit") {
        most = limit(&mut args)?;
    }
    args.end()?;
    let sources = read_sources(call, keys, Set)?;
    count_shared(call, sources, most)
}

/// Zero times infinity, and the sum of opposite infinities, count as 0.
fn or_zero(score: f64) -> f64 {
    if score.is_nan() { 0.0 } else { score }
}

type Aggregate = fn(f64, f64) -> f64;

const AGGREGATES: [(&str, Aggregate); 3] = [
    ("sum", |total, score| or_zero(total + score)),
    ("min", |least, score| if score < least { score } else { least }),
    ("max", |most, score| if score > most { score } else { most }),
];

fn sorted_sets(call: &mut Call, operation: Operation, output: Output) -> Result<Reply, Error> {
    let destination = if output == Store { call.args.optional() } else { None };
    let key_count = call.args.integer()?;
    if key_count < 1 {
        return Err(Error::Said(["at least 1 input key is needed for '", call.command.name, "' command"].concat()));
    }
    let (keys, options) = call.args.rest().split_at_checked(saturate(key_count)).ok_or(Error::Syntax)?;
    let mut sources = read_sources(call, keys, SortedSet)?;
    let (mut args, mut aggregate, mut with_scores, mut most) = (Args::new(options), AGGREGATES[0].1, false, 0);
    let combines = operation != Difference && output != Count;
    while !args.is_empty() {
        if combines && args.len() > keys.len() && args.take("weights") {
            for source in &mut sources {
                source.weight = call
                    .server
                    .version()
                    .floats()
                    .parse_double(args.word()?)
                    .ok_or_else(|| Error::said("weight value is not a float"))?;
            }
        } else if combines && args.take("aggregate") {
            aggregate = AGGREGATES.iter().find(|(name, _)| args.take(name)).ok_or(Error::Syntax)?.1;
        } else if output == List && args.take("withscores") {
            with_scores = true;
        } else if output == Count && args.take("limit") {
            most = limit(&mut args)?;
        } else {
            return Err(Error::Syntax);
        }
    }
    if output == Count {
        return count_shared(call, sources, most);
    }
    let result = combine(call, sources, operation, aggregate)?;
    let ids = result.ids();
    let Some(key) = destination else { return Ok(listing(&result, &ids, with_scores)) };
    let longest = ids.iter().fold(0, |len, &id| result[id].name.len().max(len));
    let stored = call.build(SortedSet, Encoding::Listpack, |stored, tools| {
        stored.expect(ids.len(), longest, tools);
        for &id in &ids {
            stored.put(result[id].clone(), tools);
        }
    });
    call.store_result(key, stored)
}

fn combine(
    call: &mut Call,
    mut sources: Vec<Source>,
    operation: Operation,
    aggregate: Aggregate,
) -> Result<Members, Limit> {
    // The order matters, because rounding depends on it.
    if operation != Difference {
        smallest_first(&mut sources);
    }
    afford(call, &sources, operation)?;
    Ok(call.build(SortedSet, Encoding::Table, |result, tools| {
        for source in &sources[..if operation == Union { sources.len() } else { 1 }] {
            for id in if operation == Union { source.members.ids() } else { filter_first(&sources, operation) } {
                let (name, mut score) = (&source.members[id].name, or_zero(source.score(id)));
                if operation == Intersection {
                    let others = sources[1..].iter().filter_map(|other| Some(other.score(other.members.find(name)?)));
                    score = others.fold(score, aggregate);
                } else if let Some(earlier) = result.find(name) {
                    score = aggregate(result[earlier].score, score);
                }
                result.put(Member::new(name, score), tools);
            }
        }
    }))
}
