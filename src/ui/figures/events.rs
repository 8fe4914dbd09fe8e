//! Keyspace notifications as one subscriber gets them: late, and sometimes never.

use super::Drawing;
use super::svg::{chart, rect};
use crate::engine::clients::Overflow;
use crate::engine::clients::subscribers::{KEEPS_UP, Link, Subscriber};
use crate::lab::cli;
use crate::scene::units::{count, name};
use crate::ui::controls::{div, element, group, span};
use crate::ui::{Action, Cx};
use yew::prelude::*;

pub const EXAMPLE: &str = "\
CONFIG SET notify-keyspace-events Ex
LAB SUBSCRIBER worker
LAB FILL 200 PREFIX cart: TTL 1h
LAB FILL 8 PREFIX order: TTL 1s OVER 8s UPTO 5
LAB SUBSCRIBER worker DOWN
LAB FILL 4 PREFIX invoice: TTL 1s OVER 2s
LAB ADVANCE 2s";

const ROWS_SHOWN: usize = 9;
const RATES: [(u64, &str); 4] = [(KEEPS_UP, "MAX"), (100, "100"), (1, "1"), (0, "0")];

fn lines(text: String) -> Action {
    Action::RunText(text.into())
}

pub fn draw(cx: Cx) -> Drawing {
    let (server, words) = (cx.node().server(), cx.words);
    let flags = server.config().keyspace_events;
    let is_on = flags.has(b'K') || flags.has(b'E');
    let switch_on = if is_on { "" } else { "CONFIG SET notify-keyspace-events Ex\n" };
    let mut settings = vec![cx.setting("notify-keyspace-events")];
    let step = Some(Action::line(cx.look().next_tick_line()));
    let Some(subscriber) = server.subscribers().last() else {
        return Drawing {
            sentence: say!(words, "events.nobody"),
            body: div("placeholder", [say!(words, "events.placeholder")]),
            actions: vec![(text!(words, "events.subscribe"), lines(format!("{switch_on}LAB SUBSCRIBER worker")))],
            settings,
            step,
        };
    };

    let backlog = subscriber.backlog(server.now_us());
    let change = |rest: &str| format!("LAB SUBSCRIBER {} {rest}", cli::word(&subscriber.name));
    let fill = |rest: &str| {
        format!("{switch_on}LAB FILL {rest} PREFIX {}: TTL 1s\nLAB ADVANCE 3s", cx.look().fresh_name("job"))
    };
    let expire = (text!(words, "events.expire"), lines(fill("3")));
    let actions = if matches!(subscriber.link, Link::Up(_)) {
        let flood = format!(
            "CONFIG SET client-output-buffer-limit \"pubsub 64kb 0 0\"\n{}\n{}",
            change("RATE 100"),
            fill("3000 JITTER 150%")
        );
        vec![
            expire,
            (text!(words, "events.take_down"), Action::line(change("DOWN"))),
            (text!(words, "events.flood"), lines(flood)),
        ]
    } else {
        vec![(text!(words, "events.bring_back"), Action::line(change("UP"))), expire]
    };

    let (mut choices, mut chosen) = (Vec::new(), RATES.len());
    for (index, (rate, word)) in RATES.into_iter().enumerate() {
        chosen = if rate == subscriber.rate { index } else { chosen };
        choices.push((rate_name(cx, rate), Action::line(change(&format!("RATE {word}")))));
    }
    if chosen == RATES.len() {
        choices.push((rate_name(cx, subscriber.rate), Action::Run(Vec::new())));
    }
    settings.push(cx.select(span("", text!(words, "events.reads")), chosen, choices));

    let late = subscriber.notices.last().filter(|notice| notice.event == "expired");
    let template = match subscriber.link {
        Link::Dropped(Overflow::HardLimit) => "events.dropped_hard",
        Link::Dropped(Overflow::SoftLimit) => "events.dropped_soft",
        Link::Dropped(Overflow::AllClients) => "events.dropped_largest",
        Link::Down => "events.down",
        _ if backlog.messages > 0 => "events.behind",
        _ if !is_on => "events.off",
        _ if subscriber.notices.last().is_some_and(|notice| notice.is_lost) => "events.back",
        _ if late.is_some() => "events.late",
        _ => "events.listening",
    };
    let sentence = say!(
        words,
        template,
        name = name(&subscriber.name),
        lost = count(subscriber.lost),
        n = count(backlog.messages),
        key = late.map_or(String::new(), |notice| name(&notice.subject)),
        span = words
            .span(late.map_or(0, |notice| cx.node().server().wall_ms(notice.at_us) - notice.deadline_ms.unwrap_or(0))),
    );

    let [hard, soft, seconds] = server.config().buffer_limits.pubsub();
    let held_bytes = server.subscriber_bytes(subscriber);
    let full = if hard > 0 { hard } else { soft.max(held_bytes).max(1) };
    let buffer = text!(words, "events.buffer", size = words.size(held_bytes));
    let bar =
        vec![rect("track", (0.0, 1.0), 0.0, 12.0), rect("amber", (0.0, held_bytes as f64 / full as f64), 0.0, 12.0)];
    let mut tally = vec![element("b", "", say!(words, "events.subscriber", name = name(&subscriber.name)))];
    for (label, number) in [
        ("events.got", subscriber.published - subscriber.lost - backlog.messages),
        ("events.waiting", backlog.messages),
        ("events.lost", subscriber.lost),
    ] {
        tally.push(div("row", [say!(words, label), element("b", "", count(number).into())]));
    }
    tally.push(chart("", 12.0, buffer.clone(), bar));
    tally.push(span("muted", buffer));
    if hard > 0 {
        tally.push(span("muted", text!(words, "events.hard", size = words.size(hard))));
    }
    if soft > 0 {
        tally.push(span("muted", text!(words, "events.soft", size = words.size(soft), n = count(seconds))));
    }
    let body = div("events", [feed(cx, subscriber, backlog.messages), group("div", "column evidence", tally)]);
    Drawing { sentence, body, actions, settings, step }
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
