//! Noticing at once that a line has spoilt the lesson. It has, if the solutions that are left fail in rehearsal.

use super::Play;
use super::rehearsal::{Ending, Rehearsal};
use super::ticks::leads_to;
use crate::lab::Script;
use crate::session::Session;
use lessonc::Item;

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

    /// Call it after `next_action` has returned None. If the run has changed and is at rest, it gives a rehearsal, to
    /// be resumed until it is over and then handed to `learn_from`.
    pub fn look_out(&mut self, session: &Session) -> Option<Rehearsal> {
        let (script, is_contradicted) = (session.lab().script(), self.ticks.is_contradicted);
        let is_seen =
            self.lookout.seen.as_ref().is_some_and(|(seen, was)| seen == script && (*was || !is_contradicted));
        if is_seen || self.is_acting() || session.has_work() || session.player.is_playing() && !is_contradicted {
            return None;
        }
        if !self.start.as_ref().is_some_and(|start| leads_to(start, script)) {
            (self.lookout.slip, self.lookout.seen) = (None, Some((script.clone(), is_contradicted)));
            return None;
        }
        Some(Rehearsal::new(self, session, usize::MAX))
    }

    pub fn learn_from(&mut self, rehearsal: &Rehearsal) {
        let ((script, is_contradicted), lookout) = (rehearsal.moment(), &mut self.lookout);
        lookout.seen = Some((script.clone(), is_contradicted));
        if rehearsal.ending == Some(Ending::Works) || rehearsal.ending == Some(Ending::TooLong) && !is_contradicted {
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
        if !is_next || task.lines().len() < 2 {
            return 0;
        }
        let mut rehearsal = Rehearsal::new(self, session, if self.lookout.slip.is_some() { 1 } else { usize::MAX });
        while !rehearsal.resume() {}
        if rehearsal.ending == Some(Ending::Works) { rehearsal.skipped } else { 0 }
    }
}
