//! Recentres meshes that lie far from their origin.

use glam::DVec3;

/// A mesh that lies this many times its size from its origin is recentred, as single precision would
/// blur it there. Georeferenced scans are the usual case.
const FAR_FROM_ORIGIN: f64 = 64.0;

/// Returns the centre of a mesh that is far from its origin, or else zero.
pub(crate) fn choose_origin(positions: impl Iterator<Item = DVec3>) -> DVec3 {
    let mut min = DVec3::INFINITY;
    let mut max = DVec3::NEG_INFINITY;
    for position in positions {
        min = min.min(position);
        max = max.max(position);
    }
    let center = (min + max) / 2.0;
    let is_far = center.abs().max_element() > FAR_FROM_ORIGIN * (max - min).max_element();
    if is_far { center } else { DVec3::ZERO }
}
