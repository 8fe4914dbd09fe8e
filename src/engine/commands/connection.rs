//! Commands about the connection itself.

use super::client::printable_name;
use super::{Call, NO_KEYS, table};
use crate::engine::basics::error::echo;
use crate::engine::clients::{Client, closed};
use crate::engine::{Bytes, Error, Reply};

table! {
    "ping" -1 FAST, NO_KEYS, ping, "[message]" "Checks that the server answers.";
    "echo" 2 LOADING|STALE|FAST, NO_KEYS, |call| Ok(Reply::Bulk(call.args.word()?.clone())), "message" "Sends a message back.";
    "select" 2 LOADING|STALE|FAST, NO_KEYS, select, "index" "Moves this connection to one of the 16 databases.";
    "hello" -1 NOSCRIPT|LOADING|STALE|FAST|NO_AUTH|ALLOW_BUSY, NO_KEYS, hello, "[protover [AUTH username password] [SETNAME name]]" "Greets the server, and chooses protocol 2 or 3.";
    "auth" -2 NOSCRIPT|LOADING|STALE|FAST|NO_AUTH|ALLOW_BUSY, NO_KEYS, auth, "[username] password" "Logs in. The only user is default, who needs no password.";
    "reset" 1 NOSCRIPT|LOADING|STALE|FAST|NO_AUTH|ALLOW_BUSY, NO_KEYS, reset, "" "Makes this connection as good as new.";
    "quit" -1 NOSCRIPT|LOADING|STALE|FAST|NO_AUTH|ALLOW_BUSY, NO_KEYS, quit, "" "Closes this connection.";
    "monitor" 1 ADMIN|NOSCRIPT|LOADING|STALE, NO_KEYS, monitor, "" "Shows the commands that the server runs, except admin commands, until RESET.";
}

impl Call<'_> {
    pub(super) fn sender(&mut self) -> Result<&mut Client, Error> {
        self.server.clients.get_mut(self.client).ok_or_else(closed)
    }
}

fn ping(call: &mut Call) -> Result<Reply, Error> {
    let as_message = call.sender().is_ok_and(|client| client.is_subscribed() && !client.tells_messages_apart());
    match call.args.rest() {
        [_, _, ..] => Err(call.wrong_arity()),
        message if as_message => Ok(Reply::bulks(["pong".into(), message.first().cloned().unwrap_or_default()])),
        [] => Ok(Reply::status("PONG")),
        [message] => Ok(Reply::Bulk(message.clone())),
    }
}

fn select(call: &mut Call) -> Result<Reply, Error> {
    let number = call.args.database_number()?;
    if number != 0 {
        call.server.refuse_in_cluster("SELECT")?;
    }
    let db = call.database(number)?;
    call.sender()?.db = db;
    Ok(Reply::OK)
}

fn hello(call: &mut Call) -> Result<Reply, Error> {
    let protocol = match (!call.args.is_empty()).then(|| call.args.integer()) {
        None => 2 + i64::from(call.sender()?.speaks_resp3),
        Some(Ok(protocol @ (2 | 3))) => protocol,
        Some(Ok(_)) => return Err(Error::Coded("NOPROTO unsupported protocol version".into())),
        Some(Err(_)) => return Err(Error::said("Protocol version is not an integer or out of range")),
    };
    let (mut user, mut name) = (None, None);
    while let Some(option) = call.args.optional() {
        if option.is("auth") && call.args.len() >= 2 {
            user = call.args.optional();
            call.args.word()?;
        } else if option.is("setname") && !call.args.is_empty() {
            name = Some(printable_name("Client names", call.args.word()?)?);
        } else {
            return Err(Error::Said(format!("Syntax error in HELLO option '{}'", echo(option, usize::MAX))));
        }
    }
    user.map(log_in).transpose()?;
    if let Some(name) = name {
        call.sender()?.name = name;
    }
    call.sender()?.speaks_resp3 = protocol == 3;
    let fields = [
        ("server", Reply::bulk(call.server.version().product())),
        ("version", Reply::bulk(call.server.version().release())),
        ("proto", Reply::Integer(protocol)),
        ("id", Reply::Integer(call.client.into())),
        ("mode", Reply::bulk(if call.server.role.is_in_cluster { "cluster" } else { "standalone" })),
        ("role", Reply::bulk(if call.server.role.is_replica() { "replica" } else { "master" })),
        ("modules", Reply::Array(Vec::new())),
    ];
    Ok(Reply::Array(fields.into_iter().flat_map(|(name, value)| [Reply::bulk(name), value]).collect()))
}

fn auth(call: &mut Call) -> Result<Reply, Error> {
    match call.args.rest() {
        [_] => Err(Error::said(
            "AUTH <password> called without any password configured for the default user. Are you sure your \
             configuration is correct?",
        )),
        [user, _] => log_in(user),
        _ => Err(Error::Syntax),
    }
}

fn log_in(user: &Bytes) -> Result<Reply, Error> {
    match &**user {
        b"default" => Ok(Reply::OK),
        _ => Err(Error::Coded("WRONGPASS invalid username-password pair or user is disabled.".into())),
    }
}

fn reset(call: &mut Call) -> Result<Reply, Error> {
    call.server.reset_client(call.client);
    Ok(Reply::status("RESET"))
}

fn quit(call: &mut Call) -> Result<Reply, Error> {
    call.server.disconnect(call.client);
    Ok(Reply::OK)
}

fn monitor(call: &mut Call) -> Result<Reply, Error> {
    if !std::mem::replace(&mut call.sender()?.is_monitor, true) {
        call.server.clients.monitors.push(call.client);
    }
    Ok(Reply::OK)
}
