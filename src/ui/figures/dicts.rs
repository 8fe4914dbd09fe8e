//! The two tables: every key is in the main dict, and those with a deadline are in the expires dict as well.

use super::Drawing;
use super::inspector::{read_command, read_line};
use super::table::{Marks, is_map};
use crate::engine::commands::title;
use crate::engine::keyspace::db::Entry;
use crate::engine::observe::inspect::{Order, TableView};
use crate::engine::observe::journal::{Cause, Change, What};
use crate::engine::replication::replica::FROM_MASTER;
use crate::ui::controls::div;
use crate::ui::units::{count, name};
use crate::ui::{Action, Cx};
use yew::prelude::*;

pub const EXAMPLE: &str = "\
DEBUG SET-ACTIVE-EXPIRE 0
SET theme dark
SET logo logo.png
SET session:1 alice EX 90
SET cart:17 teapot EX 40
SET otp:7 481516 EX 15
LAB ADVANCE 18s";

const CHIPS_UP_TO_BUCKETS: u32 = 32;
/// The search for a dead key to name gives up after this many buckets.
const BUCKETS_SEARCHED: usize = 4096;
/// How long a change stays the news while other keys lie dead.
const NEWS_LASTS_US: i64 = 1_000_000;

pub fn draw(cx: Cx) -> Drawing {
    let (shown, words) = (cx.node(), cx.words);
    let (db, now_ms) = (shown.db(), shown.now_ms());
    let dead = dead_entry(cx);
    let selected = cx.session.page.selected.as_ref().or(dead.map(|entry| &entry.name));

    let (main, expires) =
        (TableView::of(db, db.main(), Order::Index, now_ms), TableView::of(db, db.expires(), Order::Index, now_ms));
    let marks = Marks { now_ms, chips_up_to_buckets: CHIPS_UP_TO_BUCKETS, selected, ..Marks::default() };
    let mut legend = vec![
        ("glyph alive left-8", "legend.alive"),
        ("glyph dead", "legend.dead"),
        ("glyph permanent", "legend.permanent"),
    ];
    if is_map(&main) {
        legend = vec![
            ("cell alive load-3", "legend.map_alive"),
            ("cell dead-4", "legend.dead"),
            ("cell permanent load-3", "legend.permanent"),
            ("", "legend.map"),
        ];
    }
    let body = div(
        "dicts",
        [
            cx.table("main", &main, &marks),
            div(
                "column",
                [cx.table("expires", &expires, &Marks { with_deadlines: true, ..marks }), cx.inspector(selected)],
            ),
            cx.legend(&legend),
        ],
    );

    let add = |key, prefix, rest| (text!(words, key), Action::line(format!("SET {} {rest}", cx.fresh_name(prefix))));
    let (with_ttl, without_ttl) = (add("dicts.add_ttl", "code:", "1234 EX 10"), add("dicts.add", "page:", "hello"));
    let actions = match (dead, db.earliest_deadline_ms()) {
        (Some(entry), _) => vec![
            (format!("{} {}", read_command(entry), name(&entry.name)), Action::line(read_line(entry))),
            with_ttl,
            without_ttl,
        ],
        (None, Some(deadline_ms)) if (now_ms..now_ms + 86_400_000).contains(&deadline_ms) => {
            let wait = crate::lab::advance_line((deadline_ms + 1) * 1000 - shown.now_us());
            vec![(text!(words, "dicts.wait"), Action::line(wait)), with_ttl, without_ttl]
        }
        _ => vec![with_ttl, without_ttl],
    };
    Drawing {
        sentence: [sentence(cx, dead), rehash_clause(cx)].into_iter().collect(),
        body,
        actions,
        settings: vec![cx.active_expiry_switch()],
        step: Some(Action::line(cx.next_tick_line())),
    }
}

/// The selected key if it is dead, or else any dead key.
fn dead_entry(cx: Cx<'_>) -> Option<&Entry> {
    let (db, now_ms) = (cx.node().db(), cx.node().now_ms());
    db.earliest_deadline_ms().filter(|&deadline_ms| deadline_ms < now_ms)?;
    let mut ids: Vec<_> = cx.session.page.selected.as_ref().and_then(|key| cx.find_key(key)).into_iter().collect();
    let mut cursor = 0;
    for _ in 0..BUCKETS_SEARCHED {
        cursor = db.expires().scan(cursor, |bucket| ids.extend(db.expires().chain(bucket)));
        if let Some(entry) = ids.drain(..).map(|id| db.entry(id)).find(|entry| entry.is_dead(now_ms)) {
            return Some(entry);
        }
    }
    None
}

fn sentence(cx: Cx, dead: Option<&Entry>) -> Html {
    let (shown, words) = (cx.node(), cx.words);
    let (db, now_ms) = (shown.db(), shown.now_ms());
    let dead_keys = db.dead_keys(now_ms);
    let changes_before = cx.session.page.views.changes_before;
    let changes = shown.changes_since(changes_before).rev().filter(|change| change.db == shown.db_index());
    let is_news = |change: &&Change| dead_keys == 0 || shown.now_us() - change.at_us < NEWS_LASTS_US;
    if let Some(latest) = changes.clone().next().filter(is_news) {
        // Of all that one command did to the key, losing or meeting a deadline teaches most.
        let same_command = changes.take_while(|change| {
            change.key == latest.key && change.at_us == latest.at_us && change.cause == latest.cause
        });
        let lesson = same_command.clone().find(|change| matches!(change.what, What::TtlLost { .. }));
        return about_change(cx, lesson.unwrap_or(latest));
    }
    match (dead, dead_keys, db.earliest_deadline_ms()) {
        (_, 1.., _) if shown.server().role.is_replica() => say!(words, "dicts.replica_dead", n = count(dead_keys)),
        (Some(entry), 1, _) => say!(words, "dicts.one_dead", key = name(&entry.name)),
        (_, 1.., _) => say!(words, "dicts.many_dead", n = count(dead_keys)),
        _ if db.main().is_empty() => say!(words, "dicts.empty"),
        (_, _, None) => say!(words, "dicts.no_deadlines", n = count(db.main().len())),
        (_, _, Some(next_ms)) => say!(
            words,
            "dicts.all_alive",
            n = count(db.main().len()),
            ttl = count(db.expires().len()),
            next = words.span(next_ms - now_ms)
        ),
    }
}

fn about_change(cx: Cx, change: &Change) -> Html {
    let (shown, words, key, at_ms) = (cx.node(), cx.words, name(&change.key), cx.wall_ms(change.at_us));
    let command = if let Cause::Command(command) = change.cause { title(command) } else { String::new() };
    let has_deadline = cx.find_key(&change.key).is_some_and(|id| shown.db().entry(id).deadline_ms().is_some());
    let (template, ms) = match change.what {
        What::Expired { deadline_ms } if change.cause == Cause::ExpireCycle => {
            ("dicts.cycle_expired", at_ms - deadline_ms)
        }
        What::Expired { deadline_ms } => ("dicts.lazily_expired", at_ms - deadline_ms),
        What::Evicted { .. } => ("dicts.evicted", 0),
        What::TtlSet { deadline_ms } if deadline_ms < at_ms => ("dicts.stored_dead", 0),
        What::TtlSet { deadline_ms } => ("dicts.ttl_set", deadline_ms - shown.now_ms()),
        What::TtlRemoved => ("dicts.ttl_removed", 0),
        What::TtlLost { .. } => ("dicts.ttl_lost", 0),
        What::Deleted if change.client == FROM_MASTER => ("dicts.deleted_by_master", 0),
        What::Lost if !command.is_empty() => ("dicts.never_arrived", 0),
        What::Deleted | What::Left(_) => ("dicts.deleted", 0),
        What::Flushed => ("dicts.flushed", 0),
        _ if change.cause == Cause::Load => ("dicts.loaded", 0),
        What::Arrived(_) if has_deadline => ("dicts.arrived_with_ttl", 0),
        _ if has_deadline => ("dicts.written_ttl_kept", 0),
        _ => ("dicts.written", 0),
    };
    say!(words, template, key = key, command = command, span = words.span(ms))
}

fn rehash_clause(cx: Cx) -> Html {
    let db = cx.node().db();
    let Some(dict) = [db.main(), db.expires()].into_iter().find(|dict| dict.is_rehashing()) else {
        return Html::default();
    };
    let key = if dict.array_len(1) > dict.array_len(0) { "dicts.growing" } else { "dicts.shrinking" };
    [" ".into(), say!(cx.words, key)].into_iter().collect()
}
