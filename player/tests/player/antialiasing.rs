//! Antialiasing against a supersampled frame.

use cookhouse_fixtures::glb::matte;
use cookhouse_fixtures::shapes;
use cookhouse_player::Player;
use cookhouse_player::formats::scene::Transform;
use cookhouse_settings::Settings;
use glam::DVec3;

use crate::assets::{black_and_white_png, folder_with_model, square_model, textured_matte};
use crate::picture::{Pixel, count_differing};
use crate::stage::{FRONT_CAMERA, MODEL, SIZE, move_node, next_frame, play};

/// Plays a tilted grey square on the node `mover`, in front of a darker bar and a bright sky.
fn slanted_edges() -> Player {
    let models = "model = [{ source = 'model.glb', scale = [1.4, 0.1, 1], rotation = [0, 0, -8], position = [0, 0, -1], tint = [0.5, 0.5, 0.5] },
        { source = 'model.glb', scale = 0.5, rotation = [0, 0, 12], parent = 'mover' }]";
    let lines = [
        FRONT_CAMERA,
        models,
        "node = [{ name = 'mover' }]",
        "environment.intensity = 1",
        "player.tone.curve = 'linear'",
    ];
    play(&square_model(matte([0.3; 3])), &lines)
}

fn set_antialiasing(player: &mut Player, method: &str, render_scale: &str) {
    player.settings.set("render.antialiasing", method).unwrap();
    player.settings.set("render.scale", render_scale).unwrap();
}

/// Returns the Euclidean distance between the green channels of two pictures.
fn l2_error(a: &[Pixel], b: &[Pixel]) -> f32 {
    let squared: f32 = a
        .iter()
        .zip(b)
        .map(|(a, b)| f32::from(a[1].abs_diff(b[1])).powi(2))
        .sum();
    squared.sqrt()
}

#[test]
fn each_antialiasing_method_approaches_the_supersampled_frame() {
    let mut player = slanted_edges();
    let aliased = player.screenshot(SIZE).unwrap().picture;
    set_antialiasing(&mut player, "none", "4");
    let supersampled = player.screenshot(SIZE).unwrap();
    let edge_pixels = supersampled
        .radiance
        .iter()
        .filter(|texel| (0.1..0.9).contains(&texel[3]))
        .count();
    assert!(edge_pixels > 300);

    let aliased_error = l2_error(&aliased, &supersampled.picture);
    for (method, scale, frames, max_ratio) in [
        ("fxaa", "1", 1, 0.65),
        ("msaa", "1", 1, 0.4),
        ("taa", "1", 32, 0.4),
        ("taa", "0.5", 64, 0.55),
    ] {
        set_antialiasing(&mut player, method, scale);
        let mut running = Vec::new();
        for _ in 0..frames {
            running = next_frame(&mut player);
        }
        let converged = player.screenshot(SIZE).unwrap().picture;
        for picture in [running, converged] {
            let ratio = l2_error(&picture, &supersampled.picture) / aliased_error;
            assert!(ratio < max_ratio, "{method} at {scale}: {ratio}");
        }
    }
}

#[test]
fn taa_leaves_no_ghosting_and_antialiases_moving_edges() {
    let mut player = slanted_edges();
    set_antialiasing(&mut player, "taa", "1");
    // This screenshot lets the history converge before the square moves.
    player.screenshot(SIZE).unwrap();
    let mut moving = Vec::new();
    for frame in 1..=12 {
        let position = DVec3::new(0.047, 0.011, 0.0) * f64::from(frame);
        move_node(&mut player, "mover", Transform::at(position));
        moving = next_frame(&mut player);
    }
    let converged = player.screenshot(SIZE).unwrap().picture;
    set_antialiasing(&mut player, "none", "1");
    let aliased = player.screenshot(SIZE).unwrap().picture;

    // The square uncovers three pixels of the bar's two edges in each frame, and those need a few
    // frames to gather samples.
    let differing = count_differing(&moving, &converged, 40);
    assert!(differing < 25, "{differing} pixels differ");
    let ratio = l2_error(&moving, &converged) / l2_error(&aliased, &converged);
    assert!(ratio < 0.6, "{ratio}");
}

#[test]
fn upscaling_selects_mips_for_the_output_resolution() {
    // The stripes are two pixels wide, so a mip chosen for the render size would average them away.
    let stripes = black_and_white_png(64, 64, |x, _| x & 2 == 0);
    let folder = folder_with_model(&shapes::square(), &[textured_matte()], &[stripes]);
    let lines = [
        FRONT_CAMERA,
        MODEL,
        "environment.intensity = 1",
        "player.render = { antialiasing = 'taa', scale = 0.25 }",
    ];
    let shot = play(&folder, &lines).screenshot([64; 2]).unwrap();
    let on_white = shot.radiance[64 * 32 + 32][0];
    let on_black = shot.radiance[64 * 32 + 34][0];
    assert!(on_white - on_black > 0.4);
}
