//! The policies that Redis cannot afford. Each ranks every key it holds, and gives up the lowest.

use std::collections::BTreeSet;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Exact {
    Lru,
    /// Counts a key's uses since it last came in, without decay. Of equals, the idlest goes.
    Lfu,
    /// Gives up the key that is needed furthest ahead, which may be the one just used. If keys are of one size, no
    /// policy can do better.
    Belady,
}

type Rank = (usize, usize);

pub struct ExactCache {
    policy: Exact,
    room: u64,
    used: u64,
    /// Each key's rank and bytes, if it is held.
    held: Vec<Option<(Rank, u64)>>,
    order: BTreeSet<(Rank, usize)>,
    pub most_keys: u64,
}

impl ExactCache {
    pub fn new(policy: Exact, room_bytes: u64, keys: usize) -> Self {
        Self { policy, room: room_bytes, used: 0, held: vec![None; keys], order: BTreeSet::new(), most_keys: 0 }
    }

    /// Reads or writes a key, and returns whether it was held. `next` is the position of its next read.
    pub fn touch(&mut self, key: usize, bytes: u64, position: usize, next: usize) -> bool {
        let before = self.remove(key);
        let rank = match self.policy {
            Exact::Lru => (0, position),
            Exact::Lfu => (before.map_or(0, |(uses, _)| uses + 1), position),
            Exact::Belady => (0, usize::MAX - next),
        };
        self.held[key] = Some((rank, bytes));
        self.order.insert((rank, key));
        self.used += bytes;
        while self.used > self.room
            && let Some(&(_, lowest)) = self.order.first()
        {
            self.remove(lowest);
        }
        self.most_keys = self.most_keys.max(self.order.len() as u64);
        before.is_some()
    }

    pub fn remove(&mut self, key: usize) -> Option<Rank> {
        let (rank, bytes) = self.held[key].take()?;
        self.order.remove(&(rank, key));
        self.used -= bytes;
        Some(rank)
    }
}
