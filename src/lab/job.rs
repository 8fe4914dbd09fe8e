//! One line at work. It can be run in slices, and stopped between them; the script records only what was done.

mod step;

use super::command::LabCommand;
use super::duration::{self, MS};
use super::line::Line;
use super::notes::{Mark, Note};
use super::{Lab, cli};
use crate::engine::basics::limits::Limit;
use crate::engine::{Bytes, Error, Reply};
use crate::sim::{Fill, Push, World};

/// What a line printed, and what happened inside.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Outcome {
    /// Each reply, and how many times in a row it came.
    pub replies: Vec<(Reply, u64)>,
    pub notes: Vec<Note>,
    /// Whether it was a LAB command, which no real server knows.
    pub is_lab: bool,
    /// The Pub/Sub messages and MONITOR lines that reached the console's clients, oldest first.
    pub pushes: Vec<Push>,
    /// The name of the client that is current after the line.
    pub client: String,
}

impl Outcome {
    pub fn text(&self) -> String {
        let mut text = String::new();
        let pushes = self.pushes.iter().filter(|(name, ..)| *name == self.client).map(|(_, push, times)| (push, times));
        for (reply, times) in self.replies.iter().map(|(reply, times)| (reply, times)).chain(pushes) {
            text += &(cli::print(reply) + "\n").repeat(*times as usize);
        }
        text.pop();
        text
    }

    fn push(&mut self, reply: Reply, times: u64) {
        match self.replies.last_mut() {
            Some((last, count)) if *last == reply => *count += times,
            _ => self.replies.push((reply, times)),
        }
    }
}

pub struct Job {
    /// None if the line was answered without reaching the world.
    line: Option<Line>,
    outcome: Outcome,
    start: Mark,
    /// Whole runs of the line, out of its repeat count.
    done: u64,
    is_over: bool,
    fill: Option<Fill>,
    /// A LAB FIT has begun, and no line could describe half of one.
    is_fitting: bool,
    /// Since when a LAB RESTART has been keeping its server down.
    down_since_us: Option<i64>,
    /// The clock and the meter when half of the line's allowance of work was spent.
    halfway: Option<(i64, u64)>,
    dearest_ns: u64,
    reply_bytes: u64,
}

impl Job {
    pub fn new(text: &str, lab: &Lab) -> Self {
        let is_lab = super::assist::is_lab_line(text);
        let mut outcome = Outcome { is_lab, notes: Note::about_typing(text), ..Outcome::default() };
        let admitted = |line: Line| {
            check_limits(&line, &lab.world).map(|()| line).map_err(|limit| Some(Error::from(limit).into()))
        };
        let line = Line::parse(text, lab.world.client().is_none_or(|client| client.is_console))
            .and_then(admitted)
            .map_err(|answer| outcome.replies.extend(answer.map(|reply| (reply, 1))))
            .ok();
        let (start, is_over) = (Mark::of(&lab.world), line.is_none());
        Self {
            line,
            outcome,
            start,
            done: 0,
            is_over,
            fill: None,
            is_fitting: false,
            down_since_us: None,
            halfway: None,
            dearest_ns: 0,
            reply_bytes: 0,
        }
    }

    pub fn line(&self) -> Option<&Line> {
        self.line.as_ref()
    }

    /// Does about `work` more steps. Returns whether the line is over, so that `finish` would cut nothing short.
    pub fn resume(&mut self, lab: &mut Lab, work: u64) -> bool {
        let world = &mut lab.world;
        let work_limit = self.start.work + Limit::Work.max();
        let pause_at_work = world.work().saturating_add(work).min(work_limit);
        while !self.is_over {
            let half_work = self.start.work + Limit::Work.max() / 2;
            self.run_once(world, if self.halfway.is_some() { pause_at_work } else { pause_at_work.min(half_work) });
            if self.halfway.is_none() && world.work() >= half_work {
                self.halfway = Some((world.now_us(), world.work()));
            }
            if world.work() >= pause_at_work {
                break;
            }
        }
        if !self.is_over && world.work() >= work_limit {
            self.end_at(Limit::Work);
        }
        self.is_over
    }

    /// From 0 to 1.
    pub fn progress(&self, world: &World) -> f64 {
        let Some(line) = &self.line else { return 1.0 };
        let part = match (&line.lab_command, &self.fill) {
            (Some(LabCommand::Advance { us }), _) => (world.now_us() - self.start.now_us) as f64 / (*us).max(1) as f64,
            (Some(LabCommand::Restart { down_us, .. }), _) => {
                self.down_since_us.map_or(0, |since_us| world.now_us() - since_us) as f64 / (*down_us).max(1) as f64
            }
            (_, Some(fill)) => fill.written() as f64 / fill.spec().count.max(1) as f64,
            _ => 0.0,
        };
        (self.done as f64 + part) / times(line) as f64
    }

    /// Records what was done. Calling it before the line is over is how a line is stopped.
    pub fn finish(self, lab: &mut Lab) -> Outcome {
        let outcome = self.record(lab);
        Outcome { pushes: lab.world.mail.take_pushes(None), ..outcome }
    }

    /// The same, but the console's messages stay where they are.
    pub fn record(mut self, lab: &mut Lab) -> Outcome {
        while self.is_fitting {
            self.run_once(&mut lab.world, u64::MAX);
        }
        let Lab { world, script, .. } = lab;
        if let Some(line) = &self.line {
            match line.lab_command {
                Some(LabCommand::Advance { .. }) => {
                    let (mut since_us, mut since_work) = (self.start.now_us, self.start.work);
                    let is_cut_short = self.done < times(line);
                    // A shorter ADVANCE can take a few more steps to get as far, so one that was cut short near the
                    // limit might not replay whole. Two halves do.
                    if let Some((us, work)) = self.halfway.filter(|&(us, _)| is_cut_short && us < world.now_us()) {
                        script.push_advance(us - since_us, work - since_work);
                        (since_us, since_work) = (us, work);
                    }
                    script.push_advance(world.now_us() - since_us, world.work() - since_work);
                }
                Some(LabCommand::Why { .. } | LabCommand::Version(None)) => {}
                _ if self.done > 0 => script.push(&line.recorded(self.done)),
                _ => {}
            }
            if let (Some(LabCommand::Restart { crashes, .. }), Some(since_us)) = (&line.lab_command, self.down_since_us)
            {
                let (how, down) = (if *crashes { " CRASH" } else { "" }, duration::format(world.now_us() - since_us));
                script.push(&format!("LAB RESTART{how} DOWN {down}"));
                world.start_node(world.node_index());
            }
            if let Some(fill) = self.fill.as_ref().filter(|fill| fill.written() > 0) {
                script.push(&shortened_fill(&line.words, fill));
                let work_at_most = world.work() - self.start.work;
                fill.waited_us(world).into_iter().for_each(|us| script.push_advance(us, work_at_most));
            }
        }
        self.start.move_to(world);
        let words = self.line.as_ref().map_or(&[][..], |line| &line.words);
        let notes = Note::about_outcome(words, self.outcome.replies.last().map(|(reply, _)| reply), world, &self.start);
        self.outcome.notes.extend(notes);
        self.outcome.notes.extend((!self.is_over).then_some(Note::Stopped));
        lab.close_overfull();
        self.outcome.client = lab.world.client_name().to_owned();
        self.outcome
    }

    fn end_at(&mut self, limit: Limit) {
        self.outcome.push(Error::stopped_at(limit).into(), 1);
        self.is_over = true;
    }
}

fn times(line: &Line) -> u64 {
    line.repeat.unwrap_or(1)
}

/// Refuses at once what is certain to pass a limit.
fn check_limits(line: &Line, world: &World) -> Result<(), Limit> {
    let server = world.server();
    let us = match &line.lab_command {
        Some(LabCommand::Advance { us } | LabCommand::Restart { down_us: us, .. }) => *us,
        Some(LabCommand::Fill(spec)) => {
            // Keys that are already there, or that eviction will remove, need no room.
            let may_replace = server.config().maxmemory > 0
                || spec.into.is_some()
                || server.peek(world.db_index(), &spec.values.name(0)).is_some();
            let new_keys = if may_replace { 0 } else { spec.up_to.unwrap_or(spec.count).min(spec.count) };
            server.ensure_room(new_keys, new_keys * spec.values.prefix.len() as u64)?;
            spec.over_us.unwrap_or(0)
        }
        _ => return Ok(()),
    };
    let until_us = us.saturating_mul(times(line) as i64).saturating_add(world.now_us());
    Limit::Clock.check((until_us / MS) as u64)?;
    let is_restart = matches!(line.lab_command, Some(LabCommand::Restart { .. }));
    let running = world.servers().iter().filter(|other| !(is_restart && other.role.index == server.role.index));
    let timers_work: u64 = running.map(|server| server.least_work_until(until_us)).sum();
    Limit::Work.check(timers_work + world.least_traffic_work_until(until_us))
}

/// A spread-out fill keeps its count, which sets its pace.
fn shortened_fill(words: &[Bytes], fill: &Fill) -> String {
    let (mut words, written) = (words.to_vec(), Bytes::from(fill.written() as i64));
    match fill.spec().over_us {
        Some(_) => words.extend(["UPTO".into(), written]),
        None => words[2] = written,
    }
    cli::join(&words)
}
