//! Views of a server for the figures. Looking changes nothing, and costs about the same for any number of keys.

mod band;
mod excerpt;
mod lineup;
mod roster;
mod table;
mod usage;

pub use band::{Band, Level};
pub use excerpt::{Excerpt, place_in_walk};
pub use lineup::{Lineup, Standing};
pub use roster::{ROSTER_KEYS, Resident};
pub use table::{ArrayView, Cell, Detail, KeyView, Order, TableView};
pub use usage::Usage;
