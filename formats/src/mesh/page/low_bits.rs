//! Encodes the low bits of a position lane separately from the rest.
//!
//! A mesh's grid is as fine as its finest detail needs, but most vertices lie on a coarser one, and
//! their low bits are zero. A lane is therefore shifted before it is predicted, and only the
//! vertices that lose bits store them.
//!
//! A position lane is one quantised coordinate (X, Y or Z) of all of a page's points.

use crate::bits::{BitReader, BitWriter};
use crate::{FormatError, error::require};

/// The largest shift.
const MAX_SHIFT: u32 = 30;

/// The width of the stored shift.
const SHIFT_BITS: u32 = 5;
/// The Rice parameter of the stored number of low bits.
const WIDTH_K: u32 = 1;
/// The Rice parameter of the number of vertices between two that store low bits.
const GAP_K: u32 = 3;

/// The approximate cost of one such gap, in bits.
const GAP_BITS: u32 = 5;

/// Returns the shift that saves most bits, and the width of the low bits that have to be stored.
/// That is the shift minus the trailing zeros that all values share.
fn choose_shift(values: &[i32]) -> (u32, u32) {
    let mut counts_by_trailing_zeros = [0; MAX_SHIFT as usize + 1];
    for value in values {
        counts_by_trailing_zeros[value.trailing_zeros().min(MAX_SHIFT) as usize] += 1;
    }
    let common_zeros = counts_by_trailing_zeros
        .iter()
        .position(|&count| count > 0)
        .unwrap_or(0) as u32;
    let mut best_width = 0;
    let mut best_saving = 0;
    let mut exceptions = 0;
    let range = values
        .iter()
        .max()
        .zip(values.iter().min())
        .map_or(0, |(max, min)| max.abs_diff(*min));
    let max_width = range
        .max(1)
        .ilog2()
        .min(MAX_SHIFT)
        .saturating_sub(common_zeros);
    for width in 1..=max_width {
        exceptions += counts_by_trailing_zeros[(common_zeros + width - 1) as usize];
        let saving = (values.len() as u32 * width).saturating_sub(exceptions * (width + GAP_BITS));
        // Similar values already compress well, so a shift is used only if at least half of the
        // values lose no bits.
        if saving > best_saving && exceptions as usize * 2 <= values.len() {
            best_width = width;
            best_saving = saving;
        }
    }
    (common_zeros + best_width, best_width)
}

/// Writes the low bits of `values`, and shifts them out.
pub(super) fn encode(values: &mut [i32], out: &mut BitWriter) {
    let (shift, width) = choose_shift(values);
    out.put(shift, SHIFT_BITS);
    out.put_rice(width, WIDTH_K);
    if width > 0 {
        let low_bits = |value: i32| (value >> (shift - width)) as u32 & ((1 << width) - 1);
        let mut next = 0;
        for (vertex, &value) in values
            .iter()
            .enumerate()
            .filter(|&(_, &value)| low_bits(value) != 0)
        {
            out.put_rice((vertex - next) as u32, GAP_K);
            out.put(low_bits(value), width);
            next = vertex + 1;
        }
        // A last gap that reaches the end of the lane terminates the list.
        out.put_rice((values.len() - next) as u32, GAP_K);
    }
    for value in values.iter_mut() {
        *value >>= shift;
    }
}

/// Returns the lane's shift, and fills `low_bits` with the bits to add to each vertex after
/// shifting. `low_bits` must be zero on entry.
pub(super) fn decode(input: &mut BitReader, low_bits: &mut [i32]) -> Result<u32, FormatError> {
    let shift = input.get(SHIFT_BITS);
    let width = input.get_rice(WIDTH_K);
    require(
        shift <= MAX_SHIFT && width <= shift,
        "a lane's shift is impossible",
    )?;
    if width > 0 {
        let mut vertex = input.get_rice(GAP_K) as usize;
        // Past the end of the page a gap reads as zero, so `vertex` still advances and the loop
        // terminates.
        while vertex < low_bits.len() {
            low_bits[vertex] = (input.get(width) << (shift - width)) as i32;
            vertex = (vertex + 1).saturating_add(input.get_rice(GAP_K) as usize);
        }
        require(
            vertex == low_bits.len(),
            "low bits belong to a vertex that does not exist",
        )?;
    }
    Ok(shift)
}
