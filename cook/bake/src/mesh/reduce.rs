//! Meshoptimizer's simplifiers, and the attributes that their error metric weighs.

use cookhouse_formats::mesh::Vertex;
use glam::{Vec2, Vec3};
use meshopt::{SimplifyOptions, SimplifyVertex, ffi};

use super::bounds::join_boxes;

/// Meshoptimizer's vertex flags. `LOCK` keeps a vertex in place, and `PROTECT` keeps the attribute
/// seam at a vertex.
pub(super) const LOCK: u8 = SimplifyVertex::Lock.bits();
pub(super) const PROTECT: u8 = SimplifyVertex::Protect.bits();

/// The weight of a unit of change in a normal or a colour, relative to the size of the patch. A
/// higher weight keeps shading longer, and moves the surface further for the same triangles.
const SHADING_WEIGHT: f32 = 0.35;

/// Vertex clustering measures distance alone and also harms shading, so its error counts double.
const CLUSTERING_PENALTY: f32 = 2.0;

/// The triangles to halve, with everything that the simplifiers need to know about them.
pub(super) struct SimplifyJob<'a> {
    positions: &'a [[f32; 3]],
    pub(super) indices: Vec<u32>,
    /// The values that the metric weighs besides position: one row for each vertex, and their
    /// weights.
    rows: Vec<f32>,
    weights: Vec<f32>,
}

/// The result of a simplifier.
pub(super) struct Reduced {
    pub(super) indices: Vec<u32>,
    /// The error, in the units of the positions.
    pub(super) error: f32,
}

impl<'a> SimplifyJob<'a> {
    /// The metric takes `uv_sets` sets of texture coordinates, and colours if `colors` is set.
    /// `motion` is empty, or has a vector for each vertex whose error counts as much as that of its
    /// position.
    pub(super) fn new(
        positions: &'a [[f32; 3]],
        indices: Vec<u32>,
        vertices: &[Vertex],
        uv_sets: usize,
        colors: bool,
        motion: &[Vec3],
    ) -> Self {
        assert!(
            vertices.len() == positions.len()
                && indices
                    .iter()
                    .all(|&index| (index as usize) < positions.len())
        );
        let mut weights = vec![SHADING_WEIGHT; 3];
        if colors {
            weights.extend([SHADING_WEIGHT; 4]);
        }
        for set in 0..uv_sets {
            weights.extend([uv_weight(positions, &indices, |vertex| vertices[vertex].uvs[set]); 2]);
        }
        if !motion.is_empty() {
            weights.extend([1.0 / extent(positions).max(f32::MIN_POSITIVE); 3]);
        }
        let mut rows = Vec::with_capacity(vertices.len() * weights.len());
        for (index, vertex) in vertices.iter().enumerate() {
            rows.extend(vertex.normal.to_array());
            if colors {
                rows.extend(vertex.color.to_array());
            }
            // Relative to the first vertex, as the metric squares these in single precision.
            rows.extend(
                (0..uv_sets).flat_map(|set| (vertex.uvs[set] - vertices[0].uvs[set]).to_array()),
            );
            if let Some(motion) = motion.get(index) {
                rows.extend(motion.to_array());
            }
        }
        Self {
            positions,
            indices,
            rows,
            weights,
        }
    }

    /// The fraction of the triangles that a result keeps. An empty result is useless, so it counts
    /// as 1.
    pub(super) fn kept_fraction(&self, Reduced { indices, .. }: &Reduced) -> f32 {
        if indices.is_empty() {
            1.0
        } else {
            indices.len() as f32 / self.indices.len() as f32
        }
    }

    /// Returns the index count of half the triangles, rounded down to a whole triangle.
    fn target_index_count(&self) -> usize {
        self.indices.len() / 6 * 3
    }

    /// Quadric edge collapses (Garland and Heckbert, 1997), with attributes (Hoppe, 1999). An
    /// attribute's error is clamped to the size of the triangles that it is on, so sub-pixel detail
    /// can be removed.
    pub(super) fn collapse_edges(&self, flags: &[u8]) -> Reduced {
        let Self { rows, weights, .. } = self;
        assert!(flags.len() == self.positions.len() && rows.len() == flags.len() * weights.len());
        let options = SimplifyOptions::ErrorAbsolute
            | SimplifyOptions::ErrorClamped
            | SimplifyOptions::Permissive;
        let mut result = vec![0; self.indices.len()];
        let mut error = 0.0;
        // SAFETY: the result has room for every index, the indices lie within the patch, and the
        // flags and attribute rows cover each of its vertices.
        let kept = unsafe {
            ffi::meshopt_simplifyWithAttributes(
                result.as_mut_ptr(),
                self.indices.as_ptr(),
                self.indices.len(),
                self.positions.as_ptr().cast(),
                self.positions.len(),
                size_of::<[f32; 3]>(),
                rows.as_ptr(),
                size_of_val(weights.as_slice()),
                weights.as_ptr(),
                weights.len(),
                flags.as_ptr(),
                self.target_index_count(),
                f32::MAX,
                options.bits(),
                &mut error,
            )
        };
        result.truncate(kept);
        Reduced {
            indices: result,
            error,
        }
    }

    /// Merges vertices by grid cell, which joins separate components and closes handles.
    pub(super) fn cluster_vertices(&self, locks: &[u8]) -> Reduced {
        assert!(locks.len() == self.positions.len());
        let mut result = vec![0; self.indices.len()];
        let mut error = 0.0;
        // SAFETY: the result has room for every index, the indices lie within the patch, and the
        // locks cover each of its vertices.
        let kept = unsafe {
            ffi::meshopt_simplifySloppy(
                result.as_mut_ptr(),
                self.indices.as_ptr(),
                self.indices.len(),
                self.positions.as_ptr().cast(),
                self.positions.len(),
                size_of::<[f32; 3]>(),
                locks.as_ptr(),
                self.target_index_count(),
                f32::MAX,
                &mut error,
            )
        };
        result.truncate(kept);
        Reduced {
            indices: result,
            error: error * extent(self.positions) * CLUSTERING_PENALTY,
        }
    }
}

/// The weight that makes a slide of the texture cost as much as moving the surface that far.
fn uv_weight(positions: &[[f32; 3]], indices: &[u32], uv: impl Fn(usize) -> Vec2) -> f32 {
    let mut surface = 0.0;
    let mut texture = 0.0;
    for triangle in indices.as_chunks::<3>().0 {
        let a = triangle[0] as usize;
        let b = triangle[1] as usize;
        surface += Vec3::from(positions[a]).distance(positions[b].into());
        texture += uv(a).distance(uv(b));
    }
    // Meshopt measures positions in units of the patch's extent.
    let weight = surface / texture / extent(positions);
    if weight.is_finite() { weight } else { 0.0 }
}

/// The longest side of the box around `positions`.
pub(super) fn extent(positions: &[[f32; 3]]) -> f32 {
    let [min, max] = join_boxes(positions.iter().map(|&position| [position.into(); 2]));
    (max - min).max_element()
}
