//! Choosing a `maxmemory` that holds about so many keys. An empty server already uses 0.9 MB, so guessing is hopeless.

use crate::engine::keyspace::db::Db;
use crate::engine::keyspace::object::Shape;
use crate::engine::keyspace::value::{StringValue, Value};
use crate::engine::version::{Buckets, Version};
use crate::engine::{Bytes, Server};

/// A fit cannot be stopped midway, so it lowers a huge `maxmemory-samples` until samples × keys is at most this.
const SAMPLES_TIMES_KEYS_MAX: u64 = 2_000_000;
const SAMPLES_ALWAYS_AFFORDABLE: u64 = 5;

impl Server {
    /// Sets the limit for `keys` keys like the present ones, and returns false if it must be called again.
    ///
    /// Tables far too big for that many would crowd out every key before cron could shrink them. Then each call runs
    /// one eviction pass under a limit that leaves room for the old tables, and the last one shrinks them.
    pub fn fit(&mut self, keys: u64) -> bool {
        let sum = |measure: fn(&Db) -> u64| self.dbs.iter().map(measure).sum::<u64>();
        let (present, present_bytes) = (self.key_count(), sum(Db::key_bytes));
        let key_bytes = present_bytes.checked_div(present).unwrap_or_else(|| typical_key_bytes(self.version()));
        // In two parts, because `present_bytes * keys` can overflow.
        let keys_bytes = key_bytes * keys + present_bytes % present.max(1) * keys / present.max(1);
        let data_bytes = self.empty_bytes() + self.outside_bytes() - self.uncounted_bytes() + keys_bytes;
        let dicts = || self.dbs.iter().flat_map(|db| [&db.main, &db.expires]).filter(|dict| dict.slots() > 0);
        let share = |entries: u32| (u64::from(entries) * keys).div_ceil(present.max(1));

        let oversized = dicts().any(|dict| dict.would_shrink_at(share(dict.len())));
        let table_bytes = match present {
            0 => table_bytes(self.version().buckets(), 0, keys, key_bytes),
            _ => dicts()
                .map(|dict| {
                    let kept = if dict.would_shrink_at(share(dict.len())) { 0 } else { dict.newest_array_len() };
                    table_bytes(dict.kind(), kept.into(), share(dict.len()), key_bytes)
                })
                .sum(),
        };
        if oversized {
            self.config.maxmemory = data_bytes + sum(Db::bucket_bytes);
            let samples = self.config.maxmemory_samples;
            let affordable = (SAMPLES_TIMES_KEYS_MAX / present.max(1)).max(SAMPLES_ALWAYS_AFFORDABLE);
            self.config.maxmemory_samples = samples.min(affordable as u32);
            let more_to_evict = self.continue_eviction();
            self.config.maxmemory_samples = samples;
            if more_to_evict {
                self.meter.take_spent_ns();
                return false;
            }
        }
        self.settle_tables(oversized);
        self.config.maxmemory = data_bytes + table_bytes;
        self.eviction.timer_running = true;
        self.meter.take_spent_ns();
        true
    }

    /// Finishes any rehash, as the next ticks would, so that no second array counts against the new limit.
    fn settle_tables(&mut self, shrink: bool) {
        for dict in self.dbs.iter_mut().flat_map(|db| [&mut db.main, &mut db.expires]) {
            dict.finish_rehash(&mut self.meter);
            if shrink && dict.should_shrink() {
                dict.resize(dict.len());
                dict.finish_rehash(&mut self.meter);
            }
        }
    }
}

/// With no key to go by: a name like `key:123`, a 16-byte value and its entry in the main dict.
fn typical_key_bytes(version: Version) -> u64 {
    let value = &Value::String(StringValue::text(Bytes::filler(16), version));
    let shape = Shape { name_len: "key:123".len(), has_deadline_room: false, value };
    shape.allocated_bytes(version) + version.buckets().typical_entry_bytes()
}

/// The array that a dict of `buckets` will have with `entries`, given that it does not grow past `maxmemory`.
fn table_bytes(kind: Buckets, buckets: u64, entries: u64, key_bytes: u64) -> u64 {
    let full = kind.buckets_grown_to(entries);
    let beyond_half = entries.saturating_sub(full / 2 * u64::from(kind.capacity()));
    let room_to_grow = beyond_half * key_bytes >= full / 2 * kind.bucket_bytes();
    buckets.max(if room_to_grow { full } else { full / 2 }) * kind.bucket_bytes()
}
