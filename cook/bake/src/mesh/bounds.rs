//! Bounding spheres and boxes.

use glam::{Vec3, Vec4};

/// A parent's error and radius exceed its children's by this factor, so that rounding on the GPU
/// cannot refine a child whose parent it does not refine.
pub(super) const PARENT_MARGIN: f32 = 1.0001;

/// A sphere around `spheres`, of which there is at least one. Each is a centre and a radius.
pub(super) fn enclose(spheres: &[Vec4]) -> Vec4 {
    assert!(!spheres.is_empty());
    let stride = size_of::<Vec4>();
    let first = spheres.as_ptr().cast::<f32>();
    // SAFETY: a `Vec4` is four packed floats, so centres and radii both lie at this stride within
    // `spheres`, which is not empty.
    let bounds = unsafe {
        meshopt::ffi::meshopt_computeSphereBounds(
            first,
            spheres.len(),
            stride,
            first.add(3),
            stride,
        )
    };
    let center = Vec3::from(bounds.center);
    // Far from the origin the centre is rounded coarsely, so the radius is measured from the
    // rounded centre.
    let reach = |sphere: &Vec4| {
        sphere.truncate().as_dvec3().distance(center.as_dvec3()) + f64::from(sphere.w)
    };
    center.extend(spheres.iter().map(reach).fold(0.0, f64::max) as f32 * PARENT_MARGIN)
}

/// The minimum and maximum corners of the box around `boxes`.
pub(super) fn join_boxes(boxes: impl Iterator<Item = [Vec3; 2]>) -> [Vec3; 2] {
    boxes.fold([Vec3::MAX, Vec3::MIN], |[min, max], [box_min, box_max]| {
        [min.min(box_min), max.max(box_max)]
    })
}
