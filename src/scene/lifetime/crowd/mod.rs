//! Many keys: thin bars for a sample of them, above a count of all the deaths in each second.

mod captions;
mod stage;

use super::axis::{Axis, Sweep};
use super::track::{Moment, Track};
use super::{Side, began_ms, wait_past};
use crate::scene::Look;
use crate::scene::story::{Beats, Pace};
use crate::session::Action;
use crate::sim::NodeView;
use crate::sim::lives::SPANS_MS;
use std::rc::Rc;

const MOST_BINS: i64 = 120;
/// Keys that are born again and again get fewer bars.
const MOST_STRETCHES: usize = 120;
const FEWEST_BARS: usize = 6;

/// The keys that have died in one bin by some moment, those that were evicted, and those that are due to die.
#[derive(Clone, Copy, Default)]
struct Bin {
    died: u64,
    evicted: u64,
    due: u64,
}

struct Crowd<'a> {
    sides: Vec<Side<'a>>,
    tracks: Vec<Track<'a>>,
    axis: Axis,
    /// Where the first bin starts, and how long each is.
    first_ms: i64,
    bin_ms: i64,
    /// For each side, as of now.
    bins: Vec<Vec<Bin>>,
    now_ms: i64,
}

impl Bin {
    fn all(self) -> u64 {
        self.died + self.evicted + self.due
    }
}

/// The deadline that so many hundredths of the keys with one have reached.
fn deadline_of_percent(node: NodeView, percent: u64) -> Option<i64> {
    let db = node.db();
    let (mut early, mut late) = (db.earliest_deadline_ms()?, db.latest_deadline_ms()?);
    while early < late {
        let middle = early + (late.saturating_sub(early)) / 2;
        match u64::from(db.dead_keys(middle + 1)) * 100 >= u64::from(db.expires().len()) * percent {
            true => late = middle,
            false => early = middle + 1,
        }
    }
    Some(late)
}

pub fn next_action(look: Look) -> (String, Action) {
    let (node, now_ms) = (look.node, look.node.now_ms());
    let first_ms = node.db().earliest_deadline_ms().unwrap_or(now_ms).max(now_ms);
    let is_near = |ms: &i64| ms.saturating_sub(now_ms) / 4 <= (first_ms - node.lives().toll.start_ms);
    let last_ms = [100, 50].into_iter().filter_map(|percent| deadline_of_percent(node, percent)).find(is_near);
    let wait = last_ms.or(node.db().earliest_deadline_ms()).and_then(|ms| {
        let ms = ms.max(now_ms);
        wait_past(look, ms, now_ms.min(ms - 10_000))
    });
    wait.unwrap_or_else(|| {
        let line = format!("LAB FILL 500 PREFIX {}: TTL 30s", look.fresh_name("batch"));
        look.button("lifetime.add_batch", line)
    })
}

impl<'a> Crowd<'a> {
    fn of(sides: &[Side<'a>]) -> Self {
        let (mut tracks, now_ms) = (Vec::new(), sides.iter().map(|side| side.node.now_ms()).max().unwrap_or(0));
        for (side, &Side { node, .. }) in sides.iter().enumerate() {
            let mut stretches = 0;
            for (nth, life) in node.lives().sample(node.db_index()).enumerate() {
                let track = Track { node, life: life.clone(), side };
                stretches += track.stretches(Moment::end_of(now_ms)).len();
                if stretches > MOST_STRETCHES && nth >= FEWEST_BARS {
                    break;
                }
                tracks.push(track);
            }
        }
        tracks.sort_by_key(|track| (track.side, track.moment(&track.life.steps[0])));
        let toll = &sides[0].node.lives().toll;
        let coming = sides.iter().filter_map(|side| deadline_of_percent(side.node, 10)).max();
        let axis = Axis::over(&tracks, now_ms, toll.start_ms, coming);
        let finest_ms =
            sides.iter().map(|side| side.node.lives().toll.span_ms()).fold(axis.span_ms / MOST_BINS, i64::max);
        let bin_ms = SPANS_MS.into_iter().find(|&ms| ms >= finest_ms).unwrap_or(finest_ms);
        let first_ms = axis.from_ms - (axis.from_ms - toll.start_ms).rem_euclid(bin_ms);
        let bins_of = |&Side { node, .. }: &Side| {
            let in_memory = |from_ms, to_ms| u64::from(node.db().dead_keys(to_ms) - node.db().dead_keys(from_ms));
            let bin = |from_ms: i64| {
                let (to_ms, split_ms) = (from_ms + bin_ms, node.now_ms().clamp(from_ms, from_ms + bin_ms));
                let [expired, evicted] = node.lives().toll.between(node.db_index(), from_ms, to_ms);
                Bin { died: expired + in_memory(from_ms, split_ms), evicted, due: in_memory(split_ms, to_ms) }
            };
            (0..).map(|nth| first_ms + nth * bin_ms).take_while(|&ms| ms < axis.end_ms()).map(bin).collect()
        };
        Self {
            bins: sides.iter().map(bins_of).collect(),
            sides: sides.to_vec(),
            tracks,
            axis,
            first_ms,
            bin_ms,
            now_ms,
        }
    }

    fn start_ms(&self, bin: usize) -> i64 {
        self.first_ms + bin as i64 * self.bin_ms
    }

    /// As they were at an earlier edge of a bin. What was due then is known only if nothing has been written since.
    fn bins_at(&self, side: usize, ms: i64) -> Vec<Bin> {
        let node = self.sides[side].node;
        let was_known = ms >= node.server().wall_ms(node.lives().toll.settled_us);
        let then = |(nth, &bin): (usize, &Bin)| match ms >= self.now_ms || self.start_ms(nth + 1) <= ms {
            true => bin,
            false => Bin { due: if was_known { bin.all() } else { 0 }, ..Bin::default() },
        };
        self.bins[side].iter().enumerate().map(then).collect()
    }
}

/// The first of the fullest bins, and what it holds.
fn peak(bins: &[Bin], part: fn(Bin) -> u64) -> (usize, u64) {
    bins.iter().map(|&bin| part(bin)).enumerate().rev().max_by_key(|&(_, keys)| keys).unwrap_or_default()
}

pub fn tell<'a>(beats: &mut Beats<'a>, look: Look<'a>, sides: &[Side<'a>]) {
    let crowd = Rc::new(Crowd::of(sides));
    let mut from_ms = began_ms(look, sides[0]).unwrap_or(crowd.now_ms);
    let is_deadly =
        |nth: &usize| crowd.bins.iter().any(|bins| bins[*nth].died > 0) && crowd.start_ms(*nth + 1) > from_ms;
    let eve = (0..crowd.bins[0].len()).find(is_deadly).map(|nth| crowd.start_ms(nth)).filter(|&ms| ms > from_ms);
    // Two variants are played from their start. Time stops once more, just before the first keys die.
    let start = (sides.len() == 2 && from_ms < crowd.now_ms).then_some(from_ms);
    for ms in start.into_iter().chain(eve).chain([crowd.now_ms]) {
        let (sweep, shown) = (Sweep { from_ms, to: Moment::end_of(ms) }, crowd.clone());
        let caption =
            if Some(ms) == start { sentence!(look.words, "lifetime.pair.start") } else { crowd.caption(look, ms) };
        beats.add(caption, move || shown.draw(look, sweep)).paced(if sweep.is_still() {
            Pace::Full
        } else {
            Pace::Sweep
        });
        from_ms = ms;
    }
}
