//! The table `cjson`. It passes any bytes through, reads C's numbers too, and words its errors as Redis's does.

use super::budget::spend;
use super::values::{NULL, Returned, Values};
use crate::engine::basics::number::Floats;
use rilua::vm::state::LuaState;
use rilua::{LuaError, LuaResult, Val, runtime_error};

const DEEPEST: usize = 1000;
/// A table with holes is still a list if it is this short, or at least half full.
const SPARSE_SAFE_LEN: f64 = 10.0;
const VALUE_STEPS: usize = 8;
const NUMBER_MAX_BYTES: usize = 400;
/// Each byte, and the letter that follows the backslash.
const ESCAPES: [(u8, u8); 8] =
    [(b'"', b'"'), (b'\\', b'\\'), (b'/', b'/'), (8, b'b'), (12, b'f'), (b'\n', b'n'), (b'\r', b'r'), (b'\t', b't')];

pub fn setting(_: &mut LuaState) -> Returned {
    Err(runtime_error("changing cjson's settings is real Redis, but not modelled here"))
}

fn only_argument(lua: &LuaState) -> LuaResult<Val> {
    if let [value] = *lua.args() { Ok(value) } else { Err(lua.arg_error(1, "expected 1 argument")) }
}

pub fn encode(lua: &mut LuaState) -> Returned {
    let mut out = Vec::new();
    write(lua, only_argument(lua)?, 1, &mut out)?;
    lua.give_text(&out)
}

fn cannot_write(value: Val, reason: &str) -> LuaError {
    runtime_error(format!("Cannot serialise {}: {reason}", value.type_name()))
}

fn write(lua: &LuaState, value: Val, depth: usize, out: &mut Vec<u8>) -> LuaResult<()> {
    spend(VALUE_STEPS + lua.bytes(value).len() / 2)?;
    match value {
        Val::Nil | Val::LightUserdata(_) => out.extend(b"null"),
        Val::Num(number) if !number.is_finite() => return Err(cannot_write(value, "must not be NaN or Inf")),
        Val::Num(_) | Val::Bool(_) => out.extend(value.to_string().bytes()),
        Val::Str(_) => write_text(lua.bytes(value), out),
        Val::Table(_) if depth > DEEPEST => {
            return Err(runtime_error(format!("Cannot serialise, excessive nesting ({depth})")));
        }
        Val::Table(_) => write_table(lua, value, depth, out)?,
        _ => return Err(cannot_write(value, "type not supported")),
    }
    Ok(())
}

#[inline(never)]
fn write_text(text: &[u8], out: &mut Vec<u8>) {
    out.push(b'"');
    for &byte in text {
        match ESCAPES.iter().find(|(escaped, _)| *escaped == byte) {
            Some(&(_, letter)) => out.extend([b'\\', letter]),
            None if byte.is_ascii_control() => out.extend(format!("\\u{byte:04x}").bytes()),
            None => out.push(byte),
        }
    }
    out.push(b'"');
}

fn write_table(lua: &LuaState, table: Val, depth: usize, out: &mut Vec<u8>) -> LuaResult<()> {
    let entries = lua.entries(table);
    let index = |key: Val| key.as_number().filter(|index| *index >= 1.0 && index.fract() == 0.0);
    let len = entries.iter().try_fold(0.0, |len: f64, &(key, _)| Some(len.max(index(key)?))).unwrap_or(0.0);
    if len > SPARSE_SAFE_LEN.max(2.0 * entries.len() as f64) {
        return Err(cannot_write(table, "excessively sparse array"));
    }
    let (brackets, count) = if len > 0.0 { (b"[]", len as usize) } else { (b"{}", entries.len()) };
    out.push(brackets[0]);
    for place in 0..count {
        out.extend((place > 0).then_some(b','));
        let value = match entries.get(place).filter(|_| len == 0.0) {
            Some(&(key, value)) => write_key(lua, key, out).map(|()| value)?,
            None => lua.item(table, place as i64 + 1),
        };
        write(lua, value, depth + 1, out)?;
    }
    out.push(brackets[1]);
    Ok(())
}

#[inline(never)]
fn write_key(lua: &LuaState, key: Val, out: &mut Vec<u8>) -> LuaResult<()> {
    match key {
        Val::Num(_) => write_text(key.to_string().as_bytes(), out),
        Val::Str(_) => write(lua, key, 0, out)?,
        _ => return Err(cannot_write(key, "table key must be a number or string")),
    }
    out.push(b':');
    Ok(())
}

pub fn decode(lua: &mut LuaState) -> Returned {
    let text = only_argument(lua).and_then(|_| lua.check_string(1))?;
    if text.len() >= 2 && text[..2].contains(&0) {
        return Err(runtime_error("JSON parser does not support UTF-16 or UTF-32"));
    }
    let mut reader = Reader { text: &text, at: 0, token_at: 0 };
    let first = reader.token(lua)?;
    let value = reader.value(lua, first, 1)?;
    reader.expect(lua, "the end", &[END])?;
    lua.give(&[value])
}

/// A value, or else its name in an error message.
type Token = Result<Val, &'static str>;

const END: &str = "T_END";
const COMMA: &str = "T_COMMA";
const COLON: &str = "T_COLON";
const OBJECT: [&str; 2] = ["T_OBJ_BEGIN", "T_OBJ_END"];
const ARRAY: [&str; 2] = ["T_ARR_BEGIN", "T_ARR_END"];

struct Reader<'a> {
    text: &'a [u8],
    at: usize,
    token_at: usize,
}

impl Reader<'_> {
    #[inline(never)]
    fn unexpected(&self, wanted: &str, found: Token) -> LuaError {
        let found = match found {
            Ok(Val::Str(_)) => "T_STRING",
            Ok(Val::Num(_)) => "T_NUMBER",
            Ok(Val::Bool(_)) => "T_BOOLEAN",
            Ok(_) => "T_NULL",
            Err(name) => name,
        };
        runtime_error(format!("Expected {wanted} but found {found} at character {}", self.token_at + 1))
    }

    /// Returns whether it was the first of those allowed.
    fn expect(&mut self, lua: &mut LuaState, wanted: &str, allowed: &[&str]) -> LuaResult<bool> {
        match self.token(lua)? {
            Err(name) if allowed.contains(&name) => Ok(name == allowed[0]),
            other => Err(self.unexpected(wanted, other)),
        }
    }

    fn value(&mut self, lua: &mut LuaState, token: Token, depth: usize) -> LuaResult<Val> {
        let is_object = match token {
            Ok(value) => return Ok(value),
            Err(name) if name == OBJECT[0] || name == ARRAY[0] => name == OBJECT[0],
            Err(_) => return Err(self.unexpected("value", token)),
        };
        if depth > DEEPEST {
            return Err(runtime_error(format!(
                "Found too many nested data structures ({depth}) at character {}",
                self.at
            )));
        }
        let (end, wanted) =
            if is_object { (OBJECT[1], "comma or object end") } else { (ARRAY[1], "comma or array end") };
        let (mut entries, mut token) = (Vec::new(), self.token(lua)?);
        while token != Err(end) || !entries.is_empty() {
            let key = match token {
                _ if !is_object => Val::Num((entries.len() + 1) as f64),
                Ok(key @ Val::Str(_)) => {
                    self.expect(lua, "colon", &[COLON])?;
                    token = self.token(lua)?;
                    key
                }
                _ => return Err(self.unexpected("object key string", token)),
            };
            entries.push((key, self.value(lua, token, depth + 1)?));
            if self.expect(lua, wanted, &[end, COMMA])? {
                break;
            }
            token = self.token(lua)?;
        }
        lua.table(&entries)
    }

    #[inline(never)]
    fn token(&mut self, lua: &mut LuaState) -> LuaResult<Token> {
        spend(VALUE_STEPS)?;
        self.at += self.text[self.at..].iter().take_while(|byte| b" \t\r\n".contains(byte)).count();
        self.token_at = self.at;
        let rest = &self.text[self.at..];
        let begins =
            |word: &str| rest.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word.as_bytes()));
        let (len, token) = match rest {
            [] | [0, ..] => (0, Err(END)),
            [b'"', ..] => return Ok(self.string().map(|text| lua.text(&text))),
            [b'{', ..] => (1, Err(OBJECT[0])),
            [b'}', ..] => (1, Err(OBJECT[1])),
            [b'[', ..] => (1, Err(ARRAY[0])),
            [b']', ..] => (1, Err(ARRAY[1])),
            [b',', ..] => (1, Err(COMMA)),
            [b':', ..] => (1, Err(COLON)),
            _ if rest.starts_with(b"true") => (4, Ok(Val::Bool(true))),
            _ if rest.starts_with(b"false") => (5, Ok(Val::Bool(false))),
            _ if rest.starts_with(b"null") => (4, Ok(NULL)),
            [first, ..] if b"+-0123456789".contains(first) || begins("inf") || begins("nan") => number(rest),
            _ => (0, Err("invalid token")),
        };
        self.at += len;
        Ok(token)
    }

    fn string(&mut self) -> Result<Vec<u8>, &'static str> {
        let (mut out, start) = (Vec::new(), self.at);
        self.at += 1;
        loop {
            self.token_at = self.at;
            self.at += match &self.text[self.at..] {
                [] | [0, ..] => return Err("unexpected end of string"),
                [b'"', ..] => break,
                rest @ [b'\\', b'u', ..] => {
                    let letter = char::decode_utf16(rest.chunks(6).map_while(code_unit)).next().and_then(Result::ok);
                    let letter = letter.ok_or("invalid unicode escape code")?;
                    out.extend(letter.to_string().bytes());
                    6 * letter.len_utf16()
                }
                [b'\\', rest @ ..] => {
                    let escape = ESCAPES.iter().find(|(_, letter)| rest.first() == Some(letter));
                    out.push(escape.ok_or("invalid escape code")?.0);
                    2
                }
                [byte, ..] => {
                    out.push(*byte);
                    1
                }
            };
        }
        (self.token_at, self.at) = (start, self.at + 1);
        Ok(out)
    }
}

fn code_unit(escape: &[u8]) -> Option<u16> {
    let digits = escape.strip_prefix(b"\\u").filter(|digits| digits.len() == 4)?;
    digits.iter().try_fold(0, |unit, &digit| Some(unit << 4 | char::from(digit).to_digit(16)? as u16))
}

/// As much as makes a number in C.
fn number(text: &[u8]) -> (usize, Token) {
    let is_part = |byte: &&u8| byte.is_ascii_alphanumeric() || b"+-.".contains(byte);
    let read = |len: usize| {
        let plain = str::from_utf8(&text[..len]).ok()?.parse().ok();
        plain.or_else(|| Floats::C.parse_bound(&text[..len])).map(|number| (len, Ok(Val::Num(number))))
    };
    let longest = text.iter().take(NUMBER_MAX_BYTES).take_while(is_part).count();
    (1..=longest).rev().find_map(read).unwrap_or((0, Err("invalid number")))
}
