//! The captions about what has changed in the tables, and about how they stand.

use super::soonest_to_die;
use super::wording::on_this_server;
use crate::engine::Server;
use crate::engine::commands::title;
use crate::engine::observe::journal::{Cause, Change, What};
use crate::engine::replication::replica::FROM_MASTER;
use crate::lab::LastLine;
use crate::lab::notes::Note;
use crate::scene::Look;
use crate::scene::units::{count, name};
use crate::scene::words::Sentence;

/// How long a change stays the news while other keys lie dead.
const NEWS_LASTS_US: i64 = 1_000_000;

/// To the database on show, by the latest line or stretch of Play. Oldest first.
pub fn changes(look: Look<'_>) -> impl DoubleEndedIterator<Item = &Change> + Clone {
    let since = look.command().map_or(look.session.page.views.changes_before, |line| line.changes_before);
    look.node.changes_since(since).filter(move |change| change.db == look.node.db_index())
}

/// The change that is worth a caption, if any is.
pub fn latest(look: Look<'_>) -> Option<&Change> {
    let node = look.node;
    let is_fresh =
        |change: &&Change| node.db().dead_keys(node.now_ms()) == 0 || node.now_us() - change.at_us < NEWS_LASTS_US;
    let latest = changes(look).next_back().filter(is_fresh)?;
    // Of all that one command did to the key, losing a deadline teaches most.
    let same_command =
        |change: &&Change| (&change.key, change.at_us, change.cause) == (&latest.key, latest.at_us, latest.cause);
    let lost = changes(look).rev().take_while(same_command).find(|change| matches!(change.what, What::TtlLost { .. }));
    lost.or(Some(latest))
}

/// How many dead keys a line deleted, as the console's note counts them.
pub fn expired_in(line: &LastLine) -> Option<u64> {
    line.notes.iter().find_map(|note| match note {
        Note::LazilyExpired { others, .. } => Some(others + 1),
        Note::CycleExpired { keys } => Some(*keys),
        _ => None,
    })
}

/// With the facts as they were when it happened.
pub fn about_change(look: Look, change: &Change) -> Sentence {
    about_change_in(look, look.node.server(), change)
}

/// The same, for a server that has since moved on.
pub fn about_change_in(look: Look, server: &Server, change: &Change) -> Sentence {
    let (node, words) = (look.node, look.words);
    let at_ms = node.server().wall_ms(change.at_us);
    let command = if let Cause::Command(command) = change.cause { title(command) } else { String::new() };
    let has_deadline =
        server.peek(change.db, &change.key).is_some_and(|id| server.dbs()[change.db].entry(id).deadline_ms().is_some());
    let (template, ms) = match change.what {
        What::Expired { deadline_ms } if change.cause == Cause::ExpireCycle => {
            ("dicts.cycle_expired", at_ms - deadline_ms)
        }
        What::Expired { deadline_ms } => ("dicts.lazily_expired", at_ms - deadline_ms),
        What::Written(..) if change.what.is_field_expiry() => ("dicts.fields_expired", 0),
        What::Deleted if change.cause == Cause::ExpireCycle || command.starts_with('H') => ("dicts.last_field", 0),
        What::Written(_, "hexpire" | "hpersist") => ("dicts.field_ttl", 0),
        What::Evicted { .. } => ("dicts.evicted", 0),
        What::TtlSet { deadline_ms } if deadline_ms < at_ms => ("dicts.stored_dead", 0),
        What::TtlSet { deadline_ms } => ("dicts.ttl_set", deadline_ms - at_ms),
        What::TtlRemoved => ("dicts.ttl_removed", 0),
        What::TtlLost { .. } => ("dicts.ttl_lost", 0),
        What::Deleted if change.client == FROM_MASTER => ("dicts.deleted_by_master", 0),
        What::Lost if !command.is_empty() => ("dicts.never_arrived", 0),
        What::Deleted
            if ["EXPIRE", "GETEX", "INCREX"].iter().any(|name| command.contains(name)) || command == "SET" =>
        {
            ("dicts.past_deadline", 0)
        }
        What::Left(_) if command == "MOVE" => ("dicts.moved_away", 0),
        What::Deleted | What::Left(_) => ("dicts.deleted", 0),
        What::Flushed => ("dicts.flushed", 0),
        _ if matches!(change.cause, Cause::Load | Cause::FullSync { .. }) => ("dicts.loaded", 0),
        What::Arrived(_) if has_deadline => ("dicts.arrived_with_ttl", 0),
        What::Arrived(_) => ("dicts.arrived", 0),
        _ if has_deadline => ("dicts.written_ttl_kept", 0),
        _ => ("dicts.written", 0),
    };
    sentence!(words, on_this_server(look, template), key = name(&change.key), command = command, span = words.span(ms))
}

pub fn about_state(look: Look) -> Sentence {
    let (node, words) = (look.node, look.words);
    let (db, now_ms) = (node.db(), node.now_ms());
    match (db.dead_keys(now_ms), soonest_to_die(look).filter(|entry| entry.is_dead(now_ms))) {
        (dead @ 1.., _) if node.server().role.is_replica() => sentence!(words, "dicts.replica_dead", n = count(dead)),
        (1, Some(entry)) => sentence!(words, "dicts.one_dead", key = name(&entry.name)),
        (dead @ 1.., _) => sentence!(words, "dicts.many_dead", n = count(dead)),
        _ if db.main().is_empty() => sentence!(words, "dicts.empty"),
        _ if db.expires().is_empty() => sentence!(words, "dicts.no_deadlines"),
        _ => sentence!(words, on_this_server(look, "dicts.all_alive")),
    }
}
