//! One eviction pass, victim by victim, beside what an exact policy would have done.

use super::Trace;
use crate::engine::evict::pool::{Candidate, Pool};
use crate::engine::evict::{Outcome, Policy};
use crate::engine::keyspace::storage::Id;
use crate::engine::observe::inspect::{Lineup, ROSTER_KEYS, Resident, Standing};
use crate::engine::observe::journal::Cause;
use crate::engine::{Bytes, Server};
use std::rc::Rc;

const VICTIMS_KEPT: usize = 24;
const SAMPLES_KEPT: usize = 64;
/// Lining up more keys than this is too dear to do on every frame of play.
const FEW_KEYS: u64 = 2000;

#[derive(Clone, Debug)]
pub struct PassTrace {
    pub at_us: i64,
    pub policy: Policy,
    /// The command that had to wait for this pass; none for the eviction timer.
    pub command: Option<&'static str>,
    pub limit: u64,
    pub used_before: u64,
    /// The keys in memory, how many there were, and the pool, as the pass found them.
    pub roster: Vec<Resident>,
    pub keys: u64,
    pub pool: Vec<Candidate>,
    /// Every key that could have gone, as the pass found them.
    pub lineup: Lineup,
    /// The first few of `evicted`.
    pub victims: Vec<VictimTrace>,
    pub evicted: u64,
    pub outcome: Outcome,
    /// Whether the command was then refused.
    pub refused: bool,
    search: Search,
}

/// How one victim was found.
#[derive(Clone, Debug, Default)]
pub struct Search {
    pub samples: Vec<Sampled>,
    /// The pool after sampling, best victim last.
    pub pool: Vec<Candidate>,
    /// How many at the pool's best end named keys that were already gone.
    pub missing: usize,
}

#[derive(Clone, Debug)]
pub struct Sampled {
    pub name: Bytes,
    pub standing: Standing,
    pub score: u64,
    pub admitted: bool,
}

#[derive(Clone, Debug)]
pub struct VictimTrace {
    pub search: Search,
    pub name: Bytes,
    pub standing: Standing,
    pub deadline_ms: Option<i64>,
    pub freed_bytes: u64,
    /// 1 if no other candidate was a better victim.
    pub rank: u64,
    pub exact_choice: Option<(Bytes, Standing)>,
    /// The victim, the exact choice and the sampled keys, as they were then.
    pub cast: Vec<Resident>,
}

impl Trace {
    fn open_search(&mut self) -> Option<&mut Search> {
        self.open_pass.as_deref_mut().filter(|pass| pass.victims.len() < VICTIMS_KEPT).map(|pass| &mut pass.search)
    }

    pub(in crate::engine) fn pool_filled(&mut self, pool: &Pool) {
        if let Some(search) = self.open_search() {
            (search.pool, search.missing) = (pool.candidates().to_vec(), 0);
        }
    }

    pub(in crate::engine) fn skipped_missing_candidate(&mut self) {
        if let Some(search) = self.open_search() {
            search.missing += 1;
        }
    }

    pub(in crate::engine) fn freed(&mut self, bytes: u64) {
        let Some(pass) = &mut self.open_pass else { return };
        if let Some(victim) = pass.victims.get_mut(pass.evicted as usize) {
            victim.freed_bytes = bytes;
        }
        pass.evicted += 1;
    }

    pub(in crate::engine) fn refused(&mut self) {
        if let Some(pass) = self.latest_pass.as_mut().filter(|_| self.pass_is_current) {
            Rc::make_mut(pass).refused = true;
        }
    }
}

impl Server {
    pub(in crate::engine) fn trace_pass_start(&mut self) {
        if !self.trace.enabled {
            return;
        }
        let policy = self.config.maxmemory_policy;
        let has_candidates =
            policy != Policy::NoEviction && self.dbs.iter().any(|db| !db.candidates(policy).is_empty());
        // The timer can run thousands of passes in the moments that are watched, so it has only the allowance.
        let carries_on = self.cause == Cause::Eviction
            && self.trace.latest_pass.as_ref().is_some_and(|pass| pass.outcome == Outcome::OutOfTime);
        // A refusal ends a FILL without warning, so the first is always recorded. Traffic can bring thousands more.
        let is_first_refusal = !has_candidates
            && (self.now_us >= self.trace.rests_until_us
                || self.trace.latest_pass.as_ref().is_none_or(|pass| !pass.refused));
        self.trace.pass_is_current = is_first_refusal
            || (self.trace.can_afford(self.work())
                && (self.key_count() <= FEW_KEYS || self.now_us >= self.trace.rests_until_us))
            || (self.trace.is_watching_and_rested(self.now_us) && !carries_on);
        if !self.trace.pass_is_current {
            return;
        }
        let lineup = if has_candidates { self.lineup() } else { Lineup::default() };
        self.trace.spend(8 * (lineup.standings.len() + ROSTER_KEYS) as u64 + lineup.buckets_read, self.now_us);
        self.trace.open_pass = Some(Box::new(PassTrace {
            at_us: self.now_us,
            policy,
            command: if let Cause::Command(name) = self.cause { Some(name) } else { None },
            limit: self.config.maxmemory,
            used_before: self.counted_memory(),
            roster: self.roster(),
            keys: self.key_count(),
            pool: self.eviction_pool().candidates().to_vec(),
            lineup,
            victims: Vec::new(),
            evicted: 0,
            outcome: Outcome::Fits,
            refused: false,
            search: Search::default(),
        }));
    }

    pub(in crate::engine) fn trace_sample(&mut self, db: usize, id: Id, score: u64, admitted: bool) {
        if self.trace.open_search().is_some_and(|search| search.samples.len() < SAMPLES_KEPT) {
            let name = self.dbs[db].entry(id).name.clone();
            let sampled = Sampled { name, standing: self.standing(db, id), score, admitted };
            if let Some(search) = self.trace.open_search() {
                search.samples.push(sampled);
            }
        }
    }

    /// Call it while the victim still exists.
    pub(in crate::engine) fn trace_victim(&mut self, db: usize, id: Id) {
        if self.trace.open_search().is_none() {
            return;
        }
        let Some(mut pass) = self.trace.open_pass.take() else { return };
        let (entry, standing) = (self.dbs[db].entry(id), self.standing(db, id));
        let remaining = || pass.lineup.without(&pass.victims);
        let better = remaining().rev().take_while(|other| other.is_better_victim_than(&standing)).count();
        let exact_choice = remaining().next_back().filter(|_| better > 0);
        let cast = [&standing]
            .into_iter()
            .chain(exact_choice)
            .chain(pass.search.samples.iter().map(|sample| &sample.standing));
        let victim = VictimTrace {
            cast: cast.map(|member| self.resident(member.db, member.id)).collect(),
            name: entry.name.clone(),
            standing,
            deadline_ms: entry.deadline_ms(),
            freed_bytes: 0,
            rank: 1 + pass.lineup.scale(better),
            exact_choice: exact_choice.map(|best| (self.dbs[best.db].entry(best.id).name.clone(), *best)),
            search: std::mem::take(&mut pass.search),
        };
        pass.victims.push(victim);
        self.trace.open_pass = Some(pass);
    }

    pub(in crate::engine) fn trace_pass_end(&mut self, outcome: Outcome) {
        if let Some(mut pass) = self.trace.open_pass.take() {
            pass.outcome = outcome;
            self.trace.latest_pass = Some(pass.into());
        }
    }
}

impl Lineup {
    /// Those still standing once `victims` have gone, best victim last.
    pub fn without<'a>(&'a self, victims: &'a [VictimTrace]) -> impl DoubleEndedIterator<Item = &'a Standing> {
        self.standings.iter().filter(|standing| victims.iter().all(|victim| victim.standing != **standing))
    }
}
