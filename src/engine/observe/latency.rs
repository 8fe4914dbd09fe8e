//! Redis's two records of lost time, kept here from modelled time.
//!
//! The slow log sees only a command's own work. Whatever the command waited behind, such as an expiry cycle or the
//! eviction pass before it, shows only in the latency monitor, which is off until it is given a threshold.

use crate::engine::clients::broadcast::secrets;
use crate::engine::clients::{ClientId, address};
use crate::engine::commands::{Command, flag};
use crate::engine::{Bytes, Reply, Server};

const MILLISECOND_NS: u64 = 1_000_000;
const LOGGED_ARGUMENTS: usize = 32;
const LOGGED_BYTES: usize = 128;
/// Ours, not Redis's: the log stops here, whatever `slowlog-max-len` says.
const ENTRIES_MAX: u64 = 1024;
const SAMPLES_KEPT: usize = 160;

#[derive(Clone, Copy)]
pub(in crate::engine) enum Event {
    Command,
    FastCommand,
    ExpireCycle,
    ExpireDel,
    EvictionCycle,
    EvictionDel,
    EvictionLazyfree,
    Fork,
}

pub(in crate::engine) const EVENT_NAMES: [&str; 8] = [
    "command",
    "fast-command",
    "expire-cycle",
    "expire-del",
    "eviction-cycle",
    "eviction-del",
    "eviction-lazyfree",
    "fork",
];

#[derive(Clone, Debug, Default, PartialEq)]
pub(in crate::engine) struct Latency {
    /// As SLOWLOG GET gives them, newest first.
    pub slow_commands: Vec<Reply>,
    next_id: i64,
    /// For each event, Unix seconds and milliseconds in turn, oldest first.
    pub samples: [Vec<i64>; EVENT_NAMES.len()],
    pub worst_ms: [i64; EVENT_NAMES.len()],
}

impl Server {
    /// `ns` is the command's own time: no networking, no waiting and no eviction.
    pub(in crate::engine) fn time_command(&mut self, client: ClientId, command: &Command, args: &[Bytes], ns: u64) {
        self.time_event(if command.has(flag::FAST) { Event::FastCommand } else { Event::Command }, ns);
        // A threshold of -1 becomes one that nothing reaches.
        if ns / 1000 >= self.config.slowlog_log_slower_than as u64 && !command.has(flag::SKIP_SLOWLOG) {
            self.log_slow_command(client, command, args, ns);
        }
    }

    pub(in crate::engine) fn time_event(&mut self, event: Event, ns: u64) {
        if ns >= MILLISECOND_NS {
            self.add_sample(event, (ns / MILLISECOND_NS) as i64);
        }
    }

    /// The clock stands still during a command, but Redis stamps a record when the work is over.
    fn seconds_when_done(&self) -> i64 {
        (self.now_us + self.clients.sleep_us + (self.meter.spent_ns() / 1000) as i64) / 1_000_000
    }

    #[cold]
    fn add_sample(&mut self, event: Event, ms: i64) {
        if !(1..=ms as u64).contains(&self.config.latency_monitor_threshold) {
            return;
        }
        let seconds = self.seconds_when_done();
        let (samples, worst_ms) =
            (&mut self.latency.samples[event as usize], &mut self.latency.worst_ms[event as usize]);
        *worst_ms = ms.max(*worst_ms);
        match &mut samples[..] {
            [.., last_seconds, last_ms] if *last_seconds >= seconds => *last_ms = ms.max(*last_ms),
            _ => samples.extend_from_slice(&[seconds, ms]),
        }
        if samples.len() > 2 * SAMPLES_KEPT {
            samples.copy_within(2.., 0);
            samples.truncate(2 * SAMPLES_KEPT);
        }
    }

    #[cold]
    fn log_slow_command(&mut self, client: ClientId, command: &Command, args: &[Bytes], ns: u64) {
        let (hidden, mut words) = (secrets(command, args), Vec::new());
        let more = |kept: &[u8], count: usize, what: &str| {
            Reply::bulk([kept, format!("... ({count} more {what})").as_bytes()].concat())
        };
        for (index, arg) in args.iter().enumerate().take(LOGGED_ARGUMENTS) {
            words.push(if index + 1 == LOGGED_ARGUMENTS && args.len() > LOGGED_ARGUMENTS {
                more(b"", args.len() - index, "arguments")
            } else if hidden[index] {
                Reply::bulk("(redacted)")
            } else if arg.len() > LOGGED_BYTES {
                more(&arg[..LOGGED_BYTES], arg.len() - LOGGED_BYTES, "bytes")
            } else {
                Reply::Bulk(arg.clone())
            });
        }
        self.meter.count(32 + 4 * words.len() as u64 + self.latency.slow_commands.len() as u64 / 16);
        let entry = vec![
            Reply::Integer(self.latency.next_id),
            Reply::Integer(self.seconds_when_done()),
            Reply::Integer((ns / 1000) as i64),
            Reply::Array(words),
            Reply::bulk(address(client)),
            Reply::Bulk(self.clients.get(client).map(|client| client.name.clone()).unwrap_or_default()),
        ];
        self.latency.next_id += 1;
        self.latency.slow_commands.insert(0, Reply::Array(entry));
        self.trim_slow_log();
    }

    pub(in crate::engine) fn trim_slow_log(&mut self) {
        if self.config.slowlog_log_slower_than >= 0 {
            self.latency.slow_commands.truncate(self.config.slowlog_max_len.min(ENTRIES_MAX) as usize);
        }
    }
}
