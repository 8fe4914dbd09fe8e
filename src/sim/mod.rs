//! The world around the servers: one virtual clock, and the event loop that runs their timers.
//!
//! It may touch `engine`. Each module adds methods to [`World`], and otherwise they form no cycle.

mod cluster;
mod coast;
mod connections;
mod fill;
pub mod history;
mod key_counts;
mod link;
pub mod lives;
mod mail;
mod metrics;
mod nodes;
mod replicas;
mod restart;
mod shipping;
pub mod traffic;
mod upgrade;
mod values;
mod view;
mod world;

pub use connections::CONSOLE;
pub use fill::{Collection, Fill, FillSpec};
pub use link::{Link, Parcel};
pub use mail::Push;
pub use metrics::{DEADLINE_BINS, Metrics, Outlook, Series, Window};
pub use replicas::ReplicaSpec;
pub use traffic::{Histogram, Totals};
pub use values::{Jitter, Values};
pub use view::NodeView;
pub use world::World;
