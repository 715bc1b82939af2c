//! Random numbers that the shaders can reproduce. See `common/random.wgsl`.

/// The output function of O'Neill's PCG, used as a hash.
pub(crate) fn hash(value: u32) -> u32 {
    let state = value.wrapping_mul(747_796_405).wrapping_add(2_891_336_453);
    let word = ((state >> ((state >> 28) + 4)) ^ state).wrapping_mul(277_803_737);
    (word >> 22) ^ word
}

/// A random number generator that repeatedly hashes its state.
pub(crate) struct Rng(u32);

impl Rng {
    /// Starts one of the independent streams that a seed has.
    pub(crate) fn new(seed: u32, stream: u32) -> Self {
        Self(hash(seed).wrapping_add(stream))
    }

    /// Returns a number from 0 up to 1, with 24 random bits.
    pub(crate) fn next(&mut self) -> f32 {
        self.0 = hash(self.0);
        (self.0 >> 8) as f32 / (1 << 24) as f32
    }

    pub(crate) fn between(&mut self, [min, max]: [f32; 2]) -> f32 {
        min + (max - min) * self.next()
    }
}
