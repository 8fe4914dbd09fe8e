//! When a task is ticked: its checks hold, and so does everything that the lesson then says about the run.

use super::Play;
use super::check::{self, Witness};
use crate::lab::Script;
use crate::session::Session;
use lessonc::{Item, Word};
use std::collections::{BTreeMap, BTreeSet};

/// The moment at which a task was ticked. The tick shows while the run passes through it.
#[derive(Clone)]
pub(super) struct Tick {
    pub script: Script,
    /// The console entry from which the next task may count replies.
    pub first_entry: usize,
    /// The story that the figure was playing. The tick waits until that is over or cut short.
    pub story: Option<u64>,
}

/// Tasks go by their keys.
#[derive(Clone, Default)]
pub(super) struct Ticks {
    pub moments: BTreeMap<String, Tick>,
    pub shown: BTreeSet<String>,
    /// These wait for the figure, since what follows them would give its ending away.
    pub held: BTreeSet<String>,
    /// Earned before a replay, which starts another run.
    pub kept: BTreeSet<String>,
    /// The next task's checks hold, but what the lesson would say of it is not true of this run.
    pub is_contradicted: bool,
    /// The steps of work that the checks have taken.
    pub work: u64,
    /// The script and the number of console entries when last judged.
    judged: Option<(Script, usize)>,
}

impl Ticks {
    pub fn leave_run(&mut self) {
        *self = Self { kept: self.shown.clone(), shown: self.shown.clone(), ..Self::default() };
    }

    /// Notes that the run has got this far. Returns the first console entry of what it has done since the last time.
    pub fn catch_up(&mut self, session: &Session) -> usize {
        let (script, entries) = (session.lab().script(), entry_count(session));
        let Some((earlier, earlier_entries)) = self.judged.replace((script.clone(), entries)) else { return 0 };
        // CLEAR numbers the entries afresh.
        if entries < earlier_entries && leads_to(&earlier, script) {
            self.moments.values_mut().for_each(|tick| tick.first_entry = 0);
        }
        // Going back is not an action whose replies could count.
        earlier_entries.min(entries)
    }
}

pub(super) fn leads_to(earlier: &Script, later: &Script) -> bool {
    earlier.way_to(later).is_some()
}

pub(super) fn entry_count(session: &Session) -> usize {
    session.page.log.entries().last().map_or(0, |(number, _)| number + 1)
}

impl Play {
    /// What the lesson says about the run once a task is ticked: its facts, those of the text that follows, and the right
    /// answers of the predictions that it settles.
    pub fn claims<'a>(&'a self, task: &'a Item) -> impl Iterator<Item = &'a Item> {
        let texts = self.lesson.steps_after(task).take_while(|step| step.word == Word::Text);
        let facts = [task]
            .into_iter()
            .chain(texts.filter(|text| text.lines().is_empty()))
            .flat_map(|step| step.all(Word::Fact));
        facts.chain(self.lesson.settled_by(task).flat_map(|prediction| prediction.all(Word::Right)))
    }

    /// Brings the ticks up to date. Only the first open task is checked, so this costs little however long the lesson.
    pub(super) fn judge(&mut self, session: &Session) {
        let Some(start) = &self.start else { return };
        let (lesson, script) = (self.lesson.clone(), session.lab().script());
        // Scrubbing back into the set-up shows states that the learner did not bring about.
        let is_past_start = leads_to(start, script);
        let action_start = self.ticks.catch_up(session);
        (self.ticks.shown, self.ticks.held, self.ticks.is_contradicted) =
            (self.ticks.kept.clone(), BTreeSet::new(), false);
        let story = session.is_telling().then_some(session.page.playheads.take);
        let (mut first_entry, mut experiment_start) = (0, 0);
        for step in lesson.steps() {
            let key = step.key();
            if step.word == Word::Predict {
                experiment_start = first_entry;
            } else if step.word == Word::Task && !self.ticks.kept.contains(&key) {
                let mut tick = match self.ticks.moments.get(&key).filter(|tick| leads_to(&tick.script, script)).cloned()
                {
                    Some(tick) => tick,
                    None if is_past_start && self.earns_tick(step, session, first_entry, experiment_start) => {
                        // A reader who steps through the beats by hand may never reach the last. A presenter will.
                        let story = story.filter(|_| {
                            session.playhead(session.page.figure).is_running
                                || session.is_presenting && !session.reduces_motion
                        });
                        Tick { script: script.clone(), first_entry: action_start, story }
                    }
                    None => return,
                };
                tick.story = tick.story.filter(|_| tick.story == story);
                let ticks = &mut self.ticks;
                if tick.story.is_some() || !ticks.held.is_empty() { &mut ticks.held } else { &mut ticks.shown }
                    .insert(key.clone());
                first_entry = tick.first_entry;
                ticks.moments.insert(key, tick);
            } else if !self.is_done(step) {
                return;
            }
        }
    }

    fn earns_tick(&mut self, task: &Item, session: &Session, first_entry: usize, experiment_start: usize) -> bool {
        let [of_task, of_experiment] = [first_entry, experiment_start].map(|first| self.witness(session, first));
        let witness = |claim: &Item| -> &Witness { if claim.word == Word::Right { &of_experiment } else { &of_task } };
        let is_done = check::judge(task, &of_task).holds;
        let is_true = is_done && self.claims(task).all(|claim| check::verdict(claim, witness(claim)).holds);
        self.ticks.is_contradicted = is_done && !is_true;
        self.ticks.work += of_task.work.get() + of_experiment.work.get();
        is_true
    }

    /// The tasks that are not yet done, up to an incident's repair.
    pub(super) fn open_tasks(&self) -> impl Iterator<Item = &Item> {
        let steps = self.lesson.steps().take_while(|step| step.word != Word::App || self.has_passed);
        steps.filter(|step| step.word == Word::Task && !self.is_done(step) && !self.is_held(step))
    }
}
