//! Spaces a pack's artefacts so that editing one moves few others.
//!
//! Stores and backups compare files in fixed blocks, and an artefact that grows by a byte would
//! shift every later block. Two kinds of padding prevent that, and both depend only on the pack's
//! own contents:
//!
//! - Each artefact has a little slack, which absorbs most small changes in size.
//! - Artefacts are grouped into segments that start on a block. A change that outgrows its slack
//!   moves only the rest of its segment.

use super::table::{Row, Storage};

const BLOCK_BYTES: u64 = 64 << 10;

/// The mean size of a segment of small artefacts. Each segment wastes half a block on average, so
/// the padding costs at most about 3%.
const SEGMENT_BYTES: u64 = 1 << 20;

/// An artefact's slack is between 1 and 2 times this fraction of its size at most.
const SLACK_DIVISOR: u64 = 64;

/// A smaller pack is not padded. It has so few blocks that padding would cost more than it saves.
const MIN_PADDED_BYTES: u64 = 16 << 20;

/// Whether a segment ends after this artefact. The chance is proportional to the artefact's size,
/// and its id serves as the random number, so the choice does not depend on its neighbours.
fn ends_segment(row: &Row) -> bool {
    row.id.0 % SEGMENT_BYTES < row.artefact.bytes
}

/// Sets each row's `gap`, and returns the body's size. The body starts at `head_bytes`.
pub(super) fn space_out(rows: &mut [Row], head_bytes: u64) -> u64 {
    let is_stored = |row: &Row| row.storage() == Storage::Body;
    let stored_sizes = rows
        .iter()
        .filter(|row| is_stored(row))
        .map(|row| row.artefact.bytes);
    let stored_bytes: u64 = stored_sizes.sum();
    if stored_bytes < MIN_PADDED_BYTES {
        return stored_bytes;
    }

    let mut end = head_bytes;
    let mut next_start = head_bytes.next_multiple_of(BLOCK_BYTES);
    for row in rows.iter_mut().filter(|row| is_stored(row)) {
        let start = next_start;
        row.gap = (start - end) as u32;
        end = start + row.artefact.bytes;
        next_start = if ends_segment(row) {
            end.next_multiple_of(BLOCK_BYTES)
        } else {
            let granule = (row.artefact.bytes / SLACK_DIVISOR).next_power_of_two();
            start + row.artefact.bytes.next_multiple_of(granule)
        };
    }
    end - head_bytes
}
