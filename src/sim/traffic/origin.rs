//! The database behind the cache. It answers so many queries at once, and the rest wait their turn.

use super::request::{Queue, Request, Step};
use super::watch::Leg;
use super::{NEVER, Traffic};

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Origin {
    pub latency_us: i64,
    pub capacity: u64,
    pub running: Queue,
    pub waiting: Queue,
}

impl Default for Origin {
    fn default() -> Self {
        Self { latency_us: 10_000, capacity: 100, running: Queue::default(), waiting: Queue::default() }
    }
}

impl Traffic {
    /// When a query next ends, starts or is given up.
    pub(super) fn next_at_origin_us(&self) -> i64 {
        let ends_us = self.origin.running.first().map_or(NEVER, |query| query.at_us);
        let Some(query) = self.origin.waiting.first() else { return ends_us };
        let has_room = self.origin.running.len() < self.origin.capacity;
        ends_us.min(if has_room { query.at_us } else { self.deadline_us(query).max(query.at_us) })
    }

    pub(super) fn run_origin(&mut self, at_us: i64) {
        let origin = &mut self.origin;
        if origin.running.first().is_some_and(|query| query.at_us <= at_us) {
            // A query that has begun is finished and cached, even if its client has given up.
            if let Some(query) = origin.running.pop() {
                self.note_leg(Leg::FromOrigin, &query, at_us);
                self.send(query, Step::Write, at_us);
            }
        } else if origin.running.len() >= origin.capacity
            && let Some(mut query) = origin.waiting.pop()
        {
            self.time_out(&mut query);
            self.release(query, at_us);
        }
        self.start_queries(at_us);
    }

    pub(super) fn start_queries(&mut self, at_us: i64) {
        let origin = &mut self.origin;
        while origin.running.len() < origin.capacity
            && origin.waiting.first().is_some_and(|query| query.at_us <= at_us)
            && let Some(query) = origin.waiting.pop()
        {
            origin.running.push(Request { at_us: at_us + origin.latency_us, ..query });
        }
    }

    pub(super) fn ask_origin(&mut self, request: Request, at_us: i64) {
        self.totals.origin_queries += 1;
        self.note_leg(Leg::ToOrigin, &request, at_us);
        self.origin.waiting.push(Request { at_us, ..request });
    }
}
