//! Where a race's requests come from: the running streams, the run's script, or the latest capture in it.

use super::recorder::Recorder;
use super::trace::MOST_READS;
use crate::engine::Bytes;
use crate::engine::basics::limits::Limit;
use crate::engine::basics::number::parse_integer;
use crate::engine::commands::{self, flag};
use crate::engine::config::DATABASES;
use crate::lab::command::LabCommand;
use crate::lab::compose::is_capture_client;
use crate::lab::duration::{self, SECOND};
use crate::lab::import::INFERRED_CLIENT;
use crate::lab::line::Line;
use crate::lab::{Lab, Script};
use crate::sim::traffic::Op;
use crate::sim::{CONSOLE, FillSpec, Values, World};
use std::collections::{HashMap, HashSet};
use std::ops::Range;

/// How many of the streams' requests are taken, if few of them are reads.
const MOST_REQUESTS: usize = 2 * MOST_READS;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Source {
    /// What the running streams would send next, up to so many reads.
    Streams(usize),
    Script,
    Capture,
}

/// What a script has that could be raced.
#[derive(Clone, Default)]
pub struct Contents {
    /// The lines of its latest capture.
    pub capture: Option<Range<usize>>,
    /// No stream has been started since.
    pub is_capture_latest: bool,
}

impl Contents {
    /// A capture runs from the opening of its first connection to the closing of its last.
    pub fn of(script: &Script) -> Self {
        let (mut contents, mut open, mut start) = (Self::default(), HashSet::new(), 0);
        let mut previous = String::new();
        for (index, text) in script.lines_from(0).enumerate() {
            let is_wanted = ["lab client ", "lab traffic "]
                .iter()
                .any(|name| text.get(..name.len()).is_some_and(|start| start.eq_ignore_ascii_case(name)));
            if !is_wanted || text == previous {
                continue;
            }
            match Line::parse(&text, false).ok().and_then(|line| line.lab_command) {
                Some(LabCommand::Client { name, is_resp: false }) if is_capture_client(&name) => {
                    start = if open.is_empty() { index } else { start };
                    open.insert(name);
                }
                // The server may have closed some, so the console's return ends it whichever are left.
                Some(LabCommand::Client { .. }) if !open.is_empty() => {
                    open.clear();
                    contents = Self { capture: Some(start..index), is_capture_latest: true };
                }
                Some(LabCommand::Traffic { .. }) => contents.is_capture_latest = false,
                _ => {}
            }
            previous = text;
        }
        contents
    }
}

/// Gives a recorder its requests, a few at a time.
pub enum Feed {
    Streams(std::vec::IntoIter<Request>),
    Script(Box<ScriptFeed>),
}

pub struct Request {
    stream: usize,
    name: Bytes,
    at_us: i64,
}

#[derive(Default)]
struct Client {
    db: usize,
    queue: Option<Vec<Vec<Bytes>>>,
}

pub struct ScriptFeed {
    /// Of the lines before these, only the passing of time counts.
    lines: Range<usize>,
    next_line: usize,
    /// The line at work, when it began, and how many of its runs or keys are done.
    line: Option<(Line, i64, u64)>,
    clients: HashMap<String, Client>,
    client: String,
}

impl Feed {
    pub fn new(lab: &Lab, source: Source, contents: &Contents) -> Self {
        let lines = match source {
            Source::Streams(reads) => {
                let (world, mut requests, mut reads) = (lab.world(), Vec::new(), reads.min(MOST_READS));
                for (stream, name, at_us) in world.stream_requests().take(MOST_REQUESTS) {
                    if reads == 0 {
                        break;
                    }
                    reads -= usize::from(world.streams()[stream].reads());
                    requests.push(Request { stream, name, at_us });
                }
                return Self::Streams(requests.into_iter());
            }
            Source::Script => 0..lab.script().len(),
            Source::Capture => contents.capture.clone().unwrap_or_default(),
        };
        let client = CONSOLE.to_owned();
        Self::Script(Box::new(ScriptFeed { lines, next_line: 0, line: None, clients: HashMap::new(), client }))
    }

    /// Returns whether there was anything left.
    pub fn step(&mut self, lab: &Lab, recorder: &mut Recorder) -> bool {
        match self {
            Self::Streams(requests) => requests.next().map(|request| request.send(lab.world(), recorder)).is_some(),
            Self::Script(feed) => feed.step(lab.script(), recorder),
        }
    }
}

impl Request {
    /// Every stream that reads is taken to write what it misses.
    fn send(&self, world: &World, recorder: &mut Recorder) {
        let spec = &world.streams()[self.stream].spec;
        recorder.advance_to(self.at_us);
        if spec.op != Op::Set && recorder.read(0, &self.name) {
            if spec.op == Op::Session {
                recorder.renew(0, &self.name, &spec.values);
            }
            return;
        }
        // A stream of plain GETs has no values of its own, and reads those that are on the server.
        let entry = world.server().peek(0, &self.name).map(|id| world.server().dbs()[0].entry(id));
        let like_entry = entry.filter(|_| spec.op == Op::Get).map(|entry| Values {
            size: (entry.value().length() as i64, entry.value().length() as i64),
            ttl_ms: entry.deadline_ms().map(|ms| ms - entry.truth.ttl_set_at_ms).map(|ms| (ms, ms)),
            ..Values::default()
        });
        recorder.write(0, &self.name, like_entry.as_ref().unwrap_or(&spec.values));
    }
}

impl ScriptFeed {
    fn step(&mut self, script: &Script, recorder: &mut Recorder) -> bool {
        let Some((line, start_us, done)) = self.line.take() else {
            if self.next_line >= self.lines.end {
                return false;
            }
            let text = script.lines_from(self.next_line).next().unwrap_or_default();
            self.line = Line::parse(&text, false).ok().map(|line| (line, recorder.now_us(), 0));
            self.next_line += 1;
            return true;
        };
        let (is_raced, times) = (self.next_line > self.lines.start, line.repeat.unwrap_or(1));
        let mut steps = 1;
        match (&line.lab_command, duration_us(&line)) {
            (Some(LabCommand::Fill(spec)), _) if is_raced && spec.into.is_none() => {
                steps = times * (spec.up_to.unwrap_or(spec.count).min(spec.count) + 1);
                let each = steps / times;
                let start_us = start_us + (done / each) as i64 * duration_us(&line).unwrap_or(0);
                self.fill(spec, done % each, start_us, recorder);
            }
            (_, Some(us)) => recorder.advance_to(start_us.saturating_add(us.saturating_mul(times as i64))),
            _ if !is_raced => {}
            (Some(LabCommand::Client { name, .. }), _) => {
                self.client = name.clone();
                recorder.is_inferring = name.starts_with(INFERRED_CLIENT);
            }
            (Some(LabCommand::CloseClient { name }), _) => drop(self.clients.remove(name)),
            (Some(_), _) => {}
            (None, _) => {
                steps = times;
                self.clients.entry(self.client.clone()).or_default().send(&line.words, recorder);
            }
        }
        self.line = (done + 1 < steps).then_some((line, start_us, done + 1));
        true
    }

    /// Writes that key of a fill, or after the last, lets the rest of its time pass.
    fn fill(&self, spec: &FillSpec, number: u64, start_us: i64, recorder: &mut Recorder) {
        let keys = spec.up_to.unwrap_or(spec.count).min(spec.count);
        if number == keys {
            return recorder.advance_to(start_us + fill_us(spec));
        }
        recorder.advance_to(start_us + due_us(spec, number));
        let db = self.clients.get(&self.client).map_or(0, |client| client.db);
        recorder.write(db, &spec.values.name(number as i64), &spec.values);
    }
}

fn due_us(spec: &FillSpec, number: u64) -> i64 {
    (i128::from(spec.over_us.unwrap_or(0)) * i128::from(number) / i128::from(spec.count.max(1))) as i64
}

fn fill_us(spec: &FillSpec) -> i64 {
    due_us(spec, spec.up_to.filter(|&keys| keys <= spec.count).map_or(spec.count, |keys| keys.saturating_sub(1)))
}

/// How far one run of the line moves the clock, if it is of a kind that can.
fn duration_us(line: &Line) -> Option<i64> {
    match (&line.lab_command, &line.words[..]) {
        (Some(LabCommand::Advance { us } | LabCommand::Restart { down_us: us, .. }), _) => Some(*us),
        (Some(LabCommand::Fill(spec)), _) => Some(fill_us(spec)),
        (None, [debug, sleep, seconds]) if debug.is("debug") && sleep.is("sleep") => {
            duration::parse_scaled(seconds, SECOND).filter(|&us| us / 1000 < Limit::Clock.max() as i64)
        }
        _ => None,
    }
}

impl Client {
    fn send(&mut self, words: &[Bytes], recorder: &mut Recorder) {
        let Ok(command) = commands::resolve(words) else { return };
        match (command.name, &mut self.queue) {
            ("multi", None) => self.queue = Some(Vec::new()),
            ("discard", _) => self.queue = None,
            ("reset", _) => *self = Self::default(),
            ("exec", queue) => queue.take().into_iter().flatten().for_each(|words| self.send(&words, recorder)),
            ("multi", Some(_)) => {}
            (_, Some(queue)) => queue.push(words.to_vec()),
            ("select", _) => {
                let db = parse_integer(&words[1]).and_then(|db| usize::try_from(db).ok());
                self.db = db.filter(|&db| db < DATABASES).unwrap_or(self.db);
            }
            ("debug", _) if words[1].is("populate") => recorder.run(self.db, command, words),
            _ if command.has(flag::WRITE | flag::READONLY) => recorder.run(self.db, command, words),
            _ => {}
        }
    }
}
