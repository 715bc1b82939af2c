//! Floats bodies on the sea.

use cookhouse_world::{Sea, World};
use glam::{DVec3, Vec3Swizzles};
use oxijolt::limits::MAX_POSITION;
use oxijolt::{BodyId, BuoyancySettings, PhysicsWorld};

use crate::bodies::Link;
use crate::frame::{from_jolt, to_jolt};
use crate::{PhysicsError, refused};

/// The most that the lift changes a speed by in a step, in metres a second. It keeps very light bodies steady.
const STRONGEST_LIFT: f32 = 20.0;

/// The rate at which bobbing and rolling die down, in a second, as they would by making waves.
const RADIATION: f32 = 1.5;

/// No shape is taken to reach further from its middle than so many sides of a cube of its volume.
const SLENDEREST: f64 = 30.0;

/// The sea during one step.
pub(crate) struct Water<'a> {
    pub(crate) sea: &'a Sea,
    pub(crate) world: &'a World,
    /// On the world's clock.
    pub(crate) time: f64,
    pub(crate) step: f32,
    /// Where Jolt's origin lies.
    pub(crate) frame: DVec3,
}

impl Water<'_> {
    /// Lifts and drags a body. Jolt cuts its shape by the plane that the sea has there.
    pub(crate) fn float(
        &self,
        jolt: &mut PhysicsWorld,
        id: BodyId,
        &Link { node, volume, .. }: &Link,
    ) -> Result<(), PhysicsError> {
        let gravity = jolt.gravity();
        let body = jolt.body(id).map_err(refused)?;
        let size = volume.cbrt();
        let position = self.frame + from_jolt(body.position());
        let lightness = self.sea.density * volume / body.mass().unwrap_or(1.0);
        let is_clear = position.y - SLENDEREST * f64::from(size)
            > self.sea.level + f64::from(self.sea.reach());
        // What has sunk may rest on the bed. An interior is dry, but a boat is not within its own hold.
        if is_clear
            || (lightness < 1.0 && !body.is_active())
            || self.world.is_indoors(position, Some(node))
        {
            return Ok(());
        }
        let surface = self.sea.sample(position.xz(), self.time, size);
        // The orbits of the largest waves shrink with depth.
        let sunk = ((surface.height - position.y) as f32 - size).max(0.0);
        let flow = (surface.velocity * (-4.0 * sunk / self.sea.waves.period.powi(2)).exp())
            .clamp_length_max(50.0);
        let speed = from_jolt(body.linear_velocity());
        let spin = from_jolt(body.angular_velocity());
        let most = DVec3::splat(MAX_POSITION.into());
        let water = BuoyancySettings::default()
            .surface(
                to_jolt((position.with_y(surface.height) - self.frame).clamp(-most, most)),
                surface.normal.to_array().into(),
            )
            .buoyancy(lightness.min(STRONGEST_LIFT / (gravity.y.abs() * self.step)))
            .fluid_velocity(flow.to_array().into());
        let mut body = jolt.body_mut(id).map_err(refused)?;
        if body
            .apply_buoyancy_impulse(&water, gravity, self.step)
            .map_err(refused)?
            && lightness > 1.0
        {
            let lost = f64::from(1.0 - (-RADIATION * self.step).exp());
            let slowed =
                from_jolt(body.linear_velocity()) - DVec3::Y * (speed.y - f64::from(flow.y)) * lost;
            let turned = from_jolt(body.angular_velocity()) - spin * lost;
            // Within Jolt's limits.
            body.set_linear_velocity(to_jolt(slowed.clamp_length_max(400.0)))
                .map_err(refused)?;
            body.set_angular_velocity(to_jolt(turned.clamp_length_max(40.0)))
                .map_err(refused)?;
        }
        Ok(())
    }
}
