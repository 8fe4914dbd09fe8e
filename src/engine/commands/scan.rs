//! Listing keys: all at once, a batch at a time, or one at random.

use super::{Call, NO_KEYS, table};
use crate::engine::basics::cost::{LIST_KEY_NS, Meter};
use crate::engine::basics::error::echo;
use crate::engine::basics::glob;
use crate::engine::basics::limits::Limit;
use crate::engine::basics::number::parse_integer;
use crate::engine::keyspace::Lookup;
use crate::engine::keyspace::dict::Dict;
use crate::engine::keyspace::storage::Id;
use crate::engine::{Bytes, Error, Reply};

const STEPS_PER_WANTED_ENTRY: u64 = 10;
/// Byte comparisons are several times cheaper than the meter's steps.
const COMPARISONS_PER_WORK_STEP: u64 = 4;
/// Drawing a key reads a handful of chains from all over memory.
const DEAD_PICK_WORK: u64 = 200;
/// A replica or a paused server cannot delete the dead keys that it draws, so in the end it names one.
const REPLICA_DRAWS: u32 = 100;
const TYPES: [&str; 6] = ["string", "list", "set", "zset", "hash", "stream"];

table! {
    "keys" 2 READONLY, NO_KEYS, keys, "pattern" "Lists every matching key while all other clients wait.";
    "scan" -2 READONLY, NO_KEYS, scan, "cursor [MATCH pattern] [COUNT count] [TYPE type]"
        "Lists keys a batch at a time, deleting the dead ones it meets.";
    "randomkey" 1 READONLY, NO_KEYS, randomkey, "" "Picks a live key, deleting the dead ones it draws first.";
}

/// A glob that gives up rather than hang.
#[derive(Default)]
pub(super) struct Pattern<'a> {
    glob: Option<&'a Bytes>,
    comparisons: u64,
}

impl<'a> Pattern<'a> {
    pub(super) fn new(glob: &'a Bytes) -> Self {
        Self { glob: Some(glob).filter(|glob| ***glob != *b"*"), comparisons: 0 }
    }

    pub(super) fn accepts(&mut self, text: &[u8], meter: &mut Meter) -> Result<bool, Error> {
        let Some(glob) = self.glob else { return Ok(true) };
        let (before, max) = (self.comparisons, Limit::CommandWork.max() * COMPARISONS_PER_WORK_STEP);
        let matched = glob::matches_counting(glob, text, &mut self.comparisons, max);
        meter.count((self.comparisons - before) / COMPARISONS_PER_WORK_STEP);
        if self.comparisons > max { Err(Limit::CommandWork.into()) } else { Ok(matched) }
    }
}

pub(super) struct ScanOptions<'a> {
    pub pattern: Pattern<'a>,
    pub count: u64,
    type_name: Option<&'a Bytes>,
    /// NOVALUES or NOSCORES.
    pub only_names: bool,
}

impl<'a> ScanOptions<'a> {
    /// Only SCAN itself takes TYPE.
    pub(super) fn parse(call: &mut Call<'a>) -> Result<Self, Error> {
        let (args, name, version) = (&mut call.args, call.command.name, call.server.version());
        let mut options = Self { pattern: Pattern::default(), count: 10, type_name: None, only_names: false };
        while !args.is_empty() {
            if args.take("count") {
                options.count = u64::try_from(args.integer()?).ok().filter(|&count| count > 0).ok_or(Error::Syntax)?;
            } else if args.take("match") {
                options.pattern = Pattern::new(args.word()?);
            } else if name == "scan" && args.take("type") {
                let type_name = options.type_name.insert(args.word()?);
                if version.refuses_unknown_scan_types() && !TYPES.iter().any(|known| type_name.is(known)) {
                    return Err(Error::Said(format!("unknown type name '{}'", echo(type_name, usize::MAX))));
                }
            } else if let Some(&option) = version.scan_options().iter().find(|option| args.take(option)) {
                let owner = if option == "novalues" { "hscan" } else { "zscan" };
                if name != owner {
                    let (option, owner) = (option.to_ascii_uppercase(), owner.to_ascii_uppercase());
                    return Err(Error::Said(format!("{option} option can only be used in {owner}")));
                }
                options.only_names = true;
            } else {
                return Err(Error::Syntax);
            }
        }
        Ok(options)
    }
}

/// As C reads an unsigned number: a sign is allowed, and so is nothing at all. A NUL ends it.
pub(super) fn parse_cursor(call: &mut Call) -> Result<u64, Error> {
    let (word, is_loose) = (call.args.word()?, call.server.version().reads_cursors_loosely());
    // The newer servers check first for a negative number, but then pass over spaces.
    let word = if is_loose { word } else { word.trim_ascii_start() };
    let read = |digits| str::from_utf8(digits).ok()?.parse::<u64>().ok();
    let cursor = match word.split(|&byte| byte == 0).next().unwrap_or(word) {
        [] => Some(0).filter(|_| is_loose),
        _ if !is_loose && parse_integer(word).is_some_and(|number| number < 0) => None,
        [b'-', digits @ ..] if digits.first() != Some(&b'+') => read(digits).map(u64::wrapping_neg),
        digits => read(digits),
    };
    cursor.ok_or_else(|| Error::said("invalid cursor"))
}

/// One call's worth of scan steps: the next cursor, and the entries seen.
pub(super) fn scan_batch(dict: &Dict, mut cursor: u64, count: u64, meter: &mut Meter) -> (u64, Vec<Id>) {
    let mut seen = Vec::new();
    for _ in 0..=count.saturating_mul(STEPS_PER_WANTED_ENTRY) {
        // While a table shrinks, one step can cover most of it.
        cursor = dict.scan(cursor, |bucket| {
            seen.extend(dict.chain(bucket));
            meter.count(1);
        });
        if cursor == 0 || seen.len() as u64 >= count {
            break;
        }
    }
    (cursor, seen)
}

pub(super) fn scan_reply(cursor: u64, items: Vec<Bytes>) -> Reply {
    Reply::Array(vec![Reply::bulk(cursor.to_string()), Reply::bulks(items)])
}

fn scan(call: &mut Call) -> Result<Reply, Error> {
    let cursor = parse_cursor(call)?;
    let mut options = ScanOptions::parse(call)?;
    let (cursor, seen) = scan_batch(&call.server.dbs[call.db].main, cursor, options.count, &mut call.server.meter);
    let mut matching = Vec::new();
    for id in seen {
        call.server.meter.charge(LIST_KEY_NS);
        let name = &call.server.dbs[call.db].entry(id).name;
        if options.pattern.accepts(name, &mut call.server.meter)? {
            matching.push((id, name.clone()));
        }
    }
    matching.retain(|(id, name)| match options.type_name {
        Some(wanted) if !call.server.version().scan_looks_up_types() => {
            let is_wanted = wanted.is(call.entry(*id).value().type_name());
            is_wanted && !call.server.hide_if_dead(call.db, *id)
        }
        Some(wanted) => {
            call.lookup(name, Lookup::InspectQuietly).is_some_and(|id| wanted.is(call.entry(id).value().type_name()))
        }
        None => !call.server.hide_if_dead(call.db, *id),
    });
    Ok(scan_reply(cursor, matching.into_iter().map(|(_, name)| name).collect()))
}

fn keys(call: &mut Call) -> Result<Reply, Error> {
    let mut pattern = Pattern::new(call.args.word()?);
    let now_ms = call.server.now_ms();
    let (db, meter) = (&call.server.dbs[call.db], &mut call.server.meter);
    meter.count(db.main.slots().into());
    let mut names = Vec::new();
    for entry in db.main.ids().map(|id| db.entry(id)) {
        meter.charge(LIST_KEY_NS);
        if pattern.accepts(&entry.name, meter)? && !entry.is_dead(now_ms) {
            names.push(Reply::Bulk(entry.name.clone()));
        }
    }
    Ok(Reply::Array(names))
}

fn randomkey(call: &mut Call) -> Result<Reply, Error> {
    let server = &mut *call.server;
    let (work_at_start, database, mut draws) = (server.work(), &server.dbs[call.db], 0);
    let may_all_be_dead = server.keeps_dead_keys() && database.main.len() == database.expires.len();
    while let Some(id) = server.dbs[call.db].main.fair_random_entry(&mut server.random.commands, &mut server.meter) {
        draws += 1;
        if (may_all_be_dead && draws == REPLICA_DRAWS) || !server.hide_if_dead(call.db, id) {
            return Ok(Reply::Bulk(server.dbs[call.db].entry(id).name.clone()));
        }
        server.meter.count(DEAD_PICK_WORK);
        Limit::CommandWork.check(server.work() - work_at_start).map_err(Error::stopped_at)?;
    }
    Ok(Reply::Nil)
}
