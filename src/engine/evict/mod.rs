//! Making room when memory is over `maxmemory`: the loop, the policies, the pool, the LRU clock and the LFU counter.

pub mod lfu;
pub mod lru;
mod pass;
mod policy;
pub mod pool;

pub use pass::{Eviction, Outcome, Squeeze};
pub use policy::{Policy, Ranking};
