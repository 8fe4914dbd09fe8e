//! What the figures read: the journal, traces, views and running totals.

pub mod inspect;
pub mod journal;
pub(super) mod latency;
pub mod lifetime;
pub mod trace;
