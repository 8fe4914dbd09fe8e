//! A presenter's steps through the console's lines.

use crate::session::{Entry, Session, Source};

/// A presenter's position among the console's lines.
pub struct Deck<'a> {
    pub done: usize,
    pub total: usize,
    pub next: Option<&'a str>,
}

impl Session {
    /// A script that was opened and not touched since is presented from its start.
    pub(in crate::session) fn set_presenting(&mut self, is_presenting: bool) {
        self.is_presenting = is_presenting;
        if is_presenting && self.page.is_fresh && self.page.is_own && !self.is_busy() && self.future.is_none() {
            self.present_lines(0);
        }
    }

    pub(super) fn lines_ahead(&self) -> impl Iterator<Item = &Entry> {
        self.whole_log().lines().skip(self.page.log.lines().count())
    }

    pub fn deck(&self) -> Deck<'_> {
        let postponed = &self.page.postponed;
        let next = self.lines_ahead().next().map(|entry| &entry.line).or(postponed.last());
        let total = self.whole_log().lines().count() + postponed.len();
        Deck { done: self.page.log.lines().count(), total, next: next.map(String::as_str) }
    }

    pub(in crate::session) fn present(&mut self, forward: bool) {
        self.pause();
        let done = self.deck().done;
        if !forward {
            done.checked_sub(1).into_iter().for_each(|lines| self.present_lines(lines));
        } else if self.lines_ahead().next().is_some() {
            self.present_lines(done + 1);
        } else if let Some(line) = self.page.postponed.pop() {
            self.begin_action();
            self.enqueue(line, Source::Typed);
        }
    }

    /// Goes to the moment after so many of the console's lines.
    fn present_lines(&mut self, lines: usize) {
        let is_onward = lines > self.page.log.lines().count();
        self.leave_present();
        if !self.is_busy() {
            self.run.bookmark();
        }
        let log = self.whole_log().clone();
        let line = |back: usize| lines.checked_sub(back).and_then(|index| log.lines().nth(index));
        let place = line(1).map_or(log.start(), |entry| entry.place);
        let entries = log.entries().enumerate().filter(|(_, (_, entry))| entry.is_line()).nth(lines);
        let news_since = line(2).map_or((0, 0), |entry| (entry.now_us, entry.changes));
        line(1).into_iter().for_each(|entry| self.follow_key_of(&entry.line));
        self.rewind(
            place,
            self.whole_script().stop_of(place),
            entries.map_or(usize::MAX, |(index, _)| index),
            news_since,
            is_onward,
        );
    }
}
