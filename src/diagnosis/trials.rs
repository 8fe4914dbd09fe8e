//! How each trouble is brought on in a twin, and the fixes to try beside it.

use super::slow;
use super::twin::{Builder, LARGE, SMALL};
use crate::engine::evict::Policy;

pub type Staging = fn(&mut Builder);

const SECONDS: f64 = 20.0;
/// Buffers come in blocks, so a twin with less than this outside its keys would show the blocks and not the trouble.
const LEAST_OUTSIDE_BYTES: f64 = 2.0 * 1024.0 * 1024.0;
const MOST_OUTSIDE_BYTES: f64 = 12.0 * 1024.0 * 1024.0;

fn readers(builder: &Builder, rate: f64) -> String {
    let (keys, like) = builder.busy_keys();
    format!("LAB TRAFFIC app RATE {rate} KEYS {keys} {like}")
}

fn new_keys(builder: &Builder, rate: f64, ttl: &str) -> String {
    let size = builder.size;
    format!("LAB TRAFFIC app RATE {rate} OP set PATTERN fresh PREFIX new: SIZE {size}{ttl}\nLAB ADVANCE {SECONDS}s")
}

/// A limit with room for that many more keys, and for the tables that double on the way.
fn raised(builder: &Builder, limit: f64, more_keys: f64) -> String {
    let tables = 48.0 * (builder.keys + more_keys);
    format!("maxmemory {}mb", ((limit + 1.1 * more_keys * builder.key_bytes + tables) / 1024.0 / 1024.0).ceil())
}

pub fn at_rest(builder: &mut Builder) {
    builder.choose_keys(SMALL, 1.0);
    builder.fill();
    let reading = builder.reading;
    if reading.limit() > 0.0 {
        builder.limit((reading.limit() - reading.get("used_memory")).max(0.0) * builder.scale);
    }
    builder.stage("keys", "twin.at_rest", format!("{}\nLAB ADVANCE {SECONDS}s", readers(builder, 100.0)));
}

pub fn evicting(builder: &mut Builder) {
    builder.choose_keys(SMALL, 1.0);
    builder.fill();
    let (limit, reading, (keys, like)) = (builder.limit(0.0), builder.reading, builder.busy_keys());
    let [hits, misses] =
        ["keyspace_hits", "keyspace_misses"].map(|field| reading.rise(field).unwrap_or(reading.get(field)));
    // When all keys are equally popular, the hit ratio is the share of them that fits.
    let hit_ratio = ((hits + 1.0) / (hits + misses + 2.0)).clamp(0.2, 0.8);
    let wanted = (keys / hit_ratio).ceil();
    let rate = (builder.rate("twin.evictions", reading.rise("evicted_keys"), keys / 200.0, keys / 10.0)
        / (1.0 - hit_ratio))
        .ceil();
    let traffic = format!("LAB TRAFFIC app RATE {rate} KEYS {wanted} OP cache-aside {like}");
    builder.stage("evicted", "twin.evicting", format!("{traffic}\nLAB ADVANCE {SECONDS}s"));
    builder.fix_by_setting("fix.raise_limit", &raised(builder, limit, wanted - keys));
}

pub fn refusing(builder: &mut Builder) {
    builder.choose_keys(SMALL, 1.0);
    builder.fill();
    let (limit, policy) = (builder.limit(-builder.key_bytes), builder.reading.policy());
    // Whatever may be evicted must be gone by half time.
    let evictable = if policy.is_volatile() { builder.timed_keys } else { 0.0 };
    let least = 2.0 * evictable / SECONDS + builder.keys / 200.0;
    let rate = builder.rate("twin.refusals", builder.reading.refused_now(), least, builder.keys / 20.0);
    if policy == Policy::NoEviction || policy.is_volatile() {
        builder.stage("refused", "twin.new_keys", new_keys(builder, rate, ""));
        builder.fix_by_setting("fix.allkeys", "maxmemory-policy allkeys-lru");
    } else {
        builder.stage("evicted", "twin.new_keys", new_keys(builder, rate, ""));
    }
    builder.fix_by_setting("fix.raise_limit", &raised(builder, limit, rate * SECONDS));
}

pub fn growing(builder: &mut Builder) {
    builder.choose_keys(SMALL, 2.0);
    builder.fill();
    let rate = builder.rate(
        "twin.additions",
        builder.reading.keys_without_ttl_added(),
        builder.keys / 50.0,
        builder.keys / 20.0,
    );
    builder.stage("memory", "twin.new_keys", new_keys(builder, rate, ""));
    let limit = (builder.used() + 2.0 * rate * builder.key_bytes).round();
    builder.fix_by_setting("fix.set_limit", &format!("maxmemory {limit} maxmemory-policy allkeys-lru"));
    builder.fix("fix.give_ttls", new_keys(builder, rate, " TTL 3s"));
}

/// Fills a server whose keys fit with room to spare, though only for half of what will come to lie outside them.
/// Returns that amount and the limit, and the series in which the squeeze shows.
fn crowd(builder: &mut Builder, outside_bytes: f64) -> (f64, f64, &'static str) {
    let share = outside_bytes / builder.reading.data_bytes().max(1.0);
    builder.choose_keys(SMALL, 1.0 + share);
    builder.fill();
    let outside = (share * builder.keys * builder.key_bytes).clamp(LEAST_OUTSIDE_BYTES, MOST_OUTSIDE_BYTES).round();
    builder.twin.figure = "memory";
    builder.measured(sentence!(builder.words, "twin.outside", size = builder.words.size(outside_bytes as u64)));
    let policy = builder.reading.policy();
    let can_evict = policy != Policy::NoEviction && (!policy.is_volatile() || builder.timed_keys > 0.0);
    (outside, builder.limit(outside / 2.0), if can_evict { "evicted" } else { "refused" })
}

pub fn buffers(builder: &mut Builder) {
    const STEPS: usize = 8;
    let (outside, _, series) = crowd(builder, builder.reading.buffers());
    let message = "x".repeat(100);
    // The rest of a message is its channel and RESP's framing.
    let messages = (outside / STEPS as f64 / 150.0).ceil();
    let steps = format!("\n{messages} PUBLISH news {message}\nLAB ADVANCE 2s").repeat(STEPS);
    let writers = readers(builder, 50.0) + " OP set";
    builder.stage(series, "twin.subscriber", format!("{writers}\nLAB SUBSCRIBER slow PATTERN news RATE 0{steps}"));
    let cap_kb = (outside / 4.0 / 1024.0).round();
    builder.fix_by_setting("fix.cap_clients", &format!("maxmemory-clients {cap_kb}kb"));
    if builder.reading.get("pubsub_channels") + builder.reading.get("pubsub_patterns") > 0.0 {
        builder.fix_by_setting("fix.cap_subscribers", &format!("client-output-buffer-limit \"pubsub {cap_kb}kb 0 0\""));
    }
}

pub fn backlog(builder: &mut Builder) {
    let (outside, limit, series) = crowd(builder, builder.reading.backlog());
    builder.set_up(&format!("CONFIG SET repl-backlog-size {outside}\nLAB REPLICA replica"));
    // A write takes its value in the backlog, and some 50 bytes for the command and the key.
    let rate = (outside / (builder.size as f64 + 50.0) / (0.75 * SECONDS)).ceil();
    builder.stage(series, "twin.overwrites", format!("{} OP set\nLAB ADVANCE {SECONDS}s", readers(builder, rate)));
    builder.fix_by_setting("fix.smaller_backlog", &format!("repl-backlog-size {}kb", (outside / 8.0 / 1024.0).round()));
    builder.fix_by_setting("fix.raise_limit", &raised(builder, limit + outside, 0.0));
}

pub fn mass_expiry(builder: &mut Builder) {
    let reading = builder.reading;
    let (keys, expired) = (reading.now.keys(), reading.rise("expired_keys").unwrap_or(0.0));
    let still_dead = reading.get("expired_stale_perc").min(100.0) / 100.0 * reading.now.keys_with_ttl();
    builder.choose_keys(LARGE, 1.0 + expired / keys.max(1.0));
    builder.keep_only(1.0 - still_dead / keys.max(1.0));
    builder.fill();
    let most = 48e6 / builder.key_bytes;
    let due = ((still_dead + expired) * builder.scale).max(20_000.0).min(most).min(200_000.0).round();
    let (size, traffic) = (builder.size, readers(builder, 200.0));
    let lines = |jitter| format!("LAB FILL {due} PREFIX batch: SIZE {size} TTL 1m{jitter}\n{traffic}\nLAB ADVANCE 9m");
    builder.stage("worst", "twin.one_deadline", lines(""));
    builder.fix("fix.jitter", lines(" JITTER 700%"));
}

pub fn fragmentation(builder: &mut Builder) {
    let gone_share = (builder.reading.wasted_bytes() / builder.reading.data_bytes().max(1.0)).min(8.0);
    builder.choose_keys(LARGE, 1.0 + gone_share);
    builder.fill();
    let (gone, size) = ((builder.keys * gone_share).clamp(1.0, 200_000.0).round(), builder.size);
    builder.set_up(&format!("LAB FILL {gone} PREFIX gone: SIZE {size} TTL 2s\nLAB ADVANCE 10s"));
    builder.twin.figure = "memory";
    builder.stage("rss", "twin.holes", "LAB ADVANCE 10s".to_owned());
    builder.fix("fix.restart", "SAVE\nLAB RESTART\nLAB ADVANCE 10s".to_owned());
}

pub fn slow_commands(builder: &mut Builder) {
    builder.choose_keys(LARGE, 1.0);
    builder.fill();
    let found = slow::commands(builder.reading);
    let has = |name: &str| found.iter().any(|slow| slow.command == name);
    let has_others = found.iter().any(|slow| !["keys", "del"].contains(&&*slow.command));
    if has_others || has("del") {
        builder.set_up("CONFIG SET lazyfree-lazy-user-del no\nLAB FILL 100000 INTO big TYPE set");
        builder.assumed(sentence!(builder.words, "twin.big_key"));
    }
    let swaps = [
        (has_others, ["SMEMBERS big", "SSCAN big 0 COUNT 100"]),
        (has("del"), ["DEL big", "UNLINK big"]),
        // It comes last, because Compare's legend names each side's first Redis command, and its cure is none.
        (has("keys") || found.is_empty(), ["KEYS report:*", "LAB EACH report:* DO TYPE {key}"]),
    ];
    let traffic = readers(builder, 1000.0);
    let [slow, quick] = [0, 1].map(|side| {
        let steps =
            swaps.iter().filter(|(is_seen, _)| *is_seen).map(|(_, lines)| format!("\n{}\nLAB ADVANCE 3s", lines[side]));
        format!("{traffic}\nLAB ADVANCE 2s{}", steps.collect::<String>())
    });
    builder.stage("worst", "twin.readers_wait", slow);
    builder.fix("fix.in_steps", quick);
}
