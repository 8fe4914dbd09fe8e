//! Counting the work of a pattern before the interpreter matches it, since nothing can stop it once it has begun.
//!
//! The rehearsal backtracks just as the match will, and keeps nothing.

use super::budget::{afford, spend};
use super::values::{Returned, Values};
use rilua::stdlib::string;
use rilua::vm::state::LuaState;
use rilua::{LuaResult, Val, runtime_error};
use std::ops::Range;

/// The interpreter refuses a pattern that leads it deeper.
const DEEPEST: u32 = 200;
const STEPS_PER_REPORT: usize = 4096;

struct Rehearsal<'a> {
    subject: &'a [u8],
    /// One that is still open ends at `usize::MAX`.
    captures: Vec<Range<usize>>,
    steps: usize,
}

fn is_in_class(class: u8, byte: u8) -> bool {
    let is_in = match class.to_ascii_lowercase() {
        b'a' => byte.is_ascii_alphabetic(),
        b'c' => byte.is_ascii_control(),
        b'd' => byte.is_ascii_digit(),
        b'l' => byte.is_ascii_lowercase(),
        b'p' => byte.is_ascii_punctuation(),
        b's' => byte.is_ascii_whitespace() || byte == 0x0b,
        b'u' => byte.is_ascii_uppercase(),
        b'w' => byte.is_ascii_alphanumeric(),
        b'x' => byte.is_ascii_hexdigit(),
        b'z' => byte == 0,
        _ => return class == byte,
    };
    is_in != class.is_ascii_uppercase()
}

/// Whether the pattern's first item accepts `byte`, and the pattern after that item.
fn first_item(pattern: &[u8], byte: u8) -> (bool, &[u8]) {
    let (mut set, is_negated) = match pattern {
        [b'%', class, rest @ ..] => return (is_in_class(*class, byte), rest),
        [b'[', b'^', set @ ..] => (set, true),
        [b'[', set @ ..] => (set, false),
        [first, rest @ ..] => return (*first == b'.' || *first == byte, rest),
        [] => return (false, pattern),
    };
    let mut is_found = false;
    loop {
        let (is_in, rest) = match set {
            [b'%', class, rest @ ..] => (is_in_class(*class, byte), rest),
            [low, b'-', high, rest @ ..] if *high != b']' => ((low..=high).contains(&&byte), rest),
            [literal, rest @ ..] => (*literal == byte, rest),
            [] => return (false, set),
        };
        (is_found, set) = (is_found || is_in, rest);
        if let [b']', rest @ ..] = set {
            return (is_found != is_negated, rest);
        }
    }
}

impl Rehearsal<'_> {
    fn count(&mut self, steps: usize) -> LuaResult<()> {
        self.steps += steps;
        if self.steps < STEPS_PER_REPORT { Ok(()) } else { spend(std::mem::take(&mut self.steps)) }
    }

    fn accepts(&mut self, item: &[u8], at: usize) -> LuaResult<bool> {
        self.count(1 + item.len() / 4)?;
        Ok(self.subject.get(at).is_some_and(|&byte| first_item(item, byte).0))
    }

    /// Where a match that begins at `at` ends.
    fn end(&mut self, mut pattern: &[u8], mut at: usize, depth: u32) -> LuaResult<Option<usize>> {
        loop {
            let rest = &self.subject[at..];
            let (taken, after) = match pattern {
                _ if depth > DEEPEST => return Ok(Some(at)),
                [] => return Ok(Some(at)),
                [b'$'] => return Ok(rest.is_empty().then_some(at)),
                [bracket @ (b'(' | b')'), after @ ..] => return self.capture(*bracket, after, at, depth),
                [b'%', b'b', open, close, after @ ..] => (self.balanced(rest, *open, *close)?, after),
                [b'%', b'f', set @ ..] => {
                    let before = at.checked_sub(1).map_or(0, |at| self.subject[at]);
                    let (is_inside, after) = first_item(set, rest.first().copied().unwrap_or(0));
                    ((is_inside && !first_item(set, before).0).then_some(0), after)
                }
                [b'%', digit @ b'1'..=b'9', after @ ..] => {
                    let earlier =
                        self.captures.get(usize::from(digit - b'1')).and_then(|it| self.subject.get(it.clone()));
                    self.count(earlier.map_or(0, <[u8]>::len) / 8)?;
                    (earlier.filter(|text| rest.starts_with(text)).map(<[u8]>::len), after)
                }
                _ => match pattern.split_at(pattern.len() - first_item(pattern, 0).1.len()) {
                    ([b'[', .., last], _) if *last != b']' => {
                        return Err(runtime_error("malformed pattern (missing ']')"));
                    }
                    (item, [mark @ (b'?' | b'*' | b'+' | b'-'), after @ ..]) => {
                        return self.repeat((item, *mark), after, at, depth);
                    }
                    (item, after) => (self.accepts(item, at)?.then_some(1), after),
                },
            };
            let Some(taken) = taken else { return Ok(None) };
            self.count(1)?;
            (at, pattern) = (at + taken, after);
        }
    }

    fn capture(&mut self, bracket: u8, after: &[u8], at: usize, depth: u32) -> LuaResult<Option<usize>> {
        let before = self.captures.clone();
        match self.captures.iter_mut().rfind(|capture| capture.end == usize::MAX) {
            Some(open) if bracket == b')' => open.end = at,
            _ => self.captures.push(at..usize::MAX),
        }
        self.count(1)?;
        let end = self.end(after, at, depth + 1);
        self.captures = before;
        end
    }

    fn balanced(&mut self, rest: &[u8], open: u8, close: u8) -> LuaResult<Option<usize>> {
        let Some(inside) = rest.strip_prefix(&[open]) else { return Ok(None) };
        let mut depth = 1;
        let last = inside.iter().position(|&byte| {
            depth += if byte == close { -1 } else { i32::from(byte == open) };
            depth == 0
        });
        self.count(last.unwrap_or(rest.len())).map(|()| last.map(|last| last + 2))
    }

    fn repeat(&mut self, (item, mark): (&[u8], u8), after: &[u8], at: usize, depth: u32) -> LuaResult<Option<usize>> {
        let (least, mut count) = (usize::from(mark == b'+'), 0);
        while mark != b'-' && (mark != b'?' || count == 0) && self.accepts(item, at + count)? {
            count += 1;
        }
        while count >= least {
            self.count(1)?;
            match self.end(after, at + count, depth + 1)? {
                None if mark == b'-' && self.accepts(item, at + count)? => count += 1,
                None if mark != b'-' && count > least => count -= 1,
                end => return Ok(end),
            }
        }
        Ok(None)
    }
}

/// Counts the first `most` matches of the second argument in the first, from the place `from`.
fn rehearse(lua: &LuaState, from: i64, most: i64, may_anchor: bool) -> LuaResult<u64> {
    let (subject, pattern) = (lua.check_string(1)?, lua.check_string(2)?);
    let anchored = pattern.strip_prefix(b"^").filter(|_| may_anchor);
    let len = subject.len() as i64;
    let mut at = (if from < 0 { from + len } else { from - 1 }).clamp(0, len) as usize;
    let (mut rehearsal, mut matches) = (Rehearsal { subject: &subject, captures: Vec::new(), steps: 0 }, 0);
    while at <= subject.len() && matches < most {
        let end = rehearsal.end(anchored.unwrap_or(&pattern), at, 0)?;
        matches += i64::from(end.is_some());
        at = if anchored.is_some() { usize::MAX } else { end.unwrap_or(0).max(at + 1) };
    }
    spend(rehearsal.steps).map(|()| matches as u64)
}

pub fn find(lua: &mut LuaState) -> Returned {
    if lua.arg(4).is_truthy() {
        spend(lua.bytes(lua.arg(1)).len().saturating_mul(lua.bytes(lua.arg(2)).len() / 64))?;
    } else {
        rehearse(lua, lua.opt_integer(3, 1)?, 1, true)?;
    }
    string::str_find(lua)
}

pub fn first_match(lua: &mut LuaState) -> Returned {
    rehearse(lua, lua.opt_integer(3, 1)?, 1, true).and_then(|_| string::str_match(lua))
}

pub fn gmatch(lua: &mut LuaState) -> Returned {
    rehearse(lua, 1, i64::MAX, false).and_then(|_| string::str_gmatch(lua))
}

pub fn gsub(lua: &mut LuaState) -> Returned {
    let (matches, replacement) = (rehearse(lua, 1, lua.opt_integer(4, i64::MAX)?, true)?, lua.arg(3));
    if matches!(replacement, Val::Function(_) | Val::Table(_)) {
        let counted = lua.function(counted_replacement, &[replacement]);
        lua.stack_set(lua.base + 2, counted);
    }
    let (template, subject_bytes) = (lua.bytes(replacement), lua.bytes(lua.arg(1)).len() as u64);
    let copies = template.iter().filter(|&&byte| byte == b'%').count() as u64;
    afford(matches * template.len() as u64 + copies * subject_bytes).and_then(|()| string::str_gsub(lua))
}

/// Stands in for a function or a table, which can give any amount for each match.
fn counted_replacement(lua: &mut LuaState) -> Returned {
    let Val::Function(own) = lua.stack_get(lua.ci().func) else { return Ok(0) };
    let text = match lua.gc.closures.get(own).and_then(|own| own.as_rust()?.upvalues.first().copied()) {
        Some(function @ Val::Function(_)) => {
            let captures = lua.args().to_vec();
            lua.call(function, &captures)?
        }
        table => lua.gettable(table.unwrap_or(Val::Nil), lua.arg(1))?,
    };
    spend(1 + lua.bytes(text).len() / 2).and_then(|()| lua.give(&[text]))
}
