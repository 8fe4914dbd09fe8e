//! A few keys, each in a row of its own, and a beat for each thing that has happened to them.

use super::axis::{AXIS_HEIGHT, Axis, Sweep};
use super::bar::{Bar, ROOMY_HEIGHT, SLIM_HEIGHT};
use super::captions::{self, News};
use super::notes::LINE_HEIGHT;
use super::track::{Moment, Track};
use super::{Side, began_ms, blank};
use crate::engine::Bytes;
use crate::scene::Look;
use crate::scene::mark::{Mark, Shape};
use crate::scene::picture::{Picture, Spot};
use crate::scene::story::{Beats, Pace};
use crate::scene::typeset::Font;
use crate::scene::units::count;
use crate::scene::words::Sentence;
use crate::sim::lives::Event;
use std::rc::Rc;

const MOST_BEATS: usize = 8;
/// The row of a key that makes way for a picked one, and the row of a variant's label.
const SLIM_ROW: f64 = 19.0;
/// From this height on, a row has a thick bar with the lengths of its stretches under it.
const ROOMY_ROW: f64 = 92.0;
const NOT_SHOWN_HEIGHT: f64 = 13.0;
const TALLEST_ROW: f64 = 134.0;
/// The least row with two lines of notes.
const SNUG_ROW: f64 = 66.0;
/// How much is left of a bar that the caption is not about.
const ASIDE_OPACITY: f64 = 0.35;
/// A key that is deleted within this share of the axis after its deadline needs no beat for lying dead.
const BRIEFLY_DEAD: i64 = 40;

pub struct Rows<'a> {
    pub tracks: Vec<Track<'a>>,
    pub sides: Vec<Side<'a>>,
    pub axis: Axis,
    /// The keys in memory that have no row.
    pub others: u64,
    pub picked: Option<Bytes>,
}

/// The height that so many keys need, on each of one or two sides.
pub fn room_for(keys: f64, sides: f64) -> f64 {
    let titles = if sides > 1.0 { sides * SLIM_ROW } else { NOT_SHOWN_HEIGHT };
    titles + (keys * sides * SNUG_ROW).max(ROOMY_ROW) + 4.0 + AXIS_HEIGHT
}

/// Its words stay as easy to read as any muted text.
fn set_aside(mark: &mut Mark) {
    match mark.shape {
        Shape::Text { .. } => mark.class = "muted",
        _ => mark.opacity = ASIDE_OPACITY,
    }
}

impl<'a> Rows<'a> {
    pub fn of(look: Look<'a>, sides: &[Side<'a>], keys: &[Bytes]) -> Self {
        let mut tracks = Vec::new();
        for (side, Side { node, .. }) in sides.iter().enumerate() {
            tracks.extend(keys.iter().filter_map(|key| Some(Track { side, ..Track::of(*node, key)? })));
        }
        tracks.sort_by_key(|track| (track.side, track.moment(&track.life.steps[0])));
        let (node, page) = (sides[0].node, &look.session.page);
        let in_memory = keys.iter().filter(|key| node.find(key).is_some()).count() as u64;
        Self {
            axis: Axis::over(&tracks, node.now_ms(), node.lives().toll.start_ms, None),
            others: u64::from(node.db().main().len()) - in_memory,
            picked: page.selected.clone().filter(|key| page.has_picked && keys.contains(key)),
            sides: sides.to_vec(),
            tracks,
        }
    }

    pub fn now(&self) -> Moment {
        Moment::end_of(self.sides.iter().map(|side| side.node.now_ms()).max().unwrap_or(0))
    }

    /// All that has happened to them, oldest first.
    fn events(&self) -> Vec<News<'_>> {
        let (mut events, now_ms) = (Vec::new(), self.now().ms);
        for track in &self.tracks {
            for (index, step) in track.life.steps.iter().enumerate() {
                let moment = track.moment(step);
                events.extend((step.event != Event::Met).then_some(News { track, step: Some(step), moment, keys: 1 }));
                let next_ms = track.life.steps.get(index + 1).map(|next| track.ms(next));
                let is_noticed = |deadline_ms: &i64| match next_ms {
                    Some(next_ms) => next_ms.saturating_sub(*deadline_ms) > self.axis.span_ms / BRIEFLY_DEAD,
                    None => *deadline_ms < now_ms,
                };
                if let Some(ms) = track
                    .deadline_after(index)
                    .filter(is_noticed)
                    .filter(|&ms| ms >= moment.ms && !track.is_down_at(ms))
                {
                    events.push(News { track, step: None, moment: Moment { ms: ms + 1, order: 0 }, keys: 1 });
                }
            }
        }
        events.sort_by_key(|news| news.moment);
        events
    }

    /// Between `top` and `bottom`, axis and all. If the caption is about one key, the others are set aside.
    pub fn draw(
        &self,
        picture: &mut Picture,
        look: Look,
        (mut top, bottom): (f64, f64),
        sweep: Sweep,
        about: Option<&Bytes>,
    ) {
        let (words, is_pair, floor) = (look.words, self.sides.len() == 2, bottom - AXIS_HEIGHT);
        let is_alone = self.tracks.iter().all(|track| track.life.key == self.tracks[0].life.key);
        let widest = self.tracks.iter().map(|track| Font::Mono.width_of(&track.name())).fold(0.0, f64::max);
        let name_room = widest.min(0.26 * picture.width);
        let axis = self.axis.between(if name_room > 0.0 { name_room + 14.0 } else { 6.0 }, picture.width - 8.0);
        if self.others > 0 && !is_pair {
            let (spot, text) =
                (Spot::until(picture.width, top + 7.0, picture.width), text!(words, "lifetime.not_shown"));
            picture.label("not shown", "aside-note muted", spot, &text);
            top += NOT_SHOWN_HEIGHT;
        }

        let is_picked = |track: &Track| self.picked.as_ref() == Some(&track.life.key);
        let is_slim = |track: &Track| self.picked.is_some() && !is_picked(track);
        let slim = self.tracks.iter().filter(|track| is_slim(track)).count();
        let titles = if is_pair { 2.0 * SLIM_ROW } else { 0.0 };
        let room = floor - top - 4.0 - titles - slim as f64 * SLIM_ROW;
        let full = (self.tracks.len() - slim).max(1) as f64;
        let height = (room / full).min(if slim > 0 || is_pair { ROOMY_ROW + LINE_HEIGHT / 2.0 } else { TALLEST_ROW });
        let slim_height = SLIM_ROW + ((room - height * full) / slim.max(1) as f64).min(8.0);
        let spare = room - height * full - slim as f64 * (slim_height - SLIM_ROW);
        let mut y = top + spare / 3.0;
        axis.draw(picture, words, 0, (y + if titles > 0.0 { SLIM_ROW } else { 2.0 }, floor), sweep);
        for (nth, track) in self.tracks.iter().enumerate() {
            let starts_side = nth == 0 || self.tracks[nth - 1].side != track.side;
            if let Some(label) = self.sides[track.side].label.filter(|_| starts_side) {
                y += if nth > 0 { spare / 2.0 } else { 0.0 };
                let (spot, id) = (Spot::from(0.0, y + SLIM_ROW / 2.0, picture.width), format!("side {}", track.side));
                picture.write(id, "aside-note", Font::Bold, spot, label).selecting(&track.life.key);
                y += SLIM_ROW;
            }
            let (row, id) = (if is_slim(track) { slim_height } else { height }, track.id());
            let (thickness, below) = match row {
                ROOMY_ROW.. => (ROOMY_HEIGHT, 26.0),
                56.0.. => (16.0, 10.0),
                _ if is_slim(track) => (SLIM_HEIGHT, 3.5),
                _ => (12.0, 3.5),
            };
            let bar = Bar { track, axis, sweep, y: y + row - below - thickness / 2.0, height: thickness };
            picture.panel(format!("lane {id}"), "lane", (0.0, y), (picture.width, y + row)).selecting(&track.life.key);
            let (first_mark, spot) = (picture.marks.len(), Spot::from(0.0, bar.y, name_room + 0.1));
            picture.write(format!("name {id}"), "", Font::Mono, spot, &track.name()).selecting(&track.life.key);
            bar.draw(picture);
            if look.shows("notes") || look.shows("life") {
                let above = row - below - thickness;
                let lines = if above < 2.0 * LINE_HEIGHT + 7.0 {
                    usize::from(above >= 15.0)
                } else {
                    ((above - 7.0) / LINE_HEIGHT) as usize
                };
                bar.annotate(picture, words, lines, is_picked(track) || is_alone);
                if row >= ROOMY_ROW {
                    bar.measure(picture, words);
                }
            }
            if about.is_some_and(|key| *key != track.life.key) {
                picture.marks[first_mark..].iter_mut().for_each(set_aside);
            }
            let name = self.sides[track.side].label.map_or(track.name(), |label| format!("{label}, {}", track.name()));
            picture.tell(name, captions::fate(words, track, sweep.to).text());
            y += row;
        }
        if self.others > 0 {
            picture.tell(text!(words, "lifetime.others"), count(self.others));
        }
    }
}

pub fn tell<'a>(beats: &mut Beats<'a>, look: Look<'a>, rows: Rows<'a>) {
    let (rows, session) = (Rc::new(rows), look.session);
    let (now, is_pair, events) = (rows.now(), rows.sides.len() == 2, rows.events());
    let began_ms = began_ms(look, rows.sides[0]);
    // Two rows can be taken in at once. Among more, the eye is led to one.
    let mut add = |(caption, about): (Sentence, Option<Bytes>), sweep: Sweep| {
        let (rows, about) = (rows.clone(), about.filter(|_| rows.tracks.len() > 2 && !is_pair));
        let draw = move || {
            let mut picture = blank(look);
            let bottom = picture.height;
            rows.draw(&mut picture, look, (0.0, bottom), sweep, about.as_ref());
            picture
        };
        beats.add(caption, draw).paced(if sweep.is_still() { Pace::Full } else { Pace::Sweep });
    };
    let still = Sweep { from_ms: now.ms, to: now };
    if let Some(key) = &rows.picked {
        return add((captions::history(look, &rows, key), Some(key.clone())), still);
    }
    let Some(mut from_ms) = began_ms else {
        // While time runs, what has just happened stays long enough to be read.
        let is_recent = |news: &&News| session.player.is_playing() && now.ms - news.moment.ms < rows.axis.span_ms / 5;
        let latest = events.last().filter(is_recent).map(|news| (news.caption(look.words, now.ms), None));
        let (caption, about) = latest.unwrap_or_else(|| captions::present(look, &rows, 0));
        return add((caption, about.filter(|_| !session.player.is_playing())), still);
    };
    let is_news = |news: &News| match news.step {
        _ if news.moment.ms != from_ms => news.moment.ms > from_ms,
        None => false,
        Some(_) if is_pair => true,
        Some(step) if step.event == Event::Read => {
            look.command().is_some_and(|line| line.keys().contains(&&news.track.life.key))
        }
        Some(step) => step.serial >= session.page.views.changes_before,
    };
    let shown_at = |news: News<'_>| match news.step {
        Some(_) if is_pair => Moment::end_of(news.moment.ms),
        Some(_) => news.moment,
        // A dead key is seen best when it has lain there a while.
        None => {
            let ending = news.track.life.steps.get(news.track.until(news.moment).len());
            Moment::end_of(news.moment.ms.midpoint(ending.map_or(now.ms, |step| news.track.ms(step) - 1)))
        }
    };
    let mut told = captions::gathered(events.into_iter().filter(is_news), is_pair);
    told.sort_by_key(|&news| shown_at(news));
    told.drain(..told.len().saturating_sub(MOST_BEATS - usize::from(is_pair)));
    for (nth, &news) in told.iter().enumerate() {
        let to = if nth + 1 == told.len() && !is_pair { now } else { shown_at(news) };
        let label = rows.sides[news.track.side].label.filter(|_| news.keys == 1);
        let caption = captions::labelled(look.words, label, news.caption(look.words, to.ms));
        add((caption, Some(news.track.life.key.clone())), Sweep { from_ms, to });
        from_ms = to.ms;
    }
    if is_pair || told.is_empty() {
        add(captions::present(look, &rows, now.ms - from_ms), Sweep { from_ms, to: now });
    }
}
