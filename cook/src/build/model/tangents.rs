//! Detects meshes whose tangents have been flipped, as exporters do to make up for a DirectX normal map.

use std::collections::BTreeSet;

use cookhouse_importers::{Mesh, Model};
use glam::{Vec2, Vec3, Vec4};

/// The materials that are used on a mesh whose authored tangents run against its texture coordinates.
pub(crate) fn reversed_tangents(model: &Model) -> BTreeSet<u32> {
    let by_mesh: Vec<[bool; 2]> = model
        .meshes
        .iter()
        .map(|mesh| [0, 1].map(|uv_set| has_reversed_tangents(mesh, uv_set)))
        .collect();
    let mut materials = BTreeSet::new();
    for mesh_use in model.nodes.iter().filter_map(|node| node.mesh.as_ref()) {
        for &material in mesh_use.material_lists().flatten() {
            let uv_set = model.materials[material as usize].tangent_uv_set();
            if uv_set.is_some_and(|set| by_mesh[mesh_use.mesh as usize][usize::from(set == 1)]) {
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
    // Each reversed triangle votes +1 and each correct one -1, so the sum may be negative.
    let mut reversed_majority = 0_i64;
    for triangle in mesh.indices.as_chunks::<3>().0 {
        let [a, b, c] = triangle.map(|index| index as usize);
        let [edge1, edge2] =
            [b, c].map(|to| Vec3::from(mesh.positions[to]) - Vec3::from(mesh.positions[a]));
        let [uv_edge1, uv_edge2] = [b, c].map(|to| Vec2::from(uvs[to]) - Vec2::from(uvs[a]));
        let uv_area = uv_edge1.perp_dot(uv_edge2);
        let u_direction = (edge1 * uv_edge2.y - edge2 * uv_edge1.y) * uv_area.signum();
        let v_direction = (edge2 * uv_edge1.x - edge1 * uv_edge2.x) * uv_area.signum();
        let tangent = Vec4::from(mesh.tangents[a]);
        let normal = mesh
            .normals
            .get(a)
            .map_or_else(|| edge1.cross(edge2), |&normal| normal.into());
        let bitangent = normal.cross(tangent.truncate()) * tangent.w;
        // V runs down the image, so a correct bitangent points against `v_direction`.
        if uv_area != 0.0 && bitangent != Vec3::ZERO {
            reversed_majority +=
                if tangent.truncate().dot(u_direction) < 0.0 || bitangent.dot(v_direction) > 0.0 {
                    1
                } else {
                    -1
                };
        }
    }
    reversed_majority > 0
}
