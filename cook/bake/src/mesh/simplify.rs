//! Halves one group with its border locked.

use super::cluster::{Cluster, cluster_patch};
use super::guards::Layering;
use super::locks::Locks;
use super::patch::Patch;
use super::reduce::{Job, LOCK, PROTECT, Reduced};
use super::thicken::Coverage;
use super::vertices::{Made, Vertices};
use super::{charts, deviation, dilate, layers, pieces};

/// A result that keeps more than this share of the triangles gives way to a rougher method.
const GOOD_ENOUGH: f32 = 0.7;

/// A result that keeps more than this share is not worth a level.
pub(super) const WORTHWHILE: f32 = 0.85;

/// A result that keeps less than this share of the area may have lost whole surfaces.
const SUSPECT_AREA: f32 = 0.93;

/// After this many results that cross another surface, all of the group that lies on or under one stays.
const ATTEMPTS: u32 = 3;

pub(super) struct Simplified {
    pub(super) clusters: Vec<Cluster>,
    /// The vertices of those that the mesh does not have yet.
    pub(super) made: Vec<Made>,
    /// The vertices of those that lie on or under another surface.
    pub(super) layerings: Vec<(u32, Layering)>,
    /// The share of the area that is left.
    pub(super) area: f32,
    /// In base steps.
    pub(super) error: f32,
    /// The size of the largest guard that it ignores, in the mesh's units.
    pub(super) ended_guard: f32,
}

/// The group at about half its triangles, or `None` if its border, seams and guards hold too many.
pub(super) fn simplify(
    mesh: &Vertices,
    group: &[Cluster],
    mut locks: Locks,
    preserve_area: bool,
) -> Option<Simplified> {
    let mut local: Vec<u32> = group
        .iter()
        .flat_map(|cluster| &cluster.vertices)
        .copied()
        .collect();
    let source = Patch::over(mesh, &mut local);
    let mut indices = Vec::new();
    let mut rest = local.as_slice();
    for cluster in group {
        let numbers = rest.split_off(..cluster.vertices.len())?;
        indices.extend(
            cluster
                .triangles
                .as_flattened()
                .iter()
                .map(|&corner| numbers[usize::from(corner)]),
        );
    }
    let format = &mesh.format;
    let vertices: Vec<_> = source
        .vertices
        .iter()
        .map(|&vertex| format.vertex(mesh.row(vertex)))
        .collect();
    let job = Job::new(
        &source.positions,
        indices,
        &vertices,
        (format.uv_sets.into(), format.colors),
        &[],
    );
    let area = source.area(&job.indices);

    let sites: Vec<u32> = source
        .vertices
        .iter()
        .map(|&vertex| mesh.sites[vertex as usize])
        .collect();
    let guarded: Vec<u32> = sites
        .iter()
        .copied()
        .filter(|&site| mesh.guards.get(site).is_some())
        .collect();
    let layered: Vec<u32> = guarded
        .iter()
        .copied()
        .filter(|&site| locks.layering_at(site).is_some())
        .collect();
    let is_held = guarded.iter().any(|&site| locks.guards(site));
    let has_strands = guarded.iter().any(|&site| mesh.is_on_strand(site));
    let coverage = has_strands.then(|| Coverage::of(&source, &job.indices));

    for attempt in 0..=ATTEMPTS {
        if attempt == ATTEMPTS {
            locks.pinned.extend(&layered);
        }
        let flags: Vec<u8> = sites
            .iter()
            .map(|&site| if locks.holds(site) { LOCK } else { 0 })
            .collect();
        // Each vertex that goes takes two triangles with it.
        let removable = flags.iter().filter(|&&flag| flag == 0).count() * 2;
        if (is_held || attempt > 0)
            && (removable as f32) < (job.indices.len() / 3) as f32 * (1.0 - WORTHWHILE)
        {
            return None;
        }

        let mut patch = source.clone();
        let (mut after, mut error) = reduce(&mut patch, &job, &flags, area, coverage.as_ref())?;
        if let Some(coverage) = &coverage {
            error = error.max(coverage.restore(&mut patch, &locks, &mut after));
        }
        if preserve_area {
            error = error.max(dilate::restore_area(
                &mut patch, &locks, area, &mut after, error,
            ));
        }
        let mut layerings = Vec::new();
        if !layered.is_empty() {
            match layers::separate(&mut patch, &locks, &job.indices, &mut after, error) {
                Ok(separated) => {
                    error = libm::hypotf(error, separated.moved);
                    layerings = separated.layerings;
                }
                Err(must_stay) => {
                    locks
                        .pinned
                        .extend(must_stay.into_iter().map(|vertex| sites[vertex as usize]));
                    continue;
                }
            }
        }
        for (vertex, _) in layerings.iter_mut() {
            *vertex = patch.vertices[*vertex as usize];
        }
        return Some(Simplified {
            area: patch.area(&after) / area,
            clusters: cluster_patch(&patch, after.as_chunks().0.to_vec()),
            made: patch.made,
            layerings,
            error,
            ended_guard: guarded
                .iter()
                .map(|&site| locks.ended(site))
                .fold(0.0, f32::max),
        });
    }
    None
}

/// The job's triangles, which have this `area`, halved by the first method that is good enough or else by the best.
fn reduce(
    patch: &mut Patch,
    job: &Job,
    locks: &[u8],
    area: f32,
    coverage: Option<&Coverage>,
) -> Option<Reduced> {
    let mut protected = locks.to_vec();
    for vertex in charts::seams(patch) {
        protected[vertex as usize] |= PROTECT;
    }
    let exact = job.collapse_edges(&protected);
    let loses_strands = coverage
        .is_some_and(|before| before.kept_by(&Coverage::of(patch, &exact.0)) < SUSPECT_AREA);
    if job.keeps(&exact) <= GOOD_ENOUGH
        && patch.area(&exact.0) >= area * SUSPECT_AREA
        && !loses_strands
    {
        return Some(exact);
    }

    // Keeping seams exactly has failed, or has cost surfaces. Rougher methods let seams move, ignore topology, or
    // leave out pieces.
    let free_seams = (protected != locks).then(|| job.collapse_edges(locks));
    let rougher = [
        job.cluster_vertices(locks),
        pieces::drop_least(patch, &job.indices, locks),
    ];
    let charts = charts::charts(patch, &job.indices);
    let results = [exact].into_iter().chain(free_seams).chain(rougher);
    let (mut after, mut error) = choose(patch, job, &charts, coverage, results)?;
    if patch.mesh.format.uv_sets > 0 {
        error = error.max(charts::mend(patch, &charts, &mut after));
    }
    Some((after, error))
}

/// The worthwhile result that strays least for its triangles and keeps most area, with its measured error.
/// One that tears the surface is the last resort.
fn choose(
    patch: &Patch,
    job: &Job,
    charts: &[u32],
    coverage: Option<&Coverage>,
    results: impl Iterator<Item = Reduced>,
) -> Option<Reduced> {
    let area = patch.area(&job.indices);
    let open_edges = pieces::open_edges(patch, &job.indices);
    let scored = results
        .filter(|result| job.keeps(result) <= WORTHWHILE)
        .map(|result| {
            let keeps = job.keeps(&result);
            let (after, error) = result;
            let error = error.max(deviation::measure(patch, charts, &job.indices, &after));
            let uncovered = coverage.map_or(0.0, |before| {
                before.expected_error(&Coverage::of(patch, &after))
            });
            let share = (patch.area(&after) / area).min(1.0);
            let cost = error.max(uncovered) * keeps * keeps / (share * share).max(1e-6);
            (
                pieces::open_edges(patch, &after) > open_edges,
                cost,
                (after, error),
            )
        });
    scored
        .min_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)))
        .map(|(.., result)| result)
}
