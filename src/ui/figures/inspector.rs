//! The card that shows one key in full.

use super::table::{glyph, glyph_class};
use crate::engine::Bytes;
use crate::engine::commands::DEFAULT_USAGE_SAMPLES;
use crate::engine::keyspace::db::Entry;
use crate::engine::observe::inspect::KeyView;
use crate::lab::cli;
use crate::scene::read_command;
use crate::scene::units::{count, name, time_of_day};
use crate::ui::controls::{div, element, group, span};
use crate::ui::{Action, Cx};
use yew::prelude::*;

const ELEMENTS_SHOWN: usize = 3;

impl Cx<'_> {
    /// A field in which to name the key to follow. It reaches keys that are too small, or too many, to click.
    pub(super) fn key_field(self, key: Option<&Bytes>) -> Html {
        let select = |typed: &str| {
            let quoted =
                cli::split(typed.as_bytes()).filter(|words| words.len() == 1).and_then(|mut words| words.pop());
            Action::Select(Some(quoted.unwrap_or_else(|| typed.into())).filter(|_| !typed.is_empty()))
        };
        let shown = key.filter(|key| key.len() < 1000).map_or(String::new(), |key| cli::word(key));
        self.field(span("", text!(self.words, "inspector.key")), "text", shown, Box::new(select))
    }

    pub(super) fn inspector(self, key: Option<&Bytes>) -> Html {
        let (shown, words) = (self.node(), self.words);
        let (mark, details) = match key.map(|key| (key, self.node().find(key))) {
            Some((_, Some(id))) => {
                (glyph_class(&KeyView::of(shown.db(), id), shown.now_ms()), self.details(shown.db().entry(id)))
            }
            Some((key, None)) => {
                ("glyph deleted".to_owned(), span("muted", say!(words, "inspector.missing", key = name(key))))
            }
            None => ("glyph".to_owned(), span("muted", say!(words, "inspector.none"))),
        };
        div("inspector", [div("inspector-title", [glyph(mark), self.key_field(key)]), details])
    }

    fn details(self, entry: &Entry) -> Html {
        let (shown, words, value) = (self.node(), self.words, entry.value());
        let contents = match value.as_string() {
            Some(string) => format!("\"{}\"", name(&string.bytes()).trim_start_matches("\"\"")),
            None => {
                let first: Vec<_> = value.preview(ELEMENTS_SHOWN).iter().map(|element| name(element)).collect();
                let more = if value.length() > ELEMENTS_SHOWN { ", …" } else { "" };
                text!(words, "inspector.elements", n = count(value.length() as u64), first = first.join(", ") + more)
            }
        };
        let deadline = match entry.deadline_ms() {
            None => text!(words, "inspector.no_deadline"),
            Some(deadline_ms) => {
                let key =
                    if entry.is_dead(shown.now_ms()) { "inspector.deadline_past" } else { "inspector.deadline_ahead" };
                text!(
                    words,
                    key,
                    time = time_of_day(deadline_ms),
                    left = self.words.time_left(deadline_ms, shown.now_ms())
                )
            }
        };
        let size = words.size(entry.shape().reported_bytes(shown.server().version(), DEFAULT_USAGE_SAMPLES));
        let rows = [
            ("inspector.value", element("code", "", contents.into())),
            ("inspector.stored_as", format!("{} · {} · {size}", value.type_name(), value.encoding()).into()),
            ("inspector.deadline", deadline.into()),
        ];
        let rows =
            rows.into_iter().flat_map(|(key, value)| [element("dt", "", say!(words, key)), element("dd", "", value)]);
        let command = |verb: &str, rest: &str| {
            self.command_button("quiet", format!("{verb}{rest}"), format!("{verb} {}{rest}", cli::word(&entry.name)))
        };
        let change_ttl = if entry.deadline_ms().is_some() { command("PERSIST", "") } else { command("EXPIRE", " 10") };
        // A shared integer's bits are not this key's, so they would give a wrong age.
        let last_use = match value.shared_integer() {
            Some(_) => span("muted", say!(words, "inspector.shared")),
            None => self.bits(shown.server().access_bits(entry)),
        };
        div(
            "details",
            [
                group("dl", "", rows.collect()),
                last_use,
                div("controls", [command(read_command(entry), ""), command("TTL", ""), change_ttl, command("DEL", "")]),
            ],
        )
    }
}
