//! The area lights that the cook fits to emissive surfaces.

use std::f32::consts::{PI, TAU};

use cookhouse_fixtures::glb::{glb, matte};
use cookhouse_fixtures::measure::assert_near;
use cookhouse_fixtures::shapes;
use cookhouse_player::Player;
use cookhouse_player::formats::scene::LightKind;
use glam::{Affine3A, Vec2, Vec3};
use serde_json::json;

use crate::assets::{black_and_white_png, emissive, folder_with_model, white_wall};
use crate::picture::{assert_color, samples};
use crate::stage::{FRONT_CAMERA, MODEL, play, render_scene};

#[test]
fn a_light_fitted_to_an_emissive_panel_matches_an_authored_light() {
    let place = "position = [1.6, 0, 1], rotation = [10, 70, 25]";
    let folder = white_wall();
    let authored_light = format!(
        "light = [{{ kind = 'rect', size = [1, 0.5], intensity = 40, color = [1, 0.5, 0.25], {place} }}]"
    );
    let authored = render_scene(&folder, &[FRONT_CAMERA, MODEL, &authored_light]);
    assert!(samples(&authored).all(|(_, radiance)| radiance.x > 0.1));

    // The textured panel is twice as wide, and half of its texture is black.
    let uniform = emissive([0.0; 3], [1.0, 0.5, 0.25], 40.0);
    let mut textured = uniform.clone();
    textured["emissiveTexture"] = json!({ "index": 0 });
    folder.write("half.png", black_and_white_png(64, 64, |x, _| x < 32));
    for (width, material) in [(1.0, uniform), (2.0, textured)] {
        let panel = shapes::sheet(5, 3, |uv| {
            Vec3::new(0.5 - uv.x * width, 0.25 - uv.y * 0.5, 0.0)
        });
        folder.write("panel.glb", glb(&panel, &[material], &["half.png"]));
        let models = format!(
            "model = [{{ source = 'model.glb' }}, {{ source = 'panel.glb', cook.emission.lights = true, {place} }}]"
        );
        let fitted = render_scene(&folder, &[FRONT_CAMERA, &models]);
        for ((point, radiance), (_, expected)) in samples(&fitted).zip(samples(&authored)) {
            if point.x < 0.5 {
                assert_color(radiance, expected, 0.025);
            }
        }
    }
}

/// Sums nits times area over the scene's lights, which must all be rectangles.
fn total_emission(player: &Player) -> f32 {
    let mut total = 0.0;
    for (light, _) in player.world().lights() {
        let LightKind::Rect { size } = light.kind else {
            panic!("{light:?}")
        };
        total += light.intensity * size[0] * size[1];
    }
    total
}

#[test]
fn an_emissive_box_or_ball_gets_six_lights_that_conserve_energy() {
    let rotation = Affine3A::from_rotation_x(0.4) * Affine3A::from_rotation_y(0.3);
    for (mesh, area) in [
        (shapes::transformed(shapes::cube(), rotation), 24.0),
        (shapes::sphere(12), 4.0 * PI),
    ] {
        let folder = folder_with_model(
            &mesh,
            &[emissive([0.0; 3], [1.0; 3], 5.0), matte([1.0; 3])],
            &[],
        );
        // No lights are fitted unless the scene asks for them.
        assert_eq!(play(&folder, &[MODEL]).world().lights().count(), 0);

        let player = play(
            &folder,
            &[MODEL, "cook.emission = { lights = true, range = 7 }"],
        );
        assert_eq!(player.world().lights().count(), 6);
        for (light, to_world) in player.world().lights() {
            assert_eq!(light.range, Some(7.0));
            // A light shines along its -Z, which must point away from the centre.
            assert!(
                to_world.translation.dot(to_world.z_axis) < -0.99,
                "{to_world}"
            );
        }
        assert_near(total_emission(&player), 5.0 * area, 0.01);
    }
}

#[test]
fn complex_emitters_get_at_most_32_lights_that_conserve_energy() {
    // The ring is square, with its corners from 2 to 2.1 from the centre.
    let ring = shapes::sheet(4, 1, |uv| {
        Vec2::from_angle(uv.x % 1.0 * TAU).extend(0.0) * (2.0 + 0.1 * uv.y)
    });
    let tiles = shapes::merge_meshes((0..100).map(|index| {
        let center = Vec3::new((index % 10) as f32 + 3.0, (index / 10) as f32, 0.0);
        let transform = Affine3A::from_translation(center) * Affine3A::from_scale(Vec3::splat(0.1));
        shapes::transformed(shapes::square(), transform)
    }));
    for (mesh, area) in [(ring, 2.0 * (2.1 * 2.1 - 4.0)), (tiles, 4.0)] {
        let folder = folder_with_model(&mesh, &[emissive([0.0; 3], [1.0; 3], 5.0)], &[]);
        let player = play(&folder, &[MODEL, "cook.emission.lights = true"]);
        assert!((4..=32).contains(&player.world().lights().count()));
        // No light lies in the ring's hole.
        for (_, to_world) in player.world().lights() {
            assert!(to_world.translation.length() > 1.3, "{to_world}");
        }
        assert_near(total_emission(&player), 5.0 * area, 0.01);
    }
}
