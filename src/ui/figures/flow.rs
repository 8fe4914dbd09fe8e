//! Under the flow scene: every cure, work that holds the thread, pipelines, and the streams themselves.

use super::More;
use crate::scene::flow::trials::{Cure, try_cure, try_holds, try_pipelines};
use crate::ui::controls::{div, group, span};
use crate::ui::{Action, Cx};

pub fn more(cx: Cx) -> More {
    let look = cx.look();
    let row = |key, trials: Vec<(String, Action)>| {
        let title = (!trials.is_empty()).then(|| span("", text!(cx.words, key)));
        let buttons = trials.into_iter().map(|(label, action)| cx.button("", label, Some(cx.by_way_of_master(action))));
        group("div", "controls trials", title.into_iter().chain(buttons).collect())
    };
    let cures = Cure::ALL.into_iter().filter_map(|cure| try_cure(look, cure)).collect();
    let settings = vec![
        row("flow.more_cures", cures),
        row("flow.more_holds", try_holds(look)),
        row("flow.more_pipelines", try_pipelines(look)),
    ];
    More { settings, actions: Vec::new(), detail: div("folds", [cx.traffic_form()]) }
}
