//! Turning the kept readings into one value for each bucket.

use super::{COLUMNS, GRAIN_US, Metrics, ROWS, Row, Series, set_latencies};
use crate::sim::NodeView;

/// Equal buckets from some moment on. The last is stretched to the present, since a sliver would have a wild rate.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Window {
    level: usize,
    first: i64,
    pub buckets: usize,
    pub from_us: i64,
    pub bucket_us: i64,
    pub to_us: i64,
}

impl Window {
    /// Where a bucket starts, or with `buckets`, where the last one ends.
    pub fn edge_us(&self, bucket: usize) -> i64 {
        if bucket < self.buckets { self.from_us + bucket as i64 * self.bucket_us } else { self.to_us }
    }

    pub fn bucket_at(&self, at_us: i64) -> usize {
        ((at_us - self.from_us) / self.bucket_us).clamp(0, self.buckets as i64 - 1) as usize
    }
}

impl Metrics {
    fn row(&self, level: usize, index: i64) -> Row {
        let (mut row, at) = ([0; COLUMNS], (index % ROWS) as usize * COLUMNS);
        if index > 0 {
            row.copy_from_slice(&self.levels[level].rows[at..at + COLUMNS]);
        }
        row
    }
}

/// Not a number where there is nothing to measure, such as the hit ratio of no reads.
fn between(series: Series, before: &Row, after: &Row, us: i64) -> f64 {
    let rise = |series: Series| after[series as usize].saturating_sub(before[series as usize]) as f64;
    let (value, us) = (after[series as usize] as f64, us.max(GRAIN_US) as f64);
    match series {
        Series::Keys | Series::Memory | Series::Rss | Series::Dead | Series::Queue => value,
        Series::Latency | Series::Worst if value == 0.0 => f64::NAN,
        Series::Latency | Series::Worst => value,
        Series::HitRatio => rise(series) / (rise(series) + rise(Series::Misses)),
        Series::OnCommands | Series::OnExpiry | Series::OnEviction | Series::OnUpkeep => rise(series) / (us * 1e3),
        _ => rise(series) * 1e6 / us,
    }
}

impl NodeView<'_> {
    /// The finest buckets that reach back `span_us`, or to the start of the run.
    pub fn window(&self, span_us: i64) -> Window {
        let Metrics { start_us, grains, .. } = *self.metrics();
        let (mut first, mut last, mut level) = ((self.now_us() - start_us - span_us).max(0) / GRAIN_US, grains, 0);
        while last - first >= ROWS {
            (first, last, level) = (first / 2, last / 2, level + 1);
        }
        let (first, bucket_us) = (first.min(last - 1).max(0), GRAIN_US << level);
        let (buckets, from_us) = ((last - first).max(1) as usize, start_us + first * bucket_us);
        Window { level, first, buckets, from_us, bucket_us, to_us: self.now_us() }
    }

    /// One value for each bucket of a window of this world.
    pub fn series(&self, series: Series, window: &Window) -> Vec<f64> {
        let (mut values, mut before) = (Vec::new(), self.metrics().row(window.level, window.first));
        for bucket in 1..=window.buckets {
            let mut after = self.metrics().row(window.level, (window.first + bucket as i64).min(self.last_row(window)));
            if bucket == window.buckets {
                after = self.stretched(after, window);
            }
            values.push(between(series, &before, &after, window.edge_us(bucket) - window.edge_us(bucket - 1)));
            before = after;
        }
        values
    }

    /// A rate or a ratio over the last `span_us` as a whole.
    pub fn mean(&self, series: Series, span_us: i64) -> f64 {
        let window = self.window(span_us);
        let before = self.metrics().row(window.level, window.first);
        between(series, &before, &self.reading(window.to_us), window.to_us - window.from_us)
    }

    fn last_row(&self, window: &Window) -> i64 {
        self.metrics().grains >> window.level
    }

    /// A reading of the present, with the peaks of the `last` row and of all that came after it.
    fn stretched(&self, last: Row, window: &Window) -> Row {
        let (mut row, levels) = (self.reading(window.to_us), &self.metrics().levels);
        for level in levels.iter().take(window.level + 1) {
            level.raise_peaks(&mut row);
        }
        match levels.get(window.level) {
            Some(level) => set_latencies(&mut row, &self.world().totals().latency, &level.latency),
            None => set_latencies(&mut row, &self.world().totals().latency, &Default::default()),
        }
        for column in Series::Dead as usize..=Series::Worst as usize {
            row[column] = row[column].max(last[column]);
        }
        row
    }
}
