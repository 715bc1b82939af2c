//! Antialiasing against a supersampled frame.

use cookhouse_fixtures::glb::matte;
use cookhouse_fixtures::shapes;
use cookhouse_player::Player;
use cookhouse_player::formats::scene::Transform;
use cookhouse_player::formats::settings::Settings;
use glam::DVec3;

use crate::stage::{FRONT_CAMERA, SIZE, count_differing, folder_with_model, next_frame, play};

/// A grey square at a slant, before a brighter sky and a bar.
fn stage() -> Player {
    let models = "model = [{ source = 'model.glb', scale = [1.4, 0.1, 1], rotation = [0, 0, -8], position = [0, 0, -1], tint = [0.5, 0.5, 0.5] },
        { source = 'model.glb', scale = 0.5, rotation = [0, 0, 12], parent = 'mover' }]";
    let lines = [
        FRONT_CAMERA,
        models,
        "node = [{ name = 'mover' }]",
        "environment.intensity = 1",
        "player.tone.curve = 'linear'",
    ];
    play(
        &folder_with_model(&shapes::square(), &[matte([0.3; 3])], &[]),
        &lines,
    )
}

fn choose(player: &mut Player, method: &str, scale: &str) {
    player
        .settings
        .set("render.antialiasing", method)
        .and(player.settings.set("render.scale", scale))
        .unwrap();
}

fn error(a: &[[u8; 4]], b: &[[u8; 4]]) -> f32 {
    a.iter()
        .zip(b)
        .map(|(a, b)| f32::from(a[1].abs_diff(b[1])).powi(2))
        .sum::<f32>()
        .sqrt()
}

#[test]
fn each_method_comes_closer_to_the_supersampled_frame_as_settings_change_while_running() {
    let mut player = stage();
    let jagged = player.screenshot(SIZE).unwrap().picture;
    choose(&mut player, "none", "4");
    let truth = player.screenshot(SIZE).unwrap();
    assert!(
        truth
            .radiance
            .iter()
            .filter(|texel| (0.1..0.9).contains(&texel[3]))
            .count()
            > 300
    );
    for (method, scale, frames, most) in [
        ("fxaa", "1", 1, 0.65),
        ("msaa", "1", 1, 0.4),
        ("taa", "1", 32, 0.4),
        ("taa", "0.5", 64, 0.55),
    ] {
        choose(&mut player, method, scale);
        let running = (0..frames)
            .map(|_| next_frame(&mut player))
            .collect::<Vec<_>>()
            .pop()
            .unwrap();
        let shares = [running, player.screenshot(SIZE).unwrap().picture]
            .map(|own| error(&own, &truth.picture) / error(&jagged, &truth.picture));
        assert!(
            shares.iter().all(|&share| share < most),
            "{method} at {scale}: {shares:?}"
        );
    }
}

#[test]
fn a_moving_square_leaves_no_ghost_and_keeps_its_edges() {
    let mut player = stage();
    choose(&mut player, "taa", "1");
    player.screenshot(SIZE).unwrap();
    let mover = player.world().find("mover").unwrap();
    let mut running = Vec::new();
    for frame in 1..=12 {
        player.world_mut().set_transform(
            mover,
            Transform::at(DVec3::new(0.047, 0.011, 0.0) * f64::from(frame)),
        );
        running = next_frame(&mut player);
    }
    let still = player.screenshot(SIZE).unwrap().picture;
    choose(&mut player, "none", "1");
    let share = error(&running, &still) / error(&player.screenshot(SIZE).unwrap().picture, &still);
    // The bar's two edges come out by three pixels a frame, and take a few frames to gather samples.
    assert!(
        count_differing(&running, &still, 40) < 25 && share < 0.6,
        "{} differ; {share}",
        count_differing(&running, &still, 40)
    );
}

#[test]
fn upscaling_samples_textures_for_the_pictures_pixels() {
    // Stripes of two pixels, which the mip for half as many would average away.
    let mut striped = matte([1.0; 3]);
    striped["pbrMetallicRoughness"]["baseColorTexture"] = serde_json::json!({ "index": 0 });
    let stripes =
        cookhouse_fixtures::images::png(
            64,
            64,
            |x, _| if x & 2 == 0 { [255; 4] } else { [0, 0, 0, 255] },
        );
    let lines = [
        FRONT_CAMERA,
        crate::stage::MODEL,
        "environment.intensity = 1",
        "player.render = { antialiasing = 'taa', scale = 0.25 }",
    ];
    let shot = play(
        &folder_with_model(&shapes::square(), &[striped], &[stripes]),
        &lines,
    )
    .screenshot([64; 2])
    .unwrap();
    assert!(shot.radiance[64 * 32 + 32][0] - shot.radiance[64 * 32 + 34][0] > 0.4);
}
