//! One Redis server as a pure state machine: time and a seed come in, replies and changes go out.
//!
//! `server.rs` is all of its state. A command comes in through `dispatch.rs`, and time through `cron.rs`. Each folder
//! adds its own methods to [`Server`], and `expire` and `evict` are the ones to read first.
//!
//! The low rooms know nothing of `Server`, and each uses only those before it: `basics`, `version`, `config`, and in `keyspace`
//! the storage, tables, values and databases. `tests/engine/layout.rs` holds them to that.

pub mod basics;
pub mod clients;
pub mod commands;
pub mod config;
mod cron;
pub mod disk;
mod dispatch;
pub mod evict;
pub mod expire;
pub mod keyspace;
pub mod observe;
pub mod replication;
mod scripts;
mod serve;
mod server;
pub mod shortcuts;
mod upgrade;
pub mod version;

pub use basics::bytes::Bytes;
pub use basics::error::Error;
pub use basics::reply::Reply;
pub use dispatch::Executed;
pub use server::Server;
pub use version::Version;
