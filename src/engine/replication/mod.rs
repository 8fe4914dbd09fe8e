//! A server among others: its role, the stream of writes that it sends, what a replica does with it, and cluster slots.

pub mod propagate;
pub mod replica;
pub mod role;
pub mod slots;
