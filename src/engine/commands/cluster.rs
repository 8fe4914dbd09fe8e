//! What a cluster's node says about slots, and a replica taking its master's place.

use super::info::Report;
use super::{Call, NO_KEYS, help, table};
use crate::engine::replication::role::{Role, Wish};
use crate::engine::replication::slots::{SLOTS, slot_of};
use crate::engine::{Error, Reply};

table! {
    "cluster|failover" -2 ADMIN|STALE|NO_ASYNC_LOADING, NO_KEYS, failover, "[FORCE|TAKEOVER]"
        "Makes this replica the master of its slots. With an option it does not catch up first.";
    "cluster|help" 2 LOADING|STALE, NO_KEYS, |call| enabled(call).map(drop).and_then(|()| help(call)), "" "Lists these subcommands.";
    "cluster|info" 2 STALE, NO_KEYS, info, "" "Counts the cluster's slots and nodes.";
    "cluster|keyslot" 3 STALE, NO_KEYS, keyslot, "key" "Gives the slot that a key's name, or its hash tag, falls in.";
    "readonly" 1 LOADING|STALE|FAST, NO_KEYS, |call| read_replicas(call, true), "" "Lets a cluster's replica serve this connection's reads.";
    "readwrite" 1 LOADING|STALE|FAST, NO_KEYS, |call| read_replicas(call, false), "" "Undoes READONLY.";
}

fn enabled<'a>(call: &'a Call) -> Result<&'a Role, Error> {
    let role = &call.server.role;
    if role.is_in_cluster { Ok(role) } else { Err(Error::said("This instance has cluster support disabled")) }
}

fn keyslot(call: &mut Call) -> Result<Reply, Error> {
    enabled(call)?;
    Ok(Reply::Integer(slot_of(call.args.word()?).into()))
}

fn read_replicas(call: &mut Call, reads: bool) -> Result<Reply, Error> {
    enabled(call)?;
    call.sender()?.reads_replicas = reads;
    Ok(Reply::OK)
}

/// With no gossip, a master that is down stays a suspect, and is never agreed to have failed.
fn info(call: &mut Call) -> Result<Reply, Error> {
    let (peers, mut report, mut suspect, mut masters) = (&enabled(call)?.peers, Report::default(), 0, 0);
    for peer in peers {
        suspect += if peer.is_down { peer.slots.len() } else { 0 };
        masters += usize::from(!peer.slots.is_empty());
    }
    report.field("cluster_state", "ok");
    report.field("cluster_slots_assigned", SLOTS);
    report.field("cluster_slots_ok", usize::from(SLOTS) - suspect);
    report.field("cluster_slots_pfail", suspect);
    report.field("cluster_slots_fail", 0);
    report.field("cluster_known_nodes", peers.len());
    report.field("cluster_size", masters);
    Ok(Reply::Text(report.0))
}

fn failover(call: &mut Call) -> Result<Reply, Error> {
    enabled(call)?;
    if call.args.len() > 1 {
        return Err(super::bad_subcommand("cluster", b"FAILOVER"));
    }
    let catches_up = !(call.args.take("force") || call.args.take("takeover"));
    call.args.end()?;
    let role = &mut call.server.role;
    if !role.is_replica() {
        return Err(Error::said("You should send CLUSTER FAILOVER to a replica"));
    }
    if catches_up && role.own.unlinked_since_us.is_some() {
        return Err(Error::said("Master is down or failed, please use CLUSTER FAILOVER FORCE"));
    }
    role.wish = Some(Wish::TakeOver { catches_up });
    Ok(Reply::OK)
}
