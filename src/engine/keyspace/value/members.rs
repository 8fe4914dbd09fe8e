//! Hashes, sets and sorted sets: distinct names, each with a value, a score or nothing.
//!
//! Small ones are one packed allocation in Redis. Past a threshold they become tables, and never turn back.
//! Here every encoding finds names through a `Dict`, but only a table's is Redis's: the others' cost nothing.

use super::Tools;
use super::order::Order;
use crate::engine::Bytes;
use crate::engine::basics::cost::Meter;
use crate::engine::basics::number::parse_integer;
use crate::engine::basics::random::Seed;
use crate::engine::config::Config;
use crate::engine::keyspace::dict::Dict;
use crate::engine::keyspace::storage::{Id, Slab};
use crate::engine::version::Version;
use std::num::NonZeroI64;
use std::ops::{Index, Range};

/// Adding or removing a member, in the meter's steps.
pub(super) const CHANGE_WORK: u64 = 8;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Hash,
    Set,
    SortedSet,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Encoding {
    Intset,
    Listpack,
    /// A hash table, and beside it a skiplist if the set is sorted.
    Table,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Member {
    pub name: Bytes,
    /// A hash field's value.
    pub value: Bytes,
    /// What members are ordered by: a sorted set's score, an intset's number, or else the order of arrival.
    pub score: f64,
    /// A hash field's own.
    pub(super) deadline: Option<NonZeroI64>,
    /// Redis does not know this. Only the figures read it.
    pub ttl_set_at_ms: i64,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Members {
    pub(super) kind: Kind,
    pub(super) encoding: Encoding,
    slab: Slab<Member>,
    pub(super) dict: Dict,
    /// Empty for a hash or a set that is a table.
    order: Order,
    seed: Seed,
    arrivals: u64,
    /// The sum of `member_bytes`.
    pub(super) content_bytes: u64,
    /// Bytes for each number of an intset. It never narrows.
    pub(super) width: u8,
    pub(super) version: Version,
    /// The fields that have a deadline, earliest first.
    pub(super) timed: Order,
    pub(super) timed_len: u32,
    /// The earliest deadline that any field has had since `refile`.
    pub(super) filed_ms: Option<NonZeroI64>,
    /// A listpack with a deadline beside each field, which is the encoding `listpackex`.
    pub(super) has_deadline_column: bool,
}

impl Kind {
    pub fn name(self) -> &'static str {
        ["hash", "set", "zset"][self as usize]
    }

    /// The most members that a listpack takes, and the longest text.
    fn listpack_limits(self, config: &Config) -> (u64, u64) {
        match self {
            Self::Hash => (config.hash_max_listpack_entries, config.hash_max_listpack_value),
            Self::Set => (config.set_max_listpack_entries, config.set_max_listpack_value),
            Self::SortedSet => (config.zset_max_listpack_entries, config.zset_max_listpack_value),
        }
    }

    pub fn fits_listpack(self, count: usize, longest: usize, config: &Config) -> bool {
        let (max_count, max_len) = self.listpack_limits(config);
        count as u64 <= max_count && longest as u64 <= max_len
    }
}

impl Member {
    pub fn new(name: &Bytes, score: f64) -> Self {
        Self { name: name.clone(), value: Bytes::default(), score, deadline: None, ttl_set_at_ms: 0 }
    }

    fn precedes(&self, other: &Self, encoding: Encoding) -> bool {
        match encoding {
            // A packed hash puts timed fields first, by deadline, and each ahead of those that it ties with.
            _ if self.deadline.is_some() || other.deadline.is_some() => {
                let place = |field: &Self| (field.deadline.is_none(), field.deadline, -field.score);
                place(self) < place(other)
            }
            _ if self.score != other.score => self.score < other.score,
            Encoding::Intset => parse_integer(&self.name) < parse_integer(&other.name),
            _ => *self.name < *other.name,
        }
    }
}

impl Index<Id> for Members {
    type Output = Member;

    fn index(&self, id: Id) -> &Member {
        &self.slab[id]
    }
}

impl Members {
    pub fn new(kind: Kind, encoding: Encoding, seed: Seed, version: Version) -> Self {
        Self {
            kind,
            encoding,
            slab: Slab::default(),
            dict: Dict::new(version.buckets()),
            order: Order::default(),
            seed,
            arrivals: 0,
            content_bytes: 0,
            width: 2,
            version,
            timed: Order::default(),
            timed_len: 0,
            filed_ms: None,
            has_deadline_column: false,
        }
    }

    /// The server that it was made on.
    pub fn version(&self) -> Version {
        self.version
    }

    pub fn kind(&self) -> Kind {
        self.kind
    }

    pub fn encoding(&self) -> Encoding {
        self.encoding
    }

    pub fn len(&self) -> usize {
        self.dict.len() as usize
    }

    pub fn is_empty(&self) -> bool {
        self.dict.is_empty()
    }

    /// The hash table, if Redis would have one.
    pub fn table(&self) -> Option<&Dict> {
        (self.encoding == Encoding::Table).then_some(&self.dict)
    }

    fn is_ordered(&self) -> bool {
        self.kind == Kind::SortedSet || self.encoding != Encoding::Table
    }

    pub fn find(&self, name: &[u8]) -> Option<Id> {
        self.dict.peek(self.seed.hash(name) as u32, |id| *self.slab[id].name == *name)
    }

    /// Up to `max` members, in the order in which Redis walks them.
    pub fn first(&self, max: usize) -> Vec<Id> {
        if self.is_ordered() { self.order.slice(0..max) } else { self.dict.ids().take(max).collect() }
    }

    pub fn ids(&self) -> Vec<Id> {
        self.first(self.len())
    }

    /// A sorted set's members by rank.
    pub fn slice(&self, ranks: Range<usize>) -> Vec<Id> {
        self.order.slice(ranks)
    }

    /// How many of a sorted set's members, from the lowest, are `before`.
    pub fn count_while(&self, before: impl Fn(&Member) -> bool) -> usize {
        self.order.rank(|id| before(&self.slab[id]))
    }

    pub fn rank(&self, id: Id) -> usize {
        self.count_while(|other| other.precedes(&self.slab[id], self.encoding))
    }

    /// The rehash step that a search of a table takes first.
    pub fn step(&mut self, meter: &mut Meter) {
        if self.encoding == Encoding::Table {
            self.dict.step_before_search(meter);
        }
    }

    /// Becomes a table at once if a command brings more, or longer, members than the packed form could take.
    pub fn expect(&mut self, count: usize, longest: usize, tools: &mut Tools) {
        let fits = match self.encoding {
            Encoding::Intset => count as u64 <= tools.config.set_max_intset_entries,
            Encoding::Listpack => self.kind.fits_listpack(count, longest, tools.config),
            Encoding::Table => true,
        };
        if fits {
            return;
        }
        if self.kind != Kind::Hash {
            return self.convert(Encoding::Table, count, tools.meter);
        }
        self.convert(Encoding::Table, self.len(), tools.meter);
        if !self.kind.fits_listpack(count, 0, tools.config) {
            self.dict.resize(count as u32);
        }
    }

    pub(super) fn convert(&mut self, encoding: Encoding, capacity: usize, meter: &mut Meter) {
        let (ids, old) = (self.ids(), std::mem::replace(&mut self.dict, Dict::new(self.version.buckets())));
        (self.encoding, self.order, self.content_bytes) = (encoding, Order::default(), 0);
        (self.timed, self.timed_len) = (Order::default(), 0);
        self.has_deadline_column &= encoding == Encoding::Listpack;
        self.dict.resize(capacity as u32);
        for id in ids {
            self.step_before_insert(meter);
            self.admit(id, old.hash_of(id));
            meter.count(CHANGE_WORK);
        }
    }

    fn step_before_insert(&mut self, meter: &mut Meter) {
        let free = &mut Meter::default();
        self.dict.step_before_insert(u64::MAX, if self.encoding == Encoding::Table { meter } else { free });
    }

    /// Adds a member, or changes its value or score. Says whether it is new.
    pub fn put(&mut self, member: Member, tools: &mut Tools) -> bool {
        let longest = member.name.len().max(member.value.len());
        tools.meter.count(CHANGE_WORK + longest as u64 / 16);
        let found = self.find(&member.name);
        if self.kind == Kind::Hash {
            self.expect(0, longest, tools);
        } else if found.is_none() {
            self.make_way_for(&member.name, tools);
        }
        // Unlike the others, a sorted set searches before it tries to insert.
        if found.is_none() || self.kind != Kind::SortedSet {
            self.step_before_insert(tools.meter);
        }
        match found {
            None => {
                let hash = self.seed.hash(&member.name) as u32;
                let id = self.slab.insert(member);
                self.admit(id, hash);
            }
            Some(_) if self.kind == Kind::Set => return false,
            Some(id) => self.update(id, member),
        }
        if self.kind == Kind::Hash || self.encoding == Encoding::Intset {
            self.expect(self.len(), 0, tools);
        }
        found.is_none()
    }

    pub(super) fn update(&mut self, id: Id, member: Member) {
        self.count_out(id);
        let score = match self.kind {
            // A field whose deadline changes takes a new place.
            Kind::Hash if member.deadline != self.slab[id].deadline => self.next_arrival(),
            Kind::Hash => self.slab[id].score,
            _ => member.score,
        };
        let timed = if member.deadline == self.slab[id].deadline { &self.slab[id] } else { &member };
        self.slab[id] = Member { score, ttl_set_at_ms: timed.ttl_set_at_ms, ..member };
        self.count_in(id);
    }

    fn make_way_for(&mut self, name: &[u8], tools: &mut Tools) {
        let count = self.len() + 1;
        if self.encoding != Encoding::Intset {
            return self.expect(count, name.len(), tools);
        }
        if parse_integer(name).is_none() {
            let longest = self.ids().into_iter().fold(name.len(), |len, id| len.max(self.slab[id].name.len()));
            let fits = self.kind.fits_listpack(count, longest, tools.config);
            self.convert(if fits { Encoding::Listpack } else { Encoding::Table }, count, tools.meter);
        }
    }

    fn admit(&mut self, id: Id, hash: u32) {
        self.dict.link(id, hash);
        if self.encoding == Encoding::Intset {
            let number = parse_integer(&self.slab[id].name).unwrap_or(0);
            let width = if i16::try_from(number).is_ok() {
                2
            } else if i32::try_from(number).is_ok() {
                4
            } else {
                8
            };
            (self.slab[id].score, self.width) = (number as f64, self.width.max(width));
        } else if self.kind != Kind::SortedSet {
            self.slab[id].score = self.next_arrival();
        }
        self.count_in(id);
    }

    fn next_arrival(&mut self) -> f64 {
        self.arrivals += 1;
        self.arrivals as f64
    }

    fn count_in(&mut self, id: Id) {
        // A listpack stores a whole score as an integer, and so loses the sign of -0.
        if self.encoding == Encoding::Listpack {
            self.slab[id].score += 0.0;
        }
        self.content_bytes += self.member_bytes(id);
        if self.slab[id].deadline.is_some() {
            self.timed.insert(id, |other| (self.slab[other].deadline, other) < (self.slab[id].deadline, id));
            self.timed_len += 1;
            self.filed_ms = self.filed_ms.into_iter().chain(self.slab[id].deadline).min();
        }
        if self.is_ordered() {
            self.order.insert(id, |other| self.slab[other].precedes(&self.slab[id], self.encoding));
        }
    }

    fn count_out(&mut self, id: Id) {
        self.content_bytes -= self.member_bytes(id);
        if self.slab[id].deadline.is_some() {
            self.timed.remove(|other| (self.slab[other].deadline, other) < (self.slab[id].deadline, id));
            self.timed_len -= 1;
        }
        if self.is_ordered() {
            self.order.remove(|other| self.slab[other].precedes(&self.slab[id], self.encoding));
        }
    }

    /// Removes these members, then starts to shrink a table that they leave mostly empty.
    pub fn remove(&mut self, ids: &[Id], meter: &mut Meter) {
        for &id in ids {
            self.step(meter);
            self.count_out(id);
            self.dict.unlink(id);
            self.slab.remove(id);
            meter.count(CHANGE_WORK);
        }
        if !ids.is_empty() && self.dict.should_shrink() {
            self.dict.resize(self.dict.len());
        }
    }

    /// A copy's table is sized for its members from the start.
    pub(super) fn duplicate(&self) -> Self {
        let mut copy = self.clone();
        if self.encoding == Encoding::Table
            && self.dict.slots() != self.dict.len().div_ceil(self.dict.kind().capacity()).next_power_of_two()
        {
            copy.convert(Encoding::Table, self.len(), &mut Meter::default());
        }
        copy
    }

    /// Places in the slab, vacant ones included.
    pub(super) fn capacity(&self) -> u64 {
        self.slab.capacity() as u64
    }
}
