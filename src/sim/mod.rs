//! The world around the servers: one virtual clock, and the event loop that runs their timers.

mod fill;
mod world;

pub use fill::{Fill, FillSpec, Jitter};
pub use world::World;
