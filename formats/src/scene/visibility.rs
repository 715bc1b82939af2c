//! Authored visibility data: LOD ranges and occluders.

use glam::{DAffine3, DVec3, Vec3};
use serde::{Deserialize, Serialize};

/// The maximum number of triangles in an occluder's mesh. The CPU rasterises them every frame.
pub const MAX_OCCLUDER_TRIANGLES: u64 = 10_000;

/// The distances at which one authored level of detail is drawn.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct LodRange {
    /// The point from which the distance to the eye is measured, in the mesh's space. All LODs of
    /// an object share it.
    pub center: Vec3,
    /// The world-space distance at which the LOD starts, in metres. It is 0 for the finest LOD.
    pub near: f32,
    /// The world-space distance at which the LOD ends, in metres. It is infinite for the coarsest
    /// LOD.
    pub far: f32,
}

impl LodRange {
    /// Returns a range that is measured from `center`. That point may be in any space, and
    /// `to_space` is the transform from the mesh's space to that space. `distances` are the near
    /// and the far one.
    pub fn around(center: DVec3, to_space: &DAffine3, distances: [f32; 2]) -> Self {
        let [near, far] = distances;
        let center = to_space.inverse().transform_point3(center).as_vec3();
        // A mesh that is scaled to nothing has no inverse transform, and shows nothing either way.
        let center = if center.is_finite() {
            center
        } else {
            Vec3::ZERO
        };
        Self { center, near, far }
    }

    /// Returns the intersection of this range and `inner`, measured from this range's centre.
    pub fn narrowed(self, inner: Option<Self>) -> Self {
        inner.map_or(self, |inner| Self {
            near: self.near.max(inner.near),
            far: self.far.min(inner.far),
            ..self
        })
    }

    /// Whether it is drawn with the eye at `distance`.
    pub fn contains(&self, distance: f64) -> bool {
        (f64::from(self.near)..f64::from(self.far)).contains(&distance)
    }
}

/// An invisible shape that culls the instances behind it. The author guarantees that it is opaque.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Occluder {
    /// A cube of side 1 around the node's origin.
    Cube,
    /// The front faces of the mesh with this index.
    Mesh(u32),
}
