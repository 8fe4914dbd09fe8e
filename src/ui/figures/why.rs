//! One key's life, beside the little that a real server would show of it.

use super::Drawing;
use super::table::glyph;
use crate::engine::Bytes;
use crate::engine::observe::journal::What;
use crate::lab::why::{Account, Teller};
use crate::lab::{advance_line, cli};
use crate::scene::units::{count, name};
use crate::scene::{read_command, read_line};
use crate::ui::controls::{div, element, group, span};
use crate::ui::{Action, Cx};
use yew::prelude::*;

pub const EXAMPLE: &str = "\
SET draft:4 hello
RENAME draft:4 post:4
SET lock:9 held
DEL lock:9
SET cart:17 teapot EX 3600
LAB ADVANCE 5s
LAB CLIENT checkout
SET cart:17 kettle
LAB ADVANCE 3.02s
EXPIRE cart:17 10
LAB CLIENT console
LAB ADVANCE 15s
GET cart:17";

const STEPS_SHOWN: usize = 8;
const OTHERS_SHOWN: usize = 5;

pub fn draw(cx: Cx) -> Drawing {
    let (shown, words) = (cx.node(), cx.words);
    // The keys that went last come first, and the first of them is the story until the learner picks another.
    let mut gone: Vec<Bytes> = Vec::new();
    let mut latest = None;
    for change in shown.changes_since(0).rev() {
        if change.db == shown.db_index() && change.what != What::Flushed {
            latest = latest.or(Some(&change.key));
            if gone.len() < OTHERS_SHOWN && cx.node().find(&change.key).is_none() && !gone.contains(&change.key) {
                gone.push(change.key.clone());
            }
        }
    }
    let key = cx.session.page.selected.as_ref().or(gone.first()).or(latest);
    let mut picker = vec![cx.key_field(key)];
    if !gone.is_empty() {
        picker.push(span("muted", text!(words, "why.others")));
    }
    for other in &gone {
        picker.push(cx.button("quiet code", name(other), Some(Action::Select(Some(other.clone())))));
    }
    let picker = group("div", "controls picker", picker);
    let write = |key: &Bytes| {
        (text!(words, "why.write", key = name(key)), Action::line(format!("SET {} hello EX 10", cli::word(key))))
    };
    let step = Some(Action::line(cx.look().next_tick_line()));
    let settings = vec![cx.active_expiry_switch()];
    let Some(key) = key else {
        let body = div("why", [picker, div("placeholder", [say!(words, "why.placeholder")])]);
        return Drawing {
            sentence: say!(words, "why.empty"),
            body,
            actions: vec![write(&"otp:7".into())],
            settings,
            step,
        };
    };

    let account = Teller { node: shown, translate: &|name| words.find(name).map(str::to_owned) }.account(key);
    let command = |verb: &str, rest: &str| {
        (format!("{verb} {}{rest}", name(key)), Action::line(format!("{verb} {}{rest}", cli::word(key))))
    };
    let actions = match cx.node().find(key).map(|id| shown.db().entry(id)) {
        None => vec![write(key)],
        Some(entry) => {
            let first = match entry.deadline_ms().map(|deadline_ms| deadline_ms - shown.now_ms()) {
                Some(..0) => (command(read_command(entry), "").0, Action::line(read_line(entry))),
                Some(left_ms @ ..86_400_000) => {
                    (text!(words, "why.wait"), Action::line(advance_line((left_ms + 200) * 1000)))
                }
                _ => command("EXPIRE", " 10"),
            };
            vec![first, command("SET", " other"), command("DEL", "")]
        }
    };
    let body = div("why", [picker, life(cx, &account), evidence(cx, &account)]);
    Drawing { sentence: headline(&account, &cli::word(key)), body, actions, settings, step }
}

/// The summary, with the key's name in the colour of its state.
fn headline(account: &Account, name: &str) -> Html {
    let Some(rest) = account.summary.strip_prefix(name) else { return (&account.summary).into() };
    let class = match account.state {
        "alive" | "evicted" => account.state,
        "dead" | "expired" => "dead",
        _ => "key",
    };
    group("span", "", vec![element("b", class, name.into()), rest.into()])
}

fn life(cx: Cx, account: &Account) -> Html {
    let start_ms = cx.session.lab().script().options().start_ms;
    let first = account.steps.len().saturating_sub(STEPS_SHOWN);
    let mut rows = Vec::new();
    for (index, step) in account.steps.iter().enumerate().skip(first) {
        let mark = match step.what {
            What::TtlSet { .. } => "glyph alive left-9",
            What::TtlLost { .. } | What::TtlRemoved => "glyph permanent",
            What::Evicted { .. } => "glyph evicted",
            what if what.ends_key() => "glyph deleted",
            _ => "glyph written",
        };
        let time = span("code muted", cx.words.elapsed(step.at_us / 1000 - start_ms));
        let class = if step.what.ends_key() { "ending" } else { "" };
        rows.push(group(
            "li",
            class,
            vec![time, glyph(mark.to_owned()), element("span", "", (&account.lines[index]).into())],
        ));
    }
    let rows =
        if rows.is_empty() { div("placeholder", [say!(cx.words, "why.no_steps")]) } else { group("ol", "life", rows) };
    let caveat = if first > 0 { text!(cx.words, "why.earlier") } else { account.caveat.clone() };
    div("column", [element("b", "", say!(cx.words, "why.life")), rows, span("muted", caveat)])
}

fn evidence(cx: Cx, account: &Account) -> Html {
    let (stats, words) = (cx.node().server().stats(), cx.words);
    let mut parts = vec![element("b", "", say!(words, "why.evidence"))];
    for (counter, state, value) in
        [("expired_keys", "expired", stats.expired_keys), ("evicted_keys", "evicted", stats.evicted_keys)]
    {
        let moved = if account.state == state { say!(words, "why.moved") } else { Html::default() };
        parts.push(div("row", [element("code", "", format!("{counter}:{}", count(value)).into()), moved]));
    }
    parts.push(element("span", "", (&account.evidence).into()));
    parts.push(span("muted", text!(words, "why.no_names")));
    group("div", "column evidence", parts)
}
