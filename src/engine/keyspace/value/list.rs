//! Lists: one listpack while that is enough, then a quicklist, which is a chain of listpacks.

use super::listpack;
use super::sizes::extrapolate;
use crate::engine::Bytes;
use crate::engine::config::Config;
use crate::engine::keyspace::allocation::{OBJECT_HEADER_BYTES, size_class};
use crate::engine::version::Version;
use std::collections::VecDeque;
use std::ops::Range;
use std::rc::Rc;

const QUICKLIST_BYTES: u64 = 40;
const NODE_BYTES: u64 = 40;
/// A node that is limited by count still stops at this size.
const COUNTED_NODE_MAX_BYTES: u64 = 8192;
/// What Redis guesses that an element adds besides its text, and that merging two nodes saves.
const GUESSED_ELEMENT_BYTES: u64 = 8;
const GUESSED_MERGE_SAVING_BYTES: u64 = 11;
/// `tests/measured/costs.json` has 328 µs for a million elements, which fill 1223 nodes.
const FREE_NODE_NS: u64 = 328_000 / 1223;
const REAL_NODE_BYTES: u64 = 128;
const REAL_ELEMENT_BYTES: u64 = 32;

#[derive(Clone, Copy, PartialEq)]
pub enum End {
    Left,
    Right,
}

#[derive(Clone, Debug, PartialEq)]
struct Node {
    elements: Rc<Vec<Bytes>>,
    /// The listpack's exact size.
    bytes: u64,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct List {
    /// None is empty.
    nodes: VecDeque<Node>,
    /// A quicklist keeps the `list-max-listpack-size` under which it was made. A plain listpack has none.
    fill: Option<i64>,
    len: usize,
    /// The sum of the listpacks' allocations.
    packed_bytes: u64,
}

/// Whether a node of this size and count is within `list-max-listpack-size`.
fn fits(fill: i64, bytes: u64, count: usize) -> bool {
    if fill < 0 {
        bytes <= 2048 << (-fill).min(5)
    } else {
        bytes <= COUNTED_NODE_MAX_BYTES && count as i64 <= fill.max(1)
    }
}

fn packed_size(elements: &[Bytes]) -> u64 {
    elements.iter().map(|element| listpack::element_bytes(element)).sum()
}

impl List {
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &Bytes> {
        self.nodes.iter().flat_map(|node| node.elements.iter())
    }

    /// The node that holds an element and its place there, found from the nearer end.
    fn locate(&self, index: usize) -> (usize, usize) {
        let (mut node, mut start) = if index < self.len / 2 { (0, 0) } else { (self.nodes.len(), self.len) };
        while start > index {
            node -= 1;
            start -= self.count(node);
        }
        while index - start >= self.count(node) {
            start += self.count(node);
            node += 1;
        }
        (node, index - start)
    }

    fn count(&self, node: usize) -> usize {
        self.nodes[node].elements.len()
    }

    pub fn slice(&self, range: Range<usize>) -> Vec<Bytes> {
        let mut elements = Vec::new();
        let (mut node, mut place) = if range.is_empty() { (0, 0) } else { self.locate(range.start) };
        while elements.len() < range.len() {
            let rest = &self.nodes[node].elements[place..];
            elements.extend_from_slice(&rest[..rest.len().min(range.len() - elements.len())]);
            (node, place) = (node + 1, 0);
        }
        elements
    }

    /// Replaces some of a node's elements. A node that this empties is gone.
    fn splice(&mut self, index: usize, places: Range<usize>, new: &[Bytes]) {
        let node = &mut self.nodes[index];
        self.packed_bytes -= size_class(node.bytes);
        self.len = self.len + new.len() - places.len();
        node.bytes = node.bytes + packed_size(new) - packed_size(&node.elements[places.clone()]);
        let elements = Rc::make_mut(&mut node.elements);
        elements.splice(places, new.iter().cloned());
        if elements.is_empty() {
            self.nodes.remove(index);
        } else {
            self.packed_bytes += size_class(node.bytes);
        }
    }

    fn add_node(&mut self, index: usize, elements: &[Bytes]) {
        self.nodes.insert(index, Node { elements: Rc::default(), bytes: listpack::EMPTY_BYTES });
        self.packed_bytes += size_class(listpack::EMPTY_BYTES);
        self.splice(index, 0..0, elements);
    }

    fn has_room(&self, node: usize, element: &Bytes) -> bool {
        self.nodes.get(node).is_some_and(|node| {
            let bytes = node.bytes + element.len() as u64 + GUESSED_ELEMENT_BYTES;
            self.fill.is_none_or(|fill| fits(fill, bytes, node.elements.len() + 1))
        })
    }

    /// Becomes a quicklist if these elements might not fit the one listpack. Call it before adding them.
    pub fn expect(&mut self, elements: &[Bytes], config: &Config) {
        let bytes = self.nodes.front().map_or(listpack::EMPTY_BYTES, |node| node.bytes)
            + elements.iter().map(|element| element.len() as u64).sum::<u64>();
        if !fits(config.list_max_listpack_size, bytes, self.len + elements.len()) {
            self.fill.get_or_insert(config.list_max_listpack_size);
        }
    }

    /// Turns back into a listpack at half the limit, so that a list at the limit does not convert on every command.
    pub fn settle(&mut self, config: &Config) {
        let fill = config.list_max_listpack_size;
        if self.nodes.len() == 1 && fits(fill, if fill < 0 { self.nodes[0].bytes * 2 } else { 0 }, self.len * 2) {
            self.fill = None;
        }
    }

    pub fn push(&mut self, end: End, element: &Bytes) {
        let (new, nodes) = (std::slice::from_ref(element), self.nodes.len());
        let node = if end == End::Left { 0 } else { nodes.saturating_sub(1) };
        if self.has_room(node, element) {
            let place = if end == End::Left { 0 } else { self.count(node) };
            self.splice(node, place..place, new);
        } else {
            self.add_node(if end == End::Left { 0 } else { nodes }, new);
        }
    }

    pub fn set(&mut self, index: usize, element: &Bytes) {
        let (node, place) = self.locate(index);
        self.splice(node, place..place + 1, std::slice::from_ref(element));
    }

    /// Inserts on one side of the element at `index`. A full node spills into its neighbour, or splits.
    pub fn insert(&mut self, index: usize, side: End, element: &Bytes) {
        let (new, after) = (std::slice::from_ref(element), side == End::Right);
        let (node, place) = self.locate(index);
        let (place, count) = (place + usize::from(after), self.count(node));
        if self.has_room(node, element) {
            self.splice(node, place..place, new);
        } else if place == count && self.has_room(node + 1, element) {
            self.splice(node + 1, 0..0, new);
        } else if place == 0 && node > 0 && self.has_room(node - 1, element) {
            let end = self.count(node - 1);
            self.splice(node - 1, end..end, new);
        } else if place == 0 || place == count {
            self.add_node(node + usize::from(after), new);
        } else {
            let moving = if after { place..count } else { 0..place };
            let mut moved = self.nodes[node].elements[moving.clone()].to_vec();
            moved.insert(if after { 0 } else { place }, element.clone());
            self.splice(node, moving, &[]);
            self.add_node(node + usize::from(after), &moved);
            self.merge_around(node + usize::from(!after));
        }
    }

    fn merge_around(&mut self, mut centre: usize) {
        centre -= usize::from(centre >= 2 && self.merge_with_next(centre - 2));
        self.merge_with_next(centre + 1);
        centre -= usize::from(centre >= 1 && self.merge_with_next(centre - 1));
        self.merge_with_next(centre);
    }

    fn merge_with_next(&mut self, index: usize) -> bool {
        let (Some(next), Some(fill)) = (self.nodes.get(index + 1).cloned(), self.fill) else { return false };
        let (count, more) = (self.count(index), next.elements.len());
        let merges = fits(fill, self.nodes[index].bytes + next.bytes - GUESSED_MERGE_SAVING_BYTES, count + more);
        if merges {
            self.splice(index, count..count, &next.elements);
            self.splice(index + 1, 0..more, &[]);
        }
        merges
    }

    /// Removes up to `count` elements from one end.
    pub fn trim(&mut self, end: End, mut count: usize) {
        while count > 0 && self.len > 0 {
            let node = if end == End::Left { 0 } else { self.nodes.len() - 1 };
            let (held, taken) = (self.count(node), self.count(node).min(count));
            self.splice(node, if end == End::Left { 0..taken } else { held - taken..held }, &[]);
            count -= taken;
        }
    }

    /// Removes the occurrences of `element` whose number, counted from the left, is in `which`.
    pub fn remove(&mut self, element: &Bytes, which: Range<usize>) {
        let mut seen = 0;
        (self.len, self.packed_bytes) = (0, 0);
        for node in std::mem::take(&mut self.nodes) {
            let mut kept = Rc::unwrap_or_clone(node.elements);
            kept.retain(|other| {
                seen += usize::from(other == element);
                other != element || !which.contains(&(seen - 1))
            });
            self.add_node(self.nodes.len(), &kept);
        }
    }

    pub(super) fn encoding(&self) -> &'static str {
        if self.fill.is_some() { "quicklist" } else { "listpack" }
    }

    pub(super) fn allocated_bytes(&self) -> u64 {
        let chain = self.fill.map_or(0, |_| QUICKLIST_BYTES + NODE_BYTES * self.nodes.len() as u64);
        OBJECT_HEADER_BYTES + chain + self.packed_bytes
    }

    pub(super) fn reported_bytes(&self, samples: u64, version: Version) -> u64 {
        if version.reports_unrounded() {
            // Such a server keeps a running total, in one more field.
            let chain = self.fill.map_or(0, |_| QUICKLIST_BYTES + 8 + NODE_BYTES * self.nodes.len() as u64);
            // And it stores an element that is too big for a node as it is, without a listpack around it.
            let bytes = |node: &Node| match (&node.elements[..], self.fill) {
                ([lone], Some(fill)) if !fits(fill, lone.len() as u64, 1) => lone.len() as u64,
                _ => node.bytes,
            };
            return OBJECT_HEADER_BYTES + chain + self.nodes.iter().map(bytes).sum::<u64>();
        }
        if self.fill.is_none() {
            return self.allocated_bytes();
        }
        let sampled = samples.min(self.nodes.len() as u64) as usize;
        let bytes = self.nodes.iter().take(sampled).map(|node| NODE_BYTES + size_class(node.bytes)).sum();
        extrapolate(OBJECT_HEADER_BYTES + QUICKLIST_BYTES, bytes, sampled, self.nodes.len())
    }

    pub fn real_bytes(&self) -> u64 {
        REAL_NODE_BYTES * self.nodes.len() as u64 + REAL_ELEMENT_BYTES * self.len as u64 + self.packed_bytes
    }

    pub fn free_effort(&self) -> u64 {
        self.nodes.len() as u64
    }

    pub(super) fn free_ns(&self) -> u64 {
        self.fill.map_or(0, |_| self.free_effort() * FREE_NODE_NS)
    }
}
