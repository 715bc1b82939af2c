//! The optional game layer. It simulates a pack's rigid bodies and ragdolls with Jolt, and moves the world's nodes.

mod bodies;
mod buoyancy;
mod characters;
mod frame;
mod ground;
mod physics;
mod ragdoll;

pub use physics::{Physics, RayHit};

use cookhouse_formats::FileError;

/// Why bodies cannot be simulated.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum PhysicsError {
    /// A shape is damaged, or comes from another build of Jolt.
    #[error(transparent)]
    File(#[from] FileError),
    /// Jolt refuses a body, a query or a step.
    #[error("{0}")]
    Refused(String),
}

fn refused(cause: impl std::fmt::Display) -> PhysicsError {
    PhysicsError::Refused(cause.to_string())
}
