//! Ticks that can find nothing dead. Ours, not Redis's: a faster way to the very state that running them would leave.
//!
//! Such a tick still moves the cursor, updates `avg_ttl` and takes time, all by the keys that its round sees. But while
//! the expires dict stays as it is, the rounds repeat. So each is walked once, and after that only recalled.

use crate::engine::Server;
use crate::engine::basics::cost::{CHECK_LIVE_KEY_NS, Meter};
use crate::engine::cron::period_us;
use crate::engine::expire::{Algorithm, Pace, SCAN_STEPS_PER_WANTED_KEY, Tally};
use crate::engine::keyspace::db::Db;
use crate::engine::observe::journal::Cause;

/// A cycle that sees no more keys is within the smallest budget, and too short for the latency monitor.
const MOST_KEYS_SEEN: u32 = 500;
/// About what walking to one key takes, in the meter's steps.
const WORK_PER_KEY: u64 = 3;

#[derive(Clone, Copy, Debug)]
struct KnownRound {
    from: u64,
    to: u64,
    seen: u32,
    sum_of_deadlines: i128,
}

/// The rounds that the cursor has made in an unchanged expires dict, in order.
#[derive(Clone, Debug, Default)]
pub struct Laps {
    rounds: Vec<KnownRound>,
    next: usize,
    /// The round that follows the last, once the cursor has come back to where it began one.
    repeats_from: Option<usize>,
    /// The keys that a round wanted, and the buckets that there were.
    shape: (u32, u32),
}

impl Laps {
    #[inline]
    pub fn forget(&mut self) {
        self.rounds.clear();
        (self.next, self.repeats_from) = (0, None);
    }
}

/// What has been remembered is no part of a server's state.
impl PartialEq for Laps {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

/// A cursor counts from its top bit down, so the lowest bit in which two differ tells their order.
fn is_further(cursor: u64, than: u64) -> bool {
    let differing = cursor ^ than;
    cursor & differing & differing.wrapping_neg() != 0
}

impl Db {
    /// Finds the cursor among the known rounds. Ticks that were run in full have moved it on a little.
    fn find_place_in_laps(&mut self, keys_per_round: u32) {
        let (laps, shape) = (&mut self.laps, (keys_per_round.min(self.expires.len()), self.expires.slots()));
        let mut ahead = (laps.next..laps.rounds.len()).chain(0..laps.next);
        if laps.shape == shape && laps.rounds.last().is_some_and(|last| last.to == self.expire_cursor) {
            laps.next = laps.repeats_from.unwrap_or(laps.rounds.len());
        } else if let Some(at) = ahead.find(|&at| laps.shape == shape && laps.rounds[at].from == self.expire_cursor) {
            laps.next = at;
        } else {
            laps.forget();
            laps.shape = shape;
        }
    }

    /// Learns the round that starts at the cursor.
    fn walk_one_round(&mut self, now_ms: i64, meter: &mut Meter) {
        let (wanted, from) = (self.laps.shape.0, self.expire_cursor);
        let mut round = KnownRound { from, to: from, seen: 0, sum_of_deadlines: 0 };
        let (mut steps_left, mut has_wrapped) = (wanted * SCAN_STEPS_PER_WANTED_KEY, false);
        while round.seen < wanted && steps_left > 0 {
            let (cursor, steps) = self.expires.scan_to_entries(round.to, steps_left, |id| {
                round.seen += 1;
                round.sum_of_deadlines += i128::from(self.entry(id).deadline_ms().unwrap_or(i64::MAX));
            });
            self.warm_walk(round.to, cursor, now_ms);
            has_wrapped |= steps >= self.expires.slots() || !is_further(cursor, round.to);
            (round.to, steps_left) = (cursor, steps_left - steps);
        }
        meter.count(u64::from(round.seen) * WORK_PER_KEY);
        self.laps.rounds.push(round);
        if has_wrapped {
            self.laps.repeats_from = self.laps.rounds.iter().position(|known| known.from == round.to);
        }
    }
}

impl Server {
    /// Up to this instant, if nothing else reaches the server, its ticks delete nothing and leave memory as it is.
    /// It is no further off than about `work` steps would take it.
    pub fn quiet_until_us(&self, work: u64) -> i64 {
        if self.role.own.is_down {
            return i64::MAX;
        }
        if self.is_idle() {
            return Some(self.chore_due_us()).filter(|&due_us| due_us < i64::MAX).map_or(i64::MAX, |due_us| due_us - 1);
        }
        if self.role.is_replica() {
            return 0;
        }
        let rules = self.expiry_rules(Pace::Slow);
        let (mut earliest_ms, mut work_per_tick) = (i64::MAX, 1);
        for db in &self.dbs {
            let Some(deadline_ms) = db.earliest_deadline_ms() else { continue };
            earliest_ms = earliest_ms.min(deadline_ms);
            let is_known = rules.algorithm == Algorithm::Modern && db.laps.repeats_from.is_some();
            work_per_tick += if is_known { 1 } else { u64::from(rules.keys_per_round) * WORK_PER_KEY };
        }
        // Even with `activerehashing no`, a classic round helps a rehash along.
        if earliest_ms <= self.now_ms() || !self.has_no_chores() || self.dbs.iter().any(|db| db.expires.is_rehashing())
        {
            return 0;
        }
        let affordable_us = self.next_tick_us() + (work / work_per_tick) as i64 * period_us(self.config.hz);
        let death_us = earliest_ms.saturating_mul(1000).saturating_sub(self.role.skew_us);
        affordable_us.min(death_us.min(self.chore_due_us()) - 1)
    }

    /// Does what `run_timer` would with every timer up to `until_us`, which must not be past `quiet_until_us`.
    pub fn coast(&mut self, until_us: i64) {
        while self.next_timer_us() <= until_us {
            if self.timers.awake
                || self.wants_fast_cycle()
                || self.expire_cycle_is_idle()
                || !self.recall_ticks(until_us)
            {
                self.run_timer(until_us);
            }
        }
    }

    /// Returns false if it has stopped at a tick that must be run in full.
    fn recall_ticks(&mut self, until_us: i64) -> bool {
        self.update_hz();
        let (rules, period_us) = (self.expiry_rules(Pace::Slow), self.tick_period_us());
        if rules.algorithm != Algorithm::Modern {
            return false;
        }
        self.set_clock(self.next_tick_us());
        self.peak_memory = self.peak_memory.max(self.used_memory());
        (self.cause, self.lifetime.pass_ns) = (Cause::ExpireCycle, 0);
        for db in &mut self.dbs {
            db.find_place_in_laps(rules.keys_per_round);
        }
        while self.timers.next_tick_us <= until_us {
            self.now_us = self.now_us.max(self.timers.next_tick_us);
            let Some(seen) = self.recall_cycle() else { return false };
            self.meter.charge(u64::from(seen) * CHECK_LIVE_KEY_NS);
            self.update_cycle_stats(Tally { seen, dead: 0 });
            let spent_ns = self.meter.take_spent_ns();
            self.stats.loop_cycles += 1;
            self.timers.next_tick_us = self.now_us + spent_ns.div_ceil(1000) as i64 + period_us;
            self.occupy(spent_ns);
        }
        true
    }

    /// One round in each database that has deadlines. Returns the keys seen, or changes nothing if there is more to it.
    #[inline(always)]
    fn recall_cycle(&mut self) -> Option<u32> {
        let (mut seen, now_ms) = (0, self.now_ms());
        for db in &mut self.dbs {
            if db.expires.is_empty() {
                continue;
            }
            if db.laps.next == db.laps.rounds.len() {
                match db.laps.repeats_from {
                    Some(at) => db.laps.next = at,
                    None => db.walk_one_round(now_ms, &mut self.meter),
                }
            }
            seen += db.laps.rounds[db.laps.next].seen;
            if db.laps.rounds[db.laps.next].seen == 0 || seen > MOST_KEYS_SEEN {
                return None;
            }
        }
        for db in &mut self.dbs {
            if db.expires.is_empty() {
                db.avg_ttl_ms = 0;
                continue;
            }
            let round = &db.laps.rounds[db.laps.next];
            let time_left_ms = round.sum_of_deadlines - i128::from(i64::from(round.seen) * now_ms);
            (db.expire_cursor, db.laps.next) = (round.to, db.laps.next + 1);
            db.update_avg_ttl(time_left_ms.min(i64::MAX.into()) as i64, db.laps.rounds[db.laps.next - 1].seen.into());
        }
        Some(seen)
    }
}
