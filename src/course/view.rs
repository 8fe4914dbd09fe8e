//! The facts of `@view`: what the figures have on show.

use super::check::Value;
use crate::engine::evict::Policy;
use crate::lab::race::SIZES;
use crate::session::{Session, Subject};

pub fn facts(session: &Session, start_us: i64) -> Vec<(String, Value)> {
    let page = &session.page;
    let key = page.selected.as_ref().and_then(|key| str::from_utf8(key).ok()).unwrap_or_default();
    let mut words = vec![("figure", page.figure.name), ("key", key)];
    let mut numbers = vec![("seconds", ((session.world().now_us() - start_us) / 1000) as f64 / 1000.0)];
    let mut scores = Vec::new();

    let step_of = |subject, steps: usize| {
        let mut offered = [&page.figure]
            .into_iter()
            .chain(session.lesson().iter().flat_map(|lesson| &lesson.figures))
            .copied()
            .collect::<Vec<_>>();
        offered.retain(|figure| figure.subject == subject);
        Some(offered.first().map_or(0, |figure| session.playhead(figure).cue.step).min(steps.checked_sub(1)?))
    };
    if let Some(cycle) = &page.views.cycle
        && let Some(step) = step_of(Subject::Cycles, cycle.rounds.len())
        && let (Some(round), Some(last)) = (cycle.rounds.get(step), cycle.rounds.last())
    {
        numbers.extend([
            ("round", round.number as f64),
            ("rounds", last.number as f64),
            ("round_keys", round.keys.len() as f64),
            ("round_dead", round.tally.dead as f64),
            ("last_round_keys", last.keys.len() as f64),
            ("last_round_dead", last.tally.dead as f64),
            ("cycle_dead", cycle.total.dead as f64),
        ]);
    }
    if let Some(pass) = &page.views.pass
        && let Some(step) = step_of(Subject::Passes, pass.victims.len())
        && let Some(victim) = pass.victims.get(step)
    {
        numbers.extend([
            ("victim", (step + 1) as f64),
            ("victims", pass.victims.len() as f64),
            ("victim_rank", victim.rank as f64),
        ]);
    }
    if let Some(race) = session.finished_race() {
        words.push(("race_advice", race.advice().map_or("none", |advice| advice.policy.name())));
        numbers.push(("race_reads", race.trace().reads() as f64));
        for (size, row) in SIZES.iter().zip(race.scores()) {
            for (name, score) in Policy::ALL.map(Policy::name).iter().zip(row) {
                scores.push((format!("hits_{}_{size}", name.replace('-', "_")), Value::Number(score.hits as f64)));
            }
        }
    }
    let words = words.into_iter().map(|(name, word)| (name.to_owned(), Value::Word(word.to_owned())));
    words
        .chain(numbers.into_iter().map(|(name, number)| (name.to_owned(), Value::Number(number))))
        .chain(scores)
        .collect()
}
