//! What a normal map's surroundings say of its convention: the settings, its name, and the model that wears it.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;
use cookhouse_bake::texture::Convention;
use cookhouse_formats::scene::Slot;
use cookhouse_formats::settings::NormalConvention;
use cookhouse_importers::{Mesh, Model, names_normals};
use glam::{Vec2, Vec3, Vec4};

use super::plan::Plan;
use super::record::{ImageOrigin, ModelRecord};
use super::rules::ProjectRules;

/// Of the image in a material's slot.
pub(super) fn of_slot(
    record: &ModelRecord,
    material: usize,
    slot: Slot,
    setting: NormalConvention,
) -> Convention {
    if !matches!(slot, Slot::Normal | Slot::ClearcoatNormal) {
        return Convention::OpenGl;
    }
    let texture = &record.materials[material].textures[&slot];
    // Exporters make up for a DirectX map in these two ways, and inverting it too would undo that.
    let is_compensated = record.reversed_tangents.contains(&(material as u32))
        || texture.transform.matrix2.determinant() < 0.0;
    if is_compensated {
        return Convention::of(setting, "", Convention::OpenGl);
    }
    let (name, origin) = &record.images[texture.texture as usize];
    let name = if let ImageOrigin::File(reference) = origin {
        reference
    } else {
        name
    };
    Convention::of(
        setting,
        name,
        if record.is_explicit {
            Convention::SpecifiedOpenGl
        } else {
            Convention::Unknown
        },
    )
}

/// Whether the image in a material's slot is named like a normal map.
pub(super) fn is_named_as_normals(record: &ModelRecord, material: usize, slot: Slot) -> bool {
    let image = record.materials[material].textures[&slot].texture;
    names_normals(&record.images[image as usize].0)
}

/// The materials that lie on a mesh whose own tangents run against its texture coordinates.
pub(super) fn reversed_tangents(model: &Model) -> BTreeSet<u32> {
    let by_mesh: Vec<[bool; 2]> = model
        .meshes
        .iter()
        .map(|mesh| [0, 1].map(|uv_set| has_reversed_tangents(mesh, uv_set)))
        .collect();
    let mut materials = BTreeSet::new();
    for used in model.nodes.iter().filter_map(|node| node.mesh.as_ref()) {
        for &material in used.material_lists().flatten() {
            let uv_set = model.materials[material as usize].tangent_uv_set();
            if uv_set.is_some_and(|set| by_mesh[used.mesh as usize][usize::from(set == 1)]) {
                materials.insert(material);
            }
        }
    }
    materials
}

/// Whether, on most triangles, the tangent does not run across the image or the bitangent does not run up it.
fn has_reversed_tangents(mesh: &Mesh, uv_set: usize) -> bool {
    let uvs = &mesh.uvs[uv_set];
    if mesh.tangents.is_empty() || uvs.is_empty() {
        return false;
    }
    let mut balance = 0_i64;
    for triangle in mesh.indices.as_chunks::<3>().0 {
        let [a, b, c] = triangle.map(|index| index as usize);
        let [first, second] =
            [b, c].map(|to| Vec3::from(mesh.positions[to]) - Vec3::from(mesh.positions[a]));
        let [first_uv, second_uv] = [b, c].map(|to| Vec2::from(uvs[to]) - Vec2::from(uvs[a]));
        let uv_area = first_uv.perp_dot(second_uv);
        let across = (first * second_uv.y - second * first_uv.y) * uv_area.signum();
        let down = (second * first_uv.x - first * second_uv.x) * uv_area.signum();
        let tangent = Vec4::from(mesh.tangents[a]);
        let normal = mesh
            .normals
            .get(a)
            .map_or_else(|| first.cross(second), |&normal| normal.into());
        let bitangent = normal.cross(tangent.truncate()) * tangent.w;
        if uv_area != 0.0 && bitangent != Vec3::ZERO {
            balance += if tangent.truncate().dot(across) < 0.0 || bitangent.dot(down) > 0.0 {
                1
            } else {
                -1
            };
        }
    }
    balance > 0
}

/// Of a terrain layer's normals. The project's rules for the image go over the scene's settings.
pub(super) fn of_layer(path: &Path, plan: &Plan, rules: &mut ProjectRules) -> Result<Convention> {
    let [_, of_image] = rules.of(path)?;
    let setting = match (
        rules.settings(&of_image)?.texture.normal_convention,
        &plan.array_settings,
    ) {
        (NormalConvention::Auto, Some(of_scene)) => of_scene.normal_convention,
        (setting, _) => setting,
    };
    Ok(Convention::of(
        setting,
        &path.to_string_lossy(),
        Convention::Unknown,
    ))
}
