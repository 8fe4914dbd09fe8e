//! A plain chart of a series, for the detail under a figure.

use super::svg;
use crate::scene::chart::series::Track;
use crate::sim::{NodeView, Series};
use crate::ui::Words;
use crate::ui::controls::group;
use yew::prelude::*;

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

/// The highest value in the last `span_us`.
pub fn peak(shown: NodeView, series: Series, span_us: i64) -> f64 {
    Track::new(shown, series, shown.window(span_us)).peak()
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
    /// For a screen reader: a series' name, and its peak in the last `span_us`.
    pub(super) fn series_in_words(&self, shown: NodeView, series: Series, span_us: i64) -> String {
        self.series_title(series) + ": " + &self.series_extreme(series, peak(shown, series, span_us))
    }
}
