//! Terrain: a quadtree of patches that the GPU selects, over windows of tiles that follow the
//! viewer.
//!
//! A "cell" is the square between four height samples, and each level's cells are twice as wide as
//! those of the level before. A "tile" is the square of cells that is loaded as a unit, and a
//! "patch" is the smaller square that is drawn as a unit. A "window" is one level's square of
//! resident tiles. A "layer" is one of the ground's materials, and a "page" is a square of texels
//! that caches the layers' blend.
//!
//! Everything is placed in whole cells relative to the "anchor", a height sample next to the
//! viewer, so the terrain is as steady far from the origin as near it. See the shaders in
//! `terrain/`.

mod draw;
mod layers;
mod pages;
mod patches;
mod prediction;
mod state;
mod tiles;

pub use state::TerrainStats;

pub(crate) use state::Terrain;
