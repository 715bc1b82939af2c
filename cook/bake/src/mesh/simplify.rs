//! Halves one group with its border locked.
//!
//! `mesh/mod.rs` defines *patch*, *guard* and *position ID*.

use foldhash::HashMap;

use super::clustering::cluster_patch;
use super::clusters::Cluster;
use super::guards::{Guard, Layering};
use super::locks::Locks;
use super::methods::{self, MAX_KEPT_FRACTION};
use super::patch::Patch;
use super::reduce::{LOCK, Reduced, SimplifyJob};
use super::thicken::Coverage;
use super::vertices::{FIRST_NEW_VERTEX, NewVertex, WeldedMesh};
use super::{dilate, layers};

/// A group after simplification.
pub(super) struct Simplified {
    pub(super) clusters: Vec<Cluster>,
    /// The vertices of the clusters that the mesh does not have yet.
    pub(super) new_vertices: Vec<NewVertex>,
    /// The vertices of the clusters that lie on or under another surface.
    pub(super) layerings: Vec<(u32, Layering)>,
    /// The fraction of the area that is left.
    pub(super) area: f32,
    /// The error that this round has added, in base steps.
    pub(super) error: f32,
    /// The size of the largest guard that was ignored, in the mesh's units.
    pub(super) ended_guard: f32,
}

impl Simplified {
    /// Appends the new vertices and guards to `mesh`, and returns the clusters with their final
    /// vertex numbers.
    pub(super) fn append_to(mut self, mesh: &mut WeldedMesh) -> Vec<Cluster> {
        let first_new_vertex = mesh.position_ids.len() as u32;
        // The vertices that have moved away from one welded position share a new welded position,
        // which inherits its guard.
        let mut moved_ids = HashMap::default();
        for vertex in self.new_vertices {
            let mut position_id = vertex.position_id;
            if vertex.moved {
                let next_id = mesh.position_count + moved_ids.len() as u32;
                position_id = *moved_ids.entry(vertex.position_id).or_insert(next_id);
                if let Some(guard) = mesh.guards.get(vertex.position_id) {
                    mesh.guards.add(position_id, guard);
                }
            }
            mesh.position_ids.push(position_id);
            mesh.lanes.extend(vertex.row);
            mesh.parts.push(vertex.part);
        }
        mesh.position_count += moved_ids.len() as u32;

        let final_number = |vertex: u32| match vertex.checked_sub(FIRST_NEW_VERTEX) {
            Some(index) => first_new_vertex + index,
            None => vertex,
        };
        for cluster in &mut self.clusters {
            for vertex in &mut cluster.vertices {
                *vertex = final_number(*vertex);
            }
        }
        for (vertex, layering) in self.layerings {
            let position_id = mesh.position_ids[final_number(vertex) as usize];
            mesh.guards.add(
                position_id,
                Guard {
                    layering: Some(layering),
                    ..Guard::default()
                },
            );
        }
        self.clusters
    }
}

/// Simplifies a group to about half its triangles. Returns `None` if its border, seams and guards
/// lock too many.
pub(super) fn simplify(
    mesh: &WeldedMesh,
    group: &[Cluster],
    locks: &Locks,
    preserve_area: bool,
) -> Option<Simplified> {
    let (patch, indices) = gather(mesh, group);
    let format = &mesh.format;
    let vertices: Vec<_> = patch
        .vertices
        .iter()
        .map(|&vertex| format.vertex(mesh.row(vertex)))
        .collect();
    let job = SimplifyJob::new(
        &patch.positions,
        indices,
        &vertices,
        format.uv_sets.into(),
        format.colors,
        &[],
    );
    let position_ids: Vec<u32> = patch
        .vertices
        .iter()
        .map(|&vertex| mesh.position_ids[vertex as usize])
        .collect();
    let has_strands = position_ids
        .iter()
        .any(|&position_id| mesh.is_on_strand(position_id));
    let input = Input {
        patch: &patch,
        job: &job,
        position_ids: &position_ids,
        area: patch.area(&job.indices),
        coverage: has_strands.then(|| Coverage::of(&patch, &job.indices)),
        preserve_area,
    };

    let mut result = input.halve(locks)?;
    for (vertex, _) in &mut result.layerings {
        *vertex = result.patch.vertices[*vertex as usize];
    }
    Some(Simplified {
        area: result.patch.area(&result.indices) / input.area,
        clusters: cluster_patch(&result.patch, result.indices.as_chunks().0.to_vec()),
        new_vertices: result.patch.new_vertices,
        layerings: result.layerings,
        error: result.error,
        ended_guard: position_ids
            .iter()
            .map(|&position_id| locks.largest_released(position_id))
            .fold(0.0, f32::max),
    })
}

/// Copies a group's clusters into one patch, and returns it with its index list.
fn gather<'a>(mesh: &'a WeldedMesh, group: &[Cluster]) -> (Patch<'a>, Vec<u32>) {
    let mut local_vertices: Vec<u32> = group
        .iter()
        .flat_map(|cluster| &cluster.vertices)
        .copied()
        .collect();
    let patch = Patch::over(mesh, &mut local_vertices);
    let mut indices = Vec::new();
    let mut first_vertex = 0;
    for cluster in group {
        for &corner in cluster.triangles.as_flattened() {
            indices.push(local_vertices[first_vertex + usize::from(corner)]);
        }
        first_vertex += cluster.vertices.len();
    }
    (patch, indices)
}

/// A group before simplification.
struct Input<'a> {
    patch: &'a Patch<'a>,
    job: &'a SimplifyJob<'a>,
    /// The welded position of each of the patch's vertices.
    position_ids: &'a [u32],
    area: f32,
    /// The projected area of the group's strands, if it has any.
    coverage: Option<Coverage>,
    preserve_area: bool,
}

/// A halved group, in the local vertex numbers of its patch.
struct Halved<'a> {
    patch: Patch<'a>,
    indices: Vec<u32>,
    error: f32,
    layerings: Vec<(u32, Layering)>,
}

impl<'a> Input<'a> {
    /// Halves the triangles, and then restores the area and the order of layers that this has
    /// disturbed.
    fn halve(&self, locks: &Locks) -> Option<Halved<'a>> {
        let flags: Vec<u8> = self
            .position_ids
            .iter()
            .map(|&position_id| {
                if locks.is_locked(position_id) {
                    LOCK
                } else {
                    0
                }
            })
            .collect();
        let triangles = self.job.indices.len() / 3;
        // Removing a vertex removes two triangles.
        let removable = flags.iter().filter(|&&flag| flag == 0).count() * 2;
        let has_guards = self
            .position_ids
            .iter()
            .any(|&position_id| locks.is_guarded(position_id));
        if has_guards && (removable as f32) < triangles as f32 * (1.0 - MAX_KEPT_FRACTION) {
            return None;
        }

        let mut patch = self.patch.clone();
        patch.mesh.stats.simplified_triangles.add(triangles);
        let Reduced {
            mut indices,
            mut error,
        } = methods::halve(
            &mut patch,
            self.job,
            &flags,
            self.area,
            self.coverage.as_ref(),
        )?;
        if let Some(coverage) = &self.coverage {
            error = error.max(coverage.restore(&mut patch, locks, &mut indices));
        }
        if self.preserve_area {
            let longest_move =
                dilate::restore_area(&mut patch, locks, self.area, &mut indices, error);
            error = error.max(longest_move);
        }
        let mut layerings = Vec::new();
        if self
            .position_ids
            .iter()
            .any(|&position_id| locks.layering_at(position_id).is_some())
        {
            let separated =
                layers::separate(&mut patch, locks, &self.job.indices, &mut indices, error);
            error = libm::hypotf(error, separated.moved);
            layerings = separated.layerings;
        }
        Some(Halved {
            patch,
            indices,
            error,
            layerings,
        })
    }
}
