//! Deleting keys whose deadline has passed. Start with `lazy.rs`, then `active.rs`. `fields` is for the
//! fields of a hash, which have deadlines of their own on the newer servers.
//!
//! Redis sets no timer for a key and keeps no queue of deadlines. A dead key stays until something notices it: a
//! command that names it, or a cycle that goes looking. Nothing is spent on ordering deadlines, and in return some dead
//! keys hold memory for a long time.
//!
//! This room deletes keys through `keyspace`, and tells `observe` and `replication` that it has.

mod active;
mod fields;
mod lazy;
mod state;
mod statistics;

pub use active::{CLASSIC_TOLERATED_DEAD_KEYS, TOO_SPARSE_PERCENT};
pub use state::{Algorithm, Ending, Expiry, Pace, Rules, Tally};
