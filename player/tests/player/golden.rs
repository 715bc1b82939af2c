//! The demo, small, against its golden images.

use cookhouse_fixtures::expected::assert_golden;
use cookhouse_fixtures::{Folder, demo};
use cookhouse_player::formats::settings::{DebugView, PlayerSettings};

use crate::stage::play_file;

#[test]
fn the_demo_looks_as_it_should() {
    let folder = Folder::default();
    demo::generate(&folder.path("art"), 48).unwrap();
    let mut player = play_file(&folder, "art/demo.scene.toml");
    let PlayerSettings { render, shadow, ao, bloom, .. } = PlayerSettings::default();
    (player.settings.render, player.settings.shadow, player.settings.ao, player.settings.bloom) =
        (render, shadow, ao, bloom);
    for (name, view) in [("demo", DebugView::Lit), ("demo-normals", DebugView::Normals)] {
        player.settings.debug.view = view;
        let shot = player.screenshot([256, 144]).unwrap();
        assert_golden(name, shot.size, &shot.picture);
    }
}
