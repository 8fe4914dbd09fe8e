//! The price of work in modelled main-thread nanoseconds.
//!
//! Prices are the million-key row of `tests/measured/costs.json`, except for rehashing and KEYS, which are estimates.

/// A read, or a write, from a client that pipelines 64 requests, networking included.
pub const READ_COMMAND_NS: u64 = 2061;
pub const WRITE_COMMAND_NS: u64 = 2357;
pub const CHECK_LIVE_KEY_NS: u64 = 956;
pub const EXPIRE_KEY_NS: u64 = 1737;
/// The straight line through the two measurements: 1948 ns a victim at 5 samples, 2827 ns at 10.
pub const EVICT_KEY_NS: u64 = 1069;
pub const EVICTION_SAMPLE_NS: u64 = 176;
pub const REHASH_ENTRY_NS: u64 = 250;
pub const LIST_KEY_NS: u64 = 350;
/// Handing a value to the background thread.
pub const UNLINK_NS: u64 = 18_000;

/// Two running totals: what the work would cost Redis, and roughly what it costs us.
#[derive(Clone, Debug, Default)]
pub struct Meter {
    /// Modelled time since the present command or timer began.
    spent_ns: u64,
    /// Steps of about one table entry each. They size a job's slices and its limit, and are the same on any machine.
    work: u64,
}

impl Meter {
    /// One step of work that takes the modelled server `ns`.
    #[inline]
    pub fn charge(&mut self, ns: u64) {
        self.spent_ns += ns;
        self.work += 1;
    }

    /// Work too cheap for the model to price.
    #[inline]
    pub fn count(&mut self, steps: u64) {
        self.work += steps;
    }

    pub fn spent_ns(&self) -> u64 {
        self.spent_ns
    }

    pub fn work(&self) -> u64 {
        self.work
    }

    pub(super) fn take_spent_ns(&mut self) -> u64 {
        std::mem::take(&mut self.spent_ns)
    }
}

/// How much work it took to get here is not part of a server's state: skipping idle time saves some.
impl PartialEq for Meter {
    fn eq(&self, other: &Self) -> bool {
        self.spent_ns == other.spent_ns
    }
}
