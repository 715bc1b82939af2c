//! Binary glTF, with a primitive for each surface. Materials keep their factors, not their textures.

use std::io::{self, Write};

use bytemuck::cast_slice;
use glam::Vec3;
use serde_json::{Value, json};

use super::surfaces::Surface;

const FLOAT: u32 = 5126;
const UNSIGNED_INT: u32 = 5125;

/// The binary chunk, with one view and one accessor for each array.
#[derive(Default)]
struct Arrays<'a> {
    data: Vec<&'a [u8]>,
    length: usize,
    views: Vec<Value>,
    accessors: Vec<Value>,
}

impl<'a> Arrays<'a> {
    fn add(&mut self, bytes: &'a [u8], component: u32, width: usize) -> usize {
        let kind = ["SCALAR", "VEC2", "VEC3", "VEC4"][width - 1];
        let view = self.views.len();
        let count = bytes.len() / 4 / width;
        self.views
            .push(json!({ "buffer": 0, "byteOffset": self.length, "byteLength": bytes.len() }));
        self.accessors.push(
            json!({ "bufferView": view, "componentType": component, "type": kind, "count": count }),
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
        let mut attributes = json!({ "POSITION": position, "NORMAL": self.add(cast_slice(&surface.normals), FLOAT, 3) });
        for (name, bytes, width) in [
            ("TEXCOORD_0", cast_slice(&surface.uvs), 2),
            ("COLOR_0", cast_slice(&surface.colors), 4),
        ] {
            if !<[u8]>::is_empty(bytes) {
                attributes[name] = self.add(bytes, FLOAT, width).into();
            }
        }
        let indices = self.add(cast_slice(&surface.triangles), UNSIGNED_INT, 1);
        json!({ "attributes": attributes, "indices": indices, "material": material })
    }
}

/// `asset` comes first, where a later export looks for its mark.
#[derive(serde::Serialize)]
struct Document {
    asset: Value,
    #[serde(flatten)]
    rest: Value,
}

pub(super) fn write(surfaces: &[Surface], out: &mut dyn Write) -> io::Result<()> {
    let mut arrays = Arrays::default();
    let primitives: Vec<Value> = surfaces
        .iter()
        .enumerate()
        .map(|(index, surface)| arrays.primitive(surface, index))
        .collect();
    let material = |Surface { material: m, .. }: &Surface| {
        let factors = json!({ "baseColorFactor": m.base_color, "metallicFactor": m.metallic, "roughnessFactor": m.roughness });
        json!({ "name": m.name, "doubleSided": m.double_sided, "pbrMetallicRoughness": factors })
    };
    // glTF allows no empty arrays, so an empty scene has none of these.
    let mut document = if surfaces.is_empty() {
        json!({ "scenes": [{}] })
    } else {
        json!({
            "scenes": [{ "nodes": [0] }],
            "nodes": [{ "mesh": 0 }],
            "meshes": [{ "primitives": primitives }],
            "materials": surfaces.iter().map(material).collect::<Value>(),
            "accessors": arrays.accessors,
            "bufferViews": arrays.views,
            "buffers": [{ "byteLength": arrays.length }],
        })
    };
    document["scene"] = 0.into();
    let asset = json!({ "version": "2.0", "generator": cookhouse_outputs::OUTPUT_MARK });
    let mut text = serde_json::to_vec(&Document {
        asset,
        rest: document,
    })?;
    text.resize(text.len().next_multiple_of(4), b' ');

    let word = |number: usize| {
        u32::try_from(number)
            .map(u32::to_le_bytes)
            .map_err(|_| io::Error::other("a GLB holds 4 GiB at most"))
    };
    let binary_chunk = if surfaces.is_empty() {
        0
    } else {
        8 + arrays.length
    };
    out.write_all(
        [
            *b"glTF",
            word(2)?,
            word(20 + text.len() + binary_chunk)?,
            word(text.len())?,
            *b"JSON",
        ]
        .as_flattened(),
    )?;
    out.write_all(&text)?;
    if !surfaces.is_empty() {
        out.write_all([word(arrays.length)?, *b"BIN\0"].as_flattened())?;
    }
    arrays
        .data
        .iter()
        .try_for_each(|bytes| out.write_all(bytes))
}
