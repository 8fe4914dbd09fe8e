//! An author's steps: lines that the reader runs one at a time, and can take back.

use super::{Entry, Page, Session, Source};
use crate::lab::Script;
use crate::lab::import::{AuthoredStep, fill_in, fill_in_prose};
use std::rc::Rc;

/// The steps of one element. Elements that share a run can each have their own.
pub type Steps = Rc<[AuthoredStep]>;

pub(super) struct Taken {
    steps: Steps,
    line: String,
    /// How things stood before it.
    script: Script,
    page: Page,
    entry: Option<Rc<Entry>>,
}

impl Session {
    /// A text with the present values of the author's inputs.
    pub fn filled_in(&self, text: &str) -> String {
        fill_in(text, &self.values)
    }

    /// The console's entry for each of these steps that has been taken. One that is still running has none yet.
    pub fn taken<'a>(&'a self, steps: &'a Steps) -> impl Iterator<Item = Option<&'a Entry>> {
        self.taken.iter().filter(move |taken| taken.steps == *steps).map(|taken| taken.entry.as_deref())
    }

    /// What the author says of the latest action, if that was one of these steps.
    pub fn caption_of_step(&self, steps: &Steps) -> Option<String> {
        self.taken.last().filter(|taken| self.page.is_at_step && taken.steps == *steps)?;
        let caption = &steps[self.taken(steps).count() - 1].caption;
        (!caption.is_empty()).then(|| fill_in_prose(caption, &self.values))
    }

    pub(super) fn take_step(&mut self, steps: Steps) {
        let Some(step) = steps.get(self.taken(&steps).count()).filter(|_| !self.owes_replies()) else { return };
        self.pause();
        let (line, script, page) = (self.filled_in(&step.line), self.run.bookmark(), self.page.clone());
        self.begin_action();
        self.page.is_at_step = true;
        self.enqueue(line.clone(), Source::Control);
        self.taken.push(Taken { steps, line, script, page, entry: None });
    }

    /// Whatever was done after the step goes too.
    pub(super) fn take_step_back(&mut self, steps: &Steps) {
        let Some(index) = self.taken.iter().rposition(|taken| taken.steps == *steps) else { return };
        self.pause();
        let Taken { script, page, .. } = self.taken.split_off(index).swap_remove(0);
        self.travel_to(&script);
        self.page = page;
        self.page.playheads.jump_to_end();
    }

    pub(super) fn note_reply_to_step(&mut self, line: &str) {
        if let Some(taken) = self.taken.last_mut().filter(|taken| taken.entry.is_none() && taken.line == line) {
            taken.entry = self.page.log.entries().last().map(|(_, entry)| entry.clone());
        }
    }
}
