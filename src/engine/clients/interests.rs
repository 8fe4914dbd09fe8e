//! Which clients care about which names: watched or awaited keys, channels or patterns.

use crate::engine::Bytes;
use crate::engine::basics::cost::Meter;
use crate::engine::clients::ClientId;
use std::ops::Range;

/// Moving or skipping this many entries is about one step of work.
const ENTRIES_PER_STEP: u64 = 16;

#[derive(Clone, Debug, Default, PartialEq)]
pub(in crate::engine) struct Interest {
    pub name: Bytes,
    pub client: ClientId,
    /// These two are for watched keys. A key that was already dead may vanish without that being a change.
    pub db: usize,
    pub was_dead: bool,
}

/// In order of name, then of arrival.
#[derive(Clone, Debug, Default, PartialEq)]
pub(in crate::engine) struct Interests(pub Vec<Interest>);

impl Interests {
    pub fn len(&self) -> u64 {
        self.0.len() as u64
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn range(&self, name: &[u8]) -> Range<usize> {
        self.0.partition_point(|other| *other.name < *name)..self.0.partition_point(|other| *other.name <= *name)
    }

    /// Each name once.
    pub fn names(&self) -> impl Iterator<Item = &Bytes> {
        self.0.chunk_by(|one, next| one.name == next.name).map(|same| &same[0].name)
    }

    fn position(&self, name: &[u8], client: ClientId, db: usize, meter: &mut Meter) -> Option<usize> {
        meter.count(1 + self.len() / ENTRIES_PER_STEP);
        self.range(name).find(|&index| (self.0[index].client, self.0[index].db) == (client, db))
    }

    /// Returns whether it is new.
    pub fn add(&mut self, interest: Interest, meter: &mut Meter) -> bool {
        let is_new = self.position(&interest.name, interest.client, interest.db, meter).is_none();
        if is_new {
            self.0.insert(self.range(&interest.name).end, interest);
        }
        is_new
    }

    /// Returns whether the client had that interest. A channel's database is 0.
    pub fn remove(&mut self, name: &[u8], client: ClientId, db: usize, meter: &mut Meter) -> bool {
        self.position(name, client, db, meter).map(|index| self.0.remove(index)).is_some()
    }

    pub fn remove_client(&mut self, client: ClientId, meter: &mut Meter) {
        meter.count(self.len());
        self.0.retain(|interest| interest.client != client);
    }
}
