//! Which cycle and which eviction pass the figures tell of. A line can run thousands of each.

use super::{FlowView, Subject};
use crate::engine::observe::trace::{CycleTrace, PassTrace};
use crate::sim::World;
use std::rc::Rc;

#[derive(Clone, Default)]
pub struct Views {
    /// None while the figure shows the present.
    pub cycle: Option<Rc<CycleTrace>>,
    pub pass: Option<Rc<PassTrace>>,
    pub flow: FlowView,
    /// Whether the run's last line has a story. One of Play's, or of an example's set-up, has none.
    pub(super) tells_last_line: bool,
    /// The latest action took the console to another server, so only a figure of all the servers tells of it.
    pub(super) has_changed_server: bool,
    /// The world's counts and clock when the latest action began.
    pub changes_before: u64,
    pub evicted_before: u64,
    pub began_us: i64,
    /// The server that the cycle and the pass ran on.
    node: usize,
    /// The engine's latest traces when last looked at, to tell new from old.
    seen_cycle: Option<Rc<CycleTrace>>,
    seen_pass: Option<Rc<PassTrace>>,
    /// What this stretch of Play has already slowed down for.
    firsts: Vec<First>,
}

#[derive(Clone, Copy, PartialEq)]
enum First {
    Deletion,
    Eviction,
    Refusal,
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
        let mut views = Self { node: world.node_index(), ..Self::default() };
        views.begin_action(world);
        views.flow = FlowView::on_arrival(world, since_us);
        Self { cycle: cycle.cloned(), pass: pass.cloned(), changes_before, ..views }
    }

    pub fn begin_action(&mut self, world: &World) {
        let (server, trace) = (world.server(), &world.server().trace);
        (self.changes_before, self.began_us) = (world.change_count(), world.now_us());
        (self.seen_cycle, self.seen_pass) = (trace.latest_cycle().cloned(), trace.latest_pass().cloned());
        self.flow.highlights.clear();
        (self.evicted_before, self.tells_last_line, self.pass) = (server.stats().evicted_keys, false, None);
        self.has_changed_server = false;
    }

    /// Returns what the action has given the figures to tell.
    pub fn end_action(&mut self, world: &World) -> Vec<Subject> {
        if self.node != world.node_index() {
            *self = Self::on_arrival(world, self.began_us, self.changes_before);
            self.has_changed_server = true;
            return vec![Subject::Servers];
        }
        self.flow.end_action(world);
        let ([latest_cycle, busiest_cycle], pass) = self.take_news(world);
        let changed_last_at = world.here().changes_since(self.changes_before).next_back().map(|change| change.at_us);
        let is_current = |cycle: &Rc<CycleTrace>| changed_last_at.is_none_or(|at_us| at_us <= cycle.at_us);
        let cycle = busiest_cycle.or(latest_cycle.filter(is_current));
        let has_moved_on =
            changed_last_at.is_some() || world.now_us() > self.began_us + world.server().tick_period_us();
        let earlier =
            std::mem::replace(&mut self.cycle, cycle).filter(|cycle| !has_moved_on && !is_outdated(cycle, world));
        (self.pass, self.tells_last_line) = (pass, true);
        let news = self.subjects();
        self.cycle = self.cycle.take().or(earlier);
        news
    }

    /// What there is to tell of.
    pub fn subjects(&self) -> Vec<Subject> {
        let told = [
            (self.tells_last_line, Subject::Commands),
            (self.tells_last_line, Subject::Lives),
            (self.tells_last_line, Subject::Fields),
            (self.tells_last_line, Subject::Servers),
            (self.cycle.is_some(), Subject::Cycles),
            (self.pass.is_some(), Subject::Passes),
            (self.tells_last_line || !self.flow.highlights.is_empty(), Subject::Traffic),
        ];
        told.into_iter().filter(|(is_told, _)| *is_told).map(|(_, subject)| subject).collect()
    }

    pub fn begin_play(&mut self) {
        (self.cycle, self.firsts) = (None, Vec::new());
        self.flow.begin_play();
    }

    /// Play shows a steady flow. Only the first event of each kind that is `watched` is told, and this returns it.
    pub fn end_frame(&mut self, world: &World, watched: impl Fn(Subject) -> bool) -> Vec<Subject> {
        self.flow.end_frame(world, watched(Subject::Traffic));
        let ([_, cycle], pass) = self.take_news(world);
        let mut is_first = |subject, kind| {
            let is_first = watched(subject) && !self.firsts.contains(&kind);
            self.firsts.extend(is_first.then_some(kind));
            is_first
        };
        self.cycle = cycle.filter(|_| is_first(Subject::Cycles, First::Deletion));
        self.pass = pass.filter(|pass| match pass.refused {
            true => is_first(Subject::Passes, First::Refusal),
            false => pass.evicted > 0 && is_first(Subject::Passes, First::Eviction),
        });
        self.tells_last_line = false;
        self.subjects()
    }

    /// The latest cycle, the busiest one and the latest pass, of those that have run since this was last asked.
    fn take_news(&mut self, world: &World) -> ([Option<Rc<CycleTrace>>; 2], Option<Rc<PassTrace>>) {
        let trace = &world.server().trace;
        let latest = unseen(trace.latest_cycle(), &mut self.seen_cycle);
        (
            [latest.cloned(), latest.and(trace.busiest_cycle()).cloned()],
            unseen(trace.latest_pass(), &mut self.seen_pass).cloned(),
        )
    }
}

/// Whether a cycle that ran now would be another kind of cycle, or none at all.
fn is_outdated(cycle: &CycleTrace, world: &World) -> bool {
    let server = world.server();
    cycle.rules != server.expiry_rules(cycle.pace)
        || !server.active_expiry_is_on()
        || server.trace.db != world.db_index()
}
