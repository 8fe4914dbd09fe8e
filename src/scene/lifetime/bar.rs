//! One key's bar: its stretches, the time that it has left, a dot for each use, and a cross for each ending.

use super::axis::{Axis, Sweep};
use super::track::{State, Track};
use crate::engine::observe::journal::What;
use crate::scene::mark::{Face, Mark, Shape};
use crate::scene::picture::Picture;
use crate::sim::lives::{Event, Step};

/// A stretch of a few milliseconds must still be seen.
const LEAST_WIDTH: f64 = 3.0;
/// A thinner bar has no room for hatching or dots.
pub const LEAST_FULL_HEIGHT: f64 = 9.0;
/// A bar this thick has a row with room to name its deadlines.
pub const ROOMY_HEIGHT: f64 = 20.0;
/// A bar this thin has no line for notes, so nothing is drawn where the note on its ending goes.
pub const SLIM_HEIGHT: f64 = 11.0;
const CROSS_REACH: f64 = 3.5;
/// From the end of a bar to the middle of its cross.
pub const CROSS_GAP: f64 = 7.0;

#[derive(Clone, Copy)]
pub struct Bar<'a, 'b> {
    pub track: &'b Track<'a>,
    pub axis: Axis,
    pub sweep: Sweep,
    pub y: f64,
    pub height: f64,
}

pub fn ending_class(step: &Step) -> &'static str {
    match step.event {
        Event::Ended(What::Evicted { .. }) => "ending evicted",
        Event::Ended(What::Expired { .. } | What::Skipped { .. }) => "ending dead",
        _ => "ending",
    }
}

/// The latest step that did something to the deadline.
pub fn latest_timing(steps: &[Step]) -> Option<&Step> {
    steps.iter().rfind(|step| !matches!(step.event, Event::Read | Event::Written)).or(steps.last())
}

impl Bar<'_, '_> {
    fn is_full(self) -> bool {
        self.height >= LEAST_FULL_HEIGHT
    }

    /// The deadline that the key had before, while that is still ahead or the key has ended short of it.
    pub fn former_deadline_ms(self) -> Option<i64> {
        let step = latest_timing(self.track.until(self.sweep.to))?;
        let former_ms = match step.event {
            Event::Wiped(ms) => Some(ms),
            Event::Persisted(ms) | Event::Timed(ms) => ms.filter(|_| ms != step.deadline_ms),
            Event::Ended(_) => return step.deadline_ms.filter(|&ms| ms > self.track.ms(step)),
            _ => None,
        };
        former_ms.filter(|&ms| ms > self.sweep.to.ms)
    }

    pub fn draw(self, picture: &mut Picture) {
        let (id, steps) = (self.track.id(), self.track.until(self.sweep.to));
        self.time_left(picture, &id, steps);
        for (nth, stretch) in self.track.stretches(self.sweep.to).into_iter().enumerate() {
            let left = self.axis.x(stretch.from_ms);
            let size = ((self.axis.x(stretch.to_ms) - left).max(LEAST_WIDTH), self.height);
            let (at, id) = ((left + size.0 / 2.0, self.y), format!("stretch {id} {nth} {:?}", stretch.state));
            let mark = match stretch.state {
                State::Dead if self.is_full() => picture.add(id, "stretch dead", at, Shape::Hatched { size }),
                State::Dead => picture.tile(id, "stretch dead over", at, size, ""),
                State::Alive => picture.tile(id, "stretch left", at, size, ""),
                State::Permanent => picture.tile(id, "stretch miss", at, size, ""),
            };
            if let Shape::Tile { corner, .. } = &mut mark.shape {
                *corner = 1.5;
            }
            self.sweep.growing(mark.ground(), stretch.from_ms, stretch.to_ms);
        }
        let mut free_until = f64::MAX;
        for (nth, step) in steps.iter().enumerate().rev() {
            let (ms, id) = (self.track.ms(step), format!("{id} {nth}"));
            let x = self.axis.x(ms);
            match step.event {
                Event::Ended(what) => self.ending(picture, &id, step, what, nth + 1 == steps.len()),
                Event::Born | Event::Met => {}
                Event::Arrived if nth == 0 || steps[nth - 1].is_ending() => {}
                event if self.is_full() && x < free_until => {
                    let radius = (self.height / 2.0 - 1.5).min(5.5);
                    let class = if event == Event::Read { "use read" } else { "use" };
                    self.sweep.at(picture.glyph(format!("use {id}"), class, (x, self.y), radius, Face::Blank), ms);
                    free_until = x - 2.0 * radius - 1.0;
                }
                _ => {}
            }
        }
    }

    /// From the present to the deadline. A deadline that was taken away leaves a trace.
    fn time_left(self, picture: &mut Picture, id: &str, steps: &[Step]) {
        let (Some(last), now_ms) = (steps.last(), self.sweep.to.ms) else { return };
        let set = latest_timing(steps).unwrap_or(last);
        let (set_ms, deadline_ms) = (self.track.ms(set), self.track.deadline_at(self.sweep.to));
        let is_traced = self.height >= ROOMY_HEIGHT || self.height > SLIM_HEIGHT && last.is_ending();
        let former_ms = self.former_deadline_ms().filter(|_| is_traced);
        if let Some(ms) = former_ms.filter(|&ms| ms <= self.axis.end_ms()) {
            self.sweep.at(self.tick(picture, format!("former {id} {ms}"), "former-deadline", ms), set_ms);
        }
        let ghost = match (deadline_ms, former_ms) {
            (Some(ms), _) if ms > now_ms => Some(("to-live", self.axis.x(set_ms), ms)),
            (None, Some(ms)) if last.is_ending() => Some(("unlived", self.axis.x(set_ms) + 2.0 * CROSS_GAP, ms)),
            _ => None,
        };
        if let Some((class, left, ms)) = ghost.filter(|&(_, left, ms)| self.axis.x(ms) > left) {
            let (from, to) = ((left, self.y - self.height / 2.0), (self.axis.x(ms), self.y + self.height / 2.0));
            self.sweep.at(picture.panel(format!("left {id} {class}"), class, from, to), set_ms);
        }
        if let Some(ms) = deadline_ms.filter(|&ms| self.is_full() && ms <= self.axis.end_ms()) {
            let born = steps.iter().rposition(Step::is_ending).map_or(0, |index| index + 1);
            self.sweep.at(self.tick(picture, format!("deadline {id} {born}"), "due", ms), set_ms);
        }
    }

    fn tick<'p>(self, picture: &'p mut Picture, id: String, class: &'static str, ms: i64) -> &'p mut Mark {
        let (x, reach) = (self.axis.x(ms), self.height / 2.0 + 3.0);
        picture.line(id, class, (x, self.y - reach), (x, self.y + reach))
    }

    fn ending(self, picture: &mut Picture, id: &str, step: &Step, what: What, is_last: bool) {
        let (ms, class) = (self.track.ms(step), ending_class(step));
        let has_expired = matches!(what, What::Expired { .. } | What::Skipped { .. });
        if !self.is_full() {
            if !has_expired {
                let (x, reach) = (self.axis.x(ms), self.height / 2.0);
                let (from, to) = ((x, self.y - reach), (x + LEAST_WIDTH, self.y + reach));
                let class = if matches!(what, What::Evicted { .. }) { "ending excess" } else { "ending deadline" };
                self.sweep.at(picture.panel(format!("end {id}"), class, from, to), ms);
            }
            return;
        }
        if let Some(deadline_ms) = step.deadline_ms.filter(|_| has_expired && is_last) {
            let born = self.track.latest_birth(self.sweep.to);
            self.tick(picture, format!("deadline {} {born}", self.track.id()), "due", deadline_ms);
        }
        let next =
            self.track.until(self.sweep.to).iter().find(|next| self.track.moment(next) > self.track.moment(step));
        let x = (self.axis.x(ms) + CROSS_GAP).min(picture.width - CROSS_REACH);
        if next.is_none_or(|next| self.axis.x(self.track.ms(next)) > x + CROSS_GAP / 2.0) {
            for (stroke, rise) in [("down", CROSS_REACH), ("up", -CROSS_REACH)] {
                let (from, to) = ((x - CROSS_REACH, self.y - rise), (x + CROSS_REACH, self.y + rise));
                self.sweep.at(picture.line(format!("cross {stroke} {id}"), class, from, to), ms);
            }
        }
    }
}
