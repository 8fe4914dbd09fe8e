//! Playing and judging lessons, whose types come from `lessonc`. docs/lessons.md describes what a plan can say.
//!
//! It reads a [`Session`](crate::session::Session) and says which actions to send to it. It knows nothing of Yew or the DOM.

mod agenda;
pub mod check;
mod demo;
mod play;
mod progress;
mod rehearsal;
mod saved;
mod slip;
mod ticks;
mod view;

pub use demo::{Demo, excerpt};
pub use lessonc::{Element, Item, Lesson, Node, Summary, Word, plain_text};
pub use play::{Figures, Play};
pub use progress::{Progress, Standing};
pub use rehearsal::Rehearsal;
pub use saved::Saved;
pub use slip::Slip;
