//! Making room when memory is over `maxmemory`. Start with `pass.rs`, then `pool.rs`, `lru.rs` and `lfu.rs`.
//!
//! The ideal victim is the worst key of all, but finding it would need either a search of every key or an index
//! updated on every read. Redis does neither. It scores a few keys taken at random, keeps the best candidates in a
//! small pool, and evicts the best of those: nearly as good, at no cost until memory is full.
//!
//! This room deletes keys through `keyspace`, and tells `observe` and `replication` that it has. `policy`, `lru` and
//! `lfu` touch nothing, so any room may use them.

pub mod lfu;
pub mod lru;
mod pass;
pub(super) mod policy;
pub mod pool;
mod state;
mod statistics;

pub use policy::{Policy, Ranking};
pub use state::{Eviction, Outcome, Squeeze};
