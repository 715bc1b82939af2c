//! Radiance against the formulas of radiometry.

use std::f32::consts::PI;

use cookhouse_fixtures::glb::{matte, plain};
use cookhouse_fixtures::measure::assert_near;
use cookhouse_fixtures::{Folder, images, shapes};
use glam::Vec3;

use crate::stage::{
    FRONT_CAMERA, MODEL, assert_color, center_radiance, folder_with_model, render_scene, samples,
};

pub(crate) fn white_wall() -> Folder {
    folder_with_model(&shapes::square(), &[matte([1.0; 3])], &[])
}

#[test]
fn a_matte_surface_under_the_sun_obeys_lamberts_law() {
    let folder = folder_with_model(&shapes::square(), &[matte([0.8, 0.5, 0.2])], &[]);
    for (direction, cosine) in [("0, 0, -1", 1.0), ("4, 0, -3", 0.6), ("0, 0, 1", 0.0)] {
        let sun = format!(
            "light = [{{ kind = 'directional', direction = [{direction}], intensity = 1e5 }}]"
        );
        let wanted = Vec3::new(0.8, 0.5, 0.2) / PI * 1e5 * cosine;
        assert_color(
            center_radiance(&render_scene(&folder, &[FRONT_CAMERA, MODEL, &sun])),
            wanted,
            0.01,
        );
    }
}

#[test]
fn a_point_light_falls_off_with_the_square_of_distance_and_fades_to_its_range() {
    let lamp = "light = [{ kind = 'point', position = [0.2, 0.3, 0.5], intensity = 100, range = 1.2, color = [1, 0.5, 0] }]";
    for (point, radiance) in samples(&render_scene(&white_wall(), &[FRONT_CAMERA, MODEL, lamp])) {
        let distance = point.distance(Vec3::new(0.2, 0.3, 0.5));
        let lux =
            100.0 * (0.5 / distance) / distance.powi(2) * (1.0 - (distance / 1.2).powi(4)).max(0.0);
        assert!(
            radiance.abs_diff_eq(Vec3::new(1.0, 0.5, 0.0) * lux / PI, 0.01 + lux * 0.001),
            "at {point}"
        );
    }
}

#[test]
fn a_spot_light_is_whole_within_its_inner_cone_and_dark_past_its_outer() {
    let spot = "light = [{ kind = 'spot', position = [0, 0, 1], intensity = 100, inner_angle = 20, outer_angle = 40 }]";
    let [inner, outer] = [20f32, 40.0].map(|degrees| degrees.to_radians().cos());
    for (point, radiance) in samples(&render_scene(&white_wall(), &[FRONT_CAMERA, MODEL, spot])) {
        let cosine = 1.0 / point.distance(Vec3::Z);
        let lux =
            100.0 * cosine.powi(3) * ((cosine - outer) / (inner - outer)).clamp(0.0, 1.0).powi(2);
        assert!((radiance.x - lux / PI).abs() < 0.05, "at {point}");
    }
}

/// The share of light from straight above that GGX's facets mask, by integrating over their tilts.
pub(crate) fn ggx_energy_loss(roughness: f32) -> f32 {
    let squared = roughness.powi(4);
    let unmasked = |step: u32| {
        let share = (step as f32 + 0.5) / 4000.0;
        let cosine = (2.0 * (1.0 - share) / (1.0 + (squared - 1.0) * share) - 1.0).max(0.0);
        2.0 * cosine / (cosine + (cosine * cosine * (1.0 - squared) + squared).sqrt())
    };
    1.0 - (0..4000).map(unmasked).sum::<f32>() / 4000.0
}

#[test]
fn a_highlight_seen_square_on_has_the_peak_of_ggx() {
    let sun = "light = [{ kind = 'directional', intensity = 1000 }]";
    for (metallic, reflectance, roughness) in [(1.0, 1.0, 0.4), (1.0, 1.0, 0.8), (0.0, 0.04, 0.4)] {
        let folder = folder_with_model(
            &shapes::square(),
            &[plain([metallic; 3], metallic, roughness)],
            &[],
        );
        // The distribution is 1 / (π α²) there, nothing is masked, and α is the roughness squared.
        // A white metal also scatters all that one bounce loses.
        let wanted = 1000.0
            * (reflectance / (4.0 * f32::powi(roughness, 4))
                + metallic * ggx_energy_loss(roughness))
            / PI;
        assert_near(
            center_radiance(&render_scene(&folder, &[FRONT_CAMERA, MODEL, sun])).x,
            wanted,
            0.01,
        );
    }
}

#[test]
fn a_white_ball_of_any_finish_vanishes_in_a_furnace() {
    for (metallic, roughness) in [(0.0, 0.1), (0.0, 1.0), (1.0, 0.1), (1.0, 0.5), (1.0, 1.0)] {
        let folder = folder_with_model(
            &shapes::sphere(8),
            &[plain([1.0; 3], metallic, roughness)],
            &[],
        );
        let shot = render_scene(
            &folder,
            &[FRONT_CAMERA, MODEL, "environment.color = [30, 20, 10]"],
        );
        for (_, radiance) in samples(&shot) {
            assert_color(radiance, [30.0, 20.0, 10.0], 0.01);
        }
    }
}

/// A sky whose red, green and blue rise along X, Y and Z.
fn under_a_gradient(material: serde_json::Value) -> Vec<(Vec3, Vec3)> {
    let folder = folder_with_model(&shapes::sphere(16), &[material], &[]);
    folder.write(
        "sky.hdr",
        images::environment(128, |direction| (direction + 1.0) * 50.0),
    );
    let shot = render_scene(
        &folder,
        &[
            FRONT_CAMERA,
            MODEL,
            "player.lod.error_px = 0",
            "environment = { map = 'sky.hdr', intensity = 2 }",
        ],
    );
    assert_color(
        Vec3::from_slice(&shot.radiance[0]),
        [100.0, 100.0, 0.0],
        0.02,
    );
    let on_ball = samples(&shot).filter(|(point, _)| point.length() < 0.8);
    on_ball
        .map(|(point, radiance)| {
            (
                point.with_z((1.0 - point.length_squared()).sqrt()),
                radiance,
            )
        })
        .collect()
}

#[test]
fn a_matte_ball_takes_two_thirds_of_a_skys_gradient() {
    for (normal, radiance) in under_a_gradient(matte([1.0; 3])) {
        assert_color(radiance, (normal * 2.0 / 3.0 + 1.0) * 100.0, 0.03);
    }
}

#[test]
fn a_mirror_ball_shows_the_sky_along_the_reflected_ray() {
    for (normal, radiance) in under_a_gradient(plain([1.0; 3], 1.0, 0.0)) {
        assert_color(radiance, (Vec3::NEG_Z.reflect(normal) + 1.0) * 100.0, 0.03);
    }
}

/// The picture's code for a uniform sky, without geometry.
pub(crate) fn code(nits: f32, settings: &str) -> u8 {
    let sky = format!("environment.intensity = {nits}");
    render_scene(&Folder::default(), &[&sky, "[player]", settings]).picture[0][1]
}

#[test]
fn exposure_follows_ev100_and_the_curve_rolls_highlights_off() {
    // At EV100 10, white is 1.2 × 1024 nits. In sRGB a half is code 188 and a quarter is 137.
    let white = 1228.8;
    let linear = "tone.curve = 'linear'\nexposure.ev100 = 10";
    assert!(code(white / 2.0, linear).abs_diff(188) <= 1);
    assert!(
        code(
            white / 2.0,
            &format!("{linear}\nexposure.compensation = -1")
        )
        .abs_diff(137)
            <= 1
    );
    assert_eq!(code(white * 2.0, linear), 255);
    // PBR Neutral takes 0.54 to a half, and 1 to 1 - 0.24² / 0.44.
    assert!(code(white * 0.54, "exposure.ev100 = 10").abs_diff(188) <= 1);
    assert!(code(white, "exposure.ev100 = 10").abs_diff(240) <= 1);
}

#[test]
fn automatic_exposure_gives_moonlight_and_noon_the_same_picture() {
    assert!(
        code(0.01, "").abs_diff(code(30_000.0, "")) <= 1 && (100..250).contains(&code(1.0, ""))
    );
}
