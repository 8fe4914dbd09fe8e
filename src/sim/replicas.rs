//! Who follows whom: `LAB REPLICA`, promotion, and links going down and coming back.

use super::World;
use super::link::Link;
use super::nodes::Node;
use crate::engine::basics::limits::Limit;
use crate::engine::observe::journal::{Cause, Change, What};
use crate::engine::replication::role::Wish;
use crate::engine::{Bytes, Error};

/// Redis's default `shutdown-timeout`.
const SHUTDOWN_TIMEOUT_US: i64 = 10_000_000;

/// What `LAB REPLICA` asks for. What it leaves out stays as it is.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ReplicaSpec {
    pub name: String,
    pub of: Option<String>,
    pub lag_us: Option<i64>,
    pub skew_us: Option<i64>,
    pub is_cut: Option<bool>,
}

impl World {
    /// The link from a replica's master to it.
    pub fn link(&self, node: usize) -> Option<&Link> {
        self.servers[node].role.is_replica().then(|| &self.nodes[node].link)
    }

    pub(super) fn master_of(&self, node: usize) -> Option<usize> {
        self.servers[node].role.own.master
    }

    pub(crate) fn set_replica(&mut self, spec: &ReplicaSpec) -> Result<(), Error> {
        let known = self.node_named(&spec.name).ok();
        let master = match &spec.of {
            Some(name) if *name == spec.name && known.is_none() => return Err(Error::replica_of_itself(name)),
            Some(name) => self.node_named(name)?,
            None => known.and_then(|node| self.master_of(node)).or(self.master_of(self.node)).unwrap_or(self.node),
        };
        let role = &self.servers[master].role;
        if role.is_in_cluster && role.is_replica() {
            return Err(Error::said("I can only replicate a master, not a replica."));
        }
        let wall_us = self.now_us() + spec.skew_us.unwrap_or(0);
        Limit::Clock.check(if wall_us < 0 { u64::MAX } else { wall_us as u64 / 1000 })?;
        let node = match known {
            Some(node) => {
                self.servers[node].role.check_may_follow(master)?;
                node
            }
            None => self.add_replica_node(&spec.name)?,
        };
        let role = &mut self.servers[node].role;
        role.skew_us = spec.skew_us.unwrap_or(role.skew_us);
        let link = &mut self.nodes[node].link;
        link.set_lag(spec.lag_us.unwrap_or(link.lag_us));
        if role.own.master.replace(master) != Some(master) {
            // It starts in sync, even if the same line cuts it off.
            self.change_master(node);
            self.update_links();
        }
        if known.is_none() || spec.of.is_some() {
            self.servers[node].disk.config_file.master = Some(master);
        }
        let link = &mut self.nodes[node].link;
        link.is_cut = spec.is_cut.unwrap_or(link.is_cut);
        self.update_links();
        self.deliver_due();
        Ok(())
    }

    fn add_replica_node(&mut self, name: &str) -> Result<usize, Limit> {
        let count = self.servers.len() as u64 + 1;
        Limit::Nodes.check(count)?;
        for server in &self.servers {
            Limit::RealMemory.check(server.real_bytes() * count)?;
        }
        let node = self.add_node(name, self.version(), self.nodes[0].metrics.for_newcomer());
        if self.servers[0].role.is_in_cluster {
            self.servers[node].join_cluster(0..0);
        }
        Ok(node)
    }

    /// Does what REPLICAOF or CLUSTER FAILOVER has just asked for.
    pub(super) fn grant_wish(&mut self, node: usize) {
        match (self.servers[node].role.wish.take(), self.master_of(node)) {
            (None, _) => return,
            (Some(Wish::TakeOver { catches_up }), Some(old)) => {
                if catches_up {
                    self.deliver(node, i64::MAX);
                }
                self.mourn_writes(node, old);
                self.servers[node].role.own.slots = std::mem::take(&mut self.servers[old].role.own.slots);
                for other in 0..self.servers.len() {
                    if other == old || self.master_of(other) == Some(old) {
                        self.servers[other].role.own.master = (other != node).then_some(node);
                        self.change_master(other);
                    }
                }
            }
            (Some(wish), master) => {
                if let (Wish::Follow { after: Some(old) }, None) = (wish, master) {
                    self.mourn_writes(node, old);
                }
                self.change_master(node);
                self.resync_replicas_of(node);
            }
        }
        self.update_links();
    }

    /// Tells a promoted replica's history of the keys that never reached it.
    fn mourn_writes(&mut self, node: usize, master: usize) {
        let (at_us, cause, mut searched) = (self.now_us(), Cause::Command("replicaof"), 0);
        let (promoted, Node { link, .. }) = (&self.servers[node], &mut self.nodes[node]);
        let unseen = std::mem::take(&mut link.unseen);
        let had_dropped_some = link.needs_full_sync;
        let mut lose = |db, key: &[u8]| {
            searched += 1;
            if promoted.peek(db, key).is_none() {
                let change = Change { at_us, db, key: Bytes::new(key), what: What::Lost, cause, ..Change::default() };
                self.nodes[node].remember(&[change], &mut self.change_count);
            }
        };
        unseen.keys().for_each(|(db, key)| lose(*db, key));
        for (db, keys) in self.servers[master].dbs().iter().enumerate().filter(|_| had_dropped_some) {
            keys.main()
                .ids()
                .map(|id| &keys.entry(id).name)
                .filter(|key| !unseen.has(db, key))
                .for_each(|key| lose(db, key));
        }
        self.servers[node].count_work(searched);
    }

    /// A master that stops cleanly first gives its replicas some time to catch up.
    pub(super) fn wait_for_replicas_of(&mut self, master: usize) {
        for node in 0..self.servers.len() {
            if self.master_of(node) == Some(master) {
                self.deliver(node, self.now_us() + SHUTDOWN_TIMEOUT_US);
            }
        }
    }

    /// After a node's `master` has changed. Whatever was on its way to it is lost.
    pub(super) fn change_master(&mut self, node: usize) {
        let link = &mut self.nodes[node].link;
        *link = link.emptied();
        link.is_cut = false;
        self.servers[node].role.own.unlinked_since_us = None;
        if self.master_of(node).is_some() {
            self.servers[node].turn_blocked_clients_away();
            self.collect_deliveries(node);
            self.demand_full_sync(node);
        }
    }

    pub(super) fn demand_full_sync(&mut self, node: usize) {
        let now_us = self.now_us();
        self.nodes[node].link.give_up();
        self.servers[node].role.own.unlinked_since_us.get_or_insert(now_us);
    }

    /// A server whose data has been replaced has a new history, which its replicas cannot follow from where they are.
    pub(super) fn resync_replicas_of(&mut self, master: usize) {
        for node in 0..self.servers.len() {
            if self.master_of(node) == Some(master) {
                self.demand_full_sync(node);
            }
        }
    }

    /// Takes down the links that have lost an end or been cut, and brings back the others.
    pub(super) fn update_links(&mut self) {
        let (now_us, mut node) = (self.now_us(), 0);
        (0..self.servers.len()).for_each(|master| self.trim_backlog(master));
        while node < self.servers.len() {
            let Some(master) = self.master_of(node) else {
                node += 1;
                continue;
            };
            let is_master_down = self.servers[master].role.own.is_down;
            let (own, link) = (&mut self.servers[node].role.own, &mut self.nodes[node].link);
            let may_be_up = !(link.is_cut || link.retry_us.is_some() || own.is_down || is_master_down);
            if may_be_up == own.unlinked_since_us.is_none() {
                node += 1;
                continue;
            }
            own.unlinked_since_us = (!may_be_up).then_some(now_us);
            if !may_be_up {
                link.go_down();
            } else if link.needs_full_sync {
                self.sync_in_full(node, master);
                // Its own replicas, wherever they are in the list, have to follow.
                node = 0;
            } else {
                link.resume(now_us);
            }
        }
        for node in 0..self.servers.len() {
            let has_replicas = self.servers.iter().any(|server| server.role.own.master == Some(node));
            let feeds = has_replicas && self.master_of(node).is_none();
            if feeds != self.servers[node].feeds_replicas() {
                self.servers[node].feed_replicas(feeds);
            }
            self.trim_backlog(node);
        }
        self.brief_servers();
        self.connect_streams();
    }

    /// The transfer itself takes no time here.
    fn sync_in_full(&mut self, node: usize, master: usize) {
        let now_us = self.now_us();
        self.nodes[node].link = self.nodes[node].link.emptied();
        let source = &mut self.servers[master];
        source.set_clock(now_us);
        source.feed_replicas(!source.role.is_replica());
        source.start_backlog();
        let (snapshot, offset) = (source.snapshot(), source.role.own.offset);
        let replica = &mut self.servers[node];
        replica.set_clock(now_us);
        replica.sync_from(&snapshot, offset);
        self.collect_changes(node);
        self.resync_replicas_of(node);
    }
}
