//! Numbers as Redis reads and writes them.

mod big;
mod float;
mod print;

pub use float::{Floats, LongDouble};
pub use print::{fewest_digits, seventeen_digits, shortest};

/// A signed 64-bit integer in its one canonical spelling: no `+`, spaces, leading zeros or `-0`.
pub fn parse_integer(bytes: &[u8]) -> Option<i64> {
    match bytes {
        [b'0'] => Some(0),
        [b'1'..=b'9', ..] | [b'-', b'1'..=b'9', ..] if bytes.len() <= 20 => str::from_utf8(bytes).ok()?.parse().ok(),
        _ => None,
    }
}

/// A size such as `100mb`. `k`, `m` and `g` are powers of 1000; `kb`, `mb` and `gb` are powers of 1024.
pub fn parse_memory(bytes: &[u8]) -> Option<u64> {
    let (digits, unit) = bytes.split_at(bytes.iter().take_while(|byte| byte.is_ascii_digit()).count());
    let unit: u64 = match &unit.to_ascii_lowercase()[..] {
        b"" | b"b" => 1,
        b"k" => 1000,
        b"kb" => 1 << 10,
        b"m" => 1_000_000,
        b"mb" => 1 << 20,
        b"g" => 1_000_000_000,
        b"gb" => 1 << 30,
        _ => return None,
    };
    // Redis saturates while reading the digits and wraps when it applies the unit.
    let count = digits.iter().fold(0u64, |n, digit| n.saturating_mul(10).saturating_add(u64::from(digit - b'0')));
    Some(count.wrapping_mul(unit))
}

/// `numerator ÷ denominator` with two decimals, as INFO prints ratios.
pub fn two_decimals(numerator: u64, denominator: u64) -> String {
    let hundredths = (numerator as f64 * 100.0 / denominator.max(1) as f64).round_ties_even();
    format!("{:.2}", hundredths / 100.0)
}
