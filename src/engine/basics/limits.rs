//! Every limit that Keyspace Lab has and Redis does not. `docs/commands.md` prints this table.

use std::fmt;

const MIB: u64 = 1 << 20;
/// What each argument counts for, besides its bytes, in a request or a queue.
pub const WORD_OVERHEAD_BYTES: u64 = 24;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Limit {
    Keys,
    LineBytes,
    Repeat,
    StringBytes,
    ReplyBytes,
    RealMemory,
    Work,
    CommandWork,
    Clock,
    Clients,
    QueuedCommands,
    QueuedBytes,
    Watches,
    Subscriptions,
    Subscribers,
    Comparisons,
    RequestBytes,
    ListenerBytes,
    UnreadBytes,
    ConsoleMessages,
    ImportBytes,
    Streams,
    Rate,
    Pipeline,
    InFlight,
    Nodes,
    LinkBytes,
    Waits,
    PostponedBytes,
    ScriptSteps,
    ScriptMemory,
    ScriptChain,
    StoredScripts,
}

impl Limit {
    pub const ALL: &[Self] = &[
        Self::Keys,
        Self::LineBytes,
        Self::Repeat,
        Self::StringBytes,
        Self::ReplyBytes,
        Self::RealMemory,
        Self::Work,
        Self::CommandWork,
        Self::Clock,
        Self::Clients,
        Self::QueuedCommands,
        Self::QueuedBytes,
        Self::Watches,
        Self::Subscriptions,
        Self::Subscribers,
        Self::Comparisons,
        Self::RequestBytes,
        Self::ListenerBytes,
        Self::UnreadBytes,
        Self::ConsoleMessages,
        Self::ImportBytes,
        Self::Streams,
        Self::Rate,
        Self::Pipeline,
        Self::InFlight,
        Self::Nodes,
        Self::LinkBytes,
        Self::Waits,
        Self::PostponedBytes,
        Self::ScriptSteps,
        Self::ScriptMemory,
        Self::ScriptChain,
        Self::StoredScripts,
    ];

    pub const fn max(self) -> u64 {
        match self {
            Self::Keys => 3_000_000,
            Self::LineBytes => 2 * MIB,
            Self::Repeat => 1_000_000,
            Self::StringBytes => 16 * MIB,
            Self::ReplyBytes => 64 * MIB,
            Self::RealMemory => 768 * MIB,
            // In the steps that `Meter` counts. It is some minutes, which a reader can watch and stop.
            Self::Work => 10_000_000_000,
            // Lower, because a line can be stopped between commands but not within one.
            Self::CommandWork => 75_000_000,
            // Unix milliseconds. Nanoseconds must fit an i64, and microseconds a JavaScript number.
            Self::Clock => 7_258_118_400_000,
            Self::Clients => 10_000,
            Self::QueuedCommands => 100_000,
            Self::QueuedBytes => 64 * MIB,
            Self::Watches => 20_000,
            Self::Subscriptions => 20_000,
            Self::Subscribers => 8,
            Self::Comparisons => 100_000_000,
            Self::RequestBytes => 16 * MIB,
            Self::ListenerBytes => 32 * MIB,
            Self::UnreadBytes => 128 * MIB,
            Self::ConsoleMessages => 1000,
            Self::ImportBytes => 64 * MIB,
            Self::Streams => 64,
            Self::Rate => 1_000_000,
            Self::Pipeline => 10_000,
            Self::InFlight => 1_000_000,
            Self::Nodes => 16,
            Self::LinkBytes => 32 * MIB,
            Self::Waits => 20_000,
            Self::PostponedBytes => 64 * MIB,
            // About one instruction of Lua each.
            Self::ScriptSteps => 20_000_000,
            Self::ScriptMemory => 64 * MIB,
            Self::ScriptChain => 500,
            Self::StoredScripts => 64 * MIB,
        }
    }

    pub fn check(self, amount: u64) -> Result<(), Self> {
        if amount > self.max() { Err(self) } else { Ok(()) }
    }
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (max, mib) = (self.max(), self.max() / MIB);
        match self {
            Self::Keys => write!(f, "{max} keys on a server"),
            Self::LineBytes => write!(f, "{mib} MiB in one line"),
            Self::Repeat => write!(f, "{max} repeats of one command"),
            Self::StringBytes => write!(f, "{mib} MiB in one string"),
            Self::ReplyBytes => write!(f, "{mib} MiB of replies to one line"),
            Self::RealMemory => write!(f, "{mib} MiB of real memory for the data, in equal shares for the servers"),
            Self::Work => write!(f, "{} billion steps of work for one line", max / 1_000_000_000),
            Self::CommandWork => write!(f, "{} million steps of work for one command", max / 1_000_000),
            Self::Clock => write!(f, "a clock between the years 1970 and 2200"),
            Self::Clients => write!(f, "{max} connections"),
            Self::QueuedCommands => write!(f, "{max} commands queued by MULTI on a server"),
            Self::QueuedBytes => write!(f, "{mib} MiB queued by MULTI on a server"),
            Self::Watches => write!(f, "{max} watched keys on a server"),
            Self::Subscriptions => write!(f, "{max} subscriptions on a server"),
            Self::Subscribers => write!(f, "{max} subscribers of LAB SUBSCRIBER"),
            Self::Comparisons => {
                write!(f, "{} million comparisons with subscribed patterns in one command or cycle", max / 1_000_000)
            }
            Self::RequestBytes => write!(f, "{mib} MiB in one RESP request"),
            Self::ListenerBytes => write!(f, "{mib} MiB waiting for one subscriber or monitor"),
            Self::UnreadBytes => write!(f, "{mib} MiB waiting for all connections together"),
            Self::ConsoleMessages => write!(f, "{max} messages waiting for the console"),
            Self::ImportBytes => write!(f, "{mib} MiB in one loaded text"),
            Self::Streams => write!(f, "{max} streams of traffic"),
            Self::Rate => write!(f, "{max} requests a second in one stream"),
            Self::Pipeline => write!(f, "{max} commands in one pipeline"),
            Self::InFlight => write!(f, "{max} requests under way at once"),
            Self::Nodes => write!(f, "{max} servers, replicas included"),
            Self::Waits => write!(f, "{max} keys or requests that clients wait for on a server"),
            Self::PostponedBytes => write!(f, "{mib} MiB of requests that wait their turn"),
            Self::ScriptSteps => write!(f, "{} million steps in one Lua script", max / 1_000_000),
            Self::ScriptMemory => write!(f, "{mib} MiB of memory in one Lua script"),
            Self::ScriptChain => write!(f, "{max} operators in one Lua expression"),
            Self::StoredScripts => write!(f, "{mib} MiB of stored Lua scripts on a server"),
            Self::LinkBytes => {
                write!(f, "{mib} MiB of real memory on the way to one replica, which then syncs in full")
            }
        }
    }
}
