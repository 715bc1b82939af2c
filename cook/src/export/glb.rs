//! Binary glTF, with a primitive for each surface. Materials keep their factors, not their textures.

use std::io::{self, Write};

use bytemuck::cast_slice;
use glam::Vec3;
use serde_json::{Value, json};

use super::surface::Surface;

// These are glTF's codes for component types.
const FLOAT: u32 = 5126;
const UNSIGNED_INT: u32 = 5125;
const COMPONENT_BYTES: usize = 4;

const GLB_VERSION: usize = 2;
const FILE_HEADER_BYTES: usize = 12;
const CHUNK_HEADER_BYTES: usize = 8;

/// The binary chunk, with one view and one accessor for each array.
#[derive(Default)]
struct BinaryChunk<'a> {
    data: Vec<&'a [u8]>,
    length: usize,
    views: Vec<Value>,
    accessors: Vec<Value>,
}

impl<'a> BinaryChunk<'a> {
    /// Appends an array, and returns the index of its accessor.
    fn add(&mut self, bytes: &'a [u8], component_type: u32, components: usize) -> usize {
        let kind = ["SCALAR", "VEC2", "VEC3", "VEC4"][components - 1];
        let view = self.views.len();
        let count = bytes.len() / COMPONENT_BYTES / components;
        self.views
            .push(json!({ "buffer": 0, "byteOffset": self.length, "byteLength": bytes.len() }));
        self.accessors.push(
            json!({ "bufferView": view, "componentType": component_type, "type": kind, "count": count }),
        );
        self.data.push(bytes);
        self.length += bytes.len();
        view
    }

    fn primitive(&mut self, surface: &'a Surface, material: usize) -> Value {
        let position = self.add(cast_slice(&surface.positions), FLOAT, 3);
        self.accessors[position]["min"] =
            json!(surface.positions.iter().copied().fold(Vec3::MAX, Vec3::min));
        self.accessors[position]["max"] =
            json!(surface.positions.iter().copied().fold(Vec3::MIN, Vec3::max));
        let normal = self.add(cast_slice(&surface.normals), FLOAT, 3);
        let mut attributes = json!({ "POSITION": position, "NORMAL": normal });
        if !surface.uvs.is_empty() {
            attributes["TEXCOORD_0"] = self.add(cast_slice(&surface.uvs), FLOAT, 2).into();
        }
        if !surface.colors.is_empty() {
            attributes["COLOR_0"] = self.add(cast_slice(&surface.colors), FLOAT, 4).into();
        }
        let indices = self.add(cast_slice(&surface.triangles), UNSIGNED_INT, 1);
        json!({ "attributes": attributes, "indices": indices, "material": material })
    }
}

/// Puts `asset` first in the file, where a later export looks for the mark that lets it overwrite this one.
#[derive(serde::Serialize)]
struct Document {
    asset: Value,
    #[serde(flatten)]
    rest: Value,
}

pub(super) fn write(surfaces: &[Surface], out: &mut dyn Write) -> io::Result<()> {
    let mut binary = BinaryChunk::default();
    let primitives: Vec<Value> = surfaces
        .iter()
        .enumerate()
        .map(|(index, surface)| binary.primitive(surface, index))
        .collect();
    // glTF allows no empty arrays, so an empty scene has none of these.
    let mut document = if surfaces.is_empty() {
        json!({ "scenes": [{}] })
    } else {
        json!({
            "scenes": [{ "nodes": [0] }],
            "nodes": [{ "mesh": 0 }],
            "meshes": [{ "primitives": primitives }],
            "materials": surfaces.iter().map(material_json).collect::<Value>(),
            "accessors": binary.accessors,
            "bufferViews": binary.views,
            "buffers": [{ "byteLength": binary.length }],
        })
    };
    document["scene"] = 0.into();
    let asset = json!({ "version": "2.0", "generator": cookhouse_outputs::OUTPUT_MARK });
    let mut text = serde_json::to_vec(&Document {
        asset,
        rest: document,
    })?;
    // GLB pads the JSON chunk with spaces to a multiple of four bytes.
    text.resize(text.len().next_multiple_of(4), b' ');
    write_container(&text, &binary, out)
}

fn material_json(surface: &Surface) -> Value {
    let material = surface.material;
    json!({
        "name": material.name,
        "doubleSided": material.double_sided,
        "pbrMetallicRoughness": {
            "baseColorFactor": material.base_color,
            "metallicFactor": material.metallic,
            "roughnessFactor": material.roughness,
        },
    })
}

/// Writes the file's header, the JSON chunk and, unless it is empty, the binary chunk.
fn write_container(json: &[u8], binary: &BinaryChunk, out: &mut dyn Write) -> io::Result<()> {
    let word = |number: usize| {
        u32::try_from(number)
            .map(u32::to_le_bytes)
            .map_err(|_| io::Error::other("a GLB holds 4 GiB at most"))
    };
    let has_binary = !binary.data.is_empty();
    let mut file_bytes = FILE_HEADER_BYTES + CHUNK_HEADER_BYTES + json.len();
    if has_binary {
        file_bytes += CHUNK_HEADER_BYTES + binary.length;
    }
    out.write_all([*b"glTF", word(GLB_VERSION)?, word(file_bytes)?].as_flattened())?;
    out.write_all([word(json.len())?, *b"JSON"].as_flattened())?;
    out.write_all(json)?;
    if has_binary {
        out.write_all([word(binary.length)?, *b"BIN\0"].as_flattened())?;
    }
    for bytes in &binary.data {
        out.write_all(bytes)?;
    }
    Ok(())
}
