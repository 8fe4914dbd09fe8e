//! What happened inside while a line ran, as typed facts. The page turns them into sentences.

use super::stray::Stray;
use super::{assist, cli, newer};
use crate::engine::commands::{self, flag};
use crate::engine::evict::Policy;
use crate::engine::keyspace::memory::Crowding;
use crate::engine::observe::journal::{Cause, Change, What};
use crate::engine::{Bytes, Error, Reply, Version};
use crate::sim::World;

#[derive(Clone, Debug, PartialEq)]
pub enum Note {
    /// The command met a dead key and deleted it, along with `others`.
    LazilyExpired {
        key: Bytes,
        dead_for_ms: i64,
        command: &'static str,
        others: u64,
    },
    CycleExpired {
        keys: u64,
    },
    /// `last` went, and `others` before it.
    Evicted {
        last: Option<Bytes>,
        others: u64,
        policy: Policy,
    },
    Refused {
        policy: Policy,
    },
    /// Memory outside the keys was behind the evictions or the refusal.
    Crowded(Crowding),
    TtlSet,
    TtlLost {
        key: Bytes,
        left_ms: i64,
    },
    StoredDead {
        key: Bytes,
    },
    DeletedByPastDeadline {
        key: Bytes,
    },
    DeadKeysCounted {
        keys: u32,
    },
    DeadFieldsCounted {
        fields: usize,
    },
    FieldsExpired {
        fields: u64,
    },
    /// This version lacks the command, or one of its options. These others have it.
    ExistsOn(Vec<Version>),
    /// A replica has the key, and will not show it.
    HiddenByReplica {
        key: Bytes,
    },
    /// With the name of the server to ask instead.
    ReadOnly(String),
    Moved(String),
    CrossSlot,
    /// The reply is still to come.
    Blocked,
    Postponed,
    DidYouMean(String),
    BadQuoting,
    CurlyQuotes,
    Stray(Stray),
    Stopped,
    /// A lesson withholds the answer.
    Sealed,
}

/// The world's running totals when a line began.
pub(super) struct Mark {
    pub now_us: i64,
    pub work: u64,
    node: usize,
    changes: u64,
    expired: u64,
    expired_fields: u64,
    evicted: u64,
    requests: u64,
}

impl Mark {
    pub fn of(world: &World) -> Self {
        let stats = world.server().stats();
        let (now_us, work, changes) = (world.now_us(), world.work(), world.change_count());
        Self {
            now_us,
            work,
            node: world.node_index(),
            changes,
            expired: stats.expired_keys,
            expired_fields: stats.expired_fields,
            evicted: stats.evicted_keys,
            requests: world.totals().requests,
        }
    }

    /// If the console has changed node, counts from now on that one.
    pub fn move_to(&mut self, world: &World) {
        if self.node != world.node_index() {
            *self = Self { now_us: self.now_us, work: self.work, ..Self::of(world) };
        }
    }
}

impl Note {
    pub(super) fn about_typing(text: &str) -> Vec<Self> {
        let opens_with_curly_quote = |word: &str| word.starts_with(['“', '‘']);
        let curly = text.split(' ').any(opens_with_curly_quote).then_some(Self::CurlyQuotes);
        let unbalanced =
            (text.contains(['"', '\'']) && cli::split(text.as_bytes()).is_none()).then_some(Self::BadQuoting);
        curly.into_iter().chain(unbalanced).chain(Stray::in_line(text).map(Self::Stray)).collect()
    }

    pub(super) fn about_outcome(words: &[Bytes], last_reply: Option<&Reply>, world: &World, start: &Mark) -> Vec<Self> {
        let (server, changes) = (world.server(), world.here().changes_since(start.changes).rev());
        let policy = server.config().maxmemory_policy;
        let mut notes = Vec::new();

        if let Some(others) = server.stats().evicted_keys.checked_sub(start.evicted + 1) {
            // The line itself may have changed the policy since.
            let last = changes.clone().find_map(|change| match change.what {
                What::Evicted { policy, .. } => Some((change.key.clone(), policy)),
                _ => None,
            });
            let (last, evicted_by) = last.unzip();
            notes.push(Self::Evicted { last, others, policy: evicted_by.unwrap_or(policy) });
        }
        // Under traffic both reads and cycles delete dead keys, and neither note would be true of them all.
        let is_alone = world.totals().requests == start.requests;
        if let Some(others) = server.stats().expired_keys.checked_sub(start.expired + 1).filter(|_| is_alone) {
            notes.extend(
                changes.clone().find_map(|change| Self::about_expiry(change, others, server.wall_ms(change.at_us))),
            );
        }
        notes.extend(changes.clone().find_map(|change| Self::about_deadline(change, server.wall_ms(change.at_us))));
        if let Some(others) = server.stats().expired_fields.checked_sub(start.expired_fields + 1) {
            notes.push(Self::FieldsExpired { fields: others + 1 });
        }
        // That note says that time stands still.
        notes.retain(|note| *note != Self::TtlSet || world.now_us() == start.now_us);

        let dead_keys = || world.db().dead_keys(world.now_ms());
        match last_reply {
            Some(Reply::Error(error)) if error.to_string().starts_with("OOM ") => notes.push(Self::Refused { policy }),
            Some(Reply::Later) => notes.push(if server.pause().is_some() { Self::Postponed } else { Self::Blocked }),
            Some(Reply::Error(error)) => notes.extend(Self::about_error(words, error, world)),
            Some(Reply::Integer(_)) if words.first().is_some_and(|name| name.is("hlen")) => {
                notes.extend(Self::about_dead_fields(&words[1], world));
            }
            Some(Reply::Integer(_)) if words.first().is_some_and(|name| name.is("dbsize")) && dead_keys() > 0 => {
                notes.push(Self::DeadKeysCounted { keys: dead_keys() });
            }
            Some(_) if server.role.is_replica() => notes.extend(Self::about_hidden_key(words, world)),
            _ => {}
        }
        if let Some(squeeze) = server.squeeze() {
            if matches!(notes.last(), Some(Self::Refused { .. })) {
                // These two notes would blame the keys, or the empty server.
                notes.pop_if(|_| !policy.is_volatile());
                notes.push(Self::Crowded(squeeze.crowding));
            } else if squeeze.evicted > 0 && matches!(notes.first(), Some(Self::Evicted { .. })) {
                notes.insert(1, Self::Crowded(squeeze.at_last_victim));
            }
        }
        notes
    }

    fn about_error(words: &[Bytes], error: &Error, world: &World) -> Option<Self> {
        let others = newer::servers_for(words, world.version());
        Self::about_address(error, world)
            .or_else(|| (!others.is_empty()).then_some(Self::ExistsOn(others)))
            .or_else(|| assist::suggestion(words, error, world.version()).map(Self::DidYouMean))
    }

    fn about_dead_fields(key: &Bytes, world: &World) -> Option<Self> {
        let hash = world.db().entry(world.server().peek(world.db_index(), key)?).value().as_members()?;
        let fields = hash.dead_len(world.now_ms());
        (fields > 0).then_some(Self::DeadFieldsCounted { fields })
    }

    fn about_address(error: &Error, world: &World) -> Option<Self> {
        let role = &world.server().role;
        Some(match error {
            Error::CrossSlot => Self::CrossSlot,
            Error::Moved(slot, _) => Self::Moved(world.node_name(role.owner(*slot)?).to_owned()),
            Error::Coded(text) if text.starts_with("READONLY") => {
                Self::ReadOnly(world.node_name(role.own.master?).to_owned())
            }
            _ => return None,
        })
    }

    fn about_hidden_key(words: &[Bytes], world: &World) -> Option<Self> {
        let command = commands::resolve(words).ok().filter(|command| command.has(flag::READONLY))?;
        let is_dead = |key: &&Bytes| {
            world.server().peek(world.db_index(), key).is_some_and(|id| world.db().entry(id).is_dead(world.now_ms()))
        };
        Some(Self::HiddenByReplica { key: command.keys(words).find(is_dead)?.clone() })
    }

    fn about_expiry(change: &Change, others: u64, now_ms: i64) -> Option<Self> {
        let What::Expired { deadline_ms } = change.what else { return None };
        Some(match change.cause {
            Cause::Command(command) => {
                Self::LazilyExpired { key: change.key.clone(), dead_for_ms: now_ms - deadline_ms, command, others }
            }
            _ => Self::CycleExpired { keys: others + 1 },
        })
    }

    fn about_deadline(change: &Change, now_ms: i64) -> Option<Self> {
        let key = change.key.clone();
        match (change.what, change.cause) {
            (What::TtlSet { deadline_ms }, _) if deadline_ms < now_ms => Some(Self::StoredDead { key }),
            (What::TtlSet { .. }, _) => Some(Self::TtlSet),
            (What::TtlLost { deadline_ms }, _) => Some(Self::TtlLost { key, left_ms: deadline_ms - now_ms }),
            (
                What::Deleted,
                Cause::Command("expire" | "pexpire" | "expireat" | "pexpireat" | "getex" | "set" | "increx"),
            ) => Some(Self::DeletedByPastDeadline { key }),
            _ => None,
        }
    }
}
