//! COMMAND: the table of commands, as clients ask for it.

use super::scan::Pattern;
use super::{Call, Command, Keys, NO_KEYS, all_on, find, flag, help, identify, table};
use crate::engine::basics::limits::Limit;
use crate::engine::basics::resp3::Resp3;
use crate::engine::{Bytes, Error, Reply, Version};

table! {
    "command" -1 LOADING|STALE, NO_KEYS, info, "" "Describes every command that is built here.";
    "command|count" 2 LOADING|STALE, NO_KEYS, count, "" "Counts the commands that are built here.";
    "command|info" -2 LOADING|STALE, NO_KEYS, info, "[name [name ...]]" "Gives a command's arity, key positions and flags, such as denyoom.";
    "command|list" -2 LOADING|STALE, NO_KEYS, list, "[FILTERBY PATTERN pattern]" "Names the commands that are built here.";
    "command|getkeys" -3 LOADING|STALE, NO_KEYS, getkeys, "command [arg [arg ...]]" "Picks the keys out of a command.";
    "command|help" 2 LOADING|STALE, NO_KEYS, help, "" "Lists these.";
}

/// One pass over the table, in the meter's steps.
pub(super) const SEARCH_WORK: u64 = 200;

fn top_level_names(call: &mut Call) -> Vec<Bytes> {
    call.server.meter.count(SEARCH_WORK);
    let mut names: Vec<_> =
        all_on(call.server.version()).map(|command| command.container().unwrap_or(command.name).into()).collect();
    names.dedup();
    names
}

fn count(call: &mut Call) -> Result<Reply, Error> {
    Ok(top_level_names(call).len().into())
}

pub(super) fn names_asked(call: &mut Call) -> Vec<Bytes> {
    if call.args.is_empty() { top_level_names(call) } else { call.args.rest().to_vec() }
}

fn info(call: &mut Call) -> Result<Reply, Error> {
    let (mut replies, mut weight) = (Vec::new(), 0);
    for name in names_asked(call) {
        call.server.meter.count(SEARCH_WORK);
        let reply = describe(&name, call.server.version());
        weight += reply.weight();
        Limit::ReplyBytes.check(weight)?;
        replies.push(reply);
    }
    Ok(call.in_own_protocol(Reply::Array(replies)))
}

fn describe(name: &[u8], version: Version) -> Reply {
    let is_inside = |command: &&Command| {
        command.name.as_bytes().get(name.len()) == Some(&b'|')
            && name.eq_ignore_ascii_case(&command.name.as_bytes()[..name.len()])
    };
    let subcommands: Vec<_> =
        all_on(version).filter(is_inside).map(|command| describe(command.name.as_bytes(), version)).collect();
    let (arity, flags, Keys(first, last, step)) = match find(name).filter(|command| command.is_on(version)) {
        Some(command) => (command.arity, command.flag_names(version).map(Reply::status).collect(), command.keys),
        None if subcommands.is_empty() => return Reply::Nil,
        None => (-2, Vec::new(), NO_KEYS),
    };
    let (number, nothing) = (|number: i8| Reply::Integer(number.into()), || Reply::from(Resp3::Set(Vec::new())));
    Reply::Array(vec![
        Reply::bulk(name.to_ascii_lowercase()),
        number(arity),
        Resp3::Set(flags).into(),
        number(first),
        number(last),
        number(step),
        // ACL categories, tips and key specifications.
        nothing(),
        nothing(),
        nothing(),
        if subcommands.is_empty() { nothing() } else { Reply::Array(subcommands) },
    ])
}

fn list(call: &mut Call) -> Result<Reply, Error> {
    let glob = match call.args.rest() {
        [] => "*".into(),
        [by, kind, glob] if by.is("filterby") && kind.is("pattern") => Bytes::from(glob.to_ascii_lowercase()),
        [by, kind, _] if by.is("filterby") && kind.is("module") => return Ok(Reply::Array(Vec::new())),
        [by, kind, _] if by.is("filterby") && kind.is("aclcat") => return Err(Error::NotModelled("ACL".into())),
        _ => return Err(Error::Syntax),
    };
    let (mut pattern, mut found) = (Pattern::new(&glob), Vec::new());
    let subcommands = all_on(call.server.version())
        .filter(|command| command.container().is_some())
        .map(|command| command.name.into());
    for name in top_level_names(call).into_iter().chain(subcommands) {
        if pattern.accepts(&name, &mut call.server.meter)? {
            found.push(name);
        }
    }
    Ok(Reply::bulks(found))
}

fn getkeys(call: &mut Call) -> Result<Reply, Error> {
    let words = call.args.rest();
    let command = identify(words).map_err(|error| match error {
        Error::NotModelled(_) => error,
        _ => Error::said("Invalid command specified"),
    })?;
    if !command.is_on(call.server.version()) {
        return Err(Error::said("Invalid command specified"));
    }
    let is_counted = command.has(flag::MOVABLEKEYS);
    if command.keys == NO_KEYS && !is_counted {
        Err(Error::said("The command has no key arguments"))
    } else if !command.accepts(words.len()) {
        Err(Error::said("Invalid number of arguments specified for command"))
    } else if is_counted && command.counted_keys(words).is_none() && !command.has(flag::SCRIPT) {
        Err(Error::said("Invalid arguments specified for command"))
    } else {
        Ok(Reply::bulks(command.keys(words).cloned()))
    }
}
