//! One database: its entries, the main dict that finds them by name, and the expires dict of those with a deadline.

use crate::engine::Bytes;
use crate::engine::basics::aside::Aside;
use crate::engine::basics::cost::Meter;
use crate::engine::keyspace::allocation::{DICT_ENTRY_BYTES, OBJECT_HEADER_BYTES, string_bytes};
use crate::engine::keyspace::deadlines::Deadlines;
use crate::engine::keyspace::dict::Dict;
use crate::engine::keyspace::storage::{Id, Slab};
use crate::engine::keyspace::value::Value;

const NO_DEADLINE: i64 = i64::MIN;
/// Our own entry, links and buckets for one key.
const REAL_BYTES_PER_KEY: u64 = 100;

/// The order is fixed so that reading `truth`, `bits` and the deadline reaches every cache line of it.
#[derive(Clone, Debug, PartialEq)]
#[repr(C)]
pub struct Entry {
    pub truth: Truth,
    /// The 24 bits that hold an LRU stamp or an LFU counter. A shared integer's are elsewhere: use `Server::access_bits`.
    pub(in crate::engine) bits: u32,
    value: Value,
    pub name: Bytes,
    deadline_ms: i64,
}

/// What Redis does not record about a key. Only figures read it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(Rust, packed(4))]
pub struct Truth {
    pub ttl_set_at_ms: i64,
    pub last_used_us: i64,
    pub touches: u32,
}

impl Default for Entry {
    fn default() -> Self {
        Self::new(Bytes::default(), Value::default(), 0, 0)
    }
}

impl Entry {
    pub(in crate::engine) fn new(name: Bytes, value: Value, bits: u32, now_us: i64) -> Self {
        Self { name, value, bits, deadline_ms: NO_DEADLINE, truth: Truth { last_used_us: now_us, ..Truth::default() } }
    }

    pub fn value(&self) -> &Value {
        &self.value
    }

    pub(in crate::engine) fn into_value(self) -> Value {
        self.value
    }

    pub fn deadline_ms(&self) -> Option<i64> {
        (self.deadline_ms != NO_DEADLINE).then_some(self.deadline_ms)
    }

    #[inline(always)]
    fn sizes(&self) -> Sizes {
        let (name_bytes, value) = (string_bytes(self.name.len()), Sizes::of(&self.value));
        Sizes { redis: name_bytes + value.redis, real: name_bytes + value.real }
    }

    /// A key is still alive in the very millisecond of its deadline.
    pub fn is_dead(&self, now_ms: i64) -> bool {
        self.deadline_ms().is_some_and(|deadline| now_ms > deadline)
    }
}

/// Bytes as Redis would allocate them, and as this process does.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Sizes {
    redis: u64,
    real: u64,
}

impl Sizes {
    #[inline(always)]
    fn of(value: &Value) -> Self {
        Self { redis: value.allocated_bytes(), real: value.real_bytes() }
    }

    fn add(&mut self, more: Self) {
        (self.redis, self.real) = (self.redis + more.redis, self.real + more.real);
    }

    fn subtract(&mut self, less: Self) {
        (self.redis, self.real) = (self.redis - less.redis, self.real - less.real);
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Db {
    pub(in crate::engine) entries: Slab<Entry>,
    pub(in crate::engine) main: Dict,
    pub(in crate::engine) expires: Dict,
    deadlines: Deadlines,
    /// Of all names and values.
    sizes: Sizes,
    /// Where the active cycle resumes.
    pub(in crate::engine) expire_cursor: u64,
    pub(in crate::engine) avg_ttl_ms: i64,
    /// For whoever remembers something about the deadlines: it is wiped when any is set or removed.
    pub(in crate::engine) mark: Aside<Option<usize>>,
}

impl Db {
    pub fn main(&self) -> &Dict {
        &self.main
    }

    pub fn expires(&self) -> &Dict {
        &self.expires
    }

    pub fn entry(&self, id: Id) -> &Entry {
        &self.entries[id]
    }

    /// The name of the key that has this id now, if any has.
    pub fn name_of(&self, id: Id) -> Option<Bytes> {
        let is_in_use = (id as usize) < self.entries.capacity() && self.main.bucket_of(id).is_some();
        is_in_use.then(|| self.entries[id].name.clone())
    }

    pub fn expire_cursor(&self) -> u64 {
        self.expire_cursor
    }

    pub fn dead_keys(&self, now_ms: i64) -> u32 {
        self.deadlines.count_before(now_ms)
    }

    pub fn earliest_deadline_ms(&self) -> Option<i64> {
        self.deadlines.earliest()
    }

    pub fn latest_deadline_ms(&self) -> Option<i64> {
        self.deadlines.latest()
    }

    pub fn used_bytes(&self) -> u64 {
        self.key_bytes() + self.bucket_bytes()
    }

    /// Everything but the bucket arrays.
    pub fn key_bytes(&self) -> u64 {
        self.sizes.redis + u64::from(self.main.len() + self.expires.len()) * DICT_ENTRY_BYTES
    }

    pub fn bucket_bytes(&self) -> u64 {
        self.main.bucket_bytes() + self.expires.bucket_bytes()
    }

    /// What INFO counts as overhead rather than data: buckets, entries and object headers.
    pub(in crate::engine) fn table_bytes(&self) -> u64 {
        self.used_bytes() - self.sizes.redis + u64::from(self.main.len()) * OBJECT_HEADER_BYTES
    }

    pub(in crate::engine) fn real_bytes(&self) -> u64 {
        self.sizes.real + self.entries.capacity() as u64 * REAL_BYTES_PER_KEY
    }

    #[inline(always)]
    pub(in crate::engine) fn peek(&self, name: &Bytes, hash: u32) -> Option<Id> {
        self.main.peek(hash, |id| self.entries[id].name == *name)
    }

    pub(in crate::engine) fn insert(&mut self, entry: Entry, hash: u32, spare_bytes: u64, meter: &mut Meter) -> Id {
        self.main.step_before_insert(spare_bytes, meter);
        self.sizes.add(entry.sizes());
        let id = self.entries.insert(entry);
        self.main.link(id, hash);
        id
    }

    pub(in crate::engine) fn remove(&mut self, id: Id, meter: &mut Meter) -> Entry {
        self.main.step_before_search(meter);
        self.unlink_deadline(id, meter);
        self.main.unlink(id);
        let entry = &self.entries[id];
        self.sizes.subtract(entry.sizes());
        if entry.name.is_on_heap() || entry.value.is_on_heap() {
            return self.entries.remove(id);
        }
        let entry = entry.clone();
        self.entries.abandon(id);
        entry
    }

    /// Changes a value, keeping the memory totals right.
    #[inline(always)]
    pub(in crate::engine) fn edit<R>(&mut self, id: Id, change: impl FnOnce(&mut Value) -> R) -> R {
        let value = &mut self.entries[id].value;
        self.sizes.subtract(Sizes::of(value));
        let result = change(value);
        self.sizes.add(Sizes::of(value));
        result
    }

    pub(in crate::engine) fn set_deadline(
        &mut self,
        id: Id,
        deadline_ms: i64,
        now_ms: i64,
        spare_bytes: u64,
        meter: &mut Meter,
    ) {
        self.main.step_before_search(meter);
        self.expires.step_before_insert(spare_bytes, meter);
        let entry = &mut self.entries[id];
        match entry.deadline_ms() {
            Some(old) => self.deadlines.remove(old),
            None => self.expires.link(id, self.main.hash_of(id)),
        }
        entry.deadline_ms = deadline_ms;
        entry.truth.ttl_set_at_ms = now_ms;
        self.deadlines.add(deadline_ms);
        self.mark.0 = None;
    }

    /// Returns the deadline that the key had.
    #[inline(always)]
    pub(in crate::engine) fn clear_deadline(&mut self, id: Id, meter: &mut Meter) -> Option<i64> {
        let deadline_ms = self.unlink_deadline(id, meter)?;
        self.entries[id].deadline_ms = NO_DEADLINE;
        Some(deadline_ms)
    }

    #[inline(always)]
    fn unlink_deadline(&mut self, id: Id, meter: &mut Meter) -> Option<i64> {
        self.expires.step_before_search(meter);
        let deadline_ms = self.entries[id].deadline_ms()?;
        self.expires.unlink(id);
        self.deadlines.remove(deadline_ms);
        self.mark.0 = None;
        Some(deadline_ms)
    }
}
