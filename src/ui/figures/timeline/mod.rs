//! The run against time: a few series on one axis, with the deadlines still to come at its end.

mod export;
mod lanes;
mod story;

use super::{Drawing, series};
use crate::lab::advance_line;
use crate::sim::{NodeView, Series};
use crate::ui::controls::{div, fold, group, span};
use crate::ui::{Action, Cx};
use yew::prelude::*;

pub const EXAMPLE: &str = "\
LAB ORIGIN LATENCY 20ms CAPACITY 10
LAB FILL 3000 PREFIX page: TTL 8s
LAB TRAFFIC web RATE 1000 KEYS 3000 PREFIX page: OP cache-aside TTL 30s
LAB TRAFFIC news RATE 50 PATTERN fresh PREFIX post: OP cache-aside TTL 1m
LAB ADVANCE 6s";

const SECOND_US: i64 = 1_000_000;
const WHOLE_RUN_US: i64 = i64::MAX / 2;
/// How far back the axis can be set to reach. The first choice follows the action.
const SPANS_US: [i64; 6] = [0, 10 * SECOND_US, 60 * SECOND_US, 600 * SECOND_US, 3600 * SECOND_US, WHOLE_RUN_US];
/// In the order of `World::health_flags`.
const FLAGS: [&str; 5] = ["flag.memory", "flag.hit_ratio", "flag.evictions", "flag.expiry", "flag.throughput"];

pub fn draw(cx: Cx) -> Drawing {
    let (node, words) = (cx.node(), cx.words);
    let span_us = if cx.session.span == 0 { eventful_span_us(node) } else { SPANS_US[cx.session.span] };
    let window = node.window(span_us);
    let outlook = node.outlook(((window.to_us - window.from_us) / 3).max(3 * SECOND_US));
    let mut shown = series::named(&cx.session.page.series);
    if shown.is_empty() {
        shown.extend_from_slice(&what_matters(node, span_us));
    }

    let (key, sentence) = story::sentence(cx, span_us, &outlook);
    let mut actions = vec![(text!(words, "timeline.wait"), Action::line(advance_line(5 * SECOND_US)))];
    if outlook.has_spike() {
        let wait = Action::line(advance_line((outlook.fullest.0 - node.now_us()) / 1000 * 1000 + 2 * SECOND_US));
        let (at, label) = if key == "timeline.spike" { (0, "timeline.let_expire") } else { (1, "timeline.next_spike") };
        actions.insert(at, (text!(words, label), wait));
    } else if node.server().key_count() == 0 && node.world().streams().is_empty() {
        actions.insert(0, (text!(words, "timeline.start"), Action::RunText(EXAMPLE.into())));
    }

    let mut spans = Vec::new();
    for (index, us) in SPANS_US.into_iter().enumerate() {
        let key = match us {
            0 => "timeline.span_auto",
            WHOLE_RUN_US => "timeline.span_all",
            _ => "timeline.span_last",
        };
        spans.push((text!(words, key, span = words.span(us / 1000)), Action::SetSpan(index)));
    }
    Drawing {
        sentence,
        body: div(
            "column",
            [
                flags(cx),
                lanes::draw(cx, &shown, &window, &outlook),
                div("folds", [cx.traffic_form(), picker(cx, &shown)]),
            ],
        ),
        actions,
        settings: vec![
            cx.select(span("", text!(words, "timeline.span")), cx.session.span, spans),
            export::link(cx, span_us),
        ],
        step: Some(Action::line(advance_line(window.bucket_us))),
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
        let closer_us = ((window.to_us - window.edge_us(first)) / 4 * 5).max(10 * SECOND_US);
        if first == window.buckets || closer_us * 2 > span_us.min(window.to_us - window.from_us) {
            return span_us;
        }
        span_us = closer_us;
    }
}

pub(super) fn what_matters(node: NodeView, span_us: i64) -> [Series; 3] {
    let happened = |series| node.mean(series, span_us) > 0.0;
    match () {
        _ if happened(Series::Refused) => [Series::Memory, Series::Refused, Series::Keys],
        _ if happened(Series::Evicted) && happened(Series::HitRatio) => {
            [Series::Memory, Series::Evicted, Series::HitRatio]
        }
        _ if happened(Series::Evicted) => [Series::Memory, Series::Evicted, Series::Keys],
        _ if happened(Series::Origin) => [Series::HitRatio, Series::Origin, Series::Latency],
        _ if happened(Series::Throughput) => [Series::Keys, Series::Expired, Series::Worst],
        _ => [Series::Keys, Series::Dead, Series::Expired],
    }
}

fn flags(cx: Cx) -> Html {
    let mut flags = vec![span("muted", text!(cx.words, "flag.title"))];
    for (index, is_raised) in cx.node().health_flags().into_iter().enumerate() {
        if is_raised {
            flags.push(span("flag", text!(cx.words, FLAGS[index])));
        }
    }
    if flags.len() == 1 {
        flags.push(span("muted", text!(cx.words, "flag.none")));
    }
    group("div", "flags", flags)
}

/// A switch for each series.
pub(super) fn picker(cx: Cx, shown: &[Series]) -> Html {
    let mut switches = Vec::new();
    for (series, name) in series::ALL {
        let (is_shown, mut names) = (shown.contains(&series), String::new());
        for &other in shown {
            if other != series {
                names += series::name(other);
                names.push(' ');
            }
        }
        names += if is_shown { "" } else { name };
        let toggle = Action::SetSeries(names.trim_ascii_end().into());
        switches.push(cx.switch(span("", cx.words.series_title(series)), is_shown, toggle));
    }
    fold("series-picker", text!(cx.words, "timeline.choose"), group("div", "controls settings", switches))
}
