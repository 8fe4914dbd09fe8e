//! CLIENT: pausing, silencing, waking and closing connections.

use super::blocking::end_of_wait_us;
use super::client::is_of_type;
use super::{Call, NO_KEYS, bad_subcommand, table};
use crate::engine::basics::error::echo;
use crate::engine::basics::number::parse_integer;
use crate::engine::clients::pause::Pause;
use crate::engine::clients::{Client, ClientId, Replies, address};
use crate::engine::replication::role::PORT;
use crate::engine::version::Dialect;
use crate::engine::{Bytes, Error, Reply};

table! {
    "client|pause" -3 ADMIN|NOSCRIPT|LOADING|STALE, NO_KEYS, pause, "milliseconds [WRITE|ALL]" "Makes commands wait. Meanwhile no key is deleted by expiry or eviction.";
    "client|unpause" 2 ADMIN|NOSCRIPT|LOADING|STALE, NO_KEYS, unpause, "" "Ends a pause early.";
    "client|reply" 3 NOSCRIPT|LOADING|STALE, NO_KEYS, reply, "ON|OFF|SKIP" "Switches this connection's replies off, or only the next one.";
    "client|kill" -3 ADMIN|NOSCRIPT|LOADING|STALE, NO_KEYS, kill, "[ID id] [TYPE NORMAL|PUBSUB] [ADDR address] [SKIPME YES|NO]" "Closes the connections that match.";
    "client|unblock" -3 ADMIN|NOSCRIPT|LOADING|STALE, NO_KEYS, unblock, "id [TIMEOUT|ERROR]" "Ends another connection's wait in BLPOP or its like.";
}

/// The word that may follow the first argument. Valkey takes several for none.
fn mode<'a>(call: &Call<'a>) -> Result<Option<&'a Bytes>, Error> {
    match &call.request[3..] {
        [mode] => Ok(Some(mode)),
        [_, _, ..] if call.server.version().dialect() == Dialect::Redis => {
            Err(bad_subcommand("client", &call.request[1]))
        }
        _ => Ok(None),
    }
}

fn pause(call: &mut Call) -> Result<Reply, Error> {
    let holds_reads = match mode(call)? {
        Some(mode) if mode.is("write") => false,
        Some(mode) if !mode.is("all") => return Err(Error::said("CLIENT PAUSE mode must be WRITE or ALL")),
        _ => true,
    };
    let ms = call.args.integer().map_err(|_| Error::said("timeout is not an integer or out of range"))?;
    let until_us = end_of_wait_us(call, ms)?;
    if ms > 0 || call.server.pause().is_some() {
        call.server.begin_pause(Pause { until_us, holds_reads });
    }
    Ok(Reply::OK)
}

fn unpause(call: &mut Call) -> Result<Reply, Error> {
    call.server.end_pause();
    Ok(Reply::OK)
}

fn reply(call: &mut Call) -> Result<Reply, Error> {
    let (word, client) = (call.args.word()?, call.sender()?);
    client.replies = match (&word.to_ascii_lowercase()[..], client.replies) {
        (b"on", _) => Replies::On,
        (b"off", _) | (b"skip", Replies::Off) => Replies::Off,
        (b"skip", _) => Replies::SkipNext,
        _ => return Err(Error::Syntax),
    };
    Ok(Reply::OK)
}

fn unblock(call: &mut Call) -> Result<Reply, Error> {
    let reply = match mode(call)? {
        Some(mode) if mode.is("error") => Error::Coded("UNBLOCKED client unblocked via CLIENT UNBLOCK".into()).into(),
        Some(mode) if !mode.is("timeout") => {
            return Err(Error::said("CLIENT UNBLOCK reason should be TIMEOUT or ERROR"));
        }
        _ => Reply::NilArray,
    };
    let id = ClientId::try_from(call.args.integer()?);
    Ok(id.is_ok_and(|id| call.server.give_up_waiting(id, reply)).into())
}

fn kill(call: &mut Call) -> Result<Reply, Error> {
    let (words, now_us) = (call.args.rest(), call.server.now_us);
    // A stream of traffic stands for a whole application, which would only connect again.
    let mut doomed: Vec<&Client> = call.server.clients.all().iter().filter(|client| !client.is_stream).collect();
    let (is_old_form, mut spares_sender) = (words.len() == 1, words.len() > 1);
    let positive = |word: &Bytes| parse_integer(word).filter(|&number| number > 0);
    for filter in words.chunks(2) {
        match (&filter[0].to_ascii_lowercase()[..], filter.get(1)) {
            _ if is_old_form => doomed.retain(|client| *words[0] == *address(client.id).as_bytes()),
            // Valkey takes what is no number for the next filter.
            (b"id", Some(id)) if call.server.version().dialect() == Dialect::Valkey && parse_integer(id).is_none() => {
                return Err(Error::Syntax);
            }
            (b"id", Some(id)) => {
                let id = positive(id).ok_or_else(|| Error::said("client-id should be greater than 0"))?;
                doomed.retain(|client| i64::from(client.id) == id);
            }
            (b"maxage", Some(age)) if call.server.version().kills_by_age() => {
                parse_integer(age).ok_or_else(|| Error::said("maxage is not an integer or out of range"))?;
                let seconds = positive(age).ok_or_else(|| Error::said("maxage should be greater than 0"))?;
                doomed.retain(|client| (now_us - client.connected_us) / 1_000_000 >= seconds);
            }
            (b"type", Some(kind)) => doomed.retain(is_of_type(kind)?),
            (b"addr", Some(wanted)) => doomed.retain(|client| **wanted == *address(client.id).as_bytes()),
            (b"laddr", Some(wanted)) => doomed.retain(|_| **wanted == *format!("127.0.0.1:{PORT}").as_bytes()),
            (b"user", Some(user)) if **user == *b"default" => {}
            (b"user", Some(user)) => return Err(Error::Said(format!("No such user '{}'", echo(user, usize::MAX)))),
            (b"skipme", Some(choice)) if choice.is("yes") || choice.is("no") => spares_sender = choice.is("yes"),
            _ => return Err(Error::Syntax),
        }
    }
    let ids: Vec<_> = doomed.iter().map(|client| client.id).filter(|&id| !spares_sender || id != call.client).collect();
    call.server.meter.count((call.server.clients.count() * words.len()) as u64);
    ids.iter().for_each(|&id| call.server.disconnect(id));
    match ids.len() {
        0 if is_old_form => Err(Error::said("No such client")),
        _ if is_old_form => Ok(Reply::OK),
        count => Ok(count.into()),
    }
}
