//! Chooses the method that halves a patch's triangles.
//!
//! Edge collapses that keep every seam are tried first. They fail in two ways. Where seams are
//! dense, they run out of edges and ruin the shape, so collapses that let seams move compete with
//! them. Where the topology is in the way, two rougher methods compete as well: merging vertices by
//! grid cell, and leaving out components.
//!
//! `mesh/mod.rs` defines *patch* and *component*.

use super::deviation::{self, MatchBy};
use super::patch::Patch;
use super::rechart::{ChartSearch, Repairs, rms_over_triangle};
use super::reduce::{PROTECT, Reduced, SimplifyJob};
use super::thicken::Coverage;
use super::{charts, components};

/// A result that keeps more than this fraction of the triangles is compared with rougher methods.
const GOOD_KEPT_FRACTION: f32 = 0.7;

/// A result that keeps more than this fraction is not worth a level.
pub(super) const MAX_KEPT_FRACTION: f32 = 0.85;

/// A result that keeps less than this fraction of the area may have lost whole surfaces.
const SUSPECT_AREA: f32 = 0.93;

/// Letting seams move gives an error of about this many times the square root of a triangle's mean
/// area. It is not tried where keeping them gives less.
const MOVED_SEAM_ERROR: f32 = 0.7;

/// Halves the job's triangles, which have this `area`. `coverage` is that of their strands, if they
/// have any. Returns `None` if no method removes enough.
pub(super) fn halve(
    patch: &mut Patch,
    job: &SimplifyJob,
    locks: &[u8],
    area: f32,
    coverage: Option<&Coverage>,
) -> Option<Reduced> {
    let input = Input {
        patch,
        job,
        area,
        coverage,
    };
    let mut protected = locks.to_vec();
    let seam_vertices = charts::seams(patch);
    for &vertex in &seam_vertices {
        protected[vertex as usize] |= PROTECT;
    }
    let has_seams = !seam_vertices.is_empty();
    let with_seams_kept = job.collapse_edges(&protected);
    let triangle_size = (area / (job.indices.len() / 3) as f32).sqrt();
    let seams_are_costly = has_seams && with_seams_kept.error > triangle_size * MOVED_SEAM_ERROR;
    if !seams_are_costly && input.is_sound(&with_seams_kept) {
        return Some(with_seams_kept);
    }

    let mut results = vec![with_seams_kept];
    if has_seams {
        results.push(job.collapse_edges(locks));
    }
    if !results.iter().any(|result| input.is_sound(result)) {
        results.push(job.cluster_vertices(locks));
        results.push(components::drop_finest_components(
            patch,
            &job.indices,
            locks,
        ));
    }
    let mut best = input.choose_best(results)?;
    best.repairs.apply(patch, &mut best.result.indices);
    Some(best.result)
}

/// The triangles that results are judged against.
struct Input<'a> {
    patch: &'a Patch<'a>,
    job: &'a SimplifyJob<'a>,
    area: f32,
    coverage: Option<&'a Coverage>,
}

/// The result of one method, with its measured error.
struct Scored {
    result: Reduced,
    repairs: Repairs,
    /// Whether it has more open edges than the input.
    tears: bool,
    cost: f32,
}

impl Input<'_> {
    /// Whether a result has removed enough triangles, and has kept its surfaces and its strands.
    fn is_sound(&self, result: &Reduced) -> bool {
        let keeps_strands = |before: &Coverage| {
            before.area_fraction_kept_by(&Coverage::of(self.patch, &result.indices)) >= SUSPECT_AREA
        };
        self.job.kept_fraction(result) <= GOOD_KEPT_FRACTION
            && self.patch.area(&result.indices) >= self.area * SUSPECT_AREA
            && self.coverage.is_none_or(keeps_strands)
    }

    /// A result's cost is its error times this weight, which is (the fraction of the triangles that
    /// it keeps / the fraction of the area that it keeps)².
    fn weight(&self, result: &Reduced) -> f32 {
        let kept = self.job.kept_fraction(result);
        let area_fraction = (self.patch.area(&result.indices) / self.area).min(1.0);
        kept * kept / (area_fraction * area_fraction).max(1e-6)
    }

    /// Picks the result with the lowest cost. One that opens new edges is the last resort.
    fn choose_best(&self, mut results: Vec<Reduced>) -> Option<Scored> {
        results.retain(|result| self.job.kept_fraction(result) <= MAX_KEPT_FRACTION);
        if results.is_empty() {
            return None;
        }
        // Measuring only raises a cost, so it is skipped for a result that has lost already.
        let least_cost = |result: &Reduced| result.error * self.weight(result);
        results.sort_by(|a, b| least_cost(a).total_cmp(&least_cost(b)));

        let before = &self.job.indices;
        let open_edges = components::open_edges(self.patch, before);
        let surfaces = charts::surfaces(self.patch, before);
        let has_uvs = self.patch.mesh.format.uv_sets > 0;
        let charts = has_uvs.then(|| charts::charts(self.patch, before));
        let mut best: Option<Scored> = None;
        for mut result in results {
            if let Some(best) = &best
                && !best.tears
                && best.cost <= least_cost(&result)
            {
                break;
            }
            let match_by = MatchBy::Material(&surfaces);
            result.error =
                deviation::measure(self.patch, match_by, before, &result.indices, result.error);
            let repairs = match &charts {
                Some(charts) => self.measure_texture(charts, &mut result),
                None => Repairs::default(),
            };
            let coverage_error = self.coverage.map_or(0.0, |coverage| {
                coverage.expected_error(&Coverage::of(self.patch, &result.indices))
            });
            let cost = result.error.max(coverage_error) * self.weight(&result);
            let tears = components::open_edges(self.patch, &result.indices) > open_edges;
            if best
                .as_ref()
                .is_none_or(|best| (tears, cost) < (best.tears, best.cost))
            {
                best = Some(Scored {
                    result,
                    repairs,
                    tears,
                    cost,
                });
            }
        }
        best
    }

    /// Raises a result's error to cover how far its texture slides, and returns the repairs that it
    /// needs.
    fn measure_texture(&self, charts: &[u32], result: &mut Reduced) -> Repairs {
        let before = &self.job.indices;
        let repairs = ChartSearch::new(self.patch, charts, before).plan_repairs(&result.indices);
        result.error = result.error.max(repairs.error);
        // Where a chart has retreated by some distance, its neighbour shows instead. That counts as
        // a slide of that distance at one corner of a triangle.
        let scale = rms_over_triangle([1.0, 0.0, 0.0]);
        let harmless_retreat = result.error / scale;
        let retreat = deviation::measure(
            self.patch,
            MatchBy::Chart(charts),
            before,
            &result.indices,
            harmless_retreat,
        );
        result.error = result.error.max(retreat * scale);
        repairs
    }
}
