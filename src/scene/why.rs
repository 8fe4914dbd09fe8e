//! What became of one key: its bar with its ending, beside the little that a real server would show of it.

use super::Look;
use super::lifetime::fate::{account, explain};
use super::lifetime::{Moment, Rows, Side, Sweep, next_for};
use super::picture::{PILL_HEIGHT, Picture, Spot};
use super::story::{Aside, Beats, Pace, Story};
use super::typeset::Font;
use super::units::{count, name, rough};
use crate::engine::observe::journal::What;
use crate::engine::{Bytes, Server};
use crate::lab::cli;
use crate::session::Action;
use crate::sim::lives::Event;
use std::rc::Rc;

pub const EXAMPLE: &str = "\
SET cart:17 teapot EX 3600
LAB ADVANCE 4.02s
LAB CLIENT checkout
EXPIRE cart:17 10
LAB CLIENT console
LAB ADVANCE 6s";

pub const LAYERS: &[&str] = &["life", "counters", "others"];

const OTHERS_SHOWN: usize = 5;
const OTHERS_HEIGHT: f64 = PILL_HEIGHT + 6.0;
const COUNTERS_HEIGHT: f64 = 50.0;

/// The keys that went last, latest first, and the key to tell of: the first of those, until the reader picks another.
pub fn keys(look: Look) -> (Vec<Bytes>, Option<Bytes>) {
    let (node, mut gone, mut latest) = (look.node, Vec::<Bytes>::new(), None);
    for change in node.changes_since(0).rev() {
        if change.db == node.db_index() && change.what != What::Flushed {
            latest = latest.or(Some(&change.key));
            if gone.len() < OTHERS_SHOWN && node.find(&change.key).is_none() && !gone.contains(&change.key) {
                gone.push(change.key.clone());
            }
        }
    }
    let key = look.session.page.selected.as_ref().or(gone.first()).or(latest).cloned();
    (gone, key)
}

pub fn tell(look: Look) -> Story {
    let ((gone, key), words, node) = (keys(look), look.words, look.node);
    let mut rows = Rows::of(look, &[Side { node, label: None }], key.as_slice());
    (rows.picked, rows.others) = (key.clone(), 0);
    let account = key.as_ref().map(|key| account(look, key));
    let caption = match (&account, &key) {
        (Some(account), Some(key)) => explain(look, account, key),
        _ => sentence!(words, "why.empty"),
    };
    let command = |key: &Bytes, verb: &str, rest: &str| {
        (
            format!("{verb}{}", if verb == "EXPIRE" { rest } else { "" }),
            Action::line(format!("{verb} {}{rest}", cli::word(key))),
        )
    };
    let (action, buttons) =
        match key.as_ref().map(|key| (key, node.find(key).map(|id| node.db().entry(id).deadline_ms()))) {
            Some((key, None)) => {
                let line = format!("SET {} hello EX 10", cli::word(key));
                ((text!(words, "why.write", key = name(key)), Action::line(line)), Vec::new())
            }
            Some((key, Some(deadline_ms))) => {
                let action =
                    if deadline_ms.is_some() { next_for(look, &rows.tracks) } else { command(key, "EXPIRE", " 10") };
                (action, vec![command(key, "SET", " other"), command(key, "DEL", "")])
            }
            None => (next_for(look, &[]), Vec::new()),
        };
    let waited_ms =
        look.line().filter(|_| !look.session.page.has_picked).map(|line| node.server().wall_ms(line.began_us));
    let mut sweep = Sweep { from_ms: waited_ms.unwrap_or(rows.now().ms), to: rows.now() };
    let (rows, mut beats) = (Rc::new(rows), Beats::default());
    if let Some((key, (before, deadline_ms))) = key.clone().zip(lone_expiry(look, &rows, sweep)) {
        let (rows, until) = (rows.clone(), Sweep { to: Moment::end_of(deadline_ms), ..sweep });
        let (caption, gone) = (sentence!(words, "why.due", key = name(&key)), gone.clone());
        let others: Vec<_> = gone.into_iter().filter(|other| *other != key).collect();
        beats.add(caption, move || draw(look, &rows, &others, (before, ""), until)).paced(Pace::Sweep);
        sweep.from_ms = deadline_ms;
    }
    let state = account.map_or("", |account| account.state);
    let pace = if sweep.is_still() { Pace::Full } else { Pace::Sweep };
    beats.add(caption, move || draw(look, &rows, &gone, (node.server(), state), sweep)).paced(pace);
    beats.offering(action, Aside::Buttons(buttons))
}

/// If the key's deadline passed in this line and no other key went, the counters at that deadline are those before the line.
fn lone_expiry<'a>(look: Look<'a>, rows: &Rows, sweep: Sweep) -> Option<(&'a Server, i64)> {
    let (before, last) = (look.server_before()?, rows.tracks.first()?.life.steps.last()?);
    let Event::Ended(What::Expired { deadline_ms }) = last.event else { return None };
    let (then, now) = (before.stats(), look.node.server().stats());
    let is_lone = (then.expired_keys + 1, then.evicted_keys) == (now.expired_keys, now.evicted_keys);
    (is_lone && (sweep.from_ms + 1..sweep.to.ms).contains(&deadline_ms)).then_some((before, deadline_ms))
}

fn draw(look: Look, rows: &Rows, gone: &[Bytes], (server, state): (&Server, &str), sweep: Sweep) -> Picture {
    let mut picture = look.blank();
    let top = if look.shows("others") { OTHERS_HEIGHT } else { 0.0 };
    let counters = if look.shows("counters") { COUNTERS_HEIGHT + 4.0 } else { 0.0 };
    if !look.shows("life") {
        picture.height = top + counters;
    }
    let bottom = picture.height - counters;
    // Above its own bar, a list of just that key offers no choice.
    if look.shows("others") && (!look.shows("life") || gone != rows.picked.as_slice()) {
        draw_others(&mut picture, look, gone, rows.picked.as_ref());
    }
    if look.shows("life") {
        rows.draw(&mut picture, look, (top, bottom), sweep, None);
    }
    if look.shows("counters") {
        draw_counters(&mut picture, look, server, state, sweep);
    }
    picture
}

fn draw_others(picture: &mut Picture, look: Look, gone: &[Bytes], shown: Option<&Bytes>) {
    if gone.is_empty() && look.shows("life") {
        return;
    }
    let (heading, y) = (text!(look.words, "why.others"), PILL_HEIGHT / 2.0 + 1.0);
    let mut left = picture.label("others", "muted", Spot::from(0.0, y, picture.width), &heading).bounds().1.0 + 6.0;
    for (nth, key) in gone.iter().enumerate() {
        let (class, room) = (if Some(key) == shown { "key selected" } else { "key" }, picture.width - left - 1.0);
        if room >= (Font::Mono.width_of(&name(key)) + 20.0).min(120.0) {
            let spot = Spot::from(left, y, room.min(180.0));
            left = picture.pill(format!("other {nth}"), class, spot, &name(key)).selecting(key).bounds().1.0 + 6.0;
        }
    }
}

/// The two counters of INFO, and which of them this key has moved.
fn draw_counters(picture: &mut Picture, look: Look, server: &Server, state: &str, sweep: Sweep) {
    let (words, stats, width) = (look.words, server.stats(), picture.width);
    let top = picture.height - COUNTERS_HEIGHT;
    picture.panel("counters", "", (0.0, top), (width, picture.height));
    let heading = text!(words, if ["expired", "evicted"].contains(&state) { "why.counted" } else { "why.counters" });
    picture.label("counters title", "muted", Spot::from(10.0, top + 14.0, width - 20.0), &heading);
    let counters = [("expired_keys", "expired", stats.expired_keys), ("evicted_keys", "evicted", stats.evicted_keys)];
    let mut left = 10.0;
    for (counter, cause, value) in counters {
        let (class, is_moved) = (if cause == "expired" { "dead" } else { "evicted" }, state == cause);
        let number = if look.is_wide() || value < 1000 { value.to_string() } else { rough(value) };
        let (spot, text) = (Spot::from(left, top + 35.0, width - left), format!("{counter}:{number}"));
        let mark = picture.write(counter, if is_moved { class } else { "" }, Font::Mono, spot, &text);
        left = sweep.at(mark, sweep.to.ms).bounds().1.0 + 4.0;
        if is_moved && look.is_wide() {
            let moved = text!(words, "why.moved");
            let mark = picture.write("moved", class, Font::Bold, Spot::from(left, top + 35.0, width), &moved);
            left = sweep.at(mark, sweep.to.ms).bounds().1.0;
        }
        left += if look.is_wide() { 24.0 } else { 12.0 };
        picture.tell(counter, count(value));
    }
}
