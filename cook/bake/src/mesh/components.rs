//! Finds the connected components of a patch, and leaves out those that matter least.

use std::collections::{BTreeMap, HashMap};
use std::hash::Hash;

use super::patch::Patch;
use super::reduce::Reduced;
use super::sets::DisjointSets;

/// Labels each vertex with its component, as the number of its first vertex. Triangles join
/// vertices, and so do equal keys.
pub(super) fn label<K: Eq + Hash>(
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

/// The number of edges that have no matching edge in the opposite direction.
pub(super) fn open_edges(patch: &Patch, indices: &[u32]) -> u32 {
    // Each edge is its sorted ends, and 1 or -1 for its direction.
    let mut edges = Vec::with_capacity(indices.len());
    for triangle in indices.as_chunks::<3>().0 {
        let [a, b, c] = triangle.map(|vertex| patch.site(vertex));
        for (from, to) in [(a, b), (b, c), (c, a)] {
            edges.push(((from.min(to), from.max(to)), from.cmp(&to) as i32));
        }
    }
    edges.sort_unstable();
    let mut open = 0;
    for same_ends in edges.chunk_by(|a, b| a.0 == b.0) {
        let balance: i32 = same_ends.iter().map(|&(_, direction)| direction).sum();
        open += balance.unsigned_abs();
    }
    open
}

#[derive(Default)]
struct ComponentSize {
    area: f32,
    triangles: usize,
}

impl ComponentSize {
    fn area_per_triangle(&self) -> f32 {
        self.area / self.triangles as f32
    }
}

/// Leaves out whole components, those with the least area for their triangles first, until half the
/// triangles are left. Closed components stay closed. The caller must measure the error.
pub(super) fn drop_smallest(patch: &Patch, indices: &[u32], locks: &[u8]) -> Reduced {
    let components = label(patch, indices, |vertex| patch.site(vertex));
    let triangles = indices.as_chunks::<3>().0;
    let mut sizes: BTreeMap<u32, ComponentSize> = BTreeMap::new();
    for triangle in triangles {
        let size = sizes.entry(components[triangle[0] as usize]).or_default();
        size.area += patch.area(triangle);
        size.triangles += 1;
    }
    for (component, &lock) in components.iter().zip(locks) {
        if lock != 0 {
            sizes.remove(component);
        }
    }
    let mut unlocked: Vec<_> = sizes.into_iter().collect();
    unlocked.sort_by(|(_, a), (_, b)| a.area_per_triangle().total_cmp(&b.area_per_triangle()));

    let mut is_dropped = vec![false; components.len()];
    let mut remaining = triangles.len();
    for (component, size) in unlocked {
        if remaining > triangles.len() / 2 && size.triangles < remaining {
            is_dropped[component as usize] = true;
            remaining -= size.triangles;
        }
    }
    let mut kept = Vec::with_capacity(remaining * 3);
    for triangle in triangles {
        if !is_dropped[components[triangle[0] as usize] as usize] {
            kept.extend(triangle);
        }
    }
    Reduced {
        indices: kept,
        error: 0.0,
    }
}
