//! Two small charts under More: the main thread's time, and the deadlines ahead.

use crate::scene::units::count;
use crate::sim::{DEADLINE_BINS, Outlook, Series, Window};
use crate::ui::Cx;
use crate::ui::controls::{div, element, group, span};
use crate::ui::figures::svg::{anchored_label, chart, line, rect, stairs};
use yew::prelude::*;

const STRIP_HEIGHT: f64 = 22.0;
const AXIS_HEIGHT: f64 = 28.0;
const DEADLINES_HEIGHT: f64 = 48.0;
/// From the bottom of the strip up, each with its class and its name.
pub const KINDS: [(Series, &str, &str); 4] = [
    (Series::OnCommands, "alive", "commands"),
    (Series::OnExpiry, "of-dead", "expiry"),
    (Series::OnEviction, "evicted", "eviction"),
    (Series::OnUpkeep, "permanent", "other"),
];

/// The main thread's time by kind, stacked. Work that outlasts its bucket spills into the next.
pub fn thread(cx: Cx, window: &Window) -> Html {
    let at = cx.session.pointer.unwrap_or(usize::MAX).min(window.buckets - 1);
    let across = |at_us: i64| (at_us - window.from_us) as f64 / (window.to_us - window.from_us).max(1) as f64;
    let (mut filled, mut layers, mut legend) = (vec![0.0; window.buckets], Vec::new(), Vec::new());
    legend.push(span("", text!(cx.words, "timeline.thread")));
    for (series, class, name) in KINDS {
        let (mut points, mut owed) = (vec![(0.0, STRIP_HEIGHT)], 0.0);
        for (bucket, &share) in cx.node().series(series, window).iter().enumerate() {
            let taken = (owed + share).min(1.0 - filled[bucket]);
            owed += share - taken;
            filled[bucket] += taken;
            points.push((across(window.edge_us(bucket)), STRIP_HEIGHT * (1.0 - filled[bucket])));
            if bucket == at {
                let text = text!(cx.words, &format!("thread.{name}"), share = cx.words.series_value(series, taken));
                legend.push(group("span", "muted", vec![element("i", class, Html::default()), text.into()]));
            }
        }
        points.push((1.0, STRIP_HEIGHT));
        layers.insert(0, stairs(class, STRIP_HEIGHT, &points));
    }
    layers.insert(0, rect("track", (0.0, 1.0), 0.0, STRIP_HEIGHT));
    div(
        "lane",
        [group("div", "thread-kinds", legend), chart("", STRIP_HEIGHT, text!(cx.words, "timeline.thread"), layers)],
    )
}

pub fn deadlines(cx: Cx, outlook: &Outlook) -> Html {
    let (words, mut shapes) = (cx.words, Vec::new());
    for (bin, &keys) in outlook.bins.iter().enumerate() {
        if keys > 0 {
            let height = (DEADLINES_HEIGHT * keys as f64 / outlook.fullest.1 as f64).max(2.0);
            let x = |edge: f64| (bin as f64 + edge) / DEADLINE_BINS as f64;
            shapes.push(rect("of-dead", (x(0.1), x(0.9)), DEADLINES_HEIGHT - height, height));
        }
    }
    let horizon = text!(words, "timeline.ahead", span = words.span(outlook.horizon_us / 1000));
    shapes.push(line("rule", (0.0, DEADLINES_HEIGHT + 6.0), (1.0, DEADLINES_HEIGHT + 6.0)));
    shapes.push(anchored_label("", "end", (1.0, DEADLINES_HEIGHT + 24.0), horizon));
    let key = match (outlook.fullest.1, outlook.later) {
        (0, 0) => "timeline.no_deadlines",
        (_, 0) => "timeline.tallest",
        _ => "timeline.tallest_and_later",
    };
    let note = text!(words, key, n = count(outlook.fullest.1), later = count(outlook.later));
    let title = span("", text!(words, "timeline.deadlines"));
    let wait = words.span((outlook.fullest.0 - cx.node().now_us()) / 1000);
    let told = if outlook.fullest.1 == 0 { String::new() } else { text!(words, "timeline.told_tallest", span = wait) };
    div("ahead", [div("row", [title, span("muted", note)]), chart("", DEADLINES_HEIGHT + AXIS_HEIGHT, told, shapes)])
}
