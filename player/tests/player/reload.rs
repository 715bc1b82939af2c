//! Hot reload: a running player switches to its pack when that is cooked again.

use cookhouse_fixtures::Folder;
use cookhouse_player::{CameraChoice, Player};
use cookhouse_settings::DebugView;
use glam::{DQuat, DVec3};

use crate::assets::rock;
use crate::picture::count_differing;
use crate::stage::{SIZE, cook_scene, next_frame, play};

const CAMERAS: &str =
    "camera = [{ position = [0, 0, 9] }, { name = 'close', position = [0, 0, 3] }]";

/// Draws frames until the player switches packs or fails. Until then the picture must not change.
fn wait_for_reload(player: &mut Player) -> anyhow::Result<()> {
    let before = next_frame(player);
    for _ in 0..6000 {
        if player.poll_reload(SIZE)? {
            return Ok(());
        }
        assert_eq!(count_differing(&next_frame(player), &before, 0), 0);
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    panic!("the player never noticed");
}

fn running_player() -> (Folder, Player) {
    let folder = rock();
    let mut player = play(&folder, &["model = [{ source = 'model.glb' }]", CAMERAS]);
    player.camera = CameraChoice::Named("close".into());
    player.settings.debug.view = DebugView::Albedo;
    player.screenshot(SIZE).unwrap();
    (folder, player)
}

#[test]
fn hot_reload_keeps_full_detail_the_camera_and_the_settings() {
    let (folder, mut player) = running_player();
    assert!(!player.poll_reload(SIZE).unwrap());
    let mut fresh = play(
        &folder,
        &[
            "model = [{ source = 'model.glb', tint = [1, 0, 0] }]",
            CAMERAS,
            "player.lod.error_px = 0.5",
        ],
    );
    fresh.camera = player.camera.clone();
    fresh.settings.debug.view = DebugView::Albedo;
    wait_for_reload(&mut player).unwrap();
    assert_eq!(player.settings, fresh.settings);
    assert_eq!(
        count_differing(
            &next_frame(&mut player),
            &fresh.screenshot(SIZE).unwrap().picture,
            0
        ),
        0
    );
}

#[test]
fn a_corrupt_pack_keeps_the_old_scene_until_a_valid_one_is_written() {
    let (folder, mut player) = running_player();
    let before = next_frame(&mut player);
    // This file ends after the pack's magic number.
    folder.write("new", "CKPK");
    std::fs::rename(folder.path("new"), folder.path("a.pack")).unwrap();
    let error = wait_for_reload(&mut player).unwrap_err();
    assert!(error.to_string().contains("a.pack"));
    assert!(!player.poll_reload(SIZE).unwrap());
    assert!(next_frame(&mut player) == before);

    // The next pack has no camera called `close`, so the player falls back to the scene's main
    // camera.
    cook_scene(&folder, &["camera = [{}]"]);
    wait_for_reload(&mut player).unwrap();
    assert_eq!(player.camera, CameraChoice::Scene);
    assert_eq!(player.world().instances().count(), 0);
}

#[test]
fn hot_reload_reads_no_unchanged_page_again_and_keeps_what_was_spawned() {
    let (folder, mut player) = running_player();
    let first_read = player.pack().bytes_read();
    let position = DVec3::new(0.0, 0.0, 50.0);
    let name = player
        .spawn("model.glb", position, DQuat::IDENTITY)
        .unwrap();
    cook_scene(
        &folder,
        &[
            "model = [{ source = 'model.glb', tint = [1, 0, 0] }]",
            CAMERAS,
        ],
    );
    wait_for_reload(&mut player).unwrap();
    let world = player.world();
    assert_eq!(
        world.to_world(world.find(&name).unwrap()).translation,
        position
    );
    // The mesh's header is read for the scene and for the prefab, and so is its root.
    let read_again = player.pack().bytes_read();
    assert!(read_again < first_read / 3, "{read_again} of {first_read}");
}
