//! One Redis server as a pure state machine: time and a seed come in, replies and changes go out.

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
mod serve;
mod server;
pub mod shortcuts;

pub use basics::bytes::Bytes;
pub use basics::error::Error;
pub use basics::reply::Reply;
pub use dispatch::Executed;
pub use server::Server;
