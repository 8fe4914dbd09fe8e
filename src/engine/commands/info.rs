//! INFO and TIME. Fields have Redis's names and order; those that nothing here models are left out.

use super::{Call, NO_KEYS, table};
use crate::engine::basics::limits::Limit;
use crate::engine::basics::number::two_decimals;
use crate::engine::evict::lru;
use crate::engine::version::{Dialect, FieldExpiry};
use crate::engine::{Bytes, Error, Reply, Server};
use std::fmt::{Display, Write};

table! {
    "info" -1 LOADING|STALE, NO_KEYS, info, "[section [section ...]]" "Reports on the server, its memory, its counters and its keys.";
    "time" 1 LOADING|STALE|FAST, NO_KEYS, time, "" "Gives the server's clock, in Unix seconds and microseconds.";
}

type Section = (&'static str, fn(&Server, &mut Report));

pub const SECTIONS: &[Section] = &[
    ("Server", server),
    ("Clients", clients),
    ("Memory", memory),
    ("Persistence", super::persistence::report),
    ("Stats", stats),
    ("Replication", super::replication::info),
    ("Cluster", |server, report| report.field("cluster_enabled", u8::from(server.role.is_in_cluster))),
    ("Keyspace", keyspace),
];

#[derive(Default)]
pub struct Report(pub(super) String);

impl Report {
    pub(super) fn field(&mut self, name: &str, value: impl Display) {
        // Writing to a String cannot fail.
        let _ = write!(self.0, "{name}:{value}\r\n");
    }

    /// Counts of things that never happen here.
    fn zeros(&mut self, names: &str) {
        names.split(' ').for_each(|name| self.field(name, 0));
    }

    fn bytes(&mut self, name: &str, bytes: u64) {
        self.field(name, bytes);
        self.field(&format!("{name}_human"), human(bytes));
    }

    fn percent(&mut self, name: &str, part: u64, whole: u64) {
        self.field(name, format!("{}%", two_decimals(part * 100, whole)));
    }
}

fn human(bytes: u64) -> String {
    match bytes.checked_ilog(1024) {
        Some(power @ 1..=5) => {
            format!("{}{}", two_decimals(bytes, 1 << (10 * power)), &" KMGTP"[power as usize..][..1])
        }
        _ => format!("{bytes}B"),
    }
}

fn time(call: &mut Call) -> Result<Reply, Error> {
    let now_us = call.server.wall_us(call.server.now_us);
    Ok(Reply::bulks([now_us / 1_000_000, now_us % 1_000_000].map(Bytes::from)))
}

fn info(call: &mut Call) -> Result<Reply, Error> {
    let (asked, clients) = (call.args.rest(), &call.server.clients);
    call.server.meter.count(clients.channels.len() + clients.patterns.len() + clients.count() as u64);
    let is_asked = |name| asked.iter().any(|word| word.is(name));
    let all = asked.is_empty() || ["all", "default", "everything"].into_iter().any(is_asked);
    let sections = SECTIONS.iter().filter(|(name, _)| all || is_asked(name)).map(|(name, write)| {
        let mut report = Report(format!("# {name}\r\n"));
        write(call.server, &mut report);
        report.0
    });
    Ok(Reply::Text(sections.collect::<Vec<_>>().join("\r\n")))
}

fn server(server: &Server, report: &mut Report) {
    let uptime_s = server.now_us / 1_000_000 - server.started_us / 1_000_000;
    let (version, is_valkey) = (server.version(), server.version().dialect() == Dialect::Valkey);
    report.field("redis_version", version.redis_release());
    if is_valkey {
        report.field("server_name", version.product());
        report.field("valkey_version", version.release());
    }
    report.field(
        if is_valkey { "server_mode" } else { "redis_mode" },
        if server.role.is_in_cluster { "cluster" } else { "standalone" },
    );
    report.field("os", "Keyspace Lab (a model of Redis)");
    report.field("arch_bits", 64);
    report.field("server_time_usec", server.wall_us(server.now_us));
    report.field("uptime_in_seconds", uptime_s);
    report.field("uptime_in_days", uptime_s / 86_400);
    report.field("hz", server.effective_hz());
    report.field("configured_hz", server.config.hz);
    report.field("lru_clock", lru::clock(server.now_ms()));
}

fn clients(server: &Server, report: &mut Report) {
    report.field("connected_clients", server.clients.count());
    report.field("maxclients", Limit::Clients.max());
    report.field("blocked_clients", server.clients.all().iter().filter(|client| client.is_waiting()).count());
    report.zeros("tracking_clients");
}

fn memory(server: &Server, report: &mut Report) {
    let (used, peak) = (server.used_memory(), server.peak_memory.max(server.used_memory()));
    let startup = server.version().startup_bytes();
    let overhead = startup + server.outside_bytes() + server.dbs.iter().map(|db| db.table_bytes()).sum::<u64>();
    let dataset = used.saturating_sub(overhead);
    report.bytes("used_memory", used);
    // Redis sees only its own process, which a child's copies do not enlarge.
    let rss = server.rss_bytes() - server.copied_bytes();
    report.bytes("used_memory_rss", rss);
    report.bytes("used_memory_peak", peak);
    report.percent("used_memory_peak_perc", used, peak);
    report.field("used_memory_overhead", overhead);
    report.field("used_memory_startup", startup);
    report.field("used_memory_dataset", dataset);
    report.percent("used_memory_dataset_perc", dataset, used - startup);
    report.field("number_of_cached_scripts", server.scripts.count());
    report.bytes("maxmemory", server.config.maxmemory);
    report.field("maxmemory_policy", server.config.maxmemory_policy.name());
    report.field("mem_fragmentation_ratio", two_decimals(rss, used));
    report.field("mem_not_counted_for_evict", server.uncounted_bytes());
    report.field("mem_replication_backlog", server.backlog_bytes() - server.replica_buffer_bytes());
    report.field("mem_total_replication_buffers", server.backlog_bytes());
    report.field("mem_clients_slaves", server.replica_buffer_bytes());
    report.field("mem_clients_normal", server.client_bytes());
    report.zeros("mem_aof_buffer");
    report.field("mem_allocator", "jemalloc-5.3.0");
    report.zeros("active_defrag_running");
    report.field("lazyfree_pending_objects", server.lazyfree.pending_objects());
    report.field("lazyfreed_objects", server.stats.lazyfreed_objects);
}

fn stats(server: &Server, report: &mut Report) {
    let stats = &server.stats;
    report.field("total_connections_received", stats.connections);
    report.field("total_commands_processed", stats.commands);
    let (fields, percent) = (server.version().field_expiry(), |share| two_decimals((share * 1e8) as u64, 1_000_000));
    if fields == FieldExpiry::Ordered {
        report.field("expired_subkeys", stats.expired_fields);
        report.field("expired_subkeys_active", stats.actively_expired_fields);
    }
    report.field("expired_keys", stats.expired_keys);
    match fields {
        FieldExpiry::None => {}
        FieldExpiry::Ordered => report.field("expired_keys_active", stats.actively_expired_keys),
        FieldExpiry::Sampled => report.field("expired_fields", stats.expired_fields),
    }
    report.field("expired_stale_perc", percent(stats.expired_stale_share));
    if fields == FieldExpiry::Sampled {
        report.field("expired_keys_with_volatile_items_stale_perc", percent(stats.stale_hash_share));
    }
    report.field("expired_time_cap_reached_count", stats.expire_time_caps);
    report.field("expire_cycle_cpu_milliseconds", stats.expire_cycle_ns / 1_000_000);
    report.field("evicted_keys", stats.evicted_keys);
    report.field("evicted_clients", stats.evicted_clients);
    let excess_us = stats.excess_since_us.map_or(0, |since_us| server.now_us - since_us);
    report.field("total_eviction_exceeded_time", (stats.earlier_excess_us + excess_us) / 1000);
    report.field("current_eviction_exceeded_time", excess_us / 1000);
    report.field("keyspace_hits", stats.hits);
    report.field("keyspace_misses", stats.misses);
    report.field("pubsub_channels", server.clients.channels.names().count());
    report.field("pubsub_patterns", server.clients.patterns.names().count());
    report.zeros("pubsubshard_channels");
    report.field("latest_fork_usec", server.disk.counts.last_fork_us);
    report.field("total_forks", server.disk.counts.forks);
    report.field("total_error_replies", stats.error_replies);
    report.field("eventloop_cycles", stats.loop_cycles);
}

fn keyspace(server: &Server, report: &mut Report) {
    for (index, db) in server.dbs.iter().enumerate().filter(|(_, db)| !db.main.is_empty()) {
        let mut counts = format!("keys={},expires={},avg_ttl={}", db.main.len(), db.expires.len(), db.avg_ttl_ms);
        if server.version().has_field_deadlines() {
            counts += &format!(",{}={}", server.version().timed_hashes_name(), db.timed_hashes.len());
        }
        report.field(&format!("db{index}"), counts);
    }
}
