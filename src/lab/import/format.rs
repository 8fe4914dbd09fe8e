//! Which kind of text it is, and the header of a saved script.

use super::text::{Cursor, first_word, is_among, strip};
use super::{capture, conf, listing};
use crate::engine::limits::Limit;
use crate::engine::{Error, commands};
use crate::lab::Options;

const VERSION: i64 = 1;
/// The kind is judged from this many lines that are not blank or comments.
const LINES_JUDGED: usize = 1000;

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Script,
    Listing,
    Conf,
    Capture,
}

impl Format {
    pub fn name(self) -> &'static str {
        ["script", "console listing", "redis.conf", "MONITOR capture"][self as usize]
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

pub fn detect(text: &str) -> Result<Format, Error> {
    if check(text)?.is_some() {
        return Ok(Format::Script);
    }
    let (mut cursor, mut judged) = (Cursor::default(), 0);
    let (mut first, mut prompted, mut captured, mut directives, mut commands) = (0, 0, 0, 0, 0);
    while judged < LINES_JUDGED
        && let Some(line) = cursor.next(text)
    {
        let (word, rest) = first_word(&line.code);
        if word.is_empty() {
            continue;
        }
        judged += 1;
        if judged == 1 {
            first = line.number;
            if line.code.contains('\0') {
                return Err(Error::said("this is not UTF-8 text. Save it as UTF-8 and load it again"));
            }
            if has_repeat_count(&line.code) {
                return Ok(Format::Script);
            }
        }
        if capture::parse(&line.code).is_some() {
            captured = line.number;
        } else if let Some(command) = listing::command(&line.code) {
            if !is_among(first_word(command).0, " monitor auth exit quit") {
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
        _ if commands > 0 || judged == 0 => Ok(Format::Script),
        _ => Err(Error::Said(format!(
            "this is not a script, console listing, redis.conf or MONITOR capture: from line {first} on, no line \
             starts with a command, a prompt, a setting or a timestamp"
        ))),
    }
}

fn is_command(word: &str) -> bool {
    is_among(word, "lab help") || !matches!(commands::identify(&[word.into()]), Err(Error::UnknownCommand(..)))
}

fn has_repeat_count(code: &str) -> bool {
    let (word, rest) = first_word(code);
    !rest.is_empty() && word.parse::<i64>().is_ok_and(|count| (1..=Limit::Repeat.max() as i64).contains(&count))
}

/// A run can consist of mistakes that look like another kind of text. A repeat count of 1 settles it.
pub fn unmistakable(script: String) -> String {
    if detect(&script) == Ok(Format::Script) || check(&script).is_err() { script } else { "1 ".to_owned() + &script }
}
