//! The series that can be charted against time: their names, their values over a range, and how those are written.

use crate::scene::curve::Runs;
use crate::scene::units::{brief, count, decimal};
use crate::scene::words::Words;
use crate::sim::{NodeView, Series, Window};
use std::ops::Range;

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

/// One series of one server, with a value for each bucket of a window. It is not a number where there was nothing to measure.
pub struct Track {
    pub series: Series,
    pub window: Window,
    pub values: Vec<f64>,
}

impl Track {
    pub fn new(node: NodeView, series: Series, window: Window) -> Self {
        Self { series, window, values: node.series(series, &window) }
    }

    /// The first of these buckets that has their highest value, or for a hit ratio, their lowest.
    pub fn extreme(&self, buckets: Range<usize>) -> Option<usize> {
        let sign = if self.series == Series::HitRatio { -1.0 } else { 1.0 };
        let measured = buckets.filter(|&bucket| !self.values[bucket].is_nan());
        measured.reduce(|best, next| if sign * self.values[next] > sign * self.values[best] { next } else { best })
    }

    /// The highest value in these buckets, or 0.
    pub fn peak_in(&self, buckets: Range<usize>) -> f64 {
        self.values[buckets].iter().fold(0.0, |peak, value| value.max(peak))
    }

    pub fn peak(&self) -> f64 {
        self.peak_in(0..self.values.len())
    }

    /// Of a series that is a rate: how many there were in these buckets.
    pub fn total(&self, buckets: Range<usize>) -> u64 {
        let seconds = |bucket| (self.window.edge_us(bucket + 1) - self.window.edge_us(bucket)) as f64 / 1e6;
        buckets.map(|bucket| self.values[bucket] * seconds(bucket)).sum::<f64>().round() as u64
    }

    /// A bucket's middle in microseconds, and its value.
    pub fn point(&self, bucket: usize) -> (f64, f64) {
        (self.window.edge_us(bucket).midpoint(self.window.edge_us(bucket + 1)) as f64, self.values[bucket])
    }

    pub fn runs(&self) -> Runs {
        let (mut runs, mut first) = (Vec::new(), 0);
        for values in self.values.split(|value| value.is_nan()) {
            let end = first + values.len();
            if let (Some(&opening), Some(&closing)) = (values.first(), values.last()) {
                let mut run = vec![(self.window.edge_us(first) as f64, opening)];
                run.extend((first..end).map(|bucket| self.point(bucket)));
                run.push((self.window.edge_us(end) as f64, closing));
                runs.push(run);
            }
            first = end + 1;
        }
        runs
    }
}

/// What holds a series back: `maxmemory`, the queries a second that the origin can answer, or 100%.
pub fn limit(node: NodeView, series: Series) -> Option<f64> {
    match series {
        Series::Memory => Some(node.server().config().maxmemory as f64).filter(|&bytes| bytes > 0.0),
        Series::Origin => node.world().origin_queries_per_second(),
        Series::HitRatio => Some(1.0),
        _ => None,
    }
}

impl Words {
    pub fn series_title(&self, series: Series) -> String {
        text!(self, &format!("series.{}", name(series)))
    }

    /// A value of a series, with its unit.
    pub fn series_value(&self, series: Series, value: f64) -> String {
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

    /// Such as `peak 480/s`, or for a hit ratio, `lowest 12%`.
    pub fn series_extreme(&self, series: Series, value: f64) -> String {
        let key = if series == Series::HitRatio { "series.lowest" } else { "series.peak" };
        text!(self, key, value = self.series_value(series, value))
    }
}
