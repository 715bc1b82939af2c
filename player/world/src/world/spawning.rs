//! Adds the nodes of prefabs to the world, and removes them again.
//!
//! Each spawned instance takes one range of the nodes after the main scene's, and one range of the
//! slots for spawned meshes. A despawned instance leaves its ranges vacant for the next, and the lists
//! shrink when their ends are vacant.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use cookhouse_formats::limits::MAX_NODES;
use cookhouse_formats::pack::{Scene, SpawnSite};
use cookhouse_formats::scene::{Boxes, Node};
use glam::{DAffine3, DQuat, DVec3};
use serde::{Deserialize, Serialize};

use super::{NO_INSTANCE, World};
use crate::assets::LoadedPrefab;
use crate::error::SpawnError;
use crate::node::NodeId;
use crate::spawned::{SpawnRecord, Spawned};

/// The most nodes that all spawned instances have together, not counting cells. It stops a runaway
/// script before it exhausts the memory.
const MAX_SPAWNED_NODES: u32 = 1 << 20;

/// The spawned instances, as a saved game stores them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SavedSpawns {
    /// The number in the name of the instance that was spawned last.
    pub last_number: u64,
    /// The instances, in the order of their nodes.
    pub instances: Vec<SpawnRecord>,
}

/// Sets a list's length, and returns its spare memory once that is most of it.
fn resize<T: Clone>(list: &mut Vec<T>, length: usize, filler: T) {
    list.resize(length, filler);
    if list.capacity() > 2 * length {
        list.shrink_to(length + length / 4);
    }
}

fn remove_boxes(boxes: &mut Boxes, nodes: &Range<u32>) {
    boxes
        .volumes
        .retain(|volume| !nodes.contains(&volume.room.node));
    boxes
        .reflections
        .retain(|probe| !nodes.contains(&probe.room.node));
    boxes
        .decals
        .retain(|decal| !nodes.contains(&decal.room.node));
}

impl World {
    /// Every spawned instance, in the order of their nodes.
    pub fn spawned(&self) -> impl Iterator<Item = &Arc<Spawned>> {
        self.spawns.by_root.values()
    }

    /// The spawned instance with this name.
    pub fn spawned_named(&self, name: &str) -> Option<&Arc<Spawned>> {
        self.spawns
            .by_root
            .get(self.spawns.roots_by_name.get(name)?)
    }

    /// The spawned instance that a node belongs to.
    pub fn spawned_containing(&self, node: NodeId) -> Option<&Arc<Spawned>> {
        let (_, spawned) = self.spawns.by_root.range(..=node.0).next_back()?;
        spawned.nodes().contains(&node.0).then_some(spawned)
    }

    /// A counter that rises whenever an instance is spawned or despawned.
    pub fn spawns_revision(&self) -> u64 {
        self.spawns.revision
    }

    /// The scene that has a node's rig and skin, and the index in the world of that scene's first node.
    pub(super) fn linked_scene_of(&self, node: NodeId) -> (&Scene, u32) {
        match self.spawned_containing(node) {
            Some(spawned) => (&spawned.pack().manifest().scene, spawned.root().0),
            None => (&self.scene, 0),
        }
    }

    /// Adds an instance of a prefab, and waits for the prefab if it is not loaded. See
    /// [`Self::resolve_prefab`] for the name.
    ///
    /// This adds what is drawn and animated. The physics and the game must be told separately, which
    /// `Player::spawn` does.
    pub fn spawn(
        &mut self,
        prefab: &str,
        position: DVec3,
        rotation: DQuat,
    ) -> Result<Arc<Spawned>, SpawnError> {
        let prefab = self.resolve_prefab(prefab)?;
        self.require_prefab(&prefab)?;
        let label = &self.prefabs.resident[&prefab].prefab.label;
        // A number is never used twice, so an old name cannot come to mean a new instance.
        let name = loop {
            self.spawns.last_number += 1;
            let name = format!("{label}.{}", self.spawns.last_number);
            if self.find(&name).is_none() {
                break name;
            }
        };
        self.add_instance(SpawnRecord {
            name,
            prefab,
            position,
            rotation,
            first_node: 0,
        })
    }

    /// Lists the spawned instances, for [`Self::respawn`].
    pub fn save_spawns(&self) -> SavedSpawns {
        SavedSpawns {
            last_number: self.spawns.last_number,
            instances: self
                .spawned()
                .map(|spawned| spawned.record.clone())
                .collect(),
        }
    }

    /// Replaces all the spawned instances with saved ones, each in its initial state and if possible
    /// at the same nodes. Returns an error's message for each prefab that cannot be spawned.
    /// A saved cell that the scene does not have is left out, and is not an error.
    pub fn respawn(&mut self, saved: &SavedSpawns) -> Vec<String> {
        for root in Vec::from_iter(self.spawns.by_root.keys().copied()) {
            self.despawn(NodeId(root));
        }
        self.spawns.last_number = saved.last_number;
        let mut errors = BTreeMap::new();
        for record in &saved.instances {
            if errors.contains_key(&record.prefab) {
                continue;
            }
            let result = if record.is_cell() {
                self.respawn_cell(record)
            } else {
                self.respawn_prefab(record)
            };
            if let Err(error) = result {
                let message = format!("the instances of `{}` are dropped: {error}", record.prefab);
                errors.insert(&record.prefab, message);
            }
        }
        errors.into_values().collect()
    }

    fn respawn_prefab(&mut self, record: &SpawnRecord) -> Result<(), SpawnError> {
        let prefab = self.resolve_prefab(&record.prefab)?;
        self.require_prefab(&prefab)?;
        self.add_instance(SpawnRecord {
            prefab,
            ..record.clone()
        })?;
        Ok(())
    }

    fn check_instance(&self, record: &SpawnRecord, prefab: &LoadedPrefab) -> Result<(), String> {
        let stored = &prefab.pack.manifest().scene;
        if !record.position.as_vec3().is_finite() || !record.rotation.is_normalized() {
            return Err(
                "its position is not finite, or its rotation is not a unit quaternion".into(),
            );
        }
        if self.spawns.roots_by_name.contains_key(&record.name) {
            return Err(format!("there is a `{}` already", record.name));
        }
        let node_count = self.spawns.node_count as usize + stored.nodes.len();
        if prefab.cell.is_none() && node_count > MAX_SPAWNED_NODES as usize {
            return Err(format!(
                "what is spawned has {MAX_SPAWNED_NODES} nodes at most"
            ));
        }
        if !stored.boxes.volumes.is_empty() || !stored.boxes.reflections.is_empty() {
            let mut boxes = self.scene.boxes.clone();
            boxes.append(&stored.boxes, Some, |&layer| layer);
            boxes.check()?;
        }
        Ok(())
    }

    /// Reserves a range of nodes, at `preferred` if that is free. A saved game supplies that index, so
    /// one that would grow the lists by more than [`MAX_SPAWNED_NODES`] is ignored.
    fn allocate_nodes(&mut self, count: u32, preferred: u32) -> Option<u32> {
        let free = &mut self.spawns.free_nodes;
        let furthest = self.scene.nodes.len() as u32 + MAX_SPAWNED_NODES;
        if let Some(offset) = preferred.checked_sub(self.main_node_count)
            && preferred > 0
            && preferred <= furthest
            && free.claim(offset, count)
        {
            return Some(preferred);
        }
        Some(self.main_node_count + free.allocate(count)?)
    }

    /// Adds an instance of a resident prefab. The record's `first_node` is the preferred index of its root, or 0
    /// for no preference.
    pub(super) fn add_instance(
        &mut self,
        mut record: SpawnRecord,
    ) -> Result<Arc<Spawned>, SpawnError> {
        let prefab = self.prefabs.resident[&record.prefab].prefab.clone();
        let refuse =
            |why| SpawnError::Refused(format!("`{}` cannot be spawned: {why}", prefab.name));
        self.check_instance(&record, &prefab).map_err(refuse)?;
        let stored = &prefab.pack.manifest().scene.nodes;
        record.first_node = self
            .allocate_nodes(stored.len() as u32, record.first_node)
            .ok_or_else(|| refuse(format!("a scene has {MAX_NODES} nodes at most")))?;
        let mesh_count = stored.iter().filter(|node| node.mesh.is_some()).count() as u32;
        let first_slot = self.spawns.free_mesh_slots.allocate(mesh_count);
        let first_slot = first_slot.expect("there are more slots than nodes");

        self.capture_initial_bounds();
        self.revision += 1;
        self.spawns.revision += 1;
        let spawned = Arc::new(Spawned {
            site: SpawnSite {
                scope: format!("{}/", record.name),
                first_node: record.first_node,
                to_world: DAffine3::from_rotation_translation(record.rotation, record.position),
            },
            record,
            prefab: prefab.clone(),
            mesh_slots: first_slot..first_slot + mesh_count,
            serial: self.spawns.revision,
        });
        self.count_instance(&spawned, 1);
        let root = spawned.root().0;
        self.spawns
            .roots_by_name
            .insert(spawned.name().into(), root);
        self.spawns.by_root.insert(root, spawned.clone());
        self.copy_nodes(&spawned);
        self.add_boxes(&spawned);
        self.add_components(spawned.nodes());
        self.animation.add_rigs(&prefab.rigs, root, &self.to_world);
        self.copy_animated_materials(spawned.nodes());
        Ok(spawned)
    }

    /// Updates the prefab's count of instances and the count of spawned nodes. `change` is 1 for a
    /// spawn and -1 for a despawn.
    fn count_instance(&mut self, spawned: &Spawned, change: i32) {
        let resident = self.prefabs.resident.get_mut(spawned.prefab_name());
        let resident = resident.expect("a prefab is resident while it has an instance");
        resident.instance_count = resident.instance_count.strict_add_signed(change);
        resident.idle_seconds = 0.0;
        if !spawned.is_cell() {
            let nodes = change * spawned.nodes().len() as i32;
            self.spawns.node_count = self.spawns.node_count.strict_add_signed(nodes);
        }
    }

    /// Sets the lengths of the lists that have an item for each node. New nodes are vacant.
    fn resize_nodes(&mut self, length: usize) {
        resize(&mut self.scene.nodes, length, Node::default());
        resize(&mut self.to_world, length, DAffine3::IDENTITY);
        resize(&mut self.hidden, length, true);
        resize(&mut self.instance_of_node, length, NO_INSTANCE);
    }

    /// Sets the number of slots for spawned meshes. New slots are vacant.
    fn resize_mesh_slots(&mut self, length: usize) {
        let instance_count = self.first_spawned_slot() as usize + length;
        for instance in instance_count..self.moved_at.len() {
            self.moves
                .remove(&(self.moved_at[instance], instance as u32));
        }
        resize(&mut self.spawns.mesh_slots, length, None);
        resize(&mut self.moved_at, instance_count, 0);
    }

    fn copy_nodes(&mut self, spawned: &Spawned) {
        self.resize_nodes(self.scene.nodes.len().max(spawned.nodes().end as usize));
        if !spawned.mesh_slots.is_empty() {
            let slot_count = self.spawns.mesh_slots.len();
            self.resize_mesh_slots(slot_count.max(spawned.mesh_slots.end as usize));
        }
        let mut slots = spawned.mesh_slots.clone();
        for (index, stored) in spawned.nodes().zip(&spawned.pack().manifest().scene.nodes) {
            let id = NodeId(index);
            let mut node = spawned.site.node(stored);
            let relocation = &self.prefabs.resident[spawned.prefab_name()].relocation;
            relocation.apply(stored, &mut node);
            if id == spawned.root() {
                node.name = spawned.name().into();
            }
            *self.node_mut(id) = node;
            self.to_world[index as usize] =
                self.parent_to_world(id) * self.node(id).transform.affine();
            self.hidden[index as usize] = false;
            if stored.mesh.is_some() {
                let slot = slots.next().expect("each mesh has a slot");
                let instance = self.first_spawned_slot() + slot;
                self.spawns.mesh_slots[slot as usize] = Some(id);
                self.instance_of_node[index as usize] = instance;
                self.mark_moved(instance);
                self.cached_bounds.take();
            }
        }
    }

    fn add_boxes(&mut self, spawned: &Spawned) {
        let layers = &self.prefabs.resident[spawned.prefab_name()]
            .relocation
            .images;
        self.scene.boxes.append(
            &spawned.pack().manifest().scene.boxes,
            |node| Some(spawned.root().0 + node),
            |&layer| layers[layer as usize],
        );
    }

    /// Removes the spawned instance whose root is `root`, and returns whether there was one. Its nodes
    /// must not be used afterwards, so the physics and the game must have been told first, which
    /// `Player::despawn` does.
    pub fn despawn(&mut self, root: NodeId) -> bool {
        let Some(spawned) = self.spawns.by_root.remove(&root.0) else {
            return false;
        };
        self.revision += 1;
        self.spawns.revision += 1;
        self.spawns.roots_by_name.remove(spawned.name());
        let name_count = self.spawns.roots_by_name.len();
        if self.spawns.roots_by_name.capacity() > 4 * name_count {
            self.spawns.roots_by_name.shrink_to(2 * name_count);
        }
        self.count_instance(&spawned, -1);
        let nodes = spawned.nodes();
        self.remove_components(nodes.clone());
        if spawned.pack().manifest().scene.boxes != Boxes::default() {
            remove_boxes(&mut self.scene.boxes, &nodes);
        }
        for index in nodes.clone() {
            *self.node_mut(NodeId(index)) = Node::default();
            self.hidden[index as usize] = true;
            self.instance_of_node[index as usize] = NO_INSTANCE;
        }
        for slot in spawned.mesh_slots.clone() {
            let instance = self.first_spawned_slot() + slot;
            self.spawns.mesh_slots[slot as usize] = None;
            self.animation.mesh_poses.remove(&instance);
            self.mark_moved(instance);
            self.cached_bounds.take();
        }

        let spawns = &mut self.spawns;
        spawns
            .free_nodes
            .free(nodes.start - self.main_node_count, nodes.len() as u32);
        if !spawned.mesh_slots.is_empty() {
            spawns
                .free_mesh_slots
                .free(spawned.mesh_slots.start, spawned.mesh_slots.len() as u32);
        }
        let last_slot = spawns.mesh_slots.iter().rposition(Option::is_some);
        let last_spawned = spawns.by_root.values().next_back();
        let node_count = last_spawned.map_or(self.main_node_count, |last| last.nodes().end);
        self.resize_nodes(node_count as usize);
        self.resize_mesh_slots(last_slot.map_or(0, |slot| slot + 1));
        true
    }

    /// Sets the spawned nodes' indices of assets again, after the assets have moved in their lists.
    pub(super) fn relocate_spawned(&mut self) {
        self.revision += 1;
        remove_boxes(&mut self.scene.boxes, &(self.main_node_count..u32::MAX));
        // Later boxes lie over earlier ones, so they are added in the order of their spawning.
        let mut instances = Vec::from_iter(self.spawned().cloned());
        instances.sort_by_key(|spawned| spawned.serial);
        for spawned in instances {
            self.add_boxes(&spawned);
            for (index, stored) in spawned.nodes().zip(&spawned.pack().manifest().scene.nodes) {
                let relocation = &self.prefabs.resident[spawned.prefab_name()].relocation;
                relocation.apply(stored, &mut self.scene.nodes[index as usize]);
                let Some(instance) = self.instance_at(NodeId(index)) else {
                    continue;
                };
                self.mark_moved(instance);
                if self.mesh_pose(instance).is_some() {
                    self.update_mesh_pose(NodeId(index));
                }
            }
        }
        self.animation.spare_materials.clear();
        self.copy_animated_materials(self.main_node_count..u32::MAX);
    }
}
