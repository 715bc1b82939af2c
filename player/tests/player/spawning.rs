//! What is spawned looks exactly like what a scene places, and what is freed leaves no trace.

use cookhouse_fixtures::glb::{glb, matte};
use cookhouse_fixtures::images::png;
use cookhouse_fixtures::{Folder, shapes};
use cookhouse_math::random::SplitMix64;
use cookhouse_player::Player;
use cookhouse_settings::DebugView;
use glam::{DQuat, DVec3};

use crate::assets::{rock, textured_matte};
use crate::character::character_assets;
use crate::picture::count_differing;
use crate::stage::{MODEL, SIZE, next_frame, play, square_screenshot};
use crate::waiting::wait_until;

const VIEW: &str = "camera = [{ position = [0, 0, 9], height = 8 }]
    environment.intensity = 1
    player.exposure.ev100 = 0
    cook.texture.array_size = 16";

/// A textured cube with a graph that samples an image, a decal, a lamp and an interior.
fn furnished(color: &str) -> String {
    format!(
        "model = [{{ source = '{color}.glb', scale = 0.8, materials = [{{ graph = 'a' }}] }}]
        decal = [{{ map = '{color}-sign.png', size = [0.6, 0.6, 2] }}]
        light = [{{ kind = 'point', intensity = 2, range = 1.5, position = [0, 0.5, 1.5] }}]
        interior = [{{ min = [-1, -1, -1], max = [0, 1, 1], ambient = [0.2, 0.2, 0.2] }}]
        [[graph]]
        name = 'a'
        surface = {{ emissive = 'glow.xyz' }}
        nodes.glow.texture = {{ map = '{color}-glow.png' }}"
    )
}

/// A folder with `red.scene.toml` and `blue.scene.toml`, which share nothing but a mesh's shape.
fn furniture() -> Folder {
    let folder = Folder::default();
    for (name, [red, blue], mesh) in [
        ("red", [255, 0], shapes::cube()),
        ("blue", [0, 255], shapes::sphere(4)),
    ] {
        let image =
            |green: u8, scale: u8| png(16, 16, |_, _| [red / scale, green, blue / scale, 255]);
        let texture = format!("{name}.png");
        folder
            .write(&texture, image(0, 1))
            .write(&format!("{name}-sign.png"), image(255, 1))
            .write(&format!("{name}-glow.png"), image(0, 4))
            .write(
                &format!("{name}.glb"),
                glb(&mesh, &[textured_matte()], &[&texture]),
            )
            .write(&format!("{name}.scene.toml"), furnished(name));
    }
    folder
}

fn spawn_at(player: &mut Player, prefab: &str, x: f64, y: f64) -> String {
    player
        .spawn(prefab, DVec3::new(x, y, 0.0), DQuat::IDENTITY)
        .unwrap()
}

#[track_caller]
fn assert_same_picture(player: &mut Player, expected: &mut Player) {
    let expected = square_screenshot(expected).picture;
    let picture = square_screenshot(player).picture;
    assert_eq!(count_differing(&picture, &expected, 1), 0);
}

#[test]
fn spawned_scenes_look_like_placed_ones_as_their_assets_come_and_go() {
    let folder = furniture();
    let red = "{ source = 'red.scene.toml', position = [-2, 0, 0] }";
    let blue = "{ source = 'blue.scene.toml', position = [2, 0, 0] }";
    let placed =
        |models: &[&str]| play(&folder, &[&format!("model = [{}]", models.join(",")), VIEW]);
    let mut player = placed(&[
        "{ name = 'red', source = 'red.scene.toml', prefab = true }",
        "{ name = 'blue', source = 'blue.scene.toml', prefab = true }",
    ]);
    let empty = square_screenshot(&mut player).picture;

    let first = spawn_at(&mut player, "red", -2.0, 0.0);
    next_frame(&mut player);
    let second = spawn_at(&mut player, "blue", 2.0, 0.0);
    assert_same_picture(&mut player, &mut placed(&[red, blue]));
    assert!(count_differing(&square_screenshot(&mut player).picture, &empty, 1) > 200);

    // The blue scene's mesh, material, images and graph move to the front of their lists.
    assert!(player.despawn(&first).unwrap());
    player.unload("red").unwrap();
    assert_eq!(player.world().assets().textures.len(), 3);
    assert_same_picture(&mut player, &mut placed(&[blue]));

    assert!(player.despawn(&second).unwrap());
    assert!(!player.despawn(&second).unwrap());
    player.unload("blue").unwrap();
    assert!(square_screenshot(&mut player).picture == empty);
    let stats = player.stats();
    assert_eq!([stats.geometry_bytes, stats.texture_bytes], [0, 0]);
}

#[test]
fn each_frame_of_random_spawning_shows_exactly_the_living_instances() {
    let folder = Folder::default();
    let mut prefabs = Vec::new();
    for (name, color) in [("r", [1.0, 0.0, 0.0]), ("g", [0.0, 1.0, 0.0])] {
        let source = format!("{name}.glb");
        folder.write(&source, glb(&shapes::cube(), &[matte(color)], &[]));
        prefabs.push(format!(
            "{{ name = '{name}', source = '{source}', scale = 0.2, prefab = true }}"
        ));
    }
    let mut player = play(
        &folder,
        &[&format!("model = [{}]", prefabs.join(",")), VIEW],
    );
    player.settings.debug.view = DebugView::Albedo;
    // The picture is 8 m and 128 pixels high, so each square of this grid is 8 pixels wide.
    let mut grid: Vec<Option<(String, usize)>> = vec![None; 16 * 16];
    let mut random = SplitMix64::new(7);
    for change_count in [1, 250, 3, 120, 1, 400, 40, 2] {
        for _ in 0..change_count {
            let square = (random.next_f64() * 256.0) as usize;
            let channel = (random.next_f64() * 2.0) as usize;
            if let Some((name, _)) = grid[square].take() {
                assert!(player.despawn(&name).unwrap());
            } else {
                let x = (square % 16) as f64 / 2.0 - 3.75;
                let y = 3.75 - (square / 16) as f64 / 2.0;
                grid[square] = Some((spawn_at(&mut player, ["r", "g"][channel], x, y), channel));
            }
        }
        let frame = next_frame(&mut player);
        for (square, instance) in grid.iter().enumerate() {
            let [red, green, ..] = frame[(square / 16 * 8 + 4) * 192 + 32 + square % 16 * 8 + 4];
            let shown = [red > 200 && green < 50, green > 200 && red < 50]
                .iter()
                .position(|&wins| wins);
            assert_eq!(
                shown,
                instance.as_ref().map(|&(_, channel)| channel),
                "{square}"
            );
        }
    }
}

#[test]
fn a_spawned_character_is_posed_as_a_placed_one_is() {
    let folder = character_assets();
    let animator =
        "animator = [{ name = 'own', feet = 'none', states = [{ name = 'only', clip = 'walk' }] }]";
    let view = "camera = [{ position = [0, 1, 9], height = 2.5 }]\nplayer.debug.view = 'normals'";
    let figure = |keys: &str| format!("{{ source = 'figure.glb', animator = 'own', {keys} }}");
    let mut placed = play(
        &folder,
        &[
            &format!("model = [{}]", figure("name = 'a'")),
            animator,
            view,
        ],
    );
    let models = format!(
        "model = [{}, {{ name = 'block', source = 'block.glb', prefab = true }}]",
        figure("name = 'a', prefab = true")
    );
    let mut player = play(&folder, &[&models, animator, view]);
    let block = spawn_at(&mut player, "block", 9.0, 0.0);
    spawn_at(&mut player, "a", 0.0, 0.0);
    for player in [&mut player, &mut placed] {
        player.advance(0.3).unwrap();
    }
    assert_same_picture(&mut player, &mut placed);
    assert_eq!(player.stats().meshes_skinned, placed.stats().meshes_skinned);
    // Without the block's mesh, the posed mesh has another row in the table of meshes.
    player.despawn(&block).unwrap();
    player.unload("block").unwrap();
    assert_same_picture(&mut player, &mut placed);
}

#[test]
fn a_prefab_loads_in_the_background_and_nothing_resident_is_read_again() {
    let folder = rock();
    folder.write("cube.glb", glb(&shapes::cube(), &[matte([1.0; 3])], &[]));
    let prefab = MODEL.replace(
        ']',
        ", { name = 'cube', source = 'cube.glb', prefab = true }]",
    );
    let mut player = play(&folder, &[&prefab, "camera = [{ position = [0, 0, 3] }]"]);
    player.settings.debug.view = DebugView::Normals;
    player.screenshot(SIZE).unwrap();
    let before = next_frame(&mut player);
    let read_before = player.pack().bytes_read();

    player.load("cube").unwrap();
    wait_until(|| {
        player.advance(0.0).unwrap();
        player.is_loaded("cube")
    });
    assert!(next_frame(&mut player) == before);
    player.unload("cube").unwrap();
    assert!(!player.is_loaded("cube"));
    assert!(next_frame(&mut player) == before);
    assert!(player.pack().bytes_read() - read_before < read_before / 10);
}

#[cfg(feature = "game")]
#[test]
fn the_physics_starts_when_a_prefab_needs_it() {
    let folder = character_assets();
    let models =
        "model = [{ name = 'box', source = 'block.glb', body = 'dynamic', prefab = true }]";
    let mut player = play(&folder, &[models]);
    assert!(player.physics().is_none());
    let name = spawn_at(&mut player, "box", 0.0, 0.0);
    for _ in 0..60 {
        player.advance(1.0 / 60.0).unwrap();
    }
    let height = player
        .world()
        .to_world(player.world().find(&name).unwrap())
        .translation
        .y;
    assert!((height + 9.81 / 2.0).abs() < 0.1, "{height}");
    player.despawn(&name).unwrap();
    assert_eq!(player.physics().unwrap().body_count(), 0);
}
