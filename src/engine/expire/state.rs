//! The active cycle's types, and what it remembers from one run to the next.

use super::fields::Backlog;
use crate::engine::Server;
use crate::engine::config::DATABASES;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Algorithm {
    /// Redis 7.2: walk the table with a cursor.
    #[default]
    Modern,
    /// Redis 5.0: draw keys at random.
    Classic,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Pace {
    /// On every cron tick.
    Slow,
    /// Between commands, when the last cycle ran out of time.
    Fast,
}

/// Why a cycle left a database.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ending {
    FewDead,
    NoDeadlines,
    TooSparse,
    OutOfTime,
    /// Many were dead, but the cursor had reached the end of the table. Redis 7.2 would have gone on.
    EndOfTable,
}

/// The numbers that steer a cycle, which follow from the settings.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rules {
    pub algorithm: Algorithm,
    pub keys_per_round: u32,
    pub tolerated_dead_percent: u32,
    pub budget_us: u32,
}

/// What a round, or a whole cycle, found.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Tally {
    pub seen: u32,
    pub dead: u32,
}

pub(super) struct Cycle {
    pub rules: Rules,
    pub rounds: u32,
    pub total: Tally,
}

#[derive(Default)]
pub(super) struct Round {
    pub tally: Tally,
    /// For INFO's `avg_ttl`: the keys seen with time left, and how much in all.
    pub living: i64,
    pub time_left_ms: i64,
    pub reached_end: bool,
}

impl Round {
    pub fn count(&mut self, is_dead: bool, time_left_ms: i64) {
        self.tally.seen += 1;
        self.tally.dead += u32::from(is_dead);
        if time_left_ms > 0 {
            self.living += 1;
            self.time_left_ms = self.time_left_ms.saturating_add(time_left_ms);
        }
    }
}

/// What is remembered between cycles. Each database also keeps its cursor.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Expiry {
    pub(super) algorithm: Algorithm,
    /// DEBUG SET-ACTIVE-EXPIRE 0.
    pub(in crate::engine) switched_off: bool,
    next_db: usize,
    pub(in crate::engine) ran_out_of_time: bool,
    pub(super) last_fast_cycle_us: i64,
    /// For Redis 8.8's queue of hashes.
    pub(super) fields: Backlog,
    /// For Valkey's sampling of them.
    pub(super) next_field_db: usize,
    pub(super) fields_go_first: bool,
}

impl Expiry {
    pub(super) fn take_next_db(&mut self) -> usize {
        let db = self.next_db;
        self.next_db = (db + 1) % DATABASES;
        db
    }

    /// A new process keeps only the choice of algorithm.
    pub(in crate::engine) fn forget(&mut self) {
        *self = Self { algorithm: self.algorithm, ..Self::default() };
    }
}

impl Server {
    pub fn set_expiry_algorithm(&mut self, algorithm: Algorithm) {
        self.expiry.algorithm = algorithm;
    }
}
