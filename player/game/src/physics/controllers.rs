//! Moves character controllers through the simulation, and their nodes after them.

use std::collections::BTreeMap;

use cookhouse_formats::animation::BoneTransform;
use cookhouse_formats::game::Controller;
use cookhouse_world::{NodeId, World};
use glam::{DQuat, DVec3, Vec3Swizzles};
use oxijolt::{
    CharacterId, CharacterSettings, ExtendedUpdateSettings, GroundState, InnerBody, Quat,
    QueryFilter, Shape,
};

use super::Physics;
use crate::controllers::CharacterController;
use crate::error::{PhysicsError, physics_error};
use crate::jolt_space::{from_jolt, to_jolt};

/// The highest speed that Jolt is given, in metres a second.
const MAX_SPEED: f64 = 400.0;

/// The time constant, in seconds, with which a character turns to face the direction that it moves
/// in.
const TURN_SECONDS: f64 = 0.08;

/// A controller is simulated only while it is within the simulation's range, and at least this many
/// metres inside the range's edge towards -X, -Y and -Z.
const RANGE_MARGIN: f64 = 100.0;

/// A controller that is more than this many metres under the terrain is put back on it.
const MAX_TERRAIN_PENETRATION: f64 = 0.25;

/// Puts a character's node at `position`, and turns it part of the way towards `desired_velocity`.
fn move_node(
    node: NodeId,
    position: DVec3,
    desired_velocity: DVec3,
    seconds: f64,
    world: &mut World,
) {
    let mut local = BoneTransform::from(world.node(node).transform);
    let world_to_parent = world.parent_to_world(node).inverse();
    let front = world
        .to_world(node)
        .transform_vector3(world.model_forward(node))
        .xz();
    let angle = match (desired_velocity.xz().try_normalize(), front.try_normalize()) {
        (Some(desired), Some(front)) => -front.angle_to(desired),
        _ => 0.0,
    };
    let turned_fraction = 1.0 - libm::exp(-seconds / TURN_SECONDS);
    local.rotation = (DQuat::from_rotation_y(angle * turned_fraction) * local.rotation).normalize();
    local.translation = world_to_parent.transform_point3(position);
    if local.is_finite() && local != world.node(node).transform.into() {
        world.set_transform(node, local.into());
    }
}

impl Physics {
    /// Removes a controller from the simulation. Its next move adds it again, at its node's
    /// position.
    pub(crate) fn remove_controller(&mut self, node: NodeId) -> Result<(), PhysicsError> {
        let Some(controller) = self.controllers.get_mut(&node) else {
            return Ok(());
        };
        controller.inner_body = None;
        if let Some(id) = controller.id.take() {
            self.jolt.remove_character(id).map_err(physics_error)?;
        }
        Ok(())
    }

    fn controller_mut(&mut self, node: NodeId) -> &mut CharacterController {
        self.controllers
            .get_mut(&node)
            .expect("the node has a controller")
    }

    fn insert_controller(
        &mut self,
        node: NodeId,
        feet: DVec3,
    ) -> Result<CharacterId, PhysicsError> {
        let Controller {
            height,
            radius,
            slope,
            strength,
            ..
        } = self.controllers[&node].config;
        // The inner body is a little thinner, so that the controller touches obstacles before the
        // inner body does.
        let inner =
            Shape::new_capsule(height / 2.0 - radius, 0.9 * radius).map_err(physics_error)?;
        let settings = CharacterSettings::humanoid(height, radius)
            .map_err(physics_error)?
            .supporting_volume([0.0, 1.0, 0.0].into(), -radius)
            .max_slope_angle(slope.to_radians())
            .max_strength(strength)
            .inner_body(Some(InnerBody {
                shape: &inner,
                object_layer: self.layers.characters,
            }));
        let id = self
            .jolt
            .create_character(&settings, to_jolt(feet - self.jolt_origin), Quat::IDENTITY)
            .map_err(physics_error)?;
        self.jolt
            .refresh_character_contacts(
                id,
                &QueryFilter::new().object_layers(&self.layers.collidable),
            )
            .map_err(physics_error)?;
        let inner_body = self.jolt.character(id).map_err(physics_error)?.inner_body();
        let controller = self.controller_mut(node);
        controller.id = Some(id);
        controller.inner_body = inner_body;
        Ok(id)
    }

    /// Moves a controller by one step. Returns the nodes that it has come to touch, each with their
    /// closing speed.
    pub(crate) fn move_controller(
        &mut self,
        node: NodeId,
        world: &mut World,
        gravity: f64,
        seconds: f64,
    ) -> Result<Vec<(NodeId, f64)>, PhysicsError> {
        let mut start = match self.controllers[&node].position {
            Some(position)
                if self.is_in_range(position) && self.is_in_range(position - RANGE_MARGIN) =>
            {
                position
            }
            _ => {
                self.remove_controller(node)?;
                return Ok(Vec::new());
            }
        };
        // A character that is under the terrain is put back on it, even where the collision is
        // missing.
        if let Some(height) = self.terrain_height(start, world)
            && height > start.y + MAX_TERRAIN_PENETRATION
        {
            start.y = height;
            self.remove_controller(node)?;
        }
        let id = match self.controllers[&node].id {
            Some(id) => id,
            None => self.insert_controller(node, start)?,
        };
        self.controller_mut(node)
            .update_velocity(node, start, world, gravity, seconds);

        let state = &self.controllers[&node].state;
        // A character moves with the body that it stands on, but only while it is grounded.
        let ground_velocity = from_jolt(
            self.jolt
                .character(id)
                .map_err(physics_error)?
                .ground_velocity(),
        ) * f64::from(state.is_grounded);
        let velocity = (state.velocity + ground_velocity).clamp_length_max(MAX_SPEED);
        self.sweep_controller(node, id, velocity, gravity, seconds)?;

        let character = self.jolt.character(id).map_err(physics_error)?;
        let end = self.jolt_origin + from_jolt(character.position());
        let is_on_ground = character.ground_state() == GroundState::OnGround;
        let actual_velocity = (end - start) / seconds - ground_velocity;
        let state = &mut self.controller_mut(node).state;
        state.apply_collision_response(actual_velocity, is_on_ground);
        let speed = actual_velocity
            .xz()
            .length()
            .min(state.velocity.xz().length());
        world.set_controller_motion(node, speed, state.is_grounded);
        move_node(node, end, state.desired_velocity, seconds, world);
        self.new_contacts(node, id, velocity)
    }

    /// The height of the terrain at a position, if there is a terrain that collides.
    fn terrain_height(&self, position: DVec3, world: &World) -> Option<f64> {
        self.ground.as_ref()?;
        let sample = world.surface()?.sample(position.xz()).ok()??;
        Some(sample.height.into())
    }

    /// Has Jolt move a controller at `velocity`, sliding along obstacles, climbing stairs and
    /// sticking to the floor.
    fn sweep_controller(
        &mut self,
        node: NodeId,
        id: CharacterId,
        velocity: DVec3,
        gravity: f64,
        seconds: f64,
    ) -> Result<(), PhysicsError> {
        let controller = &self.controllers[&node];
        let step_height = f64::from(controller.config.step);
        self.jolt
            .character_mut(id)
            .and_then(|mut character| character.set_linear_velocity(to_jolt(velocity)))
            .map_err(physics_error)?;
        // A character that is rising is not pulled down to the floor, as that would cancel a jump.
        let step_down = if controller.state.velocity.y > 0.0 {
            0.0
        } else {
            step_height.max(0.1)
        };
        let filter = QueryFilter::new().object_layers(&self.layers.collidable);
        let character = self.jolt.character(id).map_err(physics_error)?;
        let state_before = character.save_state();
        let floor_before = from_jolt(character.ground_position()).y;
        let slope_rise = velocity.length()
            * seconds
            * libm::tan(f64::from(controller.config.slope).to_radians());
        // The highest ground that the move may end on: a stair, a centimetre of tolerance, and the
        // rise of the steepest slope that can be walked.
        let max_floor = floor_before + step_height + 0.01 + slope_rise;
        // A capsule's round foot can get onto a ledge that is well above its step height. In that
        // case the move is undone, and made again without climbing stairs.
        for step_up in [step_height, 0.0] {
            let stairs = ExtendedUpdateSettings::default()
                .walk_stairs_step_up(to_jolt(DVec3::Y * step_up))
                .stick_to_floor_step_down(to_jolt(DVec3::NEG_Y * step_down));
            self.jolt
                .update_character(
                    id,
                    seconds as f32,
                    to_jolt(DVec3::NEG_Y * gravity),
                    &stairs,
                    &filter,
                )
                .map_err(physics_error)?;
            if step_up == 0.0 || !controller.state.is_grounded {
                break;
            }
            let floor = from_jolt(
                self.jolt
                    .character(id)
                    .map_err(physics_error)?
                    .ground_position(),
            )
            .y;
            if floor <= max_floor {
                break;
            }
            self.jolt
                .character_mut(id)
                .and_then(|mut character| character.restore_state(&state_before))
                .map_err(physics_error)?;
        }
        Ok(())
    }

    /// Notes what a controller touches, and returns the nodes that it did not touch before, with
    /// their closing speeds.
    fn new_contacts(
        &mut self,
        node: NodeId,
        id: CharacterId,
        velocity: DVec3,
    ) -> Result<Vec<(NodeId, f64)>, PhysicsError> {
        let mut touched = BTreeMap::new();
        for contact in self
            .jolt
            .character(id)
            .map_err(physics_error)?
            .active_contacts()
        {
            if contact.had_collision
                && let Some(other) = contact.body.and_then(|body| self.node_of(body))
            {
                let closing_speed = (-velocity.dot(from_jolt(contact.contact_normal))).max(0.0);
                touched.insert(other, closing_speed);
            }
        }
        let touching = touched.keys().map(|other| other.index()).collect();
        let before = std::mem::replace(&mut self.controller_mut(node).state.touching, touching);
        touched.retain(|other, _| !before.contains(&other.index()));
        Ok(touched.into_iter().collect())
    }
}
