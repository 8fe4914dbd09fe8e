//! Used memory against `maxmemory`.

use crate::scene::units::count;
use crate::ui::Cx;
use crate::ui::controls::{div, element, span};
use crate::ui::figures::svg::{anchored_label, chart, line, rect};
use yew::prelude::*;

/// An empty server is a hundred times a small keyspace, so its part of the bar is cut short.
const EMPTY_SERVER_SHARE: f64 = 0.2;
const FULL_SHARE: f64 = 0.94;
const BAR: (f64, f64) = (4.0, 14.0);

pub fn bar(cx: Cx, used: u64, limit: u64) -> Html {
    let (words, empty_bytes) = (cx.words, cx.node().server().empty_bytes());
    let most = (used.max(limit) - empty_bytes).max(1) as f64;
    let x = |bytes: u64| match bytes.checked_sub(empty_bytes) {
        Some(above) => EMPTY_SERVER_SHARE + (FULL_SHARE - EMPTY_SERVER_SHARE) * above as f64 / most,
        None => EMPTY_SERVER_SHARE * bytes as f64 / empty_bytes as f64,
    };
    let (top, height) = BAR;
    let mut shapes = vec![
        rect("track", (0.0, 1.0), top, height),
        rect("permanent", (0.0, EMPTY_SERVER_SHARE), top, height),
        rect("alive", (EMPTY_SERVER_SHARE, x(used)), top, height),
        line("break", (0.095, top + height + 1.0), (0.105, top - 1.0)),
        anchored_label(
            "",
            "start",
            (0.0, 34.0),
            text!(words, "eviction.parts", empty = words.size(empty_bytes), keys = words.size(used - empty_bytes)),
        ),
    ];
    if limit > 0 {
        shapes.extend((used > limit).then(|| rect("amber", (x(limit), x(used)), top, height)));
        shapes.push(line("mark", (x(limit), 0.0), (x(limit), top + height + 4.0)));
    }
    let summary = match (limit, used.checked_sub(limit)) {
        (0, _) => text!(words, "eviction.used_unlimited", used = count(used)),
        (_, Some(over @ 1..)) => text!(words, "eviction.used_over", limit = count(limit), over = words.size(over)),
        _ => text!(words, "eviction.used_under", limit = count(limit), room = words.size(limit - used)),
    };
    div(
        "memory",
        [
            div("row", [element("b", "", say!(words, "eviction.memory")), span("muted", &summary)]),
            chart("", 38.0, summary, shapes),
        ],
    )
}
