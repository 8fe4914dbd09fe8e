//! The drawing: a line for each runner on show, and how they rank at one size of memory.

use super::{habit, name, ratio, share};
use crate::lab::race::{BELADY, RUNNERS, Race, SIZES, Score};
use crate::scene::Look;
use crate::scene::chart::{AXIS_HEIGHT, DOT_RADIUS, Plot};
use crate::scene::mark::Face;
use crate::scene::picture::{Picture, Spot};
use crate::scene::typeset::Font;
use crate::session::Trial;
use std::cmp::Reverse;

const SWATCH: f64 = 17.0;
const NAME_WIDTH: f64 = 114.0;
const RATIO_WIDTH: f64 = 40.0;
/// The ranking stands to the right of a wide chart. Under a narrow one, it has room for a title and five runners.
const RANKING_WIDTH: f64 = 190.0;
const RANKING_HEIGHT: f64 = 5.5 * 18.0;
const SCALE_WIDTH: f64 = 38.0;
const TOP: f64 = 40.0;
/// A colour and a dash for each way of ranking keys. An ideal that Redis does not offer is dotted.
const CLASSES: [&str; RUNNERS] = [
    "curve alive volatile",
    "curve stop volatile",
    "curve chance volatile",
    "curve evicted volatile",
    "curve alive",
    "curve stop",
    "curve chance",
    "curve dead",
    "curve alive ideal",
    "curve stop ideal",
    "curve ideal",
];

#[derive(Default)]
pub struct Frame {
    /// Those that are listed, and how many of them have their lines yet.
    pub runners: Vec<usize>,
    pub drawn: usize,
    /// The index of the size that is being looked at.
    pub size: Option<usize>,
    pub has_ceiling: bool,
}

impl Frame {
    pub fn whole(runners: Vec<usize>, size: Option<usize>) -> Self {
        Self { drawn: runners.len(), runners, size, has_ceiling: true }
    }
}

fn is_shown(look: Look, runner: usize) -> bool {
    look.shows(if runner == BELADY { "optimum" } else { "policies" })
}

pub fn draw(look: Look, race: Option<&Race>, frame: &Frame) -> Picture {
    let (words, mut picture) = (look.words, look.blank());
    let (mut right, mut bottom) = (picture.width - 4.0, picture.height - AXIS_HEIGHT - 18.0);
    match (look.shows("ranking"), look.is_wide()) {
        (true, true) => right -= RANKING_WIDTH + 24.0,
        (true, false) => bottom -= RANKING_HEIGHT,
        (false, _) => {}
    }
    picture.title("title", Spot::from(0.0, 8.0, right), &text!(words, "race.title"));
    picture.line("axis", "axis", (SCALE_WIDTH, bottom), (right, bottom));
    let across = Spot::around(SCALE_WIDTH.midpoint(right), bottom + AXIS_HEIGHT + 8.0, right - SCALE_WIDTH);
    picture.label("across", "muted", across, &text!(words, "race.across"));
    look.draw_progress(&mut picture, Trial::Race, race.map_or(0.0, Race::progress));
    let Some(race) = race.filter(|race| race.can_be_won() && !frame.runners.is_empty()) else { return picture };

    let (most, last) = (race.trace().possible_hits(), SIZES[SIZES.len() - 1] as f64);
    let plot = Plot::new((SCALE_WIDTH, bottom), (right, TOP), (0.0, floor(look, race)), (last, share(race, most)));
    let runners: Vec<usize> = frame.runners[..frame.drawn].iter().copied().filter(|&it| is_shown(look, it)).collect();
    if frame.has_ceiling {
        picture.line("ceiling", "axis", (SCALE_WIDTH, TOP), (right, TOP));
        let (spot, most) = (Spot::from(SCALE_WIDTH, TOP - 10.0, right - SCALE_WIDTH), ratio(race, most));
        picture.label("ceiling label", "halo", spot, &text!(words, "race.ceiling", most = most));
    }
    for &runner in runners.iter().rev() {
        let points =
            race.scores().iter().zip(SIZES).map(|(it, percent)| (percent as f64, share(race, it[runner].hits)));
        picture.curve(format!("curve {runner}"), CLASSES[runner], plot, vec![points.collect()]);
    }
    if let Some(size) = frame.size {
        let x = plot.x(SIZES[size] as f64);
        picture.line("size", "cursor", (x, TOP), (x, bottom)).ground();
        picture.tick("size", "looked", (x, bottom), &words.size(race.room(SIZES[size])));
        for &runner in &runners {
            let at = plot.place((SIZES[size] as f64, share(race, race.scores()[size][runner].hits)));
            picture.glyph(format!("dot {runner}"), CLASSES[runner], at, DOT_RADIUS, Face::Blank).ground();
        }
    }
    scales(look, &mut picture, race, plot);
    if look.shows("ranking") {
        let corner = if look.is_wide() { (right + 28.0, 8.0) } else { (0.0, bottom + AXIS_HEIGHT + 29.0) };
        ranking(look, &mut picture, race, frame, corner);
    }
    for &runner in &frame.runners[frame.drawn..] {
        picture.tell(name(words, runner), text!(words, habit(race, runner)[0]));
    }
    for runner in runners {
        let point = |(scores, percent): (&[Score; RUNNERS], u64)| {
            text!(words, "race.point", ratio = ratio(race, scores[runner].hits), room = words.size(race.room(percent)))
        };
        picture.tell(name(words, runner), race.scores().iter().zip(SIZES).map(point).collect::<Vec<_>>().join(", "));
    }
    picture
}

/// The axis starts at a whole tenth below the lowest score, since the lines would otherwise run together.
fn floor(look: Look, race: &Race) -> f64 {
    let runners = super::runners(look, race);
    let hits = race.scores().iter().flat_map(|scores| runners.iter().map(|&runner| scores[runner].hits));
    (share(race, hits.min().unwrap_or(0).min(race.trace().possible_hits() - 1)) * 10.0).floor() / 10.0
}

fn scales(look: Look, picture: &mut Picture, race: &Race, plot: Plot) {
    let tenths = (plot.view.from.1 * 10.0).round() as u32..=(plot.view.to.1 * 10.0) as u32;
    let step = if tenths.clone().count() as f64 * 22.0 > plot.view.size.1 { 2 } else { 1 };
    for tenth in tenths.step_by(step) {
        let (left, y) = plot.place((0.0, f64::from(tenth) / 10.0));
        picture.line(format!("rule {tenth}"), "grid", (left, y), (plot.right(), y)).ground();
        picture.write_clear(format!("scale {tenth}"), "muted", Font::Plain, &format!("{}%", tenth * 10), &[(0.0, y)]);
    }
    for size in [0, 5, 3, 2, 1, 4] {
        picture.tick(
            size,
            "muted",
            (plot.x(SIZES[size] as f64), plot.corner.1),
            &look.words.size(race.room(SIZES[size])),
        );
    }
}

/// The runners, best first: each one's name, what it drops, and its hit ratio at a size.
fn ranking(look: Look, picture: &mut Picture, race: &Race, frame: &Frame, (left, top): (f64, f64)) {
    let (words, right, name_at) = (look.words, picture.width, left + SWATCH + 6.0);
    let is_drawn = |runner: usize| frame.runners[..frame.drawn].contains(&runner);
    let hits = |runner: usize| frame.size.filter(|_| is_drawn(runner)).map(|size| race.scores()[size][runner].hits);
    let (class, title) = match frame.size {
        Some(size) => ("looked", text!(words, "race.at", room = words.size(race.room(SIZES[size])))),
        None => ("", text!(words, "race.when_full")),
    };
    picture.write("ranking", class, Font::Bold, Spot::from(left, top, right - left), &title);
    let mut runners: Vec<usize> = frame.runners.iter().copied().filter(|&runner| is_shown(look, runner)).collect();
    let total = |runner: usize| race.scores().iter().map(|scores| scores[runner].hits).sum::<u64>();
    runners.sort_by_key(|&runner| Reverse((hits(runner), is_drawn(runner).then(|| total(runner)))));
    for (place, runner) in runners.into_iter().enumerate() {
        let y = top + if look.is_wide() { 24.0 + 38.0 * place as f64 } else { 16.0 * (place + 1) as f64 };
        let class = CLASSES[runner];
        picture.line(format!("swatch {runner}"), class, (left + 1.0, y), (left + SWATCH, y)).during(0.0, 0.4);
        let (font, text) = match runner {
            BELADY => (Font::Plain, text!(words, "race.best_possible")),
            _ => (Font::Mono, name(words, runner)),
        };
        picture
            .write(format!("name {runner}"), class, font, Spot::from(name_at, y, NAME_WIDTH), &text)
            .during(0.0, 0.4);
        let spot = match look.is_wide() {
            true => Spot::from(name_at, y + 15.0, right - name_at),
            false => Spot::from(name_at + NAME_WIDTH, y, right - name_at - NAME_WIDTH - RATIO_WIDTH),
        };
        picture.label(format!("habit {runner}"), "muted", spot, &text!(words, habit(race, runner)[0])).during(0.0, 0.4);
        if let Some(hits) = hits(runner) {
            let spot = Spot::until(right, y, RATIO_WIDTH);
            picture.write(format!("ratio {runner}"), class, Font::Bold, spot, &ratio(race, hits)).during(0.0, 0.4);
        }
    }
}
