//! Keeps an overlay above the surface that it lies on, whichever levels of the two are drawn together.
//!
//! No level of an overlay lies below the one before it, and no level of the surface under it lies above the one before
//! it. A simplification that does is moved along its normals until it does not. After Sander and others, "Silhouette
//! Clipping" (2000), whose progressive hulls nest in the same way.

use std::collections::HashMap;
use std::ops::ControlFlow;

use cookhouse_formats::proxy::Branch;
use glam::Vec3;

use super::guards::Layering;
use super::locks::Locks;
use super::overlap::{Overlap, area_vector, box_around, search};
use super::patch::Patch;
use super::pieces;

/// A triangle stands for those within this many times the error of it whose normals have this cosine with its own.
const RANGE: f32 = 3.0;
const FACING: f32 = 0.3;

/// No vertex moves more than this many times the deepest crossing. It would have to where locked ones hold the rest.
const MOST_LEVERAGE: f32 = 3.0;

/// Moves are this much longer than they need be, which covers their rounding and their slant.
const EXCESS: f32 = 1.15;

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
}

/// Moves the unlocked vertices of `after`, whose `error` is known, to the right side of `before`. Where they cannot
/// get it there, returns the vertices of `before` that have to stay.
pub(super) fn separate(
    patch: &mut Patch,
    locks: &Locks,
    before: &[u32],
    after: &mut [u32],
    error: f32,
) -> Result<Separated, Vec<u32>> {
    let (crossings, covered) = compare(patch, locks, before, after, error);
    let mut normals: HashMap<u32, Vec3> = HashMap::new();
    for &triangle in after.as_chunks::<3>().0 {
        for vertex in triangle {
            *normals.entry(patch.site(vertex)).or_default() += area_vector(patch.corners(triangle));
        }
    }

    let longest = crossings
        .iter()
        .map(|crossing| crossing.depth)
        .fold(0.0, f32::max)
        * MOST_LEVERAGE;
    let mut offsets: HashMap<u32, Vec3> = HashMap::new();
    let mut must_stay = Vec::new();
    for crossing in &crossings {
        let sites = crossing.after.map(|vertex| patch.site(vertex));
        let sign = if crossing.is_above { 1.0 } else { -1.0 };
        let ways = sites.map(|site| {
            let way = normals[&site].normalize_or_zero() * sign;
            if locks.holds(site) || way.dot(crossing.back) <= 0.0 {
                Vec3::ZERO
            } else {
                way
            }
        });
        let gain = crossing
            .weights
            .dot(ways.map(|way| way.dot(crossing.back)).into());
        if crossing.depth > gain * longest {
            must_stay.extend(crossing.before);
            continue;
        }
        for (site, way) in sites.into_iter().zip(ways) {
            let wanted = way * (crossing.depth / gain * EXCESS);
            let offset = offsets.entry(site).or_default();
            if wanted.length_squared() > offset.length_squared() {
                *offset = wanted;
            }
        }
    }
    if !must_stay.is_empty() {
        return Err(must_stay);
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
    Ok(Separated {
        moved,
        layerings: corners.collect(),
    })
}

/// The crossings, and for each triangle of `after` the guard of what it stands for.
fn compare(
    patch: &Patch,
    locks: &Locks,
    before: &[u32],
    after: &[u32],
    error: f32,
) -> (Vec<Crossing>, Vec<Option<Layering>>) {
    let pieces = pieces::joined(patch, before, |vertex| patch.site(vertex));
    let simplified = after.as_chunks::<3>().0;
    let boxes: Vec<_> = simplified
        .iter()
        .map(|&triangle| box_around(patch.corners(triangle), 0.0))
        .collect();
    let tree = Branch::tree(&boxes);
    let mut crossings = Vec::new();
    let mut covered = vec![None; simplified.len()];
    for &triangle in before.as_chunks::<3>().0 {
        let Some(layering) = locks.layering(triangle.map(|vertex| patch.site(vertex))) else {
            continue;
        };
        let corners = patch.corners(triangle);
        let Some(normal) = area_vector(corners).try_normalize() else {
            continue;
        };
        let slack = layering.slack / patch.mesh.grid.base_step();
        let range = error * RANGE + slack;
        let back = if layering.is_above { normal } else { -normal };
        let [least, most] = box_around(corners, 0.0);
        search(
            &tree,
            [least - normal.abs() * range, most + normal.abs() * range],
            |index| {
                let candidate = simplified[index];
                let is_same_piece = candidate
                    .iter()
                    .any(|&vertex| pieces[vertex as usize] == pieces[triangle[0] as usize]);
                if !is_same_piece
                    || area_vector(patch.corners(candidate))
                        .normalize_or_zero()
                        .dot(normal)
                        < FACING
                {
                    return ControlFlow::Continue(());
                }
                // Neighbours that only touch it do not stand for it.
                let middle = corners.into_iter().sum::<Vec3>() / 3.0;
                let overlap = Overlap::of(
                    patch.corners(candidate),
                    corners.map(|corner| corner.lerp(middle, 0.02)),
                    normal,
                );
                for (weights, height) in overlap
                    .corners()
                    .filter(|(_, height)| height.abs() <= range)
                {
                    covered[index].get_or_insert(layering);
                    let depth = if layering.is_above { -height } else { height };
                    if depth > slack {
                        let is_above = layering.is_above;
                        crossings.push(Crossing {
                            before: triangle,
                            after: candidate,
                            weights,
                            back,
                            depth,
                            is_above,
                        });
                    }
                }
                ControlFlow::Continue(())
            },
        );
    }
    (crossings, covered)
}
