//! What happened over the whole run, in bounded memory.
//!
//! A reading is taken as the clock reaches each tenth of a second, before the events of that instant. Level 0 keeps
//! the latest readings, level 1 every second one for twice as long, and so on, so that any stretch up to the present
//! can be drawn in about a hundred buckets. Counters are kept cumulative, which makes a wide bucket exact.

mod outlook;
mod read;

pub use outlook::{DEADLINE_BINS, Outlook};
pub use read::Window;

use super::traffic::Histogram;
use super::{NodeView, World};

pub const GRAIN_US: i64 = 100_000;
/// The readings that each level keeps.
const ROWS: i64 = 128;
const COLUMNS: usize = Series::Misses as usize + 1;
/// A long quiet stretch takes some dozens of readings for each doubling of its length, all alike.
const READINGS_PER_STEP: u64 = 32;

type Row = [u64; COLUMNS];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Series {
    // At the end of a bucket.
    Keys,
    Memory,
    Rss,
    // The highest reading in a bucket.
    Dead,
    Queue,
    // Of the requests answered in a bucket, in microseconds.
    Latency,
    Worst,
    /// From 0 to 1, by Redis's own hits and misses.
    HitRatio,
    // For each second.
    Expired,
    Evicted,
    Refused,
    Throughput,
    Timeouts,
    Origin,
    // Shares of the main thread's time. Work counts where it starts, so a share can be above 1.
    OnCommands,
    OnExpiry,
    OnEviction,
    OnUpkeep,
    /// Keys whose deadline passed, for each second, whether or not they have been deleted yet.
    Deaths,
    Misses,
}

#[derive(Clone, Debug, Default, PartialEq)]
struct Level {
    /// A ring of rows. The row for the start of the run is all zeros.
    rows: Vec<u64>,
    /// Dead keys and the origin's queue at their highest since the last row.
    peaks: [u64; 2],
    /// Traffic's latencies as of the last row, and how many there were.
    latency: Histogram,
    answered: u64,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Metrics {
    start_us: i64,
    /// How many tenths of a second have been read.
    grains: i64,
    levels: Vec<Level>,
}

impl Metrics {
    pub(super) fn new(start_us: i64) -> Self {
        Self { start_us, grains: 0, levels: Vec::new() }
    }

    /// For a server that joins now: the same past of traffic, and none of its own.
    pub fn for_newcomer(&self) -> Self {
        use Series::{Latency, Origin, Queue, Throughput, Timeouts, Worst};
        let (mut metrics, shared) = (self.clone(), [Queue, Latency, Worst, Throughput, Timeouts, Origin]);
        for level in &mut metrics.levels {
            level.peaks[0] = 0;
            for (at, value) in level.rows.iter_mut().enumerate() {
                *value *= u64::from(shared.iter().any(|&series| series as usize == at % COLUMNS));
            }
        }
        metrics
    }

    pub fn start_us(&self) -> i64 {
        self.start_us
    }

    /// How many numbers are kept.
    pub fn size(&self) -> usize {
        self.levels.len() * ROWS as usize * COLUMNS
    }
}

impl Level {
    fn raise_peaks(&self, row: &mut Row) {
        row[Series::Dead as usize] = row[Series::Dead as usize].max(self.peaks[0]);
        row[Series::Queue as usize] = row[Series::Queue as usize].max(self.peaks[1]);
    }
}

fn set_latencies(row: &mut Row, now: &Histogram, earlier: &Histogram) {
    let latency = now.since(earlier);
    (row[Series::Latency as usize], row[Series::Worst as usize]) = (latency.percentile_us(99), latency.max_us());
}

impl World {
    /// Call it before the clock moves to `until_us`, with nothing due on the way.
    pub(super) fn take_readings(&mut self, until_us: i64) {
        self.take_readings_coasting(until_us, false);
    }

    /// The same, but quiet ticks may be due on the way, and are run up to each reading.
    pub(super) fn take_readings_coasting(&mut self, until_us: i64, has_ticks: bool) {
        if until_us >= self.next_reading_us() {
            let start_us = self.nodes[0].metrics.start_us;
            for node in 0..self.nodes.len() {
                self.read_up_to(node, (until_us - start_us) / GRAIN_US, has_ticks);
            }
        }
    }

    pub(super) fn next_reading_us(&self) -> i64 {
        let Metrics { start_us, grains, .. } = self.nodes[0].metrics;
        start_us + (grains + 1) * GRAIN_US
    }

    fn read_up_to(&mut self, node: usize, last: i64, has_ticks: bool) {
        let (mut grain, mut readings) = (self.nodes[node].metrics.grains + 1, 0);
        while grain <= last {
            let at_us = self.nodes[node].metrics.start_us + grain * GRAIN_US;
            if has_ticks {
                self.servers[node].coast(at_us - 1);
            }
            let is_at_rest = self.servers[node].settle_memory(at_us);
            self.keep(node, grain, self.at(node).reading(at_us));
            // Readings that no level would still have by `last` are left out.
            let level = if is_at_rest { ((last - grain) / (ROWS / 2 + 1)).max(1).ilog2() } else { 0 };
            grain = ((grain >> level) + 1) << level;
            readings += 1;
        }
        self.nodes[node].metrics.grains = last;
        self.servers[node].count_work(readings / READINGS_PER_STEP);
    }

    /// Ends a bucket at every level that has a boundary here, and passes the peaks up to the first that has not.
    fn keep(&mut self, node: usize, grain: i64, mut row: Row) {
        let mut levels = std::mem::take(&mut self.nodes[node].metrics.levels);
        let answered = row[Series::Throughput as usize] + row[Series::Timeouts as usize];
        let highest = grain.trailing_zeros() as usize;
        while levels.len() < highest + 2 {
            levels.push(Level::default());
        }
        for (number, level) in levels.iter_mut().enumerate() {
            level.raise_peaks(&mut row);
            if number > highest {
                level.peaks = [row[Series::Dead as usize], row[Series::Queue as usize]];
                break;
            }
            level.peaks = [0; 2];
            (row[Series::Latency as usize], row[Series::Worst as usize]) = (0, 0);
            if level.answered != answered {
                set_latencies(&mut row, &self.totals().latency, &level.latency);
                (level.latency, level.answered) = (self.totals().latency.clone(), answered);
            }
            let at = ((grain >> number) % ROWS) as usize * COLUMNS;
            level.rows.resize(level.rows.len().max(at + COLUMNS), 0);
            level.rows[at..at + COLUMNS].copy_from_slice(&row);
        }
        self.nodes[node].metrics.levels = levels;
    }
}

impl NodeView<'_> {
    /// In the order of `Series`.
    fn reading(&self, at_us: i64) -> Row {
        let (server, totals) = (self.server(), self.world().totals());
        let (lifetime, dead) = (server.lifetime(), self.deadlines_before(at_us));
        [
            server.key_count(),
            server.used_memory(),
            server.rss_bytes(),
            dead,
            self.world().origin_queue(),
            0,
            0,
            lifetime.hits,
            lifetime.expired,
            lifetime.evicted,
            lifetime.refused,
            totals.latency.count().saturating_sub(totals.timeouts),
            totals.timeouts,
            totals.origin_queries,
            lifetime.busy_ns - lifetime.expiry_ns - lifetime.eviction_ns - lifetime.upkeep_ns,
            lifetime.expiry_ns,
            lifetime.eviction_ns,
            lifetime.upkeep_ns,
            lifetime.expired + dead,
            lifetime.misses,
        ]
    }
}
