//! Trying the solutions that are left on a copy of the run, a slice at a time, to see whether they still work.

use super::Play;
use crate::lab::Script;
use crate::session::{Action, Session};
use lessonc::{Item, Word};
use std::collections::VecDeque;

/// About 40 ms. A rehearsal that would take longer is given the benefit of the doubt.
const MOST_WORK: u64 = 2_000_000;
const SLICE_WORK: u64 = 10_000;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Ending {
    Fails,
    TooLong,
    /// The next task gets its tick, at least, and no later one is known to fail.
    Works,
}

/// The learner may be partway through the next solution, so each of its endings is tried, the longest first.
pub struct Rehearsal {
    play: Play,
    session: Session,
    tasks: Vec<Item>,
    /// How many lines of the next solution the present take leaves out.
    pub(super) skipped: usize,
    take: Option<Take>,
    work: u64,
    pub(super) ending: Option<Ending>,
}

struct Take {
    play: Play,
    session: Session,
    tasks_done: usize,
    actions: VecDeque<Action>,
}

impl Rehearsal {
    pub(super) fn new(play: &Play, session: &Session, tasks: usize) -> Self {
        let tasks: Vec<Item> = play.open_tasks().take(tasks).cloned().collect();
        let ending = tasks.is_empty().then_some(Ending::Works);
        Self { play: play.clone(), session: session.fork(), tasks, skipped: 0, take: None, work: 0, ending }
    }

    /// The moment that it starts from, and whether that contradicted the lesson.
    pub(super) fn moment(&self) -> (&Script, bool) {
        (self.session.lab().script(), self.play.ticks.is_contradicted)
    }

    /// Does a little more. Returns whether it is over.
    pub fn resume(&mut self) -> bool {
        self.ending = self.ending.or_else(|| self.step());
        self.ending.is_some()
    }

    fn step(&mut self) -> Option<Ending> {
        let Some(take) = &mut self.take else { return self.begin_take() };
        let task = &self.tasks[take.tasks_done];
        if take.session.is_busy() && self.work < MOST_WORK {
            let before = take.session.world().work();
            take.session.resume(SLICE_WORK);
            self.work += take.session.world().work().saturating_sub(before);
        } else if take.session.has_work() {
            // That includes a comparison or a race, which would have to be run again.
            return Some(if take.tasks_done > 0 { Ending::Works } else { Ending::TooLong });
        } else if let Some(action) = take.actions.pop_front().filter(|_| !take.play.is_done(task)) {
            take.session.apply(action, 0.0);
        } else {
            take.play.ticks.work = 0;
            take.play.judge(&take.session);
            self.work += take.play.ticks.work;
            if take.play.is_done(task) {
                take.tasks_done += 1;
                let Some(next) = self.tasks.get(take.tasks_done) else { return Some(Ending::Works) };
                take.actions = self.play.actions(&next.lines()).unwrap_or_default().into();
            } else {
                (self.take, self.skipped) = (None, self.skipped + 1);
            }
        }
        None
    }

    fn begin_take(&mut self) -> Option<Ending> {
        let lines = &self.tasks[0].lines()[self.skipped..];
        if lines.is_empty() {
            return Some(Ending::Fails);
        }
        let (mut play, actions) = (self.play.clone(), self.play.actions(lines).unwrap_or_default().into());
        self.play.lesson.all(Word::Ask).for_each(|question| play.answer_rightly(question));
        self.take = Some(Take { play, session: self.session.fork(), tasks_done: 0, actions });
        None
    }
}
