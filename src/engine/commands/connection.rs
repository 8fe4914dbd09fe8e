//! Commands about the connection itself.

use super::{Call, NO_KEYS, table};
use crate::engine::{Error, Reply};

table! {
    "ping" -1 FAST, NO_KEYS, ping, "[message]" "Checks that the server answers.";
    "echo" 2 LOADING|STALE|FAST, NO_KEYS, |call| Ok(Reply::Bulk(call.args.word()?.clone())), "message" "Sends a message back.";
    "select" 2 LOADING|STALE|FAST, NO_KEYS, select, "index" "Moves this connection to one of the 16 databases.";
}

fn ping(call: &mut Call) -> Result<Reply, Error> {
    match call.args.rest() {
        [] => Ok(Reply::status("PONG")),
        [message] => Ok(Reply::Bulk(message.clone())),
        _ => Err(call.wrong_arity()),
    }
}

fn select(call: &mut Call) -> Result<Reply, Error> {
    let db = call.database_argument()?;
    if let Some(client) = call.server.clients.get_mut(call.client) {
        client.db = db;
    }
    Ok(Reply::OK)
}
