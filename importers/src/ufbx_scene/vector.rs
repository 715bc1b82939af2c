//! Converts ufbx's vectors.

use glam::DVec3;

pub(super) fn to_dvec3(value: ufbx::Vec3) -> DVec3 {
    DVec3::new(value.x, value.y, value.z)
}
