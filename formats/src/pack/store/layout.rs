//! Spaces a pack's artefacts so that editing one moves few others.
//!
//! Game stores and backup tools compare files in fixed blocks, and an artefact that grows by a byte
//! would shift every later block. Some artefacts are therefore aligned, and the padding before each
//! of them absorbs a shift. Small alignments are frequent, so they stop most shifts early. A shift
//! that is too large for one alignment's padding is stopped by a larger alignment further on. The
//! layout depends only on the pack's contents.

use super::table::{Row, Storage};

const BLOCK_BYTES: u64 = 64 << 10;

/// An alignment, and the mean distance between the small artefacts that have it.
struct Level {
    alignment: u64,
    interval: u64,
}

/// The levels, from the largest down. Each wastes half of its alignment in each interval on
/// average, so together they cost less than 4%.
const LEVELS: [Level; 3] = [
    Level {
        alignment: BLOCK_BYTES,
        interval: 2 << 20,
    },
    Level {
        alignment: 8 << 10,
        interval: 256 << 10,
    },
    Level {
        alignment: 1 << 10,
        interval: 64 << 10,
    },
];

/// A smaller pack is not padded. It has so few blocks that padding would cost more than it saves.
const MIN_PADDED_BYTES: u64 = 16 << 20;

/// An artefact's chance of having a level's alignment is its size divided by the level's interval,
/// so a large one always starts on a block. Its id serves as the random number, so the choice does
/// not depend on its neighbours.
fn alignment(row: &Row) -> u64 {
    let is_chosen = |level: &&Level| {
        let scaled_id = row.id.0 / (u64::MAX / level.interval);
        scaled_id < row.artefact.bytes
    };
    let level = LEVELS.iter().find(is_chosen);
    level.map_or(1, |level| level.alignment)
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

    // The first artefact starts on a block, which gives the table room to grow.
    let first_start = head_bytes.next_multiple_of(BLOCK_BYTES);
    let mut end = head_bytes;
    for row in rows.iter_mut().filter(|row| is_stored(row)) {
        let start = end.max(first_start).next_multiple_of(alignment(row));
        row.gap = (start - end) as u32;
        end = start + row.artefact.bytes;
    }
    end - head_bytes
}
