//! Deleting keys whose deadline has passed.
//!
//! Redis sets no timer for a key and keeps no queue of deadlines. A dead key simply stays until something notices it,
//! and two things do.
//!
//! **Lazy expiry**: any command that looks a key up checks its deadline first. So a dead key is never served.
//!
//! **The active cycle**: `hz` times a second, Redis looks at about 20 keys that have a deadline and deletes the dead
//! ones. If many were dead, there are probably more, so it goes another round. If few were, more looking would cost
//! more than it frees. The cycle runs on the thread that serves clients, so it also stops when its time is up.
//!
//! The trade: nothing is spent on ordering deadlines, and in return some dead keys hold memory for a long time.

use crate::engine::Server;
use crate::engine::basics::cost::CHECK_LIVE_KEY_NS;
use crate::engine::keyspace::db::{DATABASES, Db};
use crate::engine::keyspace::storage::Id;
use crate::engine::observe::journal::Cause;
use crate::engine::observe::latency::Event;

const KEYS_PER_ROUND: u32 = 20;
const TOLERATED_DEAD_PERCENT: u32 = 10;
/// Redis 5 went again when more than this many of a round's keys were dead: a quarter of 20.
pub const CLASSIC_TOLERATED_DEAD_KEYS: u32 = 5;
/// The share of the time between two ticks that a slow cycle may take.
const SLOW_CYCLE_CPU_PERCENT: u32 = 25;
const FAST_CYCLE_US: u32 = 1000;
pub(in crate::engine) const SCAN_STEPS_PER_WANTED_KEY: u32 = 20;
/// Reading the clock costs time too, so the budget is checked only this often.
const ROUNDS_PER_CLOCK_CHECK: u32 = 16;
/// Below this fill, finding keys is too slow. The table is about to shrink, so the cycle waits for that.
pub const TOO_SPARSE_PERCENT: u64 = 1;
/// A stale estimate below this prints as 0.00 and counts as zero, so that an idle server comes to rest.
const NEGLIGIBLE_STALE_SHARE: f64 = 1e-9;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Algorithm {
    /// Redis 7.2: walk the table with a cursor.
    #[default]
    Modern,
    /// Redis 5.0: draw keys at random.
    Classic,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Pace {
    /// On every cron tick.
    Slow,
    /// Between commands, when the last cycle ran out of time.
    Fast,
}

/// Why a cycle left a database.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ending {
    FewDead,
    NoDeadlines,
    TooSparse,
    OutOfTime,
}

/// The numbers that steer a cycle, which follow from the settings.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rules {
    pub algorithm: Algorithm,
    pub keys_per_round: u32,
    pub tolerated_dead_percent: u32,
    pub budget_us: u32,
}

/// What a round, or a whole cycle, found.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Tally {
    pub seen: u32,
    pub dead: u32,
}

/// What is remembered between cycles. Each database also keeps its cursor.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Expiry {
    algorithm: Algorithm,
    /// DEBUG SET-ACTIVE-EXPIRE 0.
    pub(in crate::engine) switched_off: bool,
    next_db: usize,
    ran_out_of_time: bool,
    last_fast_cycle_us: i64,
}

struct Cycle {
    rules: Rules,
    rounds: u32,
    total: Tally,
}

#[derive(Default)]
struct Round {
    tally: Tally,
    /// For INFO's `avg_ttl`: the keys seen with time left, and how much in all.
    living: i64,
    time_left_ms: i64,
}

impl Expiry {
    /// A new process keeps only the choice of algorithm.
    pub(in crate::engine) fn forget(&mut self) {
        *self = Self { algorithm: self.algorithm, ..Self::default() };
    }
}

impl Rules {
    pub fn calls_for_another_round(&self, round: Tally) -> bool {
        match self.algorithm {
            Algorithm::Modern => round.seen == 0 || round.dead * 100 / round.seen > self.tolerated_dead_percent,
            Algorithm::Classic => round.dead > CLASSIC_TOLERATED_DEAD_KEYS,
        }
    }
}

impl Db {
    /// Each round's mean counts for a fiftieth.
    #[inline]
    pub(in crate::engine) fn update_avg_ttl(&mut self, time_left_ms: i64, living: i64) {
        let Some(mean) = time_left_ms.checked_div(living) else { return };
        let before = if self.avg_ttl_ms == 0 { mean } else { self.avg_ttl_ms };
        self.avg_ttl_ms = before / 50 * 49 + mean / 50;
    }
}

impl Server {
    pub fn expiry_rules(&self, pace: Pace) -> Rules {
        let algorithm = self.expiry.algorithm;
        let effort = if algorithm == Algorithm::Modern { self.config.active_expire_effort - 1 } else { 0 };
        Rules {
            algorithm,
            keys_per_round: KEYS_PER_ROUND + KEYS_PER_ROUND / 4 * effort,
            tolerated_dead_percent: TOLERATED_DEAD_PERCENT - effort,
            budget_us: match pace {
                Pace::Slow => (SLOW_CYCLE_CPU_PERCENT + 2 * effort) * 10_000 / self.effective_hz(),
                Pace::Fast => FAST_CYCLE_US + FAST_CYCLE_US / 4 * effort,
            },
        }
    }

    /// Redis also means to run fast cycles while its stale estimate is high, but it compares that fraction with a
    /// percentage, so it never does. Only running out of time calls for one.
    pub(in crate::engine) fn wants_fast_cycle(&self) -> bool {
        self.expiry.ran_out_of_time && self.active_expiry_is_on()
    }

    /// Fast cycles are spaced so that clients get at least half of the time.
    pub(in crate::engine) fn offer_fast_cycle(&mut self) {
        let spacing_us = 2 * i64::from(self.expiry_rules(Pace::Fast).budget_us);
        if self.wants_fast_cycle() && self.now_us >= self.expiry.last_fast_cycle_us + spacing_us {
            self.expiry.last_fast_cycle_us = self.now_us;
            self.run_expire_cycle(Pace::Fast);
        }
    }

    pub(in crate::engine) fn run_expire_cycle(&mut self, pace: Pace) {
        if self.expiry.switched_off {
            return;
        }
        if self.role.is_replica() {
            return self.expire_local_keys();
        }
        self.cause = Cause::ExpireCycle;
        let mut cycle = Cycle { rules: self.expiry_rules(pace), rounds: 0, total: Tally::default() };
        self.trace_cycle_start(pace, cycle.rules);
        self.expiry.ran_out_of_time = false;
        for _ in 0..DATABASES {
            // Moving on first means that a database which uses up the time cannot starve the others.
            let db = self.expiry.next_db;
            self.expiry.next_db = (db + 1) % DATABASES;
            let ending = self.visit(db, &mut cycle);
            self.trace.left_db(db, ending);
            if ending == Ending::OutOfTime {
                self.expiry.ran_out_of_time = true;
                self.stats.expire_time_caps += 1;
                break;
            }
        }
        self.update_cycle_stats(cycle.total);
        self.time_event(Event::ExpireCycle, self.meter.spent_ns());
        self.trace_cycle_end();
    }

    /// Runs rounds in one database until there is a reason to stop.
    #[inline]
    fn visit(&mut self, db: usize, cycle: &mut Cycle) -> Ending {
        loop {
            cycle.rounds += 1;
            let Some(database) = self.dbs.get_mut(db) else { return Ending::NoDeadlines };
            if database.expires.is_empty() {
                database.avg_ttl_ms = 0;
                return Ending::NoDeadlines;
            }
            if database.expires.is_sparser_than(TOO_SPARSE_PERCENT) {
                return Ending::TooSparse;
            }

            let wanted = cycle.rules.keys_per_round.min(database.expires.len());
            let round = match cycle.rules.algorithm {
                Algorithm::Modern => self.walk_with_cursor(db, wanted),
                Algorithm::Classic => self.draw_at_random(db, wanted),
            };
            cycle.total.seen += round.tally.seen;
            cycle.total.dead += round.tally.dead;
            self.dbs[db].update_avg_ttl(round.time_left_ms, round.living);
            self.trace_round_end(db, round.tally);

            let over_budget = self.meter.spent_ns() > u64::from(cycle.rules.budget_us) * 1000;
            if over_budget && cycle.rounds.is_multiple_of(ROUNDS_PER_CLOCK_CHECK) {
                return Ending::OutOfTime;
            }
            if !cycle.rules.calls_for_another_round(round.tally) {
                return Ending::FewDead;
            }
        }
    }

    /// A modern round carries on where the last one stopped. It takes whole chains, so it may see more than it wants.
    fn walk_with_cursor(&mut self, db: usize, wanted: u32) -> Round {
        let mut round = Round::default();
        let mut found = std::mem::take(&mut self.scratch);
        self.dbs[db].expires.rehash_paused = true;
        let mut steps_left = wanted * SCAN_STEPS_PER_WANTED_KEY;
        while round.tally.seen < wanted && steps_left > 0 {
            steps_left -= self.step_to_next_keys(db, steps_left, &mut found);
            for id in found.drain(..) {
                self.examine(db, id, &mut round);
            }
        }
        self.dbs[db].expires.rehash_paused = false;
        self.scratch = found;
        round
    }

    /// Moves the cursor on until it has passed a bucket that is not empty. Returns the steps taken.
    fn step_to_next_keys(&mut self, db: usize, most_steps: u32, found: &mut Vec<Id>) -> u32 {
        let (database, trace) = (&self.dbs[db], &mut self.trace);
        let (cursor, steps) = database.expires.scan_to_entries(database.expire_cursor, most_steps, |id| found.push(id));
        trace.walked(db, &database.expires, database.expire_cursor, steps);
        database.warm_walk(database.expire_cursor, cursor, self.now_ms());
        self.dbs[db].expire_cursor = cursor;
        self.meter.count(steps.into());
        steps
    }

    /// A classic round has no memory: it may draw one key twice and another never.
    fn draw_at_random(&mut self, db: usize, wanted: u32) -> Round {
        let mut round = Round::default();
        for _ in 0..wanted {
            if let Some(id) = self.dbs[db].expires.random_entry(&mut self.random.expiry, &mut self.meter) {
                self.examine(db, id, &mut round);
            }
        }
        round
    }

    #[inline(always)]
    fn examine(&mut self, db: usize, id: Id, round: &mut Round) {
        let time_left_ms = self.dbs[db].entry(id).deadline_ms().unwrap_or(i64::MAX) - self.now_ms();
        self.trace.examined(db, &self.dbs[db], id, time_left_ms < 0);
        let dead = time_left_ms < 0 && self.expire_if_dead(db, id);
        round.tally.seen += 1;
        if dead {
            round.tally.dead += 1;
        } else {
            self.meter.charge(CHECK_LIVE_KEY_NS);
        }
        if time_left_ms > 0 {
            round.living += 1;
            round.time_left_ms = round.time_left_ms.saturating_add(time_left_ms);
        }
    }

    /// Each cycle's dead share counts for a twentieth.
    #[inline]
    pub(in crate::engine) fn update_cycle_stats(&mut self, total: Tally) {
        let dead_share = f64::from(total.dead) / f64::from(total.seen.max(1));
        let estimate = 0.05 * dead_share + 0.95 * self.stats.expired_stale_share;
        self.stats.expired_stale_share = if estimate < NEGLIGIBLE_STALE_SHARE { 0.0 } else { estimate };
        self.stats.expire_cycle_ns += self.meter.spent_ns();
        self.lifetime.expiry_ns += self.meter.spent_ns();
    }

    /// Whether a cycle would change nothing at all.
    pub(in crate::engine) fn expire_cycle_is_idle(&self) -> bool {
        if self.role.is_replica() {
            return self.expiry.switched_off || self.role.local_ttls.is_empty();
        }
        let at_rest = !self.expiry.ran_out_of_time && self.stats.expired_stale_share == 0.0;
        self.expiry.switched_off || (at_rest && self.dbs.iter().all(|db| db.expires.is_empty() && db.avg_ttl_ms == 0))
    }

    pub fn active_expiry_is_on(&self) -> bool {
        !self.expiry.switched_off && !self.role.is_replica()
    }

    pub fn set_expiry_algorithm(&mut self, algorithm: Algorithm) {
        self.expiry.algorithm = algorithm;
    }
}
