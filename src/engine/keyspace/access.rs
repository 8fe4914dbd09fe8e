//! What commands do to keys: look up, touch, write and delete. `lookup` is where lazy expiry comes in.

use crate::engine::evict::lfu;
use crate::engine::evict::lru;
use crate::engine::keyspace::db::Entry;
use crate::engine::keyspace::storage::{Id, Paged};
use crate::engine::keyspace::value::{SHARED_INTEGERS, StringValue, Tools, Value};
use crate::engine::observe::journal::What;
use crate::engine::version::Object;
use crate::engine::{Bytes, Server};

/// What a lookup counts as. On a master, every kind deletes a dead key.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Lookup {
    /// GET and its like: a touch, and a hit or a miss.
    Read,
    /// A touch only.
    Write,
    /// EXISTS, TYPE and TTL: a hit or a miss, but no touch.
    Inspect,
    /// OBJECT: the same, without the `keymiss` event.
    InspectQuietly,
}

fn bits_of<'a>(entry: &'a mut Entry, shared_bits: &'a mut Paged<u32>) -> &'a mut u32 {
    entry.value().shared_integer().map_or(&mut entry.bits, |number| &mut shared_bits[number])
}

impl Server {
    pub fn hash(&self, name: &[u8]) -> u32 {
        self.hash_seed.hash(name) as u32
    }

    /// Finds a key, dead or alive, and changes nothing at all.
    pub fn peek(&self, db: usize, name: &[u8]) -> Option<Id> {
        self.dbs.get(db)?.peek(&Bytes::new(name), self.hash(name))
    }

    /// Finds a key, dead or alive, as Redis does: after a rehash step.
    #[inline(always)]
    pub(in crate::engine) fn find(&mut self, db: usize, name: &Bytes) -> Option<Id> {
        self.dbs[db].main.step_before_search(&mut self.meter);
        self.meter.count(1 + name.len() as u64 / 64);
        self.dbs[db].recall(name).or_else(|| self.dbs[db].peek(name, self.hash(name)))
    }

    /// Finds a live key.
    pub(in crate::engine) fn lookup(&mut self, db: usize, name: &Bytes, kind: Lookup) -> Option<Id> {
        let found = self
            .find(db, name)
            .filter(|&id| !if kind == Lookup::Write { self.expire_if_dead(db, id) } else { self.hide_if_dead(db, id) });
        match found {
            _ if kind == Lookup::Write => {}
            Some(_) => self.stats.hits += 1,
            None => {
                self.stats.misses += 1;
                if kind != Lookup::InspectQuietly {
                    self.record(db, name, What::Missed);
                }
            }
        }
        if let (Some(id), Lookup::Read | Lookup::Write, false) = (found, kind, self.clients.no_touch) {
            self.touch(db, id);
        }
        found
    }

    /// The 24 bits of a key's value. All keys that hold one shared integer have the same.
    pub fn access_bits(&self, entry: &Entry) -> u32 {
        entry.value().shared_integer().map_or(entry.bits, |number| self.shared_bits[number])
    }

    pub(in crate::engine) fn set_access_bits(&mut self, db: usize, id: Id, bits: u32) {
        *bits_of(&mut self.dbs[db].entries[id], &mut self.shared_bits) = bits;
    }

    #[inline(always)]
    fn touch(&mut self, db: usize, id: Id) {
        let now_ms = self.now_ms();
        let entry = &mut self.dbs[db].entries[id];
        entry.truth.touches = entry.truth.touches.saturating_add(1);
        if self.config.maxmemory_policy.is_lrm() {
            return;
        }
        entry.truth.last_used_us = self.now_us;
        // A stamp is a write, which would cost a whole page.
        if self.disk.child.is_some() {
            return;
        }
        let bits = if self.config.maxmemory_policy.is_lfu() {
            let field = lfu::Field::from_bits(*bits_of(entry, &mut self.shared_bits));
            let roll = field.touch(now_ms, self.config.decay(), self.config.lfu_log_factor, self.random.lfu.unit());
            self.trace.rolled(db, entry, roll);
            roll.result.bits()
        } else {
            lru::clock(now_ms)
        };
        *bits_of(entry, &mut self.shared_bits) = bits;
    }

    /// Under an LRM policy only a change stamps a key: `updateLRM` in Redis 8.8's `db.c`.
    #[inline(never)]
    pub(in crate::engine) fn stamp_change(&mut self, db: usize, key: &Bytes, what: What) {
        let is_change = matches!(what, What::Written(..) | What::TtlSet { .. } | What::TtlRemoved);
        let Some(id) = self.peek(db, key).filter(|_| is_change) else { return };
        let (stamp, entry) = (lru::clock(self.now_ms()), &mut self.dbs[db].entries[id]);
        entry.truth.last_used_us = self.now_us;
        if self.disk.child.is_none() {
            entry.bits = stamp;
        }
    }

    /// Valkey stores a counter's decay whenever it looks at it. That begins a new period, so looking often stops decay.
    pub(in crate::engine) fn look_at_counter(&mut self, db: usize, id: Id) {
        if self.version().looking_stores_decay() && self.config.maxmemory_policy.is_lfu() {
            let (now_ms, entry) = (self.now_ms(), &mut self.dbs[db].entries[id]);
            let counter = lfu::Field::from_bits(entry.bits).decayed(now_ms, self.config.decay());
            entry.bits = lfu::Field { counter, ..lfu::Field::new(now_ms) }.bits();
        }
    }

    /// A string in its most compact form, as SET chooses it.
    #[inline(always)]
    pub(in crate::engine) fn encode(&self, bytes: &Bytes) -> Value {
        if self.clients.script_speaks_resp3.is_some() && self.version().scripts_store_text() {
            return Value::String(StringValue::text(bytes.clone(), self.version()));
        }
        Value::String(StringValue::encode(bytes, self.shares_integers(), self.version()))
    }

    /// Sharing would make keys share their age too, so Redis gives it up when eviction depends on age.
    pub(in crate::engine) fn shares_integers(&self) -> bool {
        self.version().shares_integers() && self.may_share_ages()
    }

    fn may_share_ages(&self) -> bool {
        self.config.maxmemory == 0 || !self.config.maxmemory_policy.ranks_by_use()
    }

    /// Adds a key that does not exist. Creating a key is not a touch.
    pub(in crate::engine) fn create(&mut self, db: usize, name: &Bytes, value: Value) -> Id {
        let now_ms = self.now_ms();
        let bits =
            if self.config.maxmemory_policy.is_lfu() { lfu::Field::new(now_ms).bits() } else { lru::clock(now_ms) };
        let (hash, spare_bytes) = (self.hash(name), self.bytes_under_limit());
        let entry = Entry::new(name.clone(), value, bits, self.now_us);
        let id = self.dbs[db].insert(entry, hash, spare_bytes, &mut self.meter);
        self.trace.forget_rolls(db, name);
        self.record(db, name, What::Created);
        if !self.clients.blocking.awaited.is_empty() {
            self.note_new_key(db, name);
        }
        id
    }

    /// Gives a key a new value, which inherits the old one's 24 bits. The deadline stays.
    #[inline(always)]
    pub(in crate::engine) fn replace_value(&mut self, db: usize, id: Id, value: Value) {
        self.dbs[db].main.step_before_search(&mut self.meter);
        let is_shared = value.shared_integer().is_some();
        if self.version().joins_key_and_value() && !self.keeps_object(db, id, &value) {
            self.dbs[db].set_deadline_room(id, false);
        }
        let old = self.dbs[db].edit(id, |slot| std::mem::replace(slot, value));
        if is_shared || old.shared_integer().is_some() {
            let entry = &mut self.dbs[db].entries[id];
            let bits = old.shared_integer().map_or(entry.bits, |number| self.shared_bits[number]);
            *bits_of(entry, &mut self.shared_bits) = bits;
        }
        self.free(&old, self.config.lazyfree_lazy_server_del);
    }

    /// A new value goes into the key's old object, with any room for a deadline, unless either has a text inside it.
    /// Quirk: Redis 8.8 still parses a small number to the shared object, which it then has to copy.
    pub(in crate::engine) fn keeps_object(&self, db: usize, id: Id, new: &Value) -> bool {
        let is_embedded = |value: &Value| matches!(value, Value::String(StringValue::Embedded(_)));
        let is_copied = matches!(new, Value::String(StringValue::Integer(0..SHARED_INTEGERS)))
            && self.version().object() == Object::WithName
            && self.may_share_ages();
        !(is_embedded(new) || is_copied || is_embedded(self.dbs[db].entry(id).value()))
    }

    /// Changes a value in place.
    pub(in crate::engine) fn edit<R>(
        &mut self,
        db: usize,
        id: Id,
        change: impl FnOnce(&mut Value, &mut Tools) -> R,
    ) -> R {
        let (config, meter, random) = (&self.config, &mut self.meter, &mut self.random.commands);
        let mut tools = Tools { config, meter, random };
        self.dbs[db].edit(id, |value| change(value, &mut tools))
    }

    pub(in crate::engine) fn set_deadline(&mut self, db: usize, id: Id, deadline_ms: i64) {
        let (now_ms, spare_bytes) = (self.now_ms(), self.bytes_under_limit());
        self.dbs[db].set_deadline(id, deadline_ms, now_ms, spare_bytes, &mut self.meter);
        if self.role.is_replica() && !self.is_replaying {
            self.role.local_ttls.add(db, &self.dbs[db].entry(id).name);
        }
    }

    /// Returns the deadline that the key had.
    #[inline(always)]
    pub(in crate::engine) fn clear_deadline(&mut self, db: usize, id: Id) -> Option<i64> {
        self.dbs[db].clear_deadline(id, &mut self.meter)
    }

    /// Takes a key out of both dicts and frees its value. The caller records why.
    #[inline(always)]
    pub(in crate::engine) fn remove(&mut self, db: usize, id: Id, lazy: bool) -> Entry {
        let entry = self.dbs[db].remove(id, &mut self.meter);
        self.free(entry.value(), lazy);
        entry
    }
}
