//! The sentence: of all that the charts show, what most needs explaining.

use super::SECOND_US;
use crate::scene::units::count;
use crate::sim::{NodeView, Outlook, Series};
use crate::ui::Cx;
use crate::ui::figures::series;
use yew::prelude::*;

/// From here up, a queue at the origin and a wait for the server are worth a sentence.
const STAMPEDE_QUEUE: f64 = 20.0;
const STALL_US: f64 = 5000.0;

/// With the key of its text.
pub fn sentence(cx: Cx, span_us: i64, outlook: &Outlook) -> (&'static str, Html) {
    let (shown, words) = (cx.node(), cx.words);
    let (now, peak) = (|series| shown.mean(series, SECOND_US), |series| series::peak(shown, series, span_us));
    let (queue, worst_us) = (peak(Series::Queue), peak(Series::Worst));
    // Slow answers from the origin, or a long round trip, are no stall.
    let mut latest_us = 0.0;
    for us in shown.series(Series::Worst, &shown.window(SECOND_US)) {
        latest_us = if us.is_nan() { latest_us } else { us };
    }
    let stalled = worst_us > STALL_US.max(3.0 * latest_us) && peak(Series::Origin) == 0.0;
    let herd = latest_herd(shown, span_us);
    // A distant spike can wait until the trouble on show has been explained.
    let is_spike_next = outlook.fullest.0 - shown.now_us() < 5 * SECOND_US || (queue < STAMPEDE_QUEUE && !stalled);
    let (key, series, value) = match () {
        _ if now(Series::Refused) > 0.0 => ("timeline.refusing", Series::Refused, now(Series::Refused)),
        _ if now(Series::Queue) >= STAMPEDE_QUEUE => ("timeline.stampede", Series::Queue, now(Series::Queue)),
        _ if now(Series::OnExpiry) > 0.1 => ("timeline.stalling", Series::OnExpiry, now(Series::OnExpiry)),
        _ if now(Series::Timeouts) > 0.0 => ("timeline.timing_out", Series::Timeouts, now(Series::Timeouts)),
        _ if outlook.has_spike() && is_spike_next => ("timeline.spike", Series::Keys, outlook.fullest.1 as f64),
        _ if now(Series::Evicted) > 0.0 => ("timeline.evicting", Series::Evicted, now(Series::Evicted)),
        _ if queue >= STAMPEDE_QUEUE => ("timeline.was_stampede", Series::Queue, queue),
        _ if herd >= STAMPEDE_QUEUE => ("timeline.was_herd", Series::Queue, herd),
        _ if stalled => ("timeline.was_stall", Series::Worst, worst_us),
        _ if peak(Series::Dead) > 0.0 && shown.server().role.is_replica() => {
            ("timeline.was_hidden", Series::Dead, peak(Series::Dead))
        }
        _ if peak(Series::Dead) > 0.0 => ("timeline.was_dead", Series::Dead, peak(Series::Dead)),
        _ if peak(Series::Expired) > 0.0 => ("timeline.was_expired", Series::Expired, peak(Series::Expired)),
        _ if now(Series::Throughput) > 0.0 => ("timeline.steady", Series::Throughput, now(Series::Throughput)),
        _ if shown.now_us() == shown.metrics().start_us() => ("timeline.no_time", Series::Keys, 0.0),
        _ => ("timeline.quiet", Series::Keys, 0.0),
    };
    let wait = words.span((outlook.fullest.0 - shown.now_us()) / 1000);
    let keys = count(shown.server().key_count());
    (key, say!(words, key, n = words.series_value(series, value), wait = wait, keys = keys))
}

/// The queries of the latest burst at the origin, if it is over, began with an expiry, and far outnumbered the expiries.
fn latest_herd(shown: NodeView, span_us: i64) -> f64 {
    let window = shown.window(span_us);
    let (origin, expired) = (shown.series(Series::Origin, &window), shown.series(Series::Expired, &window));
    let (mut herd, mut queries, mut keys) = (0.0, 0.0, 0.0);
    for (&asked, &died) in origin.iter().zip(&expired) {
        if asked > 0.0 {
            keys += if queries == 0.0 || keys > 0.0 { died } else { 0.0 };
            (herd, queries) = (0.0, queries + asked);
        } else {
            herd = if keys > 0.0 && queries > 2.0 * keys { queries } else { herd };
            // The first miss may come a bucket after the expiry.
            (queries, keys) = (0.0, died);
        }
    }
    (herd * window.bucket_us as f64 / SECOND_US as f64).round()
}
