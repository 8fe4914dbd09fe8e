//! What a hash, a set or a sorted set weighs, and what it costs to free.

use super::{Encoding, Kind, Members, listpack};
use crate::engine::basics::number::shortest;
use crate::engine::keyspace::allocation::{DICT_ENTRY_BYTES, OBJECT_HEADER_BYTES, size_class, string_bytes};
use crate::engine::keyspace::storage::Id;

const INTSET_HEADER_BYTES: u64 = 8;
const DICT_HEADER_BYTES: u64 = 56;
/// The pair of pointers, the skiplist's own fields, and its head node with all 32 levels.
const SKIPLIST_HEADER_BYTES: u64 = 16 + 32 + 640;
const SKIPLIST_NODE_BYTES: u64 = 24;
const SKIPLIST_LEVEL_BYTES: u64 = 16;
/// A set's entry has no value, and the last of a chain needs no entry at all.
const SET_ENTRY_BYTES: u64 = 16;
/// For each element of a hash, a set and a sorted set: the million-element rows of `tests/measured/costs.json`.
const FREE_ELEMENT_NS: [u64; 3] = [560, 265, 225];
const REAL_HEADER_BYTES: u64 = 512;
const REAL_MEMBER_BYTES: u64 = 80;

/// MEMORY USAGE's estimate for `count` items, from the size of the first `sampled`. The sum is a float too.
pub(super) fn extrapolate(fixed_bytes: u64, bytes: u64, sampled: usize, count: usize) -> u64 {
    (fixed_bytes as f64 + bytes as f64 / sampled.max(1) as f64 * count as f64) as u64
}

impl Members {
    pub(super) fn encoding_name(&self) -> &'static str {
        match self.encoding {
            Encoding::Intset => "intset",
            Encoding::Listpack => "listpack",
            Encoding::Table if self.kind == Kind::SortedSet => "skiplist",
            Encoding::Table => "hashtable",
        }
    }

    pub(super) fn member_bytes(&self, id: Id) -> u64 {
        let member = &self[id];
        match self.encoding {
            Encoding::Intset => 0,
            Encoding::Listpack => {
                listpack::element_bytes(&member.name)
                    + match self.kind {
                        Kind::Hash => listpack::element_bytes(&member.value),
                        Kind::Set => 0,
                        Kind::SortedSet => listpack::element_bytes(&shortest(member.score)),
                    }
            }
            Encoding::Table => {
                DICT_ENTRY_BYTES
                    + string_bytes(member.name.len())
                    + match self.kind {
                        Kind::Hash => string_bytes(member.value.len()),
                        Kind::Set => 0,
                        Kind::SortedSet => {
                            // Each further level has one chance in four. The hash's top bits serve as the dice.
                            let levels = 1 + u64::from(self.dict.hash_of(id).leading_zeros() / 2);
                            size_class(SKIPLIST_NODE_BYTES + SKIPLIST_LEVEL_BYTES * levels)
                        }
                    }
            }
        }
    }

    fn bytes_with(&self, content_bytes: u64) -> u64 {
        OBJECT_HEADER_BYTES
            + match self.encoding {
                Encoding::Intset => size_class(INTSET_HEADER_BYTES + u64::from(self.width) * self.len() as u64),
                Encoding::Listpack => size_class(listpack::EMPTY_BYTES + content_bytes),
                Encoding::Table => {
                    let skiplist = if self.kind == Kind::SortedSet { SKIPLIST_HEADER_BYTES } else { 0 };
                    DICT_HEADER_BYTES + self.dict.bucket_bytes() + skiplist + content_bytes
                }
            }
    }

    pub(super) fn allocated_bytes(&self) -> u64 {
        if self.kind != Kind::Set || self.encoding != Encoding::Table {
            return self.bytes_with(self.content_bytes);
        }
        // The expected share of members that are not last in their chain, 1 - (1 - e^-load) / load, as a series.
        let len = self.len() as u64;
        let load = (len as f64 / f64::from(self.dict.newest_array_len().max(1))).min(1.0);
        let chained = len as f64 * load / 2.0 * (1.0 - load / 3.0 * (1.0 - load / 4.0));
        self.bytes_with(self.content_bytes - len * DICT_ENTRY_BYTES + chained as u64 * SET_ENTRY_BYTES)
    }

    pub(super) fn reported_bytes(&self, samples: u64) -> u64 {
        if self.encoding != Encoding::Table || samples >= self.len() as u64 {
            return self.bytes_with(self.content_bytes);
        }
        let sampled = self.first(samples as usize).into_iter().map(|id| self.member_bytes(id)).sum();
        extrapolate(self.bytes_with(0), sampled, samples as usize, self.len())
    }

    pub fn real_bytes(&self) -> u64 {
        REAL_HEADER_BYTES + self.capacity() * REAL_MEMBER_BYTES + self.content_bytes
    }

    /// The meter's steps for visiting every member once and hashing its name.
    pub fn walk_work(&self) -> u64 {
        self.len() as u64 + u64::from(self.dict.slots()) / 8 + self.content_bytes / 64
    }

    pub(super) fn free_effort(&self) -> u64 {
        self.table().map_or(1, |dict| dict.len().into())
    }

    pub(super) fn free_ns(&self) -> u64 {
        self.table().map_or(0, |dict| u64::from(dict.len()) * FREE_ELEMENT_NS[self.kind as usize])
    }
}
