//! Finds the connected components of a patch, and leaves out those that matter least.
//!
//! `mesh/mod.rs` defines *patch*.

use std::collections::BTreeMap;
use std::hash::Hash;

use foldhash::HashMap;

use super::patch::Patch;
use super::reduce::Reduced;
use super::sets::DisjointSets;

/// Returns a label for each vertex: the lowest vertex index in its connected component. Two
/// vertices are connected if a triangle uses both, or if `key` gives the same value for both.
pub(super) fn label<K: Eq + Hash>(
    patch: &Patch,
    indices: &[u32],
    key: impl Fn(u32) -> K,
) -> Vec<u32> {
    let count = patch.vertices.len() as u32;
    let mut sets = DisjointSets::new(patch.vertices.len());
    let mut first_with_key = HashMap::default();
    for vertex in 0..count {
        sets.join(vertex, *first_with_key.entry(key(vertex)).or_insert(vertex));
    }
    for &[a, b, c] in indices.as_chunks().0 {
        sets.join(a, b);
        sets.join(b, c);
    }
    (0..count).map(|vertex| sets.find(vertex)).collect()
}

/// The number of edges that have no matching edge in the opposite direction.
pub(super) fn open_edges(patch: &Patch, indices: &[u32]) -> u32 {
    // Each entry is an edge's two position IDs in order, and 1 or -1 for its direction, so that
    // opposite edges cancel when they are summed.
    let mut edges = Vec::with_capacity(indices.len());
    for triangle in indices.as_chunks::<3>().0 {
        let [a, b, c] = triangle.map(|vertex| patch.position_id(vertex));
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

/// Leaves out whole components, those with the lowest area per triangle first, until at most half
/// the triangles are left. A component with a locked vertex is kept, and so is the last one. Closed
/// components stay closed. The caller must measure the error.
pub(super) fn drop_finest_components(patch: &Patch, indices: &[u32], locks: &[u8]) -> Reduced {
    let components = label(patch, indices, |vertex| patch.position_id(vertex));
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
        // The second condition keeps the last component, so the result is never empty.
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
