//! Noticing at once that a line has spoilt the lesson. The solutions that are left are rehearsed on a copy of the run.

use super::Play;
use super::ticks::leads_to;
use crate::lab::Script;
use crate::session::Session;
use lessonc::{Item, Word};

/// About 40 ms. A rehearsal that would take longer is given the benefit of the doubt.
const REHEARSAL_WORK: u64 = 2_000_000;
const SLICE_WORK: u64 = 10_000;

#[derive(Clone, Debug, PartialEq)]
pub struct Slip {
    /// What ran between the last good moment and the first bad one. Empty if no good moment is known.
    pub lines: Vec<String>,
}

#[derive(Clone, Default)]
pub(super) struct Lookout {
    slip: Option<Slip>,
    /// The latest moment from which the lesson could be finished, as far as is known.
    last_good: Option<Script>,
    /// The moment that was last rehearsed from, and whether it contradicted the lesson.
    seen: Option<(Script, bool)>,
}

impl Lookout {
    pub fn way_back(&self) -> Option<Script> {
        self.last_good.clone().filter(|_| self.slip.as_ref().is_some_and(|slip| !slip.lines.is_empty()))
    }

    /// "Show me" has failed, so whichever moment seemed good was not.
    pub fn give_up(&mut self, session: &Session) {
        let slip = self.slip.take().unwrap_or(Slip { lines: Vec::new() });
        (self.slip, self.seen) = (Some(slip), Some((session.lab().script().clone(), true)));
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Rehearsal {
    Fails,
    TooLong,
    /// The next task gets its tick, at least, and no later one is known to fail.
    Works,
}

impl Play {
    /// It waits for the figure as a tick does.
    pub fn slip(&self) -> Option<&Slip> {
        self.lookout
            .slip
            .as_ref()
            .filter(|_| self.ticks.held.is_empty() && !self.is_acting() && self.open_tasks().next().is_some())
    }

    /// The task's own checks hold, but the run does not yet show what the lesson would say of it.
    pub fn is_nearly_done(&self) -> bool {
        let is_rehearsed = self.lookout.seen.as_ref().is_some_and(|(_, was_contradicted)| *was_contradicted);
        self.ticks.is_contradicted
            && is_rehearsed
            && self.lookout.slip.is_none()
            && self.ticks.held.is_empty()
            && !self.is_acting()
    }

    /// Call it after `next_action` has returned None. It does nothing unless the run has changed and is at rest.
    pub fn look_out(&mut self, session: &Session) {
        let (script, is_contradicted) = (session.lab().script(), self.ticks.is_contradicted);
        let is_seen =
            self.lookout.seen.as_ref().is_some_and(|(seen, was)| seen == script && (*was || !is_contradicted));
        if is_seen || self.is_acting() || session.has_work() || session.player.is_playing() && !is_contradicted {
            return;
        }
        self.lookout.seen = Some((script.clone(), is_contradicted));
        if !self.start.as_ref().is_some_and(|start| leads_to(start, script)) {
            self.lookout.slip = None;
            return;
        }
        let (rehearsal, _) = self.best_rehearsal(session, usize::MAX);
        let lookout = &mut self.lookout;
        if rehearsal == Rehearsal::Works || rehearsal == Rehearsal::TooLong && !is_contradicted {
            (lookout.slip, lookout.last_good) = (None, Some(script.clone()));
            return;
        }
        let lines: Vec<_> = lookout.last_good.iter().flat_map(|good| good.way_to(script)).flatten().collect();
        if lookout.slip.is_none() || lines.is_empty() {
            lookout.slip = Some(Slip { lines });
        }
    }

    /// How many lines of a task's solution the learner has no more need of.
    pub(super) fn lines_done(&self, task: &Item, session: &Session) -> usize {
        let is_next = self.open_tasks().next() == Some(task) && self.start.is_some() && !session.is_busy();
        let tasks = if self.lookout.slip.is_some() { 1 } else { usize::MAX };
        if is_next && task.lines().len() > 1 { self.best_rehearsal(session, tasks).1 } else { 0 }
    }

    /// The learner may be partway through the next solution, so each of its endings is tried, the longest first.
    /// Returns how the first that does not fail went, and how many lines it skipped.
    fn best_rehearsal(&self, session: &Session, tasks: usize) -> (Rehearsal, usize) {
        let Some(next) = self.open_tasks().next() else { return (Rehearsal::Works, 0) };
        let mut work = 0;
        let mut tries =
            (0..next.lines().len()).map(|skipped| (self.rehearse(session, tasks, skipped, &mut work), skipped));
        match tries.find(|(rehearsal, _)| *rehearsal != Rehearsal::Fails) {
            Some((Rehearsal::TooLong, _)) => (Rehearsal::TooLong, 0),
            found => found.unwrap_or((Rehearsal::Fails, 0)),
        }
    }

    fn rehearse(&self, session: &Session, tasks: usize, mut skipped: usize, work: &mut u64) -> Rehearsal {
        let (mut play, mut copy, mut so_far) = (self.clone(), session.fork(), Rehearsal::TooLong);
        self.lesson.all(Word::Ask).for_each(|question| play.answer_rightly(question));
        for task in self.open_tasks().take(tasks) {
            let actions = self.actions(&task.lines()[std::mem::take(&mut skipped)..]).unwrap_or_default();
            for action in actions.into_iter().filter(|_| !play.is_done(task)) {
                copy.apply(action, 0.0);
                while copy.is_busy() && *work < REHEARSAL_WORK {
                    let before = copy.world().work();
                    copy.resume(SLICE_WORK);
                    *work += copy.world().work().saturating_sub(before);
                }
                // That includes a comparison or a race, which would have to be run again.
                if copy.has_work() {
                    return so_far;
                }
            }
            play.ticks.work = 0;
            play.judge(&copy);
            *work += play.ticks.work;
            if !play.is_done(task) {
                return Rehearsal::Fails;
            }
            so_far = Rehearsal::Works;
        }
        so_far
    }
}
