//! Adds the meshes, and puts them on their nodes.
//!
//! A glTF mesh names its materials. Instances that differ in material or tint therefore get
//! separate meshes, which share their vertices.

use std::collections::{BTreeMap, HashMap};

use anyhow::Result;
use cookhouse_formats::animation::Deformation;
use cookhouse_formats::mesh::Tolerance;
use cookhouse_formats::pack::Pack;
use cookhouse_formats::scene::{Material, MeshUse};
use serde_json::{Value, json};

use super::detail::SharedMeshes;
use super::document::{Document, VARIANTS};
use super::geometry::{Attribute, Geometry, Part};
use super::materials::Materials;

pub(super) fn add(
    document: &mut Document,
    pack: &Pack,
    shared: &SharedMeshes,
    tolerance: Tolerance,
) -> Result<()> {
    let mut materials = Materials::new(pack, &shared.instances.scene.materials);
    for (&mesh, users) in &shared.users {
        let geometry = Geometry::read(shared, mesh, tolerance)?;
        let mut parts = geometry.store_parts(&mut document.binary)?;
        if parts.is_empty() {
            continue;
        }
        let morphed = geometry
            .deformation
            .filter(|deformation| !target_names(deformation).is_empty());
        let mut by_look = HashMap::new();
        for user in users {
            let mesh_use = user.mesh_use;
            let look = (
                &mesh_use.materials,
                &mesh_use.variants,
                mesh_use.tint.map(f32::to_bits),
            );
            let index = match by_look.get(&look) {
                Some(&index) => index,
                None => {
                    let mut mesh =
                        mesh_json(document, &mut materials, &geometry, &mut parts, mesh_use)?;
                    mesh["name"] = pack.manifest().meshes[mesh_use.mesh as usize]
                        .name
                        .as_str()
                        .into();
                    if let Some(deformation) = morphed {
                        mesh["extras"]["targetNames"] = target_names(deformation).into();
                    }
                    document.push("meshes", mesh)
                }
            };
            by_look.insert(look, index);
            let node = &mut document.nodes[user.node];
            node["mesh"] = index.into();
            if let (Some(deformation), Some(deform)) = (morphed, &mesh_use.deform) {
                node["weights"] = deformation.shape_weights(&deform.weights).into();
            }
        }
    }
    Ok(())
}

fn mesh_json(
    document: &mut Document,
    materials: &mut Materials,
    geometry: &Geometry,
    parts: &mut BTreeMap<usize, Part>,
    mesh_use: &MeshUse,
) -> Result<Value> {
    let mut primitives = Vec::new();
    for (&number, part) in parts {
        let sources = mesh_use
            .material_lists()
            .map(|list| materials.source(list[number]));
        let attributes = attributes(geometry, &Vec::from_iter(sources));
        let mut primitive = part.primitive(&mut document.binary, &attributes);
        let usual = mesh_use.materials[number];
        primitive["material"] = materials.index(document, usual, mesh_use.tint)?.into();
        let mut mappings = Vec::new();
        for (name, list) in &mesh_use.variants {
            let variant = document.intern("variants", json!({ "name": name }));
            let material = materials.index(document, list[number], mesh_use.tint)?;
            mappings.push(json!({ "material": material, "variants": [variant] }));
        }
        if !mappings.is_empty() {
            document.extension(&mut primitive, VARIANTS)["mappings"] = mappings.into();
        }
        primitives.push(primitive);
    }
    Ok(json!({ "primitives": primitives }))
}

/// The attributes of a part that has the first of `materials`, and the others in its variants.
fn attributes(geometry: &Geometry, materials: &[&Material]) -> Vec<Attribute> {
    // glTF requires every set of coordinates that a texture uses. A missing one is all zeros.
    let textures = materials
        .iter()
        .flat_map(|material| material.textures.values());
    let needed_sets = textures.map(|texture| usize::from(texture.uv_set == 1) + 1);
    let uv_sets = needed_sets.fold(geometry.uv_sets, usize::max);
    let mut attributes: Vec<Attribute> = (0..uv_sets).map(Attribute::Uv).collect();
    // glTF shades a primitive flat if it has no normals.
    if !materials[0].flat_shaded {
        attributes.push(Attribute::Normal);
        if geometry.has_tangents {
            attributes.push(Attribute::Tangent);
        }
    }
    if geometry.has_colors && !materials[0].ignores_vertex_colors {
        attributes.push(Attribute::Color);
    }
    attributes
}

/// The name of each morph target. An in-between is named after its morph and its weight.
fn target_names(deformation: &Deformation) -> Vec<String> {
    let mut names = Vec::new();
    for morph in &deformation.morphs {
        for shape in &morph.shapes {
            if shape.at == 1.0 {
                names.push(morph.name.clone());
            } else {
                names.push(format!("{} {}", morph.name, shape.at));
            }
        }
    }
    names
}
