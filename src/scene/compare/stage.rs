//! The drawing: what each side does, both sides' lines on shared axes, and what they ran on.

use super::{Both, label};
use crate::lab::compare::Comparison;
use crate::scene::Look;
use crate::scene::chart::AXIS_HEIGHT;
use crate::scene::chart::lanes::{Lane, Lanes};
use crate::scene::chart::series;
use crate::scene::picture::{Picture, Spot};
use crate::scene::typeset::Font;
use crate::session::{Trial, pairs};
use crate::sim::Series;

const ROW: f64 = 18.0;
const SWATCH: f64 = 18.0;
/// For each side: its line, and its labels.
const CLASSES: [(&str, &str); 2] = [("curve filled dead", "pin dead"), ("curve alive", "pin alive")];
const LABEL_ROOM: f64 = 120.0;

/// With the lines of so many sides drawn.
pub fn draw(look: Look, comparison: Option<&Comparison>, charted: &[Both], sides: usize) -> Picture {
    let mut picture = look.blank();
    let (above, below) = if look.shows("variants") { (2.0 * ROW + 6.0, ROW) } else { (0.0, 0.0) };
    if !look.shows("series") {
        picture.height = above + below;
    } else if let Some(comparison) = comparison {
        let (from_us, span_us) = (comparison.common().world().now_us(), comparison.span_us());
        let lanes =
            Lanes::new(&mut picture, charted.len(), (above, AXIS_HEIGHT + 2.0 + below), (from_us, from_us + span_us));
        let has_scale = sides > 0 || comparison.is_over();
        for (nth, both) in charted.iter().enumerate() {
            let limits = [0, 1].map(|side| series::limit(comparison.world(side).here(), both.series));
            let peak = both.tracks[0].peak().max(both.tracks[1].peak());
            let reach = (peak, limits[0].filter(|_| limits[0] == limits[1] && has_scale));
            let lane = lanes.open(&mut picture, look.words, nth, both.series, reach);
            draw_lane(look, &mut picture, &lane, both, sides);
        }
        for us in lanes.ticks_us(span_us).filter(|_| has_scale) {
            let text = if us == 0 { text!(look.words, "compare.start") } else { look.words.span(us / 1000) };
            picture.tick(us, "muted", (lanes.x(from_us + us), lanes.bottom), &text);
        }
        look.draw_progress(&mut picture, Trial::Comparison, comparison.progress());
    }
    if look.shows("variants") {
        legend(look, &mut picture);
    }
    picture
}

/// Each side's label and what it does, and at the foot, whose doing that is or what both ran on.
fn legend(look: Look, picture: &mut Picture) {
    let (variants, world, left) = (&look.session.page.variants, look.session.world(), SWATCH + 8.0);
    let names = [0, 1].map(|side| Font::Bold.fit(label(look, side), LABEL_ROOM));
    let deeds_at = left + Font::Bold.width_of(&names[0]).max(Font::Bold.width_of(&names[1])) + 10.0;
    let (legend, room) = (variants.is_ready_made().then(|| pairs::ALL[variants.pair].legend), picture.width - deeds_at);
    for (side, name) in names.iter().enumerate() {
        let (y, class) = (7.0 + side as f64 * ROW, CLASSES[side].1);
        picture.line(format!("swatch {side}"), class, (1.0, y), (SWATCH, y)).during(0.0, 0.2);
        let spot = Spot::from(left, y, LABEL_ROOM);
        picture.write(format!("command name {side}"), class, Font::Bold, spot, name).during(0.0, 0.2);
        let (id, font, text) = match legend {
            Some(keys) => ("deed", Font::Plain, text!(look.words, keys[side])),
            None => ("command", Font::Mono, variants.own_command(side).unwrap_or_default()),
        };
        picture.write(format!("{id} {side}"), "", font, Spot::from(deeds_at, y, room), &text).during(0.0, 0.2);
    }
    let has_load = world.server().key_count() > 0 || !world.streams().is_empty();
    let (key, class) = match (variants.runs_alone(), has_load) {
        (true, true) => ("compare.apart", "looked"),
        (true, false) => (legend.map_or("compare.alone", |keys| keys[2]), "muted"),
        (false, _) => ("compare.on_copies", "muted"),
    };
    let (note, spot) = (text!(look.words, key), Spot::from(0.0, picture.height - 9.0, picture.width));
    picture.label("ground", class, spot, &note);
    picture.tell(text!(look.words, "compare.pair"), note);
}

fn draw_lane(look: Look, picture: &mut Picture, lane: &Lane, both: &Both, sides: usize) {
    let (words, series, name) = (look.words, both.series, series::name(both.series));
    for (side, track) in both.tracks.iter().enumerate().take(sides) {
        let class = if series == Series::HitRatio && side == 0 { "curve dead" } else { CLASSES[side].0 };
        picture.curve(format!("curve {name} {side}"), class, lane.plot, track.runs());
    }
    for (side, track) in both.tracks.iter().enumerate().take(sides) {
        let value = both.summary(words, side);
        let (bucket, key) = match series {
            Series::HitRatio => (widest_gap(both), "series.mean"),
            _ => (track.extreme(0..track.values.len()), "series.peak"),
        };
        let text = text!(words, key, value = value);
        let (id, class) = (format!("{name} {side}"), CLASSES[side].1);
        match bucket.map(|bucket| track.point(bucket)) {
            Some(near) if series == Series::HitRatio => picture.write_beside(id, class, lane.plot, near, &[&text]),
            Some(peak) => picture.pin(id, class, lane.plot, peak, &[&text, &value]),
            None => {}
        }
        picture.tell(format!("{}, {}", words.series_title(series), label(look, side)), text);
    }
    lane.name_limit(picture, words);
}

/// A mean belongs to no one moment, so its label goes where the two lines are furthest apart.
fn widest_gap(both: &Both) -> Option<usize> {
    let gaps = both.tracks[0].values.iter().zip(&both.tracks[1].values).map(|(a, b)| (a - b).abs()).enumerate();
    gaps.filter(|(_, gap)| !gap.is_nan()).max_by(|a, b| a.1.total_cmp(&b.1)).map(|(bucket, _)| bucket)
}
