//! The methods of [`Player`] that need the `game` feature.

use std::time::Instant;

use anyhow::{Context, Result};
use cookhouse_game::{Game, Physics};
use cookhouse_settings::PlayerSettings;
use cookhouse_world::World;

use super::Player;
use crate::simulation::Simulation;

/// Physics and sound need the camera but have no picture, so they assume one of this shape.
const NOMINAL_PICTURE_SIZE: [u32; 2] = [16, 9];

impl Player {
    /// The physics, if the scene has a game, a body, a ragdoll or a terrain that collides.
    pub fn physics(&self) -> Option<&Physics> {
        self.simulation.physics()
    }

    /// The game, if the scene declares one.
    pub fn game(&self) -> Option<&Game> {
        match &self.simulation {
            Simulation::Game(game) => Some(game),
            _ => None,
        }
    }

    /// The game, together with the world and the settings that its methods take.
    pub fn game_mut(&mut self) -> Option<(&mut Game, &mut World, &mut PlayerSettings)> {
        let Simulation::Game(game) = &mut self.simulation else {
            return None;
        };
        Some((game, &mut self.scene.world, &mut self.settings))
    }

    /// Brings in a game's cells, so that a frame before its next step shows them.
    pub(super) fn stream_game_cells(&mut self) -> Result<()> {
        if let Some((game, world, settings)) = self.game_mut()
            && world.cells().is_some()
        {
            game.stream_surroundings(world, settings)?;
        }
        Ok(())
    }

    /// Steps the physics of a scene that has bodies but no game.
    pub(super) fn advance_bodies(&mut self, seconds: f64) -> Result<()> {
        let viewer = self.viewpoint(NOMINAL_PICTURE_SIZE)?.position;
        self.stream_cells(viewer, false)?;
        let start = Instant::now();
        let Simulation::Bodies(physics) = &mut self.simulation else {
            return Ok(());
        };
        physics.release_unused_room(&self.scene.world)?;
        let collision_distance = self.settings.terrain.collision_distance.into();
        physics
            .stream_collision(viewer, collision_distance)
            .with_context(|| self.scene.path_text())?;
        physics
            .advance(seconds, &self.settings.physics, &mut self.scene.world)
            .with_context(|| self.scene.path_text())?;
        self.scene.renderer.note_scope("physics", start);
        self.update_collider_lines()
    }

    /// Advances the game, which moves everything in the world, and mixes its sound.
    pub(super) fn advance_game(&mut self, seconds: f64) -> Result<()> {
        let start = Instant::now();
        let Simulation::Game(game) = &mut self.simulation else {
            return Ok(());
        };
        game.advance(seconds, &mut self.scene.world, &mut self.settings)
            .with_context(|| self.scene.path_text())?;
        // The time spent streaming collision is reported as a separate profiler scope. A scope
        // lasts from the given start until now, so the starts are shifted to divide the time
        // between the two.
        let streaming_time = game.report().streaming;
        self.scene
            .renderer
            .note_scope("game", start + streaming_time);
        self.scene
            .renderer
            .note_scope("collision", Instant::now() - streaming_time);

        let listener = self.viewpoint(NOMINAL_PICTURE_SIZE)?;
        let sound_start = Instant::now();
        if let Some((game, world, settings)) = self.game_mut() {
            game.hear(seconds, &listener, world, settings);
        }
        self.scene.renderer.note_scope("sound", sound_start);
        self.update_collider_lines()
    }

    fn update_collider_lines(&mut self) -> Result<()> {
        self.scene.world.lines = match self.physics() {
            Some(physics) if self.settings.debug.colliders => physics.collider_lines()?,
            _ => Vec::new(),
        };
        Ok(())
    }
}
