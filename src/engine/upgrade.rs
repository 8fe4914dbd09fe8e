//! Making a running server another version, as stopping it and starting the other on the same data would.

use crate::engine::disk::snapshot::Snapshot;
use crate::engine::keyspace::db::{Db, Entry};
use crate::engine::keyspace::memory::rss::Pages;
use crate::engine::version::Version;
use crate::engine::{Bytes, Error, Server};

/// Moving one key across, in the meter's steps.
const KEY_WORK: u64 = 16;

impl Server {
    /// Names the first thing here that `version` cannot hold.
    #[inline(never)]
    pub fn check_upgrade(&self, version: Version) -> Result<(), Error> {
        let refusal = |what: String| Error::Said(format!("{} cannot hold {what}", version.title()));
        for config in [&self.config, &self.disk.config_file.settings] {
            config.carried_to(version).map_err(|setting| refusal(format!("the setting {setting}")))?;
        }
        if let Some(key) = too_timed(&self.dbs, version) {
            return Err(refusal(format!("the TTL of a field in the hash '{}'", key.text())));
        }
        let transactions = self.clients.all().iter().filter_map(|client| client.transaction.as_ref());
        if let Some((command, _)) = transactions.flat_map(|open| &open.queue).find(|(it, _)| !it.is_on(version)) {
            return Err(refusal(format!("the {} that a MULTI has queued", command.title())));
        }
        let mut files = self.disk.rdb.iter().chain(self.disk.child.iter().map(|child| &child.snapshot));
        match files.find_map(|file: &Snapshot| too_timed(&file.dbs, version)) {
            Some(key) => Err(refusal(format!("the TTL of a field in the saved copy of the hash '{}'", key.text()))),
            None => Ok(()),
        }
    }

    /// Keys, deadlines, idle times, counters and connections all stay. Call `check_upgrade` first.
    #[inline(never)]
    pub fn upgrade(&mut self, version: Version) {
        if version == self.version() {
            return;
        }
        for config in [&mut self.config, &mut self.disk.config_file.settings] {
            *config = config.carried_to(version).unwrap_or_else(|_| config.clone());
        }
        for index in 0..self.dbs.len() {
            let old = std::mem::replace(&mut self.dbs[index], Db::new(version));
            self.make_way_for(index, &old);
            for entry in old.main.ids().map(|id| old.entry(id)) {
                self.meter.count(KEY_WORK);
                let value = self.reencoded(entry.value());
                self.adopt(index, entry, Entry::new(entry.name.clone(), value, self.access_bits(entry), self.now_us));
            }
        }
        // The log may have commands that this version lacks.
        if self.disk.is_logging {
            self.turn_aof_page();
        }
        self.update_hz();
        self.eviction.timer_running |= self.bytes_over_limit() > 0;
        (self.peak_memory, self.pages) = (self.used_memory(), Pages::new(self.empty_bytes()));
        self.meter.take_spent_ns();
    }
}

/// A hash with a field whose deadline is beyond what that version can store.
fn too_timed(dbs: &[Db], version: Version) -> Option<Bytes> {
    let mut hashes = dbs.iter().flat_map(|db| db.timed_hashes().soonest(usize::MAX).into_iter().map(|id| db.entry(id)));
    let is_too_late = |entry: &&Entry| {
        entry.value().as_members().and_then(|hash| hash.latest_deadline_ms()) > Some(version.latest_field_deadline_ms())
    };
    hashes.find(is_too_late).map(|entry| entry.name.clone())
}
