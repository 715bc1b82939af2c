//! Prepares vertex numbers and positions for meshoptimizer.

use meshopt::VertexDataAdapter;

/// Replaces the values in `references` by numbers from 0, in order of first use. Returns the old
/// value of each number.
pub(super) fn renumber(references: &mut [u32]) -> Vec<u32> {
    // An open hash table that is at most half full. A slot is a value's new number plus one.
    let bits = (references.len().max(1) * 2).next_power_of_two().ilog2();
    let mut slots = vec![0u32; 1 << bits];
    let mut values = Vec::new();
    for reference in references {
        // This is Fibonacci hashing: the multiplier is a prime near 2^32 over the golden ratio.
        let mut at = (reference.wrapping_mul(0x9e37_79b1) >> (32 - bits)) as usize;
        while slots[at] != 0 && values[slots[at] as usize - 1] != *reference {
            at = (at + 1) & (slots.len() - 1);
        }
        if slots[at] == 0 {
            values.push(*reference);
            slots[at] = values.len() as u32;
        }
        *reference = slots[at] - 1;
    }
    values
}

/// Wraps positions in the type that meshoptimizer takes.
pub(super) fn adapter(positions: &[[f32; 3]]) -> VertexDataAdapter<'_> {
    VertexDataAdapter::new(bytemuck::cast_slice(positions), size_of::<[f32; 3]>(), 0)
        .expect("the stride divides the length")
}
