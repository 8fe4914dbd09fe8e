//! Plays one lesson as a learner would, and lists what is not as its plan claims.

use crate::learner::Learner;
use crate::project;
use keyspace_lab::course::check::{self, Check, Said, Verdict, Witness};
use keyspace_lab::course::{Demo, Item, Lesson, Word};
use regex_lite::Regex;
use std::path::Path;
use std::sync::LazyLock;
use std::{env, fs};

/// A mistake in a line itself, as opposed to a refusal that a lesson may want to show.
static MISTYPED: LazyLock<Regex> = LazyLock::new(|| {
    let errors = "unknown (sub)?command|wrong number of arg|syntax error|usage|.*not modelled|.*; usage";
    Regex::new(&format!(r"(?i)^\(error\) ERR ({errors})|^Invalid argument")).unwrap()
});
/// Only code or a real server's measurement can prove a number. Our own prose would merely repeat it.
const SOURCE: &str = r"^(\S+) +(src/[\w/-]+\.rs|tests/measured/[\w/-]+\.json) +(.+)";

struct Audit<'a> {
    lesson: &'a Lesson,
    source: &'a Path,
    mistakes: Vec<String>,
    /// Each reply and measurement.
    log: Vec<String>,
}

fn brief(verdict: &Verdict) -> String {
    let measured = verdict.measured.as_ref().map_or("nothing".to_owned(), ToString::to_string);
    measured.split_whitespace().collect::<Vec<_>>().join(" ").chars().take(200).collect()
}

/// Mistakes, each with its file and line. With `TRANSCRIPT` set, it prints everything that it sees.
pub fn audit(lesson: &Lesson, source: &Path) -> Vec<String> {
    let mut audit = Audit { lesson, source, mistakes: Vec::new(), log: Vec::new() };
    audit.check_syntax();
    if audit.mistakes.is_empty() {
        audit.play_all();
    }
    if env::var("TRANSCRIPT").is_ok() {
        println!("\n==== {}\n{}", lesson.id, audit.log.join("\n"));
    }
    audit.mistakes
}

impl Audit<'_> {
    fn complain(&mut self, item: &Item, why: impl AsRef<str>) {
        let mistake = format!("{}.plan:{}: {}", self.source.join(&self.lesson.id).display(), item.line, why.as_ref());
        if !self.mistakes.contains(&mistake) {
            self.mistakes.push(mistake);
        }
    }

    fn measure(&mut self, item: &Item, witness: &Witness) -> Verdict {
        let verdict = check::verdict(item, witness);
        self.log.push(format!(
            "  {}: {}   [{}]",
            if verdict.holds { "holds" } else { "false" },
            item.text,
            brief(&verdict)
        ));
        verdict
    }

    /// Each must hold, except that a wrong option's must not.
    fn expect<'a>(&mut self, items: impl IntoIterator<Item = &'a Item>, witness: &Witness) {
        for item in items.into_iter().filter(|item| Check::of(item).is_some()) {
            let verdict = self.measure(item, witness);
            if verdict.holds == (item.word == Word::Wrong) {
                let why = if verdict.holds { "this wrong option is what happens" } else { "this does not hold" };
                self.complain(item, format!("{why}: measured {}", brief(&verdict)));
            }
        }
    }

    fn transcribe(&mut self, block: &Item, said: &[Said]) {
        for Said { line, answer } in said {
            let reply = answer.text();
            self.log.push(format!("> {line}"));
            self.log.extend(reply.lines().take(60).map(|line| format!("    {line}")));
            if MISTYPED.is_match(&reply) {
                self.complain(block, format!("{line}: {reply}"));
            }
        }
    }

    fn check_syntax(&mut self) {
        for block in &self.lesson.blocks {
            for item in [block].into_iter().chain(&block.items) {
                let is_unreal = || {
                    item.text.split(" ; ").any(|line| line.starts_with('@') || line.to_uppercase().starts_with("LAB"))
                };
                match (Check::of(item), item.word) {
                    (Some(Err(why)), _) => self.complain(item, why),
                    (Some(_), _) if block.word == Word::Case && is_unreal() => {
                        self.complain(item, "a case must be told apart by real Redis commands");
                    }
                    (_, Word::Lesson) if !self.source.join(format!("{}.plan", item.text)).exists() => {
                        self.complain(item, format!("there is no lesson {}", item.text));
                    }
                    (_, Word::Source) => self.check_source(item),
                    _ => {}
                }
            }
        }
    }

    fn check_source(&mut self, block: &Item) {
        let Some((_, [number, path, phrase])) =
            Regex::new(SOURCE).unwrap().captures(&block.text).map(|parts| parts.extract())
        else {
            return self.complain(
                block,
                "write `source NUMBER FILE PHRASE`, where the file is Rust in src/ or JSON in tests/measured/",
            );
        };
        let numbers = Regex::new(r"\d+([_,]\d{3})*(\.\d+)?").unwrap();
        let is_it = |found: &str| found.replace(['_', ','], "").parse::<f64>().ok() == number.parse().ok();
        let states = |code: &str| code.contains(phrase) && numbers.find_iter(code).any(|found| is_it(found.as_str()));
        if !fs::read_to_string(project(path))
            .unwrap_or_default()
            .lines()
            .filter_map(|line| line.split("//").next())
            .any(states)
        {
            self.complain(block, format!("no line of {path} has both {number} and \"{phrase}\" outside a comment"));
        }
    }

    fn play_all(&mut self) {
        let (lesson, is_page) = (self.lesson, self.lesson.summary().is_page());
        // A block that brings its own lines runs them on an empty server.
        for block in lesson.blocks.iter().filter(|block| matches!(block.word, Word::Myth | Word::Ask | Word::Text)) {
            if is_page || !block.lines().is_empty() {
                self.log.push(format!("\n== {}", block.key()));
                let demo = Demo::new(lesson.seed(), &block.lines());
                self.transcribe(block, &demo.said);
                self.expect(&block.items, &demo.witness());
            }
        }
        if is_page {
            return self.expect(lesson.all(Word::Fact), &Demo::new(lesson.seed(), &[]).witness());
        }
        for seed in lesson.seeds() {
            match Learner::open(lesson, seed, None) {
                Ok(learner) => self.play(learner),
                Err(why) => self.complain(lesson.all(Word::Figures).next().unwrap(), why),
            }
        }
    }

    fn play(&mut self, mut learner: Learner) {
        let (lesson, seed) = (self.lesson, learner.play.seed);
        let hidden = lesson.case(seed);
        self.log.push(format!("\n== start, seed {seed} {}", hidden.map(Item::key).unwrap_or_default()));
        let scripts = lesson.all(Word::Setup).chain(hidden).chain(lesson.all(Word::App)).chain(lesson.all(Word::Then));
        let lines: Vec<_> = scripts.flat_map(|block| block.all(Word::Do)).collect();
        for (number, _, why) in learner.session.page.problems.iter() {
            self.complain(lines.get(number.wrapping_sub(2)).unwrap_or(&&lesson.blocks[0]), why);
        }
        self.expect(lesson.all(Word::Fact), &learner.witness(0));
        for case in lesson.all(Word::Case) {
            if Some(case) == hidden {
                self.expect(&case.items, &learner.witness(0));
            } else if check::judge(case, &learner.witness(0)).holds {
                self.complain(case, format!("these checks also hold in {}", hidden.unwrap().key()));
            }
        }
        let mut experiment_start = 0;
        for step in lesson.steps() {
            match step.word {
                Word::Predict => experiment_start = learner.entries(),
                Word::Task => self.solve(step, &mut learner),
                Word::App => self.repair(step, &mut learner),
                _ if step.lines().is_empty() => self.expect(&step.items, &learner.witness(0)),
                _ => {}
            }
            if matches!(step.word, Word::Predict | Word::Ask) {
                learner.play.answer_rightly(step);
            }
            self.expect(
                lesson.settled_by(step).flat_map(|prediction| &prediction.items),
                &learner.witness(experiment_start),
            );
        }
        if let Some(step) = learner.play.current().filter(|_| self.mistakes.is_empty()) {
            self.complain(step, "the lesson does not reach its end");
        }
    }

    fn solve(&mut self, task: &Item, learner: &mut Learner) {
        self.log.push(format!("\n== {}", task.key()));
        learner.wait();
        if learner.play.is_done(task) {
            self.complain(task, "this task is ticked before its solution has run");
        }
        let first_entry = learner.entries();
        match learner.play.actions(&task.lines()) {
            Ok(actions) => actions.into_iter().for_each(|action| learner.act(action)),
            Err(why) => self.complain(task, why),
        }
        let witness = learner.witness(first_entry);
        self.transcribe(task, &witness.said());
        self.log.push(format!("  view: {}", witness.view().text().replace('\n', " ")));
        for item in task.items.iter().filter(|item| matches!(item.word, Word::Check | Word::Or)) {
            self.measure(item, &witness);
        }
        self.expect(task.all(Word::Fact).chain(task.all(Word::Proof)), &witness);
        if !learner.play.is_done(task) && self.mistakes.is_empty() {
            self.complain(task, "the solution does not tick this task");
        }
    }

    /// The first fix that passes goes through the player. The others start from copies of one set-up.
    fn repair(&mut self, app: &Item, learner: &mut Learner) {
        let lesson = self.lesson;
        let Some(shown) = lesson.shown_fix().filter(|_| lesson.all(Word::Fix).any(|fix| fix.rest() == "fails")) else {
            return self.complain(app, "list a fix that passes and one that fails");
        };
        self.log.push("\n== the application as it is".to_owned());
        if self.missed_goals(&learner.witness(0)).is_empty() {
            self.complain(app, "the application passes as it is");
        }
        learner.replay(&shown.lines());
        learner.play.problems.iter().for_each(|(_, why)| self.complain(shown, why));
        self.judge_fix(shown, &learner.witness(0));
        let start = Demo::new(learner.play.seed, &learner.play.setup());
        for fix in lesson.all(Word::Fix).filter(|fix| *fix != shown) {
            let demo = start.clone().then(&[fix.lines(), lesson.script(Word::Then)].concat());
            self.transcribe(fix, &demo.said);
            self.judge_fix(fix, &demo.witness());
        }
    }

    fn missed_goals(&mut self, witness: &Witness) -> Vec<String> {
        let mut missed = Vec::new();
        for goal in self.lesson.all(Word::Goal) {
            let verdict = check::judge(goal, witness);
            self.log.push(format!(
                "  {}: {}   [{}]",
                if verdict.holds { "met" } else { "missed" },
                goal.key(),
                brief(&verdict)
            ));
            if brief(&verdict).starts_with('-') {
                self.complain(goal, format!("this mark would show as {}", brief(&verdict)));
            }
            missed.extend((!verdict.holds).then(|| goal.name().to_owned()));
        }
        missed
    }

    fn judge_fix(&mut self, fix: &Item, witness: &Witness) {
        self.log.push(format!("\n== fix {}", fix.text));
        match (&self.missed_goals(witness)[..], fix.rest()) {
            ([], "fails") => self.complain(fix, "this fix passes"),
            (missed @ [_, ..], "passes") => self.complain(fix, format!("this fix misses {}", missed.join(", "))),
            _ => {}
        }
        self.expect(fix.all(Word::Fact), witness);
    }
}
