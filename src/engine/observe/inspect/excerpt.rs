//! A stretch of the expires dict, with its buckets in the order in which a cursor walks them.

use super::KeyView;
use crate::engine::keyspace::db::Db;
use crate::engine::keyspace::dict::{Bucket, Dict};
use crate::engine::keyspace::storage::Id;

/// A table of up to this many buckets is taken whole.
const WHOLE_UP_TO: u32 = 128;
const COLUMNS: u32 = 64;
/// So that the cursor's next stop is in sight too.
const COLUMNS_FOR_A_ROUND: u32 = 60;
const MOST_BUCKETS_READ_PER_COLUMN: u32 = 16;
const MOST_KEYS_PER_COLUMN: usize = 8;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Excerpt {
    /// The buckets of the whole table, and the place in the walk of the first one here.
    pub slots: u32,
    pub first: u32,
    pub columns: u32,
    /// How many buckets a column stands for.
    pub per_column: u32,
    /// Whether a column has only some of its buckets' keys.
    pub is_thinned: bool,
    pub keys: Vec<KeyView>,
}

/// How far into a walk of `slots` buckets the cursor reaches a hash, a bucket's index or another cursor.
/// The cursor counts with its bits reversed, so this also turns such a place back into the index.
pub fn place_in_walk(hash: u32, slots: u32) -> u32 {
    hash.reverse_bits().checked_shr(u32::BITS - slots.max(1).ilog2()).unwrap_or(0)
}

impl Dict {
    /// The buckets of its larger array.
    pub fn widest(&self) -> u32 {
        self.array_len(0).max(self.array_len(1))
    }

    /// The entries that a table of `slots` buckets, at least as many as this has, would hold at one place of its walk.
    pub fn in_slot(&self, place: u32, slots: u32) -> impl Iterator<Item = Id> {
        let index = place_in_walk(place, slots);
        let arrays = (0..2).filter(|&array| self.entries_in(array) > 0);
        let ids =
            arrays.flat_map(move |array| self.chain(Bucket { array, index: index & (self.array_len(array) - 1) }));
        ids.filter(move |&id| self.hash_of(id) & (slots - 1) == index)
    }
}

impl Excerpt {
    /// What the cursor will come to next.
    pub fn ahead_of(db: &Db, cursor: u64) -> Self {
        Self::walked(db, db.expires().widest(), cursor, None)
    }

    /// From where a round began, to a little beyond where it ended.
    pub fn walked(db: &Db, slots: u32, from_cursor: u64, to_cursor: Option<u64>) -> Self {
        if slots <= WHOLE_UP_TO {
            return Self::read(db, slots, 0, slots, 1, 1);
        }
        let from = place_in_walk(from_cursor as u32, slots);
        let span =
            to_cursor.map_or(1, |to| place_in_walk(to as u32, slots).wrapping_sub(from).wrapping_sub(1) % slots + 1);
        let per_column = span.div_ceil(COLUMNS_FOR_A_ROUND).next_power_of_two().min(slots / COLUMNS);
        Self::read(
            db,
            slots,
            from - from % per_column,
            COLUMNS,
            per_column,
            per_column.min(MOST_BUCKETS_READ_PER_COLUMN),
        )
    }

    /// A little of every part, for a round that draws its keys from anywhere.
    pub fn spread(db: &Db, slots: u32) -> Self {
        if slots <= WHOLE_UP_TO {
            Self::read(db, slots, 0, slots, 1, 1)
        } else {
            Self::read(db, slots, 0, COLUMNS, slots / COLUMNS, 1)
        }
    }

    fn read(db: &Db, slots: u32, first: u32, columns: u32, per_column: u32, read_per_column: u32) -> Self {
        let most_keys = if columns == slots { usize::MAX } else { MOST_KEYS_PER_COLUMN };
        let column = |column: u32| {
            let places = (0..read_per_column).map(move |nth| (first + column * per_column + nth) % slots);
            places.flat_map(|place| db.expires().in_slot(place, slots)).take(most_keys)
        };
        let keys = (0..columns).flat_map(column).map(|id| KeyView::of(db, id)).collect();
        Self { slots, first, columns, per_column, is_thinned: read_per_column < per_column, keys }
    }

    pub fn is_whole(&self) -> bool {
        self.columns == self.slots
    }

    /// The column that a hash, a bucket's index or a cursor falls in, if it is in the excerpt.
    pub fn column_of(&self, hash: u32) -> Option<u32> {
        let column =
            place_in_walk(hash, self.slots).wrapping_sub(self.first).checked_rem(self.slots)? / self.per_column;
        (column < self.columns).then_some(column)
    }
}
