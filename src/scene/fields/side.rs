//! What the figure reads from each of its two servers.

use crate::engine::keyspace::db::{Db, Entry};
use crate::engine::keyspace::value::{Kind, Member, Members};
use crate::engine::observe::inspect::place_in_walk;
use crate::engine::version::FieldExpiry;
use crate::engine::{Bytes, Server};
use crate::scene::Look;
use crate::scene::units::count;
use std::fmt;

/// Dead fields are counted in this many hashes, and the walk of a table gives up after this many buckets.
const HASHES_COUNTED: usize = 1000;
const BUCKETS_WALKED: usize = 4096;

#[derive(Clone, Copy)]
pub struct Side<'a> {
    pub now: &'a Server,
    /// As the last line found it.
    pub before: Option<&'a Server>,
    /// It is the run's own server, and not its twin.
    pub is_own: bool,
    db: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub struct DeadFields {
    fields: usize,
    is_only_a_start: bool,
}

impl<'a> Side<'a> {
    /// Redis, and then Valkey. On 7.2 there is neither, and the twin is missing while it catches up.
    pub fn both(look: Look<'a>) -> [Option<Self>; 2] {
        let (node, db) = (look.node.index(), look.node.db_index());
        let own = Self { now: look.node.server(), before: look.server_before(), is_own: true, db };
        let twin = look.session.twin().and_then(|twin| {
            Some(Self {
                now: twin.world().servers().get(node)?,
                before: twin.servers_before().get(node),
                is_own: false,
                db,
            })
        });
        [FieldExpiry::Ordered, FieldExpiry::Sampled]
            .map(|way| twin.into_iter().chain([own]).find(|side| side.now.version().field_expiry() == way))
    }

    fn db(&self, server: &'a Server) -> Option<&'a Db> {
        server.dbs().get(self.db)
    }

    pub fn hash(&self, server: &'a Server, key: &Bytes) -> Option<&'a Members> {
        as_hash(self.db(server)?.entry(server.peek(self.db, key)?))
    }

    pub fn timed_hashes(&self, server: &'a Server) -> u32 {
        self.db(server).map_or(0, |db| db.timed_hashes().len())
    }

    /// With the earliest deadline first.
    pub fn soonest(&self, server: &'a Server, most: usize) -> Vec<&'a Entry> {
        let Some(db) = self.db(server) else { return Vec::new() };
        db.timed_hashes().soonest(most).into_iter().map(|id| db.entry(id)).collect()
    }

    pub fn soonest_deadline_ms(&self, server: &'a Server) -> Option<i64> {
        self.soonest(server, HASHES_COUNTED).into_iter().find_map(|entry| entry.value().earliest_deadline_ms())
    }

    pub fn dead_fields(&self, server: &'a Server, now_ms: i64) -> DeadFields {
        let hashes = self.soonest(server, HASHES_COUNTED).into_iter().filter_map(as_hash);
        let dead: Vec<_> = hashes.map(|hash| hash.dead_len(now_ms)).filter(|&dead| dead > 0).collect();
        DeadFields { fields: dead.iter().sum(), is_only_a_start: dead.len() == HASHES_COUNTED }
    }

    /// Up to `most` hashes in the server's own order, and the place among them where its next tick begins.
    /// Of a big table they are those that come next for the cursor of `start`.
    pub fn in_order(&self, server: &'a Server, start: &'a Server, most: usize) -> (Vec<&'a Entry>, Option<usize>) {
        let Some(db) = self.db(server).filter(|_| server.version().field_expiry() == FieldExpiry::Sampled) else {
            return (self.soonest(server, most), Some(0));
        };
        let (table, next) = (db.timed_hashes().table(), db.timed_hashes().cursor());
        let is_whole = table.len() as usize <= most;
        let mut cursor = self.db(start).filter(|_| !is_whole).map_or(0, |db| db.timed_hashes().cursor());
        let place = |cursor: u64| place_in_walk(cursor as u32, table.widest());
        let (mut hashes, mut begins) = (Vec::new(), None);
        for _ in 0..BUCKETS_WALKED {
            if hashes.len() >= most.min(table.len() as usize) {
                break;
            }
            begins = begins.or((place(cursor) == place(next)).then_some(hashes.len()));
            cursor = table.scan(cursor, |bucket| {
                let unseen: Vec<_> = table.chain(bucket).filter(|id| !hashes.contains(id)).collect();
                hashes.extend(unseen);
            });
        }
        (hashes.into_iter().take(most).map(|id| db.entry(id)).collect(), begins)
    }
}

pub fn as_hash(entry: &Entry) -> Option<&Members> {
    entry.value().as_members().filter(|members| members.kind() == Kind::Hash)
}

/// The `named` ones first, then those that die soonest, and then any.
pub fn fields_on_show<'a>(hash: &'a Members, named: &[Bytes], most: usize) -> Vec<&'a Member> {
    let mut ids = Vec::new();
    for id in named.iter().filter_map(|name| hash.find(name)).chain(hash.soonest_to_die(most)).chain(hash.first(most)) {
        if ids.len() < most && !ids.contains(&id) {
            ids.push(id);
        }
    }
    ids.into_iter().map(|id| &hash[id]).collect()
}

impl DeadFields {
    pub fn is_zero(self) -> bool {
        self.fields == 0
    }
}

impl fmt::Display for DeadFields {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}{}", count(self.fields as u64), if self.is_only_a_start { "+" } else { "" })
    }
}
