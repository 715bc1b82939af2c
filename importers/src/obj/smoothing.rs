//! Normals from OBJ smoothing groups: polygons share a normal at a vertex only within one group.

use std::collections::BTreeMap;

use glam::DVec3;

use crate::ufbx_scene::to_dvec3;

/// Returns a normal for each polygon corner, by the mesh's index. A mesh is left out if the file
/// gives all of its normals, or if none of its polygons follows an `s` statement.
///
/// `changes` has an entry for each `s` statement, in order: the number of polygons before it, and
/// the smoothing group that it selects. Group 0 (`s off`) means flat shading. ufbx keeps meshes and
/// faces in the file's order, so counting polygons finds their groups.
///
/// Polygons before the first `s` have no group. They get zero normals on purpose, as a zero normal
/// tells the cook to generate one.
pub(super) fn normals(
    scene: &ufbx::Scene,
    changes: &[(usize, u64)],
) -> BTreeMap<u32, Vec<[f32; 3]>> {
    let mut normals = BTreeMap::new();
    // Exporters write `s off` by default, even for smooth scans. So a file that selects no other
    // group is treated as if it had no `s` statements, and the cook generates any missing normals.
    if changes.iter().all(|&(_, group)| group == 0) {
        return normals;
    }
    let mut first_polygon = 0;
    for mesh in &scene.meshes {
        let polygons = || mesh.faces.iter().filter(|face| face.num_indices >= 3);
        let file_normals = &mesh.vertex_normal;
        let has_all_normals = file_normals.exists
            && file_normals
                .indices
                .iter()
                .all(|&index| (index as usize) < file_normals.values.len());
        if !has_all_normals {
            let mut grouped = Vec::new();
            for (polygon, face) in (first_polygon..).zip(polygons()) {
                let changes_so_far = changes.partition_point(|&(start, _)| start <= polygon);
                if let Some(&(_, group)) = changes[..changes_so_far].last() {
                    grouped.push((group, *face));
                }
            }
            if !grouped.is_empty() {
                normals.insert(mesh.element.typed_id, average_normals(mesh, grouped));
            }
        }
        first_polygon += polygons().count();
    }
    normals
}

/// Computes an area-weighted normal for each corner. `faces` pairs each face with its smoothing group.
fn average_normals(mesh: &ufbx::Mesh, mut faces: Vec<(u64, ufbx::Face)>) -> Vec<[f32; 3]> {
    let positions = &mesh.vertex_position;
    // Each corner of a face with its vertex. A bad index is reported when the mesh is converted.
    let corners = |face: ufbx::Face| {
        let corner_range =
            face.index_begin as usize..(face.index_begin + face.num_indices) as usize;
        corner_range
            .map(|corner| (corner, positions.indices[corner] as usize))
            .filter(|(_, vertex)| *vertex < positions.values.len())
    };
    let mut normals = vec![[0.0; 3]; mesh.num_indices];
    let mut sums = vec![DVec3::ZERO; positions.values.len()];
    let mut outline = Vec::new();
    faces.sort_by_key(|&(group, _)| group);
    // Group 0 is flat, so each of its faces is treated as a separate group.
    for group in faces.chunk_by(|a, b| a.0 == b.0 && a.0 != 0) {
        for &(_, face) in group {
            outline.clear();
            outline.extend(corners(face).map(|(_, vertex)| to_dvec3(positions.values[vertex])));
            // Twice the polygon's vector area, so that larger polygons weigh more.
            let area: DVec3 = outline
                .array_windows()
                .map(|&[a, b]| (a - outline[0]).cross(b - outline[0]))
                .sum();
            for (_, vertex) in corners(face) {
                sums[vertex] += area;
            }
        }
        let group_corners = || group.iter().flat_map(|&(_, face)| corners(face));
        for (corner, vertex) in group_corners() {
            normals[corner] = sums[vertex].normalize_or_zero().as_vec3().into()
        }
        for (_, vertex) in group_corners() {
            sums[vertex] = DVec3::ZERO;
        }
    }
    normals
}
