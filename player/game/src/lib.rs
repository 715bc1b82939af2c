//! The optional game layer. [`Physics`] simulates a pack's bodies and ragdolls with Jolt, and moves
//! the world's nodes. [`Game`] adds entities, input, camera rigs, sound, an interface, saved games
//! and scripts, in fixed steps.

mod audio;
mod bodies;
mod buoyancy;
mod cameras;
mod controllers;
mod entities;
mod error;
mod event;
mod files;
mod game;
mod game_state;
mod ground;
mod input;
mod interface;
mod interface_sources;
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
pub use error::{GameError, PhysicsError};
pub use event::Event;
pub use files::{UserFolders, write_atomically};
pub use game::{Game, Report};
pub use input::Pads;
pub use interface::Area;
pub use physics::Physics;
pub use queries::RayHit;
