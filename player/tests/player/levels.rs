//! Authored levels of detail.

use cookhouse_fixtures::glb::{glb, matte};
use cookhouse_fixtures::{Folder, shapes};
use glam::DVec3;

use crate::stage::{play, screenshot_from};

#[test]
fn exactly_one_authored_lod_is_drawn_and_switches_at_its_distance() {
    let folder = Folder::default();
    for (name, color) in [
        ("red", [1.0, 0.0, 0.0]),
        ("green", [0.0, 1.0, 0.0]),
        ("blue", [0.0, 0.0, 1.0]),
    ] {
        let file = glb(&shapes::square(), &[matte(color)], &[]);
        folder.write(&format!("{name}.glb"), file);
    }
    let model =
        "model = [{ source = 'red.glb', scale = 3, lods = [{ source = 'green.glb', distance = 10 },
        { source = 'blue.glb', distance = 25 }] }]";
    let mut player = play(&folder, &[model, "player.debug.view = 'albedo'"]);
    // LOD 0 is red, LOD 1 green and LOD 2 blue, so a LOD's index is also its colour channel.
    for (distance, level) in [
        (1.0, 0),
        (9.99, 0),
        (10.0, 1),
        (24.99, 1),
        (25.01, 2),
        (90.0, 2),
    ] {
        let picture = screenshot_from(&mut player, DVec3::Z * distance).picture;
        let center = picture[192 * 64 + 96];
        assert_eq!(center[level], 255, "at {distance}");
        assert_eq!(player.stats().triangles_drawn, 2, "at {distance}");
    }
}
