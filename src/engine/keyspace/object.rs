//! What a key's name, deadline and value take together.
//!
//! Redis 7.2 allocates the name and the value apart, and keeps the deadline in an entry of the expires dict. The newer
//! servers put the name and the deadline inside the value's object, and both tables point at that one object.

use crate::engine::keyspace::allocation::{
    DICT_ENTRY_BYTES, OBJECT_HEADER_BYTES, size_class, string_bytes, string_header_bytes,
};
use crate::engine::keyspace::value::{StringValue, Value};
use crate::engine::version::{Object, Version};

const DEADLINE_BYTES: u64 = 8;
/// A name this long gets room for a deadline at once, to save copying it later.
const ROOMY_NAME_BYTES: usize = 128;
/// An embedded text's header and closing NUL.
const TEXT_FRAME_BYTES: u64 = 4;
/// A packed object stores its text over the pointer that it does not need.
const POINTER_BYTES: u64 = 8;
const LONGEST_NAME_AND_TEXT: usize = 41;
const LARGEST_PACKED_BYTES: u64 = 128;

/// The parts of a key that decide its size.
#[derive(Clone, Copy)]
pub struct Shape<'a> {
    pub name_len: usize,
    /// It has a deadline, or has had one. PERSIST does not give the room back.
    pub has_deadline_room: bool,
    pub value: &'a Value,
}

impl Shape<'_> {
    /// The object up to its value: a header, perhaps a deadline, one byte for the size of the name's header, and the name.
    fn head_bytes(self) -> u64 {
        let has_room = self.has_deadline_room || self.name_len >= ROOMY_NAME_BYTES;
        let name_len = self.name_len as u64;
        // An empty string gets a longer header, so that it can grow. An empty name does not.
        let name_bytes = string_header_bytes(name_len.max(1)) + name_len + 1;
        OBJECT_HEADER_BYTES + DEADLINE_BYTES * u64::from(has_room) + 1 + name_bytes
    }

    /// Whether a text of this length can be in the object, which is the encoding `embstr`.
    pub fn embeds(self, text_len: usize, version: Version) -> bool {
        match version.object() {
            Object::ValueAlone => true,
            Object::WithName => self.name_len + text_len <= LONGEST_NAME_AND_TEXT,
            Object::WithNamePacked => {
                self.head_bytes() - POINTER_BYTES + TEXT_FRAME_BYTES + text_len as u64 <= LARGEST_PACKED_BYTES
            }
        }
    }

    /// Its share of `used_memory`, less what the tables spend on it.
    #[inline(always)]
    pub fn allocated_bytes(self, version: Version) -> u64 {
        match version.joins_key_and_value() {
            false => string_bytes(self.name_len) + self.value.allocated_bytes(),
            true => self.joined_bytes(version, self.value.allocated_bytes()),
        }
    }

    /// What MEMORY USAGE reports.
    pub fn reported_bytes(self, version: Version, samples: u64) -> u64 {
        let value_bytes = self.value.reported_bytes(samples, version);
        match version.joins_key_and_value() {
            false => string_bytes(self.name_len) + value_bytes + DICT_ENTRY_BYTES,
            true => self.joined_bytes(version, value_bytes),
        }
    }

    /// `value_bytes` is the value's size with a header of its own.
    fn joined_bytes(self, version: Version, value_bytes: u64) -> u64 {
        let Value::String(StringValue::Embedded(text)) = self.value else {
            return size_class(self.head_bytes()) + value_bytes - OBJECT_HEADER_BYTES;
        };
        let text_bytes = TEXT_FRAME_BYTES + text.len() as u64;
        match version.object() {
            Object::WithNamePacked => size_class(self.head_bytes() + text_bytes.saturating_sub(POINTER_BYTES)),
            _ => size_class(self.head_bytes() + text_bytes),
        }
    }
}
