//! Shadow maps, compared with where geometry says that shadows fall.

use std::f32::consts::PI;

use cookhouse_fixtures::images;
use cookhouse_fixtures::measure::assert_near;
use cookhouse_player::{Player, Screenshot};
use cookhouse_settings::DebugView;
use glam::Vec3;

use crate::assets::white_wall;
use crate::picture::{center_radiance, samples};
use crate::stage::{FRONT_CAMERA, SIDE, play, ran_pass, render_scene, square_screenshot};

/// This sun falls on the wall at 45 degrees. Its intensity is π √2, which gives a radiance of 1
/// nit.
const SUN: &str =
    "light = [{ kind = 'directional', direction = [1, 0, -1], intensity = 4.4429, radius = 2 }]";
const SMALL_MAPS: &str =
    "player.shadow = { enabled = true, resolution = 1024, lamp_resolution = 256 }";

/// Plays a wall, and an off-screen square with its back to the sun. The square's shadow covers -0.4
/// to 0.4 in X and Y. `wall` and `caster` are further keys of the two model entries.
fn wall_and_caster(wall: &str, caster: &str, lines: &[&str]) -> Player {
    let models = format!(
        "model = [{{ source = 'model.glb', scale = 2, {wall} }},
            {{ source = 'model.glb', position = [-3, 0, 3], scale = 0.4, rotation = [0, 180, 0], {caster} }}]"
    );
    play(&white_wall(), &[&[models.as_str()], lines].concat())
}

/// Returns how far a point of the wall lies outside a centred square. It is negative inside.
fn distance_outside(point: Vec3, half_side: f32) -> f32 {
    point.abs().max_element() - half_side
}

#[test]
fn sun_shadows_include_off_screen_casters_and_obey_flags_and_bias() {
    let render = |wall, caster| {
        square_screenshot(&mut wall_and_caster(
            wall,
            caster,
            &[FRONT_CAMERA, SUN, SMALL_MAPS],
        ))
    };
    let shadowed = render("", "");
    for (point, radiance) in samples(&shadowed) {
        let outside = distance_outside(point, 0.4);
        if outside.abs() >= 0.05 {
            let expected = f32::from(outside > 0.0);
            assert!(
                (radiance.x - expected).abs() < 0.01,
                "{radiance} at {point}"
            );
        }
    }
    for (wall, caster) in [
        ("receive_shadows = false", ""),
        ("", "cast_shadows = false"),
    ] {
        assert_near(center_radiance(&render(wall, caster)).x, 1.0, 0.01);
    }

    // A bias lifts the lookup off the wall, which moves the shadow under a slanting sun.
    let left_edge = |shot: &Screenshot| {
        let (point, _) = samples(shot)
            .find(|(_, radiance)| radiance.x < 0.5)
            .unwrap();
        point.x
    };
    assert!(left_edge(&render("shadow_bias = 8", "")) < left_edge(&shadowed) - 0.1);
}

#[test]
fn point_and_spot_shadows_grow_with_distance_from_the_caster() {
    // The square is halfway to the wall, so its shadow is twice its size. The point light's shadow
    // spans two faces of its cube map.
    let maps = "player.shadow = { enabled = true, lamp_resolution = 1024 }";
    for kind in [
        "kind = 'point'",
        "kind = 'spot', direction = [1, 0, -1], inner_angle = 20, outer_angle = 25",
    ] {
        let lamp = format!(
            "light = [{{ {kind}, position = [-6, 0, 6], intensity = 100, shadows = true }}]"
        );
        let shot = square_screenshot(&mut wall_and_caster("", "", &[FRONT_CAMERA, &lamp, maps]));
        for (point, radiance) in samples(&shot) {
            let outside = distance_outside(point, 0.8);
            if outside.abs() >= 0.09 {
                // The 600 is 100 candela times the lamp's 6 m from the wall's plane.
                let unshadowed = 600.0 / PI / point.distance(Vec3::new(-6.0, 0.0, 6.0)).powi(3);
                let visibility = radiance.x / unshadowed;
                let expected = f32::from(outside > 0.0);
                assert!(
                    (visibility - expected).abs() < 0.02,
                    "{kind}: {visibility} at {point}"
                );
            }
        }
    }
}

#[test]
fn pcss_penumbras_match_the_visible_fraction_of_the_light() {
    let soft = "player = { shadow = { enabled = true, resolution = 1024, filter = 'pcss' }, render.antialiasing = 'taa' }";
    // The spot is as far from the square as the wall is, so the penumbra has the spot's radius.
    let spot = "light = [{ kind = 'spot', position = [-6, 0, 6], direction = [1, 0, -1], inner_angle = 20, outer_angle = 25,
    intensity = 320, radius = 0.15, shadows = true }]";
    // The square is √18 m from the wall along the light, and the sun's radius is 2 degrees.
    let sun_penumbra = 18f32.sqrt() * 2f32.to_radians().tan();
    for (light, edge, penumbra) in [(SUN, 0.4, sun_penumbra), (spot, 0.8, 0.15)] {
        let shot = square_screenshot(&mut wall_and_caster("", "", &[FRONT_CAMERA, light, soft]));
        for (point, radiance) in samples(&shot) {
            if point.x.abs() < 0.05 && point.y > 0.0 {
                // This is the fraction of a unit disc that lies on one side of a chord at `offset`.
                let offset = ((point.y - edge) / penumbra).clamp(-1.0, 1.0);
                let visible = 0.5 + (offset.asin() + offset * (1.0 - offset * offset).sqrt()) / PI;
                assert!(
                    (radiance.x - visible).abs() < 0.12,
                    "{radiance} for {visible} at {point}"
                );
            }
        }
    }
}

#[test]
fn shadows_are_stable_under_camera_motion_and_cached_when_still() {
    // The camera moves by whole pixels, which are not a whole number of shadow texels.
    let [before, after] = [0.0, 3.0].map(|pixels| {
        let camera = format!(
            "camera = [{{ position = [0, {}, 5], height = 2 }}]",
            pixels * 2.0 / f64::from(SIDE)
        );
        let maps = "player.shadow = { enabled = true, resolution = 128 }";
        let mut player = wall_and_caster("", "", &[&camera, SUN, maps]);
        let shot = square_screenshot(&mut player);
        let target = player
            .gpu()
            .target("", wgpu::TextureFormat::Rgba8Unorm, [SIDE; 2])
            .unwrap();
        for _ in 0..6 {
            player
                .render(&target.create_view(&Default::default()))
                .unwrap();
        }
        assert!(!ran_pass(&player, "shadows"));
        shot.radiance
    });
    let penumbra_pixels = before
        .iter()
        .filter(|texel| (0.1..0.9).contains(&texel[0]))
        .count();
    assert!(penumbra_pixels > 100);
    let shifted_back = &after[3 * SIDE as usize..];
    assert!(
        before
            .iter()
            .zip(shifted_back)
            .all(|(a, b)| (a[0] - b[0]).abs() < 0.02)
    );
}

#[test]
fn each_cascade_reaches_four_times_as_far_as_the_last() {
    // The cascades end at 0.5, 2 and 8 m, and show as red, green and blue.
    for (depth, cascade) in [(0.4, 0), (1.9, 1), (2.1, 2)] {
        let camera = format!("camera = [{{ position = [1.5, 0, {depth}] }}]");
        let lines = [
            &camera,
            SUN,
            "player.shadow = { enabled = true, resolution = 256, distance = 8 }",
        ];
        let mut player = wall_and_caster("", "scatter = { count = 9, size = [0, 90, 0] }", &lines);
        player.settings.debug.view = DebugView::Cascades;
        let color = center_radiance(&square_screenshot(&mut player)).round();
        assert_eq!(color, Vec3::AXES[cascade], "at {depth}");
    }
}

#[test]
fn the_ground_projects_the_environment_and_catches_sun_shadows() {
    let folder = white_wall();
    folder.write(
        "sky.hdr",
        images::environment(128, |direction| direction + 1.0),
    );
    for path in [
        "player.render.path = 'deferred'",
        "player.render.path = 'forward'",
    ] {
        // The camera looks down, and the square is off screen. The sun gives as much green as the
        // sky does, so the shadow halves the green.
        let lines = [
            "camera = [{ position = [0, 9, 0], target = [0, 0, 0], height = 2 }]",
            "model = [{ source = 'model.glb', position = [-3, 3, 0], scale = 0.4, rotation = [90, 0, 0] }]",
            "light = [{ kind = 'directional', direction = [1, -1, 0], color = [0, 1, 0], intensity = 7.405 }]",
            "environment.map = 'sky.hdr'",
            SMALL_MAPS,
            "player.ground = { height = 0, dome_radius = 20, capture_height = 0.5, catch_shadows = true }",
            path,
        ];
        for (point, radiance) in samples(&render_scene(&folder, &lines)) {
            let outside = distance_outside(point, 0.4);
            if outside.abs() >= 0.08 {
                let sky = Vec3::new(point.x, -0.5, -point.y).normalize() + 1.0;
                let expected = sky * Vec3::new(1.0, if outside < 0.0 { 0.5 } else { 1.0 }, 1.0);
                assert!(
                    radiance.abs_diff_eq(expected, 0.02),
                    "{radiance} for {expected} at {point}"
                );
            }
        }
    }
}
