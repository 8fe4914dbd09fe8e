//! Work on copies of the run: two variants side by side, and the policy race. Neither changes the world.
//!
//! Each starts by itself while its figure is on show and the run is at rest, and again when the run has changed.

use super::{Session, Subject, Trial, pairs};
use crate::lab::Lab;
use crate::lab::compare::Comparison;
use crate::lab::newer::version_line;
use crate::lab::race::{Contents, RUNNERS, Race, Source};
use crate::lab::twin::Twin;

#[derive(Clone)]
pub enum TrialAction {
    /// A card shows this figure, whichever the page's is.
    Pin(Trial),
    Restart(Trial),
    Stop(Trial),
    /// A ready-made pair, or past the last, the learner's own.
    Pair(usize),
    /// Replaces one of `Variants::texts`.
    Edit(usize, String),
    /// Whether the variants start on an empty server.
    SetAlone(bool),
    /// Gives a side the label that the opening would have had in another language.
    Relabel(usize, String),
    Source(Source),
    Pick(Option<usize>),
}

#[derive(Default)]
pub struct Trials {
    pub comparison: Option<Box<Comparison>>,
    /// The lines that it is of.
    compared: [String; 2],
    pub race: Option<Box<Race>>,
    pub(super) twin: Option<Box<Twin>>,
    /// What the learner chose to race, and how long the script was then. A capture loaded since takes its place.
    source: Option<(Source, usize)>,
    /// The runner that the learner has picked out.
    pub picked: Option<usize>,
    // The comparison's, then the race's.
    is_pinned: [bool; 2],
    is_stopped: [bool; 2],
    /// The reader asked for it, so its beats play when it is over.
    is_awaited: [bool; 2],
}

#[derive(Clone, Copy, PartialEq)]
pub enum Stage {
    /// Not begun, or about a run or lines that have since changed.
    Outdated,
    Working,
    Stopped,
    Over,
}

impl Session {
    pub(super) fn apply_to_trials(&mut self, action: TrialAction) {
        self.page.playheads.awaits_press &= matches!(action, TrialAction::Pin(_) | TrialAction::Relabel(..));
        let (trials, variants) = (&mut self.trials, &mut self.page.variants);
        match action {
            TrialAction::Pin(trial) => trials.is_pinned[trial as usize] = true,
            TrialAction::Stop(trial) => {
                (trials.is_stopped[trial as usize], trials.is_awaited[trial as usize]) = (true, false)
            }
            TrialAction::Restart(trial) => {
                trials.is_awaited[trial as usize] = true;
                if self.trial_stage(trial) != Stage::Stopped {
                    self.pause();
                    self.start_trial(trial);
                }
                self.trials.is_stopped[trial as usize] = false;
            }
            TrialAction::Pair(pair) => {
                variants.choose(pair);
                if pair < pairs::ALL.len() {
                    self.page.series = Default::default();
                }
                self.trials.is_awaited[Trial::Comparison as usize] = self.trial_stage(Trial::Comparison) != Stage::Over;
            }
            TrialAction::Edit(index, text) => variants.edit(index, text),
            TrialAction::SetAlone(is_alone) => variants.set_alone(is_alone),
            TrialAction::Relabel(side, label) => self.relabel_variant(side, &label),
            TrialAction::Source(source) => trials.source = Some((source, self.run.lab().script().len())),
            TrialAction::Pick(runner) => trials.picked = runner.filter(|&runner| runner < RUNNERS),
        }
    }

    /// Whether its result is kept back, for beats that play when its work is over or at the first press.
    pub fn will_tell(&self, trial: Trial) -> bool {
        self.trials.is_awaited[trial as usize] || self.page.playheads.awaits_press
    }

    /// Another run may have other traffic.
    pub(super) fn forget_race_source(&mut self) {
        self.trials.source = None;
    }

    pub fn race_source(&self) -> Source {
        let raced = self.trials.race.as_ref().map(|race| race.source);
        self.trials.source.map(|(source, _)| source).or(raced).unwrap_or(Source::Script)
    }

    pub fn trial_stage(&self, trial: Trial) -> Stage {
        let (trials, texts) = (&self.trials, &self.page.variants.texts);
        let (lab, is_over) = match (trial, &trials.race, &trials.comparison) {
            (Trial::Race, Some(race), _) if self.race_source() == race.source => (race.lab(), race.is_over()),
            (Trial::Comparison, _, Some(both)) if trials.compared[0] == texts[1] && trials.compared[1] == texts[3] => {
                (both.common(), both.is_over())
            }
            _ => return Stage::Outdated,
        };
        let is_of_this_run = match trial == Trial::Comparison && self.page.variants.runs_alone() {
            true => {
                lab.script().options() == self.lab().script().options()
                    && lab.world().version() == self.world().version()
            }
            false => lab.script() == self.lab().script() && !self.is_busy(),
        };
        match () {
            _ if !is_of_this_run || self.is_setting_up() => Stage::Outdated,
            _ if is_over => Stage::Over,
            _ if trials.is_stopped[trial as usize] => Stage::Stopped,
            _ => Stage::Working,
        }
    }

    fn start_trial(&mut self, trial: Trial) {
        let texts = &self.page.variants.texts;
        if self.is_busy() {
            return;
        } else if trial == Trial::Race {
            let contents = Contents::of(self.lab().script());
            let is_current = |&(source, lines): &(Source, usize)| match &contents.capture {
                Some(capture) => capture.start < lines,
                None => source != Source::Capture,
            };
            self.trials.source = self.trials.source.filter(is_current);
            let source = self.trials.source.map(|(source, _)| source);
            self.trials.race = Some(Box::new(Race::of(self.lab(), source, &contents)));
        } else {
            let empty = self.page.variants.runs_alone().then(|| self.empty_lab()).flatten();
            let common = empty.as_ref().unwrap_or(self.lab());
            self.trials.comparison = Some(Box::new(Comparison::new(common, [&texts[1], &texts[3]])));
            self.trials.compared = [texts[1].clone(), texts[3].clone()];
        }
        self.trials.is_stopped[trial as usize] = false;
    }

    /// With this run's seed, start time and version.
    fn empty_lab(&self) -> Option<Lab> {
        let mut lab = Lab::new(self.lab().script().options()).ok()?;
        if lab.world().version() != self.world().version() {
            lab.run_line(&version_line(self.world().version()));
        }
        Some(lab)
    }

    /// Whether the run or a trial has work to do.
    pub fn has_work(&self) -> bool {
        self.is_busy() || self.due_trial().is_some() || self.twin_is_due()
    }

    /// Whether the run was opened with two variants.
    pub fn has_own_pair(&self) -> bool {
        !self.page.opening.variants.is_empty()
    }

    fn shows_lives_of_pair(&self) -> bool {
        self.has_own_pair() && self.watched.iter().chain([&self.page.figure]).any(|it| it.subject == Subject::Lives)
    }

    fn due_trial(&self) -> Option<Trial> {
        for trial in [Trial::Comparison, Trial::Race] {
            let is_shown = self.page.figure.subject == Subject::Trial(trial) || self.trials.is_pinned[trial as usize];
            let is_shown = is_shown || trial == Trial::Comparison && self.shows_lives_of_pair();
            let may_run = is_shown && !self.is_busy() && !self.player.is_playing();
            if may_run && matches!(self.trial_stage(trial), Stage::Outdated | Stage::Working) {
                return Some(trial);
            }
        }
        None
    }

    /// Returns whether there was anything to do.
    pub fn resume_trials(&mut self, work: u64) -> bool {
        if self.twin_is_due() {
            self.resume_twin(work);
            return true;
        }
        let Some(trial) = self.due_trial() else { return false };
        match (self.trial_stage(trial), trial, &mut self.trials) {
            (Stage::Working, Trial::Race, Trials { race: Some(race), .. }) => race.resume(work),
            (Stage::Working, _, Trials { comparison: Some(both), .. }) => both.resume(work),
            _ => self.start_trial(trial),
        }
        if self.trial_stage(trial) == Stage::Over && std::mem::take(&mut self.trials.is_awaited[trial as usize]) {
            self.page.playheads.begin(vec![Subject::Trial(trial)], !self.reduces_motion);
        }
        true
    }
}
