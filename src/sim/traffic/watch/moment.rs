//! Where every request is at one instant.

use super::super::request::Step;
use super::super::{Guard, Op, Pattern, Stream};
use super::{Hold, Trip};
use crate::engine::observe::inspect::KeyView;
use crate::sim::NodeView;
use std::rc::Rc;

const KEYS_SHOWN: i64 = 12;
/// How far ahead the followed requests are listed.
const COMING_US: i64 = 1_000_000;
/// Among more queries than this, the different keys are not counted.
const MOST_QUERIES_COMPARED: u64 = 4096;

/// Running totals, of which only differences mean anything.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Counts {
    pub at_us: i64,
    pub requests: u64,
    pub expired: u64,
    pub queries: u64,
    pub timeouts: u64,
}

/// How far the latest `LAB EACH` has got.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Walking {
    pub pipeline: u64,
    pub began_us: i64,
    /// When the latest reply reaches it.
    pub answered_us: i64,
    pub commands: u64,
    pub trips: u64,
    /// The commands of the trip under way, and of the fullest one.
    in_trip: u64,
    pub fullest_trip: u64,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Moment {
    pub counts: Counts,
    /// The longest that a client has waited since the reel began, even if it is still waiting.
    pub slowest_us: u64,
    /// One request in this many is followed.
    pub stride: u64,
    /// Those on their way to Redis: a lasting name, and when each arrives.
    pub coming: Vec<((usize, i64), i64)>,
    pub trips: Vec<Trip>,
    pub hold: Option<Rc<Hold>>,
    /// Commands that have arrived, and that the thread has yet to get to.
    pub at_thread: u64,
    /// Clients that found a key's lock taken, and will read again.
    pub at_lock: u64,
    /// The origin's queries: those at work, those in its queue, and of both, those that no client waits for.
    pub running: u64,
    pub queued: u64,
    pub refreshing: u64,
    pub capacity: u64,
    /// How many different keys those queries are for, unless there are very many queries.
    pub keys_queried: Option<u64>,
    pub uses_origin: bool,
    /// The main stream's guard and timeout, and its first keys. One that is not in memory is None.
    pub guard: Option<Guard>,
    pub timeout_us: i64,
    pub keys: Vec<Option<KeyView>>,
    pub keys_asked_for: u64,
    /// By the server's clock, to compare with their deadlines.
    pub now_ms: i64,
    pub walking: Option<Walking>,
    pub is_walking: bool,
}

impl Counts {
    pub fn since(self, then: Self) -> Self {
        Self {
            at_us: self.at_us - then.at_us,
            requests: self.requests.saturating_sub(then.requests),
            expired: self.expired.saturating_sub(then.expired),
            queries: self.queries.saturating_sub(then.queries),
            timeouts: self.timeouts.saturating_sub(then.timeouts),
        }
    }
}

impl Walking {
    pub(super) fn new(pipeline: i64, began_us: i64) -> Self {
        Self { pipeline: pipeline as u64, began_us, answered_us: began_us, ..Self::default() }
    }

    pub(super) fn count(&mut self, ends_trip: bool, answered_us: i64) {
        (self.commands, self.in_trip, self.answered_us) = (self.commands + 1, self.in_trip + 1, answered_us);
        if ends_trip {
            self.trips += 1;
            self.fullest_trip = self.fullest_trip.max(std::mem::take(&mut self.in_trip));
        }
    }
}

impl Moment {
    /// Whether the origin has work, and no client waits for any of it.
    pub fn is_refreshing(&self) -> bool {
        self.refreshing > 0 && self.refreshing == self.running + self.queued
    }

    pub fn are_most_keys_gone(&self) -> bool {
        self.keys_gone() * 2 > self.keys.len()
    }

    /// Of the keys on show, those that a read would miss.
    pub fn keys_gone(&self) -> usize {
        let is_alive = |key: &&KeyView| key.deadline_ms.is_none_or(|deadline_ms| deadline_ms >= self.now_ms);
        self.keys.len() - self.keys.iter().flatten().filter(is_alive).count()
    }
}

impl<'a> NodeView<'a> {
    /// The stream that matters most: one that fills the cache, or else the busiest.
    pub fn main_stream(self) -> Option<&'a Stream> {
        let sending = self.world().streams().iter().filter(|stream| stream.spec.each.is_none());
        sending.max_by_key(|stream| (stream.is_running(), stream.spec.op == Op::CacheAside, stream.spec.milli_rate))
    }

    pub fn counts(self) -> Counts {
        let totals = self.world().totals();
        Counts {
            at_us: self.now_us(),
            requests: totals.requests,
            expired: self.server().lifetime().expired,
            queries: totals.origin_queries,
            timeouts: totals.timeouts,
        }
    }

    pub fn moment(self) -> Moment {
        self.moment_at(self.now_us())
    }

    /// Nothing may be due between now and `at_us`.
    pub(super) fn moment_at(self, at_us: i64) -> Moment {
        let (traffic, server, main) = (&self.world().traffic, self.server(), self.main_stream());
        let (watch, origin) = (&traffic.watch.0, &traffic.origin);
        let mut moment = Moment {
            counts: Counts { at_us, ..self.counts() },
            slowest_us: watch.slowest_us,
            stride: traffic.stride as u64,
            trips: watch.trips.iter().copied().collect(),
            hold: watch.hold.clone().filter(|hold| hold.node == self.index()),
            at_thread: traffic.waiting.get(self.index()).map_or(0, |queue| queue.len()),
            queued: self.world().origin_queue(),
            capacity: origin.capacity,
            guard: main.map(|stream| stream.spec.guard),
            timeout_us: main.map_or(0, |stream| stream.spec.timeout_us),
            now_ms: server.wall_ms(at_us),
            walking: watch.walking,
            ..Moment::default()
        };
        // A query that has room is as good as begun.
        moment.running = origin.running.len() + origin.waiting.len() - moment.queued;
        let is_busy = server.free_at_us() >= at_us;
        let mut oldest_us = at_us;
        for (index, stream) in traffic.streams.iter().enumerate() {
            let (spec, sent_by_us) = (&stream.spec, at_us - stream.spec.rtt_us / 2);
            moment.uses_origin |= spec.op == Op::CacheAside;
            if spec.each.is_some() {
                moment.is_walking = true;
                continue;
            }
            if stream.home == self.index() && is_busy {
                moment.at_thread += stream.arrivals.left_by(spec, sent_by_us);
                oldest_us = oldest_us.min(stream.arrivals.next_us());
            }
            let coming = stream.arrivals.every(spec, traffic.stride, sent_by_us, COMING_US);
            moment.coming.extend(coming.map(|(nth, sent_us)| ((index, nth), sent_us + spec.rtt_us / 2)));
        }
        for request in traffic.commands.iter() {
            let has_arrived = request.at_us <= at_us;
            moment.at_thread += u64::from(has_arrived && is_busy);
            moment.at_lock += u64::from(!has_arrived && request.step == Step::ReadAgain);
        }
        let queries = || origin.running.iter().chain(origin.waiting.iter());
        let awaited = queries().chain(traffic.commands.iter()).filter(|request| request.is_awaited);
        oldest_us = awaited.map(|request| request.sent_us).fold(oldest_us, i64::min);
        let patience_us = traffic.streams.iter().map(|stream| stream.spec.timeout_us).max().unwrap_or(0);
        moment.slowest_us = moment.slowest_us.max((at_us - oldest_us).min(patience_us) as u64);
        // A lone command that is just about to run is no queue.
        if moment.at_thread == 1 && moment.hold.is_none() {
            moment.at_thread = 0;
        }
        moment.refreshing = queries().filter(|query| !query.is_awaited).count() as u64;
        moment.keys_queried = (moment.running + moment.queued <= MOST_QUERIES_COMPARED).then(|| {
            let mut keys: Vec<i64> = queries().map(|query| query.key).collect();
            keys.sort_unstable();
            keys.dedup();
            keys.len() as u64
        });
        if let Some(stream) = main.filter(|stream| stream.spec.pattern != Pattern::Fresh) {
            let view = |number| {
                let db = server.dbs().get(stream.db)?;
                Some(KeyView::of(db, server.peek(stream.db, &stream.spec.values.name(number))?))
            };
            moment.keys = (0..stream.spec.keys.min(KEYS_SHOWN)).map(view).collect();
            moment.keys_asked_for = stream.spec.keys as u64;
        }
        moment
    }
}
