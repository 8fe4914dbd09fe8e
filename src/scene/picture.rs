//! A flat list of marks, and the few calls that every figure draws with.

use super::mark::{Anchor, Face, Mark, Point, Shape};
use super::typeset::Font;
use std::fmt::Display;

pub const PILL_HEIGHT: f64 = 24.0;
const PILL_PADDING: f64 = 9.0;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Picture {
    pub width: f64,
    pub height: f64,
    pub marks: Vec<Mark>,
    /// The same in words, for a table: a name, and what the picture says of it.
    pub facts: Vec<(String, String)>,
    /// Its marks travel with the clock, so under Play they need no gliding.
    pub moves_with_time: bool,
    pub probe: Option<Probe>,
}

/// Lets the reader point across a chart, with a mouse, a finger or the arrow keys.
#[derive(Clone, Debug, PartialEq)]
pub struct Probe {
    /// How many equal steps the width of the stage holds.
    pub stops: f64,
    pub at: usize,
    /// What the chart says there.
    pub reading: String,
}

/// Where a line of text goes, and how much room it has there.
#[derive(Clone, Copy)]
pub struct Spot {
    at: Point,
    anchor: Anchor,
    room: f64,
}

impl Spot {
    pub fn from(left: f64, y: f64, room: f64) -> Self {
        Self { at: (left, y), anchor: Anchor::Start, room }
    }

    pub fn around(middle: f64, y: f64, room: f64) -> Self {
        Self { at: (middle, y), anchor: Anchor::Middle, room }
    }

    pub fn until(right: f64, y: f64, room: f64) -> Self {
        Self { at: (right, y), anchor: Anchor::End, room }
    }

    pub fn with_room(self, room: f64) -> Self {
        Self { room, ..self }
    }

    pub fn room(self) -> f64 {
        self.room
    }
}

impl Picture {
    pub fn new(width: f64, height: f64) -> Self {
        Self { width, height, ..Self::default() }
    }

    pub fn add(&mut self, id: impl Display, class: &'static str, at: Point, shape: Shape) -> &mut Mark {
        let index = self.marks.len();
        self.marks.push(Mark {
            id: id.to_string().into(),
            at,
            shape,
            class,
            opacity: 1.0,
            is_ground: false,
            during: (0.0, 1.0),
            is_steady: false,
            enters_from: None,
            leaves_to: None,
            key: None,
        });
        &mut self.marks[index]
    }

    pub fn write(&mut self, id: impl Display, class: &'static str, font: Font, spot: Spot, text: &str) -> &mut Mark {
        self.add(id, class, spot.at, Shape::Text { text: font.fit(text, spot.room), font, anchor: spot.anchor })
    }

    pub fn label(&mut self, id: impl Display, class: &'static str, spot: Spot, text: &str) -> &mut Mark {
        self.write(id, class, Font::Plain, spot, text)
    }

    pub fn title(&mut self, id: impl Display, spot: Spot, text: &str) -> &mut Mark {
        self.write(id, "title", Font::Bold, spot, text)
    }

    pub fn tile(&mut self, id: impl Display, class: &'static str, at: Point, size: Point, text: &str) -> &mut Mark {
        let text = Font::Plain.fit(text, size.0);
        self.add(id, class, at, Shape::Tile { size, corner: 4.0, text, font: Font::Plain, face: None })
    }

    /// A backdrop between two corners.
    pub fn panel(&mut self, id: impl Display, class: &'static str, from: Point, to: Point) -> &mut Mark {
        let (middle, size) = ((from.0.midpoint(to.0), from.1.midpoint(to.1)), (to.0 - from.0, to.1 - from.1));
        self.tile(id, class, middle, (size.0.max(0.0), size.1.max(0.0)), "").ground()
    }

    /// A command or a reply, as wide as its text.
    pub fn pill(&mut self, id: impl Display, class: &'static str, spot: Spot, text: &str) -> &mut Mark {
        let text = Font::Mono.fit(text, spot.room - 2.0 * PILL_PADDING);
        let width = Font::Mono.width_of(&text) + 2.0 * PILL_PADDING;
        let x = match spot.anchor {
            Anchor::Start => spot.at.0 + width / 2.0,
            Anchor::Middle => spot.at.0,
            Anchor::End => spot.at.0 - width / 2.0,
        };
        let (size, corner) = ((width, PILL_HEIGHT), PILL_HEIGHT / 2.0);
        self.add(id, class, (x, spot.at.1), Shape::Tile { size, corner, text, font: Font::Mono, face: None })
    }

    pub fn glyph(&mut self, id: impl Display, class: &'static str, at: Point, radius: f64, face: Face) -> &mut Mark {
        self.add(id, class, at, Shape::Glyph { radius, face })
    }

    pub fn line(&mut self, id: impl Display, class: &'static str, from: Point, to: Point) -> &mut Mark {
        self.add(id, class, from, Shape::Arrow { to, bend: 0.0, has_head: false })
    }

    pub fn arrow(&mut self, id: impl Display, class: &'static str, from: Point, to: Point, bend: f64) -> &mut Mark {
        self.add(id, class, from, Shape::Arrow { to, bend, has_head: true })
    }

    /// Keeps the band between two heights, and moves it to the top. The rest is the room of layers that are left out.
    pub fn crop(&mut self, top: f64, bottom: f64) {
        for mark in &mut self.marks {
            let tip = if let Shape::Arrow { to, .. } = &mut mark.shape { Some(to) } else { None };
            let places = [Some(&mut mark.at), mark.enters_from.as_mut(), mark.leaves_to.as_mut(), tip];
            places.into_iter().flatten().for_each(|place| place.1 -= top);
        }
        self.height = bottom - top;
    }

    /// For what the beat singles out, since a screen reader is given only the first few facts.
    pub fn tell_first(&mut self, name: impl Into<String>, fact: impl Into<String>) {
        self.facts.insert(0, (name.into(), fact.into()));
    }

    pub fn tell(&mut self, name: impl Into<String>, fact: impl Into<String>) {
        self.facts.push((name.into(), fact.into()));
    }
}
