//! COMMAND DOCS, from which redis-cli makes its hints. It is the table's own hints, read as a tree.

use super::{Call, Command, GROUPS, NO_KEYS, table};
use crate::engine::basics::limits::Limit;
use crate::engine::basics::resp3::Resp3;
use crate::engine::{Error, Reply, Version};

table! {
    "command|docs" -2 LOADING|STALE, NO_KEYS, docs, "[name [name ...]]" "Gives a command's summary and arguments.";
}

type Fields = Vec<(&'static str, Reply)>;

fn map(fields: Fields) -> Reply {
    Resp3::Map(fields.into_iter().flat_map(|(name, value)| [Reply::bulk(name), value]).collect()).into()
}

fn docs(call: &mut Call) -> Result<Reply, Error> {
    let (mut found, mut weight) = (Vec::new(), 0);
    for name in super::introspection::names_asked(call) {
        call.server.meter.count(super::introspection::SEARCH_WORK * 2);
        found.extend(document(&name, call.server.version()));
        weight += found.last().map_or(0, |(_, reply)| reply.weight());
        Limit::ReplyBytes.check(weight)?;
    }
    Ok(call.in_own_protocol(map(found)))
}

fn document(name: &[u8], version: Version) -> Option<(&'static str, Reply)> {
    let is_named = |other: &str| name.eq_ignore_ascii_case(other.as_bytes());
    let grouped =
        GROUPS.iter().flat_map(|&(group, tables)| tables.iter().copied().flatten().map(move |it| (group, it)));
    let commands = || grouped.clone().filter(|(_, command)| command.is_on(version));
    let is_inside = |(_, command): &(_, &Command)| command.container().is_some_and(is_named);
    let own = commands().find(|(_, command)| is_named(command.name));
    let (group, first) = own.or_else(|| commands().find(is_inside))?;
    let summary = if own.is_some() { first.summary } else { "Has subcommands." };
    // redis-cli sorts its help by Redis's own groups.
    let group = match group {
        "expiry" => "generic",
        "replication" => "server",
        "blocking" if first.name.starts_with("bz") => "sorted-set",
        "blocking" => "list",
        own => own,
    };
    let mut fields = vec![("summary", Reply::bulk(summary)), ("group", Reply::bulk(group))];
    if own.is_some() && !first.hint.is_empty() {
        fields.push(("arguments", Reply::Array(sequence(first.hint).into_iter().map(map).collect())));
    }
    let inner: Fields =
        commands().filter(is_inside).filter_map(|(_, it)| document(it.name.as_bytes(), version)).collect();
    fields.extend((!inner.is_empty()).then(|| ("subcommands", map(inner))));
    Some((first.container().filter(|_| own.is_none()).unwrap_or(first.name), map(fields)))
}

/// Splits at each `separator` that is outside all brackets.
fn split(text: &str, separator: char) -> Vec<&str> {
    let mut depth = 0;
    let is_boundary = |letter: char| {
        depth += i32::from(letter == '[') - i32::from(letter == ']');
        depth == 0 && letter == separator
    };
    text.split(is_boundary).collect()
}

fn is_keyword(word: &str) -> bool {
    !word.contains(|letter: char| letter.is_ascii_lowercase() || letter == ' ')
}

fn leaf(word: &'static str) -> Fields {
    let mut fields = vec![("name", Reply::bulk(word.to_ascii_lowercase()))];
    match word {
        _ if is_keyword(word) => fields.extend([("type", Reply::bulk("pure-token")), ("token", Reply::bulk(word))]),
        "key" => fields.push(("type", Reply::bulk("key"))),
        _ => fields.push(("type", Reply::bulk("string"))),
    }
    fields
}

fn group(kind: &'static str, mut members: Vec<Fields>) -> Fields {
    if members.len() == 1 {
        return members.remove(0);
    }
    let arguments = Reply::Array(members.into_iter().map(map).collect());
    vec![("name", Reply::bulk(kind)), ("type", Reply::bulk(kind)), ("arguments", arguments)]
}

fn flagged(mut fields: Fields, flag: &'static str) -> Fields {
    let earlier = fields.pop_if(|(name, _)| *name == "flags");
    let flags = earlier.iter().flat_map(|(_, flags)| flags.items().to_vec()).chain([Reply::status(flag)]);
    fields.push(("flags", Resp3::Set(flags.collect()).into()));
    fields
}

/// In `[EX seconds|PX milliseconds]` a bar parts whole phrases, and in `[TYPE NORMAL|PUBSUB]` only two keywords.
fn choice(text: &'static str) -> Fields {
    let is_of_phrases = split(text, ' ').iter().any(|word| split(word, '|').len() > 1 && !is_keyword(word));
    let phrases = if is_of_phrases { split(text, '|') } else { vec![text] };
    group("oneof", phrases.into_iter().map(|phrase| group("block", sequence(phrase))).collect())
}

fn sequence(text: &'static str) -> Vec<Fields> {
    let mut arguments = Vec::new();
    for word in split(text, ' ') {
        let inner = word.strip_prefix('[').and_then(|word| word.strip_suffix(']'));
        let argument = match inner.map(|inner| (inner, inner.strip_suffix(" ..."))) {
            Some((_, Some(again))) => {
                let repeated = arguments.split_off(arguments.len().saturating_sub(split(again, ' ').len()));
                flagged(group("block", repeated), "multiple")
            }
            Some((inner, None)) => flagged(choice(inner), "optional"),
            None => group("oneof", word.split('|').map(leaf).collect()),
        };
        arguments.push(argument);
    }
    arguments
}
