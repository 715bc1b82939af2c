//! The rounds of grouping and simplifying.

use cookhouse_formats::mesh::{MAX_CLUSTER_TRIANGLES, MAX_GROUP_CLUSTERS, ROOT_ERROR};
use glam::{Vec3, Vec4};
use rayon::prelude::*;

use super::bounds::{MARGIN, enclose, join_boxes};
use super::cluster::{Cluster, triangle_count};
use super::locks::Locks;
use super::owners::Owners;
use super::partition::partition;
use super::simplify::{Simplified, simplify};
use super::vertices::Vertices;

/// The triangles that a group aims at. Larger groups lock less border but refine less locally.
const GROUP_TRIANGLES: usize = 8 * MAX_CLUSTER_TRIANGLES;
const LARGEST_GROUP_TRIANGLES: usize = 16 * GROUP_TRIANGLES;

/// Building goes on down to this many triangles, which is all that a distant instance costs.
const ROOT_TRIANGLES: usize = 32;

/// From this many triangles down, it ends sooner rather than lose this share of the area in one step. Roots
/// are what the first frame draws, and what is left when a budget runs out.
const SMALL_ROOT_TRIANGLES: usize = 512;
const RUINOUS_LOSS: f32 = 0.2;

/// A round that leaves more than this share of the triangles has stalled. Larger groups lock less, so the
/// next tries those, or ends some guards; building ends when neither is left to try.
const STALLED: f64 = 0.97;

/// A finished group.
pub(super) struct Group {
    pub(super) clusters: Vec<Cluster>,
    /// Centre and radius, in the mesh's space.
    pub(super) sphere: Vec4,
    /// Around its triangles and their simplification, which is drawn until its page arrives.
    pub(super) bounds: [Vec3; 2],
    pub(super) error: f32,
    pub(super) level: u32,
    pub(super) simplified_triangles: u32,
}

/// The groups in order of building: children before parents. `mesh` gains the vertices that simplifying makes.
pub(super) fn build(
    mesh: &mut Vertices,
    mut pending: Vec<Cluster>,
    preserve_area: bool,
) -> Vec<Group> {
    let mut done = Vec::new();
    let mut owners = Owners::default();
    let mut level = 0;
    let mut group_triangles = GROUP_TRIANGLES;
    // Guards up to this size end in every group, which states that error for it.
    let mut released = 0.0f32;
    while triangle_count(&pending) > ROOT_TRIANGLES {
        let before = triangle_count(&pending);
        let groups = partition(mesh, std::mem::take(&mut pending), group_triangles, level);
        owners.assign(mesh, &groups);
        let ruins = |simplified: &Simplified| {
            before <= SMALL_ROOT_TRIANGLES && simplified.area < 1.0 - RUINOUS_LOSS
        };
        let attempt = |clusters: Vec<Cluster>| {
            let locks = Locks::new(
                &owners,
                &mesh.guards,
                released.max(inherited_error(&done, &clusters)),
            );
            match simplify(mesh, &clusters, locks, preserve_area)
                .filter(|simplified| !ruins(simplified))
            {
                Some(simplified) => Ok((
                    finish(mesh, &done, clusters, Some(&simplified), level),
                    simplified,
                )),
                None => Err(clusters),
            }
        };
        let results: Vec<_> = groups
            .into_par_iter()
            .with_max_len(1)
            .map(attempt)
            .collect();
        for result in results {
            match result {
                Ok((group, mut simplified)) => {
                    mesh.adopt(&mut simplified);
                    let source = Some(done.len() as u32);
                    pending.extend(
                        simplified
                            .clusters
                            .into_iter()
                            .map(|cluster| Cluster { source, ..cluster }),
                    );
                    done.push(group);
                }
                // Other neighbours in the next round may free what this group's border held.
                Err(clusters) => pending.extend(clusters),
            }
        }
        level += u32::from(triangle_count(&pending) < before);
        if triangle_count(&pending) as f64 > before as f64 * STALLED {
            let can_grow = before > group_triangles && group_triangles < LARGEST_GROUP_TRIANGLES;
            let sizes = guard_sizes(mesh, &done, &pending, released);
            let vertices: usize = pending.iter().map(|cluster| cluster.vertices.len()).sum();
            let blames_guards = sizes.len() * 2 > vertices || !can_grow;
            if blames_guards && let Some(size) = mesh.guards.next_release(sizes, before) {
                released = size;
            } else if can_grow {
                group_triangles *= 4;
            } else {
                break;
            }
        }
    }
    while !pending.is_empty() {
        let clusters = pending.split_off(pending.len().saturating_sub(MAX_GROUP_CLUSTERS as usize));
        done.push(finish(mesh, &done, clusters, None, level));
    }
    done
}

/// The largest error of the groups that were simplified into `clusters`.
fn inherited_error(done: &[Group], clusters: &[Cluster]) -> f32 {
    clusters
        .iter()
        .filter_map(|cluster| cluster.source)
        .map(|source| done[source as usize].error)
        .fold(0.0, f32::max)
}

/// The size of the guard at each vertex of `clusters` where one is still in force.
fn guard_sizes(mesh: &Vertices, done: &[Group], clusters: &[Cluster], released: f32) -> Vec<f32> {
    let mut sizes = Vec::new();
    for cluster in clusters {
        let ended = released.max(inherited_error(done, std::slice::from_ref(cluster)));
        let guards = cluster
            .vertices
            .iter()
            .filter_map(|&vertex| mesh.guards.get(mesh.sites[vertex as usize]));
        sizes.extend(guards.filter_map(|guard| {
            guard
                .sizes()
                .into_iter()
                .filter(|&size| size > ended)
                .reduce(f32::min)
        }));
    }
    sizes
}

/// Gives a group bounds and an error that cover everything below it.
fn finish(
    mesh: &Vertices,
    done: &[Group],
    clusters: Vec<Cluster>,
    into: Option<&Simplified>,
    level: u32,
) -> Group {
    let point = |row: &[i32]| mesh.format.position(row).extend(0.0);
    let made = into.iter().flat_map(|simplified| &simplified.made);
    let mut spheres: Vec<Vec4> = made.map(|vertex| point(&vertex.row)).collect();
    let mut points = spheres.clone();
    for cluster in &clusters {
        let first = points.len();
        points.extend(
            cluster
                .vertices
                .iter()
                .map(|&vertex| point(mesh.row(vertex))),
        );
        match cluster.source.map(|source| &done[source as usize]) {
            Some(finer) => spheres.push(finer.sphere),
            None => spheres.extend(&points[first..]),
        }
    }
    let inherited = inherited_error(done, &clusters);
    let error = |simplified: &Simplified| {
        accumulate(inherited, simplified.error * mesh.grid.base_step()).max(simplified.ended_guard)
    };
    Group {
        clusters,
        sphere: enclose(&spheres),
        bounds: join_boxes(points.iter().map(|point| [point.truncate(); 2])),
        error: into.map_or(ROOT_ERROR, error),
        level,
        simplified_triangles: into
            .map_or(0, |simplified| triangle_count(&simplified.clusters) as u32),
    }
}

/// The error against the source, given the error of the input and the error that one round added.
/// The two are about independent, so they add as squares.
pub(super) fn accumulate(inherited: f32, added: f32) -> f32 {
    libm::hypotf(inherited, added) * MARGIN
}
