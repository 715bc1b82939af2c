//! The rounds of grouping and simplifying.
//!
//! `mesh/mod.rs` defines *guard*.

use cookhouse_formats::mesh::{MAX_CLUSTER_TRIANGLES, MAX_GROUP_CLUSTERS, ROOT_ERROR};
use glam::{Vec3, Vec4};
use rayon::prelude::*;

use super::bounds::{PARENT_MARGIN, enclose, join_boxes};
use super::clusters::{Cluster, triangle_count};
use super::locks::Locks;
use super::owners::PositionOwners;
use super::partition::partition;
use super::simplify::{Simplified, simplify};
use super::vertices::WeldedMesh;

/// The target number of triangles in a group. Larger groups have fewer locked border vertices for
/// their size, but a larger area then changes its level of detail at once.
const GROUP_TRIANGLES: usize = 8 * MAX_CLUSTER_TRIANGLES;
const LARGEST_GROUP_TRIANGLES: usize = 16 * GROUP_TRIANGLES;

/// Building goes on down to this many triangles, which is all that a distant instance costs.
const ROOT_TRIANGLES: usize = 32;

/// At or below `SMALL_ROOT_TRIANGLES`, building stops rather than lose more than `MAX_AREA_LOSS` of
/// the area in one round. The roots, which are the coarsest groups, are what the first frame draws,
/// and what is left when a budget runs out.
const SMALL_ROOT_TRIANGLES: usize = 512;
const MAX_AREA_LOSS: f32 = 0.2;

/// A round that leaves more than this fraction of the triangles has stalled. Larger groups lock
/// less, so the next round uses larger groups or ignores the smallest guards. Building ends when
/// neither is possible.
const STALLED_FRACTION: f64 = 0.97;

/// A finished group.
pub(super) struct Group {
    pub(super) clusters: Vec<Cluster>,
    /// The centre and the radius of the bounding sphere, in the mesh's space.
    pub(super) sphere: Vec4,
    /// The box around its triangles and their simplification, which is drawn until its page
    /// arrives.
    pub(super) bounds: [Vec3; 2],
    pub(super) error: f32,
    pub(super) level: u32,
    pub(super) simplified_triangles: u32,
}

/// The state that all groups of one round share.
struct Round<'a> {
    mesh: &'a WeldedMesh,
    /// The groups of earlier rounds.
    finished: &'a [Group],
    owners: &'a PositionOwners,
    /// Guards up to this size are ignored in every group.
    released: f32,
    level: u32,
    preserve_area: bool,
    is_near_root: bool,
}

/// The result of one round for one group.
enum Outcome {
    Simplified(Group, Simplified),
    Unchanged(Vec<Cluster>),
}

impl Round<'_> {
    fn simplify_group(&self, clusters: Vec<Cluster>) -> Outcome {
        let released = self.released.max(inherited_error(self.finished, &clusters));
        let locks = Locks::new(self.owners, &self.mesh.guards, released);
        let Some(simplified) = simplify(self.mesh, &clusters, &locks, self.preserve_area) else {
            return Outcome::Unchanged(clusters);
        };
        if self.is_near_root && simplified.area < 1.0 - MAX_AREA_LOSS {
            return Outcome::Unchanged(clusters);
        }
        let group = finish_group(
            self.mesh,
            self.finished,
            clusters,
            Some(&simplified),
            self.level,
        );
        Outcome::Simplified(group, simplified)
    }
}

/// Builds the groups, children before parents. `mesh` gains the vertices that simplifying makes.
pub(super) fn build(
    mesh: &mut WeldedMesh,
    mut pending: Vec<Cluster>,
    preserve_area: bool,
) -> Vec<Group> {
    let mut finished = Vec::new();
    let mut owners = PositionOwners::default();
    let mut level = 0;
    let mut group_triangles = GROUP_TRIANGLES;
    // Guards up to this size are ignored in every group, which then states their size as its error.
    let mut released = 0.0f32;
    while triangle_count(&pending) > ROOT_TRIANGLES {
        let before = triangle_count(&pending);
        let groups = partition(mesh, pending, group_triangles, level);
        owners.assign(mesh, &groups);
        let round = Round {
            mesh,
            finished: &finished,
            owners: &owners,
            released,
            level,
            preserve_area,
            is_near_root: before <= SMALL_ROOT_TRIANGLES,
        };
        let outcomes: Vec<Outcome> = groups
            .into_par_iter()
            .with_max_len(1)
            .map(|clusters| round.simplify_group(clusters))
            .collect();
        pending = Vec::new();
        for outcome in outcomes {
            match outcome {
                Outcome::Simplified(group, simplified) => {
                    let source = Some(finished.len() as u32);
                    for cluster in simplified.append_to(mesh) {
                        pending.push(Cluster { source, ..cluster });
                    }
                    finished.push(group);
                }
                // Other neighbours in the next round may unlock this group's border.
                Outcome::Unchanged(clusters) => pending.extend(clusters),
            }
        }
        if triangle_count(&pending) < before {
            // A round that changed nothing makes no level.
            level += 1;
        }
        if triangle_count(&pending) as f64 > before as f64 * STALLED_FRACTION {
            let can_grow = before > group_triangles && group_triangles < LARGEST_GROUP_TRIANGLES;
            let sizes = guard_sizes(mesh, &finished, &pending, released);
            let vertices: usize = pending.iter().map(|cluster| cluster.vertices.len()).sum();
            let is_stalled_by_guards = sizes.len() * 2 > vertices || !can_grow;
            if is_stalled_by_guards && let Some(size) = mesh.guards.next_release(sizes, before) {
                released = size;
            } else if can_grow {
                group_triangles *= 4;
            } else {
                break;
            }
        }
    }
    // The clusters that are left become the roots.
    while !pending.is_empty() {
        let clusters = pending.split_off(pending.len().saturating_sub(MAX_GROUP_CLUSTERS as usize));
        finished.push(finish_group(mesh, &finished, clusters, None, level));
    }
    finished
}

/// The largest error of the groups that were simplified into `clusters`.
fn inherited_error(finished: &[Group], clusters: &[Cluster]) -> f32 {
    clusters
        .iter()
        .filter_map(|cluster| cluster.source)
        .map(|source| finished[source as usize].error)
        .fold(0.0, f32::max)
}

/// The size of the guard at each vertex of `clusters` where one is still in force.
fn guard_sizes(
    mesh: &WeldedMesh,
    finished: &[Group],
    clusters: &[Cluster],
    released: f32,
) -> Vec<f32> {
    let mut sizes = Vec::new();
    for cluster in clusters {
        let ended = released.max(inherited_error(finished, std::slice::from_ref(cluster)));
        for &vertex in &cluster.vertices {
            let Some(guard) = mesh.guards.get(mesh.position_ids[vertex as usize]) else {
                continue;
            };
            let in_force = guard.sizes().into_iter().filter(|&size| size > ended);
            if let Some(smallest) = in_force.reduce(f32::min) {
                sizes.push(smallest);
            }
        }
    }
    sizes
}

/// Gives a group bounds and an error that cover everything below it.
fn finish_group(
    mesh: &WeldedMesh,
    finished: &[Group],
    clusters: Vec<Cluster>,
    simplified: Option<&Simplified>,
    level: u32,
) -> Group {
    let point = |row: &[i32]| mesh.format.position(row).extend(0.0);
    let mut spheres: Vec<Vec4> = Vec::new();
    if let Some(simplified) = simplified {
        spheres.extend(
            simplified
                .new_vertices
                .iter()
                .map(|vertex| point(&vertex.row)),
        );
    }
    let mut points = spheres.clone();
    for cluster in &clusters {
        let first = points.len();
        points.extend(
            cluster
                .vertices
                .iter()
                .map(|&vertex| point(mesh.row(vertex))),
        );
        match cluster.source.map(|source| &finished[source as usize]) {
            Some(finer) => spheres.push(finer.sphere),
            None => spheres.extend(&points[first..]),
        }
    }
    let inherited = inherited_error(finished, &clusters);
    let error = |simplified: &Simplified| {
        accumulate_error(inherited, simplified.error * mesh.grid.base_step())
            .max(simplified.ended_guard)
    };
    Group {
        clusters,
        sphere: enclose(&spheres),
        bounds: join_boxes(points.iter().map(|point| [point.truncate(); 2])),
        error: simplified.map_or(ROOT_ERROR, error),
        level,
        simplified_triangles: simplified
            .map_or(0, |simplified| triangle_count(&simplified.clusters) as u32),
    }
}

/// The error against the source, given the error of the input and the error that one round added.
/// The two are about independent, so they add as squares.
pub(super) fn accumulate_error(inherited: f32, added: f32) -> f32 {
    libm::hypotf(inherited, added) * PARENT_MARGIN
}
