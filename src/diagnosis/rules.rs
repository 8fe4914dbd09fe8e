//! The troubles that a paste can show, likeliest cause of lost keys first, and the sign of each.

use super::reading::{Pair, Reading};
use super::slow::{self, Source};
use super::trials::{self, Staging};
use crate::engine::evict::Policy;
use crate::scene::units::{count, decimal};
use crate::scene::words::{Sentence, Words};

const MB: f64 = 1024.0 * 1024.0;
/// From this share of `maxmemory`, memory outside the keys is a cause, and not an overhead.
const CROWDING_SHARE: f64 = 0.2;
/// With a TTL on no more than this share of the keys, evicting them all frees next to nothing.
const FEW_WITH_TTL: f64 = 0.01;
/// The active cycle aims to leave at most 10% of the keys with a TTL dead. This much means that it is far behind.
const BEHIND_PERCENT: f64 = 25.0;
/// Fewer keys than this expire within one cycle, and take no memory to speak of.
const MANY_KEYS: f64 = 10_000.0;
/// Less growth than both of these is the ordinary coming and going of keys and buffers.
const GROWTH: (f64, f64) = (100.0, 0.25 * MB);
/// Ordinary eviction leaves some megabytes of holes, so waste must be large both in itself and beside the data.
const WASTE: (f64, f64) = (20.0 * MB, 0.5);
/// RSS has more in it than holes, so by RSS alone it takes Redis's own `active-defrag-ignore-bytes`.
const WASTE_BY_RSS: f64 = 100.0 * MB;

pub struct Rule {
    pub id: &'static str,
    pub(super) title: &'static str,
    pub(super) check: fn(&Reading, &Words) -> Option<Sign>,
    /// The fields of INFO that it rests on. `db` stands for the databases.
    pub(super) fields: &'static str,
    pub(super) advice: &'static str,
    pub figure: &'static str,
    pub lesson: &'static str,
    pub(super) staging: Staging,
}

pub struct Sign {
    pub text: Sentence,
    /// False if the text cannot tell whether it is happening now.
    pub is_sure: bool,
}

/// The first row that holds speaks for its id.
#[rustfmt::skip]
pub static RULES: &[Rule] = &[
    Rule { id: "restarted", title: "trouble.restarted", check: restarted, fields: "uptime_in_seconds db", advice: "advice.restarted", figure: "topology", lesson: "restarts", staging: trials::at_rest },
    Rule { id: "flushed", title: "trouble.flushed", check: flushed, fields: "cmdstat_flushall cmdstat_flushdb db", advice: "advice.flushed", figure: "why", lesson: "vanished-key", staging: trials::at_rest },
    Rule { check: |reading, words| buffers(reading, words).filter(|_| reading.buffers() >= reading.backlog()), ..BUFFERS },
    Rule { id: "replication-backlog", title: "trouble.backlog", check: backlog, fields: "mem_replication_backlog repl_backlog_size connected_slaves used_memory maxmemory evicted_keys", advice: "advice.backlog", figure: "memory", lesson: "buffers", staging: trials::backlog },
    BUFFERS,
    Rule { id: "nothing-to-evict", title: "trouble.nothing_to_evict", check: nothing_to_evict, fields: REFUSAL_FIELDS, advice: "advice.nothing_to_evict", figure: "eviction", lesson: "eight-policies", staging: trials::refusing },
    Rule { id: "writes-refused", title: "trouble.writes_refused", check: writes_refused, fields: REFUSAL_FIELDS, advice: "advice.writes_refused", figure: "eviction", lesson: "full-server", staging: trials::refusing },
    Rule { id: "evicting", title: "trouble.evicting", check: evicting, fields: "used_memory maxmemory maxmemory_policy evicted_keys mem_clients_normal mem_replication_backlog", advice: "advice.evicting", figure: "eviction", lesson: "approximate-lru", staging: trials::evicting },
    Rule { id: "mass-expiry", title: "trouble.mass_expiry", check: mass_expiry, fields: "expired_stale_perc expired_time_cap_reached_count expired_keys db", advice: "advice.mass_expiry", figure: "sampling", lesson: "mass-expiry", staging: trials::mass_expiry },
    Rule { id: "nearly-full", title: "trouble.nearly_full", check: nearly_full, fields: REFUSAL_FIELDS, advice: "advice.writes_refused", figure: "eviction", lesson: "full-server", staging: trials::refusing },
    NO_LIMIT,
    Rule { id: "fragmentation", title: "trouble.fragmentation", check: fragmentation, fields: "allocator_frag_bytes allocator_frag_ratio used_memory used_memory_rss used_memory_peak", advice: "advice.fragmentation", figure: "memory", lesson: "rss", staging: trials::fragmentation },
    Rule { id: "slow-commands", title: "trouble.slow", check: slow_commands, fields: "", advice: "advice.slow", figure: "flow", lesson: "big-keys", staging: trials::slow_commands },
    Rule { check: may_be_growing, ..NO_LIMIT },
];

#[rustfmt::skip]
const BUFFERS: Rule = Rule { id: "client-buffers", title: "trouble.buffers", check: buffers, fields: "mem_clients_normal client_recent_max_output_buffer used_memory maxmemory evicted_keys db", advice: "advice.buffers", figure: "memory", lesson: "buffers", staging: trials::buffers };
#[rustfmt::skip]
const NO_LIMIT: Rule = Rule { id: "no-limit", title: "trouble.no_limit", check: growing, fields: "maxmemory used_memory db", advice: "advice.no_limit", figure: "timeline", lesson: "keys-without-ttl", staging: trials::growing };
const REFUSAL_FIELDS: &str = "used_memory maxmemory maxmemory_policy errorstat_OOM current_eviction_exceeded_time db";

fn sure(text: Sentence) -> Option<Sign> {
    Some(Sign { text, is_sure: true })
}

fn unsure(text: Sentence) -> Option<Sign> {
    Some(Sign { text, is_sure: false })
}

fn whole(number: f64) -> String {
    count(number as u64)
}

fn risen(rise: Option<f64>) -> Option<f64> {
    rise.filter(|&rise| rise > 0.0)
}

fn restarted(reading: &Reading, words: &Words) -> Option<Sign> {
    let ago = words.span((reading.get("uptime_in_seconds") * 1000.0) as i64);
    sure(sentence!(words, "finding.restarted", ago = ago)).filter(|_| reading.pair == Pair::Restarted)
}

fn flushed(reading: &Reading, words: &Words) -> Option<Sign> {
    ["flushall", "flushdb"].into_iter().find_map(|name| {
        let captured = reading.paste.captured.get(name).map(|&calls| calls as f64);
        let calls = risen(reading.command_rise(name, "calls")).or(captured)?;
        sure(sentence!(words, "finding.flushed", command = name.to_uppercase(), n = whole(calls)))
    })
}

/// Whether `own` bytes outside the keys are the trouble, alone or as the greater part.
fn is_crowding(reading: &Reading, own: f64, other: f64) -> bool {
    reading.is_pressed() && own + if own >= other { other } else { 0.0 } >= CROWDING_SHARE * reading.limit()
}

fn crowded(reading: &Reading, words: &Words, key: &str, bytes: f64) -> Option<Sign> {
    let [size, limit] = [bytes, reading.limit()].map(|bytes| words.size(bytes as u64));
    let cause =
        sentence!(words, key, size = size, limit = limit, percent = decimal(100.0 * bytes / reading.limit(), 0));
    sure(cause.and(match (risen(reading.rise("evicted_keys")), risen(reading.refused_now())) {
        (Some(keys), _) => sentence!(words, "finding.evicted_for_it", n = whole(keys)),
        (_, Some(writes)) => sentence!(words, "finding.refused_now", n = whole(writes)),
        _ => sentence!(words, "finding.full_for_it"),
    }))
}

fn buffers(reading: &Reading, words: &Words) -> Option<Sign> {
    is_crowding(reading, reading.buffers(), reading.backlog()).then_some(())?;
    crowded(reading, words, "finding.buffers", reading.buffers())
}

fn backlog(reading: &Reading, words: &Words) -> Option<Sign> {
    is_crowding(reading, reading.backlog(), reading.buffers()).then_some(())?;
    crowded(reading, words, "finding.backlog", reading.backlog())
}

fn has_few_ttls(reading: &Reading) -> bool {
    reading.now.has_keyspace() && reading.now.keys_with_ttl() <= FEW_WITH_TTL * reading.now.keys()
}

/// Finishes the account of a server that cannot make room.
fn refusing(reading: &Reading, words: &Words, cause: Sentence) -> Option<Sign> {
    let total = reading.now.part("errorstat_OOM", "count");
    match reading.refused_now() {
        Some(writes) if writes > 0.0 => sure(cause.and(sentence!(words, "finding.refused_now", n = whole(writes)))),
        _ if reading.is_over_limit() => sure(cause.and(sentence!(words, "finding.refuses_any"))),
        None if reading.is_full() && total > 0.0 => {
            unsure(cause.and(sentence!(words, "finding.refused_ever", n = whole(total))))
        }
        _ => None,
    }
}

fn nothing_to_evict(reading: &Reading, words: &Words) -> Option<Sign> {
    let is_stuck = has_few_ttls(reading) || risen(reading.refused_now()).is_some();
    (reading.policy().is_volatile() && is_stuck).then_some(())?;
    let (limit, policy) = (words.size(reading.limit() as u64), reading.policy().name());
    let cause = sentence!(words, "finding.nothing_to_evict", limit = limit, policy = policy);
    let [timed, keys] = [reading.now.keys_with_ttl(), reading.now.keys()].map(whole);
    let share = reading.now.has_keyspace().then(|| sentence!(words, "finding.ttl_share", timed = timed, keys = keys));
    refusing(reading, words, cause.and(share))
}

fn writes_refused(reading: &Reading, words: &Words) -> Option<Sign> {
    let key = match reading.policy() {
        Policy::NoEviction => "finding.noeviction",
        policy if !policy.is_volatile() && risen(reading.refused_now()).is_some() => "finding.no_room_even_so",
        _ => return None,
    };
    refusing(reading, words, sentence!(words, key, limit = words.size(reading.limit() as u64)))
}

fn nearly_full(reading: &Reading, words: &Words) -> Option<Sign> {
    let cannot_evict =
        reading.policy() == Policy::NoEviction || reading.policy().is_volatile() && has_few_ttls(reading);
    (cannot_evict && reading.is_full() && refusing(reading, words, Sentence::default()).is_none()).then_some(())?;
    let [used, limit] = [reading.get("used_memory"), reading.limit()].map(|bytes| words.size(bytes as u64));
    sure(sentence!(words, "finding.nearly_full", used = used, limit = limit, policy = reading.policy().name()))
}

fn evicting(reading: &Reading, words: &Words) -> Option<Sign> {
    let other_causes = [buffers, backlog, nothing_to_evict];
    other_causes.iter().all(|check| check(reading, words).is_none()).then_some(())?;
    let (limit, policy) = (words.size(reading.limit() as u64), reading.policy().name());
    let cause = sentence!(words, "finding.evicting", limit = limit, policy = policy);
    let total = reading.get("evicted_keys");
    match reading.rise("evicted_keys") {
        Some(keys) if keys > 0.0 => sure(cause.and(sentence!(words, "finding.evicted_now", n = whole(keys)))),
        None if reading.is_full() && total > 0.0 && reading.policy() != Policy::NoEviction => {
            unsure(cause.and(sentence!(words, "finding.evicted_ever", n = whole(total))))
        }
        _ => None,
    }
}

fn mass_expiry(reading: &Reading, words: &Words) -> Option<Sign> {
    let (stale, timed) = (reading.get("expired_stale_perc"), reading.now.keys_with_ttl());
    let (capped, expired) = (reading.rise("expired_time_cap_reached_count"), reading.rise("expired_keys"));
    (capped.unwrap_or(reading.get("expired_time_cap_reached_count")) > 0.0).then_some(())?;
    // The estimate falls back within seconds, so after that it takes a drop in the keys to show what happened.
    let drop = -reading.change(|info| info.has_keyspace().then(|| info.keys_with_ttl())).unwrap_or(0.0);
    let lost = drop.min(expired.unwrap_or(0.0));
    let has_dropped = lost >= MANY_KEYS && 100.0 * lost >= BEHIND_PERCENT * (timed + drop);
    let is_behind = stale >= BEHIND_PERCENT && (timed >= MANY_KEYS || !reading.now.has_keyspace());
    let cause = match is_behind {
        true => sentence!(words, "finding.expiry_behind", percent = decimal(stale, 0)),
        false => has_dropped.then(|| sentence!(words, "finding.expired_together"))?,
    };
    let lately = |(keys, times)| sentence!(words, "finding.expired_now", n = whole(keys), times = whole(times));
    sure(cause.and(expired.zip(capped).map(lately)))
}

fn has_no_limit(reading: &Reading) -> bool {
    reading.now.has("maxmemory") && reading.limit() == 0.0
}

fn growing(reading: &Reading, words: &Words) -> Option<Sign> {
    let (keys, bytes) = (reading.keys_without_ttl_added()?, reading.rise("used_memory")?);
    (has_no_limit(reading) && keys >= GROWTH.0 && bytes >= GROWTH.1).then_some(())?;
    let daily =
        |seconds: f64| sentence!(words, "finding.daily", size = words.size((bytes / seconds * 86_400.0) as u64));
    let text = sentence!(words, "finding.growing", n = whole(keys), size = words.size(bytes as u64));
    sure(text.and(reading.seconds().map(daily)))
}

fn may_be_growing(reading: &Reading, words: &Words) -> Option<Sign> {
    let lasting = reading.now.keys() - reading.now.keys_with_ttl();
    (has_no_limit(reading) && reading.keys_without_ttl_added().is_none() && lasting >= MANY_KEYS).then_some(())?;
    let used = words.size(reading.get("used_memory") as u64);
    unsure(sentence!(words, "finding.may_be_growing", n = whole(lasting), used = used))
}

fn fragmentation(reading: &Reading, words: &Words) -> Option<Sign> {
    let (wasted, used) = (reading.wasted_bytes(), reading.now.number("used_memory")?);
    (wasted >= WASTE.0 && wasted >= WASTE.1 * used).then_some(())?;
    let [size, used] = [wasted, used].map(|bytes| words.size(bytes as u64));
    match reading.now.has("allocator_frag_bytes") {
        true => sure(sentence!(words, "finding.fragmentation", size = size, used = used)),
        false => {
            unsure(sentence!(words, "finding.rss_high", size = size, used = used)).filter(|_| wasted >= WASTE_BY_RSS)
        }
    }
}

fn slow_commands(reading: &Reading, words: &Words) -> Option<Sign> {
    let found = slow::commands(reading);
    let Some((worst, others)) = found.split_first() else {
        let calls = *reading.paste.captured.get("keys")?;
        return unsure(sentence!(words, "finding.captured_keys", n = count(calls)));
    };
    let (key, age_s) = match worst.source {
        Source::Log(Some(age_s)) => ("finding.slow_logged_ago", age_s),
        Source::Log(None) => ("finding.slow_logged", 0.0),
        Source::BetweenInfos => ("finding.slow_now", 0.0),
        Source::SinceStart => ("finding.slow_ever", 0.0),
    };
    let (time, ago) = (words.span((worst.us / 1000.0).round() as i64), words.span(age_s.max(1.0) as i64 * 1000));
    let names: Vec<_> = others.iter().map(|slow| slow.command.to_uppercase()).collect();
    let also = (!names.is_empty()).then(|| sentence!(words, "finding.slow_too", commands = names.join(", ")));
    let text = sentence!(words, key, command = worst.command.to_uppercase(), time = time, ago = ago).and(also);
    Some(Sign { text, is_sure: worst.source != Source::SinceStart })
}
