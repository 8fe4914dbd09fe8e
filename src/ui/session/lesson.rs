//! What is different about a lesson's run.

use super::{Session, Stage};
use crate::lab::compare::Comparison;
use crate::lab::race::Race;
use crate::ui::Figure;

#[derive(Clone, Copy)]
pub struct Lesson {
    /// A bit for each `Figure` that is on offer.
    pub figures: u32,
    /// The set-up is not shown, and nothing explains what it did: the learner has only what Redis would tell.
    pub is_sealed: bool,
}

impl Session {
    /// Only the playground's build shows lessons, and saying so here lets the small one drop their code.
    pub fn lesson(&self) -> Option<Lesson> {
        self.scene.opening.lesson.filter(|_| super::HAS_PAGE)
    }

    pub fn is_sealed(&self) -> bool {
        self.lesson().is_some_and(|lesson| lesson.is_sealed)
    }

    pub fn offers(&self, figure: Figure) -> bool {
        self.lesson().is_none_or(|lesson| lesson.figures >> figure as u32 & 1 == 1) || self.scene.figure == figure
    }

    pub fn finished_comparison(&self) -> Option<&Comparison> {
        self.trials.comparison.as_deref().filter(|_| self.trial_stage(Figure::Compare) == Stage::Over)
    }

    pub fn finished_race(&self) -> Option<&Race> {
        self.trials.race.as_deref().filter(|_| self.trial_stage(Figure::Race) == Stage::Over)
    }

    /// Of the cycle or the pass that the figure shows.
    pub fn last_step(&self, figure: Figure) -> usize {
        let steps = match (figure, &self.scene.views.cycle, &self.scene.views.pass) {
            (Figure::Sampling, Some(view), _) => view.trace.rounds.len(),
            (Figure::Eviction, _, Some(view)) => view.trace.victims.len(),
            _ => 0,
        };
        steps.saturating_sub(1)
    }
}
