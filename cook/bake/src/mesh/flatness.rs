//! Measures how nearly a set of triangles lies in parallel planes.

use glam::{DMat3, Vec3};

use super::overlap::area_vector;

/// The least flatness of a roughly flat surface. A plane or a thin slab has 1, a quarter of a tube
/// 0.84, a whole tube 0.71 and a ball 0.58.
pub(super) const ROUGHLY_FLAT: f64 = 0.8;

/// The sum of the outer products of triangles' normals, weighted by area. A normal and its opposite
/// give the same product, so the two faces of a slab agree.
#[derive(Clone, Copy)]
pub(super) struct NormalTensor(DMat3);

impl NormalTensor {
    pub(super) const EMPTY: Self = Self(DMat3::ZERO);

    pub(super) fn add_triangle(&mut self, corners: [Vec3; 3]) {
        let vector = area_vector(corners).as_dvec3();
        let normal = vector.normalize_or_zero();
        self.0 += DMat3::from_cols(vector * normal.x, vector * normal.y, vector * normal.z);
    }

    /// Whether the mean square of the normals' Y is over `min`.
    pub(super) fn is_level(&self, min: f64) -> bool {
        self.0.y_axis.y > self.trace() * min
    }

    /// Twice the triangles' area.
    fn trace(&self) -> f64 {
        self.0.x_axis.x + self.0.y_axis.y + self.0.z_axis.z
    }

    /// Whether the flatness is at least `min`. Flatness is the tensor's Frobenius norm over its
    /// trace.
    pub(super) fn has_flatness(&self, min: f64) -> bool {
        let entries = self.0.to_cols_array();
        let squares: f64 = entries.iter().map(|entry| entry * entry).sum();
        squares.sqrt() >= self.trace() * min
    }
}
