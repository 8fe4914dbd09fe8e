//! The main loop's timers: the cron tick, the eviction timer, and the fast expiry cycle between them.
//!
//! There is one thread. Whatever it does pushes `busy_until` forward, and timers wait behind that.

use crate::engine::Server;
use crate::engine::config::DATABASES;
use crate::engine::evict::Outcome;
use crate::engine::keyspace::db::Db;
use crate::engine::observe::journal::Cause;

const MAX_HZ: u32 = 500;
const CLIENTS_PER_TICK: u32 = 200;
const REHASH_BATCH_BUCKETS: u32 = 100;
const REHASH_BUDGET_NS: u64 = 1_000_000;
/// The least work that a tick counts for, in the meter's steps.
const TICK_WORK: u64 = 8;

#[derive(Clone, Debug, PartialEq)]
pub struct Timers {
    pub(super) next_tick_us: i64,
    busy_until_ns: i64,
    /// The loop has done something, and will offer a fast cycle before it sleeps again.
    pub(super) awake: bool,
    hz: u32,
    rehash_db: usize,
}

impl Timers {
    pub(super) fn new(now_us: i64, hz: u32) -> Self {
        Self { next_tick_us: now_us + period_us(hz), busy_until_ns: 0, awake: false, hz, rehash_db: 0 }
    }

    fn free_at_us(&self) -> i64 {
        (self.busy_until_ns + 999) / 1000
    }
}

/// Redis's timers count whole milliseconds.
pub(super) fn period_us(hz: u32) -> i64 {
    i64::from(1000 / hz) * 1000
}

impl Server {
    /// `hz`, raised by `dynamic-hz` when there are many clients.
    pub fn effective_hz(&self) -> u32 {
        self.timers.hz
    }

    pub fn tick_period_us(&self) -> i64 {
        period_us(self.timers.hz)
    }

    /// When the next cron tick runs, if nothing else keeps the thread.
    pub fn next_tick_us(&self) -> i64 {
        self.timers.next_tick_us.max(self.timers.free_at_us()).max(self.now_us)
    }

    /// When `run_timer` next has something to do.
    pub fn next_timer_us(&self) -> i64 {
        if self.role.own.is_down {
            return i64::MAX;
        }
        if self.timers.awake || self.eviction.timer_running {
            return self.timers.free_at_us().max(self.now_us);
        }
        self.next_tick_us().min(self.alarm_us().max(self.timers.free_at_us()).max(self.now_us))
    }

    /// Whether the last command has brought a timer forward, or left something for the world to see to.
    pub fn wants_attention(&self) -> bool {
        self.timers.awake
            || self.eviction.timer_running
            || self.clients.pause.is_some()
            || self.has_deliveries()
            || self.has_disk_news()
    }

    /// Keeps the thread busy for `ns` more, after which the loop comes round again.
    pub fn occupy(&mut self, ns: u64) {
        self.lifetime.occupied(ns);
        if ns > 0 {
            self.timers.busy_until_ns = self.timers.busy_until_ns.max(self.now_us * 1000).saturating_add_unsigned(ns);
        }
        self.timers.awake = self.wants_fast_cycle();
    }

    /// The same for a command that has waited since `ready_us`, and so begins the very nanosecond the thread is free.
    pub(super) fn occupy_since(&mut self, ready_us: i64, ns: u64) {
        self.lifetime.occupied(ns);
        let start_ns = self.timers.busy_until_ns.max(ready_us * 1000).max(self.now_us * 1000 - 999);
        self.timers.busy_until_ns = start_ns.saturating_add_unsigned(ns);
        self.timers.awake = self.wants_fast_cycle();
    }

    /// When the thread ends the work that it has been given.
    pub fn free_at_us(&self) -> i64 {
        self.timers.free_at_us()
    }

    /// Whether a tick or a fast cycle comes before the loop next looks at its clients.
    pub fn owes_a_timer(&self) -> bool {
        self.timers.awake || self.timers.next_tick_us <= self.free_at_us()
    }

    /// Does the one thing that is due at `next_timer_us`. Nothing else will reach this server up to `quiet_until_us`,
    /// so ticks that would find nothing to do until then are skipped.
    pub fn run_timer(&mut self, quiet_until_us: i64) {
        self.set_clock(self.next_timer_us());
        self.meter.count(TICK_WORK);
        let (awake, tick_due) = (self.timers.awake, self.timers.next_tick_us <= self.now_us);
        self.stats.loop_cycles += u64::from(!awake);
        self.lifetime.pass_ns = 0;
        let reply_bytes = self.clients.held.replies;
        if awake {
            self.offer_fast_cycle();
        } else if self.alarm_us() <= self.now_us {
            self.sound_alarm();
        } else if tick_due {
            self.tick(quiet_until_us);
        } else {
            self.continue_eviction();
        }
        if self.clients.held.replies > reply_bytes {
            self.evict_clients(None);
        }
        // A DEBUG SLEEP that had waited for a pause keeps the thread like any other work.
        let spent_ns = self.meter.take_spent_ns() + std::mem::take(&mut self.clients.sleep_us) as u64 * 1000;
        self.occupy(spent_ns);
        self.timers.awake &= !awake;
    }

    /// One firing of the eviction timer. Returns whether there is more to evict.
    pub(super) fn continue_eviction(&mut self) -> bool {
        self.cause = Cause::Eviction;
        let outcome = self.make_room();
        self.stats.time_excess(outcome, self.now_us);
        self.eviction.timer_running = outcome == Outcome::OutOfTime;
        self.eviction.timer_running
    }

    fn tick(&mut self, quiet_until_us: i64) {
        self.cause = Cause::ExpireCycle;
        self.update_hz();
        self.peak_memory = self.peak_memory.max(self.used_memory());
        if self.skip_idle_ticks(quiet_until_us) {
            return;
        }
        let (period_us, chore_due_us) = (self.tick_period_us(), self.chore_due_us());
        self.drain_subscribers();
        self.check_output_limits();
        self.offer_slow_cycle();
        let cycle_ns = self.meter.spent_ns();
        if self.disk.child.is_none() {
            self.shrink_sparse_dicts();
            self.rehash_for_a_millisecond();
        }
        if chore_due_us <= self.now_us {
            self.tend_disk();
            if self.backlog_due_us() <= self.now_us {
                self.drop_backlog();
            }
        }
        self.lifetime.upkeep_ns += self.meter.spent_ns() - cycle_ns;
        // The next tick is timed from the end of this one, so a busy server ticks a little less than `hz` times a second.
        self.timers.next_tick_us = self.now_us + self.meter.spent_ns().div_ceil(1000) as i64 + period_us;
    }

    pub(super) fn update_hz(&mut self) {
        let mut hz = self.config.hz;
        while self.config.dynamic_hz && hz < MAX_HZ && self.clients.count() as u32 / hz > CLIENTS_PER_TICK {
            hz = (hz * 2).min(MAX_HZ);
        }
        self.timers.hz = hz;
    }

    /// When time alone next gives a tick something to do, deadlines aside.
    pub(super) fn chore_due_us(&self) -> i64 {
        self.disk_due_us().min(self.backlog_due_us()).min(self.alarm_us())
    }

    fn shrink_sparse_dicts(&mut self) {
        for Db { main, expires, timed_hashes, .. } in &mut self.dbs {
            for dict in [main, expires, &mut timed_hashes.table] {
                if dict.should_shrink() {
                    dict.resize(dict.len());
                }
            }
        }
    }

    /// A dict that nobody uses would never finish its rehash, so each tick helps one along.
    fn rehash_for_a_millisecond(&mut self) {
        let is_rehashing = |db: &Db| db.tables().iter().any(|dict| dict.is_rehashing());
        if !self.config.active_rehashing || !self.dbs.iter().any(is_rehashing) {
            return;
        }
        while !self.dbs.get(self.timers.rehash_db).is_some_and(is_rehashing) {
            self.timers.rehash_db = (self.timers.rehash_db + 1) % DATABASES;
        }
        let reads_ahead = self.takes_shortcuts();
        let Db { main, expires, timed_hashes, .. } = &mut self.dbs[self.timers.rehash_db];
        let dict = [main, expires].into_iter().find(|dict| dict.is_rehashing()).unwrap_or(&mut timed_hashes.table);
        let stop_at_ns = self.meter.spent_ns() + REHASH_BUDGET_NS;
        while dict.is_rehashing() && self.meter.spent_ns() <= stop_at_ns {
            if reads_ahead {
                dict.warm_rehash(1);
            }
            dict.rehash(REHASH_BATCH_BUCKETS, &mut self.meter);
        }
    }

    /// A lower bound on the work of reaching `until_us`: every tick is a step while any key has a deadline ahead.
    pub fn least_work_until(&self, until_us: i64) -> u64 {
        if !self.active_expiry_is_on() || self.eviction.timer_running || self.role.own.is_down {
            return 0;
        }
        let last_deadline_ms = self.dbs.iter().filter_map(Db::latest_deadline_ms).max().unwrap_or(0);
        let busy_us =
            until_us.min(last_deadline_ms.saturating_mul(1000).saturating_sub(self.role.skew_us)) - self.next_tick_us();
        (busy_us.max(0) / period_us(self.config.hz)) as u64
    }
}
