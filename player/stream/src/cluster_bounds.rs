//! What selection needs to know of a cluster. It takes less time to work out than to read from a page.

use cookhouse_formats::mesh::Vertex;
use glam::Vec3;

/// A cone that no direction lies behind.
const NO_CONE: u32 = 127 << 24;

/// The centre of a box and its reach along each axis, which rounding has not made too small.
pub fn center_and_reach([min, max]: [Vec3; 2]) -> (Vec3, Vec3) {
    let center = min.midpoint(max);
    (
        center,
        (max - min) / 2.0 + min.abs().max(max.abs()) * (4.0 * f32::EPSILON),
    )
}

/// The axis of a cone around the triangles' normals and the sine of its half angle, as four signed bytes.
/// After Shirman and Abi-Ezzi, "The Cone of Normals Technique for Fast Processing of Curved Patches" (1993).
pub(crate) fn cone<'a>(triangles: impl Iterator<Item = [&'a Vertex; 3]>) -> u32 {
    let normal = |[a, b, c]: [&Vertex; 3]| {
        (b.position - a.position)
            .cross(c.position - a.position)
            .try_normalize()
    };
    let normals: Vec<Vec3> = triangles.filter_map(normal).collect();
    let Some(mean) = normals.iter().sum::<Vec3>().try_normalize() else {
        return NO_CONE;
    };
    let codes = (mean * 127.0).round();
    let axis = codes.normalize();
    let cosine = normals
        .iter()
        .map(|normal| normal.dot(axis))
        .fold(1.0, f32::min)
        .max(0.0);
    // The spare code covers triangles so nearly edge-on that the rasteriser's grid flips them.
    let sine = ((1.0 - cosine * cosine).sqrt() * 127.0).ceil() + 1.0;
    u32::from_le_bytes(
        codes
            .extend(sine.min(127.0))
            .to_array()
            .map(|code| (code as i8).cast_unsigned()),
    )
}
