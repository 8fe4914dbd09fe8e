//! `LAB CLUSTER`, and what a cluster's clients do: find a key's node, follow redirects and split an MGET.

use super::World;
use super::metrics::Metrics;
use crate::engine::replication::slots::{share, slot_of};
use crate::engine::{Bytes, Error, Executed, Reply};

impl World {
    /// Replaces everything with that many empty masters. Programs' connections carry on, with the first.
    pub(crate) fn become_cluster(&mut self, masters: usize) {
        let mut new = Self::without_nodes(self.seed, self.now_us());
        (new.change_count, new.last_client) = (self.change_count, self.newest_client());
        new.earlier_work.count(self.work());
        for index in 0..masters {
            new.add_node(&format!("node{}", index + 1), self.version(), Metrics::new(self.now_us()));
            let server = &mut new.servers[index];
            server.join_cluster(share(index, masters));
            server.trace.enabled = self.server().trace.enabled;
        }
        new.set_shortcuts(self.server().takes_shortcuts());
        new.brief_servers();
        new.client = new.console_of(0);
        new.inherit_programs(self);
        *self = new;
    }

    /// The node that a client which knows the slots would ask, starting from `home`. In a cluster that is the key's
    /// master, or `home` if that is a replica of it.
    pub fn route(&self, home: usize, key: &[u8]) -> usize {
        let role = &self.servers[home].role;
        if !role.is_in_cluster {
            return home;
        }
        role.owner(slot_of(key)).filter(|&owner| role.own.master != Some(owner)).unwrap_or(home)
    }

    /// The same for a write, which in a cluster only the key's master takes.
    pub(super) fn master_for(&self, home: usize, key: &[u8]) -> usize {
        let role = &self.servers[home].role;
        if role.is_in_cluster { role.owner(slot_of(key)).unwrap_or(home) } else { home }
    }

    /// Whether the console follows redirects, as `redis-cli -c` does.
    pub(crate) fn set_following(&mut self, follows: bool) {
        self.follows_redirects = follows;
    }

    /// If the console is to follow this reply, moves it and gives the line that redis-cli prints.
    pub(crate) fn follow(&mut self, reply: &Reply) -> Option<Reply> {
        let Some(Error::Moved(slot, address)) = reply.error() else { return None };
        let is_console = self.client()?.is_console;
        let owner = self.server().role.owner(*slot).filter(|_| self.follows_redirects && is_console)?;
        self.reconnect(owner);
        Some(Reply::Text(format!("-> Redirected to slot [{slot}] located at {address}")))
    }

    /// `LAB MGET`: one MGET for each slot, each sent to its master, and the values put back in the order asked.
    pub(crate) fn split_mget(&mut self, keys: &[Bytes]) -> Reply {
        let (mut values, mut places) = (vec![Reply::Nil; keys.len()], Vec::new());
        for (place, key) in keys.iter().enumerate() {
            let slot = if self.server().role.is_in_cluster { slot_of(key) } else { 0 };
            places.push(u64::from(slot) << 32 | place as u64);
        }
        places.sort_unstable();
        for group in places.chunk_by(|a, b| a >> 32 == b >> 32) {
            let mut args = vec![Bytes::from("MGET")];
            for &place in group {
                args.push(keys[place as u32 as usize].clone());
            }
            let node = self.master_for(self.node, &args[1]);
            let Executed { reply, cost_ns } = self.execute_on(node, &args);
            self.servers[node].occupy(cost_ns);
            let Reply::Array(found) = reply else { return reply };
            for (&place, value) in group.iter().zip(found) {
                values[place as u32 as usize] = value;
            }
        }
        Reply::Array(values)
    }
}
