//! The active cycle: `hz` times a second, look at about 20 keys that have a deadline, and delete the dead ones.
//! If over 10% were dead there are probably more, so go another round, until the time is up.
//!
//! In Redis 7.2: `activeExpireCycle` in `expire.c`.

use super::state::{Algorithm, Cycle, Ending, Pace, Round, Rules, Tally};
use crate::engine::Server;
use crate::engine::basics::cost::CHECK_LIVE_KEY_NS;
use crate::engine::config::DATABASES;
use crate::engine::keyspace::storage::Id;
use crate::engine::version::FieldExpiry;

impl Server {
    pub(in crate::engine) fn run_expire_cycle(&mut self, pace: Pace) {
        let mut cycle = self.begin_cycle(pace, self.expiry_rules(pace));
        self.expiry.ran_out_of_time = self.give_fields_their_turn(&cycle, true);
        for _ in 0..if self.expiry.ran_out_of_time { 0 } else { DATABASES } {
            if self.version().field_expiry() == FieldExpiry::Ordered && !self.fields_are_at_rest() {
                self.expire_fields_in_order(pace);
            }
            // The next cycle starts one database further on, so a busy one cannot starve the others.
            let db = self.expiry.take_next_db();
            let ending = self.run_rounds(db, &mut cycle);
            self.trace.left_db(db, ending);
            self.expiry.ran_out_of_time = ending == Ending::OutOfTime;
            if self.expiry.ran_out_of_time {
                break;
            }
        }
        self.expiry.ran_out_of_time |= self.give_fields_their_turn(&cycle, false);
        self.end_cycle(&cycle);
    }

    fn run_rounds(&mut self, db: usize, cycle: &mut Cycle) -> Ending {
        loop {
            cycle.rounds += 1;
            let wanted = match self.keys_to_look_at(db, cycle.rules) {
                Ok(wanted) => wanted,
                Err(ending) => return ending,
            };
            let round = match cycle.rules.algorithm {
                Algorithm::Modern => self.walk_with_cursor(db, wanted),
                Algorithm::Classic => self.draw_at_random(db, wanted),
            };
            self.end_round(db, &round, cycle);

            // Clients wait meanwhile. Quirk: only every 16th round reads the clock, so a cycle overruns its budget.
            let is_over_budget = self.meter.spent_ns() > u64::from(cycle.rules.budget_us) * 1000;
            if is_over_budget && cycle.rounds.is_multiple_of(ROUNDS_PER_CLOCK_CHECK) {
                return Ending::OutOfTime;
            }
            if !cycle.rules.calls_for_another_round(round.tally) {
                return Ending::FewDead;
            }
            if round.reached_end {
                return Ending::EndOfTable;
            }
        }
    }
}

const KEYS_PER_ROUND: u32 = 20;
const TOLERATED_DEAD_PERCENT: u32 = 10;
/// Redis 5 went again when more than this many of a round's keys were dead: a quarter of 20.
pub const CLASSIC_TOLERATED_DEAD_KEYS: u32 = 5;
/// The share of the time between two ticks that a slow cycle may take.
const SLOW_CYCLE_CPU_PERCENT: u32 = 25;
const FAST_CYCLE_US: u32 = 1000;
const ROUNDS_PER_CLOCK_CHECK: u32 = 16;
/// Below this fill, finding keys is too slow. The table is about to shrink, so the cycle waits for that.
pub const TOO_SPARSE_PERCENT: u64 = 1;

impl Rules {
    /// Quirk: the percentage is rounded down, so 10.9% is not over 10%.
    pub fn calls_for_another_round(&self, round: Tally) -> bool {
        match self.algorithm {
            Algorithm::Modern => round.seen == 0 || round.dead * 100 / round.seen > self.tolerated_dead_percent,
            Algorithm::Classic => round.dead > CLASSIC_TOLERATED_DEAD_KEYS,
        }
    }
}

// One round.
impl Server {
    fn keys_to_look_at(&mut self, db: usize, rules: Rules) -> Result<u32, Ending> {
        let database = self.dbs.get_mut(db).ok_or(Ending::NoDeadlines)?;
        if database.expires.is_empty() {
            database.avg_ttl_ms = 0;
            return Err(Ending::NoDeadlines);
        }
        if database.expires.is_sparser_than(TOO_SPARSE_PERCENT) {
            return Err(Ending::TooSparse);
        }
        Ok(rules.keys_per_round.min(database.expires.len()))
    }

    /// A round carries on where the last one stopped. It takes whole buckets, so it may see more keys than it wants.
    /// Quirk: in Redis 7.2 the end of the table does not stop it, so in a tiny table it may see a key twice.
    fn walk_with_cursor(&mut self, db: usize, wanted: u32) -> Round {
        let mut round = Round::default();
        let mut found = std::mem::take(&mut self.scratch);
        self.dbs[db].expires.rehash_paused = true;
        let stops_at_end = self.version().stops_at_end_of_table();
        let mut steps_left = wanted * self.version().scan_steps_per_wanted_key();
        while round.tally.seen < wanted && steps_left > 0 && !round.reached_end {
            steps_left -= self.step_to_next_keys(db, if stops_at_end { 1 } else { steps_left }, &mut found);
            round.reached_end = stops_at_end && self.dbs[db].expire_cursor == 0;
            for id in found.drain(..) {
                self.examine(db, id, &mut round);
            }
        }
        self.dbs[db].expires.rehash_paused = false;
        self.scratch = found;
        round
    }

    /// Redis 5's round has no memory: it may draw one key twice and another never.
    fn draw_at_random(&mut self, db: usize, wanted: u32) -> Round {
        let mut round = Round::default();
        for _ in 0..wanted {
            if let Some(id) = self.dbs[db].expires.random_entry(&mut self.random.expiry, &mut self.meter) {
                self.examine(db, id, &mut round);
            }
        }
        round
    }

    /// `activeExpireCycleTryExpire`.
    #[inline(always)]
    fn examine(&mut self, db: usize, id: Id, round: &mut Round) {
        let time_left_ms = self.dbs[db].entry(id).deadline_ms().unwrap_or(i64::MAX) - self.now_ms();
        self.trace.examined(db, &self.dbs[db], id, time_left_ms < 0);
        let is_dead = time_left_ms < 0 && self.expire_if_dead(db, id);
        if !is_dead {
            self.meter.charge(CHECK_LIVE_KEY_NS);
        }
        round.count(is_dead, time_left_ms);
    }

    /// Moves the cursor on until it has passed a bucket that is not empty. Returns the steps taken.
    fn step_to_next_keys(&mut self, db: usize, most_steps: u32, found: &mut Vec<Id>) -> u32 {
        let (expires, from) = (&self.dbs[db].expires, self.dbs[db].expire_cursor);
        let (to, steps) = expires.scan_to_entries(from, most_steps, |id| found.push(id));
        self.trace.walked(db, expires, from, steps);
        self.warm_walk(db, from, to);
        self.dbs[db].expire_cursor = to;
        self.meter.count(steps.into());
        steps
    }
}

// When a cycle runs, and how hard it tries.
impl Server {
    /// Each step of `active-expire-effort` above 1 takes more keys, tolerates fewer dead ones and allows more time.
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

    /// Valkey's cycle has a second job, and the two take turns at going first. Returns whether time ran out.
    fn give_fields_their_turn(&mut self, cycle: &Cycle, is_before_keys: bool) -> bool {
        if self.version().field_expiry() != FieldExpiry::Sampled || self.fields_are_at_rest() {
            return false;
        }
        self.expiry.fields_go_first ^= is_before_keys;
        let has_time = is_before_keys || !self.expiry.ran_out_of_time;
        self.expiry.fields_go_first == is_before_keys && has_time && self.expire_fields_by_sampling(cycle.rules)
    }

    /// Whether no cycle has anything to do about fields.
    pub(in crate::engine) fn fields_are_at_rest(&self) -> bool {
        self.stats.stale_hash_share == 0.0
            && !self.expiry.fields.is_behind()
            && self.dbs.iter().all(|db| db.timed_hashes.is_empty())
    }

    /// On every tick: `databasesCron` in `server.c`. A replica leaves its master's keys to its master.
    pub(in crate::engine) fn offer_slow_cycle(&mut self) {
        if self.active_expiry_is_on() {
            self.run_expire_cycle(Pace::Slow);
        } else if !self.expiry.switched_off && self.pause().is_none() {
            self.expire_local_keys();
        }
    }

    /// Between commands: `beforeSleep` in `server.c`. Fast cycles are spaced so that clients get half of the time.
    pub(in crate::engine) fn offer_fast_cycle(&mut self) {
        let spacing_us = 2 * i64::from(self.expiry_rules(Pace::Fast).budget_us);
        if self.wants_fast_cycle() && self.now_us >= self.expiry.last_fast_cycle_us + spacing_us {
            self.expiry.last_fast_cycle_us = self.now_us;
            self.run_expire_cycle(Pace::Fast);
        }
    }

    /// Quirk: Redis also means to run fast cycles while its stale estimate is high, but it compares that fraction
    /// with a percentage, so it never does. Only running out of time calls for one.
    pub(in crate::engine) fn wants_fast_cycle(&self) -> bool {
        self.expiry.ran_out_of_time && self.active_expiry_is_on()
    }

    pub fn active_expiry_is_on(&self) -> bool {
        !self.expiry.switched_off && !self.keeps_dead_keys()
    }
}
