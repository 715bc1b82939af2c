//! Direct light, environment light and exposure, compared with the formulas of radiometry.
//!
//! A furnace is a uniform sky. A white surface that conserves energy cannot be seen in one.

use std::f32::consts::PI;

use cookhouse_fixtures::glb::{matte, plain};
use cookhouse_fixtures::measure::assert_near;
use cookhouse_fixtures::{images, shapes};
use glam::Vec3;
use serde_json::Value;

use crate::assets::{folder_with_model, square_model, white_wall};
use crate::picture::{assert_color, center_radiance, samples};
use crate::radiometry::{ggx_energy_loss, sky_srgb_value};
use crate::stage::{FRONT_CAMERA, MODEL, render_scene};

#[test]
fn a_matte_surface_under_the_sun_obeys_lamberts_law() {
    let folder = square_model(matte([0.8, 0.5, 0.2]));
    for (direction, cosine) in [("0, 0, -1", 1.0), ("4, 0, -3", 0.6), ("0, 0, 1", 0.0)] {
        let sun = format!(
            "light = [{{ kind = 'directional', direction = [{direction}], intensity = 1e5 }}]"
        );
        let expected = Vec3::new(0.8, 0.5, 0.2) / PI * 1e5 * cosine;
        assert_color(
            center_radiance(&render_scene(&folder, &[FRONT_CAMERA, MODEL, &sun])),
            expected,
            0.01,
        );
    }
}

#[test]
fn point_lights_have_inverse_square_falloff_and_fade_at_their_range() {
    let lamp = "light = [{ kind = 'point', position = [0.2, 0.3, 0.5], intensity = 100, range = 1.2, color = [1, 0.5, 0] }]";
    let shot = render_scene(&white_wall(), &[FRONT_CAMERA, MODEL, lamp]);
    for (point, radiance) in samples(&shot) {
        let distance = point.distance(Vec3::new(0.2, 0.3, 0.5));
        let cosine = 0.5 / distance;
        let range_window = (1.0 - (distance / 1.2).powi(4)).max(0.0);
        let lux = 100.0 * cosine / distance.powi(2) * range_window;
        let expected = Vec3::new(1.0, 0.5, 0.0) * lux / PI;
        assert!(
            radiance.abs_diff_eq(expected, 0.01 + lux * 0.001),
            "at {point}"
        );
    }
}

#[test]
fn spot_lights_fade_from_the_inner_cone_to_the_outer_cone() {
    let spot = "light = [{ kind = 'spot', position = [0, 0, 1], intensity = 100, inner_angle = 20, outer_angle = 40 }]";
    let [inner, outer] = [20f32, 40.0].map(|degrees| degrees.to_radians().cos());
    for (point, radiance) in samples(&render_scene(&white_wall(), &[FRONT_CAMERA, MODEL, spot])) {
        let cosine = 1.0 / point.distance(Vec3::Z);
        let lux =
            100.0 * cosine.powi(3) * ((cosine - outer) / (inner - outer)).clamp(0.0, 1.0).powi(2);
        assert!((radiance.x - lux / PI).abs() < 0.05, "at {point}");
    }
}

#[test]
fn a_head_on_highlight_matches_the_ggx_peak() {
    let sun = "light = [{ kind = 'directional', intensity = 1000 }]";
    for (metallic, reflectance, roughness) in [(1.0, 1.0, 0.4), (1.0, 1.0, 0.8), (0.0, 0.04, 0.4)] {
        let folder = square_model(plain([metallic; 3], metallic, roughness));
        // Head-on, the distribution is 1 / (π α²) and nothing is masked, where α is the roughness
        // squared.
        let single_scattering = reflectance / (4.0 * f32::powi(roughness, 4));
        // A white metal also reflects all the energy that single scattering loses.
        let multiple_scattering = metallic * ggx_energy_loss(roughness);
        let expected = 1000.0 * (single_scattering + multiple_scattering) / PI;
        let shot = render_scene(&folder, &[FRONT_CAMERA, MODEL, sun]);
        assert_near(center_radiance(&shot).x, expected, 0.01);
    }
}

#[test]
fn white_materials_pass_the_furnace_test_at_any_roughness() {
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

/// Renders a ball under a sky of 100 × (direction + 1) nits. Returns the normal and the radiance of
/// each pixel away from the ball's outline.
fn ball_under_gradient_sky(material: Value) -> Vec<(Vec3, Vec3)> {
    let folder = folder_with_model(&shapes::sphere(16), &[material], &[]);
    let sky = images::environment(128, |direction| (direction + 1.0) * 50.0);
    folder.write("sky.hdr", sky);
    let shot = render_scene(
        &folder,
        &[
            FRONT_CAMERA,
            MODEL,
            "player.lod.error_px = 0",
            "environment = { map = 'sky.hdr', intensity = 2 }",
        ],
    );
    let background = Vec3::from_slice(&shot.radiance[0]);
    assert_color(background, [100.0, 100.0, 0.0], 0.02);

    let mut on_ball = Vec::new();
    for (point, radiance) in samples(&shot) {
        if point.length() < 0.8 {
            let normal = point.with_z((1.0 - point.length_squared()).sqrt());
            on_ball.push((normal, radiance));
        }
    }
    on_ball
}

#[test]
fn diffuse_lighting_from_a_gradient_sky_matches_its_integral() {
    for (normal, radiance) in ball_under_gradient_sky(matte([1.0; 3])) {
        assert_color(radiance, (normal * 2.0 / 3.0 + 1.0) * 100.0, 0.03);
    }
}

#[test]
fn a_mirror_ball_shows_the_sky_along_the_reflected_ray() {
    for (normal, radiance) in ball_under_gradient_sky(plain([1.0; 3], 1.0, 0.0)) {
        assert_color(radiance, (Vec3::NEG_Z.reflect(normal) + 1.0) * 100.0, 0.03);
    }
}

#[test]
fn exposure_follows_ev100_and_the_curve_rolls_highlights_off() {
    // At an EV100 of 10, white is 1.2 × 1024 nits. In sRGB, 0.5 encodes to 188 and 0.25 to 137.
    let white = 1228.8;
    let linear = "tone.curve = 'linear'\nexposure.ev100 = 10";
    assert!(sky_srgb_value(white / 2.0, linear).abs_diff(188) <= 1);
    let a_stop_darker = format!("{linear}\nexposure.compensation = -1");
    assert!(sky_srgb_value(white / 2.0, &a_stop_darker).abs_diff(137) <= 1);
    assert_eq!(sky_srgb_value(white * 2.0, linear), 255);
    // The default curve, PBR Neutral, maps 0.54 to a half, and 1 to 1 - 0.24² / 0.44.
    assert!(sky_srgb_value(white * 0.54, "exposure.ev100 = 10").abs_diff(188) <= 1);
    assert!(sky_srgb_value(white, "exposure.ev100 = 10").abs_diff(240) <= 1);
}

#[test]
fn automatic_exposure_gives_moonlight_and_noon_the_same_picture() {
    let moonlight = sky_srgb_value(0.01, "");
    let noon = sky_srgb_value(30_000.0, "");
    assert!(moonlight.abs_diff(noon) <= 1);
    assert!((100..250).contains(&sky_srgb_value(1.0, "")));
}
