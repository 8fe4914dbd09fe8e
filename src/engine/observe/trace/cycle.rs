//! One active expiry cycle in one database, round by round.

use super::Trace;
use crate::engine::Bytes;
use crate::engine::Server;
use crate::engine::expire::{Algorithm, Ending, Pace, Rules, Tally};
use crate::engine::keyspace::db::Db;
use crate::engine::keyspace::dict::{Bucket, Dict};
use crate::engine::keyspace::storage::Id;
use crate::engine::observe::inspect::{Excerpt, KeyView};
use std::rc::Rc;

/// A cycle can run thousands of rounds. The first ones are kept, and the last.
const ROUNDS_KEPT: usize = 24;
/// What recording a cycle counts for against the allowance: so much for each bucket, up to this many.
const WORK_PER_BUCKET: u64 = 4;
const MOST_BUCKETS_COUNTED: u32 = 8192;
const HASH_VISITS_KEPT: usize = 128;

#[derive(Clone, Debug)]
pub struct CycleTrace {
    pub at_us: i64,
    pub pace: Pace,
    pub rules: Rules,
    pub rounds: Vec<RoundTrace>,
    pub total: Tally,
    pub ending: Option<Ending>,
    open_round: RoundTrace,
    /// How the expires dict stood when the cycle began.
    slots: u32,
    cursor: u64,
    dead_keys: u32,
}

#[derive(Clone, Debug, Default)]
pub struct RoundTrace {
    /// From 1.
    pub number: u32,
    /// Empty for a classic round, which draws keys instead.
    pub buckets: Vec<Bucket>,
    /// Each key seen, and whether it was dead.
    pub keys: Vec<(KeyView, bool)>,
    pub tally: Tally,
    pub from_cursor: u64,
    /// The rest is as it stood when the round ended.
    pub table: Excerpt,
    pub keys_with_ttl: u32,
    pub cursor: u64,
    pub spent_ns: u64,
    pub dead_keys: u32,
    pub dbsize: u32,
}

impl CycleTrace {
    fn table_after(&self, round: &RoundTrace, db: &Db) -> Excerpt {
        match self.rules.algorithm {
            Algorithm::Modern => Excerpt::walked(db, self.slots, round.from_cursor, Some(round.cursor)),
            Algorithm::Classic => Excerpt::spread(db, self.slots),
        }
    }
}

impl Trace {
    fn cycle_in(&mut self, db: usize) -> Option<&mut CycleTrace> {
        self.open_cycle.as_deref_mut().filter(|_| db == self.db)
    }

    pub(in crate::engine) fn walked(&mut self, db: usize, expires: &Dict, from_cursor: u64, steps: u32) {
        if let Some(cycle) = self.cycle_in(db) {
            (0..steps)
                .fold(from_cursor, |cursor, _| expires.scan(cursor, |bucket| cycle.open_round.buckets.push(bucket)));
        }
    }

    /// Call it while the key still exists.
    pub(in crate::engine) fn examined(&mut self, db: usize, database: &Db, id: Id, dead: bool) {
        if let Some(cycle) = self.cycle_in(db) {
            cycle.open_round.keys.push((KeyView::of(database, id), dead));
        }
    }

    pub(in crate::engine) fn visited_hash(&mut self, db: usize, database: &Db, id: Id) {
        if self.enabled && db == self.db {
            if self.visited_hashes.len() == HASH_VISITS_KEPT {
                self.visited_hashes.pop_front();
            }
            self.visited_hashes.push_back(database.entry(id).name.clone());
            self.hash_visits += 1;
        }
    }

    /// In order. None if they were too many to keep.
    pub fn hashes_visited_since(&self, earlier: &Self) -> Option<Vec<Bytes>> {
        let visits = usize::try_from(self.hash_visits.checked_sub(earlier.hash_visits)?).ok()?;
        Some(self.visited_hashes.range(self.visited_hashes.len().checked_sub(visits)?..).cloned().collect())
    }

    pub(in crate::engine) fn left_db(&mut self, db: usize, ending: Ending) {
        if let Some(cycle) = self.cycle_in(db) {
            cycle.ending = Some(ending);
        }
    }
}

impl Server {
    pub(in crate::engine) fn trace_cycle_start(&mut self, pace: Pace, rules: Rules) {
        let Some(db) = self.dbs.get(self.trace.db).filter(|_| self.trace.enabled) else { return };
        let Some(earliest_ms) = db.earliest_deadline_ms() else { return };
        let is_promising = earliest_ms < self.now_ms();
        let is_watched = match pace {
            Pace::Slow => self.trace.is_watching(self.now_us),
            Pace::Fast => self.trace.is_watching_and_rested(self.now_us),
        };
        if !(is_watched || (is_promising && self.trace.can_afford(self.work()))) {
            return;
        }
        self.trace.spend(32 + WORK_PER_BUCKET * u64::from(db.expires().slots().min(MOST_BUCKETS_COUNTED)), self.now_us);
        self.trace.open_cycle = Some(Box::new(CycleTrace {
            at_us: self.now_us,
            pace,
            rules,
            rounds: Vec::new(),
            total: Tally::default(),
            ending: None,
            open_round: RoundTrace::default(),
            slots: db.expires().widest(),
            cursor: db.expire_cursor(),
            dead_keys: db.dead_keys(self.now_ms()),
        }));
    }

    pub(in crate::engine) fn trace_round_end(&mut self, db: usize, tally: Tally) {
        let Some(cycle) = self.trace.cycle_in(db) else { return };
        let database = &self.dbs[db];
        cycle.total.seen += tally.seen;
        cycle.total.dead += tally.dead;
        let mut round = RoundTrace {
            number: cycle.rounds.last().map_or(1, |round| round.number + 1),
            tally,
            from_cursor: cycle.rounds.last().map_or(cycle.cursor, |round| round.cursor),
            keys_with_ttl: database.expires().len(),
            cursor: database.expire_cursor(),
            spent_ns: self.meter.spent_ns(),
            dead_keys: cycle.dead_keys - cycle.total.dead,
            dbsize: database.main().len(),
            ..std::mem::take(&mut cycle.open_round)
        };
        cycle.rounds.truncate(ROUNDS_KEPT - 1);
        // Which round is the last is known only at the end, and it gets its table then.
        if cycle.rounds.len() < ROUNDS_KEPT - 1 {
            round.table = cycle.table_after(&round, database);
        }
        cycle.rounds.push(round);
    }

    pub(in crate::engine) fn trace_cycle_end(&mut self) {
        let Some(mut cycle) = self.trace.open_cycle.take().filter(|cycle| !cycle.rounds.is_empty()) else { return };
        if let Some(round) = cycle.rounds.get(ROUNDS_KEPT - 1) {
            cycle.rounds[ROUNDS_KEPT - 1].table = cycle.table_after(round, &self.dbs[self.trace.db]);
        }
        let cycle: Rc<CycleTrace> = cycle.into();
        if cycle.total.dead > self.trace.busiest_cycle.as_ref().map_or(0, |busiest| busiest.total.dead) {
            self.trace.busiest_cycle = Some(cycle.clone());
        }
        self.trace.latest_cycle = Some(cycle);
    }
}
