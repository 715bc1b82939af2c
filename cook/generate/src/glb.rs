//! Writes a model's primitives as a self-contained GLB file.

use bytemuck::cast_slice;
use glam::Vec3;
use serde_json::{Value, json};

use crate::mesh::{Material, Mesh, Primitive};

/// glTF's numbers for component types, buffer targets and a wrapping mode.
const UNSIGNED_INT: u32 = 5125;
const FLOAT: u32 = 5126;
const ARRAY_BUFFER: u32 = 34962;
const ELEMENT_ARRAY_BUFFER: u32 = 34963;
const CLAMP_TO_EDGE: u32 = 33071;

const HEADER_BYTES: usize = 12;
const GLB_VERSION: usize = 2;
const TRANSMISSION: &str = "KHR_materials_diffuse_transmission";

/// Encodes a file with one node, whose mesh has these primitives.
pub(crate) fn encode_glb(name: &str, primitives: &[Primitive]) -> Vec<u8> {
    let document = json!({
        "asset": { "version": "2.0", "generator": "Cookhouse" },
        "scene": 0,
        "scenes": [{ "nodes": [0] }],
        "nodes": [{ "name": name, "mesh": 0 }],
        "extensionsUsed": ["KHR_materials_specular"],
    });
    let mut file = GlbWriter {
        document,
        binary: Vec::new(),
    };
    let primitives: Value = primitives
        .iter()
        .map(|primitive| file.add_primitive(primitive))
        .collect();
    file.push("meshes", json!({ "name": name, "primitives": primitives }));
    file.finish()
}

struct GlbWriter {
    document: Value,
    binary: Vec<u8>,
}

impl GlbWriter {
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

    fn add_view(&mut self, bytes: &[u8], mut view: Value) -> usize {
        view["buffer"] = 0.into();
        view["byteOffset"] = self.binary.len().into();
        view["byteLength"] = bytes.len().into();
        self.binary.extend_from_slice(bytes);
        self.binary.resize(self.binary.len().next_multiple_of(4), 0);
        self.push("bufferViews", view)
    }

    fn add_attribute<const N: usize>(&mut self, values: impl Iterator<Item = [f32; N]>) -> usize {
        let values: Vec<_> = values.collect();
        let view = self.add_view(
            cast_slice(values.as_flattened()),
            json!({ "target": ARRAY_BUFFER }),
        );
        let kind = format!("VEC{N}");
        self.push(
            "accessors",
            json!({ "bufferView": view, "componentType": FLOAT, "type": kind, "count": values.len() }),
        )
    }

    fn add_texture(&mut self, png: &[u8], sampler: Value) -> Value {
        let view = self.add_view(png, json!({}));
        let source = self.push(
            "images",
            json!({ "bufferView": view, "mimeType": "image/png" }),
        );
        let sampler = self.push("samplers", sampler);
        let index = self.push("textures", json!({ "source": source, "sampler": sampler }));
        json!({ "index": index })
    }

    fn add_material(&mut self, primitive: &Primitive) -> usize {
        let mut material = json!({ "name": primitive.name });
        let color_texture;
        let roughness;
        let specular;
        match &primitive.material {
            Material::Solid { color, normal } => {
                if let Some(normal) = normal {
                    material["normalTexture"] = self.add_texture(normal, json!({}));
                }
                color_texture = self.add_texture(color, json!({}));
                roughness = 0.9;
                specular = 0.3;
            }
            Material::Impostor { color } => {
                material["alphaMode"] = "MASK".into();
                color_texture = self.add_texture(color, json!({}));
                roughness = 0.9;
                specular = 0.0;
            }
            Material::Foliage {
                color,
                transmission,
            } => {
                self.push("extensionsUsed", TRANSMISSION.into());
                let sampler = json!({ "wrapS": CLAMP_TO_EDGE, "wrapT": CLAMP_TO_EDGE });
                color_texture = self.add_texture(color, sampler);
                roughness = 0.7;
                specular = 0.1;
                material["extensions"][TRANSMISSION] = json!({
                    "diffuseTransmissionFactor": transmission,
                    "diffuseTransmissionColorTexture": color_texture,
                });
                material["alphaMode"] = "MASK".into();
                material["doubleSided"] = true.into();
            }
        }
        material["pbrMetallicRoughness"] = json!({
            "baseColorTexture": color_texture,
            "metallicFactor": 0,
            "roughnessFactor": roughness,
        });
        material["extensions"]["KHR_materials_specular"] = json!({ "specularFactor": specular });
        self.push("materials", material)
    }

    fn add_primitive(&mut self, primitive: &Primitive) -> Value {
        let Mesh {
            vertices,
            triangles,
        } = &primitive.mesh;
        let positions = || vertices.iter().map(|vertex| vertex.position);
        let position = self.add_attribute(positions().map(Vec3::into));
        let accessor = &mut self.document["accessors"][position];
        accessor["min"] = positions().fold(Vec3::MAX, Vec3::min).to_array().into();
        accessor["max"] = positions().fold(Vec3::MIN, Vec3::max).to_array().into();
        let normal = self.add_attribute(vertices.iter().map(|vertex| vertex.normal.to_array()));
        let uv = self.add_attribute(vertices.iter().map(|vertex| vertex.uv.to_array()));
        let colors = vertices.iter().map(|vertex| vertex.color.min(Vec3::ONE));
        let color = self.add_attribute(colors.map(|color| color.to_array()));
        let attributes =
            json!({ "POSITION": position, "NORMAL": normal, "TEXCOORD_0": uv, "COLOR_0": color });
        let view = self.add_view(
            cast_slice(triangles),
            json!({ "target": ELEMENT_ARRAY_BUFFER }),
        );
        let accessor = json!({
            "bufferView": view,
            "componentType": UNSIGNED_INT,
            "type": "SCALAR",
            "count": triangles.len() * 3,
        });
        let indices = self.push("accessors", accessor);
        let material = self.add_material(primitive);
        json!({ "attributes": attributes, "indices": indices, "material": material })
    }

    fn finish(mut self) -> Vec<u8> {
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
        [
            b"glTF",
            &word(GLB_VERSION),
            &word(HEADER_BYTES + chunks.len()),
            &chunks[..],
        ]
        .concat()
    }
}
