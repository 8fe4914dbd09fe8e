//! The controls of the two figures that work on copies of the run: Compare and the policy race.

use crate::session::Trial;
use crate::session::{Stage, TrialAction};
use crate::ui::{Action, Cx};
use yew::prelude::*;

impl Cx<'_> {
    pub(super) fn trial_action(self, trial: Trial, run_key: &str) -> (String, Action) {
        let key = if self.session.trial_stage(trial) == Stage::Stopped { "compare.carry_on" } else { run_key };
        (text!(self.words, key), Action::Trial(TrialAction::Restart(trial)))
    }

    pub(super) fn trial_sentence(self, trial: Trial, otherwise: Html) -> Html {
        match self.session.trial_stage(trial) {
            Stage::Stopped => say!(self.words, "compare.stopped"),
            Stage::Outdated if self.session.player.is_playing() => say!(self.words, "compare.playing"),
            _ => otherwise,
        }
    }

    /// Stop is a button of its own. Pressing Run commits an edit, which starts the work before the press is over.
    pub(super) fn trial_progress(self, trial: Trial, progress: f64) -> Html {
        let stop = match self.session.trial_stage(trial) {
            Stage::Working => Some(Action::Trial(TrialAction::Stop(trial))),
            Stage::Stopped => None,
            _ => return Html::default(),
        };
        self.progress_bar(progress, Html::default(), stop)
    }
}
