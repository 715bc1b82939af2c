//! The motion and the outlines of transparent surfaces.

use cookhouse_fixtures::glb::matte;
use cookhouse_fixtures::images::environment;
use cookhouse_fixtures::{Folder, shapes};
use cookhouse_player::formats::scene::Transform;
use glam::{DVec3, Vec2, Vec3};
use serde_json::json;

use crate::assets::{
    alpha_blended, black_and_white_png, blended_emitter, folder_with_model, place_models,
    square_model, textured_matte, tinted_glass,
};
use crate::picture::{count_differing, samples};
use crate::stage::{
    FRONT_CAMERA, MODEL, SIDE, SIZE, look_at, move_node, next_frame, play, render_scene,
};

const TAA: &str = "player.render.antialiasing = 'taa'";

#[test]
fn a_pixel_moves_with_the_surface_that_gives_most_of_its_detail() {
    let mut frosted = tinted_glass([1.0; 3]);
    frosted["pbrMetallicRoughness"]["roughnessFactor"] = json!(0.5);
    // The front camera sees 2 m of height, and the pane moves 0.1 m to the right.
    let pane_motion = Vec2::NEG_X * 0.1 * SIZE[1] as f32 / 2.0;
    for (material, expected) in [
        (blended_emitter([1.0; 3], 0.8), pane_motion),
        (blended_emitter([1.0; 3], 0.2), Vec2::ZERO),
        (frosted, pane_motion),
        (tinted_glass([1.0; 3]), Vec2::ZERO),
    ] {
        let models = [
            (material, "name = 'pane'".into()),
            (matte([0.5; 3]), "position = [0, 0, -1]".into()),
        ];
        let folder = Folder::default();
        let models = place_models(&folder, &shapes::square(), &models);
        let mut player = play(&folder, &[FRONT_CAMERA, &models, TAA]);
        next_frame(&mut player);
        move_node(&mut player, "pane", Transform::at(DVec3::X * 0.1));
        next_frame(&mut player);
        let center = (SIZE[1] / 2 * SIZE[0] + SIZE[0] / 2) as usize;
        let motion = player.read_surfaces().unwrap()[center].unwrap().motion;
        assert!(
            motion.abs_diff_eq(expected, 0.02),
            "{motion} for {expected}"
        );
    }
}

#[test]
fn taa_keeps_a_moving_blended_surface_as_sharp_as_an_opaque_one() {
    // The first is drawn with the opaque scene. The second is 2% darker, as the sky is black.
    let [opaque, blended] = [1.0, 0.98].map(|opacity| {
        let mut material = alpha_blended(textured_matte(), opacity);
        material["extensions"] = json!({ "KHR_materials_unlit": {} });
        let stripes = black_and_white_png(128, 128, |x, _| x & 2 == 0);
        let folder = folder_with_model(&shapes::square(), &[material], &[stripes]);
        let pane = "model = [{ source = 'model.glb', name = 'pane' }]";
        let mut player = play(&folder, &[FRONT_CAMERA, pane, TAA]);
        player.screenshot(SIZE).unwrap();
        let mut picture = Vec::new();
        for frame in 1..=8 {
            let position = DVec3::X * 0.02 * f64::from(frame);
            move_node(&mut player, "pane", Transform::at(position));
            picture = next_frame(&mut player);
        }
        picture
    });
    // Only the opaque square's motion is spread a pixel beyond its left and right edges.
    let edge_pixels = 2 * 2 * SIZE[1] as usize;
    let differing = count_differing(&opaque, &blended, 8);
    assert!(differing < edge_pixels, "{differing} pixels differ");
}

#[test]
fn taa_follows_the_sky_through_a_window_as_the_camera_turns() {
    let [through_window, open] = [1, 50].map(|z| {
        let folder = square_model(tinted_glass([1.0; 3]));
        let stripes = |direction: Vec3| Vec3::splat(0.5 + 0.5 * (40.0 * direction.x).sin());
        folder.write("sky.hdr", environment(256, stripes));
        let window =
            format!("model = [{{ source = 'model.glb', scale = 9, position = [0, 0, {z}] }}]");
        let mut player = play(&folder, &[&window, "environment.map = 'sky.hdr'", TAA]);
        let mut picture = Vec::new();
        for frame in 0..8 {
            let target = DVec3::X * 0.03 * f64::from(frame);
            look_at(&mut player, DVec3::Z * 2.0, target);
            picture = next_frame(&mut player);
        }
        picture
    });
    assert_eq!(count_differing(&through_window, &open, 3), 0);
}

#[test]
fn clear_glass_is_outlined() {
    let model = MODEL.replace(" }", ", scale = 0.5, outline = true }");
    let shot = render_scene(
        &square_model(tinted_glass([1.0; 3])),
        &[FRONT_CAMERA, &model],
    );
    for ((point, _), pixel) in samples(&shot).zip(&shot.picture) {
        if (point.abs().max_element() - 0.5).abs() * SIDE as f32 <= 1.0 {
            assert!(pixel[0] > 200, "{pixel:?} at {point}");
        }
    }
}
