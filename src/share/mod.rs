//! What a writer takes away: a snippet that they have edited, and pictures of it.
//!
//! ```text
//! Draft -> Edits -> Plan -> Rehearsal -> Film of Shots -> frames of standalone SVG
//! ```
//!
//! All of it works on a copy of the run, and knows nothing of Yew or the DOM. Embedded figures do not download it.

pub mod caption;
pub mod draft;
pub mod film;
pub mod frame;
pub mod ink;
pub mod numbers;
pub mod rehearsal;
