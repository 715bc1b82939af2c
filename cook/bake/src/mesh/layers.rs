//! Keeps an overlay above the surface that it lies on, whichever levels of the two are drawn
//! together.
//!
//! No level of an overlay lies below the one before it, and no level of the surface under it lies
//! above the one before it. A simplified surface that breaks this rule is moved along its normals
//! until it obeys it. After Sander and others, "Silhouette Clipping" (2000), whose progressive
//! hulls nest in the same way.
//!
//! `mesh/mod.rs` defines *patch* and *overlay*. Throughout, `before` is the index list of a group's
//! triangles, and `after` is that of their simplification.

use std::ops::ControlFlow;

use cookhouse_formats::proxy::BvhNode;
use foldhash::HashMap;
use glam::Vec3;

use super::components;
use super::guards::Layering;
use super::locks::Locks;
use super::overlap::{Prism, area_vector, box_around, tree_in_order};
use super::patch::Patch;

/// A simplified triangle replaces the input triangles that lie within `RANGE` times the error, and
/// whose normals have a cosine of at least `FACING` with its normal.
const RANGE: f32 = 3.0;
const FACING: f32 = 0.3;

/// No vertex moves more than this many times the deepest crossing. Larger moves would be needed
/// where a triangle's other vertices are locked.
const MAX_LEVERAGE: f32 = 3.0;

/// Moves are this many times as long as they need be, which covers their rounding and their slant.
const EXCESS: f32 = 1.15;

/// A triangle is shrunk by this fraction, so that neighbours which only touch it are not taken to
/// replace it.
const INSET: f32 = 0.02;

/// The search from one triangle ends after this many others, which bounds the cost in a heap of
/// triangles.
const MAX_CANDIDATES: usize = 128;

/// A place where a simplified triangle has crossed the level before it.
struct Crossing {
    after: [u32; 3],
    /// The barycentric coordinates in `after`.
    weights: Vec3,
    /// The unit vector that leads back to the correct side.
    back: Vec3,
    depth: f32,
    is_above: bool,
}

pub(super) struct Separated {
    /// The length of the longest move.
    pub(super) moved: f32,
    /// The guards of the simplified triangles, with the local numbers of their vertices.
    pub(super) layerings: Vec<(u32, Layering)>,
}

/// Moves the unlocked vertices of `after`, whose `error` is known, to the correct side of `before`.
/// Crossings that they cannot undo are left.
pub(super) fn separate(
    patch: &mut Patch,
    locks: &Locks,
    before: &[u32],
    after: &mut [u32],
    error: f32,
) -> Separated {
    let (crossings, covered) = compare(patch, locks, before, after, error);
    let offsets = plan_moves(patch, locks, after, &crossings);
    let moved = patch.displace(after, |position_id| {
        offsets.get(&position_id).copied().unwrap_or_default()
    });
    let mut layerings = Vec::new();
    for (triangle, layering) in after.as_chunks::<3>().0.iter().zip(covered) {
        if let Some(layering) = layering {
            layerings.extend(triangle.map(|vertex| (vertex, layering)));
        }
    }
    Separated { moved, layerings }
}

/// Returns the offset of each welded position that has to move.
fn plan_moves(
    patch: &Patch,
    locks: &Locks,
    after: &[u32],
    crossings: &[Crossing],
) -> HashMap<u32, Vec3> {
    // Vertices at one welded position move together, so these tables are indexed by the first
    // vertex at each welded position.
    let canonical_vertices = patch.canonical_vertices();
    let mut normals = vec![Vec3::ZERO; canonical_vertices.len()];
    for &triangle in after.as_chunks::<3>().0 {
        let normal = area_vector(patch.corners(triangle));
        for vertex in triangle {
            normals[canonical_vertices[vertex as usize] as usize] += normal;
        }
    }
    for normal in &mut normals {
        *normal = normal.normalize_or_zero();
    }
    let is_locked: Vec<bool> = (0..canonical_vertices.len() as u32)
        .map(|vertex| locks.is_locked(patch.position_id(vertex)))
        .collect();

    let max_move = crossings
        .iter()
        .map(|crossing| crossing.depth)
        .fold(0.0, f32::max)
        * MAX_LEVERAGE;
    let mut moves = vec![Vec3::ZERO; canonical_vertices.len()];
    for crossing in crossings {
        let sign = if crossing.is_above { 1.0 } else { -1.0 };
        let mut directions = [Vec3::ZERO; 3];
        // This is how far the crossing is undone when each free corner moves by one unit.
        let mut gain = 0.0;
        for corner in 0..3 {
            let canonical = canonical_vertices[crossing.after[corner] as usize] as usize;
            let direction = normals[canonical] * sign;
            let alignment = direction.dot(crossing.back);
            if !is_locked[canonical] && alignment > 0.0 {
                directions[corner] = direction;
                gain += crossing.weights[corner] * alignment;
            }
        }
        // Undoing this crossing would need too long a move, so it is left.
        if crossing.depth > gain * max_move {
            continue;
        }
        for corner in 0..3 {
            let wanted = directions[corner] * (crossing.depth / gain * EXCESS);
            let offset = &mut moves[canonical_vertices[crossing.after[corner] as usize] as usize];
            if wanted.length_squared() > offset.length_squared() {
                *offset = wanted;
            }
        }
    }
    let mut offsets = HashMap::default();
    for (canonical, offset) in (0..).zip(moves) {
        if offset != Vec3::ZERO {
            offsets.insert(patch.position_id(canonical), offset);
        }
    }
    offsets
}

/// A triangle that simplifying has made or changed.
struct Candidate {
    /// Its index among the simplified triangles.
    index: usize,
    corners: [Vec3; 3],
    normal: Vec3,
}

/// Returns the crossings, and for each changed triangle of `after` the layering of the triangles
/// that it replaces.
fn compare(
    patch: &Patch,
    locks: &Locks,
    before: &[u32],
    after: &[u32],
    error: f32,
) -> (Vec<Crossing>, Vec<Option<Layering>>) {
    let simplified = after.as_chunks::<3>().0;
    let mut covered = vec![None; simplified.len()];
    let mut guarded = Vec::new();
    for &[a, b, c] in before.as_chunks::<3>().0 {
        if let Some(layering) = locks.layering([
            patch.position_id(a),
            patch.position_id(b),
            patch.position_id(c),
        ]) {
            guarded.push(([a, b, c], layering));
        }
    }
    if guarded.is_empty() {
        return (Vec::new(), covered);
    }

    // A triangle that has not changed cannot cross itself, and replaces no other.
    let mut originals = before.as_chunks::<3>().0.to_vec();
    originals.sort_unstable();
    let mut unchanged = Vec::new();
    let mut candidates = Vec::new();
    let mut boxes = Vec::new();
    for (index, triangle) in simplified.iter().enumerate() {
        if originals.binary_search(triangle).is_ok() {
            unchanged.push(*triangle);
            continue;
        }
        let corners = patch.corners(*triangle);
        boxes.push(box_around(corners, 0.0));
        candidates.push(Candidate {
            index,
            corners,
            normal: area_vector(corners).normalize_or_zero(),
        });
    }
    unchanged.sort_unstable();

    let components = components::label(patch, before, |vertex| patch.position_id(vertex));
    let tree = tree_in_order(&boxes);
    let mut crossings = Vec::new();
    for (triangle, layering) in guarded {
        if unchanged.binary_search(&triangle).is_ok() {
            continue;
        }
        let corners = patch.corners(triangle);
        let Some(normal) = area_vector(corners).try_normalize() else {
            continue;
        };
        let slack = layering.slack / patch.mesh.grid.base_step();
        let range = error * RANGE + slack;
        let back = if layering.is_above { normal } else { -normal };
        let [min, max] = box_around(corners, 0.0);
        let component = components[triangle[0] as usize];
        let [a, b, c] = corners;
        let middle = (a + b + c) / 3.0;
        let prism = Prism::over(
            [
                a.lerp(middle, INSET),
                b.lerp(middle, INSET),
                c.lerp(middle, INSET),
            ],
            normal,
        );
        let mut tested = 0;
        BvhNode::search(
            &tree,
            [min - normal.abs() * range, max + normal.abs() * range],
            |item| {
                if tested == MAX_CANDIDATES {
                    return ControlFlow::Break(());
                }
                tested += 1;
                let candidate = &candidates[item];
                let [a, b, c] = simplified[candidate.index];
                let is_same_component = components[a as usize] == component
                    || components[b as usize] == component
                    || components[c as usize] == component;
                if !is_same_component || candidate.normal.dot(normal) < FACING {
                    return ControlFlow::Continue(());
                }
                let Some(overlap) = prism.clip(candidate.corners) else {
                    return ControlFlow::Continue(());
                };
                for (weights, height) in overlap.corners() {
                    if height.abs() > range {
                        continue;
                    }
                    covered[candidate.index].get_or_insert(layering);
                    let depth = if layering.is_above { -height } else { height };
                    if depth > slack {
                        crossings.push(Crossing {
                            after: [a, b, c],
                            weights,
                            back,
                            depth,
                            is_above: layering.is_above,
                        });
                    }
                }
                ControlFlow::Continue(())
            },
        );
        patch.mesh.stats.tested_pairs.add(tested);
    }
    (crossings, covered)
}
