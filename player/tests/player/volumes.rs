//! Irradiance probe volumes: conservation of energy, light leaks, and agreement with a path tracer.

use cookhouse_fixtures::Folder;
use cookhouse_fixtures::measure::assert_near;
use cookhouse_player::Player;
use cookhouse_player::formats::scene::Transform;
use glam::{DVec3, Vec3};

use crate::path_tracer::{Quad, cuboid, indirect_radiance, write_quad_models};
use crate::picture::{Pixel, assert_color, samples};
use crate::stage::{
    apply_settings, move_node, next_frame, play, radiance_along, rays_along, screenshot_along,
};

const VOLUME: &str = "probe_volume = [{ min = [-1, -1, -1], max = [1, 1, 1], spacing = 0.5 }]";

#[test]
fn probes_in_an_emissive_box_converge_to_the_sum_of_all_bounces() {
    let folder = Folder::default();
    let albedo = Vec3::new(0.7, 0.5, 0.2);
    let mut walls = cuboid(Vec3::ZERO, Vec3::ONE, true, 0.0);
    for wall in &mut walls {
        wall.albedo = albedo;
        wall.nits = 3.0;
    }
    let models = write_quad_models(&folder, &walls);
    let mut player = play(
        &folder,
        &[
            &models,
            VOLUME,
            "environment.intensity = 100",
            "player.exposure.ev100 = 4",
        ],
    );
    // All bounces sum to a geometric series. Without probes, the sky outside lights the walls.
    let all_bounces = 3.0 / (1.0 - albedo);
    let one_bounce = 3.0 * (1.0 + albedo);
    for (settings, expected) in [
        ("render.path=forward", all_bounces),
        ("render.path=deferred", all_bounces),
        ("probes.bounce=0", one_bounce),
        // Each update of the probes adds a bounce, and `settle` counts those before the screenshot.
        ("probes.bounce=1 probes.settle=1", one_bounce),
        ("probes.enabled=false", 3.0 + 100.0 * albedo),
    ] {
        apply_settings(&mut player, settings);
        let shot = screenshot_along(&mut player, DVec3::Z * 0.5, Vec3::NEG_ONE, 90.0);
        for (_, radiance) in samples(&shot) {
            assert_color(radiance, expected, 0.02);
        }
    }
}

/// Plays two rooms along X with a wall of 20 cm between them, in one probe volume. The lamp is in
/// the room towards -X.
fn two_rooms(folder: &Folder) -> Player {
    let walls = [
        cuboid(Vec3::ZERO, Vec3::new(2.0, 1.0, 1.0), true, 0.7),
        cuboid(Vec3::ZERO, Vec3::new(0.1, 1.1, 1.1), false, 0.7),
    ];
    let lamp = "light = [{ name = 'lamp', kind = 'point', position = [-1, 0, 0], intensity = 100, shadows = true }]";
    let volume = "probe_volume = [{ min = [-2, -1, -1], max = [2, 1, 1], spacing = 0.57 }]";
    let settings =
        "player = { shadow.enabled = true, shadow.lamp_resolution = 256, exposure.ev100 = 8 }";
    play(
        folder,
        &[
            &write_quad_models(folder, &walls.concat()),
            lamp,
            volume,
            settings,
            "environment.intensity = 50",
        ],
    )
}

#[test]
fn a_sealed_room_beside_a_lit_one_stays_dark() {
    let mut player = two_rooms(&Folder::default());
    // Looks at the dividing wall from the room on one side, and returns a percentile of the
    // radiance.
    let mut radiance_percentile = |side: f64, percent: usize| {
        let shot = screenshot_along(
            &mut player,
            DVec3::X * 1.9 * side,
            Vec3::NEG_X * side as f32,
            80.0,
        );
        let mut nits: Vec<f32> = samples(&shot).map(|(_, radiance)| radiance.y).collect();
        nits.sort_by(f32::total_cmp);
        nits[nits.len() * percent / 100]
    };
    let lit = radiance_percentile(-1.0, 50);
    // The brightest pixels are left out, because the shadow map leaks by a texel where the wall
    // meets the floor.
    let dark = radiance_percentile(1.0, 95);
    assert!(lit > 40.0 && dark < 0.005 * lit, "{lit} and {dark}");
}

#[test]
fn probes_update_when_a_lamp_moves_to_another_room() {
    let mean_green = |picture: Vec<Pixel>| {
        picture.iter().map(|pixel| f64::from(pixel[1])).sum::<f64>() / picture.len() as f64
    };
    let mut player = two_rooms(&Folder::default());
    let converged = radiance_along(&mut player, DVec3::NEG_X, Vec3::Z, 40.0);
    assert!(converged.y > 40.0);
    let first_room = mean_green(next_frame(&mut player));

    // The camera and the lamp move to the same places in the other room.
    screenshot_along(&mut player, DVec3::X, Vec3::Z, 40.0);
    move_node(&mut player, "lamp", Transform::at(DVec3::X));
    let second_room: Vec<f64> = (0..40)
        .map(|_| mean_green(next_frame(&mut player)))
        .collect();
    assert!(second_room[0] < 0.85 * second_room[39], "{second_room:?}");
    assert_near(second_room[39], first_room, 0.04);
}

#[test]
fn probe_flicker_depends_on_ray_count_hysteresis_and_update_rate() {
    let mut player = two_rooms(&Folder::default());
    // Returns the root mean square of the change from frame to frame.
    let mut flicker = |settings: &str| {
        apply_settings(
            &mut player,
            &format!(
                "probes.bounce=0 probes.rays=16 probes.hysteresis=0 probes.per_frame=256 {settings}"
            ),
        );
        screenshot_along(&mut player, DVec3::NEG_X, Vec3::Z, 90.0);
        let frames = Vec::from_iter((0..24).map(|_| next_frame(&mut player)));
        let pairs = frames[8..]
            .windows(2)
            .flat_map(|pair| pair[0].iter().zip(&pair[1]));
        let squares =
            Vec::from_iter(pairs.map(|(old, new)| f64::from(old[1].abs_diff(new[1])).powi(2)));
        (squares.iter().sum::<f64>() / squares.len() as f64).sqrt()
    };
    let plain = flicker("");
    let [many, steady, rare] = [
        "probes.rays=256",
        "probes.hysteresis=0.5",
        "probes.per_frame=8",
    ]
    .map(|settings| flicker(settings) / plain);
    // Sixteen times the rays leave a quarter of the noise, or less as they are spread evenly.
    // Rounding adds some.
    assert!(many < 0.35, "{many}");
    // A moving average with hysteresis `h` scales the frame-to-frame change of white noise by
    // `(1 - h) / sqrt(1 + h)`.
    assert_near(steady, 0.5 / 1.5f64.sqrt(), 0.25);
    // A probe that is updated every sixteenth frame adds a sixteenth of the variance.
    assert_near(rare, 0.25, 0.4);
}

#[test]
fn cornell_box_colour_bleeding_matches_a_path_tracer() {
    // The left wall is red and the right one green. A lamp under the ceiling replaces the front
    // wall.
    let folder = Folder::default();
    let mut quads = cuboid(Vec3::ZERO, Vec3::ONE, true, 0.7);
    quads[0].albedo = Vec3::new(0.65, 0.06, 0.05);
    quads[1].albedo = Vec3::new(0.12, 0.5, 0.1);
    quads[5] = Quad {
        center: Vec3::Y * 0.99,
        half_sides: [Vec3::X * 0.25, Vec3::Z * 0.25],
        albedo: Vec3::ZERO,
        nits: 1000.0,
    };
    quads.extend(cuboid(
        Vec3::new(0.3, -0.7, -0.1),
        Vec3::splat(0.3),
        false,
        0.7,
    ));
    let models = write_quad_models(&folder, &quads);
    let volume = "probe_volume = [{ min = [-1, -1, -1], max = [1, 1, 1], spacing = 0.25 }]";
    let cook = "cook.emission = { lights = true, shadows = true }";
    let mut player = play(
        &folder,
        &[&models, volume, cook, "player.shadow.enabled = true"],
    );
    let eye = Vec3::Z * 3.0;
    let [with_probes, direct_only] =
        ["probes.enabled=true", "probes.enabled=false"].map(|settings| {
            apply_settings(&mut player, settings);
            rays_along(&mut player, eye.as_dvec3(), Vec3::NEG_Z, 50.0)
        });

    // The points lie on the back wall, the ceiling and the floor near the coloured walls, and on
    // those walls.
    for point in [
        [-0.7, 0.2, -1.0],
        [0.7, 0.2, -1.0],
        [-0.7, 1.0, 0.0],
        [0.7, 1.0, 0.0],
        [-0.7, -1.0, 0.3],
        [-1.0, 0.0, 0.0],
        [1.0, 0.2, 0.2],
    ] {
        let to_point = (Vec3::from(point) - eye).normalize();
        let alignment = |pixel: usize| with_probes[pixel].direction.dot(to_point);
        let pixel = (0..with_probes.len())
            .max_by(|&a, &b| alignment(a).total_cmp(&alignment(b)))
            .unwrap();
        let indirect = with_probes[pixel].radiance - direct_only[pixel].radiance;
        let expected = indirect_radiance(&quads, eye, with_probes[pixel].direction, 6000);
        assert!(
            (indirect / expected - 1.0).abs().max_element() < 0.15,
            "at {point:?}: {indirect} for {expected}"
        );
    }
}

#[test]
fn probes_capture_sun_and_sky_light_bounced_off_meshes_and_terrain() {
    let folder = Folder::default();
    let ceiling = Quad {
        center: Vec3::Y * 2.0,
        half_sides: [Vec3::X * 0.1, Vec3::Z * 0.1],
        albedo: Vec3::ONE,
        nits: 0.0,
    };
    let floor = Quad {
        center: Vec3::ZERO,
        half_sides: [Vec3::Z * 20.0, Vec3::X * 20.0],
        albedo: Vec3::new(0.6, 0.3, 0.1),
        nits: 0.0,
    };
    folder.write("flat.r32", [0; 4 * 65 * 65]);
    let terrain = "terrain = { heightmap = 'flat.r32', cell_size = 1, layer = [{ name = 'soil', color = [0.6, 0.3, 0.1] }] }";
    let sun = "light = [{ kind = 'directional', direction = [0, -1, 0], intensity = 314.16 }]";
    let volume = "probe_volume = [{ min = [-1, 1, -1], max = [1, 3, 1], spacing = 1 }]";
    // The ground reflects 100 nits of sun and 20 of sky, times its albedo, up to the small ceiling.
    for (quads, ground) in [(vec![ceiling, floor], ""), (vec![ceiling], terrain)] {
        let mut player = play(
            &folder,
            &[
                &write_quad_models(&folder, &quads),
                ground,
                sun,
                volume,
                "environment.intensity = 20",
            ],
        );
        assert_color(
            radiance_along(&mut player, DVec3::Y, Vec3::Y, 5.0),
            floor.albedo * 120.0,
            0.05,
        );
    }
}

#[test]
fn sky_light_barely_leaks_through_walls_thinner_than_a_probe_cell() {
    let folder = Folder::default();
    let center = Vec3::Y * 1.25;
    let half = Vec3::new(2.0, 1.25, 2.0);
    let walls = [
        cuboid(center, half, true, 0.6),
        cuboid(center, half + 0.1, false, 0.6),
    ]
    .concat();
    let volume = "probe_volume = [{ min = [-5, -1.25, -5], max = [5, 5, 5] }]";
    let mut player = play(
        &folder,
        &[
            &write_quad_models(&folder, &walls),
            volume,
            "environment.intensity = 1",
        ],
    );
    let seen = Vec::from_iter(
        samples(&screenshot_along(
            &mut player,
            DVec3::new(0.0, 1.3, 1.8),
            Vec3::NEG_Z,
            80.0,
        ))
        .map(|(_, radiance)| radiance.y),
    );
    let mean = seen.iter().sum::<f32>() / seen.len() as f32;
    let max = seen.iter().copied().fold(0.0, f32::max);
    assert!(mean < 0.0005 && max < 0.02, "{mean} and {max}");
}
