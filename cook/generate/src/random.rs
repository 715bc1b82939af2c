//! Seeded random numbers.

use std::f32::consts::TAU;

use cookhouse_math::hash::mix64;
use cookhouse_math::random::SplitMix64;
use glam::{Vec2, Vec3};

/// A SplitMix64 generator. Reordering the draws from it changes the generated files.
pub(crate) struct Random(SplitMix64);

impl Random {
    /// Each `purpose` draws unrelated numbers from one seed.
    pub(crate) fn new(purpose: &str, seed: u64) -> Self {
        let mut state = mix64(seed);
        for byte in purpose.bytes() {
            state = mix64(state ^ u64::from(byte));
        }
        Self(SplitMix64::new(state))
    }

    pub(crate) fn next_u64(&mut self) -> u64 {
        self.0.next_u64()
    }

    /// A number from 0 to 1.
    pub(crate) fn unit(&mut self) -> f32 {
        self.0.next_f32()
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
