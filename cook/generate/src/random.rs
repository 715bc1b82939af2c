//! Seeded random numbers.

use std::f32::consts::TAU;

use glam::{Vec2, Vec3};

/// The finaliser of SplitMix64 (Steele, Lea and Flood, 2014).
pub(crate) fn splitmix64(mut bits: u64) -> u64 {
    bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ bits >> 31
}

/// A SplitMix64 generator. Reordering the draws from it changes the generated files.
pub(crate) struct Random(u64);

impl Random {
    /// Each `purpose` draws unrelated numbers from one seed.
    pub(crate) fn new(purpose: &str, seed: u64) -> Self {
        let mut state = splitmix64(seed);
        for byte in purpose.bytes() {
            state = splitmix64(state ^ u64::from(byte));
        }
        Self(state)
    }

    pub(crate) fn next_u64(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        splitmix64(self.0)
    }

    /// A number from 0 to 1.
    pub(crate) fn unit(&mut self) -> f32 {
        (self.next_u64() >> 40) as f32 / (1 << 24) as f32
    }

    pub(crate) fn range(&mut self, low: f32, high: f32) -> f32 {
        low + (high - low) * self.unit()
    }

    /// A number from `-max` to `max`.
    pub(crate) fn symmetric(&mut self, max: f32) -> f32 {
        self.range(-max, max)
    }

    /// A whole number from `low` to `high`, both included.
    pub(crate) fn range_inclusive(&mut self, low: usize, high: usize) -> usize {
        low + (self.next_u64() % (high - low + 1) as u64) as usize
    }

    pub(crate) fn chance(&mut self, probability: f32) -> bool {
        self.unit() < probability
    }

    pub(crate) fn angle(&mut self) -> f32 {
        self.unit() * TAU
    }

    /// A point in the unit square.
    pub(crate) fn point_in_square(&mut self) -> Vec2 {
        Vec2::new(self.unit(), self.unit())
    }

    /// A point on the unit sphere.
    pub(crate) fn unit_vector(&mut self) -> Vec3 {
        let y = self.symmetric(1.0);
        crate::math::horizontal(self.angle()) * (1.0 - y * y).sqrt() + Vec3::Y * y
    }

    /// A colour between two others.
    pub(crate) fn color_between(&mut self, colors: [Vec3; 2]) -> Vec3 {
        colors[0].lerp(colors[1], self.unit())
    }
}
