//! The policies that Redis cannot afford. Each ranks every key it holds, and gives up the lowest.

/// A key's number, a read's position and a count of reads each fit this many bits.
pub const FIELD_BITS: u32 = 20;
const FIELD_MAX: u64 = (1 << FIELD_BITS) - 1;
const ABSENT: u64 = u64::MAX;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Exact {
    Lru,
    /// Counts a key's reads since it last came in, without decay. Of equals, the idlest goes.
    Lfu,
    /// Gives up the key that is needed furthest ahead, which may be the one just read. No policy can do better.
    Belady,
}

pub struct ExactCache {
    policy: Exact,
    room: u64,
    /// A tournament: the second half has each key's rank above its number, and every other node its lower child.
    tree: Vec<u64>,
}

impl ExactCache {
    pub fn new(policy: Exact, capacity: u64, keys: usize) -> Self {
        Self { policy, room: capacity, tree: vec![ABSENT; 2 * keys] }
    }

    /// Returns whether it was a hit. `next` is the position of this key's next read, or any after the last.
    pub fn read(&mut self, key: usize, position: usize, next: usize) -> bool {
        let before = self.tree[self.tree.len() / 2 + key];
        let is_hit = before != ABSENT;
        let rank = match self.policy {
            Exact::Lru => position as u64,
            Exact::Lfu => (if is_hit { (before >> (2 * FIELD_BITS)) + 1 } else { 0 }) << FIELD_BITS | position as u64,
            Exact::Belady => FIELD_MAX - next as u64,
        };
        self.set(key, rank << FIELD_BITS | key as u64);
        if !is_hit && self.room > 0 {
            self.room -= 1;
        } else if !is_hit {
            self.set((self.tree[1] & FIELD_MAX) as usize, ABSENT);
        }
        is_hit
    }

    fn set(&mut self, key: usize, entry: u64) {
        let mut node = self.tree.len() / 2 + key;
        self.tree[node] = entry;
        while node > 1 {
            node /= 2;
            self.tree[node] = self.tree[2 * node].min(self.tree[2 * node + 1]);
        }
    }
}
