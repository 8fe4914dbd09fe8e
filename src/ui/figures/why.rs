//! Under the why and lifetime scenes: a key's whole history in words, and what a real server would show of it.

use super::More;
use super::table::glyph;
use crate::engine::Bytes;
use crate::engine::observe::journal::What;
use crate::lab::why::Account;
use crate::scene::lifetime::fate::account;
use crate::scene::why::keys;
use crate::ui::controls::{div, element, group, span};
use crate::ui::{Action, Cx};
use yew::prelude::*;

pub fn more(cx: Cx) -> More {
    more_about(cx, keys(cx.look()).1.as_ref(), "why.placeholder")
}

pub fn more_about(cx: Cx, key: Option<&Bytes>, otherwise: &str) -> More {
    let detail = match key.map(|key| account(cx.look(), key)) {
        Some(account) => div("why", [life(cx, &account), evidence(cx, &account)]),
        None => div("placeholder", [say!(cx.words, otherwise)]),
    };
    More {
        settings: vec![cx.key_field(key), cx.active_expiry_switch()],
        actions: vec![(text!(cx.words, "dicts.tick"), Action::line(cx.look().next_tick_line()))],
        detail,
    }
}

fn life(cx: Cx, account: &Account) -> Html {
    let start_ms = cx.session.lab().script().options().start_ms;
    let mut rows = Vec::new();
    for (step, line) in account.steps.iter().zip(&account.lines) {
        let mark = match step.what {
            What::TtlSet { .. } => "glyph alive left-9",
            What::TtlLost { .. } | What::TtlRemoved => "glyph permanent",
            What::Evicted { .. } => "glyph evicted",
            what if what.ends_key() => "glyph deleted",
            _ => "glyph written",
        };
        let time = span("code muted", cx.words.elapsed(step.at_us / 1000 - start_ms));
        let class = if step.what.ends_key() { "ending" } else { "" };
        rows.push(group("li", class, vec![time, glyph(mark.to_owned()), element("span", "", line.into())]));
    }
    let rows =
        if rows.is_empty() { div("placeholder", [say!(cx.words, "why.no_steps")]) } else { group("ol", "life", rows) };
    div("column", [element("b", "", say!(cx.words, "why.life")), rows, span("muted", account.caveat.clone())])
}

fn evidence(cx: Cx, account: &Account) -> Html {
    let title = element("b", "", say!(cx.words, "why.evidence"));
    div("column evidence", [title, span("", account.evidence.clone()), span("muted", text!(cx.words, "why.no_names"))])
}
