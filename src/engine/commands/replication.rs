//! Choosing a master, and asking a server about its role.

use super::info::Report;
use super::{Call, NO_KEYS, table};
use crate::engine::basics::error::echo;
use crate::engine::replication::role::{PORT, Peer, Wish};
use crate::engine::{Error, Reply, Server};

table! {
    "replicaof" 3 ADMIN|NOSCRIPT|STALE|NO_ASYNC_LOADING, NO_KEYS, replicaof, "host port|NO ONE"
        "Makes this server a copy of the node of that name, on port 6379. NO ONE makes it a master.";
    "slaveof" 3 ADMIN|NOSCRIPT|STALE|NO_ASYNC_LOADING, NO_KEYS, replicaof, "host port|NO ONE" "The old name of REPLICAOF.";
    "role" 1 NOSCRIPT|LOADING|STALE|FAST, NO_KEYS, role, "" "Tells a master's replicas, or a replica's master, with their offsets.";
}

fn replicaof(call: &mut Call) -> Result<Reply, Error> {
    let role = &mut call.server.role;
    if role.is_in_cluster {
        return Err(Error::said("REPLICAOF not allowed in cluster mode."));
    }
    let mut rest = call.args;
    let master = if rest.take("no") && rest.take("one") {
        None
    } else {
        let host = call.args.word()?;
        let port = call.args.integer().ok().filter(|port| (0..=65_535).contains(port));
        if port.ok_or_else(|| Error::said("Invalid master port"))? != PORT {
            return Err(Error::Said(format!("every node here listens on port {PORT}, under its own name")));
        }
        let master = role.peer_named(&echo(host, super::ECHO_BYTES))?;
        if role.own.master == Some(master) {
            return Ok(Reply::status("OK Already connected to specified master"));
        }
        role.check_may_follow(master)?;
        Some(master)
    };
    if role.own.master != master {
        (role.own.master, role.wish) = (master, Some(Wish::Follow { after: role.own.master }));
    }
    Ok(Reply::OK)
}

fn linked_replicas(server: &Server) -> Vec<&Peer> {
    let mut replicas = Vec::new();
    for peer in &server.role.peers {
        if peer.master == Some(server.role.index) && peer.unlinked_since_us.is_none() {
            replicas.push(peer);
        }
    }
    replicas
}

fn role(call: &mut Call) -> Result<Reply, Error> {
    let role = &call.server.role;
    let offset = role.own.offset as i64;
    let Some(master) = role.own.master else {
        let mut replicas = Vec::new();
        for peer in linked_replicas(call.server) {
            let parts = vec![Reply::bulk(&*peer.name), Reply::bulk(PORT), Reply::bulk(peer.offset as i64)];
            replicas.push(Reply::Array(parts));
        }
        return Ok(Reply::Array(vec![Reply::bulk("master"), offset.into(), Reply::Array(replicas)]));
    };
    let (state, offset) = if role.own.unlinked_since_us.is_none() { ("connected", offset) } else { ("connect", -1) };
    let host = Reply::bulk(&*role.peers[master].name);
    Ok(Reply::Array(vec![Reply::bulk("slave"), host, PORT.into(), Reply::bulk(state), offset.into()]))
}

pub(super) fn info(server: &Server, report: &mut Report) {
    let own = &server.role.own;
    report.field("role", if server.role.is_replica() { "slave" } else { "master" });
    if let Some(master) = own.master {
        report.field("master_host", &server.role.peers[master].name);
        report.field("master_port", PORT);
        report.field("master_link_status", if own.unlinked_since_us.is_none() { "up" } else { "down" });
        report.field("master_sync_in_progress", 0);
        report.field("slave_repl_offset", own.offset);
        if let Some(since_us) = own.unlinked_since_us {
            report.field("master_link_down_since_seconds", server.now_us / 1_000_000 - since_us / 1_000_000);
        }
        report.field("slave_read_only", u8::from(server.config.replica_read_only));
    }
    let replicas = linked_replicas(server);
    report.field("connected_slaves", replicas.len());
    for (number, peer) in replicas.iter().enumerate() {
        let state = format!("ip={},port={PORT},state=online,offset={},lag=0", peer.name, peer.offset);
        report.field(&format!("slave{number}"), state);
    }
    report.field("master_repl_offset", own.offset);
    let history_bytes = server.backlog_history_bytes();
    report.field("repl_backlog_active", u8::from(history_bytes.is_some()));
    report.field("repl_backlog_size", server.config.repl_backlog_size);
    report.field("repl_backlog_first_byte_offset", history_bytes.map_or(0, |bytes| own.offset - bytes + 1));
    report.field("repl_backlog_histlen", history_bytes.unwrap_or(0));
}
