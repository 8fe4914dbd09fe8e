//! What the two figures that work on copies of the run say and offer until that work is over.

use super::Look;
use super::picture::Picture;
use super::words::Sentence;
use crate::session::{Action, Stage, Trial, TrialAction};

impl Look<'_> {
    /// None once it is over.
    pub(super) fn trial_caption(self, trial: Trial, working: &str) -> Option<Sentence> {
        let key = match self.session.trial_stage(trial) {
            Stage::Over => return None,
            Stage::Stopped => "trial.stopped",
            Stage::Outdated if self.session.player.is_playing() => "trial.playing",
            _ => working,
        };
        Some(sentence!(self.words, key))
    }

    fn trial_button(self, key: &str, action: TrialAction) -> (String, Action) {
        (text!(self.words, key), Action::Trial(action))
    }

    pub(super) fn restart_button(self, trial: Trial, key: &str) -> (String, Action) {
        let is_stopped = self.session.trial_stage(trial) == Stage::Stopped;
        self.trial_button(if is_stopped { "trial.carry_on" } else { key }, TrialAction::Restart(trial))
    }

    /// Stop is a button of its own. Pressing Run commits an edit, which starts the work before the press is over.
    pub(super) fn stop_button(self, trial: Trial) -> Option<(String, Action)> {
        let is_working = self.session.trial_stage(trial) == Stage::Working;
        is_working.then(|| self.trial_button("transport.stop", TrialAction::Stop(trial)))
    }

    /// A bar along the foot of the stage.
    pub(super) fn draw_progress(self, picture: &mut Picture, trial: Trial, share: f64) {
        if matches!(self.session.trial_stage(trial), Stage::Working | Stage::Stopped) {
            let (width, y) = (picture.width, picture.height);
            picture.panel("work", "", (0.0, y - 2.0), (width, y));
            picture.panel("work done", "window", (0.0, y - 2.0), (width * share.clamp(0.0, 1.0), y));
        }
    }
}
