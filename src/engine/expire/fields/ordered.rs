//! Redis 8.8 does not sample for dead fields. It keeps a database's hashes in a queue, by their earliest deadline,
//! and takes from the front until it meets one that is not due. So a dead field rarely outlives the next tick.
//! The price is paid on every write that changes a hash's earliest deadline, which moves it in the queue.
//!
//! In Redis 8.8: `activeSubexpires` in `t_hash.c`, which `activeExpireCycle` calls before each database.

use crate::engine::Server;
use crate::engine::config::DATABASES;
use crate::engine::expire::Pace;

impl Server {
    #[inline(never)]
    pub(in crate::engine::expire) fn expire_fields_in_order(&mut self, pace: Pace) {
        let (db, quota) = (self.expiry.fields.db, self.field_quota(pace));
        let mut left = quota;
        while left > 0
            && let Some(id) = self.dbs.get(db).and_then(|db| db.timed_hashes.first())
        {
            // If the first hash is not due, none behind it is.
            if self.dbs[db].entry(id).value().filed_under_ms() >= Some(self.now_ms()) {
                break;
            }
            self.trace.visited_hash(db, &self.dbs[db], id);
            let names = self.remove_dead_fields(db, id, left);
            self.refile(db, id);
            if !names.is_empty() {
                left -= names.len();
                self.propagate_field_deletions(db, &self.dbs[db].entry(id).name.clone(), &names);
                self.conclude_field_expiry(db, id, &names);
            }
        }
        // A database keeps its turn for as long as it uses the whole quota.
        self.expiry.fields = match left {
            0 => Backlog { db, fields_done: self.expiry.fields.fields_done + quota },
            _ => Backlog { db: (db + 1) % DATABASES, fields_done: 0 },
        };
    }

    /// After each million fields without catching up, a slow cycle takes that many times more.
    fn field_quota(&self, pace: Pace) -> usize {
        let millions = if pace == Pace::Slow { self.expiry.fields.fields_done / 1_000_000 } else { 0 };
        FIELDS_PER_SECOND / self.effective_hz() as usize * millions.clamp(1, LARGEST_QUOTA_FACTOR)
    }
}

/// For each of the 16 calls that a tick makes.
const FIELDS_PER_SECOND: usize = 10_000;
const LARGEST_QUOTA_FACTOR: usize = 32;

/// Whose turn it is, and for how long that database has been behind.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Backlog {
    db: usize,
    fields_done: usize,
}

impl Backlog {
    pub fn is_behind(self) -> bool {
        self.fields_done > 0
    }
}
