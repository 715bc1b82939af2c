//! Random numbers that the shaders can repeat. See `common/random.wgsl`.

/// The output function of O'Neill's PCG, as a hash.
pub(crate) fn hash(value: u32) -> u32 {
    let state = value.wrapping_mul(747_796_405).wrapping_add(2_891_336_453);
    let word = (state >> ((state >> 28) + 4) ^ state).wrapping_mul(277_803_737);
    word >> 22 ^ word
}

/// A stream of numbers from 0 to 1.
pub(crate) struct Draws(u32);

impl Draws {
    /// Stream `index` of those that `seed` has.
    pub(crate) fn new(seed: u32, index: u32) -> Self {
        Self(hash(seed).wrapping_add(index))
    }

    pub(crate) fn next(&mut self) -> f32 {
        self.0 = hash(self.0);
        (self.0 >> 8) as f32 / 16_777_216.0
    }

    pub(crate) fn between(&mut self, [least, most]: [f32; 2]) -> f32 {
        least + (most - least) * self.next()
    }
}
