//! Under More in the comparison: the experiments, the variants' editors and the series.

use super::{More, timeline};
use crate::scene::compare::{problems, shown};
use crate::session::{TrialAction, pairs};
use crate::ui::controls::{div, fold, group, span};
use crate::ui::{Action, Cx};
use yew::prelude::*;

pub(super) fn more(cx: Cx) -> More {
    let (words, variants) = (cx.words, &cx.session.page.variants);
    let (own, is_alone) = (&variants.own, variants.runs_alone());
    let own_name = (!own.is_empty()).then(|| text!(words, "compare.own", first = own[0], second = own[2]));
    let names = pairs::ALL.iter().map(|pair| text!(words, pair.words[0])).chain(own_name);
    let choices = names.enumerate().map(|(index, name)| (name, Action::Trial(TrialAction::Pair(index)))).collect();
    let chosen = if variants.texts == *own { pairs::ALL.len() } else { variants.pair };
    let editors = fold("editors", text!(words, "compare.edit"), div("sides", [editor(cx, 0), editor(cx, 1)]));
    More {
        settings: vec![
            cx.select(say!(words, "compare.pair"), chosen, choices),
            cx.switch(say!(words, "compare.start_empty"), is_alone, Action::Trial(TrialAction::SetAlone(!is_alone))),
            div("folds", [editors, timeline::picker(cx, &shown(cx.look()))]),
        ],
        actions: Vec::new(),
        detail: span("muted", say!(words, "compare.same_requests")),
    }
}

fn editor(cx: Cx, side: usize) -> Html {
    let field = |key, kind, index: usize| {
        let edit = move |text: &str| Action::Trial(TrialAction::Edit(index, text.to_owned()));
        cx.field(say!(cx.words, key), kind, cx.session.page.variants.texts[index].clone(), Box::new(edit))
    };
    let problems = cx.session.trials.comparison.iter().flat_map(|both| problems(cx.look(), both, side));
    let problems = group("div", "", problems.map(|problem| div("problems", [problem.into()])).collect());
    div("column", [field("compare.label", "text", 2 * side), field("compare.lines", "lines", 2 * side + 1), problems])
}
