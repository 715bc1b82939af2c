//! Writes glTF files.

use std::f32::consts::FRAC_1_SQRT_2;

use bytemuck::Pod;
use cookhouse_importers::{ImportError, Model};
use glam::{Mat4, Vec3};
use serde_json::{Value, json};

use crate::support::{self, GLTF};

// These are the values of an accessor's `componentType`.
pub(crate) const I8: u32 = 5120;
pub(crate) const U8: u32 = 5121;
pub(crate) const I16: u32 = 5122;
pub(crate) const U16: u32 = 5123;
pub(crate) const U32: u32 = 5125;
pub(crate) const F32: u32 = 5126;

pub(crate) const SQUARE: [[f32; 3]; 4] = [
    [0.0, 0.0, 0.0],
    [2.0, 0.0, 0.0],
    [2.0, 2.0, 0.0],
    [0.0, 2.0, 0.0],
];

#[derive(Clone)]
pub(crate) struct Gltf {
    pub(crate) json: Value,
    pub(crate) binary: Vec<u8>,
}

impl Gltf {
    /// One node with a square. Accessor and view 0 hold its positions, and 1 its indices.
    pub(crate) fn square() -> Self {
        let json = json!({
            "asset": {"version": "2.0"},
            "scenes": [{"nodes": [0]}],
            "nodes": [{"mesh": 0}],
            "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1}]}],
            "accessors": [],
            "bufferViews": [],
        });
        let mut file = Self {
            json,
            binary: Vec::new(),
        };
        file.accessor(&SQUARE, F32, "VEC3");
        file.accessor(&[0u32, 1, 2, 0, 2, 3], U32, "SCALAR");
        file
    }

    /// A square with most of what the importer reads.
    pub(crate) fn rich() -> Self {
        let mut file = Self::square();
        let uvs = file.accessor(&[[0u8, 0], [255, 0], [255, 255], [0, 255]], U8, "VEC2");
        file.json["accessors"][uvs]["normalized"] = json!(true);
        file.primitive()["attributes"]["TEXCOORD_0"] = json!(uvs);
        file.primitive()["material"] = json!(0);
        let sparse_indices = file.view(&[2u16]);
        let values = file.view(&[[2.0f32, 2.0, 1.0]]);
        file.json["accessors"][0]["sparse"] = json!({
            "count": 1, "indices": {"bufferView": sparse_indices, "componentType": U16}, "values": {"bufferView": values},
        });
        let strip = json!({"attributes": {"POSITION": 0}, "mode": 5});
        file.push("/meshes/0/primitives", strip);
        let offsets = file.accessor(&[[0.0f32, 0.0, 5.0], [0.0, 0.0, 7.0]], F32, "VEC3");
        file.json["nodes"] = json!([
            {"name": "root", "rotation": [0, 0.6, 0, 0.8], "children": [1, 2]},
            {"mesh": 0, "extensions": {"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": offsets}}}},
            {"name": "eye", "camera": 0, "extensions": {"KHR_lights_punctual": {"light": 0}}},
        ]);
        file.json["cameras"] =
            json!([{"type": "perspective", "perspective": {"yfov": 0.5, "znear": 0.1}}]);
        file.json["extensions"]["KHR_lights_punctual"]["lights"] = json!([{"type": "spot", "intensity": 40, "range": 9, "spot": {"innerConeAngle": 0.25}}]);
        let transform = json!({"offset": [0.5, 0], "rotation": std::f64::consts::FRAC_PI_2, "scale": [2, 3], "texCoord": 1});
        file.json["materials"] = json!([{
            "name": "paint",
            "pbrMetallicRoughness": {
                "baseColorTexture": {"index": 0, "extensions": {"KHR_texture_transform": transform}},
                "metallicRoughnessTexture": {"index": 1},
            },
            "emissiveFactor": [1, 0.5, 0],
            "alphaMode": "MASK",
            "extensions": {
                "KHR_materials_emissive_strength": {"emissiveStrength": 4},
                "KHR_materials_specular": {"specularFactor": 0.25},
            },
        }, {"name": "unused", "normalTexture": {"index": 2}}]);
        file.json["textures"] = json!([{"source": 1, "sampler": 0}, {"source": 2}, {"source": 0}]);
        // These are OpenGL's `NEAREST`, `CLAMP_TO_EDGE` and `MIRRORED_REPEAT`.
        file.json["samplers"] = json!([{"magFilter": 9728, "wrapS": 33071, "wrapT": 33648}]);
        let pixels = file.view(b"pixels");
        file.json["images"] =
            json!([{"uri": "unused.png"}, {"uri": "maps/old%20wall.png"}, {"bufferView": pixels}]);
        file
    }

    /// The square with a morph, which lifts corner 2 by 4 along Z, and a skin. Corner 0 follows node 1, which
    /// stays put. Corners 2 and 3 follow node 2 at (0, 2, 0), and corner 1 both. In the clip, node 2 makes a
    /// quarter turn about Z from 1 s to 3 s, while the morph's weight goes from 0 to 1.
    pub(crate) fn rigged() -> Self {
        let mut file = Self::square();
        let joints = file.accessor(
            &[[0u8, 9, 9, 9], [0, 1, 0, 0], [1, 0, 0, 0], [0, 0, 0, 1]],
            U8,
            "VEC4",
        );
        let weights = [
            [1f32, 0.0, 0.0, 0.0],
            [0.25, 0.25, 0.0, 0.0],
            [1.0, 0.0, 0.0, 0.0],
            [0.0, 0.0, 0.0, 1.0],
        ];
        let weights = file.accessor(&weights, F32, "VEC4");
        let lift = file.accessor(
            &[[0f32; 3], [0.0; 3], [0.0, 0.0, 4.0], [0.0; 3]],
            F32,
            "VEC3",
        );
        file.primitive()["attributes"] =
            json!({"POSITION": 0, "JOINTS_0": joints, "WEIGHTS_0": weights});
        file.primitive()["targets"] = json!([{"POSITION": lift}]);
        file.json["meshes"][0]["extras"]["targetNames"] = json!(["lift"]);
        let inverse_binds = file.accessor(
            &[Mat4::IDENTITY, Mat4::from_translation(Vec3::Y * -2.0)]
                .map(|matrix| matrix.to_cols_array()),
            F32,
            "MAT4",
        );
        file.json["skins"] = json!([{"joints": [1, 2], "inverseBindMatrices": inverse_binds}]);
        // A skinned mesh ignores its own node's transform.
        file.json["nodes"] = json!([{"mesh": 0, "skin": 0, "scale": [9, 9, 9]}, {"children": [2]}, {"translation": [0, 2, 0]}]);
        file.json["scenes"][0]["nodes"] = json!([0, 1]);
        let rotations = file.accessor(
            &[
                [0.0, 0.0, 0.0, 1.0],
                [0.0, 0.0, FRAC_1_SQRT_2, FRAC_1_SQRT_2],
            ],
            F32,
            "VEC4",
        );
        file.animate(2, "rotation", "LINEAR", rotations);
        let weights = file.accessor(&[0f32, 1.0], F32, "SCALAR");
        file.animate(0, "weights", "LINEAR", weights);
        file
    }

    /// Adds a channel to the first clip, with keys at 1 s and 3 s.
    pub(crate) fn animate(&mut self, node: usize, path: &str, interpolation: &str, output: usize) {
        if self.json["animations"].is_null() {
            self.json["animations"] = json!([{"name": "wave", "samplers": [], "channels": []}]);
        }
        let input = self.accessor(&[1f32, 3.0], F32, "SCALAR");
        let sampler = self.push(
            "/animations/0/samplers",
            json!({"input": input, "output": output, "interpolation": interpolation}),
        );
        self.push(
            "/animations/0/channels",
            json!({"sampler": sampler, "target": {"node": node, "path": path}}),
        );
    }

    /// Appends an item to the array at a JSON pointer, and returns its index.
    pub(crate) fn push(&mut self, pointer: &str, item: Value) -> usize {
        let list = self
            .json
            .pointer_mut(pointer)
            .unwrap()
            .as_array_mut()
            .unwrap();
        list.push(item);
        list.len() - 1
    }

    /// Appends `data` to the buffer, and returns the index of a new view of it.
    pub(crate) fn view<T: Pod>(&mut self, data: &[T]) -> usize {
        let view =
            json!({"buffer": 0, "byteOffset": self.binary.len(), "byteLength": size_of_val(data)});
        self.binary.extend_from_slice(bytemuck::cast_slice(data));
        self.binary.resize(self.binary.len().next_multiple_of(4), 0);
        self.json["buffers"] = json!([{"byteLength": self.binary.len()}]);
        self.push("/bufferViews", view)
    }

    pub(crate) fn accessor<T: Pod>(
        &mut self,
        data: &[T],
        component: u32,
        element_type: &str,
    ) -> usize {
        let view = self.view(data);
        self.push(
            "/accessors",
            json!({"bufferView": view, "componentType": component, "count": data.len(), "type": element_type}),
        )
    }

    pub(crate) fn primitive(&mut self) -> &mut Value {
        &mut self.json["meshes"][0]["primitives"][0]
    }

    /// JSON whose buffer is at `uri`.
    pub(crate) fn text(&self, uri: &str) -> Vec<u8> {
        let mut json = self.json.clone();
        json["buffers"][0]["uri"] = json!(uri);
        json.to_string().into_bytes()
    }

    pub(crate) fn glb(&self) -> Vec<u8> {
        let mut json = self.json.to_string().into_bytes();
        json.resize(json.len().next_multiple_of(4), b' ');
        let word = |value: usize| (value as u32).to_le_bytes();
        // The file's header has 12 bytes, and each chunk's header has 8.
        let total = 12 + 2 * 8 + json.len() + self.binary.len();
        let binary = &self.binary[..];
        [
            b"glTF",
            &word(2)[..],
            &word(total),
            &word(json.len()),
            b"JSON",
            &json,
            &word(binary.len()),
            b"BIN\0",
            binary,
        ]
        .concat()
    }

    pub(crate) fn import(&self) -> Result<Model, ImportError> {
        support::import(GLTF, &self.glb(), &[])
    }
}
