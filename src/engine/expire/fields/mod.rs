//! Deleting the fields of a hash whose deadline has passed. Redis 8.8 and Valkey 9.1 do it in two different ways.
//!
//! Read `ordered.rs` for Redis, and `sampled.rs` for Valkey. What a command does when it meets a dead field is in
//! `commands/fields`. On both, the key goes with its last field, and that counts as a deletion and not as an expiry.

mod ordered;
mod sampled;

use crate::engine::basics::cost::EXPIRE_KEY_NS;
use crate::engine::keyspace::storage::Id;
use crate::engine::keyspace::value::Value;
use crate::engine::observe::journal::What;
use crate::engine::{Bytes, Server};
use std::rc::Rc;

pub(in crate::engine) use ordered::Backlog;

impl Server {
    /// Takes fields out of a hash, and gives their names. The caller says why, and sees to a hash that is now empty.
    pub(in crate::engine) fn remove_fields(&mut self, db: usize, id: Id, fields: &[Id]) -> Vec<Bytes> {
        self.edit(db, id, |value, tools| {
            let Value::Members(hash) = value else { return Vec::new() };
            let names = fields.iter().map(|&field| hash[field].name.clone()).collect();
            Rc::make_mut(hash).remove(fields, tools.meter);
            names
        })
    }

    /// Moves a hash to where its earliest deadline now puts it in the queue, or takes it out.
    pub(in crate::engine) fn refile(&mut self, db: usize, id: Id) {
        let value = self.dbs[db].entry(id).value();
        if value.filed_under_ms() != value.earliest_deadline_ms() {
            self.edit(db, id, |value, _| {
                if let Value::Members(hash) = value {
                    Rc::make_mut(hash).refile()
                }
            });
        }
    }

    /// Deletes up to `most` of a hash's dead fields, earliest first, and counts them as expired.
    pub(in crate::engine) fn remove_dead_fields(&mut self, db: usize, id: Id, most: usize) -> Vec<Bytes> {
        let hash = self.dbs[db].entry(id).value().as_members();
        let dead = hash.map_or_else(Vec::new, |hash| hash.dead(self.now_ms(), most));
        if dead.is_empty() {
            return Vec::new();
        }
        // Nothing has measured this, so a field is priced as a key is.
        self.meter.charge(EXPIRE_KEY_NS * dead.len() as u64);
        self.stats.expired_fields += dead.len() as u64;
        self.remove_fields(db, id, &dead)
    }

    /// Tells everyone that these fields have expired, and deletes their key if they were its last. Says whether it did.
    fn conclude_field_expiry(&mut self, db: usize, id: Id, names: &[Bytes]) -> bool {
        let key = self.dbs[db].entry(id).name.clone();
        self.stats.actively_expired_fields += names.len() as u64;
        self.record_fields(db, &key, What::Written(self.version().field_expiry_class(), "hexpired"), names);
        let is_empty = self.dbs[db].entry(id).value().length() == 0;
        if is_empty {
            self.remove(db, id, self.config.lazyfree_lazy_expire);
            self.record(db, &key, What::Deleted);
        }
        is_empty
    }
}
