//! Random numbers that the shaders can reproduce. See `common/random.wgsl`.

use cookhouse_math::hash::pcg_hash;

/// A random number generator that repeatedly hashes its state.
pub(crate) struct Rng(u32);

impl Rng {
    /// Starts one of the independent streams that a seed has.
    pub(crate) fn new(seed: u32, stream: u32) -> Self {
        Self(pcg_hash(seed).wrapping_add(stream))
    }

    /// Returns a number from 0 up to 1, with 24 random bits.
    pub(crate) fn next(&mut self) -> f32 {
        self.0 = pcg_hash(self.0);
        (self.0 >> 8) as f32 / (1 << 24) as f32
    }

    pub(crate) fn between(&mut self, [min, max]: [f32; 2]) -> f32 {
        min + (max - min) * self.next()
    }
}
