//! Keeps foliage from thinning out. Simplifying drops whole leaves, so the open borders of the
//! remaining leaves move outwards until the area is restored.
//!
//! `mesh/mod.rs` defines *patch* and *position ID*.

use std::collections::BTreeMap;

use glam::Vec3;

use super::locks::Locks;
use super::patch::Patch;

/// A loss of less than this fraction of the area comes from smoothing the surface, and not from
/// dropping components.
const NOTABLE_LOSS: f32 = 0.03;

/// In foliage at least this fraction of the triangles' edges is open. A sheet or a scan with holes
/// has fewer.
const MIN_OPEN_FRACTION: f32 = 0.1;

/// A sharp tip moves at most this many times as far as its edges do.
const MITRE_LIMIT: f32 = 2.0;

/// An edge moves at most this many times the error of the simplification.
const REACH: f32 = 1.0;

const BISECTION_STEPS: u32 = 12;

fn area(indices: &[u32], position: impl Fn(u32) -> Vec3) -> f32 {
    let doubled = |&[a, b, c]: &[u32; 3]| {
        (position(b) - position(a))
            .cross(position(c) - position(a))
            .length()
    };
    indices.as_chunks().0.iter().map(doubled).sum::<f32>() / 2.0
}

/// The edges that only one triangle has, each with that triangle's third vertex. An edge between
/// two locked welded positions may go on in another group, so it does not count.
fn open_edges(patch: &Patch, locks: &Locks, indices: &[u32]) -> Vec<[u32; 3]> {
    let mut edges = Vec::with_capacity(indices.len());
    for &[a, b, c] in indices.as_chunks().0 {
        for edge in [[a, b, c], [b, c, a], [c, a, b]] {
            let from = patch.position_id(edge[0]);
            let to = patch.position_id(edge[1]);
            edges.push(((from.min(to), from.max(to)), edge));
        }
    }
    edges.sort_unstable();
    let mut open = Vec::new();
    for same_ends in edges.chunk_by(|a, b| a.0 == b.0) {
        if let [((from, to), edge)] = *same_ends
            && !(locks.is_locked(from) && locks.is_locked(to))
        {
            open.push(edge);
        }
    }
    open
}

/// For each unlocked welded position on the `open` edges, the move that pushes its edges outwards
/// by one unit.
fn mitres(patch: &Patch, locks: &Locks, open: &[[u32; 3]]) -> BTreeMap<u32, Vec3> {
    let mut sums: BTreeMap<u32, (Vec3, f32)> = BTreeMap::new();
    for &edge in open {
        let [from, to, inner] = patch.corners(edge);
        let outward = (from - inner).reject_from(to - from).normalize_or_zero();
        for position_id in [patch.position_id(edge[0]), patch.position_id(edge[1])] {
            if !locks.is_locked(position_id) {
                let (sum, count) = sums.entry(position_id).or_default();
                *sum += outward;
                *count += 1.0;
            }
        }
    }
    let mut mitres = BTreeMap::new();
    for (position_id, (sum, count)) in sums {
        let length = (count / sum.length()).min(MITRE_LIMIT);
        mitres.insert(position_id, sum.normalize_or_zero() * length);
    }
    mitres
}

/// Moves the open, unlocked borders of the simplified triangles, `after`, outwards until they have
/// the `wanted` area. Returns the longest move.
pub(super) fn restore_area(
    patch: &mut Patch,
    locks: &Locks,
    wanted: f32,
    after: &mut [u32],
    error: f32,
) -> f32 {
    let position = |vertex: u32| patch.position(vertex);
    if area(after, position) >= wanted * (1.0 - NOTABLE_LOSS) {
        return 0.0;
    }
    let open = open_edges(patch, locks, after);
    if (open.len() as f32) < after.len() as f32 * MIN_OPEN_FRACTION {
        return 0.0;
    }

    let position_mitres = mitres(patch, locks, &open);
    let mitre_at = |position_id: u32| {
        position_mitres
            .get(&position_id)
            .copied()
            .unwrap_or(Vec3::ZERO)
    };
    let vertex_mitres: Vec<Vec3> = (0..patch.vertices.len() as u32)
        .map(|vertex| mitre_at(patch.position_id(vertex)))
        .collect();
    let mut distance = 0.0;
    let mut too_far = error * REACH;
    for _ in 0..BISECTION_STEPS {
        let middle = f32::midpoint(distance, too_far);
        let moved = |vertex: u32| position(vertex) + vertex_mitres[vertex as usize] * middle;
        if area(after, moved) <= wanted {
            distance = middle;
        } else {
            too_far = middle;
        }
    }
    patch.displace(after, |position_id| mitre_at(position_id) * distance)
}
