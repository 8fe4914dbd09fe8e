//! A server among others: its role, the stream of writes that it sends, what a replica does with it, and cluster slots.
//!
//! It may read keys and run commands on this server. Carrying anything to another server is for `sim`.

mod local_ttls;
pub mod propagate;
pub mod replica;
pub mod role;
pub mod slots;
