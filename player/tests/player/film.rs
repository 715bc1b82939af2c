//! The vignette, colour fringes, sharpening, grain and the grade.

use cookhouse_fixtures::measure::assert_near;
use cookhouse_fixtures::shapes;
use glam::Vec3;

use crate::path_tracer::glowing;
use crate::post::srgb_to_linear;
use crate::stage::{FRONT_CAMERA, SIDE, apply_settings, assert_color, folder_with_model, play};

/// The linear picture of a background in this exposed colour. With `edge`, what lies right of X = 0.5 is twice as bright.
fn picture(color: Vec3, edge: bool, settings: &str) -> Vec<Vec3> {
    let folder = folder_with_model(
        &shapes::square(),
        &[glowing([0.0; 3], color.into(), 2.4)],
        &[],
    );
    let model = if edge {
        "model = [{ source = 'model.glb', position = [1.5, 0, 0] }]"
    } else {
        ""
    };
    let mut player = play(
        &folder,
        &[
            FRONT_CAMERA,
            model,
            &format!("environment.color = {}", color * 1.2),
        ],
    );
    apply_settings(
        &mut player,
        &format!("exposure.ev100=0 tone.curve=linear {settings}"),
    );
    player
        .screenshot([SIDE; 2])
        .unwrap()
        .picture
        .iter()
        .map(|&[r, g, b, _]| Vec3::from([r, g, b].map(linear)))
        .collect()
}

#[test]
fn the_vignette_falls_as_the_fourth_power_of_the_cosine() {
    let shown = picture(Vec3::splat(0.8), false, "lens.vignette=1");
    for (at, tangent) in [
        (32 * 65 + 32, 0.0f32),
        (32, 32.0 / 32.5 / 2f32.sqrt()),
        (0, 32.0 / 32.5),
    ] {
        assert_near(shown[at].y, 0.8 * tangent.atan().cos().powi(4), 0.02);
    }
}

#[test]
fn aberration_moves_red_out_and_blue_in_and_sharpening_overshoots_an_edge() {
    let row = |settings| picture(Vec3::splat(0.4), true, settings)[32 * 65..][..65].to_vec();
    let edges = |settings| {
        row(settings)
            .iter()
            .map(|own| (0.8 - own) / 0.4)
            .sum::<Vec3>()
            - 32.5
    };
    assert_color(
        edges("lens.aberration=0.05") / edges(""),
        [1.05, 1.0, 0.95],
        0.015,
    );
    let sharpened = row("film.sharpen=0.5");
    for (at, wanted) in [(47, 0.4), (48, 0.35), (49, 0.85), (50, 0.8)] {
        assert_near(sharpened[at].y, wanted, 0.02);
    }
}

#[test]
fn grain_has_its_deviation_at_middle_grey_and_keeps_the_mean() {
    let shown = picture(Vec3::splat(0.18), false, "film.grain=0.2");
    let mean = |of: &dyn Fn(f32) -> f32| {
        shown.iter().map(|own| of(own.y)).sum::<f32>() / shown.len() as f32
    };
    assert_near(mean(&|own| own), 0.18, 0.015);
    assert_near(mean(&|own| (own - 0.18).powi(2)).sqrt(), 0.2 * 0.18, 0.05);
}

#[test]
fn the_grade_follows_its_formulas() {
    let planck =
        |kelvin: f32| 1.0 / ((14_388e3 / (Vec3::new(612.0, 549.0, 464.0) * kelvin)).exp() - 1.0);
    let warm = planck(4000.0) / planck(6500.0);
    let grey = |color: Vec3| Vec3::splat(color.dot(Vec3::new(0.2126, 0.7152, 0.0722)));
    let warm = warm / grey(warm) * 0.4;
    let pink = Vec3::new(0.5, 0.25, 0.5);
    for (color, settings, wanted) in [
        (Vec3::splat(0.36), "film.contrast=2", Vec3::splat(0.72)),
        (pink, "film.saturation=0", grey(pink)),
        (
            warm,
            "film.temperature=4000",
            Vec3::splat(0.4 / grey(0.4 / warm).x),
        ),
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
        assert_color(picture(color, false, settings)[0], wanted, 0.025);
    }
}
