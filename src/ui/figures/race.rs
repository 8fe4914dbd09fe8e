//! The policy race: hit ratio against memory, with a line for each policy.

use super::Drawing;
use super::svg::{anchored_label, chart, dot, label, line};
use crate::engine::evict::Policy;
use crate::lab::race::{
    Advice, BELADY, Doubt, FEW_READS, FEWEST_READS, MOST_READS, RUNNERS, Race, SHORTEST_US, SIZES, Source,
};
use crate::scene::units::{count, decimal};
use crate::session::Trial;
use crate::session::{Stage, TrialAction};
use crate::ui::controls::{div, group, span};
use crate::ui::{Action, Cx, Words};
use yew::prelude::*;

pub const EXAMPLE: &str = "\
LAB TRAFFIC shop RATE 80 KEYS 1000 PATTERN zipf MOVE 90s OP cache-aside SIZE 2kb TTL 1h
LAB TRAFFIC crawler RATE 20 PATTERN fresh PREFIX page: OP cache-aside SIZE 2kb TTL 1h
LAB ADVANCE 1s";

/// The height of a runner's label, which compare.css repeats.
const ROW: f64 = 26.0;
const BASELINE: f64 = ROW * RUNNERS as f64;
const HEIGHT: f64 = BASELINE + 20.0;
/// Where the lines end. From there on, each is led to its label.
const RIGHT: f64 = 0.86;
/// A colour for each way of ranking keys, and a dash for each family.
const CLASSES: [&str; RUNNERS] = [
    "runner lru volatile",
    "runner lfu volatile",
    "runner random volatile",
    "runner ttl volatile",
    "runner lru",
    "runner lfu",
    "runner random",
    "runner refusing",
    "runner lru exact",
    "runner lfu exact",
    "runner exact",
];

fn name(words: &Words, runner: usize) -> String {
    match Policy::NAMES.get(runner) {
        Some(&name) => name.to_owned(),
        None => text!(words, ["race.exact_lru", "race.exact_lfu", "race.belady"][runner - Policy::NAMES.len()]),
    }
}

fn share(race: &Race, hits: u64) -> f64 {
    hits as f64 / race.trace().reads() as f64
}

fn ratio(race: &Race, hits: u64) -> String {
    decimal(100.0 * share(race, hits), 0) + "%"
}

pub(super) fn draw(cx: Cx) -> Drawing {
    let (words, race, source) = (cx.words, cx.session.trials.race.as_deref(), cx.session.race_source());
    let is_over = cx.session.trial_stage(Trial::Race) == Stage::Over;
    let mut action = cx.trial_action(Trial::Race, "race.run");
    let (sentence, body) = match race {
        Some(race) if race.can_be_won() => {
            let sentence = if is_over { verdict(cx, race, &mut action) } else { say!(words, "race.working") };
            (
                sentence,
                div(
                    "race",
                    [div("row muted", [span("", say!(words, "race.title"))]), lines(cx, race), assumptions(cx, race)],
                ),
            )
        }
        _ => {
            if is_over && !matches!(source, Source::Streams(_)) {
                action = (text!(words, "race.add_traffic"), Action::RunText(EXAMPLE.into()));
            }
            (
                say!(words, if is_over { "race.no_reads" } else { "race.working" }),
                div("placeholder", [say!(words, "race.empty")]),
            )
        }
    };
    let (mut choices, mut chosen) = (Vec::new(), 0);
    let capture = race.is_some_and(|race| race.has_capture).then_some(Source::Capture);
    for choice in [Source::Streams(FEW_READS), Source::Streams(MOST_READS), Source::Script].into_iter().chain(capture) {
        chosen = if choice == source { choices.len() } else { chosen };
        let name = match choice {
            Source::Streams(reads) => text!(words, "race.streams", reads = count(reads as u64)),
            Source::Script => text!(words, "race.script"),
            Source::Capture => text!(words, "race.capture"),
        };
        choices.push((name, Action::Trial(TrialAction::Source(choice))));
    }
    Drawing {
        sentence: cx.trial_sentence(Trial::Race, sentence),
        body: div("column", [body, div("folds", [cx.traffic_form()])]),
        actions: vec![action],
        settings: vec![
            cx.trial_progress(Trial::Race, race.map_or(0.0, Race::progress)),
            cx.select(say!(words, "race.source"), chosen, choices),
            cx.setting("maxmemory-samples"),
        ],
        step: None,
    }
}

/// Also makes `action` follow the advice, unless the server already does.
fn verdict(cx: Cx, race: &Race, action: &mut (String, Action)) -> Html {
    let words = cx.words;
    let Some(Advice { policy, size: enough }) = race.advice() else { return too_short(words, race) };
    let size = enough.unwrap_or(SIZES.len() - 1);
    let (config, bytes) =
        (cx.node().server().config(), race.maxmemory(if enough.is_some() { SIZES[size] } else { 100 }));
    if config.maxmemory_policy != policy || config.maxmemory != bytes {
        let line = format!("CONFIG SET maxmemory-policy {} maxmemory {bytes}", policy.name());
        *action = (text!(words, "race.apply", policy = policy.name(), memory = words.size(bytes)), Action::line(line));
    }
    say!(
        words,
        if enough.is_some() { "race.enough" } else { "race.needs_more" },
        policy = policy.name(),
        room = words.size(race.room(SIZES[size])),
        ratio = ratio(race, race.scores()[size][policy as usize].hits),
        all = words.size(race.room(100)),
        most = ratio(race, race.trace().possible_hits()),
    )
}

fn too_short(words: &Words, race: &Race) -> Html {
    let trace = race.trace();
    match race.doubt() {
        Some(Doubt::KeysStillAppear { percent }) => {
            let is_stream = matches!(race.source, Source::Streams(reads) if reads < MOST_READS);
            let key = match () {
                _ if trace.is_full() => "race.too_many_keys",
                _ if is_stream => "race.new_keys_in_streams",
                _ => "race.new_keys",
            };
            say!(words, key, percent = count(percent))
        }
        Some(Doubt::Brief) => {
            say!(words, "race.brief", span = words.span(trace.span_us() / 1000), least = words.span(SHORTEST_US / 1000))
        }
        _ => say!(words, "race.few_reads", reads = count(trace.reads()), least = count(FEWEST_READS)),
    }
}

fn lines(cx: Cx, race: &Race) -> Html {
    let (words, scores, picked) = (cx.words, race.scores(), cx.session.trials.picked);
    let x = |size: usize| RIGHT * size as f64 / (SIZES.len() - 1) as f64;
    // The axis starts at a whole tenth below the lowest score, since the lines would otherwise run together.
    let (mut shapes, most) = (Vec::new(), race.trace().possible_hits());
    let mut tenths = if scores.is_empty() { 0 } else { 9 };
    for scores in scores {
        for score in scores {
            tenths = tenths.min((share(race, score.hits.min(most - 1)) * 10.0) as u64);
        }
    }
    let (bottom, top) = (tenths as f64 / 10.0, share(race, most));
    let height_of = |share: f64| BASELINE - (BASELINE - ROW / 2.0) * (share - bottom) / (top - bottom);
    let y = |hits: u64| height_of(share(race, hits));
    shapes.push(line("rule", (0.0, y(most)), (RIGHT, y(most))));
    shapes.push(label("", (0.0, y(most) - 4.0), text!(words, "race.ceiling", most = ratio(race, most))));
    for tenth in tenths..10 {
        let at = height_of(tenth as f64 / 10.0);
        if at > ROW * 1.5 {
            shapes.push(line("rule", (0.0, at), (RIGHT, at)));
            shapes.push(anchored_label("", "end", (RIGHT, at - 4.0), format!("{}%", tenth * 10)));
        }
    }
    for (size, &percent) in SIZES.iter().enumerate() {
        shapes.push(line("rule", (x(size), BASELINE), (x(size), BASELINE + 4.0)));
        let class = if size == 0 || size + 1 == SIZES.len() { "" } else { "minor" };
        shapes.push(label(class, (x(size), HEIGHT - 3.0), words.size(race.room(percent))));
    }

    if let Some(size) = race.advice().and_then(|advice| advice.size) {
        shapes.push(line("advised", (x(size), y(most)), (x(size), BASELINE)));
    }

    // The labels give each line's end. A screen reader is told the whole of one: the picked, or else the advised.
    let followed = picked.unwrap_or(race.advice().map_or(Policy::AllKeysLru, |advice| advice.policy) as usize);
    let mut told = name(words, followed);
    for (size, scores) in scores.iter().enumerate() {
        told += &text!(
            words,
            "race.told_point",
            ratio = ratio(race, scores[followed].hits),
            room = words.size(race.room(SIZES[size]))
        );
    }

    let mut labels = vec![Html::default(); RUNNERS];
    for runner in 0..RUNNERS {
        let Some(last) = scores.last() else { break };
        // Of equals, the later comes first, which puts Belady at the top.
        let mut place = 0;
        for other in 0..RUNNERS {
            place += usize::from((last[other].hits, other) > (last[runner].hits, runner));
        }
        let (mut parts, mut from, is_picked) = (Vec::new(), None, picked == Some(runner));
        for (size, scores) in scores.iter().enumerate() {
            let to = (x(size), y(scores[runner].hits));
            parts.push(line("", from.replace(to).unwrap_or(to), to));
            if is_picked {
                parts.push(dot("", to, 3.5));
                parts.push(anchored_label(
                    "strong",
                    "start",
                    (to.0 + 0.01, to.1 + 16.0),
                    ratio(race, scores[runner].hits),
                ));
            }
        }
        parts.push(line("leader", from.unwrap_or_default(), (1.0, ROW * (place as f64 + 0.5))));
        let state = if picked.is_none() || is_picked { "" } else { "faded" };
        shapes.push(group("g", state, vec![group("g", CLASSES[runner], parts)]));
        let text = ratio(race, last[runner].hits) + " " + &name(words, runner);
        let pick = Action::Trial(TrialAction::Pick((!is_picked).then_some(runner)));
        labels[place] = div(if is_picked { "picked" } else { state }, [cx.button(CLASSES[runner], text, Some(pick))]);
    }
    div("track", [chart("", HEIGHT, told, shapes), group("div", "runners", labels)])
}

fn assumptions(cx: Cx, race: &Race) -> Html {
    let (words, trace) = (cx.words, race.trace());
    let about = match (cx.session.trials.picked, race.scores().last()) {
        (Some(runner), Some(scores)) => {
            let key = match runner {
                BELADY => "race.about_belady",
                _ if runner == Policy::NoEviction as usize => "race.about_noeviction",
                _ if runner >= Policy::ALL.len() => "race.about_exact",
                _ => "race.about_redis",
            };
            let score = scores[runner];
            say!(words, key, name = name(words, runner), keys = count(score.keys), refused = count(score.refused))
        }
        _ => say!(words, "race.pick"),
    };
    let rules = say!(
        words,
        if trace.is_full() { "race.rules_capped" } else { "race.rules" },
        reads = count(trace.reads()),
        keys = count(trace.keys.len() as u64),
        writes = count(trace.writes),
        span = words.span(trace.span_us() / 1000),
    );
    let setup = say!(words, "race.setup", with_ttl = count(trace.keys_with_ttl));
    div("column", [span("about", about), group("span", "muted", vec![rules, " ".into(), setup])])
}
