//! Turns a text that someone brought into console lines, one at a time, and reports what became of it.

mod authored;
mod capture;
mod conf;
mod format;
mod infer;
mod listing;
mod parts;
mod quoted;
mod redact;
mod report;
mod shell;
mod text;
mod waits;
mod writing;

pub use authored::{AuthoredStep, fill_in, fill_in_prose, steps};
pub(super) use capture::INFERRED_CLIENT;
pub use capture::parse as captured_entry;
pub use conf::is_directive;
pub use format::{check, is_command};
pub use listing::command as prompted_command;
pub use quoted::is_open_script;
pub use report::Report;
pub use text::{code_lines, first_word, is_among};
pub use waits::with_waits;

use super::notes::Note;
use super::stray::Stray;
use super::{Lab, Outcome};
use crate::engine::Error;
use crate::sim::World;
use capture::Capture;
use format::Format;
use listing::Listing;
use parts::Part;
use std::collections::VecDeque;
use text::Line;
use waits::Waits;

const BAD_QUOTING: &str = "a quote is left open, or closed in the middle of a word";
const CURLY_QUOTES: &str = "curly quotes do not quote anything. Retype them as straight ones";
const STRAY_COMMENT: &str = "Redis took the comment as more arguments. Start a comment with #, or quote the value";
const STRAY_SEPARATOR: &str = "Redis took ; or && as data. Put each command on its own line, or quote the value";

/// Whether one line is from a listing or a capture, and so is to be loaded and not run as it stands.
pub fn needs_loading(line: &str) -> bool {
    let code = line.trim();
    shell::typed(code).is_some_and(shell::mentions_redis_cli)
        || listing::command(code).is_some_and(|typed| format::is_command(first_word(typed).0))
        || capture::parse(code).is_some()
}

/// Whether a text has nothing but console lines, or is refused.
pub fn is_only_script(text: &str) -> bool {
    parts::split(text).iter().flatten().all(|part| part.format == Format::Script)
}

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
    /// These follow the command.
    later: VecDeque<Planned>,
}

impl Plan {
    fn next(&mut self) -> Option<Planned> {
        let first = self.helpers.pop_front().map(Planned::Helper).or_else(|| self.command.take().map(Planned::Command));
        first.or_else(|| self.later.pop_front())
    }
}

enum Planned {
    Helper(String),
    Command(String),
    /// It writes a key that no line of the text does. Under a memory limit it may well fail.
    Inferred(String),
}

#[derive(Clone, Copy, PartialEq)]
enum Running {
    Helper,
    Command,
    Inferred,
}

pub(super) struct Import {
    text: String,
    /// What is left of the part being read.
    part: Part,
    later_parts: VecDeque<Part>,
    is_script: bool,
    line: Line,
    /// The bytes of the lines that are done, and of the line at work.
    bytes_done: usize,
    line_bytes: usize,
    /// Where the last few commands begin.
    tail_start: usize,
    plan: Plan,
    running: Running,
    /// Only the tidying up of the part is left.
    is_part_over: bool,
    report: Report,
    waits: Waits,
    listing: Listing,
    capture: Capture,
    conf: conf::Conf,
}

impl Import {
    pub fn new(text: String, lab: &Lab, tail_lines: usize) -> Self {
        let mut report = Report::default();
        let parts = parts::split(&text).unwrap_or_else(|error| {
            report.refuse(&error);
            Vec::new()
        });
        report.kind = parts::name(&parts);
        if let Ok(Some(saved)) = check(&text)
            && (saved != lab.script.options() || !lab.script.is_empty())
        {
            report.remarks += &format!(
                "\nIt was saved from a new run with seed {} and start time {}. This run differs, so the results may too.",
                saved.seed as i64, saved.start_ms
            );
        }
        let tail_of = |part: &Part| text::tail_start(&text[..part.end], tail_lines, part.format == Format::Listing);
        Self {
            tail_start: parts.iter().rfind(|part| part.format.runs()).map_or(0, tail_of),
            text,
            part: Part { format: Format::Script, start: Default::default(), end: 0 },
            is_script: parts.iter().all(|part| part.format == Format::Script),
            later_parts: parts.into(),
            line: Line::default(),
            bytes_done: 0,
            line_bytes: 0,
            plan: Plan::default(),
            running: Running::Helper,
            is_part_over: true,
            report,
            waits: Waits::default(),
            listing: Listing::default(),
            capture: Capture::default(),
            conf: conf::Conf::default(),
        }
    }

    /// From 0 to 1, given how far the console line at work has come.
    pub fn progress(&self, part: f64) -> f64 {
        let part = if self.running == Running::Command { part } else { 0.0 };
        (self.bytes_done as f64 + part * self.line_bytes as f64) / self.text.len().max(1) as f64
    }

    pub fn is_near_end(&self) -> bool {
        self.part.start.at > self.tail_start
    }

    /// After `Step::Run`, run that line and pass its outcome to `observe`.
    pub fn step(&mut self, world: &World) -> Step {
        if let Some(planned) = self.plan.next() {
            let line;
            (self.running, line) = match planned {
                Planned::Helper(line) => (Running::Helper, line),
                Planned::Command(line) => (Running::Command, line),
                Planned::Inferred(line) => (Running::Inferred, line),
            };
            return Step::Run(line);
        }
        self.bytes_done += std::mem::take(&mut self.line_bytes);
        if self.is_part_over {
            let Some(part) = self.later_parts.pop_front() else { return Step::End };
            (self.part, self.is_part_over, self.listing) = (part, false, Listing::default());
            self.capture = if part.format == Format::Capture { Capture::new(part.start) } else { Capture::default() };
        }
        let (text, from) = (&self.text[..self.part.end], self.part.start.at);
        if self.part.format == Format::Capture && self.capture.prepare(text, world, &mut self.plan, &mut self.report) {
            return Step::Read;
        }
        match self.part.start.next(text) {
            Some(line) => {
                (self.line, self.line_bytes) = (line, self.part.start.at - from);
                self.read_line(world);
            }
            None => {
                let is_conf = |part: &Part| part.format == Format::Conf;
                // An article may give one redis.conf in several fences.
                if is_conf(&self.part) && !self.later_parts.iter().find(|part| part.format.runs()).is_some_and(is_conf)
                {
                    self.conf.finish(&mut self.plan);
                }
                self.wind_up(world);
            }
        }
        Step::Read
    }

    fn read_line(&mut self, world: &World) {
        let (line, plan, report) = (&mut self.line, &mut self.plan, &mut self.report);
        self.waits.read(line, self.part.format);
        plan.name = "";
        match self.part.format {
            _ if line.code.is_empty() => {}
            Format::Script => plan.command = Some(line.code.clone()),
            Format::Listing => self.listing.read(line, world, plan, report),
            Format::Capture => self.capture.read(line, world, plan, report),
            Format::Conf if capture::is_chatter(&line.code) => report.count("Skipped, not commands", "", line),
            Format::Conf => {
                // Whatever follows a mistyped directive may be a password.
                let name = first_word(&line.code).0;
                if !conf::is_directive(name) {
                    line.code.truncate(name.find('=').map_or(name.len(), |at| at + 1));
                }
                self.conf.read(line, world.version(), plan, report);
            }
            Format::Prose => report.count("Skipped, outside the code fences", "", line),
            Format::OtherCode => report.count("Skipped, fenced but not for Redis", "", line),
        }
    }

    fn wind_up(&mut self, world: &World) {
        self.is_part_over = true;
        if self.part.format == Format::Capture {
            self.capture.finish(world, &mut self.plan);
        }
    }

    fn abandon(&mut self, world: &World) {
        self.report.remarks += &format!("\nStopped at line {}. What was done stays.", self.line.number.max(1));
        self.plan = Plan::default();
        self.later_parts.clear();
        self.wind_up(world);
    }

    pub fn observe(&mut self, outcome: &Outcome, world: &World) {
        let (line, report) = (&self.line, &mut self.report);
        let error = outcome.replies.last().and_then(|(reply, _)| reply.error());
        if self.running != Running::Command {
            if let Some(error) = error.filter(|_| self.running == Running::Helper && !self.is_part_over) {
                report.problem(line, &error.to_string());
                self.abandon(world);
            }
            return;
        }
        self.bytes_done += std::mem::take(&mut self.line_bytes);
        if outcome.notes.contains(&Note::BadQuoting) {
            return report.problem(line, BAD_QUOTING);
        }
        report.ran(line, self.plan.name);
        for note in &outcome.notes {
            if let Note::ExistsOn(servers) = note {
                report.need(servers, world.version());
            }
        }
        let is_shown = || {
            self.part.format == Format::Listing && listing::shows_error(&self.text[..self.part.end], self.part.start)
        };
        match error {
            _ if outcome.notes.contains(&Note::Stray(Stray::Comment)) => report.problem(line, STRAY_COMMENT),
            _ if outcome.notes.contains(&Note::Stray(Stray::Separator)) => report.problem(line, STRAY_SEPARATOR),
            _ if line.has_curly_quotes() => report.problem(line, CURLY_QUOTES),
            Some(_) if is_shown() => {}
            Some(error) if is_mistake(error, outcome, line) => report.problem(line, &error.to_string()),
            Some(_) => report.count("Answered with an error", "", line),
            None => {}
        }
    }

    /// Runs all that is left, or if `stop` only what tidies up.
    pub fn complete(&mut self, lab: &mut Lab, stop: bool) -> Report {
        if stop && !(self.is_part_over && self.later_parts.is_empty()) {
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
                Step::End => return std::mem::take(&mut self.report).close(&self.waits, self.is_script),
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
