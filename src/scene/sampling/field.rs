//! The expires dict as columns of keys, in the order in which the cursor walks it.

use crate::engine::keyspace::storage::Id;
use crate::engine::observe::inspect::{Excerpt, KeyView};
use crate::scene::mark::Point;
use std::collections::HashMap;

/// Under each row of columns: room for the cursor, or where rows are few, for its name too.
const LANE: f64 = 9.0;
const NAMED_LANE: f64 = 15.0;
const WIDEST_COLUMN: f64 = 44.0;
const LARGEST_KEY: f64 = 8.0;

pub struct Field {
    left: f64,
    top: f64,
    per_row: u32,
    column_width: f64,
    row_height: f64,
    /// Each key's place, and the radius that it has room for there.
    seats: HashMap<Id, (Point, f64)>,
}

impl Field {
    /// `keys` are all that need a place at any time, so that none shifts when another leaves.
    pub fn new<'a>(table: &Excerpt, keys: impl Iterator<Item = &'a KeyView>, (left, top): Point, size: Point) -> Self {
        let most_per_row = if size.0 >= 500.0 { 43 } else { 22 };
        let rows = table.columns.div_ceil(most_per_row).clamp(1, 4);
        let per_row = table.columns.div_ceil(rows).max(1);
        let column_width = (size.0 / f64::from(per_row)).min(WIDEST_COLUMN);
        let row_height = (size.1 / f64::from(rows)).min(110.0);
        let mut field = Self { left, top, per_row, column_width, row_height, seats: HashMap::new() };

        let mut placed: Vec<(u32, Id)> = keys.filter_map(|key| Some((table.column_of(key.hash)?, key.id))).collect();
        placed.sort_unstable();
        placed.dedup();
        for chain in placed.chunk_by(|one, next| one.0 == next.0) {
            let ((left, top), (right, bottom)) = field.column(chain[0].0);
            let pitch =
                (column_width - 2.0).min(2.0 * LARGEST_KEY + 2.0).min((bottom - top - 2.0) / chain.len() as f64);
            for (height, &(_, id)) in chain.iter().enumerate() {
                let at = (left.midpoint(right), bottom - 1.0 - pitch * (height as f64 + 0.5));
                field.seats.insert(id, (at, pitch * 0.45));
            }
        }
        field
    }

    /// Its top left and bottom right corners.
    pub fn column(&self, column: u32) -> (Point, Point) {
        let left = self.left + f64::from(column % self.per_row) * self.column_width;
        let top = self.top + f64::from(column / self.per_row) * self.row_height;
        (
            (left + 0.75, top),
            (
                left + self.column_width - 0.75,
                top + self.row_height - if self.names_cursor() { NAMED_LANE } else { LANE },
            ),
        )
    }

    pub fn names_cursor(&self) -> bool {
        self.row_height >= 4.0 * NAMED_LANE
    }

    pub fn seat(&self, key: &KeyView) -> Option<(Point, f64)> {
        self.seats.get(&key.id).copied()
    }
}
