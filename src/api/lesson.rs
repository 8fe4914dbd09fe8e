//! What the lesson player needs to judge a run and to act in it. The checks themselves are in static/js/course/.

use super::lab::Lab;
use super::stage::Stage;
use crate::engine::evict::Policy;
use crate::lab::race::SIZES;
use crate::session::{Action, Playhead, Source, Subject, TrialAction};
use crate::ui::figures;
use std::fmt::{Display, Write};
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
impl Stage {
    /// A throwaway copy of the run, or with 1 or 2, of that side of a finished comparison.
    pub fn fork(&self, side: usize) -> Option<Lab> {
        let session = self.0.session();
        let lab = match side {
            1 | 2 => session.finished_comparison()?.lab(side - 1),
            _ => session.lab(),
        };
        Some(Lab(lab.clone()))
    }

    /// For each of the console's entries from number `first` on, less the set-up: its line, then its replies.
    pub fn said(&self, first: usize) -> Vec<String> {
        let mut said = Vec::new();
        for (number, entry) in self.0.session().page.log.entries() {
            if number >= first && !matches!(entry.source, Source::Setup | Source::Report) {
                let mut replies = String::new();
                for reply in &entry.replies {
                    let _ = writeln!(replies, "{}", reply.text);
                }
                said.push(if entry.is_line() { entry.line.clone() } else { "@message".to_owned() });
                said.push(replies);
            }
        }
        said
    }

    /// `name:value` lines about what is on show.
    pub fn view(&self) -> String {
        let (session, mut text) = (self.0.session(), String::new());
        let mut tell = |name: &str, value: &dyn Display| _ = writeln!(text, "{name}:{value}");
        let page = &session.page;
        tell("busy", &u64::from(session.is_busy()));
        tell("working", &u64::from(session.has_work()));
        tell("percent", &((session.progress().unwrap_or(0.0) * 100.0) as u64));
        tell("stopped", &u64::from(page.is_cut_short));
        tell("entries", &page.log.entries().last().map_or(0, |(number, _)| number + 1));
        tell("figure", &page.figure.name);
        tell("key", &page.selected.as_ref().and_then(|key| str::from_utf8(key).ok()).unwrap_or_default());
        for (number, _, why) in page.problems.iter() {
            tell("problem", &format_args!("{number} {why}"));
        }
        if session.is_telling() {
            tell("story", &page.playheads.take);
            tell("playing", &u64::from(session.playhead(page.figure).is_running));
        }
        let step_of = |subject, steps: usize| {
            let figure = figures::all().find(|figure| figure.subject == subject)?;
            Some(session.playhead(figure).cue.step.min(steps.checked_sub(1)?))
        };
        if let Some(cycle) = &page.views.cycle
            && let Some(step) = step_of(Subject::Cycles, cycle.rounds.len())
            && let (Some(round), Some(last)) = (cycle.rounds.get(step), cycle.rounds.last())
        {
            tell("round", &round.number);
            tell("rounds", &last.number);
            tell("round_keys", &round.keys.len());
            tell("round_dead", &round.tally.dead);
            tell("last_round_keys", &last.keys.len());
            tell("last_round_dead", &last.tally.dead);
            tell("cycle_dead", &cycle.total.dead);
        }
        if let Some(pass) = &page.views.pass
            && let Some(step) = step_of(Subject::Passes, pass.victims.len())
            && let Some(victim) = pass.victims.get(step)
        {
            tell("victim", &(step + 1));
            tell("victims", &pass.victims.len());
            tell("victim_rank", &victim.rank);
        }
        if let Some(race) = session.finished_race() {
            tell("race_advice", &race.advice().map_or("none", |advice| advice.policy.name()));
            tell("race_reads", &race.trace().reads());
            for (size, scores) in SIZES.iter().zip(race.scores()) {
                for (name, score) in Policy::NAMES.iter().zip(scores) {
                    tell(&format!("hits_{}_{size}", name.replace('-', "_")), &score.hits);
                }
            }
        }
        text
    }

    /// Does what the learner's controls would: `run`, `figure`, `key`, `series`, `round`, `victim`, `skip`, `variant`,
    /// `label` or `stop`.
    pub fn steer(&self, control: &str, text: &str, number: usize) {
        let action = match control {
            "run" => Action::Run(text.lines().map(str::to_owned).collect()),
            "figure" => match figures::named(text) {
                Some(figure) => Action::Show(figure),
                None => return,
            },
            "key" => Action::Select(Some(text.to_owned().into())),
            "series" => Action::SetSeries(text.into()),
            "round" | "victim" => match figures::named(if control == "round" { "sampling" } else { "eviction" }) {
                Some(figure) => Action::Cue(figure, Playhead::after_step(number)),
                None => return,
            },
            "skip" => Action::Cue(self.0.session().page.figure, Playhead::OVER),
            "variant" => Action::Trial(TrialAction::Edit(number.min(1) * 2 + 1, text.to_owned())),
            "label" => Action::Trial(TrialAction::Relabel(number.min(1), text.to_owned())),
            _ => Action::Stop,
        };
        self.0.dispatch(action);
    }
}
