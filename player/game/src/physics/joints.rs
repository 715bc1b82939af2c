//! Adds each joint to the simulation when its bodies enter it, and removes it when they leave.
//!
//! A joint without a target is
//! fixed to the world, which a static anchor body stands in for. A spare is a pooled copy of a
//! model or a scene, which is absent from the game until a script spawns it.

use cookhouse_world::{NodeId, World};
use glam::{DAffine3, DVec3};
use oxijolt::{BodyId, BodySettings, Shape};

use super::Physics;
use crate::error::{PhysicsError, physics_error};
use crate::joints::{Joint, LiveJoint};
use crate::jolt_space::to_jolt;

impl Physics {
    /// Adds each joint whose bodies are in the simulation, and keeps bodies with a running motor
    /// awake.
    pub(crate) fn sync_joints(&mut self) -> Result<(), PhysicsError> {
        for index in 0..self.joints.len() {
            let joint = &self.joints[index];
            // A slow motor would let its body fall asleep.
            if joint.has_running_motor()
                && let Some(id) = self.links[&joint.body].id
            {
                self.jolt.body_mut(id).map_err(physics_error)?.activate();
            }
            if joint.live.is_none() {
                self.add_joint(index)?;
            }
        }
        Ok(())
    }

    /// Moves the points at which joints hold on to the world, after their carriers have
    /// moved. A joint whose point has moved is removed, and [`Self::sync_joints`] adds it again at
    /// the new point.
    pub(crate) fn move_joint_anchors(&mut self, world: &World) -> Result<(), PhysicsError> {
        for joint in &mut self.joints {
            if joint.target.is_none()
                && let Some(carrier) = joint.carrier
            {
                let frame = world.to_world(carrier.node) * carrier.anchor;
                if std::mem::replace(&mut joint.frames[0], frame) != frame {
                    joint.remove_from(&mut self.jolt)?;
                }
            }
        }
        Ok(())
    }

    /// Undoes what scripts have done to the motors within an absent spare.
    pub(crate) fn reset_motors_below(&mut self, spare: NodeId, world: &World) {
        for joint in &mut self.joints {
            if let Some(carrier) = joint.carrier
                && world
                    .self_and_ancestors(carrier.node)
                    .any(|node| node == spare)
            {
                joint.config.motor = joint.initial_motor;
            }
        }
    }

    /// Does nothing while one of the joint's ends is out of the simulation.
    fn add_joint(&mut self, index: usize) -> Result<(), PhysicsError> {
        let Joint {
            body,
            target,
            frames,
            ..
        } = self.joints[index];
        let Some(body_id) = self.links[&body].id else {
            return Ok(());
        };
        let world_to_jolt = DAffine3::from_translation(-self.jolt_origin);
        let target_to_world = match target {
            Some(target) => self.body_state(target)?.to_world(),
            None => DAffine3::IDENTITY,
        };
        let target_frame = world_to_jolt * target_to_world * frames[0];
        let body_frame = world_to_jolt * self.body_state(body)?.to_world() * frames[1];
        let mut anchor = None;
        if target.is_none() && self.is_in_range(frames[0].translation) {
            anchor = Some(self.create_anchor(target_frame.translation)?);
        }
        let target_id = match target {
            Some(target) => self.links[&target].id,
            None => anchor,
        };
        let Some(target_id) = target_id else {
            return Ok(());
        };
        let joint = &mut self.joints[index];
        let constraint = joint
            .create(
                &mut self.jolt,
                target_id,
                body_id,
                [target_frame, body_frame],
            )
            .map_err(|error| {
                physics_error(format!(
                    "the constraint of `{}`: {error}",
                    joint.config.body
                ))
            })?;
        joint.live = Some(LiveJoint { constraint, anchor });
        joint.apply_motor(&mut self.jolt)
    }

    /// Creates a static body that represents the world, at a position in Jolt's space.
    fn create_anchor(&mut self, position: DVec3) -> Result<BodyId, PhysicsError> {
        let settings = BodySettings::new_static()
            .object_layer(self.layers.anchors)
            .position(to_jolt(position));
        let shape = Shape::new_sphere(0.01).map_err(physics_error)?;
        self.jolt
            .create_body(&shape, &settings)
            .map_err(physics_error)
    }
}
