//! The texel density on a surface, which decides the mips that a view needs.

use glam::{Mat2, Vec2};

use super::Vertex;
use crate::texture::MAX_SIDE;

/// How much longer than wide a pixel's footprint may be before a sampler moves to a smaller mip.
pub const ANISOTROPY: u16 = 8;

/// The fraction of a surface's area that may get too small a mip. Without this allowance, sliver
/// triangles would request the largest mip.
const NEGLIGIBLE_AREA: f32 = 0.05;

/// Returns the smaller and the larger singular value of `matrix`.
pub fn singular_values(matrix: Mat2) -> (f32, f32) {
    let [a, b, c, d] = matrix.to_cols_array();
    // A 2×2 matrix is the sum of a scaled rotation and a scaled reflection. Its singular values are
    // the difference and the sum of those two scales.
    let rotation = Vec2::new(a + d, b - c).length() / 2.0;
    let reflection = Vec2::new(a - d, b + c).length() / 2.0;
    ((rotation - reflection).abs(), rotation + reflection)
}

/// The scale of the texture coordinates on part of a surface, as used for mip selection.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Density {
    /// The length that one unit of texture coordinates covers, in the mesh's units.
    pub metres_per_unit: f32,
    /// The surface area that has this density.
    pub area: f32,
}

impl Density {
    /// Measures one set of texture coordinates on a triangle.
    pub fn of_triangle(corners: [&Vertex; 3], set: usize) -> Self {
        let [a, b, c] = corners;
        let first = b.position - a.position;
        let second = c.position - a.position;
        let length = first.length();
        let double_area = first.cross(second).length();
        // These are the edges within the triangle's plane, with the first along X and of length 1.
        let edges = Mat2::from_cols(
            Vec2::X,
            Vec2::new(first.dot(second), double_area) / (length * length),
        );
        if !edges.determinant().is_normal() {
            return Self::default();
        }
        let uv_edges = Mat2::from_cols(b.uvs[set] - a.uvs[set], c.uvs[set] - a.uvs[set]);
        let (minor, major) = singular_values(uv_edges * edges.inverse());
        // The lower limit keeps the footprint above zero where the coordinates are constant, as on
        // a palette. Such a triangle reads the largest mip.
        let footprint = minor
            .max(major / f32::from(ANISOTROPY))
            .max(1.0 / MAX_SIDE as f32);
        Self {
            metres_per_unit: length / footprint,
            area: double_area / 2.0,
        }
    }

    /// Combines the densities of `regions`: the result has their total area, and the largest
    /// `metres_per_unit` that is left after ignoring the top 5% of that area.
    pub fn of_all(mut regions: Vec<Self>) -> Self {
        regions.sort_by(|a, b| b.metres_per_unit.total_cmp(&a.metres_per_unit));
        let area = regions.iter().map(|region| region.area).sum::<f32>();
        let mut area_so_far = 0.0;
        let largest = regions.iter().find(|region| {
            area_so_far += region.area;
            area_so_far > area * NEGLIGIBLE_AREA
        });
        Self {
            metres_per_unit: largest.map_or(0.0, |region| region.metres_per_unit),
            area,
        }
    }
}
