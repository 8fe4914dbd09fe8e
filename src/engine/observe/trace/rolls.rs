//! The recent LFU rolls of the last few keys that were touched.

use super::Trace;
use crate::engine::Bytes;
use crate::engine::evict::lfu::Roll;
use crate::engine::keyspace::db::Entry;
use std::collections::VecDeque;

const KEYS_FOLLOWED: usize = 8;
const ROLLS_KEPT: usize = 100;
const STEPS_KEPT: usize = 1024;

#[derive(Clone, Debug)]
pub struct RollLog {
    pub db: usize,
    pub name: Bytes,
    /// The key's count of touches at the last roll.
    pub touches: u32,
    /// The latest rolls, oldest first.
    pub rolls: VecDeque<Roll>,
    /// Each value that the counter took, and after how many touches.
    pub steps: VecDeque<(u32, u8)>,
}

impl Trace {
    /// The key touched last comes last.
    pub fn roll_logs(&self) -> &[RollLog] {
        &self.rolls
    }

    pub(in crate::engine) fn rolled(&mut self, db: usize, entry: &Entry, roll: Roll) {
        if !(self.enabled && self.follows_rolls) {
            return;
        }
        let touches = entry.truth.touches;
        let mut log = self.take_log(db, &entry.name).unwrap_or_else(|| RollLog {
            db,
            name: entry.name.clone(),
            touches,
            rolls: VecDeque::new(),
            steps: [(touches - 1, roll.stored)].into(),
        });
        log.touches = touches;
        push_bounded(&mut log.rolls, roll, ROLLS_KEPT);
        for counter in [roll.decayed, roll.result.counter] {
            if log.steps.back().is_some_and(|&(_, last)| last != counter) {
                push_bounded(&mut log.steps, (touches, counter), STEPS_KEPT);
            }
        }
        if self.rolls.len() == KEYS_FOLLOWED {
            self.rolls.remove(0);
        }
        self.rolls.push(log);
    }

    /// A new key of the same name starts afresh.
    pub(in crate::engine) fn forget_rolls(&mut self, db: usize, name: &Bytes) {
        self.take_log(db, name);
    }

    fn take_log(&mut self, db: usize, name: &Bytes) -> Option<RollLog> {
        let at = self.rolls.iter().rposition(|log| log.db == db && log.name == *name)?;
        Some(self.rolls.remove(at))
    }
}

fn push_bounded<T>(items: &mut VecDeque<T>, item: T, max: usize) {
    if items.len() == max {
        items.pop_front();
    }
    items.push_back(item);
}
