//! Making room when memory is over `maxmemory`.
//!
//! The ideal victim is the worst key of all, but finding it would need either a search of every key or an index
//! updated on every read. Redis does neither. It scores a few keys taken at random, keeps the best candidates in a
//! small [pool], and evicts the best of those: nearly as good, at no cost until memory is full.
//!
//! A pass runs before every command, reads included. It looks at memory as it is, with the command's arguments in it,
//! but not at what the command will build. So a write can overshoot, and the next command pays.

use super::pool::Pool;
use super::{Policy, Ranking};
use crate::engine::Server;
use crate::engine::basics::cost::{EVICT_KEY_NS, EVICTION_SAMPLE_NS};
use crate::engine::evict::lfu;
use crate::engine::evict::lru;
use crate::engine::keyspace::db::{DATABASES, Db, Entry};
use crate::engine::keyspace::dict::Dict;
use crate::engine::keyspace::memory::{Crowding, Outside};
use crate::engine::keyspace::storage::Id;
use crate::engine::observe::journal::{Cause, What};
use crate::engine::observe::latency::Event;
use std::num::NonZeroI64;

const VICTIMS_PER_CLOCK_CHECK: u64 = 16;
/// Ours, not Redis's: however tenacious a pass is, after this many steps it yields as if its time were up.
const PASS_WORK_MAX: u64 = 20_000_000;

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
    pool: Pool,
    /// The database that a random policy took its last victim from.
    last_random_db: usize,
    pub(in crate::engine) timer_running: bool,
    squeeze: Option<Squeeze>,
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

    fn candidates_mut(&mut self, policy: Policy) -> &mut Dict {
        if policy.is_volatile() { &mut self.expires } else { &mut self.main }
    }
}

impl Server {
    /// One eviction pass, if memory is over the limit.
    #[inline]
    pub(in crate::engine) fn make_room(&mut self) -> Outcome {
        let bytes_to_free = self.bytes_over_limit();
        self.lifetime.pass_ns = 0;
        if bytes_to_free == 0 || self.ignores_maxmemory() { Outcome::Fits } else { self.run_pass(bytes_to_free) }
    }

    #[inline(never)]
    fn run_pass(&mut self, bytes_to_free: u64) -> Outcome {
        self.trace_pass_start();
        self.find_blame(bytes_to_free);
        let outcome = match self.config.maxmemory_policy {
            Policy::NoEviction => Outcome::NothingToEvict,
            _ => {
                let outcome = self.evict_until_freed(bytes_to_free);
                self.time_event(Event::EvictionCycle, self.meter.spent_ns());
                outcome
            }
        };
        self.eviction.timer_running |= outcome == Outcome::OutOfTime;
        self.lifetime.pass_ns = self.meter.spent_ns();
        self.trace_pass_end(outcome);
        outcome
    }

    fn find_blame(&mut self, bytes_to_free: u64) {
        // Even short arguments are worth naming when they are why a server with room to spare refuses a write.
        let arguments = self.clients.held.arguments;
        let tips_over = self.config.maxmemory_policy == Policy::NoEviction && arguments >= bytes_to_free;
        let crowding = if tips_over { Some(Crowding::new(Outside::Arguments, arguments)) } else { self.crowding() };
        self.eviction.squeeze = crowding.map(|crowding| {
            let fresh = Squeeze { crowding, at_last_victim: crowding, at_us: self.now_us, evicted: 0 };
            match self.eviction.squeeze {
                Some(earlier) if earlier.crowding.by == crowding.by && crowding.by != Outside::Arguments => {
                    Squeeze { crowding, at_us: self.now_us, ..earlier }
                }
                _ => fresh,
            }
        });
    }

    fn evict_until_freed(&mut self, bytes_to_free: u64) -> Outcome {
        self.cause = Cause::Eviction;
        let time_limit_ns = time_limit_ns(self.config.eviction_tenacity);
        let work_limit = self.meter.work() + PASS_WORK_MAX;
        let (mut freed, mut victims) = (0, 0u64);
        while freed < bytes_to_free {
            let victim = match self.config.maxmemory_policy.ranking() {
                Some(ranking) => self.best_sampled_victim(ranking),
                None => self.random_victim(),
            };
            let Some((db, id)) = victim else {
                let before_ns = self.meter.spent_ns();
                let outcome = self.wait_for_background_frees(time_limit_ns);
                self.time_event(Event::EvictionLazyfree, self.meter.spent_ns() - before_ns);
                return outcome;
            };
            freed += self.evict(db, id);
            victims += 1;

            let check_clock = victims.is_multiple_of(VICTIMS_PER_CLOCK_CHECK);
            // Values freed in the background are not in `freed`, so only a fresh measurement can tell.
            if check_clock && self.config.lazyfree_lazy_eviction && self.fits_after(self.meter.spent_ns()) {
                break;
            }
            if (check_clock && self.meter.spent_ns() > time_limit_ns) || self.meter.work() > work_limit {
                return Outcome::OutOfTime;
            }
        }
        Outcome::Fits
    }

    /// Samples every database into the pool, then takes the pool's best that still exists.
    fn best_sampled_victim(&mut self, ranking: Ranking) -> Option<(usize, Id)> {
        let policy = self.config.maxmemory_policy;
        while self.dbs.iter().any(|db| !db.candidates(policy).is_empty()) {
            for db in 0..self.dbs.len() {
                self.sample_into_pool(db, ranking);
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

    fn sample_into_pool(&mut self, db: usize, ranking: Ranking) {
        self.warm_samples(db);
        let mut sample = std::mem::take(&mut self.scratch);
        let candidates = self.dbs[db].candidates_mut(self.config.maxmemory_policy);
        candidates.some_entries(self.config.maxmemory_samples, &mut sample, &mut self.random.eviction, &mut self.meter);
        for id in sample.drain(..) {
            let entry = self.dbs[db].entry(id);
            let score = self.score(entry, ranking);
            let admitted = self.eviction.pool.offer(score, db, &entry.name);
            self.meter.charge(EVICTION_SAMPLE_NS);
            self.trace_sample(db, id, score, admitted);
        }
        self.scratch = sample;
    }

    /// The higher the score, the better the victim.
    pub(in crate::engine) fn score(&self, entry: &Entry, ranking: Ranking) -> u64 {
        let (bits, now_ms) = (self.access_bits(entry), self.now_ms());
        match ranking {
            Ranking::LongestIdle => u64::from(lru::idle_seconds(bits, now_ms)) * 1000,
            Ranking::LowestCounter => {
                u64::from(u8::MAX - lfu::Field::from_bits(bits).decayed(now_ms, self.config.lfu_decay_time))
            }
            Ranking::NearestDeadline => u64::MAX - entry.deadline_ms().unwrap_or(i64::MAX) as u64,
        }
    }

    /// The random policies have no scores and no pool. They take turns among the databases.
    fn random_victim(&mut self) -> Option<(usize, Id)> {
        (0..DATABASES).find_map(|_| {
            let db = (self.eviction.last_random_db + 1) % DATABASES;
            self.eviction.last_random_db = db;
            let candidates = self.dbs.get_mut(db)?.candidates_mut(self.config.maxmemory_policy);
            Some((db, candidates.random_entry(&mut self.random.eviction, &mut self.meter)?))
        })
    }

    /// Returns the bytes freed. Nobody checks the deadline, so even a dead key counts as evicted.
    fn evict(&mut self, db: usize, id: Id) -> u64 {
        self.trace_victim(db, id);
        let policy = self.config.maxmemory_policy;
        let score = match policy.ranking() {
            Some(ranking @ Ranking::LongestIdle) => self.score(self.dbs[db].entry(id), ranking) / 1000,
            Some(ranking @ Ranking::LowestCounter) => u64::from(u8::MAX) - self.score(self.dbs[db].entry(id), ranking),
            _ => 0,
        } as u32;
        let (used_before, before_ns) = (self.used_memory(), self.meter.spent_ns());
        let entry = self.remove(db, id, self.config.lazyfree_lazy_eviction);
        self.meter.charge(EVICT_KEY_NS);
        self.time_event(Event::EvictionDel, self.meter.spent_ns() - before_ns);
        self.stats.evicted_keys += 1;
        // Measured first, because telling subscribers and replicas takes memory of its own.
        let freed = used_before - self.used_memory();
        let crowding = self.eviction.squeeze.as_mut().map(|squeeze| {
            (squeeze.evicted, squeeze.at_last_victim) = (squeeze.evicted + 1, squeeze.crowding);
            squeeze.crowding
        });
        let deadline_ms = entry.deadline_ms().and_then(NonZeroI64::new);
        self.record(db, &entry.name, What::Evicted { deadline_ms, policy, score, crowding });
        self.propagate_deletion(db, &entry.name, self.config.lazyfree_lazy_eviction);
        self.trace.freed(freed);
        freed
    }

    /// With no key left to evict, the last hope is memory that is already on its way out.
    fn wait_for_background_frees(&mut self, time_limit_ns: u64) -> Outcome {
        while let Some(done_at_ns) = self.lazyfree.next_done_at_ns() {
            let wait_until_ns = ((done_at_ns - self.now_us * 1000) as u64).min(time_limit_ns);
            self.meter.charge(wait_until_ns.saturating_sub(self.meter.spent_ns()));
            if self.fits_after(wait_until_ns) {
                return Outcome::Fits;
            }
            if wait_until_ns == time_limit_ns {
                break;
            }
        }
        Outcome::NothingToEvict
    }

    fn fits_after(&mut self, elapsed_ns: u64) -> bool {
        self.finish_background_frees(self.now_us * 1000 + elapsed_ns as i64);
        self.bytes_over_limit() == 0
    }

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

/// How long one pass may keep clients waiting: 500 µs at the default tenacity of 10, then 15% more for each step up.
fn time_limit_ns(tenacity: u32) -> u64 {
    match tenacity {
        0..=10 => 50_000 * u64::from(tenacity),
        11..100 => (10..tenacity).fold(500_000.0, |limit, _| limit * 1.15) as u64,
        _ => u64::MAX,
    }
}
