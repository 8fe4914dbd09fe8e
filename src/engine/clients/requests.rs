//! What a request takes before it runs. Redis parses all of it first, so it already counts in the eviction pass.

use crate::engine::Bytes;
use crate::engine::keyspace::allocation::{size_class, string_bytes};
use crate::engine::keyspace::memory::blocks::BLOCK_BYTES;
use crate::engine::keyspace::value::{EMBEDDED_MAX_BYTES, StringValue};

pub(super) const QUERY_BUFFER_BYTES: u64 = 20_480;
/// A word this long is not copied. The query buffer becomes the value, and an empty one as large takes its place.
const BIG_WORD_BYTES: usize = 32 << 10;
const LINE_END_BYTES: usize = 2;
const POINTER_BYTES: u64 = 8;
/// The empty server was measured while it ran a command, so its constant stands for a few short words too.
const WORDS_IN_EMPTY_SERVER: usize = 8;
const QUEUE_ENTRY_BYTES: u64 = 24;

fn object_bytes(word: &Bytes) -> u64 {
    let line_end = if word.len() >= BIG_WORD_BYTES { LINE_END_BYTES } else { 0 };
    StringValue::text_bytes(word.len() + line_end)
}

/// How much the query buffer has grown to take in a word of this length.
fn query_buffer_growth(len: usize) -> u64 {
    if len >= BIG_WORD_BYTES {
        string_bytes(len + LINE_END_BYTES) - QUERY_BUFFER_BYTES
    } else if string_bytes(len) > QUERY_BUFFER_BYTES {
        // It asks for room for one more read, and gets twice what it needs.
        size_class(2 * (QUERY_BUFFER_BYTES + BLOCK_BYTES)) - QUERY_BUFFER_BYTES
    } else {
        0
    }
}

/// What a request adds to `used_memory` while it waits for the eviction pass.
pub fn request_bytes(words: &[Bytes]) -> u64 {
    let (first, rest) = words.split_at(words.len().min(WORDS_IN_EMPTY_SERVER));
    let counted = first.iter().filter(|word| word.len() > EMBEDDED_MAX_BYTES).chain(rest);
    let (bytes, longest) = counted.fold((0, 0), |(sum, len), word| (sum + object_bytes(word), word.len().max(len)));
    bytes + POINTER_BYTES * rest.len() as u64 + query_buffer_growth(longest)
}

/// What it takes in MULTI's queue.
pub fn queued_bytes(words: &[Bytes]) -> u64 {
    QUEUE_ENTRY_BYTES + size_class(POINTER_BYTES * words.len() as u64) + words.iter().map(object_bytes).sum::<u64>()
}

/// What CLIENT LIST's `multi-mem` makes of the same.
pub fn listed_bytes(words: &[Bytes]) -> u64 {
    words.iter().map(|word| POINTER_BYTES + word.len() as u64).sum()
}
