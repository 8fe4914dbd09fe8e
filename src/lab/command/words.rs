//! Reading the kinds of word that several LAB commands take.

use super::Problem;
use crate::engine::Bytes;
use crate::engine::basics::limits::Limit;
use crate::engine::commands::Args;
use crate::lab::duration::{self, MS};

pub(super) const NAME_MAX_BYTES: usize = 64;

pub(super) fn read<T>(
    args: &mut Args,
    wanted: &'static str,
    parse: impl Fn(&Bytes) -> Option<T>,
) -> Result<T, Problem> {
    let word = args.optional();
    word.and_then(parse).ok_or_else(|| Problem::Expected(wanted, word.cloned()))
}

pub(super) fn read_duration(args: &mut Args) -> Result<i64, Problem> {
    let us = read(args, "a duration with a unit, such as 250ms, 1.5s, 5m, 2h or 2d", |word| duration::parse(word))?;
    Limit::Clock.check((us / MS) as u64)?;
    Ok(us)
}

pub(super) fn read_skew(args: &mut Args) -> Result<i64, Problem> {
    let us = read(args, "a duration such as +30s or -30s", |word| match &word[..] {
        [b'-', rest @ ..] => duration::parse(rest).map(|us| -us),
        [b'+', rest @ ..] | rest => duration::parse(rest),
    })?;
    Limit::Clock.check((us / MS).unsigned_abs())?;
    Ok(us)
}

pub(super) fn read_key_count(args: &mut Args) -> Result<u64, Problem> {
    let count =
        read(args, "a whole number of keys", |word| duration::parse_scaled(word, 1).filter(|_| !word.contains(&b'.')))?;
    Limit::Keys.check(count as u64)?;
    Ok(count as u64)
}

pub(super) fn read_name(args: &mut Args) -> Result<String, Problem> {
    read(args, "a name of up to 64 bytes, without spaces", |word| {
        let name = str::from_utf8(word).ok().filter(|name| (1..=NAME_MAX_BYTES).contains(&name.len()))?;
        (!name.contains(|ch: char| ch == ' ' || ch.is_control())).then(|| name.to_owned())
    })
}
