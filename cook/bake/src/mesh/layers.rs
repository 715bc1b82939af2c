//! Keeps an overlay above the surface that it lies on, whichever levels of the two are drawn together.
//!
//! No level of an overlay lies below the one before it, and no level of the surface under it lies above the one before
//! it. A simplification that does is moved along its normals until it does not. After Sander and others, "Silhouette
//! Clipping" (2000), whose progressive hulls nest in the same way.

use std::collections::HashMap;
use std::ops::ControlFlow;

use glam::Vec3;

use super::guards::Layering;
use super::locks::Locks;
use super::overlap::{Prism, area_vector, box_around, search, tree_in_order};
use super::patch::Patch;
use super::pieces;

/// A triangle stands for those within this many times the error of it whose normals have this cosine with its own.
const RANGE: f32 = 3.0;
const FACING: f32 = 0.3;

/// No vertex moves more than this many times the deepest crossing. It would have to where locked ones hold the rest.
const MOST_LEVERAGE: f32 = 3.0;

/// Moves are this much longer than they need be, which covers their rounding and their slant.
const EXCESS: f32 = 1.15;

/// The search from one triangle ends after this many others, which bounds the cost in a heap of triangles.
const MAX_CANDIDATES: usize = 128;

/// A place where a simplified triangle has crossed the level before it.
struct Crossing {
    before: [u32; 3],
    after: [u32; 3],
    /// Barycentric coordinates in `after`.
    weights: Vec3,
    /// The way back, of unit length.
    back: Vec3,
    depth: f32,
    is_above: bool,
}

pub(super) struct Separated {
    /// The longest move.
    pub(super) moved: f32,
    /// The guards of the simplified triangles, with the local numbers of their vertices.
    pub(super) layerings: Vec<(u32, Layering)>,
    /// The vertices of the triangles that are still crossed, because locked vertices hold the result there.
    pub(super) must_stay: Vec<u32>,
}

/// Moves the unlocked vertices of `after`, whose `error` is known, to the right side of `before`. Crossings that
/// they cannot undo are left, and reported in [`Separated::must_stay`].
pub(super) fn separate(
    patch: &mut Patch,
    locks: &Locks,
    before: &[u32],
    after: &mut [u32],
    error: f32,
) -> Separated {
    let (crossings, covered) = compare(patch, locks, before, after, error);
    // Vertices at one site move together, so these tables are indexed by the first vertex at each site.
    let leaders = patch.site_leaders();
    let mut normals = vec![Vec3::ZERO; leaders.len()];
    for &triangle in after.as_chunks::<3>().0 {
        let normal = area_vector(patch.corners(triangle));
        for vertex in triangle {
            normals[leaders[vertex as usize] as usize] += normal;
        }
    }
    for normal in &mut normals {
        *normal = normal.normalize_or_zero();
    }
    let is_locked: Vec<bool> = (0..leaders.len() as u32)
        .map(|vertex| locks.holds(patch.site(vertex)))
        .collect();

    let longest = crossings
        .iter()
        .map(|crossing| crossing.depth)
        .fold(0.0, f32::max)
        * MOST_LEVERAGE;
    let mut moves = vec![Vec3::ZERO; leaders.len()];
    let mut must_stay = Vec::new();
    for crossing in &crossings {
        let sign = if crossing.is_above { 1.0 } else { -1.0 };
        let mut directions = [Vec3::ZERO; 3];
        let mut gain = 0.0;
        for corner in 0..3 {
            let leader = leaders[crossing.after[corner] as usize] as usize;
            let direction = normals[leader] * sign;
            let alignment = direction.dot(crossing.back);
            if !is_locked[leader] && alignment > 0.0 {
                directions[corner] = direction;
                gain += crossing.weights[corner] * alignment;
            }
        }
        if crossing.depth > gain * longest {
            must_stay.extend(crossing.before);
            continue;
        }
        for corner in 0..3 {
            let wanted = directions[corner] * (crossing.depth / gain * EXCESS);
            let offset = &mut moves[leaders[crossing.after[corner] as usize] as usize];
            if wanted.length_squared() > offset.length_squared() {
                *offset = wanted;
            }
        }
    }
    must_stay.sort_unstable();
    must_stay.dedup();
    let mut offsets = HashMap::new();
    for (leader, offset) in (0..).zip(moves) {
        if offset != Vec3::ZERO {
            offsets.insert(patch.site(leader), offset);
        }
    }

    let moved = patch.displace(after, |site| {
        offsets.get(&site).copied().unwrap_or_default()
    });
    let corners = covered
        .into_iter()
        .enumerate()
        .flat_map(|(triangle, layering)| {
            after[triangle * 3..][..3]
                .iter()
                .filter_map(move |&vertex| Some((vertex, layering?)))
        });
    Separated {
        moved,
        layerings: corners.collect(),
        must_stay,
    }
}

/// A triangle that simplifying has made or changed.
struct Candidate {
    /// Its index among the simplified triangles.
    index: usize,
    corners: [Vec3; 3],
    normal: Vec3,
}

/// The crossings, and for each triangle of `after` the guard of what it stands for.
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
        if let Some(layering) = locks.layering([patch.site(a), patch.site(b), patch.site(c)]) {
            guarded.push(([a, b, c], layering));
        }
    }
    if guarded.is_empty() {
        return (Vec::new(), covered);
    }

    // A triangle that has not changed stands for itself and for no other.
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

    let pieces = pieces::joined(patch, before, |vertex| patch.site(vertex));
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
        let [least, most] = box_around(corners, 0.0);
        let piece = pieces[triangle[0] as usize];
        // Neighbours that only touch it do not stand for it.
        let [a, b, c] = corners;
        let middle = (a + b + c) / 3.0;
        let prism = Prism::over(
            [
                a.lerp(middle, 0.02),
                b.lerp(middle, 0.02),
                c.lerp(middle, 0.02),
            ],
            normal,
        );
        let mut tested = 0;
        search(
            &tree,
            [least - normal.abs() * range, most + normal.abs() * range],
            |item| {
                if tested == MAX_CANDIDATES {
                    return ControlFlow::Break(());
                }
                tested += 1;
                let candidate = &candidates[item];
                let [a, b, c] = simplified[candidate.index];
                let is_same_piece = pieces[a as usize] == piece
                    || pieces[b as usize] == piece
                    || pieces[c as usize] == piece;
                if !is_same_piece || candidate.normal.dot(normal) < FACING {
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
                            before: triangle,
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
