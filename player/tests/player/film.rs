//! The vignette, chromatic aberration, sharpening, film grain and colour grading.
//!
//! Pictures are 65 pixels square, so row 32 and column 32 are in the middle.

use cookhouse_fixtures::measure::assert_near;
use glam::Vec3;

use crate::assets::{emissive, square_model};
use crate::picture::{assert_color, srgb_to_linear};
use crate::stage::{FRONT_CAMERA, apply_settings, play, square_screenshot};

/// Renders a uniform background, and returns the final picture in linear values. Without effects
/// every pixel is `color`. With `has_edge`, everything right of X = 0.5 is twice as bright.
fn linear_picture(color: Vec3, has_edge: bool, settings: &str) -> Vec<Vec3> {
    // At an EV100 of 0, white is 1.2 nits.
    let folder = square_model(emissive([0.0; 3], color.into(), 2.4));
    let background = format!("environment.color = {}", color * 1.2);
    let model = if has_edge {
        "model = [{ source = 'model.glb', position = [1.5, 0, 0] }]"
    } else {
        ""
    };
    let mut player = play(&folder, &[FRONT_CAMERA, model, &background]);
    apply_settings(
        &mut player,
        &format!("exposure.ev100=0 tone.curve=linear {settings}"),
    );
    let picture = square_screenshot(&mut player).picture;
    picture
        .iter()
        .map(|&[r, g, b, _]| Vec3::from([r, g, b].map(srgb_to_linear)))
        .collect()
}

#[test]
fn the_vignette_falls_as_the_fourth_power_of_the_cosine() {
    let picture = linear_picture(Vec3::splat(0.8), false, "lens.vignette=1");
    // The pixels are the centre, the middle of the top edge, and a corner, where the angle is 45
    // degrees.
    for (pixel, tangent) in [
        (32 * 65 + 32, 0.0f32),
        (32, 32.0 / 32.5 / 2f32.sqrt()),
        (0, 32.0 / 32.5),
    ] {
        assert_near(picture[pixel].y, 0.8 * tangent.atan().cos().powi(4), 0.02);
    }
}

#[test]
fn aberration_splits_red_from_blue_and_sharpening_overshoots_edges() {
    let middle_row =
        |settings| linear_picture(Vec3::splat(0.4), true, settings)[32 * 65..][..65].to_vec();
    // Counting the dark pixels gives the edge's distance from the centre in each channel.
    let edge_position = |settings| {
        let dark_pixels: Vec3 = middle_row(settings)
            .iter()
            .map(|color| (0.8 - color) / 0.4)
            .sum();
        dark_pixels - 32.5
    };
    let magnification = edge_position("lens.aberration=0.05") / edge_position("");
    assert_color(magnification, [1.05, 1.0, 0.95], 0.015);

    // The edge lies between columns 48 and 49.
    let sharpened = middle_row("film.sharpen=0.5");
    for (column, expected) in [(47, 0.4), (48, 0.35), (49, 0.85), (50, 0.8)] {
        assert_near(sharpened[column].y, expected, 0.02);
    }
}

#[test]
fn film_grain_has_the_set_deviation_and_preserves_the_mean() {
    let picture = linear_picture(Vec3::splat(0.18), false, "film.grain=0.2");
    let count = picture.len() as f32;
    let mean = picture.iter().map(|color| color.y).sum::<f32>() / count;
    assert_near(mean, 0.18, 0.015);
    let variance = picture
        .iter()
        .map(|color| (color.y - 0.18).powi(2))
        .sum::<f32>()
        / count;
    assert_near(variance.sqrt(), 0.2 * 0.18, 0.05);
}

/// Returns the temperature-dependent factor of Planck's law at the wavelengths of red, green and
/// blue.
fn planck(kelvin: f32) -> Vec3 {
    let nanometres = Vec3::new(612.0, 549.0, 464.0);
    // The unit is nanometre kelvins.
    let second_radiation_constant = 14_388e3;
    1.0 / ((second_radiation_constant / (nanometres * kelvin)).exp() - 1.0)
}

/// Returns the grey that has the Rec. 709 luminance of `color`.
fn grey(color: Vec3) -> Vec3 {
    Vec3::splat(color.dot(Vec3::new(0.2126, 0.7152, 0.0722)))
}

#[test]
fn colour_grading_controls_match_their_formulas() {
    // White balance for 4000 K must turn light of that temperature grey.
    let warm_ratio = planck(4000.0) / planck(6500.0);
    let warm = warm_ratio / grey(warm_ratio) * 0.4;
    let balanced = Vec3::splat(0.4 / grey(0.4 / warm).x);
    let pink = Vec3::new(0.5, 0.25, 0.5);
    for (color, settings, expected) in [
        // Contrast is a power about middle grey: 0.18 × 2².
        (Vec3::splat(0.36), "film.contrast=2", Vec3::splat(0.72)),
        (pink, "film.saturation=0", grey(pink)),
        (warm, "film.temperature=4000", balanced),
        (Vec3::splat(0.3), "film.tint=1", pink / grey(pink) * 0.3),
        (
            Vec3::splat(0.04),
            "film.shadows=1,0.5,0 film.highlights=0,0,0",
            Vec3::new(0.04, 0.02, 0.0),
        ),
        (
            Vec3::splat(0.8),
            "film.shadows=0,0,0 film.highlights=0.5,1,1",
            Vec3::new(0.4, 0.8, 0.8),
        ),
    ] {
        assert_color(linear_picture(color, false, settings)[0], expected, 0.025);
    }
}
