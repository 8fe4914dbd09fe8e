//! One key's life: a step for each command, with the deadline that it left.

use crate::engine::clients::ClientId;
use crate::engine::keyspace::db::Entry;
use crate::engine::observe::journal::{Cause, Change, What};
use crate::engine::{Bytes, Server};

const STEPS_KEPT: usize = 48;

#[derive(Clone, Debug, PartialEq)]
pub struct Life {
    pub db: usize,
    pub key: Bytes,
    /// Oldest first. A key that ends can be born again.
    pub steps: Vec<Step>,
    /// Whether steps are missing.
    pub is_partial: bool,
    /// The latest change, which the next may only complete.
    latest: Option<What>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Step {
    pub at_us: i64,
    /// The world's count of changes before it.
    pub serial: u64,
    pub event: Event,
    pub cause: Cause,
    pub client: ClientId,
    /// After the step, or for an ending, before it.
    pub deadline_ms: Option<i64>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Event {
    Born,
    /// It came with a rename, a copy or a load.
    Arrived,
    /// It was there by then. How it came is not known.
    Met,
    Read,
    /// The value changed, and the deadline did not.
    Written,
    /// A deadline was set, in place of this one.
    Timed(Option<i64>),
    /// An overwrite dropped this deadline.
    Wiped(i64),
    Persisted(Option<i64>),
    Ended(What),
}

impl Step {
    pub fn is_ending(&self) -> bool {
        matches!(self.event, Event::Ended(_))
    }
}

impl Life {
    pub fn new(db: usize, key: &Bytes) -> Self {
        Self { db, key: key.clone(), steps: Vec::new(), is_partial: false, latest: None }
    }

    /// What a key that nobody has followed can tell of itself.
    pub fn of_entry(server: &Server, db: usize, entry: &Entry) -> Self {
        let (deadline_ms, now_us) = (entry.deadline_ms(), server.now_us());
        let at_us = match deadline_ms {
            Some(_) => now_us - (server.now_ms() - entry.truth.ttl_set_at_ms).max(0) * 1000,
            None => entry.truth.last_used_us,
        };
        let met = Step { at_us, serial: 0, event: Event::Met, cause: Cause::Load, client: 0, deadline_ms };
        Self { steps: vec![met], is_partial: true, ..Self::new(db, &entry.name) }
    }

    pub fn exists(&self) -> bool {
        self.steps.last().is_some_and(|step| !step.is_ending())
    }

    pub fn deadline_ms(&self) -> Option<i64> {
        self.steps.last().filter(|step| !step.is_ending())?.deadline_ms
    }

    pub fn add(&mut self, change: &Change, serial: u64) {
        let (had, exists) = (self.deadline_ms(), self.exists());
        let (event, deadline_ms) = match change.what {
            What::Expired { deadline_ms } | What::Skipped { deadline_ms } => {
                (Event::Ended(change.what), Some(deadline_ms))
            }
            what if what.ends_key() => (Event::Ended(what), had),
            What::Arrived(_) | What::Restored | What::Reverted => (Event::Arrived, None),
            What::TtlSet { deadline_ms } => (Event::Timed(had), Some(deadline_ms)),
            What::TtlLost { deadline_ms } => (Event::Wiped(deadline_ms), None),
            What::TtlRemoved => (Event::Persisted(had), None),
            _ if exists => (Event::Written, had),
            _ => (Event::Born, None),
        };
        let earlier = self.latest.replace(change.what);
        // One command can make three changes: SET with EX creates, writes and sets a deadline.
        if let Some(last) =
            self.steps.last_mut().filter(|last| (last.at_us, last.cause) == (change.at_us, change.cause))
        {
            match (earlier, change.what) {
                (Some(What::Created | What::TtlLost { .. }), What::Written(..)) => return,
                (Some(What::Created), What::Arrived(_)) => return last.event = event,
                (Some(What::Written(..)), What::TtlSet { .. }) => {
                    last.event = if last.event == Event::Born { Event::Born } else { event };
                    return last.deadline_ms = deadline_ms;
                }
                _ => {}
            }
        }
        self.push(Step { at_us: change.at_us, serial, event, cause: change.cause, client: change.client, deadline_ms });
    }

    pub(super) fn add_read(&mut self, read: Step) {
        let deadline_ms = self.deadline_ms();
        self.steps.pop_if(|last| (last.event, last.at_us) == (Event::Read, read.at_us));
        self.latest = None;
        self.push(Step { deadline_ms, ..read });
    }

    /// No change tells which deadline a key arrives with.
    pub fn ask_for_deadline(&mut self, server: &Server) {
        let Some(id) = server.peek(self.db, &self.key) else { return };
        let mut since = self.steps.iter().rposition(|step| !matches!(step.event, Event::Read | Event::Written));
        since = since.filter(|&index| matches!(self.steps[index].event, Event::Arrived | Event::Met));
        for step in since.map_or(&mut [][..], |index| &mut self.steps[index..]) {
            step.deadline_ms = server.dbs()[self.db].entry(id).deadline_ms();
        }
    }

    /// A busy key first forgets the old steps that leave the shape of its life as it is.
    fn push(&mut self, step: Step) {
        if self.steps.len() == STEPS_KEPT {
            let is_minor = |step: &Step| matches!(step.event, Event::Read | Event::Written | Event::Timed(Some(_)));
            self.steps.remove(self.steps[1..STEPS_KEPT / 2].iter().position(is_minor).map_or(0, |index| index + 1));
            self.is_partial = true;
        }
        self.steps.push(step);
    }
}
