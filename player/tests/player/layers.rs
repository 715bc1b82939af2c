//! The materials that only the forward path draws.

use std::f32::consts::PI;

use cookhouse_fixtures::glb::{Glb, glb, layered, matte, plain};
use cookhouse_fixtures::images::{environment, png};
use cookhouse_fixtures::measure::assert_near;
use cookhouse_fixtures::{Folder, shapes};
use glam::Vec3;
use serde_json::{Value, json};

use crate::lighting::ggx_energy_loss;
use crate::stage::{
    FRONT_CAMERA, MODEL, assert_color, center_radiance, folder_with_model, render_scene, samples,
};

const FURNACE: &str = "environment.intensity = 1";

fn square(material: Value, layers: Value) -> Folder {
    folder_with_model(
        &shapes::square(),
        &[layered(material, layers)],
        &[png(8, 8, |_, _| [128, 255, 255, 255])],
    )
}

#[test]
fn a_white_ball_vanishes_in_a_furnace_under_all_its_layers() {
    let layers = json!({
        "clearcoat": { "clearcoatFactor": 1, "clearcoatRoughnessFactor": 0.2 },
        "sheen": { "sheenColorFactor": [1, 1, 1], "sheenRoughnessFactor": 0.6 },
        "anisotropy": { "anisotropyStrength": 0.8 },
        "transmission": { "transmissionFactor": 0.5 },
        "ior": { "ior": 1.8 },
    });
    let folder = folder_with_model(
        &shapes::sphere(8),
        &[layered(plain([1.0; 3], 0.3, 0.5), layers)],
        &[],
    );
    for (_, radiance) in samples(&render_scene(&folder, &[FRONT_CAMERA, MODEL, FURNACE])) {
        assert_color(radiance, [1.0; 3], 0.01);
    }
}

#[test]
fn a_black_surface_reflects_what_fresnel_says_of_its_index_tint_coat_or_film() {
    // At a quarter of green's wavelength a film of index n over m reflects ((m - n²) / (m + n²))², and at half as if absent.
    let film = |waves: f32| json!({ "iridescenceFactor": 1, "iridescenceIor": 2, "iridescenceThicknessMaximum": waves * 274.5 });
    let coat = json!({ "clearcoatFactor": 1, "clearcoatTexture": { "index": 0 } });
    for (layers, green, within) in [
        (json!({ "ior": { "ior": 3 } }), 0.25, 0.02),
        (
            json!({ "specular": { "specularColorFactor": [1, 3, 1], "specularFactor": 0.5 } }),
            0.06,
            0.02,
        ),
        (
            json!({ "specular": { "specularFactor": 0 }, "clearcoat": coat }),
            0.02,
            0.03,
        ),
        (json!({ "iridescence": film(0.25) }), 0.2066, 0.02),
        (json!({ "iridescence": film(0.5) }), 0.04, 0.15),
    ] {
        assert_near(
            center_radiance(&render_scene(
                &square(plain([0.0; 3], 0.0, 0.0), layers),
                &[FRONT_CAMERA, MODEL, FURNACE],
            ))
            .y,
            green,
            within,
        );
    }
}

#[test]
fn sheen_and_stretched_highlights_follow_their_distributions() {
    // The sun is 60 degrees off the normal towards +X, and gives 1 lux on the surface. The facets tilt by 30.
    let sun = "light = [{ kind = 'directional', direction = [-1.73205, 0, -1], intensity = 2 }]";
    let nits = |material, layers| {
        center_radiance(&render_scene(
            &square(material, layers),
            &[FRONT_CAMERA, MODEL, sun],
        ))
        .x
    };
    let sheen = json!({ "sheen": { "sheenColorFactor": [1, 1, 1], "sheenRoughnessFactor": 0.5f32.sqrt() } });
    assert_near(
        nits(matte([0.0; 3]), sheen),
        4.0 * 0.25 / (2.0 * PI) / 4.0,
        0.01,
    );
    for (rotation, along) in [(0.0, 0.4375f32), (PI / 2.0, 0.25)] {
        let distribution = 1.0 / (PI * 0.4375 * 0.25 * (0.25 / (along * along) + 0.75).powi(2));
        let masking = 0.5 / (0.5 + (0.75 * along * along + 0.25).sqrt());
        let grain =
            json!({ "anisotropy": { "anisotropyStrength": 0.5, "anisotropyRotation": rotation } });
        assert_near(
            nits(plain([1.0; 3], 1.0, 0.5), grain),
            distribution * masking + ggx_energy_loss(0.5) / PI,
            0.02,
        );
    }
}

fn glowing(color: [f32; 3], opacity: f32) -> Value {
    let mut material = matte([0.0; 3]);
    material["pbrMetallicRoughness"]["baseColorFactor"][3] = opacity.into();
    (material["emissiveFactor"], material["alphaMode"]) = (json!(color), json!("BLEND"));
    material
}

#[test]
fn glass_absorbs_by_beers_law_and_shifts_what_is_behind_by_snells() {
    let volume = json!({ "thicknessFactor": 1, "attenuationDistance": 0.5, "attenuationColor": [1, 0.5, 1] });
    let layers = json!({ "transmission": { "transmissionFactor": 1 }, "volume": volume, "specular": { "specularFactor": 0 } });
    let folder = square(plain([1.0; 3], 0.0, 0.0), layers);
    folder.write(
        "lamp.glb",
        glb(&shapes::square(), &[glowing([1.0; 3], 1.0)], &[]),
    );
    // Behind a pane at 45 degrees, all to the right of the axis glows.
    let models = "model = [{ source = 'model.glb', rotation = [0, 45, 0] }, { source = 'lamp.glb', position = [1, 0, -3] }]";
    let shift = (PI / 4.0 - ((PI / 4.0).sin() / 1.5).asin()).sin();
    for (point, radiance) in samples(&render_scene(&folder, &[FRONT_CAMERA, models]))
        .filter(|(point, _)| point.abs().max_element() < 0.6)
    {
        if (point.x - shift).abs() > 0.04 {
            assert_color(
                radiance,
                Vec3::new(1.0, 0.25, 1.0) * f32::from(point.x > shift),
                0.02,
            );
        }
    }
}

#[test]
fn translucent_sheets_blend_from_far_to_near_whatever_their_order_in_the_file() {
    let folder = folder_with_model(&shapes::square(), &[glowing([1.0, 0.0, 0.0], 0.5)], &[]);
    folder.write(
        "green.glb",
        glb(&shapes::square(), &[glowing([0.0, 1.0, 0.0], 0.25)], &[]),
    );
    for (z, wanted) in [(1, [0.375, 0.25, 0.375]), (-1, [0.5, 0.125, 0.375])] {
        let models = format!(
            "model = [{{ source = 'model.glb' }}, {{ source = 'green.glb', position = [0, 0, {z}] }}]"
        );
        for method in ["none", "msaa"] {
            let method = format!("player.render.antialiasing = '{method}'");
            assert_color(
                center_radiance(&render_scene(
                    &folder,
                    &[
                        FRONT_CAMERA,
                        &models,
                        "environment.color = [0, 0, 1]",
                        &method,
                    ],
                )),
                wanted,
                0.02,
            );
        }
    }
}

#[test]
fn a_leaf_shares_its_light_between_its_faces_and_does_not_shadow_itself() {
    let leaf = square(
        matte([1.0; 3]),
        json!({ "diffuse_transmission": { "diffuseTransmissionFactor": 0.3 } }),
    );
    for (z, share) in [(-1, 0.7), (1, 0.3)] {
        let sun =
            format!("light = [{{ kind = 'directional', direction = [0, 0, {z}], intensity = 1 }}]");
        let shadows = "player.shadow = { enabled = true, resolution = 256 }";
        assert_near(
            center_radiance(&render_scene(&leaf, &[FRONT_CAMERA, MODEL, &sun, shadows])).x,
            share / PI,
            0.01,
        );
    }
    assert_near(
        center_radiance(&render_scene(&leaf, &[FRONT_CAMERA, MODEL, FURNACE])).x,
        1.0,
        0.01,
    );
}

#[test]
fn a_layers_map_repeats_clamps_or_mirrors_as_its_sampler_says() {
    let map = json!({ "index": 0, "extensions": { "KHR_texture_transform": { "scale": [0, 0], "offset": [0, 0.5] } } });
    // The left half is bare and the right half coated.
    for (wrap, u, coated) in [
        (10497, 1.25, 0.0),
        (33071, 1.25, 1.0),
        (33648, 1.25, 1.0),
        (33648, 1.75, 0.0),
    ] {
        let mut map = map.clone();
        map["extensions"]["KHR_texture_transform"]["offset"][0] = json!(u);
        let coat = layered(
            matte([0.0; 3]),
            json!({ "clearcoat": { "clearcoatFactor": 1, "clearcoatTexture": map } }),
        );
        let mut file = Glb::of(&shapes::square(), &[coat], &["0.png"]);
        (
            file.document["samplers"],
            file.document["textures"][0]["sampler"],
        ) = (json!([{ "wrapS": wrap }]), json!(0));
        let folder = Folder::default();
        folder
            .write("model.glb", file.bytes())
            .write("0.png", png(16, 16, |x, _| [255 * u8::from(x >= 8); 4]));
        assert_color(
            center_radiance(&render_scene(&folder, &[FRONT_CAMERA, MODEL, FURNACE])),
            [0.04 * coated; 3],
            0.05,
        );
    }
}

#[test]
fn sheen_takes_the_environments_light_from_around_its_horizon() {
    // Under a sky of z nits, a lobe of sin(θ/2)^p cos θ has the mean of cos θ: 4/7 for p = 1, where a cosine lobe has 2/3.
    let sheen = json!({ "sheen": { "sheenColorFactor": [1, 1, 1], "sheenRoughnessFactor": 1 } });
    let folder = square(matte([0.0; 3]), sheen);
    folder.write(
        "sky.hdr",
        environment(256, |direction| Vec3::splat(direction.z.max(0.0))),
    );
    let [sky, furnace] = ["environment.map = 'sky.hdr'", FURNACE]
        .map(|light| center_radiance(&render_scene(&folder, &[FRONT_CAMERA, MODEL, light])).x);
    assert_near(sky / furnace, 4.0 / 7.0, 0.03);
}

#[test]
fn light_through_a_leaf_takes_the_colour_and_the_maps_of_its_transmission() {
    let behind = "light = [{ kind = 'directional', direction = [0, 0, 1], intensity = 1 }]";
    let red = || matte([1.0, 0.0, 0.0]);
    for (transmission, color) in [
        (json!({}), [1.0, 1.0, 1.0]),
        (
            json!({ "diffuseTransmissionColorFactor": [0, 1, 0.5] }),
            [0.0, 1.0, 0.5],
        ),
        (
            json!({ "diffuseTransmissionColorFactor": [1, 0, 0] }),
            [1.0, 0.0, 0.0],
        ),
        (
            json!({ "diffuseTransmissionColorTexture": { "index": 0 } }),
            [0.216, 1.0, 1.0],
        ),
        (
            json!({ "diffuseTransmissionTexture": { "index": 0 } }),
            [0.2, 0.2, 0.2],
        ),
    ] {
        let mut layers = json!({ "diffuse_transmission": transmission });
        layers["diffuse_transmission"]["diffuseTransmissionFactor"] = json!(0.5);
        let map = png(8, 8, |_, _| [128, 255, 255, 51]);
        let leaf = folder_with_model(&shapes::square(), &[layered(red(), layers)], &[map]);
        assert_color(
            center_radiance(&render_scene(&leaf, &[FRONT_CAMERA, MODEL, behind])),
            Vec3::from(color) * 0.5 / PI,
            0.02,
        );
    }
}
