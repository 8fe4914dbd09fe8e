//! Reading floats as C does, and the 80-bit `long double` of x86-64 in which INCRBYFLOAT adds.
//!
//! Its 11 extra bits are why 0.1 + 0.2 prints as 0.3 in Redis. Wasm has no such type, so it is done in integers.

use super::big::Big;
use super::parse_integer;
use crate::engine::basics::cost::Meter;

/// Redis refuses a `long double` of this many characters.
const LONG_TEXT_BYTES: usize = 5120;
/// Every format overflows or underflows well before 10 to this power.
const DECIMAL_POWER_MAX: i32 = 5000;
const INFINITE: i32 = i32::MAX;

#[derive(Clone, Copy)]
struct Format {
    bits: i32,
    /// The powers of two of the smallest number, and of the first that is too big.
    least: i32,
    overflow: i32,
    /// Later digits can only break a tie.
    digits: i32,
}

const DOUBLE: Format = Format { bits: 53, least: -1074, overflow: 1024, digits: 800 };
/// It reaches down to about 10 to the power of -342, where the fast reader's table of powers ends.
const NEARLY_DOUBLE: Format = Format { least: -1136, overflow: 2048, ..DOUBLE };
const EXTENDED: Format = Format { bits: 64, least: -16445, overflow: 16384, digits: LONG_TEXT_BYTES as i32 };

/// ±`mantissa` × 2^`exponent`.
#[derive(Clone, Copy, Default)]
pub struct LongDouble {
    pub(super) negative: bool,
    pub(super) mantissa: u64,
    pub(super) exponent: i32,
}

const INFINITY: LongDouble = LongDouble { negative: false, mantissa: 1, exponent: INFINITE };

impl Format {
    /// The nearest number to `bits` × 2^`exponent`, plus a little if `inexact`. Ties go to even.
    fn round(self, bits: u128, exponent: i32, inexact: bool) -> LongDouble {
        let width = 128 - bits.leading_zeros() as i32;
        let dropped = (width - self.bits).max(self.least - exponent);
        if bits == 0 || dropped > width {
            return LongDouble::default();
        }
        let mut kept = if dropped > 0 { bits >> dropped } else { bits << -dropped };
        if dropped > 0 {
            let (rest, half) = (bits - (kept << dropped), 1 << (dropped - 1));
            kept += u128::from(rest > half || (rest == half && (inexact || kept & 1 == 1)));
        }
        let carry = (kept >> self.bits) as i32;
        let exponent = exponent + dropped + carry;
        if exponent + self.bits > self.overflow {
            return INFINITY;
        }
        LongDouble { negative: false, mantissa: (kept >> carry) as u64, exponent }
    }

    /// The nearest number to `big` × 10^`tens` × 2^`twos`.
    fn nearest(self, mut big: Big, tens: i32, twos: i32, mut inexact: bool) -> LongDouble {
        // Dividing by 5 takes less than 3 bits, and rounding needs more than 64 to be left.
        let headroom = if tens < 0 { 66 - 3 * tens } else { 0 };
        big.scale(2, headroom);
        inexact |= big.scale(5, tens);
        let (bits, below, any_below) = big.top();
        self.round(bits, twos + tens + below - headroom, inexact || any_below)
    }

    /// A whole text in the syntax of `strtod`, NaN excepted, and whether it was in range.
    fn read(self, text: &[u8]) -> Option<(LongDouble, bool)> {
        let (negative, text) = split_sign(text);
        if text.eq_ignore_ascii_case(b"inf") || text.eq_ignore_ascii_case(b"infinity") {
            return Some((LongDouble { negative, ..INFINITY }, true));
        }
        let (radix, marker, text) =
            if let [b'0', b'x' | b'X', rest @ ..] = text { (16, b'p', rest) } else { (10, b'e', text) };
        let mut parts = text.splitn(2, |byte| byte.to_ascii_lowercase() == marker);
        let (body, power) = (parts.next()?, parts.next().map_or(Some(0), read_power)?);

        let (mut big, mut kept, mut shift, mut inexact, mut past_point) = (Big::default(), 0, 0, false, false);
        for &byte in body {
            if byte == b'.' && !past_point {
                past_point = true;
                continue;
            }
            let digit = char::from(byte).to_digit(radix)?;
            shift -= i32::from(past_point);
            if kept < self.digits {
                big.multiply_add(radix, digit);
                kept += i32::from(kept > 0 || digit > 0);
            } else {
                shift += 1;
                inexact |= digit > 0;
            }
        }
        if body.len() == usize::from(past_point) {
            return None;
        }
        let (tens, twos) = if radix == 10 { (power + shift, 0) } else { (0, power + 4 * shift) };
        let reach = DECIMAL_POWER_MAX.min(self.overflow / 3);
        let number = match tens + kept {
            _ if kept == 0 => LongDouble::default(),
            size if radix == 10 && size > reach => INFINITY,
            size if size < -reach => LongDouble::default(),
            _ => self.nearest(big, tens, twos, inexact),
        };
        let in_range = number.is_finite() && (number.mantissa != 0 || kept == 0);
        Some((LongDouble { negative, ..number }, in_range))
    }
}

fn split_sign(text: &[u8]) -> (bool, &[u8]) {
    if let [sign @ (b'+' | b'-'), rest @ ..] = text { (*sign == b'-', rest) } else { (false, text) }
}

fn read_power(text: &[u8]) -> Option<i32> {
    let (negative, digits) = split_sign(text);
    let mut power = 0;
    for &byte in digits {
        power = (power * 10 + char::from(byte).to_digit(10)? as i32).min(100_000_000);
    }
    (!digits.is_empty()).then_some(if negative { -power } else { power })
}

/// How a server reads scores. Each newer one has replaced C's `strtod` with a faster reader.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Floats {
    C,
    /// A number that is only just too small is 0.
    Tolerant,
    /// No hexadecimal, and no space in front.
    Decimal,
}

impl Floats {
    fn read(self, text: &[u8]) -> Option<(f64, bool)> {
        let is_hexadecimal = matches!(split_sign(text).1, [b'0', b'x' | b'X', ..]);
        let (number, in_range) = DOUBLE.read(text).filter(|_| !(is_hexadecimal && self == Self::Decimal))?;
        let is_nearly =
            || !is_hexadecimal && number.is_finite() && NEARLY_DOUBLE.read(text).is_some_and(|(_, is_in)| is_in);
        Some((number.to_double(), in_range || (self == Self::Tolerant && is_nearly())))
    }

    /// A score or a weight: no spaces, and nothing that overflows or underflows.
    pub fn parse_double(self, text: &[u8]) -> Option<f64> {
        if let Some(integer) = parse_integer(text) {
            return Some(integer as f64);
        }
        self.read(text).filter(|&(_, in_range)| in_range).map(|(number, _)| number)
    }

    /// One end of a range of scores, which Redis reads more loosely: even nothing at all is 0.
    pub fn parse_bound(self, text: &[u8]) -> Option<f64> {
        let text = text.split(|&byte| byte == 0).next()?;
        let spaces =
            text.iter().take_while(|byte| matches!(byte, b' ' | b'\t'..=b'\r') && self != Self::Decimal).count();
        if text.is_empty() { Some(0.0) } else { self.read(&text[spaces..]).map(|(number, _)| number) }
    }
}

impl LongDouble {
    pub const LARGEST: Self = Self { negative: false, mantissa: u64::MAX, exponent: EXTENDED.overflow - EXTENDED.bits };

    pub fn negated(self) -> Self {
        Self { negative: !self.negative, ..self }
    }

    pub fn is_below(self, other: Self) -> bool {
        let place = |number: Self| {
            let size = (i64::from(number.exponent) - i64::from(EXTENDED.least), number.mantissa);
            let size = if number.mantissa == 0 { 0 } else { i128::from(size.0) << 64 | i128::from(size.1) };
            if number.negative { -size } else { size }
        };
        place(self) < place(other)
    }

    pub fn parse(text: &[u8], meter: &mut Meter) -> Option<Self> {
        if text.len() >= LONG_TEXT_BYTES {
            return None;
        }
        meter.count((text.len() as u64).pow(2) / 64);
        let (number, in_range) = EXTENDED.read(text)?;
        meter.count(if in_range { number.conversion_work() } else { (DECIMAL_POWER_MAX as u64).pow(2) / 64 });
        in_range.then_some(number)
    }

    /// Converting to or from decimal takes time in the square of the exponent.
    pub(super) fn conversion_work(self) -> u64 {
        if self.is_finite() { u64::from(self.exponent.unsigned_abs()).pow(2) / 512 } else { 0 }
    }

    pub(super) fn power_of_ten(power: i32) -> Self {
        EXTENDED.nearest(Big::new(1), power, 0, false)
    }

    pub fn is_finite(self) -> bool {
        self.exponent != INFINITE
    }

    /// The sum, if it is finite.
    pub fn plus(self, other: Self) -> Option<Self> {
        if !self.is_finite() || !other.is_finite() {
            return None;
        }
        let size = |number: Self| (number.mantissa != 0, number.exponent, number.mantissa);
        let (large, small) = if size(self) < size(other) { (other, self) } else { (self, other) };
        let widen = |number: Self| u128::from(number.mantissa) << 62;
        let gap = (large.exponent - small.exponent).clamp(0, 127);
        // The lowest bit stands for all that the shift loses, so that rounding still sees it.
        let aligned = widen(small) >> gap | u128::from(widen(small) & ((1 << gap) - 1) != 0);
        let bits = if large.negative == small.negative { widen(large) + aligned } else { widen(large) - aligned };
        let sum = EXTENDED.round(bits, large.exponent - 62, false);
        sum.is_finite().then_some(Self { negative: large.negative, ..sum })
    }

    /// For a finite number.
    pub(super) fn from_double(number: f64) -> Self {
        let bits = number.abs().to_bits();
        let steps = (bits >> 52).saturating_sub(1);
        Self {
            negative: number.is_sign_negative(),
            mantissa: bits - (steps << 52),
            exponent: steps as i32 + DOUBLE.least,
        }
    }

    /// For a number that was rounded to `DOUBLE`.
    fn to_double(self) -> f64 {
        let size = match self.mantissa {
            0 => 0.0,
            _ if !self.is_finite() => f64::INFINITY,
            mantissa => f64::from_bits((((self.exponent - DOUBLE.least) as u64) << 52) + mantissa),
        };
        if self.negative { -size } else { size }
    }
}
