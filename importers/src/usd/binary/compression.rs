//! The two kinds of compression in a crate file: LZ4, and a coding of integers that is then passed through LZ4.

use super::cursor::Cursor;
use crate::error::{ImportError, Result, ensure};
use crate::limits::MemoryBudget;

/// LZ4 cannot expand data by more than this factor, which bounds what a false size can allocate.
const MAX_LZ4_RATIO: usize = 256;

/// Each integer has a two-bit code.
const CODES_PER_BYTE: usize = 4;

/// Reads a size and that many bytes of LZ4 blocks, which hold at most `max_bytes`.
pub(super) fn read_lz4(
    cursor: &mut Cursor,
    max_bytes: usize,
    budget: &mut MemoryBudget,
) -> Result<Vec<u8>> {
    let size = cursor.count()?;
    let compressed = cursor.take(size, 1)?;
    let capacity = max_bytes.min(size.saturating_mul(MAX_LZ4_RATIO));
    budget.spend::<u8>(capacity)?;

    let mut input = Cursor::new(compressed, 0);
    let mut blocks = Vec::new();
    match input.u8()? {
        // A count of 0 stands for a single block that has no size before it.
        0 => blocks.push(&compressed[1..]),
        block_count => {
            for _ in 0..block_count {
                let block_bytes = input.u32()?;
                blocks.push(input.take(block_bytes as usize, 1)?);
            }
        }
    }
    let mut output = vec![0; capacity];
    let mut length = 0;
    for block in blocks {
        length += lz4_flex::block::decompress_into(block, &mut output[length..])
            .map_err(|error| ImportError::new(error).context("compressed data is damaged"))?;
    }
    output.truncate(length);
    Ok(output)
}

/// Reads `count` signed integers of `width` bytes each, which is 4 or 8.
///
/// Each is stored as its difference from the one before. Its code says whether that difference is
/// the commonest one, or else takes a quarter, a half or all of `width`.
pub(super) fn read_integers(
    cursor: &mut Cursor,
    count: usize,
    width: usize,
    budget: &mut MemoryBudget,
) -> Result<Vec<i64>> {
    budget.spend::<i64>(count)?;
    let code_bytes = count.div_ceil(CODES_PER_BYTE);
    let encoded = read_lz4(cursor, width + code_bytes + count * width, budget)?;
    if count == 0 {
        return Ok(Vec::new());
    }
    ensure!(
        encoded.len() >= width + code_bytes,
        "compressed data is damaged"
    );
    let mut input = Cursor::new(&encoded, 0);
    let commonest = signed(input.take(1, width)?);
    let codes = input.take(code_bytes, 1)?;

    let mut integers = Vec::with_capacity(count);
    let mut previous = 0_i64;
    for index in 0..count {
        let code = codes[index / CODES_PER_BYTE] >> (index % CODES_PER_BYTE * 2) & 3;
        let difference = match code {
            0 => commonest,
            1 => signed(input.take(1, width / 4)?),
            2 => signed(input.take(1, width / 2)?),
            _ => signed(input.take(1, width)?),
        };
        // The sum wraps around at the integers' width.
        previous = signed(&previous.wrapping_add(difference).to_le_bytes()[..width]);
        integers.push(previous);
    }
    Ok(integers)
}

/// The signed little-endian integer in 1 to 8 bytes.
pub(super) fn signed(bytes: &[u8]) -> i64 {
    let unused_bytes = 8 - bytes.len();
    let mut padded = [0; 8];
    padded[unused_bytes..].copy_from_slice(bytes);
    // Shifting down from the top extends the sign.
    i64::from_le_bytes(padded) >> (8 * unused_bytes)
}
