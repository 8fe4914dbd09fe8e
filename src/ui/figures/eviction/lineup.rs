//! Every candidate as a bar, in the order an exact policy would take them. Redis never sees this order.

use super::merit;
use crate::engine::evict::Policy;
use crate::engine::observe::inspect::Lineup;
use crate::scene::eviction::by_ranking;
use crate::ui::Cx;
use crate::ui::controls::{div, span};
use crate::ui::figures::svg::{chart, rect};
use yew::prelude::*;

const MOST_BARS: usize = 100;
/// As a share of the chart.
const WIDEST_BAR: f64 = 0.06;
const SHORTEST: f64 = 8.0;
const HEIGHT: f64 = 60.0;

pub fn bars(cx: Cx, policy: Policy, lineup: &Lineup) -> Html {
    let (words, standings) = (cx.words, &lineup.standings);
    let (Some(worst), Some(best)) = (standings.first(), standings.last()) else {
        return div(
            "placeholder",
            [say!(words, if policy.is_volatile() { "eviction.no_volatile_keys" } else { "eviction.no_keys" })],
        );
    };
    let bars = standings.len().min(MOST_BARS);
    let half_width = (0.8 / bars as f64).min(WIDEST_BAR) / 2.0;
    let range = best.merit as f64 - worst.merit as f64;
    let bar = |bar: usize| {
        let standing = &standings[((bar + 1) * standings.len()).div_ceil(bars) - 1];
        let share = if range > 0.0 { (standing.merit as f64 - worst.merit as f64) / range } else { 0.5 };
        let (middle, height) = ((bar as f64 + 0.5) / bars as f64, SHORTEST + (HEIGHT - SHORTEST) * share);
        rect("pale", (middle - half_width, middle + half_width), HEIGHT - height, height)
    };
    let order = text!(
        words,
        by_ranking(
            policy,
            [
                "eviction.lru.order",
                "eviction.lfu.order",
                "eviction.ttl.order",
                "eviction.lru.order",
                "eviction.lrm.order"
            ]
        )
    );
    let end = |standing| span("muted", merit(cx, policy, standing));
    let caption = if lineup.is_sample() { text!(words, "eviction.order_sampled", order = order) } else { order };
    let chart = chart("", HEIGHT, String::new(), (0..bars).map(bar).collect());
    div("lineup", [chart, div("row", [end(worst), span("muted order", caption), end(best)])])
}
