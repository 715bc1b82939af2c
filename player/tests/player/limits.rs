//! Scenes that are larger than one of the renderer's tables or dispatches can hold.

use cookhouse_fixtures::glb::matte;
use cookhouse_fixtures::shapes;
use glam::{DVec3, Vec3};

use crate::assets::{folder_with_model, white_wall};
use crate::picture::{assert_color, center_radiance, coverage};
use crate::stage::{FRONT_CAMERA, MODEL, apply_settings, look_down, play, render_scene};

#[test]
fn interiors_beyond_a_16_bit_index_get_their_ambient_light() {
    // There are more than 2^16 rooms behind the camera. The green room around the wall comes last.
    let behind = "{ min = [0, 0, 50], max = [1, 1, 51], ambient = [9, 0, 0] },".repeat(65_540);
    let rooms = format!(
        "interior = [{behind} {{ min = [-2, -2, -1], max = [2, 2, 1], ambient = [0, 3, 0] }}]"
    );
    let shot = render_scene(&white_wall(), &[FRONT_CAMERA, MODEL, &rooms]);
    assert_color(center_radiance(&shot), [0.0, 3.0, 0.0], 0.02);
}

#[test]
fn instances_beyond_the_first_dispatch_row_are_drawn_and_tinted() {
    // The scattered instances fill 4,100 chunks beside the view. The tinted one comes after them,
    // because it is further away and is cooked differently.
    let models = "model = [{ source = 'model.glb', position = [3, 0, 5], scale = 0.01, scatter = { count = 262400, size = [1, 1, 1] } },
        { source = 'model.glb', position = [0, 0, -20], tint = [0.2, 0.5, 0.7], cook.mesh.normal_bits = 11 }]";
    let room = "interior = [{ min = [-2, -2, -21], max = [2, 2, -19], ambient = [1, 1, 1] }]";
    let mut player = play(&white_wall(), &[FRONT_CAMERA, models, room]);
    apply_settings(&mut player, "culling.frustum=false");
    let shot = player.screenshot([9; 2]).unwrap();
    assert_color(center_radiance(&shot), [0.2, 0.5, 0.7], 0.02);
}

#[test]
fn the_last_of_65_536_buildings_keep_their_own_light_on_both_paths() {
    // Buildings count from 1, and the G-buffer stores 16 bits. Numbers 65,534, 65,535 and 65,536
    // each enclose a third of the wall, and all the others are behind the camera.
    let behind = "{ min = [0, 0, 50], max = [1, 1, 51] },".repeat(65_533);
    let rooms = format!(
        "interior = [{behind}
        {{ min = [-2, -2, -1], max = [-0.33, 2, 1], ambient = [3, 0, 0] }},
        {{ min = [-0.33, -2, -1], max = [0.33, 2, 1], ambient = [0, 3, 0] }},
        {{ min = [0.33, -2, -1], max = [2, 2, 1], ambient = [0, 0, 3] }}]"
    );
    let mut player = play(&white_wall(), &[FRONT_CAMERA, MODEL, &rooms]);
    for path in ["deferred", "forward"] {
        apply_settings(&mut player, &format!("render.path={path}"));
        let shot = player.screenshot([9; 2]).unwrap();
        for (column, color) in [(1, Vec3::X), (4, Vec3::Y), (7, Vec3::Z)] {
            let radiance = Vec3::from_slice(&shot.radiance[4 * 9 + column]);
            assert_color(radiance, 3.0 * color, 0.02);
        }
    }
}

#[test]
fn the_last_of_a_million_scattered_models_is_drawn_in_its_place_with_its_tint() {
    // The cubes are 2 m wide and about 100 m apart.
    let models = "model = [{ source = 'model.glb', tint = [1, 0, 0.5], scatter = { count = 1000000, size = [100000, 0, 100000], tint = [0, 1, 0.5] } }]";
    let room =
        "interior = [{ min = [-60000, -9, -60000], max = [60000, 9, 60000], ambient = [1, 1, 1] }]";
    let folder = folder_with_model(&shapes::cube(), &[matte([1.0; 3])], &[]);
    let mut player = play(&folder, &[models, room]);

    let nodes = &player.pack().manifest().scene.nodes;
    let mut cubes = nodes.iter().filter(|node| node.mesh.is_some());
    assert_eq!(cubes.clone().count(), 1_000_000);
    let last = cubes.next_back().unwrap();
    let tint = last.mesh.as_ref().unwrap().tint;
    let mut place = last.transform.affine().translation;
    let mut parent = last.parent;
    while let Some(index) = parent {
        let ancestor = &nodes[index as usize];
        place = ancestor.transform.affine().transform_point3(place);
        parent = ancestor.parent;
    }

    // However the cube is turned, its top covers a quarter of a view that is 4 m wide.
    look_down(&mut player, place + 5.0 * DVec3::Y, 4.0);
    let shot = player.screenshot([33; 2]).unwrap();
    assert_color(center_radiance(&shot), tint, 0.02);
    let covered = coverage(&shot);
    assert!((covered - 0.25).abs() < 0.02, "{covered}");
}
