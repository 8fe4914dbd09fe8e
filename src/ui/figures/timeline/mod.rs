//! Under More in the timeline: the range, the series, traffic, warnings and the main thread's time.

mod export;
mod strips;

use super::More;
use crate::lab::advance_line;
use crate::scene::chart::series;
use crate::scene::timeline::{Range, SPANS_US, WHOLE_RUN_US, shown};
use crate::sim::Series;
use crate::ui::controls::{div, fold, group, span};
use crate::ui::{Action, Cx};
use yew::prelude::*;

/// In the order of `World::health_flags`.
const FLAGS: [&str; 5] = ["flag.memory", "flag.hit_ratio", "flag.evictions", "flag.expiry", "flag.throughput"];

pub(super) fn more(cx: Cx) -> More {
    let (words, Range { window, outlook, .. }) = (cx.words, Range::of(cx.look()));
    let choice = |(index, us)| {
        let key = match us {
            0 => "timeline.span_auto",
            WHOLE_RUN_US => "timeline.span_all",
            _ => "timeline.span_last",
        };
        (text!(words, key, span = words.span(us / 1000)), Action::SetSpan(index))
    };
    let spans = SPANS_US.into_iter().enumerate().map(choice).collect();
    let step = text!(words, "figure.wait", span = words.span(window.bucket_us / 1000));
    More {
        settings: vec![
            cx.select(span("", text!(words, "timeline.span")), cx.session.span, spans),
            export::link(cx, window),
            div("folds", [picker(cx, &shown(cx.look())), cx.traffic_form()]),
        ],
        actions: vec![(step, Action::line(advance_line(window.bucket_us)))],
        detail: div("column", [flags(cx), strips::thread(cx, &window), strips::deadlines(cx, &outlook)]),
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
