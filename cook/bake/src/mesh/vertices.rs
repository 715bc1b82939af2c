//! The quantised vertices that every level picks from.
//!
//! `mesh/mod.rs` defines *part*, *lane*, *guard* and *position ID*.

use cookhouse_formats::mesh::{MAX_POSITION_BITS, VertexFormat};
use glam::{IVec3, Vec3};
use rayon::prelude::*;

use super::guards::Guards;
use super::precision::Grid;
use super::stats::BakeStats;

/// The source's distinct vertices along a Morton curve, and then those that simplifying has made.
pub(super) struct WeldedMesh {
    pub(super) format: VertexFormat,
    pub(super) grid: Grid,
    /// The lanes nearest to the mesh's own origin. Relative to this pivot, single precision is as
    /// good as in the source.
    pub(super) pivot: IVec3,
    pub(super) part_count: u32,
    /// The number of lanes in a row.
    pub(super) width: usize,
    pub(super) lanes: Vec<i32>,
    /// Each vertex's part: a vertex that two parts share is stored twice.
    pub(super) parts: Vec<u32>,
    /// Each vertex's position ID, which all the vertices at one position (its wedges) have in
    /// common.
    pub(super) position_ids: Vec<u32>,
    /// All position IDs are below this. Not every number below it is in use.
    pub(super) position_count: u32,
    /// The guards, indexed by position ID.
    pub(super) guards: Guards,
    pub(super) stats: BakeStats,
}

/// A vertex that simplifying a group has made. Until it is appended to the mesh, its number is
/// [`FIRST_NEW_VERTEX`] plus its index.
#[derive(Clone)]
pub(super) struct NewVertex {
    pub(super) row: Vec<i32>,
    pub(super) part: u32,
    /// The welded position that it stands on, or has moved from.
    pub(super) position_id: u32,
    pub(super) moved: bool,
}

/// Vertex numbers from this one up refer to a patch's new vertices, which are not in the mesh yet.
pub(super) const FIRST_NEW_VERTEX: u32 = 1 << 31;

impl WeldedMesh {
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

    pub(super) fn is_on_strand(&self, position_id: u32) -> bool {
        self.guards
            .get(position_id)
            .is_some_and(|guard| guard.strand > 0.0)
    }

    /// Changes the format to the smallest and coarsest grid that holds every vertex. Nothing is
    /// simplified after that.
    pub(super) fn tighten_grid(&mut self) {
        let rows = || self.lanes.chunks_exact(self.width);
        let min = rows()
            .map(IVec3::from_slice)
            .fold(self.grid.lanes(self.grid.bounds[0]), IVec3::min);
        let min = self.format.position(&min.to_array());
        // The origin stays on the base grid, so that low bits that are zero remain zero. Far from
        // zero, every float is on it.
        let base = f64::from(self.grid.base_step());
        // Adding zero turns -0 into 0.
        let origin = ((min.as_dvec3() / base).floor() * base)
            .as_vec3()
            .max(self.grid.origin)
            + 0.0;
        let offset = self.grid.lanes(origin);
        let lanes_in = |row: &[i32]| (IVec3::from_slice(row) - offset).max(IVec3::ZERO);
        let used_bits = rows()
            .map(lanes_in)
            .fold(0, |bits, lanes| bits | lanes.x | lanes.y | lanes.z);
        let shift = used_bits.trailing_zeros().min(self.grid.base_shift);
        self.lanes
            .par_chunks_exact_mut(self.width)
            .for_each(|row| (lanes_in(row) >> shift).write_to_slice(row));
        self.format.origin = origin;
        self.format.step *= (1 << shift) as f32;
        self.format.wide = used_bits >> shift >> MAX_POSITION_BITS != 0;
    }
}
