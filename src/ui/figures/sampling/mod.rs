//! The active expiry cycle, round by round.

mod tally;

use super::Drawing;
use super::table::{Marks, is_map};
use crate::engine::expire::{Algorithm, CLASSIC_TOLERATED_DEAD_KEYS, Ending, Pace};
use crate::engine::keyspace::dict::Bucket;
use crate::engine::observe::inspect::{Order, TableView};
use crate::engine::observe::trace::{CycleTrace, RoundTrace};
use crate::session::Replay;
use crate::ui::controls::{div, element, group, span, subtitle};
use crate::ui::units::count;
use crate::ui::{Action, Cx};
use tally::{budget, coming_round, round_strip, threshold_text, truth};
use yew::prelude::*;

pub const EXAMPLE: &str = "\
LAB FILL 70 PREFIX cart: TTL 10s JITTER 900%
LAB FILL 45 PREFIX otp: TTL 10s
LAB ADVANCE 10.05s";

const CHIPS_UP_TO_BUCKETS: u32 = 8;
/// A cycle older than this is marked as history.
const LONG_AGO_MS: i64 = 200;
const ROUNDS_LISTED: usize = 4;

pub fn draw(cx: Cx) -> Drawing {
    let (server, words) = (cx.node().server(), cx.words);
    let view = cx.session.page.views.cycle.as_ref().filter(|_| cx.node().has_the_console());
    let (sentence, body) = view.map_or_else(|| present(cx), |view| replay(cx, view));

    let can_run = server.active_expiry_is_on() && !cx.node().db().expires().is_empty();
    let mut actions = Vec::new();
    match view.map(|view| (view.step + 1, view.trace.rounds.len())).filter(|(next, rounds)| next < rounds) {
        Some((next, rounds)) => {
            actions.push((
                text!(words, "sampling.next_round"),
                Action::View(super::named("sampling").unwrap_or(cx.session.page.figure), Some(next)),
            ));
            actions.push((
                text!(words, "sampling.last_round"),
                Action::View(super::named("sampling").unwrap_or(cx.session.page.figure), Some(rounds - 1)),
            ));
        }
        None if can_run => actions.push((text!(words, "sampling.next_cycle"), Action::line(cx.next_tick_line()))),
        None if !server.active_expiry_is_on() && !server.role.is_replica() => {
            actions.push((text!(words, "sampling.switch_on"), Action::line("DEBUG SET-ACTIVE-EXPIRE 1")))
        }
        None => {}
    }
    let step = Some(
        actions
            .first()
            .filter(|_| server.active_expiry_is_on())
            .map_or_else(|| Action::line(cx.next_tick_line()), |(_, action)| action.clone()),
    );
    actions.push(add_dying_keys(cx));
    Drawing {
        sentence,
        body,
        actions,
        settings: vec![
            algorithm_choice(cx),
            cx.setting("hz"),
            cx.setting("active-expire-effort"),
            cx.active_expiry_switch(),
        ],
        step,
    }
}

/// Keys that are dead by the time a cycle sees them, and the wait for that cycle.
fn add_dying_keys(cx: Cx) -> (String, Action) {
    let shown = cx.node();
    let wait_us = (shown.server().next_tick_us() - shown.now_us()).max(2000) + shown.server().tick_period_us() / 2;
    let company = shown.db().expires().is_empty().then(|| "LAB FILL 70 PREFIX cart: TTL 1m JITTER 100%".to_owned());
    let label = text!(cx.words, if company.is_some() { "sampling.add_first" } else { "sampling.add_dying" });
    let dying = format!("LAB FILL 45 PREFIX {}: TTL 1ms", cx.fresh_name("otp"));
    (label, Action::Run(company.into_iter().chain([dying, crate::lab::advance_line(wait_us)]).collect()))
}

/// Changing the rule also runs the next cycle, so that the difference shows at once.
fn algorithm_choice(cx: Cx) -> Html {
    let choice = |name: &str| {
        (
            text!(cx.words, &format!("sampling.{name}")),
            Action::Run(vec![format!("LAB EXPIRY {name}"), cx.next_tick_line()]),
        )
    };
    let chosen = cx.node().server().expiry_rules(Pace::Slow).algorithm as usize;
    cx.select(span("", text!(cx.words, "sampling.algorithm")), chosen, vec![choice("modern"), choice("classic")])
}

/// Between cycles: the table as it is, and what the next cycle will do.
fn present(cx: Cx) -> (Html, Html) {
    let (shown, words) = (cx.node(), cx.words);
    let (server, db) = (shown.server(), shown.db());
    let rules = server.expiry_rules(Pace::Slow);
    let table = TableView::of(db, db.expires(), Order::Scan, shown.now_ms());
    let key = match rules.algorithm {
        _ if server.role.is_replica() => "sampling.replica",
        _ if !server.active_expiry_is_on() => "sampling.off",
        _ if table.entries == 0 => "sampling.no_deadlines",
        Algorithm::Modern => "sampling.waiting_modern",
        Algorithm::Classic => "sampling.waiting_classic",
    };
    let sentence =
        say!(words, key, n = rules.keys_per_round.min(table.entries), percent = rules.tolerated_dead_percent);
    let cursor = Some(db.expire_cursor()).filter(|_| rules.algorithm == Algorithm::Modern);
    let marks = Marks { now_ms: shown.now_ms(), chips_up_to_buckets: CHIPS_UP_TO_BUCKETS, cursor, ..Marks::default() };
    if server.role.is_replica() {
        let marks = Marks { cursor: None, ..marks };
        return (sentence, layout(cx, &table, &marks, vec![truth(cx, table.dead_keys, db.main().len())]));
    }
    let side = [
        subtitle(say!(words, "sampling.next_title")),
        coming_round(cx, 1),
        span("muted", threshold_text(cx, rules)),
        budget(cx, 0, rules),
        truth(cx, table.dead_keys, db.main().len()),
    ];
    (sentence, layout(cx, &table, &marks, side.into()))
}

fn replay(cx: Cx, view: &Replay<CycleTrace>) -> (Html, Html) {
    let (cycle, words) = (&*view.trace, cx.words);
    let (earlier, round) = (&cycle.rounds[..view.step], &cycle.rounds[view.step]);
    let is_last = view.step + 1 == cycle.rounds.len();
    // Where rounds in between were not kept, or keys are too small to draw, only the table at the end can be right.
    let shows_end = is_last && (is_map(&cycle.before) || round.number as usize > cycle.rounds.len());
    let table = if shows_end { &cycle.after } else { &cycle.before };
    let gone: Vec<_> =
        earlier.iter().flat_map(|round| &round.keys).filter(|(_, dead)| *dead).map(|&(id, _)| id).collect();
    let visited: &[Bucket] = &round.buckets;
    let marks = Marks {
        now_ms: cx.wall_ms(cycle.at_us),
        chips_up_to_buckets: CHIPS_UP_TO_BUCKETS,
        visited,
        seen: &round.keys,
        gone: &gone,
        cursor: Some(round.cursor).filter(|_| cycle.rules.algorithm == Algorithm::Modern),
        ..Marks::default()
    };

    let ago_ms = (cx.node().now_us() - cycle.at_us) / 1000;
    let title = if cycle.pace == Pace::Slow { "sampling.this_cycle" } else { "sampling.this_fast_cycle" };
    let when = match ago_ms {
        ..LONG_AGO_MS => Html::default(),
        _ => cx.button(
            "quiet",
            text!(words, "sampling.back_to_now", ago = words.span(ago_ms)),
            Some(Action::View(super::named("sampling").unwrap_or(cx.session.page.figure), None)),
        ),
    };
    let mut side = vec![div("table-title", [element("b", "", say!(words, title)), when])];
    let end = view.step + 1 + usize::from(!is_last);
    let mut previous = None;
    for listed in &cycle.rounds[end.saturating_sub(ROUNDS_LISTED)..end] {
        let skipped = previous.replace(listed.number).map_or(0, |previous| listed.number - previous - 1);
        if skipped > 0 {
            side.push(span("muted", text!(words, "sampling.skipped", n = count(skipped))));
        }
        side.push(match listed.number > round.number {
            true => coming_round(cx, listed.number),
            false => round_strip(cx, cycle, listed, listed.number == round.number),
        });
    }
    side.extend([
        span("muted", threshold_text(cx, cycle.rules)),
        budget(cx, round.spent_ns, cycle.rules),
        truth(cx, round.dead_keys, round.dbsize),
    ]);
    if ago_ms >= LONG_AGO_MS {
        let (db, now_ms) = (cx.node().db(), cx.node().now_ms());
        side.push(span(
            "muted now",
            say!(words, "sampling.by_now", dead = count(db.dead_keys(now_ms)), dbsize = count(db.main().len())),
        ));
    }
    (round_sentence(cx, cycle, round, is_last), layout(cx, table, &marks, side))
}

fn layout(cx: Cx, table: &TableView, marks: &Marks, side: Vec<Html>) -> Html {
    let mut legend = match is_map(table) {
        true => vec![("cell alive load-3", "legend.alive_plain"), ("cell dead-4", "legend.dead")],
        false => vec![
            ("glyph alive left-8", "legend.alive"),
            ("glyph dead", "legend.dead"),
            ("glyph deleted", "legend.deleted"),
        ],
    };
    legend.push(("glyph looked-at", if marks.cursor.is_some() { "legend.visited" } else { "legend.drawn" }));
    legend.extend(marks.cursor.map(|_| ("glyph pointer", "legend.cursor")));
    legend.extend(is_map(table).then_some(("", "legend.scan_map")));
    div(
        "sampling",
        [div("column", [cx.table("expires", table, marks), cx.legend(&legend)]), group("div", "column rounds", side)],
    )
}

fn round_sentence(cx: Cx, cycle: &CycleTrace, round: &RoundTrace, is_last: bool) -> Html {
    let is_modern = cycle.rules.algorithm == Algorithm::Modern;
    let found = match (is_modern, round.tally.dead) {
        (true, 0) => "sampling.saw_none",
        (true, _) => "sampling.saw",
        (false, 0) => "sampling.drew_none",
        (false, _) => "sampling.drew",
    };
    let verdict = match (cycle.ending.filter(|_| is_last), is_modern) {
        (None, _) if round.tally.seen == 0 => "sampling.again_empty",
        (None, true) => "sampling.again",
        (None, false) => "sampling.again_classic",
        (Some(Ending::FewDead), true) => "sampling.stop",
        (Some(Ending::FewDead), false) => "sampling.stop_classic",
        (Some(Ending::OutOfTime), _) => "sampling.out_of_time",
        (Some(Ending::NoDeadlines), _) => "sampling.none_left",
        (Some(Ending::TooSparse), _) => "sampling.too_sparse",
    };
    let words = cx.words;
    [
        say!(words, found, round = count(round.number), seen = round.tally.seen, dead = round.tally.dead),
        " ".into(),
        say!(words, verdict, percent = cycle.rules.tolerated_dead_percent, keys = CLASSIC_TOLERATED_DEAD_KEYS),
    ]
    .into_iter()
    .collect()
}
