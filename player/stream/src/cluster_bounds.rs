//! What selection needs to know of a cluster. It takes less time to work out than to read from a page.

use cookhouse_formats::mesh::Vertex;
use cookhouse_formats::texture::MAX_SIDE;
use glam::{Mat2, Vec2, Vec3};

/// How much longer than wide a pixel's footprint may be before a sampler moves to a smaller mip.
pub const ANISOTROPY: u16 = 8;

/// A cone that no direction lies behind.
const NO_CONE: u32 = 127 << 24;

/// The centre of a box and its reach along each axis, which rounding has not made too small.
pub fn center_and_reach([min, max]: [Vec3; 2]) -> (Vec3, Vec3) {
    let center = min.midpoint(max);
    (center, (max - min) / 2.0 + min.abs().max(max.abs()) * (4.0 * f32::EPSILON))
}

/// The axis of a cone around the triangles' normals and the sine of its half angle, as four signed bytes.
/// After Shirman and Abi-Ezzi, "The Cone of Normals Technique for Fast Processing of Curved Patches" (1993).
pub(crate) fn cone<'a>(triangles: impl Iterator<Item = [&'a Vertex; 3]>) -> u32 {
    let normal = |[a, b, c]: [&Vertex; 3]| (b.position - a.position).cross(c.position - a.position).try_normalize();
    let normals: Vec<Vec3> = triangles.filter_map(normal).collect();
    let Some(mean) = normals.iter().sum::<Vec3>().try_normalize() else { return NO_CONE };
    let codes = (mean * 127.0).round();
    let axis = codes.normalize();
    let cosine = normals.iter().map(|normal| normal.dot(axis)).fold(1.0, f32::min).max(0.0);
    // The spare code covers triangles so nearly edge-on that the rasteriser's grid flips them.
    let sine = ((1.0 - cosine * cosine).sqrt() * 127.0).ceil() + 1.0;
    u32::from_le_bytes(codes.extend(sine.min(127.0)).to_array().map(|code| (code as i8).cast_unsigned()))
}

/// The length that a unit of texture coordinates has on a triangle, as the choice of mip sees it.
pub(crate) fn metres_per_unit([a, b, c]: [&Vertex; 3], set: usize) -> f32 {
    let (first, second) = (b.position - a.position, c.position - a.position);
    let (length, area) = (first.length(), first.cross(second).length());
    // The edges within the triangle's plane, with the first along X and of length 1.
    let edges = Mat2::from_cols(Vec2::X, Vec2::new(first.dot(second), area) / (length * length));
    if !edges.determinant().is_normal() {
        return 0.0;
    }
    let uvs = Mat2::from_cols(b.uvs[set] - a.uvs[set], c.uvs[set] - a.uvs[set]);
    let (least, most) = stretches(uvs * edges.inverse());
    // Constant coordinates, as on a palette, read the largest mip.
    length / least.max(most / f32::from(ANISOTROPY)).max(1.0 / MAX_SIDE as f32)
}

/// The least and the most that `matrix` stretches a vector: its singular values.
pub fn stretches(matrix: Mat2) -> (f32, f32) {
    let [a, b, c, d] = matrix.to_cols_array();
    let (turning, mirroring) = (Vec2::new(a + d, b - c).length() / 2.0, Vec2::new(a - d, b + c).length() / 2.0);
    ((turning - mirroring).abs(), turning + mirroring)
}
