//! Ticks that can find nothing dead.
//!
//! Such a tick still moves the cursor, updates `avg_ttl` and takes time, all by the keys that its round sees. But while
//! the expires dict stays as it is, the rounds repeat. So each is walked once, and after that only recalled.

use crate::engine::Server;
use crate::engine::basics::cost::{CHECK_LIVE_KEY_NS, Meter};
use crate::engine::cron::period_us;
use crate::engine::expire::{Algorithm, Pace, Tally};
use crate::engine::keyspace::db::Db;
use crate::engine::observe::journal::Cause;
use std::iter::zip;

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
pub(super) struct Laps {
    rounds: Vec<KnownRound>,
    next: usize,
    /// The round that follows the last, once the cursor has come back to where it began one.
    repeats_from: Option<usize>,
    /// The keys that a round wanted, and the buckets that there were.
    shape: (u32, u32),
}

/// A cursor counts from its top bit down, so the lowest bit in which two differ tells their order.
fn is_further(cursor: u64, than: u64) -> bool {
    let differing = cursor ^ than;
    cursor & differing & differing.wrapping_neg() != 0
}

impl Laps {
    /// Finds the cursor among the known rounds. Ticks that were run in full have moved it on a little.
    fn find_place(&mut self, db: &Db, keys_per_round: u32) {
        let shape = (keys_per_round.min(db.expires.len()), db.expires.slots());
        let mut ahead = (self.next..self.rounds.len()).chain(0..self.next);
        if self.shape == shape && self.rounds.last().is_some_and(|last| last.to == db.expire_cursor) {
            self.next = self.repeats_from.unwrap_or(self.rounds.len());
        } else if let Some(at) = ahead.find(|&at| self.shape == shape && self.rounds[at].from == db.expire_cursor) {
            self.next = at;
        } else {
            *self = Self { shape, ..Self::default() };
        }
    }

    /// Learns the round that starts at the cursor.
    fn walk_one_round(&mut self, db: &Db, now_ms: i64, meter: &mut Meter) {
        let (wanted, from) = (self.shape.0, db.expire_cursor);
        let mut round = KnownRound { from, to: from, seen: 0, sum_of_deadlines: 0 };
        let (mut steps_left, mut has_wrapped) = (wanted * db.version().scan_steps_per_wanted_key(), false);
        let stops_at_end = db.version().stops_at_end_of_table();
        while round.seen < wanted && steps_left > 0 && !(stops_at_end && has_wrapped) {
            let (cursor, steps) =
                db.expires.scan_to_entries(round.to, if stops_at_end { 1 } else { steps_left }, |id| {
                    round.seen += 1;
                    round.sum_of_deadlines += i128::from(db.entry(id).deadline_ms().unwrap_or(i64::MAX));
                });
            db.warm_walk(round.to, cursor, now_ms);
            has_wrapped |= steps >= db.expires.slots() || !is_further(cursor, round.to);
            (round.to, steps_left) = (cursor, steps_left - steps);
        }
        meter.count(u64::from(round.seen) * WORK_PER_KEY);
        self.rounds.push(round);
        if has_wrapped {
            self.repeats_from = self.rounds.iter().position(|known| known.from == round.to);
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
        if self.role.is_replica() || !self.fields_are_at_rest() {
            return 0;
        }
        let rules = self.expiry_rules(Pace::Slow);
        let (mut earliest_ms, mut work_per_tick) = (i64::MAX, 1);
        for (index, db) in self.dbs.iter().enumerate() {
            let Some(deadline_ms) = db.earliest_deadline_ms() else { continue };
            earliest_ms = earliest_ms.min(deadline_ms);
            let laps = self.shortcuts.0.laps.get(index).filter(|_| db.mark.0 == Some(index));
            let is_known = rules.algorithm == Algorithm::Modern && laps.is_some_and(|laps| laps.repeats_from.is_some());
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
        self.find_places_in_laps(rules.keys_per_round);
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

    /// A database is marked with its number, so laps are forgotten after a change of deadlines, a flush or a SWAPDB.
    fn find_places_in_laps(&mut self, keys_per_round: u32) {
        self.shortcuts.0.laps.resize_with(self.dbs.len(), Laps::default);
        for (index, (db, laps)) in zip(&mut self.dbs, &mut self.shortcuts.0.laps).enumerate() {
            if db.mark.0.replace(index) != Some(index) {
                *laps = Laps::default();
            }
            laps.find_place(db, keys_per_round);
        }
    }

    /// One round in each database that has deadlines. Returns the keys seen, or changes nothing if there is more to it.
    fn recall_cycle(&mut self) -> Option<u32> {
        let (mut seen, now_ms) = (0, self.now_ms());
        for (db, laps) in zip(&self.dbs, &mut self.shortcuts.0.laps).filter(|(db, _)| !db.expires.is_empty()) {
            if laps.next == laps.rounds.len() {
                match laps.repeats_from {
                    Some(at) => laps.next = at,
                    None => laps.walk_one_round(db, now_ms, &mut self.meter),
                }
            }
            seen += laps.rounds[laps.next].seen;
            if laps.rounds[laps.next].seen == 0 || seen > MOST_KEYS_SEEN {
                return None;
            }
        }
        for (db, laps) in zip(&mut self.dbs, &mut self.shortcuts.0.laps) {
            if db.expires.is_empty() {
                db.avg_ttl_ms = 0;
                continue;
            }
            let round = laps.rounds[laps.next];
            let time_left_ms = round.sum_of_deadlines - i128::from(i64::from(round.seen) * now_ms);
            (db.expire_cursor, laps.next) = (round.to, laps.next + 1);
            db.update_avg_ttl(time_left_ms.min(i64::MAX.into()) as i64, round.seen.into());
        }
        Some(seen)
    }
}
