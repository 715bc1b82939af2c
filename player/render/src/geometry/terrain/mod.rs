//! Terrain: a quadtree of patches that the GPU selects, over windows of tiles that follow the
//! viewer.
//!
//! Everything is placed in whole cells relative to the "anchor", a sample next to the viewer, so it
//! is as steady far from the origin as near it. See the shaders in `terrain/`.

mod draw;
mod layers;
mod pages;
mod patches;
mod prediction;
mod state;
mod tiles;

pub use state::TerrainStats;

pub(crate) use state::Terrain;
