//! What an author writes into an element: `$name` for the value of an input, and steps with their captions.

use super::listing;
use super::text::{Cursor, Line, comment_start};
use crate::lab::cli;
use std::collections::BTreeMap;

/// A line that the reader runs, and what the author says of it.
#[derive(Debug, PartialEq)]
pub struct AuthoredStep {
    pub line: String,
    pub caption: String,
}

/// Of a console listing, only the lines with a prompt are steps.
pub fn steps(text: &str) -> Vec<AuthoredStep> {
    let mut cursor = Cursor::default();
    let lines: Vec<_> = std::iter::from_fn(|| cursor.next(text)).collect();
    let is_listing = lines.iter().any(|line| listing::command(&line.code).is_some());
    let step = |line: &Line| {
        let code = if is_listing { listing::command(&line.code)? } else { &line.code };
        let caption = line.comment.trim_start_matches('#').trim().to_owned();
        (!code.is_empty()).then(|| AuthoredStep { line: code.to_owned(), caption })
    };
    lines.iter().filter_map(step).collect()
}

/// Puts each value in place of its `$name`. Whatever a value holds, it stays within the word that named it.
pub fn fill_in(text: &str, values: &BTreeMap<String, String>) -> String {
    if values.is_empty() {
        return text.to_owned();
    }
    let mut filled = String::new();
    for line in text.split_inclusive(['\n', '\r']) {
        let indent = line.len() - line.trim_ascii_start().len();
        let (mut rest, comment) = line.split_at(indent + comment_start(&line.as_bytes()[indent..]));
        while !rest.is_empty() {
            let (word, later) = rest.split_at(first_word_len(rest));
            filled += &fill_in_word(word, values);
            rest = later;
        }
        filled += &fill_in_prose(comment, values);
    }
    filled
}

/// The same for a caption or a label, where nothing needs quoting.
pub fn fill_in_prose(text: &str, values: &BTreeMap<String, String>) -> String {
    replace(text, values, |value| value.replace(['\n', '\r'], " "))
}

/// The length of the word at the start of a line, or of the one space there.
fn first_word_len(line: &str) -> usize {
    let (mut quote, mut is_escaped) = (None, false);
    for (at, character) in line.char_indices() {
        match (quote, character) {
            _ if is_escaped => is_escaped = false,
            (Some(_), '\\') => is_escaped = true,
            (Some(open), _) if open == character => quote = None,
            (None, '"' | '\'') => quote = Some(character),
            (None, _) if character.is_whitespace() => return if at == 0 { character.len_utf8() } else { at },
            _ => {}
        }
    }
    line.len()
}

fn fill_in_word(word: &str, values: &BTreeMap<String, String>) -> String {
    // Written as escapes, a value can go between quotes whatever it holds.
    let escaped = |value: &str| value.bytes().map(|byte| format!("\\x{byte:02x}")).collect::<String>();
    let unquoted = cli::split(word.as_bytes())
        .filter(|words| words.len() == 1 && replace(word, values, |_| String::new()) != word);
    let Some(words) = unquoted else { return word.to_owned() };
    let quoted = replace(&format!("\"{}\"", cli::readable(&words[0])), values, escaped);
    cli::split(quoted.as_bytes()).map_or_else(|| word.to_owned(), |words| cli::join(&words))
}

/// A name ends where letters, digits and underscores do. Of `$max-keys`, the input may be `max-keys` or `max`.
fn replace(text: &str, values: &BTreeMap<String, String>, write: impl Fn(&str) -> String) -> String {
    let mut pieces = text.split('$');
    let mut replaced = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let ends_name = |rest: &&str| !rest.starts_with(|next: char| next.is_ascii_alphanumeric() || next == '_');
        let named = values
            .iter()
            .rev()
            .find_map(|(name, value)| Some((value, piece.strip_prefix(name.as_str()).filter(ends_name)?)));
        replaced += &named.map_or_else(|| format!("${piece}"), |(value, rest)| write(value) + rest);
    }
    replaced
}
