//! Side by side: the present run, carried on in two ways, on shared axes.

use super::series::{self, Axes};
use super::svg::{chart, line};
use super::{Drawing, timeline};
use crate::lab::compare::Comparison;
use crate::session::{Stage, TrialAction};
use crate::session::{Trial, pairs};
use crate::sim::Series;
use crate::ui::controls::{div, element, fold, group, span};
use crate::ui::{Action, Cx};
use yew::prelude::*;

pub const EXAMPLE: &str = "LAB ORIGIN LATENCY 20ms CAPACITY 5";

const HEIGHT: f64 = 64.0;
const SIDES: [&str; 2] = ["side first", "side second"];
const DIFFERENCES_SHOWN: usize = 3;
/// As a share of the higher side.
const LEAST_DIFFERENCE: f64 = 0.02;

pub(super) fn draw(cx: Cx) -> Drawing {
    let (words, variants, stage) = (cx.words, &cx.session.page.variants, cx.session.trial_stage(Trial::Comparison));
    let (texts, pair, is_ready_made) = (&variants.texts, &pairs::ALL[variants.pair], variants.is_ready_made());
    let mut shown = series::named(&cx.session.page.series);
    if shown.is_empty() {
        shown = match &cx.session.trials.comparison {
            Some(both) if !is_ready_made && variants.pair == 0 => {
                timeline::what_matters(both.world(0).here(), both.span_us()).to_vec()
            }
            _ => series::named(pair.series),
        };
    }
    let mut body = vec![div("sides", [heading(cx, 0), heading(cx, 1)])];
    let mut sentence = say!(words, "compare.working");
    if let Some(both) = &cx.session.trials.comparison {
        let span_us = both.span_us();
        for &series in &shown {
            body.push(row(cx, both, series));
        }
        let times =
            || div("row muted", [span("", text!(words, "compare.start")), span("", words.span(span_us / 1000))]);
        body.push(div("sides", [times(), times()]));
        if stage == Stage::Over {
            sentence = verdict(cx, both, &shown);
        }
    }
    let note = if is_ready_made { pair.words[1] } else { "compare.own_why" };
    body.push(span("muted caption", say!(words, note)));
    let editors = fold("editors", text!(words, "compare.edit"), div("sides", [editor(cx, 0), editor(cx, 1)]));
    body.push(div("folds", [editors, timeline::picker(cx, &shown)]));

    let mut choices = Vec::new();
    for (index, pair) in pairs::ALL.iter().enumerate() {
        choices.push((text!(words, pair.words[0]), Action::Trial(TrialAction::Pair(index))));
    }
    let next = &choices[(variants.pair + 1) % choices.len()];
    let action = match stage {
        Stage::Working | Stage::Over if is_ready_made => (text!(words, "compare.next", pair = next.0), next.1.clone()),
        _ => cx.trial_action(Trial::Comparison, "compare.run"),
    };
    if !variants.own.is_empty() {
        let own = &variants.own;
        choices.push((
            text!(words, "compare.own", first = own[0], second = own[2]),
            Action::Trial(TrialAction::Pair(choices.len())),
        ));
    }
    let chosen = if *texts == variants.own { pairs::ALL.len() } else { variants.pair };
    let progress = cx.session.trials.comparison.as_ref().map_or(0.0, |both| both.progress());
    Drawing {
        sentence: cx.trial_sentence(Trial::Comparison, sentence),
        body: group("div", "compare", body),
        actions: vec![action],
        settings: vec![
            cx.trial_progress(Trial::Comparison, progress),
            cx.select(say!(words, "compare.pair"), chosen, choices),
        ],
        step: None,
    }
}

/// A ready-made label is English in links, and translated on screen.
fn side_label<'a>(cx: Cx<'a>, side: usize) -> &'a str {
    let label = &cx.session.page.variants.texts[2 * side];
    cx.words.find(&format!("variant.{label}")).unwrap_or(label)
}

/// A side's label, the lines that only it has, and what was wrong with its lines.
fn heading(cx: Cx, side: usize) -> Html {
    let texts = &cx.session.page.variants.texts;
    let mut parts = vec![element("b", "", side_label(cx, side).into())];
    for line in texts[2 * side + 1].split('\n') {
        if parts.len() <= DIFFERENCES_SHOWN && !texts[3 - 2 * side].split('\n').any(|other| other == line) {
            parts.push(element("code", "muted", line.into()));
        }
    }
    if let Some(both) = &cx.session.trials.comparison {
        for (number, line, why) in &both.problems[side] {
            let key = if *number == 0 { "compare.refused" } else { "compare.problem" };
            parts.push(div("problems", [say!(cx.words, key, number = number, line = line, why = why)]));
        }
    }
    group("div", SIDES[side], parts)
}

fn editor(cx: Cx, side: usize) -> Html {
    let field = |key, kind, index: usize| {
        let edit = move |text: &str| Action::Trial(TrialAction::Edit(index, text.to_owned()));
        cx.field(say!(cx.words, key), kind, cx.session.page.variants.texts[index].clone(), Box::new(edit))
    };
    div("column", [field("compare.label", "text", 2 * side), field("compare.lines", "lines", 2 * side + 1)])
}

/// A ratio is summed up by its mean, and anything else by its peak.
fn summary(both: &Comparison, side: usize, series: Series) -> f64 {
    let shown = both.world(side).here();
    let span_us = shown.now_us() - both.common().world().now_us();
    if series == Series::HitRatio { shown.mean(series, span_us) } else { series::peak(shown, series, span_us) }
}

fn row(cx: Cx, both: &Comparison, series: Series) -> Html {
    let (words, to_us, span_us) = (cx.words, both.end_us(), both.span_us());
    let peak =
        series::peak(both.world(0).here(), series, span_us).max(series::peak(both.world(1).here(), series, span_us));
    let axes = Axes { from_us: to_us - span_us, to_us, top: series::top(series, peak), height: HEIGHT };
    let cell = |side: usize| {
        let key = if series == Series::HitRatio { "compare.mean" } else { "compare.peak" };
        let (title, value) = (
            words.series_title(series),
            text!(words, key, value = words.series_value(series, summary(both, side, series))),
        );
        let shapes = vec![
            line("rule top", (0.0, 0.0), (1.0, 0.0)),
            line("rule", (0.0, HEIGHT), (1.0, HEIGHT)),
            series::draw("series", both.world(side).here(), series, axes),
        ];
        let scale = span("muted", text!(words, "timeline.scale", top = words.series_value(series, axes.top)));
        let head = div("row", [span("", title.clone()), element("b", "", (&value).into()), scale]);
        div(SIDES[side], [head, chart("", HEIGHT, title + ": " + &value, shapes)])
    };
    div("sides", [cell(0), cell(1)])
}

/// About the first series in which the sides differ.
fn verdict(cx: Cx, both: &Comparison, shown: &[Series]) -> Html {
    let mut series = shown[0];
    for &other in shown.iter().rev() {
        let (a, b) = (summary(both, 0, other), summary(both, 1, other));
        if (a - b).abs() > LEAST_DIFFERENCE * a.max(b) {
            series = other;
        }
    }
    let key = match series {
        _ if !both.problems[0].is_empty() || !both.problems[1].is_empty() => "compare.has_problems",
        Series::HitRatio => "compare.means",
        _ => "compare.peaks",
    };
    let (words, first, second) = (cx.words, side_label(cx, 0), side_label(cx, 1));
    let value = |side| words.series_value(series, summary(both, side, series));
    say!(words, key, series = words.series_title(series), a = value(0), b = value(1), first = first, second = second)
}
