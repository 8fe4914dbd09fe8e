//! Which commands were slow through their own doing, by the slow log or else by the command statistics.

use super::reading::Reading;
use crate::lab::import::is_among;

/// Redis's own default for the slow log.
const SLOW_US: f64 = 10_000.0;
/// A single call that is quicker than this may only have met a busy host.
const SLOW_ALONE_US: f64 = 50_000.0;
const OLDEST_ENTRY_S: f64 = 86_400.0;
/// These do a fixed amount of work, or are no doing of the application's. In the slow log they point at the host.
const BLAMELESS: &str = "get set setex psetex setnx getex getdel getset incr incrby decr decrby exists type expire \
    pexpire expireat pexpireat persist ttl pttl hget hset hmset hincrby lpush rpush lpop rpop llen sadd sismember scard \
    zadd zscore zcard publish unlink ping echo select auth hello info config command client slowlog psync sync \
    replconf replicaof slaveof bgsave bgrewriteaof";

#[derive(Clone, Copy, PartialEq)]
pub enum Source {
    /// With the age of the entry in seconds, if an INFO tells the time.
    Log(Option<f64>),
    BetweenInfos,
    SinceStart,
}

pub struct Slow {
    pub command: String,
    pub calls: f64,
    /// The longest in the log, or else the mean.
    pub us: f64,
    pub source: Source,
}

fn in_log(reading: &Reading) -> Vec<Slow> {
    let age_of = |at_s: f64| reading.now.number("server_time_usec").map(|us| (us / 1e6 - at_s).max(0.0));
    let entries = reading.paste.slow_log.iter().flatten();
    let mut found: Vec<Slow> = Vec::new();
    for entry in entries.filter(|entry| entry.us >= SLOW_US && age_of(entry.at_s) < Some(OLDEST_ENTRY_S)) {
        let (us, source) = (entry.us, Source::Log(age_of(entry.at_s)));
        match found.iter_mut().find(|slow| slow.command == entry.command) {
            Some(slow) if us > slow.us => (slow.calls, slow.us, slow.source) = (slow.calls + 1.0, us, source),
            Some(slow) => slow.calls += 1.0,
            None => found.push(Slow { command: entry.command.clone(), calls: 1.0, us, source }),
        }
    }
    found
}

fn in_statistics(reading: &Reading, source: Source) -> Vec<Slow> {
    let slow = |command: &str| {
        let [calls, us] = ["calls", "usec"].map(|part| match source {
            Source::BetweenInfos => reading.command_rise(command, part).unwrap_or(0.0),
            _ => reading.now.part(&format!("cmdstat_{command}"), part),
        });
        (calls > 0.0).then(|| Slow { command: command.to_owned(), calls, us: us / calls, source })
    };
    reading.now.commands().filter_map(slow).collect()
}

/// The slowest first, all from the best source that has any.
pub fn commands(reading: &Reading) -> Vec<Slow> {
    let sources =
        [in_log(reading), in_statistics(reading, Source::BetweenInfos), in_statistics(reading, Source::SinceStart)];
    let is_to_blame = |slow: &Slow| {
        let least_us = if slow.calls > 1.0 { SLOW_US } else { SLOW_ALONE_US };
        slow.us >= least_us && !is_among(&slow.command, BLAMELESS)
    };
    let mut blamed = sources.into_iter().map(|found| found.into_iter().filter(is_to_blame).collect::<Vec<_>>());
    let mut found = blamed.find(|found| !found.is_empty()).unwrap_or_default();
    found.sort_by(|one, other| other.us.total_cmp(&one.us));
    found
}
