//! CLIENT: naming and listing connections.

use super::{Call, NO_KEYS, help, table};
use crate::engine::basics::error::echo;
use crate::engine::basics::limits::Limit;
use crate::engine::basics::number::parse_integer;
use crate::engine::clients::{Client, address};
use crate::engine::version::Dialect;
use crate::engine::{Bytes, Error, Reply};

table! {
    "client|id" 2 NOSCRIPT|LOADING|STALE, NO_KEYS, |call| Ok(Reply::Integer(call.client.into())), "" "Gives this connection's number.";
    "client|info" 2 NOSCRIPT|LOADING|STALE, NO_KEYS, info, "" "Describes this connection.";
    "client|list" -2 ADMIN|NOSCRIPT|LOADING|STALE, NO_KEYS, list, "[TYPE NORMAL|MASTER|REPLICA|PUBSUB] [ID id [id ...]]" "Describes the open connections.";
    "client|getname" 2 NOSCRIPT|LOADING|STALE, NO_KEYS, getname, "" "Gives this connection's name.";
    "client|setname" 3 NOSCRIPT|LOADING|STALE, NO_KEYS, setname, "name" "Names this connection.";
    "client|setinfo" 4 NOSCRIPT|LOADING|STALE, NO_KEYS, setinfo, "LIB-NAME|LIB-VER value" "Notes which library this connection uses.";
    "client|no-touch" 3 NOSCRIPT|LOADING|STALE, NO_KEYS, |call| switch(call, |client| &mut client.no_touch), "ON|OFF" "Keeps this connection's commands, except TOUCH, from changing LRU and LFU data.";
    "client|no-evict" 3 ADMIN|NOSCRIPT|LOADING|STALE, NO_KEYS, |call| switch(call, |client| &mut client.no_evict), "ON|OFF" "Exempts this connection from maxmemory-clients. Keys are not affected.";
    "client|help" 2 LOADING|STALE, NO_KEYS, help, "" "Lists these.";
}

/// CLIENT LIST separates its fields with spaces, so a name may have none. Both read a name only up to a NUL.
pub(super) fn printable_name(what: &str, name: &Bytes) -> Result<Bytes, Error> {
    if name.iter().take_while(|&&byte| byte != 0).all(u8::is_ascii_graphic) {
        return Ok(name.clone());
    }
    Err(Error::Said(format!("{what} cannot contain spaces, newlines or special characters.")))
}

fn getname(call: &mut Call) -> Result<Reply, Error> {
    Ok(Some(call.sender()?.name.clone()).filter(|name| !name.is_empty()).into())
}

fn setname(call: &mut Call) -> Result<Reply, Error> {
    call.sender()?.name = printable_name("Client names", call.args.word()?)?;
    Ok(Reply::OK)
}

fn setinfo(call: &mut Call) -> Result<Reply, Error> {
    let (attribute, value, client) = (call.args.word()?, call.args.word()?, call.sender()?);
    let shown = echo(attribute, usize::MAX);
    let field = match &attribute.to_ascii_lowercase()[..] {
        b"lib-name" => &mut client.library_name,
        b"lib-ver" => &mut client.library_version,
        _ => return Err(Error::Said(format!("Unrecognized option '{shown}'"))),
    };
    *field = printable_name(&shown, value)?;
    Ok(Reply::OK)
}

fn switch(call: &mut Call, field: fn(&mut Client) -> &mut bool) -> Result<Reply, Error> {
    let word = call.args.word()?;
    if !word.is("on") && !word.is("off") {
        return Err(Error::Syntax);
    }
    *field(call.sender()?) = word.is("on");
    Ok(Reply::OK)
}

fn info(call: &mut Call) -> Result<Reply, Error> {
    let (now_us, argument_bytes) = (call.server.now_us, argument_bytes(call));
    Ok(Reply::Text(describe(call.sender()?, now_us, argument_bytes)))
}

/// The lengths of the running command's words. Its name has a bar between the first two.
fn argument_bytes(call: &Call) -> usize {
    let mut args = call.args;
    call.command.name.len() - 1 + args.rest().iter().map(Bytes::len).sum::<usize>()
}

/// A link to a master or a replica is no connection here.
pub(super) fn is_of_type(kind: &Bytes) -> Result<impl Fn(&&Client) -> bool + use<>, Error> {
    let is_subscribed = match &kind.to_ascii_lowercase()[..] {
        b"normal" | b"pubsub" => Some(kind.is("pubsub")),
        b"master" | b"replica" | b"slave" => None,
        _ => return Err(Error::Said(format!("Unknown client type '{}'", echo(kind, usize::MAX)))),
    };
    Ok(move |client: &&Client| Some(client.is_subscribed()) == is_subscribed)
}

fn list(call: &mut Call) -> Result<Reply, Error> {
    let (clients, own_bytes) = (&call.server.clients, argument_bytes(call));
    let mut chosen: Vec<&Client> = Vec::new();
    match call.args.rest() {
        [] => chosen.extend(clients.all()),
        [option, kind] if option.is("type") => chosen.extend(clients.all().iter().filter(is_of_type(kind)?)),
        // Valkey takes several filters, and reads them in order.
        [option, kind, ..] if option.is("type") && call.server.version().dialect() == Dialect::Valkey => {
            return is_of_type(kind).and(Err(Error::Syntax));
        }
        [option, ids @ ..] if option.is("id") && !ids.is_empty() => {
            for id in ids {
                let id = parse_integer(id).ok_or_else(|| Error::said("Invalid client ID"))?;
                chosen.extend(id.try_into().ok().and_then(|id| clients.get(id)));
            }
        }
        _ => return Err(Error::Syntax),
    }
    call.server.meter.count(clients.count() as u64);
    let mut text = String::new();
    for client in chosen {
        let line = describe(client, call.server.now_us, if client.id == call.client { own_bytes } else { 0 });
        call.server.meter.count(line.len() as u64 / 4);
        text += &line;
        Limit::ReplyBytes.check(text.len() as u64)?;
    }
    Ok(Reply::Text(text))
}

fn describe(client: &Client, now_us: i64, argument_bytes: usize) -> String {
    let queued = client.transaction.as_ref().map(|transaction| transaction.queue.len()).or(client.executing);
    let letters = [
        ('O', client.is_monitor),
        ('P', client.is_subscribed()),
        ('x', queued.is_some()),
        ('b', client.is_waiting()),
        ('d', client.watched_key_changed),
        ('e', client.no_evict),
        ('T', client.no_touch),
    ];
    let flags: String = letters.iter().filter(|(_, is_set)| *is_set).map(|(letter, _)| letter).collect();
    let seconds_since = |then_us: i64| now_us / 1_000_000 - then_us / 1_000_000;
    let (unsent_blocks, unsent_bytes) =
        client.unsent.as_ref().map_or((0, 0), |unsent| (unsent.block_count(), unsent.allocated_bytes()));
    format!(
        "id={} addr={} name={} age={} idle={} flags={} db={} sub={} psub={} ssub=0 multi={} \
         argv-mem={argument_bytes} multi-mem={} obl={} oll={} omem={} tot-mem={} cmd={} user=default redir=-1 resp={} lib-name={} lib-ver={}\n",
        client.id,
        address(client.id),
        echo(&client.name, usize::MAX),
        seconds_since(client.connected_us),
        seconds_since(client.last_request_us),
        if flags.is_empty() { "N" } else { &flags },
        client.db,
        client.channels,
        client.patterns,
        queued.map_or(-1, |len| len as i64),
        client.transaction.as_ref().map_or(0, |transaction| transaction.listed_bytes),
        client.output.as_ref().map_or(0, |output| output.buffered_bytes),
        client.output.as_ref().map_or(0, |output| output.blocks.count()) + unsent_blocks,
        client.reply_bytes() + unsent_bytes,
        client.total_bytes(now_us) + unsent_bytes,
        client.last_command.unwrap_or("NULL"),
        2 + u8::from(client.speaks_resp3),
        echo(&client.library_name, usize::MAX),
        echo(&client.library_version, usize::MAX),
    )
}
