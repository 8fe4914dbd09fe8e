//! Where keys live.
//!
//! From the bottom up: `storage`, `allocation`, `dict`, `value`, `object`, `deadlines`, `timed_hashes` and `db`. Each may use those before it,
//! `basics` and `config`, and none knows of `Server`. On top, `access`, `lazyfree` and `memory` are the server's own
//! ways to look keys up, free them and weigh them.

mod access;
pub mod allocation;
pub mod db;
pub(super) mod deadlines;
pub mod dict;
pub(super) mod lazyfree;
pub mod memory;
pub mod object;
pub mod storage;
pub mod timed_hashes;
pub mod value;

pub(super) use access::Lookup;
