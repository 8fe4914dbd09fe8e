//! What every other room is made of: bytes, numbers, globs, replies, limits, costs and randomness.
//!
//! It may touch nothing else in the engine.

pub mod aside;
pub mod bytes;
pub mod cost;
pub mod error;
pub mod glob;
pub mod limits;
pub mod number;
pub mod quote;
pub mod random;
pub mod reply;
pub mod resp3;
pub mod sha;
