//! The series that can be charted against time, and how one is drawn.

use super::svg;
use crate::scene::units::{brief, count, decimal};
use crate::sim::{NodeView, Series};
use crate::ui::Words;
use crate::ui::controls::group;
use yew::prelude::*;

/// Each with its name in the `series` attribute.
pub const ALL: [(Series, &str); 14] = [
    (Series::Keys, "keys"),
    (Series::Memory, "memory"),
    (Series::Rss, "rss"),
    (Series::Dead, "dead"),
    (Series::Queue, "queue"),
    (Series::Latency, "latency"),
    (Series::Worst, "worst"),
    (Series::HitRatio, "hit-ratio"),
    (Series::Expired, "expired"),
    (Series::Evicted, "evicted"),
    (Series::Refused, "refused"),
    (Series::Throughput, "throughput"),
    (Series::Timeouts, "timeouts"),
    (Series::Origin, "origin"),
];

/// Two worlds drawn on the same axes can be compared by eye.
#[derive(Clone, Copy)]
pub struct Axes {
    pub from_us: i64,
    pub to_us: i64,
    /// The value at the top. The bottom is 0.
    pub top: f64,
    pub height: f64,
}

impl Axes {
    /// As a share of the width.
    pub fn x(&self, at_us: i64) -> f64 {
        if self.to_us > self.from_us { (at_us - self.from_us) as f64 / (self.to_us - self.from_us) as f64 } else { 1.0 }
    }

    pub fn y(&self, value: f64) -> f64 {
        self.height * (1.0 - (value / self.top).min(1.0))
    }
}

pub fn name(series: Series) -> &'static str {
    ALL.get(series as usize).map_or("", |(_, name)| name)
}

/// The series that a list of names asks for, in its order. Unknown names are passed over.
pub fn named(names: &str) -> Vec<Series> {
    let mut chosen = Vec::new();
    for word in names.split([' ', ',', '+', '\n', '\t']) {
        for (series, name) in ALL {
            if word.eq_ignore_ascii_case(name) && !chosen.contains(&series) {
                chosen.push(series);
            }
        }
    }
    chosen
}

/// The highest value in the last `span_us`.
pub fn peak(shown: NodeView, series: Series, span_us: i64) -> f64 {
    let mut peak = 0.0;
    for value in shown.series(series, &shown.window(span_us)) {
        peak = value.max(peak);
    }
    peak
}

/// A round number to put at the top of an axis that must reach `peak`.
pub fn top(series: Series, peak: f64) -> f64 {
    // A level line at the very top would look like a border.
    let (peak, mut unit) = (peak * 1.05, 1.0);
    while unit * 10.0 < peak {
        unit *= 10.0;
    }
    if series == Series::HitRatio { 1.0 } else { (peak / unit).ceil().max(1.0) * unit }
}

/// The class that gives a series its usual colour.
pub fn class(series: Series) -> &'static str {
    match series {
        Series::Dead | Series::Expired => "series of-dead",
        Series::Evicted => "series of-evicted",
        Series::Keys | Series::Memory | Series::HitRatio | Series::Throughput => "series of-alive",
        _ => "series",
    }
}

/// One series of a world, as a shape for an `svg::chart`. It has gaps where there was nothing to measure.
pub fn draw(class: &'static str, shown: NodeView, series: Series, axes: Axes) -> Html {
    let window = shown.window(shown.now_us() - axes.from_us);
    let (mut shapes, mut points) = (Vec::new(), Vec::new());
    let mut values = shown.series(series, &window);
    values.push(f64::NAN);
    for (bucket, &value) in values.iter().enumerate() {
        let x = if bucket == 0 { 0.0 } else { axes.x(window.edge_us(bucket)) };
        if !value.is_nan() {
            points.push((x, axes.y(value)));
        } else if let Some(&(left, y)) = points.last() {
            points.push((x.max(left), y));
            shapes.push(svg::stairs("", axes.height, &points));
            points.insert(0, (points[0].0, axes.height));
            points.push((x.max(left), axes.height));
            shapes.push(svg::stairs("area", axes.height, &points));
            points.clear();
        }
    }
    group("g", class, shapes)
}

impl Words {
    pub(super) fn series_title(&self, series: Series) -> String {
        text!(self, &format!("series.{}", name(series)))
    }

    /// For a screen reader: a series' name, and its peak in the last `span_us`.
    pub(super) fn series_in_words(&self, shown: NodeView, series: Series, span_us: i64) -> String {
        let value = self.series_value(series, peak(shown, series, span_us));
        self.series_title(series) + ": " + &text!(self, "compare.peak", value = value)
    }

    /// A value of a series, with its unit.
    pub(super) fn series_value(&self, series: Series, value: f64) -> String {
        let number = if value < 100.0 { brief(value) } else { count(value.round() as u64) };
        match series {
            _ if value.is_nan() => text!(self, "series.no_value"),
            Series::Keys | Series::Dead | Series::Queue => number,
            Series::Memory | Series::Rss => self.size(value as u64),
            Series::Latency | Series::Worst if value < 1e3 => text!(self, "series.us", n = number),
            Series::Latency | Series::Worst if value < 1e6 => text!(self, "unit.ms", n = brief(value / 1e3)),
            Series::Latency | Series::Worst => text!(self, "unit.s", n = brief(value / 1e6)),
            Series::HitRatio | Series::OnCommands | Series::OnExpiry | Series::OnEviction | Series::OnUpkeep => {
                decimal(value * 100.0, u32::from((0.0005..0.9995).contains(&value))) + "%"
            }
            _ => text!(self, "series.per_second", n = number),
        }
    }
}
