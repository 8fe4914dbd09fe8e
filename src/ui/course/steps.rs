//! A lesson's steps, as far as the learner has got.

use super::lesson::Guide;
use super::parts::{action, mark, when};
use super::question::{Marked, Question};
use crate::course::{Item, Node, Slip, Word, plain_text};
use crate::session::{Action, Playhead};
use crate::ui::controls::{div, element, group, span};
use yew::prelude::*;

/// Of the lines behind a slip, the latest so many are named.
const SLIP_LINES_NAMED: usize = 3;

impl<'a> Guide<'a> {
    pub fn steps(&self) -> Html {
        let (play, words) = (self.play, self.words);
        let steps = play.shown_steps();
        let draw = |(place, step): (usize, &&'a Item)| {
            let opens_tasks =
                step.word == Word::Task && steps[..place].last().is_none_or(|before| before.word != Word::Task);
            let heading = if play.lesson.is_sealed() { "step.investigate" } else { "step.try" };
            let settled = play.lesson.settled_by(step).filter(|prediction| play.is_revealed(prediction));
            html! {
                <key={step.key()}>
                    {when(opens_tasks, || element("h3", "lead-in", text!(words, heading).into()))}
                    {match step.word {
                        Word::Task => self.task(step),
                        Word::Text => self.prose(step, "", ""),
                        Word::App => self.repair(step),
                        _ => self.question(step),
                    }}
                    {settled.map(|prediction| self.outcome(prediction)).collect::<Html>()}
                </>
            }
        };
        steps.iter().enumerate().map(draw).collect()
    }

    /// A step's words, or those of one of its parts, such as "/hint".
    pub fn prose(&self, step: &Item, part: &str, class: &'static str) -> Html {
        self.voice.prose(self.play.lesson.words(&(step.key() + part)), class)
    }

    pub fn section(&self, step: &Item, class: &'static str, parts: Vec<Html>) -> Html {
        let is_current = self.play.current() == Some(step);
        html!(<section {class} aria-current={is_current.then_some("step")} tabindex="-1">{parts}</section>)
    }

    pub fn hint_button(&self, step: &Item) -> Html {
        self.folds.button(&step.key(), "", text!(self.words, "step.hint"))
    }

    pub fn hint(&self, step: &Item) -> Html {
        when(self.folds.is_open(&step.key()), || self.prose(step, "/hint", "clue"))
    }

    fn question_of(&self, block: &'a Item) -> Question<'a> {
        let play = self.play;
        let marked = match block.word {
            Word::Ask if play.is_done(block) => Marked::All,
            Word::Ask => Marked::Chosen,
            _ if play.is_revealed(block) => Marked::All,
            _ => Marked::None,
        };
        Question { lesson: &play.lesson, block, seed: play.seed, chosen: play.answer(block), marked }
    }

    fn question(&self, step: &'a Item) -> Html {
        let (question, words) = (self.question_of(step), self.words);
        let (attempt, key) = (self.attempt.clone(), step.key());
        let choose =
            Callback::from(move |option| attempt.change(|play, _| drop(play.answers.insert(key.clone(), option))));
        let response = match (step.word, question.marked, question.chosen) {
            (Word::Ask, Marked::All, _) => self.prose(step, "/after", ""),
            (_, Marked::All, _) | (_, _, None) => Html::default(),
            (Word::Predict, ..) => element("p", "muted", text!(words, "step.noted").into()),
            _ if question.objection().is_empty() => element("p", "rebuttal", text!(words, "question.again").into()),
            _ => self.voice.prose(question.objection(), "rebuttal"),
        };
        let has_hint = question.marked == Marked::Chosen && !self.play.lesson.words(&(step.key() + "/hint")).is_empty();
        let parts = vec![
            element("h3", "", text!(words, heading_of(step)).into()),
            self.prose(step, "", ""),
            question.options(self.voice, choose),
            response,
            when(has_hint, || [div("controls", [self.hint_button(step)]), self.hint(step)].into_iter().collect()),
            when(self.play.current() == Some(step), || self.slip()),
        ];
        self.section(step, "step tile", parts)
    }

    /// It comes after the experiment, where the learner is reading by then.
    fn outcome(&self, prediction: &'a Item) -> Html {
        let question = self.question_of(prediction);
        let (class, verdict) = match question.chosen {
            None => ("outcome unasked", "outcome.unasked"),
            Some(chosen) if chosen == question.right() => ("outcome right", "outcome.right"),
            Some(_) => ("outcome wrong", "outcome.wrong"),
        };
        let answer = self.voice.label(question.words_of(question.right()));
        let head = group("p", "", vec![element("strong", "", text!(self.words, verdict).into()), " ".into(), answer]);
        group(
            "section",
            class,
            vec![head, self.voice.prose(question.objection(), "rebuttal"), self.prose(prediction, "/after", "")],
        )
    }

    fn task(&self, task: &Item) -> Html {
        let (class, sign, below) = match self.play.is_done(task) {
            true => ("step task done", mark(true, text!(self.words, "step.done")), self.prose(task, "/after", "aside")),
            false => ("step task", span("sign open", ""), when(self.play.current() == Some(task), || self.help(task))),
        };
        self.section(task, class, vec![sign, div("", [self.prose(task, "", ""), below])])
    }

    /// What goes with the current task.
    fn help(&self, task: &Item) -> Html {
        let (play, words, store, key) = (self.play, self.words, &self.attempt.store, task.key());
        let run = given_lines(task, play.lesson.words(&key)).map(|lines| {
            action(
                format!("{key}/run"),
                "",
                self.then_to_bench(store.sender(Action::Run(lines))),
                text!(words, "step.run"),
            )
        });
        let is_waiting = play.is_acting() || play.is_held(task) || play.opening_progress(self.session).is_some();
        let solved = task.clone();
        let onclick = self.then_to_bench(self.attempt.changer(move |play, session| play.show_me(&solved, session)));
        let show = html!(<button type="button" name={format!("{key}/show")} aria-disabled={is_waiting.then_some("true")} {onclick}>{text!(words, "step.show")}</button>);
        let to_console =
            action(format!("{key}/console"), "quiet to-console", self.to_console(), text!(words, "step.console"));
        let skip = store.sender(Action::Cue(self.session.page.figure, Playhead::OVER));
        let watch = || {
            vec![
                text!(words, "step.watch").into(),
                action(format!("{key}/skip"), "quiet", skip, text!(words, "step.skip")),
            ]
        };
        let parts = [
            div("controls", [run.unwrap_or_default(), self.hint_button(task), show, to_console]),
            self.hint(task),
            when(play.is_held(task), || group("p", "watching", watch())),
            when(play.is_nearly_done(), || element("p", "clue nearly", text!(words, "slip.nearly").into())),
            self.slip(),
        ];
        parts.into_iter().collect()
    }

    pub fn what_happened(&self, Slip { lines }: &Slip) -> Html {
        let named = &lines[lines.len().saturating_sub(SLIP_LINES_NAMED)..];
        if named.is_empty() {
            say!(self.words, "slip.unknown")
        } else {
            say!(self.words, "slip.after", lines = named.join(", "))
        }
    }

    fn slip(&self) -> Html {
        let Some(slip) = self.play.slip() else { return Html::default() };
        let label = text!(self.words, if slip.lines.is_empty() { "slip.redo" } else { "slip.go_back" });
        let go_back = action("go-back", "", self.attempt.changer(|play, _| play.go_back()), label);
        div("clue slip", [element("p", "", self.what_happened(slip)), go_back])
    }
}

pub fn heading_of(step: &Item) -> &'static str {
    match step.word {
        Word::Predict => "step.predict",
        Word::Ask => "step.ask",
        Word::App => "step.app",
        _ => "step.task",
    }
}

/// The instruction's code blocks, if they are lines of the solution. Nobody should have to retype those.
fn given_lines(task: &Item, instruction: &[Node]) -> Option<Vec<String>> {
    let is_code = |node: &&Node| matches!(node, Node::Element(element) if element.tag == "pre");
    let code = plain_text(&instruction.iter().filter(is_code).cloned().collect::<Vec<_>>());
    let lines: Vec<_> = code.trim().lines().map(str::to_owned).collect();
    (!lines.is_empty() && lines.iter().all(|line| task.lines().contains(line))).then_some(lines)
}
