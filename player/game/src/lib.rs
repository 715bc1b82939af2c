//! The optional game layer. [`Physics`] simulates a pack's bodies and ragdolls with Jolt, and moves
//! the world's nodes. [`Game`] adds entities, input, camera rigs, sound, an interface, saved games
//! and scripts, in fixed steps.

mod audio;
mod bodies;
mod buoyancy;
mod cameras;
mod controllers;
mod entities;
mod event;
mod files;
mod game;
mod game_state;
mod ground;
mod input;
mod interface;
mod joints;
mod jolt_space;
mod layers;
mod physics;
mod props;
mod queries;
mod ragdoll;
mod saves;
mod scripts;

pub use audio::{OFFLINE_RATE, Output};
pub use event::Event;
pub use files::{UserFolders, write_atomically};
pub use game::{Game, Report};
pub use input::Pads;
pub use interface::Area;
pub use physics::Physics;
pub use queries::RayHit;

use std::path::Path;

use cookhouse_formats::FileError;

/// Why bodies cannot be simulated.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum PhysicsError {
    /// A shape is corrupt, or comes from another build of Jolt.
    #[error(transparent)]
    File(#[from] FileError),
    /// Jolt refuses a body, a query or a step.
    #[error("{0}")]
    Refused(String),
}

fn physics_error(cause: impl std::fmt::Display) -> PhysicsError {
    PhysicsError::Refused(cause.to_string())
}

/// Why a game cannot do what it is asked.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum GameError {
    /// Its simulation cannot go on.
    #[error(transparent)]
    Physics(#[from] PhysicsError),
    /// A sound or a font is corrupt.
    #[error(transparent)]
    Pack(#[from] FileError),
    /// A saved game, a recording or a file of settings cannot be read or written. The message
    /// includes the file's path.
    #[error("{0}")]
    File(String),
    /// A game's state cannot be saved or loaded.
    #[error("{0}")]
    Save(String),
    /// There is no sound device, or pads cannot be read.
    #[error("{0}")]
    Device(String),
}

impl GameError {
    fn in_file(path: &Path, cause: impl std::fmt::Display) -> Self {
        Self::File(format!("{}: {cause}", path.display()))
    }
}
