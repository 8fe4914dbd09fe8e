//! Turns a text that someone brought into console lines, one at a time, and reports what became of it.

mod capture;
mod conf;
mod format;
mod listing;
mod report;
mod text;
mod waits;

pub use format::check;
pub(super) use format::{header, unmistakable};
pub use report::Report;
pub use waits::with_waits;

use super::notes::Note;
use super::{Lab, Outcome};
use crate::engine::Error;
use crate::sim::World;
use capture::Capture;
use format::Format;
use std::collections::VecDeque;
use text::{Cursor, Line};
use waits::Waits;

const BAD_QUOTING: &str = "a quote is left open, or closed in the middle of a word";
const CURLY_QUOTES: &str = "curly quotes do not quote anything. Retype them as straight ones";

pub(super) enum Step {
    Run(String),
    /// A line of the text was read.
    Read,
    End,
}

/// The console lines that the present line of the text stands for.
#[derive(Default)]
struct Plan {
    /// These prepare or tidy up. Nothing after one that fails would mean what it should.
    helpers: VecDeque<String>,
    command: Option<String>,
    /// What the report calls the command.
    name: &'static str,
}

pub(super) struct Import {
    text: String,
    format: Format,
    cursor: Cursor,
    line: Line,
    line_start: usize,
    /// Where the last few commands begin.
    tail_start: usize,
    plan: Plan,
    is_helping: bool,
    is_ending: bool,
    report: Report,
    waits: Waits,
    capture: Capture,
    conf: conf::Conf,
}

impl Import {
    pub fn new(text: String, lab: &Lab, tail_lines: usize) -> Self {
        let mut report = Report::default();
        let (format, text) = match format::detect(&text) {
            Ok(format) => (format, text),
            Err(error) => {
                report.refuse(&error);
                (Format::Script, String::new())
            }
        };
        report.kind = format.name();
        if let Ok(Some(saved)) = check(&text)
            && (saved != lab.script.options() || !lab.script.is_empty())
        {
            report.remarks += &format!(
                "\nIt was saved from a new run with seed {} and start time {}. This run differs, so the results may too.",
                saved.seed as i64, saved.start_ms
            );
        }
        Self {
            tail_start: text::tail_start(&text, tail_lines, format == Format::Listing),
            text,
            format,
            cursor: Cursor::default(),
            line: Line::default(),
            line_start: 0,
            plan: Plan::default(),
            is_helping: false,
            is_ending: false,
            report,
            waits: Waits::default(),
            capture: Capture::default(),
            conf: conf::Conf::default(),
        }
    }

    /// From 0 to 1, given how far the console line at work has come.
    pub fn progress(&self, part: f64) -> f64 {
        let part = if self.is_helping { 0.0 } else { part };
        (self.line_start as f64 + part * (self.cursor.at - self.line_start) as f64) / self.text.len().max(1) as f64
    }

    pub fn is_near_end(&self) -> bool {
        self.cursor.at > self.tail_start
    }

    /// After `Step::Run`, run that line and pass its outcome to `observe`.
    pub fn step(&mut self, world: &World) -> Step {
        self.is_helping = !self.plan.helpers.is_empty();
        if let Some(line) = self.plan.helpers.pop_front().or_else(|| self.plan.command.take()) {
            return Step::Run(line);
        }
        if self.is_ending {
            return Step::End;
        }
        self.line_start = self.cursor.at;
        let Some(line) = self.cursor.next(&self.text) else {
            self.conf.finish(&mut self.plan);
            self.wind_up(world);
            return Step::Read;
        };
        self.line = line;
        let (line, plan, report) = (&self.line, &mut self.plan, &mut self.report);
        self.waits.read(line, self.format);
        match self.format {
            _ if line.code.is_empty() => {}
            Format::Script => plan.command = Some(line.code.clone()),
            Format::Listing => listing::read(line, world, plan, report),
            Format::Conf => self.conf.read(line, plan, report),
            Format::Capture => self.capture.read(line, world, plan, report),
        }
        Step::Read
    }

    fn wind_up(&mut self, world: &World) {
        self.is_ending = true;
        self.capture.finish(world, &mut self.plan);
    }

    fn abandon(&mut self, world: &World) {
        self.report.remarks += &format!("\nStopped at line {}. What was done stays.", self.line.number.max(1));
        self.plan = Plan::default();
        self.wind_up(world);
    }

    pub fn observe(&mut self, outcome: &Outcome, world: &World) {
        let (line, report) = (&self.line, &mut self.report);
        let error = outcome.replies.last().and_then(|(reply, _)| reply.error());
        if self.is_helping {
            if let Some(error) = error.filter(|_| !self.is_ending) {
                report.problem(line, &error.to_string());
                self.abandon(world);
            }
            return;
        }
        self.line_start = self.cursor.at;
        if outcome.notes.contains(&Note::BadQuoting) {
            return report.problem(line, BAD_QUOTING);
        }
        report.ran(line, self.plan.name);
        let is_shown = || self.format == Format::Listing && listing::shows_error(&self.text, self.cursor);
        match error {
            _ if line.has_curly_quotes() => report.problem(line, CURLY_QUOTES),
            Some(_) if is_shown() => {}
            Some(error) if is_mistake(error, outcome, line) => report.problem(line, &error.to_string()),
            Some(_) => report.count("Answered with an error", "", line),
            None => {}
        }
    }

    /// Runs all that is left, or if `stop` only what tidies up.
    pub fn complete(&mut self, lab: &mut Lab, stop: bool) -> Report {
        if stop && !self.is_ending {
            self.abandon(&lab.world);
        } else if stop {
            self.wind_up(&lab.world);
        }
        loop {
            match self.step(&lab.world) {
                Step::Run(line) => {
                    let outcome = lab.run_line(&line);
                    self.observe(&outcome, &lab.world);
                }
                Step::Read => {}
                Step::End => return std::mem::take(&mut self.report).close(&self.waits, self.format == Format::Script),
            }
        }
    }
}

/// Whether the fault is in the line, and not in the data that it met.
fn is_mistake(error: &Error, outcome: &Outcome, line: &Line) -> bool {
    let mentions = |word| line.code.split(' ').any(|other| text::strip(other, word).is_some());
    match error {
        Error::WrongType | Error::NoSuchKey | Error::OutOfMemory | Error::Coded(_) => false,
        Error::Moved(..) | Error::CrossSlot => false,
        Error::NotInteger => !mentions("incr") && !mentions("decr"),
        Error::Said(text) => outcome.is_lab || text.contains("CONFIG SET") || text.contains("argument"),
        _ => true,
    }
}
