//! The page. Components hold no simulation state: they draw a [`Session`] and send it [`Action`]s.

#[macro_use]
mod words;

mod card;
mod console;
mod controls;
mod figures;
mod nodes;
mod playground;
mod session;
mod store;
mod traffic_form;
mod transport;
mod units;

pub use card::{CONSOLE_EXAMPLE, Card, CardProps, Part};
pub use figures::Figure;
pub use playground::{Playground, PlaygroundProps};
pub use session::{Action, Lesson, Opening, Source, TrialAction};
pub use store::{Recorder, Store};
pub use words::Words;

use session::Session;
use std::rc::Rc;

/// What drawing needs: the session to show, the store to send actions to, and a language.
#[derive(Clone, Copy)]
struct Cx<'a> {
    session: &'a Session,
    store: &'a Rc<Store>,
    words: &'a Words,
}
