//! Meshes with more than two sets of texture coordinates.

use cookhouse_formats::scene::Slot;
use cookhouse_importers::Model;
use serde_json::json;

use crate::fbx_file::{Fbx, doubles, ints, layer, layer_group, numbered};
use crate::gltf_file::{F32, Gltf};
use crate::support::assert_warns;

const SET_NAMES: [&str; 5] = ["zero", "one", "two", "three", "four"];

/// The first vertex of one part of the only mesh.
fn first_vertex(model: &Model, part: usize) -> usize {
    let mesh = &model.meshes[0];
    let first_triangle: u32 = mesh.parts[..part].iter().sum();
    mesh.indices[first_triangle as usize * 3] as usize
}

/// The file's set that a map samples. In these files, every U of set `n` is `n`.
fn sampled_set(model: &Model, materials: &[u32], part: usize, slot: Slot) -> Option<f32> {
    let material = &model.materials[materials[part] as usize];
    let uv_set = usize::from(material.textures.get(&slot)?.uv_set);
    Some(model.meshes[0].uvs[uv_set][first_vertex(model, part)][0])
}

/// A square with five sets, which is drawn once with each material.
fn gltf_with_five_sets(materials: &[serde_json::Value]) -> Gltf {
    let mut file = Gltf::square();
    for set in 0..5 {
        let uvs = file.accessor(&[[set as f32, 0.5]; 4], F32, "VEC2");
        file.primitive()["attributes"][format!("TEXCOORD_{set}")] = json!(uvs);
    }
    let primitive = file.primitive().clone();
    file.json["meshes"][0]["primitives"] = json!(vec![primitive; materials.len()]);
    for index in 0..materials.len() {
        file.json["meshes"][0]["primitives"][index]["material"] = json!(index);
    }
    file.json["materials"] = json!(materials);
    file.json["textures"] = json!([{"source": 0}]);
    file.json["images"] = json!([{"uri": "map.png"}]);
    file
}

fn map_on(set: u32) -> serde_json::Value {
    json!({"index": 0, "texCoord": set})
}

#[test]
fn each_gltf_primitive_keeps_the_sets_that_its_material_uses() {
    let pairs = [[2, 0], [1, 4], [3, 2], [0, 1]];
    let materials = pairs.map(|[normal, occlusion]| {
        json!({"normalTexture": map_on(normal), "occlusionTexture": map_on(occlusion)})
    });
    let model = gltf_with_five_sets(&materials).import().unwrap();
    assert_eq!(model.warnings, [""; 0]);
    let materials = &model.nodes[0].mesh.as_ref().unwrap().materials;
    for (part, pair) in pairs.into_iter().enumerate() {
        assert_eq!(
            [Slot::Normal, Slot::Occlusion].map(|slot| sampled_set(&model, materials, part, slot)),
            pair.map(|set| Some(set as f32))
        );
    }
}

#[test]
fn a_variant_keeps_its_set_too() {
    let mut file = gltf_with_five_sets(&[json!({"normalTexture": map_on(2)})]);
    file.push("/materials", json!({"normalTexture": map_on(4)}));
    file.json["extensions"]["KHR_materials_variants"]["variants"] = json!([{"name": "worn"}]);
    file.primitive()["extensions"]["KHR_materials_variants"]["mappings"] =
        json!([{"material": 1, "variants": [0]}]);
    let model = file.import().unwrap();
    let mesh_use = model.nodes[0].mesh.as_ref().unwrap();
    let lists = [&mesh_use.materials, &mesh_use.variants["worn"]];
    assert_eq!(
        lists.map(|materials| sampled_set(&model, materials, 0, Slot::Normal)),
        [Some(2.0), Some(4.0)]
    );
}

#[test]
fn a_material_with_three_sets_loses_its_least_important_map() {
    let material = json!({
        "pbrMetallicRoughness": {"baseColorTexture": map_on(4)},
        "normalTexture": map_on(3),
        "occlusionTexture": map_on(0),
    });
    let model = gltf_with_five_sets(&[material]).import().unwrap();
    let slots = [Slot::BaseColor, Slot::Normal, Slot::Occlusion];
    assert_eq!(
        slots.map(|slot| sampled_set(&model, &[0], 0, slot)),
        [Some(4.0), Some(3.0), None]
    );
    assert_warns(&model, "the Occlusion map");
}

#[test]
fn each_fbx_part_keeps_the_sets_and_the_tangents_that_its_materials_use() {
    let per_corner =
        |kind, name, value: &[f64]| layer(kind, "ByPolygonVertex", doubles(name, &value.repeat(6)));
    let mut layers = vec![
        per_corner("LayerElementNormal", "Normals", &[0.0, 0.0, 1.0]),
        layer(
            "LayerElementMaterial",
            "ByPolygon",
            ints("Materials", &[0, 1]),
        ),
    ];
    let kinds = [
        "LayerElementUV",
        "LayerElementTangent",
        "LayerElementBinormal",
    ];
    for (set, name) in (0..).zip(SET_NAMES) {
        // The tangents of set `n` have a slope of `n`.
        let number = f64::from(set);
        let attributes = [
            per_corner(kinds[0], "UV", &[number, 0.5]),
            per_corner(kinds[1], "Tangents", &[1.0, number, 0.0]),
            per_corner(kinds[2], "Binormals", &[-number, 1.0, 0.0]),
        ];
        layers.extend(attributes.map(|attribute| numbered(attribute, set, name)));
        layers.push(layer_group(set, &kinds));
    }
    let mut file = Fbx::default();
    let mesh = file.square(&layers);
    let [wall, trim, other_trim] = ["wall", "trim", "other"].map(|name| file.phong(name, &[]));
    file.texture_on_set(wall, "DiffuseColor", "two");
    file.texture_on_set(wall, "NormalMap", "three");
    file.texture_on_set(trim, "DiffuseColor", "one");
    file.texture_on_set(other_trim, "DiffuseColor", "four");
    file.node("first", 0, &[], &[mesh, wall, trim]);
    file.node("second", 0, &[], &[mesh, wall, other_trim]);
    let model = file.import().unwrap();
    assert_eq!(model.warnings, [""; 0]);

    let mesh_uses = Vec::from_iter(model.nodes.iter().filter_map(|node| node.mesh.as_ref()));
    for (instance, part, slot, set) in [
        (0, 0, Slot::BaseColor, 2.0),
        (0, 0, Slot::Normal, 3.0),
        (0, 1, Slot::BaseColor, 1.0),
        (1, 1, Slot::BaseColor, 4.0),
    ] {
        let materials = &mesh_uses[instance].materials;
        assert_eq!(sampled_set(&model, materials, part, slot), Some(set));
    }
    let [x, y, ..] = model.meshes[0].tangents[first_vertex(&model, 0)];
    assert!((y / x - 3.0).abs() < 1e-5, "{x}, {y}");
}
