//! The page. Components hold no simulation state: they draw a [`Session`] and send it [`Action`]s.

#[macro_use]
mod words;

mod author;
mod card;
mod console;
mod controls;
#[cfg(feature = "web")]
pub mod course;
#[cfg(feature = "web")]
pub mod diagnosis;
#[cfg(feature = "web")]
pub mod dialog;
pub mod figures;
mod nodes;
mod playground;
mod scene;
#[cfg(feature = "web")]
pub mod share;
mod store;
mod traffic_form;
mod transport;

pub use author::Authored;
pub use card::{Card, CardProps, Part};
pub use playground::{Playground, PlaygroundProps, next_beat};
pub use store::{Recorder, Store};
pub use words::Words;

use crate::scene::Look;
use crate::session::{Action, Figure, Opening, Session};
use crate::sim::NodeView;
use std::rc::Rc;

/// What drawing needs: the session to show, the store to send actions to, and a language.
#[derive(Clone, Copy)]
struct Cx<'a> {
    session: &'a Session,
    store: &'a Rc<Store>,
    words: &'a Words,
    /// The server that a card shows, wherever the console is.
    held_to: Option<usize>,
}

impl<'a> Cx<'a> {
    /// The server on show.
    fn node(self) -> NodeView<'a> {
        let world = self.session.world();
        world.at(self.held_to.unwrap_or(world.node_index()))
    }

    /// For a scene's words and actions, which do not depend on its width.
    fn look(self) -> Look<'a> {
        Look {
            session: self.session,
            node: self.node(),
            words: self.words,
            width: crate::scene::WIDE,
            layers: &[],
            rows: None,
        }
    }
}
