//! The keys in memory, or a fair few of them, with the scores that eviction would give them.

use crate::engine::evict::Ranking;
use crate::engine::keyspace::storage::Id;
use crate::engine::{Bytes, Server};

pub const ROSTER_KEYS: usize = 72;

#[derive(Clone, Debug, PartialEq)]
pub struct Resident {
    pub db: usize,
    pub id: Id,
    pub name: Bytes,
    pub has_ttl: bool,
    /// A policy that ranks nothing is given idle times.
    pub score: u64,
}

impl Resident {
    pub fn is(&self, other: &Self) -> bool {
        (self.db, self.id) == (other.db, other.id)
    }
}

impl Server {
    pub fn resident(&self, db: usize, id: Id) -> Resident {
        let (entry, ranking) = (self.dbs[db].entry(id), self.config.maxmemory_policy.ranking());
        let score = self.score(entry, ranking.unwrap_or(Ranking::LongestIdle));
        Resident { db, id, name: entry.name.clone(), has_ttl: entry.deadline_ms().is_some(), score }
    }

    /// In order of database and id. The hash has shuffled the keys, so the first buckets' are a fair sample.
    pub fn roster(&self) -> Vec<Resident> {
        let ids = self
            .dbs
            .iter()
            .enumerate()
            .flat_map(|(db, keys)| keys.main().ids().take(keys.main().len() as usize).map(move |id| (db, id)));
        let mut ids: Vec<(usize, Id)> = ids.take(ROSTER_KEYS).collect();
        ids.sort_unstable();
        ids.into_iter().map(|(db, id)| self.resident(db, id)).collect()
    }
}
