//! Under the lifetime scene: the selected key's history, and the way to two variants.

use super::{More, why};
use crate::scene::lifetime::JITTER_VARIANTS;
use crate::ui::{Action, Cx, Opening};
use yew::prelude::*;

pub fn more(cx: Cx) -> More {
    if cx.session.has_own_pair() {
        let side =
            |texts: &[String]| html!(<div class="column"><b>{&texts[0]}</b><pre class="code">{&texts[1]}</pre></div>);
        let detail = html!(<div class="why">{for cx.session.page.variants.texts.chunks(2).map(side)}</div>);
        return More { settings: Vec::new(), actions: Vec::new(), detail };
    }
    let (page, mut more) = (&cx.session.page, why::more_about(cx, cx.session.page.selected.as_ref(), "lifetime.pick"));
    // It opens another run, which only Undo can take back.
    if cx.session.keeps_undo() && cx.session.lesson().is_none() {
        let opening = Opening { variants: JITTER_VARIANTS.map(str::to_owned).into(), ..Opening::empty(page.figure) };
        more.actions.push((text!(cx.words, "lifetime.compare_jitter"), Action::open(opening)));
    }
    more
}
