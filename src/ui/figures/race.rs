//! Under More in the policy race: what is raced, and the scores of all eleven runners.

use super::More;
use crate::engine::evict::Policy;
use crate::lab::race::{BELADY, FEW_READS, MOST_READS, RUNNERS, Race, SIZES, Source};
use crate::scene::race::{name, ratio};
use crate::scene::units::count;
use crate::session::TrialAction;
use crate::ui::controls::{div, element, group, span};
use crate::ui::{Action, Cx};
use std::cmp::Reverse;
use yew::prelude::*;

pub(super) fn more(cx: Cx) -> More {
    let (words, race, source) = (cx.words, cx.session.trials.race.as_deref(), cx.session.race_source());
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
    let results =
        race.filter(|race| race.can_be_won()).map(|race| div("column race", [table(cx, race), assumptions(cx, race)]));
    More {
        settings: vec![
            cx.select(say!(words, "race.source"), chosen, choices),
            cx.setting("maxmemory-samples"),
            div("folds", [cx.traffic_form()]),
        ],
        actions: Vec::new(),
        detail: results.unwrap_or_default(),
    }
}

/// Best first. Pressing a name adds its line to the chart.
fn table(cx: Cx, race: &Race) -> Html {
    let (words, scores, picked) = (cx.words, race.scores(), cx.session.trials.picked);
    let mut runners: Vec<usize> = (0..RUNNERS).collect();
    runners.sort_by_key(|&runner| Reverse((scores.iter().map(|scores| scores[runner].hits).sum::<u64>(), runner)));
    let sizes = SIZES.iter().map(|&percent| {
        // Korean has no space before a unit, and on a phone the unit needs a line of its own.
        let size = words.size(race.room(percent));
        let (number, unit) = size.split_at(size.find(char::is_alphabetic).unwrap_or(0));
        html!(<th>{number}<wbr />{unit}</th>)
    });
    let head = group("tr", "", [element("td", "", Html::default())].into_iter().chain(sizes).collect());
    let row = |runner: usize| {
        let is_picked = picked == Some(runner);
        let onclick = cx.store.sender(Action::Trial(TrialAction::Pick((!is_picked).then_some(runner))));
        let button = html!(<button type="button" class="quiet" aria-pressed={is_picked.to_string()} {onclick}>{name(words, runner)}</button>);
        let ratios = scores.iter().map(|scores| element("td", "", ratio(race, scores[runner].hits).into()));
        group("tr", "", [element("th", "", button)].into_iter().chain(ratios).collect())
    };
    group(
        "table",
        "runners",
        vec![element("thead", "", head), group("tbody", "", runners.into_iter().map(row).collect())],
    )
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
