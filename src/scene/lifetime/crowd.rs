//! Many keys: thin bars for a sample of them, above a count of all the deaths in each second.

use super::axis::{AXIS_HEIGHT, Axis, Sweep};
use super::bar::Bar;
use super::captions::labelled;
use super::track::{Moment, Track};
use super::{Side, began_ms, wait_past};
use crate::scene::Look;
use crate::scene::mark::Shape;
use crate::scene::picture::{Picture, Spot};
use crate::scene::story::{Beats, Pace};
use crate::scene::typeset::Font;
use crate::scene::units::count;
use crate::scene::words::Sentence;
use crate::session::Action;
use crate::sim::NodeView;
use crate::sim::lives::{Event, SPANS_MS};
use std::rc::Rc;

const MOST_BINS: i64 = 64;
/// Keys that are born again and again get fewer bars.
const MOST_STRETCHES: usize = 120;
const FEWEST_BARS: usize = 6;
const TITLE_HEIGHT: f64 = 20.0;
const SIDE_GAP: f64 = 28.0;
/// Two peaks that are closer than this share are alike.
const LEAST_DIFFERENCE: f64 = 0.1;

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

    fn draw(&self, look: Look, sweep: Sweep) -> Picture {
        let (mut picture, sides) = (look.blank(), self.sides.len() as f64);
        let (width, height) = (picture.width, picture.height);
        for side in 0..self.sides.len() {
            let nth = side as f64;
            let (left, right, top, bottom) = match look.is_wide() {
                true => {
                    let each = (width - SIDE_GAP * (sides - 1.0)) / sides;
                    (nth * (each + SIDE_GAP), nth * (each + SIDE_GAP) + each, 0.0, height)
                }
                false => (0.0, width, nth * height / sides, (nth + 1.0) * height / sides),
            };
            self.draw_side(&mut picture, look, side, self.axis.between(left + 1.0, right - 4.0), (top, bottom), sweep);
        }
        picture
    }

    fn draw_side(&self, picture: &mut Picture, look: Look, side: usize, axis: Axis, ends: (f64, f64), sweep: Sweep) {
        let (words, (top, bottom), Side { node, label }) = (look.words, ends, self.sides[side]);
        let mut tracks: Vec<_> = self.tracks.iter().filter(|track| track.side == side).collect();
        let (floor, room) = (bottom - AXIS_HEIGHT, bottom - AXIS_HEIGHT - top - TITLE_HEIGHT);
        let deaths_room = match (look.shows("bars") || !look.shows("deaths"), look.shows("deaths")) {
            (true, true) => (0.36 * room).max(50.0),
            (true, false) => 0.0,
            (false, _) => room,
        };
        let (bars_room, is_whole) = (room - deaths_room, node.lives().has_all());
        let shown = tracks.len().min((bars_room / 3.0) as usize);
        let is_all = is_whole && shown == node.lives().sample(node.db_index()).count();
        tracks = (0..shown).map(|nth| tracks[nth * tracks.len() / shown]).collect();
        let title = text!(words, if is_all { "lifetime.all_keys" } else { "lifetime.sample" }, n = shown);
        let spot = Spot::from(axis.left, top + 8.0, axis.right - axis.left);
        match label {
            Some(label) => _ = picture.title(format!("side {side}"), spot, label),
            None if shown > 0 => _ = picture.label(format!("sample {side}"), "muted", spot, &title),
            None => {}
        }
        let pitch = (bars_room / shown.max(1) as f64).min(11.0);
        for (nth, track) in tracks.into_iter().enumerate() {
            let y = top + TITLE_HEIGHT + (nth as f64 + 0.5) * pitch;
            let (from, to) = ((axis.left, y - pitch / 2.0), (axis.right, y + pitch / 2.0));
            picture.panel(format!("lane {}", track.id()), "lane", from, to).selecting(&track.life.key);
            Bar { track, axis, sweep, y, height: 0.7 * pitch }.draw(picture);
        }
        axis.draw(picture, words, side, (top + TITLE_HEIGHT - 2.0, floor), sweep);
        if deaths_room > 0.0 {
            self.draw_deaths(picture, look, side, axis, (floor - deaths_room + 4.0, floor), sweep);
        }
    }

    fn draw_deaths(&self, picture: &mut Picture, look: Look, side: usize, axis: Axis, ends: (f64, f64), sweep: Sweep) {
        let (words, (top, floor), bins) = (look.words, ends, self.bins_at(side, sweep.to.ms));
        // Both sides have one scale, which stays as it is while the story plays.
        let most = self.bins.iter().flatten().map(|bin| bin.all()).max().unwrap_or(0).max(1);
        let rise =
            |keys: u64| if keys == 0 { 0.0 } else { ((floor - top - 16.0) * keys as f64 / most as f64).max(1.5) };
        let edges = |nth: usize| {
            let left = axis.x(self.start_ms(nth));
            (left, (axis.x(self.start_ms(nth + 1)) - 1.0).max(left + 2.0))
        };
        for (nth, bin) in bins.iter().enumerate().filter(|(_, bin)| bin.all() > 0) {
            let (left, right) = edges(nth);
            for (keys, class) in
                [(bin.all(), "toll due"), (bin.died + bin.evicted, "toll excess"), (bin.died, "toll over")]
            {
                if keys > 0 && (class != "toll excess" || bin.evicted > 0) && (class != "toll due" || bin.due > 0) {
                    let mark = picture.panel(
                        format!("{class} {side} {nth}"),
                        class,
                        (left, floor - rise(keys)),
                        (right, floor),
                    );
                    if let Shape::Tile { corner, .. } = &mut mark.shape {
                        *corner = 1.0;
                    }
                    if class != "toll due" {
                        sweep.at(mark, self.start_ms(nth));
                    }
                }
            }
        }
        let title = match self.bin_ms {
            1000 => text!(words, "lifetime.each_second"),
            ms => text!(words, "lifetime.each_span", span = words.span(ms)),
        };
        let (peak, keys) = peak(&bins, Bin::all);
        let (number, (left, right)) = (count(keys), edges(peak));
        let half = Font::Bold.width_of(&number) / 2.0;
        let middle = left.midpoint(right).clamp(axis.left + half, axis.right - half);
        let (title_width, y) = (Font::Plain.width_of(&title), floor - rise(keys) - 8.0);
        let is_in_the_way = keys > 0 && y < top + 22.0 && middle - half < axis.left + title_width + 6.0;
        let title_left = if is_in_the_way { middle + half + 8.0 } else { axis.left };
        if title_left + title_width <= axis.right + 4.0 {
            let spot = Spot::from(title_left, top + 8.0, title_width + 1.0);
            picture.label(format!("deaths {side}"), "aside-note muted", spot, &title);
        }
        if keys > 0 {
            let class = if bins[peak].evicted * 2 > keys { "aside-note evicted" } else { "aside-note dead" };
            picture.write(
                format!("peak {side}"),
                class,
                Font::Bold,
                Spot::around(middle, y, 2.0 * half + 1.0),
                &number,
            );
        }
        let name = self.sides[side].label.map_or(title.clone(), |label| format!("{label}, {title}"));
        picture.tell(name, text!(words, "lifetime.at_most", n = number));
    }

    /// Whether every key in the sample was last given one and the same TTL, within one bin of the others.
    fn were_written_together(&self, side: usize) -> bool {
        let given = |track: &Track| {
            let step = track.life.steps.iter().rfind(|step| matches!(step.event, Event::Born | Event::Timed(_)))?;
            Some((track.ms(step), step.deadline_ms?.saturating_sub(track.ms(step))))
        };
        let given: Vec<_> = self.tracks.iter().filter(|track| track.side == side).filter_map(given).collect();
        given.len() > 1
            && given.iter().all(|(ms, ttl_ms)| (ms - given[0].0).abs() <= self.bin_ms && *ttl_ms == given[0].1)
    }

    fn caption(&self, look: Look, ms: i64) -> Sentence {
        if self.sides.len() == 2 {
            return self.compare(look, ms);
        }
        let (words, node, bins) = (look.words, self.sides[0].node, self.bins_at(0, ms));
        let sum = |part: fn(Bin) -> u64| bins.iter().map(|&bin| part(bin)).sum::<u64>();
        let (died, evicted, due) = (sum(|bin| bin.died), sum(|bin| bin.evicted), sum(|bin| bin.due));
        let (most_died, most_due) = (peak(&bins, |bin| bin.died).1, peak(&bins, |bin| bin.due).1);
        let is_together = self.were_written_together(0);
        let (key, n, most) = match () {
            _ if evicted > died => ("lifetime.crowd.evicted", evicted, 0),
            _ if most_due > most_died && most_due * 2 > due && is_together => {
                ("lifetime.crowd.due_together", due, most_due)
            }
            _ if most_due > most_died && most_due * 2 > due => ("lifetime.crowd.due_at_once", due, most_due),
            _ if died == 0 && due > 0 => ("lifetime.crowd.due_apart", due, most_due),
            _ if died == 0 => ("lifetime.crowd.none", 0, 0),
            _ if most_died * 2 > died + due && is_together => ("lifetime.crowd.together", died, most_died),
            _ if most_died * 2 > died + due => ("lifetime.crowd.at_once", died, most_died),
            _ => ("lifetime.crowd.apart", died, most_died),
        };
        let dead = Some(node.db().dead_keys(node.now_ms())).filter(|&dead| dead > 0 && ms >= self.now_ms);
        sentence!(words, key, n = count(n), most = count(most), bin = words.span(self.bin_ms))
            .and(dead.map(|dead| sentence!(words, "lifetime.crowd.lingering", n = count(dead))))
    }

    /// By the first thing in which the sides differ.
    fn compare(&self, look: Look, ms: i64) -> Sentence {
        let (words, bins) = (look.words, [0, 1].map(|side| self.bins_at(side, ms)));
        let died = bins.each_ref().map(|bins| peak(bins, |bin| bin.died).1);
        let due = bins.each_ref().map(|bins| peak(bins, |bin| bin.died + bin.due).1);
        let is_over = ms >= self.now_ms;
        let dead = [0, 1]
            .map(|side| self.sides[side].node)
            .map(|node| u64::from(is_over) * u64::from(node.db().dead_keys(node.now_ms())));
        let evicted = bins.each_ref().map(|bins| bins.iter().map(|bin| bin.evicted).sum());
        let measures = [
            (if due == died { "lifetime.pair.died" } else { "lifetime.pair.due" }, due),
            ("lifetime.pair.dead", dead),
            ("lifetime.pair.evicted", evicted),
        ];
        let differs = |(_, [a, b]): &(&str, [u64; 2])| a.abs_diff(*b) as f64 > LEAST_DIFFERENCE * *a.max(b) as f64;
        let Some((key, keys)) = measures.into_iter().find(differs) else {
            return sentence!(words, if is_over { "lifetime.alike" } else { "lifetime.crowd.none" });
        };
        let side = |side: usize| {
            let said = sentence!(words, key, n = count(keys[side]), bin = words.span(self.bin_ms));
            labelled(words, self.sides[side].label, said)
        };
        side(0).and(side(1))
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
