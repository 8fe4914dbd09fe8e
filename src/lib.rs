//! Redis 7.2's keyspace, expiry and eviction, with the lid off.
//!
//! ```text
//! let mut lab = keyspace_lab::Lab::default();
//! lab.exec("SET k v EX 10");   // "OK"
//! lab.exec("LAB ADVANCE 11s"); // the clock moves only when told to
//! lab.exec("GET k");           // "(nil)"
//! ```
//!
//! Imports point one way: `api` → `ui` → `course`, `diagnosis`, `share` → [`scene`] → [`session`] → [`lab`] → [`sim`] → [`engine`].

#[macro_use]
pub mod scene;

#[cfg(all(target_arch = "wasm32", feature = "cards"))]
mod api;
#[cfg(feature = "web")]
pub mod course;
#[cfg(feature = "web")]
pub mod diagnosis;
pub mod engine;
pub mod lab;
pub mod session;
#[cfg(feature = "web")]
pub mod share;
pub mod sim;
#[cfg(all(target_arch = "wasm32", feature = "cards"))]
// Without `web` nothing mounts the playground, and the linker drops it.
#[cfg_attr(not(feature = "web"), allow(dead_code, unused_imports))]
mod ui;

pub use lab::{Lab, Options};
