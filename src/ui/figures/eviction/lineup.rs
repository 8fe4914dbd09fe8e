//! Every candidate as a bar, in the order an exact policy would take them. Redis never sees this order.

use super::{by_ranking, merit};
use crate::engine::evict::Policy;
use crate::engine::observe::inspect::Standing;
use crate::engine::observe::trace::VictimTrace;
use crate::ui::Cx;
use crate::ui::controls::{div, span};
use crate::ui::figures::svg::{anchored_label, chart, rect};
use crate::ui::units::name;
use yew::prelude::*;

const MOST_BARS: usize = 100;
/// As a share of the chart.
const WIDEST_BAR: f64 = 0.06;
/// Room above the bars for the victim's label.
const TOP: f64 = 18.0;
const SHORTEST: f64 = 8.0;
const HEIGHT: f64 = 78.0;

pub fn bars(cx: Cx, policy: Policy, standings: &[Standing], is_sample: bool, victim: Option<&VictimTrace>) -> Html {
    let words = cx.words;
    let (Some(worst), Some(best)) = (standings.first(), standings.last()) else {
        return div(
            "placeholder",
            [say!(words, if policy.is_volatile() { "eviction.no_volatile_keys" } else { "eviction.no_keys" })],
        );
    };
    let bars = standings.len().min(MOST_BARS);
    let bar_of = |standing: &Standing| {
        (standings.partition_point(|other| other < standing) * bars / standings.len()).min(bars - 1)
    };
    let sampled: Vec<usize> =
        victim.iter().flat_map(|victim| &victim.search.samples).map(|sample| bar_of(&sample.standing)).collect();
    let victim_bar = victim.map(|victim| bar_of(&victim.standing));

    let middle = |bar: usize| (bar as f64 + 0.5) / bars as f64;
    let half_width = (0.8 / bars as f64).min(WIDEST_BAR) / 2.0;
    let range = best.merit as f64 - worst.merit as f64;
    let bar = |bar: usize| {
        let standing = &standings[((bar + 1) * standings.len()).div_ceil(bars) - 1];
        let share = if range > 0.0 { (standing.merit as f64 - worst.merit as f64) / range } else { 0.5 };
        let height = SHORTEST + (HEIGHT - TOP - SHORTEST) * share;
        let class = match (victim_bar == Some(bar), sampled.contains(&bar)) {
            (true, true) => "evicted sampled",
            (true, false) => "evicted",
            (false, true) => "amber sampled",
            (false, false) => "pale",
        };
        rect(class, (middle(bar) - half_width, middle(bar) + half_width), HEIGHT - height, height)
    };
    let mut shapes: Vec<Html> = (0..bars).map(bar).collect();
    shapes.extend(victim_bar.map(|bar| {
        let (x, text) = (middle(bar), text!(words, "eviction.victim"));
        let (anchor, beside) = if x < 0.5 { ("start", x + 0.025) } else { ("end", x - 0.025) };
        let arrow = anchored_label("evicted", "middle", (x, 13.0), "▼".to_owned());
        [arrow, anchored_label("evicted", anchor, (beside, 13.0), text)].into_iter().collect()
    }));
    let order = text!(words, &by_ranking(policy, "order"));
    let end = |standing| span("muted", merit(cx, policy, standing));
    let caption = if is_sample { text!(words, "eviction.order_sampled", order = order) } else { order.clone() };
    let mut told = order;
    for sample in victim.map_or(&[][..], |victim| &victim.search.samples) {
        told += &text!(
            words,
            "eviction.told_sample",
            key = name(&sample.name),
            merit = merit(cx, policy, &sample.standing)
        );
    }
    div("lineup", [chart("", HEIGHT, told, shapes), div("row", [end(worst), span("muted order", caption), end(best)])])
}
