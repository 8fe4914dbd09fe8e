//! Which moments of the traffic the flow figure tells of, and the stretch of time that its score is for.

use crate::sim::World;
use crate::sim::traffic::watch::{Counts, Highlight, Holder, Moment, Walking};
use crate::sim::traffic::{Guard, StreamSpec};
use std::mem::{Discriminant, discriminant};
use std::rc::Rc;

/// What the clients and the origin went through in a stretch of time.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Score {
    pub counts: Counts,
    pub slowest_us: u64,
}

#[derive(Clone, Default)]
pub struct FlowView {
    pub highlights: Vec<(Highlight, Rc<Moment>)>,
    /// When the latest action that let time pass began, and the longest wait in its earlier frames, if it is Play.
    began: Counts,
    slowest_before_us: u64,
    slowest_us: u64,
    /// The latest stampede that no cure was tried on, with the load that it was for.
    uncured: Option<(Score, StreamSpec)>,
    /// The last two walks that have ended or are under way, the earlier first.
    walks: [Option<Walking>; 2],
    /// The same for two actions in a row in which a command took the thread and time passed.
    holds: [Option<Score>; 2],
    /// What this stretch of Play has already slowed down for. None until its first frame.
    firsts: Option<Vec<(Highlight, Option<Discriminant<Holder>>)>>,
}

impl StreamSpec {
    pub fn has_cure(&self) -> bool {
        *self != self.without_cure()
    }

    fn without_cure(&self) -> Self {
        let mut spec = Self { guard: Guard::None, ..self.clone() };
        spec.values.jitter = Default::default();
        spec
    }
}

impl FlowView {
    pub fn score_at(&self, moment: &Moment) -> Score {
        let slowest_us = self.slowest_before_us.max(moment.slowest_us);
        Score { counts: moment.counts.since(self.began), slowest_us }
    }

    /// How the same load fared without a cure, if it has one now and the latest action tried that out.
    pub fn uncured(&self, spec: &StreamSpec) -> Option<Score> {
        let is_trial = self.highlights.iter().any(|(highlight, _)| *highlight == Highlight::Start);
        let (score, load) = self.uncured.as_ref()?;
        (is_trial && spec.has_cure() && spec.without_cure() == *load).then_some(*score)
    }

    pub fn earlier_walk(&self) -> Option<Walking> {
        self.walks[0]
    }

    pub fn earlier_hold(&self) -> Option<Score> {
        self.holds[0].filter(|_| self.holds[1].is_some())
    }

    /// After a jump in time, what came before `since_us` is no news.
    pub(super) fn on_arrival(world: &World, since_us: i64) -> Self {
        let began = world.reel().map(|reel| reel.began).filter(|began| began.at_us <= world.now_us());
        let mut view = Self { began: began.unwrap_or(world.here().counts()), ..Self::default() };
        view.end_action(world);
        view.highlights.retain(|(_, moment)| moment.counts.at_us >= since_us);
        view
    }

    pub(super) fn end_action(&mut self, world: &World) {
        let (Some(reel), now) = (world.reel(), world.here().moment()) else { return };
        self.highlights = reel.highlights();
        self.note_walk(now.walking);
        if world.now_us() == reel.began.at_us {
            // No time has passed, so the old score stands.
            self.slowest_before_us = self.slowest_us;
            return;
        }
        (self.began, self.slowest_before_us, self.slowest_us) = (reel.began, 0, now.slowest_us);
        let is_command = |(highlight, moment): &(Highlight, Rc<Moment>)| {
            let holder = moment.hold.as_ref().map(|hold| &hold.holder);
            *highlight == Highlight::HoldBegins && matches!(holder, Some(Holder::Command(..)))
        };
        self.holds = [self.holds[1], self.highlights.iter().any(is_command).then(|| self.score_at(&now))];
        let had_queue = self.highlights.iter().any(|(_, moment)| moment.queued > 0) && now.queued == 0;
        if let Some(stream) = world.here().main_stream().filter(|stream| had_queue && !stream.spec.has_cure()) {
            self.uncured = Some((self.score_at(&now), stream.spec.clone()));
        }
    }

    pub(super) fn begin_play(&mut self) {
        (self.highlights, self.firsts, self.holds) = (Vec::new(), None, [None; 2]);
    }

    /// Keeps only what is the first of its kind since Play began.
    pub(super) fn end_frame(&mut self, world: &World, is_watched: bool) {
        let Some(reel) = world.reel() else { return };
        if self.firsts.is_none() {
            (self.began, self.slowest_us) = (reel.began, 0);
        }
        self.slowest_before_us = self.slowest_us;
        self.slowest_us = self.slowest_us.max(world.slowest_in_reel_us());
        let firsts = self.firsts.get_or_insert_default();
        self.highlights = if is_watched { reel.highlights() } else { Vec::new() };
        self.highlights.retain(|(highlight, moment)| {
            let is_event = match highlight {
                Highlight::Peak => moment.queued > 2 * moment.capacity.min(8) || moment.is_refreshing(),
                Highlight::Locked | Highlight::Timeouts | Highlight::HoldEnds => true,
                _ => false,
            };
            let holder = moment.hold.as_ref().filter(|_| *highlight == Highlight::HoldEnds);
            let kind = (*highlight, holder.map(|hold| discriminant(&hold.holder)));
            let is_first = is_event && !firsts.contains(&kind);
            firsts.extend(is_first.then_some(kind));
            is_first
        });
    }

    fn note_walk(&mut self, walking: Option<Walking>) {
        let is_same = self.walks[1].map(|walk| walk.began_us) == walking.map(|walk| walk.began_us);
        self.walks = [self.walks[usize::from(!is_same)], walking];
    }
}
