//! The stretch of time on show, and what stands out in it: keys that expire together, and the reader's own lines.

use crate::engine::commands::{self, flag::WRITE};
use crate::lab::cli;
use crate::lab::duration::SECOND;
use crate::scene::Look;
use crate::scene::chart::series::Track;
use crate::session::{Entry, Session, Source};
use crate::sim::{NodeView, Outlook, Series, Window};

pub const WHOLE_RUN_US: i64 = i64::MAX / 2;
/// How far back the axis can be set to reach. The first choice follows the action.
pub const SPANS_US: [i64; 6] = [0, 10 * SECOND, 60 * SECOND, 600 * SECOND, 3600 * SECOND, WHOLE_RUN_US];

/// A burst has this many keys, or causes this many misses.
const BURST_KEYS: u64 = 20;
/// Its keys die this many times as fast as is usual in the range.
const BURST_RATE: f64 = 5.0;
const BURSTS_MARKED: usize = 3;
/// What happens within this many buckets of an event is shown with it.
pub(super) const BUCKETS_AFTER: usize = 2;

pub struct Range<'a> {
    node: NodeView<'a>,
    pub window: Window,
    pub outlook: Outlook,
    /// When many keys will next expire together, and how many.
    pub(super) spike: Option<(i64, u64)>,
    /// The largest few, earliest first.
    pub(super) bursts: Vec<Burst>,
}

/// Buckets in a row in which many keys expired.
pub(super) struct Burst {
    pub first: usize,
    pub last: usize,
    pub keys: u64,
    /// Whether queries to the origin jumped with it.
    pub is_missed: bool,
}

impl<'a> Range<'a> {
    pub fn of(look: Look<'a>) -> Self {
        let (node, chosen) = (look.node, SPANS_US.get(look.session.span).copied().filter(|&us| us > 0));
        let window = node.window(chosen.unwrap_or_else(|| eventful_span_us(node)));
        let outlook = node.outlook(((window.to_us - window.from_us) / 3).max(3 * SECOND));
        let bursts = bursts(&Track::new(node, Series::Deaths, window), &Track::new(node, Series::Origin, window));
        Self { node, window, spike: spike(node, &outlook), outlook, bursts }
    }

    pub fn track(&self, series: Series) -> Track {
        Track::new(self.node, series, self.window)
    }
}

/// Leaves out a quiet start, so that a mass expiry after an idle hour is not one thin line.
fn eventful_span_us(node: NodeView) -> i64 {
    let mut span_us = WHOLE_RUN_US;
    loop {
        let window = node.window(span_us);
        let mut first = window.buckets;
        for series in [Series::Dead, Series::Expired, Series::Evicted, Series::OnCommands] {
            // The first bucket of the run holds its set-up.
            let values = node.series(series, &window);
            let mut bucket = usize::from(window.from_us == node.metrics().start_us());
            while bucket < first && values[bucket] == 0.0 {
                bucket += 1;
            }
            first = first.min(bucket);
        }
        let closer_us = ((window.to_us - window.edge_us(first)) / 4 * 5).max(10 * SECOND);
        if first == window.buckets || closer_us * 2 > span_us.min(window.to_us - window.from_us) {
            return span_us;
        }
        span_us = closer_us;
    }
}

/// The start of a long slope, cut off by the horizon, is no spike.
fn spike(node: NodeView, outlook: &Outlook) -> Option<(i64, u64)> {
    let ((at_us, keys), reach_us) = (outlook.fullest, outlook.horizon_us / 6);
    let soon_after = node.deadlines_before(at_us + reach_us) - node.deadlines_before(at_us);
    (outlook.has_spike() && soon_after <= 2 * keys).then_some(outlook.fullest)
}

fn bursts(deaths: &Track, origin: &Track) -> Vec<Burst> {
    let (window, rates) = (deaths.window, &deaths.values);
    let mut sorted = rates.clone();
    sorted.sort_by(f64::total_cmp);
    let (usual, mean) = (sorted[sorted.len() / 2], rates.iter().sum::<f64>() / rates.len() as f64);
    let (mut bursts, mut first) = (Vec::new(), 0);
    for busy in rates.split(|&rate| rate <= BURST_RATE * usual) {
        let end = first + busy.len();
        let (keys, after) = (deaths.total(first..end), first..(end + BUCKETS_AFTER).min(window.buckets));
        let is_brief = busy.len() <= window.buckets / 10 && deaths.peak_in(first..end) >= BURST_RATE * mean;
        if keys > 0 && is_brief {
            let has_jumped = origin.peak_in(after.clone()) > 2.0 * origin.values[first.saturating_sub(1)];
            let is_missed = has_jumped && origin.total(after) >= BURST_KEYS;
            bursts.extend((keys >= BURST_KEYS || is_missed).then_some(Burst { first, last: end - 1, keys, is_missed }));
        }
        first = end + 1;
    }
    while bursts.len() > BURSTS_MARKED {
        bursts.remove((0..bursts.len()).min_by_key(|&nth| bursts[nth].keys).unwrap_or(0));
    }
    bursts
}

/// The console's lines in a window that did something, rather than wait or set the run up.
pub fn acts(session: &Session, window: Window) -> impl Iterator<Item = &Entry> {
    let start_us = session.world().here().metrics().start_us();
    session.page.log.lines().filter(move |entry| {
        let is_wait = entry.line.get(..11).is_some_and(|start| start.eq_ignore_ascii_case("LAB ADVANCE"));
        !is_wait && entry.now_us >= window.from_us && (entry.source != Source::Setup || entry.now_us > start_us)
    })
}

/// Whether a line changed the keys, the settings or the load, and so may have mended something.
pub(super) fn is_change(entry: &Entry) -> bool {
    let words = cli::split(entry.line.as_bytes()).unwrap_or_default();
    let is_steering = |name| words.get(1).is_some_and(|word| word.is(name));
    let has_failed = entry.replies.iter().any(|reply| reply.is_error);
    !has_failed
        && match entry.is_lab {
            true => ["traffic", "fill", "origin", "each", "fit", "expiry"].into_iter().any(is_steering),
            false => commands::identify(&words).is_ok_and(|it| it.has(WRITE) || it.title() == "CONFIG SET"),
        }
}
