//! An attempt as it is stored. A run is its lines, so opening one runs them again. No password is among them.

use super::Play;
use super::agenda::Chore;
use crate::lab::privacy::passwords;
use crate::session::{Action, Session, TrialAction};
use lessonc::{Item, Word};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Saved {
    pub seed: i64,
    pub is_finished: bool,
    answers: BTreeMap<String, String>,
    /// What the learner ran after the set-up.
    run: Vec<Stretch>,
    figure: String,
    /// The lines of each side of the comparison, if they were edited.
    variants: Vec<String>,
    /// An incident's application as last replayed, and as it stands in the editor. None if it is the lesson's own.
    app: Option<String>,
    draft: Option<String>,
    /// The tasks that were ticked before that replay.
    kept: Vec<String>,
    has_passed: bool,
}

/// Lines, and the task that was ticked at the end of them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct Stretch {
    lines: Vec<String>,
    task: Option<String>,
}

impl Saved {
    /// Whether the learner has only looked.
    pub fn is_untouched(&self) -> bool {
        *self == Self { seed: self.seed, figure: self.figure.clone(), ..Self::default() }
    }
}

impl Play {
    /// None while the run is not one to come back to: it is being opened, solved or restored.
    pub fn saved(&self, session: &Session) -> Option<Saved> {
        let mut from =
            self.start.as_ref().filter(|_| !self.is_acting() && !session.is_busy() && !session.page.is_cut_short)?;
        let (whole, mut run) = (session.whole_script(), Vec::new());
        for key in self.lesson.all(Word::Task).map(Item::key).filter(|key| !self.ticks.kept.contains(key)) {
            let Some(tick) = self.ticks.moments.get(&key).filter(|tick| tick.script.way_to(whole).is_some()) else {
                break;
            };
            let Some(lines) = from.way_to(&tick.script) else { break };
            run.push(Stretch { lines: lines.collect(), task: Some(key) });
            from = &tick.script;
        }
        let lines: Vec<_> = from.way_to(whole).into_iter().flatten().collect();
        run.extend((!lines.is_empty()).then_some(Stretch { lines, task: None }));

        let original = self.lesson.script(Word::App).join("\n");
        let edited = |lines: &String| (*lines != original).then(|| passwords::hide_in_text(lines));
        let (variants, given) = (&session.page.variants.texts, &session.page.opening.variants);
        let are_edited = !given.is_empty() && [1, 3].into_iter().any(|side| variants[side] != given[side]);
        Some(Saved {
            seed: self.seed,
            is_finished: self.current().is_none(),
            answers: self.answers.clone(),
            run,
            figure: session.page.figure.name.to_owned(),
            variants: [1, 3]
                .into_iter()
                .filter(|_| are_edited)
                .map(|side| passwords::hide_in_text(&variants[side]))
                .collect(),
            app: edited(&self.app),
            draft: edited(&self.draft),
            kept: self.ticks.kept.iter().cloned().collect(),
            has_passed: self.has_passed,
        })
    }

    /// For a play that has not begun. Whatever the lesson no longer has is passed over.
    pub fn restore(&mut self, saved: Saved) {
        let is_offered = |(key, option): &(String, String)| {
            let question = self.lesson.steps().find(|step| step.key() == *key);
            question
                .is_some_and(|question| self.lesson.options(question, self.seed).iter().any(|(name, _)| name == option))
        };
        self.answers = saved.answers.into_iter().filter(is_offered).collect();
        self.draft = saved.draft.unwrap_or_else(|| self.app.clone());
        self.app = saved.app.unwrap_or_else(|| self.app.clone());
        (self.ticks.shown, self.has_passed) = (saved.kept.into_iter().collect(), saved.has_passed);
        for Stretch { lines, task } in saved.run {
            self.agenda.extend((!lines.is_empty()).then_some(Chore::Act(Action::Run(lines))));
            self.agenda.extend(task.map(Chore::Tick));
        }
        let edits =
            [1, 3].into_iter().zip(saved.variants).map(|(side, lines)| Action::Trial(TrialAction::Edit(side, lines)));
        let shown = self.offered().unwrap_or_default().into_iter().find(|figure| figure.name == saved.figure);
        self.agenda.extend(edits.chain(shown.map(Action::Show)).map(Chore::Act).chain([Chore::Skip]));
    }
}
