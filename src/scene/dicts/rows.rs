//! Which buckets and keys fit on the stage, and the row that each gets.
//!
//! Buckets go in the order of SCAN's cursor. In that order a bucket of a small table lies exactly beside the buckets
//! that it splits into in a bigger one, so a key has one row in both dicts, and in both arrays of a rehash.

use crate::engine::Bytes;
use crate::engine::keyspace::db::Db;
use crate::engine::observe::inspect::place_in_walk;
use std::collections::BTreeMap;

const KEY_HEIGHT: f64 = 25.0;
const EMPTY_HEIGHT: f64 = 15.0;
const GAP_HEIGHT: f64 = 10.0;
const MOST_STRETCH: f64 = 1.9;
/// Of one chain. The rest are counted.
const KEYS_PER_SLOT: usize = 4;

pub enum Content {
    Empty,
    Key(Bytes),
    /// This many more keys of the same chain.
    More(usize),
}

pub struct Row {
    pub slot: u32,
    pub content: Content,
    pub top: f64,
    pub bottom: f64,
}

/// The same for every beat of a story, so that nothing moves but what the command moves.
pub struct Rows {
    /// The buckets of the largest array.
    pub slots: u32,
    pub shown_slots: u32,
    pub list: Vec<Row>,
}

impl Row {
    pub fn y(&self) -> f64 {
        self.top.midpoint(self.bottom)
    }
}

impl Content {
    fn height(&self) -> f64 {
        if let Self::Key(_) = self { KEY_HEIGHT } else { EMPTY_HEIGHT }
    }
}

impl Rows {
    /// Enough for so many keys, and for the empty buckets that a small table has between them.
    pub fn room_for(keys: f64, shows_buckets: bool) -> f64 {
        let empty_buckets = if shows_buckets { keys.max(3.0) } else { 1.0 };
        keys * (KEY_HEIGHT + 6.0) + empty_buckets * EMPTY_HEIGHT
    }

    /// Rows for the keys of all `states` of one database: around the `focus` hashes, and with the `named` keys among them.
    pub fn new(
        states: &[&Db],
        focus: &[u32],
        named: &[&Bytes],
        (top, bottom): (f64, f64),
        shows_buckets: bool,
    ) -> Self {
        let slots = states.iter().flat_map(|db| [db.main(), db.expires()]).map(|dict| dict.widest()).max().unwrap_or(0);
        let mut chosen = BTreeMap::new();
        let centres: Vec<u32> = focus.iter().filter(|_| slots > 0).map(|&hash| place_in_walk(hash, slots)).collect();
        let mut choose = |slot: u32| {
            if chosen.contains_key(&slot) {
                return true;
            }
            let mut contents = contents(states, slot, slots, named, bottom - top);
            contents.retain(|content| shows_buckets || !matches!(content, Content::Empty));
            chosen.insert(slot, contents);
            let fits = height(&chosen) <= bottom - top;
            if !fits {
                chosen.remove(&slot);
            }
            fits
        };
        'growing: for distance in 0..slots.min(32) {
            for centre in &centres {
                let neighbours = [Some(centre + distance).filter(|&slot| slot < slots), centre.checked_sub(distance)];
                if !neighbours.into_iter().flatten().all(&mut choose) {
                    break 'growing;
                }
            }
        }

        let stretch = ((bottom - top) / height(&chosen).max(1.0)).min(MOST_STRETCH);
        let (shown_slots, mut list, mut y) = (chosen.len() as u32, Vec::<Row>::new(), top);
        for (slot, contents) in chosen {
            if shows_buckets && list.last().is_some_and(|row| row.slot + 1 < slot) {
                y += GAP_HEIGHT * stretch;
            }
            for content in contents {
                let top = y;
                y += content.height() * stretch;
                list.push(Row { slot, content, top, bottom: y });
            }
        }
        Self { slots, shown_slots, list }
    }

    /// The key's own row, or else the first row of the bucket where it would be.
    pub fn find(&self, name: &Bytes, hash: u32) -> Option<&Row> {
        let own = self.list.iter().find(|row| matches!(&row.content, Content::Key(key) if key == name));
        own.or_else(|| self.list.iter().find(|row| row.slot == place_in_walk(hash, self.slots)))
    }
}

fn height(chosen: &BTreeMap<u32, Vec<Content>>) -> f64 {
    let gaps = chosen.keys().zip(chosen.keys().skip(1)).filter(|(slot, next)| *slot + 1 < **next).count();
    chosen.values().flatten().map(Content::height).sum::<f64>() + gaps as f64 * GAP_HEIGHT
}

fn contents(states: &[&Db], slot: u32, slots: u32, named: &[&Bytes], room: f64) -> Vec<Content> {
    let mut keys: Vec<(u32, &Bytes)> = Vec::new();
    for db in states {
        keys.extend(
            db.main().in_slot(slot, slots).map(|id| (db.main().hash_of(id).reverse_bits(), &db.entry(id).name)),
        );
    }
    keys.sort_by_key(|&(order, name)| (order, &name[..]));
    keys.dedup();
    let mut hidden = 0;
    let most = KEYS_PER_SLOT.max(states[states.len() - 1].main().slots_per_bucket() as usize);
    if keys.len() > (most + 1).min((room / KEY_HEIGHT) as usize) {
        keys.sort_by_key(|(_, name)| !named.contains(name));
        hidden = keys.drain(most.min(((room - EMPTY_HEIGHT) / KEY_HEIGHT) as usize)..).count();
    }
    let mut contents: Vec<_> = keys.into_iter().map(|(_, name)| Content::Key(name.clone())).collect();
    contents.extend((hidden > 0).then_some(Content::More(hidden)));
    contents.extend(contents.is_empty().then_some(Content::Empty));
    contents
}
