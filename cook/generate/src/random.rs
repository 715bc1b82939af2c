//! Seeded random numbers.

use std::f32::consts::TAU;

use glam::{Vec2, Vec3};

/// The finaliser of SplitMix64 (Steele, Lea and Flood, 2014).
pub(crate) fn mix(mut bits: u64) -> u64 {
    bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ bits >> 31
}

/// A small seeded generator.
pub(crate) struct Random(u64);

impl Random {
    /// Each `purpose` draws unrelated numbers from one seed.
    pub(crate) fn new(purpose: &str, seed: u64) -> Self {
        Self(
            purpose
                .bytes()
                .fold(mix(seed), |bits, byte| mix(bits ^ u64::from(byte))),
        )
    }

    pub(crate) fn bits(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        mix(self.0)
    }

    /// From 0 to 1.
    pub(crate) fn unit(&mut self) -> f32 {
        (self.bits() >> 40) as f32 / (1 << 24) as f32
    }

    pub(crate) fn between(&mut self, low: f32, high: f32) -> f32 {
        low + (high - low) * self.unit()
    }

    /// From `-most` to `most`.
    pub(crate) fn signed(&mut self, most: f32) -> f32 {
        self.between(-most, most)
    }

    /// From `low` to `high`, both included.
    pub(crate) fn count(&mut self, low: usize, high: usize) -> usize {
        low + (self.bits() % (high - low + 1) as u64) as usize
    }

    pub(crate) fn chance(&mut self, probability: f32) -> bool {
        self.unit() < probability
    }

    pub(crate) fn angle(&mut self) -> f32 {
        self.unit() * TAU
    }

    /// A point in the unit square.
    pub(crate) fn place(&mut self) -> Vec2 {
        Vec2::new(self.unit(), self.unit())
    }

    /// A point on the unit sphere.
    pub(crate) fn direction(&mut self) -> Vec3 {
        let y = self.signed(1.0);
        crate::math::heading(self.angle()) * (1.0 - y * y).sqrt() + Vec3::Y * y
    }

    /// A colour between two others.
    pub(crate) fn blend(&mut self, [from, to]: [Vec3; 2]) -> Vec3 {
        from.lerp(to, self.unit())
    }
}
