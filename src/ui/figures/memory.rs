//! Where the memory goes, against `maxmemory` and against what the operating system sees.

use super::series::{self, Axes};
use super::table::glyph;
use super::{Drawing, svg};
use crate::engine::evict::Squeeze;
use crate::engine::keyspace::memory::Outside;
use crate::engine::keyspace::memory::rss::PROCESS_BYTES;
use crate::lab::advance_line;
use crate::scene::units::{self, decimal};
use crate::sim::Series;
use crate::ui::controls::{div, element, group, span};
use crate::ui::{Action, Cx};
use yew::prelude::*;

pub const EXAMPLE: &str = "\
CONFIG SET maxmemory 15m
LAB FILL 1200 PREFIX user: SIZE 600
LAB FILL 1800 PREFIX cart: SIZE 600 TTL 20s JITTER 50%
LAB FILL 7000 PREFIX page: SIZE 1200 TTL 10s JITTER 50%
LAB ADVANCE 9s";

/// The class and the name of each of `Server::memory_parts`.
const PARTS: [(&str, &str); 8] = [
    ("permanent", "memory.startup"),
    ("alive", "memory.keys"),
    ("pale", "memory.expires"),
    ("ink", "memory.tables"),
    ("evicted", "memory.pending"),
    ("amber", "memory.replies"),
    ("amber", "memory.queues"),
    ("amber", "memory.backlog"),
];
/// The parts from this one on are outside the keys. Most runs have none, so they are listed only when they are there.
const FIRST_OUTSIDE: usize = 5;
const PREFIXES_LISTED: usize = 4;
const BAR_HEIGHT: f64 = 20.0;
const HISTORY_HEIGHT: f64 = 64.0;
const HISTORY_US: i64 = 60_000_000;

pub fn draw(cx: Cx) -> Drawing {
    let (shown, words) = (cx.node(), cx.words);
    let (server, usage) = (shown.server(), shown.server().usage());
    let is_up = u64::from(!server.role.own.is_down);
    let (used, rss, limit) = (server.used_memory() * is_up, server.rss_bytes(), server.config().maxmemory);
    let (parts, returning) = (server.memory_parts().map(|bytes| bytes * is_up), server.returning_bytes());
    let (copied, container, process) = (server.copied_bytes(), server.disk.container_bytes, PROCESS_BYTES * is_up);
    let holes = rss.saturating_sub(process + used + returning + copied);

    let share = |bytes: u64| bytes as f64 / rss.max(limit).max(container).max(1) as f64;
    let row = |class, label, bytes, whole, is_sample| {
        cx.share_row(class, label, bytes, bytes as f64 / u64::max(whole, 1) as f64, is_sample)
    };
    let (mut used_bar, mut so_far) = (vec![svg::rect("track", (0.0, 1.0), 0.0, BAR_HEIGHT)], 0);
    let mut rss_bar = used_bar.clone();
    let mut by_part = vec![element("b", "", text!(words, "memory.by_part").into())];
    for (index, (class, key)) in PARTS.into_iter().enumerate() {
        if index >= FIRST_OUTSIDE && parts[index] == 0 {
            continue;
        }
        used_bar.push(svg::rect(class, (share(so_far), share(so_far + parts[index])), 0.0, BAR_HEIGHT));
        so_far += parts[index];
        by_part.push(row(class, text!(words, key), parts[index], used, false));
    }
    so_far = 0;
    let mut legend = Vec::new();
    for (class, key, bytes) in [
        ("in-use", "memory.in_use", used),
        ("holes", "memory.holes", holes),
        ("returning", "memory.returning", returning),
        ("process", "memory.process", process),
        ("copied", "memory.copied", copied),
    ] {
        rss_bar.push(svg::rect(class, (share(so_far), share(so_far + bytes)), 0.0, BAR_HEIGHT));
        so_far += bytes;
        if bytes > 0 {
            let label = text!(words, key) + " " + &words.size(bytes);
            legend.push(group("span", "", vec![glyph("glyph ".to_owned() + class), label.into()]));
        }
    }
    let with_limit = |mut bar: Vec<Html>, height, key, bytes: u64| {
        let mut label = String::new();
        if bytes > 0 {
            label = text!(words, key, size = words.size(bytes));
            bar.push(svg::line("mark", (share(bytes), -4.0), (share(bytes), BAR_HEIGHT + 4.0)));
            bar.push(svg::label("strong", (share(bytes), BAR_HEIGHT + 17.0), label.clone()));
        }
        svg::chart("", height, label, bar)
    };
    let used_bar = with_limit(used_bar, BAR_HEIGHT + 20.0, "memory.limit", limit);
    let rss_height = BAR_HEIGHT + if container > 0 { 20.0 } else { 0.0 };
    let rss_bar = with_limit(rss_bar, rss_height, "memory.container", container);

    let mut by_prefix = vec![element("b", "", text!(words, "memory.by_prefix").into())];
    let (mut left, mut largest) = (usage.prefix_bytes.clone(), (String::new(), 0));
    let seen = usage.by_ttl[0] + usage.by_ttl[1] + usage.by_ttl[2];
    let mut others = seen;
    for _ in 0..PREFIXES_LISTED.min(left.len()) {
        let mut at = 0;
        for index in 0..left.len() {
            at = if left[index] > left[at] { index } else { at };
        }
        let (name, bytes) = (units::name(&usage.prefixes[at]), std::mem::take(&mut left[at]));
        by_prefix.push(row("alive", name.clone(), bytes, usage.total, usage.is_sample));
        others = others.saturating_sub(bytes);
        if bytes > largest.1 {
            largest = (name, bytes);
        }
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

    let key = match () {
        _ if copied > 0 => "memory.say_copied",
        _ if server.disk.child.is_some() => "memory.say_child",
        _ if parts[4] > 0 => "memory.say_pending",
        _ if returning * 10 > used && returning > holes => "memory.say_returning",
        _ if holes * 10 > used => "memory.say_holes",
        _ if usage.total == 0 => "memory.say_empty",
        _ if usage.is_sample => "memory.say_about",
        _ => "memory.say_largest",
    };
    let (used_text, rss_text) = (words.size(used), words.size(rss));
    let size = words.size(if copied > 0 { copied } else { largest.1 });
    let outside = outside_sentence(cx, &parts[FIRST_OUTSIDE..], used).filter(|_| server.disk.child.is_none());
    let is_empty = key == "memory.say_empty" && outside.is_none();
    let sentence =
        outside.unwrap_or_else(|| say!(words, key, used = used_text, rss = rss_text, prefix = largest.0, size = size));

    let ratio = decimal((rss - copied) as f64 / used.max(1) as f64, 2);
    let bar = |title: Html, note: String, chart| div("", [div("row", [span("", title), span("muted", note)]), chart]);
    let unlimited = if limit == 0 { text!(words, "memory.no_limit") } else { String::new() };
    let body = div(
        "usage column",
        [
            bar(say!(words, "memory.used", size = used_text), unlimited, used_bar),
            bar(say!(words, "memory.rss", size = rss_text), text!(words, "memory.ratio", n = ratio), rss_bar),
            group("div", "legend", legend),
            div(
                "shares",
                [
                    group("div", "", by_part),
                    group("div", "", by_prefix),
                    div("column", [group("div", "", by_ttl), history(cx)]),
                ],
            ),
            div("folds", [cx.traffic_form()]),
        ],
    );

    // A child is often gone within a second, so it is watched in tenths of its life.
    let wait = match &server.disk.child {
        Some(child) => {
            let tenth_ms = ((child.done_us - child.started_us) / 10_000).max(100);
            (text!(words, "figure.wait", span = words.span(tenth_ms)), Action::line(advance_line(tenth_ms * 1000)))
        }
        None => (text!(words, "memory.wait"), Action::line(advance_line(5_000_000))),
    };
    let change = match usage.total {
        0 => (text!(words, "memory.fill"), Action::line("LAB FILL 7000 PREFIX page: SIZE 1200 TTL 10s JITTER 50%")),
        _ => (text!(words, "memory.flush"), Action::line("FLUSHALL")),
    };
    let step = Some(Action::line(advance_line(1_000_000)));
    let mut actions = if is_empty { vec![change] } else { vec![wait, change] };
    if container > 0 && server.disk.child.is_none() {
        actions.insert(0, ("BGSAVE".to_owned(), Action::line("BGSAVE")));
    }
    Drawing { sentence, body, actions, settings: vec![cx.setting("maxmemory"), cx.setting("maxmemory-policy")], step }
}

fn name_of(part: Outside) -> &'static str {
    match part {
        Outside::Replies => "memory.by_replies",
        Outside::Queues => "memory.by_queues",
        Outside::Backlog => "memory.by_backlog",
        Outside::Arguments => "memory.by_arguments",
    }
}

/// What to say if memory outside the keys has lately evicted some, or is a large part of all that is used.
fn outside_sentence(cx: Cx, parts: &[u64], used: u64) -> Option<Html> {
    let (server, words) = (cx.node().server(), cx.words);
    let what = |part: Outside| text!(words, name_of(part));
    let is_recent = |squeeze: &Squeeze| squeeze.evicted > 0 && server.now_us() - squeeze.at_us <= HISTORY_US;
    if let Some(Squeeze { at_last_victim: cause, evicted, .. }) = server.squeeze().filter(is_recent) {
        let size = words.size(cause.bytes());
        return Some(say!(words, "memory.say_squeezed", n = units::count(evicted), what = what(cause.by), size = size));
    }
    let uncounted = server.uncounted_bytes();
    if uncounted * 4 > used {
        return Some(say!(words, "memory.say_behind", size = words.size(uncounted), used = words.size(used)));
    }
    let (&bytes, part) =
        parts.iter().zip([Outside::Replies, Outside::Queues, Outside::Backlog]).max_by_key(|(bytes, _)| **bytes)?;
    (bytes * 4 > used).then(|| {
        say!(words, "memory.say_outside", what = what(part), size = words.size(bytes), used = words.size(used))
    })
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
