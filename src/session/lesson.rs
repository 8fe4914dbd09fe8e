//! What is different about a lesson's run.

use super::{Session, Stage, Trial};
use crate::lab::Run;
use crate::lab::compare::Comparison;
use crate::lab::race::Race;
use crate::session::Figure;

#[derive(Clone)]
pub struct Lesson {
    /// Those on offer.
    pub figures: Vec<Figure>,
    /// The set-up is not shown, and nothing explains what it did: the learner has only what Redis would tell.
    pub is_sealed: bool,
}

impl Session {
    pub fn lesson(&self) -> Option<&Lesson> {
        self.page.opening.lesson.as_ref()
    }

    /// A copy of the present moment to try lines on. It has no past, and nobody watches it.
    pub fn fork(&self) -> Self {
        let (run, page) = (Run::new(self.lab().clone()), self.page.clone());
        Self { run, page, has_undo: false, ..Self::new(self.page.figure) }
    }

    pub fn is_sealed(&self) -> bool {
        self.lesson().is_some_and(|lesson| lesson.is_sealed)
    }

    pub fn offers(&self, figure: Figure) -> bool {
        self.lesson().is_none_or(|lesson| lesson.figures.contains(&figure)) || self.page.figure == figure
    }

    pub fn finished_comparison(&self) -> Option<&Comparison> {
        self.trials.comparison.as_deref().filter(|_| self.trial_stage(Trial::Comparison) == Stage::Over)
    }

    pub fn finished_race(&self) -> Option<&Race> {
        self.trials.race.as_deref().filter(|_| self.trial_stage(Trial::Race) == Stage::Over)
    }
}
