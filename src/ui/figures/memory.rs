//! Under the vessel: the settings, used memory by part, by prefix and by TTL, and the last minute.

use super::series::{self, Axes};
use super::{More, svg};
use crate::scene::memory::{Gauge, other_offers};
use crate::scene::units::{self, decimal};
use crate::sim::Series;
use crate::ui::Cx;
use crate::ui::controls::{div, element, group, span};
use yew::prelude::*;

/// The class and the name of each of `Server::memory_parts`.
const PARTS: [(&str, &str); 9] = [
    ("permanent", "memory.startup"),
    ("alive", "memory.keys"),
    ("pale", "memory.expires"),
    ("ink", "memory.tables"),
    ("evicted", "memory.pending"),
    ("amber", "memory.replies"),
    ("amber", "memory.queues"),
    ("amber", "memory.backlog"),
    ("amber", "memory.scripts"),
];
/// The parts from this one on are outside the keys. Most runs have none, so they are listed only when they are there.
const FIRST_OUTSIDE: usize = 5;
const PREFIXES_LISTED: usize = 4;
const HISTORY_HEIGHT: f64 = 64.0;
const HISTORY_US: i64 = 60_000_000;

pub fn more(cx: Cx) -> More {
    let (server, words) = (cx.node().server(), cx.words);
    let (Gauge { used, rss, copied, .. }, usage) = (Gauge::of(server), server.usage());
    let row = |class, label, bytes, whole, is_sample| {
        cx.share_row(class, label, bytes, bytes as f64 / u64::max(whole, 1) as f64, is_sample)
    };
    let mut by_part = vec![element("b", "", text!(words, "memory.by_part").into())];
    for (index, ((class, key), bytes)) in PARTS.into_iter().zip(server.memory_parts()).enumerate() {
        if used > 0 && (index < FIRST_OUTSIDE || bytes > 0) {
            by_part.push(row(class, text!(words, key), bytes, used, false));
        }
    }
    let ratio = decimal((rss - copied) as f64 / used.max(1) as f64, 2);
    by_part.push(span("muted", text!(words, "memory.ratio", n = ratio)));

    let mut by_prefix = vec![element("b", "", text!(words, "memory.by_prefix").into())];
    let mut left = usage.prefix_bytes.clone();
    let seen = usage.by_ttl[0] + usage.by_ttl[1] + usage.by_ttl[2];
    let mut others = seen;
    for _ in 0..PREFIXES_LISTED.min(left.len()) {
        let mut at = 0;
        for index in 0..left.len() {
            at = if left[index] > left[at] { index } else { at };
        }
        let (name, bytes) = (units::name(&usage.prefixes[at]), std::mem::take(&mut left[at]));
        by_prefix.push(row("alive", name, bytes, usage.total, usage.is_sample));
        others = others.saturating_sub(bytes);
    }
    if left.len() > PREFIXES_LISTED {
        by_prefix.push(row("permanent", text!(words, "memory.others"), others, usage.total, usage.is_sample));
    }
    if seen < usage.total - usage.total / 20 {
        by_prefix.push(row("amber", text!(words, "memory.unsampled"), usage.total - seen, usage.total, true));
    }
    if usage.total == 0 {
        by_prefix.push(span("muted", text!(words, "memory.no_keys")));
    }
    let mut by_ttl = vec![element("b", "", text!(words, "memory.by_ttl").into())];
    let kinds = [("alive", "memory.with_ttl"), ("of-dead", "memory.dead"), ("permanent", "memory.without_ttl")];
    for (index, (class, key)) in kinds.into_iter().enumerate() {
        by_ttl.push(row(class, text!(words, key), usage.by_ttl[index], usage.total, usage.is_sample));
    }

    let shares = [
        group("div", "", by_part),
        group("div", "", by_prefix),
        div("column", [group("div", "", by_ttl), history(cx)]),
    ];
    More {
        settings: vec![cx.setting("maxmemory"), cx.setting("maxmemory-policy")],
        actions: other_offers(cx.look()),
        detail: div("usage column", [div("shares", shares), div("folds", [cx.traffic_form()])]),
    }
}

/// Used memory under RSS, over the last minute.
fn history(cx: Cx) -> Html {
    let shown = cx.node();
    let top = series::top(Series::Rss, series::peak(shown, Series::Rss, HISTORY_US));
    let axes = Axes { from_us: shown.window(HISTORY_US).from_us, to_us: shown.now_us(), top, height: HISTORY_HEIGHT };
    let told = |series| cx.words.series_in_words(shown, series, HISTORY_US);
    let title = told(Series::Rss) + ". " + &told(Series::Memory);
    let shapes = vec![
        svg::rect("track", (0.0, 1.0), 0.0, HISTORY_HEIGHT),
        series::draw("series", shown, Series::Rss, axes),
        series::draw("series of-alive", shown, Series::Memory, axes),
    ];
    div("", [span("muted", say!(cx.words, "memory.history")), svg::chart("", HISTORY_HEIGHT, title, shapes)])
}

impl Cx<'_> {
    fn share_row(self, class: &'static str, label: String, bytes: u64, share: f64, is_sample: bool) -> Html {
        let size = self.words.size(bytes);
        let size = if is_sample { text!(self.words, "memory.roughly", size = size) } else { size };
        let share = if bytes == 0 { 0.0 } else { share.max(0.01) };
        let shapes = vec![svg::rect("track", (0.0, 1.0), 0.0, 5.0), svg::rect(class, (0.0, share), 0.0, 5.0)];
        div("portion", [div("row", [span("", label), span("muted", size)]), svg::chart("", 5.0, String::new(), shapes)])
    }
}
