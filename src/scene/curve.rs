//! A chart's line. It keeps its own units, so that the axes can zoom and the line can be drawn out between two beats.

type Point = (f64, f64);

/// Unbroken stretches of points, each from left to right.
pub type Runs = Vec<Vec<Point>>;

/// Which part of a curve is seen, and how large.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct View {
    /// In pixels.
    pub size: Point,
    /// The values at the bottom left and top right corners.
    pub from: Point,
    pub to: Point,
    /// The line is drawn up to this value across.
    pub until: f64,
}

impl View {
    /// In pixels from the bottom left corner. What is outside is put on the edge.
    pub fn offset(&self, (x, y): Point) -> Point {
        let share = |value: f64, from: f64, to: f64| {
            if to > from { ((value - from) / (to - from)).clamp(0.0, 1.0) } else { 0.0 }
        };
        (self.size.0 * share(x, self.from.0, self.to.0), -self.size.1 * share(y, self.from.1, self.to.1))
    }

    /// The visible part of each run, in pixels from the bottom left corner.
    pub fn trace(&self, runs: &Runs) -> Runs {
        let (left, right) = (self.from.0, self.until.min(self.to.0));
        let visible = |run: &Vec<Point>| {
            let mut points = Vec::new();
            for pair in run.windows(2).filter(|pair| pair[1].0 > left && pair[0].0 < right) {
                let ((x, y), (next_x, next_y)) = (pair[0], pair[1]);
                let at = |cut: f64| self.offset((cut, y + (next_y - y) * (cut - x) / (next_x - x).max(f64::EPSILON)));
                if points.is_empty() {
                    points.push(at(x.max(left)));
                }
                points.push(at(next_x.min(right)));
            }
            Some(points).filter(|points| !points.is_empty())
        };
        runs.iter().filter_map(visible).collect()
    }
}
