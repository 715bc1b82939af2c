//! The demo, small, against its golden images.

use cookhouse_fixtures::expected::assert_golden;
use cookhouse_fixtures::{Folder, demo};
use cookhouse_player::formats::settings::DebugView;

use crate::stage::play_file;

#[test]
fn the_demo_looks_as_it_should() {
    let folder = Folder::default();
    demo::generate(&folder.path("art"), 48).unwrap();
    let mut player = play_file(&folder, "art/demo.scene.toml");
    for (name, view) in [("demo", DebugView::Lit), ("demo-normals", DebugView::Normals)] {
        player.settings.debug.view = view;
        let shot = player.screenshot([256, 144]).unwrap();
        assert_golden(name, shot.size, &shot.picture);
    }
}
