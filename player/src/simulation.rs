//! Chooses how a scene is simulated: not at all, by the physics alone, or as a whole game.

use anyhow::Result;
use cookhouse_game::{Game, Physics};
use cookhouse_world::World;

use crate::loaded_scene::LoadedScene;

/// The part of the game layer that a scene needs.
pub(crate) enum Simulation {
    /// Nothing in the scene collides.
    None,
    /// The scene has bodies, but no game.
    Bodies(Box<Physics>),
    Game(Box<Game>),
}

fn needs_physics(world: &World) -> bool {
    let terrain_collides = world
        .scene()
        .terrain
        .as_ref()
        .is_some_and(|terrain| terrain.collides);
    world.bodies().next().is_some() || world.ragdoll_count() > 0 || terrain_collides
}

impl Simulation {
    pub(crate) fn new(scene: &mut LoadedScene) -> Result<Self> {
        let LoadedScene { pack, world, .. } = scene;
        if world.scene().game.is_some() {
            Ok(Self::Game(Box::new(Game::new(pack, world)?)))
        } else if needs_physics(world) {
            Ok(Self::Bodies(Box::new(Physics::new(pack, world)?)))
        } else {
            Ok(Self::None)
        }
    }

    /// Starts again for a reloaded scene. A game takes over the state that it had in `old_world`.
    pub(crate) fn reload(&mut self, old_world: &World, scene: &mut LoadedScene) -> Result<()> {
        let old = std::mem::replace(self, Self::new(scene)?);
        if let Self::Game(old_game) = old
            && let Self::Game(new_game) = self
        {
            new_game.take_over(*old_game, old_world, &mut scene.world)?;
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
