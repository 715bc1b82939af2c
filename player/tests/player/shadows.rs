//! Shadows against their geometry.

use std::f32::consts::PI;

use cookhouse_fixtures::images;
use cookhouse_fixtures::measure::assert_near;
use cookhouse_player::formats::settings::DebugView;
use cookhouse_player::{Player, Screenshot};
use glam::Vec3;

use crate::lighting::white_wall;
use crate::stage::{FRONT_CAMERA, SIDE, center_radiance, play, samples};

/// It falls on the wall at 45 degrees, and makes it 1 nit.
const SUN: &str =
    "light = [{ kind = 'directional', direction = [1, 0, -1], intensity = 4.4429, radius = 2 }]";
const SMALL_MAPS: &str =
    "player.shadow = { enabled = true, resolution = 1024, lamp_resolution = 256 }";

/// A wall, and off screen a square with its back to the sun, whose shadow covers -0.4 to 0.4.
fn stage(wall: &str, caster: &str, lines: [&str; 3]) -> Player {
    let models = format!(
        "model = [{{ source = 'model.glb', scale = 2, {wall} }},
            {{ source = 'model.glb', position = [-3, 0, 3], scale = 0.4, rotation = [0, 180, 0], {caster} }}]"
    );
    play(&white_wall(), &[&[models.as_str()], &lines[..]].concat())
}

fn shot(mut player: Player) -> Screenshot {
    player.screenshot([SIDE; 2]).unwrap()
}

#[test]
fn the_sun_casts_an_off_screen_squares_shadow_unless_a_flag_or_a_bias_says_otherwise() {
    for (point, radiance) in samples(&shot(stage("", "", [FRONT_CAMERA, SUN, SMALL_MAPS]))) {
        let outside = point.abs().max_element() - 0.4;
        assert!(
            outside.abs() < 0.05 || (radiance.x - f32::from(outside > 0.0)).abs() < 0.01,
            "{radiance} at {point}"
        );
    }
    for (wall, caster) in [
        ("receive_shadows = false", ""),
        ("", "cast_shadows = false"),
    ] {
        assert_near(
            center_radiance(&shot(stage(wall, caster, [FRONT_CAMERA, SUN, SMALL_MAPS]))).x,
            1.0,
            0.01,
        );
    }
    // A bias lifts the lookup off the wall, which under a slanting sun moves the shadow.
    let start = |wall| {
        samples(&shot(stage(wall, "", [FRONT_CAMERA, SUN, SMALL_MAPS])))
            .find(|own| own.1.x < 0.5)
            .unwrap()
            .0
            .x
    };
    assert!(start("shadow_bias = 8") < start("") - 0.1);
}

#[test]
fn lamps_cast_a_shadow_that_grows_with_the_distance_behind_its_caster() {
    // The square is halfway to the wall. The point light's shadow spans two faces of its cube.
    for kind in [
        "kind = 'point'",
        "kind = 'spot', direction = [1, 0, -1], inner_angle = 20, outer_angle = 25",
    ] {
        let lamp = format!(
            "light = [{{ {kind}, position = [-6, 0, 6], intensity = 100, shadows = true }}]"
        );
        let maps = "player.shadow = { enabled = true, lamp_resolution = 1024 }";
        for (point, radiance) in samples(&shot(stage("", "", [FRONT_CAMERA, &lamp, maps]))) {
            let outside = point.abs().max_element() - 0.8;
            let lit = radiance.x / (600.0 / PI / point.distance(Vec3::new(-6.0, 0.0, 6.0)).powi(3));
            assert!(
                outside.abs() < 0.09 || (lit - f32::from(outside > 0.0)).abs() < 0.02,
                "{kind}: {lit} at {point}"
            );
        }
    }
}

#[test]
fn a_soft_shadow_fades_as_the_suns_disc_comes_out_from_behind_the_edge() {
    let soft = "player = { shadow = { enabled = true, resolution = 1024, filter = 'pcss' }, render.antialiasing = 'taa' }";
    // The spot is as far from the square as the wall is, so its own radius is the penumbra's.
    let spot =
        "light = [{ kind = 'spot', position = [-6, 0, 6], direction = [1, 0, -1], inner_angle = 20, outer_angle = 25,
    intensity = 320, radius = 0.15, shadows = true }]";
    for (light, edge, radius) in [
        (SUN, 0.4, 18f32.sqrt() * 2f32.to_radians().tan()),
        (spot, 0.8, 0.15),
    ] {
        let shot = shot(stage("", "", [FRONT_CAMERA, light, soft]));
        for (point, radiance) in
            samples(&shot).filter(|(point, _)| point.x.abs() < 0.05 && point.y > 0.0)
        {
            let out = ((point.y - edge) / radius).clamp(-1.0, 1.0);
            let disc = 0.5 + (out.asin() + out * (1.0 - out * out).sqrt()) / PI;
            assert!(
                (radiance.x - disc).abs() < 0.12,
                "{radiance} for {disc} at {point}"
            );
        }
    }
}

#[test]
fn shadows_do_not_swim_as_the_camera_slides_and_a_still_one_draws_no_maps() {
    // The camera moves by whole pixels, which are no whole number of texels.
    let rows = [0.0, 3.0].map(|pixels| {
        let camera = format!(
            "camera = [{{ position = [0, {}, 5], height = 2 }}]",
            pixels * 2.0 / f64::from(SIDE)
        );
        let mut player = stage(
            "",
            "",
            [
                &camera,
                SUN,
                "player.shadow = { enabled = true, resolution = 128 }",
            ],
        );
        let shot = player.screenshot([SIDE; 2]).unwrap();
        let target = player
            .gpu()
            .target("", wgpu::TextureFormat::Rgba8Unorm, [SIDE; 2])
            .unwrap();
        for _ in 0..6 {
            player
                .render(&target.create_view(&Default::default()))
                .unwrap()
        }
        assert!(!player.stats().passes.contains(&"shadows"));
        shot.radiance
    });
    assert!(
        rows[0]
            .iter()
            .filter(|texel| (0.1..0.9).contains(&texel[0]))
            .count()
            > 100
    );
    assert!(
        rows[0]
            .iter()
            .zip(&rows[1][3 * SIDE as usize..])
            .all(|(a, b)| (a[0] - b[0]).abs() < 0.02)
    );
}

#[test]
fn the_cascade_view_shows_each_reaching_four_times_as_far() {
    for (depth, channel) in [(0.4, 0), (1.9, 1), (2.1, 2)] {
        let camera = format!("camera = [{{ position = [1.5, 0, {depth}] }}]");
        let lines = [
            &camera,
            SUN,
            "player.shadow = { enabled = true, resolution = 256, distance = 8 }",
        ];
        let mut player = stage("", "scatter = { count = 9, size = [0, 90, 0] }", lines);
        player.settings.debug.view = DebugView::Cascades;
        assert_eq!(
            center_radiance(&shot(player)).round(),
            Vec3::AXES[channel],
            "at {depth}"
        );
    }
}

#[test]
fn the_ground_shows_the_environment_as_seen_from_its_capture_point_and_catches_the_suns_share() {
    let folder = white_wall();
    folder.write(
        "sky.hdr",
        images::environment(128, |direction| direction + 1.0),
    );
    // From above. The square is off screen, and the sun gives as much green as the sky does.
    let lines = [
        "camera = [{ position = [0, 9, 0], target = [0, 0, 0], height = 2 }]",
        "model = [{ source = 'model.glb', position = [-3, 3, 0], scale = 0.4, rotation = [90, 0, 0] }]",
        "light = [{ kind = 'directional', direction = [1, -1, 0], color = [0, 1, 0], intensity = 7.405 }]",
        "environment.map = 'sky.hdr'",
        SMALL_MAPS,
        "player.ground = { height = 0, dome_radius = 20, capture_height = 0.5, catch_shadows = true }",
    ];
    for path in [
        "player.render.path = 'deferred'",
        "player.render.path = 'forward'",
    ] {
        for (point, radiance) in samples(&shot(play(&folder, &[&lines[..], &[path]].concat()))) {
            let sky = Vec3::new(point.x, -0.5, -point.y).normalize() + 1.0;
            let outside = point.abs().max_element() - 0.4;
            let wanted = sky * Vec3::new(1.0, if outside < 0.0 { 0.5 } else { 1.0 }, 1.0);
            assert!(
                outside.abs() < 0.08 || radiance.abs_diff_eq(wanted, 0.02),
                "{radiance} for {wanted} at {point}"
            );
        }
    }
}
