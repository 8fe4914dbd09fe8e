//! A run: a seed, a start time and a script of console lines. There is no other way to change the world.
//!
//! It may touch `sim` and `engine`. Its modules share [`Lab`], and otherwise form no cycle.

pub mod assist;
mod checkpoints;
pub mod cli;
pub mod command;
pub mod compare;
mod compose;
pub mod duration;
pub mod help;
pub mod import;
mod job;
mod last_line;
mod line;
pub mod newer;
pub mod notes;
pub mod parts;
pub mod privacy;
pub mod race;
pub mod resp;
mod rewind;
pub mod rounding;
mod run;
mod script;
pub mod stray;
pub mod template;
pub mod twin;
pub mod why;
mod wire;

pub use compose::{advance_line, is_program, node_line};
pub use job::Outcome;
pub use last_line::LastLine;
pub use line::is_question;
pub use rewind::Rewind;
pub use run::{Run, Status};
pub use script::{Place, Script};
pub use wire::ConnectionId;

use crate::engine::basics::limits::Limit;
use crate::engine::basics::random::Seed;
use crate::sim::World;
use job::Job;
use wire::Wires;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Options {
    pub seed: u64,
    /// Unix time at which the clock starts.
    pub start_ms: i64,
}

impl Default for Options {
    fn default() -> Self {
        Self { seed: 1, start_ms: 1_800_000_000_000 }
    }
}

#[derive(Clone, Debug)]
pub struct Lab {
    world: World,
    script: Script,
    wires: Wires,
}

impl Default for Lab {
    fn default() -> Self {
        Self::at_start_of(&Script::new(Options::default()))
    }
}

impl Lab {
    pub fn new(options: Options) -> Result<Self, Limit> {
        Limit::Clock.check(options.start_ms.try_into().map_err(|_| Limit::Clock)?)?;
        Ok(Self::at_start_of(&Script::new(options)))
    }

    fn at_start_of(script: &Script) -> Self {
        let options = script.options();
        Self {
            world: World::new(Seed(options.seed), options.start_ms * 1000),
            script: Script::new(options),
            wires: Wires::default(),
        }
    }

    /// Runs one console line and returns what `redis-cli --no-raw` prints, less the last newline.
    /// The current client's messages follow the reply. Another client's wait until it is current.
    pub fn exec(&mut self, line: &str) -> String {
        self.run_line(line).text()
    }

    /// As `exec`, with the replies unprinted.
    pub fn run_line(&mut self, line: &str) -> Outcome {
        let mut job = Job::new(line, self);
        job.resume(self, u64::MAX);
        let mut outcome = job.record(self);
        self.resume_wires();
        outcome.pushes = self.world.mail.take_pushes(Some(&outcome.client));
        outcome
    }

    /// Runs a script, a console listing, a redis.conf or a MONITOR capture.
    pub fn load(&mut self, text: &str) -> import::Report {
        let report = import::Import::new(text.to_owned(), self, 1).complete(self, false);
        self.resume_wires();
        report
    }

    /// The same from a file's bytes, which must be UTF-8.
    pub fn load_file(&mut self, bytes: &[u8]) -> import::Report {
        str::from_utf8(bytes).map_or_else(|_| import::Report::not_utf8(), |text| self.load(text))
    }

    /// As `exec`, with the replies unprinted, every console client's messages, and notes on what happened inside.
    pub fn perform(&mut self, line: &str) -> Outcome {
        let mut job = Job::new(line, self);
        job.resume(self, u64::MAX);
        job.finish(self)
    }

    pub fn now_ms(&self) -> i64 {
        self.world.now_us() / 1000
    }

    /// The run so far. Its lines give a new `Lab` with the same options the same state.
    pub fn script(&self) -> &Script {
        &self.script
    }

    pub fn world(&self) -> &World {
        &self.world
    }

    /// The engine's shortcuts are on at first. They change no outcome, only the work that it takes.
    pub fn set_shortcuts(&mut self, are_on: bool) {
        self.world.set_shortcuts(are_on);
    }

    /// Tracing is off at first. It changes no outcome.
    pub fn set_tracing(&mut self, enabled: bool) {
        self.world.steer_traces(|server| server.trace.enabled = enabled);
    }
}
