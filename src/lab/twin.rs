//! The same run on another version of the server, kept in step with it line by line.

use super::job::Job;
use super::newer::{chooses_version, version_line};
use super::{Lab, Script, advance_line};
use crate::engine::{Server, Version};
use crate::sim::World;
use std::collections::VecDeque;

pub struct Twin {
    lab: Lab,
    version: Version,
    /// The other run's script, as far as it has been run here or is waiting.
    followed: Script,
    waiting: VecDeque<String>,
    job: Option<Job>,
    /// As the latest line found them.
    servers_before: Vec<Server>,
}

impl Twin {
    pub fn new(script: &Script, version: Version) -> Self {
        let mut lab = Lab::at_start_of(script);
        lab.set_tracing(true);
        let (followed, waiting) = (lab.script.clone(), [version_line(version)].into());
        Self { lab, version, followed, waiting, job: None, servers_before: Vec::new() }
    }

    pub fn world(&self) -> &World {
        &self.lab.world
    }

    pub fn servers_before(&self) -> &[Server] {
        &self.servers_before
    }

    pub fn is_level_with(&self, script: &Script, version: Version) -> bool {
        self.version == version && self.waiting.is_empty() && self.followed == *script
    }

    /// Does about `work` steps toward the end of `script`. A script joins its waits, so the last one's length is given.
    pub fn follow(&mut self, script: &Script, version: Version, last_wait_us: i64, work: u64) {
        if self.version != version || self.followed != *script {
            self.queue_way_to(script, version, last_wait_us);
        }
        let Some(line) = self.waiting.front() else { return };
        let job = self.job.get_or_insert_with(|| {
            self.servers_before = if self.waiting.len() == 1 { self.lab.world.servers().to_vec() } else { Vec::new() };
            Job::new(line, &self.lab)
        });
        if job.resume(&mut self.lab, work) {
            self.job.take().map(|job| job.finish(&mut self.lab));
            self.waiting.pop_front();
        }
    }

    fn queue_way_to(&mut self, script: &Script, version: Version, last_wait_us: i64) {
        if self.version != version || self.followed.way_to(script).is_none() {
            *self = Self::new(script, version);
        }
        let before_wait = script.without_last(last_wait_us).filter(|earlier| self.followed.way_to(earlier).is_some());
        let lines = self.followed.way_to(before_wait.as_ref().unwrap_or(script)).into_iter().flatten();
        self.waiting.extend(lines.filter(|line| !chooses_version(line)));
        self.waiting.extend(before_wait.as_ref().map(|_| advance_line(last_wait_us)));
        self.followed = script.clone();
    }
}
