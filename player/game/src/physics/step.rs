//! Advances the simulation in fixed steps, and moves the nodes of dynamic bodies.

use std::collections::BTreeSet;

use cookhouse_formats::scene::Transform;
use cookhouse_settings::PhysicsSettings;
use cookhouse_world::{NodeId, World};
use oxijolt::limits::MAX_POSITION;

use super::{MAX_ADVANCE_SECONDS, Physics};
use crate::buoyancy::Water;
use crate::error::{PhysicsError, physics_error};
use crate::jolt_space::from_jolt;

/// The contact capacity grows up to this number when a step runs out. Each contact takes about 2
/// KiB.
const MAX_GROWN_CONTACTS: u32 = 1 << 18;

impl Physics {
    /// Moves static bodies to where their nodes are. Then takes every step that fits the time so
    /// far, moves the dynamic bodies' nodes, and copies the ragdolls' poses to their characters.
    pub fn advance(
        &mut self,
        seconds: f64,
        settings: &PhysicsSettings,
        world: &mut World,
    ) -> Result<(), PhysicsError> {
        self.sync_static_bodies(world)?;
        self.free_unused_shapes(world);
        if settings.paused {
            return Ok(());
        }
        self.set_gravity(settings.gravity)?;
        self.sync_ragdolls(world)?;
        self.sync_joints()?;
        let step_seconds = 1.0 / f64::from(settings.steps_per_second);
        self.accumulator += seconds.clamp(0.0, MAX_ADVANCE_SECONDS);
        let mut moved = BTreeSet::new();
        // The tolerance keeps rounding errors in a sum of frame times from delaying a step.
        while self.accumulator >= step_seconds * (1.0 - 1e-9) {
            self.apply_buoyancy(step_seconds as f32, world)?;
            self.accumulator -= step_seconds;
            // A body that the step puts to sleep is active only before it, and one that it wakes
            // only after it.
            moved.extend(
                self.jolt
                    .active_body_poses()
                    .iter()
                    .filter_map(|pose| self.link_by_body.get(&pose.id)),
            );
            self.step(step_seconds as f32, world)?;
            self.visit_active_bodies(&mut moved)?;
        }
        for node in moved {
            let link = &self.links[&node];
            let to_world = link.to_world(self.body_state(node)?);
            let local = world.parent_to_world(link.node).inverse() * to_world;
            world.set_transform(link.node, Transform::Matrix(local));
        }
        self.write_ragdoll_poses(world)
    }

    fn apply_buoyancy(&mut self, step: f32, world: &World) -> Result<(), PhysicsError> {
        let Some(sea) = world.sea() else {
            return Ok(());
        };
        let water = Water {
            sea,
            world,
            // The sea's clock is already at the end of the frame, and this step starts earlier.
            time: sea.time - self.accumulator,
            step,
            jolt_origin: self.jolt_origin,
        };
        for node in &self.dynamic_links {
            let link = &self.links[node];
            if let Some(id) = link.id {
                water.apply_buoyancy(&mut self.jolt, id, link)?;
            }
        }
        Ok(())
    }

    /// Adds the node of each active body to `moved`, and puts to sleep those that have left
    /// Jolt's range.
    fn visit_active_bodies(&mut self, moved: &mut BTreeSet<NodeId>) -> Result<(), PhysicsError> {
        for pose in self.jolt.active_body_poses() {
            let Some(&node) = self.link_by_body.get(&pose.id) else {
                continue;
            };
            moved.insert(node);
            if from_jolt(pose.position).abs().max_element() > f64::from(MAX_POSITION) {
                self.jolt
                    .body_mut(pose.id)
                    .and_then(|mut body| body.deactivate())
                    .map_err(physics_error)?;
            }
        }
        Ok(())
    }

    /// Jolt has a fixed capacity for contacts, and which ones it drops beyond that depends on its
    /// threads. So a step that runs out is taken again, in a larger simulation.
    fn step(&mut self, seconds: f32, world: &World) -> Result<(), PhysicsError> {
        let before = self
            .dynamic_links
            .iter()
            .map(|&node| Ok((node, self.body_state(node)?)))
            .collect::<Result<Vec<_>, PhysicsError>>()?;
        while !self
            .jolt
            .step(seconds)
            .map_err(physics_error)?
            .is_complete()
        {
            if self.contact_capacity >= MAX_GROWN_CONTACTS {
                self.has_lost_contacts = true;
                break;
            }
            self.capture_states()?;
            for &(node, state) in &before {
                self.link_mut(node).state = state;
            }
            self.restart_in_place((4 * self.contact_capacity).min(MAX_GROWN_CONTACTS), world)?;
        }
        Ok(())
    }

    /// Sets the gravity. A change wakes all bodies, since sleeping ones would not notice it.
    fn set_gravity(&mut self, downwards: f32) -> Result<(), PhysicsError> {
        if self.jolt.gravity().y != -downwards {
            self.jolt
                .set_gravity([0.0, -downwards, 0.0].into())
                .map_err(physics_error)?;
            let low = [-MAX_POSITION; 3].into();
            let high = [MAX_POSITION; 3].into();
            self.jolt
                .activate_bodies_in_box(low, high)
                .map_err(physics_error)?;
        }
        Ok(())
    }
}
