//! The size of a listpack: elements packed end to end in one allocation, each followed by its own length.

use crate::engine::basics::number::parse_integer;

/// The total size, the count and the end mark.
pub const EMPTY_BYTES: u64 = 7;

pub fn element_bytes(element: &[u8]) -> u64 {
    let len = element.len() as u64;
    let body = match parse_integer(element) {
        Some(0..128) => 1,
        Some(-4096..4096) => 2,
        Some(-32_768..32_768) => 3,
        Some(-8_388_608..8_388_608) => 4,
        Some(-2_147_483_648..2_147_483_648) => 5,
        Some(_) => 9,
        None if len < 64 => len + 1,
        None if len < 4096 => len + 2,
        None => len + 5,
    };
    body + match body {
        0..128 => 1,
        128..16_383 => 2,
        16_383..2_097_151 => 3,
        _ => 4,
    }
}
