//! Feeding lines to the run, and turning what comes back into the console's log and the figures' views.

use super::{Entry, Log, Reload, Session, Source};
use crate::engine::{Bytes, Reply, commands};
use crate::lab::notes::Note;
use crate::lab::privacy::passwords;
use crate::lab::{Outcome, Status, advance_line, cli};
use std::collections::VecDeque;
use std::rc::Rc;

/// Work that is over sooner needs no progress bar.
const PROGRESS_AFTER_MS: f64 = 150.0;
const NILS_LINKED: usize = 8;

/// Something queued in the run. Replayed lines are not among these.
struct Request {
    source: Source,
    /// For a whole text, which lasts until its report comes.
    load: Option<Rc<Reload>>,
}

#[derive(Default)]
pub(super) struct Work {
    requests: VecDeque<Request>,
    /// The prompt and the clock when the line in front began.
    prompt: String,
    line_start_us: i64,
    busy_since_ms: f64,
    real_ms: f64,
}

impl Session {
    pub fn is_busy(&self) -> bool {
        self.run.is_busy()
    }

    /// The opening's lines are still running.
    pub fn is_setting_up(&self) -> bool {
        self.work.requests.front().is_some_and(|request| request.source == Source::Setup)
    }

    /// Lines other than Play's are still running, so the latest reply is not the last.
    pub fn owes_replies(&self) -> bool {
        self.work.requests.front().is_some_and(|request| request.source != Source::Play)
    }

    pub fn current_line(&self) -> Option<&str> {
        self.run.current_line()
    }

    /// From 0 to 1, once work has gone on long enough to notice.
    pub fn progress(&self) -> Option<f64> {
        (self.is_busy() && self.work.real_ms - self.work.busy_since_ms > PROGRESS_AFTER_MS).then(|| self.share_done())
    }

    /// Of the queued lines.
    pub fn share_done(&self) -> f64 {
        self.run.progress()
    }

    pub(super) fn note_real_time(&mut self, real_ms: f64) {
        self.work.real_ms = real_ms;
        if !self.is_busy() {
            self.work.busy_since_ms = real_ms;
        }
    }

    /// Lets play move on by the real time since the last frame.
    pub fn frame(&mut self, real_ms: f64) {
        self.note_real_time(real_ms);
        if self.live.is_some() {
            return self.follow(real_ms);
        }
        self.player.measure(real_ms, self.world().now_us());
        if let Some(us) = self.player.due_us(real_ms).filter(|_| !self.is_busy() && !self.is_telling()) {
            self.enqueue(advance_line(us), Source::Play);
        }
    }

    /// Does a little of the queued work. Returns whether a line that was asked for on its own has finished.
    pub fn resume(&mut self, work: u64) -> bool {
        let (requests, status) = (self.work.requests.len(), self.run.resume(work));
        self.absorb(status);
        self.work.requests.len() < requests
    }

    /// What precedes anything that changes the world. Whatever it is, it makes the run the learner's own.
    pub(super) fn begin_action(&mut self) {
        self.end_played_stretch();
        self.branch_or_remember();
        (self.page.is_own, self.page.is_fresh, self.pointer) = (true, false, None);
        (self.page.has_picked, self.page.is_at_step) = (false, false);
        self.page.views.begin_action(self.run.lab().world());
        self.page.playheads.begin(Vec::new(), false);
    }

    pub(super) fn enqueue(&mut self, line: String, source: Source) {
        self.request(Request { source, load: None });
        self.run.enqueue(line);
    }

    pub(super) fn load(&mut self, text: Rc<str>, source: Source) {
        self.run.load((*text).to_owned());
        let load = Reload { text, before: self.lab().script().clone(), log: self.page.log.clone() };
        self.request(Request { source, load: Some(Rc::new(load)) });
    }

    fn request(&mut self, request: Request) {
        if self.work.requests.is_empty() {
            self.mark_line_start();
        }
        self.run.keeps_rewind = request.source != Source::Play;
        self.work.requests.push_back(request);
    }

    fn mark_line_start(&mut self) {
        (self.work.prompt, self.work.line_start_us) = (self.world().prompt(), self.world().now_us());
    }

    fn absorb(&mut self, status: Status) {
        if status != Status::Working || !self.is_busy() {
            self.destination = None;
        }
        let Some(Request { source, load }) = self.work.requests.front() else {
            return self.arrive_if_done();
        };
        let (source, load) = (*source, load.clone());
        match status {
            Status::Finished(line, outcome) => {
                self.log(&line, &outcome, source);
                if load.is_none() {
                    self.work.requests.pop_front();
                }
            }
            Status::Loaded(report) => {
                self.work.requests.pop_front();
                // What became of a set-up is for its author to know, in the playground.
                if !report.is_plain && (source != Source::Setup || (self.lesson().is_none() && self.has_undo)) {
                    self.push_entry(Entry::report(&report, load));
                }
                if source == Source::Setup {
                    self.page.opened = self.lab().script().clone();
                }
                if source == Source::Setup && self.page.problems.is_empty() {
                    self.page.problems = report.problems.into();
                }
            }
            Status::Idle | Status::Working => return,
        }
        if !self.is_busy() {
            self.begin_stories(source);
        }
        self.mark_line_start();
    }

    fn log(&mut self, line: &str, outcome: &Outcome, source: Source) {
        let failed = outcome.replies.iter().any(|(reply, _)| reply.error().is_some());
        if source == Source::Setup && self.is_sealed() {
            self.page.log = Log::starting_at(self.lab().script().end());
            return;
        } else if source == Source::Play && self.live.is_some() {
            return;
        } else if source == Source::Play && !failed {
            self.player.stretch_us += self.world().now_us() - self.work.line_start_us;
        } else if line.eq_ignore_ascii_case("clear") {
            self.page.log = Log::default();
        } else {
            // The console may be on a wall, or in a screenshot.
            let shown = passwords::hide_in_text(line);
            // The lines that said whose it is ran unheard.
            let prompt = if self.live.is_some() { &self.world().prompt() } else { &self.work.prompt };
            let mut entry = Entry::new(prompt, &shown, outcome, source, self.player.is_playing());
            if self.is_sealed() {
                entry.seal();
            } else {
                entry.missing = self.keys_behind_nils(line, outcome);
            }
            self.push_entry(entry);
            self.note_reply_to_step(line);
        }
        Entry::messages(outcome).into_iter().for_each(|entry| self.push_entry(entry));
        match source {
            Source::Play if failed => self.player.pause(),
            Source::Typed | Source::Control => self.follow_key_of(line),
            Source::Program if self.live.as_ref().is_some_and(|live| live.is_telling) => self.follow_key_of(line),
            _ => {}
        }
    }

    fn keys_behind_nils(&self, line: &str, outcome: &Outcome) -> Vec<Bytes> {
        let (mut keys, mut words) = (Vec::new(), None);
        for (reply, _) in &outcome.replies {
            let items = if let Reply::Array(items) = reply { &items[..] } else { std::slice::from_ref(reply) };
            for (index, item) in items.iter().enumerate() {
                if !matches!(item, Reply::Nil | Reply::NilArray) || outcome.is_lab {
                    continue;
                }
                let words = words.get_or_insert_with(|| cli::split(line.as_bytes()).unwrap_or_default());
                let key = match words.first() {
                    Some(name) if name.is("mget") => words.get(index + 1).cloned(),
                    // The queued line that was answered with nil is as many lines back as its reply is from the end.
                    Some(name) if name.is("exec") => {
                        let back = self.page.log.lines().count().checked_sub(items.len() - index);
                        let queued = back.and_then(|back| self.page.log.lines().nth(back));
                        queued.and_then(|entry| first_key(&cli::split(entry.line.as_bytes())?))
                    }
                    _ => first_key(words),
                };
                keys.extend(key.filter(|key| !keys.contains(key)));
                if keys.len() == NILS_LINKED || items.len() == 1 {
                    return keys;
                }
            }
        }
        keys
    }

    fn push_entry(&mut self, mut entry: Entry) {
        // That time is standing still need only be said once each time it stops.
        let is_said =
            |earlier: &Entry| earlier.now_us == self.world().now_us() && earlier.notes.contains(&Note::TtlSet);
        entry.notes.retain(|note| *note != Note::TtlSet || !self.page.log.lines().any(is_said));
        let (place, now_us, changes) = (self.lab().script().end(), self.world().now_us(), self.world().change_count());
        self.page.log.push(Entry { place, now_us, changes, ..entry });
    }

    pub(super) fn follow_key_of(&mut self, line: &str) {
        self.page.selected = first_key(&cli::split(line.as_bytes()).unwrap_or_default()).or(self.page.selected.take());
    }

    pub(super) fn stop(&mut self) {
        // A line that was cut short would leave this copy of a live run wrong for good.
        while self.live.is_some() && self.is_busy() {
            self.resume(u64::MAX);
        }
        self.page.is_cut_short |= self.is_setting_up();
        let status = self.run.stop();
        self.absorb(status);
        self.drop_requests();
    }

    pub(super) fn drop_requests(&mut self) {
        self.work.requests.clear();
    }

    pub(super) fn pause(&mut self) {
        self.end_played_stretch();
        self.player.pause();
    }

    /// Playing is many tiny ADVANCEs. The console shows them as one, as the script does.
    fn end_played_stretch(&mut self) {
        if self.work.requests.front().is_some_and(|request| request.source == Source::Play) {
            self.stop();
        }
        let us = std::mem::take(&mut self.player.stretch_us);
        if us > 0 {
            self.push_entry(Entry::played(&self.world().prompt(), us));
        }
    }
}

fn first_key(words: &[Bytes]) -> Option<Bytes> {
    let words = &words[usize::from(words.first()?.iter().all(u8::is_ascii_digit))..];
    commands::resolve(words).ok()?.keys(words).next().cloned()
}
