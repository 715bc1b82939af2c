//! Writes a scene's world-space triangles as binary glTF, with a primitive for each material.
//! Materials keep their factors, but not their textures.

use std::io::{self, Write};

use bytemuck::cast_slice;
use serde_json::{Value, json};

use super::glb_file::{BinaryChunk, Component, write_glb};
use super::surface::Surface;

fn primitive<'a>(binary: &mut BinaryChunk<'a>, surface: &'a Surface, material: usize) -> Value {
    let position = binary.add(cast_slice(&surface.positions), Component::Float, 3);
    binary.set_bounds(position, &surface.positions);
    let normal = binary.add(cast_slice(&surface.normals), Component::Float, 3);
    let mut attributes = json!({ "POSITION": position, "NORMAL": normal });
    if !surface.uvs.is_empty() {
        attributes["TEXCOORD_0"] = binary
            .add(cast_slice(&surface.uvs), Component::Float, 2)
            .into();
    }
    if !surface.colors.is_empty() {
        attributes["COLOR_0"] = binary
            .add(cast_slice(&surface.colors), Component::Float, 4)
            .into();
    }
    let indices = binary.add(cast_slice(&surface.triangles), Component::UnsignedInt, 1);
    json!({ "attributes": attributes, "indices": indices, "material": material })
}

pub(super) fn write(surfaces: &[Surface], out: &mut dyn Write) -> io::Result<()> {
    let mut binary = BinaryChunk::default();
    let primitives: Vec<Value> = surfaces
        .iter()
        .enumerate()
        .map(|(index, surface)| primitive(&mut binary, surface, index))
        .collect();
    // glTF allows no empty arrays, so an empty scene has none of these.
    let document = if surfaces.is_empty() {
        json!({ "scenes": [{}] })
    } else {
        json!({
            "scenes": [{ "nodes": [0] }],
            "nodes": [{ "mesh": 0 }],
            "meshes": [{ "primitives": primitives }],
            "materials": surfaces.iter().map(material_json).collect::<Value>(),
        })
    };
    write_glb(document, binary, out)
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
