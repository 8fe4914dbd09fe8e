//! Watching the traffic, for the flow figure. Nothing here changes a result.
//!
//! A few requests are followed from wire to wire. A line can run millions, so of all that it does, a [`Reel`] keeps
//! only the moments at which a queue was longest or the thread was held.

mod hold;
mod moment;
mod reel;

pub(super) use hold::HOLD_US;
pub use hold::{Hold, Holder};
pub use moment::{Counts, Moment, Walking};
pub use reel::{Highlight, Reel};

use super::Traffic;
use super::request::Request;
use crate::sim::World;
use std::collections::VecDeque;
use std::rc::Rc;

/// No more requests a second than this are followed.
const FOLLOWED_PER_SECOND: i64 = 16;
const TRIPS_KEPT: usize = 48;

/// One of the ways that a request can go once Redis has seen it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Leg {
    /// Back to its client, with what it came for.
    Served,
    /// Back to its client, after a miss or with an error.
    Missed,
    ToOrigin,
    FromOrigin,
}

/// A followed request setting out on a leg.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Trip {
    pub leg: Leg,
    pub at_us: i64,
    pub serial: i64,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Watch {
    trips: VecDeque<Trip>,
    /// The latest long piece of work on the console's server, until the clock passes its end.
    hold: Option<Rc<Hold>>,
    walking: Option<Walking>,
    /// None until someone begins one, which a program never does.
    reel: Option<Reel>,
    slowest_us: u64,
}

impl Watch {
    #[cold]
    pub fn follow(&mut self, leg: Leg, at_us: i64, serial: i64) {
        if self.trips.len() == TRIPS_KEPT {
            self.trips.pop_front();
        }
        self.trips.push_back(Trip { leg, at_us, serial });
    }

    pub fn answered_after(&mut self, latency_us: u64) {
        self.slowest_us = self.slowest_us.max(latency_us);
    }

    pub fn stream_started(&mut self, walk_pipeline: Option<i64>, now_us: i64) {
        self.walking = walk_pipeline.map(|pipeline| Walking::new(pipeline, now_us));
        if let Some(reel) = &mut self.reel {
            reel.has_new_stream = true;
        }
    }

    /// `LAB EACH` has sent a command. With `ends_trip`, it now waits for the replies.
    pub fn walked(&mut self, ends_trip: bool, answered_us: i64) {
        if let Some(walking) = &mut self.walking {
            walking.count(ends_trip, answered_us);
        }
    }
}

impl Traffic {
    pub(super) fn note_leg(&mut self, leg: Leg, request: &Request, at_us: i64) {
        if request.is_followed {
            self.watch.0.follow(leg, at_us, request.serial);
        }
    }

    /// A power of two, so that choosing the requests costs no division.
    pub(super) fn choose_stride(&mut self) {
        let sending = self.streams.iter().filter(|stream| stream.is_running() && stream.spec.each.is_none());
        let milli_rate: i64 = sending.map(|stream| stream.spec.milli_rate).sum();
        self.stride = (milli_rate as u64).div_ceil(1000 * FOLLOWED_PER_SECOND as u64).next_power_of_two() as i64;
    }
}

impl World {
    /// Forgets the moments of the last action.
    pub fn begin_reel(&mut self) {
        let reel = Reel::new(self.here().counts());
        let watch = &mut self.traffic.watch.0;
        (watch.reel, watch.slowest_us) = (Some(reel), 0);
    }

    pub fn reel(&self) -> Option<&Reel> {
        self.traffic.watch.0.reel.as_ref()
    }

    pub fn slowest_in_reel_us(&self) -> u64 {
        self.traffic.watch.0.slowest_us
    }

    /// Whether there is traffic, and someone to show it to.
    pub(in crate::sim) fn is_filming(&self) -> bool {
        !self.streams().is_empty() && self.reel().is_some()
    }
}
