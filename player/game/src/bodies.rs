//! Restores a pack's shapes, and makes a Jolt body for each node that has one.

use std::collections::hash_map::{Entry, HashMap};

use std::path::Path;
use std::sync::Arc;

use cookhouse_formats::pack::Pack;
use cookhouse_formats::scene::{Body, Motion};
use cookhouse_formats::shape::ShapeInfo;
use cookhouse_formats::{FileError, FormatError};
use cookhouse_world::{NodeId, World};
use glam::{DAffine3, DMat3, DQuat, DVec3, Quat};
use oxijolt::limits::{MAX_MASS, MIN_MASS};
use oxijolt::{Activation, BodyId, BodySettings, MotionQuality, PhysicsWorld, Shape};

use crate::frame::{from_jolt, to_jolt};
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
    shape: Arc<Shape>,
    /// The shape's, in cubic metres.
    pub(crate) volume: f32,
    /// With its rotation and its speeds from when it was last out of the simulation.
    settings: BodySettings,
    /// In the world, from the same time.
    pub(crate) position: DVec3,
    /// What its errors start with.
    label: String,
}

impl Link {
    /// The node's place in the world when its body is here.
    pub(crate) fn to_world(&self, position: DVec3, rotation: oxijolt::Quat) -> DAffine3 {
        let rotation: DQuat = Quat::from_array(rotation.into()).as_dquat().normalize();
        let translation = position - rotation * self.origin;
        DAffine3::from_mat3_translation(DMat3::from_quat(rotation) * self.stretch, translation)
    }

    /// Puts it into the simulation, whose origin lies at `frame`.
    pub(crate) fn enter(&self, jolt: &mut PhysicsWorld, frame: DVec3) -> Result<BodyId, PhysicsError> {
        let placed = self.settings.clone().position(to_jolt(self.position - frame));
        jolt.create_body(&self.shape, &placed).map_err(|cause| refused(format!("{}: {cause}", self.label)))
    }

    /// Takes it out, and remembers how it was moving.
    pub(crate) fn leave(&mut self, jolt: &mut PhysicsWorld, id: BodyId, frame: DVec3) -> Result<(), PhysicsError> {
        if self.motion == Motion::Dynamic {
            let body = jolt.body(id).map_err(refused)?;
            let moving =
                self.settings.clone().linear_velocity(body.linear_velocity()).angular_velocity(body.angular_velocity());
            self.settings = moving.rotation(body.rotation()).activation(if body.is_active() {
                Activation::Activate
            } else {
                Activation::DontActivate
            });
            self.position = frame + from_jolt(body.position());
        }
        jolt.remove_body(id).map_err(refused)
    }
}

/// `state` is a verified chunk of the file at `path`.
pub(crate) fn restore(state: &[u8], path: &Path) -> Result<Shape, FileError> {
    // SAFETY: the checksums from the manifest down show these to be the bytes that the cooker saved, and
    // the library checks that its own build saved them. A forged pack is beyond this: packs are trusted.
    let shape = unsafe { Shape::restore_binary_state(state) };
    shape.map_err(|cause| {
        FormatError::Damaged(format!("a shape cannot be restored ({cause}); cook again")).in_file(path)
    })
}

fn load(pack: &Pack, index: u32) -> Result<(Arc<Shape>, ShapeInfo), FileError> {
    let (header, bytes) = pack.shape(index)?;
    let state = header.read_state(&bytes).map_err(|cause| cause.in_file(bytes.path()))?;
    Ok((restore(&state, bytes.path())?.into(), header.info))
}

/// One for each of the world's bodies, none of which is in a simulation yet.
pub(crate) fn links(pack: &Pack, world: &World) -> Result<Vec<Link>, PhysicsError> {
    let (mut restored, mut scaled, mut links) = (HashMap::new(), HashMap::new(), Vec::new());
    for (node, body) in world.bodies() {
        let (shape, info): &_ = match restored.entry(body.shape) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(entry) => entry.insert(load(pack, body.shape)?),
        };
        let label = format!("{}: the body of node {:?}", pack.path().display(), world.node(node).name);
        let shape: &Arc<Shape> = match scaled.entry((body.shape, body.shape_scale.to_bits())) {
            _ if body.shape_scale == 1.0 => shape,
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(entry) => {
                let larger = Shape::new_scaled(shape, [body.shape_scale; 3].into());
                entry.insert(larger.map_err(|cause| refused(format!("{label}: {cause}")))?.into())
            }
        };
        let to_world = world.to_world(node);
        let ((rotation, stretch), origin) = (Body::split(&to_world), info.origin * f64::from(body.shape_scale));
        let (position, settings) = (
            to_world.translation + rotation * origin,
            settings(&body, info).rotation(rotation.as_quat().normalize().to_array().into()),
        );
        links.push(Link {
            node,
            motion: body.motion,
            stretch,
            origin,
            shape: shape.clone(),
            volume: info.volume * body.shape_scale.powi(3),
            settings,
            position,
            label,
        });
    }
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
