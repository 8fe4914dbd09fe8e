//! What the figures show, as plain data: a line's trace becomes beats, and each beat a caption and a picture of marks.
//!
//! ```text
//! line -> engine -> trace -> Story of Beats -> Picture of Marks -> SVG
//! ```
//!
//! There is one module for each figure. It reads a [`Session`] and changes nothing, and it knows nothing of Yew or the DOM.

#[macro_use]
pub mod words;

pub mod area;
pub mod chart;
pub mod compare;
pub mod console;
pub mod curve;
pub mod dicts;
pub mod down;
pub mod events;
pub mod eviction;
pub mod fields;
pub mod flow;
pub mod lifetime;
pub mod mark;
pub mod memory;
mod moment;
pub mod morris;
pub mod motion;
pub mod picture;
pub mod race;
mod said;
pub mod sampling;
pub mod story;
pub mod svg;
pub mod timeline;
pub mod topology;
mod trial;
pub mod typeset;
pub mod units;
pub mod why;

use crate::engine::commands;
use crate::engine::{Bytes, Server};
use crate::lab::{LastLine, advance_line, cli};
use crate::session::{Action, Session};
use crate::sim::NodeView;
use picture::Picture;
use words::Words;

/// From this width on, a stage has its wide layout.
pub const WIDE: f64 = 540.0;
const WIDE_HEIGHT: f64 = 256.0;
const NARROW_HEIGHT: f64 = 310.0;

/// All that a scene is made from.
#[derive(Clone, Copy)]
pub struct Look<'a> {
    pub session: &'a Session,
    /// The server on show, which need not be the console's.
    pub node: NodeView<'a>,
    pub words: &'a Words,
    /// Of the stage, in pixels at the usual size of type.
    pub width: f64,
    /// The layers that an author has chosen, of those in the figure's `LAYERS`. With none, all are drawn.
    pub layers: &'a [String],
    /// How many keys an author wants room for, in a figure that gives each a row.
    pub rows: Option<u8>,
}

impl<'a> Look<'a> {
    pub fn shows(self, layer: &str) -> bool {
        self.layers.is_empty() || self.layers.iter().any(|chosen| chosen == layer)
    }

    fn is_wide(self) -> bool {
        self.width >= WIDE
    }

    pub fn height(self) -> f64 {
        if self.is_wide() { WIDE_HEIGHT } else { NARROW_HEIGHT }
    }

    /// The usual height, or less if an author has asked for so few rows that they need less.
    fn height_for(self, needed: impl Fn(f64) -> f64) -> f64 {
        self.rows.map_or(self.height(), |rows| needed(f64::from(rows)).min(self.height()))
    }

    fn blank(self) -> Picture {
        Picture::new(self.width, self.height())
    }

    /// The line to tell the story of.
    fn line(self) -> Option<&'a LastLine> {
        self.session.last_line()
    }

    /// That line, if it was a Redis command to the server and database on show.
    fn command(self) -> Option<&'a LastLine> {
        self.line().filter(|line| !line.is_lab && (line.node, line.db) == (self.node.index(), self.node.db_index()))
    }

    /// The server on show as that line found it. A big one is not kept for a LAB command.
    fn server_before(self) -> Option<&'a Server> {
        self.line()?.servers_before.get(self.node.index()).filter(|server| server.dbs().len() > self.node.db_index())
    }

    /// The line that moves the clock to the server's next cron tick.
    pub fn next_tick_line(self) -> String {
        advance_line(self.node.server().next_tick_us() - self.node.now_us())
    }

    /// A key name of the form `prefix` and a number that is not in use, nor likely to have been, and belongs here.
    pub fn fresh_name(self, prefix: &str) -> String {
        let node = self.node;
        (self.session.lab().script().len()..)
            .map(|number| format!("{prefix}{number}"))
            .filter(|name| node.world().route(node.index(), name.as_bytes()) == node.index())
            .find(|name| node.find(name.as_bytes()).is_none())
            .unwrap_or_default()
    }

    fn button(self, key: &str, line: impl Into<String>) -> (String, Action) {
        (text!(self.words, key), Action::line(line))
    }
}

impl LastLine {
    /// Such as `OBJECT FREQ`. Empty if no command has that name.
    fn title(&self) -> String {
        commands::identify(&self.words).map(|command| command.title()).unwrap_or_default()
    }

    fn keys(&self) -> Vec<&Bytes> {
        commands::resolve(&self.words).map(|command| command.keys(&self.words).collect()).unwrap_or_default()
    }

    /// The command and its first key. Values stay off the stage.
    fn label(&self) -> String {
        let times = (self.times > 1).then(|| format!("{} ×", units::count(self.times)));
        let key = self.keys().first().map(|key| units::name(key));
        times.into_iter().chain([self.title()]).chain(key).collect::<Vec<_>>().join(" ")
    }
}

/// The command that reads a key of any type.
pub fn read_command(entry: &crate::engine::keyspace::db::Entry) -> &'static str {
    if entry.value().as_string().is_some() { "GET" } else { "TOUCH" }
}

pub fn read_line(entry: &crate::engine::keyspace::db::Entry) -> String {
    format!("{} {}", read_command(entry), cli::word(&entry.name))
}
