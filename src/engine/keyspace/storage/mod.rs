//! Containers whose copies share memory, so that a checkpoint of a million keys is cheap.
//!
//! They touch nothing else.

mod growth;
mod paged;
mod slab;

pub use paged::Paged;
pub use slab::{Id, Slab};
