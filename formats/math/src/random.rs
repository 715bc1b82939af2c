//! Seeded random numbers.

use crate::hash::{GOLDEN_GAMMA, mix64};

/// The SplitMix64 generator (Steele, Lea and Flood, 2014).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SplitMix64 {
    /// The whole state. Any value is a good seed.
    pub state: u64,
}

impl SplitMix64 {
    /// Starts a generator at `seed`.
    pub fn new(seed: u64) -> Self {
        Self { state: seed }
    }

    /// Draws 64 random bits.
    #[inline]
    pub fn next_u64(&mut self) -> u64 {
        self.state = self.state.wrapping_add(GOLDEN_GAMMA);
        mix64(self.state)
    }

    /// Draws a number that is at least 0 and below 1, with 24 random bits.
    #[inline]
    pub fn next_f32(&mut self) -> f32 {
        (self.next_u64() >> 40) as f32 / (1 << 24) as f32
    }

    /// Draws a number that is at least 0 and below 1, with 53 random bits.
    #[inline]
    pub fn next_f64(&mut self) -> f64 {
        (self.next_u64() >> 11) as f64 / (1u64 << 53) as f64
    }
}

/// Returns draw number `index`, counted from 0, of a [`SplitMix64`] whose seed is 0.
#[inline]
pub fn nth_splitmix64(index: u64) -> u64 {
    mix64(index.wrapping_add(1).wrapping_mul(GOLDEN_GAMMA))
}
