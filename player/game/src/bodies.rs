//! Restores a pack's shapes, and makes a Jolt body for each node that has one.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;

use cookhouse_formats::pack::Pack;
use cookhouse_formats::scene::{Body, Motion};
use cookhouse_formats::shape::ShapeInfo;
use cookhouse_formats::{ContentHash, FileError, FormatError};
use cookhouse_world::{NodeId, ScenePart, World};
use glam::{DAffine3, DMat3, DVec3, Quat, Vec3, Vec4};
use oxijolt::limits::{MAX_MASS, MIN_MASS};
use oxijolt::{Activation, BodyId, BodySettings, MotionQuality, PhysicsWorld, Shape};
use serde::{Deserialize, Serialize};

use crate::error::{PhysicsError, physics_error};
use crate::jolt_space::{from_jolt, to_jolt};

/// A body without a `mass` has the density of water, in kilograms a cubic metre.
const DENSITY: f32 = 1000.0;

/// These lie just below Jolt's limits on linear speed (m/s) and angular speed (rad/s).
const MAX_SPEED: f32 = 499.99;
const MAX_ANGULAR_SPEED: f32 = 47.12;

/// A body's pose and velocity in the simulation.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct BodyState {
    /// The position in the world, rather than in Jolt's space.
    pub(crate) position: DVec3,
    pub(crate) rotation: Quat,
    pub(crate) velocity: Vec3,
    /// The angular velocity, in radians a second.
    pub(crate) spin: Vec3,
    pub(crate) awake: bool,
}

impl BodyState {
    pub(crate) fn of(
        jolt: &PhysicsWorld,
        id: BodyId,
        jolt_origin: DVec3,
    ) -> Result<Self, PhysicsError> {
        let body = jolt.body(id).map_err(physics_error)?;
        let velocity = from_jolt(body.linear_velocity()).as_vec3();
        let spin = from_jolt(body.angular_velocity()).as_vec3();
        let position = jolt_origin + from_jolt(body.position());
        let rotation = Quat::from_array(body.rotation().into());
        Ok(Self {
            position,
            rotation,
            velocity,
            spin,
            awake: body.is_active(),
        })
    }

    /// The transform from body space to world space.
    pub(crate) fn to_world(self) -> DAffine3 {
        DAffine3::from_rotation_translation(self.rotation.as_dquat().normalize(), self.position)
    }
}

/// Links a node to its rigid body, and stores the data needed to create that body in Jolt again.
pub(crate) struct BodyLink {
    pub(crate) node: NodeId,
    /// The node that rays and contacts report: `node`, or the placed model's root node if this is a
    /// moving part of a model.
    pub(crate) owner: NodeId,
    pub(crate) motion: Motion,
    /// The node's scale and shear, which the shape already has.
    scale_shear: DMat3,
    /// The offset from the node to the shape's origin, before the body's rotation.
    origin: DVec3,
    shape: Arc<Shape>,
    /// The shape's volume, in cubic metres.
    pub(crate) volume: f32,
    settings: BodySettings,
    /// The state with which the body enters the simulation. Once a dynamic body is being simulated,
    /// Jolt has the current state.
    pub(crate) state: BodyState,
    /// The id of the Jolt body, while the body is in the simulation.
    pub(crate) id: Option<BodyId>,
    /// Whether the body has been taken out of the game.
    pub(crate) is_absent: bool,
    /// The prefix of error messages about this body.
    label: String,
}

impl BodyLink {
    /// The node's transform to the world when its body has this state.
    pub(crate) fn to_world(&self, state: BodyState) -> DAffine3 {
        state.to_world() * DAffine3::from_mat3_translation(self.scale_shear, -self.origin)
    }

    /// The state of its body at rest, when its node is at `to_world`.
    pub(crate) fn resting_at(&self, to_world: &DAffine3) -> BodyState {
        resting(to_world, self.origin)
    }

    /// Creates its body in the simulation.
    pub(crate) fn add_to(
        &mut self,
        jolt: &mut PhysicsWorld,
        jolt_origin: DVec3,
    ) -> Result<BodyId, PhysicsError> {
        let BodyState {
            position,
            rotation,
            velocity,
            spin,
            awake,
        } = self.state;
        let rotation = Vec4::from(rotation).normalize_or(Vec4::W).to_array().into();
        let mut settings = self
            .settings
            .clone()
            .position(to_jolt(position - jolt_origin))
            .rotation(rotation);
        if self.motion == Motion::Dynamic {
            let velocity = velocity.clamp_length_max(MAX_SPEED);
            let spin = spin.clamp_length_max(MAX_ANGULAR_SPEED);
            let activation = if awake {
                Activation::Activate
            } else {
                Activation::DontActivate
            };
            settings = settings
                .linear_velocity(to_jolt(velocity.into()))
                .angular_velocity(to_jolt(spin.into()))
                .activation(activation);
        }
        let id = jolt
            .create_body(&self.shape, &settings)
            .map_err(|cause| physics_error(format!("{}: {cause}", self.label)))?;
        Ok(*self.id.insert(id))
    }
}

fn resting(to_world: &DAffine3, origin: DVec3) -> BodyState {
    let (rotation, _) = Body::split_rotation(to_world);
    let position = to_world.translation + rotation * origin;
    BodyState {
        position,
        rotation: rotation.as_quat(),
        velocity: Vec3::ZERO,
        spin: Vec3::ZERO,
        awake: true,
    }
}

/// Restores a shape from Jolt's binary state. `state` is a verified chunk of the file at `path`.
pub(crate) fn restore(state: &[u8], path: &Path) -> Result<Shape, FileError> {
    // SAFETY: the chain of checksums from the pack's manifest to this chunk shows these to be the
    // bytes that the cooker saved, and the library checks that its own build saved them. This does
    // not protect against a forged pack, as packs are trusted.
    let shape = unsafe { Shape::restore_binary_state(state) };
    shape.map_err(|cause| {
        FormatError::Damaged(format!("a shape cannot be restored ({cause}); cook again"))
            .in_file(path)
    })
}

pub(crate) fn load(pack: &Pack, index: u32) -> Result<(Arc<Shape>, ShapeInfo), FileError> {
    let (header, bytes) = pack.shape(index)?;
    let state = header
        .read_state(&bytes)
        .map_err(|cause| cause.in_file(bytes.path()))?;
    Ok((restore(&state, bytes.path())?.into(), header.info))
}

/// The shapes that have been restored, by their content and the bits of their scale.
#[derive(Default)]
pub(crate) struct ShapeCache(HashMap<(ContentHash, u32), (Arc<Shape>, ShapeInfo)>);

impl ShapeCache {
    /// Returns one of a pack's shapes at a scale, and its metadata before that scale. `label` starts
    /// an error's message.
    fn get(
        &mut self,
        pack: &Pack,
        index: u32,
        scale: f32,
        label: &str,
    ) -> Result<&(Arc<Shape>, ShapeInfo), PhysicsError> {
        let content = pack.manifest().shapes[index as usize].artefact.hash;
        let key = (content, scale.to_bits());
        if !self.0.contains_key(&key) {
            let restored = if scale == 1.0 {
                load(pack, index)?
            } else {
                let (shape, info) = self.get(pack, index, 1.0, label)?;
                let scaled = Shape::new_scaled(shape, [scale; 3].into())
                    .map_err(|cause| physics_error(format!("{label}: {cause}")))?;
                (scaled.into(), *info)
            };
            self.0.insert(key, restored);
        }
        Ok(&self.0[&key])
    }

    /// Frees the shapes that no body has at any scale.
    pub(crate) fn drop_unused(&mut self) {
        let mut used = HashSet::new();
        for (&(content, _), (shape, _)) in &self.0 {
            if Arc::strong_count(shape) > 1 {
                used.insert(content);
            }
        }
        self.0.retain(|&(content, scale), (shape, _)| {
            Arc::strong_count(shape) > 1 || (scale == 1f32.to_bits() && used.contains(&content))
        });
    }
}

/// A link for each body in a part of the world. None of them is in a simulation yet.
pub(crate) fn links(
    part: &ScenePart,
    world: &World,
    shapes: &mut ShapeCache,
) -> Result<Vec<BodyLink>, PhysicsError> {
    let mut links = Vec::new();
    for (node, body) in world.bodies_in(part) {
        let label = format!(
            "{}: the body of node {:?}",
            part.pack.path().display(),
            world.node(node).name
        );
        let (shape, info) = shapes.get(part.pack, body.shape, body.shape_scale, &label)?;
        let to_world = world.to_world(node);
        let scale_shear = Body::split_rotation(&to_world).1;
        let origin = info.origin * f64::from(body.shape_scale);
        let depth = body.part_depth as usize;
        links.push(BodyLink {
            node,
            owner: world.self_and_ancestors(node).nth(depth).unwrap_or(node),
            motion: body.motion,
            scale_shear,
            origin,
            shape: shape.clone(),
            volume: info.volume * body.shape_scale.powi(3),
            settings: settings(&body, info),
            state: BodyState {
                velocity: body.velocity.into(),
                ..resting(&to_world, origin)
            },
            id: None,
            is_absent: false,
            label,
        });
    }
    Ok(links)
}

fn settings(body: &Body, info: &ShapeInfo) -> BodySettings {
    let volume = info.volume * body.shape_scale * body.shape_scale * body.shape_scale;
    let settings = match body.motion {
        // Jolt sweeps a body only when it moves far enough in a step to pass through something.
        // Linear damping is turned off, as it would distort a ballistic path. Angular damping stays
        // on, so that rolling bodies come to rest.
        Motion::Dynamic => BodySettings::new_dynamic()
            .linear_damping(0.0)
            .motion_quality(MotionQuality::LinearCast)
            .mass(
                body.mass
                    .unwrap_or((volume * DENSITY).clamp(MIN_MASS, MAX_MASS)),
            ),
        _ => BodySettings::new_static(),
    };
    settings
        .friction(body.friction)
        .restitution(body.restitution)
}
