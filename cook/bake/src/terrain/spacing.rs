//! Resamples a height map whose cells are not square, as those of a map in degrees are not.

use glam::DVec2;

use super::checks::{check_size, terrain_error};
use super::plane::Plane;
use crate::BakeError;

/// The range of a terrain's cell size, in metres.
const MIN_CELL: f64 = 0.01;
const MAX_CELL: f64 = 900.0;

/// Returns heights that cover the same ground with square cells, and the side of those cells.
/// `spacing` is the metres between the columns and between the rows of `heights`.
pub(super) fn with_square_cells(
    heights: Plane<f32>,
    spacing: DVec2,
) -> Result<(Plane<f32>, f64), BakeError> {
    let refusal = |cause: &str| {
        let DVec2 { x, y } = spacing;
        terrain_error(format!(
            "its cells measure {x:.4} m by {y:.4} m, {cause}; `cell_size` overrides that"
        ))
    };
    if !spacing.is_finite() || spacing.min_element() < MIN_CELL {
        return Err(refusal("and the least is 0.01 m"));
    }
    // The finer spacing is kept, so that no detail is lost.
    let cell = spacing.min_element().min(MAX_CELL);
    let old_cells = (heights.size - 1).as_dvec2();
    let new_cells = (old_cells * spacing / cell).round();
    if new_cells == old_cells {
        return Ok((heights, cell));
    }
    let size = (new_cells + 1.0).as_uvec2();
    check_size(size).map_err(|_| refusal("so it needs too many square cells"))?;
    let step = old_cells / new_cells;
    let resampled = Plane::from_fn(size, |sample| heights.bilinear(sample.as_dvec2() * step));
    Ok((resampled, cell))
}
