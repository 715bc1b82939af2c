//! Rectangular area lights against numerical integration, and IES lights against their tables.

use std::f32::consts::PI;

use cookhouse_fixtures::glb::plain;
use glam::Vec3;

use crate::assets::{square_model, white_wall};
use crate::picture::samples;
use crate::radiometry::ggx_energy_loss;
use crate::stage::{FRONT_CAMERA, MODEL, render_scene};

/// Returns the radiance that a point of the wall reflects from a rectangle of 1 nit at `center`,
/// which faces -X and measures 1 along Y and 2 along Z. `brdf` takes the direction to the light.
fn integrate_rectangle(point: Vec3, center: Vec3, brdf: impl Fn(Vec3) -> f32) -> f32 {
    const STEPS: u32 = 48;
    let offset = |step: u32| (step as f32 + 0.5) / STEPS as f32 - 0.5;
    let mut sum = 0.0;
    for z in 0..STEPS {
        for y in 0..STEPS {
            let on_light = center + Vec3::new(0.0, offset(y), offset(z) * 2.0);
            let (direction, distance) = (on_light - point).normalize_and_length();
            let wall_cosine = direction.z.max(0.0);
            let light_cosine = direction.x.max(0.0);
            sum += brdf(direction) * wall_cosine * light_cosine / (distance * distance);
        }
    }
    // The rectangle's area is 2.
    sum * 2.0 / (STEPS * STEPS) as f32
}

#[test]
fn rect_lights_are_one_sided_and_clipped_at_the_surface_horizon() {
    let lamp = "light = [{ kind = 'rect', size = [2, 1], position = [0.5, 0, 0.3], direction = [-1, 0, 0], intensity = 1 }]";
    let shot = render_scene(&white_wall(), &[FRONT_CAMERA, MODEL, lamp]);
    for (point, radiance) in samples(&shot).step_by(7) {
        // The reference is too coarse right beside the light.
        if !(0.2..0.5).contains(&point.x) {
            let expected = integrate_rectangle(point, Vec3::new(0.5, 0.0, 0.3), |_| 1.0 / PI);
            assert!(
                (radiance.x - expected).abs() < 0.004,
                "{radiance} for {expected} at {point}"
            );
        }
    }
}

#[test]
fn a_rect_light_highlight_is_close_to_the_ggx_integral() {
    let lamp = "light = [{ kind = 'rect', size = [2, 1], position = [2, 0, 2], direction = [-1, 0, 0], intensity = 1 }]";
    let camera = "camera = [{ position = [-4, 0, 4], target = [0, 0, 0], height = 2 }]";
    let view = Vec3::new(-1.0, 0.0, 1.0).normalize();
    for roughness in [0.25f32, 0.5, 0.9] {
        // The BRDF is GGX with height-correlated Smith visibility, plus a diffuse lobe for multiple
        // scattering.
        let alpha_squared = roughness.powi(4);
        let energy_loss = ggx_energy_loss(roughness);
        let smith = |cosine: f32| (cosine * cosine * (1.0 - alpha_squared) + alpha_squared).sqrt();
        let brdf = |light: Vec3| {
            let half = (view + light).normalize();
            let distribution =
                alpha_squared / (PI * (half.z.powi(2) * (alpha_squared - 1.0) + 1.0).powi(2));
            let visibility = 0.5 / (light.z * smith(view.z) + view.z * smith(light.z));
            distribution * visibility + energy_loss / PI
        };

        let shot = render_scene(
            &square_model(plain([1.0; 3], 1.0, roughness)),
            &[camera, MODEL, lamp],
        );
        let mut error = 0.0;
        let mut total = 0.0;
        for (point, radiance) in samples(&shot).step_by(7) {
            if point.x.abs() < 0.68 {
                // The camera sees the wall at 45 degrees, which foreshortens X.
                let on_wall = point * Vec3::new(2f32.sqrt(), 1.0, 0.0);
                let expected = integrate_rectangle(on_wall, Vec3::new(2.0, 0.0, 2.0), brdf);
                error += (radiance.x - expected).abs();
                total += expected;
            }
        }
        assert!(
            error < 0.15 * total,
            "at {roughness}: off by {}",
            error / total
        );
    }
}

#[test]
fn ies_lights_match_their_candela_table_in_all_four_quadrants() {
    // The table has 100 candela on the axis, with a multiplier of 2. At 90 degrees from the axis it
    // falls to 0 in one plane and to 60 in the other.
    let file = b"IESNA:LM-63-2002\r\n[MORE] 36\xb0, no TILT=here\r\nTILT=NONE\r\n1 -1 2 2 2 1 2 0 0 0\r\n1 1 20\r\n0 90\r\n0,90\r\n100 0\r\n100 60\r\n\x1a";
    let folder = white_wall();
    folder.write("lamp.ies", file);
    for (intensity, peak) in [("", 200.0), ("intensity = 50", 50.0)] {
        let lamp = format!(
            "light = [{{ kind = 'spot', ies = 'lamp.ies', position = [0, 0, 0.5], {intensity} }}]"
        );
        let shot = render_scene(&folder, &[FRONT_CAMERA, MODEL, &lamp]);
        for (point, radiance) in samples(&shot) {
            // Both angles are fractions of a right angle.
            let polar = point.length().atan2(0.5) / (PI / 2.0);
            let azimuth = point.y.abs().atan2(point.x.abs()) / (PI / 2.0);
            let candela = peak * (1.0 - polar * (1.0 - 0.6 * azimuth));
            let lux = candela * 0.5 / point.distance(Vec3::Z / 2.0).powi(3);
            let expected = lux / PI;
            assert!(
                (radiance.x / expected - 1.0).abs() < 0.01,
                "{radiance} for {expected} at {point}"
            );
        }
    }
}

#[test]
fn the_nearest_lights_get_shadow_maps_when_there_are_too_few() {
    let folder = white_wall();
    let models = "model = [{ source = 'model.glb' }, { source = 'model.glb', position = [0, 0, 1], scale = 0.2 }]";
    let lamp = |z, color| {
        format!(
            "{{ kind = 'point', position = [0, 0, {z}], color = {color}, intensity = 9, range = 9, shadows = true }}"
        )
    };
    // The green lamp is nearer to the camera. Each point light needs six shadow maps.
    let lamps = format!(
        "light = [{}, {}]",
        lamp(1.6, "[1, 0, 0]"),
        lamp(2.0, "[0, 1, 0]")
    );
    let camera = "camera = [{ position = [0, 0, 30], height = 2 }]";
    for (maps, expected) in [(0, [true, true]), (6, [true, false]), (12, [false, false])] {
        let settings = format!(
            "player.shadow = {{ enabled = true, lamp_resolution = 256, lamp_maps = {maps} }}"
        );
        let shot = render_scene(&folder, &[camera, models, &lamps, &settings]);
        let (_, in_shadow) = samples(&shot)
            .find(|(point, _)| point.distance(Vec3::X * 0.3) < 0.02)
            .unwrap();
        let red_and_green_arrive = [in_shadow.x > 0.1, in_shadow.y > 0.1];
        assert_eq!(red_and_green_arrive, expected, "{maps}: {in_shadow}");
    }
}
