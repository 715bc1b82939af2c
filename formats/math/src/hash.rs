//! Fast integer hashes for noise and random numbers. None of them is cryptographic.

/// 2^64 divided by the golden ratio, by which SplitMix64 advances its state.
pub const GOLDEN_GAMMA: u64 = 0x9e37_79b9_7f4a_7c15;

/// Scrambles 64 bits with the finaliser of SplitMix64 (Steele, Lea and Flood, 2014).
#[inline]
pub fn mix64(mut bits: u64) -> u64 {
    bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ bits >> 31
}

/// Scrambles 32 bits with two multiplications. The high bits of the result are the best mixed.
#[inline]
pub fn mix32(value: u32) -> u32 {
    let product = value.wrapping_mul(0x9e37_79b1);
    (product ^ product >> 15).wrapping_mul(0x85eb_ca6b)
}

/// Hashes a seed and a point of a two-dimensional lattice to 64 bits.
#[inline]
pub fn lattice_hash64(seed: u64, x: i64, y: i64) -> u64 {
    mix64(
        seed.wrapping_mul(GOLDEN_GAMMA)
            ^ (x as u64).wrapping_mul(0xd1b5_4a32_d192_ed03)
            ^ (y as u64).wrapping_mul(0x8cb9_2ba7_2f3d_8dd7),
    )
}

/// Hashes a seed and a point of a two-dimensional lattice to 32 bits, with the rounds of Wellons's
/// `lowbias32`. The high bits of the result are the best mixed.
#[inline]
pub fn lattice_hash32(seed: u32, x: i32, y: i32) -> u32 {
    let mut bits =
        (x as u32).wrapping_mul(0x9e37_79b1) ^ (y as u32).wrapping_mul(0x85eb_ca77) ^ seed;
    bits = (bits ^ bits >> 16).wrapping_mul(0x7feb_352d);
    (bits ^ bits >> 15).wrapping_mul(0x846c_a68b)
}

/// One step of O'Neill's PCG, used as a hash. `common/random.wgsl` has the same function.
#[inline]
pub fn pcg_hash(value: u32) -> u32 {
    let state = value.wrapping_mul(747_796_405).wrapping_add(2_891_336_453);
    let word = (state >> ((state >> 28) + 4) ^ state).wrapping_mul(277_803_737);
    word >> 22 ^ word
}
