//! Lazy expiry: any command that looks a key up checks its deadline first.

use crate::engine::Server;
use crate::engine::basics::cost::EXPIRE_KEY_NS;
use crate::engine::keyspace::storage::Id;
use crate::engine::observe::journal::What;
use crate::engine::observe::latency::Event;

impl Server {
    /// Whether a reader must take the key for missing. A master deletes it, and a replica waits to be told to.
    #[inline(always)]
    pub(in crate::engine) fn hide_if_dead(&mut self, db: usize, id: Id) -> bool {
        if !self.role.is_replica() {
            return self.expire_if_dead(db, id);
        }
        self.dbs[db].expires.step_before_search(&mut self.meter);
        self.dbs[db].entry(id).is_dead(self.now_ms()) && !self.is_replaying
    }

    /// Deletes the key if it is dead, and says whether it was. Both lazy expiry and the cycle come here.
    #[inline(always)]
    pub(in crate::engine) fn expire_if_dead(&mut self, db: usize, id: Id) -> bool {
        self.dbs[db].expires.step_before_search(&mut self.meter);
        let is_dead = self.dbs[db].entry(id).is_dead(self.now_ms()) && !self.is_replaying;
        if is_dead {
            self.expire(db, id);
        }
        is_dead
    }

    #[inline(never)]
    fn expire(&mut self, db: usize, id: Id) {
        let before_ns = self.meter.spent_ns();
        let entry = self.remove(db, id, self.config.lazyfree_lazy_expire);
        self.meter.charge(EXPIRE_KEY_NS);
        self.time_event(Event::ExpireDel, self.meter.spent_ns() - before_ns);
        self.stats.expired_keys += 1;
        self.record(db, &entry.name, What::Expired { deadline_ms: entry.deadline_ms().unwrap_or_default() });
        self.propagate_deletion(db, &entry.name, self.config.lazyfree_lazy_expire);
    }
}
