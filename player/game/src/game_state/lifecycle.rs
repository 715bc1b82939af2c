//! How entities are created, spawned, moved and removed.
//!
//! An entity is absent while it is destroyed or not yet spawned, and its node stays in the scene. A
//! model with `spares` has a pool of absent copies, from which scripts spawn. Other prefabs get new
//! nodes when they are spawned: see `parts.rs`.

use std::collections::BTreeSet;
use std::sync::Arc;

use cookhouse_formats::scene::{Motion, Transform};
use cookhouse_world::{NodeId, ScenePart, Spawned, World};
use glam::{DAffine3, DQuat, DVec3};

use super::GameState;
use crate::entities::{AudioEmitter, Entity, Trigger};
use crate::error::{PhysicsError, physics_error};

/// A node that is teleported further than this many metres is not interpolated on its way there.
const SNAP_DISTANCE: f64 = 1.0;

impl GameState {
    /// Makes entities of the nodes in a part of the world that have components, dynamic bodies or
    /// animators, and deactivates the spares.
    pub(super) fn create_entities(
        &mut self,
        part: &ScenePart,
        world: &mut World,
    ) -> Result<(), PhysicsError> {
        let start_count = part.spawned.map_or(0, Spawned::serial) << 32;
        let mut nodes = BTreeSet::new();
        for (node, declared) in part.entities() {
            nodes.insert(node);
            let entity = Entity {
                audio: declared.audio.clone().map(|source| AudioEmitter {
                    source,
                    start_count,
                }),
                trigger: declared.trigger.map(|size| Trigger {
                    size,
                    occupants: BTreeSet::new(),
                }),
                label: declared.label.clone(),
                prefab: declared.prefab.clone(),
                ..Entity::default()
            };
            self.entities.insert(node, entity);
            if let Some(prefab) = &declared.prefab {
                self.pools.entry(prefab.clone()).or_default().push(node);
            }
        }
        nodes.extend(world.characters_in(part));
        for (node, body) in world.bodies_in(part) {
            if body.motion == Motion::Dynamic {
                nodes.insert(node);
            }
        }
        for node in nodes {
            let is_pooled = self
                .entities
                .get(&node)
                .is_some_and(|entity| entity.prefab.is_some());
            if is_pooled {
                self.set_absent(node, true, world)?;
            }
            self.ensure_entity(node, world)?;
            self.declared.insert(node);
        }
        Ok(())
    }

    /// Returns a node's entity. A node that had none gets one, and is saved from now on.
    pub(crate) fn ensure_entity(
        &mut self,
        node: NodeId,
        world: &World,
    ) -> Result<&mut Entity, PhysicsError> {
        if self.entities.entry(node).or_default().initial.is_none() {
            let record = self.entity_record(node, world)?;
            self.entities.entry(node).or_default().initial = Some(record.into());
        }
        Ok(self.entities.entry(node).or_default())
    }

    /// Whether a node, or any of its ancestors, is absent.
    pub(crate) fn is_out_of_game(&self, node: NodeId) -> bool {
        self.out_of_game[node.index() as usize]
    }

    /// Recomputes [`Self::is_out_of_game`] for one node. The parent's value must already be
    /// correct.
    pub(super) fn inherit_absence(&mut self, node: NodeId, world: &World) {
        let is_absent = self
            .entities
            .get(&node)
            .is_some_and(|entity| entity.is_absent);
        let parent = world.node(node).parent;
        self.out_of_game[node.index() as usize] =
            is_absent || parent.is_some_and(|parent| self.out_of_game[parent as usize]);
    }

    /// Adds a node to `destroyed` if it is the absent root of a spawned instance other than a cell.
    pub(super) fn note_if_destroyed(&mut self, node: NodeId, world: &World) {
        let is_root = |spawned: &Arc<Spawned>| spawned.root() == node && !spawned.is_cell();
        if self.entities[&node].is_absent && world.spawned_containing(node).is_some_and(is_root) {
            self.destroyed.insert(node);
        }
    }

    /// Takes a node out of the game with everything below it, or brings it back.
    pub(crate) fn set_absent(
        &mut self,
        node: NodeId,
        is_absent: bool,
        world: &mut World,
    ) -> Result<(), PhysicsError> {
        let entity = self.entities.entry(node).or_default();
        entity.is_absent = is_absent;
        world.set_hidden(node, is_absent || entity.is_hidden);
        self.note_if_destroyed(node, world);
        for descendant in world.subtree(node) {
            self.inherit_absence(descendant, world);
            if self.physics.links.contains_key(&descendant) {
                self.physics
                    .set_absent(descendant, self.is_out_of_game(descendant))?;
            }
            if is_absent && self.physics.controllers.contains_key(&descendant) {
                world.restore_animation_state(descendant, None);
            }
        }
        Ok(())
    }

    /// Moves a node at once, and leaves its body or its controller at rest. Its descendants move
    /// with it.
    pub(crate) fn teleport(
        &mut self,
        node: NodeId,
        to_world: DAffine3,
        world: &mut World,
    ) -> Result<(), PhysicsError> {
        let local = world.parent_to_world(node).inverse() * to_world;
        if !local.is_finite() || !to_world.translation.as_vec3().is_finite() {
            return Err(physics_error("the place is not finite"));
        }
        self.ensure_entity(node, world)?;
        let distance = world
            .to_world(node)
            .translation
            .distance(to_world.translation);
        world.set_transform(node, Transform::Matrix(local));
        if distance > SNAP_DISTANCE {
            world.skip_interpolation(node);
            for rig in self
                .cameras
                .rigs
                .values_mut()
                .filter(|rig| rig.anchor == Some(node))
            {
                rig.state.pivot = None;
            }
        }
        self.physics.sync_static_bodies(world)?;
        self.physics.move_joint_anchors(world)?;
        for descendant in world.subtree(node) {
            self.physics.remove_controller(descendant)?;
            let Some(link) = self.physics.links.get(&descendant) else {
                continue;
            };
            if link.motion == Motion::Dynamic {
                let mut state = link.resting_at(&world.to_world(descendant));
                if descendant != node {
                    let before = self.physics.body_state(descendant)?;
                    state.velocity = before.velocity;
                    state.spin = before.spin;
                }
                self.physics.teleport_body(descendant, state)?;
            }
        }
        if let Some(controller) = self.physics.controllers.get_mut(&node) {
            controller.state.velocity = DVec3::ZERO;
        }
        Ok(())
    }

    /// Brings one of a pool's spares into the game. Returns `None` if they are all in use. A
    /// `rotation` is added to the one that the scene gives it.
    pub(crate) fn spawn_spare(
        &mut self,
        pool: &str,
        position: DVec3,
        rotation: Option<DQuat>,
        world: &mut World,
    ) -> Result<Option<NodeId>, PhysicsError> {
        let pool = &self.pools[pool];
        let Some(&node) = pool.iter().find(|spare| self.entities[spare].is_absent) else {
            return Ok(None);
        };
        self.reset_spare(node, world);
        let mut to_world = world.to_world(node);
        if let Some(rotation) = rotation {
            to_world = DAffine3::from_quat(rotation) * to_world;
        }
        to_world.translation = position;
        self.teleport(node, to_world, world)?;
        world.skip_interpolation(node);
        self.set_absent(node, false, world)?;
        self.fresh_spares.push(node);
        Ok(Some(node))
    }

    /// Gives an absent spare and everything below it their initial state. They stay absent.
    fn reset_spare(&mut self, spare: NodeId, world: &mut World) {
        for node in world.subtree(spare) {
            let Some(entity) = self.entities.get_mut(&node) else {
                continue;
            };
            if let Some(emitter) = &mut entity.audio {
                emitter.start_count = emitter.start_count.wrapping_add(1);
            }
            let initial = entity.initial.clone().expect("each is tracked");
            self.apply_record(node, &initial, world);
            world.skip_interpolation(node);
            if let Some(link) = self.physics.links.get_mut(&node) {
                link.is_absent = true;
            }
        }
        self.physics.reset_motors_below(spare, world);
    }
}
