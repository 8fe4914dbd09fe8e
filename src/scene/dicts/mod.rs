//! The two tables. A command reaches its key's bucket, follows the link to the deadline, and answers.

mod command;
mod news;
mod rows;
mod script;
mod tables;
mod wording;

use super::story::{Aside, Beats, Listing, Story};
use super::units::{count, name};
use super::{Look, read_command, read_line};
use crate::engine::Version;
use crate::engine::keyspace::db::Entry;
use crate::engine::observe::journal::{Change, What};
use crate::engine::{Bytes, Server};
use crate::lab::advance_line;
use crate::session::Action;
use tables::{Frame, Tables};

pub const EXAMPLE: &str = "\
DEBUG SET-ACTIVE-EXPIRE 0
SET logo logo.png
SET session:3 alice EX 90
SET cart:42 teapot EX 40
SET otp:7 481516 EX 15
LAB ADVANCE 11s";

pub const LAYERS: &[&str] = &["keys", "buckets", "deadlines"];

pub const LISTING: Listing = Listing {
    function: Version::lazy_expiry_function,
    source: |_| "expire/lazy.rs",
    lines: &[
        (0, "dicts.inside.when"),
        (1, "dicts.inside.find"),
        (1, "dicts.inside.check"),
        (1, "dicts.inside.passed"),
        (2, "dicts.inside.delete"),
        (1, "dicts.inside.run"),
    ],
};
const FIND: usize = 1;
const CHECK: usize = 2;
const DELETE: usize = 4;
const RUN: usize = 5;

/// The search for a key to point at gives up after this many buckets.
const BUCKETS_SEARCHED: usize = 4096;
/// The primary button waits this long past a deadline, so that the key is plainly dead.
const OVERDUE_MS: i64 = 3000;
const DAY_MS: i64 = 86_400_000;

pub fn tell(look: Look) -> Story {
    let mut beats = Beats::default();
    let script = look.node.server().trace.script().filter(|script| script.count > 0);
    match (look.command(), look.server_before()) {
        (Some(line), _) if script.is_some() => {
            script.into_iter().for_each(|it| script::tell(&mut beats, look, line, it))
        }
        (Some(line), Some(before)) if !line.title().is_empty() => command::tell(&mut beats, look, line, before),
        (_, before) => tell_changes(&mut beats, look, before),
    }
    let [with_ttl, _] = ways_to_add(look);
    match next_death(look) {
        Some(action) => beats.offering(action, Aside::Buttons(vec![with_ttl])),
        None => beats.offering(with_ttl, Aside::Buttons(Vec::new())),
    }
}

/// A key with a TTL, and one without.
pub fn ways_to_add(look: Look) -> [(String, Action); 2] {
    [
        look.button("dicts.add_ttl", format!("SET {} 1234 EX 10", look.fresh_name("code:"))),
        look.button("dicts.add", format!("SET {} hello", look.fresh_name("page:"))),
    ]
}

/// Reads a dead key, or waits for one.
fn next_death(look: Look) -> Option<(String, Action)> {
    let (node, words) = (look.node, look.words);
    let soonest = soonest_to_die(look);
    let read = |entry: &Entry| format!("{} {}", read_command(entry), name(&entry.name));
    if let Some(entry) = soonest.filter(|entry| entry.is_dead(node.now_ms())) {
        return Some((read(entry), Action::line(read_line(entry))));
    }
    let left_ms = node.db().earliest_deadline_ms()?.saturating_sub(node.now_ms());
    let wait = |ms: i64| advance_line(ms * 1000);
    match soonest.filter(|_| !node.server().active_expiry_is_on() && !node.server().role.is_replica()) {
        _ if !(0..DAY_MS).contains(&left_ms) => None,
        Some(entry) => {
            let key = if look.is_wide() { "dicts.wait_and_read" } else { "dicts.wait_briefly" };
            let label = text!(words, key, span = words.span(left_ms + OVERDUE_MS), read = read(entry));
            Some((label, Action::Run(vec![wait(left_ms + OVERDUE_MS), read_line(entry)])))
        }
        None => Some(look.button("dicts.wait", wait(left_ms + 1))),
    }
}

/// The selected key if it is dead, or else another dead key, or else the one with the earliest deadline.
fn soonest_to_die(look: Look<'_>) -> Option<&Entry> {
    let (db, now_ms) = (look.node.db(), look.node.now_ms());
    let earliest_ms = db.earliest_deadline_ms()?;
    let mut ids: Vec<_> = look.session.page.selected.iter().filter_map(|key| look.node.find(key)).collect();
    let mut cursor = 0;
    for _ in 0..BUCKETS_SEARCHED {
        cursor = db.expires().scan(cursor, |bucket| ids.extend(db.expires().chain(bucket)));
        let is_due = |entry: &&Entry| entry.is_dead(now_ms) || entry.deadline_ms() == Some(earliest_ms);
        if let Some(entry) = ids.drain(..).map(|id| db.entry(id)).find(is_due) {
            return Some(entry);
        }
    }
    None
}

/// The hash to centre a big table on: of the key in the news, the selected one, a dead one, or any.
fn focus(look: Look, news: Option<&Bytes>) -> u32 {
    let (server, db) = (look.node.server(), look.node.db());
    let dead = || soonest_to_die(look).filter(|entry| entry.is_dead(server.now_ms())).map(|entry| &entry.name);
    let key = news.or(look.session.page.selected.as_ref()).or_else(dead);
    key.map(|key| server.hash(key)).or_else(|| db.main().ids().next().map(|id| db.main().hash_of(id))).unwrap_or(0)
}

/// The keys that `changes` took out of the tables, and that are still missing.
fn departed<'a>(look: Look, changes: impl Iterator<Item = &'a Change>) -> Vec<Bytes> {
    let is_gone = |change: &&Change| change.what.ends_key() && look.node.find(&change.key).is_none();
    changes.filter(is_gone).map(|change| change.key.clone()).collect()
}

/// For anything but a Redis command: time passing, a LAB command, Play, or a run that has just been opened.
fn tell_changes<'a>(beats: &mut Beats<'a>, look: Look<'a>, before: Option<&'a Server>) {
    let (now, words) = (look.node.server(), look.words);
    let latest = news::latest(look);
    let focus = [focus(look, latest.filter(|_| !look.session.is_flowing()).map(|change| &change.key))];
    let waited_ms = look.line().map_or(0, |line| (now.now_us() - line.began_us) / 1000);

    let expiry = latest.filter(|change| waited_ms > 0 && matches!(change.what, What::Expired { .. }));
    if let Some((before, expiry)) =
        before.zip(expiry).filter(|(before, expiry)| before.peek(expiry.db, &expiry.key).is_some())
    {
        let tables = move || Tables::new(look, &[before, now], &focus, &[&expiry.key]);
        let What::Expired { deadline_ms } = expiry.what else { return };
        let dying = Frame { now_ms: now.wall_ms(expiry.at_us).max(deadline_ms + 1), ..Frame::of(before) };
        beats.add(sentence!(words, "dicts.passes_deadline", key = name(&expiry.key)), move || tables().draw(&dying));
        let gone = departed(look, news::changes(look));
        let others = look.line().and_then(news::expired_in).filter(|&keys| keys > 1);
        let caption =
            news::about_change(look, expiry).and(others.map(|keys| sentence!(words, "dicts.in_all", n = count(keys))));
        beats.add(caption, move || tables().draw(&Frame { gone: gone.clone(), ..Frame::of(now) }));
        return;
    }

    let caption = match latest {
        Some(change) => news::about_change(look, change),
        None => news::about_state(look),
    };
    beats.add(caption, move || Tables::new(look, &[now], &focus, &[]).draw(&Frame::of(now)));
}
