//! Faster ways to the very state that the plain code would reach. They are ours, not Redis's.
//!
//! - `read_ahead` brings memory into the cache just before it is needed, and `forecast` keeps what it found.
//! - `idle` skips the ticks of a server that has nothing to do.
//! - `quiet` recalls ticks that look at keys but can find none dead.
//! - The world's bursts and coasting (`sim/traffic/burst.rs`, `sim/coast.rs`) obey the same switch.
//!
//! This room may read any other. The others reach it only through one-line calls on `Server` and `Db`.

mod chains;
mod forecast;
mod idle;
mod quiet;
pub mod read_ahead;

use crate::engine::Server;
use quiet::Laps;

#[derive(Clone, Debug, Default)]
pub(super) struct Shortcuts {
    are_off: bool,
    /// One for each database.
    laps: Vec<Laps>,
}

impl Server {
    pub fn takes_shortcuts(&self) -> bool {
        !self.shortcuts.0.are_off
    }

    /// They are on at first. Without them a long wait takes more work, so it meets `Limit::Work` sooner.
    pub fn set_shortcuts(&mut self, are_on: bool) {
        self.shortcuts.0.are_off = !are_on;
    }
}
