//! The methods of [`Player`] that load, spawn and free prefabs, and that stream a scene's cells.

use std::sync::Arc;

use anyhow::{Context, Result};
use cookhouse_world::Spawned;
use glam::{DQuat, DVec3};

use super::Player;
#[cfg(feature = "game")]
use crate::simulation::Simulation;

impl Player {
    /// Starts to load a prefab in the background, and keeps it loaded until [`Self::unload`]. Its name
    /// is as for [`Self::spawn`]. If the load fails, [`Self::take_faults`] has the error.
    pub fn load(&mut self, prefab: &str) -> Result<()> {
        Ok(self.scene.world.load(prefab)?)
    }

    /// Whether a prefab is loaded, so that spawning it does not wait for the disk. A load that has
    /// finished in the background counts from the next [`Self::advance`].
    pub fn is_loaded(&self, prefab: &str) -> bool {
        self.scene.world.is_loaded(prefab)
    }

    /// Undoes [`Self::load`]. The prefab is freed now if it has no instance, and otherwise a few
    /// seconds after its last one has gone.
    pub fn unload(&mut self, prefab: &str) -> Result<()> {
        Ok(self.scene.world.unload(prefab)?)
    }

    /// Adds an instance of a prefab with everything in it, and returns the instance's name, such as
    /// `torch.7`. It waits for the prefab if that is not loaded.
    ///
    /// `prefab` is the name of a scene file's entry that has `prefab = true` or `spares`, or of any
    /// model or scene in the mounted packs. The physics or a game starts if the prefab needs it.
    pub fn spawn(&mut self, prefab: &str, position: DVec3, rotation: DQuat) -> Result<String> {
        #[cfg(feature = "game")]
        if let Some((game, world, _)) = self.game_mut() {
            return Ok(game.spawn(prefab, position, rotation, world)?);
        }
        let spawned = self.scene.world.spawn(prefab, position, rotation)?;
        #[cfg(feature = "game")]
        self.simulation.add_spawned(&spawned, &mut self.scene)?;
        Ok(spawned.name().into())
    }

    /// Removes an instance that [`Self::spawn`] or a script has made, and returns whether it was there.
    pub fn despawn(&mut self, name: &str) -> Result<bool> {
        #[cfg(feature = "game")]
        if let Some((game, world, _)) = self.game_mut() {
            return Ok(game.destroy(name, world)?);
        }
        let Some(spawned) = self.scene.world.spawned_named(name).cloned() else {
            return Ok(false);
        };
        self.remove_instance(&spawned)?;
        Ok(true)
    }

    /// Removes an instance from a scene without a game.
    fn remove_instance(&mut self, spawned: &Arc<Spawned>) -> Result<()> {
        #[cfg(feature = "game")]
        if let Simulation::Bodies(physics) = &mut self.simulation {
            return Ok(physics.despawn(spawned, &mut self.scene.world)?);
        }
        self.scene.world.despawn(spawned.root());
        Ok(())
    }

    /// Brings in the cells around the viewer, and removes those that are far. It waits for them if
    /// `waits` is true, or if bodies need their collision.
    pub(super) fn stream_cells(&mut self, viewer: DVec3, waits: bool) -> Result<()> {
        #[cfg(feature = "game")]
        if let Some((game, world, settings)) = self.game_mut() {
            return Ok(game.observe_from(viewer, world, settings)?);
        }
        #[cfg(feature = "game")]
        let waits = waits || self.physics().is_some();
        let distance = self.settings.stream.cell_distance.into();
        let changes = self.scene.world.plan_cells(&[viewer], distance, waits);
        for cell in &changes.leaving {
            self.remove_instance(cell)?;
        }
        for id in changes.arriving {
            #[cfg_attr(not(feature = "game"), expect(unused_variables))]
            let cell = self
                .scene
                .world
                .spawn_cell(id)
                .with_context(|| self.scene.path_text())?;
            #[cfg(feature = "game")]
            self.simulation.add_spawned(&cell, &mut self.scene)?;
        }
        #[cfg(feature = "game")]
        if let Simulation::Bodies(physics) = &mut self.simulation {
            physics.set_loaded_scenery(viewer, distance)?;
        }
        Ok(())
    }
}
