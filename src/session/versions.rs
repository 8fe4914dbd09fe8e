//! The run on other versions of the server: in place of this one, or beside it.

use super::{Figure, Opening, Session, Subject, Vantage};
use crate::engine::Version;
use crate::lab::newer::on_version;
use crate::lab::twin::Twin;
use std::rc::Rc;

impl Opening {
    fn on(self, picked: Version) -> Self {
        Self { text: on_version(&self.text, picked).into(), picked, ..self }
    }
}

impl Session {
    /// Runs all that has been done again, on that server. Reset then goes to where the run began, on that server too.
    pub(super) fn replay_on(&mut self, version: Version) {
        let (page, opening) = (self.page.clone(), self.page.opening.clone());
        let first = opening.first.as_deref().unwrap_or(&opening).clone().on(version);
        let again = match page.is_fresh {
            true => Opening { first: opening.first.as_ref().map(|_| Rc::new(first)), ..opening },
            false => Opening {
                text: self.whole_script().to_string().into(),
                is_example: false,
                node: None,
                vantage: Vantage::default(),
                first: Some(Rc::new(first)),
                ..opening
            },
        };
        self.open(Opening { figure: page.figure, ..again.on(version) });
        (self.page.selected, self.page.series, self.page.variants) = (page.selected, page.series, page.variants);
        self.page.is_own = page.is_own;
    }

    /// An example that needs a newer server keeps its own, unless the reader has picked another such.
    fn on_picked(&self, opening: Opening) -> Opening {
        let picked = self.page.opening.picked;
        if picked == Version::default() { opening } else { opening.on(picked) }
    }

    pub fn example(&self, figure: Figure) -> Opening {
        self.on_picked(Opening::example(figure))
    }

    pub fn empty_run(&self) -> Opening {
        self.on_picked(Opening::empty(self.page.figure))
    }

    /// The other server that has deadlines for fields, if this one has them.
    fn twin_version(&self) -> Option<Version> {
        let own = Some(self.world().version()).filter(|own| own.has_field_deadlines())?;
        Version::ALL.into_iter().find(|other| other.has_field_deadlines() && *other != own)
    }

    /// The same run on that other server, once it has caught up.
    pub fn twin(&self) -> Option<&Twin> {
        let version = self.twin_version()?;
        self.trials.twin.as_deref().filter(|twin| twin.is_level_with(self.lab().script(), version))
    }

    pub fn twin_is_due(&self) -> bool {
        let is_shown = self.watched.iter().chain([&self.page.figure]).any(|it| it.subject == Subject::Fields);
        is_shown && !self.is_busy() && self.twin_version().is_some() && self.twin().is_none()
    }

    #[inline(never)]
    pub(super) fn resume_twin(&mut self, work: u64) {
        let Some(version) = self.twin_version() else { return };
        let wait_us = self.run.last_line().map_or(0, |line| self.world().now_us() - line.began_us);
        let script = self.run.lab().script();
        let twin = self.trials.twin.get_or_insert_with(|| Box::new(Twin::new(script, version)));
        twin.follow(script, version, wait_us, work);
    }
}
