//! Seeded rocks, plants and ground textures, as GLB and PNG files.
//!
//! The same arguments give the same bytes on every machine and at any worker count.

mod canvas;
mod glb;
mod ground;
mod math;
mod mesh;
mod models;
mod noise;
mod png;
mod random;

pub use ground::{Ground, GroundImages, ground};
pub use models::{Model, impostor, model};
