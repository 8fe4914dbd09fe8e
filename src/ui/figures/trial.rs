//! The controls of the two figures that work on copies of the run: Compare and the policy race.

use super::Figure;
use crate::ui::session::{Stage, TrialAction};
use crate::ui::{Action, Cx};
use yew::prelude::*;

impl Cx<'_> {
    pub(super) fn trial_action(self, figure: Figure, run_key: &str) -> (String, Action) {
        let key = if self.session.trial_stage(figure) == Stage::Stopped { "compare.carry_on" } else { run_key };
        (text!(self.words, key), Action::Trial(TrialAction::Restart(figure)))
    }

    pub(super) fn trial_sentence(self, figure: Figure, otherwise: Html) -> Html {
        match self.session.trial_stage(figure) {
            Stage::Stopped => say!(self.words, "compare.stopped"),
            Stage::Outdated if self.session.player.is_playing() => say!(self.words, "compare.playing"),
            _ => otherwise,
        }
    }

    /// Stop is a button of its own. Pressing Run commits an edit, which starts the work before the press is over.
    pub(super) fn trial_progress(self, figure: Figure, progress: f64) -> Html {
        let stop = match self.session.trial_stage(figure) {
            Stage::Working => Some(Action::Trial(TrialAction::Stop(figure))),
            Stage::Stopped => None,
            _ => return Html::default(),
        };
        self.progress_bar(progress, Html::default(), stop)
    }
}
