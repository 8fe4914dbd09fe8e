//! The latest expiry cycle, eviction pass, script and LFU rolls in detail, for the figures to draw.
//!
//! A trace only watches: the server behaves the same with it on or off. Recording a cycle or a pass means picturing a
//! whole table, so within a long job only some are recorded: the last ones, and others as far as an allowance goes.

mod cycle;
mod pass;
mod rolls;
mod script;

pub use cycle::{CycleTrace, RoundTrace};
pub use pass::{PassTrace, Sampled, Search, VictimTrace};
pub use rolls::RollLog;
pub use script::{CallTrace, ScriptTrace};

use crate::engine::Bytes;
use std::collections::VecDeque;
use std::rc::Rc;

/// The steps of work that tracing may spend on each action, plus one for every `WORK_PER_ALLOWED_STEP` of the engine's.
const FREE_ALLOWANCE: u64 = 200_000;
const WORK_PER_ALLOWED_STEP: u64 = 32;

#[derive(Clone, Debug, Default)]
pub struct Trace {
    pub enabled: bool,
    /// The database whose cycles are recorded.
    pub db: usize,
    /// Set while a job has so much after it that nobody will see how it ends.
    pub is_hurried: bool,
    watch_from_us: Option<i64>,
    /// Passes and fast cycles can come by the thousand, so after watching one the trace rests, a microsecond a step.
    rests_until_us: i64,
    /// Whether touches are logged. Bulk writes would only crowd out the keys a learner is following.
    pub follows_rolls: bool,
    work_at_start: u64,
    spent: u64,

    open_cycle: Option<Box<CycleTrace>>,
    latest_cycle: Option<Rc<CycleTrace>>,
    busiest_cycle: Option<Rc<CycleTrace>>,
    open_pass: Option<Box<PassTrace>>,
    latest_pass: Option<Rc<PassTrace>>,
    /// Whether `latest_pass` is the one that ran before the present command.
    pass_is_current: bool,
    rolls: Vec<RollLog>,
    script: Option<ScriptTrace>,
    /// The latest hashes in which a cycle looked for dead fields, and how many there have ever been.
    visited_hashes: VecDeque<Bytes>,
    hash_visits: u64,
}

impl Trace {
    /// Starts a new allowance, and a new search for the busiest cycle.
    pub fn begin_action(&mut self, work: u64) {
        (self.work_at_start, self.spent, self.busiest_cycle) = (work, 0, None);
    }

    /// What runs next is recorded, whatever the allowance.
    pub fn watch_next(&mut self, now_us: i64) {
        self.watch_from(now_us);
        self.rests_until_us = 0;
    }

    /// So is every slow cycle from this instant on, and as much else as resting leaves time for.
    pub fn watch_from(&mut self, instant_us: i64) {
        self.watch_from_us = Some(instant_us).filter(|_| !self.is_hurried);
    }

    pub fn stop_watching(&mut self) {
        (self.watch_from_us, self.script) = (None, None);
    }

    pub fn latest_cycle(&self) -> Option<&Rc<CycleTrace>> {
        self.latest_cycle.as_ref()
    }

    /// The recorded cycle that deleted most since the action began, if any deleted something.
    pub fn busiest_cycle(&self) -> Option<&Rc<CycleTrace>> {
        self.busiest_cycle.as_ref()
    }

    pub fn latest_pass(&self) -> Option<&Rc<PassTrace>> {
        self.latest_pass.as_ref()
    }

    fn is_watching(&self, now_us: i64) -> bool {
        self.watch_from_us.is_some_and(|from_us| now_us >= from_us)
    }

    fn is_watching_and_rested(&self, now_us: i64) -> bool {
        self.is_watching(now_us) && now_us >= self.rests_until_us
    }

    fn spend(&mut self, steps: u64, now_us: i64) {
        self.spent += steps;
        self.rests_until_us = now_us + steps as i64;
    }

    fn can_afford(&self, work: u64) -> bool {
        self.spent < FREE_ALLOWANCE + work.saturating_sub(self.work_at_start) / WORK_PER_ALLOWED_STEP
    }
}

/// A trace is no part of a server's state.
impl PartialEq for Trace {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}
