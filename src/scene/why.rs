//! What became of one key: its bar with its ending, beside the little that a real server would show of it.

use super::Look;
use super::fate::{account, explain};
use super::lifetime::{Rows, Side, Sweep, next_for};
use super::picture::{PILL_HEIGHT, Picture, Spot};
use super::story::{Aside, Beats, Pace, Story};
use super::typeset::Font;
use super::units::{count, name, rough};
use crate::engine::Bytes;
use crate::engine::observe::journal::What;
use crate::lab::cli;
use crate::session::Action;

pub const EXAMPLE: &str = "\
SET cart:17 teapot EX 3600
LAB ADVANCE 5s
LAB CLIENT checkout
SET cart:17 kettle
LAB ADVANCE 3.02s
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
    let to = rows.now();
    let waited_ms =
        look.line().filter(|_| !look.session.page.has_picked).map(|line| node.server().wall_ms(line.began_us));
    let sweep = Sweep { from_ms: waited_ms.unwrap_or(to.ms), to };
    let draw = move || {
        let mut picture = look.blank();
        let top = if look.shows("others") { OTHERS_HEIGHT } else { 0.0 };
        let counters = if look.shows("counters") { COUNTERS_HEIGHT + 4.0 } else { 0.0 };
        if !look.shows("life") {
            picture.height = top + counters;
        }
        let bottom = picture.height - counters;
        if look.shows("others") {
            draw_others(&mut picture, look, &gone, key.as_ref());
        }
        if look.shows("life") {
            rows.draw(&mut picture, look, (top, bottom), sweep);
        }
        if look.shows("counters") {
            draw_counters(&mut picture, look, account.as_ref().map_or("", |account| account.state), sweep);
        }
        picture
    };
    let mut beats = Beats::default();
    beats.add(caption, draw).paced(if sweep.is_still() { Pace::Full } else { Pace::Sweep });
    beats.offering(action, Aside::Buttons(buttons))
}

fn draw_others(picture: &mut Picture, look: Look, gone: &[Bytes], shown: Option<&Bytes>) {
    if gone.is_empty() {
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
fn draw_counters(picture: &mut Picture, look: Look, state: &str, sweep: Sweep) {
    let (words, stats, width) = (look.words, look.node.server().stats(), picture.width);
    let top = picture.height - COUNTERS_HEIGHT;
    picture.panel("counters", "", (0.0, top), (width, picture.height));
    let heading = text!(words, "why.evidence");
    picture.label("counters title", "muted", Spot::from(10.0, top + 14.0, width - 20.0), &heading);
    let counters = [("expired_keys", "expired", stats.expired_keys), ("evicted_keys", "evicted", stats.evicted_keys)];
    let mut left = 10.0;
    for (counter, cause, value) in counters {
        let (class, is_moved) = (if cause == "expired" { "dead" } else { "evicted" }, state == cause);
        let number = if look.is_wide() || value < 1000 { value.to_string() } else { rough(value) };
        let (spot, text) = (Spot::from(left, top + 35.0, width - left), format!("{counter}:{number}"));
        let mark = picture.write(counter, if is_moved { class } else { "" }, Font::Mono, spot, &text);
        left = sweep.at(mark, sweep.to.ms).bounds().1.0 + 4.0;
        if is_moved {
            let moved = if look.is_wide() { text!(words, "why.moved") } else { "+1".to_owned() };
            let mark = picture.write("moved", class, Font::Bold, Spot::from(left, top + 35.0, width), &moved);
            left = sweep.at(mark, sweep.to.ms).bounds().1.0;
        }
        left += if look.is_wide() { 24.0 } else { 12.0 };
        picture.tell(counter, count(value));
    }
}
