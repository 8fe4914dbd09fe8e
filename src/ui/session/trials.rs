//! Work on copies of the run: two variants side by side, and the policy race. Neither changes the world.
//!
//! Each starts by itself while its figure is on show and the run is at rest, and again when the run has changed.

use super::{HAS_PAGE, Session};
use crate::lab::compare::Comparison;
use crate::lab::race::{Contents, Race, Source};
use crate::ui::Figure;
use crate::ui::figures::pairs;

#[derive(Clone)]
pub enum TrialAction {
    /// A card shows this figure, whichever the scene's is.
    Pin(Figure),
    Restart(Figure),
    Stop(Figure),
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

fn slot(figure: Figure) -> usize {
    usize::from(figure == Figure::Race)
}

impl Session {
    pub(super) fn apply_to_trials(&mut self, action: TrialAction) {
        let (trials, variants) = (&mut self.trials, &mut self.scene.variants);
        match action {
            TrialAction::Pin(figure) => trials.is_pinned[slot(figure)] = true,
            TrialAction::Stop(figure) => trials.is_stopped[slot(figure)] = true,
            TrialAction::Restart(figure) => {
                if self.trial_stage(figure) != Stage::Stopped {
                    self.pause();
                    self.start_trial(figure);
                }
                self.trials.is_stopped[slot(figure)] = false;
            }
            TrialAction::Pair(pair) if pair < pairs::ALL.len() => {
                (variants.pair, variants.texts) = (pair, pairs::texts(pair));
                self.scene.series = Default::default();
            }
            TrialAction::Pair(_) => variants.texts = variants.own.clone(),
            TrialAction::Edit(index, text) => {
                variants.texts[index] = text;
                variants.own = variants.texts.clone();
            }
            TrialAction::Relabel(side, label) if HAS_PAGE => self.relabel_variant(side, &label),
            TrialAction::Relabel(..) => {}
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

    pub fn trial_stage(&self, figure: Figure) -> Stage {
        let (trials, texts) = (&self.trials, &self.scene.variants.texts);
        let (lab, is_over) = match (figure, &trials.race, &trials.comparison) {
            (Figure::Race, Some(race), _) if self.race_source() == race.source => (race.lab(), race.is_over()),
            (Figure::Compare, _, Some(both)) if trials.compared[0] == texts[1] && trials.compared[1] == texts[3] => {
                (both.common(), both.is_over())
            }
            _ => return Stage::Outdated,
        };
        match () {
            _ if self.is_busy() || lab.script() != self.lab().script() => Stage::Outdated,
            _ if is_over => Stage::Over,
            _ if trials.is_stopped[slot(figure)] => Stage::Stopped,
            _ => Stage::Working,
        }
    }

    fn start_trial(&mut self, figure: Figure) {
        let texts = &self.scene.variants.texts;
        if self.is_busy() {
            return;
        } else if figure == Figure::Race {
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
        self.trials.is_stopped[slot(figure)] = false;
    }

    /// Whether the run or a trial has work to do.
    pub fn has_work(&self) -> bool {
        self.is_busy() || self.due_trial().is_some()
    }

    fn due_trial(&self) -> Option<Figure> {
        for figure in [Figure::Compare, Figure::Race] {
            let is_shown = self.scene.figure == figure || self.trials.is_pinned[slot(figure)];
            let may_run = is_shown && !self.is_busy() && !self.player.is_playing();
            if may_run && matches!(self.trial_stage(figure), Stage::Outdated | Stage::Working) {
                return Some(figure);
            }
        }
        None
    }

    /// Returns whether there was anything to do.
    pub fn resume_trials(&mut self, work: u64) -> bool {
        let Some(figure) = self.due_trial() else { return false };
        match (self.trial_stage(figure), figure, &mut self.trials) {
            (Stage::Working, Figure::Race, Trials { race: Some(race), .. }) => race.resume(work),
            (Stage::Working, _, Trials { comparison: Some(both), .. }) => both.resume(work),
            _ => self.start_trial(figure),
        }
        true
    }
}
