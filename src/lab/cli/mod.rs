//! redis-cli's side of a conversation: splitting a typed line, and printing a reply.

mod print;
mod split;

pub use crate::engine::basics::quote::readable;
pub use print::print;
pub use split::{join, repeat_count, split, word};
