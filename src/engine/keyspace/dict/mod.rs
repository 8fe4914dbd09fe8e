//! Redis's hash table: an array of chains that is resized a little at a time.
//!
//! Moving a million entries at once would stall every client. So a resize only allocates the new array, and each
//! later operation moves one more bucket across. Until the old array is empty, both are in use.
//!
//! A `Dict` holds ids, not keys. That lets the main and the expires dict point at the same entry, as in Redis.
//!
//! Valkey's table differs only inside a bucket, so its entries are kept in the same chains: see `slots.rs`.
//!
//! It may touch `storage`, `allocation`, `version` and `basics`.

mod sample;
mod scan;
mod sizing;
pub mod slots;

use crate::engine::basics::cost::{Meter, REHASH_ENTRY_NS};
use crate::engine::keyspace::storage::{Id, Paged};
use crate::engine::version::Buckets;
use sizing::SMALLEST_ARRAY;

/// In place of an id, where a chain ends.
pub(in crate::engine) const END: Id = Id::MAX;
const EMPTY_BUCKETS_PER_STEP: u32 = 10;
/// While a child lives, every entry moved is a page copied. So a dict waits until it is this far from the right size.
const FORCE_RESIZE_RATIO: u32 = 5;

/// One bucket: which array (0 is the old or only one, 1 the new one), and where in it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bucket {
    pub array: usize,
    pub index: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(in crate::engine) struct Link {
    pub next: Id,
    pub hash: u32,
}

/// Where an entry is, and which is before it in the chain.
struct Place {
    bucket: Bucket,
    previous: Id,
    id: Id,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Dict {
    kind: Buckets,
    /// What the entries allocate beyond the arrays.
    entry_bytes: u64,
    heads: [Paged<Id>; 2],
    entries: [u32; 2],
    links: Paged<Link>,
    /// During a rehash, the old buckets below this one are empty.
    rehash_index: u32,
    /// Set while a scan step is handing out entries, which must not move under it.
    pub(in crate::engine) rehash_paused: bool,
}

struct Chain<'a> {
    links: &'a Paged<Link>,
    next: Id,
}

impl Iterator for Chain<'_> {
    type Item = Id;

    fn next(&mut self) -> Option<Id> {
        let id = self.next;
        if id == END {
            return None;
        }
        self.next = self.links[id as usize].next;
        Some(id)
    }
}

impl Dict {
    pub fn new(kind: Buckets) -> Self {
        Self { kind, ..Self::default() }
    }

    pub fn kind(&self) -> Buckets {
        self.kind
    }

    pub fn len(&self) -> u32 {
        self.entries[0] + self.entries[1]
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn array_len(&self, array: usize) -> u32 {
        self.heads[array].len() as u32
    }

    pub fn entries_in(&self, array: usize) -> u32 {
        self.entries[array]
    }

    /// Buckets in both arrays.
    pub fn slots(&self) -> u32 {
        self.array_len(0) + self.array_len(1)
    }

    pub fn bucket_bytes(&self) -> u64 {
        u64::from(self.slots()) * self.kind.bucket_bytes()
    }

    pub fn entry_bytes(&self) -> u64 {
        self.entry_bytes
    }

    pub fn is_rehashing(&self) -> bool {
        !self.heads[1].is_empty()
    }

    pub fn rehash_index(&self) -> Option<u32> {
        self.is_rehashing().then_some(self.rehash_index)
    }

    /// The first id in each bucket of an array.
    pub(in crate::engine) fn heads(&self, array: usize) -> &Paged<Id> {
        &self.heads[array]
    }

    /// By id.
    pub(in crate::engine) fn links(&self) -> &Paged<Link> {
        &self.links
    }

    pub fn hash_of(&self, id: Id) -> u32 {
        self.links[id as usize].hash
    }

    /// A bucket's entries, newest first.
    pub fn chain(&self, bucket: Bucket) -> impl Iterator<Item = Id> {
        Chain { links: &self.links, next: self.heads[bucket.array][bucket.index as usize] }
    }

    /// Every entry in bucket order, old array first.
    pub fn ids(&self) -> impl Iterator<Item = Id> {
        (0..2).flat_map(move |array| {
            (0..self.array_len(array)).flat_map(move |index| self.chain(Bucket { array, index }))
        })
    }

    /// Searches without taking a rehash step, so it changes nothing.
    #[inline(always)]
    pub fn peek(&self, hash: u32, is_match: impl Fn(Id) -> bool) -> Option<Id> {
        self.locate(hash, is_match).map(|place| place.id)
    }

    pub fn bucket_of(&self, id: Id) -> Option<Bucket> {
        self.place_of(id).map(|place| place.bucket)
    }

    /// Where a search for this hash ends, and a new entry would go.
    pub fn bucket_for(&self, hash: u32) -> Option<Bucket> {
        (self.slots() > 0).then(|| self.bucket(usize::from(self.is_rehashing()), hash))
    }

    fn place_of(&self, id: Id) -> Option<Place> {
        self.locate(self.hash_of(id), |other| other == id)
    }

    #[inline(always)]
    fn locate(&self, hash: u32, is_match: impl Fn(Id) -> bool) -> Option<Place> {
        for array in 0..2 {
            if self.entries[array] == 0 {
                continue;
            }
            let bucket = self.bucket(array, hash);
            let (mut previous, mut id) = (END, self.heads[array][bucket.index as usize]);
            while id != END {
                let link = self.links[id as usize];
                if link.hash == hash && is_match(id) {
                    return Some(Place { bucket, previous, id });
                }
                (previous, id) = (id, link.next);
            }
        }
        None
    }

    fn bucket(&self, array: usize, hash: u32) -> Bucket {
        Bucket { array, index: hash & (self.array_len(array) - 1) }
    }

    /// The rehash step that precedes any search or removal.
    pub fn step_before_search(&mut self, meter: &mut Meter) {
        if self.is_rehashing() && !self.is_empty() {
            self.rehash(1, meter);
            // The new array cannot grow until the rehash is over, so after a deep shrink its chains can be very long.
            meter.count((self.entries[1] / (self.array_len(1).max(1) * self.kind.capacity())).into());
        }
    }

    /// What precedes any attempt to insert: a rehash step, then growth if the dict is full.
    /// `spare_bytes` is the room left under `maxmemory`.
    pub fn step_before_insert(&mut self, spare_bytes: u64, meter: &mut Meter) {
        if self.is_rehashing() {
            self.rehash(1, meter);
        }
        let (entries, buckets) = (self.len(), self.array_len(0));
        let room = buckets * self.kind.capacity();
        if self.is_rehashing() || entries < room {
            return;
        }
        if meter.has_child && buckets > 0 && entries / room <= FORCE_RESIZE_RATIO {
            return;
        }
        let fits = u64::from(self.kind.buckets_for(entries + 1)) * self.kind.bucket_bytes() <= spare_bytes;
        if buckets == 0 || fits || self.kind.must_grow(entries, buckets) {
            self.resize(entries + 1);
        }
    }

    /// Adds an entry that is not in the dict. Call `step_before_insert` first.
    pub fn link(&mut self, id: Id, hash: u32) {
        self.links.grow_to(id as usize + 1);
        let bucket = self.bucket(usize::from(self.is_rehashing()), hash);
        self.entry_bytes += self.kind.bytes_to_add(|| self.chain_len(bucket));
        let next = std::mem::replace(&mut self.heads[bucket.array][bucket.index as usize], id);
        self.links[id as usize] = Link { next, hash };
        self.entries[bucket.array] += 1;
    }

    pub fn chain_len(&self, bucket: Bucket) -> u32 {
        self.chain(bucket).count() as u32
    }

    /// Removes an entry that is in the dict, which the newer servers then shrink if it is too empty.
    #[inline(always)]
    pub fn delete(&mut self, id: Id, meter: &Meter) {
        self.unlink(id);
        if self.kind.shrinks_on_delete() && !self.rehash_paused && !meter.has_child && self.should_shrink() {
            self.resize(self.len());
        }
    }

    /// Removes an entry that is in the dict.
    pub fn unlink(&mut self, id: Id) {
        let Some(Place { bucket, previous, .. }) = self.place_of(id) else { return };
        let next = self.links[id as usize].next;
        match previous {
            END => self.heads[bucket.array][bucket.index as usize] = next,
            _ => self.links[previous as usize].next = next,
        }
        self.entries[bucket.array] -= 1;
        self.entry_bytes -= self.kind.bytes_to_add(|| self.chain_len(bucket));
    }

    /// Whether less than `percent` of the slots would be filled, in a dict that has grown at all.
    pub fn is_sparser_than(&self, percent: u64) -> bool {
        self.slots() > SMALLEST_ARRAY && u64::from(self.len()) * 100 < percent * u64::from(self.slots())
    }

    /// The array that remains once any rehash is over.
    pub fn newest_array_len(&self) -> u32 {
        self.array_len(usize::from(self.is_rehashing()))
    }

    pub fn would_shrink_at(&self, entries: u64) -> bool {
        self.kind.is_too_empty(entries, self.newest_array_len())
    }

    pub fn should_shrink(&self) -> bool {
        !self.is_rehashing() && self.would_shrink_at(self.len().into())
    }

    /// Starts moving to the smallest array that holds `entries`, unless a rehash is under way or that is too few.
    pub fn resize(&mut self, entries: u32) {
        let buckets = self.kind.buckets_for(entries);
        if self.is_rehashing() || entries < self.len() || buckets == self.array_len(0) {
            return;
        }
        self.heads[usize::from(self.array_len(0) > 0)] = Paged::filled(END, buckets as usize);
        self.rehash_index = 0;
    }

    /// Moves up to `buckets` non-empty buckets to the new array, giving up after a long run of empty ones.
    pub fn rehash(&mut self, buckets: u32, meter: &mut Meter) {
        if !self.is_rehashing() || self.rehash_paused {
            return;
        }
        let (old, new) = (self.array_len(0), self.array_len(1));
        if meter.has_child && old.max(new) / old.min(new) < FORCE_RESIZE_RATIO {
            return;
        }
        let (mut buckets_left, mut empties_left) = (buckets, buckets * EMPTY_BUCKETS_PER_STEP);
        while buckets_left > 0 && empties_left > 0 && self.entries[0] > 0 {
            if self.heads[0][self.rehash_index as usize] == END {
                empties_left -= 1;
                meter.count(1);
            } else {
                buckets_left -= 1;
                self.move_next_bucket(meter);
            }
            self.rehash_index += 1;
        }
        if self.entries[0] == 0 {
            self.heads[0] = std::mem::take(&mut self.heads[1]);
            self.entries = [self.entries[1], 0];
        }
    }

    pub fn finish_rehash(&mut self, meter: &mut Meter) {
        let has_child = std::mem::take(&mut meter.has_child);
        self.rehash(self.array_len(0), meter);
        meter.has_child = has_child;
    }

    fn move_next_bucket(&mut self, meter: &mut Meter) {
        let mut id = std::mem::replace(&mut self.heads[0][self.rehash_index as usize], END);
        let mut moved = 0;
        while id != END {
            let Link { next, hash } = self.links[id as usize];
            self.entries[0] -= 1;
            self.entry_bytes -= self.kind.bytes_to_add(|| moved);
            moved += 1;
            self.link(id, hash);
            meter.charge(REHASH_ENTRY_NS);
            id = next;
        }
    }
}
