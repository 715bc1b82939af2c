//! The limits on a terrain's size, and the error for a terrain that cannot be made.

use glam::UVec2;

use crate::BakeError;

/// The limit on the samples in a stored terrain, and on the positions at which a scatter may place
/// props.
pub(super) const MAX_SAMPLES: u64 = 16_385 * 16_385;

pub(super) fn terrain_error(cause: impl std::fmt::Display) -> BakeError {
    BakeError::Terrain(cause.to_string())
}

/// Checks a terrain's size in samples against the limits.
pub(super) fn check_size(size: UVec2) -> Result<(), BakeError> {
    let UVec2 { x, y } = size;
    if size.min_element() < 2 {
        return Err(terrain_error(format!(
            "it has {x} by {y} samples, and needs 2 each way"
        )));
    }
    // Tiles are stored whole, and each has 64 cells along a side.
    let stored_cells = |samples: u32| u64::from(samples - 1).next_multiple_of(64);
    if stored_cells(x).saturating_mul(stored_cells(y)) > MAX_SAMPLES {
        return Err(BakeError::TooLarge(format!(
            "the terrain has {x} by {y} samples; a stored one has 256 squared tiles of 64 squared cells at most"
        )));
    }
    Ok(())
}
