//! Each shape as SVG elements, drawn around the mark's own place. Colours are left to the stylesheet.

use super::mark::{Anchor, Face, Mark, Point, Shape};
use super::typeset::Font;
use std::f64::consts::TAU;

const HEAD_LENGTH: f64 = 7.0;
const HATCH_PITCH: f64 = 4.0;
/// The glyph at the start of a tile, and the room that it takes there.
const FACE_RADIUS: f64 = 7.0;
pub const FACE_ROOM: f64 = 25.0;

pub struct Element {
    pub tag: &'static str,
    pub attributes: Vec<(&'static str, String)>,
    pub text: String,
}

/// To a tenth of a pixel, and quicker than printing a float.
pub fn px(length: f64) -> String {
    let tenths = (length * 10.0).round() as i64;
    format!("{}{}.{}", if tenths < 0 { "-" } else { "" }, tenths.abs() / 10, tenths.abs() % 10)
}

fn pair((x, y): Point) -> String {
    format!("{} {}", px(x), px(y))
}

fn element(tag: &'static str, class: &str, attributes: impl IntoIterator<Item = (&'static str, String)>) -> Element {
    Element {
        tag,
        attributes: [("class", class.to_owned())].into_iter().chain(attributes).collect(),
        text: String::new(),
    }
}

fn path(class: &str, outline: String) -> Element {
    element("path", class, [("d", outline)])
}

fn circle(class: &str, x: f64, radius: f64) -> Element {
    element("circle", class, [("cx", px(x)), ("r", px(radius))])
}

fn rect(class: &str, x: f64, (width, height): Point, corner: f64) -> Element {
    let place = [("x", x - width / 2.0), ("y", -height / 2.0), ("width", width), ("height", height), ("rx", corner)];
    element("rect", class, place.map(|(name, length)| (name, px(length))))
}

pub fn class_of(font: Font) -> &'static str {
    match font {
        Font::Plain => "plain",
        Font::Bold => "bold",
        Font::Mono => "mono",
        Font::Large => "large",
    }
}

fn words(text: &str, font: Font, anchor: Anchor, x: f64) -> Element {
    let anchor = match anchor {
        Anchor::Start => "start",
        Anchor::Middle => "middle",
        Anchor::End => "end",
    };
    let place = [("x", px(x)), ("y", px(0.35 * font.size())), ("text-anchor", anchor.to_owned())];
    Element { text: text.to_owned(), ..element("text", class_of(font), place) }
}

/// The point at a share of a full turn, clockwise from the top.
pub fn on_circle((x, y): Point, radius: f64, turn: f64) -> Point {
    let (sine, cosine) = (turn * TAU).sin_cos();
    (x + radius * sine, y - radius * cosine)
}

/// The path from the top of a circle round to `turn`. It goes in two halves, since one arc cannot close on itself.
fn arc(centre: Point, radius: f64, turn: f64) -> String {
    let to = |turn| format!("A{} 0 0 1 {}", pair((radius, radius)), pair(on_circle(centre, radius, turn)));
    format!("{}{}{}", pair(on_circle(centre, radius, 0.0)), to(turn / 2.0), to(turn))
}

fn glyph(face: Face, x: f64, radius: f64) -> Vec<Element> {
    match face {
        Face::Blank => vec![circle("disc", x, radius)],
        Face::Hole => vec![circle("hole", x, radius)],
        Face::Permanent => vec![rect("permanent", x, (1.7 * radius, 1.7 * radius), radius / 4.0)],
        Face::Alive(left) => {
            let mut ring = vec![
                circle("drained", x, 0.8 * radius),
                path("ring", format!("M{}", arc((x, 0.0), 0.8 * radius, left))),
            ];
            ring.iter_mut().for_each(|part| part.attributes.push(("stroke-width", px(0.42 * radius))));
            ring
        }
        Face::Dead => {
            let chord = |spread: f64| {
                let end = |turn| pair(on_circle((x, 0.0), radius - 0.5, turn));
                format!("M{}L{}", end(0.875 - spread), end(0.875 + spread))
            };
            vec![circle("rim", x, radius - 0.5), path("hatch", [0.165, 0.25, 0.335].map(chord).concat())]
        }
    }
}

fn hatched((width, height): Point) -> Vec<Element> {
    let stroke = |nth: u32| {
        let reach = f64::from(nth) * HATCH_PITCH;
        let low = ((reach - height).max(0.0) - width / 2.0, reach.min(height) - height / 2.0);
        let high = (reach.min(width) - width / 2.0, (reach - width).max(0.0) - height / 2.0);
        format!("M{}L{}", pair(low), pair(high))
    };
    vec![
        rect("rim", 0.0, (width, height), 1.0),
        path("hatch", (1..=((width + height) / HATCH_PITCH) as u32).map(stroke).collect()),
    ]
}

fn arrow(tip: Point, bend: f64, has_head: bool) -> Vec<Element> {
    let unit = |(x, y): Point| (x / x.hypot(y).max(0.01), y / x.hypot(y).max(0.01));
    let along = unit(tip);
    let control = (tip.0 / 2.0 + 2.0 * bend * along.1, tip.1 / 2.0 - 2.0 * bend * along.0);
    if !has_head {
        return vec![path("shaft", format!("M0 0Q{} {}", pair(control), pair(tip)))];
    }
    let (x, y) = unit((tip.0 - control.0, tip.1 - control.1));
    let neck = (tip.0 - HEAD_LENGTH * x, tip.1 - HEAD_LENGTH * y);
    let barb = |side: f64| pair((neck.0 + side * y, neck.1 - side * x));
    vec![
        path("shaft", format!("M0 0Q{} {}", pair(control), pair(neck))),
        path("head", format!("M{}L{}L{}Z", pair(tip), barb(4.0), barb(-4.0))),
    ]
}

fn curve(runs: &[Vec<Point>]) -> Vec<Element> {
    let (mut line, mut area) = (String::new(), String::new());
    for run in runs {
        let points = run.iter().copied().map(pair).collect::<Vec<_>>().join("L");
        line += &format!("M{points}");
        area += &format!("M{points}V0H{}Z", px(run[0].0));
    }
    vec![path("area", area), path("shaft", line)]
}

pub fn elements(mark: &Mark) -> Vec<Element> {
    match &mark.shape {
        Shape::Tile { size, corner, text, font, face } => {
            let (mut parts, left) =
                (vec![rect("box", 0.0, *size, corner.min(size.0.min(size.1) / 2.0))], -size.0 / 2.0);
            match face {
                Some(face) => {
                    parts.extend(glyph(*face, left + FACE_RADIUS + 6.0, FACE_RADIUS));
                    parts.push(words(text, *font, Anchor::Start, left + FACE_ROOM));
                }
                None if text.is_empty() => {}
                None => parts.push(words(text, *font, Anchor::Middle, 0.0)),
            }
            parts
        }
        Shape::Hatched { size } => hatched(*size),
        Shape::Glyph { radius, face } => glyph(*face, 0.0, *radius),
        Shape::Text { text, font, anchor } => vec![words(text, *font, *anchor, 0.0)],
        Shape::Arrow { to, bend, has_head } => arrow((to.0 - mark.at.0, to.1 - mark.at.1), *bend, *has_head),
        Shape::Curve { runs, view } => curve(&view.trace(runs)),
        Shape::Slice { radius, share } => vec![path("box", format!("M0 0L{}Z", arc((0.0, 0.0), *radius, *share)))],
        Shape::Needle { length, turn, .. } => {
            let mut parts = arrow(on_circle((0.0, 0.0), *length, *turn), 0.0, true);
            parts.push(circle("head", 0.0, 4.0));
            parts
        }
    }
}
