//! The words and buttons of a console that stands alone in a card. Its stage is the console itself.

use super::fate::{account, explain};
use super::lifetime::{Rows, Side, next_for};
use super::story::{Aside, Beats, Story};
use super::units::name;
use super::{Look, read_command};
use crate::lab::cli;
use crate::session::Action;

pub const NAME: &str = "console";
pub const EXAMPLE: &str = "SET session:1 alice EX 15\nTTL session:1";

/// Two buttons that name a longer key would not fit on a phone.
const MOST_BUTTON_BYTES: usize = 10;

pub fn tell(look: Look) -> Story {
    let (node, session) = (look.node, look.session);
    let named = node.lives().named(node.db_index()).next().map(|life| &life.key);
    let key = session.page.selected.as_ref().or(named).cloned();
    // Another figure of the run may not have told the ending yet.
    let caption = match key.as_ref().filter(|_| !session.is_telling()) {
        Some(key) => explain(look, &account(look, key), key),
        None => sentence!(look.words, "console.invitation"),
    };
    let mut buttons = Vec::new();
    if let Some(key) = &key {
        let read = node.find(key).map_or("GET", |id| read_command(node.db().entry(id)));
        let button = |verb| (format!("{verb} {}", name(key)), Action::line(format!("{verb} {}", cli::word(key))));
        buttons.extend(["TTL", read].map(button).into_iter().filter(|_| key.len() <= MOST_BUTTON_BYTES));
    }
    let action = next_for(look, &Rows::of(look, &[Side { node, label: None }], key.as_slice()).tracks);
    buttons.retain(|(label, _)| *label != action.0);
    let mut beats = Beats::default();
    beats.add(caption, move || look.blank());
    beats.offering(action, Aside::Buttons(buttons))
}
