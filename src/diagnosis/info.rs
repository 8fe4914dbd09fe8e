//! The fields of one INFO that a diagnosis uses.

use crate::engine::evict::Policy;
use crate::lab::import::is_command;
use std::collections::BTreeMap;

const NUMBERS: &str = "server_time_usec uptime_in_seconds configured_hz client_recent_max_output_buffer \
    used_memory used_memory_rss used_memory_peak used_memory_startup maxmemory allocator_frag_ratio \
    allocator_frag_bytes mem_not_counted_for_evict mem_replication_backlog mem_clients_normal \
    total_commands_processed expired_keys expired_stale_perc expired_time_cap_reached_count evicted_keys \
    current_eviction_exceeded_time keyspace_hits keyspace_misses pubsub_channels pubsub_patterns connected_slaves \
    repl_backlog_active repl_backlog_size";

#[derive(Clone, Default, PartialEq)]
pub struct Info(BTreeMap<String, String>);

/// `calls=4,usec=90`, as opposed to a key that happens to be named like a field.
fn is_tally(value: &str) -> bool {
    let is_name = |name: &str| name.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'_');
    value.split(',').all(|part| part.split_once('=').is_some_and(|(name, n)| is_name(name) && number(n).is_some()))
}

fn number(text: &str) -> Option<f64> {
    text.parse().ok().filter(|number| (0.0..1e19).contains(number))
}

fn is_database(field: &str) -> bool {
    field.strip_prefix("db").is_some_and(|index| index.parse::<u32>().is_ok())
}

impl Info {
    /// The name and value on a line, if it is one of ours and has the right form.
    pub fn field(line: &str) -> Option<(&str, &str)> {
        let (field, value) = line.split_once(':').map(|(field, value)| (field, value.trim()))?;
        let is_good = match field {
            "redis_version" | "valkey_version" => value.split('.').all(|part| part.parse::<u16>().is_ok()),
            "run_id" => !value.is_empty(),
            "role" => ["master", "slave", "replica"].contains(&value),
            "maxmemory_policy" => Policy::of_any_version().any(|policy| policy.name() == value),
            _ if field == "errorstat_OOM" || is_database(field) => is_tally(value),
            _ if field.strip_prefix("cmdstat_").is_some_and(is_command) => is_tally(value),
            _ => NUMBERS.split(' ').any(|known| known == field) && number(value).is_some(),
        };
        is_good.then_some((field, value))
    }

    pub fn add(&mut self, field: &str, value: &str) {
        self.0.insert(field.to_owned(), value.to_owned());
    }

    pub fn has(&self, field: &str) -> bool {
        self.0.contains_key(field)
    }

    pub fn text(&self, field: &str) -> Option<&str> {
        self.0.get(field).map(String::as_str)
    }

    pub fn number(&self, field: &str) -> Option<f64> {
        number(self.text(field)?)
    }

    /// One number of a tally. A tally is left out until it has something to count.
    pub fn part(&self, field: &str, name: &str) -> f64 {
        let mut parts = self.text(field).unwrap_or_default().split(',').filter_map(|part| part.split_once('='));
        parts.find(|&(own, _)| own == name).and_then(|(_, value)| number(value)).unwrap_or(0.0)
    }

    pub fn databases(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str).filter(|field| is_database(field))
    }

    pub fn commands(&self) -> impl Iterator<Item = &str> {
        self.0.keys().filter_map(|field| field.strip_prefix("cmdstat_"))
    }

    pub fn keys(&self) -> f64 {
        self.databases().map(|db| self.part(db, "keys")).sum()
    }

    pub fn keys_with_ttl(&self) -> f64 {
        self.databases().map(|db| self.part(db, "expires")).sum::<f64>().min(self.keys())
    }

    /// An empty server lists no databases, so only the other sections show that none is missing.
    pub fn has_keyspace(&self) -> bool {
        self.databases().next().is_some() || ["redis_version", "evicted_keys", "role"].iter().all(|it| self.has(it))
    }

    /// With the sections that only an earlier INFO has.
    pub fn completed_by(&self, earlier: &Self) -> Self {
        let older = earlier.0.iter().filter(|(field, _)| !(is_database(field) && self.has_keyspace()));
        Self(older.chain(&self.0).map(|(field, value)| (field.clone(), value.clone())).collect())
    }
}
