//! glTF files compressed with meshopt and Draco.

use draco_core::{
    DataType, EncoderBuffer, EncoderOptions, FaceIndex, GeometryAttributeType, MeshEncoder,
    PointAttribute,
};
use serde_json::json;

use crate::gltf_file::{F32, Gltf, I8, SQUARE, U8, U32};
use crate::support::{area, assert_bounds, assert_near, assert_refused};

/// The square with normals, all in a fallback buffer that has no data.
pub(crate) fn meshopt_square(extension: &str) -> Gltf {
    let mut file = Gltf::square();
    let normals = meshopt::encode_filter_oct::<i8>(&[[0.6, 0.0, -0.8, 0.0]; 4], 8);
    // Each row has the encoded bytes, the mode, the filter, the element count and the stride.
    let streams = [
        (
            meshopt::encode_vertex_buffer(&SQUARE),
            "ATTRIBUTES",
            "NONE",
            4,
            12,
        ),
        (
            meshopt::encode_index_buffer(&[0, 1, 2, 0, 2, 3], 4),
            "TRIANGLES",
            "NONE",
            6,
            4,
        ),
        (
            meshopt::encode_vertex_buffer(&normals),
            "ATTRIBUTES",
            "OCTAHEDRAL",
            4,
            4,
        ),
    ];
    file.binary.clear();
    file.json["bufferViews"] = json!([]);
    for (bytes, mode, filter, count, stride) in streams {
        let index = file.view(&bytes.unwrap());
        let mut compressed = file.json["bufferViews"][index].take();
        compressed["mode"] = json!(mode);
        compressed["filter"] = json!(filter);
        compressed["count"] = json!(count);
        compressed["byteStride"] = json!(stride);
        file.json["bufferViews"][index] = json!({"buffer": 1, "byteLength": count * stride, "byteStride": stride, "extensions": {extension: compressed}});
    }
    let normals = json!({"bufferView": 2, "componentType": I8, "normalized": true, "count": 4, "type": "VEC3"});
    file.primitive()["attributes"]["NORMAL"] = json!(file.push("/accessors", normals));
    file.push(
        "/buffers",
        json!({"byteLength": 48, "extensions": {extension: {"fallback": true}}}),
    );
    file.json["extensionsRequired"] = json!([extension]);
    file
}

/// The square, with a colour whose red is each corner's X times 51.
pub(crate) fn draco_square() -> Gltf {
    let mut mesh = draco_core::Mesh::new();
    let colors = SQUARE.map(|[x, ..]| [x as u8 * 51, 0, 255]);
    for (semantic, data_type, bytes) in [
        (
            GeometryAttributeType::Position,
            DataType::Float32,
            bytemuck::bytes_of(&SQUARE),
        ),
        (
            GeometryAttributeType::Color,
            DataType::Uint8,
            colors.as_flattened(),
        ),
    ] {
        let mut attribute = PointAttribute::new();
        attribute.init(semantic, 3, data_type, false, 4);
        attribute.buffer_mut().write(0, bytes);
        mesh.add_attribute(attribute);
    }
    mesh.set_num_faces(2);
    for (face, corners) in (0..).zip([[0u32, 1, 2], [0, 2, 3]]) {
        mesh.set_face(FaceIndex(face), corners.map(Into::into));
    }
    let mut encoder = MeshEncoder::new();
    let mut data = EncoderBuffer::new();
    encoder.set_mesh(mesh);
    encoder.encode(&EncoderOptions::new(), &mut data).unwrap();

    let mut file = Gltf::square();
    file.binary.clear();
    file.json["bufferViews"] = json!([]);
    let attributes = json!({"POSITION": 0, "COLOR_0": 1});
    let draco = json!({"bufferView": file.view(data.data()), "attributes": attributes});
    *file.primitive() = json!({"attributes": attributes, "indices": 2, "extensions": {"KHR_draco_mesh_compression": draco}});
    file.json["accessors"] = json!([
        {"componentType": F32, "count": 4, "type": "VEC3"},
        {"componentType": U8, "normalized": true, "count": 4, "type": "VEC3"},
        {"componentType": U32, "count": 6, "type": "SCALAR"},
    ]);
    file.json["extensionsRequired"] = json!(["KHR_draco_mesh_compression"]);
    file
}

#[test]
fn meshopt_views_decode_with_the_ext_and_khr_extensions() {
    for extension in ["EXT_meshopt_compression", "KHR_meshopt_compression"] {
        let model = meshopt_square(extension).import().unwrap();
        assert_eq!(
            (&model.meshes[0].positions[..], area(&model)),
            (&SQUARE[..], 4.0)
        );
        assert!(
            glam::Vec3::from(model.meshes[0].normals[3]).abs_diff_eq([0.6, 0.0, -0.8].into(), 0.02)
        );
    }
}

#[test]
fn a_meshopt_view_with_invalid_sizes_is_refused() {
    for (key, value, expected_text) in [
        ("count", 1 << 28, "cannot hold"),
        ("byteStride", 6, "do not suit"),
        ("byteLength", 9, "damaged"),
    ] {
        let mut file = meshopt_square("EXT_meshopt_compression");
        file.json["bufferViews"][0]["extensions"]["EXT_meshopt_compression"][key] = json!(value);
        assert_refused(file.import(), expected_text);
    }
}

#[test]
fn a_draco_primitive_decodes_with_its_normalised_attributes() {
    let model = draco_square().import().unwrap();
    assert_eq!(area(&model), 4.0);
    assert_bounds(&model, [0.0; 3], [2.0, 2.0, 0.0]);
    for (position, color) in model.meshes[0]
        .positions
        .iter()
        .zip(&model.meshes[0].colors)
    {
        assert_near(*color, [position[0] / 5.0, 0.0, 1.0, 1.0]);
    }
    let mut truncated = draco_square();
    truncated.json["bufferViews"][0]["byteLength"] = json!(20);
    assert_refused(truncated.import(), "Draco data is damaged");
}
