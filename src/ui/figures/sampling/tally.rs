//! What stands beside the table: each round's count, the time budget, and the truth about dead keys.

use crate::engine::expire::{Algorithm, CLASSIC_TOLERATED_DEAD_KEYS, Rules};
use crate::engine::observe::trace::{CycleTrace, RoundTrace};
use crate::ui::Cx;
use crate::ui::controls::{div, element, group, span};
use crate::ui::figures::svg;
use crate::ui::units::{brief, count};
use yew::prelude::*;

const STRIP_HEIGHT: f64 = 26.0;

fn dead_percent(round: &RoundTrace) -> u32 {
    round.tally.dead * 100 / round.tally.seen.max(1)
}

pub fn threshold_text(cx: Cx, rules: Rules) -> String {
    match rules.algorithm {
        Algorithm::Modern => text!(cx.words, "sampling.threshold", percent = rules.tolerated_dead_percent),
        Algorithm::Classic => text!(cx.words, "sampling.threshold_classic", keys = CLASSIC_TOLERATED_DEAD_KEYS),
    }
}

/// One square for each key seen, the dead ones first, with the threshold marked across them.
pub fn round_strip(cx: Cx, cycle: &CycleTrace, round: &RoundTrace, is_current: bool) -> Html {
    let goes_on = cycle.rounds.last().is_some_and(|last| last.number > round.number);
    let key = if goes_on { "sampling.row_again" } else { "sampling.row_stop" };
    let tally = say!(cx.words, key, dead = round.tally.dead, seen = round.tally.seen, percent = dead_percent(round));
    let threshold = match cycle.rules.algorithm {
        Algorithm::Modern => f64::from(cycle.rules.tolerated_dead_percent) / 100.0,
        Algorithm::Classic => f64::from(CLASSIC_TOLERATED_DEAD_KEYS) / f64::from(round.tally.seen.max(1)),
    };
    let squares = (0..round.tally.seen).map(|index| span(if index < round.tally.dead { "dead" } else { "" }, ""));
    let mark = svg::chart(
        "threshold",
        STRIP_HEIGHT,
        String::new(),
        vec![svg::line("mark", (threshold, 0.0), (threshold, STRIP_HEIGHT))],
    );
    div(
        if is_current { "round current" } else { "round" },
        [
            div(
                "row",
                [span("round-name", text!(cx.words, "sampling.round", n = count(round.number))), span("", tally)],
            ),
            group("div", "strip", squares.chain([mark]).collect()),
        ],
    )
}

pub fn coming_round(cx: Cx, number: u32) -> Html {
    div(
        "round coming",
        [div("row", [span("round-name", text!(cx.words, "sampling.round", n = count(number)))]), div("strip", [])],
    )
}

pub fn budget(cx: Cx, spent_ns: u64, rules: Rules) -> Html {
    let (spent_ms, budget_ms) = (spent_ns as f64 / 1e6, f64::from(rules.budget_us) / 1e3);
    let amount = text!(
        cx.words,
        "sampling.budget_used",
        spent = brief((spent_ms * 100.0).round() / 100.0),
        budget = brief(budget_ms)
    );
    let used = if spent_ns == 0 { 0.0 } else { (spent_ms / budget_ms).max(0.015) };
    div(
        "budget",
        [
            div("row", [span("muted", text!(cx.words, "sampling.budget")), span("muted", amount)]),
            svg::chart(
                "",
                8.0,
                String::new(),
                vec![svg::rect("track", (0.0, 1.0), 0.0, 8.0), svg::rect("ink", (0.0, used.min(1.0)), 0.0, 8.0)],
            ),
        ],
    )
}

pub fn truth(cx: Cx, dead_keys: u32, dbsize: u32) -> Html {
    div(
        "truth",
        [
            div(
                "row",
                [span("muted", text!(cx.words, "sampling.truly_dead")), element("b", "dead", count(dead_keys).into())],
            ),
            div("row", [span("muted", text!(cx.words, "sampling.dbsize")), element("b", "", count(dbsize).into())]),
        ],
    )
}
