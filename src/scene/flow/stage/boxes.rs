//! The clients, Redis with its keys and whatever holds its thread, and the database.

use super::Stage;
use crate::scene::flow::captions::command_label;
use crate::scene::flow::duration;
use crate::scene::mark::Face;
use crate::scene::picture::Spot;
use crate::scene::typeset::Font;
use crate::scene::units::{count, rough};
use crate::sim::traffic::watch::{Hold, Holder};

const CLIENTS_DRAWN: usize = 5;
const MOST_SLOTS: u64 = 8;

impl Stage<'_> {
    pub(super) fn clients(&mut self) {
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

    pub(super) fn redis(&mut self) {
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
        } else if hold.is_none() {
            let is_idle = moment.guard.is_none() && !moment.is_walking;
            let work = text!(words, if is_idle { "flow.no_work" } else { "flow.usual_work" });
            let spot = match is_wide {
                true => Spot::around(x, frame.middle().1, frame.width() - 6.0),
                false => Spot::from(10.0, top + 38.0, frame.width() - 20.0),
            };
            self.picture.label("work", if is_idle { "muted" } else { "alive" }, spot, &work);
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

    pub(super) fn database(&mut self) {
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
}
