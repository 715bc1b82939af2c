//! The data of one particle and of one simulation step.

use glam::{Affine3A, Vec3};

/// The duration of a step.
pub(super) const STEP_SECONDS: f32 = 1.0 / 60.0;

/// The number of samples along each side of a terrain collider's height field.
pub(super) const TERRAIN_SIDE: usize = 129;

/// One slot of an emitter, which contains a particle or is empty.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Particle {
    /// The position relative to the emitter's `origin`, in metres.
    pub position: Vec3,
    /// The seconds since it was spawned.
    pub age: f32,
    /// The velocity, in metres per second.
    pub velocity: Vec3,
    /// The age at which it dies.
    pub lifetime: f32,
    /// The colour that it was spawned with.
    pub color: Vec3,
    /// The size that it was spawned with, in metres.
    pub size: f32,
}

impl Particle {
    /// Whether the slot contains a living particle.
    pub fn is_alive(&self) -> bool {
        self.age < self.lifetime
    }
}

/// Everything that happens to an emitter in one step.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ParticleStep {
    /// The serial number of the first particle that is spawned.
    pub first_serial: u32,
    /// The slot of that particle. The others take the following slots, wrapping around at the end.
    pub first_slot: u32,
    /// How many particles are spawned.
    pub spawn_count: u32,
    /// The transform of the emitter's node at the end of the step, relative to the emitter's
    /// `origin`.
    pub placement: Affine3A,
    /// How far the node has moved during the step.
    pub moved: Vec3,
    /// The wind's velocity, in metres per second.
    pub wind: Vec3,
    /// The seconds for which the emitter has run. It wraps every hour, to keep its precision.
    pub time: f32,
}
