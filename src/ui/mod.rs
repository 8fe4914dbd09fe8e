//! The page. Components hold no simulation state: they draw a [`Session`] and send it [`Action`]s.

#[macro_use]
mod words;

mod console;
mod controls;
mod figures;
mod playground;
mod session;
mod stage;
mod store;
mod transport;
mod units;

use figures::Figure;
use session::{Action, Opening, Session};
use std::rc::Rc;
use store::Store;
use words::Words;

/// Applied as an adopted stylesheet, since a host page's policy may forbid inline styles.
const STYLE: &str = concat!(
    include_str!("../../static/css/base.css"),
    include_str!("../../static/css/controls.css"),
    include_str!("../../static/css/tables.css"),
    include_str!("../../static/css/figures.css"),
    include_str!("../../static/css/console.css"),
);

/// What drawing needs: the session to show, the store to send actions to, and a language.
#[derive(Clone, Copy)]
struct Cx<'a> {
    session: &'a Session,
    store: &'a Rc<Store>,
    words: &'a Words,
}
