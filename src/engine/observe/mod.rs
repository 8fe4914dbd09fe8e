//! What the figures read: the journal, traces, views and running totals.
//!
//! The slow log and the latency monitor are here too. It may read any room, and changes no key. The journal also
//! passes each change on to whoever must hear of it: watchers, subscribers and a forked child.

pub mod inspect;
pub mod journal;
pub(super) mod latency;
pub mod lifetime;
pub mod trace;
