//! Encoders for the BC4, BC5 and BC7 texture formats.
//!
//! Each SIMD lane encodes a block of its own, so a block's bytes do not depend on the processor's
//! vector width. An encoder tries several ways of coding a block, and keeps the one with the least
//! cost. The cost is the squared error plus `lambda` times the bits that the block is expected to
//! take once a pack has compressed it. That is rate-distortion optimisation (Sullivan and Wiegand,
//! 1998), and a larger `lambda` gives smaller packs.
//!
//! The kernels use plain loops over indices. A closure or an iterator that the compiler does not
//! inline would be built without the wide instructions.
#![allow(clippy::needless_range_loop)]

mod bc4;
mod bc7;
#[cfg(test)]
mod tests;

pub use bc4::encode_bc4;
pub use bc7::{Bc7Settings, Effort, encode_bc7};

/// The number of texels in a block, which has four rows of four.
pub const TEXELS: usize = 16;

/// Encoded blocks of `BYTES` bytes.
#[derive(Debug, PartialEq)]
pub struct Encoded<const BYTES: usize> {
    /// The blocks, in the order of their sources.
    pub blocks: Vec<[u8; BYTES]>,
    /// The sum of the squared errors of every texel's channels, which run from 0 to 255.
    pub squared_error: f64,
}
