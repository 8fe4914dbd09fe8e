//! The options of FILL, TRAFFIC, EACH and ORIGIN.

use super::nodes::read_node;
use super::words::{read, read_duration, read_key_count, read_name, read_skew};
use super::{LabCommand, Problem};
use crate::engine::Bytes;
use crate::engine::basics::limits::Limit;
use crate::engine::basics::number::{parse_integer, parse_memory};
use crate::engine::commands::{self, Args, flag};
use crate::lab::duration::{self, MS};
use crate::sim::traffic::{EachSpec, Guard, Op, Pattern, StreamSpec};
use crate::sim::{Collection, FillSpec, Jitter};

/// In millionths.
const WHOLE: i64 = 1_000_000;

pub(super) fn parse_fill(args: &mut Args) -> Result<LabCommand, Problem> {
    let (count, mut spec, mut into, mut kind) = (read_key_count(args)?, StreamSpec::default(), None, None);
    while let Some(option) = args.optional() {
        if option.is("into") {
            into = Some(read_word(args, "a key")?);
        } else if option.is("type") {
            let kinds = [Collection::Set, Collection::Hash, Collection::List, Collection::SortedSet];
            kind = Some(kinds[read_choice(args, "set, hash, list or zset")?]);
        } else {
            read_fill_option(option, args, &mut spec, "one of FILL's options")?;
        }
    }
    check_jitter(&spec)?;
    require(spec.values.fields == 0 || into.is_none(), "FIELDS or INTO, but not both")?;
    require(kind.is_none() || into.is_some(), "INTO and a key to have that TYPE")?;
    let (StreamSpec { values, over_us, up_to, .. }, kind) = (spec, kind.unwrap_or(Collection::Set));
    Ok(LabCommand::Fill(FillSpec { count, values, over_us, up_to, into: into.map(|key| (key, kind)) }))
}

pub(super) fn parse_traffic(args: &mut Args) -> Result<LabCommand, Problem> {
    let name = read_name(args)?;
    if args.take("stop") {
        return Ok(LabCommand::StopTraffic { name });
    }
    let mut spec = Box::new(StreamSpec { milli_rate: 0, ..StreamSpec::default() });
    spec.typed.0 = { *args }.rest().to_vec();
    while let Some(option) = args.optional() {
        match &option.to_ascii_lowercase()[..] {
            b"rate" => {
                spec.milli_rate = read_number(args, "a rate above zero, in requests a second", |word| {
                    duration::parse_scaled(word, 1000).filter(|&rate| rate > 0)
                })?;
                Limit::Rate.check((spec.milli_rate as u64).div_ceil(1000))?;
            }
            b"keys" => spec.keys = read_count(args, Limit::Keys)?,
            b"pattern" => {
                let patterns = [Pattern::Uniform, Pattern::Zipf, Pattern::Scan, Pattern::Hotspot, Pattern::Fresh];
                spec.pattern = patterns[read_choice(args, "uniform, zipf, scan, hotspot or fresh")?];
            }
            b"hot" => spec.hot_keys = Some(read_count(args, Limit::Keys)?),
            b"share" => {
                spec.hot_share = read_number(args, "a percentage up to 100%", |word| {
                    duration::parse_scaled(word.strip_suffix(b"%")?, WHOLE / 100).filter(|&share| share <= WHOLE)
                })?;
            }
            b"move" => spec.move_us = Some(read_wait(args)?),
            b"op" => {
                let ops = [Op::Get, Op::Set, Op::CacheAside, Op::Session];
                spec.op = ops[read_choice(args, "get, set, cache-aside or session")?];
            }
            b"guard" => {
                spec.guard = [Guard::None, Guard::Mutex, Guard::Refresh][read_choice(args, "none, mutex or refresh")?];
            }
            b"lease" => spec.lease_us = read_wait(args)?,
            b"retry" => spec.retry_us = read_wait(args)?,
            b"ahead" => spec.ahead_us = Some(read_wait(args)?),
            b"timeout" => spec.timeout_us = read_duration(args)?,
            b"rtt" => spec.rtt_us = read_duration(args)?,
            b"pipeline" => spec.pipeline = read_count(args, Limit::Pipeline)?,
            b"skew" => spec.skew_us = Some(read_skew(args)?),
            b"read" => spec.reader = Some(read_node(args)?),
            _ => read_fill_option(option, args, &mut spec, "one of TRAFFIC's options")?,
        }
    }
    let has_ttl = spec.values.ttl_ms.is_some();
    require(spec.milli_rate > 0, "a RATE")?;
    require(spec.timeout_us > 0, "a TIMEOUT above zero")?;
    require(spec.hot_keys.is_none_or(|hot| hot <= spec.keys), "no more HOT keys than KEYS")?;
    require(spec.guard == Guard::None || spec.op == Op::CacheAside, "OP cache-aside for the GUARD to protect")?;
    require(spec.reader.is_none() || matches!(spec.op, Op::Get | Op::CacheAside), "OP get or cache-aside with READ")?;
    require(
        spec.values.fields == 0 || (spec.op == Op::Set && spec.skew_us.is_none()),
        "OP set and no SKEW with FIELDS",
    )?;
    require(has_ttl || (spec.op != Op::Session && spec.skew_us.is_none()), "a TTL with OP session or SKEW")?;
    check_jitter(&spec)?;
    Ok(LabCommand::Traffic { name, spec })
}

pub(super) fn parse_each(args: &mut Args) -> Result<LabCommand, Problem> {
    let (pattern, mut spec, mut only_without_ttl) =
        (read_word(args, "a pattern")?, Box::<StreamSpec>::default(), false);
    while !args.take("do") {
        match read_choice(args, "NOTTL, PIPELINE, RTT or DO")? {
            0 => only_without_ttl = true,
            1 => spec.pipeline = read_count(args, Limit::Pipeline)?,
            _ => spec.rtt_us = read_duration(args)?,
        }
    }
    let command = args.rest().to_vec();
    if !commands::resolve(&command).is_ok_and(|found| found.has(flag::WRITE | flag::READONLY)) {
        return Err(Problem::Expected("a whole command that reads or writes keys, such as EXPIRE {key} 60", None));
    }
    spec.each = Some(EachSpec { pattern, only_without_ttl, command });
    Ok(LabCommand::Traffic { name: "each".to_owned(), spec })
}

pub(super) fn parse_origin(args: &mut Args) -> Result<LabCommand, Problem> {
    let (mut latency_us, mut capacity) = (None, None);
    while !args.is_empty() {
        match read_choice(args, "LATENCY or CAPACITY")? {
            0 => latency_us = Some(read_duration(args)?),
            _ => capacity = Some(read_count(args, Limit::InFlight)? as u64),
        }
    }
    Ok(LabCommand::Origin { latency_us, capacity })
}

fn read_fill_option(
    option: &Bytes,
    args: &mut Args,
    spec: &mut StreamSpec,
    wanted: &'static str,
) -> Result<(), Problem> {
    let values = &mut spec.values;
    match &option.to_ascii_lowercase()[..] {
        b"prefix" => values.prefix = read_word(args, "a prefix")?,
        b"size" => {
            values.size = read_range(args, "a size such as 100, 4kb or 100..4kb", |word| {
                let size = parse_memory(word).filter(|_| word.first().is_some_and(u8::is_ascii_digit))?;
                Some(size.min(i64::MAX as u64) as i64)
            })?;
            Limit::StringBytes.check(values.size.1 as u64)?;
        }
        b"ttl" => {
            let (least, most) =
                read_range(args, "a duration with a unit, such as 250ms, 5m or 1m..2h", duration::parse)?;
            Limit::Clock.check((most / MS) as u64)?;
            require(least >= MS, "a TTL of at least 1ms")?;
            values.ttl_ms = Some((least / MS, most / MS));
        }
        b"jitter" => values.jitter = read(args, "a percentage such as 20%, -20% or +-20%", |word| parse_jitter(word))?,
        b"fields" => {
            values.fields = read_number(args, "a number of fields from 1 to 100", |word| {
                parse_integer(word).filter(|count| (1..=100).contains(count))
            })?;
        }
        b"over" => spec.over_us = Some(read_duration(args)?),
        b"upto" => spec.up_to = Some(read_key_count(args)?),
        _ => return Err(Problem::Expected(wanted, Some(option.clone()))),
    }
    Ok(())
}

fn require(holds: bool, wanted: &'static str) -> Result<(), Problem> {
    if holds { Ok(()) } else { Err(Problem::Expected(wanted, None)) }
}

fn check_jitter(spec: &StreamSpec) -> Result<(), Problem> {
    require(spec.values.ttl_ms.is_some() || spec.values.jitter == Jitter::default(), "a TTL for the jitter to vary")
}

fn read_word(args: &mut Args, wanted: &'static str) -> Result<Bytes, Problem> {
    read(args, wanted, |word| Some(word.clone()))
}

fn read_number(args: &mut Args, wanted: &'static str, parse: fn(&[u8]) -> Option<i64>) -> Result<i64, Problem> {
    read(args, wanted, |word| parse(word))
}

/// One amount, or the least and the most with `..` between them.
fn read_range(args: &mut Args, wanted: &'static str, parse: fn(&[u8]) -> Option<i64>) -> Result<(i64, i64), Problem> {
    read(args, wanted, |word| {
        let dots = (0..word.len()).find(|&at| word[at..].starts_with(b".."));
        let (least, most) = dots.map_or((&word[..], &word[..]), |at| (&word[..at], &word[at + 2..]));
        Some((parse(least)?, parse(most)?)).filter(|(least, most)| least <= most)
    })
}

/// The word's place in a list that is written as "a, b or c".
fn read_choice(args: &mut Args, choices: &'static str) -> Result<usize, Problem> {
    read(args, choices, |word| {
        let names = choices.as_bytes().split(|&byte| byte == b' ').filter(|name| name != b"or");
        names.map(|name| name.strip_suffix(b",").unwrap_or(name)).position(|name| word.eq_ignore_ascii_case(name))
    })
}

fn read_count(args: &mut Args, limit: Limit) -> Result<i64, Problem> {
    let count = read_number(args, "a whole number above zero", |word| {
        duration::parse_scaled(word, 1).filter(|&count| count > 0 && !word.contains(&b'.'))
    })?;
    limit.check(count as u64)?;
    Ok(count)
}

fn read_wait(args: &mut Args) -> Result<i64, Problem> {
    let us = read_duration(args)?;
    require(us >= MS, "a duration of at least 1ms").map(|()| us)
}

fn parse_jitter(word: &[u8]) -> Option<Jitter> {
    let (below, above, number) = match word.strip_suffix(b"%")? {
        [b'+', b'-', number @ ..] | [0xc2, 0xb1, number @ ..] => (1, 1, number),
        [b'-', number @ ..] => (1, 0, number),
        [b'+', number @ ..] | number => (0, 1, number),
    };
    let most = if below == 1 { WHOLE } else { 1000 * WHOLE };
    let millionths = duration::parse_scaled(number, WHOLE / 100).filter(|&share| share <= most)?;
    Some(Jitter { below: below * millionths, above: above * millionths })
}
