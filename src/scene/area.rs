//! A rectangle of the stage, to lay things out in.

use super::mark::{Face, Mark, Point, Shape};
use super::picture::{PILL_HEIGHT, Picture};
use super::svg::FACE_ROOM;
use super::typeset::Font;
use std::fmt::Display;

#[derive(Clone, Copy, Debug, Default)]
pub struct Area {
    pub left: f64,
    pub top: f64,
    pub right: f64,
    pub bottom: f64,
}

impl Area {
    pub fn new(left: f64, top: f64, width: f64, height: f64) -> Self {
        Self { left, top, right: left + width, bottom: top + height }
    }

    pub fn width(self) -> f64 {
        self.right - self.left
    }

    pub fn height(self) -> f64 {
        self.bottom - self.top
    }

    pub fn middle(self) -> Point {
        (self.left.midpoint(self.right), self.top.midpoint(self.bottom))
    }

    pub fn inset(self, across: f64, down: f64) -> Self {
        Self { left: self.left + across, top: self.top + down, right: self.right - across, bottom: self.bottom - down }
    }

    /// The `nth` of `count` equal parts from left to right.
    pub fn column(self, nth: usize, count: usize, gap: f64) -> Self {
        let pitch = (self.width() + gap) / count as f64;
        Self::new(self.left + pitch * nth as f64, self.top, pitch - gap, self.height())
    }

    pub fn row(self, nth: usize, count: usize, gap: f64) -> Self {
        let pitch = (self.height() + gap) / count as f64;
        Self::new(self.left, self.top + pitch * nth as f64, self.width(), pitch - gap)
    }
}

impl Picture {
    /// A backdrop with round corners: a server, a client or a file.
    pub fn card(&mut self, id: impl Display, class: &'static str, area: Area) -> &mut Mark {
        let size = (area.width(), area.height());
        let shape = Shape::Tile { size, corner: 9.0, text: String::new(), font: Font::Plain, face: None };
        self.add(id, class, area.middle(), shape).ground()
    }

    /// A key's glyph and its name, from `start` and no wider than `room`.
    pub fn named_key(
        &mut self,
        id: impl Display,
        class: &'static str,
        (start, room): (Point, f64),
        name: &str,
        face: Face,
    ) -> &mut Mark {
        let text = Font::Mono.fit(name, room - FACE_ROOM - 7.0);
        let size = (Font::Mono.width_of(&text) + FACE_ROOM + 7.0, PILL_HEIGHT);
        let shape = Shape::Tile { size, corner: 6.0, text, font: Font::Mono, face: Some(face) };
        self.add(id, class, (start.0 + size.0 / 2.0, start.1), shape)
    }
}
