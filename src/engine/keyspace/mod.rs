//! Where keys live.
//!
//! From the bottom up: `storage`, `allocation`, `dict`, `value`, `deadlines` and `db`. Each may use those before it,
//! `basics` and `config`, and none knows of `Server`. On top, `access`, `lazyfree` and `memory` are the server's own
//! ways to look keys up, free them and weigh them.

mod access;
pub mod allocation;
pub mod db;
pub(super) mod deadlines;
pub mod dict;
pub(super) mod lazyfree;
pub mod memory;
pub mod storage;
pub mod value;

pub(super) use access::Lookup;
