//! Which cycle and which eviction pass the figures show, and how far into each.
//!
//! A cycle takes microseconds and has already run whole. Stepping through it moves a view, not the world.

use super::{Source, Subject};
use crate::engine::observe::trace::{CycleTrace, PassTrace};
use crate::session::Figure;
use crate::sim::World;
use std::rc::Rc;

/// While playing: real time for each round or victim, for the last one, and for a cycle that found nothing.
const STEP_MS: f64 = 1300.0;
const LAST_STEP_MS: f64 = 2600.0;
const QUIET_CYCLE_MS: f64 = 400.0;

pub struct Replay<T> {
    pub trace: Rc<T>,
    pub step: usize,
    shown_at_ms: f64,
}

impl<T> Clone for Replay<T> {
    fn clone(&self) -> Self {
        Self { trace: self.trace.clone(), ..*self }
    }
}

impl<T> Replay<T> {
    fn of(trace: &Rc<T>, real_ms: f64) -> Self {
        Self { trace: trace.clone(), step: 0, shown_at_ms: real_ms }
    }

    /// Moves on if this step has been shown long enough. Returns whether the last one has.
    fn play(&mut self, steps: usize, last_step_ms: f64, real_ms: f64) -> bool {
        let shown_ms = real_ms - self.shown_at_ms;
        if self.step + 1 >= steps {
            return shown_ms > last_step_ms;
        }
        if shown_ms > STEP_MS {
            (self.step, self.shown_at_ms) = (self.step + 1, real_ms);
        }
        false
    }
}

#[derive(Clone, Default)]
pub struct Views {
    /// None while the figure shows the present.
    pub cycle: Option<Replay<CycleTrace>>,
    pub pass: Option<Replay<PassTrace>>,
    /// The world's change count when the latest action began.
    pub changes_before: u64,
    began_us: i64,
    /// The server that the cycle and the pass ran on.
    node: usize,
    /// The busiest cycle that ran while another was being played back.
    waiting_cycle: Option<Rc<CycleTrace>>,
    /// The engine's latest traces when last looked at, to tell new from old.
    seen_cycle: Option<Rc<CycleTrace>>,
    seen_pass: Option<Rc<PassTrace>>,
}

/// `latest`, if it is not what was `seen` last time.
fn unseen<'a, T>(latest: Option<&'a Rc<T>>, seen: &mut Option<Rc<T>>) -> Option<&'a Rc<T>> {
    let before = std::mem::replace(seen, latest.cloned());
    latest.filter(|latest| before.is_none_or(|before| !Rc::ptr_eq(&before, latest)))
}

impl Views {
    /// After a jump in time: what happened since `since_us`, or else what happened just now.
    pub fn on_arrival(world: &World, since_us: i64, changes_before: u64) -> Self {
        let trace = &world.server().trace;
        let busiest = trace.busiest_cycle().filter(|cycle| cycle.at_us > since_us);
        let just_now_us = world.now_us() - world.server().tick_period_us();
        let cycle = busiest.or(trace.latest_cycle().filter(|cycle| cycle.total.dead > 0 && cycle.at_us > just_now_us));
        let pass = trace.latest_pass().filter(|pass| pass.at_us > since_us || pass.at_us == world.now_us());
        let (cycle, pass) = (cycle.map(|cycle| Replay::of(cycle, 0.0)), pass.map(|pass| Replay::of(pass, 0.0)));
        Self { cycle, pass, changes_before, began_us: world.now_us(), node: world.node_index(), ..Self::default() }
    }

    pub fn go_to(&mut self, figure: Figure, step: Option<usize>, shown_at_ms: f64) {
        match figure.subject {
            Subject::Cycles => {
                self.cycle = self.cycle.take().zip(step).map(|(view, step)| Replay { step, shown_at_ms, ..view })
            }
            Subject::Passes => {
                self.pass = self.pass.take().zip(step).map(|(view, step)| Replay { step, shown_at_ms, ..view })
            }
            _ => {}
        }
    }

    pub fn begin_action(&mut self, world: &World) {
        let trace = &world.server().trace;
        (self.changes_before, self.began_us) = (world.change_count(), world.now_us());
        (self.seen_cycle, self.seen_pass) = (trace.latest_cycle().cloned(), trace.latest_pass().cloned());
    }

    pub fn end_action(&mut self, world: &World, source: Source, real_ms: f64) {
        let (server, trace) = (world.server(), &world.server().trace);
        if self.node != world.node_index() {
            *self = Self::on_arrival(world, self.began_us, self.changes_before);
            (self.seen_cycle, self.seen_pass) = (trace.latest_cycle().cloned(), trace.latest_pass().cloned());
            return;
        }
        let latest_cycle = unseen(trace.latest_cycle(), &mut self.seen_cycle);
        let busiest_cycle = trace.busiest_cycle().filter(|_| latest_cycle.is_some());
        // The command that changes the policy waits for a pass under the old one.
        let pass = unseen(trace.latest_pass(), &mut self.seen_pass)
            .filter(|pass| pass.policy == server.config().maxmemory_policy);
        if source == Source::Play {
            self.play_cycles(latest_cycle, busiest_cycle, world, real_ms);
            if self.pass.as_mut().is_none_or(|view| view.play(view.trace.victims.len(), LAST_STEP_MS, real_ms)) {
                self.pass = pass.map(|pass| Replay::of(pass, real_ms));
            }
            return;
        }
        self.waiting_cycle = None;
        self.pass = pass.map(|pass| Replay::of(pass, real_ms));
        let changed_last_at = world.here().changes_since(self.changes_before).next_back().map(|change| change.at_us);
        let is_current = |cycle: &&Rc<CycleTrace>| changed_last_at.is_none_or(|at_us| at_us <= cycle.at_us);
        if let Some(cycle) = busiest_cycle.or(latest_cycle.filter(is_current)) {
            self.cycle = Some(Replay::of(cycle, real_ms));
        } else if changed_last_at.is_some()
            || world.now_us() > self.began_us + world.server().tick_period_us()
            || self.cycle.as_ref().is_some_and(|view| is_outdated(&view.trace, world))
        {
            self.cycle = None;
        }
    }

    fn play_cycles(
        &mut self,
        latest: Option<&Rc<CycleTrace>>,
        busiest: Option<&Rc<CycleTrace>>,
        world: &World,
        real_ms: f64,
    ) {
        let candidates = self.waiting_cycle.take().into_iter().chain(busiest.cloned());
        self.waiting_cycle = candidates.max_by_key(|cycle| cycle.total.dead);
        let is_done = self.cycle.as_mut().is_none_or(|view| match view.trace.total.dead {
            0 => self.waiting_cycle.is_some() || view.play(1, QUIET_CYCLE_MS, real_ms),
            _ => view.play(view.trace.rounds.len(), LAST_STEP_MS, real_ms),
        });
        if !is_done {
            return;
        }
        if let Some(cycle) = self.waiting_cycle.take().or(latest.cloned()) {
            self.cycle = Some(Replay::of(&cycle, real_ms));
        } else if world.db().expires().is_empty() || !world.server().active_expiry_is_on() {
            self.cycle = None;
        }
    }
}

/// Whether a cycle that ran now would be another kind of cycle, or none at all.
fn is_outdated(cycle: &CycleTrace, world: &World) -> bool {
    let server = world.server();
    cycle.rules != server.expiry_rules(cycle.pace)
        || !server.active_expiry_is_on()
        || server.trace.db != world.db_index()
}
