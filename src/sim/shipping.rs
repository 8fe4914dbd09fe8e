//! Carrying each master's stream to its replicas, and telling when a replica's answer is out of date.

use super::World;
use crate::engine::Server;
use crate::engine::keyspace::db::Entry;
use crate::engine::replication::propagate::Item;

/// Putting one item on one link, in the meter's steps.
const PARCEL_WORK: u64 = 12;

/// How a replica's answer to a read differs from its master's at the same instant.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Discrepancy {
    /// It gives a value that the master has changed or no longer has.
    Stale,
    /// It has nothing to give, and the master has.
    FalseMiss,
}

impl World {
    /// Puts what a master has just produced on its links. With no lag it arrives at once.
    pub(super) fn ship(&mut self, master: usize, is_charged: bool) {
        let items = self.servers[master].take_stream();
        for item in &items {
            self.pass_on(master, item, is_charged);
        }
        if !items.is_empty() {
            self.deliver_due();
            self.trim_backlog(master);
        }
    }

    /// Lets a server free what its replicas have all had. One that is away can resume only while its part is there.
    pub(super) fn trim_backlog(&mut self, master: usize) {
        let roles = self.servers.iter().map(|server| &server.role.own);
        let linked = roles.filter(|own| own.master == Some(master) && own.unlinked_since_us.is_none());
        let slowest_offset = linked.map(|own| own.offset).min();
        self.servers[master].keep_backlog_from(slowest_offset, self.now_us);
        let history_bytes = self.servers[master].backlog_history_bytes();
        for (server, node) in self.servers.iter().zip(&mut self.nodes) {
            if server.role.own.master == Some(master) && server.role.own.unlinked_since_us.is_some() {
                node.link.check_backlog(history_bytes);
            }
        }
    }

    fn pass_on(&mut self, from: usize, item: &Item, is_charged: bool) {
        let now_us = self.now_us();
        for node in 0..self.servers.len() {
            if self.master_of(node) != Some(from) {
                continue;
            }
            self.servers[node].count_work(PARCEL_WORK);
            if !self.nodes[node].link.send(item, now_us, is_charged, &self.servers[node]) {
                // As when Redis drops a replica whose output buffer is full.
                self.demand_full_sync(node);
                let link = &mut self.nodes[node].link;
                link.retry_us = Some(now_us + link.lag_us);
                self.brief_servers();
            }
        }
    }

    /// When something next arrives over any link.
    pub(super) fn next_arrival_us(&self) -> i64 {
        self.nodes.iter().fold(i64::MAX, |first_us, node| first_us.min(node.link.due_us()))
    }

    pub(super) fn deliver_due(&mut self) {
        let now_us = self.now_us();
        while let Some(node) = self.nodes.iter().position(|node| node.link.due_us() <= now_us) {
            if self.nodes[node].link.retry_us.take().is_some() {
                self.update_links();
            }
            self.deliver(node, now_us);
        }
    }

    /// Applies what is due by `until_us`, now. A replica hands its master's stream on to its own replicas as it is.
    pub(super) fn deliver(&mut self, node: usize, until_us: i64) {
        let now_us = self.now_us();
        self.servers[node].set_clock(now_us);
        while let Some(parcel) = self.nodes[node].link.receive(until_us) {
            let cost_ns = self.servers[node].obey(&parcel.item);
            self.servers[node].occupy(if parcel.is_charged { cost_ns } else { 0 });
            self.pass_on(node, &parcel.item, parcel.is_charged);
            self.collect_changes(node);
        }
        for sender in self.master_of(node).into_iter().chain([node]) {
            self.trim_backlog(sender);
        }
    }

    /// Up to when no link delivers and no server has work of its own.
    pub(super) fn all_quiet_until_us(&self) -> i64 {
        let busy = self.servers.iter().filter(|server| !server.is_idle());
        let first_us = self.servers.iter().map(Server::alarm_us).fold(self.next_arrival_us(), i64::min);
        busy.fold(first_us, |first_us, server| first_us.min(server.next_timer_us())) - 1
    }

    /// Looking changes nothing. There is nothing to compare with while the master is down.
    pub(super) fn discrepancy(&self, replica: usize, db: usize, key: &[u8]) -> Option<Discrepancy> {
        let (mut master, mut is_rewritten) = (replica, false);
        while let Some(above) = self.master_of(master) {
            is_rewritten |= self.nodes[master].link.unseen.has(db, key);
            master = above;
        }
        let has = |server: &Server| {
            let entry: Option<&Entry> = server.peek(db, key).map(|id| server.dbs()[db].entry(id));
            entry.is_some_and(|entry| !entry.is_dead(server.wall_ms(self.now_us())))
        };
        match (has(&self.servers[replica]), has(&self.servers[master])) {
            _ if self.servers[master].role.own.is_down || self.servers[replica].role.own.is_down => None,
            (true, false) => Some(Discrepancy::Stale),
            (true, true) if is_rewritten => Some(Discrepancy::Stale),
            (false, true) => Some(Discrepancy::FalseMiss),
            _ => None,
        }
    }
}
