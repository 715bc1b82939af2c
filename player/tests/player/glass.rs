//! Transparent surfaces behind glass, and what the layers cost.

use std::f32::consts::PI;

use cookhouse_fixtures::glb::matte;
use cookhouse_fixtures::{Folder, shapes};
use cookhouse_player::Player;
use cookhouse_player::formats::scene::Transform;
use glam::{DVec3, Vec3};
use serde_json::{Value, json};

use crate::assets::{
    blended_emitter, double_sided, folder_with_model, place_models, stack_of_panes, tinted_glass,
};
use crate::picture::{assert_color, center_radiance, samples};
use crate::stage::{
    FRONT_CAMERA, MODEL, move_node, next_frame, play, render_scene, screenshot_from,
    square_screenshot,
};

const WHITE_SKY: &str = "environment.intensity = 1";

/// Returns clear glass that is 1 m thick, and lets the fraction `transmittance` through.
fn solid_glass(transmittance: [f32; 3]) -> Value {
    let mut glass = tinted_glass([1.0; 3]);
    glass["extensions"]["KHR_materials_volume"] = json!({
        "thicknessFactor": 1, "attenuationDistance": 1, "attenuationColor": transmittance,
    });
    glass
}

/// Returns the radiance through panes of these materials, listed from near to far.
fn radiance_through(materials: &[Value]) -> Vec3 {
    let folder = Folder::default();
    let panes = stack_of_panes(&folder, materials);
    center_radiance(&render_scene(&folder, &[FRONT_CAMERA, &panes, WHITE_SKY]))
}

#[test]
fn glass_shows_the_glass_and_the_blended_surfaces_behind_it() {
    let near = Vec3::new(0.9, 0.5, 0.7);
    let far = Vec3::new(0.4, 0.8, 0.6);
    let [near_glass, far_glass] = [near, far].map(|tint| tinted_glass(tint.into()));
    let red = blended_emitter([1.0, 0.0, 0.0], 0.5);
    assert_color(
        radiance_through(&[near_glass.clone(), far_glass.clone()]),
        near * far,
        0.005,
    );
    assert_color(
        radiance_through(&[red.clone(), near_glass, red, far_glass]),
        (near * far.lerp(Vec3::X, 0.5)).lerp(Vec3::X, 0.5),
        0.005,
    );
}

#[test]
fn nothing_vanishes_behind_more_glass_than_is_peeled() {
    let mut panes = vec![tinted_glass([0.9; 3]); 7];
    panes.push(blended_emitter([1.0, 0.0, 0.0], 0.5));
    let expected = Vec3::new(1.0, 0.5, 0.5) * 0.9f32.powi(7);
    assert_color(radiance_through(&panes), expected, 0.01);
}

#[test]
fn the_haze_in_front_of_glass_is_applied_once() {
    let folder = Folder::default();
    let clear = tinted_glass([1.0; 3]);
    let panes = stack_of_panes(&folder, &[clear.clone(), clear, matte([0.0; 3])]);
    let camera = "camera = [{ position = [0, 0, 5], fov = 10 }]";
    let haze = "player.haze.distance = 10";
    let shot = render_scene(&folder, &[camera, &panes, WHITE_SKY, haze]);
    // The black wall is 7 m from the eye.
    assert_color(center_radiance(&shot), [1.0 - (-0.7f32).exp(); 3], 0.005);
}

#[test]
fn each_double_sided_solid_absorbs_once() {
    let transmittance = Vec3::new(0.9, 0.5, 0.7);
    let glass = double_sided(solid_glass(transmittance.into()));
    let models = [0, -3].map(|z| (glass.clone(), format!("position = [0, 0, {z}]")));
    let folder = Folder::default();
    let cubes = place_models(&folder, &shapes::cube(), &models);
    let shot = render_scene(&folder, &[FRONT_CAMERA, &cubes, WHITE_SKY]);
    assert_color(center_radiance(&shot), transmittance * transmittance, 0.005);
}

#[test]
fn glass_refracts_a_blended_surface_by_snells_law() {
    // The glass stands at 45 degrees. Behind it, everything right of the axis glows.
    let models = [
        (solid_glass([1.0; 3]), "rotation = [0, 45, 0]".into()),
        (
            blended_emitter([1.0; 3], 0.5),
            "position = [1, 0, -3]".into(),
        ),
    ];
    let folder = Folder::default();
    let models = place_models(&folder, &shapes::square(), &models);
    let incidence = PI / 4.0;
    let edge = (incidence - (incidence.sin() / 1.5).asin()).sin();
    for (point, radiance) in samples(&render_scene(&folder, &[FRONT_CAMERA, &models])) {
        if point.abs().max_element() < 0.6 && (point.x - edge).abs() > 0.04 {
            assert_color(radiance, [0.5 * f32::from(point.x > edge); 3], 0.02);
        }
    }
}

fn peeled_layers(player: &Player) -> usize {
    let passes = player.stats().passes;
    passes.iter().filter(|&&pass| pass == "peel").count()
}

#[test]
fn a_frame_peels_only_as_many_layers_as_overlap() {
    let ball = double_sided(solid_glass([0.5; 3]));
    let models = [
        (ball.clone(), "scale = 0.4".into()),
        (
            ball.clone(),
            "scale = 0.4, position = [1, 0, -1], name = 'mover'".into(),
        ),
        (matte([0.5; 3]), "position = [0, 0, -3]".into()),
        (ball, "scale = 0.4, position = [0, 0, -5]".into()),
    ];
    let folder = Folder::default();
    let balls = place_models(&folder, &shapes::sphere(6), &models);
    let mut player = play(&folder, &[FRONT_CAMERA, &balls]);
    // Two balls lie side by side, and the third is hidden.
    square_screenshot(&mut player);
    assert_eq!(peeled_layers(&player), 0);

    // In play, the count follows within a few frames, and falls again within a second.
    for (x, frames, layers) in [(0.2, 3, 2), (9.0, 40, 0)] {
        move_node(
            &mut player,
            "mover",
            Transform::at(DVec3::new(x, 0.0, -1.5)),
        );
        for _ in 0..frames {
            next_frame(&mut player);
        }
        assert_eq!(peeled_layers(&player), layers);
    }
}

#[test]
fn the_folds_in_a_simplified_ball_are_not_peeled() {
    let folder = folder_with_model(&shapes::sphere(20), &[solid_glass([0.5; 3])], &[]);
    let mut player = play(&folder, &[MODEL]);
    for distance in [2.5, 3.0, 4.0, 5.0] {
        screenshot_from(&mut player, DVec3::new(0.6, 0.0, 0.8) * distance);
        assert_eq!(peeled_layers(&player), 0, "{distance}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn gl_draws_the_same_layers_in_the_air_and_under_water() {
    let mut models = Vec::new();
    for (index, height) in [-1.5, -1.0, 0.5, 0.6, 0.7, 0.8, 0.9, 1.0]
        .into_iter()
        .enumerate()
    {
        let material = if index % 2 == 0 {
            blended_emitter([1.0, 0.0, 0.0], 0.3)
        } else {
            tinted_glass([0.9, 1.0, 0.8])
        };
        let x = 0.1 * index as f32 - 0.3;
        let keys = format!("rotation = [-90, 0, 0], position = [{x}, {height}, 0]");
        models.push((material, keys));
    }
    let folder = Folder::default();
    let panes = place_models(&folder, &shapes::square(), &models);
    let lines = [
        &panes,
        "camera = [{ position = [0, 4, 1], target = [0, 0, 0] }]",
        WHITE_SKY,
        "ocean = {}",
        "emitter = [{ spawn = [{ burst = { count = 1 } }], prewarm = 0.5, position = [0, -0.5, 1] }]",
        "[player]",
        "ocean = { surface = 'gerstner', foam = 0, caustics = 0 }",
        "wind_sea.speed = 0",
        "swell.strength = 0",
        "render.antialiasing = 'none'",
        "ao.method = 'none'",
        "bloom.intensity = 0",
    ];
    crate::stage::cook_scene(&folder, &lines);
    crate::program::assert_gl_matches_vulkan(&folder, 4, 20);
}
