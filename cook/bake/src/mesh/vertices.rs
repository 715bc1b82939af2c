//! The quantised vertices that every level picks from.

use std::collections::HashMap;

use cookhouse_formats::mesh::{MAX_POSITION_BITS, VertexFormat};
use glam::{IVec3, Vec3};
use rayon::prelude::*;

use super::guards::{Guard, Guards};
use super::precision::Grid;
use super::simplify::Simplified;
use super::stats::BakeStats;

/// The source's distinct vertices along a Morton curve, and then those that simplifying has made.
pub(super) struct Vertices {
    pub(super) format: VertexFormat,
    pub(super) grid: Grid,
    /// The lanes nearest to the mesh's own origin. Relative to those, single precision is as good as in the source.
    pub(super) pivot: IVec3,
    pub(super) part_count: u32,
    /// The lanes in a row.
    pub(super) width: usize,
    pub(super) lanes: Vec<i32>,
    /// Each vertex's part: a vertex that two parts share is stored twice.
    pub(super) parts: Vec<u32>,
    /// Each vertex's position, as a number that the vertices there (its wedges) share.
    pub(super) sites: Vec<u32>,
    pub(super) site_count: u32,
    /// By site.
    pub(super) guards: Guards,
    pub(super) stats: BakeStats,
}

/// A vertex that simplifying a group has made. Until [`Vertices::adopt`], its number is [`MADE`] plus its index.
#[derive(Clone)]
pub(super) struct Made {
    pub(super) row: Vec<i32>,
    pub(super) part: u32,
    /// The site that it stands on, or has moved from.
    pub(super) site: u32,
    pub(super) moved: bool,
}

pub(super) const MADE: u32 = 1 << 31;

impl Vertices {
    pub(super) fn row(&self, vertex: u32) -> &[i32] {
        &self.lanes[vertex as usize * self.width..][..self.width]
    }

    /// The position in `row`, in base steps from the pivot.
    pub(super) fn position_in(&self, row: &[i32]) -> Vec3 {
        (IVec3::from_slice(row) - self.pivot).as_vec3() * (self.grid.step / self.grid.base_step())
    }

    /// A vertex's position, in base steps from the pivot.
    pub(super) fn grid_position(&self, vertex: u32) -> [f32; 3] {
        self.position_in(self.row(vertex)).into()
    }

    pub(super) fn is_on_strand(&self, site: u32) -> bool {
        self.guards
            .get(site)
            .is_some_and(|guard| guard.strand > 0.0)
    }

    /// Adds the vertices and the guards that one group made, and gives its simplified clusters their numbers.
    pub(super) fn adopt(&mut self, simplified: &mut Simplified) {
        let first = self.sites.len() as u32;
        let mut moved_to = HashMap::new();
        for Made {
            row,
            part,
            site,
            moved,
        } in simplified.made.drain(..)
        {
            let next = self.site_count + moved_to.len() as u32;
            let new_site = if moved {
                *moved_to.entry(site).or_insert(next)
            } else {
                site
            };
            if moved && let Some(guard) = self.guards.get(site) {
                self.guards.add(new_site, guard);
            }
            self.sites.push(new_site);
            self.lanes.extend(row);
            self.parts.push(part);
        }
        self.site_count += moved_to.len() as u32;

        let renumber = |number: u32| {
            number
                .checked_sub(MADE)
                .map_or(number, |index| first + index)
        };
        for number in simplified
            .clusters
            .iter_mut()
            .flat_map(|cluster| &mut cluster.vertices)
        {
            *number = renumber(*number);
        }
        for &(vertex, layering) in &simplified.layerings {
            self.guards.add(
                self.sites[renumber(vertex) as usize],
                Guard {
                    layering: Some(layering),
                    ..Guard::default()
                },
            );
        }
    }

    /// Changes the format to the smallest and coarsest grid that holds every vertex. Nothing is simplified after that.
    pub(super) fn tighten_grid(&mut self) {
        let rows = || self.lanes.chunks_exact(self.width);
        let least = rows()
            .map(IVec3::from_slice)
            .fold(self.grid.lanes(self.grid.bounds[0]), IVec3::min);
        let least = self.format.position(&least.to_array());
        // On the base grid, so that low bits that are zero stay so. Far from zero, every float is on it.
        let base = f64::from(self.grid.base_step());
        let origin = ((least.as_dvec3() / base).floor() * base)
            .as_vec3()
            .max(self.grid.origin)
            + 0.0;
        let offset = self.grid.lanes(origin);
        let lanes_in = |row: &[i32]| (IVec3::from_slice(row) - offset).max(IVec3::ZERO);
        let used = rows()
            .map(lanes_in)
            .fold(0, |bits, lanes| bits | lanes.x | lanes.y | lanes.z);
        let shift = used.trailing_zeros().min(self.grid.base_shift);
        self.lanes
            .par_chunks_exact_mut(self.width)
            .for_each(|row| (lanes_in(row) >> shift).write_to_slice(row));
        self.format.origin = origin;
        self.format.step *= (1 << shift) as f32;
        self.format.wide = used >> shift >> MAX_POSITION_BITS != 0;
    }
}
