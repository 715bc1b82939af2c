//! Adds the bodies, joints and controllers of spawned instances and cells, and removes them again.

use std::sync::Arc;

use cookhouse_formats::scene::Motion;
use cookhouse_world::{ScenePart, Spawned, World};
use glam::DVec3;

use super::{BODY_HEADROOM, BODY_MARGIN, LoadedScenery, Physics};
use crate::bodies;
use crate::controllers::CharacterController;
use crate::error::{PhysicsError, physics_error};
use crate::joints::Joint;

impl Physics {
    /// Whether a part of the world has anything for the physics to do.
    pub fn is_needed_by(part: &ScenePart, world: &World) -> bool {
        world.bodies_in(part).next().is_some() || world.ragdoll_count(part) > 0
    }

    /// The number of rigid bodies that the world's nodes have, in the simulation or not.
    pub fn body_count(&self) -> usize {
        self.links.len()
    }

    /// Makes the links, joints and controllers of a part of the world. Nothing enters the simulation
    /// yet. After an error, nothing has changed.
    pub(super) fn register_part(
        &mut self,
        part: &ScenePart,
        world: &World,
    ) -> Result<(), PhysicsError> {
        for link in bodies::links(part, world, &mut self.shapes)? {
            if link.motion == Motion::Dynamic {
                self.dynamic_links.insert(link.node);
            }
            self.links.insert(link.node, link);
        }
        let first = part.node_ids().start;
        let position = self.joints.partition_point(|joint| joint.body < first);
        let joints = Joint::all(part, world, &self.links);
        self.joints.splice(position..position, joints);
        for (node, entity) in part.entities() {
            if let Some(config) = entity.controller {
                self.controllers
                    .insert(node, CharacterController::new(config));
            }
        }
        self.ragdoll_count += world.ragdoll_count(part) as u32;
        Ok(())
    }

    /// Takes in an instance that the world has just spawned. After an error, it is despawned again.
    pub fn add_spawned(
        &mut self,
        spawned: &Arc<Spawned>,
        world: &mut World,
    ) -> Result<(), PhysicsError> {
        let part = spawned.part();
        if let Err(error) = self.register_part(&part, world) {
            world.despawn(spawned.root());
            return Err(error);
        }
        let result = self.add_bodies_of(&part, world);
        if result.is_err() {
            self.despawn(spawned, world)?;
        }
        result
    }

    fn add_bodies_of(&mut self, part: &ScenePart, world: &World) -> Result<(), PhysicsError> {
        if self.max_bodies() > self.body_capacity {
            self.capture_states()?;
            let contact_capacity = self.contact_capacity.max(self.initial_contact_capacity());
            return self.restart_in_place(contact_capacity, world);
        }
        let nodes = self.links.range(part.node_ids()).map(|(&node, _)| node);
        for node in Vec::from_iter(nodes) {
            self.readd_body(node)?;
        }
        Ok(())
    }

    /// Removes an instance from the simulation, and then from the world.
    pub fn despawn(&mut self, spawned: &Spawned, world: &mut World) -> Result<(), PhysicsError> {
        let part = spawned.part();
        let nodes = part.node_ids();
        let first_joint = self
            .joints
            .partition_point(|joint| joint.body < nodes.start);
        let end_joint = self.joints.partition_point(|joint| joint.body < nodes.end);
        for mut joint in self.joints.drain(first_joint..end_joint) {
            joint.remove_from(&mut self.jolt)?;
        }
        for (node, link) in self.links.extract_if(nodes.clone(), |_, _| true) {
            self.dynamic_links.remove(&node);
            if let Some(id) = link.id {
                self.link_by_body.remove(&id);
                self.jolt.remove_body(id).map_err(physics_error)?;
            }
        }
        let controllers = self.controllers.range(nodes.clone()).map(|(&node, _)| node);
        for node in Vec::from_iter(controllers) {
            self.remove_controller(node)?;
            self.controllers.remove(&node);
        }
        for (_, ragdoll) in self.ragdolls.extract_if(nodes, |_, _| true) {
            self.jolt
                .remove_ragdoll(ragdoll.id)
                .map_err(physics_error)?;
        }
        self.ragdoll_count -= world.ragdoll_count(&part) as u32;
        world.despawn(spawned.root());
        Ok(())
    }

    /// Restarts the simulation with less room, if so much has been despawned that it has over four
    /// times what it needs.
    pub fn release_unused_room(&mut self, world: &World) -> Result<(), PhysicsError> {
        if self.body_capacity <= 4 * (self.max_bodies() + BODY_HEADROOM) {
            return Ok(());
        }
        self.capture_states()?;
        self.restart_in_place(self.initial_contact_capacity(), world)
    }

    /// Frees the shapes of the prefabs that the world has freed.
    pub(super) fn free_unused_shapes(&mut self, world: &World) {
        if self.prefabs_revision != world.prefabs_revision() {
            self.prefabs_revision = world.prefabs_revision();
            self.shapes.drop_unused();
        }
    }

    /// Whether the scenery around a point has its collision.
    pub(crate) fn has_scenery_around(&self, point: DVec3) -> bool {
        self.loaded_scenery
            .is_none_or(|scenery| point.distance(scenery.center) <= scenery.radius)
    }

    /// In a scene with cells: says that all those within `distance` of the viewer are loaded, or all
    /// of them if that is 0. Dynamic bodies near the edge and beyond are suspended until the viewer
    /// returns, as they would fall through what is not loaded.
    pub fn set_loaded_scenery(&mut self, viewer: DVec3, distance: f64) -> Result<(), PhysicsError> {
        let Some(scenery) = &mut self.loaded_scenery else {
            return Ok(());
        };
        *scenery = LoadedScenery {
            center: viewer,
            radius: if distance > 0.0 {
                distance - BODY_MARGIN.min(distance / 2.0)
            } else {
                f64::INFINITY
            },
        };
        for node in self.dynamic_links.clone() {
            let link = &self.links[&node];
            if link.id.is_none() {
                if self.is_simulated(link) {
                    self.readd_body(node)?;
                }
            } else if !self.has_scenery_around(self.body_state(node)?.position) {
                self.remove_body(node)?;
            }
        }
        Ok(())
    }
}
