//! Subsurface scattering, hair shading and parallax occlusion mapping.
//!
//! A finish is the set of such keys that a scene file adds to a model's material. A furnace is a
//! uniform sky, in which a white surface that conserves energy cannot be seen.

use std::f32::consts::PI;

use cookhouse_fixtures::glb::{matte, plain};
use cookhouse_fixtures::images::png;
use cookhouse_fixtures::measure::assert_near;
use cookhouse_fixtures::{Folder, shapes};
use cookhouse_player::Screenshot;
use glam::{EulerRot, Quat, Vec2, Vec3};

use crate::assets::{
    black_and_white_png, folder_with_model, square_model, textured_matte, white_wall,
};
use crate::picture::{assert_color, center_radiance, samples};
use crate::stage::{FRONT_CAMERA, MODEL, SIDE, render_scene};

/// Returns a scene line that places `model.glb` and adds these keys to its material.
fn model_with_finish(finish: &str) -> String {
    format!("model = [{{ source = 'model.glb', materials = [{{ {finish} }}] }}]")
}

/// Returns the total radiance of a screenshot, and its mean distance from the centre, per channel.
fn total_and_mean_radius(shot: &Screenshot) -> (Vec3, Vec3) {
    let mut total = Vec3::ZERO;
    let mut weighted_radius = Vec3::ZERO;
    for (point, radiance) in samples(shot) {
        total += radiance;
        weighted_radius += radiance * point.length();
    }
    (total, weighted_radius / total)
}

/// Returns the mean distance from the centre at which light that enters at `entry` comes out again.
/// Burley's diffusion profile is a sum of two exponentials. A quarter of the light follows the
/// first, and the rest follows the second, which reaches three times as far.
fn mean_exit_radius(entry: Vec3, mean_distance: f32) -> f32 {
    let mut mean = 0.0;
    for sample in 0..400u32 {
        let lobe_scale = if sample.is_multiple_of(4) { 1.0 } else { 3.0 };
        // The lobes' mean scale is 0.25 × 1 + 0.75 × 3 = 2.5. The logarithm samples an exponential.
        let distance = -mean_distance / 2.5 * ((sample as f32 + 0.5) / 400.0).ln() * lobe_scale;
        // Successive samples are a golden angle apart.
        let exit = entry.truncate() + Vec2::from_angle(sample as f32 * 2.4) * distance;
        mean += exit.length() / 400.0;
    }
    mean
}

#[test]
fn subsurface_scattering_matches_burley_and_conserves_energy() {
    let folder = white_wall();
    let spot = "light = [{ kind = 'spot', position = [0, 0, 2], outer_angle = 2.5, inner_angle = 2, intensity = 100 }]";
    let unscattered = render_scene(&folder, &[FRONT_CAMERA, MODEL, spot]);
    let (total_before, _) = total_and_mean_radius(&unscattered);
    let expected_radius = [0.15, 0.08, 0.0].map(|mean_distance| {
        samples(&unscattered)
            .filter(|(_, radiance)| radiance.x > 0.0)
            .map(|(point, radiance)| {
                radiance.x / total_before.x * mean_exit_radius(point, mean_distance)
            })
            .sum::<f32>()
    });

    let skin = model_with_finish("subsurface = [0.15, 0.08, 0]");
    for path in ["", "player.render.path = 'forward'"] {
        let shot = render_scene(&folder, &[FRONT_CAMERA, &skin, spot, path]);
        let (total, radius) = total_and_mean_radius(&shot);
        assert_color(total, total_before, 0.03);
        assert_color(radius, expected_radius, 0.15);
    }
}

#[test]
fn light_does_not_spread_between_pieces_of_skin_that_overlap_on_screen() {
    // A piece of skin covers the right of the picture, 2 m in front of another. That is 20 mean
    // free paths, over which the profile falls to less than a millionth.
    let skin = "source = 'model.glb', materials = [{ subsurface = [0.1, 0.1, 0.1] }]";
    let models =
        format!("model = [{{ {skin} }}, {{ {skin}, position = [1.1, 0, 2], scale = [1, 2, 1] }}]");
    // The sun shines only on the front piece, because the back one is in an unlit room.
    let room = "interior = [{ min = [-2, -2, -1], max = [2, 2, 1], ambient = [0, 0, 0] }]";
    let sun = "light = [{ kind = 'directional', direction = [0, 0, -1], intensity = 1, scope = 'exterior' }]";
    let shot = render_scene(&white_wall(), &[FRONT_CAMERA, &models, room, sun]);
    let lit = Vec3::from_slice(&shot.radiance[SIDE as usize - 1]).x;
    assert_near(lit, 1.0 / PI, 0.05);
    for (point, radiance) in samples(&shot) {
        assert_color(radiance, [lit * f32::from(point.x > 0.1); 3], 0.005);
    }
}

#[test]
fn skin_passes_the_furnace_test_and_red_light_wraps_furthest() {
    let folder = folder_with_model(&shapes::sphere(16), &[matte([1.0; 3])], &[]);
    let skin = model_with_finish("subsurface = [0.4, 0.1, 0]");
    let in_furnace = render_scene(&folder, &[FRONT_CAMERA, &skin, "environment.intensity = 1"]);
    for (_, radiance) in samples(&in_furnace) {
        assert_color(radiance, [1.0; 3], 0.01);
    }

    // With the sun behind the ball, the screen-space blur has no light to spread. All that shows
    // comes from pre-integrated scattering.
    let sun = "light = [{ kind = 'directional', direction = [0, 0, 1], intensity = 100 }]";
    let backlit = render_scene(&folder, &[FRONT_CAMERA, &skin, sun]);
    let total: Vec3 = samples(&backlit).map(|(_, radiance)| radiance).sum();
    assert!(
        total.x > 8.0 * total.y && total.y > 2.0 * total.z && total.x > 500.0,
        "{total}"
    );
}

/// Renders a hair card, whose strands run downwards unless `keys` say otherwise. The light gives 1
/// lux, and comes from `elevation` degrees above the viewer and `azimuth` degrees to the right.
fn render_hair(folder: &Folder, keys: &str, elevation: f32, azimuth: f32) -> Screenshot {
    let rotation = Quat::from_euler(
        EulerRot::YXZ,
        azimuth.to_radians(),
        -elevation.to_radians(),
        0.0,
    );
    let direction = rotation * Vec3::NEG_Z;
    let sun =
        format!("light = [{{ kind = 'directional', direction = {direction}, intensity = 1 }}]");
    let model = model_with_finish(&format!("hair = {{ {keys} }}"));
    render_scene(
        folder,
        &[FRONT_CAMERA, &model, &sun, "cook.texture.array_size = 64"],
    )
}

#[test]
fn hair_r_and_trt_highlights_shift_opposite_ways_with_the_tilt() {
    let black = square_model(plain([0.0; 3], 0.0, 0.3));
    let red = square_model(plain([0.5, 0.0, 0.0], 0.0, 0.3));
    let nits = |folder, keys, elevation, azimuth| {
        center_radiance(&render_hair(folder, keys, elevation, azimuth))
    };
    let tilted = "tilt = 5, variation = 0";

    // Black hair has only the white highlight (Marschner's R lobe). It peaks when the light is
    // towards the root by twice the tilt, at a quarter of the Fresnel reflectance times the peak of
    // a Gaussian.
    // Hair has an index of 1.55, which reflects 0.0465. The width 0.09 is the roughness squared.
    let peak = 0.25 * 0.0465 / (0.09 * (2.0 * PI).sqrt());
    let elevation = 10f32.to_radians().asin().to_degrees();
    assert_near(nits(&black, tilted, elevation, 0.0).x, peak, 0.03);
    // Around the strand, it falls with the cosine of half the azimuth.
    assert_near(
        nits(&black, tilted, elevation, 40.0).x,
        peak * 20f32.to_radians().cos(),
        0.03,
    );
    assert!(nits(&black, tilted, -elevation, 0.0).x < 0.01 * peak);
    let sideways = "tilt = 5, variation = 0, direction = 0";
    assert_near(nits(&black, sideways, 0.0, -elevation).x, peak, 0.03);

    // The coloured highlight (the TRT lobe) lies towards the tip.
    let towards_root = nits(&red, tilted, 15.0, 0.0);
    let towards_tip = nits(&red, tilted, -15.0, 0.0);
    let redness = |color: Vec3| color.x - color.y;
    assert!(
        redness(towards_tip) > redness(towards_root) + 0.04,
        "{towards_tip} and {towards_root}"
    );
}

#[test]
fn hair_shade_varies_per_strand_by_strand_count_or_identity_map() {
    let folder = square_model(matte([0.4; 3]));
    folder.write("identity.png", black_and_white_png(64, 64, |x, _| x >= 32));

    // Five strands are 13 pixels wide each, and keep their shade from top to bottom.
    let counted = render_hair(&folder, "strands = 5", 60.0, 0.0);
    let top_row = &counted.radiance[..SIDE as usize];
    let bottom_row = &counted.radiance[(SIDE * (SIDE - 1)) as usize..];
    let same_shade = |a: &[f32; 4], b: &[f32; 4]| (a[0] / b[0] - 1.0).abs() < 0.003;
    let widths: Vec<usize> = top_row
        .chunk_by(same_shade)
        .map(|strand| strand.len())
        .collect();
    assert_eq!(widths, [13; 5], "{top_row:?}");
    assert!(
        top_row
            .iter()
            .zip(bottom_row)
            .all(|(top, bottom)| same_shade(top, bottom))
    );

    // A variation of 0.5 scales the map's white by 1.5 and its black by 0.5.
    let keys = "identity = 'identity.png', variation = 0.5";
    let mapped = render_hair(&folder, keys, 60.0, 0.0).radiance;
    assert_near(mapped[48][0] / mapped[16][0], 3.0, 0.03);
}

#[test]
fn parallax_mapping_shifts_texels_by_depth_and_view_angle() {
    // Linear red rises from 0 to 1 along X, so a pixel's red tells which point it sees.
    let red_ramp = png(256, 4, |x, _| {
        let linear = (x as f32 + 0.5) / 256.0;
        let encoded = (linear.powf(1.0 / 2.4) * 1.055 - 0.055) * 255.0;
        [encoded.round() as u8, 0, 0, 255]
    });
    let folder = folder_with_model(&shapes::square(), &[textured_matte()], &[red_ramp]);
    // The right half is sunk, and the camera is 45 degrees to the left.
    folder.write("height.png", black_and_white_png(256, 4, |x, _| x < 128));
    let camera = "camera = [{ position = [-4, 0, 4], target = [0, 0, 0], height = 1 }]";
    let model = model_with_finish("relief = { map = 'height.png', depth = 0.25 }");
    for path in ["", "player.render.path = 'forward'"] {
        let lines = [
            camera,
            &model,
            "environment.intensity = 1",
            "cook.texture.array_size = 256",
            path,
        ];
        let shot = render_scene(&folder, &lines);
        for (point, radiance) in samples(&shot).filter(|(point, _)| point.x.abs() > 0.1) {
            let parallax = if point.x > 0.0 { 0.25 } else { 0.0 };
            let seen_x = point.x / 2f32.sqrt() + parallax;
            let expected = (seen_x + 1.0) / 2.0;
            assert!(
                (radiance.x - expected).abs() < 0.015,
                "{radiance} at {point}"
            );
        }
    }
}
