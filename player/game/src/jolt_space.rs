//! Jolt's space: the world's axes around an origin that can follow the viewer, as Jolt works in
//! single precision.

use glam::{DVec3, Vec3};

/// When the origin follows the viewer, only bodies within this many metres of it along each axis
/// are simulated.
pub(crate) const SIMULATION_RANGE: f64 = 3000.0;

/// The origin moves once the viewer is this far from it along an axis.
pub(crate) const REBASE_DISTANCE: f64 = 500.0;

/// A part of the world that needs collision. It is a square that reaches `radius` metres from its
/// centre along X and along Z.
#[derive(Clone, Copy)]
pub(crate) struct Region {
    pub(crate) center: DVec3,
    pub(crate) radius: f64,
}

pub(crate) fn from_jolt(vector: impl Into<[f32; 3]>) -> DVec3 {
    Vec3::from(vector.into()).into()
}

pub(crate) fn to_jolt<T: From<[f32; 3]>>(vector: DVec3) -> T {
    vector.as_vec3().to_array().into()
}
