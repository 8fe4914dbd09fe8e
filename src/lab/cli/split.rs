//! A typed line to arguments, by redis-cli's rules, and back.

use super::readable;
use crate::engine::Bytes;
use crate::engine::basics::quote::ESCAPES;
use crate::lab::stray::Stray;
use std::num::IntErrorKind;

/// None if a quote is left open, or closed in the middle of a word.
pub fn split(mut line: &[u8]) -> Option<Vec<Bytes>> {
    let mut args = Vec::new();
    loop {
        while let [first, rest @ ..] = line
            && is_space(*first)
        {
            line = rest;
        }
        if line.is_empty() {
            return Some(args);
        }
        let mut arg = Vec::new();
        line = read_word(line, &mut arg)?;
        args.push(arg.into());
    }
}

/// C's `isspace`, which unlike Rust's includes the vertical tab.
fn is_space(byte: u8) -> bool {
    byte.is_ascii_whitespace() || byte == 0x0b
}

fn read_word<'a>(mut line: &'a [u8], arg: &mut Vec<u8>) -> Option<&'a [u8]> {
    loop {
        match line {
            [] | [b' ' | b'\t' | b'\r' | b'\n', ..] => return Some(line),
            [quote @ (b'"' | b'\''), rest @ ..] => {
                return read_quoted(rest, *quote, arg).filter(|after| after.first().is_none_or(|&byte| is_space(byte)));
            }
            [byte, rest @ ..] => {
                arg.push(*byte);
                line = rest;
            }
        }
    }
}

fn read_quoted<'a>(mut line: &'a [u8], quote: u8, arg: &mut Vec<u8>) -> Option<&'a [u8]> {
    let hex = |digit: &u8| char::from(*digit).to_digit(16).unwrap_or(0) as u8;
    loop {
        let (byte, rest) = match (quote, line) {
            (_, []) => return None,
            (b'"', [b'\\', b'x', high, low, rest @ ..]) if high.is_ascii_hexdigit() && low.is_ascii_hexdigit() => {
                (hex(high) * 16 + hex(low), rest)
            }
            (b'"', [b'\\', escaped, rest @ ..]) => (unescape(*escaped), rest),
            (b'\'', [b'\\', b'\'', rest @ ..]) => (b'\'', rest),
            (_, [byte, rest @ ..]) if *byte == quote => return Some(rest),
            (_, [byte, rest @ ..]) => (*byte, rest),
        };
        arg.push(byte);
        line = rest;
    }
}

fn unescape(letter: u8) -> u8 {
    ESCAPES.iter().find(|&&(_, other)| other == letter).map_or(letter, |&(byte, _)| byte)
}

/// An argument as it can be typed. It is quoted if anything in it could be taken for a comment, a prompt or a space.
pub fn word(arg: &[u8]) -> String {
    let is_plain =
        |ch: char| if ch.is_ascii() { ch.is_ascii_graphic() && !"\"'\\#<>".contains(ch) } else { ch.is_alphanumeric() };
    match str::from_utf8(arg) {
        Ok(text) if !text.is_empty() && text.chars().all(is_plain) && Stray::of_word(text).is_none() => text.to_owned(),
        _ => format!("\"{}\"", readable(arg)),
    }
}

/// One line that `split` turns back into these arguments.
pub fn join(args: &[Bytes]) -> String {
    args.iter().map(|arg| word(arg)).collect::<Vec<_>>().join(" ")
}

/// As in redis-cli, a first word that is wholly a number counts only if a command follows. A bad one gives 0.
pub fn repeat_count(words: &[Bytes]) -> Option<i64> {
    let [first, _, ..] = words else { return None };
    match str::from_utf8(first).ok()?.trim_ascii_start().parse::<i64>() {
        Ok(count) => Some(count),
        Err(error) => (*error.kind() != IntErrorKind::InvalidDigit).then_some(0),
    }
}
