//! Work on copies of the run: two variants side by side, and the policy race. Neither changes the world.
//!
//! Each starts by itself while its figure is on show and the run is at rest, and again when the run has changed.

use super::{Session, Subject, Trial, pairs};
use crate::lab::compare::Comparison;
use crate::lab::race::{Contents, Race, Source};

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
    /// Gives a side the label that the opening would have had in another language.
    Relabel(usize, String),
    Source(Source),
    Pick(Option<usize>),
}

#[derive(Clone)]
pub struct Variants {
    /// The first one's label and lines, then the second one's.
    pub texts: Vec<String>,
    /// The latest that were not ready-made, if any.
    pub own: Vec<String>,
    /// The ready-made pair that these are, or began as.
    pub pair: usize,
}

impl Variants {
    /// Without any, the first ready-made pair.
    pub fn new(given: &[String]) -> Self {
        let mut variants = Self { texts: pairs::texts(0), own: given.to_vec(), pair: 0 };
        if !given.is_empty() {
            variants.texts = given.to_vec();
        }
        for pair in 0..pairs::ALL.len() {
            if pairs::texts(pair) == given {
                (variants.pair, variants.own) = (pair, Vec::new());
            }
        }
        variants
    }

    pub fn is_ready_made(&self) -> bool {
        self.texts == pairs::texts(self.pair)
    }
}

#[derive(Default)]
pub struct Trials {
    pub comparison: Option<Box<Comparison>>,
    /// The lines that it is of.
    compared: [String; 2],
    pub race: Option<Box<Race>>,
    /// What the learner chose to race, and how long the script was then. A capture loaded since takes its place.
    source: Option<(Source, usize)>,
    /// The runner that the learner has picked out.
    pub picked: Option<usize>,
    // The comparison's, then the race's.
    is_pinned: [bool; 2],
    is_stopped: [bool; 2],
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
        let (trials, variants) = (&mut self.trials, &mut self.page.variants);
        match action {
            TrialAction::Pin(trial) => trials.is_pinned[trial as usize] = true,
            TrialAction::Stop(trial) => trials.is_stopped[trial as usize] = true,
            TrialAction::Restart(trial) => {
                if self.trial_stage(trial) != Stage::Stopped {
                    self.pause();
                    self.start_trial(trial);
                }
                self.trials.is_stopped[trial as usize] = false;
            }
            TrialAction::Pair(pair) if pair < pairs::ALL.len() => {
                (variants.pair, variants.texts) = (pair, pairs::texts(pair));
                self.page.series = Default::default();
            }
            TrialAction::Pair(_) => variants.texts = variants.own.clone(),
            TrialAction::Edit(index, text) => {
                variants.texts[index] = text;
                variants.own = variants.texts.clone();
            }
            TrialAction::Relabel(side, label) => self.relabel_variant(side, &label),
            TrialAction::Source(source) => trials.source = Some((source, self.run.lab().script().len())),
            TrialAction::Pick(runner) => trials.picked = runner,
        }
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
        match () {
            _ if self.is_busy() || lab.script() != self.lab().script() => Stage::Outdated,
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
            self.trials.comparison = Some(Box::new(Comparison::new(self.lab(), [&texts[1], &texts[3]])));
            self.trials.compared = [texts[1].clone(), texts[3].clone()];
        }
        self.trials.is_stopped[trial as usize] = false;
    }

    /// Whether the run or a trial has work to do.
    pub fn has_work(&self) -> bool {
        self.is_busy() || self.due_trial().is_some()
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
        let Some(trial) = self.due_trial() else { return false };
        match (self.trial_stage(trial), trial, &mut self.trials) {
            (Stage::Working, Trial::Race, Trials { race: Some(race), .. }) => race.resume(work),
            (Stage::Working, _, Trials { comparison: Some(both), .. }) => both.resume(work),
            _ => self.start_trial(trial),
        }
        true
    }
}
