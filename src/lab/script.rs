//! The record of a run. Copies share their lines, so Undo can keep many.

mod places;

pub use places::Place;

use super::{Options, advance_line};
use crate::engine::basics::limits::Limit;
use crate::engine::basics::random::Seed;
use crate::engine::keyspace::storage::Paged;
use std::rc::Rc;

#[derive(Clone, Debug, PartialEq)]
enum Step {
    Text(Rc<str>),
    Advance { us: i64, work: u64 },
}

#[derive(Clone, Debug, PartialEq)]
struct Line {
    step: Step,
    /// A hash of every line before this one, so that two scripts can be compared at a glance.
    history: u64,
    /// The sum of the ADVANCEs before this line.
    advanced_before_us: i64,
}

impl Default for Line {
    fn default() -> Self {
        Self { step: Step::Advance { us: 0, work: 0 }, history: 0, advanced_before_us: 0 }
    }
}

impl Line {
    fn text(&self) -> String {
        match &self.step {
            Step::Text(text) => (**text).to_owned(),
            Step::Advance { us, .. } => advance_line(*us),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Script {
    options: Options,
    lines: Paged<Line>,
}

impl Script {
    pub(super) fn new(options: Options) -> Self {
        Self { options, lines: Paged::default() }
    }

    pub fn options(&self) -> Options {
        self.options
    }

    pub fn len(&self) -> usize {
        self.lines.len()
    }

    pub fn is_empty(&self) -> bool {
        self.lines.is_empty()
    }

    pub fn lines_from(&self, first: usize) -> impl Iterator<Item = String> {
        (first..self.len()).map(|index| self.lines[index].text())
    }

    pub(super) fn push(&mut self, text: &str) {
        self.push_step(Step::Text(text.into()));
    }

    pub(super) fn pop(&mut self) {
        self.lines.truncate(self.len().saturating_sub(1));
    }

    /// Joins the line before if that is an ADVANCE too, unless replaying both as one might pass the work limit.
    pub(super) fn push_advance(&mut self, us: i64, work: u64) {
        match self.lines.last().map(|line| &line.step) {
            Some(&Step::Advance { us: earlier_us, work: earlier_work })
                if earlier_work + work < Limit::Work.max() / 2 =>
            {
                let last = self.len() - 1;
                self.lines[last].step = Step::Advance { us: earlier_us + us, work: earlier_work + work };
            }
            _ => self.push_step(Step::Advance { us, work }),
        }
    }

    fn push_step(&mut self, step: Step) {
        let history = self.lines.last().map_or(0, |line| Seed(line.history).hash(line.text().as_bytes()));
        self.lines.push(Line { step, history, advanced_before_us: self.end().advanced_us });
    }

    /// How many lines at the start the two have in common.
    pub fn shared_lines(&self, other: &Self) -> usize {
        let same_through = |index: usize| {
            let (ours, theirs) = (&self.lines[index], &other.lines[index]);
            ours.history == theirs.history && ours.text() == theirs.text()
        };
        let (mut low, mut high) = (0, self.len().min(other.len()));
        while low < high {
            let middle = low.midpoint(high);
            (low, high) = if same_through(middle) { (middle + 1, high) } else { (low, middle) };
        }
        low
    }

    /// The lines that lead from the end of this script to the end of `later`, if `later` passes through it.
    pub fn way_to<'a>(&self, later: &'a Self) -> Option<impl Iterator<Item = String> + use<'a>> {
        if self.options != later.options || self.len() > later.len() {
            return None;
        }
        let shared = self.shared_lines(later);
        let rest_of_advance = match self.len() - shared {
            0 => None,
            1 => match (&self.lines[shared].step, &later.lines[shared].step) {
                (Step::Advance { us: done, .. }, Step::Advance { us, .. }) if done < us => {
                    Some(advance_line(us - done))
                }
                _ => return None,
            },
            _ => return None,
        };
        Some(rest_of_advance.into_iter().chain(later.lines_from(self.len())))
    }
}

impl PartialEq for Script {
    fn eq(&self, other: &Self) -> bool {
        self.options == other.options && self.len() == other.len() && self.shared_lines(other) == self.len()
    }
}
