//! The scene graph and its cameras, the clock, the weather, the sea, particles and characters.
//!
//! Nothing here touches a GPU. [`World`] is the entry point: the `world` module owns the scene
//! graph and drives the other modules, none of which depends on it.

mod animation;
mod assets;
mod bounds;
mod component_nodes;
mod error;
mod free_camera;
mod interpolation;
mod name_index;
mod node;
mod outdoors;
mod overlay;
mod particles;
mod props;
mod random;
mod sea;
mod spawned;
mod spawns;
mod viewpoint;
mod world;

pub use animation::ground::{GroundHit, GroundQuery};
pub use animation::posed::MeshPose;
pub use animation::rigs::AnimationEvent;
pub use assets::{Assets, Fonts};
pub use bounds::Bounds;
pub use error::SpawnError;
pub use free_camera::FreeCamera;
pub use node::NodeId;
pub use outdoors::{CelestialBodies, Climate, Daylight, Outdoors, Strike, Weather, WeatherEvent};
pub use overlay::{Fill, Line, Quad};
pub use particles::{Particle, ParticleStep, ParticleSystem};
pub use sea::{Sea, SeaSample, Wave, Waves};
pub use spawned::{ScenePart, SpawnRecord, Spawned};
pub use viewpoint::Viewpoint;
pub use world::World;
pub use world::animate::ClipList;
pub use world::cells::CellChanges;
pub use world::characters::RagdollRequest;
pub use world::saving::{SavedAnimationState, SavedEnvironment};
pub use world::spawning::SavedSpawns;
