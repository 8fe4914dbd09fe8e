//! A database's hashes that have a field with a deadline.

use crate::engine::basics::cost::Meter;
use crate::engine::keyspace::dict::Dict;
use crate::engine::keyspace::storage::Id;
use crate::engine::keyspace::value::Order;
use crate::engine::version::{FieldExpiry, Version};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct TimedHashes {
    /// By their earliest deadline. Redis 8.8 keeps them so. For Valkey it is only the truth that figures show.
    queue: Order,
    len: u32,
    /// Valkey's third table, and where its cycle resumes.
    pub(in crate::engine) table: Dict,
    pub(in crate::engine) cursor: u64,
    has_table: bool,
}

impl TimedHashes {
    pub(super) fn new(version: Version) -> Self {
        let has_table = version.field_expiry() == FieldExpiry::Sampled;
        Self { table: Dict::new(version.buckets()), has_table, ..Self::default() }
    }

    pub fn len(&self) -> u32 {
        self.len
    }

    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    pub fn first(&self) -> Option<Id> {
        self.queue.first()
    }

    /// Up to `most`, with the earliest deadline first.
    pub fn soonest(&self, most: usize) -> Vec<Id> {
        self.queue.slice(0..most)
    }

    pub fn table(&self) -> &Dict {
        &self.table
    }

    pub fn cursor(&self) -> u64 {
        self.cursor
    }

    /// A hash's earliest deadline has changed. `earliest_ms` gives that of any other.
    #[inline(never)]
    pub(super) fn refile(
        &mut self,
        (id, hash): (Id, u32),
        [old_ms, new_ms]: [Option<i64>; 2],
        earliest_ms: &dyn Fn(Id) -> Option<i64>,
    ) {
        let precedes = |ms| move |other| other != id && (earliest_ms(other), other) < (ms, id);
        if old_ms.is_some() {
            self.queue.remove(precedes(old_ms));
        }
        if new_ms.is_some() {
            self.queue.insert(id, precedes(new_ms));
        }
        self.len = self.len + u32::from(new_ms.is_some()) - u32::from(old_ms.is_some());
        let free = &mut Meter::default();
        match (old_ms, new_ms) {
            (None, Some(_)) if self.has_table => {
                self.table.step_before_insert(u64::MAX, free);
                self.table.link(id, hash);
            }
            (Some(_), None) if self.has_table => {
                self.table.step_before_search(free);
                self.table.delete(id, free);
            }
            _ => {}
        }
    }
}
