//! What a check may look at: a learner's session, or lines that were run to show something.

use super::Answer;
use crate::course::view;
use crate::lab::Lab;
use crate::session::{Entry, Session, Source};
use std::cell::Cell;

/// A line that was run, or `@message` for what the server sent unasked.
#[derive(Clone)]
pub struct Said {
    pub line: String,
    pub answer: Answer,
}

pub struct Witness<'a> {
    seen: Seen<'a>,
    /// The steps of work that its checks have taken.
    pub work: Cell<u64>,
}

enum Seen<'a> {
    Session { session: &'a Session, first_entry: usize, start_us: i64 },
    Lines(&'a Lab, &'a [Said]),
}

impl<'a> Witness<'a> {
    /// `saw` counts the console's entries from `first_entry` on, and `seconds` counts from `start_us`.
    pub fn of_session(session: &'a Session, first_entry: usize, start_us: i64) -> Self {
        Self { seen: Seen::Session { session, first_entry, start_us }, work: Cell::new(0) }
    }

    pub fn of_lines(lab: &'a Lab, said: &'a [Said]) -> Self {
        Self { seen: Seen::Lines(lab, said), work: Cell::new(0) }
    }

    pub(super) fn lab(&self) -> &Lab {
        match self.seen {
            Seen::Session { session, .. } => session.lab(),
            Seen::Lines(lab, _) => lab,
        }
    }

    pub(super) fn side(&self, side: Option<usize>) -> Option<&Lab> {
        match (side, &self.seen) {
            (None, _) => Some(self.lab()),
            (Some(side), Seen::Session { session, .. }) => Some(session.finished_comparison()?.lab(side)),
            (Some(_), Seen::Lines(..)) => None,
        }
    }

    pub(super) fn run(&self, copy: &mut Lab, line: &str) -> Answer {
        let before = copy.world().work();
        let answer = copy.run_line(line).into();
        self.work.set(self.work.get() + copy.world().work().saturating_sub(before));
        answer
    }

    pub fn view(&self) -> Answer {
        match self.seen {
            Seen::Session { session, start_us, .. } => {
                Answer { replies: Vec::new(), facts: view::facts(session, start_us) }
            }
            Seen::Lines(..) => Answer::default(),
        }
    }

    /// Oldest first.
    pub fn said(&self) -> Vec<Said> {
        let said = |entry: &Entry| {
            let replies = entry.replies.iter().map(|printed| (printed.reply.clone(), printed.times)).collect();
            let line = if entry.is_line() { &entry.line } else { "@message" };
            Said { line: line.to_owned(), answer: Answer { replies, facts: Vec::new() } }
        };
        match self.seen {
            Seen::Lines(_, said) => said.to_vec(),
            Seen::Session { session, first_entry, .. } => (session.page.log.entries())
                .filter(|(number, entry)| {
                    *number >= first_entry && !matches!(entry.source, Source::Setup | Source::Report)
                })
                .map(|(_, entry)| said(entry))
                .collect(),
        }
    }
}
