//! A `Lab` as a page drives it: lines wait in a queue and run in slices, and any earlier moment can be returned to.

use super::checkpoints::Checkpoints;
use super::job::Job;
use super::{Lab, Outcome, Script};
use std::collections::VecDeque;

const WORK_BETWEEN_CHECKPOINTS: u64 = 20_000_000;
/// Lines further than this from the end of the queue are traced only as far as the allowance goes.
const LAST_LINES_TRACED: usize = 8;

#[derive(Debug, PartialEq)]
pub enum Status {
    Idle,
    Working,
    /// A line that was asked for, as opposed to replayed, has run.
    Finished(String, Outcome),
}

struct Waiting {
    line: String,
    is_replay: bool,
}

pub struct Run {
    lab: Lab,
    queue: VecDeque<Waiting>,
    /// The front of the queue, once it has begun.
    job: Option<Job>,
    /// Lines finished since the queue was last empty.
    finished: usize,
    checkpoints: Checkpoints,
}

impl Run {
    pub fn new(mut lab: Lab) -> Self {
        lab.set_tracing(true);
        Self { lab, queue: VecDeque::new(), job: None, finished: 0, checkpoints: Checkpoints::default() }
    }

    pub fn lab(&self) -> &Lab {
        &self.lab
    }

    pub fn is_busy(&self) -> bool {
        !self.queue.is_empty()
    }

    /// The line at work, or about to be.
    pub fn current_line(&self) -> Option<&str> {
        self.queue.front().map(|waiting| waiting.line.as_str())
    }

    /// From 0 to 1, over everything queued.
    pub fn progress(&self) -> f64 {
        let part = self.job.as_ref().map_or(0.0, |job| job.progress(&self.lab.world));
        (self.finished as f64 + part) / (self.finished + self.queue.len()).max(1) as f64
    }

    pub fn enqueue(&mut self, line: String) {
        self.push(line, false);
    }

    fn push(&mut self, line: String, is_replay: bool) {
        if !self.is_busy() {
            self.finished = 0;
            let work = self.lab.world.server().work();
            self.lab.world.server_mut().trace.begin_action(work);
        }
        self.queue.push_back(Waiting { line, is_replay });
    }

    /// Does about `work` steps of the line in front.
    pub fn resume(&mut self, work: u64) -> Status {
        let Some(waiting) = self.queue.front() else { return Status::Idle };
        self.lab.world.server_mut().trace.is_hurried = self.queue.len() > LAST_LINES_TRACED;
        let job = self.job.get_or_insert_with(|| Job::new(&waiting.line, &self.lab));
        if job.resume(&mut self.lab, work) { self.finish_line() } else { Status::Working }
    }

    /// Ends the line at work where it is, and drops those behind it.
    pub fn stop(&mut self) -> Status {
        let status = self.finish_line();
        self.queue.clear();
        status
    }

    fn finish_line(&mut self) -> Status {
        let Some((job, waiting)) = self.job.take().zip(self.queue.pop_front()) else { return Status::Idle };
        let outcome = job.finish(&mut self.lab);
        self.finished += 1;
        if self.lab.world.work().abs_diff(self.checkpoints.latest_work()) >= WORK_BETWEEN_CHECKPOINTS {
            self.checkpoints.keep(&self.lab);
        }
        if waiting.is_replay { Status::Working } else { Status::Finished(waiting.line, outcome) }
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
        (self.job, self.queue) = (None, VecDeque::new());
        self.lab = self.checkpoints.nearest(target).cloned().unwrap_or_else(|| Lab::at_start_of(target));
        self.lab.set_tracing(true);
        for line in self.lab.script.way_to(target).into_iter().flatten() {
            self.push(line, true);
        }
    }
}
