//! Erosion beside its scalar reference, and its cost per cell as the map outgrows the caches.

#[path = "../../tests/bake/erosion_reference.rs"]
mod reference;

use std::hint::black_box;

use cookhouse_bake::terrain::erosion::erode;
use cookhouse_fixtures::noise::fractal;
use cookhouse_formats::terrain::Erosion;
use rayon::prelude::*;

use crate::{Result, heading, race};

/// Fewer than the default, so setting up weighs more here than in a cook.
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
    let each =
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
    let [ours, theirs, ratio] = race(|| fast(&small, 1024), scalar)?;
    println!(
        "| 1024² | {:.2} ns | {:.1} ns | {ratio:.1} |",
        each(ours, 1024),
        each(theirs, 1024)
    );

    heading(
        "Erosion of larger maps, per cell and iteration",
        &["map", "cost", "at 1024²", "ratio"],
    );
    for side in [2048, 4096] {
        let large = hills(side);
        let [base, cost, ratio] = race(|| fast(&small, 1024), || fast(&large, side))?;
        let ratio = ratio * each(1.0, side) / each(1.0, 1024);
        println!(
            "| {side}² | {:.2} ns | {:.2} ns | {ratio:.2} |",
            each(cost, side),
            each(base, 1024)
        );
    }
    Ok(())
}
