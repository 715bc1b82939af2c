//! Converts vectors for Jolt, and reports what Jolt refuses.

use glam::DVec3;
use oxijolt::limits::MAX_SHAPE_EXTENT;

use crate::BakeError;

pub(super) fn shape_error(cause: impl std::fmt::Display) -> BakeError {
    BakeError::Shape(cause.to_string())
}

pub(super) fn jolt_vector(vector: DVec3) -> oxijolt::Vec3 {
    vector.as_vec3().to_array().into()
}

/// Checks the size against Jolt's limit on a shape's distance from its origin along each axis.
pub(super) fn check_size(size: DVec3) -> Result<(), BakeError> {
    let longest = size.max_element();
    let limit = 2.0 * f64::from(MAX_SHAPE_EXTENT);
    if longest < limit {
        Ok(())
    } else {
        Err(shape_error(format!(
            "it is {longest:.0} m long, and the limit is {limit} m"
        )))
    }
}
