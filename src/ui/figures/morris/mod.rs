//! The LFU counter of one key: its bits, the roll of the dice, and how it rises with reads and fades with time.

mod charts;

use super::inspector::read_line;
use super::{Drawing, svg};
use crate::engine::evict::lfu::{self, Field, INITIAL_COUNTER};
use crate::engine::keyspace::db::Entry;
use crate::engine::observe::trace::RollLog;
use crate::ui::controls::{div, element, span, subtitle};
use crate::ui::units::{brief, count, decimal, name};
use crate::ui::{Action, Cx};
use yew::prelude::*;

pub const EXAMPLE: &str = "\
CONFIG SET maxmemory-policy allkeys-lfu
SET product:42 teapot
112 GET product:42";

/// Rolls that missed are shown only this far back, or they would fill the line.
const RECENT_ROLLS: usize = 24;

/// The key on show.
struct Subject<'a> {
    entry: &'a Entry,
    field: Field,
    /// The counter as OBJECT FREQ would give it now.
    computed: u8,
    /// Its rolls, unless something touched it unobserved since.
    log: Option<&'a RollLog>,
}

pub fn draw(cx: Cx) -> Drawing {
    let (shown, words) = (cx.node(), cx.words);
    let config = shown.server().config();
    let subject = subject(cx);
    let settings = vec![
        cx.key_field(subject.as_ref().map(|subject| &subject.entry.name)),
        cx.setting("lfu-log-factor"),
        cx.setting("lfu-decay-time"),
    ];
    let Some(subject) = subject.filter(|_| config.maxmemory_policy.is_lfu()) else {
        let switch = (!config.maxmemory_policy.is_lfu()).then(|| "CONFIG SET maxmemory-policy allkeys-lfu".to_owned());
        let (sentence, label) =
            if switch.is_some() { ("morris.not_lfu", "morris.switch") } else { ("morris.no_key", "morris.create") };
        let lines = switch.into_iter().chain([format!("SET {} teapot", cx.fresh_name("product:"))]);
        let start = Action::Run(lines.collect());
        let body = div(
            "morris",
            [div("placeholder", [say!(words, "morris.explain")]), div("charts", [charts::growth(cx, None)])],
        );
        let sentence = say!(words, sentence, policy = config.maxmemory_policy.name());
        return Drawing {
            sentence,
            body,
            actions: vec![(text!(words, label), start.clone())],
            settings,
            step: Some(start),
        };
    };

    let read = read_line(subject.entry);
    let wait_minutes = config.lfu_decay_time.clamp(1, 1440);
    let actions = vec![
        (text!(words, "morris.read_once"), Action::line(&read)),
        (text!(words, "morris.read_times", n = 100), Action::line(format!("100 {read}"))),
        (text!(words, "morris.read_times", n = count(100_000u32)), Action::line(format!("100000 {read}"))),
        (text!(words, "morris.wait", n = count(wait_minutes)), Action::line(format!("LAB ADVANCE {wait_minutes}m"))),
    ];
    let body = div(
        "morris",
        [
            div(
                "column",
                [
                    subtitle(say!(words, "morris.bits_of", key = name(&subject.entry.name))),
                    cx.bits(subject.field.bits()),
                ],
            ),
            dice(cx, &subject),
            div("charts", [charts::growth(cx, Some(&subject)), charts::decay(cx, &subject)]),
        ],
    );
    Drawing { sentence: sentence(cx, &subject), body, actions, settings, step: Some(Action::line(read)) }
}

/// The selected key, or else the last one touched, or else any.
fn subject(cx: Cx<'_>) -> Option<Subject<'_>> {
    let shown = cx.node();
    let (server, db) = (shown.server(), shown.db());
    let logs = || server.trace.roll_logs().iter().rev().filter(|log| log.db == shown.db_index());
    let mut names = cx.session.page.selected.iter().chain(logs().map(|log| &log.name));
    let entry = db.entry(names.find_map(|key| cx.find_key(key)).or_else(|| db.main().ids().next())?);
    let field = Field::from_bits(server.access_bits(entry));
    let log = logs().find(|log| log.name == entry.name && log.rolls.back().is_some_and(|roll| roll.result == field));
    Some(Subject { entry, field, computed: field.decayed(shown.now_ms(), server.config().lfu_decay_time), log })
}

/// Enough decimals to tell a roll from the chance that it had to beat.
fn roll_text(rolled: f64, chance: f64) -> String {
    if rolled < 0.1 || (rolled - chance).abs() < 0.01 { brief(rolled) } else { decimal(rolled.min(0.99), 2) }
}

fn sentence(cx: Cx, subject: &Subject) -> Html {
    let (words, stored, key) = (cx.words, subject.field.counter, name(&subject.entry.name));
    let truth = subject.entry.truth;
    if subject.entry.value().shared_integer().is_some() && subject.log.is_none() {
        return say!(words, "morris.shared", key = key);
    }
    if subject.field.minute != lfu::minute(cx.wall_ms(truth.last_used_us)) && subject.log.is_none() {
        return say!(words, "morris.was_lru", key = key, counter = subject.computed);
    }
    if subject.computed < stored {
        let minutes = count(subject.field.idle_minutes(cx.node().now_ms()));
        return say!(words, "morris.decayed", minutes = minutes, stored = stored, computed = subject.computed);
    }
    let Some(roll) = subject.log.and_then(|log| log.rolls.back()) else {
        return say!(
            words,
            if truth.touches == 0 { "morris.new" } else { "morris.resting" },
            key = key,
            counter = stored
        );
    };
    let template = match roll.result.counter - roll.decayed {
        _ if roll.decayed == u8::MAX => "morris.saturated",
        _ if roll.chance >= 1.0 => "morris.certain",
        0 => "morris.missed",
        _ => "morris.rose",
    };
    let decay = (roll.decayed < roll.stored)
        .then(|| [say!(words, "morris.decay_first", stored = roll.stored, computed = roll.decayed), " ".into()]);
    let outcome = say!(
        words,
        template,
        read = count(truth.touches),
        rolled = roll_text(roll.rolled, roll.chance),
        chance = brief(roll.chance),
        counter = stored
    );
    decay.into_iter().flatten().chain([outcome]).collect()
}

/// The line from 0 to 1 on which rolls land, with the part that wins.
fn dice(cx: Cx, subject: &Subject) -> Html {
    let (words, counter) = (cx.words, subject.computed);
    let factor = cx.node().server().config().lfu_log_factor;
    let chance = if counter == u8::MAX { 0.0 } else { 1.0 / lfu::odds(counter, factor) as f64 };
    let formula = match counter {
        u8::MAX => text!(words, "morris.chance_full"),
        ..INITIAL_COUNTER => text!(words, "morris.chance_low", counter = counter),
        _ => text!(words, "morris.chance", counter = counter, factor = factor, percent = brief(chance * 100.0)),
    };
    let mut shapes = vec![
        svg::rect("track", (0.0, 1.0), 2.0, 18.0),
        svg::rect("win", (0.0, if chance > 0.0 { chance.max(0.003) } else { 0.0 }), 2.0, 18.0),
    ];
    // After decay the old rolls would stand against a chance that they never had.
    let log = subject.log.filter(|_| subject.computed == subject.field.counter);
    for (age, roll) in log.iter().flat_map(|log| log.rolls.iter().rev().enumerate()) {
        let won = roll.rolled < roll.chance;
        if age == 0 {
            let text = text!(
                words,
                if won { "morris.rolled_up" } else { "morris.rolled_same" },
                rolled = roll_text(roll.rolled, roll.chance)
            );
            shapes.extend(won.then(|| svg::rect("won-before", (0.0, roll.chance), 2.0, 18.0)));
            shapes.push(svg::line("mark", (roll.rolled, 0.0), (roll.rolled, 25.0)));
            shapes.push(svg::label("strong", (roll.rolled, 39.0), text));
        } else if won || age < RECENT_ROLLS {
            shapes.push(svg::dot(if won { "roll won" } else { "roll" }, (roll.rolled, 11.0), 3.0));
        }
    }
    div(
        "dice",
        [
            div("row", [element("code", "formula", (&formula).into()), span("muted", text!(words, "morris.dice_key"))]),
            svg::chart("", 44.0, formula, shapes),
        ],
    )
}
