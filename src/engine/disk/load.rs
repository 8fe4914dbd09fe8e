//! Reading a file back, and working out what that did to each key, which Redis tells nobody.

use crate::engine::disk::snapshot::Snapshot;
use crate::engine::keyspace::db::{Db, Entry};
use crate::engine::keyspace::value::StringValue;
use crate::engine::observe::journal::{Cause, Change, What};
use crate::engine::{Bytes, Server};

/// A replica's latest full sync. Only figures and key histories read it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FullSync {
    pub at_us: i64,
    /// What the replica had until then, and what was in its master's snapshot.
    pub keys_before: u64,
    pub keys_sent: u64,
    /// Its place in the master's stream just afterwards.
    pub offset: u64,
}

impl Server {
    /// Returns whether there is a file.
    pub(in crate::engine) fn load_rdb(&mut self) -> bool {
        let Some(file) = self.disk.rdb.clone() else { return false };
        self.read_in(&file, self.role.is_replica());
        true
    }

    /// Replaces the keyspace with a file's, which takes time. The old one is kept for `report_load`.
    pub fn read_in(&mut self, file: &Snapshot, keeps_dead: bool) {
        if self.disk.displaced.is_none() {
            self.disk.displaced = Some(self.snapshot());
        }
        self.disk.counts.last_load = self.load(file, keeps_dead);
        self.disk.skipped_from = (!keeps_dead).then(|| file.clone());
        let (_, takes_ns) = self.price_of_saving(file);
        self.meter.charge(takes_ns);
    }

    /// Tells `note` of each key that the latest load has lost, skipped or put back as it once was. It tells only once.
    pub fn report_load(&mut self, mut note: impl FnMut(Change)) {
        let Some(before) = self.disk.displaced.take_if(|_| !self.role.own.is_down) else { return };
        let (file, now_ms) = (self.disk.skipped_from.take().unwrap_or_default(), self.now_ms());
        let sync = self.disk.last_sync.filter(|_| std::mem::take(&mut self.disk.has_synced));
        let cause = sync.map_or(Cause::Load, |sync| Cause::FullSync { is_empty: sync.keys_sent == 0 });
        let mut tell = |db, key: &Bytes, what| {
            note(Change { at_us: self.now_us, db, key: key.clone(), what, cause, client: 0, serial: 0 });
        };
        for db in 0..before.dbs.len().max(self.dbs.len()) {
            let unused = Db::default();
            let [old, new, saved] = [&before.dbs, &self.dbs, &file.dbs].map(|dbs| dbs.get(db).unwrap_or(&unused));
            for id in old.main.ids() {
                let (entry, hash) = (old.entry(id), old.main.hash_of(id));
                match (new.peek(&entry.name, hash).map(|id| new.entry(id)), entry.deadline_ms()) {
                    (Some(loaded), _) if is_same(entry, loaded) => {}
                    (Some(_), _) => tell(db, &entry.name, What::Reverted),
                    (None, Some(deadline_ms)) if deadline_ms < now_ms && saved.peek(&entry.name, hash).is_some() => {
                        tell(db, &entry.name, What::Skipped { deadline_ms });
                    }
                    (None, _) => tell(db, &entry.name, What::Lost),
                }
            }
            for id in new.main.ids() {
                if old.peek(&new.entry(id).name, new.main.hash_of(id)).is_none() {
                    tell(db, &new.entry(id).name, What::Restored);
                }
            }
        }
        self.meter.count(4 * (before.key_count() + self.key_count()));
    }
}

/// Loading may change a value's form, so collections are compared by their length alone.
fn is_same(old: &Entry, new: &Entry) -> bool {
    let text = |entry: &Entry| entry.value().as_string().map(StringValue::bytes);
    old.deadline_ms() == new.deadline_ms() && old.value().length() == new.value().length() && text(old) == text(new)
}
