//! The demo scenes at small sizes, compared with their golden images.

use cookhouse_fixtures::expected::assert_golden;
use cookhouse_fixtures::{Folder, demo};
use cookhouse_settings::{DebugView, PlayerSettings};

use crate::stage::{apply_settings, play_file};

#[test]
fn the_demo_matches_its_golden_images() {
    let folder = Folder::default();
    demo::generate(&folder.path("art"), 48).unwrap();
    let mut player = play_file(&folder, "art/demo.scene.toml");
    // The harness turns these effects off, and the demo needs them.
    let PlayerSettings {
        render,
        shadow,
        ao,
        bloom,
        ..
    } = PlayerSettings::default();
    player.settings.render = render;
    player.settings.shadow = shadow;
    player.settings.ao = ao;
    player.settings.bloom = bloom;
    for (name, view) in [
        ("demo", DebugView::Lit),
        ("demo-normals", DebugView::Normals),
    ] {
        player.settings.debug.view = view;
        let shot = player.screenshot([256, 144]).unwrap();
        assert_golden(name, shot.size, &shot.picture);
    }
}

#[test]
fn the_cornell_box_and_the_showroom_match_their_golden_images() {
    let folder = Folder::default();
    demo::generate(&folder.path("art"), 32).unwrap();
    for (name, size) in [("cornell", [96, 96]), ("showroom", [192, 108])] {
        let mut player = play_file(&folder, &format!("art/{name}.scene.toml"));
        apply_settings(
            &mut player,
            "render.antialiasing=taa shadow.enabled=true shadow.lamp_resolution=256 probes.settle=8",
        );
        apply_settings(&mut player, "reflections.probe_size=32");
        assert_golden(name, size, &player.screenshot(size).unwrap().picture);
    }
}
