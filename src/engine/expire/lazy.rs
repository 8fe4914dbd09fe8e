//! Lazy expiry: a command that looks a key up checks its deadline first, so a dead key is never served.
//!
//! In Redis 7.2: `expireIfNeeded` and `keyIsExpired` in `db.c`, which `lookupKey` calls.

use crate::engine::Server;
use crate::engine::basics::cost::EXPIRE_KEY_NS;
use crate::engine::keyspace::storage::Id;
use crate::engine::observe::journal::What;
use crate::engine::observe::latency::Event;

impl Server {
    /// Whether a reader must take the key for missing.
    #[inline(always)]
    pub(in crate::engine) fn hide_if_dead(&mut self, db: usize, id: Id) -> bool {
        if self.keeps_dead_keys() { self.is_past_deadline(db, id) } else { self.expire_if_dead(db, id) }
    }

    /// A replica hides a dead key, but keeps it until its master sends the DEL. So does a master during CLIENT PAUSE.
    #[inline(always)]
    pub fn keeps_dead_keys(&self) -> bool {
        self.role.is_replica() || self.clients.pause.is_some()
    }

    /// Deletes the key if it is dead, and says whether it was. The active cycle comes here too.
    #[inline(always)]
    pub(in crate::engine) fn expire_if_dead(&mut self, db: usize, id: Id) -> bool {
        let is_dead = self.is_past_deadline(db, id);
        if is_dead {
            self.expire(db, id);
        }
        is_dead
    }

    /// Quirk: "after the deadline" is strict, so a key is still alive in the very millisecond of it.
    #[inline(always)]
    fn is_past_deadline(&mut self, db: usize, id: Id) -> bool {
        // The deadline is in a table of its own, and every search of a table helps its rehash along.
        self.dbs[db].expires.step_before_search(&mut self.meter);
        // Commands from a master or from the AOF must find the keys that they found the first time.
        self.dbs[db].entry(id).is_dead(self.now_ms()) && !self.is_replaying
    }

    /// `deleteExpiredKeyAndPropagate` in `db.c`. Only now do subscribers, replicas and the AOF hear of it.
    #[inline(never)]
    fn expire(&mut self, db: usize, id: Id) {
        let (in_background, before_ns) = (self.config.lazyfree_lazy_expire, self.meter.spent_ns());
        let entry = self.remove(db, id, in_background);
        self.meter.charge(EXPIRE_KEY_NS);
        self.time_event(Event::ExpireDel, self.meter.spent_ns() - before_ns);
        self.stats.expired_keys += 1;
        self.record(db, &entry.name, What::Expired { deadline_ms: entry.deadline_ms().unwrap_or_default() });
        self.propagate_deletion(db, &entry.name, in_background);
    }
}
