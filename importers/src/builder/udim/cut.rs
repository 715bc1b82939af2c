//! Sorts triangles into tiles, and clips those that cross a border (Sutherland and Hodgman, 1974).

use std::collections::BTreeMap;

use cookhouse_formats::animation::{Deformation, Influence, Offset};
use glam::Vec3;

use super::tiles::{Mapping, Tile, snapped};
use crate::error::Result;
use crate::{Mesh, limits};

pub(super) type Triangle = [u32; 3];

/// A vertex that was added on an edge, `share` of the way along it.
struct Crossing {
    from: u32,
    to: u32,
    share: f32,
}

/// Adds vertices to a mesh as it clips. The mesh's indices are left to the caller.
pub(super) struct Cutter<'a> {
    mesh: &'a mut Mesh,
    /// One for each added vertex, in order.
    crossings: Vec<Crossing>,
    triangles: u64,
}

impl<'a> Cutter<'a> {
    pub(super) fn new(mesh: &'a mut Mesh) -> Self {
        Self {
            mesh,
            crossings: Vec::new(),
            triangles: 0,
        }
    }

    /// The triangles that lie in each tile.
    pub(super) fn cut(
        &mut self,
        triangles: &[Triangle],
        mapping: Mapping,
    ) -> Result<BTreeMap<Tile, Vec<Triangle>>> {
        let mut tiles: BTreeMap<Tile, Vec<Triangle>> = BTreeMap::new();
        for triangle in triangles {
            for (column, strip) in self.slice(triangle.to_vec(), mapping, 0) {
                for (row, polygon) in self.slice(strip, mapping, 1) {
                    limits::TRIANGLES.add(&mut self.triangles, polygon.len() - 2)?;
                    let fan = polygon[1..]
                        .array_windows()
                        .map(|&[b, c]| [polygon[0], b, c]);
                    tiles.entry(Tile { row, column }).or_default().extend(fan);
                }
            }
        }
        Ok(tiles)
    }

    /// The pieces of a convex polygon in each column or row.
    fn slice(
        &mut self,
        mut polygon: Vec<u32>,
        mapping: Mapping,
        axis: usize,
    ) -> Vec<(u32, Vec<u32>)> {
        let (first, last) = mapping.span(self.mesh, &polygon, axis).into_inner();
        let mut pieces = Vec::new();
        for cell in first..last {
            let [below, above] = self.split(&polygon, mapping, axis, (cell + 1) as f32);
            pieces.push((cell, below));
            polygon = above;
        }
        pieces.push((last, polygon));
        pieces.retain(|(_, corners)| corners.len() >= 3);
        pieces
    }

    /// What lies below a border, and what lies above it.
    fn split(
        &mut self,
        polygon: &[u32],
        mapping: Mapping,
        axis: usize,
        border: f32,
    ) -> [Vec<u32>; 2] {
        let mut below = Vec::new();
        let mut above = Vec::new();
        for (index, &vertex) in polygon.iter().enumerate() {
            let next = polygon[(index + 1) % polygon.len()];
            let place = mapping.place(self.mesh, vertex)[axis];
            let next_place = mapping.place(self.mesh, next)[axis];
            if snapped(place) <= border {
                below.push(vertex);
            }
            if snapped(place) >= border {
                above.push(vertex);
            }
            // An edge is always measured upwards, so that both of its triangles get the very same point.
            let crossing = if snapped(place) < border && border < snapped(next_place) {
                Crossing {
                    from: vertex,
                    to: next,
                    share: (border - place) / (next_place - place),
                }
            } else if snapped(next_place) < border && border < snapped(place) {
                Crossing {
                    from: next,
                    to: vertex,
                    share: (border - next_place) / (place - next_place),
                }
            } else {
                continue;
            };
            let added = self.add_vertex(crossing);
            below.push(added);
            above.push(added);
        }
        [below, above]
    }

    fn add_vertex(&mut self, crossing: Crossing) -> u32 {
        let mesh = &mut *self.mesh;
        crossing.extend(&mut mesh.positions);
        crossing.extend(&mut mesh.normals);
        crossing.extend(&mut mesh.tangents);
        crossing.extend(&mut mesh.uvs[0]);
        crossing.extend(&mut mesh.uvs[1]);
        crossing.extend(&mut mesh.colors);
        self.crossings.push(crossing);
        mesh.positions.len() as u32 - 1
    }

    /// Gives the added vertices their joints and morphs.
    pub(super) fn extend_deformation(&self, deformation: &mut Deformation) {
        if !deformation.influence_ends.is_empty() {
            for crossing in &self.crossings {
                crossing.extend_skin(deformation);
            }
        }
        let first_added = (self.mesh.positions.len() - self.crossings.len()) as u32;
        for shape in deformation
            .morphs
            .iter_mut()
            .flat_map(|morph| &mut morph.shapes)
        {
            let mut moves: BTreeMap<u32, [Vec3; 2]> = shape
                .offsets
                .iter()
                .map(|offset| (offset.vertex, [offset.position, offset.normal]))
                .collect();
            for (vertex, crossing) in (first_added..).zip(&self.crossings) {
                let ends = [crossing.from, crossing.to].map(|end| moves.get(&end).copied());
                if ends == [None, None] {
                    continue;
                }
                let [from, to] = ends.map(Option::unwrap_or_default);
                let position = from[0].lerp(to[0], crossing.share);
                let normal = from[1].lerp(to[1], crossing.share);
                moves.insert(vertex, [position, normal]);
                shape.offsets.push(Offset {
                    vertex,
                    position,
                    normal,
                });
            }
        }
    }
}

impl Crossing {
    fn blend(&self, from: f32, to: f32) -> f32 {
        // In double precision, the difference of two finite values is finite.
        (f64::from(from) + (f64::from(to) - f64::from(from)) * f64::from(self.share)) as f32
    }

    /// Appends its value of an attribute, if the mesh has that.
    fn extend<const N: usize>(&self, values: &mut Vec<[f32; N]>) {
        if !values.is_empty() {
            let from = values[self.from as usize];
            let to = values[self.to as usize];
            values.push(std::array::from_fn(|lane| self.blend(from[lane], to[lane])));
        }
    }

    fn extend_skin(&self, deformation: &mut Deformation) {
        let mut weights: BTreeMap<u32, f32> = BTreeMap::new();
        for (end, share) in [(self.from, 1.0 - self.share), (self.to, self.share)] {
            for influence in deformation.influences_of(end as usize) {
                *weights.entry(influence.joint).or_default() += influence.weight * share;
            }
        }
        deformation.push_vertex(
            weights
                .into_iter()
                .map(|(joint, weight)| Influence { joint, weight }),
            0,
        );
        let shares = &mut deformation.dual_quaternion;
        if !shares.is_empty() {
            shares.push(self.blend(shares[self.from as usize], shares[self.to as usize]));
        }
    }
}
