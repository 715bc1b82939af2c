//! Compares erosion with its scalar reference, and measures its cost per cell as the map outgrows
//! the CPU's caches.

#[path = "../../tests/bake/erosion_reference.rs"]
mod reference;

use std::hint::black_box;

use cookhouse_bake::terrain::erosion::erode;
use cookhouse_fixtures::noise::fractal;
use cookhouse_formats::terrain::Erosion;
use rayon::prelude::*;

use crate::timing::{Result, Timing, heading, time_both};

/// This is below the default of `Erosion::iterations`, so setup takes a larger part of the time
/// than in a real cook.
const ITERATIONS: u32 = 50;

fn hills(side: usize) -> Vec<f32> {
    let height = |cell| {
        fractal(
            glam::vec3((cell % side) as f32, (cell / side) as f32, 100.0) / 300.0,
            6,
        ) * 70.0
    };
    (0..side * side).into_par_iter().map(height).collect()
}

pub(crate) fn table() -> Result<()> {
    let mut settings = Erosion::default();
    settings.iterations = ITERATIONS;
    let fast = |heights: &[f32], side| {
        black_box(erode(heights.to_vec(), [side; 2], 1.0, &settings));
        Ok(())
    };
    let nanoseconds_per_cell =
        |seconds: f64, side: usize| seconds * 1e9 / (side * side) as f64 / f64::from(ITERATIONS);
    let small = hills(1024);

    heading(
        "Erosion, per cell and iteration",
        &["map", "ours", "scalar reference", "ratio"],
    );
    let scalar = || {
        black_box(reference::erode(&small, [1024; 2], 1.0, &settings));
        Ok(())
    };
    let Timing {
        baseline_seconds: ours,
        compared_seconds: theirs,
        ratio,
    } = time_both(|| fast(&small, 1024), scalar)?;
    println!(
        "| 1024² | {:.2} ns | {:.1} ns | {ratio:.1} |",
        nanoseconds_per_cell(ours, 1024),
        nanoseconds_per_cell(theirs, 1024)
    );

    heading(
        "Erosion of larger maps, per cell and iteration",
        &["map", "cost", "at 1024²", "ratio"],
    );
    for side in [2048, 4096] {
        let large = hills(side);
        let Timing {
            baseline_seconds: base,
            compared_seconds: cost,
            ratio,
        } = time_both(|| fast(&small, 1024), || fast(&large, side))?;
        let ratio = ratio * nanoseconds_per_cell(1.0, side) / nanoseconds_per_cell(1.0, 1024);
        println!(
            "| {side}² | {:.2} ns | {:.2} ns | {ratio:.2} |",
            nanoseconds_per_cell(cost, side),
            nanoseconds_per_cell(base, 1024)
        );
    }
    Ok(())
}
