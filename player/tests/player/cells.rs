//! A scene that streams in cells shows, within their distance, exactly what the whole scene does.

use cookhouse_fixtures::glb::matte;
use cookhouse_player::Player;
use cookhouse_settings::DebugView;
use glam::DVec3;

use crate::assets::cube_model;
use crate::picture::count_differing;
use crate::stage::{look_down, play, square_screenshot};

const FIELD: &str = "model = [
    { source = 'model.glb', scale = 1, scatter = { count = 4000, size = [400, 0, 400] } },
    { source = 'model.glb', position = [0, -3, 0], scale = [300, 1, 2], tint = [1, 0, 0] },
    { name = 'far', source = 'model.glb', position = [900, 0, 0] }]";

fn drawn_instances(player: &Player) -> usize {
    let world = player.world();
    let instances = 0..world.instances().len() as u32;
    instances
        .filter(|&index| !world.is_instance_hidden(index))
        .count()
}

#[test]
fn the_cells_near_the_camera_are_all_that_is_loaded_and_nothing_is_missing_there() {
    assert_cells_follow_the_camera("");
}

#[test]
fn the_cells_of_a_game_without_a_player_follow_the_camera_too() {
    assert_cells_follow_the_camera("game.name = 'a'");
}

fn assert_cells_follow_the_camera(other_line: &str) {
    let folder = cube_model(matte([1.0; 3]));
    let mut whole = play(&folder, &[FIELD]);
    let mut streamed = play(
        &folder,
        &[
            FIELD,
            "player.stream = { cell_distance = 30, cell_size = 16 }",
            other_line,
        ],
    );
    assert!(
        streamed.world().find("far").is_some(),
        "a named model is resident"
    );
    for x in [-150.0, -140.0, 0.0, 170.0, -150.0] {
        let [expected, picture] = [&mut whole, &mut streamed].map(|player| {
            player.settings.debug.view = DebugView::Albedo;
            // The picture's corners are 21 m from the point below the camera.
            look_down(player, DVec3::new(x, 10.0, 0.0), 30.0);
            square_screenshot(player).picture
        });
        assert_eq!(count_differing(&picture, &expected, 0), 0, "{x}");
        // No cell is further than 38 m, and so no member of one further than 63 m. That circle is 8% of
        // the field, and the cell of the long red model adds its few others.
        assert!((30..400).contains(&drawn_instances(&streamed)), "{x}");
    }
    assert_eq!(drawn_instances(&whole), 4002);
}

#[test]
fn a_lamp_in_a_distant_cell_sets_the_exposure_as_it_does_in_the_whole_scene() {
    let folder = cube_model(matte([1.0; 3]));
    folder.write(
        "lamp.scene.toml",
        "light = [{ kind = 'point', intensity = 50, range = 8 }]",
    );
    let scene = "model = [{ source = 'model.glb', scale = 9, position = [0, -9, 0] },
            { source = 'lamp.scene.toml', position = [150, -9, 0] },
            { source = 'model.glb', scale = 9, position = [150, -9, 0] }]
        light = [{ kind = 'directional', intensity = 5, direction = [0, -1, 0] }]";
    let [whole, streamed] = ["", "player.stream.cell_distance = 30"].map(|streaming| {
        let mut player = play(&folder, &[scene, streaming]);
        look_down(&mut player, DVec3::Y * 10.0, 4.0);
        square_screenshot(&mut player).picture
    });
    assert_eq!(count_differing(&streamed, &whole, 0), 0);
}
