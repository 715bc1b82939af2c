//! Chooses how a scene is simulated: not at all, by the physics alone, or as a whole game.

use std::sync::Arc;

use anyhow::Result;
use cookhouse_game::{Game, Physics};
use cookhouse_settings::PlayerSettings;
use cookhouse_world::{ScenePart, Spawned, World};

use crate::loaded_scene::LoadedScene;

/// The part of the game layer that a scene needs.
pub(crate) enum Simulation {
    /// Nothing in the scene collides.
    None,
    /// The scene has bodies, but no game.
    Bodies(Box<Physics>),
    Game(Box<Game>),
}

impl Simulation {
    pub(crate) fn new(scene: &mut LoadedScene) -> Result<Self> {
        let LoadedScene { pack, world, .. } = scene;
        let parts = || {
            let spawned = world.spawned().map(|spawned| spawned.part());
            spawned.chain([ScenePart::main(pack)])
        };
        let cells = world.cells();
        let terrain = world.scene().terrain.as_ref();
        let has_game =
            parts().any(|part| part.game().is_some()) || cells.is_some_and(|cells| cells.has_game);
        let has_bodies = parts().any(|part| Physics::is_needed_by(&part, world))
            || terrain.is_some_and(|terrain| terrain.collides)
            || cells.is_some_and(|cells| cells.has_bodies);
        if has_game {
            Ok(Self::Game(Box::new(Game::new(pack, world)?)))
        } else if has_bodies {
            Ok(Self::Bodies(Box::new(Physics::new(pack, world)?)))
        } else {
            Ok(Self::None)
        }
    }

    /// Starts again for a reloaded scene. A game takes over the state that it had in `old_world`. After
    /// an error, the old simulation stays.
    pub(crate) fn reload(
        &mut self,
        old_world: &mut World,
        scene: &mut LoadedScene,
        settings: &mut PlayerSettings,
    ) -> Result<()> {
        let mut reloaded = Self::new(scene)?;
        if let Self::Game(old_game) = self
            && let Self::Game(new_game) = &mut reloaded
        {
            new_game.take_over(old_game, old_world, &mut scene.world, settings)?;
        }
        *self = reloaded;
        Ok(())
    }

    /// Takes in an instance that the world has just spawned, in a scene that has no game so far. The
    /// physics or a game starts if the instance needs it.
    pub(crate) fn add_spawned(
        &mut self,
        spawned: &Arc<Spawned>,
        scene: &mut LoadedScene,
    ) -> Result<()> {
        let LoadedScene { pack, world, .. } = scene;
        let has_game = spawned.part().game().is_some();
        if matches!(self, Self::None) && (has_game || Physics::is_needed_by(&spawned.part(), world))
        {
            match Physics::new(pack, world) {
                Ok(physics) => *self = Self::Bodies(Box::new(physics)),
                Err(error) => {
                    world.despawn(spawned.root());
                    return Err(error.into());
                }
            }
        } else if let Self::Bodies(physics) = self {
            physics.add_spawned(spawned, world)?;
        }
        if has_game && let Self::Bodies(physics) = std::mem::replace(self, Self::None) {
            *self = Self::Game(Box::new(Game::with_physics(pack, *physics, world)?));
        }
        Ok(())
    }

    pub(crate) fn physics(&self) -> Option<&Physics> {
        match self {
            Self::None => None,
            Self::Bodies(physics) => Some(physics),
            Self::Game(game) => Some(game.physics()),
        }
    }
}
