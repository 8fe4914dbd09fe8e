//! A life by its server's clock, cut off at a moment and divided into the stretches that a bar is made of.

use crate::engine::Bytes;
use crate::engine::commands::title;
use crate::engine::observe::journal::Cause;
use crate::scene::units::name;
use crate::sim::lives::{Event, Life, Step};
use crate::sim::{CONSOLE, NodeView};
use std::ops::Range;
use std::rc::Rc;

#[derive(Clone)]
pub struct Track<'a> {
    pub node: NodeView<'a>,
    pub life: Rc<Life>,
    /// Which of two variants it is from.
    pub side: usize,
}

/// A moment of the run. Many steps can share a millisecond, and `order` tells them apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Moment {
    pub ms: i64,
    pub order: u64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum State {
    Alive,
    Permanent,
    Dead,
}

#[derive(Clone, Copy)]
pub struct Stretch {
    pub state: State,
    pub from_ms: i64,
    pub to_ms: i64,
}

impl Moment {
    pub fn end_of(ms: i64) -> Self {
        Self { ms, order: u64::MAX }
    }
}

impl<'a> Track<'a> {
    /// A key that has not been followed is looked up in the history, which takes a search.
    pub fn of(node: NodeView<'a>, key: &Bytes) -> Option<Self> {
        let (db, entry) = (node.db_index(), node.find(key).map(|id| node.db().entry(id)));
        let life = node.lives().find(db, key).cloned().unwrap_or_else(|| {
            let (story, mut life) = (node.history().story(db, key, entry.is_some()), Life::new(db, key));
            story.steps.iter().for_each(|change| life.add(change, 0));
            life.ask_for_deadline(node.server());
            match entry {
                Some(entry) if !life.exists() || life.deadline_ms() != entry.deadline_ms() => {
                    Life::of_entry(node.server(), db, entry).into()
                }
                _ => life.into(),
            }
        });
        (!life.steps.is_empty()).then_some(Self { node, life, side: 0 })
    }

    pub fn name(&self) -> String {
        name(&self.life.key)
    }

    /// What its marks' ids end with. Two names can look alike when they are cut short.
    pub fn id(&self) -> String {
        format!("{} {:x}", self.side, crate::engine::basics::random::Seed(0).hash(&self.life.key))
    }

    pub fn moment(&self, step: &Step) -> Moment {
        // A read is not counted as a change, so it comes before the change that has its number.
        let order = 2 * step.serial + u64::from(step.event != Event::Read);
        Moment { ms: self.node.server().wall_ms(step.at_us), order }
    }

    pub fn ms(&self, step: &Step) -> i64 {
        self.moment(step).ms
    }

    pub fn born_ms(&self) -> i64 {
        self.ms(&self.life.steps[0])
    }

    pub fn until(&self, moment: Moment) -> &[Step] {
        let steps = &self.life.steps;
        &steps[..steps.iter().take_while(|step| self.moment(step) <= moment).count()]
    }

    /// The deadline that it has at a moment, whether that has passed or not.
    pub fn deadline_at(&self, moment: Moment) -> Option<i64> {
        self.deadline_after(self.until(moment).len().checked_sub(1)?)
    }

    /// A busy key has forgotten some renewals, but it lived to its next step.
    pub fn deadline_after(&self, index: usize) -> Option<i64> {
        let (step, next) = (&self.life.steps[index], self.life.steps.get(index + 1));
        let lived_to_ms = next.filter(|next| self.life.is_partial && !next.is_ending()).map(|next| self.ms(next));
        step.deadline_ms.filter(|_| !step.is_ending()).map(|ms| ms.max(lived_to_ms.unwrap_or(ms)))
    }

    pub fn stretches(&self, moment: Moment) -> Vec<Stretch> {
        let (steps, mut stretches) = (self.until(moment), Vec::<Stretch>::new());
        for (index, step) in steps.iter().enumerate().filter(|(_, step)| !step.is_ending()) {
            let (from_ms, to_ms) = (self.ms(step), steps.get(index + 1).map_or(moment.ms, |next| self.ms(next)));
            let deadline_ms = self.deadline_after(index);
            let state = if deadline_ms.is_some() { State::Alive } else { State::Permanent };
            let died_ms = deadline_ms.filter(|&ms| ms < to_ms).map(|ms| ms.max(from_ms));
            let goes_on = index > 0 && !steps[index - 1].is_ending();
            match stretches.last_mut() {
                Some(last) if goes_on && last.state == state => last.to_ms = died_ms.unwrap_or(to_ms),
                _ => stretches.push(Stretch { state, from_ms, to_ms: died_ms.unwrap_or(to_ms) }),
            }
            stretches.extend(died_ms.map(|from_ms| Stretch { state: State::Dead, from_ms, to_ms }));
        }
        let Some(outage) = self.outage().filter(|outage| !outage.is_empty()) else { return stretches };
        let exists = steps.last().is_some_and(|step| !step.is_ending());
        let parts = |whole: Stretch| {
            let before = Stretch { to_ms: whole.to_ms.min(outage.start), ..whole };
            let after = Stretch { from_ms: whole.from_ms.max(outage.end), ..whole };
            let goes_on = whole.to_ms > outage.end || exists && whole.to_ms == outage.end;
            [(whole.from_ms <= outage.start).then_some(before), goes_on.then_some(after)]
        };
        stretches.into_iter().flat_map(parts).flatten().collect()
    }

    /// When its server was last down, and so had nothing in memory.
    fn outage(&self) -> Option<Range<i64>> {
        let server = self.node.server();
        let stop = server.disk.last_stop?;
        Some(server.wall_ms(stop.at_us)..stop.start.map_or(i64::MAX, |(at_us, ..)| server.wall_ms(at_us)))
    }

    pub fn is_down_at(&self, ms: i64) -> bool {
        self.outage().is_some_and(|outage| outage.contains(&ms))
    }

    /// Where its latest life begins among the steps up to a moment.
    pub fn latest_birth(&self, moment: Moment) -> usize {
        let earlier = self.until(moment).split_last().map_or(&[][..], |(_, earlier)| earlier);
        earlier.iter().rposition(Step::is_ending).map_or(0, |index| index + 1)
    }

    /// The client that took a step, unless it is the reader's own console.
    pub fn client_of(&self, step: &Step) -> Option<&str> {
        let client = self.node.world().name_of(step.client).or(self.node.history().closed_client(step.client));
        client.filter(|&client| client != CONSOLE && !command(step).is_empty())
    }
}

/// Such as `GETEX`. Empty if Redis acted by itself.
pub fn command(step: &Step) -> String {
    match (step.cause, step.event, step.deadline_ms) {
        // No other SET leaves a deadline as it is.
        (Cause::Command("set"), Event::Written, Some(_)) => "SET KEEPTTL".to_owned(),
        (Cause::Command(command), ..) => title(command),
        _ => String::new(),
    }
}
