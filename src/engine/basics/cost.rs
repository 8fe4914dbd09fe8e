//! The price of work in modelled main-thread nanoseconds.
//!
//! Prices are the million-key row of `tests/measured/costs.json`, except for rehashing, KEYS, the disk and fork, which
//! are estimates, and for Lua.

/// A read, or a write, from a client that pipelines 64 requests, networking included.
pub const READ_COMMAND_NS: u64 = 2061;
pub const WRITE_COMMAND_NS: u64 = 2357;
/// The part of that which is the command itself, and so all that SLOWLOG sees.
pub const READ_EXEC_NS: u64 = 1119;
pub const WRITE_EXEC_NS: u64 = 1459;
/// A thousand instructions of Lua, from timing a loop of 30 million on a real server.
pub const THOUSAND_LUA_STEPS_NS: u64 = 4600;
pub const CHECK_LIVE_KEY_NS: u64 = 956;
pub const EXPIRE_KEY_NS: u64 = 1737;
/// The straight line through the two measurements: 1948 ns a victim at 5 samples, 2827 ns at 10.
pub const EVICT_KEY_NS: u64 = 1069;
pub const EVICTION_SAMPLE_NS: u64 = 176;
pub const REHASH_ENTRY_NS: u64 = 250;
pub const LIST_KEY_NS: u64 = 350;
/// Handing a value to the background thread.
pub const UNLINK_NS: u64 = 18_000;
/// Writing or reading a snapshot, and copying one page's entry in the page tables.
pub const DISK_KEY_NS: u64 = 1000;
pub const DISK_BYTE_NS: u64 = 4;
pub const FORK_PAGE_NS: u64 = 200;

/// The same read and write from a client that does not pipeline.
const LONE_READ_NS: u64 = 22_530;
const LONE_WRITE_NS: u64 = 20_230;
const MEASURED_DEPTH: u64 = 64;

/// Reprices a command from a depth of 64. A pipeline shares one trip through the network stack, whose price follows
/// from the two depths that were measured.
pub fn at_pipeline_depth(cost_ns: u64, is_write: bool, depth: u64) -> u64 {
    let saved_ns = if is_write { LONE_WRITE_NS - WRITE_COMMAND_NS } else { LONE_READ_NS - READ_COMMAND_NS };
    let share_ns = saved_ns / (MEASURED_DEPTH - 1);
    cost_ns.saturating_sub(share_ns) + (saved_ns + share_ns) / depth
}

/// What a GET or a SET takes at most, if it sets off no other work.
pub fn slowest_plain_command_us(depth: u64) -> i64 {
    at_pipeline_depth(WRITE_COMMAND_NS, false, depth).div_ceil(1000) as i64
}

/// Two running totals: what the work would cost Redis, and roughly what it costs us.
#[derive(Clone, Debug, Default)]
pub struct Meter {
    /// Modelled time since the present command or timer began.
    spent_ns: u64,
    /// Steps of about one table entry each. They size a job's slices and its limit, and are the same on any machine.
    work: u64,
    /// A forked child lives, so that any write may cost a page. Dicts then put off what they can.
    pub(in crate::engine) has_child: bool,
}

impl Meter {
    /// One step of work that takes the modelled server `ns`.
    pub fn charge(&mut self, ns: u64) {
        self.spent_ns += ns;
        self.work += 1;
    }

    /// Visiting a collection's elements, priced as KEYS visiting keys. The caller counts the steps.
    pub fn charge_elements(&mut self, elements: usize) {
        self.spent_ns += elements as u64 * LIST_KEY_NS;
    }

    /// Work too cheap for the model to price.
    pub fn count(&mut self, steps: u64) {
        self.work += steps;
    }

    /// Takes back steps that the present command counted and did not need.
    pub(in crate::engine) fn discount(&mut self, steps: u64) {
        self.work -= steps;
    }

    pub fn spent_ns(&self) -> u64 {
        self.spent_ns
    }

    pub fn work(&self) -> u64 {
        self.work
    }

    pub(in crate::engine) fn take_spent_ns(&mut self) -> u64 {
        std::mem::take(&mut self.spent_ns)
    }
}

/// How much work it took to get here is not part of a server's state: skipping idle time saves some.
impl PartialEq for Meter {
    fn eq(&self, other: &Self) -> bool {
        self.spent_ns == other.spent_ns
    }
}
