//! The connected pieces of a patch, and leaving out those that matter least.

use std::collections::{BTreeMap, HashMap};
use std::hash::Hash;

use super::patch::Patch;
use super::reduce::Reduced;
use super::sets::DisjointSets;

/// Each vertex's piece, as the number of its first vertex. Triangles join vertices, and so do equal keys.
pub(super) fn joined<K: Eq + Hash>(
    patch: &Patch,
    indices: &[u32],
    key: impl Fn(u32) -> K,
) -> Vec<u32> {
    let count = patch.vertices.len() as u32;
    let mut sets = DisjointSets::new(patch.vertices.len());
    let mut firsts = HashMap::new();
    for vertex in 0..count {
        sets.join(vertex, *firsts.entry(key(vertex)).or_insert(vertex));
    }
    for &[a, b, c] in indices.as_chunks().0 {
        sets.join(a, b);
        sets.join(b, c);
    }
    (0..count).map(|vertex| sets.find(vertex)).collect()
}

/// The number of edges that no edge in the other direction answers.
pub(super) fn open_edges(patch: &Patch, indices: &[u32]) -> u32 {
    let sites = indices
        .as_chunks::<3>()
        .0
        .iter()
        .map(|triangle| triangle.map(|vertex| patch.site(vertex)));
    let edges = sites.flat_map(|[a, b, c]| [(a, b), (b, c), (c, a)]);
    let mut edges: Vec<_> = edges
        .map(|(a, b)| ((a.min(b), a.max(b)), a.cmp(&b) as i32))
        .collect();
    edges.sort_unstable();
    edges
        .chunk_by(|a, b| a.0 == b.0)
        .map(|same| same.iter().map(|edge| edge.1).sum::<i32>().unsigned_abs())
        .sum()
}

/// Leaves out whole pieces, those with the least area for their triangles first, until half the triangles are
/// left. Closed pieces stay closed. Its error is left to be measured.
pub(super) fn drop_least(patch: &Patch, indices: &[u32], locks: &[u8]) -> Reduced {
    let pieces = joined(patch, indices, |vertex| patch.site(vertex));
    let triangles = indices.as_chunks::<3>().0;
    let mut sizes: BTreeMap<u32, (f32, usize)> = BTreeMap::new();
    for triangle in triangles {
        let (area, count) = sizes.entry(pieces[triangle[0] as usize]).or_default();
        *area = *area + patch.area(triangle);
        *count = *count + 1;
    }
    for (piece, _) in pieces.iter().zip(locks).filter(|(_, lock)| **lock != 0) {
        _ = sizes.remove(piece);
    }
    let mut free: Vec<_> = sizes.into_iter().collect();
    free.sort_by(|(_, a), (_, b)| (a.0 / a.1 as f32).total_cmp(&(b.0 / b.1 as f32)));
    let mut dropped = vec![false; pieces.len()];
    let mut left = triangles.len();
    for (piece, (_, count)) in free {
        if left > triangles.len() / 2 && count < left {
            (dropped[piece as usize], left) = (true, left - count);
        }
    }
    (
        triangles
            .iter()
            .filter(|triangle| !dropped[pieces[triangle[0] as usize] as usize])
            .flatten()
            .copied()
            .collect(),
        0.0,
    )
}
