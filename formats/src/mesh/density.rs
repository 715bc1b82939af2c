//! How large a texture lies on a surface, which decides the mips that a view needs.

use glam::{Mat2, Vec2};

use super::Vertex;
use crate::texture::MAX_SIDE;

/// How much longer than wide a pixel's footprint may be before a sampler moves to a smaller mip.
pub const ANISOTROPY: u16 = 8;

/// The share of a surface's area that may go with too small a mip. Slivers would otherwise ask for the largest.
const NEGLIGIBLE: f32 = 0.05;

/// The least and the most that `matrix` stretches a vector: its singular values.
pub fn stretches(matrix: Mat2) -> (f32, f32) {
    let [a, b, c, d] = matrix.to_cols_array();
    let turning = Vec2::new(a + d, b - c).length() / 2.0;
    let mirroring = Vec2::new(a - d, b + c).length() / 2.0;
    ((turning - mirroring).abs(), turning + mirroring)
}

/// How large a unit of texture coordinates lies on some area, as the choice of mip sees it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Density {
    /// In the mesh's units.
    pub metres_per_unit: f32,
    /// The area.
    pub area: f32,
}

impl Density {
    /// Of one set of coordinates on a triangle.
    pub fn of_triangle([a, b, c]: [&Vertex; 3], set: usize) -> Self {
        let first = b.position - a.position;
        let second = c.position - a.position;
        let length = first.length();
        let area = first.cross(second).length();
        // The edges within the triangle's plane, with the first along X and of length 1.
        let edges = Mat2::from_cols(
            Vec2::X,
            Vec2::new(first.dot(second), area) / (length * length),
        );
        if !edges.determinant().is_normal() {
            return Self::default();
        }
        let (least, most) = stretches(
            Mat2::from_cols(b.uvs[set] - a.uvs[set], c.uvs[set] - a.uvs[set]) * edges.inverse(),
        );
        // Constant coordinates, as on a palette, read the largest mip.
        Self {
            metres_per_unit: length
                / least
                    .max(most / f32::from(ANISOTROPY))
                    .max(1.0 / MAX_SIDE as f32),
            area: area / 2.0,
        }
    }

    /// The largest that matters among `parts`, over their whole area.
    pub fn of_all(mut parts: Vec<Self>) -> Self {
        parts.sort_by(|a, b| b.metres_per_unit.total_cmp(&a.metres_per_unit));
        let area = parts.iter().map(|part| part.area).sum::<f32>();
        let mut passed = 0.0;
        let largest = parts.iter().find(|part| {
            passed += part.area;
            passed > area * NEGLIGIBLE
        });
        Self {
            metres_per_unit: largest.map_or(0.0, |part| part.metres_per_unit),
            area,
        }
    }
}
