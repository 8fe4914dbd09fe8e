//! What became of each key, which Redis does not remember.
//!
//! Every change goes into one ring, with no index: writing is constant time, and only asking searches. Keys that a
//! command line has named also keep a few changes of their own, which outlast any amount of traffic. Both hold the
//! *latest* changes without gaps, so forgetting can shorten a story but never leave it with an old ending.

use crate::engine::Bytes;
use crate::engine::basics::random::Seed;
use crate::engine::clients::ClientId;
use crate::engine::config::DATABASES;
use crate::engine::keyspace::storage::Paged;
use crate::engine::observe::journal::{Cause, Change, What};

pub const CHANGES_KEPT: usize = 32_768;
/// For the console, and as many again for all other clients together.
pub const KEYS_PINNED: usize = 256;
/// For each pinned key, and in a story.
const STEPS_KEPT: usize = 24;
/// A longer name has no history.
const NAME_MAX_BYTES: usize = 256;
const CLOSED_CLIENTS_KEPT: usize = 64;

#[derive(Clone, Debug, Default, PartialEq)]
struct Pin {
    hash: u64,
    by_console: bool,
    named_at: u64,
    changes: Vec<Change>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct History {
    ring: Paged<Change>,
    count: u64,
    /// In order of hash.
    pins: Vec<Pin>,
    /// The `mark` of every key that was ever pinned, which spares hashing most others.
    marks: u64,
    closed_clients: Vec<(ClientId, String)>,
}

/// One key's changes in one database, oldest first.
#[derive(Default)]
pub struct Story {
    /// The key and database of a step that leaves or arrives are those of the other end, if that is known.
    pub steps: Vec<Change>,
    /// Whether earlier steps may be missing.
    pub is_partial: bool,
}

fn hash(key: &[u8]) -> u64 {
    Seed(0).hash(key)
}

fn mark(key: &[u8]) -> u64 {
    let [a, b, c] = key.last_chunk().map_or([0; 3], |bytes| bytes.map(usize::from));
    1 << ((key.len() + a + b * 11 + c * 57) % 64)
}

/// One more write like the last adds nothing to a story but its time.
fn append(changes: &mut Vec<Change>, change: &Change) -> bool {
    if let Some(last) = changes.last()
        && (last.serial == change.serial
            || matches!(change.what, What::Written(..) | What::Flushed)
                && (last.what, last.cause, last.db, last.client)
                    == (change.what, change.cause, change.db, change.client))
    {
        // A second flush found nothing of this key, and a step that concerns both its ends is needed once.
        if !matches!(change.what, What::Written(..)) {
            return false;
        }
        changes.pop();
    }
    let is_full = changes.len() == STEPS_KEPT;
    if is_full {
        changes.remove(0);
    }
    changes.push(change.clone());
    is_full
}

impl History {
    fn find(&self, hash: u64) -> Result<usize, usize> {
        self.pins.binary_search_by_key(&hash, |pin| pin.hash)
    }

    /// Keeps this key's changes from now on, in place of the key that was named longest ago.
    /// Returns how many keys it had to look through.
    pub(super) fn pin(&mut self, key: &[u8], by_console: bool) -> u64 {
        let (hash, named_at) = (hash(key), self.count);
        self.marks |= mark(key);
        let mut pin = match self.find(hash) {
            Ok(index) if self.pins[index].by_console || !by_console => {
                self.pins[index].named_at = named_at;
                return 0;
            }
            Ok(index) => self.pins.remove(index),
            Err(_) => Pin::default(),
        };
        (pin.hash, pin.by_console, pin.named_at) = (hash, by_console, named_at);
        let (mut rivals, mut oldest) = (0, (u64::MAX, 0));
        for (index, other) in self.pins.iter().enumerate() {
            if other.by_console == by_console {
                rivals += 1;
                oldest = oldest.min((other.named_at, index));
            }
        }
        if rivals == KEYS_PINNED {
            self.pins.remove(oldest.1);
        }
        self.pins.insert(self.find(hash).unwrap_or_else(|index| index), pin);
        self.pins.len() as u64
    }

    #[inline(always)]
    pub(super) fn record(&mut self, change: &Change) {
        // A write follows every creation but DEBUG POPULATE's.
        if change.key.len() > NAME_MAX_BYTES
            || (matches!(change.what, What::Created) && change.cause != Cause::Command("debug"))
        {
            return;
        }
        let index = (self.count % CHANGES_KEPT as u64) as usize;
        self.ring.grow_to(index + 1);
        self.ring[index] = Change { serial: self.count, ..change.clone() };
        if self.marks & mark(&change.key) != 0
            || change.what.is_about_database()
            || matches!(change.what, What::Arrived(_))
        {
            self.tell_pins(self.ring[index].clone());
        }
        self.count += 1;
    }

    #[inline(never)]
    fn tell_pins(&mut self, change: Change) {
        if change.what.is_about_database() {
            for pin in &mut self.pins {
                append(&mut pin.changes, &change);
            }
        } else if !self.pins.is_empty() {
            // The two halves of a rename name each other.
            if matches!(change.what, What::Arrived(_))
                && let Some(left) = self.count.checked_sub(1).map(|serial| self.at(serial).clone())
                && matches!(left.what, What::Left(_))
            {
                self.keep(&change.key, &left);
                self.keep(&left.key, &change);
            }
            self.keep(&change.key, &change);
        }
    }

    fn keep(&mut self, key: &[u8], change: &Change) {
        if let Ok(index) = self.find(hash(key)) {
            append(&mut self.pins[index].changes, change);
        }
    }

    fn at(&self, serial: u64) -> &Change {
        &self.ring[(serial % CHANGES_KEPT as u64) as usize]
    }

    pub(super) fn remember_client(&mut self, client: ClientId, name: &str) {
        if self.closed_clients.len() == CLOSED_CLIENTS_KEPT {
            self.closed_clients.remove(0);
        }
        self.closed_clients.push((client, name.to_owned()));
    }

    pub fn closed_client(&self, client: ClientId) -> Option<&str> {
        self.closed_clients.iter().find(|(id, _)| *id == client).map(|(_, name)| name.as_str())
    }

    /// How many changes the ring holds, and so how many a story has to search.
    pub fn remembered(&self) -> u64 {
        self.ring.len() as u64
    }

    /// `exists` is the truth of the present. A story that ends otherwise has missed something, and is not told.
    pub fn story(&self, db: usize, key: &Bytes, exists: bool) -> Story {
        let oldest = self.count - self.remembered();
        let is_partial = oldest > 0 || key.len() > NAME_MAX_BYTES;
        let mut reader = Reader {
            db,
            key,
            exists: [(!is_partial).then_some(false); DATABASES],
            previous: None,
            story: Story { steps: Vec::new(), is_partial },
        };
        if let Ok(index) = self.find(hash(key)) {
            for change in &self.pins[index].changes {
                if change.serial < oldest {
                    reader.read(change);
                }
            }
        }
        for serial in oldest..self.count {
            reader.read(self.at(serial));
        }
        if reader.story.steps.last().is_some_and(|last| last.what.ends_key() == exists) {
            reader.forget();
        }
        reader.story
    }
}

/// Follows a name through every database, because SWAPDB can bring it from any of them.
struct Reader<'a> {
    db: usize,
    key: &'a Bytes,
    /// None where history cannot tell.
    exists: [Option<bool>; DATABASES],
    previous: Option<&'a Change>,
    story: Story,
}

impl<'a> Reader<'a> {
    fn read(&mut self, change: &'a Change) {
        let (db, here) = (change.db, self.db);
        let previous = self.previous.replace(change);
        match change.what {
            What::Populated if self.key.starts_with(&change.key) => {
                self.exists[db] = self.exists[db].filter(|&exists| exists);
                self.story.is_partial = true;
            }
            What::Populated => {}
            What::Flushed => {
                if db == here {
                    self.end(change);
                }
                self.exists[db] = Some(false);
            }
            What::Swapped(other) => {
                if here == db || here == other {
                    let db = db + other - here;
                    let step = |what| Change { what, db, key: self.key.clone(), ..*change };
                    match self.exists[db] {
                        Some(true) => self.push(&step(What::Arrived("swapdb"))),
                        _ => self.end(&step(What::Left("swapdb"))),
                    }
                }
                self.exists.swap(db, other);
            }
            what => {
                let mut step = change;
                if let (What::Arrived(_), Some(left @ Change { what: What::Left(_), .. })) = (what, previous)
                    && left.serial + 1 == change.serial
                {
                    if let Some(last) = self.story.steps.last_mut().filter(|last| last.serial == left.serial) {
                        (last.key, last.db) = (change.key.clone(), db);
                    }
                    step = left;
                }
                if change.key == *self.key {
                    self.exists[db] = Some(!what.ends_key());
                    if db == here {
                        self.push(&Change { key: step.key.clone(), db: step.db, ..*change });
                    }
                }
            }
        }
    }

    /// A flush or a swap ends the key only if it was there.
    fn end(&mut self, step: &Change) {
        match self.exists[self.db] {
            Some(true) => self.push(step),
            Some(false) => {}
            None => self.forget(),
        }
    }

    fn push(&mut self, step: &Change) {
        self.story.is_partial |= append(&mut self.story.steps, step);
    }

    fn forget(&mut self) {
        self.story.steps.clear();
        self.story.is_partial = true;
    }
}
