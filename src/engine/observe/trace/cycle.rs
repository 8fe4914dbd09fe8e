//! One active expiry cycle in one database, round by round.

use super::Trace;
use crate::engine::Server;
use crate::engine::expire::{Ending, Pace, Rules, Tally};
use crate::engine::keyspace::dict::{Bucket, Dict};
use crate::engine::keyspace::storage::Id;
use crate::engine::observe::inspect::{Order, TableView};
use std::rc::Rc;

/// A cycle can run thousands of rounds. The first ones are kept, and the last.
const ROUNDS_KEPT: usize = 24;

#[derive(Clone, Debug)]
pub struct CycleTrace {
    pub at_us: i64,
    pub pace: Pace,
    pub rules: Rules,
    /// The expires dict as the cycle found it, and as it left it.
    pub before: TableView,
    pub after: TableView,
    pub rounds: Vec<RoundTrace>,
    pub total: Tally,
    pub ending: Option<Ending>,
    open_round: RoundTrace,
}

#[derive(Clone, Debug, Default)]
pub struct RoundTrace {
    /// From 1.
    pub number: u32,
    /// Empty for a classic round, which draws keys instead.
    pub buckets: Vec<Bucket>,
    /// Each key seen, and whether it was dead.
    pub keys: Vec<(Id, bool)>,
    pub tally: Tally,
    /// The rest is as it stood when the round ended.
    pub cursor: u64,
    pub spent_ns: u64,
    pub dead_keys: u32,
    pub dbsize: u32,
}

impl Trace {
    #[inline]
    fn cycle_in(&mut self, db: usize) -> Option<&mut CycleTrace> {
        self.open_cycle.as_deref_mut().filter(|_| db == self.db)
    }

    #[inline]
    pub(in crate::engine) fn walked(&mut self, db: usize, expires: &Dict, from_cursor: u64, steps: u32) {
        if let Some(cycle) = self.cycle_in(db) {
            (0..steps)
                .fold(from_cursor, |cursor, _| expires.scan(cursor, |bucket| cycle.open_round.buckets.push(bucket)));
        }
    }

    #[inline]
    pub(in crate::engine) fn examined(&mut self, db: usize, id: Id, dead: bool) {
        if let Some(cycle) = self.cycle_in(db) {
            cycle.open_round.keys.push((id, dead));
        }
    }

    #[inline]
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
        let before = TableView::of(db, db.expires(), Order::Scan, self.now_ms());
        self.trace.spend(2 * before.work, self.now_us);
        self.trace.open_cycle = Some(Box::new(CycleTrace {
            at_us: self.now_us,
            pace,
            rules,
            before,
            after: TableView::default(),
            rounds: Vec::new(),
            total: Tally::default(),
            ending: None,
            open_round: RoundTrace::default(),
        }));
    }

    pub(in crate::engine) fn trace_round_end(&mut self, db: usize, tally: Tally) {
        let Some(cycle) = self.trace.cycle_in(db) else { return };
        let database = &self.dbs[db];
        cycle.total.seen += tally.seen;
        cycle.total.dead += tally.dead;
        let round = RoundTrace {
            number: cycle.rounds.last().map_or(1, |round| round.number + 1),
            tally,
            cursor: database.expire_cursor(),
            spent_ns: self.meter.spent_ns(),
            dead_keys: cycle.before.dead_keys - cycle.total.dead,
            dbsize: database.main().len(),
            ..std::mem::take(&mut cycle.open_round)
        };
        cycle.rounds.truncate(ROUNDS_KEPT - 1);
        cycle.rounds.push(round);
    }

    pub(in crate::engine) fn trace_cycle_end(&mut self) {
        let Some(mut cycle) = self.trace.open_cycle.take().filter(|cycle| !cycle.rounds.is_empty()) else { return };
        let db = &self.dbs[self.trace.db];
        cycle.after = TableView::of(db, db.expires(), Order::Scan, self.now_ms());
        let cycle: Rc<CycleTrace> = cycle.into();
        if cycle.total.dead > self.trace.busiest_cycle.as_ref().map_or(0, |busiest| busiest.total.dead) {
            self.trace.busiest_cycle = Some(cycle.clone());
        }
        self.trace.latest_cycle = Some(cycle);
    }
}
