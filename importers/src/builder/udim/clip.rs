//! Sorts triangles into UDIM tiles, and clips those that cross a border (Sutherland and Hodgman,
//! 1974).

use std::collections::BTreeMap;

use cookhouse_formats::animation::{Deformation, Influence, MorphDelta};
use glam::Vec3;

use super::tiles::{Mapping, Tile, snap_to_border};
use crate::error::Result;
use crate::{Mesh, limits};

pub(super) type Triangle = [u32; 3];

/// A vertex that was added on an edge, `fraction` of the way along it.
struct Crossing {
    from: u32,
    to: u32,
    fraction: f32,
}

/// Adds vertices to a mesh as it clips. The mesh's indices are left to the caller.
pub(super) struct TileClipper<'a> {
    mesh: &'a mut Mesh,
    /// There is one crossing for each added vertex, in order.
    crossings: Vec<Crossing>,
    triangles: u64,
}

impl<'a> TileClipper<'a> {
    pub(super) fn new(mesh: &'a mut Mesh) -> Self {
        Self {
            mesh,
            crossings: Vec::new(),
            triangles: 0,
        }
    }

    /// Clips triangles at the tile borders, and groups the results by tile.
    pub(super) fn clip_to_tiles(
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

    /// Slices a convex polygon into columns or rows. Returns each slice with its column or row.
    fn slice(
        &mut self,
        mut polygon: Vec<u32>,
        mapping: Mapping,
        axis: usize,
    ) -> Vec<(u32, Vec<u32>)> {
        let (first, last) = mapping.span(self.mesh, &polygon, axis).into_inner();
        let mut slices = Vec::new();
        for cell in first..last {
            let [below, above] = self.split(&polygon, mapping, axis, (cell + 1) as f32);
            slices.push((cell, below));
            polygon = above;
        }
        slices.push((last, polygon));
        slices.retain(|(_, corners)| corners.len() >= 3);
        slices
    }

    /// Splits a convex polygon into the parts below and above a border.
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
            let coordinate = mapping.grid_position(self.mesh, vertex)[axis];
            let next_coordinate = mapping.grid_position(self.mesh, next)[axis];
            if snap_to_border(coordinate) <= border {
                below.push(vertex);
            }
            if snap_to_border(coordinate) >= border {
                above.push(vertex);
            }
            // An edge is always measured from its lower end, so that both of its triangles get
            // exactly the same point.
            let crossing = if snap_to_border(coordinate) < border
                && border < snap_to_border(next_coordinate)
            {
                Crossing {
                    from: vertex,
                    to: next,
                    fraction: (border - coordinate) / (next_coordinate - coordinate),
                }
            } else if snap_to_border(next_coordinate) < border
                && border < snap_to_border(coordinate)
            {
                Crossing {
                    from: next,
                    to: vertex,
                    fraction: (border - next_coordinate) / (coordinate - next_coordinate),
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
        crossing.append_attribute(&mut mesh.positions);
        crossing.append_attribute(&mut mesh.normals);
        crossing.append_attribute(&mut mesh.tangents);
        crossing.append_attribute(&mut mesh.uvs[0]);
        crossing.append_attribute(&mut mesh.uvs[1]);
        crossing.append_attribute(&mut mesh.colors);
        self.crossings.push(crossing);
        mesh.positions.len() as u32 - 1
    }

    /// Interpolates the joint weights and morph offsets of the added vertices.
    pub(super) fn extend_deformation(&self, deformation: &mut Deformation) {
        if !deformation.influence_ends.is_empty() {
            for crossing in &self.crossings {
                crossing.append_skin_weights(deformation);
            }
        }
        let first_added = (self.mesh.positions.len() - self.crossings.len()) as u32;
        for shape in deformation
            .morphs
            .iter_mut()
            .flat_map(|morph| &mut morph.shapes)
        {
            let mut offsets_by_vertex: BTreeMap<u32, [Vec3; 2]> = shape
                .offsets
                .iter()
                .map(|offset| (offset.vertex, [offset.position, offset.normal]))
                .collect();
            for (vertex, crossing) in (first_added..).zip(&self.crossings) {
                let from = offsets_by_vertex.get(&crossing.from).copied();
                let to = offsets_by_vertex.get(&crossing.to).copied();
                if from.is_none() && to.is_none() {
                    continue;
                }
                let [from_position, from_normal] = from.unwrap_or_default();
                let [to_position, to_normal] = to.unwrap_or_default();
                let position = from_position.lerp(to_position, crossing.fraction);
                let normal = from_normal.lerp(to_normal, crossing.fraction);
                offsets_by_vertex.insert(vertex, [position, normal]);
                shape.offsets.push(MorphDelta {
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
        (f64::from(from) + (f64::from(to) - f64::from(from)) * f64::from(self.fraction)) as f32
    }

    /// Appends the interpolated value of an attribute, unless the mesh lacks the attribute.
    fn append_attribute<const N: usize>(&self, values: &mut Vec<[f32; N]>) {
        if !values.is_empty() {
            let from = values[self.from as usize];
            let to = values[self.to as usize];
            values.push(std::array::from_fn(|component| {
                self.blend(from[component], to[component])
            }));
        }
    }

    fn append_skin_weights(&self, deformation: &mut Deformation) {
        let mut weights: BTreeMap<u32, f32> = BTreeMap::new();
        for (end, fraction) in [(self.from, 1.0 - self.fraction), (self.to, self.fraction)] {
            for influence in deformation.influences_of(end as usize) {
                *weights.entry(influence.joint).or_default() += influence.weight * fraction;
            }
        }
        // The fallback joint 0 applies only if neither end of the edge has any weight.
        deformation.push_vertex(
            weights
                .into_iter()
                .map(|(joint, weight)| Influence { joint, weight }),
            0,
        );
        let blend_weights = &mut deformation.dual_quaternion;
        if !blend_weights.is_empty() {
            blend_weights.push(self.blend(
                blend_weights[self.from as usize],
                blend_weights[self.to as usize],
            ));
        }
    }
}
