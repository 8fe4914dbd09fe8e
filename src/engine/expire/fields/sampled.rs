//! Valkey finds dead fields as it finds dead keys. A third table holds the hashes that have a field with a deadline.
//! A cursor walks it, about 20 hashes a round, and goes again while over 10% of them had a dead field.
//! Writes stay cheap, and in return some dead fields wait for a long time.
//!
//! In Valkey 9.1: `activeExpireCycleJob` and `fieldExpireScanCallback` in `expire.c`.

use crate::engine::Server;
use crate::engine::basics::cost::CHECK_LIVE_KEY_NS;
use crate::engine::config::DATABASES;
use crate::engine::expire::state::{Ending, Rules, Tally};
use crate::engine::expire::{TOO_SPARSE_PERCENT, statistics};
use crate::engine::keyspace::storage::Id;

impl Server {
    /// Returns whether it ran out of time. Keys and fields share one budget.
    #[inline(never)]
    pub(in crate::engine::expire) fn expire_fields_by_sampling(&mut self, rules: Rules) -> bool {
        let mut total = Tally::default();
        let ran_out_of_time = (0..DATABASES).any(|_| {
            let db = self.expiry.next_field_db;
            self.expiry.next_field_db = (db + 1) % DATABASES;
            db < self.dbs.len() && self.run_field_rounds(db, rules, &mut total) == Ending::OutOfTime
        });
        self.stats.stale_hash_share = statistics::blend(self.stats.stale_hash_share, total);
        ran_out_of_time
    }

    fn run_field_rounds(&mut self, db: usize, rules: Rules, total: &mut Tally) -> Ending {
        loop {
            let table = &self.dbs[db].timed_hashes.table;
            if table.is_empty() || table.is_sparser_than(TOO_SPARSE_PERCENT) {
                return Ending::NoDeadlines;
            }
            let (round, is_at_end) = self.walk_hashes(db, rules.keys_per_round.min(table.len()), rules);
            (total.seen, total.dead) = (total.seen + round.seen, total.dead + round.dead);
            // A hash can take far longer than a key, so every round reads the clock.
            if self.meter.spent_ns() > u64::from(rules.budget_us) * 1000 {
                return Ending::OutOfTime;
            }
            if is_at_end || !rules.calls_for_another_round(round) {
                return Ending::FewDead;
            }
        }
    }

    /// One round, and whether it reached the end of the table. A hash counts as dead if it lost any field.
    fn walk_hashes(&mut self, db: usize, wanted: u32, rules: Rules) -> (Tally, bool) {
        let (mut round, mut found) = (Tally::default(), Vec::new());
        let most_fields = (FIELDS_PER_VISIT_IN_ROUNDS * rules.keys_per_round) as usize;
        for _ in 0..wanted * self.version().scan_steps_per_wanted_key() {
            let hashes = &self.dbs[db].timed_hashes;
            let next = hashes.table.scan(hashes.cursor, |bucket| found.extend(hashes.table.chain(bucket)));
            self.dbs[db].timed_hashes.table.rehash_paused = true;
            let mut is_unfinished = false;
            for id in found.drain(..) {
                let deleted = self.visit_hash(db, id, most_fields);
                (round.seen, round.dead) = (round.seen + 1, round.dead + u32::from(deleted > 0));
                is_unfinished |= deleted == most_fields;
            }
            let hashes = &mut self.dbs[db].timed_hashes;
            hashes.table.rehash_paused = false;
            // The cursor stays on a hash that may have more dead fields.
            if !is_unfinished {
                hashes.cursor = next;
            }
            let is_at_end = next == 0 && !is_unfinished;
            if is_at_end || round.seen >= wanted {
                return (round, is_at_end);
            }
        }
        (round, false)
    }

    /// Returns how many fields it deleted.
    fn visit_hash(&mut self, db: usize, id: Id, most_fields: usize) -> usize {
        self.meter.charge(CHECK_LIVE_KEY_NS);
        self.trace.visited_hash(db, &self.dbs[db], id);
        let (names, key) = (self.remove_dead_fields(db, id, most_fields), self.dbs[db].entry(id).name.clone());
        if !names.is_empty() {
            let is_gone = self.conclude_field_expiry(db, id, &names);
            self.propagate_field_batch(db, &key, &names, is_gone);
        }
        names.len()
    }
}

/// One visit deletes at most as many fields as this many rounds look at keys.
const FIELDS_PER_VISIT_IN_ROUNDS: u32 = 4;
