//! Pub/Sub, which also carries keyspace notifications.

use super::scan::Pattern;
use super::{Call, NO_KEYS, bad_subcommand, help, table};
use crate::engine::basics::limits::Limit;
use crate::engine::clients::Clients;
use crate::engine::clients::interests::{Interest, Interests};
use crate::engine::{Bytes, Error, Reply};

table! {
    "subscribe" -2 PUBSUB|NOSCRIPT|LOADING|STALE, NO_KEYS, subscribe, "channel [channel ...]" "Listens to channels, such as __keyevent@0__:expired.";
    "psubscribe" -2 PUBSUB|NOSCRIPT|LOADING|STALE, NO_KEYS, subscribe, "pattern [pattern ...]" "Listens to every channel that matches a pattern.";
    "unsubscribe" -1 PUBSUB|NOSCRIPT|LOADING|STALE, NO_KEYS, unsubscribe, "[channel [channel ...]]" "Stops listening to some channels, or to all.";
    "punsubscribe" -1 PUBSUB|NOSCRIPT|LOADING|STALE, NO_KEYS, unsubscribe, "[pattern [pattern ...]]" "Stops listening to some patterns, or to all.";
    "publish" 3 PUBSUB|LOADING|STALE|FAST, NO_KEYS, publish, "channel message" "Sends a message to whoever is listening now.";
    "pubsub|channels" -2 PUBSUB|LOADING|STALE, NO_KEYS, channels, "[pattern]" "Lists the channels that have subscribers.";
    "pubsub|numsub" -2 PUBSUB|LOADING|STALE, NO_KEYS, numsub, "[channel [channel ...]]" "Counts each channel's subscribers.";
    "pubsub|numpat" 2 PUBSUB|LOADING|STALE, NO_KEYS, numpat, "" "Counts the different patterns that have subscribers.";
    "pubsub|help" 2 LOADING|STALE, NO_KEYS, help, "" "Lists these.";
}

fn by_pattern(call: &Call) -> bool {
    call.command.name.starts_with('p')
}

fn list(clients: &mut Clients, by_pattern: bool) -> &mut Interests {
    if by_pattern { &mut clients.patterns } else { &mut clients.channels }
}

fn subscribe(call: &mut Call) -> Result<Reply, Error> {
    let (names, clients) = (call.args.rest(), &call.server.clients);
    Limit::Subscriptions.check(clients.channels.len() + clients.patterns.len() + names.len() as u64)?;
    change_each(call, names, true)
}

fn unsubscribe(call: &mut Call) -> Result<Reply, Error> {
    let mut names = call.args.rest().to_vec();
    if names.is_empty() {
        let by_pattern = by_pattern(call);
        let all = list(&mut call.server.clients, by_pattern);
        names.extend(all.0.iter().filter(|interest| interest.client == call.client).map(|own| own.name.clone()));
        call.server.meter.count(all.len());
    }
    if names.is_empty() { confirmation(call, Reply::Nil) } else { change_each(call, &names, false) }
}

/// Each name is confirmed on its own. The first confirmation is the reply, and the others follow it as messages.
fn change_each(call: &mut Call, names: &[Bytes], add: bool) -> Result<Reply, Error> {
    let (by_pattern, client, mut first) = (by_pattern(call), call.client, None);
    for name in names {
        // Its own confirmations may have cut the client off, and then nothing may be left in its name.
        call.sender()?;
        let (all, meter) = (list(&mut call.server.clients, by_pattern), &mut call.server.meter);
        let change = match add {
            true => i32::from(all.add(Interest { name: name.clone(), client, ..Interest::default() }, meter)),
            false => -i32::from(all.remove(name, client, 0, meter)),
        };
        let sender = call.sender()?;
        let count = if by_pattern { &mut sender.patterns } else { &mut sender.channels };
        *count = count.saturating_add_signed(change);
        let confirmation = confirmation(call, Reply::Bulk(name.clone()))?;
        match first {
            None => first = Some(confirmation),
            Some(_) => call.server.deliver(client, confirmation),
        }
    }
    first.ok_or(Error::Syntax)
}

fn confirmation(call: &mut Call, name: Reply) -> Result<Reply, Error> {
    let (kind, client) = (Reply::bulk(call.command.name), call.sender()?);
    Ok(Reply::Array(vec![kind, name, Reply::Integer((client.channels + client.patterns).into())]))
}

fn publish(call: &mut Call) -> Result<Reply, Error> {
    Ok(call.server.publish(call.args.word()?, call.args.word()?, None).into())
}

fn channels(call: &mut Call) -> Result<Reply, Error> {
    let glob = call.args.optional();
    if !call.args.is_empty() {
        return Err(bad_subcommand("pubsub", b"channels"));
    }
    let (mut pattern, mut found) = (glob.map(Pattern::new), Vec::new());
    call.server.meter.count(call.server.clients.channels.len());
    for name in call.server.clients.channels.names() {
        let accepted = match &mut pattern {
            // Unlike in KEYS, a lone star is a pattern like any other here, and misses the empty name.
            Some(_) if name.is_empty() => glob.is_some_and(|glob| glob.is_empty()),
            Some(pattern) => pattern.accepts(name, &mut call.server.meter)?,
            None => true,
        };
        found.extend(accepted.then(|| name.clone()));
    }
    Ok(Reply::bulks(found))
}

fn numsub(call: &mut Call) -> Result<Reply, Error> {
    let count = |name: &Bytes| [Reply::Bulk(name.clone()), call.server.clients.channels.range(name).len().into()];
    Ok(Reply::Array(call.args.rest().iter().flat_map(count).collect()))
}

fn numpat(call: &mut Call) -> Result<Reply, Error> {
    call.server.meter.count(call.server.clients.patterns.len());
    Ok(call.server.clients.patterns.names().count().into())
}
