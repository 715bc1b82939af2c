//! Decals that are projected through boxes.

use cookhouse_fixtures::images::png;
use glam::{DVec3, Vec3};

use crate::lighting::white_wall;
use crate::stage::{
    FRONT_CAMERA, MODEL, SIDE, apply_settings, assert_color, center_radiance, play, samples,
    screenshot_along,
};

const LIGHT: [&str; 2] = ["environment.intensity = 1", "cook.texture.array_size = 64"];

#[test]
fn decals_paint_what_lies_in_their_boxes_and_faces_them_the_last_on_top_on_both_paths() {
    let folder = white_wall();
    folder.write(
        "sign.png",
        png(64, 64, |x, _| {
            if x < 32 {
                [255, 0, 0, 255]
            } else {
                [0, 255, 0, 255]
            }
        }),
    );
    folder.write("white.png", png(4, 4, |_, _| [255; 4]));
    // So many that a froxel's bits fill two words. They are off the wall, or face away from it.
    let misses = "{ map = 'sign.png', size = [2, 2, 0.2], position = [0, 0, 0.2] }, { map = 'sign.png', size = [2, 2, 2], direction = [0, 0, 1] },";
    let decals = format!(
        "decal = [{} {{ map = 'sign.png', size = [1.6, 0.8, 0.5], rotation = [0, 0, 90] }},
        {{ map = 'white.png', size = [2, 0.4, 1], position = [0, 0.5, 0], color = [0, 0, 1], opacity = 0.5, glow = 2 }}]",
        misses.repeat(20)
    );
    let mut player = play(&folder, &[FRONT_CAMERA, MODEL, &decals, LIGHT[0], LIGHT[1]]);
    for path in ["render.path=deferred", "render.path=forward"] {
        apply_settings(&mut player, path);
        for (point, got) in
            samples(&player.screenshot([SIDE; 2]).unwrap()).filter(|own| own.0.y.abs() > 0.1)
        {
            let sign = if point.y > 0.0 { Vec3::Y } else { Vec3::X };
            let under = if point.x.abs() < 0.4 && point.y.abs() < 0.8 {
                sign
            } else {
                Vec3::ONE
            };
            if (point.x.abs() - 0.4).abs().min((point.y.abs() - 0.8).abs()) > 0.005 {
                assert_color(
                    got,
                    under.lerp(
                        Vec3::Z * 3.0,
                        if (point.y - 0.5).abs() < 0.2 {
                            0.5
                        } else {
                            0.0
                        },
                    ),
                    0.03,
                );
            }
        }
    }
}

#[test]
fn a_decal_makes_a_mirror_of_the_terrain() {
    let folder = white_wall();
    folder
        .write("white.png", png(4, 4, |_, _| [255; 4]))
        .write("flat.r32", [0; 4 * 33 * 33]);
    let decal = "decal = [{ map = 'white.png', size = [2, 2, 1], direction = [0, -1, 0], color = [1, 0.5, 0], metallic = 1, roughness = 0 }]";
    let mut player = play(
        &folder,
        &[
            "terrain = { heightmap = 'flat.r32', cell_size = 1 }",
            decal,
            LIGHT[0],
            LIGHT[1],
        ],
    );
    for path in ["render.path=deferred", "render.path=forward"] {
        apply_settings(&mut player, path);
        assert_color(
            center_radiance(&screenshot_along(
                &mut player,
                DVec3::Y * 3.0,
                Vec3::NEG_Y,
                20.0,
            )),
            [1.0, 0.5, 0.0],
            0.01,
        );
    }
}
