//! Halves one group with its border locked.

use super::cluster::{Cluster, cluster_patch};
use super::owners::Owners;
use super::patch::Patch;
use super::reduce::{Job, LOCK, PROTECT};
use super::vertices::{Made, Vertices};
use super::{charts, dilate};

/// A result that keeps more than this share of the triangles gives way to a rougher method.
const GOOD_ENOUGH: f32 = 0.7;

/// A result that keeps more than this share is not worth a level.
pub(super) const WORTHWHILE: f32 = 0.85;

pub(super) struct Simplified {
    pub(super) clusters: Vec<Cluster>,
    /// The vertices of those that the mesh does not have yet.
    pub(super) made: Vec<Made>,
    /// In grid steps.
    pub(super) error: f32,
}

/// The group at about half its triangles, or `None` if its border and seams hold too many.
pub(super) fn simplify(mesh: &Vertices, group: &[Cluster], owners: &Owners, preserve_area: bool) -> Option<Simplified> {
    let mut local: Vec<u32> = group.iter().flat_map(|cluster| &cluster.vertices).copied().collect();
    let mut patch = Patch::over(mesh, &mut local);
    let mut indices = Vec::new();
    let mut rest = local.as_slice();
    for cluster in group {
        let own = rest.split_off(..cluster.vertices.len())?;
        indices.extend(cluster.triangles.as_flattened().iter().map(|&corner| own[usize::from(corner)]));
    }

    let (format, numbers) = (&mesh.format, || patch.vertices.iter().copied());
    let locks: Vec<u8> = numbers().map(|v| if owners.is_shared(mesh.sites[v as usize]) { LOCK } else { 0 }).collect();
    let vertices: Vec<_> = numbers().map(|vertex| format.vertex(mesh.row(vertex))).collect();
    let job = Job::new(&patch.positions, indices, &vertices, (format.uv_sets.into(), format.colors), &[]);

    // First with seams kept exactly, then with seams free to move, then ignoring topology.
    let mut protected = locks.clone();
    charts::seams(&patch).for_each(|vertex| protected[vertex as usize] |= PROTECT);
    let mut best = job.collapse_edges(&protected);
    let rough = job.keeps(&best) > GOOD_ENOUGH;
    if rough && protected != locks {
        best = job.collapse_edges(&locks);
    }
    if job.keeps(&best) > GOOD_ENOUGH {
        let clustered = job.cluster_vertices(&locks);
        if job.keeps(&clustered) < job.keeps(&best) {
            best = clustered;
        }
    }
    if job.keeps(&best) > WORTHWHILE {
        return None;
    }

    let (before, (mut after, mut error)) = (job.indices, best);
    if rough && format.uv_sets > 0 {
        error = error.max(charts::mend(&mut patch, &before, &mut after));
    }
    if preserve_area {
        error = error.max(dilate::restore_area(&mut patch, owners, &before, &mut after, error));
    }
    Some(Simplified { clusters: cluster_patch(&patch, after.as_chunks().0.to_vec()), made: patch.made, error })
}
