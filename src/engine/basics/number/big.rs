//! Unsigned integers of any size, with just enough arithmetic to convert between binary and decimal exactly.

/// Base 2^32, least significant first, with no zero at the top.
#[derive(Default)]
pub struct Big(Vec<u32>);

impl Big {
    pub fn new(number: u64) -> Self {
        let mut big = Self(vec![number as u32, (number >> 32) as u32]);
        big.trim();
        big
    }

    fn trim(&mut self) {
        while self.0.pop_if(|limb| *limb == 0).is_some() {}
    }

    pub fn multiply_add(&mut self, factor: u32, addend: u32) {
        let mut carry = u64::from(addend);
        for limb in &mut self.0 {
            carry += u64::from(*limb) * u64::from(factor);
            *limb = carry as u32;
            carry >>= 32;
        }
        self.0.push(carry as u32);
        self.trim();
    }

    /// Returns the remainder.
    fn divide(&mut self, divisor: u32) -> u32 {
        let mut rest = 0;
        for limb in self.0.iter_mut().rev() {
            rest = rest << 32 | u64::from(*limb);
            *limb = (rest / u64::from(divisor)) as u32;
            rest %= u64::from(divisor);
        }
        self.trim();
        rest as u32
    }

    /// Multiplies by `base`^`power`, rounding down, and says whether anything was lost. `base` is at most 10.
    pub fn scale(&mut self, base: u32, power: i32) -> bool {
        let (mut left, mut lost) = (power.unsigned_abs(), false);
        while left > 0 {
            let step = left.min(9);
            if power > 0 {
                self.multiply_add(base.pow(step), 0);
            } else {
                lost |= self.divide(base.pow(step)) != 0;
            }
            left -= step;
        }
        lost
    }

    /// The top 65 to 96 bits if there are that many, how many lie below them, and whether any of those is set.
    pub fn top(&self) -> (u128, i32, bool) {
        let (low, high) = self.0.split_at(self.0.len().saturating_sub(3));
        let bits = high.iter().rev().fold(0, |bits, &limb| bits << 32 | u128::from(limb));
        (bits, low.len() as i32 * 32, low.iter().any(|&limb| limb != 0))
    }

    /// In decimal. Zero has no digits.
    pub fn digits(mut self) -> Vec<u8> {
        let mut groups = Vec::new();
        while !self.0.is_empty() {
            groups.push(format!("{:09}", self.divide(1_000_000_000)));
        }
        groups.reverse();
        groups.concat().trim_start_matches('0').into()
    }
}
