//! A check is `QUESTION => EXPECTATION`. The question runs on copies, so the run never knows.

mod answer;
mod census;
mod expectation;
mod sum;
mod witness;

pub use answer::{Answer, Value};
pub use witness::{Said, Witness};

use crate::lab::Lab;
use expectation::Expectation;
use lessonc::{Item, Word};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Verdict {
    pub holds: bool,
    pub measured: Option<Value>,
}

pub struct Check {
    question: Question,
    expectation: Expectation,
}

enum Question {
    /// Patterns for a line that the learner ran, in lower case.
    Saw(Vec<String>),
    Ask(Vec<Part>),
}

enum Part {
    Line(String),
    View,
    Keys(String),
    Traffic(String),
    /// Turns to a side of the comparison, or with None, back to the run.
    Side(Option<usize>),
}

impl Check {
    /// The check of a `check`, `or`, `fact`, `proof`, `right` or `wrong` line, if it has one.
    pub fn of(item: &Item) -> Option<Result<Self, String>> {
        match item.word {
            Word::Check | Word::Or | Word::Fact | Word::Proof => Some(Self::parse(&item.text)),
            Word::Right | Word::Wrong if !item.rest().is_empty() => Some(Self::parse(item.rest())),
            _ => None,
        }
    }

    pub fn parse(text: &str) -> Result<Self, String> {
        let text = if text.starts_with('{') { lessonc::first_word(text).1 } else { text };
        let (question, expected) =
            text.split_once(" => ").map_or((text, None), |(asked, expected)| (asked, Some(expected.trim())));
        let part = |line: &str| match lessonc::first_word(line.trim()) {
            ("@view", "") => Ok(Part::View),
            ("@run", "") => Ok(Part::Side(None)),
            ("@a", "") => Ok(Part::Side(Some(0))),
            ("@b", "") => Ok(Part::Side(Some(1))),
            ("@keys", pattern) if !pattern.is_empty() => Ok(Part::Keys(pattern.to_owned())),
            ("@traffic", name) if !name.is_empty() => Ok(Part::Traffic(name.to_owned())),
            (word, _) if word.starts_with('@') => {
                Err(format!("{line} is not @view, @a, @b, @run, @keys PATTERN or @traffic NAME"))
            }
            _ => Ok(Part::Line(line.trim().to_owned())),
        };
        let question = match (question.strip_prefix("saw "), expected) {
            (Some(patterns), _) => {
                Question::Saw(patterns.split('|').map(|pattern| pattern.trim().to_lowercase()).collect())
            }
            (None, Some(_)) => Question::Ask(question.split(" ; ").map(part).collect::<Result<_, _>>()?),
            (None, None) => return Err("a check is `LINE => EXPECTATION` or `saw LINE`".to_owned()),
        };
        Ok(Self { question, expectation: Expectation::parse(expected.unwrap_or("error is none"))? })
    }

    pub fn judge(&self, witness: &Witness) -> Verdict {
        match &self.question {
            Question::Ask(parts) => {
                ask(parts, witness).map(|answers| self.expectation.judge(&answers)).unwrap_or_default()
            }
            Question::Saw(patterns) => {
                let mut verdict = Verdict::default();
                for Said { line, answer } in witness.said() {
                    if !verdict.holds && patterns.iter().any(|pattern| is_like(&line, pattern)) {
                        verdict = self.expectation.judge(&[answer]);
                    }
                }
                verdict
            }
        }
    }
}

/// No figure will draw the copy, and a trace can cost more than the command.
fn untraced(lab: &Lab) -> Lab {
    let mut copy = lab.clone();
    copy.set_tracing(false);
    copy
}

/// None if it is about a comparison that has not finished.
fn ask(parts: &[Part], witness: &Witness) -> Option<Vec<Answer>> {
    let (mut answers, mut copy) = (Vec::new(), untraced(witness.lab()));
    for part in parts {
        match part {
            Part::View => answers.push(witness.view()),
            Part::Side(side) => copy = untraced(witness.side(*side)?),
            Part::Keys(pattern) => answers.push(census::keys(&mut copy, pattern)),
            Part::Traffic(name) => answers.push(census::traffic(&copy, name)),
            Part::Line(line) => answers.push(witness.run(&mut copy, line)),
        }
    }
    Some(answers)
}

/// Case, quotes, spacing and a repeat count make no difference.
fn is_like(line: &str, pattern: &str) -> bool {
    let line = line.to_lowercase().replace(['"', '\''], "");
    let words: Vec<_> = line.split_whitespace().collect();
    let line = words[usize::from(words.first().is_some_and(|count| count.parse::<u64>().is_ok()))..].join(" ");
    let mut pieces = pattern.split('*');
    let (first, last) = (pieces.next().unwrap_or_default(), pieces.next_back());
    let rest =
        line.strip_prefix(first).and_then(|rest| pieces.try_fold(rest, |rest, piece| Some(rest.split_once(piece)?.1)));
    rest.is_some_and(|rest| last.map_or(rest.is_empty(), |last| rest.ends_with(last)))
}

/// One line of a plan. A check that cannot be read does not hold, and the test of the course reports it.
pub fn verdict(item: &Item, witness: &Witness) -> Verdict {
    Check::of(item).and_then(Result::ok).map(|check| check.judge(witness)).unwrap_or_default()
}

/// Every `check` of a block must hold, unless one of the `or` lines under it does.
/// The measurement is the first check's. If that held and a later one did not, it would mislead, so there is none.
pub fn judge(block: &Item, witness: &Witness) -> Verdict {
    let (mut first, mut holds) = (None::<Verdict>, true);
    for item in &block.items {
        match (item.word, holds) {
            (Word::Check, false) => break,
            (Word::Check, true) | (Word::Or, false) => {
                let verdict = verdict(item, witness);
                holds = verdict.holds;
                first.get_or_insert(verdict);
            }
            _ => {}
        }
    }
    Verdict { holds, measured: first.filter(|first| first.holds == holds).and_then(|first| first.measured) }
}
