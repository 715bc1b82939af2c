//! Splits a source vertex where its corners differ in their part or in their generated attributes.
//!
//! `mesh/mod.rs` defines *part*.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use cookhouse_importers::Mesh;
use rayon::prelude::*;

use super::corners::Corners;

const CORNERS_PER_TASK: usize = 1 << 16;

/// A source vertex as one part sees it, with one set of generated attributes.
pub(super) struct Wedge {
    /// The first corner that uses this wedge.
    pub(super) corner: u32,
    pub(super) part: u32,
}

/// Returns the wedges, and each corner's wedge. A corner that agrees with the first corner at its
/// vertex shares that corner's wedge, so there are few more wedges than source vertices.
pub(super) fn split_wedges(source: &Mesh, corners: &Corners) -> (Vec<Wedge>, Vec<u32>) {
    let mut part_ends = Vec::with_capacity(source.parts.len());
    let mut end = 0;
    for triangles in &source.parts {
        end += triangles * 3;
        part_ends.push(end);
    }
    let part_of = |corner: u32| part_ends.partition_point(|&end| end <= corner) as u32;

    // For now, each index is the first corner of its wedge.
    let first_corners = first_corners(source);
    let mut indices: Vec<u32> = source
        .indices
        .par_iter()
        .enumerate()
        .with_min_len(CORNERS_PER_TASK)
        .map(|(corner, &vertex)| {
            let first = first_corners[vertex as usize].load(Relaxed);
            if part_of(first) == part_of(corner as u32) && corners.agree(first as usize, corner) {
                first
            } else {
                corner as u32
            }
        })
        .collect();
    let wedges: Vec<Wedge> = indices
        .par_iter()
        .enumerate()
        .filter(|&(corner, &first)| corner as u32 == first)
        .map(|(_, &corner)| Wedge {
            corner,
            part: part_of(corner),
        })
        .collect();

    // Most corners use their vertex's first wedge. Only the others need a binary search.
    let first_wedges = into_first_wedges(first_corners, source, &wedges);
    indices
        .par_iter_mut()
        .zip(&source.indices)
        .with_min_len(CORNERS_PER_TASK)
        .for_each(|(index, &vertex)| {
            let first_wedge = first_wedges[vertex as usize].load(Relaxed);
            *index = if wedges[first_wedge as usize].corner == *index {
                first_wedge
            } else {
                wedges.partition_point(|wedge| wedge.corner < *index) as u32
            };
        });
    (wedges, indices)
}

/// For each source vertex, the first corner that uses it.
fn first_corners(source: &Mesh) -> Vec<AtomicU32> {
    let firsts: Vec<AtomicU32> = source
        .positions
        .par_iter()
        .map(|_| AtomicU32::new(u32::MAX))
        .collect();
    source
        .indices
        .par_iter()
        .enumerate()
        .with_min_len(CORNERS_PER_TASK)
        .for_each(|(corner, &vertex)| {
            let first = &firsts[vertex as usize];
            // Most corners are not the first, and a load is much cheaper than an exchange.
            if first.load(Relaxed) > corner as u32 {
                first.fetch_min(corner as u32, Relaxed);
            }
        });
    firsts
}

/// Replaces each source vertex's first corner by the wedge of that corner, in the same memory.
fn into_first_wedges(firsts: Vec<AtomicU32>, source: &Mesh, wedges: &[Wedge]) -> Vec<AtomicU32> {
    let entry = |wedge: &Wedge| &firsts[source.indices[wedge.corner as usize] as usize];
    // All entries are read before any is overwritten.
    let is_first: Vec<bool> = wedges
        .par_iter()
        .map(|wedge| entry(wedge).load(Relaxed) == wedge.corner)
        .collect();
    wedges.par_iter().enumerate().for_each(|(index, wedge)| {
        if is_first[index] {
            entry(wedge).store(index as u32, Relaxed);
        }
    });
    firsts
}
