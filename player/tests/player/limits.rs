//! Scenes past the sizes at which a table or a dispatch of the renderer would end.

use cookhouse_fixtures::glb::matte;
use cookhouse_fixtures::shapes;

use crate::stage::{
    FRONT_CAMERA, MODEL, apply_settings, assert_color, center_radiance, folder_with_model, play,
    render_scene,
};

#[test]
fn a_building_past_the_g_buffer_s_numbers_has_its_own_light() {
    let folder = folder_with_model(&shapes::square(), &[matte([1.0; 3])], &[]);
    let behind = "{ min = [0, 0, 50], max = [1, 1, 51], ambient = [9, 0, 0] },".repeat(65_540);
    let rooms = format!(
        "interior = [{behind} {{ min = [-2, -2, -1], max = [2, 2, 1], ambient = [0, 3, 0] }}]"
    );
    assert_color(
        center_radiance(&render_scene(&folder, &[FRONT_CAMERA, MODEL, &rooms])),
        [0.0, 3.0, 0.0],
        0.02,
    );
}

#[test]
fn an_instance_in_the_second_row_of_chunks_is_drawn_with_its_tint() {
    let folder = folder_with_model(&shapes::square(), &[matte([1.0; 3])], &[]);
    // They fill 4,100 chunks beside the view, and the one that shows is further away and has a material of its own.
    let models = "model = [{ source = 'model.glb', position = [3, 0, 5], scale = 0.01, scatter = { count = 262400, size = [1, 1, 1] } },
        { source = 'model.glb', position = [0, 0, -20], tint = [0.2, 0.5, 0.7], cook.mesh.normal_bits = 11 }]";
    let room = "interior = [{ min = [-2, -2, -21], max = [2, 2, -19], ambient = [1, 1, 1] }]";
    let mut player = play(&folder, &[FRONT_CAMERA, models, room]);
    apply_settings(&mut player, "culling.frustum=false");
    assert_color(
        center_radiance(&player.screenshot([9; 2]).unwrap()),
        [0.2, 0.5, 0.7],
        0.02,
    );
}
