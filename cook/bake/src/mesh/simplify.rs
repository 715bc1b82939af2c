//! Halves one group with its border locked.

use super::cluster::{Cluster, cluster_patch};
use super::owners::Owners;
use super::patch::Patch;
use super::reduce::{Job, LOCK, PROTECT, Reduced};
use super::vertices::{Made, Vertices};
use super::{charts, deviation, dilate, pieces};

/// A result that keeps more than this share of the triangles gives way to a rougher method.
const GOOD_ENOUGH: f32 = 0.7;

/// A result that keeps more than this share is not worth a level.
pub(super) const WORTHWHILE: f32 = 0.85;

/// A result that keeps less than this share of the area may have lost whole surfaces.
const SUSPECT_AREA: f32 = 0.93;

pub(super) struct Simplified {
    pub(super) clusters: Vec<Cluster>,
    /// The vertices of those that the mesh does not have yet.
    pub(super) made: Vec<Made>,
    /// The share of the area that is left.
    pub(super) area: f32,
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

    let mut protected = locks.clone();
    charts::seams(&patch).for_each(|vertex| protected[vertex as usize] |= PROTECT);
    let (mut best, area, mut charts) = (job.collapse_edges(&protected), patch.area(&job.indices), None);
    if job.keeps(&best) > GOOD_ENOUGH || patch.area(&best.0) < area * SUSPECT_AREA {
        // Keeping seams exactly has failed, or has cost surfaces. Rougher methods let seams move, ignore
        // topology, or leave out pieces.
        let free_seams = (protected != locks).then(|| job.collapse_edges(&locks));
        let rougher = [job.cluster_vertices(&locks), pieces::drop_least(&patch, &job.indices, &locks)];
        let charts = charts.insert(charts::charts(&patch, &job.indices));
        best = choose(&patch, &job, charts, [best].into_iter().chain(free_seams).chain(rougher))?;
    }

    let (before, (mut after, mut error)) = (job.indices, best);
    if let Some(charts) = charts.filter(|_| format.uv_sets > 0) {
        error = error.max(charts::mend(&mut patch, &charts, &mut after));
    }
    if preserve_area {
        error = error.max(dilate::restore_area(&mut patch, owners, &before, &mut after, error));
    }
    let (area, clusters) = (patch.area(&after) / area, cluster_patch(&patch, after.as_chunks().0.to_vec()));
    Some(Simplified { clusters, made: patch.made, area, error })
}

/// The worthwhile result that strays least for its triangles and keeps most area, with its measured error.
/// One that tears the surface is the last resort.
fn choose(patch: &Patch, job: &Job, charts: &[u32], results: impl Iterator<Item = Reduced>) -> Option<Reduced> {
    let (area, open) = (patch.area(&job.indices), pieces::open_edges(patch, &job.indices));
    let scored = results.filter(|result| job.keeps(result) <= WORTHWHILE).map(|result| {
        let (keeps, (after, error)) = (job.keeps(&result), result);
        let error = error.max(deviation::measure(patch, charts, &job.indices, &after));
        let share = (patch.area(&after) / area).min(1.0);
        (pieces::open_edges(patch, &after) > open, error * keeps * keeps / (share * share).max(1e-6), (after, error))
    });
    scored.min_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1))).map(|(.., result)| result)
}
