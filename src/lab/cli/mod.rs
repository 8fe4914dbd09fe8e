//! redis-cli's side of a conversation: splitting a typed line, and printing a reply.

mod print;
mod split;

pub use print::{print, quoted, readable};
pub use split::{join, split, word};
