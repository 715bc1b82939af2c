//! SIMD vectors of floats, for kernels that are written once and run on the widest vectors that the
//! processor has. Each operation rounds as the scalar one does, so every width gives the same bits.

mod lanes;
mod widest;

pub use lanes::{Kernel, Lanes, MAX_LANES};
pub use widest::run_widest;
