//! Leaving the present: another run, Undo and the scrubber.

mod deck;

use super::{Lesson, Log, Page, Reload, Retry, Session, Source, Vantage, Views};
use crate::engine::{Bytes, Version};
use crate::lab::newer::version_line;
use crate::lab::{Lab, Place, Run, Script, import, node_line};
use crate::session::Figure;
use std::rc::Rc;

const UNDO_STEPS: usize = 200;

/// Where a run starts, and where Reset takes it.
#[derive(Clone)]
pub struct Opening {
    /// An empty server with the run's seed and start time.
    pub start: Script,
    pub text: Rc<str>,
    pub is_example: bool,
    pub figure: Figure,
    pub key: Option<Bytes>,
    /// Where the console and the figures go once the text has run.
    pub node: Option<String>,
    pub series: Rc<str>,
    /// None, or two labels, each followed by its lines.
    pub variants: Vec<String>,
    pub lesson: Option<Lesson>,
    pub vantage: Vantage,
    /// A restored run's text is all that was done in it. This is how it first opened, and where Reset takes it.
    pub first: Option<Rc<Opening>>,
    /// The server that the reader has picked. The text already says so, and the next example will too.
    pub picked: Version,
}

impl Opening {
    pub fn empty(figure: Figure) -> Self {
        Self {
            start: Lab::default().script().clone(),
            text: Rc::default(),
            is_example: false,
            figure,
            key: None,
            node: None,
            series: Rc::default(),
            variants: Vec::new(),
            lesson: None,
            vantage: Vantage::default(),
            first: None,
            picked: Version::default(),
        }
    }

    pub fn example(figure: Figure) -> Self {
        Self { text: figure.example.into(), is_example: true, ..Self::empty(figure) }
    }
}

/// The whole run, while an earlier moment of it is shown.
pub(super) struct Future {
    script: Script,
    log: Log,
    stop: usize,
    /// Until the replay is over: the clock and the change count from which on events are news.
    news_since: Option<(i64, u64)>,
    /// A presenter has gone one line on, and it plays as a typed one does.
    is_told: bool,
}

impl Session {
    /// The script with any future that the learner has scrubbed back from.
    pub fn whole_script(&self) -> &Script {
        self.future.as_ref().map(|future| &future.script).or(self.destination.as_ref()).unwrap_or(self.lab().script())
    }

    /// The scrubber's position, and its last stop.
    pub fn scrubber(&self) -> (usize, usize) {
        let last = self.whole_script().stop_of(self.whole_script().end());
        (self.future.as_ref().map_or(last, |future| future.stop), last)
    }

    pub fn keeps_undo(&self) -> bool {
        self.has_undo
    }

    pub fn can_undo(&self) -> bool {
        self.undo.iter().any(|(script, _)| self.is_busy() || script != self.lab().script())
    }

    /// Acting at an earlier moment drops the future, which Undo has had since the learner left it.
    pub(super) fn branch_or_remember(&mut self) {
        if !self.has_undo {
            return;
        }
        if self.is_presenting {
            let postponed: Vec<_> = self.lines_ahead().map(|entry| entry.line.clone()).collect();
            self.page.postponed.extend(postponed.into_iter().rev());
        }
        if self.future.take().is_none() {
            self.remember();
        }
    }

    fn remember(&mut self) {
        if self.undo.len() == UNDO_STEPS {
            self.undo.remove(0);
        }
        let script = self.destination.clone().unwrap_or_else(|| self.run.bookmark());
        self.undo.push((script, self.page.clone()));
    }

    /// Renames a lesson's variant at every moment that Undo or Reset can bring back.
    pub(super) fn relabel_variant(&mut self, side: usize, label: &str) {
        let earlier = self.undo.iter_mut().map(|(_, page)| page);
        for Page { opening, variants, .. } in earlier.chain([&mut self.page]) {
            let Some(old) = opening.variants.get(2 * side).cloned() else { continue };
            for texts in [&mut opening.variants, &mut variants.texts, &mut variants.own, &mut variants.labelled] {
                // A label that the learner wrote stays.
                if let Some(text) = texts.get_mut(2 * side).filter(|text| **text == old) {
                    label.clone_into(text);
                }
            }
        }
    }

    /// Stopping a replay must not lose the run that it was heading for.
    pub(super) fn keep_destination(&mut self) {
        if self.has_undo && self.destination.is_some() && self.future.is_none() {
            self.remember();
        }
        self.destination = None;
    }

    pub(super) fn travel_to(&mut self, script: &Script) {
        self.drop_requests();
        match self.future.as_ref().is_some_and(|future| future.is_told && future.news_since.is_some()) {
            true => self.run.replay_last_line_of(script),
            false => self.run.travel_to(script),
        }
        self.destination = self.is_busy().then(|| script.clone());
    }

    pub(super) fn open(&mut self, opening: Opening) {
        self.pause();
        self.live = None;
        if !self.whole_script().is_empty() {
            self.branch_or_remember();
        }
        self.future = None;
        self.release_copies();
        self.travel_to(&opening.start);
        self.page = Page::new(opening.clone());
        self.page.playheads.jump_to_end();
        self.forget_race_source();
        self.taken.clear();
        self.set_up(&opening.text);
        if let Some(name) = opening.node {
            self.load(node_line(&name).into(), Source::Setup);
        }
    }

    /// Of a run that is over, only the last moment stays in memory. Undo reaches the others by replaying.
    fn release_copies(&mut self) {
        // In the middle of a line, the world is ahead of its script, and cannot stand for it.
        if self.has_undo && !self.is_busy() {
            self.run = Run::new(self.lab().clone());
            self.run.bookmark();
            (self.trials.comparison, self.trials.race, self.trials.twin) = (None, None, None);
        }
    }

    /// Where Reset goes, and that opening's lines as a saved script. An example needs none, unless it was changed.
    pub fn beginning(&self) -> (&Opening, Option<String>) {
        let Page { opening, opened, .. } = &self.page;
        let is_as_made = |opening: &Opening| opening.is_example && *opening.text == *opening.figure.example;
        match opening.first.as_deref() {
            Some(first) => (first, (!is_as_made(first)).then(|| first.text.to_string())),
            None if is_as_made(opening) => (opening, None),
            None => (opening, Some(if opened.is_empty() { String::new() } else { opened.saved() })),
        }
    }

    /// An example belongs to its figure, so resetting one goes back to that figure too.
    pub(super) fn reset(&mut self) {
        let opening = self.page.opening.first.as_deref().unwrap_or(&self.page.opening).clone();
        self.open(if opening.is_example { opening } else { Opening { figure: self.page.figure, ..opening } });
    }

    pub(super) fn reload(&mut self, reload: &Reload, retry: Retry) {
        self.pause();
        self.begin_action();
        self.travel_to(&reload.before);
        self.page.log = reload.log.clone();
        match retry {
            Retry::WithWaits => self.load(import::with_waits(&reload.text).into(), Source::Typed),
            Retry::On(version) => {
                self.enqueue(version_line(version), Source::Control);
                self.load(reload.text.clone(), Source::Typed);
            }
        }
    }

    pub(super) fn undo(&mut self) {
        self.pause();
        // Lines such as HELP changed nothing, so undoing them would seem to do nothing.
        while let Some((script, page)) = self.undo.pop() {
            if self.is_busy() || script != *self.lab().script() {
                self.travel_to(&script);
                (self.page, self.future) = (page, None);
                self.page.playheads.jump_to_end();
                return;
            }
        }
    }

    pub(super) fn scrub(&mut self, stop: usize) {
        self.leave_present();
        let place = self.whole_script().place_at(stop);
        let entries = self.whole_log().entries().take_while(|(_, entry)| entry.place <= place).count();
        self.rewind(place, stop, entries, (i64::MAX, u64::MAX), false);
    }

    pub(super) fn return_to_present(&mut self) {
        if let Some(Future { script, log, .. }) = self.future.take() {
            (self.page.log, self.page.views) = (log, Views::default());
            self.undo.clear();
            self.travel_to(&script);
        }
    }

    fn whole_log(&self) -> &Log {
        self.future.as_ref().map_or(&self.page.log, |future| &future.log)
    }

    fn leave_present(&mut self) {
        self.pause();
        if self.future.is_none() {
            if self.destination.is_none() {
                self.stop();
            }
            self.remember();
            let (script, log) = (self.whole_script().clone(), self.page.log.clone());
            self.future = Some(Future { script, log, stop: 0, news_since: None, is_told: false });
        }
    }

    /// Shows the run as it was at `place`, with so many of the console's entries.
    fn rewind(&mut self, place: Place, stop: usize, entries: usize, news_since: (i64, u64), is_told: bool) {
        let Some(future) = &mut self.future else { return };
        (future.stop, future.news_since, future.is_told) = (stop, Some(news_since), is_told);
        (self.page.log, self.page.views) = (future.log.first(entries), Views::default());
        self.page.playheads.jump_to_end();
        let script = future.script.until(place);
        self.travel_to(&script);
        self.arrive_if_done();
    }

    pub(super) fn arrive_if_done(&mut self) {
        let Some(future) = self.future.as_mut().filter(|_| !self.run.is_busy()) else { return };
        if let Some((since_us, changes_before)) = future.news_since.take() {
            self.page.views = Views::on_arrival(self.run.lab().world(), since_us, changes_before);
            self.page.views.tells_last_line = since_us != i64::MAX;
            if future.is_told {
                self.page.playheads.begin(self.page.views.subjects(), self.plays_by_itself());
            }
        }
    }
}
