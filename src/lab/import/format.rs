//! Which kind of text it is, and the header of a saved script.

use super::text::{Cursor, Line, first_word, is_among, strip};
use super::{capture, conf, listing, shell};
use crate::engine::basics::limits::Limit;
use crate::engine::{Error, commands};
use crate::lab::Options;

const VERSION: i64 = 1;
/// The kind is judged from this many lines that are not blank or comments.
const LINES_JUDGED: usize = 1000;

pub const NOT_UTF8: &str = "this is not UTF-8 text. It may be an image or another binary file, or text in an encoding \
    such as CP949, Latin-1 or UTF-16. If it is text, save it as UTF-8 and load it again";

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Script,
    Listing,
    Conf,
    Capture,
    /// Markdown, outside its code fences.
    Prose,
    /// A code fence that holds something else.
    OtherCode,
}

impl Format {
    pub fn name(self) -> &'static str {
        ["script", "console listing", "redis.conf", "MONITOR capture", "Markdown text", "code fence"][self as usize]
    }

    pub fn runs(self) -> bool {
        !matches!(self, Self::Prose | Self::OtherCode)
    }
}

pub fn header(options: Options) -> String {
    format!("# keyspace-lab v={VERSION} seed={} start={}", options.seed as i64, options.start_ms)
}

/// Refuses a text that is too big, or saved in a newer format. Gives the options of a saved script.
pub fn check(text: &str) -> Result<Option<Options>, Error> {
    Limit::ImportBytes.check(text.len() as u64)?;
    let text = text.trim_start_matches(|ch| ch <= ' ' || ch == '\u{feff}' || ch == '\u{a0}');
    let line = Cursor::default().next(text).unwrap_or_default();
    let (name, mut rest) = first_word(line.comment.get(1..).unwrap_or_default().trim_ascii());
    if !line.code.is_empty() || !is_among(name, "keyspace-lab") || strip(rest, "v=").is_none() {
        return Ok(None);
    }
    let damaged = || Error::said("the first line of this saved script is damaged. Delete it to load the rest");
    let mut field = |name| {
        let word;
        (word, rest) = first_word(rest);
        strip(word, name).and_then(|number| number.parse::<i64>().ok()).ok_or_else(damaged)
    };
    let version = field("v=")?;
    if version > VERSION {
        return Err(Error::Said(format!(
            "this script was saved in format {version} by a newer Keyspace Lab. This one reads format {VERSION}"
        )));
    }
    let options = Options { seed: field("seed=")? as u64, start_ms: field("start=")? };
    Limit::Clock.check(options.start_ms as u64)?;
    Ok(Some(options))
}

fn code_lines(text: &str, mut cursor: Cursor) -> impl Iterator<Item = Line> {
    std::iter::from_fn(move || cursor.next(text)).filter(|line| !line.code.is_empty())
}

/// A header, or a repeat count on the first line, says that it is a script whatever follows.
pub fn is_declared_script(text: &str) -> Result<bool, Error> {
    // An article can begin with a number too.
    let is_counted = |line: Line| {
        let counts_command = is_command(first_word(first_word(&line.code).1).0);
        has_repeat_count(&line.code) && (counts_command || text.starts_with("1 ") || !text.contains("```"))
    };
    Ok(check(text)?.is_some() || code_lines(text, Cursor::default()).next().is_some_and(is_counted))
}

/// A caller that has decoded a file leniently hands over NULs, or U+FFFD for each byte that it could not read.
pub fn check_encoding(text: &str, start: Cursor) -> Result<(), Error> {
    let is_garbled = code_lines(text, start).next().is_some_and(|line| line.code.contains('\0'))
        || text.contains('\u{fffd}') && code_lines(text, start).any(|line| line.code.contains('\u{fffd}'));
    if is_garbled { Err(Error::said(NOT_UTF8)) } else { Ok(()) }
}

/// The kind of the lines from `start` on.
pub fn detect(text: &str, start: Cursor) -> Result<Format, Error> {
    let (mut first, mut prompted, mut captured, mut directives, mut commands) = (0, 0, 0, 0, 0);
    let (mut has_quotation, mut has_session) = (false, false);
    for line in code_lines(text, start).take(LINES_JUDGED) {
        let (word, rest) = first_word(&line.code);
        if first == 0 {
            first = line.number;
        }
        if capture::parse(&line.code).is_some() {
            captured = line.number;
        } else if listing::is_marked(&line.code) {
            has_quotation |= line.code.starts_with('>');
            has_session |= listing::command(&line.code).is_some() || shell::mentions_redis_cli(&line.code);
            if listing::has_prompted_command(&line.code) {
                prompted = line.number;
            }
        } else if !rest.is_empty() && conf::is_directive(word) {
            directives += 1;
        } else if is_command(word) || has_repeat_count(&line.code) && is_command(first_word(rest).0) {
            commands += 1;
        }
    }
    match () {
        _ if captured > 0 && prompted > 0 => Err(Error::Said(format!(
            "line {prompted} is a typed command, but line {captured} is MONITOR output. Load one kind at a time"
        ))),
        _ if captured > 0 => Ok(Format::Capture),
        _ if prompted > 0 => Ok(Format::Listing),
        _ if directives > commands => Ok(Format::Conf),
        _ if has_session || has_quotation && commands > 0 => Ok(Format::Listing),
        _ if commands > 0 || first == 0 => Ok(Format::Script),
        _ => Err(Error::Said(format!(
            "this is not a script, console listing, redis.conf or MONITOR capture: from line {first} on, no line \
             starts with a command, a prompt, a setting or a timestamp"
        ))),
    }
}

pub fn is_command(word: &str) -> bool {
    is_among(word, "lab help") || !matches!(commands::identify(&[word.into()]), Err(Error::UnknownCommand(..)))
}

fn has_repeat_count(code: &str) -> bool {
    let (word, rest) = first_word(code);
    !rest.is_empty() && word.parse::<i64>().is_ok_and(|count| (1..=Limit::Repeat.max() as i64).contains(&count))
}
