//! Restores a pack's shapes, and makes a Jolt body for each node that has one.

use std::collections::hash_map::{Entry, HashMap};

use cookhouse_formats::pack::Pack;
use cookhouse_formats::scene::{Body, Motion};
use cookhouse_formats::shape::ShapeInfo;
use cookhouse_formats::{FileError, FormatError};
use cookhouse_world::{NodeId, World};
use glam::{DAffine3, DMat3, DQuat, DVec3, Quat, Vec3};
use oxijolt::limits::{MAX_MASS, MIN_MASS};
use oxijolt::{BodyId, BodySettings, MotionQuality, PhysicsWorld, Shape};

use crate::{PhysicsError, refused};

/// Water's, in kilograms a cubic metre.
const DENSITY: f32 = 1000.0;

/// How a Jolt body stands to its node.
pub(crate) struct Link {
    pub(crate) node: NodeId,
    pub(crate) motion: Motion,
    /// The node's scale and shear, which the shape already has.
    stretch: DMat3,
    /// From the node to Jolt's origin, before the body's rotation.
    origin: DVec3,
}

impl Link {
    /// The node's place in the world when its body is here.
    pub(crate) fn to_world(&self, position: oxijolt::RVec3, rotation: oxijolt::Quat) -> DAffine3 {
        let rotation: DQuat = Quat::from_array(rotation.into()).as_dquat().normalize();
        let translation = from_jolt(position) - rotation * self.origin;
        DAffine3::from_mat3_translation(DMat3::from_quat(rotation) * self.stretch, translation)
    }
}

pub(crate) fn from_jolt(point: impl Into<[f32; 3]>) -> DVec3 {
    Vec3::from(point.into()).into()
}

pub(crate) fn to_jolt<T: From<[f32; 3]>>(point: DVec3) -> T {
    point.as_vec3().to_array().into()
}

fn restore(pack: &Pack, index: u32) -> Result<(Shape, ShapeInfo), FileError> {
    let (header, bytes) = pack.shape(index)?;
    let state = header.read_state(&bytes).map_err(|cause| cause.in_file(bytes.path()))?;
    // SAFETY: the checksums from the manifest down show these to be the bytes that the cooker saved, and
    // the library checks that its own build saved them. A forged pack is beyond this: packs are trusted.
    let shape = unsafe { Shape::restore_binary_state(&state) };
    let unusable = |cause| FormatError::Damaged(format!("a shape cannot be restored ({cause}); cook again"));
    Ok((shape.map_err(|cause| unusable(cause).in_file(bytes.path()))?, header.info))
}

pub(crate) fn create(
    pack: &Pack,
    world: &World,
    jolt: &mut PhysicsWorld,
) -> Result<HashMap<BodyId, Link>, PhysicsError> {
    let (mut restored, mut scaled, mut links) = (HashMap::new(), HashMap::new(), HashMap::new());
    for (node, body) in world.bodies() {
        let (shape, info): &_ = match restored.entry(body.shape) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(entry) => entry.insert(restore(pack, body.shape)?),
        };
        let name = &world.node(node).name;
        let named = |cause: &dyn std::fmt::Display| {
            refused(format!("{}: the body of node {name:?}: {cause}", pack.path().display()))
        };
        let shape: &Shape = match scaled.entry((body.shape, body.shape_scale.to_bits())) {
            _ if body.shape_scale == 1.0 => shape,
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(entry) => {
                entry.insert(Shape::new_scaled(shape, [body.shape_scale; 3].into()).map_err(|cause| named(&cause))?)
            }
        };
        let to_world = world.to_world(node);
        let ((rotation, stretch), origin) = (Body::split(&to_world), info.origin * f64::from(body.shape_scale));
        let placed = settings(&body, info).position(to_jolt(to_world.translation + rotation * origin));
        let placed = placed.rotation(rotation.as_quat().normalize().to_array().into());
        let id = jolt.create_body(shape, &placed).map_err(|cause| named(&cause))?;
        links.insert(id, Link { node, motion: body.motion, stretch, origin });
    }
    jolt.optimize_broad_phase();
    Ok(links)
}

fn settings(body: &Body, info: &ShapeInfo) -> BodySettings {
    let volume = info.volume * body.shape_scale * body.shape_scale * body.shape_scale;
    let settings = match body.motion {
        // Jolt sweeps a body only when it moves far enough in a step to pass through something. Its default
        // drag would bend a throw; that on spin stays, so that what rolls comes to rest.
        Motion::Dynamic => BodySettings::new_dynamic()
            .linear_damping(0.0)
            .motion_quality(MotionQuality::LinearCast)
            .mass(body.mass.unwrap_or((volume * DENSITY).clamp(MIN_MASS, MAX_MASS)))
            .linear_velocity(body.velocity.into()),
        _ => BodySettings::new_static(),
    };
    settings.friction(body.friction).restitution(body.restitution)
}
