//! One Redis server as a pure state machine: time and a seed come in, replies and changes go out.

pub mod bytes;
pub mod clients;
pub mod commands;
pub mod config;
pub mod cost;
mod cron;
pub mod db;
mod deadlines;
pub mod dict;
mod dispatch;
pub mod error;
pub mod evict;
pub mod expire;
mod fit;
pub mod glob;
pub mod inspect;
pub mod journal;
mod keyspace;
mod lazyfree;
pub mod lfu;
pub mod limits;
pub mod lru;
pub mod memory;
pub mod number;
pub mod random;
pub mod reply;
mod server;
pub mod storage;
pub mod trace;
pub mod value;

pub use bytes::Bytes;
pub use dispatch::Executed;
pub use error::Error;
pub use reply::Reply;
pub use server::Server;
