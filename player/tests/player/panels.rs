//! Lights that the cook fits to what glows.

use cookhouse_fixtures::glb::{glb, matte};
use cookhouse_fixtures::images::png;
use cookhouse_fixtures::measure::assert_near;
use cookhouse_fixtures::shapes;
use cookhouse_player::formats::scene::LightKind;
use glam::{Affine3A, Vec3};
use serde_json::json;

use crate::lighting::white_wall;
use crate::path_tracer::glowing;
use crate::stage::{
    FRONT_CAMERA, MODEL, assert_color, folder_with_model, play, render_scene, samples,
};

#[test]
fn a_fitted_panel_gives_the_light_of_the_same_authored_rectangle() {
    let place = "position = [1.6, 0, 1], rotation = [10, 70, 25]";
    let folder = white_wall();
    let authored = format!(
        "light = [{{ kind = 'rect', size = [1, 0.5], intensity = 40, color = [1, 0.5, 0.25], {place} }}]"
    );
    let wanted = render_scene(&folder, &[FRONT_CAMERA, MODEL, &authored]);
    // The second is twice as wide, and its map is dark in one half.
    let mut mapped = glowing([0.0; 3], [1.0, 0.5, 0.25], 40.0);
    let plain = mapped.clone();
    mapped["emissiveTexture"] = json!({ "index": 0 });
    folder.write(
        "half.png",
        png(
            64,
            64,
            |x, _| if x < 32 { [255; 4] } else { [0, 0, 0, 255] },
        ),
    );
    for (width, material) in [(1.0, plain), (2.0, mapped)] {
        let sheet = shapes::sheet(5, 3, |uv| {
            Vec3::new(0.5 - uv.x * width, 0.25 - uv.y * 0.5, 0.0)
        });
        folder.write("panel.glb", glb(&sheet, &[material], &["half.png"]));
        let models = format!(
            "model = [{{ source = 'model.glb' }}, {{ source = 'panel.glb', cook.emission.lights = true, {place} }}]"
        );
        let got = render_scene(&folder, &[FRONT_CAMERA, &models]);
        for (got, wanted) in samples(&got)
            .zip(samples(&wanted))
            .filter(|own| own.0.0.x < 0.5)
        {
            assert_color(got.1, wanted.1, 0.025);
        }
    }
    assert!(samples(&wanted).all(|own| own.1.x > 0.1));
}

#[test]
fn a_glowing_box_or_ball_gives_off_all_its_light_from_six_sides() {
    let turned = Affine3A::from_rotation_x(0.4) * Affine3A::from_rotation_y(0.3);
    for (mesh, area) in [
        (shapes::moved(shapes::cube(), turned), 24.0),
        (shapes::sphere(12), 4.0 * std::f32::consts::PI),
    ] {
        let folder = folder_with_model(
            &mesh,
            &[glowing([0.0; 3], [1.0; 3], 5.0), matte([1.0; 3])],
            &[],
        );
        assert_eq!(play(&folder, &[MODEL]).world().lights().count(), 0);
        let player = play(
            &folder,
            &[MODEL, "cook.emission = { lights = true, range = 7 }"],
        );
        let power = player.world().lights().map(|(light, to_world)| {
            let LightKind::Rect { size } = light.kind else {
                panic!("{light:?}")
            };
            assert!(
                light.range == Some(7.0) && to_world.translation.dot(to_world.z_axis) < -0.99,
                "{to_world}"
            );
            light.intensity * size[0] * size[1]
        });
        let power = Vec::from_iter(power);
        assert_eq!(power.len(), 6);
        assert_near(power.iter().sum::<f32>(), 5.0 * area, 0.01);
    }
}

#[test]
fn a_ring_or_a_hundred_tiles_share_32_lights_that_lie_on_them_and_lose_nothing() {
    let tile = |place: Vec3, half: Vec3| {
        shapes::moved(
            shapes::square(),
            Affine3A::from_translation(place) * Affine3A::from_scale(half),
        )
    };
    let ring = shapes::sheet(4, 1, |uv| {
        glam::Vec2::from_angle(uv.x % 1.0 * std::f32::consts::TAU).extend(0.0) * (2.0 + 0.1 * uv.y)
    });
    let tiles = (0..100).map(|at| {
        tile(
            Vec3::new((at % 10) as f32 + 3.0, (at / 10) as f32, 0.0),
            Vec3::splat(0.1),
        )
    });
    for (mesh, area) in [
        (ring, 2.0 * (2.1 * 2.1 - 4.0)),
        (shapes::joined(tiles), 4.0),
    ] {
        let player = play(
            &folder_with_model(&mesh, &[glowing([0.0; 3], [1.0; 3], 5.0)], &[]),
            &[MODEL, "cook.emission.lights = true"],
        );
        let power = Vec::from_iter(player.world().lights().map(|(light, to_world)| {
            let LightKind::Rect { size } = light.kind else {
                panic!("{light:?}")
            };
            assert!(to_world.translation.length() > 1.3, "{to_world}");
            light.intensity * size[0] * size[1]
        }));
        assert!((4..=32).contains(&power.len()));
        assert_near(power.iter().sum::<f32>(), 5.0 * area, 0.01);
    }
}
