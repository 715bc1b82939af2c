//! Decals that are projected through boxes.

use cookhouse_fixtures::images::png;
use glam::{DVec3, Vec3};

use crate::assets::white_wall;
use crate::picture::{assert_color, samples};
use crate::stage::{FRONT_CAMERA, MODEL, apply_settings, play, radiance_along, square_screenshot};

/// Under this uniform sky, a matte surface's radiance equals its albedo.
const FURNACE: &str = "environment.intensity = 1";
const SMALL_IMAGES: &str = "cook.texture.array_size = 64";

#[test]
fn decals_cover_facing_surfaces_in_their_boxes_with_the_last_on_top() {
    let folder = white_wall();
    let red_and_green = png(64, 64, |x, _| {
        if x < 32 {
            [255, 0, 0, 255]
        } else {
            [0, 255, 0, 255]
        }
    });
    folder.write("sign.png", red_and_green);
    folder.write("white.png", png(4, 4, |_, _| [255; 4]));
    // These decals miss the wall or face away from it. There are enough of them to fill two words
    // of a froxel's bit mask.
    let misses = "{ map = 'sign.png', size = [2, 2, 0.2], position = [0, 0, 0.2] }, { map = 'sign.png', size = [2, 2, 2], direction = [0, 0, 1] },";
    let decals = format!("decal = [{} {{ map = 'sign.png', size = [1.6, 0.8, 0.5], rotation = [0, 0, 90] }},
        {{ map = 'white.png', size = [2, 0.4, 1], position = [0, 0.5, 0], color = [0, 0, 1], opacity = 0.5, glow = 2 }}]", misses.repeat(20));
    let mut player = play(
        &folder,
        &[FRONT_CAMERA, MODEL, &decals, FURNACE, SMALL_IMAGES],
    );
    for path in ["render.path=deferred", "render.path=forward"] {
        apply_settings(&mut player, path);
        for (point, radiance) in samples(&square_screenshot(&mut player)) {
            let edge_distance = (point.x.abs() - 0.4).abs().min((point.y.abs() - 0.8).abs());
            if point.y.abs() <= 0.1 || edge_distance <= 0.005 {
                continue;
            }
            // The sign is turned upright, so its top is green and its bottom is red.
            let is_on_sign = point.x.abs() < 0.4 && point.y.abs() < 0.8;
            let sign_color = if point.y > 0.0 { Vec3::Y } else { Vec3::X };
            let below_stripe = if is_on_sign { sign_color } else { Vec3::ONE };
            // The blue stripe reflects 1 nit and emits 2.
            let stripe_opacity = if (point.y - 0.5).abs() < 0.2 {
                0.5
            } else {
                0.0
            };
            let expected = below_stripe.lerp(Vec3::Z * 3.0, stripe_opacity);
            assert_color(radiance, expected, 0.03);
        }
    }
}

#[test]
fn a_decal_overrides_the_terrains_metallic_and_roughness() {
    let folder = white_wall();
    folder.write("white.png", png(4, 4, |_, _| [255; 4]));
    folder.write("flat.r32", [0; 4 * 33 * 33]);
    let terrain = "terrain = { heightmap = 'flat.r32', cell_size = 1 }";
    let decal = "decal = [{ map = 'white.png', size = [2, 2, 1], direction = [0, -1, 0], color = [1, 0.5, 0], metallic = 1, roughness = 0 }]";
    let mut player = play(&folder, &[terrain, decal, FURNACE, SMALL_IMAGES]);
    for path in ["render.path=deferred", "render.path=forward"] {
        apply_settings(&mut player, path);
        // A metal seen head-on reflects the sky in its base colour.
        let radiance = radiance_along(&mut player, DVec3::Y * 3.0, Vec3::NEG_Y, 20.0);
        assert_color(radiance, [1.0, 0.5, 0.0], 0.01);
    }
}
