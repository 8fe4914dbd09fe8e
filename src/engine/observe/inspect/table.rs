//! A picture of one dict: every chain while it is small, a sampled density map once it is not.

use crate::engine::Bytes;
use crate::engine::keyspace::db::Db;
use crate::engine::keyspace::dict::{Bucket, Dict};
use crate::engine::keyspace::storage::Id;
use crate::engine::shortcuts::read_ahead::BATCH;

const CHAINS_UP_TO_BUCKETS: u32 = 1024;
const MAP_CELLS: u32 = 512;
const BUCKETS_SAMPLED_PER_CELL: u32 = 16;

/// How a density map lines its buckets up.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Order {
    #[default]
    Index,
    /// The order in which a cursor visits them, so that its progress shows as one front.
    Scan,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct TableView {
    /// None, one, or the old and the new.
    pub arrays: Vec<ArrayView>,
    pub rehash_index: Option<u32>,
    pub entries: u32,
    /// Exact, even where the map is sampled.
    pub dead_keys: u32,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ArrayView {
    pub buckets: u32,
    pub entries: u32,
    pub detail: Detail,
    order: Order,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Detail {
    /// One for each bucket.
    Chains(Vec<Vec<KeyView>>),
    Map(Vec<Cell>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct KeyView {
    pub id: Id,
    pub hash: u32,
    pub name: Bytes,
    pub deadline_ms: Option<i64>,
    pub ttl_set_at_ms: i64,
}

/// What was in the sampled buckets of one stretch of the array.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Cell {
    pub buckets: u32,
    pub permanent: u32,
    pub alive: u32,
    pub dead: u32,
}

impl KeyView {
    pub fn of(db: &Db, id: Id) -> Self {
        let entry = db.entry(id);
        Self {
            id,
            hash: db.main().hash_of(id),
            name: entry.name.clone(),
            deadline_ms: entry.deadline_ms(),
            ttl_set_at_ms: entry.truth.ttl_set_at_ms,
        }
    }
}

impl TableView {
    pub fn of(db: &Db, dict: &Dict, order: Order, now_ms: i64) -> Self {
        let as_chains = dict.array_len(0).max(dict.array_len(1)) <= CHAINS_UP_TO_BUCKETS;
        let view = |array| {
            let buckets = dict.array_len(array);
            let chain = |index| dict.chain(Bucket { array, index }).map(|id| KeyView::of(db, id)).collect();
            let detail = match as_chains {
                true => Detail::Chains((0..buckets).map(chain).collect()),
                false => Detail::Map(density(db, dict, array, order, now_ms)),
            };
            ArrayView { buckets, entries: dict.entries_in(array), detail, order }
        };
        Self {
            arrays: (0..2).filter(|&array| dict.array_len(array) > 0).map(view).collect(),
            rehash_index: dict.rehash_index(),
            entries: dict.len(),
            dead_keys: db.dead_keys(now_ms),
        }
    }
}

impl ArrayView {
    /// How many chains or cells at the start a rehash has emptied. In scan order the emptied buckets lie everywhere.
    pub fn places_before(&self, rehash_index: u32) -> usize {
        let is_scattered = self.order == Order::Scan && matches!(self.detail, Detail::Map(_));
        if is_scattered { 0 } else { self.place_of(rehash_index) }
    }

    /// Which chain or cell shows this bucket.
    pub fn place_of(&self, index: u32) -> usize {
        let index = index & (self.buckets - 1);
        match &self.detail {
            Detail::Chains(_) => index as usize,
            Detail::Map(cells) => {
                self.order.position(index, self.buckets) as usize / (self.buckets as usize / cells.len())
            }
        }
    }
}

impl Order {
    /// Turns a bucket's index into its place in this order, and also back.
    fn position(self, index: u32, buckets: u32) -> u32 {
        match self {
            Self::Index => index,
            Self::Scan => super::place_in_walk(index, buckets),
        }
    }
}

fn density(db: &Db, dict: &Dict, array: usize, order: Order, now_ms: i64) -> Vec<Cell> {
    let buckets = dict.array_len(array);
    let cells = MAP_CELLS.min(buckets);
    let span = buckets / cells;
    let sampled = span.min(BUCKETS_SAMPLED_PER_CELL);
    let index = |nth: u32| order.position(nth * (span / sampled), buckets);
    let sample = |at: u32| {
        let (mut cell, first) = (Cell { buckets: sampled, ..Cell::default() }, at * sampled);
        if first.is_multiple_of(BATCH as u32) {
            db.warm_buckets(dict, (first..cells * sampled).map(index));
        }
        let ids = (first..first + sampled).flat_map(|nth| dict.chain(Bucket { array, index: index(nth) }));
        for entry in ids.map(|id| db.entry(id)) {
            match entry.deadline_ms() {
                None => cell.permanent += 1,
                Some(_) if entry.is_dead(now_ms) => cell.dead += 1,
                Some(_) => cell.alive += 1,
            }
        }
        cell
    };
    (0..cells).map(sample).collect()
}
