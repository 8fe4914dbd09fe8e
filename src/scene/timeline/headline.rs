//! Of all that the range on show holds, what most needs explaining.

use super::events::{Range, acts, is_change};
use crate::lab::duration::SECOND;
use crate::scene::Look;
use crate::scene::units::count;
use crate::scene::words::Sentence;
use crate::sim::Series;

/// From here up, a queue at the origin and a wait for the server are worth a sentence.
pub const STAMPEDE_QUEUE: f64 = 20.0;
const STALL_US: f64 = 5000.0;
const SPIKE: &str = "timeline.spike";

#[derive(Clone, Copy)]
pub struct Headline {
    key: &'static str,
    /// The series that its number is from.
    pub series: Series,
    value: f64,
    /// The bucket of the reader's last change, if the headline tells what came after it from what came before.
    pub split: Option<usize>,
}

fn headline(key: &'static str, series: Series, value: f64) -> Headline {
    Headline { key, series, value, split: None }
}

impl Headline {
    pub fn of(look: Look, range: &Range) -> Self {
        let (node, past) = (look.node, looking_back(look, range));
        let now = |series| node.mean(series, SECOND);
        let going_on = |key, series| headline(key, series, now(series));
        let was_trouble = past.is_some_and(|past| matches!(past.series, Series::Queue | Series::Worst));
        // A distant spike can wait until the trouble on show has been explained.
        let spike = range.spike.filter(|&(at_us, _)| at_us - node.now_us() < 5 * SECOND || !was_trouble);
        match (spike, past) {
            _ if now(Series::Refused) > 0.0 => going_on("timeline.refusing", Series::Refused),
            _ if now(Series::Queue) >= STAMPEDE_QUEUE => going_on("timeline.stampede", Series::Queue),
            _ if now(Series::OnExpiry) > 0.1 => going_on("timeline.stalling", Series::OnExpiry),
            _ if now(Series::Timeouts) > 0.0 => going_on("timeline.timing_out", Series::Timeouts),
            (Some((_, keys)), _) => headline(SPIKE, Series::Keys, keys as f64),
            _ if now(Series::Evicted) > 0.0 => going_on("timeline.evicting", Series::Evicted),
            (_, Some(past)) => past,
            _ if now(Series::Throughput) > 0.0 => going_on("timeline.steady", Series::Throughput),
            _ if node.now_us() == node.metrics().start_us() => headline("timeline.no_time", Series::Keys, 0.0),
            _ => headline("timeline.quiet", Series::Keys, node.server().key_count() as f64),
        }
    }

    pub fn is_about_spike(&self) -> bool {
        self.key == SPIKE
    }

    pub fn sentence(&self, look: Look, range: &Range) -> Sentence {
        let (words, series) = (look.words, self.series);
        let value = |value| words.series_value(series, value);
        let origin = range.track(Series::Origin);
        let is_refilled = || {
            let now = |series| look.node.mean(series, SECOND);
            let has_eased = now(Series::Throughput) > 0.0 && 2.0 * now(Series::Origin) < origin.peak();
            has_eased && self.split.is_none() && range.bursts.iter().any(|burst| burst.is_missed)
        };
        let key = match self.key {
            SPIKE if origin.peak() > 0.0 => "timeline.spike_in_cache",
            "timeline.was_stampede" if is_refilled() => "timeline.was_refilled",
            key => key,
        };
        sentence!(
            words,
            key,
            n = if self.key == "timeline.was_herd" { count(self.value as u64) } else { value(self.value) },
            series = words.series_title(series),
            before = value(self.split.map_or(0.0, |split| range.track(series).peak_in(0..split))),
            wait = words.span((range.outlook.fullest.0 - look.node.now_us()) / 1000),
        )
    }
}

/// What happened in the range. After a change that has had a second to work, what came since then counts first.
fn looking_back(look: Look, range: &Range) -> Option<Headline> {
    let (window, whole) = (range.window, worst_since(look, range, 0)?);
    let changes = acts(look.session, window).filter(|entry| entry.now_us <= window.to_us - SECOND && is_change(entry));
    let Some(split) = changes.last().map(|entry| window.bucket_at(entry.now_us)).filter(|&split| split > 0) else {
        return Some(whole);
    };
    let track = range.track(whole.series);
    let (before, after) = (track.peak_in(0..split), track.peak_in(split..window.buckets));
    let is_routine = |series| matches!(series, Series::Dead | Series::Expired);
    let is_news = |recent: &Headline| recent.series != whole.series && !is_routine(recent.series);
    let since = match worst_since(look, range, split) {
        Some(recent) if is_news(&recent) || (recent.key == whole.key && 2.0 * after >= before) => recent,
        _ if 2.0 * after < before && !(is_routine(whole.series) && after == 0.0) => {
            headline("timeline.eased", whole.series, after)
        }
        _ => return Some(whole),
    };
    Some(Headline { split: Some(split).filter(|_| after < before), ..since })
}

/// The worst that has happened from a bucket on.
fn worst_since(look: Look, range: &Range, first: usize) -> Option<Headline> {
    let peak = |series| range.track(series).peak_in(first..range.window.buckets);
    let reached = |key, series, least: f64| Some(headline(key, series, peak(series))).filter(|it| it.value >= least);
    let happened = |key, series| reached(key, series, f64::MIN_POSITIVE);
    let stall = || {
        // Slow answers from the origin, or a long round trip, are no stall.
        let latest = look.node.series(Series::Worst, &look.node.window(SECOND));
        let usual_us = latest.into_iter().rfind(|us| !us.is_nan()).unwrap_or(0.0);
        reached("timeline.was_stall", Series::Worst, STALL_US.max(3.0 * usual_us))
            .filter(|_| peak(Series::Origin) == 0.0)
    };
    let herd = || Some(headline("timeline.was_herd", Series::Origin, latest_herd(range, first)));
    let dead = if look.node.server().role.is_replica() { "timeline.was_hidden" } else { "timeline.was_dead" };
    reached("timeline.was_stampede", Series::Queue, STAMPEDE_QUEUE)
        .or_else(|| herd().filter(|herd| herd.value >= STAMPEDE_QUEUE))
        .or_else(stall)
        .or_else(|| happened("timeline.was_refusing", Series::Refused))
        .or_else(|| happened("timeline.was_evicting", Series::Evicted))
        .or_else(|| happened(dead, Series::Dead))
        .or_else(|| happened("timeline.was_expired", Series::Expired))
}

/// The queries of the latest burst at the origin, if it is over, began with an expiry, and far outnumbered the expiries.
fn latest_herd(range: &Range, first: usize) -> f64 {
    let (origin, expired) = (range.track(Series::Origin), range.track(Series::Expired));
    let (mut herd, mut queries, mut keys) = (0.0, 0.0, 0.0);
    for (&asked, &died) in origin.values.iter().zip(&expired.values).skip(first) {
        if asked > 0.0 {
            keys += if queries == 0.0 || keys > 0.0 { died } else { 0.0 };
            queries += asked;
        } else {
            herd = if keys > 0.0 && queries > 2.0 * keys { queries } else { herd };
            // The first miss may come a bucket after the expiry.
            (queries, keys) = (0.0, died);
        }
    }
    (herd * range.window.bucket_us as f64 / SECOND as f64).round()
}
