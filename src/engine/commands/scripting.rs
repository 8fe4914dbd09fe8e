//! EVAL and SCRIPT. What a script may do is in `engine/scripts`.

use super::{Call, NO_KEYS, help, table};
use crate::engine::scripts::is_name;
use crate::engine::{Error, Reply};

table! {
    "eval" -3 NOSCRIPT|STALE|SKIP_MONITOR|SCRIPT|MOVABLEKEYS, NO_KEYS, eval, "script numkeys [key [key ...]] [arg [arg ...]]" "Runs a Lua script at one instant, with no other client in between.";
    "evalsha" -3 NOSCRIPT|STALE|SKIP_MONITOR|SCRIPT|MOVABLEKEYS, NO_KEYS, eval, "sha1 numkeys [key [key ...]] [arg [arg ...]]" "Runs a stored script.";
    "eval_ro" -3 READONLY|NOSCRIPT|STALE|SKIP_MONITOR|SCRIPT|MOVABLEKEYS, NO_KEYS, eval, "script numkeys [key [key ...]] [arg [arg ...]]" "Runs a script that may not write.";
    "evalsha_ro" -3 READONLY|NOSCRIPT|STALE|SKIP_MONITOR|SCRIPT|MOVABLEKEYS, NO_KEYS, eval, "sha1 numkeys [key [key ...]] [arg [arg ...]]" "Runs a stored script that may not write.";
    "script|load" 3 NOSCRIPT|STALE, NO_KEYS, load, "script" "Stores a script, and gives the name for EVALSHA.";
    "script|exists" -3 NOSCRIPT, NO_KEYS, exists, "sha1 [sha1 ...]" "Says which scripts are stored.";
    "script|flush" -2 NOSCRIPT, NO_KEYS, flush, "[ASYNC|SYNC]" "Forgets the stored scripts.";
    "script|kill" 2 NOSCRIPT|ALLOW_BUSY, NO_KEYS, |_| Err(Error::Coded("NOTBUSY No scripts in execution right now.".into())), "" "Finds no script to stop: here each one ends before the next command.";
    "script|help" 2 LOADING|STALE, NO_KEYS, help, "" "Lists these.";
}

fn eval(call: &mut Call) -> Result<Reply, Error> {
    // Unlike other commands, it is shown before what it does.
    if !call.server.clients.monitors.is_empty() {
        call.server.tell_monitors(call.client, call.db, call.command, call.request);
    }
    let (script, is_by_name) = (call.args.word()?, call.command.name.starts_with("evalsha"));
    let unknown = call.server.worded("NOSCRIPT No matching script. Please use EVAL.", "NOSCRIPT No matching script.");
    if is_by_name && !is_name(script) {
        return Err(Error::Coded(unknown.into()));
    }
    let keys = match call.args.integer()? {
        ..0 => return Err(Error::said("Number of keys can't be negative")),
        count => count.try_into().ok().and_then(|count| call.args.several(count)),
    };
    let keys = keys.ok_or_else(|| Error::said("Number of keys can't be greater than number of args"))?;
    let text = if is_by_name { call.server.scripts.get(script) } else { Some(script) };
    let text = text.ok_or_else(|| Error::Coded(unknown.into()))?.clone();
    call.server.run_script((call.client, call.db), &text, [keys, call.args.rest()], call.command.reads_only())
}

fn load(call: &mut Call) -> Result<Reply, Error> {
    call.server.store_script(call.args.word()?, true).map(Reply::bulk)
}

fn exists(call: &mut Call) -> Result<Reply, Error> {
    Ok(Reply::Array(call.args.rest().iter().map(|name| call.server.scripts.get(name).is_some().into()).collect()))
}

fn flush(call: &mut Call) -> Result<Reply, Error> {
    let _ = call.args.take("sync") || call.args.take("async");
    call.args.end().map_err(|_| Error::said("SCRIPT FLUSH only support SYNC|ASYNC option"))?;
    call.server.scripts.flush();
    Ok(Reply::OK)
}
