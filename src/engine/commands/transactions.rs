//! MULTI, EXEC and WATCH. The queueing itself is one of dispatch's gates.

use super::{ALL_KEYS, Call, NO_KEYS, table};
use crate::engine::basics::limits::Limit;
use crate::engine::clients::transaction::Transaction;
use crate::engine::clients::unsent::Unsent;
use crate::engine::dispatch::COMMAND_WORK;
use crate::engine::{Error, Reply};

table! {
    "multi" 1 NOSCRIPT|LOADING|STALE|FAST|ALLOW_BUSY, NO_KEYS, multi, "" "Starts queueing commands for EXEC.";
    "exec" 1 NOSCRIPT|LOADING|STALE|SKIP_SLOWLOG, NO_KEYS, exec, "" "Runs the queue at one instant, with no eviction in between.";
    "discard" 1 NOSCRIPT|LOADING|STALE|FAST|ALLOW_BUSY, NO_KEYS, discard, "" "Drops the queue.";
    "watch" -2 NOSCRIPT|LOADING|STALE|FAST|ALLOW_BUSY, ALL_KEYS, watch, "key [key ...]" "Makes the next EXEC do nothing if one of these keys changes, dies or is evicted.";
    "unwatch" 1 NOSCRIPT|LOADING|STALE|FAST|ALLOW_BUSY, NO_KEYS, unwatch, "" "Forgets the watched keys.";
}

fn multi(call: &mut Call) -> Result<Reply, Error> {
    let client = call.sender()?;
    if client.is_in_transaction() {
        return Err(Error::said("MULTI calls can not be nested"));
    }
    client.transaction = Some(Transaction::default());
    Ok(Reply::OK)
}

fn end(call: &mut Call) -> Result<Transaction, Error> {
    let ended = if call.sender()?.is_in_transaction() { call.server.end_transaction(call.client) } else { None };
    ended.ok_or_else(|| Error::Said(format!("{} without MULTI", call.command.title())))
}

fn discard(call: &mut Call) -> Result<Reply, Error> {
    end(call).map(|_| Reply::OK)
}

fn exec(call: &mut Call) -> Result<Reply, Error> {
    let is_watch_broken = call.sender()?.is_in_transaction() && call.server.is_watch_broken(call.client);
    let Transaction { queue, is_spoiled, .. } = end(call)?;
    if is_spoiled {
        return Err(Error::Coded("EXECABORT Transaction discarded because of previous errors.".into()));
    }
    if is_watch_broken {
        return Ok(Reply::NilArray);
    }
    let client = call.sender()?;
    (client.executing, client.unsent) = (Some(queue.len()), Unsent::for_queue(&queue));
    let (server, mut db) = (&mut *call.server, call.db);
    let work_at_start = server.work();
    // Every command keeps room for a short reply, and one that needs more than is left gives the limit's error.
    let short = Reply::Nil.weight();
    let mut spare_bytes = Limit::ReplyBytes.max() - short * (queue.len() as u64 + 1);
    let mut replies = Vec::with_capacity(queue.len());
    server.hold_stream(true);
    server.clients.exec_first_change = Some(server.journal.len());
    for (command, args) in queue {
        db = server.clients.get(call.client).map_or(db, |client| client.db);
        server.meter.count(COMMAND_WORK);
        let result = match Limit::CommandWork.check(server.work() - work_at_start) {
            Err(limit) => Err(limit.into()),
            Ok(()) if command.name == "monitor" => Err(Error::said("MONITOR isn't allowed for DENY BLOCKING client")),
            Ok(()) => server.run(call.client, db, command, &args),
        };
        let result = result.and_then(|reply| {
            spare_bytes = spare_bytes.checked_sub(reply.weight() - short).ok_or(Limit::ReplyBytes)?;
            Ok(reply)
        });
        server.stats.error_replies += u64::from(result.is_err());
        let reply = result.unwrap_or_else(Reply::from);
        server.add_unsent(call.client, db, command, &args, &reply);
        replies.push(reply);
    }
    server.hold_stream(false);
    server.clients.exec_first_change = None;
    if let Some(client) = server.clients.get_mut(call.client) {
        (client.executing, client.unsent) = (None, None);
    }
    Ok(Reply::Array(replies))
}

fn watch(call: &mut Call) -> Result<Reply, Error> {
    if call.sender()?.is_in_transaction() {
        return Err(Error::said("WATCH inside MULTI is not allowed"));
    }
    Limit::Watches.check(call.server.clients.watches.len() + call.args.len() as u64)?;
    for key in call.args.rest() {
        call.server.watch(call.client, call.db, key);
    }
    Ok(Reply::OK)
}

fn unwatch(call: &mut Call) -> Result<Reply, Error> {
    call.server.unwatch(call.client);
    Ok(Reply::OK)
}
