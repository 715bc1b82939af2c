//! Skin, hair and relief.

use std::f32::consts::PI;

use cookhouse_fixtures::glb::{matte, plain};
use cookhouse_fixtures::images::png;
use cookhouse_fixtures::measure::assert_near;
use cookhouse_fixtures::{Folder, shapes};
use cookhouse_player::Screenshot;
use glam::Vec3;
use serde_json::json;

use crate::lighting::white_wall;
use crate::stage::{
    FRONT_CAMERA, MODEL, SIDE, assert_color, center_radiance, folder_with_model, render_scene,
    samples,
};

fn finished(finish: &str) -> String {
    format!("model = [{{ source = 'model.glb', materials = [{{ {finish} }}] }}]")
}

#[test]
fn scattering_spreads_a_spot_of_light_by_its_mean_way_and_keeps_its_energy() {
    let folder = white_wall();
    let spot = "light = [{ kind = 'spot', position = [0, 0, 2], outer_angle = 2.5, inner_angle = 2, intensity = 100 }]";
    let sums = |shot: &Screenshot| {
        samples(shot).fold([Vec3::ZERO; 2], |[all, way], (point, own)| {
            [all + own, way + own * point.length()]
        })
    };
    let unscattered = render_scene(&folder, &[FRONT_CAMERA, MODEL, spot]);
    let [before, _] = sums(&unscattered);
    // Each lit point's light leaves by Burley's profile: one part in four over a way, and three over thrice that.
    let convolved = |mean_way: f32| {
        let leave = |point: Vec3, draw: u32| {
            let way = -mean_way / 2.5
                * ((draw as f32 + 0.5) / 400.0).ln()
                * if draw.is_multiple_of(4) { 1.0 } else { 3.0 };
            (point.truncate() + glam::Vec2::from_angle(draw as f32 * 2.4) * way).length() / 400.0
        };
        let lit = samples(&unscattered).filter(|own| own.1.x > 0.0);
        lit.map(|(point, own)| {
            own.x / before.x * (0..400).map(|draw| leave(point, draw)).sum::<f32>()
        })
        .sum::<f32>()
    };
    for path in ["", "player.render.path = 'forward'"] {
        let [after, way] = sums(&render_scene(
            &folder,
            &[
                FRONT_CAMERA,
                &finished("subsurface = [0.15, 0.08, 0]"),
                spot,
                path,
            ],
        ));
        assert_color(after, before, 0.03);
        assert_color(way / after, [0.15, 0.08, 0.0].map(convolved), 0.15);
    }
}

#[test]
fn a_ball_of_skin_vanishes_in_a_furnace_and_red_wraps_furthest_past_its_terminator() {
    let folder = folder_with_model(&shapes::sphere(16), &[matte([1.0; 3])], &[]);
    let skin = finished("subsurface = [0.4, 0.1, 0]");
    for (_, got) in samples(&render_scene(
        &folder,
        &[FRONT_CAMERA, &skin, "environment.intensity = 1"],
    )) {
        assert_color(got, [1.0; 3], 0.01);
    }
    // The sun is behind it, so the screen has no light to spread. All that shows has been pre-integrated.
    let behind = render_scene(
        &folder,
        &[
            FRONT_CAMERA,
            &skin,
            "light = [{ kind = 'directional', direction = [0, 0, 1], intensity = 100 }]",
        ],
    );
    let sum: Vec3 = samples(&behind).map(|own| own.1).sum();
    assert!(
        sum.x > 8.0 * sum.y && sum.y > 2.0 * sum.z && sum.x > 500.0,
        "{sum}"
    );
}

/// A card of hair that runs down, under 1 lux from this many degrees above the eye and to its right.
fn hair(folder: &Folder, table: &str, [above, right]: [f32; 2]) -> Screenshot {
    let from = glam::Quat::from_euler(
        glam::EulerRot::YXZ,
        right.to_radians(),
        -above.to_radians(),
        0.0,
    ) * Vec3::NEG_Z;
    let sun = format!("light = [{{ kind = 'directional', direction = {from}, intensity = 1 }}]");
    render_scene(
        folder,
        &[
            FRONT_CAMERA,
            &finished(&format!("hair = {{ {table} }}")),
            &sun,
            "cook.texture.array_size = 64",
        ],
    )
}

#[test]
fn a_hairs_white_highlight_lies_on_the_tilted_cone_around_it_and_its_coloured_one_on_the_other_side()
 {
    let card = |color| folder_with_model(&shapes::square(), &[plain(color, 0.0, 0.3)], &[]);
    let black = card([0.0; 3]);
    let red = card([0.5, 0.0, 0.0]);
    // The light is towards the root, by twice the tilt.
    let peak = 0.25 * 0.0465 / (0.09 * (2.0 * PI).sqrt());
    let above = (10f32.to_radians()).asin().to_degrees();
    let nits = |folder, table, from| center_radiance(&hair(folder, table, from));
    assert_near(
        nits(&black, "tilt = 5, variation = 0", [above, 0.0]).x,
        peak,
        0.03,
    );
    assert_near(
        nits(&black, "tilt = 5, variation = 0", [above, 40.0]).x,
        peak * 20f32.to_radians().cos(),
        0.03,
    );
    assert!(nits(&black, "tilt = 5, variation = 0", [-above, 0.0]).x < 0.01 * peak);
    assert_near(
        nits(
            &black,
            "tilt = 5, variation = 0, direction = 0",
            [0.0, -above],
        )
        .x,
        peak,
        0.03,
    );
    let [towards_root, towards_tip] =
        [15.0, -15.0].map(|above| nits(&red, "tilt = 5, variation = 0", [above, 0.0]));
    assert!(
        towards_tip.x - towards_tip.y > towards_root.x - towards_root.y + 0.04,
        "{towards_tip} and {towards_root}"
    );
}

#[test]
fn each_strand_has_a_shade_of_its_own_by_its_count_or_by_its_map() {
    let folder = folder_with_model(&shapes::square(), &[matte([0.4; 3])], &[]);
    folder.write(
        "identity.png",
        png(
            64,
            64,
            |x, _| if x < 32 { [0, 0, 0, 255] } else { [255; 4] },
        ),
    );
    let counted = hair(&folder, "strands = 5", [60.0, 0.0]);
    let row = &counted.radiance[..SIDE as usize];
    let last = &counted.radiance[(SIDE * (SIDE - 1)) as usize..];
    assert!(
        row.chunk_by(|a, b| (a[0] / b[0] - 1.0).abs() < 0.003)
            .map(<[_]>::len)
            .eq([13; 5]),
        "{row:?}"
    );
    assert!(
        row.iter()
            .zip(last)
            .all(|(a, b)| (a[0] / b[0] - 1.0).abs() < 0.003)
    );
    let mapped = hair(
        &folder,
        "identity = 'identity.png', variation = 0.5",
        [60.0, 0.0],
    )
    .radiance;
    assert_near(mapped[48][0] / mapped[16][0], 3.0, 0.03);
}

#[test]
fn relief_shifts_a_hollows_floor_by_its_depth_times_the_tangent_and_its_rim_hides_some() {
    // Red runs along X. The right half is sunk, and the eye is 45 degrees to the left.
    let mut material = matte([1.0; 3]);
    material["pbrMetallicRoughness"]["baseColorTexture"] = json!({ "index": 0 });
    let code = |x: u32| (((x as f32 + 0.5) / 256.0).powf(1.0 / 2.4) * 1.055 - 0.055) * 255.0;
    let folder = folder_with_model(
        &shapes::square(),
        &[material],
        &[png(256, 4, |x, _| [code(x).round() as u8, 0, 0, 255])],
    );
    folder.write(
        "height.png",
        png(
            256,
            4,
            |x, _| if x < 128 { [255; 4] } else { [0, 0, 0, 255] },
        ),
    );
    let camera = "camera = [{ position = [-4, 0, 4], target = [0, 0, 0], height = 1 }]";
    let model = finished("relief = { map = 'height.png', depth = 0.25 }");
    for path in ["", "player.render.path = 'forward'"] {
        let shot = render_scene(
            &folder,
            &[
                camera,
                &model,
                "environment.intensity = 1",
                "cook.texture.array_size = 256",
                path,
            ],
        );
        for (point, got) in samples(&shot).filter(|own| own.0.x.abs() > 0.1) {
            let x = point.x / 2f32.sqrt() + if point.x > 0.0 { 0.25 } else { 0.0 };
            assert!((got.x - (x + 1.0) / 2.0).abs() < 0.015, "{got} at {point}");
        }
    }
}
