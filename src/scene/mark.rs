//! One thing on the stage: a key, a bucket, a bar, an arrow or a label.

use super::curve::{Runs, View};
use super::typeset::Font;
use crate::engine::Bytes;
use crate::engine::observe::inspect::KeyView;
use std::rc::Rc;

/// Across and down, in pixels from the stage's top left corner.
pub type Point = (f64, f64);

/// A ring drains in this many steps, so that most frames of Play leave it as it is.
const RING_STEPS: f64 = 48.0;

#[derive(Clone, Debug, PartialEq)]
pub struct Mark {
    /// Marks of two pictures that have the same id are one thing, which glides from the first place to the second.
    pub id: Rc<str>,
    /// The middle of a shape, the anchor of a text, or the tail of an arrow.
    pub at: Point,
    pub shape: Shape,
    /// The stylesheet's names for its kind and state.
    pub class: &'static str,
    pub opacity: f64,
    /// Whether it is a backdrop, on which other marks may lie.
    pub is_ground: bool,
    /// The part of a beat's motion, from 0 to 1, in which it moves.
    pub during: (f64, f64),
    /// Whether it moves at an even pace, as time does. If it is a new bar, it grows from its left end.
    pub is_steady: bool,
    pub enters_from: Option<Point>,
    pub leaves_to: Option<Point>,
    /// The key that pressing it selects.
    pub key: Option<Bytes>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Shape {
    /// A box with a text in its middle, after a glyph if it has a face.
    Tile {
        size: Point,
        corner: f64,
        text: String,
        font: Font,
        face: Option<Face>,
    },
    Hatched {
        size: Point,
    },
    Glyph {
        radius: f64,
        face: Face,
    },
    Text {
        text: String,
        font: Font,
        anchor: Anchor,
    },
    /// It bows to its left by `bend` pixels.
    Arrow {
        to: Point,
        bend: f64,
        has_head: bool,
    },
    /// A chart's line, with the area under it. The mark's place is the bottom left corner of the view.
    Curve {
        runs: Rc<Runs>,
        view: View,
    },
    /// A share of a disc, clockwise from the top.
    Slice {
        radius: f64,
        share: f64,
    },
    /// It points at a share of the full circle. When `spin` changes it goes round before it gets there.
    Needle {
        length: f64,
        turn: f64,
        spin: u32,
    },
}

/// How a key looks.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Face {
    /// A plain disc, which tells nothing of its state.
    Blank,
    /// With this share of its TTL left.
    Alive(f64),
    Dead,
    Permanent,
    /// A place where one was, or will be.
    Hole,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Anchor {
    Start,
    Middle,
    End,
}

impl Face {
    pub fn of(key: &KeyView, now_ms: i64) -> Self {
        Self::of_deadline(key.deadline_ms, key.ttl_set_at_ms, now_ms)
    }

    pub fn of_deadline(deadline_ms: Option<i64>, set_at_ms: i64, now_ms: i64) -> Self {
        match deadline_ms {
            None => Self::Permanent,
            Some(deadline_ms) if deadline_ms < now_ms => Self::Dead,
            Some(deadline_ms) => {
                let left = (deadline_ms - now_ms) as f64 / deadline_ms.saturating_sub(set_at_ms).max(1) as f64;
                Self::Alive((left * RING_STEPS).ceil().clamp(1.0, RING_STEPS) / RING_STEPS)
            }
        }
    }
}

impl Mark {
    pub fn ground(&mut self) -> &mut Self {
        self.is_ground = true;
        self
    }

    pub fn faded(&mut self, opacity: f64) -> &mut Self {
        self.opacity = opacity;
        self
    }

    pub fn during(&mut self, start: f64, end: f64) -> &mut Self {
        self.during = (start, end);
        self
    }

    pub fn steadily(&mut self) -> &mut Self {
        self.is_steady = true;
        self
    }

    /// Makes it the `nth` of `count` marks that move one after another.
    pub fn in_turn(&mut self, nth: usize, count: usize) -> &mut Self {
        let start = 0.6 * nth as f64 / count.max(1) as f64;
        self.during(start, start + 0.4)
    }

    pub fn entering_from(&mut self, place: Point) -> &mut Self {
        self.enters_from = Some(place);
        self
    }

    /// When it is no longer in the picture, it drops as it fades.
    pub fn falling(&mut self) -> &mut Self {
        self.leaves_to = Some((self.at.0, self.at.1 + 30.0));
        self
    }

    pub fn selecting(&mut self, key: &Bytes) -> &mut Self {
        self.key = Some(key.clone());
        self
    }

    /// Its top left and bottom right corners.
    pub fn bounds(&self) -> (Point, Point) {
        let (x, y) = self.at;
        let around =
            |width: f64, height: f64| ((x - width / 2.0, y - height / 2.0), (x + width / 2.0, y + height / 2.0));
        match &self.shape {
            Shape::Tile { size, .. } | Shape::Hatched { size } => around(size.0, size.1),
            Shape::Glyph { radius, .. } | Shape::Slice { radius, .. } | Shape::Needle { length: radius, .. } => {
                around(2.0 * radius, 2.0 * radius)
            }
            Shape::Text { text, font, anchor } => {
                let width = font.width_of(text);
                let left = match anchor {
                    Anchor::Start => x,
                    Anchor::Middle => x - width / 2.0,
                    Anchor::End => x - width,
                };
                ((left, y - font.size() / 2.0), (left + width, y + font.size() / 2.0))
            }
            Shape::Curve { view, .. } => ((x, y - view.size.1), (x + view.size.0, y)),
            Shape::Arrow { to, .. } => ((x.min(to.0), y.min(to.1)), (x.max(to.0), y.max(to.1))),
        }
    }

    /// Whether it would hide a mark in the same place. Backdrops and lines do not.
    pub fn is_solid(&self) -> bool {
        !self.is_ground && !matches!(self.shape, Shape::Arrow { .. } | Shape::Curve { .. } | Shape::Needle { .. })
    }

    pub fn text(&self) -> &str {
        if let Shape::Tile { text, .. } | Shape::Text { text, .. } = &self.shape { text } else { "" }
    }
}
