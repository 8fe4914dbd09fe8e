//! Side by side: two sets of lines, each run on its own copy of one run, up to the same moment.

use super::{Lab, Run, Status, advance_line};
use crate::sim::World;

/// How much time passes if neither variant lets any.
const DEFAULT_SPAN_US: i64 = 120_000_000;

pub struct Comparison {
    common: Lab,
    runs: [Run; 2],
    /// What was wrong with each variant: line number, text and why. Number 0 is about no line in particular.
    pub problems: [Vec<(usize, String, String)>; 2],
    is_levelling: bool,
}

impl Comparison {
    pub fn new(common: &Lab, variants: [&str; 2]) -> Self {
        let start = |lines: &str| {
            let mut run = Run::new(common.clone());
            run.load(lines.to_owned());
            run
        };
        let runs = [start(variants[0]), start(variants[1])];
        Self { common: common.clone(), runs, problems: Default::default(), is_levelling: false }
    }

    pub fn common(&self) -> &Lab {
        &self.common
    }

    pub fn lab(&self, side: usize) -> &Lab {
        self.runs[side].lab()
    }

    pub fn world(&self, side: usize) -> &World {
        self.runs[side].lab().world()
    }

    /// The clock of the side that is further on.
    pub fn end_us(&self) -> i64 {
        self.world(0).now_us().max(self.world(1).now_us())
    }

    pub fn span_us(&self) -> i64 {
        self.end_us() - self.common.world().now_us()
    }

    pub fn is_over(&self) -> bool {
        !self.runs[0].is_busy() && !self.runs[1].is_busy()
    }

    /// From 0 to 1, for the lines and then again for any time added after them.
    pub fn progress(&self) -> f64 {
        let part = |run: &Run| if run.is_busy() { run.progress() } else { 1.0 };
        f64::midpoint(part(&self.runs[0]), part(&self.runs[1]))
    }

    /// Does about `work` steps on the side that is behind.
    pub fn resume(&mut self, work: u64) {
        let is_second_behind = self.runs[1].is_busy() && self.world(1).now_us() < self.world(0).now_us();
        let side = usize::from(is_second_behind || !self.runs[0].is_busy());
        match self.runs[side].resume(work) {
            Status::Loaded(report) => {
                self.problems[side] = report.problems;
                if let Some(why) = report.refusal {
                    self.problems[side].push((0, String::new(), why));
                }
            }
            Status::Finished(line, outcome) if self.is_levelling => {
                if let Some(error) = outcome.replies.last().and_then(|(reply, _)| reply.error()) {
                    self.problems[side].push((0, line, error.to_string()));
                }
            }
            _ => {}
        }
        if self.is_over() && !self.is_levelling {
            self.is_levelling = true;
            let start_us = self.common.world().now_us();
            let end_us = if self.end_us() > start_us { self.end_us() } else { start_us + DEFAULT_SPAN_US };
            for run in &mut self.runs {
                let behind_us = end_us - run.lab().world().now_us();
                if behind_us > 0 {
                    run.enqueue(advance_line(behind_us));
                }
            }
        }
    }
}
