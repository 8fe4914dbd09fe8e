//! Views of a server for the figures. Looking changes nothing, and costs about the same for any number of keys.

mod band;
mod lineup;
mod table;
mod usage;

pub use band::{Band, Level};
pub use lineup::{Lineup, Standing};
pub use table::{ArrayView, Cell, Detail, KeyView, Order, TableView};
pub use usage::Usage;
