//! Where keys live: storage, hash tables, values, databases, and the memory that they take.

mod access;
pub mod db;
pub(super) mod deadlines;
pub mod dict;
pub mod key_counts;
pub(super) mod lazyfree;
pub mod memory;
pub mod storage;
pub mod value;

pub(super) use access::Lookup;
