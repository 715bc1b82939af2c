//! The froxel grid and interiors, on both paths.

use std::f32::consts::PI;

use cookhouse_fixtures::glb::{matte, plain};
use cookhouse_fixtures::noise::Random;
use cookhouse_fixtures::shapes;
use cookhouse_player::formats::settings::RenderPath;
use glam::{DVec3, Vec3};

use crate::lighting::white_wall;
use crate::stage::{
    FRONT_CAMERA, MODEL, assert_color, center_radiance, count_differing, folder_with_model, play,
    render_scene, samples, screenshot_from,
};

const PATHS: [&str; 2] = [
    "player.render.path = 'deferred'",
    "player.render.path = 'forward'",
];

fn lamps(places: &[Vec3], range: f32) -> String {
    let lamp = |at: &Vec3| {
        format!("{{ kind = 'point', position = {at}, intensity = 1, range = {range} }}")
    };
    format!(
        "light = [{}]",
        places.iter().map(lamp).collect::<Vec<_>>().join(", ")
    )
}

#[test]
fn hundreds_of_lights_add_up_even_within_one_froxel() {
    let mut random = Random(6);
    let place = |index| (random.point() * if index < 100 { 0.02 } else { 1.2 }).with_z(0.15);
    let places: Vec<Vec3> = (0..300).map(place).collect();
    // The second lens sees just the same of the wall.
    for (path, camera) in PATHS.into_iter().zip([
        FRONT_CAMERA,
        "camera = [{ position = [0, 0, 1], fov = 90 }]",
    ]) {
        for (point, radiance) in samples(&render_scene(
            &white_wall(),
            &[camera, MODEL, &lamps(&places, 0.3), path],
        )) {
            let lux = |at: &Vec3| {
                0.15 / at.distance(point).powi(3)
                    * (1.0 - (at.distance(point) / 0.3).powi(4)).max(0.0)
            };
            let wanted = places.iter().map(lux).sum::<f32>() / PI;
            assert!(
                (radiance.x - wanted).abs() < 0.05 + wanted * 0.005,
                "{path}: {radiance} for {wanted} at {point}"
            );
        }
    }
}

#[test]
fn both_paths_give_the_same_picture_with_shadows_and_occlusion() {
    let rock = shapes::in_parts(shapes::boulder(16), |point| u32::from(point.y > 0.0));
    let folder = folder_with_model(
        &rock,
        &[
            plain([0.8, 0.5, 0.2], 1.0, 0.6),
            plain([0.2, 0.5, 0.8], 0.0, 0.4),
        ],
        &[],
    );
    let lights = "light = [{ kind = 'directional', direction = [-1, -1, -1], intensity = 5 },
        { kind = 'spot', position = [-1, 0, 2], intensity = 9, range = 4 }]";
    let effects = "player = { shadow = { enabled = true, resolution = 256 }, ao.method = 'gtao' }";
    let mut player = play(
        &folder,
        &[MODEL, lights, "environment.intensity = 1", effects],
    );
    let deferred = screenshot_from(&mut player, DVec3::Z * 3.0).picture;
    player.settings.render.path = RenderPath::Forward;
    assert_eq!(
        count_differing(
            &deferred,
            &screenshot_from(&mut player, DVec3::Z * 3.0).picture,
            2
        ),
        0
    );
    assert!(
        player.stats().passes.contains(&"forward") && !player.stats().passes.contains(&"lighting")
    );
}

#[test]
fn each_lamp_and_each_ambient_light_stays_in_its_own_space() {
    // From left to right: outside, a house of two boxes, and a shed.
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
            let wanted = match point.x {
                ..-0.5 => [lamp, 0.0, 1.0],
                ..0.5 => [0.0, lamp / 2.0, 2.0],
                _ => [0.0, 0.0, 3.0],
            };
            assert_color(radiance, wanted, 0.005);
        }
    }
}

#[test]
fn the_two_faces_of_a_wall_without_thickness_fall_on_their_own_sides() {
    let mut sheet = matte([1.0; 3]);
    sheet["doubleSided"] = true.into();
    let folder = folder_with_model(&shapes::square(), &[sheet], &[]);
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
