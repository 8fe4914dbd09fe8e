//! The time axis: how far it reaches, its ticks, the present, and when in a sweep each mark moves.

use super::track::{Moment, Track};
use crate::scene::mark::{Mark, Shape};
use crate::scene::picture::{Picture, Spot};
use crate::scene::typeset::Font;
use crate::scene::units::brief;
use crate::scene::words::Words;

/// The room under the axis's line.
pub const AXIS_HEIGHT: f64 = 24.0;
const LEAST_TICK_GAP: f64 = 50.0;
const UNITS: [(i64, &str); 5] =
    [(86_400_000, "unit.d"), (3_600_000, "unit.h"), (60_000, "unit.min"), (1000, "unit.s"), (1, "unit.ms")];

#[derive(Clone, Copy)]
pub struct Axis {
    pub from_ms: i64,
    pub span_ms: i64,
    pub left: f64,
    pub right: f64,
}

/// The time that passes in one beat.
#[derive(Clone, Copy)]
pub struct Sweep {
    pub from_ms: i64,
    pub to: Moment,
}

/// Round lengths of time, shortest first.
fn round_lengths(ms: &[i64], seconds: &[i64], hours: &[i64], days: &[i64]) -> Vec<i64> {
    let times = |numbers: &[i64], unit: i64| numbers.iter().map(|number| number * unit).collect::<Vec<_>>();
    let decades = (0..5).flat_map(|power| times(days, 86_400_000 * 10i64.pow(power)));
    let mut lengths =
        [ms.to_vec(), times(seconds, 1000), times(seconds, 60_000), times(hours, 3_600_000), decades.collect()]
            .concat();
    lengths.sort_unstable();
    lengths
}

impl Axis {
    /// It reaches the deadlines that are near enough to leave room for what has happened, and `at_least_ms`.
    /// Long after the last event, it lets the present go off its end.
    pub fn over(tracks: &[Track], now_ms: i64, start_ms: i64, at_least_ms: Option<i64>) -> Self {
        let first_ms = tracks.iter().map(Track::born_ms).min().unwrap_or(now_ms);
        let from_ms = if (0..=(now_ms - start_ms) / 4).contains(&(first_ms - start_ms)) { start_ms } else { first_ms };
        let since = |ms: i64| ms.saturating_sub(from_ms).clamp(0, 1 << 50);
        let lasts = || tracks.iter().filter_map(|track| Some((track, track.life.steps.last()?)));
        let busy = lasts().map(|(track, step)| since(track.ms(step))).max().unwrap_or(0);
        let next = tracks.iter().filter_map(|track| track.life.deadline_ms()).map(since).min();
        let mut reach = match next {
            Some(next) if busy == 0 || next <= 40 * since(now_ms) => next.max(since(now_ms)),
            Some(_) => since(now_ms),
            None if since(now_ms) > 4 * busy && busy > 0 => busy * 3 / 2,
            None => since(now_ms),
        };
        reach = reach.max(at_least_ms.map_or(0, since));
        let deadlines = tracks.iter().flat_map(|track| &track.life.steps).filter_map(|step| step.deadline_ms);
        let near = if reach == 0 { i64::MAX } else { 3 * reach };
        reach = deadlines.map(since).filter(|&ms| ms <= near).fold(reach, i64::max);
        let lengths = round_lengths(
            &[100, 200, 500],
            &[1, 2, 3, 5, 8, 12, 15, 20, 25, 30, 40, 50, 80],
            &[1, 2, 3, 6, 12],
            &[1, 2, 4, 7],
        );
        let wanted = if reach == 0 { 10_000 } else { reach + reach / 12 };
        let span_ms = lengths.iter().copied().find(|&ms| ms >= wanted).unwrap_or(lengths[lengths.len() - 1]);
        Self { from_ms, span_ms, left: 0.0, right: 1.0 }
    }

    pub fn between(self, left: f64, right: f64) -> Self {
        Self { left, right, ..self }
    }

    pub fn end_ms(self) -> i64 {
        self.from_ms + self.span_ms
    }

    pub fn x(self, ms: i64) -> f64 {
        let share = ms.saturating_sub(self.from_ms) as f64 / self.span_ms as f64;
        self.left + (self.right - self.left) * share.clamp(0.0, 1.0)
    }

    /// With its line at `y`, and the time to come shaded from `top` down. A line at the present would cut through notes.
    pub fn draw(self, picture: &mut Picture, words: &Words, id: usize, (top, y): (f64, f64), sweep: Sweep) {
        picture.line(format!("axis {id}"), "time-axis", (self.left, y), (self.right, y));
        let (now_x, label_y) = (self.x(sweep.to.ms), y + 14.0);
        let now = match sweep.to.ms > self.end_ms() {
            true => text!(words, "lifetime.now_beyond", span = words.span(sweep.to.ms - self.from_ms)),
            false => text!(words, "lifetime.now"),
        };
        let (least, most) = ((self.left - 14.0).max(0.0), (self.right + 6.0).min(picture.width));
        let centred = |x: f64, width: f64| x.min(most - width / 2.0).max(least + width / 2.0);
        let now_width = Font::Bold.width_of(&now);
        let now_middle = centred(now_x, now_width);
        sweep.all_along(picture.line(format!("present {id}"), "present", (now_x, y), (now_x, y + 6.0)));
        let future =
            picture.panel(format!("future {id}"), "future", (now_x, top), (picture.width.min(self.right + 8.0), y));
        if let Shape::Tile { corner, .. } = &mut sweep.all_along(future).shape {
            *corner = 0.0;
        }
        // It lies under the bars, whichever were drawn first.
        picture.marks.rotate_right(1);
        sweep.all_along(picture.title(format!("now {id}"), Spot::around(now_middle, label_y, now_width), &now));

        let least_ms = self.span_ms as f64 * LEAST_TICK_GAP / (self.right - self.left);
        let steps = round_lengths(&[10, 20, 50, 100, 200, 500], &[1, 2, 5, 10, 20, 30], &[1, 2, 6, 12], &[1, 2, 5]);
        let step_ms = steps.into_iter().find(|&ms| ms as f64 >= least_ms).unwrap_or(self.span_ms);
        let is_apt = |&(unit_ms, _): &(i64, &str)| unit_ms <= step_ms || unit_ms == 1000 && self.span_ms > 1000;
        let (unit_ms, unit) = UNITS.into_iter().find(is_apt).unwrap_or(UNITS[4]);
        let mut free_from = 0.0;
        for ms in (0..=self.span_ms / step_ms).map(|nth| nth * step_ms) {
            let number = if ms == 0 { "0".to_owned() } else { brief(ms as f64 / unit_ms as f64) };
            let (x, label) = (self.x(self.from_ms + ms), text!(words, unit, n = number));
            let width = Font::Plain.width_of(&label);
            let middle = centred(x, width);
            picture.line(format!("tick {id} {ms}"), "time-axis", (x, y), (x, y + 4.0));
            if (middle - now_middle).abs() > (width + now_width) / 2.0 + 4.0 && middle - width / 2.0 >= free_from {
                picture.label(format!("time {id} {ms}"), "muted", Spot::around(middle, label_y, width), &label);
                free_from = middle + width / 2.0 + 4.0;
            }
        }
    }
}

impl Sweep {
    fn share(self, ms: i64) -> f64 {
        (ms.saturating_sub(self.from_ms) as f64 / (self.to.ms - self.from_ms) as f64).clamp(0.0, 1.0)
    }

    pub fn is_still(self) -> bool {
        self.to.ms <= self.from_ms
    }

    pub fn all_along(self, mark: &mut Mark) -> &mut Mark {
        self.growing(mark, self.from_ms, self.to.ms)
    }

    /// Makes a mark keep pace with the present, from one time to another.
    pub fn growing(self, mark: &mut Mark, from_ms: i64, to_ms: i64) -> &mut Mark {
        if self.is_still() || to_ms <= self.from_ms {
            return mark;
        }
        let start = self.share(from_ms).min(0.99);
        mark.steadily().during(start, self.share(to_ms).max(start + 0.01))
    }

    /// Makes a mark appear as the present comes to it.
    pub fn at(self, mark: &mut Mark, ms: i64) -> &mut Mark {
        if self.is_still() || ms <= self.from_ms {
            return mark;
        }
        let start = self.share(ms).min(0.9);
        mark.during(start, start + 0.1)
    }
}
