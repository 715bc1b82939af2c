//! What the encoders have in common.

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
