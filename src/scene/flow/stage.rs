//! One moment as a picture: three boxes, the wires between them, and a dot for each request.

use super::captions::command_label;
use super::plan::{Pen, Plan, Wire};
use super::{duration, score};
use crate::scene::Look;
use crate::scene::mark::{Face, Mark, Point};
use crate::scene::picture::{Picture, Spot};
use crate::scene::typeset::Font;
use crate::scene::units::{count, rough};
use crate::sim::traffic::watch::{Hold, Holder, Leg, Moment};

const CLIENTS_DRAWN: usize = 5;
const MOST_SLOTS: u64 = 8;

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
    fn clients(&mut self) {
        let (frame, title) = (self.plan.clients, text!(self.look.words, "flow.clients"));
        if !self.plan.is_wide {
            self.picture.panel("clients", "clients", frame.from, frame.to);
            self.picture.title("clients title", Spot::from(10.0, frame.middle().1, 200.0), &title);
            return;
        }
        self.picture.title("clients title", Spot::from(0.0, 8.0, 120.0), &title);
        let pitch = (frame.to.1 - frame.from.1 + 4.0) / CLIENTS_DRAWN as f64;
        for nth in 0..CLIENTS_DRAWN {
            let top = frame.from.1 + nth as f64 * pitch;
            self.picture.panel(format!("client {nth}"), "clients", (1.0, top), (frame.to.0, top + pitch - 4.0));
        }
    }

    fn redis(&mut self) {
        let (words, frame, moment, is_wide) = (self.look.words, self.plan.redis, self.moment, self.plan.is_wide);
        let is_told = |hold: &&Hold| hold.is_long() || matches!(hold.holder, Holder::Command(..));
        let (hold, title) = (moment.hold.as_deref().filter(is_told), text!(words, "flow.redis"));
        let class = if hold.is_some_and(Hold::is_long) { "vessel held" } else { "vessel" };
        self.picture.panel("redis", class, frame.from, frame.to);
        let ((x, _), top) = (frame.middle(), frame.from.1);
        let spot = if is_wide { Spot::around(x, 8.0, 170.0) } else { Spot::from(10.0, top + 14.0, 130.0) };
        self.picture.title("redis title", spot, &title);
        let status = match hold.map(|hold| &hold.holder) {
            Some(Holder::Command(command, key)) => command_label(command, key.as_deref()),
            Some(Holder::Expiry(_)) => text!(words, "flow.busy_expiring"),
            Some(Holder::Eviction(_)) => text!(words, "flow.busy_evicting"),
            Some(Holder::Fork) => text!(words, "flow.busy_forking"),
            Some(Holder::Upkeep) => text!(words, "flow.busy_rehashing"),
            Some(Holder::Request) => text!(words, "flow.busy_request"),
            None if moment.at_thread > moment.stride => text!(words, "flow.overloaded"),
            None if moment.guard.is_none() && !moment.is_walking => text!(words, "flow.idle"),
            None => text!(words, "flow.serving"),
        };
        let spot = match is_wide {
            true => Spot::around(x, top + 18.0, frame.width() - 10.0),
            false => Spot::until(frame.to.0 - 9.0, top + 14.0, frame.width() - 150.0),
        };
        let (class, font) = if hold.is_some() { ("looked", Font::Bold) } else { ("muted", Font::Plain) };
        self.picture.write("command", class, font, spot, &status);
        self.picture.tell(title, status);
        if let Some(hold) = hold {
            self.progress(hold);
        }
        if self.look.shows("keys") && (is_wide || hold.is_none()) {
            self.keys(hold.is_some());
        }
    }

    fn progress(&mut self, hold: &Hold) {
        let (frame, look) = (self.plan.redis, self.look);
        let done_us = (self.moment.counts.at_us - hold.began_us).clamp(0, hold.lasts_us());
        let (left, y) = (frame.from.0 + 12.0, frame.from.1 + 38.0);
        let (right, spot) = match self.plan.is_wide {
            true => (frame.to.0 - 12.0, Spot::around(frame.middle().0, y + 17.0, frame.width() - 6.0)),
            false => (frame.to.0 - 140.0, Spot::until(frame.to.0 - 9.0, y, 128.0)),
        };
        let reached = left + (right - left) * done_us as f64 / hold.lasts_us().max(1) as f64;
        if hold.is_long() {
            self.picture.panel("hold track", "unspent", (left, y - 4.0), (right, y + 4.0));
            self.picture.panel("hold done", "progress", (left, y - 4.0), (reached, y + 4.0));
        }
        let time = text!(look.words, "flow.takes", time = duration(look, hold.lasts_us()));
        self.picture.label("hold time", "looked", spot, &time);
    }

    /// They close up to make room for what holds the thread.
    fn keys(&mut self, is_crowded: bool) {
        let (frame, moment, words) = (self.plan.redis, self.moment, self.look.words);
        if moment.keys.is_empty() {
            return;
        }
        let (shown, all, gone) = (moment.keys.len() as u64, moment.keys_asked_for, moment.keys_gone());
        let key = match (self.plan.is_wide, gone, shown == all) {
            (true, 1.., true) => "flow.gone_of",
            (false, 1.., true) => "flow.gone",
            (true, _, false) => "flow.some_keys",
            (false, _, false) => "flow.sample",
            (_, 0, true) => "flow.keys",
        };
        let title = text!(words, key, n = shown, all = rough(all), gone = gone);
        let (middle, bottom) = (frame.middle().0, frame.to.1);
        let above = |y| Spot::around(middle, bottom - y, frame.width() - 4.0);
        let (spot, first, pitch, abreast, radius) = match (self.plan.is_wide, is_crowded) {
            (true, false) => (above(106.0), (middle - 43.5, bottom - 80.0), (29.0, 29.0), 4, 11.5),
            (true, true) => (above(70.0), (middle - 52.5, bottom - 46.0), (21.0, 24.0), 6, 9.0),
            (false, _) => {
                let spot = Spot::until(frame.to.0 - 9.0, bottom - 17.0, frame.width() - 216.0);
                (spot, (frame.from.0 + 16.0, bottom - 17.0), (16.5, 0.0), 12, 7.5)
            }
        };
        self.picture.label("keys title", if gone > 0 && shown == all { "dead" } else { "muted" }, spot, &title);
        for (nth, key) in moment.keys.iter().enumerate() {
            let at = (first.0 + (nth % abreast) as f64 * pitch.0, first.1 + (nth / abreast) as f64 * pitch.1);
            match key {
                Some(key) => {
                    self.picture.glyph(format!("key {nth}"), "cached", at, radius, Face::of(key, moment.now_ms))
                }
                None => self.picture.glyph(format!("key {nth}"), "cached dead", at, radius - 1.0, Face::Hole),
            };
        }
        self.picture.tell(title, text!(words, "flow.keys_gone", n = gone));
    }

    fn database(&mut self) {
        let (frame, moment, words) = (self.plan.database, self.moment, self.look.words);
        let is_used = moment.uses_origin;
        let title =
            text!(words, if is_used { "flow.database" } else { "flow.no_database" }, n = rough(moment.capacity));
        self.picture.panel("database", if is_used { "vessel" } else { "tray" }, frame.from, frame.to);
        let (slots, (x, y)) = (moment.capacity.min(MOST_SLOTS), frame.middle());
        let spot =
            if self.plan.is_wide { Spot::until(self.look.width, 8.0, 190.0) } else { Spot::from(10.0, y, 180.0) };
        self.picture.write("database title", if is_used { "title" } else { "muted" }, Font::Bold, spot, &title);
        let taken = (moment.running * slots).div_ceil(moment.capacity);
        let busy = if moment.is_refreshing() { "slot refreshing" } else { "slot miss-dot" };
        for nth in (0..slots).filter(|_| is_used) {
            let (at, radius) = match self.plan.is_wide {
                true => ((x, y + (nth as f64 - (slots - 1) as f64 / 2.0) * (144.0 / slots as f64).min(30.0)), 8.0),
                false => ((frame.to.0 - 14.0 - (slots - 1 - nth) as f64 * 12.5, y), 5.5),
            };
            self.picture.glyph(format!("slot {nth}"), if nth < taken { busy } else { "slot" }, at, radius, Face::Blank);
        }
        self.picture.tell(title, text!(words, "flow.at_work", n = count(moment.running)));
    }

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
