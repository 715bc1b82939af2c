//! Meshes that the wind ripples.

use glam::Vec3;
use serde::{Deserialize, Serialize};

/// How free each vertex is, from 0 where the cloth is fastened to 1.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum ClothWeights {
    /// One channel of the vertex colours, from 0 for red to 3 for alpha. They then neither tint nor fade the mesh.
    Channel(u8),
    /// They rise evenly across the mesh, from the side that this direction in its space points to.
    Pinned(Vec3),
}

/// A flag, a cape or a sail.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Cloth {
    /// The most metres that any wind moves a free vertex.
    pub reach: f32,
    /// Which vertices are free to move.
    pub weights: ClothWeights,
}
