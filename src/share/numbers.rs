//! The numbers in a script that could be sliders: settings, counts, rates and times. A key's name or value never is.

use crate::engine::config::{Kind, Setting};
use crate::engine::{Bytes, Version};
use crate::lab::cli;

/// A long script is searched at its two ends.
const LINES_AT_EACH_END: usize = 40;
const MOST_OFFERED: usize = 24;
const UNITS: [&str; 12] = ["", "%", "us", "ms", "s", "m", "h", "d", "k", "kb", "mb", "gb"];
/// A slider reaches this many times its number, at first.
const REACH: u64 = 4;

/// A line of the script and a word of that line, each from 0.
pub type Place = (usize, usize);

#[derive(Clone, Debug, PartialEq)]
pub struct Number {
    pub place: Place,
    /// The word that says what it is, such as `TTL` or `hz`.
    pub keyword: String,
    pub value: u64,
    pub unit: String,
    pub range: (u64, u64),
}

pub fn in_script(script: &str) -> Vec<Number> {
    let last_ones = script.lines().count().saturating_sub(LINES_AT_EACH_END);
    let lines = script.lines().enumerate().filter(|(line, _)| *line < LINES_AT_EACH_END || *line >= last_ones);
    let mut numbers = Vec::new();
    for (line, text) in lines {
        let words = cli::split(text.as_bytes()).unwrap_or_default();
        numbers.extend((0..words.len()).filter_map(|word| number_at(&words, (line, word))));
    }
    let surplus = numbers.len().saturating_sub(MOST_OFFERED);
    if surplus > 0 {
        numbers.drain(MOST_OFFERED / 2..MOST_OFFERED / 2 + surplus);
    }
    numbers
}

fn number_at(words: &[Bytes], place @ (_, at): Place) -> Option<Number> {
    let word = str::from_utf8(&words[at]).ok()?;
    let (digits, unit) = word.split_at(word.find(|character: char| !character.is_ascii_digit()).unwrap_or(word.len()));
    let value = digits.parse::<u32>().ok().filter(|_| UNITS.contains(&&*unit.to_ascii_lowercase()))?.into();
    let keyword = keyword_of(words, at)?;
    let least = if unit == "%" { 0 } else { u64::min(value, 1) };
    let most = if unit == "%" { u64::max(value, 100) } else { u64::max(REACH * value, 10) };
    let range = match Setting::find(keyword.as_bytes()).map(|setting| setting.kind(Version::default())) {
        Some(Kind::Integer(low, high) | Kind::Clamped(low, high)) => {
            (least.max(low.max(0).unsigned_abs()).min(value), most.min(high.unsigned_abs()).max(value))
        }
        _ => (least, most),
    };
    Some(Number { place, keyword, value, unit: unit.to_owned(), range })
}

fn keyword_of(words: &[Bytes], at: usize) -> Option<String> {
    let is_among = |word: &Bytes, names: &[&str]| names.iter().any(|name| word.is(name));
    let start = usize::from(cli::repeat_count(words).is_some());
    let keyword = match &words[start.min(at)..at] {
        [] if at < start => return Some("times".to_owned()),
        [config, set, .., name] if config.is("config") && set.is("set") => Setting::find(name).map(|_| name)?,
        [lab, rest @ .., name] if lab.is("lab") && !rest.iter().any(|word| word.is("do")) => {
            Some(name).filter(|name| !is_among(name, &["client", "node", "why", "traffic", "prefix"]))?
        }
        [command, _] if is_among(command, &["expire", "pexpire", "setex", "psetex"]) => command,
        [command, _, _, .., option] if command.is("set") && is_among(option, &["ex", "px"]) => option,
        _ => return None,
    };
    let is_word = keyword.iter().all(|byte| byte.is_ascii_alphabetic() || *byte == b'-');
    is_word.then(|| keyword.text().to_string())
}
