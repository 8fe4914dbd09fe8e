//! The way from one picture to the next. Marks that are in both glide, and the others fade in or out.

use super::curve::View;
use super::mark::{Face, Mark, Point, Shape};
use super::picture::Picture;
use std::collections::{HashMap, HashSet};

/// The whole turns that a needle makes before it stops.
const SPIN_TURNS: f64 = 2.0;

/// The marks at `progress` from 0 to 1, in the order in which to paint them.
pub fn between(from: &[Mark], to: &Picture, progress: f64) -> Vec<Mark> {
    let mut marks = if progress >= 1.0 {
        to.marks.clone()
    } else {
        let before: HashMap<&str, &Mark> = from.iter().map(|mark| (&*mark.id, mark)).collect();
        let staying: HashSet<&str> = to.marks.iter().map(|mark| &*mark.id).collect();
        let leaving = from.iter().filter(|mark| !staying.contains(&*mark.id)).map(|mark| leave(mark, eased(progress)));
        let arriving = to.marks.iter().map(|mark| {
            let (start, end) = mark.during;
            let share = (progress - start) / (end - start);
            let share = if mark.is_steady { share.clamp(0.0, 1.0) } else { eased(share) };
            before.get(&*mark.id).map_or_else(|| enter(mark, share), |old| glide(old, mark, share))
        });
        arriving.chain(leaving).collect()
    };
    marks.sort_by_key(|mark| (!mark.is_ground, mark.is_solid()));
    marks
}

fn eased(share: f64) -> f64 {
    let share = share.clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}

fn mix(from: f64, to: f64, share: f64) -> f64 {
    from + (to - from) * share
}

fn mix_points(from: Point, to: Point, share: f64) -> Point {
    (mix(from.0, to.0, share), mix(from.1, to.1, share))
}

fn leave(mark: &Mark, share: f64) -> Mark {
    // One that goes somewhere stays visible on its way. Any other soon makes room for what replaces it.
    let left = if mark.leaves_to.is_some() { 1.0 - share * share } else { (1.0 - 2.5 * share).max(0.0) };
    let at = mix_points(mark.at, mark.leaves_to.unwrap_or(mark.at), share);
    Mark { at, opacity: mark.opacity * left, key: None, ..mark.clone() }
}

fn enter(mark: &Mark, share: f64) -> Mark {
    let mut entering = mark.clone();
    if let (true, Shape::Tile { size, .. } | Shape::Hatched { size }) = (mark.is_steady, &mut entering.shape) {
        (entering.at.0, size.0) = (mark.at.0 - size.0 * (1.0 - share) / 2.0, size.0 * share);
        entering.opacity *= share.ceil();
        return entering;
    }
    entering.at = mix_points(mark.enters_from.unwrap_or(mark.at), mark.at, share);
    entering.opacity *= if mark.enters_from.is_some() { (share * 5.0).min(1.0) } else { share };
    if let Shape::Arrow { to, bend, has_head: true } = &mut entering.shape {
        (*to, *bend) = (mix_points(mark.at, *to, share), *bend * share);
    }
    if let Shape::Curve { view, .. } = &mut entering.shape {
        (view.until, entering.opacity) = (mix(view.from.0, view.until, share), mark.opacity);
    }
    entering
}

/// What cannot change by degrees, such as a text or a colour, changes half way.
fn glide(old: &Mark, new: &Mark, share: f64) -> Mark {
    let mut mark = if share < 0.5 { old.clone() } else { new.clone() };
    mark.at = mix_points(old.at, new.at, share);
    mark.opacity = mix(old.opacity, new.opacity, share);
    let (number, point) =
        (|from: &f64, to: &f64| mix(*from, *to, share), |from: &Point, to: &Point| mix_points(*from, *to, share));
    let drain = |face: &mut Face, from: &Face, to: &Face| {
        if let (Face::Alive(from), Face::Alive(to)) = (from, to) {
            *face = Face::Alive(number(from, to));
        }
    };
    match (&mut mark.shape, &old.shape, &new.shape) {
        (
            Shape::Tile { size, face, .. },
            Shape::Tile { size: a, face: was, .. },
            Shape::Tile { size: b, face: is, .. },
        ) => {
            *size = point(a, b);
            if let (Some(face), Some(was), Some(is)) = (face, was, is) {
                drain(face, was, is);
            }
        }
        (Shape::Hatched { size }, Shape::Hatched { size: a }, Shape::Hatched { size: b }) => *size = point(a, b),
        (
            Shape::Glyph { radius, face },
            Shape::Glyph { radius: a, face: was },
            Shape::Glyph { radius: b, face: is },
        ) => {
            *radius = number(a, b);
            drain(face, was, is);
        }
        (
            Shape::Arrow { to, bend, .. },
            Shape::Arrow { to: a, bend: was, .. },
            Shape::Arrow { to: b, bend: is, .. },
        ) => {
            (*to, *bend) = (point(a, b), number(was, is));
        }
        (Shape::Curve { runs, view }, Shape::Curve { view: a, .. }, Shape::Curve { runs: latest, view: b }) => {
            let (size, from, to) = (point(&a.size, &b.size), point(&a.from, &b.from), point(&a.to, &b.to));
            (*runs, *view) = (latest.clone(), View { size, from, to, until: number(&a.until, &b.until) });
        }
        (Shape::Slice { share, .. }, Shape::Slice { share: a, .. }, Shape::Slice { share: b, .. }) => {
            *share = number(a, b)
        }
        (
            Shape::Needle { turn, .. },
            Shape::Needle { turn: a, spin: was, .. },
            Shape::Needle { turn: b, spin: is, .. },
        ) => {
            *turn = number(&a.fract(), &(b + if was == is { 0.0 } else { SPIN_TURNS }));
        }
        _ => {}
    }
    mark
}
