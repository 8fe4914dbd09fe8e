//! Charts of several series, one under another on one axis of time.

use super::{Plot, round_step, series};
use crate::scene::picture::{Picture, Spot};
use crate::scene::typeset::Font;
use crate::scene::words::Words;
use crate::sim::Series;

/// With more series than fit at this height, the stage grows.
const LEAST_HEIGHT: f64 = 54.0;
const TITLE_HEIGHT: f64 = 24.0;
const GAP: f64 = 6.0;
/// A limit further above the peak than this is left out, since it would flatten the line.
const LIMIT_REACH: f64 = 4.0;
const TICK_PITCH: f64 = 96.0;

/// The part of a stage that lanes share.
pub struct Lanes {
    pub top: f64,
    pub bottom: f64,
    count: usize,
    width: f64,
    from_us: i64,
    to_us: i64,
}

pub struct Lane {
    pub series: Series,
    pub plot: Plot,
    limit: Option<f64>,
}

impl Lanes {
    /// They fill the picture, but for so many pixels above and below.
    pub fn new(picture: &mut Picture, count: usize, (above, below): (f64, f64), (from_us, to_us): (i64, i64)) -> Self {
        picture.height = picture.height.max(above + below + count as f64 * LEAST_HEIGHT);
        Self { top: above, bottom: picture.height - below, count, width: picture.width, from_us, to_us }
    }

    pub fn x(&self, at_us: i64) -> f64 {
        self.plot(self.top, self.bottom, 1.0).x(at_us as f64)
    }

    fn plot(&self, top: f64, bottom: f64, most: f64) -> Plot {
        Plot::new((1.0, bottom), (self.width - 1.0, top), (self.from_us as f64, 0.0), (self.to_us as f64, most))
    }

    /// Draws a lane's title, its floor and the line of its limit, and leaves it room for values up to `peak`.
    pub fn open(
        &self,
        picture: &mut Picture,
        words: &Words,
        nth: usize,
        series: Series,
        reach: (f64, Option<f64>),
    ) -> Lane {
        let (height, name, (peak, limit)) = ((self.bottom - self.top) / self.count as f64, series::name(series), reach);
        let top = self.top + nth as f64 * height;
        let bottom = top + height - if nth + 1 < self.count { GAP } else { 0.0 };
        let limit = limit.filter(|&limit| limit <= LIMIT_REACH * peak);
        let most = if series == Series::HitRatio { 1.0 } else { peak.max(limit.unwrap_or(0.0)) };
        let plot = self.plot(top + TITLE_HEIGHT, bottom, if most > 0.0 { most } else { 1.0 });
        let spot = Spot::from(0.0, top + 9.0, self.width);
        picture.write(format!("title {name}"), "halo", Font::Bold, spot, &words.series_title(series));
        picture.line(format!("floor {name}"), "axis", plot.corner, (plot.right(), bottom));
        if let Some(limit) = limit {
            let (left, y) = plot.place((0.0, limit));
            picture.line(format!("limit {name}"), "ceiling", (left, y), (plot.right(), y));
        }
        Lane { series, plot, limit }
    }

    /// Round lengths of time from 0 up to `most_us`, far enough apart to be labelled.
    pub fn ticks_us(&self, most_us: i64) -> impl Iterator<Item = i64> {
        let least_ms = (self.to_us - self.from_us) as f64 / 1e3 * TICK_PITCH / self.width;
        let unit_ms = [86_400e3, 3600e3, 60e3].into_iter().find(|&unit| least_ms > unit / 2.0).unwrap_or(1.0);
        let step_us = (round_step(least_ms / unit_ms) * unit_ms * 1e3) as i64;
        (0..=most_us / step_us).map(move |nth| nth * step_us)
    }
}

impl Lane {
    /// Last of all, so that it takes only the room that the values have left.
    pub fn name_limit(&self, picture: &mut Picture, words: &Words) {
        let Some(limit) = self.limit else { return };
        let value = words.series_value(self.series, limit);
        let text = match self.series {
            Series::Origin => text!(words, "series.origin_limit", n = value),
            Series::Memory => text!(words, "series.memory_limit", n = value),
            _ => value.clone(),
        };
        let shorter = text!(words, "series.limit", n = value);
        let (y, width) = (self.plot.place((0.0, limit)).1, picture.width);
        let places = [-9.0, 10.0, 26.0].map(|down| [0.0, 1.0, 0.5, 0.38, 0.62].map(|share| (share * width, y + down)));
        let id = format!("limit label {}", series::name(self.series));
        picture.write_off_curves(&id, "halo muted", Font::Plain, &[&text, &shorter], |_| places.concat());
    }
}
