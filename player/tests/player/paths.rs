//! Clustered lighting and interiors, on the deferred and the forward path.

use std::f32::consts::PI;

use cookhouse_fixtures::glb::{matte, plain};
use cookhouse_fixtures::noise::Random;
use cookhouse_fixtures::shapes;
use cookhouse_settings::RenderPath;
use glam::{DVec3, Vec3};

use crate::assets::{folder_with_model, square_model, white_wall};
use crate::picture::{assert_color, center_radiance, count_differing, samples};
use crate::stage::{FRONT_CAMERA, MODEL, play, ran_pass, render_scene, screenshot_from};

const PATHS: [&str; 2] = [
    "player.render.path = 'deferred'",
    "player.render.path = 'forward'",
];

/// Returns a scene line with a point light of 1 candela at each position.
fn point_lights(positions: &[Vec3], range: f32) -> String {
    let entries: Vec<String> = positions
        .iter()
        .map(|at| format!("{{ kind = 'point', position = {at}, intensity = 1, range = {range} }}"))
        .collect();
    format!("light = [{}]", entries.join(", "))
}

#[test]
fn hundreds_of_lights_add_up_even_within_one_froxel() {
    // The first hundred lights crowd into the centre, and the rest spread over the wall.
    let mut random = Random(6);
    let mut positions = Vec::new();
    for index in 0..300 {
        let spread = if index < 100 { 0.02 } else { 1.2 };
        positions.push((random.point() * spread).with_z(0.15));
    }
    let lights = point_lights(&positions, 0.3);
    // The perspective camera sees exactly the same part of the wall.
    let cameras = [
        FRONT_CAMERA,
        "camera = [{ position = [0, 0, 1], fov = 90 }]",
    ];
    for (path, camera) in PATHS.into_iter().zip(cameras) {
        let shot = render_scene(&white_wall(), &[camera, MODEL, &lights, path]);
        for (point, radiance) in samples(&shot) {
            let mut lux = 0.0;
            for position in &positions {
                let distance = position.distance(point);
                let range_window = (1.0 - (distance / 0.3).powi(4)).max(0.0);
                lux += 0.15 / distance.powi(3) * range_window;
            }
            let expected = lux / PI;
            assert!(
                (radiance.x - expected).abs() < 0.05 + expected * 0.005,
                "{path}: {radiance} for {expected} at {point}"
            );
        }
    }
}

#[test]
fn both_paths_give_the_same_picture_with_shadows_and_occlusion() {
    let rock = shapes::split_into_parts(shapes::boulder(16), |point| u32::from(point.y > 0.0));
    let materials = [
        plain([0.8, 0.5, 0.2], 1.0, 0.6),
        plain([0.2, 0.5, 0.8], 0.0, 0.4),
    ];
    let folder = folder_with_model(&rock, &materials, &[]);
    let lights = "light = [{ kind = 'directional', direction = [-1, -1, -1], intensity = 5 },
        { kind = 'spot', position = [-1, 0, 2], intensity = 9, range = 4 }]";
    let effects = "player = { shadow = { enabled = true, resolution = 256 }, ao.method = 'gtao' }";
    let mut player = play(
        &folder,
        &[MODEL, lights, "environment.intensity = 1", effects],
    );
    let deferred = screenshot_from(&mut player, DVec3::Z * 3.0).picture;
    player.settings.render.path = RenderPath::Forward;
    let forward = screenshot_from(&mut player, DVec3::Z * 3.0).picture;
    assert_eq!(count_differing(&deferred, &forward, 2), 0);
    assert!(ran_pass(&player, "forward"));
    assert!(!ran_pass(&player, "lighting"));
}

#[test]
fn lights_and_ambient_light_stay_in_their_interior_or_exterior() {
    // From left to right, the wall lies outside, in a house of two boxes, and in a shed. The red
    // lamp is exterior, the green one is interior, and all ambient light is blue.
    let spaces = "interior = [
        { min = [-0.5, -2, -1], max = [0, 2, 1], ambient = [0, 0, 2], color = [1, 0.5, 1], building = 'house' },
        { min = [0, -2, -1], max = [0.5, 2, 1], building = 'house' },
        { min = [-0.5, -1, -2], max = [0.5, 1, 2], ambient = [0, 0, 3], position = [1, 0, 0], rotation = [90, 0, 0] }]";
    let lights =
        "light = [{ kind = 'point', position = [-0.2, 0, 0.5], intensity = 1, color = [1, 0, 0], scope = 'exterior' },
        { kind = 'point', position = [-0.2, 0, 0.5], intensity = 1, color = [0, 1, 0], scope = 'interior' }]";
    for path in PATHS {
        let shot = render_scene(
            &white_wall(),
            &[
                FRONT_CAMERA,
                MODEL,
                spaces,
                lights,
                "environment.color = [0, 0, 1]",
                path,
            ],
        );
        for (point, radiance) in samples(&shot) {
            let lamp = 0.5 / point.distance(Vec3::new(-0.2, 0.0, 0.5)).powi(3) / PI;
            let expected = match point.x {
                ..-0.5 => [lamp, 0.0, 1.0],
                ..0.5 => [0.0, lamp / 2.0, 2.0],
                _ => [0.0, 0.0, 3.0],
            };
            assert_color(radiance, expected, 0.005);
        }
    }
}

#[test]
fn each_face_of_a_thin_wall_is_lit_by_the_space_that_it_faces() {
    let mut sheet = matte([1.0; 3]);
    sheet["doubleSided"] = true.into();
    let folder = square_model(sheet);
    let room = "interior = [{ min = [-2, -2, -9], max = [2, 2, 0], ambient = [3, 3, 3] }]";
    let behind = "camera = [{ position = [0, 0, -5], target = [0, 0, 0], height = 2 }]";
    for (camera, nits) in [(FRONT_CAMERA, 1.0), (behind, 3.0)] {
        assert_color(
            center_radiance(&render_scene(
                &folder,
                &[camera, MODEL, room, "environment.intensity = 1"],
            )),
            [nits; 3],
            0.01,
        );
    }
}
