//! The drawing: a lane for each series, the main thread's strip, the marks, and the deadlines ahead.

use crate::lab::privacy::passwords;
use crate::scene::units::{self, count};
use crate::session::{Entry, Source};
use crate::sim::{DEADLINE_BINS, Outlook, Series, Window};
use crate::ui::controls::{div, element, group, span};
use crate::ui::figures::series::{self, Axes};
use crate::ui::figures::svg::{anchored_label, chart, dot, line, rect, stairs};
use crate::ui::transport::Scrubber;
use crate::ui::{Action, Cx};
use web_sys::{Element, HtmlInputElement};
use yew::prelude::*;

const LANE_HEIGHT: f64 = 52.0;
const STRIP_HEIGHT: f64 = 22.0;
const AXIS_HEIGHT: f64 = 28.0;
const DEADLINES_HEIGHT: f64 = 120.0;
/// From the bottom of the strip up, each with its class and its name.
pub const KINDS: [(Series, &str, &str); 4] = [
    (Series::OnCommands, "alive", "commands"),
    (Series::OnExpiry, "of-dead", "expiry"),
    (Series::OnEviction, "evicted", "eviction"),
    (Series::OnUpkeep, "permanent", "other"),
];

/// Whether a line of the console is something done to the world, rather than waiting or setting up.
pub fn is_act(entry: &Entry, start_us: i64) -> bool {
    let is_wait = entry.line.get(..11).is_some_and(|start| start.eq_ignore_ascii_case("LAB ADVANCE"));
    entry.is_line() && !is_wait && (entry.source != Source::Setup || entry.now_us > start_us)
}

pub fn draw(cx: Cx, shown: &[Series], window: &Window, outlook: &Outlook) -> Html {
    let (node, words) = (cx.node(), cx.words);
    let start_us = node.metrics().start_us();
    let at = cx.session.pointer.unwrap_or(usize::MAX).min(window.buckets - 1);
    let mut axes = Axes { from_us: window.from_us, to_us: window.to_us, top: 1.0, height: LANE_HEIGHT };
    let x = (axes.x(window.edge_us(at)) + axes.x(window.edge_us(at + 1))) / 2.0;
    let pointer = |height| cx.session.pointer.map_or_else(Html::default, |_| line("pointer", (x, 0.0), (x, height)));
    let mut readout = words.elapsed((window.edge_us(at + 1) - start_us) / 1000);
    let time = readout.clone();

    let mut lanes = Vec::new();
    for &series in shown {
        axes.top = series::top(series, series::peak(node, series, window.to_us - window.from_us));
        let (title, value) = (words.series_title(series), words.series_value(series, node.series(series, window)[at]));
        let shapes = vec![
            rect("track", (0.0, 1.0), 0.0, LANE_HEIGHT),
            series::draw(series::class(series), node, series, axes),
            pointer(LANE_HEIGHT),
        ];
        readout = text!(words, "timeline.readout", so_far = readout, title = title, value = value);
        let scale = span("muted", text!(words, "timeline.scale", top = words.series_value(series, axes.top)));
        let heading = div("row", [span("", say!(words, "timeline.lane", title = title, value = value)), scale]);
        let told = words.series_in_words(node, series, window.to_us - window.from_us);
        lanes.push(div("lane", [heading, chart("", LANE_HEIGHT, told, shapes)]));
    }
    lanes.push(strip(cx, window, axes, at, pointer(STRIP_HEIGHT)));

    let (mut axis, mut acts) = (vec![line("rule", (0.0, 6.0), (1.0, 6.0))], String::new());
    for (_, entry) in cx.session.page.log.entries() {
        if is_act(entry, start_us) && entry.now_us >= window.from_us {
            axis.push(dot("act", (axes.x(entry.now_us), 6.0), 4.0));
            // A mark is wider than a bucket.
            if cx.session.pointer.is_none() || window.bucket_at(entry.now_us).abs_diff(at) <= 1 {
                acts = text!(
                    words,
                    "timeline.act",
                    line = units::name(passwords::hide_in_script(&entry.line).as_bytes()).trim_matches('"')
                );
            }
        }
    }
    let ago = text!(words, "timeline.ago", span = words.span((window.to_us - window.from_us) / 1000));
    axis.push(anchored_label("", "start", (0.0, 24.0), ago.clone()));
    axis.push(anchored_label("strong", "end", (0.99, 24.0), text!(words, "timeline.now")));
    lanes.push(chart("", AXIS_HEIGHT, ago, axis));
    readout += &acts;

    let (last, store) = (window.buckets - 1, cx.store.clone());
    let oninput = Callback::from(move |event: InputEvent| {
        store.dispatch(Action::Point(Some(
            event.target_unchecked_into::<HtmlInputElement>().value_as_number() as usize
        )));
    });
    lanes.push(html!(<Scrubber stop={at} {last} label={text!(words, "timeline.pointer")} time={readout} {oninput} />));
    let (window, store) = (*window, cx.store.clone());
    let onmousemove = Callback::from(move |event: MouseEvent| {
        let width = event.target_unchecked_into::<Element>().client_width().max(1);
        let us = (window.to_us - window.from_us) / i64::from(width) * i64::from(event.offset_x());
        store.dispatch(Action::Point(Some(window.bucket_at(window.from_us + us))));
    });
    let onmouseout = cx.store.sender(Action::Point(None));
    let key = if cx.session.pointer.is_some() { "timeline.at" } else { "timeline.at_now" };
    let caption = div("row readout", [span("muted", text!(words, key, time = time)), span("muted", acts)]);
    let past = html!(<div class="lanes" {onmousemove} {onmouseout}>{group("div", "", lanes)}</div>);
    div("history", [past, deadlines(cx, outlook), caption])
}

/// The main thread's time by kind, stacked. Work that outlasts its bucket spills into the next.
fn strip(cx: Cx, window: &Window, axes: Axes, at: usize, pointer: Html) -> Html {
    let (mut filled, mut layers, mut legend) = (vec![0.0; window.buckets], Vec::new(), Vec::new());
    legend.push(span("", text!(cx.words, "timeline.thread")));
    for (series, class, name) in KINDS {
        let (mut points, mut owed) = (vec![(0.0, STRIP_HEIGHT)], 0.0);
        for (bucket, &share) in cx.node().series(series, window).iter().enumerate() {
            let taken = (owed + share).min(1.0 - filled[bucket]);
            owed += share - taken;
            filled[bucket] += taken;
            points.push((axes.x(window.edge_us(bucket)), STRIP_HEIGHT * (1.0 - filled[bucket])));
            if bucket == at {
                let text = text!(cx.words, &format!("thread.{name}"), share = cx.words.series_value(series, taken));
                legend.push(group("span", "muted", vec![element("i", class, Html::default()), text.into()]));
            }
        }
        points.push((1.0, STRIP_HEIGHT));
        layers.insert(0, stairs(class, STRIP_HEIGHT, &points));
    }
    layers.insert(0, rect("track", (0.0, 1.0), 0.0, STRIP_HEIGHT));
    layers.push(pointer);
    div(
        "lane",
        [group("div", "thread-kinds", legend), chart("", STRIP_HEIGHT, text!(cx.words, "timeline.thread"), layers)],
    )
}

fn deadlines(cx: Cx, outlook: &Outlook) -> Html {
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
    div("ahead", [title, span("muted", note), chart("", DEADLINES_HEIGHT + AXIS_HEIGHT, told, shapes)])
}
