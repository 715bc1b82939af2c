//! Glass, blended surfaces and particles in the sea, seen from above it and from within it.

use cookhouse_fixtures::{Folder, shapes};
use cookhouse_player::Player;
use glam::{DVec3, Vec3, Vec3Swizzles};
use serde_json::Value;

use crate::assets::{blended_emitter, double_sided, place_models, tinted_glass, unit_emitter};
use crate::picture::assert_color;
use crate::sea_scene::{ABSORPTION, WATER_IOR, calm_sea, fresnel};
use crate::stage::{apply_settings, radiance_along, ran_pass, rays_along};

const ABOVE: DVec3 = DVec3::new(0.0, 2.0, 0.0);
const SLANTED: Vec3 = Vec3::new(0.0, -1.0, -0.8);
const WHITE_SKY: &str = "environment.intensity = 1";

/// Plays a calm sea with wide, level sheets of these materials at these heights.
fn sea_with_sheets(sheets: &[(Value, f32)], extra_line: &str) -> Player {
    let mut models = Vec::new();
    for (material, height) in sheets {
        let keys = format!("rotation = [-90, 0, 0], scale = 500, position = [0, {height}, 0]");
        models.push((material.clone(), keys));
    }
    let folder = Folder::default();
    let models = place_models(&folder, &shapes::square(), &models);
    calm_sea(&folder, &[&models, extra_line])
}

fn transmittance(metres: f32) -> Vec3 {
    (-ABSORPTION * metres).exp()
}

#[test]
fn each_submerged_layer_is_dimmed_by_the_water_in_front_of_it() {
    let tint = Vec3::new(0.9, 0.5, 0.7);
    let sheets = [
        (blended_emitter([1.0, 1.0, 0.0], 0.4), -1.5),
        (tinted_glass(tint.into()), -2.0),
        (blended_emitter([1.0, 0.0, 1.0], 0.5), -3.0),
        (unit_emitter(), -5.0),
    ];
    // A ray travels `slant` metres for each metre that it descends from the depth `start`.
    let expected = |start: f32, slant: f32| {
        let from_depth = |depth: f32| transmittance((depth - start) * slant);
        let behind_glass = from_depth(5.0).lerp(Vec3::new(1.0, 0.0, 1.0) * from_depth(3.0), 0.5);
        (behind_glass * tint).lerp(Vec3::new(1.0, 1.0, 0.0) * from_depth(1.5), 0.4)
    };
    let mut player = sea_with_sheets(&sheets, "");
    for settings in ["render.antialiasing=msaa", "render.antialiasing=none"] {
        apply_settings(&mut player, settings);
        for ray in rays_along(&mut player, ABOVE, SLANTED, 50.0) {
            let refracted_sine = ray.direction.xz().length() / WATER_IOR;
            let slant = (1.0 - refracted_sine * refracted_sine).sqrt().recip();
            let entering = 1.0 - fresnel(-ray.direction.y);
            assert_color(ray.radiance, expected(0.0, slant) * entering, 0.015);
        }
    }
    for ray in rays_along(&mut player, DVec3::NEG_Y, SLANTED, 50.0) {
        assert_color(ray.radiance, expected(1.0, -ray.direction.y.recip()), 0.015);
    }
}

#[test]
fn clear_glass_under_water_changes_nothing_with_or_without_a_sea_bed() {
    let clear = tinted_glass([1.0; 3]);
    for bed in [vec![], vec![(unit_emitter(), -6.0)]] {
        let glass = [(clear.clone(), -2.0), (clear.clone(), -3.0)];
        // A sheet high above the eye stands in for the glass, so that no scene is empty.
        let [with_glass, without] = [&glass[..], &[(clear.clone(), 50.0)]].map(|sheets| {
            let mut player = sea_with_sheets(&[sheets, &bed].concat(), WHITE_SKY);
            apply_settings(&mut player, "ocean.color=0.2,0.3,0.4 haze.distance=20");
            // One sheet is peeled, and the other is in the tail.
            player.settings.render.peeled_layers = 1;
            let rays = rays_along(&mut player, ABOVE, SLANTED, 50.0);
            assert_eq!(ran_pass(&player, "water between"), sheets.len() == 2);
            rays
        });
        for (with_glass, without) in with_glass.iter().zip(&without) {
            assert_color(with_glass.radiance, without.radiance, 0.015);
        }
    }
}

#[test]
fn a_blended_surface_in_the_air_shows_from_under_water() {
    let sheet = double_sided(blended_emitter([1.0; 3], 0.5));
    let mut player = sea_with_sheets(&[(sheet, 3.0)], "");
    for settings in ["render.antialiasing=msaa", "render.antialiasing=none"] {
        apply_settings(&mut player, settings);
        assert_color(
            radiance_along(&mut player, DVec3::NEG_Y * 2.0, Vec3::Y, 10.0),
            transmittance(2.0) * 0.5 * (1.0 - fresnel(1.0)),
            0.015,
        );
    }
}

#[test]
fn the_sky_stays_in_a_picture_that_has_submerged_glass() {
    let mut player = sea_with_sheets(&[(tinted_glass([0.5; 3]), -2.0)], WHITE_SKY);
    let rays = rays_along(&mut player, ABOVE, Vec3::NEG_Z, 50.0);
    assert!(ran_pass(&player, "water between"));
    let sky: Vec<_> = rays.iter().filter(|ray| ray.direction.y > 0.1).collect();
    assert!(!sky.is_empty());
    for ray in sky {
        assert_color(ray.radiance, [1.0; 3], 0.015);
    }
}

#[test]
fn a_blended_surface_outside_a_submerged_room_is_dimmed_from_the_window_on() {
    let room = "interior = [{ min = [-9, -4, -9], max = [9, -0.5, 9] }]";
    let mut player = sea_with_sheets(&[(blended_emitter([1.0; 3], 0.5), -7.0)], room);
    assert_color(
        radiance_along(&mut player, DVec3::NEG_Y * 2.0, Vec3::NEG_Y, 10.0),
        transmittance(3.0) * 0.5,
        0.015,
    );
}

/// Returns a scene line for one particle, 3 m under water.
fn submerged_particle(keys: &str) -> String {
    let one = "spawn = [{ burst = { count = 1 } }], prewarm = 0.5, initialise = [{ size = 1 }]";
    format!("emitter = [{{ {one}, position = [0, -3, 0], {keys} }}]")
}

#[test]
fn a_submerged_particle_is_dimmed_by_the_water_and_hidden_by_solids() {
    let spark = submerged_particle("glow = 1");
    let mut player = calm_sea(&Folder::default(), &[&spark]);
    assert_color(
        radiance_along(&mut player, ABOVE, Vec3::NEG_Y, 10.0),
        transmittance(3.0) * (1.0 - fresnel(1.0)),
        0.015,
    );
    assert_color(
        radiance_along(&mut player, DVec3::NEG_Y, Vec3::NEG_Y, 10.0),
        transmittance(2.0),
        0.015,
    );

    let black = blended_emitter([0.0; 3], 1.0);
    let mut player = sea_with_sheets(&[(black, -1.0)], &spark);
    let radiance = radiance_along(&mut player, ABOVE, Vec3::NEG_Y, 10.0);
    assert_eq!(radiance, Vec3::ZERO);
}

#[test]
fn a_submerged_particle_is_lit_by_what_reaches_its_depth() {
    let silt = submerged_particle("tint = [1, 1, 1]");
    let mut player = calm_sea(&Folder::default(), &[&silt, WHITE_SKY]);
    apply_settings(&mut player, "ocean.color=0,0,0");
    // The sky's light travels 1.2 m for each metre that it descends.
    let lit = transmittance(1.2 * 3.0);
    assert_color(
        radiance_along(&mut player, ABOVE, Vec3::NEG_Y, 10.0),
        (lit * transmittance(3.0)).lerp(Vec3::ONE, fresnel(1.0)),
        0.015,
    );
}
