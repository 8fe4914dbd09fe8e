//! The world around the servers: one virtual clock, and the event loop that runs their timers.

mod connections;
mod fill;
mod mail;
mod world;

pub use connections::CONSOLE;
pub use fill::{Fill, FillSpec, Jitter};
pub use mail::Push;
pub use world::World;
