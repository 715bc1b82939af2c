//! How a program spawns and despawns, and how scripts and bindings follow the spawned instances.

use std::sync::Arc;

use cookhouse_formats::game::Actions;
use cookhouse_formats::pack::{AssetKind, Prefab};
use cookhouse_settings::PlayerSettings;
use cookhouse_world::{Spawned, World};
use glam::{DQuat, DVec3};

use super::{Game, STATE_IS_PRESENT};
use crate::GameError;
use crate::entities::GameNames;
use crate::error::physics_error;
use crate::game_state::PartChange;

impl Game {
    /// Does what a script's `create` does, with a rotation, and returns the instance's name. It fails
    /// for a model with `spares` that are all in use.
    pub fn spawn(
        &mut self,
        prefab: &str,
        position: DVec3,
        rotation: DQuat,
        world: &mut World,
    ) -> Result<String, GameError> {
        let state = self.state.as_deref_mut().expect(STATE_IS_PRESENT);
        let node = if state.pools.contains_key(prefab) {
            let spare = state.spawn_spare(prefab, position, Some(rotation), world)?;
            self.scripts.restart_spares(state, world);
            spare
                .ok_or_else(|| physics_error(format!("all the spares of `{prefab}` are in use")))?
        } else {
            let prefab = state.resolve_prefab(prefab, world)?;
            state.spawn_prefab(&prefab, position, rotation, world)?
        };
        let name = state.names.of(node).to_owned();
        self.sync_parts(world);
        Ok(name)
    }

    /// Does what a script's `destroy` does, and returns whether the entity was in the game. A spawned
    /// instance is gone at once, and its memory is freed within the next steps.
    pub fn destroy(&mut self, name: &str, world: &mut World) -> Result<bool, GameError> {
        let Some(node) = self.entity(name) else {
            return Ok(false);
        };
        let state = self.state_mut();
        state.ensure_entity(node, world)?;
        state.set_absent(node, true, world)?;
        Ok(true)
    }

    /// In a scene with cells, says where the picture is taken from. If the game has no player character
    /// and leaves the camera to the program, the cells and the physics follow that point from now on.
    pub fn observe_from(
        &mut self,
        position: DVec3,
        world: &mut World,
        settings: &PlayerSettings,
    ) -> Result<(), GameError> {
        let state = self.state_mut();
        let has_no_viewpoint = state.player().is_none() && !state.cameras.controls_view();
        if has_no_viewpoint && world.cells().is_some() {
            state.observer = Some(position);
            self.stream_surroundings(world, settings)?;
        } else {
            state.observer = None;
        }
        Ok(())
    }

    /// The game's actions, and those of every scene in its packs, since any of them may be spawned. This
    /// reads all those scenes, so it is only for a name that the running game does not know.
    pub(super) fn possible_actions(&self) -> Actions {
        let mut actions = self.devices.actions.clone();
        for asset in self.library.assets() {
            if asset.kind == AssetKind::Scene
                && let Ok((prefab, _)) = self.library.read(&asset, Prefab::open)
                && let Some(game) = prefab.scene.game
            {
                actions.extend(game.actions);
            }
        }
        actions
    }

    /// Starts the scripts of the instances that have come, and ends those of the ones that have gone.
    pub(super) fn sync_parts(&mut self, world: &World) {
        for change in std::mem::take(&mut self.state_mut().part_changes) {
            match change {
                PartChange::Removed(root) => self.scripts.remove_part(root),
                PartChange::Added(spawned) => {
                    let current = world.spawned_containing(spawned.root());
                    if current.is_some_and(|current| Arc::ptr_eq(current, &spawned)) {
                        self.add_scripts_and_bindings(&spawned, world);
                    }
                }
            }
        }
    }

    fn add_scripts_and_bindings(&mut self, spawned: &Arc<Spawned>, world: &World) {
        let part = spawned.part();
        let names = &self.state.as_deref().expect(STATE_IS_PRESENT).names;
        self.scripts
            .add_part(&part, Some(spawned), GameNames { names, world });
        // As in a placed scene, a prefab's bindings replace none that are set already.
        for (name, declared) in part.game().iter().flat_map(|game| &game.actions) {
            if !self.devices.actions.contains_key(name) {
                let preferences = self.preferences.as_ref();
                let rebound = preferences.and_then(|preferences| preferences.actions.get(name));
                let bindings = rebound.unwrap_or(declared).clone();
                self.devices.actions.insert(name.clone(), bindings);
            }
        }
    }
}
