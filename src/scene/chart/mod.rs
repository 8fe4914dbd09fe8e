//! What the three charts share: a plot, a line on it, and labels that keep clear of the lines and of each other.

pub mod lanes;
pub mod series;

use super::curve::{Runs, View};
use super::mark::{Anchor, Face, Mark, Point, Shape};
use super::picture::Picture;
use super::typeset::Font;
use std::fmt::Display;
use std::rc::Rc;

/// The room under a chart for the labels of its axis.
pub const AXIS_HEIGHT: f64 = 22.0;
pub const DOT_RADIUS: f64 = 3.5;
/// The least room between two labels in a row.
const LABEL_GAP: f64 = 6.0;

/// A rectangle of the stage, and the values that it spans.
#[derive(Clone, Copy)]
pub struct Plot {
    /// Its bottom left corner.
    pub corner: Point,
    pub view: View,
}

impl Plot {
    /// Between a bottom left and a top right corner, which stand for the values `from` and `to`.
    pub fn new(corner: Point, opposite: Point, from: Point, to: Point) -> Self {
        Self { corner, view: View { size: (opposite.0 - corner.0, corner.1 - opposite.1), from, to, until: to.0 } }
    }

    pub fn until(self, until: f64) -> Self {
        Self { view: View { until, ..self.view }, ..self }
    }

    pub fn place(self, value: Point) -> Point {
        let (x, y) = self.view.offset(value);
        (self.corner.0 + x, self.corner.1 + y)
    }

    pub fn x(self, value: f64) -> f64 {
        self.place((value, 0.0)).0
    }

    pub fn right(self) -> f64 {
        self.corner.0 + self.view.size.0
    }
}

/// The least of 1, 2 or 5 times a power of ten that is at least `least`.
pub fn round_step(least: f64) -> f64 {
    let mut unit = 1.0;
    while unit * 5.0 < least {
        unit *= 10.0;
    }
    unit * [1.0, 2.0].into_iter().find(|times| times * unit >= least).unwrap_or(5.0)
}

impl Picture {
    pub fn curve(&mut self, id: impl Display, class: &'static str, plot: Plot, runs: Runs) -> &mut Mark {
        self.add(id, class, plot.corner, Shape::Curve { runs: Rc::new(runs), view: plot.view })
    }

    /// Left out if it would cover something.
    fn dot(&mut self, id: impl Display, class: &'static str, (x, y): Point) {
        let at = (x.clamp(DOT_RADIUS, self.width - DOT_RADIUS), y);
        if self.has_room(at, DOT_RADIUS) {
            self.glyph(id, class, at, DOT_RADIUS, Face::Blank).during(0.7, 1.0);
        }
    }

    /// A dot on a line, and a label beside it. Both arrive when the line has been drawn.
    pub fn pin(&mut self, id: impl Display, class: &'static str, plot: Plot, value: Point, texts: &[&str]) {
        self.dot(format!("dot {id}"), class, plot.place(value));
        self.write_beside(id, class, plot, value, texts);
    }

    pub fn write_beside(&mut self, id: impl Display, class: &'static str, plot: Plot, value: Point, texts: &[&str]) {
        let places = |text: &str| {
            let ((x, y), reach) = (plot.place(value), Font::Bold.width_of(text) / 2.0 + 2.0 * LABEL_GAP);
            let beside = |further: f64| {
                [0.0, -11.0, 11.0, -24.0, 24.0]
                    .map(|down| [1.0, -1.0].map(|side| (x + side * (reach + further), y + down)))
            };
            let mut places = [&beside(0.0)[0][..], &[(x, y - 12.0), (x, y + 14.0)]].concat();
            places.extend([0.0, 10.0, 20.0, 35.0, 50.0].into_iter().flat_map(beside).flatten());
            places.retain(|place| place.1 < plot.corner.1 - LABEL_GAP);
            places
        };
        if let Some(label) = self.write_off_curves(&format!("value {id}"), class, Font::Bold, texts, places) {
            label.during(0.7, 1.0);
        }
    }

    /// The first of the `texts` that can keep off the curves, or else the last, which should be the shortest.
    fn write_off_curves(
        &mut self,
        id: &str,
        class: &'static str,
        font: Font,
        texts: &[&str],
        places: impl Fn(&str) -> Vec<Point>,
    ) -> Option<&mut Mark> {
        let curves: Runs = self.marks.iter().filter(|mark| is_curve(mark)).flat_map(strokes).collect();
        for (nth, text) in texts.iter().enumerate() {
            let Some(area) = self.write_clear(id, class, font, text, &places(text)).map(|it| it.bounds()) else {
                continue;
            };
            if nth + 1 == texts.len() || !curves.iter().any(|curve| crosses(curve, area)) {
                return self.marks.last_mut();
            }
            self.marks.pop();
        }
        None
    }

    /// Centres a text on whichever of the `places` the fewest curves, and then lines, cross, or leaves it out if all are taken.
    pub fn write_clear(
        &mut self,
        id: impl Display,
        class: &'static str,
        font: Font,
        text: &str,
        places: &[Point],
    ) -> Option<&mut Mark> {
        let text = font.fit(text, self.width);
        let (half, rise) = (font.width_of(&text) / 2.0, font.size() / 2.0);
        let around = |(x, y): Point, gap: f64| ((x - half - gap, y - rise), (x + half + gap, y + rise));
        let (curves, lines): (Vec<_>, Vec<_>) = self.marks.iter().partition(|mark| is_curve(mark));
        let kinds = [curves, lines].map(|marks| marks.into_iter().flat_map(strokes).collect::<Runs>());
        let crossings =
            |&at: &Point| kinds.each_ref().map(|it| it.iter().filter(|line| crosses(line, around(at, 0.0))).count());
        let at = (places.iter().map(|&(x, y)| (x.max(half).min(self.width - half), y)))
            .filter(|&at| (rise..=self.height - rise).contains(&at.1) && !self.covers(around(at, LABEL_GAP)))
            .min_by_key(crossings)?;
        Some(self.add(id, class, at, Shape::Text { text, font, anchor: Anchor::Middle }))
    }

    /// A label under an axis, if there is room for it.
    pub fn tick(&mut self, id: impl Display, class: &'static str, (x, y): Point, text: &str) {
        if self.write_clear(format!("tick label {id}"), class, Font::Plain, text, &[(x, y + 14.0)]).is_some() {
            self.line(format!("tick {id}"), "axis", (x, y), (x, y + 4.0));
        }
    }

    /// An upright line, with a gap wherever it would strike through a lane's title.
    pub fn upright(&mut self, id: &str, class: &'static str, x: f64, (mut top, bottom): (f64, f64)) {
        let titles = self.marks.iter().filter(|mark| mark.id.starts_with("title ")).map(Mark::bounds);
        let gaps: Vec<_> = titles.filter(|(_, to)| x < to.0).map(|(from, to)| (from.1 - 2.0, to.1 + 2.0)).collect();
        for (nth, (from, to)) in gaps.into_iter().enumerate() {
            if from > top {
                self.line(format!("{id} above {nth}"), class, (x, top), (x, from));
            }
            top = to;
        }
        self.line(id, class, (x, top), (x, bottom));
    }

    pub fn has_room(&self, (x, y): Point, radius: f64) -> bool {
        !self.covers(((x - radius, y - radius), (x + radius, y + radius)))
    }

    fn covers(&self, area: (Point, Point)) -> bool {
        self.marks.iter().any(|mark| mark.is_solid() && meet(mark.bounds(), area))
    }
}

fn is_curve(mark: &Mark) -> bool {
    matches!(mark.shape, Shape::Curve { .. })
}

fn meet((a, b): (Point, Point), (c, d): (Point, Point)) -> bool {
    a.0.max(c.0) <= b.0.min(d.0) && a.1.max(c.1) <= b.1.min(d.1)
}

/// The lines that a mark draws on the stage, apart from backdrops.
fn strokes(mark: &Mark) -> Runs {
    let on_stage = |run: Vec<Point>| run.into_iter().map(|(x, y)| (mark.at.0 + x, mark.at.1 + y)).collect();
    match &mark.shape {
        _ if mark.is_ground => Vec::new(),
        Shape::Curve { runs, view } => view.trace(runs).into_iter().map(on_stage).collect(),
        Shape::Arrow { to, .. } => vec![vec![mark.at, *to]],
        _ => Vec::new(),
    }
}

fn crosses(line: &[Point], area: (Point, Point)) -> bool {
    let bounds = |(x, y): Point, (u, v): Point| ((x.min(u), y.min(v)), (x.max(u), y.max(v)));
    line.windows(2).any(|pair| meet(bounds(pair[0], pair[1]), area))
}
