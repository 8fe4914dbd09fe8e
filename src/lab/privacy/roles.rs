//! Which words of a command are data. The command table's key positions and hints say so.

use crate::engine::Bytes;
use crate::engine::basics::number::{Floats, parse_integer};
use crate::engine::commands::{self, Command, flag};
use std::ops::Range;

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// It steers the command, as an option, a TTL, a count or a score does.
    Control,
    /// Of a key or a channel.
    Name,
    /// A glob over names.
    Pattern,
    Value,
    /// One end of a range of members: `[` or `(`, and then a value.
    Bound,
    /// Of a client.
    Address,
    /// A Lua script, and the SHA-1 that names one.
    Script,
    ScriptName,
}

/// One role for each word. A word that is not known to steer the command is taken for a value.
pub fn roles(words: &[Bytes]) -> Vec<Role> {
    if words.first().is_some_and(|name| name.is("lab")) {
        return lab_roles(words);
    }
    redis_roles(words)
}

fn redis_roles(words: &[Bytes]) -> Vec<Role> {
    let Ok(command) = commands::identify(words) else {
        return (0..words.len()).map(|at| if at == 0 { Role::Control } else { Role::Value }).collect();
    };
    let name_words = 1 + usize::from(command.is_subcommand);
    let mut roles = vec![Role::Control; name_words];
    let arguments = &words[name_words..];
    let is_about_server =
        command.has(flag::ADMIN) || matches!(command.name, "info" | "hello" | "auth" | "command|info");
    roles.extend(arguments.iter().zip(hinted_names(command, arguments)).enumerate().map(|(at, (word, hinted))| {
        let follows = |option| at > 0 && arguments[at - 1].is(option);
        match hinted {
            _ if command.name == "debug" && follows("object") => Role::Name,
            _ if is_about_server => Role::Control,
            _ if at == 0 && command.hint.starts_with("script") => Role::Script,
            _ if command.hint.starts_with("sha1") && (at == 0 || command.is_subcommand) => Role::ScriptName,
            _ if at == 1 && command.has(flag::SCRIPT) => Role::Control,
            // A script's arguments have no names. A number may be a TTL or a limit, but a long one may be an id.
            _ if command.has(flag::SCRIPT) && is_number(word) && !may_be_id(word) => Role::Control,
            _ if command.has(flag::SCRIPT) => Role::Value,
            "key" | "channel" => Role::Name,
            "pattern" => Role::Pattern,
            "value" | "element" | "member" | "field" | "pivot" | "message" | "name" => Role::Value,
            _ if ["ifeq", "ifne", "ifdeq", "ifdne"].into_iter().any(follows) => Role::Value,
            _ if follows("match") => Role::Pattern,
            _ if follows("type") || is_number(word) || is_option(command, word) => Role::Control,
            _ if word.starts_with(b"[") || word.starts_with(b"(") => Role::Bound,
            _ => Role::Value,
        }
    }));
    // `keys` gives the words themselves, in order, so their addresses tell their places.
    let mut keys = command.keys(words).peekable();
    for (word, role) in words.iter().zip(&mut roles) {
        if keys.next_if(|key| std::ptr::eq(*key, word)).is_some() {
            *role = Role::Name;
        }
    }
    roles
}

/// What the hint calls each argument, or "" where only the argument itself can tell.
fn hinted_names(command: &Command, arguments: &[Bytes]) -> impl Iterator<Item = &'static str> {
    let hint = command.hint;
    let (required, optional) = hint.split_once('[').unwrap_or((hint, ""));
    let mut names: Vec<&str> = required.split_whitespace().collect();
    if command.name == "zadd" {
        names.extend(arguments.iter().skip(1).take_while(|word| is_option(command, word)).map(|_| ""));
    } else if let Some(data) = counted_data(command, arguments) {
        names = (0..data.end.min(arguments.len())).map(|at| if data.contains(&at) { "value" } else { "" }).collect();
    } else if command.has(flag::MOVABLEKEYS) {
        names.clear();
    }
    let repeated = match optional.strip_suffix(']').map(|rest| rest.trim_end_matches(']')) {
        Some(rest) if rest.ends_with("...") && !command.has(flag::MOVABLEKEYS | flag::FIELD_TTL) => {
            rest.rsplit('[').next()
        }
        Some("pattern" | "message") => Some(optional.trim_end_matches(']')),
        _ => None,
    };
    let repeated = repeated.unwrap_or_default().split_whitespace().filter(|&name| name != "...");
    names.into_iter().chain(repeated.cycle()).chain(std::iter::repeat(""))
}

/// The places of the fields and values, or of the keys and values, that a count announces.
fn counted_data(command: &Command, arguments: &[Bytes]) -> Option<Range<usize>> {
    let count_at = match command.name {
        "msetex" => 0,
        _ if command.has(flag::FIELD_TTL) => 2 + arguments.iter().skip(1).position(|word| word.is("fields"))?,
        _ => return None,
    };
    let count = usize::try_from(parse_integer(arguments.get(count_at)?)?).ok()?;
    let words = count.saturating_mul(if command.name.ends_with("setex") { 2 } else { 1 });
    Some(count_at + 1..words.saturating_add(count_at + 1))
}

/// TTLs and limits are small or round.
fn may_be_id(number: &[u8]) -> bool {
    number.iter().rev().skip_while(|&&digit| digit == b'0').filter(|digit| digit.is_ascii_digit()).count() > 3
}

fn is_number(word: &[u8]) -> bool {
    let number = word.strip_prefix(b"(").unwrap_or(word);
    matches!(word, b"-" | b"+") || Floats::C.parse_bound(number).is_some()
}

fn is_option(command: &Command, word: &Bytes) -> bool {
    let mut hinted = command.hint.split([' ', '[', ']', '|']);
    hinted.any(|name| name.starts_with(|ch: char| ch.is_ascii_uppercase()) && word.is(name))
}

fn lab_roles(words: &[Bytes]) -> Vec<Role> {
    let is = |name| words.get(1).is_some_and(|command| command.is(name));
    let command_at = words.iter().skip(3).position(|word| is("each") && word.is("do")).map_or(words.len(), |at| at + 4);
    let role = |at: usize| match at {
        0 | 1 => Role::Control,
        2 if is("client") || is("stall") => Role::Address,
        2 if is("each") => Role::Pattern,
        _ if is("why") || is("mget") || words[at - 1].is("prefix") || words[at - 1].is("into") => Role::Name,
        _ if is("subscriber") && words[at - 1].is("pattern") => Role::Pattern,
        _ => Role::Control,
    };
    (0..command_at).map(role).chain(redis_roles(&words[command_at..])).collect()
}
