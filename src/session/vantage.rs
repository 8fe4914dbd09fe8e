//! What is on show beyond the run itself, as the words of a link's `view`: the story, the beat, a chart's range.
//!
//! With these, whoever opens a link reads the sentence and the numbers that its author saw.

use super::{Cue, Playhead, Session, Source, Subject, Trial, TrialAction};
use crate::lab::race::{MOST_READS, Source as Raced};
use crate::lab::{advance_line, duration};
use std::collections::BTreeMap;
use std::fmt::{self, Display};

/// Words such as `beat:3`. One that a release does not know is passed over.
#[derive(Clone, Default, PartialEq)]
pub struct Vantage(BTreeMap<String, u64>);

impl Vantage {
    pub fn parse(text: &str) -> Self {
        let pair =
            |word: &str| word.split_once(':').and_then(|(name, value)| Some((name.to_owned(), value.parse().ok()?)));
        Self::of(text.split([' ', ',']).filter_map(pair))
    }

    fn of(words: impl Iterator<Item = (String, u64)>) -> Self {
        let mut vantage = Self::default();
        vantage.0.extend(words);
        vantage
    }

    fn get(&self, name: &str) -> Option<u64> {
        self.0.get(name).copied()
    }

    /// The reader's own choices, without the words that point into the story of one line.
    fn choices(&self) -> Self {
        let mut choices = self.clone();
        choices.0.retain(|name, _| !["ago", "changes", "line", "cycle", "pass", "round", "beat"].contains(&&**name));
        choices
    }

    /// With no story on show.
    pub fn at_rest(&self) -> Self {
        let mut resting = self.choices();
        resting.0.extend([("ago".to_owned(), 0), ("changes".to_owned(), 0)]);
        resting
    }

    /// For the same script with other numbers, whose story has other times and counts.
    pub fn for_other_numbers(&self) -> Self {
        if ["line", "cycle", "pass"].into_iter().any(|name| self.get(name).is_some()) {
            self.choices()
        } else {
            self.at_rest()
        }
    }

    /// The script as it was before the line whose story is on show.
    pub fn without_last_line(&self, text: &str) -> String {
        match self.split(text) {
            (earlier, Some(_)) => earlier,
            _ => text.trim_ascii_end().rsplit_once('\n').map_or("", |(earlier, _)| earlier).to_owned(),
        }
    }

    /// The script, and the wait at its end that was the author's last action. A script joins waits that follow each other.
    pub(super) fn split(&self, text: &str) -> (String, Option<String>) {
        let (earlier, last) = text.trim_ascii_end().rsplit_once('\n').unwrap_or(("", text.trim_ascii_end()));
        let whole_us = last.strip_prefix("LAB ADVANCE ").and_then(|wait| duration::parse(wait.as_bytes()));
        match whole_us.zip(self.get("ago").and_then(|us| i64::try_from(us).ok()).filter(|&us| us > 0)) {
            Some((whole_us, us)) if us < whole_us => {
                (format!("{earlier}\n{}", advance_line(whole_us - us)), Some(advance_line(us)))
            }
            Some(_) if !earlier.is_empty() => (earlier.to_owned(), Some(last.to_owned())),
            _ => (text.to_owned(), None),
        }
    }
}

impl Display for Vantage {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.0.iter().map(|(name, value)| format!("{name}:{value}")).collect::<Vec<_>>().join(",").fmt(formatter)
    }
}

impl Session {
    pub fn vantage(&self) -> Vantage {
        let (page, world, subject) = (&self.page, self.world(), self.page.figure.subject);
        let (views, playhead) = (&page.views, self.playhead(page.figure));
        let ago = |at_us: i64| (world.now_us() - at_us).unsigned_abs();
        let is_midway = playhead != Playhead::OVER;
        let reads = match self.race_source() {
            _ if subject != Subject::Trial(Trial::Race) => None,
            Raced::Streams(reads) => Some(reads as u64),
            Raced::Script => Some(0),
            Raced::Capture => None,
        };
        let words = [
            ("ago", Some(ago(views.began_us))),
            ("changes", Some(world.change_count().saturating_sub(views.changes_before))),
            ("line", views.tells_last_line.then_some(1)),
            ("cycle", views.cycle.as_ref().map(|cycle| ago(cycle.at_us))),
            ("pass", views.pass.as_ref().map(|_| 1)),
            ("round", is_midway.then_some(playhead.cue.step as u64)),
            ("beat", is_midway.then_some(playhead.cue.part.min(u32::MAX as usize) as u64)),
            ("before", (page.playheads.awaits_press && matches!(subject, Subject::Trial(_))).then_some(1)),
            ("truth", page.shows_truth.then_some(1)),
            ("all", (subject == Subject::Lives && page.shows_all_keys).then_some(1)),
            ("range", (self.span > 0).then_some(self.span as u64)),
            ("reads", reads),
            ("policy", self.trials.picked.filter(|_| reads.is_some()).map(|runner| runner as u64)),
        ];
        Vantage::of(words.into_iter().filter_map(|(name, value)| Some((name.to_owned(), value?))))
    }

    /// Runs an opening's text. Its last wait goes apart, so that the engine picks the same cycle out of it.
    pub(super) fn set_up(&mut self, text: &str) {
        let (text, wait) = self.page.opening.vantage.split(text);
        self.page.last_wait = wait;
        if !text.is_empty() {
            self.load(text.into(), Source::Setup);
        }
    }

    /// The set-up has run.
    pub(super) fn take_vantage(&mut self) {
        if let Some(wait) = self.page.last_wait.take().filter(|_| !self.page.is_cut_short) {
            return self.enqueue(wait, Source::Setup);
        }
        let vantage = self.page.opening.vantage.clone();
        let index = |name| vantage.get(name).and_then(|value| usize::try_from(value).ok());
        self.page.shows_truth = vantage.get("truth").is_some();
        self.page.shows_all_keys = vantage.get("all").is_some();
        self.span = index("range").unwrap_or(0);
        if let Some(reads) = index("reads") {
            let source = if reads == 0 { Raced::Script } else { Raced::Streams(reads.min(MOST_READS)) };
            self.apply_to_trials(TrialAction::Source(source));
            self.apply_to_trials(TrialAction::Pick(index("policy")));
        }
        self.page.playheads.awaits_press = self.page.opening.is_example || vantage.get("before").is_some();
        let (world, views) = (self.run.lab().world(), &mut self.page.views);
        let at_us = |name| vantage.get(name).map(|us| world.now_us().saturating_sub_unsigned(us));
        if let Some(began_us) = at_us("ago") {
            let trace = &world.server().trace;
            let mut cycles = trace.busiest_cycle().into_iter().chain(trace.latest_cycle());
            views.began_us = began_us.max(0);
            views.changes_before = world.change_count().saturating_sub(vantage.get("changes").unwrap_or(0));
            views.tells_last_line = vantage.get("line").is_some();
            views.cycle = cycles.find(|cycle| Some(cycle.at_us) == at_us("cycle")).cloned();
            views.pass = trace.latest_pass().filter(|_| vantage.get("pass").is_some()).cloned();
        }
        if index("round").or(index("beat")).is_some() {
            let cue = Cue { step: index("round").unwrap_or(0), part: index("beat").unwrap_or(usize::MAX) };
            self.page.playheads.set(self.page.figure, Playhead { cue, is_running: false });
            self.page.playheads.has_jumped = true;
        }
    }
}
