//! A snippet, run from its start in a session of its own, as it will be on its reader's page.

use crate::session::{Action, Opening, Session, Source, Steps};
use std::collections::BTreeMap;

/// About a fifth of a millisecond.
const WORK_BETWEEN_PAUSES: u64 = 10_000;

/// What an element would run and say.
#[derive(Clone)]
pub struct Plan {
    pub opening: Opening,
    /// Of the sliders, by name.
    pub values: BTreeMap<String, String>,
    pub steps: Steps,
    /// In place of the figure's own. It may be empty.
    pub caption: Option<String>,
}

#[derive(Debug, PartialEq)]
pub struct Stopped;

/// It is told how far the work has got, from 0 to 1. It can let the page draw, or end the work.
pub trait Pause: AsyncFn(f64) -> Result<(), Stopped> {}

impl<P: AsyncFn(f64) -> Result<(), Stopped>> Pause for P {}

pub struct Rehearsal<P> {
    pub plan: Plan,
    pub session: Session,
    pause: P,
}

/// What an author should know before they publish.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Review {
    /// What became of the set-up, unless all of it simply ran.
    pub report: Option<String>,
    /// Each step that is answered with an error: its number, from 1, and the error.
    pub failed_steps: Vec<(usize, String)>,
}

impl<P: Pause> Rehearsal<P> {
    pub async fn open(plan: Plan, pause: P) -> Result<Self, Stopped> {
        let mut session = Session::new(plan.opening.figure);
        session.watch(plan.opening.figure, true);
        session.apply(Action::SetValues(plan.values.clone()), 0.0);
        let opening = Action::open(plan.opening.clone());
        let mut rehearsal = Self { plan, session, pause };
        rehearsal.act(opening).await?;
        rehearsal.session.apply(Action::ForgoUndo, 0.0);
        Ok(rehearsal)
    }

    pub async fn act(&mut self, action: Action) -> Result<(), Stopped> {
        self.session.apply(action, 0.0);
        self.finish_work().await
    }

    pub async fn finish_work(&mut self) -> Result<(), Stopped> {
        while self.session.has_work() {
            if self.session.is_busy() {
                self.session.resume(WORK_BETWEEN_PAUSES);
            } else {
                self.session.resume_trials(WORK_BETWEEN_PAUSES);
            }
            (self.pause)(self.session.share_done()).await?;
        }
        Ok(())
    }

    pub async fn review(mut self) -> Result<Review, Stopped> {
        let report = self.session.page.log.entries().find(|(_, entry)| entry.source == Source::Report);
        let report = report.and_then(|(_, entry)| entry.replies.first()).map(|reply| reply.text.clone());
        let steps = self.plan.steps.clone();
        for _ in steps.iter() {
            self.act(Action::Step(steps.clone(), true)).await?;
        }
        let failed_steps = (1..).zip(self.session.taken(&steps)).filter_map(|(number, entry)| {
            Some((number, entry?.replies.iter().find(|reply| reply.is_error)?.text.clone()))
        });
        Ok(Review { report, failed_steps: failed_steps.collect() })
    }
}
