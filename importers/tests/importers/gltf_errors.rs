//! glTF files that must be refused.

use serde_json::{Value, json};

use crate::gltf_file::{F32, Gltf, U32};
use crate::support::{GLTF, assert_refused, import};

/// Sets the value at a JSON pointer in a valid file, and asserts that the import then fails.
#[track_caller]
fn assert_edit_refused(pointer: &str, value: Value, expected_text: &str) {
    let mut file = Gltf::rich();
    let (parent, key) = pointer.rsplit_once('/').unwrap();
    file.json.pointer_mut(parent).unwrap()[key] = value;
    assert_refused(file.import(), expected_text);
}

#[test]
fn every_index_into_the_document_is_checked() {
    for (pointer, kind) in [
        ("/scene", "scene"),
        ("/nodes/1/mesh", "mesh"),
        ("/nodes/2/camera", "camera"),
        ("/nodes/2/extensions/KHR_lights_punctual/light", "light"),
        ("/meshes/0/primitives/0/indices", "accessor"),
        ("/meshes/0/primitives/0/material", "material"),
        ("/accessors/1/bufferView", "buffer view"),
        ("/bufferViews/0/buffer", "buffer"),
        (
            "/materials/0/pbrMetallicRoughness/baseColorTexture/index",
            "texture",
        ),
        ("/textures/0/source", "image"),
        ("/textures/0/sampler", "sampler"),
    ] {
        assert_edit_refused(pointer, json!(99), &format!("{kind} 99 is out of range"));
    }
    assert_edit_refused("/nodes/0/children", json!([99]), "node 99 is out of range");
}

#[test]
fn a_vertex_or_sparse_index_out_of_range_is_refused() {
    let mut file = Gltf::square();
    file.primitive()["indices"] = json!(file.accessor(&[0u32, 1, 4], U32, "SCALAR"));
    assert_refused(file.import(), "index 4 is out of range");
    assert_edit_refused(
        "/accessors/0/count",
        json!(2),
        "sparse index 2 is out of range",
    );
}

#[test]
fn node_cycles_are_refused() {
    assert_edit_refused("/nodes/2/children", json!([0]), "cycle");
    assert_edit_refused("/nodes/2/children", json!([2]), "cycle");
    assert_edit_refused("/scenes/0/nodes", json!([0, 1]), "appears twice");
}

#[test]
fn node_nesting_is_limited_to_10000_levels() {
    let chain = |depth: usize| {
        let mut file = Gltf::square();
        file.json["nodes"] = (1..depth)
            .map(|child| json!({"children": [child]}))
            .chain([json!({})])
            .collect();
        file.import().map(|model| model.nodes.len())
    };
    assert_eq!(chain(10_000), Ok(10_000));
    assert_refused(chain(10_001), "levels of nested nodes");
}

#[test]
fn non_finite_positions_and_transforms_are_refused() {
    let mut file = Gltf::square();
    file.primitive()["attributes"]["POSITION"] =
        json!(file.accessor(&[[0.0, f32::INFINITY, 0.0]; 4], F32, "VEC3"));
    assert_refused(file.import(), "position is not finite");
    assert_edit_refused(
        "/nodes/0/scale",
        json!([1e300, 1, 1]),
        "transform is not finite",
    );
}

#[test]
fn sizes_beyond_the_data_or_the_limits_are_refused() {
    assert_edit_refused("/accessors/1/count", json!(u64::MAX), "do not fit");
    assert_edit_refused("/accessors/1/byteOffset", json!(u64::MAX), "do not fit");
    assert_edit_refused("/bufferViews/0/byteLength", json!(u64::MAX), "reaches past");
    assert_edit_refused("/bufferViews/0/byteStride", json!(4), "overlap");
    assert_edit_refused(
        "/buffers/0/byteLength",
        json!(1u64 << 40),
        "exceed the limit",
    );
    assert_edit_refused(
        "/accessors/2/count",
        json!(3),
        "TEXCOORD_0 has 3 elements for 4 positions",
    );

    let mut file = Gltf::square();
    file.json["accessors"][0] =
        json!({"componentType": F32, "count": 1_000_000_000, "type": "VEC3"});
    assert_refused(file.import(), "exceed the limit");
}

#[test]
fn a_missing_or_truncated_buffer_is_reported_by_name() {
    let file = Gltf::square();
    let text = file.text("square.bin");
    assert_refused(import(GLTF, &text, &[]), "square.bin is missing");
    assert_refused(
        import(GLTF, &text, &[("square.bin", &file.binary[..9])]),
        "square.bin is cut off",
    );
}

#[test]
fn an_unknown_required_extension_or_version_is_refused() {
    assert_edit_refused(
        "/extensionsRequired",
        json!(["ACME_squeeze"]),
        "ACME_squeeze",
    );
    assert_edit_refused("/asset/version", json!("1.0"), "version \"1.0\"");
    assert_refused(
        import(GLTF, b"version https://git-lfs.github.com/spec/v1\n", &[]),
        "Git LFS",
    );
}
