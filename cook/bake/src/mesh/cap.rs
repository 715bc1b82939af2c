//! Leaves out a mesh's finest levels of detail, to keep it within `mesh.max_triangles`.

use cookhouse_formats::animation::Deformable;
use cookhouse_formats::mesh::ROOT_ERROR;

use super::clusters::triangle_count;
use super::dag::Group;
use super::indexing::renumber;

/// Keeps the groups of the finest cut with at most `max_triangles`, and all that are coarser. The
/// roots always stay. `groups` are in order of building, and so is the result.
pub(super) fn cap_groups(groups: Vec<Group>, max_triangles: u32) -> Vec<Group> {
    // A parent's error is above its children's, and among equals the later group is the parent.
    let mut coarsest_first: Vec<usize> = (0..groups.len()).rev().collect();
    coarsest_first.sort_by(|&a, &b| groups[b].error.total_cmp(&groups[a].error));
    let mut is_kept = vec![false; groups.len()];
    let mut triangles = 0;
    for index in coarsest_first {
        let group = &groups[index];
        triangles += triangle_count(&group.clusters) - group.simplified_triangles as usize;
        if triangles > max_triangles as usize && group.error != ROOT_ERROR {
            break;
        }
        is_kept[index] = true;
    }

    let mut new_indices = Vec::new();
    let mut kept: Vec<Group> = Vec::new();
    for (mut group, is_kept) in groups.into_iter().zip(is_kept) {
        new_indices.push(is_kept.then_some(kept.len() as u32));
        if !is_kept {
            continue;
        }
        group.level = 0;
        for cluster in &mut group.clusters {
            cluster.source = cluster
                .source
                .and_then(|source| new_indices[source as usize]);
            if let Some(source) = cluster.source {
                group.level = group.level.max(kept[source as usize].level + 1);
            }
        }
        kept.push(group);
    }
    kept
}

/// Makes the finest level with at most `max_triangles` the mesh's first, or else its coarsest. The
/// vertices that only the finer levels use are dropped.
pub(super) fn cap_chain(mesh: &mut Deformable, max_triangles: u32) {
    while !mesh.levels.is_empty() && mesh.parts.iter().sum::<u32>() > max_triangles {
        let finer = std::mem::replace(&mut mesh.parts, mesh.levels.remove(0).parts);
        mesh.surface
            .triangles
            .drain(..finer.iter().sum::<u32>() as usize);
    }
    let used = renumber(mesh.surface.triangles.as_flattened_mut());
    keep_vertices(&mut mesh.surface.positions, &used);
    keep_vertices(&mut mesh.surface.normals, &used);
    keep_vertices(&mut mesh.surface.tangents, &used);
    keep_vertices(&mut mesh.uvs, &used);
    keep_vertices(&mut mesh.second_uvs, &used);
    keep_vertices(&mut mesh.colors, &used);
    mesh.deformation = mesh.deformation.for_vertices(&used);
}

fn keep_vertices<T: Copy>(values: &mut Vec<T>, used: &[u32]) {
    if !values.is_empty() {
        *values = used.iter().map(|&vertex| values[vertex as usize]).collect();
    }
}
