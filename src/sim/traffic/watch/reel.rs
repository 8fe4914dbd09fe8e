//! The moments of one action that are worth showing.

use super::{Counts, Hold, Moment};
use crate::sim::World;
use std::mem::discriminant;
use std::rc::Rc;

/// A queue is filmed at each new length up to this, and from then on each time it has grown by an eighth.
const EXACT_UP_TO: u64 = 256;
const HOLDS_TOLD: usize = 2;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Highlight {
    /// Time begins to pass for a new stream.
    Start,
    FirstQuery,
    /// The origin's queue on its way up, and at its longest.
    Rising,
    Peak,
    /// The most clients that waited for a lock.
    Locked,
    Timeouts,
    HoldBegins,
    HoldEnds,
    /// The fullest pipeline of a `LAB EACH`.
    Pipeline,
}

/// The moments at which a number first reached 1, 2, 4 and so on, and the one at which it was highest.
#[derive(Clone, Debug, Default)]
struct Climb {
    rungs: Vec<(u64, Rc<Moment>)>,
    top: Option<Rc<Moment>>,
    /// What it must pass to be filmed again.
    bar: u64,
}

/// With its beginning and its end, as far as they fell in this action.
type FilmedHold = (Rc<Hold>, [Option<Rc<Moment>>; 2]);

#[derive(Clone, Debug, Default)]
pub struct Reel {
    pub began: Counts,
    pub(super) has_new_stream: bool,
    start: Option<Rc<Moment>>,
    queries: Climb,
    commands: Climb,
    timeouts: Climb,
    pipeline: Climb,
    /// The longest for each kind of holder.
    holds: Vec<FilmedHold>,
}

impl Climb {
    fn reach(&mut self, height: u64, moment: &Rc<Moment>) {
        if height <= self.bar {
            return;
        }
        if self.rungs.last().is_none_or(|(rung, _)| height >= 2 * rung) {
            self.rungs.push((height, moment.clone()));
        }
        self.bar = if height < EXACT_UP_TO { height } else { height + height / 8 };
        self.top = Some(moment.clone());
    }

    /// The last rung at or under that share of the top.
    fn part_way(&self, divisor: u64) -> Option<&Rc<Moment>> {
        self.rungs.iter().rfind(|(rung, _)| *rung <= self.bar.div_ceil(divisor)).map(|(_, moment)| moment)
    }
}

impl Reel {
    pub(super) fn new(began: Counts) -> Self {
        Self { began, ..Self::default() }
    }

    fn place_of(&self, hold: &Hold) -> Option<usize> {
        self.holds.iter().position(|(kept, _)| discriminant(&kept.holder) == discriminant(&hold.holder))
    }

    /// Cycles that all run to their time limit differ by microseconds, and the first will do.
    pub(super) fn wants(&self, hold: &Rc<Hold>) -> bool {
        self.place_of(hold).map(|place| &self.holds[place].0).is_none_or(|kept| {
            Rc::ptr_eq(kept, hold) || !kept.is_long() || hold.lasts_us() > kept.lasts_us() + kept.lasts_us() / 8
        })
    }

    fn keep_hold(&mut self, moment: Rc<Moment>, has_ended: bool) {
        let Some(hold) = moment.hold.clone() else { return };
        let place = self.place_of(&hold).unwrap_or(self.holds.len());
        if self.holds.get(place).is_none_or(|(kept, _)| !Rc::ptr_eq(kept, &hold)) {
            self.holds.splice(place..self.holds.len().min(place + 1), [(hold, [None, None])]);
        }
        self.holds[place].1[usize::from(has_ended)] = Some(moment);
    }

    /// In order of time.
    pub fn highlights(&self) -> Vec<(Highlight, Rc<Moment>)> {
        let mut chosen: Vec<(Highlight, Rc<Moment>)> = Vec::new();
        let mut choose = |highlight, moment: Option<&Rc<Moment>>| {
            let Some(moment) = moment else { return };
            let place = chosen.partition_point(|(_, other)| other.counts.at_us <= moment.counts.at_us);
            chosen.insert(place, (highlight, moment.clone()));
        };
        let fills_cache = |start: &&Rc<Moment>| start.uses_origin && self.queries.top.is_some() && !start.is_walking;
        choose(Highlight::Start, self.start.as_ref().filter(fills_cache));
        let locked = self.commands.top.as_ref().filter(|top| top.at_lock > 0);
        if let Some(top) = &self.queries.top {
            let first = self.queries.rungs.first().map(|(_, first)| first).filter(|first| first.running == 1);
            choose(Highlight::FirstQuery, first.filter(|first| !Rc::ptr_eq(first, top) && first.keys_gone() > 0));
            let rising = self.queries.part_way(2).filter(|rising| rising.queued > rising.capacity.min(8));
            choose(Highlight::Rising, rising.filter(|rising| !Rc::ptr_eq(rising, top)));
            choose(Highlight::Peak, Some(top).filter(|top| locked.is_none() || top.queued > top.keys_asked_for));
        }
        choose(Highlight::Locked, locked);
        choose(Highlight::Timeouts, self.timeouts.part_way(2));
        choose(Highlight::Pipeline, self.pipeline.top.as_ref());
        // Cron's work is news only if somebody waited for it.
        let is_news = |(hold, [_, end]): &&FilmedHold| {
            matches!(hold.holder, super::Holder::Command(..) | super::Holder::Fork)
                || end.as_ref().is_some_and(|end| end.at_thread > 1)
        };
        let mut holds: Vec<_> = self.holds.iter().filter(is_news).collect();
        for _ in 0..HOLDS_TOLD {
            let Some(longest) = (0..holds.len()).min_by_key(|&index| -holds[index].0.lasts_us()) else { break };
            let (_, [beginning, end]) = holds.remove(longest);
            choose(Highlight::HoldBegins, beginning.as_ref());
            choose(Highlight::HoldEnds, end.as_ref());
        }
        chosen
    }
}

impl World {
    pub(super) fn film(&mut self, highlight: Highlight, at_us: i64) {
        let moment = Rc::new(self.here().moment_at(at_us));
        let Some(reel) = &mut self.traffic.watch.0.reel else { return };
        match highlight {
            Highlight::Start => reel.start = Some(moment),
            _ => reel.keep_hold(moment, highlight == Highlight::HoldEnds),
        }
    }

    /// Time is about to pass.
    pub(in crate::sim) fn film_start(&mut self) {
        if self.traffic.watch.0.reel.as_mut().is_some_and(|reel| std::mem::take(&mut reel.has_new_stream)) {
            self.film(Highlight::Start, self.now_us);
        }
    }

    pub(super) fn film_queues(&mut self) {
        let (traffic, Some(reel)) = (&self.traffic, self.reel()) else { return };
        let queries = traffic.origin.running.len() + traffic.origin.waiting.len();
        let (commands, timeouts) = (traffic.commands.len(), traffic.totals.timeouts - reel.began.timeouts);
        let walking = traffic.watch.0.walking.filter(|walking| walking.answered_us > reel.began.at_us);
        let pipeline = walking.map_or(0, |walking| walking.fullest_trip);
        if queries <= reel.queries.bar
            && commands <= reel.commands.bar
            && timeouts <= reel.timeouts.bar
            && pipeline <= reel.pipeline.bar
        {
            return;
        }
        let moment = Rc::new(self.here().moment());
        let Some(reel) = &mut self.traffic.watch.0.reel else { return };
        reel.queries.reach(queries, &moment);
        reel.commands.reach(commands, &moment);
        reel.timeouts.reach(timeouts, &moment);
        reel.pipeline.reach(pipeline, &moment);
    }
}
