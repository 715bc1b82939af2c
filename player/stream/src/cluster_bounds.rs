//! The box and the normal cone by which a cluster is culled. They are computed as a page loads,
//! because that is faster than reading them from the pack.

use cookhouse_formats::mesh::Vertex;
use glam::Vec3;

/// A packed cone whose sine, in the top byte, is 1. It is wide open, so its cluster is never culled
/// as back-facing.
pub(crate) const NO_CONE: u32 = 127 << 24;

/// The centre and the half extents of a box, padded so that rounding cannot make it too small.
pub fn center_and_half_extents([min, max]: [Vec3; 2]) -> (Vec3, Vec3) {
    let padding = min.abs().max(max.abs()) * (4.0 * f32::EPSILON);
    (min.midpoint(max), (max - min) / 2.0 + padding)
}

/// Packs the axis of a cone around the triangles' normals, and the sine of its half angle, into
/// four signed bytes.
///
/// See Shirman and Abi-Ezzi, "The Cone of Normals Technique for Fast Processing of Curved Patches"
/// (1993).
pub(crate) fn normal_cone(vertices: &[Vertex], triangles: &[[u8; 3]]) -> u32 {
    let mut normals = Vec::with_capacity(triangles.len());
    for triangle in triangles {
        let [a, b, c] = triangle.map(|corner| vertices[usize::from(corner)].position);
        if let Some(normal) = (b - a).cross(c - a).try_normalize() {
            normals.push(normal);
        }
    }
    let Some(mean) = normals.iter().sum::<Vec3>().try_normalize() else {
        return NO_CONE;
    };
    let quantized_axis = (mean * 127.0).round();
    let axis = quantized_axis.normalize();
    let min_cosine = normals
        .iter()
        .map(|normal| normal.dot(axis))
        .fold(1.0, f32::min)
        .max(0.0);
    let sine = (1.0 - min_cosine * min_cosine).sqrt();
    // Adding one quantisation step covers triangles that are so nearly edge-on that snapping to the
    // rasteriser's grid flips them.
    let quantized_sine = ((sine * 127.0).ceil() + 1.0).min(127.0);
    let components = quantized_axis.extend(quantized_sine).to_array();
    u32::from_le_bytes(components.map(|component| (component as i8).cast_unsigned()))
}
