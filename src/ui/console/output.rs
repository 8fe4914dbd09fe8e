//! The log: each line, its exact reply, and a note on what happened inside.

use crate::engine::commands::title;
use crate::engine::evict::Policy;
use crate::engine::keyspace::memory::Outside;
use crate::lab::newer::version_line;
use crate::lab::notes::Note;
use crate::lab::stray::Stray;
use crate::scene::units::{count, name};
use crate::session::{Entry, Log, Printed, Retry, Source};
use crate::ui::controls::{div, element, fold, group, span};
use crate::ui::words::Words;
use crate::ui::{Action, Figure, Store};
use std::rc::Rc;
use web_sys::Element;
use yew::prelude::*;

const CHARACTERS_SPOKEN: usize = 200;

#[derive(PartialEq, Properties)]
pub struct OutputProps {
    pub store: Rc<Store>,
    pub words: Rc<Words>,
    pub log: Log,
    pub why: Option<Figure>,
    pub folds_set_up: bool,
    /// A figure is still telling the latest line, whose notes would give its ending away.
    pub holds_notes: bool,
}

#[component]
pub fn Output(props: &OutputProps) -> Html {
    let (node, words) = (use_node_ref(), &*props.words);
    // Scrolling lays the whole page out at once, and a log that is drawn for the first time has no need of it.
    let scroller = node.cast::<Element>();
    use_effect(move || scroller.into_iter().for_each(|log| log.set_scroll_top(0)));
    let latest = props.log.entries().filter(|(_, entry)| entry.is_line()).last().map(|(key, _)| key);
    let draw = |(key, entry): (usize, &Rc<Entry>)| {
        let is_held = props.holds_notes && Some(key) == latest && entry.source != Source::Setup;
        html!(<div {key} class="exchange">{exchange(entry, props, is_held)}</div>)
    };
    let folded =
        props.log.entries().take_while(|(_, entry)| props.folds_set_up && entry.source == Source::Setup).count();
    let set_up = (folded > 0).then(|| {
        fold(
            "set-up",
            text!(words, "console.set_up", n = count(folded as u64)),
            props.log.entries().take(folded).map(draw).collect(),
        )
    });
    let entries: Html = props.log.entries().skip(folded).map(draw).collect();
    html!(<div ref={node} class="log" role="log" aria-live="off" tabindex="0" aria-label={text!(words, "console.output")}>{div("", [set_up.unwrap_or_default(), entries])}</div>)
}

/// A live log would read out whole set-ups and subscriptions, so only the start of the latest answer is spoken.
pub fn announcement(log: &Log, words: &Words) -> Html {
    let was_asked = |entry: &Entry| matches!(entry.source, Source::Typed | Source::Control | Source::Report);
    let Some((key, entry)) = log.entries().filter(|(_, entry)| was_asked(entry)).last() else { return Html::default() };
    let reply = entry.replies.last().map(|reply| worded(entry, reply, words)).unwrap_or_default();
    // The key makes a second "OK" a new element, which is spoken again.
    html!(<p {key}>{reply.chars().take(CHARACTERS_SPOKEN).collect::<String>()}</p>)
}

/// Values are never retold, even one that reads like an error.
fn worded(entry: &Entry, reply: &Printed, words: &Words) -> String {
    if reply.is_error || entry.source == Source::Report { words.retell(&reply.text) } else { reply.text.clone() }
}

fn exchange(entry: &Entry, props: &OutputProps, is_held: bool) -> Html {
    let OutputProps { store, words, why, .. } = props;
    let class = if entry.source == Source::Typed || entry.source == Source::Program { "line" } else { "line emitted" };
    let badge = entry.is_lab.then(|| span("badge", text!(words, "console.not_redis")));
    let line = match entry.source {
        Source::Report => Html::default(),
        Source::Server => div(class, [say!(words, "console.message_for", client = entry.line)]),
        _ => div(class, [span("prompt", &entry.prompt), (&entry.line).into(), badge.unwrap_or_default()]),
    };
    let mut parts = vec![line];
    for reply in &entry.replies {
        let class = if reply.is_error { "reply error" } else { "reply" };
        parts.push(element("samp", class, worded(entry, reply, words).into()));
        parts.extend((reply.times > 1).then(|| span("note", text!(words, "console.times", n = count(reply.times)))));
    }
    parts.extend(entry.is_cut.then(|| span("note", text!(words, "console.cut"))));
    match is_held && !entry.notes.is_empty() {
        true => parts.push(span("note", text!(words, "console.watch"))),
        false => parts.extend(entry.notes.iter().map(|note| span("note", explain(note, words)))),
    }
    let mut button = |class: &'static str, label: String, action| {
        parts.push(html!(<button type="button" {class} onclick={store.sender(action)}>{label}</button>));
    };
    for key in &entry.missing {
        let label = text!(words, if entry.missing.len() == 1 { "why.link" } else { "why.link_to" }, key = name(key));
        let line = || Action::line(format!("LAB WHY {}", crate::lab::cli::word(key)));
        button("why-link", label, why.map_or_else(line, |why| Action::Follow(why, key.clone())));
    }
    for note in entry.notes.iter().filter(|_| !entry.is_line_cut()) {
        let Note::ExistsOn(servers) = note else { continue };
        for &version in servers {
            let lines = vec![version_line(version), entry.line.clone()];
            button("offer", text!(words, "console.switch", server = version.title()), Action::Run(lines));
        }
    }
    for (reload, retry) in &entry.offers {
        let label = match retry {
            Retry::WithWaits => text!(words, "console.add_waits"),
            Retry::On(version) => text!(words, "console.switch", server = version.title()),
        };
        button("offer", label, Action::Reload(reload.clone(), *retry));
    }
    let class = match entry.source {
        Source::Setup => "setup",
        Source::Report => "report",
        _ => "",
    };
    group("div", class, parts)
}

fn explain(note: &Note, words: &Words) -> Html {
    match note {
        Note::LazilyExpired { dead_for_ms, command, others: 0, key } => {
            say!(words, "note.lazy", key = name(key), ago = words.span(*dead_for_ms), command = title(command))
        }
        Note::LazilyExpired { command, others, .. } => {
            say!(words, "note.lazy_many", n = count(others + 1), command = title(command))
        }
        Note::CycleExpired { keys } => say!(words, "note.cycle", n = count(*keys)),
        Note::Evicted { last: Some(key), others: 0, policy } => {
            say!(words, "note.evicted", key = name(key), policy = policy.name())
        }
        Note::Evicted { others, policy, .. } => {
            say!(words, "note.evicted_many", n = count(others + 1), policy = policy.name())
        }
        Note::Refused { policy: Policy::NoEviction } => say!(words, "note.refused_noeviction"),
        Note::Refused { policy } if policy.is_volatile() => {
            say!(words, "note.refused_volatile", policy = policy.name())
        }
        Note::Refused { .. } => say!(words, "note.refused_empty"),
        Note::Crowded(crowding) => {
            let key = match crowding.by {
                Outside::Replies => "note.crowded_by_replies",
                Outside::Queues => "note.crowded_by_queues",
                Outside::Scripts => "note.crowded_by_scripts",
                Outside::Backlog => "note.crowded_by_backlog",
                Outside::Arguments => "note.crowded_by_arguments",
            };
            say!(words, key, size = words.size(crowding.bytes()))
        }
        Note::TtlSet => say!(words, "note.time_stands_still"),
        Note::TtlLost { key, left_ms } => say!(words, "note.ttl_lost", key = name(key), left = words.span(*left_ms)),
        Note::StoredDead { key } => say!(words, "note.stored_dead", key = name(key)),
        Note::DeletedByPastDeadline { key } => say!(words, "note.past_deadline", key = name(key)),
        Note::DeadKeysCounted { keys } => say!(words, "note.dead_counted", n = count(*keys)),
        Note::DeadFieldsCounted { fields } => say!(words, "note.dead_counted", n = count(*fields as u64)),
        Note::FieldsExpired { fields } => say!(words, "note.fields_expired", n = count(*fields)),
        Note::ExistsOn(servers) => match servers[..] {
            [one, other] => say!(words, "note.exists_on_both", one = one.title(), other = other.title()),
            _ => say!(words, "note.exists_on", one = servers.first().map_or("", |version| version.title())),
        },
        Note::HiddenByReplica { key } => say!(words, "note.hidden", key = name(key)),
        Note::ReadOnly(node) => say!(words, "note.read_only", node = node),
        Note::Moved(node) => say!(words, "note.moved", node = node),
        Note::Blocked => say!(words, "note.blocked"),
        Note::Postponed => say!(words, "note.postponed"),
        Note::CrossSlot => say!(words, "note.cross_slot"),
        Note::DidYouMean(word) => say!(words, "note.did_you_mean", word = word),
        Note::BadQuoting => say!(words, "note.bad_quoting"),
        Note::CurlyQuotes => say!(words, "note.curly_quotes"),
        Note::Stray(Stray::Comment) => say!(words, "note.stray_comment"),
        Note::Stray(Stray::Separator) => say!(words, "note.stray_separator"),
        Note::Sealed => say!(words, "note.sealed"),
        Note::Stopped => say!(words, "note.stopped"),
    }
}
