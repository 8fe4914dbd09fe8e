//! A `Lab` as a page drives it: lines wait in a queue and run in slices, and any earlier moment can be returned to.

use super::checkpoints::Checkpoints;
use super::import::{Import, Report, Step};
use super::job::Job;
use super::{Lab, LastLine, Outcome, Script};
use std::collections::VecDeque;

const WORK_BETWEEN_CHECKPOINTS: u64 = 4_000_000;
/// After a checkpoint, traffic soon copies every page. So a big world waits longer, until that is a small share of its work.
const BYTES_COPIED_PER_STEP: u64 = 4;
/// Lines further than this from the end of the queue are traced only as far as the allowance goes.
const LAST_LINES_TRACED: usize = 8;
/// A slice of a load reads at most this many lines that run nothing.
const LINES_READ_PER_SLICE: usize = 200;

#[derive(Debug, PartialEq)]
pub enum Status {
    Idle,
    Working,
    /// A line that was asked for, as opposed to replayed, has run.
    Finished(String, Outcome),
    /// A load has ended, or been stopped.
    Loaded(Report),
}

struct Waiting {
    /// For a load, the console line that is next. Empty until that has been read.
    line: String,
    is_replay: bool,
    load: Option<Load>,
}

enum Load {
    Queued(String),
    Begun(Box<Import>),
}

impl Load {
    fn begin(&mut self, lab: &Lab) -> &mut Import {
        match self {
            Self::Begun(import) => import,
            Self::Queued(text) => {
                *self = Self::Begun(Box::new(Import::new(std::mem::take(text), lab, LAST_LINES_TRACED)));
                self.begin(lab)
            }
        }
    }
}

pub struct Run {
    lab: Lab,
    queue: VecDeque<Waiting>,
    /// The front of the queue, once it has begun.
    job: Option<Job>,
    /// Lines finished since the queue was last empty.
    finished: usize,
    checkpoints: Checkpoints,
    last_line: Option<LastLine>,
    /// Whether a line keeps a copy of the world for its story. Play's lines have none.
    pub keeps_rewind: bool,
}

impl Run {
    pub fn new(mut lab: Lab) -> Self {
        lab.set_tracing(true);
        Self {
            lab,
            queue: VecDeque::new(),
            job: None,
            finished: 0,
            checkpoints: Checkpoints::default(),
            last_line: None,
            keeps_rewind: true,
        }
    }

    pub fn lab(&self) -> &Lab {
        &self.lab
    }

    pub fn is_busy(&self) -> bool {
        !self.queue.is_empty()
    }

    /// None while work goes on, and after a jump straight to a checkpoint.
    pub fn last_line(&self) -> Option<&LastLine> {
        self.last_line.as_ref().filter(|_| !self.is_busy())
    }

    /// The line at work, or about to be.
    pub fn current_line(&self) -> Option<&str> {
        self.queue.front().map(|waiting| waiting.line.as_str())
    }

    /// From 0 to 1, over everything queued.
    pub fn progress(&self) -> f64 {
        let part = self.job.as_ref().map_or(0.0, |job| job.progress(&self.lab.world));
        let part = match self.queue.front().and_then(|waiting| waiting.load.as_ref()) {
            Some(Load::Begun(import)) => import.progress(part),
            _ => part,
        };
        (self.finished as f64 + part) / (self.finished + self.queue.len()).max(1) as f64
    }

    pub fn enqueue(&mut self, line: String) {
        self.push(Waiting { line, is_replay: false, load: None });
    }

    /// The same, but nobody is told when it has run.
    pub fn enqueue_unheard(&mut self, line: String) {
        self.push(Waiting { line, is_replay: true, load: None });
    }

    /// Queues a text as `Lab::load` takes it. Each console line that it runs finishes as any other does.
    pub fn load(&mut self, text: String) {
        self.push(Waiting { line: String::new(), is_replay: false, load: Some(Load::Queued(text)) });
    }

    fn push(&mut self, waiting: Waiting) {
        if !self.is_busy() {
            self.finished = 0;
            self.lab.world.steer_traces(|server| server.trace.begin_action(server.work()));
            self.lab.world.begin_reel();
        }
        self.queue.push_back(waiting);
    }

    /// Does about `work` steps of the line in front.
    pub fn resume(&mut self, work: u64) -> Status {
        let Some(waiting) = self.queue.front() else { return Status::Idle };
        if waiting.load.is_some() && waiting.line.is_empty() {
            return self.read_on();
        }
        let has_far_to_go = matches!(&waiting.load, Some(Load::Begun(import)) if !import.is_near_end());
        let is_hurried = has_far_to_go || self.queue.len() > LAST_LINES_TRACED;
        self.lab.world.steer_traces(|server| server.trace.is_hurried = is_hurried);
        let job = self.job.get_or_insert_with(|| {
            let job = Job::new(&waiting.line, &self.lab);
            self.last_line =
                job.line().filter(|_| !is_hurried).map(|line| LastLine::begin(line, &self.lab, self.keeps_rewind));
            job
        });
        if job.resume(&mut self.lab, work) { self.finish_line() } else { Status::Working }
    }

    /// Looks for the next console line of the load in front.
    fn read_on(&mut self) -> Status {
        let Some(Waiting { line, load: Some(load), .. }) = self.queue.front_mut() else { return Status::Idle };
        for _ in 0..LINES_READ_PER_SLICE {
            match load.begin(&self.lab).step(&self.lab.world) {
                Step::Run(next) => {
                    *line = next;
                    break;
                }
                Step::Read => {}
                Step::End => return self.finish_load(false),
            }
        }
        Status::Working
    }

    /// Ends the first load in the queue, and drops whatever is before it.
    fn finish_load(&mut self, stop: bool) -> Status {
        while let Some(waiting) = self.queue.pop_front() {
            if let Some(mut load) = waiting.load {
                self.finished += 1;
                return Status::Loaded(load.begin(&self.lab).complete(&mut self.lab, stop));
            }
        }
        Status::Idle
    }

    /// Ends the line at work where it is, and drops those behind it. If a load is among them, gives its report.
    pub fn stop(&mut self) -> Status {
        let status = match (self.finish_line(), self.finish_load(true)) {
            (line, Status::Idle) => line,
            (_, loaded) => loaded,
        };
        self.queue.clear();
        status
    }

    fn finish_line(&mut self) -> Status {
        let Some((job, waiting)) = self.job.take().zip(self.queue.front_mut()) else { return Status::Idle };
        let outcome = job.finish(&mut self.lab);
        self.last_line = self.last_line.take().map(|line| line.end(&outcome, &self.lab));
        let (line, is_replay) = (std::mem::take(&mut waiting.line), waiting.is_replay);
        if let Some(Load::Begun(import)) = &mut waiting.load {
            import.observe(&outcome, &self.lab.world);
        } else {
            self.queue.pop_front();
            self.finished += 1;
        }
        let work_between = WORK_BETWEEN_CHECKPOINTS.max(self.lab.world.real_bytes() / BYTES_COPIED_PER_STEP);
        if self.lab.world.work().abs_diff(self.checkpoints.latest_work()) >= work_between {
            self.checkpoints.keep(&self.lab);
        }
        if is_replay { Status::Working } else { Status::Finished(line, outcome) }
    }

    /// The present moment, for `travel_to`. In the middle of a line, that is the moment before it.
    pub fn bookmark(&mut self) -> Script {
        if self.job.is_none() {
            self.checkpoints.keep(&self.lab);
        }
        self.lab.script.clone()
    }

    /// Drops whatever is queued, and starts replaying towards the end of `target`.
    pub fn travel_to(&mut self, target: &Script) {
        self.replay(target, false);
    }

    /// The same, but its last line is really run, and so leaves its traces.
    pub fn replay_last_line_of(&mut self, target: &Script) {
        self.replay(target, true);
    }

    fn replay(&mut self, target: &Script, runs_last_line: bool) {
        (self.job, self.queue, self.last_line) = (None, VecDeque::new(), None);
        self.keeps_rewind = true;
        self.lab =
            self.checkpoints.nearest(target, runs_last_line).cloned().unwrap_or_else(|| Lab::at_start_of(target));
        self.lab.set_tracing(true);
        for line in self.lab.script.way_to(target).into_iter().flatten() {
            self.push(Waiting { line, is_replay: true, load: None });
        }
    }
}
