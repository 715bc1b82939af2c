//! The glTF material extensions that only the forward path draws, such as clear coat, sheen and
//! transmission.
//!
//! A layer here is one such extension, with `KHR_materials_` left off its name.

use std::f32::consts::PI;

use cookhouse_fixtures::glb::{Glb, glb, matte, plain, with_extensions};
use cookhouse_fixtures::images::{environment, png};
use cookhouse_fixtures::measure::assert_near;
use cookhouse_fixtures::{Folder, shapes};
use glam::Vec3;
use serde_json::{Value, json};

use crate::assets::{blended_emitter, folder_with_model, square_model};
use crate::picture::{assert_color, center_radiance, samples};
use crate::radiometry::ggx_energy_loss;
use crate::stage::{FRONT_CAMERA, MODEL, render_scene};

/// A uniform sky of 1 nit. Under it, a surface's radiance equals its reflectance.
const FURNACE: &str = "environment.intensity = 1";

/// Returns a square whose `material` has these extensions. Its texture has a red of one half.
fn layered_square(material: Value, layers: Value) -> Folder {
    let texture = png(8, 8, |_, _| [128, 255, 255, 255]);
    folder_with_model(
        &shapes::square(),
        &[with_extensions(material, layers)],
        &[texture],
    )
}

#[test]
fn combined_material_extensions_pass_the_furnace_test() {
    let layers = json!({
        "clearcoat": { "clearcoatFactor": 1, "clearcoatRoughnessFactor": 0.2 },
        "sheen": { "sheenColorFactor": [1, 1, 1], "sheenRoughnessFactor": 0.6 },
        "anisotropy": { "anisotropyStrength": 0.8 },
        "transmission": { "transmissionFactor": 0.5 },
        "ior": { "ior": 1.8 },
    });
    let folder = folder_with_model(
        &shapes::sphere(8),
        &[with_extensions(plain([1.0; 3], 0.3, 0.5), layers)],
        &[],
    );
    for (_, radiance) in samples(&render_scene(&folder, &[FRONT_CAMERA, MODEL, FURNACE])) {
        assert_color(radiance, [1.0; 3], 0.01);
    }
}

#[test]
fn fresnel_reflectance_follows_ior_specular_coat_and_iridescence() {
    // A film of index n over a base of index m reflects ((m - n²) / (m + n²))² when it is a quarter
    // of a wavelength thick. At half a wavelength it has no effect. Green is 274.5 nm long in this
    // film.
    let film = |wavelengths: f32| json!({ "iridescenceFactor": 1, "iridescenceIor": 2, "iridescenceThicknessMaximum": wavelengths * 274.5 });
    let coat = json!({ "clearcoatFactor": 1, "clearcoatTexture": { "index": 0 } });
    for (layers, green_reflectance, tolerance) in [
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
        let folder = layered_square(plain([0.0; 3], 0.0, 0.0), layers);
        let shot = render_scene(&folder, &[FRONT_CAMERA, MODEL, FURNACE]);
        assert_near(center_radiance(&shot).y, green_reflectance, tolerance);
    }
}

#[test]
fn sheen_and_anisotropic_highlights_follow_their_distributions() {
    // The sun is 60 degrees from the normal towards +X, and gives 1 lux on the surface. The half
    // vector is at 30 degrees.
    let sun = "light = [{ kind = 'directional', direction = [-1.73205, 0, -1], intensity = 2 }]";
    let nits = |material, layers| {
        let folder = layered_square(material, layers);
        center_radiance(&render_scene(&folder, &[FRONT_CAMERA, MODEL, sun])).x
    };
    // The Charlie distribution is (2 + 1 / α) sin(θ)^(1 / α) / 2π, and the visibility term is a
    // quarter.
    let sheen = json!({ "sheen": { "sheenColorFactor": [1, 1, 1], "sheenRoughnessFactor": 0.5f32.sqrt() } });
    assert_near(
        nits(matte([0.0; 3]), sheen),
        4.0 * 0.25 / (2.0 * PI) / 4.0,
        0.01,
    );

    // Anisotropic GGX has an alpha of 0.4375 along the tangent and 0.25 across it.
    for (rotation, alpha_x) in [(0.0, 0.4375f32), (PI / 2.0, 0.25)] {
        let distribution = 1.0 / (PI * 0.4375 * 0.25 * (0.25 / (alpha_x * alpha_x) + 0.75).powi(2));
        let visibility = 0.5 / (0.5 + (0.75 * alpha_x * alpha_x + 0.25).sqrt());
        let expected = distribution * visibility + ggx_energy_loss(0.5) / PI;
        let anisotropy =
            json!({ "anisotropy": { "anisotropyStrength": 0.5, "anisotropyRotation": rotation } });
        assert_near(nits(plain([1.0; 3], 1.0, 0.5), anisotropy), expected, 0.02);
    }
}

#[test]
fn glass_absorbs_by_beers_law_and_refracts_by_snells_law() {
    let volume = json!({ "thicknessFactor": 1, "attenuationDistance": 0.5, "attenuationColor": [1, 0.5, 1] });
    let layers = json!({ "transmission": { "transmissionFactor": 1 }, "volume": volume, "specular": { "specularFactor": 0 } });
    let folder = layered_square(plain([1.0; 3], 0.0, 0.0), layers);
    let lamp = blended_emitter([1.0; 3], 1.0);
    folder.write("lamp.glb", glb(&shapes::square(), &[lamp], &[]));
    // The pane stands at 45 degrees. Behind it, everything right of the axis glows.
    let models = "model = [{ source = 'model.glb', rotation = [0, 45, 0] }, { source = 'lamp.glb', position = [1, 0, -3] }]";
    let incidence = PI / 4.0;
    let refraction = (incidence.sin() / 1.5).asin();
    let edge = (incidence - refraction).sin();
    // The pane is two attenuation distances thick.
    let transmittance = Vec3::new(1.0, 0.25, 1.0);
    for (point, radiance) in samples(&render_scene(&folder, &[FRONT_CAMERA, models])) {
        if point.abs().max_element() < 0.6 && (point.x - edge).abs() > 0.04 {
            assert_color(radiance, transmittance * f32::from(point.x > edge), 0.02);
        }
    }
}

#[test]
fn translucent_meshes_blend_back_to_front_in_any_file_order() {
    let red = blended_emitter([1.0, 0.0, 0.0], 0.5);
    let green = blended_emitter([0.0, 1.0, 0.0], 0.25);
    let folder = square_model(red);
    folder.write("green.glb", glb(&shapes::square(), &[green], &[]));
    let blue_sky = "environment.color = [0, 0, 1]";
    // The green sheet is first in front of the red one, and then behind it.
    for (z, expected) in [(1, [0.375, 0.25, 0.375]), (-1, [0.5, 0.125, 0.375])] {
        let models = format!(
            "model = [{{ source = 'model.glb' }}, {{ source = 'green.glb', position = [0, 0, {z}] }}]"
        );
        for (order, method) in [("sorted", "none"), ("sorted", "msaa"), ("peeled", "msaa")] {
            let setting = format!(
                "player.render = {{ transparency = '{order}', antialiasing = '{method}' }}"
            );
            let shot = render_scene(&folder, &[FRONT_CAMERA, &models, blue_sky, &setting]);
            assert_color(center_radiance(&shot), expected, 0.02);
        }
    }
}

#[test]
fn diffuse_transmission_splits_light_and_does_not_self_shadow() {
    let leaf = layered_square(
        matte([1.0; 3]),
        json!({ "diffuse_transmission": { "diffuseTransmissionFactor": 0.3 } }),
    );
    for (z, fraction) in [(-1, 0.7), (1, 0.3)] {
        let sun =
            format!("light = [{{ kind = 'directional', direction = [0, 0, {z}], intensity = 1 }}]");
        let shadows = "player.shadow = { enabled = true, resolution = 256 }";
        assert_near(
            center_radiance(&render_scene(&leaf, &[FRONT_CAMERA, MODEL, &sun, shadows])).x,
            fraction / PI,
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
fn extension_textures_obey_their_samplers_wrap_mode() {
    const REPEAT: u32 = 10497;
    const CLAMP_TO_EDGE: u32 = 33071;
    const MIRRORED_REPEAT: u32 = 33648;
    for (wrap, u, coat_factor) in [
        (REPEAT, 1.25, 0.0),
        (CLAMP_TO_EDGE, 1.25, 1.0),
        (MIRRORED_REPEAT, 1.25, 1.0),
        (MIRRORED_REPEAT, 1.75, 0.0),
    ] {
        // A scale of 0 makes the whole square sample the map at `u`.
        let transform = json!({ "scale": [0, 0], "offset": [u, 0.5] });
        let map = json!({ "index": 0, "extensions": { "KHR_texture_transform": transform } });
        let coat = json!({ "clearcoat": { "clearcoatFactor": 1, "clearcoatTexture": map } });
        let mut file = Glb::of(
            &shapes::square(),
            &[with_extensions(matte([0.0; 3]), coat)],
            &["0.png"],
        );
        file.document["samplers"] = json!([{ "wrapS": wrap }]);
        file.document["textures"][0]["sampler"] = json!(0);
        let folder = Folder::default();
        folder.write("model.glb", file.bytes());
        // The map's left half is bare and its right half is coated.
        folder.write("0.png", png(16, 16, |x, _| [255 * u8::from(x >= 8); 4]));
        let shot = render_scene(&folder, &[FRONT_CAMERA, MODEL, FURNACE]);
        assert_color(center_radiance(&shot), [0.04 * coat_factor; 3], 0.05);
    }
}

#[test]
fn extension_textures_obey_a_nearest_neighbour_sampler() {
    const NEAREST: u32 = 9728;
    let coat = json!({ "clearcoat": { "clearcoatFactor": 1, "clearcoatTexture": { "index": 0 } } });
    let material = with_extensions(matte([0.0; 3]), coat);
    let mut file = Glb::of(&shapes::square(), &[material], &["0.png"]);
    file.document["samplers"] = json!([{ "magFilter": NEAREST }]);
    file.document["textures"][0]["sampler"] = json!(0);
    let folder = Folder::default();
    folder.write("model.glb", file.bytes());
    // The map has five stripes, of which the second and the fourth are coated.
    folder.write("0.png", png(5, 5, |x, _| [255 * u8::from(x % 2 == 1); 4]));
    for (point, radiance) in samples(&render_scene(&folder, &[FRONT_CAMERA, MODEL, FURNACE])) {
        let is_coated = (0.2..0.6).contains(&point.x.abs());
        assert_color(radiance, [0.04 * f32::from(is_coated); 3], 0.05);
    }
}

#[test]
fn sheen_weights_environment_light_towards_grazing_angles() {
    // The sky's radiance is cos θ. Its mean under the sheen lobe sin(θ/2) cos θ is 4/7, where a
    // cosine lobe would give 2/3.
    let sheen = json!({ "sheen": { "sheenColorFactor": [1, 1, 1], "sheenRoughnessFactor": 1 } });
    let folder = layered_square(matte([0.0; 3]), sheen);
    folder.write(
        "sky.hdr",
        environment(256, |direction| Vec3::splat(direction.z.max(0.0))),
    );
    let [sky, furnace] = ["environment.map = 'sky.hdr'", FURNACE]
        .map(|light| center_radiance(&render_scene(&folder, &[FRONT_CAMERA, MODEL, light])).x);
    assert_near(sky / furnace, 4.0 / 7.0, 0.03);
}

#[test]
fn diffuse_transmission_uses_its_colour_factor_and_textures() {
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
        // The red decodes from sRGB to 0.216, and the alpha is 0.2.
        let map = png(8, 8, |_, _| [128, 255, 255, 51]);
        let leaf = folder_with_model(&shapes::square(), &[with_extensions(red(), layers)], &[map]);
        assert_color(
            center_radiance(&render_scene(&leaf, &[FRONT_CAMERA, MODEL, behind])),
            // Half of the 1 lux is transmitted.
            Vec3::from(color) * 0.5 / PI,
            0.02,
        );
    }
}
