//! Deleting keys whose deadline has passed: when a command meets one, and in a cycle that goes looking.

mod active;
mod lazy;

pub(super) use active::SCAN_STEPS_PER_WANTED_KEY;
pub use active::{Algorithm, CLASSIC_TOLERATED_DEAD_KEYS, Ending, Expiry, Pace, Rules, TOO_SPARSE_PERCENT, Tally};
