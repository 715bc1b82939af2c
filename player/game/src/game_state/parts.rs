//! Takes spawned instances and cells into the game, and removes them again.

use std::collections::BTreeMap;
use std::sync::Arc;

use cookhouse_formats::text::unknown_name;
use cookhouse_world::{NodeId, SavedSpawns, SpawnError, Spawned, World};
use glam::{DQuat, DVec3};

use super::{GameState, PartChange};
use crate::entities::EntityRecord;
use crate::error::{PhysicsError, physics_error};

impl GameState {
    /// Like [`World::resolve_prefab`], but the error may suggest a pool of spares too.
    pub(crate) fn resolve_prefab(&self, name: &str, world: &World) -> Result<String, PhysicsError> {
        world.resolve_prefab(name).map_err(|error| match error {
            SpawnError::Refused(_) => {
                let pools = self.pools.keys().map(String::as_str);
                physics_error(unknown_name(
                    "prefab",
                    name,
                    pools.chain(world.prefab_entries()),
                ))
            }
            other => physics_error(other),
        })
    }

    /// Spawns an instance of a prefab, and returns its root. See [`World::resolve_prefab`] for the name.
    pub(crate) fn spawn_prefab(
        &mut self,
        prefab: &str,
        position: DVec3,
        rotation: DQuat,
        world: &mut World,
    ) -> Result<NodeId, PhysicsError> {
        let spawned = world
            .spawn(prefab, position, rotation)
            .map_err(physics_error)?;
        self.add_spawned(&spawned, world)?;
        Ok(spawned.root())
    }

    /// Takes in an instance that the world has just spawned.
    pub(crate) fn add_spawned(
        &mut self,
        spawned: &Arc<Spawned>,
        world: &mut World,
    ) -> Result<(), PhysicsError> {
        self.physics.add_spawned(spawned, world)?;
        self.register_spawned(spawned, world)
    }

    /// Does the rest of [`Self::add_spawned`], for an instance that the physics has already.
    pub(super) fn register_spawned(
        &mut self,
        spawned: &Arc<Spawned>,
        world: &mut World,
    ) -> Result<(), PhysicsError> {
        let part = spawned.part();
        self.sync_assets(world);
        self.names.add_spawned(spawned, world);
        self.out_of_game.resize(world.scene().nodes.len(), false);
        self.cameras.add_part(&part, world);
        self.create_entities(&part, world)?;
        if self.interface_sources.add(spawned) {
            self.rebuild_interface(world);
        }
        self.part_changes.push(PartChange::Added(spawned.clone()));
        if spawned.is_cell() {
            self.wake_dormant(spawned, world)?;
        }
        Ok(())
    }

    /// The destroyed instances that no later event can name. One that is still in a trigger, or whose
    /// trigger still has something in it, must wait for the event of that exit.
    pub(crate) fn instances_to_free(&self, world: &World) -> Vec<Arc<Spawned>> {
        let mut roots = self.destroyed.clone();
        if roots.is_empty() {
            return Vec::new();
        }
        for (&node, entity) in &self.entities {
            for &occupant in entity.trigger.iter().flat_map(|trigger| &trigger.occupants) {
                for spawned in [node, occupant]
                    .iter()
                    .filter_map(|&node| world.spawned_containing(node))
                {
                    roots.remove(&spawned.root());
                }
            }
        }
        let instances = roots
            .iter()
            .filter_map(|&root| world.spawned_containing(root));
        instances.cloned().collect()
    }

    /// Removes instances from the game, the physics and the world.
    pub(crate) fn despawn(
        &mut self,
        instances: &[Arc<Spawned>],
        world: &mut World,
    ) -> Result<(), PhysicsError> {
        if instances.is_empty() {
            return Ok(());
        }
        let had_camera = self.cameras.active.is_some();
        for spawned in instances {
            let part = spawned.part();
            let nodes = part.node_ids();
            for (node, entity) in self.entities.extract_if(nodes.clone(), |_, _| true) {
                self.declared.remove(&node);
                if let Some(pool) = &entity.prefab {
                    self.pools.remove(pool);
                }
            }
            self.destroyed.remove(&spawned.root());
            self.first_person_node.take_if(|node| nodes.contains(node));
            self.out_of_game[nodes.start.index() as usize..nodes.end.index() as usize].fill(false);
            self.cameras.remove_part(&part);
            self.names.remove_spawned(spawned);
            if self.interface_sources.remove(spawned) {
                self.rebuild_interface(world);
            }
            self.physics.despawn(spawned, world)?;
            self.part_changes.push(PartChange::Removed(spawned.root()));
        }
        self.out_of_game.truncate(world.scene().nodes.len());
        if had_camera && self.cameras.active.is_none() {
            for spawned in world.spawned() {
                self.cameras.activate_if_none(&spawned.part(), world);
            }
        }

        // A later instance may get the same nodes, so nothing may remember them.
        let names = &self.names;
        self.fresh_spares.retain(|&spare| names.contains(spare));
        for trigger in self
            .entities
            .values_mut()
            .flat_map(|entity| &mut entity.trigger)
        {
            trigger.occupants.retain(|&node| names.contains(node));
        }
        for controller in self.physics.controllers.values_mut() {
            let exists = |&index: &u32| {
                world
                    .node_at(index)
                    .is_some_and(|node| names.contains(node))
            };
            controller.state.touching.retain(exists);
        }
        self.physics.release_unused_room(world)
    }

    fn rebuild_interface(&mut self, world: &World) {
        let changes = self.interface.changes();
        self.interface = self.interface_sources.build(world);
        self.interface.restore(&changes);
    }

    /// Takes over the world's fonts and the names of its sounds, if prefabs have been loaded or freed.
    pub(crate) fn sync_assets(&mut self, world: &World) {
        let revision = Some(world.prefabs_revision());
        if self.prefabs_revision != revision {
            self.prefabs_revision = revision;
            self.interface.set_fonts(world.assets().fonts.clone());
            self.sound_names = world.assets().sounds.keys().cloned().collect();
        }
    }

    /// Makes the instances those of a saved game. Returns why some could not be spawned.
    pub(crate) fn respawn(
        &mut self,
        saved: &SavedSpawns,
        world: &mut World,
    ) -> Result<Vec<String>, PhysicsError> {
        self.dormant.clear();
        if world.save_spawns() == *saved {
            return Ok(Vec::new());
        }
        world.end_interpolation();
        self.despawn(&Vec::from_iter(world.spawned().cloned()), world)?;
        let mut faults = world.respawn(saved);
        for spawned in Vec::from_iter(world.spawned().cloned()) {
            if let Err(error) = self.add_spawned(&spawned, world) {
                faults.push(error.to_string());
            }
        }
        self.out_of_game.resize(world.scene().nodes.len(), false);
        Ok(faults)
    }

    /// Brings in the cells within `distance` of the viewers, and removes those that are far.
    pub(super) fn stream_cells(
        &mut self,
        viewers: &[DVec3],
        distance: f64,
        world: &mut World,
    ) -> Result<(), PhysicsError> {
        let changes = world.plan_cells(viewers, distance, true);
        for cell in &changes.leaving {
            self.make_dormant(cell, world)?;
        }
        self.despawn(&changes.leaving, world)?;
        for id in changes.arriving {
            let cell = world.spawn_cell(id).map_err(physics_error)?;
            self.add_spawned(&cell, world)?;
        }
        Ok(())
    }

    /// Keeps the records of the entities that the game has changed in a cell that is about to leave.
    fn make_dormant(&mut self, cell: &Spawned, world: &World) -> Result<(), PhysicsError> {
        for (&node, entity) in self.entities.range(cell.part().node_ids()) {
            let record = self.entity_record(node, world)?;
            if entity
                .initial
                .as_ref()
                .is_none_or(|initial| !initial.matches(&record))
            {
                self.dormant.insert(self.names.of(node).into(), record);
            }
        }
        Ok(())
    }

    /// Applies the records that [`Self::make_dormant`] has kept of a cell.
    fn wake_dormant(&mut self, cell: &Spawned, world: &mut World) -> Result<(), PhysicsError> {
        // `0` follows `/` in ASCII, so this range has the cell's name and every name below it.
        let names = cell.name().to_owned()..format!("{}0", cell.name());
        let records: BTreeMap<NodeId, EntityRecord> = self
            .dormant
            .extract_if(names, |_, _| true)
            .filter_map(|(name, record)| Some((self.names.get(&name)?, record)))
            .collect();
        for (node, record) in records {
            self.ensure_entity(node, world)?;
            // `apply_record` needs the body out of the simulation, and `set_absent` brings it back.
            self.set_absent(node, true, world)?;
            self.apply_record(node, &record, world);
            if let Some(link) = self.physics.links.get_mut(&node) {
                link.is_absent = true;
            }
            self.set_absent(node, record.absent, world)?;
        }
        self.physics.sync_static_bodies(world)
    }
}
