//! The pool's sixteen places, best victim on the right.

use crate::engine::evict::pool::{Candidate, POOL_SIZE};
use crate::engine::evict::{Policy, Ranking};
use crate::engine::observe::trace::Search;
use crate::ui::Cx;
use crate::ui::controls::{div, group, span};
use crate::ui::units::name;
use yew::prelude::*;

pub fn title(cx: Cx, policy: Policy) -> Html {
    say!(cx.words, if policy.ranking().is_some() { "eviction.pool" } else { "eviction.no_pool" })
}

/// A score in the terms of the policy, or None if it must have been given under another.
fn score_text(cx: Cx, ranking: Ranking, score: u64, now_ms: i64) -> Option<String> {
    let is_deadline = score > i64::MAX as u64;
    match ranking {
        Ranking::LongestIdle => (!is_deadline && score.is_multiple_of(1000)).then(|| cx.words.span(score as i64)),
        Ranking::LowestCounter => u8::try_from(score).ok().map(|score| (u8::MAX - score).to_string()),
        Ranking::NearestDeadline => is_deadline.then(|| cx.words.span((u64::MAX - score) as i64 - now_ms)),
    }
}

pub fn slots(cx: Cx, policy: Policy, now_ms: i64, pool: &[Candidate], search: Option<&Search>) -> Html {
    let words = cx.words;
    let Some(ranking) = policy.ranking() else { return div("placeholder", [say!(words, "eviction.no_pool_why")]) };
    let victim_place = search.and_then(|search| pool.len().checked_sub(search.missing + 1));
    let is_new = |candidate: &Candidate| {
        let mut samples = search.iter().flat_map(|search| &search.samples);
        samples.any(|sample| sample.admitted && sample.score == candidate.score && sample.name == candidate.name)
    };
    let slot = |(place, candidate): (usize, &Candidate)| {
        let (class, state) = match victim_place {
            Some(victim) if place > victim => ("slot missing", "legend.already_gone"),
            Some(victim) if place == victim => ("slot victim", "legend.victim"),
            _ if is_new(candidate) => ("slot new", "legend.just_sampled"),
            _ => ("slot", ""),
        };
        let score =
            score_text(cx, ranking, candidate.score, now_ms).unwrap_or_else(|| text!(words, "eviction.old_score"));
        html!(<div {class} title={name(&candidate.name)}>{span("score", score)}{span("name", name(&candidate.name))}{span("unseen", text!(words, state))}</div>)
    };
    let empty = (pool.len()..POOL_SIZE).map(|_| div("slot empty", []));
    let mut legend = vec![("glyph looked-at", "legend.just_sampled"), ("glyph evicted", "legend.victim")];
    legend.extend(search.filter(|search| search.missing > 0).map(|_| ("glyph struck", "legend.already_gone")));
    legend.push((
        "",
        if pool.iter().any(|candidate| score_text(cx, ranking, candidate.score, now_ms).is_none()) {
            "legend.old_score"
        } else {
            "legend.scores"
        },
    ));
    [group("div", "pool", empty.chain(pool.iter().enumerate().map(slot)).collect()), cx.legend(&legend)]
        .into_iter()
        .collect()
}
