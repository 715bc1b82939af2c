//! Authored levels of detail.

use cookhouse_fixtures::glb::{glb, matte};
use cookhouse_fixtures::{Folder, shapes};
use glam::DVec3;

use crate::stage::{play, screenshot_from};

#[test]
fn exactly_one_authored_level_is_drawn_and_it_swaps_at_its_distance() {
    let folder = Folder::default();
    for (name, color) in [
        ("red", [1.0, 0.0, 0.0]),
        ("green", [0.0, 1.0, 0.0]),
        ("blue", [0.0, 0.0, 1.0]),
    ] {
        folder.write(
            &format!("{name}.glb"),
            glb(&shapes::square(), &[matte(color)], &[]),
        );
    }
    let model =
        "model = [{ source = 'red.glb', scale = 3, lods = [{ source = 'green.glb', distance = 10 },
        { source = 'blue.glb', distance = 25 }] }]";
    let mut player = play(&folder, &[model, "player.debug.view = 'albedo'"]);
    for (distance, channel) in [
        (1.0, 0),
        (9.99, 0),
        (10.0, 1),
        (24.99, 1),
        (25.01, 2),
        (90.0, 2),
    ] {
        let picture = screenshot_from(&mut player, DVec3::Z * distance).picture;
        assert_eq!(
            (
                picture[192 * 64 + 96][channel],
                player.stats().triangles_drawn
            ),
            (255, 2),
            "at {distance}"
        );
    }
}
