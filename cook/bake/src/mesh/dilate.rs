//! Keeps foliage from thinning out. Simplifying drops whole leaves, so the open borders of those that
//! are left move outwards until the area is back.

use std::collections::BTreeMap;

use glam::Vec3;

use super::locks::Locks;
use super::patch::Patch;

/// A smaller loss of area is that of a smoother surface, and not of missing pieces.
const NOTABLE_LOSS: f32 = 0.03;

/// In foliage at least this share of the triangles' edges is open. A sheet or a scan with holes has fewer.
const LEAST_OPEN_SHARE: f32 = 0.1;

/// A sharp tip moves at most this many times as far as its edges do.
const MITRE_LIMIT: f32 = 2.0;

/// An edge moves at most this many times the error of the simplification.
const REACH: f32 = 1.0;

fn area(indices: &[u32], position: impl Fn(u32) -> Vec3) -> f32 {
    let doubled = |&[a, b, c]: &[u32; 3]| {
        (position(b) - position(a))
            .cross(position(c) - position(a))
            .length()
    };
    indices.as_chunks().0.iter().map(doubled).sum::<f32>() / 2.0
}

/// The edges that only one triangle has, each with that triangle's third vertex. An edge between two
/// locked sites may go on in another group, so it does not count.
fn open_edges(patch: &Patch, locks: &Locks, indices: &[u32]) -> Vec<[u32; 3]> {
    let ends = |&[a, b, _]: &[u32; 3]| {
        (
            patch.site(a).min(patch.site(b)),
            patch.site(a).max(patch.site(b)),
        )
    };
    let edges = indices
        .as_chunks()
        .0
        .iter()
        .flat_map(|&[a, b, c]| [[a, b, c], [b, c, a], [c, a, b]]);
    let mut edges: Vec<_> = edges.map(|edge| (ends(&edge), edge)).collect();
    edges.sort_unstable();
    let single = edges
        .chunk_by(|a, b| a.0 == b.0)
        .filter(|same| same.len() == 1)
        .map(|same| same[0]);
    single
        .filter(|&((a, b), _)| !(locks.holds(a) && locks.holds(b)))
        .map(|(_, edge)| edge)
        .collect()
}

/// Moves the open, unlocked borders of `after` until it has the `wanted` area. Returns the longest move.
pub(super) fn restore_area(
    patch: &mut Patch,
    locks: &Locks,
    wanted: f32,
    after: &mut [u32],
    error: f32,
) -> f32 {
    let position = |vertex: u32| Vec3::from(patch.positions[vertex as usize]);
    if area(after, position) >= wanted * (1.0 - NOTABLE_LOSS) {
        return 0.0;
    }
    let open = open_edges(patch, locks, after);
    if (open.len() as f32) < after.len() as f32 * LEAST_OPEN_SHARE {
        return 0.0;
    }

    // For each site, the mean of its open edges' outward directions.
    let mut outward: BTreeMap<u32, (Vec3, f32)> = BTreeMap::new();
    for [a, b, inner] in open {
        let direction = (position(a) - position(inner))
            .reject_from(position(b) - position(a))
            .normalize_or_zero();
        for site in [a, b]
            .map(|end| patch.site(end))
            .into_iter()
            .filter(|&site| !locks.holds(site))
        {
            let (sum, count) = outward.entry(site).or_default();
            *sum = *sum + direction;
            *count = *count + 1.0;
        }
    }
    // The mitre moves both edges of a corner by one unit.
    let mitre = |&(sum, count): &(Vec3, f32)| {
        sum.normalize_or_zero() * (count / sum.length()).min(MITRE_LIMIT)
    };
    let vertices = 0..patch.vertices.len() as u32;
    let mitres: Vec<Vec3> = vertices
        .map(|vertex| outward.get(&patch.site(vertex)).map_or(Vec3::ZERO, mitre))
        .collect();
    let moved = |vertex: u32, by: f32| position(vertex) + mitres[vertex as usize] * by;
    let mut by = 0.0;
    let mut too_far = error * REACH;
    for _ in 0..12 {
        let middle = f32::midpoint(by, too_far);
        *(if area(after, |vertex| moved(vertex, middle)) <= wanted {
            &mut by
        } else {
            &mut too_far
        }) = middle;
    }

    patch.displace(after, |site| {
        outward.get(&site).map_or(Vec3::ZERO, mitre) * by
    })
}
