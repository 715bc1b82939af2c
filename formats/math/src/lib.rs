//! The maths that the cook, the player and the generators share.
//!
//! Cooked bytes and saved games depend on these functions, so each gives the same bits on every
//! machine and in every release.

pub mod color;
pub mod curve;
pub mod hash;
pub mod noise;
pub mod random;
pub mod range_allocator;
