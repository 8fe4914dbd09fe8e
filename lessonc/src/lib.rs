//! The types of a compiled lesson, which the page reads, and with the feature `compile`, the compiler that makes them.
//! docs/lessons.md describes its input.

#[cfg(feature = "compile")]
pub mod compile;
mod lesson;

pub use lesson::{Element, Item, Lesson, Node, Summary, Word, first_word, plain_text};
