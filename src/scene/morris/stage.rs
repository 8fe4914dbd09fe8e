//! The picture: the wheel that each use spins, and the staircase that the counter climbs.

use super::Subject;
use crate::engine::Bytes;
use crate::engine::evict::lfu::{self, INITIAL_COUNTER, Roll};
use crate::scene::Look;
use crate::scene::mark::{Face, Point, Shape};
use crate::scene::picture::{Picture, Spot};
use crate::scene::svg::on_circle;
use crate::scene::typeset::Font;
use crate::scene::units::{count, name, rough};

const STEPS_SHOWN: u8 = 6;
const LOWEST_STEP: f64 = 24.0;
const MARKER_RADIUS: f64 = 9.0;
const MISSES_SHOWN: usize = 60;
/// Any thinner, and a slice that is still there could not be seen.
const THINNEST_SLICE: f64 = 0.003;
/// The share of a turn by which a miss is drawn clear of the slice. Any closer, and it would look like a hit.
const MISS_CLEARANCE: f64 = 0.04;

#[derive(Clone)]
pub struct Frame {
    pub key: Bytes,
    pub counter: u8,
    /// Above `counter` while decay has yet to be stored.
    pub stored: u8,
    /// The counter whose chance the slice shows.
    pub slice_for: u8,
    pub uses: u32,
    pub has_hopped: bool,
    /// Where the latest spin ended, and where earlier ones missed, as shares of a turn.
    pub needle: Option<f64>,
    pub misses: Vec<f64>,
}

impl Frame {
    pub fn present(look: Look, subject: Subject) -> Self {
        // After decay, or under another log factor, the old spins would stand against a slice that they never had.
        let chance = chance(look, subject.computed);
        let log = subject.log.filter(|_| subject.computed == subject.field.counter);
        let latest = log
            .and_then(|log| log.rolls.back())
            .filter(|roll| roll.rolled >= roll.chance.max(chance) || look.command().is_some());
        Self {
            key: subject.entry.name.clone(),
            counter: subject.computed,
            stored: subject.field.counter,
            slice_for: subject.computed,
            uses: subject.entry.truth.touches,
            has_hopped: false,
            needle: latest.map(|roll| roll.rolled),
            misses: log.map(|log| misses(log.rolls.iter())).unwrap_or_default(),
        }
    }
}

pub fn misses<'a>(rolls: impl DoubleEndedIterator<Item = &'a Roll>) -> Vec<f64> {
    rolls.rev().skip(1).filter(|roll| roll.rolled >= roll.chance).take(MISSES_SHOWN).map(|roll| roll.rolled).collect()
}

fn odds(look: Look, counter: u8) -> u64 {
    lfu::odds(counter, look.node.server().config().lfu_log_factor)
}

fn chance(look: Look, counter: u8) -> f64 {
    if counter == u8::MAX { 0.0 } else { 1.0 / odds(look, counter) as f64 }
}

pub fn chance_text(look: Look, counter: u8) -> String {
    match (counter, odds(look, counter)) {
        (u8::MAX, _) => text!(look.words, "morris.odds_none"),
        (_, 1) => text!(look.words, "morris.odds_certain"),
        (_, odds) => text!(look.words, "morris.odds", n = count(odds)),
    }
}

/// Without a frame, there is no key to count the uses of.
pub fn draw(look: Look, frame: Option<&Frame>) -> Picture {
    let mut picture = look.blank();
    if look.shows("wheel") {
        wheel(look, &mut picture, frame);
    }
    if let Some(frame) = frame {
        numbers(look, &mut picture, frame);
    }
    if look.shows("stairs") {
        stairs(look, &mut picture, frame);
    }
    if !look.is_wide() {
        let top = if look.shows("wheel") { 0.0 } else { 78.0 };
        picture.crop(top, if look.shows("stairs") { look.height() } else { 138.0 });
    }
    picture
}

fn stairs_left(look: Look) -> f64 {
    if look.is_wide() && look.shows("wheel") { 236.0 } else { 0.0 }
}

fn wheel(look: Look, picture: &mut Picture, frame: Option<&Frame>) {
    let (words, counter) = (look.words, frame.map_or(INITIAL_COUNTER, |frame| frame.slice_for));
    let (centre, radius) = if look.is_wide() { ((104.0, 114.0), 88.0) } else { ((58.0, 78.0), 57.0) };
    let beside = |y| Spot::from(128.0, y, look.width - 128.0);
    let under = |y| Spot::around(centre.0, y, 208.0);
    let [title, chance_spot, formula_spot] = match look.is_wide() {
        true => [Spot::from(0.0, 7.0, 228.0), under(221.0), under(241.0)],
        false => [Spot::from(0.0, 7.0, look.width), beside(36.0), beside(54.0)],
    };
    picture.title("wheel title", title, &text!(words, "morris.wheel"));
    picture.glyph("wheel", "wheel", centre, radius, Face::Blank).ground();
    let Some(frame) = frame else { return };

    let chance = chance(look, counter);
    let share = if chance > 0.0 { chance.max(THINNEST_SLICE) } else { 0.0 };
    picture.add("slice", "slice", centre, Shape::Slice { radius, share }).ground();
    let drawn = |turn: f64| match turn < chance {
        true => turn,
        false => share + MISS_CLEARANCE + (turn - chance) / (1.0 - chance) * (1.0 - share - 2.0 * MISS_CLEARANCE),
    };
    for &turn in frame.misses.iter().filter(|&&turn| turn >= chance) {
        picture
            .glyph(format_args!("miss {turn}"), "miss", on_circle(centre, radius - 7.0, drawn(turn)), 2.2, Face::Blank)
            .ground();
    }
    let needle = Shape::Needle { length: radius - 10.0, turn: frame.needle.map_or(0.5, drawn), spin: frame.uses };
    picture.add("needle", "needle", centre, needle).faded(f64::from(frame.needle.is_some()));

    let factor = look.node.server().config().lfu_log_factor;
    let formula = match counter {
        u8::MAX => text!(words, "morris.formula_full"),
        ..INITIAL_COUNTER => text!(words, "morris.formula_low"),
        _ => format!("1 / (({counter} − {INITIAL_COUNTER}) × {factor} + 1)"),
    };
    let text = text!(words, "morris.chance", odds = chance_text(look, counter));
    picture.write("chance", "stop", Font::Bold, chance_spot, &text);
    let reason = match (INITIAL_COUNTER..u8::MAX).contains(&counter) {
        true => text!(words, if factor == 0 { "morris.formula_flat" } else { "morris.formula_rule" }),
        false => formula.clone(),
    };
    picture.label("reason", "muted", formula_spot, &reason);
    picture.tell(text, formula);
}

/// What Redis knows, and then the truth beside it.
fn numbers(look: Look, picture: &mut Picture, frame: &Frame) {
    let words = look.words;
    let (left, y, pitch) = match (look.is_wide(), look.shows("wheel")) {
        (true, _) => (stairs_left(look), if look.shows("stairs") { 38.0 } else { 104.0 }, 76.0),
        (false, true) => (128.0, 94.0, 60.0),
        (false, false) => (0.0, 94.0, 60.0),
    };
    let uses = text!(words, "morris.uses", n = frame.uses);
    picture.write("counter", "alive", Font::Large, Spot::from(left, y, pitch), &frame.counter.to_string());
    picture.label("counter label", "alive", Spot::from(left, y + 22.0, pitch), &text!(words, "morris.counter"));
    let room = (look.width - left - pitch).min(130.0);
    let number = Some(count(frame.uses)).filter(|number| Font::Large.width_of(number) <= room);
    picture.write(
        "uses",
        "muted",
        Font::Large,
        Spot::from(left + pitch, y, room),
        &number.unwrap_or_else(|| rough(frame.uses.into())),
    );
    picture.label("uses label", "muted", Spot::from(left + pitch, y + 22.0, room), &uses);
    picture.tell(uses, count(frame.uses));
}

fn stairs(look: Look, picture: &mut Picture, frame: Option<&Frame>) {
    let (words, left) = (look.words, stairs_left(look));
    let (title_y, top, floor) = if look.is_wide() { (7.0, 82.0, 216.0) } else { (160.0, 212.0, 278.0) };
    let title =
        frame.map_or(text!(words, "morris.no_stairs"), |frame| text!(words, "morris.stairs", key = name(&frame.key)));
    picture.title("stairs title", Spot::from(left, title_y, look.width - left), &title);

    let (counter, stored) = frame.map_or((INITIAL_COUNTER, INITIAL_COUNTER), |frame| (frame.counter, frame.stored));
    // One step ahead stays in sight, and as much of a slide down as fits.
    let first =
        stored.saturating_sub(STEPS_SHOWN - 2).max(INITIAL_COUNTER).min(counter).min(u8::MAX - (STEPS_SHOWN - 1));
    let steps = first..=first + (STEPS_SHOWN - 1);
    let (least, all_odds) =
        (if look.is_wide() { 30.0 } else { 34.0 }, steps.clone().map(|step| odds(look, step) as f64).sum::<f64>());
    let spare = look.width - left - least * f64::from(STEPS_SHOWN);
    let (mut x, mut treads) = (left, Vec::<Point>::new());
    for step in steps.clone() {
        let width = least + spare * odds(look, step) as f64 / all_odds;
        let tread =
            floor - LOWEST_STEP - (floor - top - LOWEST_STEP) * f64::from(step - first) / f64::from(STEPS_SHOWN - 1);
        let (middle, is_climbed) = (x + width / 2.0, frame.is_some() && step <= counter);
        picture.panel(
            format_args!("step {step}"),
            if is_climbed { "lived" } else { "bucket" },
            (x + 1.0, tread),
            (x + width - 1.0, floor),
        );
        let class = if is_climbed { "ink" } else { "muted" };
        picture.write(
            format_args!("number {step}"),
            class,
            Font::Bold,
            Spot::around(middle, tread + 12.0, width),
            &step.to_string(),
        );
        if step < u8::MAX {
            let uses = Some(odds(look, step))
                .filter(|&odds| odds > 1)
                .map_or("1".to_owned(), |odds| format!("~{}", rough(odds)));
            picture.label(format_args!("cost {step}"), "muted", Spot::around(middle, floor + 10.0, width), &uses);
        }
        treads.push((middle, tread - MARKER_RADIUS - 1.0));
        x += width;
    }
    if first == INITIAL_COUNTER && stored == counter {
        picture.label(
            "start",
            "muted",
            Spot::from(left, top + if look.is_wide() { 20.0 } else { -35.0 }, 140.0),
            &text!(words, "morris.starts"),
        );
    }
    picture.label("costs", "muted", Spot::from(left, floor + 26.0, look.width - left), &text!(words, "morris.costs"));
    let Some(frame) = frame else { return };

    let at = |step: u8| treads[usize::from(step - first)];
    let above = |(x, y): Point, side: f64| (x + side * MARKER_RADIUS, y - MARKER_RADIUS * 0.7);
    picture
        .glyph("marker", "marker", at(counter), MARKER_RADIUS, Face::Blank)
        .entering_from((at(counter).0, at(counter).1 - 40.0));
    picture.tell(text!(words, "morris.fact_counter"), counter.to_string());
    if frame.has_hopped && counter > first {
        picture.arrow("hop", "trail stop", at(counter - 1), (at(counter).0 - MARKER_RADIUS - 1.0, at(counter).1), 7.0);
    }
    let highest = stored.min(*steps.end());
    for step in (counter..highest).map(|below| below + 1) {
        let (nth, slides) = (usize::from(highest - step), usize::from(highest - counter));
        picture.glyph(format_args!("ghost {step}"), "ghost", at(step), MARKER_RADIUS, Face::Hole).in_turn(nth, slides);
        picture
            .arrow(format_args!("slide {step}"), "dead", above(at(step), -0.8), above(at(step - 1), 0.6), -5.0)
            .in_turn(nth, slides);
    }
    if stored > counter {
        let text = text!(words, "morris.stored", counter = stored) + if stored > highest { " →" } else { "" };
        let (half, (x, y)) = (Font::Bold.width_of(&text) / 2.0, at(highest));
        picture.write(
            "stored",
            "alive",
            Font::Bold,
            Spot::around(x.clamp(left + half, look.width - half), y - 25.0, 120.0),
            &text,
        );
        picture.tell(text!(words, "morris.fact_stored"), stored.to_string());
    }
}
