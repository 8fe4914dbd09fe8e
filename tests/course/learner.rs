//! Someone in front of a lesson, with a page that never keeps them waiting.

use crate::project;
use keyspace_lab::course::check::Witness;
use keyspace_lab::course::{Item, Lesson, Play, Saved, Word};
use keyspace_lab::session::{About, Action, Figure, Session, Subject, Trial};
use regex_lite::Regex;
use std::fs;
use std::rc::Rc;
use std::sync::LazyLock;

/// The table of figures is in `ui`, which only wasm32 builds, so this reads its source. Checks tell few subjects apart.
static FIGURES: LazyLock<Vec<About>> = LazyLock::new(|| {
    let table = fs::read_to_string(project("src/ui/figures/mod.rs")).unwrap().leak();
    let row = Regex::new(r#"About \{\s*name: "(\w+)",[^}]*subject: Subject::([\w:()]+)"#).unwrap();
    let about = |(_, [name, subject]): (_, [&'static str; 2])| {
        let subject = match subject {
            "Cycles" => Subject::Cycles,
            "Passes" => Subject::Passes,
            "Lives" => Subject::Lives,
            "Trial(Trial::Comparison)" => Subject::Trial(Trial::Comparison),
            "Trial(Trial::Race)" => Subject::Trial(Trial::Race),
            _ => Subject::Commands,
        };
        About { name, example: "", subject }
    };
    row.captures_iter(table).map(|row| about(row.extract())).collect()
});

pub struct Learner {
    pub play: Play,
    pub session: Session,
}

impl Learner {
    pub fn open(lesson: &Lesson, seed: i64, saved: Option<Saved>) -> Result<Self, String> {
        let figures: Rc<[Figure]> = FIGURES.iter().collect();
        let mut learner =
            Self { session: Session::new(figures[0]), play: Play::new(Rc::new(lesson.clone()), seed, figures)? };
        saved.into_iter().for_each(|saved| learner.play.restore(saved));
        learner.wait();
        Ok(learner)
    }

    pub fn of(id: &str) -> Self {
        let lesson = crate::lesson(id);
        Self::open(lesson, lesson.seed(), None).unwrap()
    }

    pub fn wait(&mut self) {
        loop {
            while self.session.is_busy() {
                self.session.resume(1_000_000);
            }
            while self.session.resume_trials(1_000_000) {}
            let Some(action) = self.play.next_action(&self.session) else { break };
            self.session.apply(action, 0.0);
        }
        if let Some(mut rehearsal) = self.play.look_out(&self.session) {
            while !rehearsal.resume() {}
            self.play.learn_from(&rehearsal);
        }
    }

    pub fn act(&mut self, action: Action) {
        self.session.apply(action, 0.0);
        self.wait();
    }

    /// Lines separated by ` ; `, one at a time.
    pub fn send(&mut self, lines: &str) {
        lines.split(" ; ").for_each(|line| self.act(Action::Type(line.to_owned())));
    }

    pub fn show_me(&mut self, task: &Item) {
        self.play.show_me(task, &self.session);
        self.wait();
    }

    pub fn go_back(&mut self) {
        self.play.go_back();
        self.wait();
    }

    pub fn replay(&mut self, lines: &[String]) {
        self.play.replay(lines.join("\n"));
        self.wait();
    }

    /// Answers the questions up to the next task, and gives that.
    pub fn next_task(&mut self) -> Option<Item> {
        while let Some(question) =
            self.play.current().filter(|step| matches!(step.word, Word::Predict | Word::Ask)).cloned()
        {
            self.play.answer_rightly(&question);
            self.wait();
        }
        self.play.current().filter(|step| step.word == Word::Task).cloned()
    }

    /// Asks to be shown each task before the one with this name.
    pub fn skip_to(mut self, name: &str) -> Self {
        while let Some(task) = self.next_task().filter(|task| task.name() != name) {
            self.show_me(&task);
            assert!(self.play.is_done(&task), "{}", task.key());
        }
        self
    }

    pub fn ticks(&self) -> usize {
        self.play.lesson.all(Word::Task).filter(|task| self.play.is_done(task)).count()
    }

    pub fn entries(&self) -> usize {
        self.session.page.log.entries().last().map_or(0, |(number, _)| number + 1)
    }

    pub fn witness(&self, first_entry: usize) -> Witness<'_> {
        self.play.witness(&self.session, first_entry)
    }
}
