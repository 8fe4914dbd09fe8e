//! Eviction's types, and what it remembers from one pass to the next.

use super::Policy;
use super::pool::Pool;
use crate::engine::Server;
use crate::engine::keyspace::db::Db;
use crate::engine::keyspace::dict::Dict;
use crate::engine::keyspace::memory::Crowding;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Outcome {
    Fits,
    /// A timer will carry on. The command runs meanwhile, although memory is still over the limit.
    OutOfTime,
    /// Commands that may add data are refused.
    NothingToEvict,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Eviction {
    pub(super) pool: Pool,
    /// The database that a random policy took its last victim from.
    pub(super) last_random_db: usize,
    pub(in crate::engine) timer_running: bool,
    pub(super) squeeze: Option<Squeeze>,
}

/// The latest passes, if they all had the same memory outside the keys to blame. Only explanations read it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Squeeze {
    /// At the last of them, and at the last that still found a victim.
    pub crowding: Crowding,
    pub at_last_victim: Crowding,
    pub at_us: i64,
    pub evicted: u64,
}

impl Db {
    /// The dict that a policy takes its victims from.
    pub fn candidates(&self, policy: Policy) -> &Dict {
        if policy.is_volatile() { &self.expires } else { &self.main }
    }

    pub(super) fn candidates_mut(&mut self, policy: Policy) -> &mut Dict {
        if policy.is_volatile() { &mut self.expires } else { &mut self.main }
    }
}

impl Server {
    pub fn squeeze(&self) -> Option<Squeeze> {
        self.eviction.squeeze
    }

    /// Whether a timer will go on evicting, without waiting for a command.
    pub fn is_evicting(&self) -> bool {
        self.eviction.timer_running
    }

    pub fn eviction_pool(&self) -> &Pool {
        &self.eviction.pool
    }
}
