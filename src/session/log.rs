//! What the console shows: the latest lines, with their replies cut to a size that a page can bear.

use crate::engine::basics::resp3::Resp3;
use crate::engine::{Bytes, Reply, Version};
use crate::lab::import::Report;
use crate::lab::notes::Note;
use crate::lab::{Outcome, Place, Script, advance_line, cli};
use crate::sim::Push;
use std::rc::Rc;

const ENTRIES_KEPT: usize = 300;
const REPLIES_SHOWN: usize = 200;
const ELEMENTS_SHOWN: usize = 1000;
const BYTES_SHOWN: usize = 10_000;
/// A reply that came more often than this in a row is shown once, with its count.
const REPEATS_SPELLED_OUT: u64 = 10;

#[derive(Clone, Copy, PartialEq)]
pub enum Source {
    Typed,
    Control,
    Setup,
    Play,
    /// A client of a live run sent it.
    Program,
    /// Not a line at all: messages for a subscriber or a monitor.
    Server,
    /// Nor this: what a load made of its text.
    Report,
}

/// A loaded text, and how things stood before it.
pub struct Reload {
    pub(super) text: Rc<str>,
    pub(super) before: Script,
    pub(super) log: Log,
}

/// Another way to load a text.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Retry {
    /// With the waits that its comments ask for.
    WithWaits,
    On(Version),
}

pub struct Printed {
    /// As much of it as is shown.
    pub reply: Reply,
    pub text: String,
    pub is_error: bool,
    /// More than 1 if the text stands for that many equal replies.
    pub times: u64,
}

pub struct Entry {
    pub prompt: String,
    pub line: String,
    pub source: Source,
    pub is_lab: bool,
    pub replies: Vec<Printed>,
    pub is_cut: bool,
    pub notes: Vec<Note>,
    /// The keys behind its nil replies.
    pub missing: Vec<Bytes>,
    /// A report's offers to run its text again.
    pub offers: Vec<(Rc<Reload>, Retry)>,
    /// How things stood afterwards.
    pub place: Place,
    pub now_us: i64,
    pub changes: u64,
}

impl Entry {
    pub fn new(prompt: &str, line: &str, outcome: &Outcome, source: Source, is_playing: bool) -> Self {
        let mut room =
            Room { elements: ELEMENTS_SHOWN, bytes: 10 * BYTES_SHOWN, is_cut: outcome.replies.len() > REPLIES_SHOWN };
        let print = |(reply, times): &(Reply, u64)| {
            let reply = room.fit(reply);
            let (text, is_error) = (cli::print(&reply), reply.error().is_some());
            match *times {
                ..=REPEATS_SPELLED_OUT => {
                    Printed { reply, text: vec![text; *times as usize].join("\n"), is_error, times: 1 }
                }
                times => Printed { reply, text, is_error, times },
            }
        };
        let replies = outcome.replies.iter().take(REPLIES_SHOWN).map(print).collect();
        // That time stands still is news only to someone who has just typed a TTL while it does.
        let is_news = |note: &&Note| **note != Note::TtlSet || (source == Source::Typed && !is_playing);
        let end = (0..=line.len().min(BYTES_SHOWN)).rfind(|&end| line.is_char_boundary(end)).unwrap_or(0);
        Self {
            prompt: prompt.to_owned(),
            line: line[..end].to_owned() + if end < line.len() { "…" } else { "" },
            source,
            is_lab: outcome.is_lab,
            replies,
            is_cut: room.is_cut,
            notes: outcome.notes.iter().filter(is_news).cloned().collect(),
            missing: Vec::new(),
            offers: Vec::new(),
            place: Place::default(),
            now_us: 0,
            changes: 0,
        }
    }

    /// One entry for each run of messages to the same client, whose name stands in for the line.
    pub fn messages(outcome: &Outcome) -> Vec<Self> {
        let entry = |pushes: &[Push]| {
            let replies =
                pushes.iter().take(REPLIES_SHOWN + 1).map(|(_, reply, times)| (reply.clone(), *times)).collect();
            Self::new("", &pushes[0].0, &Outcome { replies, ..Outcome::default() }, Source::Server, true)
        };
        outcome.pushes.chunk_by(|one, next| one.0 == next.0).take(ENTRIES_KEPT / 2).map(entry).collect()
    }

    pub fn report(report: &Report, load: Option<Rc<Reload>>) -> Self {
        let outcome = Outcome { replies: vec![(Reply::Text(report.to_string()), 1)], ..Outcome::default() };
        let servers = report.needs.iter().flatten().map(|&version| Retry::On(version));
        let retries = servers.chain(report.waits.first().map(|_| Retry::WithWaits));
        let offers = retries.filter_map(|retry| Some((load.clone()?, retry))).collect();
        Self { offers, ..Self::new("", "", &outcome, Source::Report, true) }
    }

    /// Leaves only what a real server could have told.
    pub fn seal(&mut self) {
        self.notes.clear();
        if self.is_lab && cli::split(self.line.as_bytes()).unwrap_or_default().iter().take(3).any(|word| word.is("why"))
        {
            self.replies.clear();
            self.notes.push(Note::Sealed);
        }
    }

    pub fn is_line_cut(&self) -> bool {
        self.line.len() > BYTES_SHOWN - '…'.len_utf8()
    }

    pub fn is_line(&self) -> bool {
        !matches!(self.source, Source::Server | Source::Report)
    }

    pub fn played(prompt: &str, us: i64) -> Self {
        let outcome = Outcome { replies: vec![(Reply::OK, 1)], is_lab: true, ..Outcome::default() };
        Self::new(prompt, &advance_line(us), &outcome, Source::Play, true)
    }
}

/// How much more of a line's replies may be shown.
struct Room {
    elements: usize,
    bytes: usize,
    is_cut: bool,
}

impl Room {
    fn fit_each(&mut self, items: &[Reply]) -> Vec<Reply> {
        let shown = items.len().min(self.elements.max(2));
        self.elements = self.elements.saturating_sub(shown);
        self.is_cut |= shown < items.len();
        items[..shown].iter().map(|item| self.fit(item)).collect()
    }

    fn fit(&mut self, reply: &Reply) -> Reply {
        match reply {
            Reply::Bulk(bytes) => {
                let shown = bytes.len().min(BYTES_SHOWN).min(self.bytes.max(100));
                self.bytes = self.bytes.saturating_sub(shown);
                self.is_cut |= shown < bytes.len();
                Reply::Bulk(Bytes::new(&bytes[..shown]))
            }
            Reply::Array(items) => Reply::Array(self.fit_each(items)),
            Reply::Resp3(reply) => match &**reply {
                Resp3::Map(items) => Resp3::Map(self.fit_each(items)).into(),
                Resp3::Set(items) => Resp3::Set(self.fit_each(items)).into(),
                Resp3::Push(items) => Resp3::Push(self.fit_each(items)).into(),
                other => other.clone().into(),
            },
            other => other.clone(),
        }
    }
}

#[derive(Clone, Default)]
pub struct Log {
    entries: Rc<Vec<Rc<Entry>>>,
    dropped: usize,
    /// Where the run stood before the first entry that is left.
    start: Place,
}

impl Log {
    pub fn starting_at(start: Place) -> Self {
        Self { start, ..Self::default() }
    }

    pub fn push(&mut self, entry: Entry) {
        let entries = Rc::make_mut(&mut self.entries);
        if entries.len() == ENTRIES_KEPT {
            self.start = entries.remove(0).place;
            self.dropped += 1;
        }
        entries.push(Rc::new(entry));
    }

    pub fn start(&self) -> Place {
        self.start
    }

    pub fn first(&self, entries: usize) -> Self {
        Self { entries: Rc::new(self.entries[..entries.min(self.entries.len())].to_vec()), ..*self }
    }

    pub fn last(&self, entries: usize) -> Self {
        let skipped = self.entries.len().saturating_sub(entries);
        Self { entries: Rc::new(self.entries[skipped..].to_vec()), dropped: self.dropped + skipped, ..*self }
    }

    /// The entries that are lines of the run.
    pub fn lines(&self) -> impl Iterator<Item = &Entry> {
        self.entries.iter().map(|entry| &**entry).filter(|entry| entry.is_line())
    }

    /// Each with a number that stays the same as older ones drop out.
    pub fn entries(&self) -> impl Iterator<Item = (usize, &Rc<Entry>)> {
        (self.dropped..).zip(self.entries.iter())
    }
}

impl PartialEq for Log {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.entries, &other.entries)
    }
}
