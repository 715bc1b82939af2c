//! A piece of a mesh with its own compact numbering, which keeps meshopt's work in the CPU's cache
//! and its cost independent of the whole mesh's size.

use std::collections::HashMap;

use glam::{IVec3, Vec3};
use meshopt::VertexDataAdapter;

use super::vertices::{MADE, Made, Vertices};

/// A move is rounded to this share of its length at most, so that it needs few low bits.
const MOVE_PRECISION: f32 = 1.0 / 16.0;

#[derive(Clone)]
pub(super) struct Patch<'a> {
    pub(super) mesh: &'a Vertices,
    /// The mesh's number for each local vertex.
    pub(super) vertices: Vec<u32>,
    /// In base steps.
    pub(super) positions: Vec<[f32; 3]>,
    /// The vertices that the mesh does not have yet.
    pub(super) made: Vec<Made>,
}

impl<'a> Patch<'a> {
    /// The patch over the mesh vertices in `references`, which are rewritten to its numbering.
    pub(super) fn over(mesh: &'a Vertices, references: &mut [u32]) -> Self {
        let vertices = renumber(references);
        let positions = vertices
            .iter()
            .map(|&vertex| mesh.grid_position(vertex))
            .collect();
        Self {
            mesh,
            vertices,
            positions,
            made: Vec::new(),
        }
    }

    fn made(&self, local: u32) -> Result<&Made, usize> {
        let number = self.vertices[local as usize];
        number
            .checked_sub(MADE)
            .map(|at| &self.made[at as usize])
            .ok_or(number as usize)
    }

    pub(super) fn row(&self, local: u32) -> &[i32] {
        self.made(local)
            .map_or_else(|number| self.mesh.row(number as u32), |made| &made.row)
    }

    pub(super) fn part(&self, local: u32) -> u32 {
        self.made(local)
            .map_or_else(|number| self.mesh.parts[number], |made| made.part)
    }

    pub(super) fn site(&self, local: u32) -> u32 {
        self.made(local)
            .map_or_else(|number| self.mesh.sites[number], |made| made.site)
    }

    pub(super) fn is_on_strand(&self, local: u32) -> bool {
        self.mesh.is_on_strand(self.site(local))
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
    pub(super) fn copy(&self, local: u32) -> Made {
        Made {
            row: self.row(local).to_vec(),
            part: self.part(local),
            site: self.site(local),
            moved: self.made(local).is_ok_and(|made| made.moved),
        }
    }

    /// Adds a vertex, and returns its local number.
    pub(super) fn add(&mut self, vertex: Made) -> u32 {
        self.vertices.push(MADE + self.made.len() as u32);
        self.positions
            .push(self.mesh.position_in(&vertex.row).into());
        self.made.push(vertex);
        self.vertices.len() as u32 - 1
    }

    /// Points `indices` at copies of their vertices that have moved by their sites' offsets. Returns the longest move.
    pub(super) fn displace(&mut self, indices: &mut [u32], offset_of: impl Fn(u32) -> Vec3) -> f32 {
        let grid = self.mesh.grid;
        // As much room as the grid has below the mesh.
        let last = grid.lanes(grid.bounds[1]) + grid.lanes(grid.bounds[0]);
        let mut copies = HashMap::new();
        let mut longest = 0.0f32;
        for index in indices {
            let offset = offset_of(self.site(*index));
            if offset == Vec3::ZERO {
                continue;
            }
            *index = *copies.entry(*index).or_insert_with(|| {
                let shift =
                    u32::from(grid.shift_for(offset.length() * grid.base_step() * MOVE_PRECISION));
                let grains = (offset * (1 << (grid.base_shift - shift)) as f32)
                    .round()
                    .as_dvec3();
                let mut copy = self.copy(*index);
                let moved =
                    IVec3::from_slice(&copy.row).as_dvec3() + grains * f64::from(1 << shift);
                moved
                    .as_ivec3()
                    .clamp(IVec3::ZERO, last)
                    .write_to_slice(&mut copy.row);
                copy.moved = true;
                longest = longest.max(
                    self.mesh
                        .position_in(&copy.row)
                        .distance(self.position(*index)),
                );
                self.add(copy)
            });
        }
        longest
    }

    /// For each local vertex, the first local vertex at its site.
    pub(super) fn site_leaders(&self) -> Vec<u32> {
        let mut leaders: Vec<u32> = (0..self.vertices.len() as u32)
            .map(|local| self.site(local))
            .collect();
        let mut firsts = vec![u32::MAX; renumber(&mut leaders).len()];
        for (local, leader) in (0..).zip(&mut leaders) {
            let first = &mut firsts[*leader as usize];
            *first = local.min(*first);
            *leader = *first;
        }
        leaders
    }

    /// The local vertices, with those at one site next to each other.
    pub(super) fn by_site(&self) -> Vec<(u32, u32)> {
        let mut order: Vec<_> = (0..self.vertices.len() as u32)
            .map(|local| (self.site(local), local))
            .collect();
        order.sort_unstable();
        order
    }
}

/// Numbers the distinct values in `references` from 0 as they come, and returns them.
pub(super) fn renumber(references: &mut [u32]) -> Vec<u32> {
    // An open hash table that is at most half full. A slot is a value's new number plus one.
    let bits = (references.len().max(1) * 2).next_power_of_two().ilog2();
    let mut slots = vec![0u32; 1 << bits];
    let mut values = Vec::new();
    for reference in references {
        let mut at = (reference.wrapping_mul(0x9e37_79b1) >> (32 - bits)) as usize;
        while slots[at] != 0 && values[slots[at] as usize - 1] != *reference {
            at = (at + 1) & (slots.len() - 1);
        }
        if slots[at] == 0 {
            values.push(*reference);
            slots[at] = values.len() as u32;
        }
        *reference = slots[at] - 1;
    }
    values
}

/// Positions as meshopt takes them.
pub(super) fn adapter(positions: &[[f32; 3]]) -> VertexDataAdapter<'_> {
    VertexDataAdapter::new(bytemuck::cast_slice(positions), size_of::<[f32; 3]>(), 0)
        .expect("the stride divides the length")
}
