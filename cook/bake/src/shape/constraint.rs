//! Asks Jolt whether it accepts a constraint on a body at a given point. That depends on the
//! shape's inertia.

use cookhouse_formats::shape::Shape;
use glam::DVec3;
use oxijolt::{BodySettings, FixedConstraintSettings, PhysicsWorld, WorldSettings};

use super::jolt::shape_error;
use crate::BakeError;

/// Returns whether Jolt accepts a fixed constraint at `point`, which is in the body's space.
/// `artefact` is a shape that this build has baked, and `scale` is the body's factor on it.
pub fn accepts_constraint_at(artefact: &[u8], scale: f32, point: DVec3) -> Result<bool, BakeError> {
    let header = Shape::open(&artefact).map_err(shape_error)?;
    let state = header.read_state(&artefact).map_err(shape_error)?;
    // SAFETY: the artefact's checksums show these to be the bytes that `bake` saved, and the
    // library checks that its own build saved them.
    let shape = unsafe { oxijolt::Shape::restore_binary_state(&state) }.map_err(shape_error)?;
    let shape = oxijolt::Shape::new_scaled(&shape, [scale; 3].into()).map_err(shape_error)?;

    let settings = WorldSettings::default()
        .single_threaded()
        .max_bodies(2)
        .max_body_pairs(4)
        .max_contact_constraints(4);
    let mut world = PhysicsWorld::new(settings).map_err(shape_error)?;
    let anchor = world
        .create_body(&shape, &BodySettings::new_static())
        .map_err(shape_error)?;
    let body = world
        .create_body(&shape, &BodySettings::new_dynamic().mass(1.0))
        .map_err(shape_error)?;
    let point = (point - header.info.origin * f64::from(scale))
        .as_vec3()
        .to_array();
    let weld =
        FixedConstraintSettings::new(point.into(), [1.0, 0.0, 0.0].into(), [0.0, 1.0, 0.0].into());
    Ok(world.create_constraint(anchor, body, &weld).is_ok())
}
