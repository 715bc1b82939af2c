//! glTF's material extensions.

use cookhouse_formats::scene::{Channel, Material, Slot};
use cookhouse_importers::ImageSource;
use serde_json::{Value, json};

use crate::gltf_file::Gltf;

/// The square in a material with `extensions`. Texture `n` is the file `n.png`.
fn square_with_extensions(extensions: Value) -> Gltf {
    let mut file = Gltf::square();
    file.primitive()["material"] = json!(0);
    file.json["extensionsRequired"] = extensions.as_object().unwrap().keys().cloned().collect();
    file.json["materials"] = json!([{"extensions": extensions}]);
    file.json["textures"] = (0..12).map(|source| json!({"source": source})).collect();
    file.json["images"] = (0..12)
        .map(|name| json!({"uri": format!("{name}.png")}))
        .collect();
    file
}

pub(crate) fn layered() -> Gltf {
    let map = |index: u32| json!({"index": index});
    square_with_extensions(json!({
        "KHR_materials_specular": {"specularColorFactor": [2, 1, 0.5], "specularTexture": map(0), "specularColorTexture": map(1)},
        "KHR_materials_ior": {"ior": 1.25},
        "KHR_materials_transmission": {"transmissionFactor": 0.75, "transmissionTexture": map(2)},
        "KHR_materials_volume": {
            "thicknessFactor": 3, "attenuationDistance": 4, "attenuationColor": [1, 0.5, 0], "thicknessTexture": map(3),
        },
        "KHR_materials_clearcoat": {
            "clearcoatFactor": 0.5, "clearcoatRoughnessFactor": 0.125, "clearcoatTexture": map(4),
            "clearcoatRoughnessTexture": map(5), "clearcoatNormalTexture": {"index": 6, "scale": 2},
        },
        "KHR_materials_sheen": {
            "sheenColorFactor": [0, 0.5, 1], "sheenRoughnessFactor": 0.25, "sheenColorTexture": map(7), "sheenRoughnessTexture": map(8),
        },
        "KHR_materials_anisotropy": {"anisotropyStrength": 0.625, "anisotropyRotation": 1.5, "anisotropyTexture": map(9)},
        "KHR_materials_iridescence": {
            "iridescenceFactor": 0.375, "iridescenceIor": 2, "iridescenceThicknessMinimum": 50, "iridescenceThicknessMaximum": 900,
            "iridescenceTexture": map(10), "iridescenceThicknessTexture": map(11),
        },
    }))
}

fn first_material(file: &Gltf) -> Material {
    file.import().unwrap().materials.remove(0)
}

#[test]
fn every_layer_keeps_its_factors() {
    let material = first_material(&layered());
    assert_eq!(
        (material.specular_color, material.ior, material.transmission),
        ([2.0, 1.0, 0.5], 1.25, 0.75)
    );
    assert_eq!(
        (
            material.volume.thickness,
            material.volume.attenuation_distance,
            material.volume.attenuation_color
        ),
        (3.0, Some(4.0), [1.0, 0.5, 0.0])
    );
    assert_eq!(
        (
            material.clearcoat.strength,
            material.clearcoat.roughness,
            material.clearcoat.normal_scale
        ),
        (0.5, 0.125, 2.0)
    );
    assert_eq!(
        (material.sheen.color, material.sheen.roughness),
        ([0.0, 0.5, 1.0], 0.25)
    );
    assert_eq!(
        (material.anisotropy.strength, material.anisotropy.rotation),
        (0.625, 1.5)
    );
    assert_eq!(
        (
            material.iridescence.strength,
            material.iridescence.ior,
            material.iridescence.thickness
        ),
        (0.375, 2.0, [50.0, 900.0])
    );
}

#[test]
fn extension_textures_use_the_specified_channels() {
    let model = layered().import().unwrap();
    for (slot, image, channel) in [
        (Slot::Specular, 0, Channel::Alpha),
        (Slot::SpecularColor, 1, Channel::Red),
        (Slot::Transmission, 2, Channel::Red),
        (Slot::Thickness, 3, Channel::Green),
        (Slot::Clearcoat, 4, Channel::Red),
        (Slot::ClearcoatRoughness, 5, Channel::Green),
        (Slot::ClearcoatNormal, 6, Channel::Red),
        (Slot::SheenColor, 7, Channel::Red),
        (Slot::SheenRoughness, 8, Channel::Alpha),
        (Slot::AnisotropyDirection, 9, Channel::Red),
        (Slot::Anisotropy, 9, Channel::Blue),
        (Slot::Iridescence, 10, Channel::Red),
        (Slot::IridescenceThickness, 11, Channel::Green),
    ] {
        let texture_use = model.materials[0].textures[&slot];
        assert_eq!(
            (
                &model.images[texture_use.texture as usize].name,
                texture_use.channel
            ),
            (&format!("{image}.png"), channel),
            "{slot:?}"
        );
    }
}

#[test]
fn glossiness_factors_and_maps_convert_to_roughness() {
    let mut glossy = json!({"diffuseFactor": [1, 0, 0, 1], "specularFactor": [0.5, 0.25, 0], "glossinessFactor": 0.75});
    let material = first_material(&square_with_extensions(
        json!({"KHR_materials_pbrSpecularGlossiness": glossy}),
    ));
    assert_eq!(
        (
            material.base_color,
            material.specular_color,
            material.metallic,
            material.roughness
        ),
        ([1.0, 0.0, 0.0, 1.0], [0.5, 0.25, 0.0], 0.0, 0.25)
    );
    glossy["specularGlossinessTexture"] = json!({"index": 0});
    let material = first_material(&square_with_extensions(
        json!({"KHR_materials_pbrSpecularGlossiness": glossy}),
    ));
    assert_eq!(
        (
            material.min_roughness,
            material.roughness,
            material.textures[&Slot::Roughness].channel
        ),
        (0.25, 1.0, Channel::InverseAlpha)
    );
}

#[test]
fn webp_and_basis_images_are_used_without_a_plain_source() {
    for extension in ["EXT_texture_webp", "KHR_texture_basisu"] {
        let mut file = square_with_extensions(json!({"KHR_materials_unlit": {}}));
        file.push("/extensionsRequired", json!(extension));
        file.json["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"] = json!({"index": 0});
        file.json["textures"][0] = json!({"extensions": {extension: {"source": 5}}});
        let model = file.import().unwrap();
        assert_eq!(
            (&model.images[0].source, model.materials[0].unlit),
            (&ImageSource::File("5.png".into()), true)
        );
    }
}

#[test]
fn a_variant_changes_only_the_parts_that_it_maps() {
    let mut file = Gltf::square();
    file.json["materials"] = json!([{"name": "plain"}, {"name": "rust"}]);
    file.json["extensions"]["KHR_materials_variants"]["variants"] =
        json!([{"name": "new"}, {"name": "old"}]);
    let mut part = file.primitive().clone();
    part["material"] = json!(0);
    *file.primitive() = part.clone();
    part["extensions"]["KHR_materials_variants"]["mappings"] =
        json!([{"material": 1, "variants": [1]}]);
    file.push("/meshes/0/primitives", part);
    let model = file.import().unwrap();
    let mesh_use = model.nodes[0].mesh.as_ref().unwrap();
    let names = |list: &[u32]| {
        list.iter()
            .map(|&index| model.materials[index as usize].name.as_str())
            .collect::<Vec<_>>()
    };
    assert_eq!(
        [names(&mesh_use.materials), names(&mesh_use.variants["old"])],
        [["plain", "plain"], ["plain", "rust"]]
    );
}
