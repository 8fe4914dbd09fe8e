//! What every runner is given: reads, writes, deadlines and deletions, as they went on a server with no memory limit.

use crate::engine::Bytes;

/// A race ends at this many reads, or this many events of any kind.
pub const MOST_READS: usize = 200_000;
const MOST_EVENTS: usize = 3 * MOST_READS;
/// Stands for the position of a read that never comes.
pub const NEVER: usize = usize::MAX;

/// What a key holds. Any value is raced as a string that takes as much memory.
#[derive(Clone, Debug, PartialEq)]
pub struct Stored {
    pub value: Bytes,
    pub deadline_ms: Option<i64>,
    /// With its name and dict entries.
    pub bytes: u64,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Act {
    /// A read that finds the key, given room. A runner that has evicted it writes it again, as an application would.
    Read(Stored),
    /// A read that misses under any policy.
    Miss,
    Write(Stored),
    /// Only the deadline changes.
    Retime(Stored),
    /// It was deleted, or has reached its deadline.
    Delete,
}

#[derive(Clone, Debug)]
pub struct Event {
    /// Its place in `Trace::keys`.
    pub key: usize,
    pub at_us: i64,
    pub act: Act,
    /// The position of the next read that holding the key from here on would turn into a hit.
    pub next: usize,
}

#[derive(Default)]
pub struct Key {
    pub db: usize,
    pub name: Bytes,
    pub stored: Option<Stored>,
    /// No line of the capture wrote it.
    pub is_inferred: bool,
    last_use: Option<usize>,
    has_been_hit: bool,
    has_had_ttl: bool,
}

/// The running totals after a read.
#[derive(Clone, Copy, Default)]
pub struct Tally {
    pub at_us: i64,
    pub hits: u64,
    /// Hits that were the first on their key, and those of them on an inferred key.
    pub first_hits: u64,
    pub first_inferred_hits: u64,
    pub peak_bytes: u64,
}

#[derive(Default)]
pub struct Trace {
    pub events: Vec<Event>,
    pub keys: Vec<Key>,
    /// One for each read.
    pub tallies: Vec<Tally>,
    pub keys_with_ttl: u64,
    pub writes: u64,
    /// The most that the keys took at once, without the tables' buckets.
    pub peak_bytes: u64,
    /// The most keys at once, and the most with a deadline.
    pub peak_entries: [u64; 2],
    bytes: u64,
    entries: [u64; 2],
}

impl Trace {
    pub fn reads(&self) -> u64 {
        self.tallies.len() as u64
    }

    /// The hits when every key fits.
    pub fn possible_hits(&self) -> u64 {
        self.tallies.last().map_or(0, |tally| tally.hits)
    }

    pub fn is_full(&self) -> bool {
        self.tallies.len() >= MOST_READS || self.events.len() >= MOST_EVENTS
    }

    /// From the first read to the last.
    pub fn span_us(&self) -> i64 {
        self.tallies.last().map_or(0, |last| last.at_us - self.tallies[0].at_us)
    }

    pub fn add_key(&mut self, db: usize, name: Bytes) -> usize {
        self.keys.push(Key { db, name, ..Key::default() });
        self.keys.len() - 1
    }

    pub fn read(&mut self, key: usize, at_us: i64) {
        if self.is_full() {
            return;
        }
        let (state, mut tally) = (&mut self.keys[key], self.tallies.last().copied().unwrap_or_default());
        let act = state.stored.clone().map_or(Act::Miss, Act::Read);
        if act != Act::Miss {
            let is_first = !std::mem::replace(&mut state.has_been_hit, true);
            tally.hits += 1;
            tally.first_hits += u64::from(is_first);
            tally.first_inferred_hits += u64::from(is_first && state.is_inferred);
            if let Some(last) = state.last_use.replace(self.events.len()) {
                self.events[last].next = self.events.len();
            }
        }
        self.tallies.push(Tally { at_us, peak_bytes: self.peak_bytes, ..tally });
        self.events.push(Event { key, at_us, act, next: NEVER });
    }

    /// The key now holds `stored`. Unless `is_written`, its value is as it was.
    pub fn change(&mut self, key: usize, at_us: i64, stored: Option<Stored>, is_written: bool) {
        if self.is_full() || self.keys[key].stored == stored && (stored.is_none() || !is_written) {
            return;
        }
        let state = &mut self.keys[key];
        let before = std::mem::replace(&mut state.stored, stored.clone());
        let weigh = |stored: &Option<Stored>| {
            stored.as_ref().map_or((0, [0, 0]), |it| (it.bytes, [1, u64::from(it.deadline_ms.is_some())]))
        };
        let ((old_bytes, old_entries), (bytes, entries)) = (weigh(&before), weigh(&stored));
        self.bytes = self.bytes + bytes - old_bytes;
        self.peak_bytes = self.peak_bytes.max(self.bytes);
        for table in 0..2 {
            self.entries[table] = self.entries[table] + entries[table] - old_entries[table];
            self.peak_entries[table] = self.peak_entries[table].max(self.entries[table]);
        }
        self.keys_with_ttl += u64::from(entries[1] == 1 && !std::mem::replace(&mut state.has_had_ttl, true));
        let act = match stored {
            None => Act::Delete,
            Some(stored) if is_written || before.is_none() => {
                state.last_use = Some(self.events.len());
                self.writes += 1;
                Act::Write(stored)
            }
            Some(stored) => Act::Retime(stored),
        };
        self.events.push(Event { key, at_us, act, next: NEVER });
    }
}
