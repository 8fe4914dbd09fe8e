//! The three ways in which Redis prints a float.

use super::LongDouble;
use super::big::Big;
use crate::engine::Bytes;
use crate::engine::basics::cost::Meter;

/// Whole scores up to this size print as integers.
const WHOLE_MAX: f64 = (1u64 << 62) as f64;

/// ±0.`digits` × 10^`point`.
struct Decimal {
    negative: bool,
    digits: Vec<u8>,
    point: i32,
}

impl Decimal {
    fn exact(number: LongDouble) -> Self {
        let mut big = Big::new(number.mantissa);
        big.scale(if number.exponent < 0 { 5 } else { 2 }, number.exponent.abs());
        let digits = big.digits();
        Self { negative: number.negative, point: digits.len() as i32 + number.exponent.min(0), digits }
    }

    /// Keeps that many digits, with ties going to even, and drops trailing zeros.
    fn round(&mut self, keep: i32) {
        let digits = &mut self.digits;
        while digits.pop_if(|digit| *digit == b'0').is_some() {}
        let rest = digits.split_off((keep.max(0) as usize).min(digits.len()));
        let is_odd = digits.last().is_some_and(|digit| digit % 2 == 1);
        let goes_up = keep >= 0 && (rest[..] > b"5"[..] || (rest == b"5" && is_odd));
        while digits.pop_if(|digit| *digit == if goes_up { b'9' } else { b'0' }).is_some() {}
        match digits.last_mut() {
            Some(last) => *last += u8::from(goes_up),
            None if goes_up => (*digits, self.point) = (vec![b'1'], self.point + 1),
            None => (self.negative, self.point) = (false, 0),
        }
    }

    fn write(&self, point: i32) -> Vec<u8> {
        let mut text = vec![b'-'; self.negative.into()];
        for place in point.min(1) - 1..point.max(self.digits.len() as i32) {
            if place == point {
                text.push(b'.');
            }
            text.push(*usize::try_from(place).ok().and_then(|place| self.digits.get(place)).unwrap_or(&b'0'));
        }
        text
    }

    fn plain(&self) -> Bytes {
        self.write(self.point).into()
    }

    fn scientific(&self, pad_power: bool) -> Bytes {
        let (mut text, power) = (self.write(1), self.point - 1);
        text.extend(if pad_power { format!("e{power:+03}") } else { format!("e{power:+}") }.bytes());
        text.into()
    }

    /// Loitsch's Grisu2, which Redis uses. Its digits always read back right, but now and then they are not the fewest.
    fn grisu(number: LongDouble) -> Self {
        let LongDouble { negative, mantissa, exponent } = number;
        // The midpoints to both neighbours, with the upper one filling 64 bits.
        let shift = mantissa.leading_zeros();
        let (middle, half_gap, exponent) = (mantissa << shift, 1 << (shift - 1), exponent - shift as i32);
        let (upper, lower) = (middle + half_gap, middle - if mantissa == 1 << 52 { half_gap / 2 } else { half_gap });

        // Of every eighth power of ten, one that leaves 4 to 32 bits before the binary point.
        let mut tens = ((f64::from(-(exponent + 87)) * std::f64::consts::LOG10_2) as i32 + 348) / 8 * 8 - 348;
        let (scale, fraction_bits) = loop {
            let scale = LongDouble::power_of_ten(tens);
            match -(exponent + scale.exponent + 64) {
                61.. => tens += 8,
                ..32 => tens -= 8,
                bits => break (scale.mantissa, bits),
            }
        };
        let scaled = |bits: u64| ((u128::from(bits) * u128::from(scale) + (1 << 63)) >> 64) as u64;
        let upper = scaled(upper) - 1;
        let [mut rest, mut slack, mut to_middle] =
            [upper, upper - scaled(lower) - 1, upper - scaled(middle)].map(u128::from);

        // Takes digits of the upper bound until what is left fits between the bounds.
        let whole_digits = (upper >> fraction_bits).ilog10();
        let (mut unit, mut digits) = (u128::from(10u64.pow(whole_digits)) << fraction_bits, Vec::new());
        loop {
            let mut digit = b'0' + (rest / unit) as u8;
            rest %= unit;
            if rest <= slack {
                while rest < to_middle && slack - rest >= unit && 2 * rest + unit < 2 * to_middle {
                    (rest, digit) = (rest + unit, digit - 1);
                }
                digits.push(digit);
                return Self { negative, digits, point: whole_digits as i32 + 1 - tens };
            }
            digits.push(digit);
            if digits.len() as u32 <= whole_digits {
                unit /= 10;
            } else {
                (rest, slack, to_middle) = (rest * 10, slack * 10, to_middle * 10);
            }
        }
    }
}

fn special(number: f64) -> Option<Bytes> {
    let text = if number == 0.0 { "-0" } else { "-inf" };
    (number == 0.0 || number.is_infinite()).then(|| text[usize::from(number.is_sign_positive())..].into())
}

/// A score, as nearly every command gives it.
pub fn shortest(score: f64) -> Bytes {
    let is_whole = score != 0.0 && score.abs() <= WHOLE_MAX && score as i64 as f64 == score;
    if is_whole { (score as i64).into() } else { fewest_digits(score) }
}

/// The same, but even a large whole number has only the digits that tell it from its neighbours.
pub fn fewest_digits(score: f64) -> Bytes {
    special(score).unwrap_or_else(|| {
        let decimal = Decimal::grisu(LongDouble::from_double(score));
        let (zeros, power) = (decimal.point - decimal.digits.len() as i32, decimal.point - 1);
        let is_plain = if zeros >= 0 { zeros < 8 } else { zeros > -7 || power.abs() < 4 };
        if is_plain { decimal.plain() } else { decimal.scientific(false) }
    })
}

/// C's `%.17g`, in which ZSCAN gives a skiplist's scores.
pub fn seventeen_digits(score: f64) -> Bytes {
    special(score).unwrap_or_else(|| {
        let mut decimal = Decimal::exact(LongDouble::from_double(score));
        decimal.round(17);
        if (-3..=17).contains(&decimal.point) { decimal.plain() } else { decimal.scientific(true) }
    })
}

impl LongDouble {
    /// With 17 decimals, less any trailing zeros.
    pub fn text(self, meter: &mut Meter) -> Bytes {
        meter.count(self.conversion_work());
        let mut decimal = Decimal::exact(self);
        decimal.round(decimal.point + 17);
        decimal.plain()
    }
}
