//! What only a replica does: apply its master's stream, and if it is writable, expire the keys that were written to it.

use crate::engine::Server;
use crate::engine::clients::ClientId;
use crate::engine::disk::FullSync;
use crate::engine::disk::snapshot::Snapshot;
use crate::engine::observe::journal::Cause;
use crate::engine::replication::propagate::Item;

/// Stands in the journal for the sender of what a replica applies.
pub const FROM_MASTER: ClientId = ClientId::MAX;
/// A tick stops looking at local TTLs once it has met more living keys than this, or has used up its time.
const TOLERATED_LIVING_KEYS: u32 = 3;
const LOCAL_EXPIRY_BUDGET_NS: u64 = 1_000_000;

impl Server {
    /// Returns the modelled time that it took.
    pub fn obey(&mut self, item: &Item) -> u64 {
        self.extend_backlog(item);
        // A replica that heeds `maxmemory` evicts first, but never refuses its master.
        self.make_room();
        let first_change = self.journal.len();
        let cost_ns = self.replay(item);
        for change in &mut self.journal[first_change..] {
            change.client = FROM_MASTER;
        }
        cost_ns
    }

    /// A full sync. Dead keys come too, for the master to delete.
    pub fn sync_from(&mut self, snapshot: &Snapshot, offset: u64) {
        let sync =
            FullSync { at_us: self.now_us, keys_before: self.key_count(), keys_sent: snapshot.key_count(), offset };
        (self.disk.last_sync, self.disk.has_synced) = (Some(sync), true);
        self.read_in(snapshot, true);
        self.restart_aof();
        (self.role.own.offset, self.role.local_ttls) = (offset, Default::default());
        self.drop_backlog();
        self.start_backlog();
        let takes_ns = self.meter.take_spent_ns();
        self.occupy(takes_ns);
    }

    /// A replica that is told nothing else leaves eviction to its master.
    pub fn ignores_maxmemory(&self) -> bool {
        self.role.is_replica() && self.config.replica_ignore_maxmemory
    }

    /// The master has never heard of these keys, and would never delete them.
    pub(in crate::engine) fn expire_local_keys(&mut self) {
        self.cause = Cause::ExpireCycle;
        let mut living = 0;
        while living <= TOLERATED_LIVING_KEYS
            && self.meter.spent_ns() < LOCAL_EXPIRY_BUDGET_NS
            && let Some((db, key)) = self.role.local_ttls.draw(&mut self.random.expiry, &mut self.meter)
        {
            let found = self.peek(db, &key).filter(|&id| self.dbs[db].entry(id).deadline_ms().is_some());
            if found.is_some_and(|id| !self.expire_if_dead(db, id)) {
                living += 1;
            } else {
                self.role.local_ttls.remove(db, &key);
            }
        }
    }
}
