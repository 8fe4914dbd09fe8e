//! One attempt at a lesson: which steps are done. The run itself is in a session, which [`Play::next_action`] steers.

use super::agenda::Chore;
use super::check::{self, Verdict, Witness};
use super::demo::empty_lab;
use super::slip::Lookout;
use super::ticks::Ticks;
use crate::lab::Script;
use crate::session::{self, Action, Figure, Opening, Session, Source, TrialAction};
use lessonc::{Item, Lesson, Word, plain_text};
use std::collections::{BTreeMap, VecDeque};
use std::rc::Rc;

/// Every figure that there is. The first is shown to a lesson that asks for none.
pub type Figures = Rc<[Figure]>;

#[derive(Clone)]
pub struct Play {
    pub lesson: Rc<Lesson>,
    pub seed: i64,
    /// The option chosen for each question, by its key.
    pub answers: BTreeMap<String, String>,
    /// The application's lines as last replayed, and as they stand in the editor.
    pub app: String,
    pub draft: String,
    /// How that replay did against each goal. None while it runs.
    pub marks: Option<Vec<Verdict>>,
    /// The application's lines that were mistakes, counted from 1.
    pub problems: Vec<(usize, String)>,
    pub(super) figures: Figures,
    pub(super) has_passed: bool,
    /// Where the opening ended. None until it has.
    pub(super) start: Option<Script>,
    start_us: i64,
    pub(super) ticks: Ticks,
    pub(super) lookout: Lookout,
    pub(super) agenda: VecDeque<Chore>,
}

impl Play {
    /// It is an error if the plan names a figure or a control that does not exist.
    pub fn new(lesson: Rc<Lesson>, seed: i64, figures: Figures) -> Result<Self, String> {
        let app = lesson.script(Word::App).join("\n");
        let play = Self {
            lesson,
            seed,
            answers: BTreeMap::new(),
            draft: app.clone(),
            app,
            marks: None,
            problems: Vec::new(),
            figures,
            has_passed: false,
            start: None,
            start_us: 0,
            ticks: Ticks::default(),
            lookout: Lookout::default(),
            agenda: [Chore::Open].into(),
        };
        play.offered()?;
        Ok(play)
    }

    pub(super) fn figure(&self, name: &str) -> Result<Figure, String> {
        self.figures.iter().copied().find(|figure| figure.name.eq_ignore_ascii_case(name)).ok_or_else(|| {
            let names: Vec<_> = self.figures.iter().map(|figure| figure.name).collect();
            format!("there is no figure \"{name}\"; choose from {}, console", names.join(", "))
        })
    }

    pub(super) fn offered(&self) -> Result<Vec<Figure>, String> {
        let names = self.lesson.setting(Word::Figures).unwrap_or_default().split([' ', ',', '+']);
        names.filter(|name| !matches!(*name, "" | "console")).map(|name| self.figure(name)).collect()
    }

    /// What runs before the application's lines.
    pub fn setup(&self) -> Vec<String> {
        [self.lesson.script(Word::Setup), self.lesson.case(self.seed).map(Item::lines).unwrap_or_default()].concat()
    }

    fn variant_labels(&self) -> impl Iterator<Item = String> {
        self.lesson.all(Word::Variant).map(|variant| plain_text(self.lesson.words(&variant.key())))
    }

    /// Takes the same lesson in another language, and gives the actions that relabel its variants.
    pub fn translate(&mut self, lesson: Rc<Lesson>) -> Vec<Action> {
        self.lesson = lesson;
        self.variant_labels()
            .enumerate()
            .map(|(side, label)| Action::Trial(TrialAction::Relabel(side, label)))
            .collect()
    }

    pub(super) fn begin_opening(&mut self) -> Action {
        (self.start, self.marks, self.problems, self.lookout) = (None, None, Vec::new(), Lookout::default());
        self.ticks.leave_run();
        let (lesson, start) = (&self.lesson, empty_lab(self.seed).script().clone());
        // The first line keeps the application's lines from being taken for another kind of text.
        let header = format!("# keyspace-lab v=1 seed={} start={}", self.seed, start.options().start_ms);
        let lines = [vec![header], self.setup(), vec![self.app.clone()], lesson.script(Word::Then)].concat();
        let variants = self.variant_labels().zip(lesson.all(Word::Variant));
        let figures = self.offered().unwrap_or_default();
        let figure = *figures.first().unwrap_or(&self.figures[0]);
        Action::open(Opening {
            start,
            text: lines.join("\n").into(),
            key: lesson.setting(Word::Key).map(|key| key.to_owned().into()),
            series: lesson.setting(Word::Series).unwrap_or_default().into(),
            variants: variants.flat_map(|(label, variant)| [label, variant.lines().join("\n")]).collect(),
            lesson: Some(session::Lesson { figures, is_sealed: lesson.is_sealed() }),
            ..Opening::empty(figure)
        })
    }

    pub(super) fn finish_opening(&mut self, session: &Session) {
        // A line that was typed meanwhile has run too, and is the learner's own.
        let log = &session.page.log;
        let last = log.lines().filter(|entry| entry.source == Source::Setup).last();
        self.start = Some(session.lab().script().until(last.map_or(log.start(), |entry| entry.place)));
        self.start_us = last.map_or(session.world().now_us(), |entry| entry.now_us);

        let lines_before = 1 + self.setup().len();
        let problems =
            session.page.problems.iter().map(|(number, _, why)| (number.saturating_sub(lines_before), why.clone()));
        self.problems = problems.filter(|(number, _)| (1..=self.app.lines().count()).contains(number)).collect();
        if self.lesson.has(Word::Goal) {
            let marks: Vec<_> =
                self.lesson.all(Word::Goal).map(|goal| check::judge(goal, &self.witness(session, 0))).collect();
            self.has_passed |= marks.iter().all(|mark| mark.holds);
            self.marks = Some(marks);
        }
    }

    /// How far the opening or a replay has got, from 0 to 1, while one runs.
    pub fn opening_progress(&self, session: &Session) -> Option<f64> {
        (self.start.is_none() && session.is_busy()).then(|| session.progress().unwrap_or(0.0))
    }

    pub fn witness<'a>(&self, session: &'a Session, first_entry: usize) -> Witness<'a> {
        Witness::of_session(session, first_entry, self.start_us)
    }

    pub fn answer(&self, question: &Item) -> Option<&str> {
        self.answers.get(&question.key()).map(String::as_str)
    }

    pub fn answer_rightly(&mut self, question: &Item) {
        self.answers.insert(question.key(), self.lesson.right_option(question, self.seed).to_owned());
    }

    pub fn is_done(&self, step: &Item) -> bool {
        match step.word {
            Word::Task => self.ticks.shown.contains(&step.key()),
            Word::Ask => self.answer(step) == Some(self.lesson.right_option(step, self.seed)),
            Word::Predict => self.answer(step).is_some(),
            Word::App => self.has_passed,
            _ => true,
        }
    }

    /// Whether a task has been done, and the figure is still showing what it did.
    pub fn is_held(&self, task: &Item) -> bool {
        self.ticks.held.contains(&task.key())
    }

    pub fn is_revealed(&self, prediction: &Item) -> bool {
        let experiment = self.lesson.experiment(prediction);
        if experiment.is_empty() { self.is_done(prediction) } else { experiment.iter().all(|step| self.is_done(step)) }
    }

    /// The step to do now, or None at the end. A prediction is passed over once the experiment has answered it.
    pub fn current(&self) -> Option<&Item> {
        self.lesson.steps().find(|step| !(self.is_done(step) || step.word == Word::Predict && self.is_revealed(step)))
    }

    /// The steps up to the current one, and the tasks that follow it directly. Those stay hidden if they would give away
    /// a sealed lesson's cause, or the answer to a prediction that has not been made yet.
    pub fn shown_steps(&self) -> Vec<&Item> {
        let Some(current) = self.current() else { return self.lesson.steps().collect() };
        let tells_too_much = |task| self.lesson.is_sealed() || current.word == Word::Predict && !self.is_done(task);
        self.lesson
            .steps()
            .take_while(|step| step.line <= current.line || step.word == Word::Task && !tells_too_much(*step))
            .collect()
    }
}
