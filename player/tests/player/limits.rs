//! Scenes that are larger than one of the renderer's tables or dispatches can hold.

use crate::assets::white_wall;
use crate::picture::{assert_color, center_radiance};
use crate::stage::{FRONT_CAMERA, MODEL, apply_settings, play, render_scene};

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
