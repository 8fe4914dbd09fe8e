//! Deleting keys whose deadline has passed. Start with `lazy.rs`, then `active.rs`.
//!
//! Redis sets no timer for a key and keeps no queue of deadlines. A dead key stays until something notices it: a
//! command that names it, or a cycle that goes looking. Nothing is spent on ordering deadlines, and in return some dead
//! keys hold memory for a long time.
//!
//! This room deletes keys through `keyspace`, and tells `observe` and `replication` that it has.

mod active;
mod lazy;
mod state;
mod statistics;

pub(super) use active::SCAN_STEPS_PER_WANTED_KEY;
pub use active::{CLASSIC_TOLERATED_DEAD_KEYS, TOO_SPARSE_PERCENT};
pub use state::{Algorithm, Ending, Expiry, Pace, Rules, Tally};
