//! One iteration over the whole map, in place and in one pass through memory.
//!
//! Each worker goes down a band of rows, computing outflows one row ahead of the transport. The
//! outflows of each band's first and last rows are computed beforehand, since they read other
//! bands' state and other bands read them. Every cell thus sees the same numbers however the map is
//! divided.

use cookhouse_lanes::run_widest;
use rayon::prelude::*;

use super::kernels::{ComputeOutflow, Transport};
use super::rates::Rates;
use super::rows::{Fixed, Outflow, State};

/// A band is tall enough that few rows are fetched twice, and short enough to spread a small map
/// over the workers.
const BAND_ROWS: usize = 32;

fn with_neighbors<T>(rows: &[T], row: usize) -> [&T; 3] {
    [&rows[row - 1], &rows[row], &rows[row + 1]]
}

/// Splits a band's outflows into its first and last rows, which other bands read too, and the rows
/// between them.
fn split_edges(band: &mut [Outflow]) -> ([&Outflow; 2], &mut [Outflow]) {
    match band {
        [first, inner @ .., last] => ([first, last], inner),
        only => ([&only[0]; 2], &mut []),
    }
}

/// Runs one iteration. The first and last row of each slice are walls.
pub(super) fn iterate(
    fixed: &[Fixed],
    state: &mut [State],
    outflows: &mut [Outflow],
    rates: &Rates,
) {
    let [top, outflows @ .., bottom] = outflows else {
        return;
    };
    outflows
        .par_chunks_mut(BAND_ROWS)
        .enumerate()
        .for_each(|(band, outflows)| {
            // The stride visits only the first and the last row of the band.
            for row in (0..outflows.len()).step_by((outflows.len() - 1).max(1)) {
                let y = 1 + band * BAND_ROWS + row;
                run_widest(ComputeOutflow {
                    fixed: with_neighbors(fixed, y),
                    state: with_neighbors(state, y),
                    outflow: &mut outflows[row],
                    rates,
                });
            }
        });

    let state = &mut state[1..=outflows.len()];
    let (edges, inner): (Vec<_>, Vec<_>) = outflows.chunks_mut(BAND_ROWS).map(split_edges).unzip();
    state
        .par_chunks_mut(BAND_ROWS)
        .zip(inner)
        .enumerate()
        .for_each(|(band, (state, inner))| {
            let [first, last] = edges[band];
            let before = band.checked_sub(1).map_or(&*top, |band| edges[band][1]);
            let after = edges.get(band + 1).map_or(&*bottom, |edges| edges[0]);
            let mut inner = inner.iter_mut();
            let rows = state.len();
            let mut window = [before, before, first];
            for row in 0..rows {
                let y = 1 + band * BAND_ROWS + row;
                let next = match inner.next() {
                    Some(outflow) => {
                        run_widest(ComputeOutflow {
                            fixed: with_neighbors(fixed, y + 1),
                            state: with_neighbors(state, row + 1),
                            outflow,
                            rates,
                        });
                        &*outflow
                    }
                    None if row + 1 < rows => last,
                    None => after,
                };
                window = [window[1], window[2], next];
                run_widest(Transport {
                    fixed: with_neighbors(fixed, y),
                    outflow: window,
                    state: &mut state[row],
                    rates,
                });
            }
        });
}
