//! What a hash, a set or a sorted set weighs, and what it costs to free.

use super::fields::DEADLINE_COLUMN_HEADER_BYTES;
use super::{Encoding, Kind, Members, listpack};
use crate::engine::basics::number::shortest;
use crate::engine::keyspace::allocation::{DICT_ENTRY_BYTES, OBJECT_HEADER_BYTES, size_class, string_bytes};
use crate::engine::keyspace::storage::Id;
use crate::engine::version::Buckets;

const INTSET_HEADER_BYTES: u64 = 8;
const DICT_HEADER_BYTES: u64 = 56;
const SLOTS_HEADER_BYTES: u64 = 80;
/// Where Valkey keeps the list of a hash's timed fields.
const DEADLINE_LIST_POINTER_BYTES: u64 = 8;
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
            Encoding::Listpack if self.has_deadline_column => "listpackex",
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
                        Kind::Hash if self.has_deadline_column => {
                            listpack::element_bytes(&member.value) + member.packed_deadline_bytes()
                        }
                        Kind::Hash => listpack::element_bytes(&member.value),
                        Kind::Set => 0,
                        Kind::SortedSet => listpack::element_bytes(&shortest(member.score)),
                    }
            }
            Encoding::Table if self.kind == Kind::Hash && self.version.has_field_deadlines() => {
                member.field_bytes(self.version, false)
            }
            Encoding::Table => {
                string_bytes(member.name.len())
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

    /// Everything but the members of a table and their entries.
    fn frame_bytes(&self, round: fn(u64) -> u64) -> u64 {
        OBJECT_HEADER_BYTES
            + match self.encoding {
                Encoding::Intset => round(INTSET_HEADER_BYTES + u64::from(self.width) * self.len() as u64),
                Encoding::Listpack => {
                    DEADLINE_COLUMN_HEADER_BYTES * u64::from(self.has_deadline_column)
                        + round(listpack::EMPTY_BYTES + self.content_bytes)
                }
                Encoding::Table => {
                    let has_slots = self.dict.kind() == Buckets::Slots;
                    let own = match self.kind {
                        Kind::SortedSet => SKIPLIST_HEADER_BYTES,
                        Kind::Hash if has_slots => DEADLINE_LIST_POINTER_BYTES + self.deadline_list_bytes(),
                        _ => 0,
                    };
                    own + self.dict.bucket_bytes() + if has_slots { SLOTS_HEADER_BYTES } else { DICT_HEADER_BYTES }
                }
            }
    }

    pub(super) fn allocated_bytes(&self) -> u64 {
        let members = match self.table() {
            None => 0,
            Some(dict) if self.kind == Kind::Set && dict.kind() == Buckets::Chains => {
                // The expected share of members that are not last in their chain, 1 - (1 - e^-load) / load, as a series.
                let len = self.len() as f64;
                let load = (len / f64::from(dict.newest_array_len().max(1))).min(1.0);
                let chained = len * load / 2.0 * (1.0 - load / 3.0 * (1.0 - load / 4.0));
                self.content_bytes + chained as u64 * SET_ENTRY_BYTES
            }
            Some(dict) => self.content_bytes + dict.entry_bytes(),
        };
        self.frame_bytes(size_class) + members
    }

    /// Redis charges each member of a table a whole entry, whatever it really has.
    pub(super) fn reported_bytes(&self, samples: u64) -> u64 {
        let frame = self.frame_bytes(if self.version.reports_unrounded() { |bytes| bytes } else { size_class });
        let Some(dict) = self.table() else { return frame };
        let (entry_bytes, children_bytes) =
            if dict.kind() == Buckets::Slots { (0, dict.entry_bytes()) } else { (DICT_ENTRY_BYTES, 0) };
        let reported = |id| match self.kind {
            Kind::Hash if self.version.reports_unrounded() => self[id].field_bytes(self.version, true),
            _ => self.member_bytes(id),
        };
        let sample = self.first(samples.min(self.len() as u64) as usize);
        let sampled = sample.iter().map(|&id| entry_bytes + reported(id)).sum();
        match sample.len() == self.len() {
            true => frame + children_bytes + sampled,
            false => extrapolate(frame + children_bytes, sampled, sample.len(), self.len()),
        }
    }

    /// With a table's entries.
    fn weight(&self) -> u64 {
        self.content_bytes + self.table().map_or(0, |dict| u64::from(dict.len()) * DICT_ENTRY_BYTES)
    }

    pub fn real_bytes(&self) -> u64 {
        REAL_HEADER_BYTES + self.capacity() * REAL_MEMBER_BYTES + self.weight()
    }

    /// The meter's steps for visiting every member once and hashing its name.
    pub fn walk_work(&self) -> u64 {
        self.len() as u64 + u64::from(self.dict.slots()) / 8 + self.weight() / 64
    }

    pub(super) fn free_effort(&self) -> u64 {
        self.table().map_or(1, |dict| dict.len().into())
    }

    pub(super) fn free_ns(&self) -> u64 {
        self.table().map_or(0, |dict| u64::from(dict.len()) * FREE_ELEMENT_NS[self.kind as usize])
    }
}
