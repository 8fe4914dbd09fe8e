//! Under the events: the settings, the limits on the subscriber's buffer, and the latest events as a table.

use super::More;
use crate::engine::clients::subscribers::{KEEPS_UP, Subscriber};
use crate::lab::cli;
use crate::scene::units::{count, name};
use crate::ui::controls::{div, element, group, span};
use crate::ui::{Action, Cx};
use yew::prelude::*;

const ROWS_SHOWN: usize = 9;
const RATES: [(u64, &str); 4] = [(KEEPS_UP, "MAX"), (100, "100"), (1, "1"), (0, "0")];

pub fn more(cx: Cx) -> More {
    let (server, words) = (cx.node().server(), cx.words);
    let mut settings = vec![cx.setting("notify-keyspace-events")];
    let Some(subscriber) = server.subscribers().last() else {
        return More { settings, actions: Vec::new(), detail: Html::default() };
    };
    settings.push(rate_choice(cx, subscriber));

    let ([hard, soft, seconds], held) = (server.config().buffer_limits.pubsub(), server.subscriber_bytes(subscriber));
    let limits = [("events.buffer", held), ("events.hard", hard), ("events.soft", soft)];
    let limits = limits.into_iter().filter(|&(_, bytes)| bytes > 0);
    let limits: Vec<String> =
        limits.map(|(key, bytes)| text!(words, key, size = words.size(bytes), n = count(seconds))).collect();
    let waiting = subscriber.backlog(server.now_us()).messages;
    More {
        settings,
        actions: Vec::new(),
        detail: div("column", [feed(cx, subscriber, waiting), span("muted", limits.join(" "))]),
    }
}

fn rate_choice(cx: Cx, subscriber: &Subscriber) -> Html {
    let line = |word| format!("LAB SUBSCRIBER {} RATE {word}", cli::word(&subscriber.name));
    let mut choices = Vec::from(RATES.map(|(rate, word)| (rate_name(cx, rate), Action::line(line(word)))));
    let chosen = RATES.iter().position(|&(rate, _)| rate == subscriber.rate).unwrap_or_else(|| {
        choices.push((rate_name(cx, subscriber.rate), Action::Run(Vec::new())));
        RATES.len()
    });
    cx.select(span("", text!(cx.words, "events.reads")), chosen, choices)
}

fn rate_name(cx: Cx, rate: u64) -> String {
    let template = match rate {
        KEEPS_UP => "events.rate_max",
        0 => "events.rate_none",
        _ => "events.rate",
    };
    text!(cx.words, template, n = count(rate))
}

fn feed(cx: Cx, subscriber: &Subscriber, waiting: u64) -> Html {
    let (words, start_ms) = (cx.words, cx.session.lab().script().options().start_ms);
    if subscriber.notices.is_empty() {
        return div("placeholder", [say!(words, "events.placeholder")]);
    }
    let mut head = Vec::new();
    for title in ["events.key", "events.event", "events.deadline", "events.sent", "events.fate"] {
        head.push(element("th", "", say!(words, title)));
    }
    let mut rows = vec![group("tr", "", head)];
    let time = |ms: i64| {
        let elapsed = words.elapsed((ms - start_ms).max(0));
        elapsed.strip_prefix("+00:").unwrap_or(&elapsed).to_owned()
    };
    for (age, notice) in subscriber.notices.iter().rev().take(ROWS_SHOWN).enumerate() {
        let at_ms = notice.at_us / 1000;
        let (class, fate) = match notice.is_lost {
            true => ("lost", "events.lost"),
            false if (age as u64) < waiting => ("", "events.waiting"),
            false => ("", "events.got"),
        };
        let late = match notice.deadline_ms {
            Some(deadline_ms) if notice.event == "expired" => {
                text!(
                    words,
                    "events.lateness",
                    span = words.span(cx.node().server().wall_ms(notice.at_us) - deadline_ms)
                )
            }
            _ => String::new(),
        };
        let cells = vec![
            element("td", "code", name(&notice.subject).into()),
            element("td", "code", notice.event.into()),
            element("td", "code", notice.deadline_ms.map_or(String::new(), time).into()),
            group("td", "", vec![span("code", time(at_ms)), span("muted", late)]),
            element("td", "", say!(words, fate)),
        ];
        rows.push(group("tr", class, cells));
    }
    element("table", "feed", group("tbody", "", rows))
}
