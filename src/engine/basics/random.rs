//! Seeded randomness that gives the same draws on every platform.

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;
use siphasher::sip::SipHasher13;

/// A seed from which independent generators are derived by name, so that one purpose never disturbs another.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Seed(pub u64);

impl Seed {
    pub fn child(self, name: &str) -> Self {
        Self(self.hash(name.as_bytes()))
    }

    pub fn hash(self, bytes: &[u8]) -> u64 {
        SipHasher13::new_with_keys(self.0, 0).hash(bytes)
    }

    pub fn generator(self, purpose: &str) -> Random {
        Random(Pcg32::seed_from_u64(self.child(purpose).0))
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Random(Pcg32);

impl Random {
    /// Uniform in `0..bound`.
    pub fn below(&mut self, bound: u32) -> u32 {
        self.0.random_range(0..bound)
    }

    /// Uniform in `low..=high`.
    pub fn between(&mut self, low: i64, high: i64) -> i64 {
        self.0.random_range(low..=high)
    }

    /// Uniform in [0, 1).
    pub fn unit(&mut self) -> f64 {
        self.0.random()
    }
}
