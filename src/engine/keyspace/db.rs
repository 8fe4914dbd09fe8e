//! One database: its entries, the main dict that finds them by name, and the expires dict of those with a deadline.

use crate::engine::Bytes;
use crate::engine::basics::aside::Aside;
use crate::engine::basics::cost::Meter;
use crate::engine::keyspace::allocation::{OBJECT_HEADER_BYTES, string_bytes};
use crate::engine::keyspace::deadlines::Deadlines;
use crate::engine::keyspace::dict::Dict;
use crate::engine::keyspace::object::Shape;
use crate::engine::keyspace::storage::{Id, Slab};
use crate::engine::keyspace::timed_hashes::TimedHashes;
use crate::engine::keyspace::value::{StringValue, Value};
use crate::engine::version::Version;

const NO_DEADLINE: i64 = i64::MIN;
/// No deadline either, but the key's object has room for one.
const DEADLINE_REMOVED: i64 = NO_DEADLINE + 1;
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
        (self.deadline_ms > DEADLINE_REMOVED).then_some(self.deadline_ms)
    }

    pub fn shape(&self) -> Shape<'_> {
        Shape { name_len: self.name.len(), has_deadline_room: self.deadline_ms != NO_DEADLINE, value: &self.value }
    }

    #[inline(always)]
    fn sizes(&self, version: Version) -> Sizes {
        let real = string_bytes(self.name.len()) + self.value.real_bytes();
        Sizes { redis: self.shape().allocated_bytes(version), real }
    }

    /// A text that does not fit beside the name and the deadline gets an allocation of its own.
    fn repack(&mut self, version: Version) {
        if let Value::String(StringValue::Embedded(text)) = &self.value
            && !self.shape().embeds(text.len(), version)
        {
            self.value = Value::String(StringValue::raw(text.clone()));
        }
    }

    /// Its object has room for a deadline that it no longer has.
    pub(in crate::engine) fn has_spare_deadline_room(&self) -> bool {
        self.deadline_ms != NO_DEADLINE && self.deadline_ms().is_none()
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
    version: Version,
    pub(in crate::engine) entries: Slab<Entry>,
    pub(in crate::engine) main: Dict,
    pub(in crate::engine) expires: Dict,
    deadlines: Deadlines,
    pub(in crate::engine) timed_hashes: TimedHashes,
    /// Of all names and values.
    sizes: Sizes,
    /// Where the active cycle resumes.
    pub(in crate::engine) expire_cursor: u64,
    pub(in crate::engine) avg_ttl_ms: i64,
    /// For whoever remembers something about the deadlines: it is wiped when any is set or removed.
    pub(in crate::engine) mark: Aside<Option<usize>>,
    /// The entries that the coming commands will probably name, the first of them last.
    pub(in crate::engine) forecast: Aside<Vec<Id>>,
}

impl Db {
    pub fn new(version: Version) -> Self {
        let [main, expires] = [version.buckets(); 2].map(Dict::new);
        Self { version, main, expires, timed_hashes: TimedHashes::new(version), ..Self::default() }
    }

    pub fn version(&self) -> Version {
        self.version
    }

    /// The third is empty unless the server is Valkey.
    pub fn tables(&self) -> [&Dict; 3] {
        [&self.main, &self.expires, &self.timed_hashes.table]
    }

    pub fn timed_hashes(&self) -> &TimedHashes {
        &self.timed_hashes
    }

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
        self.sizes.redis + self.main.entry_bytes() + self.expires.entry_bytes() + self.timed_hashes.table.entry_bytes()
    }

    pub fn bucket_bytes(&self) -> u64 {
        self.main.bucket_bytes() + self.expires.bucket_bytes() + self.timed_hashes.table.bucket_bytes()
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
        let id = self.entries.insert(entry);
        self.main.link(id, hash);
        match self.version.joins_key_and_value() {
            false => self.sizes.add(self.entries[id].sizes(self.version)),
            true => self.weigh_in(id, None),
        }
        id
    }

    pub(in crate::engine) fn remove(&mut self, id: Id, meter: &mut Meter) -> Entry {
        self.main.step_before_search(meter);
        self.unlink_deadline(id, meter);
        if !self.timed_hashes.is_empty() {
            self.refile(id, [self.entries[id].value.filed_under_ms(), None]);
        }
        self.main.delete(id, meter);
        self.forecast.0.clear();
        let entry = &self.entries[id];
        self.sizes.subtract(entry.sizes(self.version));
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
        let joined = self.version.joins_key_and_value().then(|| self.weigh_out(id));
        let value = &mut self.entries[id].value;
        if joined.is_none() {
            self.sizes.subtract(Sizes::of(value));
        }
        let result = change(value);
        match joined {
            None => self.sizes.add(Sizes::of(value)),
            Some(earliest_ms) => self.weigh_in(id, earliest_ms),
        }
        result
    }

    /// Where a key is one object, a change to any part of it goes between this and `weigh_in`, which takes the result.
    fn weigh_out(&mut self, id: Id) -> Option<i64> {
        self.sizes.subtract(self.entries[id].sizes(self.version));
        self.entries[id].value.filed_under_ms()
    }

    fn weigh_in(&mut self, id: Id, earliest_field_ms: Option<i64>) {
        self.entries[id].repack(self.version);
        self.sizes.add(self.entries[id].sizes(self.version));
        self.refile(id, [earliest_field_ms, self.entries[id].value.filed_under_ms()]);
    }

    fn refile(&mut self, id: Id, earliest_field_ms: [Option<i64>; 2]) {
        if earliest_field_ms[0] != earliest_field_ms[1] {
            let earliest_of = |other| self.entries[other].value.filed_under_ms();
            self.timed_hashes.refile((id, self.main.hash_of(id)), earliest_field_ms, &earliest_of);
        }
    }

    /// For a key without a deadline whose object is made anew, with room for one or without.
    pub(in crate::engine) fn set_deadline_room(&mut self, id: Id, has_room: bool) {
        if self.version.joins_key_and_value() && self.entries[id].deadline_ms().is_none() {
            let earliest_ms = self.weigh_out(id);
            self.entries[id].deadline_ms = if has_room { DEADLINE_REMOVED } else { NO_DEADLINE };
            self.weigh_in(id, earliest_ms);
        }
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
        self.set_deadline_room(id, true);
        let (entry, deadline_ms) = (&mut self.entries[id], deadline_ms.max(DEADLINE_REMOVED + 1));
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
        self.entries[id].deadline_ms = DEADLINE_REMOVED;
        Some(deadline_ms)
    }

    #[inline(always)]
    fn unlink_deadline(&mut self, id: Id, meter: &mut Meter) -> Option<i64> {
        self.expires.step_before_search(meter);
        let deadline_ms = self.entries[id].deadline_ms()?;
        self.expires.delete(id, meter);
        self.deadlines.remove(deadline_ms);
        self.mark.0 = None;
        Some(deadline_ms)
    }
}
