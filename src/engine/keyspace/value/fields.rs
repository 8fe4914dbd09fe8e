//! The deadlines of a hash's fields, and what a field weighs on the servers that have them.

use super::members::CHANGE_WORK;
use super::{Encoding, Member, Members, Tools, listpack};
use crate::engine::Bytes;
use crate::engine::keyspace::allocation::{reported_string_bytes, size_class, string_bytes, string_header_bytes};
use crate::engine::keyspace::storage::Id;
use crate::engine::version::{FieldExpiry, Version};
use std::num::NonZeroI64;

/// What places a packed hash in Redis 8.8's queue, and points at its listpack.
pub(super) const DEADLINE_COLUMN_HEADER_BYTES: u64 = 24;
/// Up to this size, a field's value is in the same allocation as its name.
const LARGEST_JOINED_BYTES: u64 = 128;
const POINTER_BYTES: u64 = 8;
/// The least header that a string can have if it must hold flags.
const FLAGGED_HEADER_BYTES: u64 = 3;
/// Valkey lists a hash's timed fields in one array up to this many, and then in a tree of smaller lists.
const LONGEST_ARRAY: u64 = 127;
/// Measured with 1,000 fields. The tree's shape is not modelled.
const TREE_BYTES_PER_FIELD: u64 = 15;

impl Member {
    pub fn field(name: &Bytes, value: &Bytes, deadline_ms: Option<i64>, now_ms: i64) -> Self {
        let deadline = deadline_ms.and_then(|ms| NonZeroI64::new(ms.max(1)));
        Self { name: name.clone(), value: value.clone(), score: 0.0, deadline, ttl_set_at_ms: now_ms }
    }

    pub fn deadline_ms(&self) -> Option<i64> {
        self.deadline.map(i64::from)
    }

    /// As for a key, the millisecond of the deadline is still life.
    pub fn is_dead(&self, now_ms: i64) -> bool {
        self.deadline_ms().is_some_and(|deadline| now_ms > deadline)
    }

    /// In a listpack with deadlines, every field has a third element.
    pub(super) fn packed_deadline_bytes(&self) -> u64 {
        listpack::element_bytes(&Bytes::from(self.deadline_ms().unwrap_or(0)))
    }

    /// A field in a table, as it is allocated or as MEMORY USAGE reports it.
    pub(super) fn field_bytes(&self, version: Version, is_reported: bool) -> u64 {
        let is_unrounded = is_reported && version.reports_unrounded();
        let (name_len, value_len) = (self.name.len() as u64, self.value.len() as u64);
        // Redis 8.8 links a timed field into its hash's own queue.
        let deadline_bytes = if version.field_expiry() == FieldExpiry::Ordered { 16 } else { 8 };
        let flagged_name = string_header_bytes(name_len).max(FLAGGED_HEADER_BYTES) + name_len + 1;
        let name_bytes = match self.deadline {
            Some(_) => deadline_bytes + flagged_name,
            None => string_header_bytes(name_len) + name_len + 1,
        };
        let joined = name_bytes + FLAGGED_HEADER_BYTES + value_len + 1;
        let round = |bytes| if is_unrounded { bytes } else { size_class(bytes) };
        if joined <= LARGEST_JOINED_BYTES {
            return round(joined);
        }
        let value_bytes = if is_unrounded { reported_string_bytes } else { string_bytes }(self.value.len());
        round(POINTER_BYTES + deadline_bytes * u64::from(self.deadline.is_some()) + flagged_name) + value_bytes
    }
}

impl Members {
    pub fn earliest_deadline_ms(&self) -> Option<i64> {
        self[self.timed.first()?].deadline_ms()
    }

    /// When the active cycle is to look at it. Quirk: Redis 8.8 leaves a hash where it is in the queue when a field
    /// merely loses its deadline, so the hash may turn out to have no dead field, or no deadline at all.
    pub fn filed_under_ms(&self) -> Option<i64> {
        match self.version.field_expiry() {
            FieldExpiry::Ordered => self.filed_ms.map(i64::from),
            _ => self.earliest_deadline_ms(),
        }
    }

    pub fn refile(&mut self) {
        self.filed_ms = self.timed.first().and_then(|id| self[id].deadline);
    }

    /// Unlike `put`, it never finds the hash too big for its encoding.
    pub fn retime(&mut self, id: Id, deadline_ms: Option<i64>, now_ms: i64, tools: &mut Tools) {
        let field = Member::field(&self[id].name, &self[id].value, deadline_ms, now_ms);
        if deadline_ms.is_some() {
            self.allow_deadlines(tools);
        }
        tools.meter.count(CHANGE_WORK);
        self.update(id, field);
    }

    pub fn latest_deadline_ms(&self) -> Option<i64> {
        let last = (self.timed_len as usize).checked_sub(1)?;
        self[self.timed.slice(last..last + 1)[0]].deadline_ms()
    }

    pub fn soonest_to_die(&self, most: usize) -> Vec<Id> {
        self.timed.slice(0..most)
    }

    /// Up to `most` of the dead fields, earliest first.
    pub fn dead(&self, now_ms: i64, most: usize) -> Vec<Id> {
        self.soonest_to_die(self.dead_len(now_ms).min(most))
    }

    pub fn dead_len(&self, now_ms: i64) -> usize {
        self.timed.rank(|id| self[id].is_dead(now_ms))
    }

    pub fn has_deadline_column(&self) -> bool {
        self.has_deadline_column
    }

    /// Changes to an encoding that can hold deadlines. It never changes back.
    pub fn allow_deadlines(&mut self, tools: &mut Tools) {
        if self.encoding == Encoding::Listpack && !self.has_deadline_column {
            self.has_deadline_column = self.version.packs_field_deadlines();
            let encoding = if self.has_deadline_column { Encoding::Listpack } else { Encoding::Table };
            self.convert(encoding, self.len(), tools.meter);
        }
    }

    /// Valkey's list of the fields that have a deadline. One alone needs none.
    pub(super) fn deadline_list_bytes(&self) -> u64 {
        match u64::from(self.timed_len) {
            _ if self.version.field_expiry() != FieldExpiry::Sampled => 0,
            0 | 1 => 0,
            fields @ ..=LONGEST_ARRAY => size_class(POINTER_BYTES * (1 + fields)),
            fields => fields * TREE_BYTES_PER_FIELD,
        }
    }
}
