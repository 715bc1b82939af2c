//! Valid glTF files.

use base64::prelude::{BASE64_STANDARD, Engine};
use cookhouse_formats::scene::{
    AlphaMode, Camera, Channel, LightKind, Projection, Sampler, Slot, Wrap,
};
use cookhouse_importers::ImageSource;
use glam::Vec2;
use serde_json::json;

use crate::gltf_file::{F32, Gltf, I8, I16, SQUARE, U8, U16};
use crate::support::{GLTF, area, assert_bounds, assert_near, assert_warns, import};

#[test]
fn glb_data_uri_and_escaped_file_name_give_the_same_mesh() {
    let file = Gltf::square();
    let from_glb = file.import().unwrap();
    assert_eq!(from_glb.meshes[0].positions, SQUARE);
    assert_eq!(from_glb.meshes[0].indices, [0, 1, 2, 0, 2, 3]);
    assert!(from_glb.meshes[0].normals.is_empty() && from_glb.warnings.is_empty());

    let inline = file.text(&format!(
        "data:application/octet-stream;base64,{}",
        BASE64_STANDARD.encode(&file.binary)
    ));
    assert_eq!(import(GLTF, &inline, &[]).unwrap().meshes, from_glb.meshes);
    let with_byte_order_mark =
        ["\u{feff}".as_bytes(), &file.text("gr%C3%B6%C3%9Fe%201.bin")].concat();
    assert_eq!(
        import(
            GLTF,
            &with_byte_order_mark,
            &[("größe 1.bin", &file.binary)]
        )
        .unwrap()
        .meshes,
        from_glb.meshes
    );
}

#[test]
fn interleaved_quantised_attributes_are_decoded() {
    let mut file = Gltf::square();
    // Three shorts of position, two bytes of padding, three bytes of normal and one of padding.
    let normal = [i16::from_le_bytes([0x80, 0]), 127];
    let view =
        file.view(&SQUARE.map(|[x, y, _]| [x as i16, y as i16, -7, 0, normal[0], normal[1]]));
    file.json["bufferViews"][view]["byteStride"] = json!(12);
    file.json["accessors"][0] =
        json!({"bufferView": view, "componentType": I16, "count": 4, "type": "VEC3"});
    let normals = json!({"bufferView": view, "byteOffset": 8, "componentType": I8, "normalized": true, "count": 4, "type": "VEC3"});
    file.primitive()["attributes"]["NORMAL"] = json!(file.push("/accessors", normals));
    let colors = file.accessor(&[[65535u16, 0, 13107]; 4], U16, "VEC3");
    file.json["accessors"][colors]["normalized"] = json!(true);
    file.primitive()["attributes"]["COLOR_0"] = json!(colors);

    let mesh = &file.import().unwrap().meshes[0];
    assert_eq!(
        (mesh.positions[2], mesh.normals[3]),
        ([2.0, 2.0, -7.0], [-1.0, 0.0, 1.0])
    );
    assert_near(mesh.colors[1], [1.0, 0.0, 0.2, 1.0]);
}

#[test]
fn sparse_values_replace_data_or_zeros() {
    let mut file = Gltf::rich();
    assert_eq!(
        file.import().unwrap().meshes[0].positions[1..3],
        [[2.0, 0.0, 0.0], [2.0, 2.0, 1.0]]
    );
    file.json["accessors"][0]["bufferView"] = json!(null);
    assert_eq!(
        file.import().unwrap().meshes[0].positions[1..3],
        [[0.0; 3], [2.0, 2.0, 1.0]]
    );
}

#[test]
fn strips_and_fans_keep_their_winding() {
    for (mode, corners, expected) in [
        (5, [0u8, 1, 3, 2], [0, 1, 3, 1, 2, 3]),
        (6, [0, 1, 2, 3], [1, 2, 0, 2, 3, 0]),
    ] {
        // Mode 5 is a strip, and mode 6 is a fan.
        let mut file = Gltf::square();
        file.primitive()["indices"] = json!(file.accessor(&corners, U8, "SCALAR"));
        file.primitive()["mode"] = json!(mode);
        assert_eq!(file.import().unwrap().meshes[0].indices, expected);
    }
}

#[test]
fn primitives_become_parts_that_share_vertices_and_fill_missing_attributes() {
    let mut file = Gltf::square();
    let colors = file.accessor(&[[0.5f32; 4]; 4], F32, "VEC4");
    let tangents = file.accessor(&[[1f32; 4]; 4], F32, "VEC4");
    let attributes = json!({"POSITION": 0, "COLOR_0": colors, "TANGENT": tangents});
    file.push(
        "/meshes/0/primitives",
        json!({"attributes": attributes, "indices": 1}),
    );
    file.push(
        "/meshes/0/primitives",
        json!({"attributes": {"POSITION": 0}, "mode": 1}),
    );
    file.push(
        "/meshes/0/primitives",
        json!({"attributes": {"POSITION": 0}, "indices": 1}),
    );
    let model = file.import().unwrap();
    let mesh = &model.meshes[0];
    assert_eq!((mesh.positions.len(), &mesh.parts[..]), (8, &[2, 2, 2][..]));
    assert_eq!(mesh.indices[6..], [4, 5, 6, 4, 6, 7, 0, 1, 2, 0, 2, 3]);
    assert_eq!((mesh.colors[3], mesh.colors[4]), ([1.0; 4], [0.5; 4]));
    assert_eq!((mesh.tangents[3], mesh.tangents[4]), ([0.0; 4], [1.0; 4]));
    let default = &model.materials[0];
    assert_eq!(
        (default.base_color, default.metallic, default.roughness),
        ([1.0; 4], 1.0, 1.0)
    );
    assert_warns(&model, "points and lines");
}

#[test]
fn only_the_default_scene_is_imported_with_parents_first() {
    let mut file = Gltf::square();
    file.push(
        "/meshes",
        json!({"primitives": [{"attributes": {"POSITION": 99}}]}),
    );
    file.json["nodes"] = json!([
        {"mesh": 1},
        {"mesh": 0, "matrix": [-1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 3, 1]},
        {"children": [1], "translation": [10, 0, 0], "scale": [2, 2, 2]},
    ]);
    file.json["scene"] = json!(file.push("/scenes", json!({"nodes": [2]})));
    let model = file.import().unwrap();
    assert_eq!((model.nodes.len(), model.meshes.len()), (2, 1));
    assert_bounds(&model, [6.0, 0.0, 6.0], [10.0, 4.0, 6.0]);
}

#[test]
fn gpu_instances_become_nodes_that_share_one_mesh() {
    let mut file = Gltf::square();
    let translations = file.accessor(&[[0f32, 0.0, 1.0], [0.0, 0.0, 4.0]], F32, "VEC3");
    let scales = file.accessor(&[[1f32; 3], [3.0; 3]], F32, "VEC3");
    file.json["nodes"][0]["extensions"]["EXT_mesh_gpu_instancing"]["attributes"] =
        json!({"TRANSLATION": translations, "SCALE": scales});
    let model = file.import().unwrap();
    assert_eq!((model.meshes.len(), area(&model)), (1, 40.0));
    assert_bounds(&model, [0.0, 0.0, 1.0], [6.0, 6.0, 4.0]);
}

#[test]
fn materials_use_gltf_defaults_and_read_extensions() {
    let model = Gltf::rich().import().unwrap();
    let paint = &model.materials[0];
    assert_eq!(
        (paint.base_color, paint.metallic, paint.roughness),
        ([1.0; 4], 1.0, 1.0)
    );
    assert_eq!(
        (paint.emissive, paint.specular, paint.alpha),
        ([4.0, 2.0, 0.0], 0.25, AlphaMode::Mask(0.5))
    );
    let channels = [Slot::Roughness, Slot::Metallic].map(|slot| paint.textures[&slot].channel);
    assert_eq!(channels, [Channel::Green, Channel::Blue]);

    let color = paint.textures[&Slot::BaseColor];
    assert_eq!(
        (color.uv_set, color.sampler),
        (
            1,
            Sampler {
                wrap: [Wrap::Clamp, Wrap::Mirror],
                nearest: true
            }
        )
    );
    assert_near(
        color.transform.transform_point2(Vec2::ONE).into(),
        [3.5, -2.0],
    );
    let sources: Vec<_> = model
        .images
        .iter()
        .map(|image| image.source.clone())
        .collect();
    assert_eq!(
        sources,
        [
            ImageSource::File("maps/old wall.png".into()),
            ImageSource::Embedded(b"pixels"[..].into())
        ]
    );
}

#[test]
fn cameras_and_lights_are_read_and_an_unusable_camera_is_dropped() {
    let mut file = Gltf::rich();
    let eye = file.import().unwrap().nodes.pop().unwrap();
    assert_eq!(
        eye.camera,
        Some(Camera::new(
            Projection::Perspective { fov_y: 0.5 },
            0.1,
            None
        ))
    );
    let light = eye.light.unwrap();
    assert_eq!(
        light.kind,
        LightKind::Spot {
            inner: 0.25,
            outer: std::f32::consts::FRAC_PI_4
        }
    );
    assert_eq!((light.intensity, light.range), (40.0, Some(9.0)));

    file.json["cameras"][0] =
        json!({"type": "orthographic", "orthographic": {"ymag": 2, "znear": 0, "zfar": 8}});
    let camera = file.import().unwrap().nodes.pop().unwrap().camera;
    assert_eq!(
        camera,
        Some(Camera::new(
            Projection::Orthographic { height: 4.0 },
            0.0,
            Some(8.0)
        ))
    );

    file.json["cameras"][0]["orthographic"]["znear"] = json!(9);
    assert_warns(
        &file.import().unwrap(),
        "the camera of node \"eye\" is left out",
    );
}

#[test]
fn an_optional_extension_and_broken_normals_are_warnings() {
    let mut file = Gltf::square();
    file.json["extensionsUsed"] = json!(["ACME_sparkle"]);
    file.primitive()["attributes"]["NORMAL"] =
        json!(file.accessor(&[[f32::NAN, 0.0, 1.0]; 4], F32, "VEC3"));
    let model = file.import().unwrap();
    assert_warns(&model, "ACME_sparkle");
    assert_warns(&model, "normals that are not finite");
    assert_eq!(model.meshes[0].normals, [[0.0; 3]; 4]);
}

#[test]
fn only_primitives_without_normals_are_shaded_flat() {
    let mut file = Gltf::square();
    let normals = file.accessor(&[[0.0f32, 0.0, 1.0]; 4], F32, "VEC3");
    file.push(
        "/meshes/0/primitives",
        json!({"attributes": {"POSITION": 0, "NORMAL": normals}, "indices": 1}),
    );
    let model = file.import().unwrap();
    assert_eq!(
        model
            .materials
            .iter()
            .map(|material| material.flat_shaded)
            .collect::<Vec<_>>(),
        [true, false]
    );
}

#[test]
fn a_node_that_is_not_visible_hides_the_meshes_and_lights_below_it() {
    let visible = |visible: bool| json!({"KHR_node_visibility": {"visible": visible}});
    let mut file = Gltf::square();
    file.json["extensionsRequired"] = json!(["KHR_node_visibility"]);
    file.json["extensions"]["KHR_lights_punctual"]["lights"] = json!([{"type": "point"}]);
    file.json["cameras"] =
        json!([{"type": "perspective", "perspective": {"yfov": 0.5, "znear": 0.1}}]);
    file.json["scenes"][0]["nodes"] = json!([0, 4]);
    file.json["nodes"] = json!([
        {"mesh": 0, "children": [1, 2, 3], "extensions": visible(false)},
        {"mesh": 0, "extensions": visible(true)},
        {"camera": 0, "extensions": {"KHR_lights_punctual": {"light": 0}}},
        {"name": "UBX_wall", "mesh": 0},
        {"name": "shown", "mesh": 0, "extensions": visible(true)},
    ]);
    let model = file.import().unwrap();
    let drawn = model
        .nodes
        .iter()
        .filter(|node| node.mesh.is_some() || node.light.is_some());
    assert_eq!(drawn.map(|node| &node.name).collect::<Vec<_>>(), ["shown"]);
    assert!(model.nodes[2].camera.is_some() && model.colliders.len() == 1);
}
