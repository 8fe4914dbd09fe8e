//! The eviction loop: while memory is over `maxmemory`, choose a victim and delete it, until the time is up.
//!
//! It runs before every command, reads included. It sees the command's arguments, but not what the command will build.
//! So a write can overshoot, and the next command pays.
//!
//! In Redis 7.2: `performEvictions` in `evict.c`.

use super::{Outcome, Policy, Ranking};
use crate::engine::Server;
use crate::engine::basics::cost::EVICT_KEY_NS;
use crate::engine::config::DATABASES;
use crate::engine::keyspace::storage::Id;
use crate::engine::observe::latency::Event;

impl Server {
    #[inline(always)]
    pub(in crate::engine) fn make_room(&mut self) -> Outcome {
        let bytes_to_free = self.bytes_over_limit();
        if bytes_to_free == 0 || self.ignores_maxmemory() || self.pause().is_some() {
            return self.skip_pass();
        }
        self.run_pass(bytes_to_free)
    }

    #[inline(never)]
    fn run_pass(&mut self, bytes_to_free: u64) -> Outcome {
        self.begin_pass(bytes_to_free);
        let outcome = match self.config.maxmemory_policy {
            Policy::NoEviction => Outcome::NothingToEvict,
            policy => self.evict_until_freed(bytes_to_free, policy),
        };
        // Out of time, the command runs anyway, and a timer carries on evicting.
        self.eviction.timer_running |= outcome == Outcome::OutOfTime;
        self.end_pass(outcome);
        outcome
    }

    fn evict_until_freed(&mut self, bytes_to_free: u64, policy: Policy) -> Outcome {
        let work_limit = self.meter.work() + PASS_WORK_MAX;
        let (mut freed, mut victims) = (0, 0);
        while freed < bytes_to_free.cast_signed() {
            let victim = match policy.ranking() {
                Some(ranking) => self.best_sampled_victim(policy, ranking),
                None => self.random_victim(policy),
            };
            let Some((db, id)) = victim else { return self.wait_for_background_frees() };
            freed += self.evict(db, id);
            victims += 1;
            if let Some(outcome) = self.reason_to_stop_early(victims, work_limit) {
                return outcome;
            }
        }
        Outcome::Fits
    }
}

const VICTIMS_PER_CLOCK_CHECK: u64 = 16;
/// Ours, not Redis's: however tenacious a pass is, after this many steps it yields as if its time were up.
const PASS_WORK_MAX: u64 = 20_000_000;

// Choosing a victim, and deleting it.
impl Server {
    /// Samples every database into the pool, then takes the pool's best that still exists.
    fn best_sampled_victim(&mut self, policy: Policy, ranking: Ranking) -> Option<(usize, Id)> {
        while self.dbs.iter().any(|db| !db.candidates(policy).is_empty()) {
            let sampled: usize = (0..self.dbs.len()).map(|db| self.sample_into_pool(db, ranking)).sum();
            // Quirk: Redis 8.8 takes an unlucky sample for an empty server, and may then refuse a write.
            if sampled == 0 && self.version().gives_up_on_empty_sample() {
                return None;
            }
            self.trace.pool_filled(&self.eviction.pool);
            while let Some(best) = self.eviction.pool.take_best() {
                self.dbs[best.db].candidates_mut(policy).step_before_search(&mut self.meter);
                let may_go = |&id: &Id| !policy.is_volatile() || self.dbs[best.db].entry(id).deadline_ms().is_some();
                match self.dbs[best.db].peek(&best.name, self.hash(&best.name)).filter(may_go) {
                    Some(id) => return Some((best.db, id)),
                    None => self.trace.skipped_missing_candidate(),
                }
            }
        }
        None
    }

    /// The random policies have no scores and no pool. They take turns among the databases.
    fn random_victim(&mut self, policy: Policy) -> Option<(usize, Id)> {
        (0..DATABASES).find_map(|_| {
            let db = (self.eviction.last_random_db + 1) % DATABASES;
            self.eviction.last_random_db = db;
            let candidates = self.dbs.get_mut(db)?.candidates_mut(policy);
            Some((db, candidates.random_entry(&mut self.random.eviction, &mut self.meter)?))
        })
    }

    /// Returns the bytes freed, which are below zero if the deletion makes a table start to shrink into a new array.
    /// Quirk: nobody checks the deadline, so even a dead key counts as evicted.
    fn evict(&mut self, db: usize, id: Id) -> i64 {
        let eviction = self.note_victim(db, id);
        let (used_before, before_ns) = (self.used_memory(), self.meter.spent_ns());
        let entry = self.remove(db, id, self.config.lazyfree_lazy_eviction);
        self.meter.charge(EVICT_KEY_NS);
        self.time_event(Event::EvictionDel, self.meter.spent_ns() - before_ns);
        // Measured first, because telling subscribers and replicas takes memory of its own.
        let freed = used_before.cast_signed() - self.used_memory().cast_signed();
        self.record(db, &entry.name, eviction);
        self.propagate_deletion(db, &entry.name, self.config.lazyfree_lazy_eviction);
        self.trace.freed(freed.max(0).cast_unsigned());
        freed
    }
}

// Knowing when to stop.
impl Server {
    /// Quirk: only every 16th victim reads the clock, so even a time limit of 0 lets 16 keys go.
    fn reason_to_stop_early(&mut self, victims: u64, work_limit: u64) -> Option<Outcome> {
        if victims.is_multiple_of(VICTIMS_PER_CLOCK_CHECK) {
            // Values freed in the background have not been counted, so only a fresh measurement can tell.
            if self.config.lazyfree_lazy_eviction && self.fits_after(self.meter.spent_ns()) {
                return Some(Outcome::Fits);
            }
            if self.meter.spent_ns() > self.time_limit_ns() {
                return Some(Outcome::OutOfTime);
            }
        }
        (self.meter.work() > work_limit).then_some(Outcome::OutOfTime)
    }

    /// `evictionTimeLimitUs`: 500 µs at the default tenacity of 10, then 15% more for each step up.
    fn time_limit_ns(&self) -> u64 {
        match self.config.eviction_tenacity {
            tenacity @ 0..=10 => 50_000 * u64::from(tenacity),
            tenacity @ 11..100 => (10..tenacity).fold(500_000.0, |limit, _| limit * 1.15) as u64,
            _ => u64::MAX,
        }
    }

    /// With no key left to evict, the last hope is memory that is already on its way out.
    fn wait_for_background_frees(&mut self) -> Outcome {
        let (before_ns, time_limit_ns, mut fits) = (self.meter.spent_ns(), self.time_limit_ns(), false);
        while let Some(done_at_ns) = self.lazyfree.next_done_at_ns() {
            let wait_until_ns = ((done_at_ns - self.now_us * 1000) as u64).min(time_limit_ns);
            self.meter.charge(wait_until_ns.saturating_sub(self.meter.spent_ns()));
            fits = self.fits_after(wait_until_ns);
            if fits || wait_until_ns == time_limit_ns {
                break;
            }
        }
        self.time_event(Event::EvictionLazyfree, self.meter.spent_ns() - before_ns);
        if fits { Outcome::Fits } else { Outcome::NothingToEvict }
    }

    fn fits_after(&mut self, elapsed_ns: u64) -> bool {
        self.finish_background_frees(self.now_us * 1000 + elapsed_ns as i64);
        self.bytes_over_limit() == 0
    }
}
