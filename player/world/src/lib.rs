//! The scene graph and its cameras, the clock, the weather, the sea, particles and characters. Nothing here touches a GPU.

mod animation;
mod bounds;
mod free_camera;
mod ground;
mod outdoors;
mod particles;
mod props;
mod quads;
mod random;
mod sea;
mod steps;
mod viewpoint;
mod world;

pub use animation::{AnimationEvent, CharacterMemory, ClipList, Fall, Foothold, Footing, Posed};
pub use bounds::Bounds;
pub use free_camera::FreeCamera;
pub use outdoors::{Climate, Daylight, Heavens, Outdoors, Strike, Weather, WeatherEvent};
pub use particles::{Particle, ParticleStep, Particles};
pub use quads::{Fill, Quad};
pub use sea::{Sea, SeaSample, Wave, Waves};
pub use steps::Memory;
pub use viewpoint::Viewpoint;
pub use world::{Line, NodeId, World};
