//! The world's servers by name, which of them is on show, and what the world remembers about each.

use super::history::History;
use super::link::Link;
use super::lives::Lives;
use super::metrics::Metrics;
use super::{CONSOLE, World};
use crate::engine::observe::journal::{Change, What};
use crate::engine::{Error, Server, Version};
use std::collections::VecDeque;

pub const FIRST_NODE: &str = "master";
const RECENT_CHANGES: usize = 64;

/// Kept beside each server, and untouched by its restarts.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Node {
    pub metrics: Metrics,
    pub history: History,
    pub lives: Lives,
    /// Each one's `serial` is the world's count of changes before it.
    pub recent: VecDeque<Change>,
    /// From its master, if it has one.
    pub link: Link,
}

impl Node {
    pub fn remember(&mut self, changes: &[Change], change_count: &mut u64) {
        let is_shown = |change: &&Change| !matches!(change.what, What::Missed | What::Swapped(_) | What::Populated);
        let mut left = changes.iter().filter(is_shown).count();
        for change in changes.iter().filter(|change| !matches!(change.what, What::Missed)) {
            self.history.record(change);
            self.lives.record(change, *change_count);
            if !is_shown(&change) {
                continue;
            }
            if left <= RECENT_CHANGES {
                if self.recent.len() == RECENT_CHANGES {
                    self.recent.pop_front();
                }
                self.recent.push_back(Change { serial: *change_count, ..change.clone() });
            }
            (left, *change_count) = (left - 1, *change_count + 1);
        }
    }
}

impl World {
    /// In order of creation. Each one's `role` has its name, its master, its slots and whether it is down.
    pub fn servers(&self) -> &[Server] {
        &self.servers
    }

    /// The server that the console is on.
    pub fn node_index(&self) -> usize {
        self.node
    }

    pub fn node_name(&self, node: usize) -> &str {
        &self.servers[node].role.own.name
    }

    pub fn node_named(&self, name: &str) -> Result<usize, Error> {
        self.servers[0].role.peer_named(name)
    }

    /// Adds an empty server with its own console. The caller keeps to `Limit::Nodes`.
    pub(super) fn add_node(&mut self, name: &str, version: Version, metrics: Metrics) -> usize {
        let (index, mut server) =
            (self.servers.len(), Server::of_version(version, self.seed.child(name), self.now_us()));
        (server.role.own.name, server.role.index) = (name.to_owned(), index);
        server.trace.enabled = self.servers.first().is_some_and(|first| first.trace.enabled);
        server.set_shortcuts(self.servers.first().is_none_or(Server::takes_shortcuts));
        self.servers.push(server);
        let (history, lives) = (History::default(), Lives::new(metrics.start_us()));
        self.nodes.push(Node { metrics, history, lives, recent: VecDeque::new(), link: Link::default() });
        self.open(CONSOLE.to_owned(), index, false);
        self.brief_servers();
        index
    }

    /// Tells every server what has become of the others. This stands in for gossip and acknowledgements.
    pub(super) fn brief_servers(&mut self) {
        let peers: Vec<_> = self.servers.iter().map(|server| server.role.own.clone()).collect();
        for server in &mut self.servers {
            server.role.peers.clone_from(&peers);
        }
    }

    /// Offsets change with every write, so a server hears of them only when a command may ask.
    pub(super) fn acknowledge_offsets(&mut self, node: usize) {
        for peer in 0..self.servers.len() {
            self.servers[node].role.peers[peer].offset = self.servers[peer].role.own.offset;
        }
    }

    /// A server that is down has no connections but its console, runs no timers and refuses every command.
    pub fn set_down(&mut self, node: usize, is_down: bool) {
        self.servers[node].role.own.is_down = is_down;
        if is_down {
            self.close_connections(node);
            self.resync_replicas_of(node);
            if self.master_of(node).is_some() {
                self.demand_full_sync(node);
            }
        }
        self.update_links();
    }

    pub(crate) fn set_shortcuts(&mut self, are_on: bool) {
        self.servers.iter_mut().for_each(|server| server.set_shortcuts(are_on));
    }

    /// Traces are no part of the state, so every server's can be steered at once.
    pub(crate) fn steer_traces(&mut self, steer: impl Fn(&mut Server)) {
        self.servers.iter_mut().for_each(steer);
    }
}
