//! Detects meshes whose tangents have been flipped, as exporters do to make up for a DirectX normal map.

use std::collections::BTreeSet;

use cookhouse_importers::{Mesh, Model};
use glam::{Vec2, Vec3, Vec4};

/// The materials that lie on a mesh whose own tangents run against its texture coordinates.
pub(crate) fn reversed_tangents(model: &Model) -> BTreeSet<u32> {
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
