//! One text can hold several kinds: the code fences of an article, files opened together, a redis.conf beside a capture.

use super::format::{self, Format};
use super::text::{Cursor, first_word, is_among};
use super::{capture, conf};
use crate::engine::Error;

/// A line of only this character, a form feed, stands between files that are opened together.
const FILE_BREAK: &str = "\x0c";
/// What authors label a fence of Redis commands or settings with.
const FENCE_LABELS: &str = " redis redis-cli cli valkey sh bash zsh shell shell-session shellsession console terminal \
    powershell cmd text txt plain plaintext none conf config ini properties log";

/// Consecutive lines of one kind.
#[derive(Clone, Copy)]
pub struct Part {
    pub format: Format,
    pub start: Cursor,
    pub end: usize,
}

/// In the order in which they run.
pub fn split(text: &str) -> Result<Vec<Part>, Error> {
    let whole = Part { format: Format::Script, start: Cursor::default(), end: text.len() };
    format::check(text)?;
    let mut parts = Vec::new();
    for file in files(text, whole) {
        if format::is_declared_script(&text[file.start.at..file.end])? {
            parts.push(file);
            continue;
        }
        format::check_encoding(&text[..file.end], file.start)?;
        if !split_markdown(text, file, &mut parts)? {
            split_plain(text, file, &mut parts)?;
        }
    }
    // A server reads its settings before it serves anyone. Only an article has an order of its own.
    let has = |format| parts.iter().any(|part| part.format == format);
    if has(Format::Capture) || !has(Format::Prose) {
        let others: Vec<_> = parts.extract_if(.., |part| part.format != Format::Conf).collect();
        parts.extend(others);
    }
    Ok(parts)
}

fn files(text: &str, whole: Part) -> Vec<Part> {
    let (mut files, mut cursor, mut start) = (Vec::new(), whole.start, whole.start);
    if text.contains(FILE_BREAK) {
        while let (end, Some(raw)) = (cursor.at, cursor.next_raw(text)) {
            if raw == FILE_BREAK {
                files.push(Part { start, end, ..whole });
                start = cursor;
            }
        }
    }
    files.push(Part { start, ..whole });
    files
}

/// Takes any redis.conf out from between the lines of a capture.
fn split_plain(text: &str, piece: Part, parts: &mut Vec<Part>) -> Result<(), Error> {
    let text = &text[..piece.end];
    let format = format::detect(text, piece.start)?;
    if format != Format::Capture {
        parts.push(Part { format, ..piece });
        return Ok(());
    }
    let (mut cursor, mut start) = (piece.start, piece.start);
    // Where the lines since the last captured one begin, and whether a directive is among them.
    let (mut gap, mut has_directive) = (cursor, false);
    loop {
        let before = cursor;
        let raw = cursor.next_raw(text);
        if raw.is_some_and(|raw| !capture::begins_like_entry(raw)) {
            let line = { before }.next(text).unwrap_or_default();
            if capture::parse(&line.code).is_none() {
                has_directive |= conf::is_directive(first_word(&line.code).0);
                continue;
            }
        }
        if std::mem::take(&mut has_directive) {
            parts.extend((gap.at > start.at).then_some(Part { format, start, end: gap.at }));
            parts.push(Part { format: Format::Conf, start: gap, end: before.at });
            start = before;
        }
        gap = cursor;
        if raw.is_none() {
            parts.extend((piece.end > start.at).then_some(Part { format, start, end: piece.end }));
            return Ok(());
        }
    }
}

/// The row of backticks or tildes that a fence begins with, and its label. It may be in a list or a quotation.
fn fence(code: &str) -> Option<(&str, &str)> {
    let code = code.trim_start_matches(|ch: char| ch.is_ascii_digit() || "> -*.".contains(ch));
    let mark = code.chars().next().filter(|mark| "`~".contains(*mark))?;
    let (row, label) = code.split_at(code.len() - code.trim_start_matches(mark).len());
    let label = label.trim_ascii();
    (row.len() >= 3 && !label.contains(mark)).then(|| (row, label.split([' ', '{', ':', ',']).next().unwrap_or("")))
}

/// Returns whether the file has any fence.
fn split_markdown(text: &str, file: Part, parts: &mut Vec<Part>) -> Result<bool, Error> {
    let text = &text[..file.end];
    if !["```", "~~~"].iter().any(|row| text[file.start.at..].contains(row)) {
        return Ok(false);
    }
    let (mut cursor, mut prose, first) = (file.start, file.start, parts.len());
    while let Some(line) = cursor.next(text) {
        let Some((row, label)) = fence(&line.code) else { continue };
        parts.push(Part { format: Format::Prose, start: prose, end: cursor.at });
        let start = cursor;
        loop {
            prose = cursor;
            let closes = |code| fence(code).is_some_and(|(other, label)| other.starts_with(row) && label.is_empty());
            let next = cursor.next(text);
            if next.as_ref().is_none_or(|line| closes(&line.code)) {
                break;
            }
        }
        let block = Part { format: Format::OtherCode, start, end: prose.at };
        // Labels are often chosen for their colours, so a listing counts under any of them.
        let is_listing = ["redis-cli", "valkey-cli", "redis>", ":6379>", ":6379["]
            .iter()
            .any(|sign| text[start.at..block.end].contains(sign))
            && format::detect(&text[..block.end], start) == Ok(Format::Listing);
        if !(is_listing || is_among(label, FENCE_LABELS)) || split_plain(text, block, parts).is_err() {
            parts.push(block);
        }
    }
    if parts.len() == first {
        return Ok(false);
    }
    if parts[first..].iter().all(|part| !part.format.runs()) {
        return Err(Error::said("this is Markdown, and none of its code fences holds Redis commands or settings"));
    }
    parts.push(Part { format: Format::Prose, start: prose, end: file.end });
    Ok(true)
}

/// What the report calls the text.
pub fn name(parts: &[Part]) -> String {
    if parts.iter().any(|part| part.format == Format::Prose) {
        return Format::Prose.name().to_owned();
    }
    let mut names: Vec<_> = parts.iter().map(|part| part.format.name()).collect();
    names.dedup();
    names.truncate(4);
    names.join(" and a ")
}

/// A run can consist of mistakes that look like another kind of text. A repeat count of 1 settles it.
pub fn unmistakable(script: String) -> String {
    let is_script = matches!(split(&script).as_deref(), Ok([Part { format: Format::Script, .. }]));
    if is_script || format::check(&script).is_err() { script } else { "1 ".to_owned() + &script }
}
