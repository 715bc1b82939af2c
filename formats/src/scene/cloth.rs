//! Meshes that the wind ripples.

use glam::Vec3;
use serde::{Deserialize, Serialize};

/// How free each vertex is, from 0 where the cloth is fastened to 1.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum ClothWeights {
    /// The weights are one channel of the vertex colours, from 0 for red to 3 for alpha. The vertex
    /// colours then neither tint nor fade the mesh.
    Channel(u8),
    /// The cloth is fastened at the side that this direction, in the mesh's space, points to. The
    /// weights rise evenly from 0 there to 1 at the opposite side.
    Pinned(Vec3),
}

/// A flag, a cape or a sail.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Cloth {
    /// The farthest that any wind moves a free vertex, in metres.
    pub reach: f32,
    /// Which vertices are free to move.
    pub weights: ClothWeights,
}
