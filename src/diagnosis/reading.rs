//! What a paste says about its server. Most counters are totals since the start, so only a rise speaks of now.

use super::info::Info;
use super::paste::Paste;
use crate::engine::Version;
use crate::engine::config::{Config, Setting};
use crate::engine::evict::Policy;

/// A full server evicts until it is just under its limit, so it hovers a little above or below.
const FULL_SHARE: f64 = 0.95;

#[derive(Clone, Copy, PartialEq)]
pub enum Pair {
    /// There is one INFO or none, or the counters were reset between two.
    Lacking,
    Comparable,
    Restarted,
    TwoServers,
}

pub struct Reading {
    pub paste: Paste,
    pub pair: Pair,
    /// The latest of each field.
    pub now: Info,
    /// The last two, if they are comparable.
    span: Option<[Info; 2]>,
    pub config: Config,
}

fn pair_of([first, second]: &[Info; 2]) -> Pair {
    let rise = |field| Some(second.number(field)? - first.number(field)?);
    let is_other_run = first.text("run_id").zip(second.text("run_id")).is_some_and(|(one, other)| one != other);
    let began_between = rise("server_time_usec").zip(second.number("uptime_in_seconds"));
    match () {
        _ if is_other_run && began_between.is_some_and(|(us, up_s)| up_s <= us / 1e6 + 1.0) => Pair::Restarted,
        _ if is_other_run => Pair::TwoServers,
        _ if rise("total_commands_processed").is_some_and(|commands| commands <= 0.0) => Pair::Lacking,
        _ if rise("evicted_keys").is_some_and(|keys| keys < 0.0) => Pair::Lacking,
        _ => Pair::Comparable,
    }
}

fn version_of(info: &Info) -> Version {
    let major = info.text("redis_version").and_then(|version| version.split('.').next()?.parse::<u16>().ok());
    // Valkey gives 7.2.4 as its `redis_version`.
    match (info.has("valkey_version"), major) {
        (true, _) => Version::Valkey91,
        (false, Some(8..)) => Version::Redis88,
        _ => Version::Redis72,
    }
}

impl Reading {
    pub fn new(mut paste: Paste) -> Self {
        if paste.infos.iter().all(|info| info.has("server_time_usec")) {
            paste.infos.sort_by_key(|info| info.number("server_time_usec").map(|us| us as u64));
        }
        paste.infos.dedup();
        let last_two = paste.infos.last_chunk::<2>();
        let pair = last_two.map_or(Pair::Lacking, pair_of);
        let span = last_two.filter(|_| pair == Pair::Comparable).cloned();
        let latest = paste.infos.last().cloned().unwrap_or_default();
        let now = span.as_ref().map_or(latest, |[first, second]| second.completed_by(first));

        let mut config = Config::new(version_of(&now));
        let told = [("maxmemory", "maxmemory"), ("maxmemory-policy", "maxmemory_policy"), ("hz", "configured_hz")];
        let from_info = told.into_iter().filter_map(|(name, field)| Some((name, now.text(field)?)));
        let settings = paste.from_conf.iter().chain(&paste.from_config_get).map(|(name, value)| (*name, &**value));
        for (name, value) in settings.chain(from_info) {
            // A value that Redis would refuse cannot be the one in force.
            Setting::find(name.as_bytes()).map(|setting| setting.set(&mut config, value.as_bytes()));
        }
        Self { paste, pair, now, span, config }
    }

    pub fn earlier(&self) -> Option<&Info> {
        self.span.as_ref().map(|[first, _]| first)
    }

    /// Zero if it is not there.
    pub fn get(&self, field: &str) -> f64 {
        self.now.number(field).unwrap_or(0.0)
    }

    /// The higher of the two INFOs.
    pub fn peak(&self, field: &str) -> f64 {
        self.get(field).max(self.earlier().and_then(|info| info.number(field)).unwrap_or(0.0))
    }

    /// From one INFO to the next, if both can tell.
    pub fn change(&self, measure: impl Fn(&Info) -> Option<f64>) -> Option<f64> {
        let [first, second] = self.span.as_ref()?;
        Some(measure(second)? - measure(first)?)
    }

    pub fn rise(&self, field: &str) -> Option<f64> {
        self.change(|info| info.number(field))
    }

    pub fn seconds(&self) -> Option<f64> {
        let seconds = self.rise("server_time_usec").map(|us| us / 1e6).or_else(|| self.rise("uptime_in_seconds"));
        seconds.filter(|&seconds| seconds > 0.0)
    }

    pub fn refused_now(&self) -> Option<f64> {
        let can_tell = |info: &Info| info.has("errorstat_OOM") || info.has("evicted_keys");
        self.change(|info| can_tell(info).then(|| info.part("errorstat_OOM", "count")))
    }

    /// The rise in one number of a command's statistics.
    pub fn command_rise(&self, command: &str, part: &str) -> Option<f64> {
        self.change(|info| info.commands().next().map(|_| info.part(&format!("cmdstat_{command}"), part)))
    }

    pub fn keys_without_ttl_added(&self) -> Option<f64> {
        self.change(|info| info.has_keyspace().then(|| info.keys() - info.keys_with_ttl()))
    }

    /// Zero if there is none.
    pub fn limit(&self) -> f64 {
        self.config.maxmemory as f64
    }

    pub fn policy(&self) -> Policy {
        self.config.maxmemory_policy
    }

    /// The memory that counts, as a share of the limit. A replica leaves that to its master.
    fn fullness(&self) -> f64 {
        let is_replica = self.now.text("role").is_some_and(|role| role != "master");
        let has_limit = self.limit() > 0.0 && !(is_replica && self.config.replica_ignore_maxmemory);
        if has_limit { (self.get("used_memory") - self.get("mem_not_counted_for_evict")) / self.limit() } else { 0.0 }
    }

    pub fn is_full(&self) -> bool {
        self.fullness() >= FULL_SHARE
    }

    pub fn is_over_limit(&self) -> bool {
        self.fullness() >= 1.0 || self.is_full() && self.get("current_eviction_exceeded_time") > 0.0
    }

    pub fn is_pressed(&self) -> bool {
        let is_losing = [self.rise("evicted_keys"), self.refused_now()].into_iter().flatten().any(|rise| rise > 0.0);
        self.limit() > 0.0 && (self.is_full() || is_losing)
    }

    /// What clients' buffers held at most. The largest recent one counts too, unless it may have been a replica's.
    pub fn buffers(&self) -> f64 {
        let had_replicas = self.peak("connected_slaves") + self.peak("repl_backlog_active") > 0.0;
        let recent = if had_replicas { 0.0 } else { self.get("client_recent_max_output_buffer") };
        self.peak("mem_clients_normal").max(recent)
    }

    pub fn backlog(&self) -> f64 {
        self.get("mem_replication_backlog")
    }

    /// Keys and their tables.
    pub fn data_bytes(&self) -> f64 {
        let others =
            ["used_memory_startup", "mem_clients_normal", "mem_replication_backlog", "mem_not_counted_for_evict"];
        (self.get("used_memory") - others.map(|field| self.get(field)).iter().sum::<f64>()).max(0.0)
    }

    /// What the allocator holds in pages that are partly in use. Where it does not say, all that RSS has over.
    pub fn wasted_bytes(&self) -> f64 {
        self.now.number("allocator_frag_bytes").unwrap_or(self.get("used_memory_rss") - self.get("used_memory"))
    }
}
