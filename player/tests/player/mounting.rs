//! Playing a pack with its bases and mods, and playing one of its scenes.

use cookhouse_cook::{BuildOptions, build};
use cookhouse_fixtures::glb::glb;
use cookhouse_fixtures::images::png;
use cookhouse_fixtures::{Folder, shapes};
use cookhouse_player::{CameraChoice, OpenOptions, Player};
use cookhouse_settings::DebugView;
use glam::{DQuat, DVec3};

use crate::assets::{folder_with_model, textured_matte};
use crate::picture::{Pixel, center_pixel, count_differing};
use crate::program::run_player;
use crate::stage::{FRONT_CAMERA, GPU, MODEL, SIZE, square_screenshot};
use crate::waiting::wait_until;

const RED: Pixel = [255, 0, 0, 255];
const BLUE: Pixel = [0, 0, 255, 255];

#[track_caller]
fn cook(folder: &Folder, inputs: &[&str], output: &str, bases: &[&str]) {
    let paths = |names: &[&str]| names.iter().map(|name| folder.path(name)).collect();
    let mut options = BuildOptions::new(paths(inputs), folder.path(output), folder.path("cache"));
    options.bases = paths(bases);
    assert_eq!(build(&options, |_| {}).unwrap().failed, [""; 0]);
}

/// A folder with a red cube in `base.pack`, and `level.pack`, which places it.
fn level_on_base() -> Folder {
    let texture = png(4, 4, |_, _| RED);
    let folder = folder_with_model(&shapes::cube(), &[textured_matte()], &[texture]);
    folder.write("level.scene.toml", [MODEL, FRONT_CAMERA].join("\n"));
    cook(&folder, &["model.glb"], "base.pack", &[]);
    cook(&folder, &["level.scene.toml"], "level.pack", &["base.pack"]);
    folder
}

fn cook_blue_cube(folder: &Folder, output: &str, bases: &[&str]) {
    folder.write("0.png", png(4, 4, |_, _| BLUE));
    cook(folder, &["model.glb"], output, bases);
}

fn open(folder: &Folder, pack: &str, mounts: &[&str], scene: Option<&str>) -> Player {
    let mut options = OpenOptions::default();
    options.mounts = mounts.iter().map(|name| folder.path(name)).collect();
    options.scene = scene.map(String::from);
    let mut player = Player::open_with(&GPU, &folder.path(pack), &options, &[]).unwrap();
    player.settings.debug.view = DebugView::Albedo;
    player
}

#[track_caller]
fn assert_shows(player: &mut Player, color: Pixel) {
    let pixel = center_pixel(&square_screenshot(player));
    assert_eq!(count_differing(&[pixel], &[color], 8), 0, "{pixel:?}");
}

#[test]
fn a_level_draws_its_base_and_a_mod_replaces_a_texture() {
    let folder = level_on_base();
    cook(&folder, &["level.scene.toml"], "whole.pack", &[]);
    cook_blue_cube(&folder, "mod.pack", &["base.pack"]);
    let mut level = open(&folder, "level.pack", &[], None);
    assert_shows(&mut level, RED);
    let whole = square_screenshot(&mut open(&folder, "whole.pack", &[], None));
    assert!(square_screenshot(&mut level).picture == whole.picture);
    assert_shows(&mut open(&folder, "level.pack", &["mod.pack"], None), BLUE);
}

#[test]
fn a_missing_base_an_unknown_scene_and_an_output_over_a_mount_are_refused() {
    let folder = level_on_base();
    std::fs::rename(folder.path("base.pack"), folder.path("moved.pack")).unwrap();
    for (options, cause) in [
        ("", "its base `base.pack`"),
        (
            "--mount moved.pack --scene levle.scene.toml",
            "the nearest is `level.scene.toml`",
        ),
        ("--mount moved.pack --stats moved.pack", "moved.pack"),
    ] {
        run_player(&folder, &format!("level.pack --headless {options}")).assert_exit(1, &[cause]);
    }
}

#[test]
fn each_scene_plays_alone_and_a_path_names_its_camera() {
    let folder = level_on_base();
    let outer = "model = [{ name = 'site', source = 'inner.scene.toml' }]";
    let inner = "model = [{ name = 'hall', source = 'room.scene.toml', position = [7, 0, 0] }]";
    folder
        .write("outer.scene.toml", outer)
        .write("inner.scene.toml", inner);
    folder.write("room.scene.toml", "camera = [{ name = 'lens' }]");
    cook(
        &folder,
        &["level.scene.toml", "outer.scene.toml"],
        "both.pack",
        &[],
    );
    let level = open(&folder, "both.pack", &[], Some("level.scene.toml"));
    assert_eq!(level.world().instances().count(), 1);
    assert_eq!(level.world().find("site"), None);

    let mut outer = open(&folder, "both.pack", &[], Some("outer.scene.toml"));
    assert_eq!(outer.world().instances().count(), 0);
    outer.camera = CameraChoice::Named("site/lens".into());
    assert_eq!(outer.viewpoint(SIZE).unwrap().position.x, 7.0);
}

#[test]
fn a_changed_base_reloads_with_the_same_options() {
    let folder = level_on_base();
    folder.write("empty.scene.toml", "camera = [{}]");
    cook(&folder, &["empty.scene.toml"], "empty.pack", &[]);
    let mut player = open(
        &folder,
        "empty.pack",
        &["level.pack"],
        Some("level.scene.toml"),
    );
    assert!(!player.poll_reload(SIZE).unwrap());
    cook_blue_cube(&folder, "base.pack", &[]);
    wait_until(|| player.poll_reload(SIZE).unwrap());
    assert_shows(&mut player, BLUE);
}

#[test]
fn a_mod_is_mounted_and_unmounted_while_the_scene_plays() {
    let folder = level_on_base();
    cook_blue_cube(&folder, "mod.pack", &["base.pack"]);
    let mut player = open(&folder, "level.pack", &[], None);
    assert!(player.mount(&folder.path("none.pack")).is_err());
    assert_shows(&mut player, RED);
    player.mount(&folder.path("mod.pack")).unwrap();
    assert_shows(&mut player, BLUE);
    player.unmount(&folder.path("mod.pack")).unwrap();
    assert_shows(&mut player, RED);
    assert!(player.unmount(&folder.path("mod.pack")).is_err());
    assert!(!player.poll_reload(SIZE).unwrap());
}

#[test]
fn the_models_of_a_mounted_pack_can_be_spawned_until_it_is_unmounted() -> anyhow::Result<()> {
    let folder = level_on_base();
    folder.write("blue.png", png(4, 4, |_, _| BLUE));
    folder.write(
        "extra.glb",
        glb(&shapes::square(), &[textured_matte()], &["blue.png"]),
    );
    cook(&folder, &["extra.glb"], "extra.pack", &[]);
    let mut player = open(&folder, "level.pack", &[], None);
    let extra_pack = folder.path("extra.pack");
    assert!(player.load("extra.glb").is_err());

    // A pack that replaces nothing leaves the world as it is, with this node hidden.
    let root = player.world().node_at(0).unwrap();
    player.world_mut().set_hidden(root, true);
    player.mount(&extra_pack)?;
    assert!(player.world().is_hidden(root));

    // `docs/guides/embedding.md` quotes this.
    player.load("extra.glb")?;
    while !player.is_loaded("extra.glb") {
        player.advance(1.0 / 60.0)?;
    }
    let name = player.spawn("extra.glb", DVec3::new(0.0, 0.0, 2.0), DQuat::IDENTITY)?;
    let node = player.world().find(&name);
    assert_eq!(player.world().to_world(node.unwrap()).translation.z, 2.0);
    assert_shows(&mut player, BLUE);

    player.unmount(&extra_pack)?;
    assert_shows(&mut player, RED);
    assert!(player.take_warnings()[0].contains("`extra.glb` are dropped"));
    Ok(())
}
