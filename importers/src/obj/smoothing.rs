//! Normals from OBJ smoothing groups: polygons share a normal at a vertex only within one group.

use std::collections::BTreeMap;

use glam::DVec3;

use crate::convert::vector;

/// A normal for each corner of each mesh that needs them, by the mesh's index.
///
/// `changes` is [`super::outline::Outline::smoothing`]. ufbx keeps meshes and faces in the file's order,
/// so counting polygons finds their groups. Those before the first `s` get zero normals.
pub(super) fn normals(
    scene: &ufbx::Scene,
    changes: &[(usize, u64)],
) -> BTreeMap<u32, Vec<[f32; 3]>> {
    let mut normals = BTreeMap::new();
    // Exporters write `s off` by habit, even for scans: alone, it does not ask for flat shading.
    if changes.iter().all(|&(_, group)| group == 0) {
        return normals;
    }
    let mut first = 0;
    for mesh in &scene.meshes {
        let polygons = || mesh.faces.iter().filter(|face| face.num_indices >= 3);
        let given = &mesh.vertex_normal;
        let complete = given.exists
            && given
                .indices
                .iter()
                .all(|&index| (index as usize) < given.values.len());
        if !complete {
            let grouped = polygons().zip(first..).filter_map(|(face, polygon)| {
                let change = changes
                    .partition_point(|&(start, _)| start <= polygon)
                    .checked_sub(1)?;
                Some((changes[change].1, *face))
            });
            let grouped: Vec<_> = grouped.collect();
            if !grouped.is_empty() {
                normals.insert(mesh.element.typed_id, smooth(mesh, grouped));
            }
        }
        first += polygons().count();
    }
    normals
}

fn smooth(mesh: &ufbx::Mesh, mut faces: Vec<(u64, ufbx::Face)>) -> Vec<[f32; 3]> {
    let positions = &mesh.vertex_position;
    // Each corner of a face with its vertex. A bad index is reported when the mesh is converted.
    let corners = |face: ufbx::Face| {
        let all = face.index_begin as usize..(face.index_begin + face.num_indices) as usize;
        all.map(|corner| (corner, positions.indices[corner] as usize))
            .filter(|(_, vertex)| *vertex < positions.values.len())
    };
    let mut normals = vec![[0.0; 3]; mesh.num_indices];
    let mut sums = vec![DVec3::ZERO; positions.values.len()];
    let mut outline = Vec::new();
    faces.sort_by_key(|&(group, _)| group);
    // In group 0, each face is a group of its own.
    for group in faces.chunk_by(|a, b| a.0 == b.0 && a.0 != 0) {
        for &(_, face) in group {
            outline.clear();
            outline.extend(corners(face).map(|(_, vertex)| vector(positions.values[vertex])));
            // Twice the polygon's vector area, so that larger polygons weigh more.
            let area: DVec3 = outline
                .array_windows()
                .map(|&[a, b]| (a - outline[0]).cross(b - outline[0]))
                .sum();
            for (_, vertex) in corners(face) {
                sums[vertex] += area;
            }
        }
        let members = || group.iter().flat_map(|&(_, face)| corners(face));
        for (corner, vertex) in members() {
            normals[corner] = sums[vertex].normalize_or_zero().as_vec3().into()
        }
        for (_, vertex) in members() {
            sums[vertex] = DVec3::ZERO;
        }
    }
    normals
}
