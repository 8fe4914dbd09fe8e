//! A server's place among others: its name, its clock, whom it follows, and which slots it serves.
//!
//! A replica never decides that a key has died, because its master might be about to extend the deadline. It hides a
//! dead key from clients, and keeps it until the master's DEL arrives.

use super::local_ttls::LocalTtls;
use crate::engine::clients::ClientId;
use crate::engine::commands::{Command, flag};
use crate::engine::{Bytes, Error, Server};
use std::ops::Range;

/// Every server has its own host name, and listens on this port.
pub const PORT: i64 = 6379;

/// What the other servers can know about one.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Peer {
    pub name: String,
    pub is_down: bool,
    /// Which peer it is a replica of.
    pub master: Option<usize>,
    /// Since when a replica has been without its master.
    pub unlinked_since_us: Option<i64>,
    /// The bytes of the replication stream that it has sent or applied.
    pub offset: u64,
    /// Empty outside a cluster, and for a replica.
    pub slots: Range<u16>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Role {
    pub own: Peer,
    /// Every server, this one included, as the world last described them.
    pub peers: Vec<Peer>,
    pub index: usize,
    /// How far its wall clock is ahead. Deadlines are judged by that clock, and timers are not.
    pub skew_us: i64,
    pub is_in_cluster: bool,
    /// What the running command has asked for. The world does the rest.
    pub wish: Option<Wish>,
    /// The keys that clients of a writable replica have given a TTL.
    pub(in crate::engine) local_ttls: LocalTtls,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Wish {
    /// REPLICAOF has changed `master` from this.
    Follow { after: Option<usize> },
    /// CLUSTER FAILOVER.
    TakeOver { catches_up: bool },
}

impl Role {
    pub fn is_replica(&self) -> bool {
        self.own.master.is_some()
    }

    pub fn peer_named(&self, name: &str) -> Result<usize, Error> {
        let mut names = String::new();
        for (index, peer) in self.peers.iter().enumerate() {
            if peer.name == name {
                return Ok(index);
            }
            names += &format!(" {}", peer.name);
        }
        Err(Error::Said(format!("no node is named '{name}'. The nodes are:{names}")))
    }

    pub fn check_may_follow(&self, master: usize) -> Result<(), Error> {
        let mut above = Some(master);
        while let Some(peer) = above {
            if peer == self.index {
                return Err(Error::replica_of_itself(&self.own.name));
            }
            above = self.peers[peer].master;
        }
        if self.own.slots.is_empty() {
            Ok(())
        } else {
            Err(Error::said("To set a master the node must be empty and without assigned slots."))
        }
    }
}

impl Peer {
    pub fn address(&self) -> String {
        format!("{}:{PORT}", self.name)
    }
}

impl Server {
    /// What this server's wall clock reads at an instant of the world's.
    pub fn wall_us(&self, at_us: i64) -> i64 {
        at_us + self.role.skew_us
    }

    pub fn wall_ms(&self, at_us: i64) -> i64 {
        self.wall_us(at_us) / 1000
    }

    /// The gate that comes before eviction: is this the server to ask at all?
    pub(in crate::engine) fn check_address(
        &mut self,
        id: ClientId,
        command: &Command,
        args: &[Bytes],
    ) -> Result<(), Error> {
        if self.role.own.is_down {
            return Err(self.down_error());
        }
        if self.role.is_in_cluster { self.check_slot(id, command, args) } else { Ok(()) }
    }

    pub fn down_error(&self) -> Error {
        Error::Said(format!("{} is down, and refuses connections", self.role.own.name))
    }

    pub(in crate::engine) fn check_writable(
        &self,
        id: ClientId,
        command: &Command,
        args: &[Bytes],
    ) -> Result<(), Error> {
        let writes = |&(command, args): &(&Command, &[Bytes])| self.acts_as(flag::WRITE, command, args);
        let is_closed = self.role.is_replica() && self.config.replica_read_only;
        if is_closed && self.commands_at_stake(id, command, args).iter().any(writes) {
            return Err(Error::Coded("READONLY You can't write against a read only replica.".into()));
        }
        Ok(())
    }

    /// The command itself, or for an EXEC, its queue.
    pub(in crate::engine) fn commands_at_stake<'a>(
        &'a self,
        id: ClientId,
        command: &'a Command,
        args: &'a [Bytes],
    ) -> Vec<(&'a Command, &'a [Bytes])> {
        let mut commands = vec![(command, args)];
        let transaction = self.clients.get(id).and_then(|client| client.transaction.as_ref());
        if let Some(transaction) = transaction.filter(|_| command.name == "exec") {
            for (command, args) in &transaction.queue {
                commands.push((command, args));
            }
        }
        commands
    }
}
