//! SLOWLOG and LATENCY.

use super::{Call, NO_KEYS, bad_subcommand, help, table};
use crate::engine::basics::number::parse_integer;
use crate::engine::observe::latency::EVENT_NAMES;
use crate::engine::{Error, Reply};

table! {
    "slowlog|get" -2 ADMIN|LOADING|STALE, NO_KEYS, get, "[count]" "Lists the latest slow commands, in modelled microseconds.";
    "slowlog|len" 2 ADMIN|LOADING|STALE, NO_KEYS, |call| Ok(call.server.latency.slow_commands.len().into()), "" "Counts the slow commands.";
    "slowlog|reset" 2 ADMIN|LOADING|STALE, NO_KEYS, forget_commands, "" "Forgets the slow commands.";
    "slowlog|help" 2 LOADING|STALE, NO_KEYS, help, "" "Lists these.";
    "latency|latest" 2 ADMIN|NOSCRIPT|LOADING|STALE, NO_KEYS, latest, "" "Gives each event's latest and worst stall, in modelled milliseconds.";
    "latency|history" 3 ADMIN|NOSCRIPT|LOADING|STALE, NO_KEYS, history, "event" "Lists an event's stalls.";
    "latency|reset" -2 ADMIN|NOSCRIPT|LOADING|STALE, NO_KEYS, forget_events, "[event [event ...]]" "Forgets the stalls.";
    "latency|doctor" 2 ADMIN|NOSCRIPT|LOADING|STALE, NO_KEYS, doctor, "" "Says what stalled the server, and what to try.";
    "latency|help" 2 LOADING|STALE, NO_KEYS, help, "" "Lists these.";
}

/// In the order of `EVENT_NAMES`.
const ADVICE: [&str; EVENT_NAMES.len()] = [
    "SLOWLOG GET names the commands. Use SCAN for KEYS, and UNLINK for DEL.",
    "A quick command met a big value. SLOWLOG GET names it.",
    "Many keys died together, which SLOWLOG never shows. Spread the deadlines.",
    "A big value expired. Set lazyfree-lazy-expire.",
    "Much had to be evicted at once. Lower maxmemory in small steps.",
    "A big value was evicted. Set lazyfree-lazy-eviction.",
    "Eviction waited for the background thread. Raise maxmemory.",
    "Starting a child copies the page tables, which takes longer the bigger the process is. Save less often, or on a replica.",
];

fn get(call: &mut Call) -> Result<Reply, Error> {
    let count = match call.args.rest() {
        [] => 10,
        [count] => parse_integer(count)
            .filter(|&count| count >= -1)
            .ok_or_else(|| Error::said("count should be greater than or equal to -1"))?,
        _ => return Err(bad_subcommand("slowlog", b"GET")),
    };
    let entries = &call.server.latency.slow_commands;
    Ok(Reply::Array(entries[..(count as u64).min(entries.len() as u64) as usize].to_vec()))
}

fn forget_commands(call: &mut Call) -> Result<Reply, Error> {
    call.server.latency.slow_commands.clear();
    Ok(Reply::OK)
}

fn latest(call: &mut Call) -> Result<Reply, Error> {
    let (latency, mut rows) = (&call.server.latency, Vec::new());
    for (event, name) in EVENT_NAMES.iter().enumerate() {
        if let [.., seconds, ms] = latency.samples[event][..] {
            rows.push(Reply::Array(vec![
                Reply::bulk(*name),
                seconds.into(),
                ms.into(),
                latency.worst_ms[event].into(),
            ]));
        }
    }
    Ok(Reply::Array(rows))
}

fn history(call: &mut Call) -> Result<Reply, Error> {
    let (asked, mut rows) = (call.args.word()?, Vec::new());
    if let Some(event) = EVENT_NAMES.iter().position(|name| name.as_bytes() == &**asked) {
        for &[seconds, ms] in call.server.latency.samples[event].as_chunks().0 {
            rows.push(Reply::Array(vec![seconds.into(), ms.into()]));
        }
    }
    Ok(Reply::Array(rows))
}

fn forget_events(call: &mut Call) -> Result<Reply, Error> {
    let (asked, latency, mut forgotten) = (call.args.rest(), &mut call.server.latency, 0usize);
    for (event, name) in EVENT_NAMES.iter().enumerate() {
        if asked.is_empty() || asked.iter().any(|asked| asked.is(name)) {
            forgotten += usize::from(!latency.samples[event].is_empty());
            latency.samples[event].clear();
            latency.worst_ms[event] = 0;
        }
    }
    Ok(forgotten.into())
}

fn doctor(call: &mut Call) -> Result<Reply, Error> {
    let (latency, mut text) = (&call.server.latency, String::new());
    for (event, name) in EVENT_NAMES.iter().enumerate() {
        let (seconds, worst_ms) = (latency.samples[event].len() / 2, latency.worst_ms[event]);
        if seconds > 0 {
            text += &format!(
                "{name}: at worst {worst_ms} ms (modelled). Seconds with a stall: {seconds}.\n  {}\n",
                ADVICE[event]
            );
        }
    }
    if call.server.config.latency_monitor_threshold == 0 {
        text += "The latency monitor is off. Start it with CONFIG SET latency-monitor-threshold 1.\n";
    } else if text.is_empty() {
        text += "No stall has reached latency-monitor-threshold.\n";
    }
    Ok(Reply::Text(text))
}
