//! Sizes as Redis allocates them: every allocation is rounded up to one of jemalloc's size classes.

pub const OBJECT_HEADER_BYTES: u64 = 16;
pub const DICT_ENTRY_BYTES: u64 = 24;
pub const BUCKET_BYTES: u64 = 8;

/// Multiples of 8 up to 64, then four classes for each doubling.
pub fn size_class(bytes: u64) -> u64 {
    let spacing = if bytes <= 64 { 8 } else { bytes.next_power_of_two() / 8 };
    (bytes + spacing - 1) & !(spacing - 1)
}

/// The header in front of a string, which grows with the lengths it must be able to describe.
pub fn string_header_bytes(len: u64) -> u64 {
    match len {
        1..32 => 1,
        0 | 32..256 => 3,
        256..65_536 => 5,
        _ => 9,
    }
}

/// A string allocated at its exact length: header, bytes and a closing NUL.
pub fn string_bytes(len: usize) -> u64 {
    size_class(string_header_bytes(len as u64) + len as u64 + 1)
}

/// The smallest header has no field for the size of its allocation, so some servers report only the bytes in use.
pub fn reported_string_bytes(len: usize) -> u64 {
    if string_header_bytes(len as u64) == 1 { len as u64 + 2 } else { string_bytes(len) }
}
