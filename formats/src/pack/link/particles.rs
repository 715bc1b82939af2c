//! Moves the colliders of a placed scene's emitters along with the scene.

use glam::{DAffine3, DMat3, DVec3, Vec3};

use crate::mesh::max_scale;
use crate::scene::{Emitter, Update};

/// The range of a valid sphere's radius, in metres.
const MIN_RADIUS: f32 = 1e-3;
const MAX_RADIUS: f32 = 1e6;

/// Converts the colliders from their scene's space to the world's. A box stays aligned with the
/// world's axes, so one that is turned grows to enclose its corners.
pub(super) fn move_colliders(emitter: &mut Emitter, to_world: &DAffine3) {
    let linear = to_world.matrix3;
    // A scale of 0 leaves nothing to collide with.
    if !linear.determinant().is_normal() {
        return;
    }
    for module in &mut emitter.update {
        match module {
            Update::Plane { point, normal, .. } => {
                *point = to_world.transform_point3((*point).into()).into();
                let turned = linear.inverse().transpose() * Vec3::from(*normal).as_dvec3();
                *normal = turned.normalize_or(DVec3::Y).as_vec3().into();
            }
            Update::Sphere { center, radius, .. } => {
                *center = to_world.transform_point3((*center).into()).into();
                *radius = (*radius * max_scale(&linear) as f32).clamp(MIN_RADIUS, MAX_RADIUS);
            }
            Update::Box { min, max, .. } => {
                let half_size = (DVec3::from(*max) - DVec3::from(*min)) / 2.0;
                let center = to_world.transform_point3(DVec3::from(*min) + half_size);
                let reach = DMat3::abs(&linear) * half_size;
                *min = (center - reach).into();
                *max = (center + reach).into();
            }
            _ => {}
        }
    }
}
