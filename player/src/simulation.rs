//! The player's side of the game layer: bodies alone, or a whole game.

use std::time::Instant;

use anyhow::{Context, Result};
use cookhouse_formats::settings::PlayerSettings;
use cookhouse_game::{Game, Physics};
use cookhouse_world::World;

use crate::Player;
use crate::loaded::Loaded;

pub(crate) enum Simulation {
    /// Nothing in the scene collides.
    None,
    Bodies(Box<Physics>),
    Game(Box<Game>),
}

impl Simulation {
    pub(crate) fn new(Loaded { pack, world, .. }: &mut Loaded) -> Result<Self> {
        let has_bodies = world.bodies().next().is_some()
            || world.ragdoll_count() > 0
            || world
                .scene()
                .terrain
                .as_ref()
                .is_some_and(|terrain| terrain.collides);
        Ok(match world.scene().game {
            Some(_) => Self::Game(Game::new(pack, world)?.into()),
            None if has_bodies => Self::Bodies(Physics::new(pack, world)?.into()),
            None => Self::None,
        })
    }

    /// For a new cook of the scene that `old` was made from.
    pub(crate) fn follow(&mut self, old: &World, loaded: &mut Loaded) -> Result<()> {
        let new = Self::new(loaded)?;
        if let (Self::Game(before), Self::Game(now)) = (std::mem::replace(self, new), self) {
            now.take_over(*before, old, &mut loaded.world)?;
        }
        Ok(())
    }
}

impl Player {
    /// The simulation, if the scene has a game, a body, a ragdoll or a terrain that collides.
    pub fn physics(&self) -> Option<&Physics> {
        match &self.simulation {
            Simulation::None => None,
            Simulation::Bodies(physics) => Some(physics),
            Simulation::Game(game) => Some(game.physics()),
        }
    }

    /// The game, if the scene declares anything for one.
    pub fn game(&self) -> Option<&Game> {
        if let Simulation::Game(game) = &self.simulation {
            Some(game)
        } else {
            None
        }
    }

    /// The same, with what its methods take.
    pub fn game_mut(&mut self) -> Option<(&mut Game, &mut World, &mut PlayerSettings)> {
        let Simulation::Game(game) = &mut self.simulation else {
            return None;
        };
        Some((game, &mut self.loaded.world, &mut self.settings))
    }

    /// Moves the bodies of a scene that has no game.
    pub(crate) fn advance_bodies(&mut self, seconds: f64) -> Result<()> {
        let viewer = self.viewpoint([16, 9])?.position;
        let began = Instant::now();
        let Simulation::Bodies(physics) = &mut self.simulation else {
            return Ok(());
        };
        let followed = physics.follow(viewer, self.settings.terrain.collision_distance.into());
        let stepped = followed.and_then(|()| {
            physics.advance(seconds, &self.settings.physics, &mut self.loaded.world)
        });
        stepped.with_context(|| self.loaded.pack.path().display().to_string())?;
        self.loaded.renderer.note_scope("physics", began);
        self.show_colliders()
    }

    fn show_colliders(&mut self) -> Result<()> {
        let shown = self.physics().filter(|_| self.settings.debug.colliders);
        self.loaded.world.lines = shown
            .map(Physics::collider_lines)
            .transpose()?
            .unwrap_or_default();
        Ok(())
    }

    /// Returns whether there is a game, which then moves everything.
    pub(crate) fn advance_game(&mut self, seconds: f64) -> Result<bool> {
        let (Simulation::Game(game), began) = (&mut self.simulation, Instant::now()) else {
            return Ok(false);
        };
        let advanced = game.advance(seconds, &mut self.loaded.world, &mut self.settings);
        advanced.with_context(|| self.loaded.pack.path().display().to_string())?;
        let streaming = game.report().streaming;
        self.loaded.renderer.note_scope("game", began + streaming);
        self.loaded
            .renderer
            .note_scope("collision", Instant::now() - streaming);

        let ear = self.viewpoint([16, 9])?;
        let began = Instant::now();
        if let Some((game, world, settings)) = self.game_mut() {
            game.hear(seconds, &ear, world, settings);
        }
        self.loaded.renderer.note_scope("sound", began);
        self.show_colliders().map(|()| true)
    }
}
