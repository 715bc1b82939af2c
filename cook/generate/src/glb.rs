//! Writes a model's parts as a self-contained GLB file.

use bytemuck::cast_slice;
use glam::Vec3;
use serde_json::{Value, json};

use crate::mesh::{Material, Mesh, Part};

/// glTF's numbers for component types, buffer targets and a wrapping mode.
const UNSIGNED_INT: u32 = 5125;
const FLOAT: u32 = 5126;
const ARRAY_BUFFER: u32 = 34962;
const ELEMENT_ARRAY_BUFFER: u32 = 34963;
const CLAMP_TO_EDGE: u32 = 33071;

/// One node with one mesh, and a primitive for each part.
pub(crate) fn glb(name: &str, parts: &[Part]) -> Vec<u8> {
    let document = json!({
        "asset": { "version": "2.0", "generator": "Cookhouse" },
        "scene": 0,
        "scenes": [{ "nodes": [0] }],
        "nodes": [{ "name": name, "mesh": 0 }],
        "extensionsUsed": ["KHR_materials_specular"],
    });
    let mut file = Glb {
        document,
        binary: Vec::new(),
    };
    let primitives: Value = parts.iter().map(|part| file.primitive(part)).collect();
    file.push("meshes", json!({ "name": name, "primitives": primitives }));
    file.bytes()
}

struct Glb {
    document: Value,
    binary: Vec<u8>,
}

impl Glb {
    /// Appends to one of the document's lists, and returns the index there.
    fn push(&mut self, list: &str, item: Value) -> usize {
        let mut items = self.document[list]
            .as_array_mut()
            .map(std::mem::take)
            .unwrap_or_default();
        let index = items.len();
        items.push(item);
        self.document[list] = items.into();
        index
    }

    fn view(&mut self, bytes: &[u8], mut view: Value) -> usize {
        (view["buffer"], view["byteOffset"], view["byteLength"]) =
            (0.into(), self.binary.len().into(), bytes.len().into());
        self.binary.extend_from_slice(bytes);
        self.binary.resize(self.binary.len().next_multiple_of(4), 0);
        self.push("bufferViews", view)
    }

    fn attribute<const N: usize>(&mut self, values: impl Iterator<Item = [f32; N]>) -> usize {
        let values: Vec<_> = values.collect();
        let view = self.view(
            cast_slice(values.as_flattened()),
            json!({ "target": ARRAY_BUFFER }),
        );
        let kind = format!("VEC{N}");
        self.push(
            "accessors",
            json!({ "bufferView": view, "componentType": FLOAT, "type": kind, "count": values.len() }),
        )
    }

    fn texture(&mut self, png: &[u8], sampler: Value) -> Value {
        let view = self.view(png, json!({}));
        let source = self.push(
            "images",
            json!({ "bufferView": view, "mimeType": "image/png" }),
        );
        let sampler = self.push("samplers", sampler);
        json!({ "index": self.push("textures", json!({ "source": source, "sampler": sampler })) })
    }

    fn material(&mut self, part: &Part) -> usize {
        let mut material = json!({ "name": part.name });
        let (color, roughness, specular) = match &part.material {
            Material::Solid { color, normal } => {
                if let Some(normal) = normal {
                    material["normalTexture"] = self.texture(normal, json!({}));
                }
                (self.texture(color, json!({})), 0.9, 0.3)
            }
            Material::Impostor { color } => {
                material["alphaMode"] = "MASK".into();
                (self.texture(color, json!({})), 0.9, 0.0)
            }
            Material::Foliage {
                color,
                transmission,
            } => {
                const TRANSMISSION: &str = "KHR_materials_diffuse_transmission";
                self.push("extensionsUsed", TRANSMISSION.into());
                let color = self.texture(
                    color,
                    json!({ "wrapS": CLAMP_TO_EDGE, "wrapT": CLAMP_TO_EDGE }),
                );
                material["extensions"][TRANSMISSION] = json!({ "diffuseTransmissionFactor": transmission, "diffuseTransmissionColorTexture": color });
                (material["alphaMode"], material["doubleSided"]) = ("MASK".into(), true.into());
                (color, 0.7, 0.1)
            }
        };
        material["pbrMetallicRoughness"] =
            json!({ "baseColorTexture": color, "metallicFactor": 0, "roughnessFactor": roughness });
        material["extensions"]["KHR_materials_specular"] = json!({ "specularFactor": specular });
        self.push("materials", material)
    }

    fn primitive(&mut self, part: &Part) -> Value {
        let Mesh {
            vertices,
            triangles,
        } = &part.mesh;
        let positions = || vertices.iter().map(|vertex| vertex.position);
        let position = self.attribute(positions().map(Vec3::into));
        let accessor = &mut self.document["accessors"][position];
        accessor["min"] = positions().fold(Vec3::MAX, Vec3::min).to_array().into();
        accessor["max"] = positions().fold(Vec3::MIN, Vec3::max).to_array().into();
        let attributes = json!({
            "POSITION": position,
            "NORMAL": self.attribute(vertices.iter().map(|vertex| vertex.normal.to_array())),
            "TEXCOORD_0": self.attribute(vertices.iter().map(|vertex| vertex.uv.to_array())),
            "COLOR_0": self.attribute(vertices.iter().map(|vertex| vertex.color.min(Vec3::ONE).to_array())),
        });
        let view = self.view(
            cast_slice(triangles),
            json!({ "target": ELEMENT_ARRAY_BUFFER }),
        );
        let count = triangles.len() * 3;
        let indices = json!({ "bufferView": view, "componentType": UNSIGNED_INT, "type": "SCALAR", "count": count });
        json!({ "attributes": attributes, "indices": self.push("accessors", indices), "material": self.material(part) })
    }

    fn bytes(mut self) -> Vec<u8> {
        self.push("buffers", json!({ "byteLength": self.binary.len() }));
        // Another crate of the build may have turned on serde_json's `preserve_order`.
        self.document.sort_all_objects();
        let mut text = self.document.to_string().into_bytes();
        text.resize(text.len().next_multiple_of(4), b' ');
        let word = |number: usize| (number as u32).to_le_bytes();
        let chunks = [
            &word(text.len()),
            b"JSON",
            &text[..],
            &word(self.binary.len()),
            b"BIN\0",
            &self.binary,
        ]
        .concat();
        [b"glTF", &word(2), &word(12 + chunks.len()), &chunks[..]].concat()
    }
}
