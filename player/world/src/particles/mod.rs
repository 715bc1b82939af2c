//! Particle emitters.
//!
//! Time passes in fixed steps, and a particle's path depends only on its serial number and those
//! steps. The GPU replays the same steps, so the CPU and the GPU produce the same particles.

mod curl;
mod particle;
mod simulate;
mod sweep;
mod system;

pub use particle::{Particle, ParticleStep};
pub use system::ParticleSystem;
