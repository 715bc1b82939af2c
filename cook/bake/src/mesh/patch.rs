//! A subset of a mesh with compact, local vertex numbers, which keep meshopt's work in the CPU's
//! cache and its cost independent of the whole mesh's size.
//!
//! `mesh/mod.rs` defines *part*, *row*, *lane* and *base step*.

use foldhash::HashMap;
use glam::{IVec3, Vec3};

use super::indexing::renumber;
use super::vertices::{FIRST_NEW_VERTEX, NewVertex, WeldedMesh};

/// A move is rounded to this fraction of its length at most, so that it needs few low bits.
const MOVE_PRECISION: f32 = 1.0 / 16.0;

#[derive(Clone)]
pub(super) struct Patch<'a> {
    pub(super) mesh: &'a WeldedMesh,
    /// The mesh's number for each local vertex.
    pub(super) vertices: Vec<u32>,
    /// Each local vertex's position, in base steps.
    pub(super) positions: Vec<[f32; 3]>,
    /// The vertices that the mesh does not have yet.
    pub(super) new_vertices: Vec<NewVertex>,
}

impl<'a> Patch<'a> {
    /// The patch over the mesh vertices in `references`, which are rewritten to its numbering.
    pub(super) fn over(mesh: &'a WeldedMesh, references: &mut [u32]) -> Self {
        let vertices = renumber(references);
        let positions = vertices
            .iter()
            .map(|&vertex| mesh.grid_position(vertex))
            .collect();
        Self {
            mesh,
            vertices,
            positions,
            new_vertices: Vec::new(),
        }
    }

    /// The data of a local vertex that the mesh does not have yet, or `None` if the mesh has it.
    fn new_vertex(&self, local: u32) -> Option<&NewVertex> {
        let index = self.vertices[local as usize].checked_sub(FIRST_NEW_VERTEX)?;
        Some(&self.new_vertices[index as usize])
    }

    pub(super) fn row(&self, local: u32) -> &[i32] {
        match self.new_vertex(local) {
            Some(vertex) => &vertex.row,
            None => self.mesh.row(self.vertices[local as usize]),
        }
    }

    pub(super) fn part(&self, local: u32) -> u32 {
        match self.new_vertex(local) {
            Some(vertex) => vertex.part,
            None => self.mesh.parts[self.vertices[local as usize] as usize],
        }
    }

    pub(super) fn position_id(&self, local: u32) -> u32 {
        match self.new_vertex(local) {
            Some(vertex) => vertex.position_id,
            None => self.mesh.position_ids[self.vertices[local as usize] as usize],
        }
    }

    pub(super) fn is_on_strand(&self, local: u32) -> bool {
        self.mesh.is_on_strand(self.position_id(local))
    }

    pub(super) fn position(&self, local: u32) -> Vec3 {
        self.positions[local as usize].into()
    }

    pub(super) fn corners(&self, [a, b, c]: [u32; 3]) -> [Vec3; 3] {
        [self.position(a), self.position(b), self.position(c)]
    }

    /// The area of the triangles with these indices.
    pub(super) fn area(&self, indices: &[u32]) -> f32 {
        let doubled = |[a, b, c]: [Vec3; 3]| (b - a).cross(c - a).length();
        indices
            .as_chunks()
            .0
            .iter()
            .map(|&triangle| doubled(self.corners(triangle)))
            .sum::<f32>()
            / 2.0
    }

    /// A copy of a vertex, to change and then [`Self::add`].
    pub(super) fn copy(&self, local: u32) -> NewVertex {
        NewVertex {
            row: self.row(local).to_vec(),
            part: self.part(local),
            position_id: self.position_id(local),
            moved: self.new_vertex(local).is_some_and(|vertex| vertex.moved),
        }
    }

    /// Adds a vertex, and returns its local number.
    pub(super) fn add(&mut self, vertex: NewVertex) -> u32 {
        self.vertices
            .push(FIRST_NEW_VERTEX + self.new_vertices.len() as u32);
        self.positions
            .push(self.mesh.position_in(&vertex.row).into());
        self.new_vertices.push(vertex);
        self.vertices.len() as u32 - 1
    }

    /// Points `indices` at copies of their vertices that have moved by their welded positions'
    /// offsets. Returns the longest move.
    pub(super) fn displace(&mut self, indices: &mut [u32], offset_of: impl Fn(u32) -> Vec3) -> f32 {
        let mut copies = HashMap::default();
        let mut longest = 0.0f32;
        for index in indices {
            let offset = offset_of(self.position_id(*index));
            if offset == Vec3::ZERO {
                continue;
            }
            *index = *copies.entry(*index).or_insert_with(|| {
                let copy = self.moved_copy(*index, offset);
                let distance = self
                    .mesh
                    .position_in(&copy.row)
                    .distance(self.position(*index));
                longest = longest.max(distance);
                self.add(copy)
            });
        }
        longest
    }

    /// A copy of a vertex that has moved by about `offset`, on the coarsest grid that is precise
    /// enough for that.
    fn moved_copy(&self, local: u32, offset: Vec3) -> NewVertex {
        let grid = self.mesh.grid;
        let shift = u32::from(grid.shift_for(offset.length() * grid.base_step() * MOVE_PRECISION));
        let steps = (offset * (1 << (grid.base_shift - shift)) as f32)
            .round()
            .as_dvec3();
        let mut copy = self.copy(local);
        let moved = IVec3::from_slice(&copy.row).as_dvec3() + steps * f64::from(1 << shift);
        // Lanes cannot go below zero. The upper limit leaves the same margin beyond the mesh's
        // maximum as there is between lane zero and its minimum.
        let max_lanes = grid.lanes(grid.bounds[1]) + grid.lanes(grid.bounds[0]);
        moved
            .as_ivec3()
            .clamp(IVec3::ZERO, max_lanes)
            .write_to_slice(&mut copy.row);
        copy.moved = true;
        copy
    }

    /// Returns the canonical vertex of each local vertex: the first one at the same position.
    pub(super) fn canonical_vertices(&self) -> Vec<u32> {
        let mut canonical_vertices: Vec<u32> = (0..self.vertices.len() as u32)
            .map(|local| self.position_id(local))
            .collect();
        let mut firsts = vec![u32::MAX; renumber(&mut canonical_vertices).len()];
        for (local, canonical) in (0..).zip(&mut canonical_vertices) {
            let first = &mut firsts[*canonical as usize];
            *first = local.min(*first);
            *canonical = *first;
        }
        canonical_vertices
    }

    /// The pairs of a welded position and a local vertex there, sorted.
    pub(super) fn by_position_id(&self) -> Vec<(u32, u32)> {
        let mut order: Vec<_> = (0..self.vertices.len() as u32)
            .map(|local| (self.position_id(local), local))
            .collect();
        order.sort_unstable();
        order
    }
}
