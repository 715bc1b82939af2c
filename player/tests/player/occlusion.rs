//! Ambient occlusion, compared with the fraction of the sky that a point can see.

use std::f32::consts::{PI, SQRT_2};
use std::ops::Range;

use cookhouse_fixtures::glb::matte;
use glam::Vec3;

use crate::assets::square_model;
use crate::stage::play;

/// The picture has 32 pixels to the metre, and the crease runs down its middle.
const PICTURE_SIDE: u32 = 256;
const PIXELS_PER_METRE: f32 = 32.0;

/// The radius within which the other wall occludes, in metres.
const RADIUS: f32 = 2.0;

/// These columns of pixels run to the edge of that radius on both sides of the crease.
const OCCLUDED_COLUMNS: [Range<usize>; 2] = [82..125, 131..174];
const CREASE_COLUMN: usize = OCCLUDED_COLUMNS[1].start;
const OPEN_COLUMN: usize = 220;

/// Occlusion is computed at half resolution, and visibility changes by up to 0.03 across one such
/// texel. GTAO's bitmask rounds it by another 1/32.
const TOLERANCE: f32 = 0.06;

/// Renders two walls that meet at a right angle. Returns the light in each column of pixels, as a
/// fraction of what an open wall gets. Red comes from the sky and green from the sun.
fn light_by_column(method: &str, keys: &str) -> Vec<Vec3> {
    // The walls are nearly black, so that no light bounces between them.
    const ALBEDO: f32 = 0.031;
    let models = "model = [{ source = 'model.glb', scale = 9, rotation = [0, 45, 0] }, { source = 'model.glb', scale = 9, rotation = [0, -45, 0] }]";
    // The sun's intensity is π √2, which gives 1 nit on a white wall at 45 degrees.
    let light = "environment.color = [1, 0, 0]\nlight = [{ kind = 'directional', color = [0, 1, 0], intensity = 4.4429 }]";
    let settings = format!("ao = {{ method = '{method}', {keys} }}");
    let lines = [
        "camera = [{ position = [0, 0, 20], height = 8 }]",
        models,
        light,
        "[player]",
        "render.antialiasing = 'taa'",
        &settings,
    ];
    let shot = play(&square_model(matte([ALBEDO; 3])), &lines)
        .screenshot([PICTURE_SIDE; 2])
        .unwrap();
    let side = PICTURE_SIDE as usize;
    let mut columns = Vec::new();
    for column in 0..side {
        // Each column is averaged over the 64 middle rows.
        let sum: Vec3 = (96..160)
            .map(|row| Vec3::from_slice(&shot.radiance[row * side + column]))
            .sum();
        columns.push(sum / 64.0 / ALBEDO);
    }
    columns
}

/// Returns the cosine-weighted fraction of rays that meet a perpendicular wall within a length of
/// 1. By Nusselt's analogue, it is the segment of the unit disc that lies beyond `distance`.
fn occluded_fraction(distance: f32) -> f32 {
    let distance = distance.min(1.0);
    (distance.acos() - distance * (1.0 - distance * distance).sqrt()) / PI
}

/// Returns the exact value of the integral that `method` estimates, for a column of pixels.
fn exact_visibility(method: &str, column: usize) -> f32 {
    let pixels_from_crease = (column as f32 + 0.5 - PICTURE_SIDE as f32 / 2.0).abs();
    // The distance is measured along the slanted wall, in units of the radius.
    let distance = pixels_from_crease / PIXELS_PER_METRE * SQRT_2 / RADIUS;
    let occlusion = match method {
        "gtao" => occluded_fraction(distance),
        // HBAO weighs all directions alike, and an occluder at a distance r by 1 - r². A ray whose
        // cosine to the other wall's normal is μ meets it at r = distance / μ. Solid angle is
        // uniform in μ, and half of those rays are above the surface. So this is half of the
        // integral of 1 - (distance / μ)², from μ = distance to 1.
        "hbao" => (1.0 - distance).max(0.0).powi(2) / 2.0,
        // SSAO's rays have lengths that are spread evenly from 0.1 to 1.
        "ssao" => {
            let lengths = (0..90).map(|step| 0.105 + 0.01 * step as f32);
            lengths
                .map(|length| occluded_fraction(distance / length))
                .sum::<f32>()
                / 90.0
        }
        _ => panic!("{method} has no reference"),
    };
    1.0 - occlusion
}

#[test]
fn ambient_occlusion_in_a_crease_dims_sky_light_but_not_sunlight() {
    for (method, max_in_crease) in [("gtao", 0.68), ("hbao", 0.8), ("ssao", 0.8)] {
        let light = light_by_column(method, &format!("radius = {RADIUS}"));
        let open = light[OPEN_COLUMN];
        assert!(
            open.abs_diff_eq(Vec3::new(1.0, 1.0, 0.0), 0.03),
            "{method}: {open}"
        );
        let crease = light[CREASE_COLUMN];
        assert!(crease.x < max_in_crease, "{method}: {crease}");

        for column in OCCLUDED_COLUMNS.into_iter().flatten() {
            let sunlight = light[column].y;
            assert!(
                (sunlight - 1.0).abs() < 0.03,
                "{method}: {sunlight} in column {column}"
            );
            let error = light[column].x / open.x - exact_visibility(method, column);
            assert!(
                error.abs() < TOLERANCE,
                "{method}: {error} in column {column}"
            );
        }
    }

    let visibility_with = |keys: &str| light_by_column("gtao", keys)[CREASE_COLUMN].x;
    // The intensity is an exponent.
    let normal = visibility_with("radius = 2");
    let intense = visibility_with("radius = 2, intensity = 2");
    assert!(
        (intense - normal * normal).abs() < 0.03,
        "{normal}, {intense}"
    );
    let short_range = visibility_with("radius = 0.05");
    assert!(short_range > 0.95, "{short_range}");
}
