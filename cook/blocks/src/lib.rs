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
mod block;
#[cfg(test)]
mod samples;
#[cfg(test)]
mod tests;

pub use bc4::encode_bc4;
pub use bc7::{Bc7Settings, Effort, encode_bc7};
pub use block::{Encoded, TEXELS};
