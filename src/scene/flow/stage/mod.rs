//! One moment as a picture: three boxes, the wires between them, and a dot for each request.

mod boxes;

use super::plan::{Pen, Plan, Wire};
use super::score;
use crate::scene::Look;
use crate::scene::mark::{Face, Mark, Point};
use crate::scene::picture::Picture;
use crate::scene::typeset::Font;
use crate::scene::units::{count, rough};
use crate::sim::traffic::watch::{Hold, Leg, Moment};

/// How many requests one dot stands for in each pen.
#[derive(Clone, Copy)]
pub struct Scales {
    at_thread: u64,
    at_lock: u64,
    at_database: u64,
    gave_up: u64,
}

impl Scales {
    pub fn fitting<'a>(look: Look, moments: impl Iterator<Item = &'a Moment> + Clone) -> Self {
        let plan = Plan::of(look);
        let scale = |pen: Pen, length: &dyn Fn(&Moment) -> u64| {
            let least = moments.clone().map(length).max().unwrap_or(0).div_ceil(pen.room());
            let mut round_numbers = (0..18).flat_map(|power| [1, 2, 5].map(|digit| digit * 10u64.pow(power)));
            round_numbers.find(|&scale| scale >= least).unwrap_or(least)
        };
        Self {
            at_thread: scale(plan.at_thread, &|moment| moment.at_thread.max(bunch(moment))),
            at_lock: scale(plan.at_lock, &|moment| moment.at_lock),
            at_database: scale(plan.at_database, &|moment| moment.queued),
            gave_up: scale(plan.gave_up, &|moment| gave_up(look, moment)),
        }
    }
}

/// The commands of a pipeline, which travel together.
fn bunch(moment: &Moment) -> u64 {
    moment.walking.filter(|_| moment.is_walking && moment.at_thread <= 1).map_or(0, |walking| walking.fullest_trip)
}

/// They are drawn only beside the queue that they left.
fn gave_up(look: Look, moment: &Moment) -> u64 {
    if moment.queued == 0 { 0 } else { look.session.page.views.flow.score_at(moment).counts.timeouts }
}

struct Stage<'a> {
    look: Look<'a>,
    plan: Plan,
    moment: &'a Moment,
    picture: Picture,
}

pub fn draw(look: Look, moment: &Moment, scales: Scales) -> Picture {
    let plan = Plan::of(look);
    let picture = Picture { moves_with_time: true, ..Picture::new(look.width, plan.height) };
    let mut stage = Stage { look, plan, moment, picture };
    stage.clients();
    stage.redis();
    stage.near_side(scales);
    if look.shows("database") {
        stage.database();
        stage.far_side(scales);
    }
    if look.shows("score") {
        score::draw(&mut stage.picture, look, &stage.plan, moment);
    }
    stage.picture
}

fn overlap(one: &Mark, other: &Mark) -> bool {
    let ((a, b), (c, d)) = (one.bounds(), other.bounds());
    a.0.max(c.0) < b.0.min(d.0) && a.1.max(c.1) < b.1.min(d.1)
}

impl Stage<'_> {
    fn near_side(&mut self, scales: Scales) {
        let (Plan { requests, answers, at_thread, at_lock, .. }, moment) = (&self.plan, self.moment);
        let (requests, answers, at_thread, at_lock) = (
            *requests,
            *answers,
            self.plan.beside(*at_thread, moment.at_lock),
            self.plan.beside(*at_lock, moment.at_thread + bunch(moment)),
        );
        let waiting = if bunch(moment) > 0 {
            let dots = bunch(moment).div_ceil(scales.at_thread) as usize;
            let pen = if self.plan.is_wide { at_thread.astride(requests, dots) } else { at_thread };
            let (from, to) = pen.around(dots, self.plan.radius + 2.0);
            let parcel = self.picture.panel("parcel", "vessel held", from, to);
            parcel.entering_from(shifted(parcel.at, pen.place(dots - 1), requests.from));
            self.pen("bunch", "flow.together", pen, bunch(moment), scales.at_thread, requests)
        } else {
            self.pen("request", "flow.waiting", at_thread, moment.at_thread, scales.at_thread, requests)
        };
        let locked = self.pen("locked", "flow.at_lock", at_lock, moment.at_lock, scales.at_lock, answers);
        let travel_us = self.plan.travel_us as f64;
        let coming = moment.coming.iter().map(|((stream, nth), at_us)| {
            (format!("coming {stream} {nth}"), "request", 1.0 - (at_us - moment.counts.at_us) as f64 / travel_us)
        });
        self.wire(
            "requests",
            requests,
            (!waiting).then_some(("flow.requests", "muted")),
            coming.filter(|_| bunch(moment) == 0).collect(),
        );
        let mut answered = self.on_leg(Leg::Served, "hit");
        let missed = self.on_leg(Leg::Missed, "miss-dot");
        let label = match (answered.len(), missed.len()) {
            (1.., _) if moment.hold.as_deref().is_some_and(Hold::is_long) => ("flow.last_answers", "muted"),
            (1.., 0) if moment.are_most_keys_gone() => ("flow.last_hits", "muted"),
            (hits, misses) if hits > misses && moment.uses_origin => ("flow.hits_return", "alive"),
            _ => ("flow.answers", "muted"),
        };
        answered.extend(missed);
        self.wire("answers", answers, Some(label).filter(|_| self.plan.is_wide || !locked), answered);
    }

    fn far_side(&mut self, scales: Scales) {
        let (Plan { queries, refills, at_database, gave_up: floor, .. }, moment) = (&self.plan, self.moment);
        let (queries, refills, at_database, floor) =
            (*queries, *refills, self.plan.beside(*at_database, gave_up(self.look, moment)), *floor);
        if !moment.uses_origin {
            return;
        }
        let (class, label) = match moment.is_refreshing() {
            true => ("refreshing", "flow.refreshes"),
            false => ("miss-dot", if self.plan.is_wide { "flow.misses_go" } else { "flow.misses" }),
        };
        let title = if moment.is_refreshing() { "flow.reloads" } else { "flow.queued" };
        let queued = self.pen(class, title, at_database, moment.queued, scales.at_database, queries);
        let fall = Wire { from: at_database.place(0), to: floor.place(0), ..queries };
        let gave_up = self.pen("gave-up", "flow.gave_up", floor, gave_up(self.look, moment), scales.gave_up, fall);
        let (asking, storing) = (self.on_leg(Leg::ToOrigin, class), self.on_leg(Leg::FromOrigin, "hit"));
        let colour = if moment.running > 0 && !moment.is_refreshing() { "dead" } else { "muted" };
        self.wire("queries", queries, (!queued).then_some((label, colour)), asking);
        let has_room = self.plan.is_wide || !(queued || gave_up);
        self.wire("refills", refills, has_room.then_some(("flow.refills", "muted")), storing);
    }

    /// Each followed request on a leg, with how far along it is.
    fn on_leg(&self, leg: Leg, class: &'static str) -> Vec<(String, &'static str, f64)> {
        let share = |at_us: i64| (self.moment.counts.at_us - at_us) as f64 / self.plan.travel_us as f64;
        let trips = self.moment.trips.iter().filter(|trip| trip.leg == leg && share(trip.at_us) < 1.0);
        trips.map(|trip| (format!("trip {} {}", leg as u8, trip.serial), class, share(trip.at_us))).collect()
    }

    /// Returns whether anyone is in it.
    fn pen(&mut self, class: &'static str, key: &str, pen: Pen, length: u64, scale: u64, way: Wire) -> bool {
        if length == 0 {
            return false;
        }
        let (words, dots) = (self.look.words, length.div_ceil(scale) as usize);
        let [exact, about] = [count(length), rough(length)].map(|n| text!(words, key, n = n));
        let label = if Font::Bold.width_of(&exact) <= pen.label.room() { exact } else { about };
        let with_scale = text!(words, "flow.scaled", label = label, n = rough(scale));
        let is_scale_told = scale > 1 && Font::Bold.width_of(&with_scale) <= pen.label.room();
        let colour = match class {
            "miss-dot" | "gave-up" => "dead",
            "locked" | "bunch" => "looked",
            "refreshing" => "stop",
            _ => "",
        };
        self.picture.write(
            format!("{class} count"),
            colour,
            Font::Bold,
            pen.label,
            if is_scale_told { &with_scale } else { &label },
        );
        for nth in 0..dots {
            let at = pen.place(nth);
            let dot = self.picture.glyph(format!("{class} dot {nth}"), class, at, self.plan.radius, Face::Blank);
            if class == "bunch" {
                dot.entering_from(shifted(at, pen.place(dots - 1), way.from));
            } else {
                dot.entering_from(way.from).in_turn(nth, dots);
            }
            dot.leaves_to = Some(way.to);
        }
        self.picture.tell(label, text!(words, "flow.dot_is", n = count(scale)));
        true
    }

    fn wire(
        &mut self,
        id: &str,
        wire: Wire,
        label: Option<(&str, &'static str)>,
        dots: Vec<(String, &'static str, f64)>,
    ) {
        self.picture.arrow(id, "way", wire.from, wire.to, 0.0);
        if let Some((key, class)) = label {
            self.picture.label(format!("{id} label"), class, wire.label, &text!(self.look.words, key));
        }
        let length = (wire.to.0 - wire.from.0).hypot(wire.to.1 - wire.from.1);
        let (start, end) = (self.plan.radius / length, 1.0 - (self.plan.radius + 6.0) / length);
        for (id, class, share) in dots.into_iter().filter(|(.., share)| (0.0..=1.0).contains(share)) {
            let at = wire.at(start + (end - start) * share);
            let dot = self.picture.glyph(id, class, at, self.plan.radius, Face::Blank);
            dot.entering_from(wire.from).during(0.5 * (1.0 - share), 1.0).leaves_to = Some(wire.to);
            // One that has reached a queue, or caught up with another, is behind it.
            if let Some((dot, others)) = self.picture.marks.split_last()
                && others.iter().any(|other| other.is_solid() && overlap(dot, other))
            {
                self.picture.marks.pop();
            }
        }
    }
}

/// A point, moved as far as it is from `from` to `to`.
fn shifted(point: Point, from: Point, to: Point) -> Point {
    (point.0 + to.0 - from.0, point.1 + to.1 - from.1)
}
