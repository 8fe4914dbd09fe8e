//! A form that writes a `LAB TRAFFIC` line, and the streams that are running.

use super::controls::{div, element, fold, group, span};
use super::{Action, Cx};
use crate::engine::Bytes;
use crate::lab::{cli, command};
use crate::scene::units::brief;
use yew::prelude::*;

/// Each option, its first value and its choices. An empty value leaves the option out.
const OPTIONS: [(&str, &str, &[&str]); 15] = [
    ("TRAFFIC", "app", &[]),
    ("RATE", "1000", &[]),
    ("KEYS", "1000", &[]),
    ("PATTERN", "zipf", &["uniform", "zipf", "scan", "hotspot", "fresh"]),
    ("OP", "cache-aside", &["get", "set", "cache-aside", "session"]),
    ("TTL", "10s", &[]),
    ("JITTER", "", &[]),
    ("GUARD", "", &["", "mutex", "refresh"]),
    ("PREFIX", "", &[]),
    ("SIZE", "", &[]),
    ("MOVE", "", &[]),
    ("TIMEOUT", "", &[]),
    ("RTT", "", &[]),
    ("PIPELINE", "", &[]),
    ("SKEW", "", &[]),
];
/// The rest are folded away.
const COMMON_OPTIONS: usize = 8;

impl Cx<'_> {
    pub(super) fn traffic_form(self) -> Html {
        let (words, mut line, mut common, mut rare) = (self.words, vec![Bytes::from("LAB")], Vec::new(), Vec::new());
        for (index, &(name, first, choices)) in OPTIONS.iter().enumerate() {
            let value = self.session.traffic_draft.get(&index).map_or(first, String::as_str);
            if index == 0 || !value.is_empty() {
                line.push(name.into());
                line.push(value.into());
            }
            let enter = move |value: &str| Action::DraftTraffic(index, value.trim_ascii().to_owned());
            let key = format!("traffic.{}", name.to_ascii_lowercase());
            let (label, mut chosen, mut options) = (span("", say!(words, &key)), 0, Vec::new());
            for &choice in choices {
                chosen = if choice == value { options.len() } else { chosen };
                options.push((text!(words, &format!("{key}.{choice}")), enter(choice)));
            }
            if index < COMMON_OPTIONS { &mut common } else { &mut rare }.push(match choices {
                [] => self.field(label, "text", value.to_owned(), Box::new(enter)),
                _ => self.select(label, chosen, options),
            });
        }
        // The usage that follows the reason is for the console.
        let problem = command::parse(&line[1..]).err().map(|error| error.to_string());
        let reason = problem.as_deref().map_or("", |text| text[4..].split(". Usage").next().unwrap_or(""));

        let (mut running, mut replaces) = (Vec::new(), false);
        for stream in self.session.world().streams() {
            if stream.is_running() {
                let (key, name) =
                    (if stream.spec.each.is_some() { "traffic.walking" } else { "traffic.sending" }, &stream.name);
                let about = say!(words, key, name = name, n = brief(stream.spec.milli_rate as f64 / 1000.0));
                let stop = format!("LAB TRAFFIC {} STOP", cli::word(name.as_bytes()));
                running.push(div(
                    "controls",
                    [span("", about), self.command_button("", text!(words, "traffic.stop", name = name), stop)],
                ));
                replaces |= *line[2] == *name.as_bytes();
            }
        }
        let (line, title) = (cli::join(&line), text!(words, "traffic.title", n = running.len()));
        let label = text!(words, if replaces { "traffic.replace" } else { "traffic.start" });
        let start = self.button("", label, problem.is_none().then(|| Action::line(line.clone())));
        if !running.is_empty() && !self.session.player.is_playing() {
            running.push(span("muted", text!(words, "traffic.paused")));
        }
        let content = [
            group("div", "streams", running),
            group("div", "options", common),
            fold("", text!(words, "traffic.more"), group("div", "options", rare)),
            div("controls launch", [start, element("code", "", line.into()), span("objection", reason.to_owned())]),
        ];
        fold("traffic", title, div("form", content))
    }
}
