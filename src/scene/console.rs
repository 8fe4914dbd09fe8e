//! The words and buttons of a console that stands alone in a card. Its stage is the console itself.

use super::lifetime::fate::{account, cause_of_expiry, explain};
use super::lifetime::{Rows, Side, next_for};
use super::story::{Aside, Beats, Story};
use super::units::name;
use super::{Look, read_command, read_line};
use crate::engine::Bytes;
use crate::lab::{advance_line, cli};
use crate::session::Action;

pub const NAME: &str = "console";
pub const EXAMPLE: &str = "SET session:1 alice EX 15\nTTL session:1";

/// Two buttons that name a longer key would not fit on a phone.
const MOST_BUTTON_BYTES: usize = 10;
/// A longer wait is better told in minutes or hours, by the lifetime figure's button.
const LONGEST_WAIT_MS: i64 = 590_000;

pub fn tell(look: Look) -> Story {
    let (node, session) = (look.node, look.session);
    let named = node.lives().named(node.db_index()).next().map(|life| &life.key);
    let key = session.page.selected.as_ref().or(named).cloned();
    // Another figure of the run may not have told the ending yet.
    let caption = match key.as_ref().filter(|_| !session.is_telling()) {
        Some(key) => match cause_of_expiry(look, key) {
            Some(cause) => cause.and(sentence!(look.words, "console.gone")),
            None => explain(look, &account(look, key), key),
        },
        None => sentence!(look.words, "console.invitation"),
    };
    let mut buttons = Vec::new();
    if let Some(key) = &key {
        let read = node.find(key).map_or("GET", |id| read_command(node.db().entry(id)));
        let button = |verb| (format!("{verb} {}", name(key)), Action::line(format!("{verb} {}", cli::word(key))));
        buttons.extend(["TTL", read].map(button).into_iter().filter(|_| key.len() <= MOST_BUTTON_BYTES));
    }
    let otherwise = || next_for(look, &Rows::of(look, &[Side { node, label: None }], key.as_slice()).tracks);
    let action = key.as_ref().and_then(|key| wait_and_read(look, key)).unwrap_or_else(otherwise);
    buttons.retain(|(label, _)| *label != action.0);
    let mut beats = Beats::default();
    beats.add(caption, move || look.blank());
    beats.offering(action, Aside::Buttons(buttons))
}

/// With no picture, only a reply can show that the key has gone.
fn wait_and_read(look: Look, key: &Bytes) -> Option<(String, Action)> {
    let entry = look.node.db().entry(look.node.find(key)?);
    let left_ms = Some(entry.deadline_ms()?.saturating_sub(look.node.now_ms()));
    let wait_ms = (left_ms.filter(|ms| (0..LONGEST_WAIT_MS).contains(ms))? / 1000 + 1) * 1000;
    let label = text!(look.words, "console.wait_and_read", span = look.words.span(wait_ms), read = read_command(entry));
    Some((label, Action::Run(vec![advance_line(wait_ms * 1000), read_line(entry)])))
}
