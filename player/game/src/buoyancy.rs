//! Floats bodies on the sea.

use cookhouse_world::{Sea, World};
use glam::{DVec3, Vec3Swizzles};
use oxijolt::limits::MAX_POSITION;
use oxijolt::{BodyId, BuoyancySettings, PhysicsWorld};

use crate::bodies::BodyLink;
use crate::error::{PhysicsError, physics_error};
use crate::jolt_space::{from_jolt, to_jolt};

/// The largest change of speed that buoyancy causes in a step, in metres a second. It keeps very
/// light bodies stable.
const MAX_LIFT_SPEED_CHANGE: f32 = 20.0;

/// The rate, per second, at which bobbing and rolling decay. It models the energy that a body loses
/// by making waves.
const RADIATION_DAMPING: f32 = 1.5;

/// A shape is assumed to extend from its centre by at most this many times the cube root of its
/// volume.
const MAX_EXTENT_RATIO: f64 = 30.0;

/// Speeds are clamped to stay within Jolt's limits. They are in metres or radians a second.
const MAX_FLOW_SPEED: f32 = 50.0;
const MAX_LINEAR_SPEED: f64 = 400.0;
const MAX_ANGULAR_SPEED: f64 = 40.0;

/// The sea during one step.
pub(crate) struct Water<'a> {
    pub(crate) sea: &'a Sea,
    pub(crate) world: &'a World,
    /// The step's time on the world's clock.
    pub(crate) time: f64,
    /// The step's length in seconds.
    pub(crate) step: f32,
    /// The position of Jolt's origin in the world.
    pub(crate) jolt_origin: DVec3,
}

impl Water<'_> {
    /// Applies buoyancy and drag to a body. Jolt finds the submerged volume by cutting the shape
    /// with the sea's local tangent plane.
    pub(crate) fn apply_buoyancy(
        &self,
        jolt: &mut PhysicsWorld,
        id: BodyId,
        link: &BodyLink,
    ) -> Result<(), PhysicsError> {
        let BodyLink { node, volume, .. } = *link;
        let gravity = jolt.gravity();
        let body = jolt.body(id).map_err(physics_error)?;
        let size = volume.cbrt();
        let position = self.jolt_origin + from_jolt(body.position());
        // This is the water's density over the body's, so a body floats if it is above 1.
        let density_ratio = self.sea.density * volume / body.mass().unwrap_or(1.0);
        let is_above_water = position.y - MAX_EXTENT_RATIO * f64::from(size)
            > self.sea.level + f64::from(self.sea.max_displacement());
        // A sunken body may sleep on the sea bed. Interiors are dry, but a boat still floats around
        // its own interior.
        if is_above_water
            || (density_ratio < 1.0 && !body.is_active())
            || self.world.is_indoors(position, Some(node))
        {
            return Ok(());
        }
        let surface = self.sea.sample(position.xz(), self.time, size);
        // The depth is measured to the top of the body.
        let depth = ((surface.height - position.y) as f32 - size).max(0.0);
        // The water's orbital motion decays as exp(-k × depth). In deep water, the wavenumber k is
        // 4π² / (g × period²), which is about 4 / period².
        let depth_falloff = (-4.0 * depth / self.sea.waves.period.powi(2)).exp();
        let flow = (surface.velocity * depth_falloff).clamp_length_max(MAX_FLOW_SPEED);
        let velocity = from_jolt(body.linear_velocity());
        let angular_velocity = from_jolt(body.angular_velocity());
        let limit = DVec3::splat(MAX_POSITION.into());
        let surface_point =
            (position.with_y(surface.height) - self.jolt_origin).clamp(-limit, limit);
        let max_density_ratio = MAX_LIFT_SPEED_CHANGE / (gravity.y.abs() * self.step);
        let buoyancy = BuoyancySettings::default()
            .surface(to_jolt(surface_point), surface.normal.to_array().into())
            .buoyancy(density_ratio.min(max_density_ratio))
            .fluid_velocity(flow.to_array().into());
        let mut body = jolt.body_mut(id).map_err(physics_error)?;
        let is_in_water = body
            .apply_buoyancy_impulse(&buoyancy, gravity, self.step)
            .map_err(physics_error)?;
        if is_in_water && density_ratio > 1.0 {
            let damping = f64::from(1.0 - (-RADIATION_DAMPING * self.step).exp());
            let damped_velocity = from_jolt(body.linear_velocity())
                - DVec3::Y * (velocity.y - f64::from(flow.y)) * damping;
            let damped_angular_velocity =
                from_jolt(body.angular_velocity()) - angular_velocity * damping;
            body.set_linear_velocity(to_jolt(damped_velocity.clamp_length_max(MAX_LINEAR_SPEED)))
                .map_err(physics_error)?;
            body.set_angular_velocity(to_jolt(
                damped_angular_velocity.clamp_length_max(MAX_ANGULAR_SPEED),
            ))
            .map_err(physics_error)?;
        }
        Ok(())
    }
}
