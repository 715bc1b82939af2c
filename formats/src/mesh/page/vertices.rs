//! Predicts each point's position and each wedge's attributes from what is already known.
//!
//! - A position continues the triangle before its gate, by the parallelogram rule (Touma and Gotsman,
//!   "Triangle Mesh Compression", 1998).
//! - A normal is that of the triangles that use it.
//! - A texture coordinate continues the mapping of the triangle before its gate.
//! - A tangent or a colour is the mean of its neighbours'.
//!
//! The floating-point operations here are all exactly rounded, so every machine predicts alike.

use std::ops::Range;

use glam::{IVec2, IVec3, Vec3A};

use super::entropy::{Coder, Context, bit_length};
use super::surface::{NONE, Surface, next, previous};
use crate::mesh::{VertexFormat, octahedral};

/// How far a position is predicted beyond its gate, in quarters of the parallelogram's step.
pub(super) const MAX_REACH: i32 = 4;

/// Returns a point's predicted position, and the bit length of its gate.
#[inline(always)]
fn predict_position(surface: &Surface, positions: &[IVec3], gate: u32, reach: i32) -> (IVec3, u32) {
    let start = positions[surface.corner(gate).point as usize];
    let end = positions[surface.corner(next(gate)).point as usize];
    let opposite = positions[surface.corner(previous(gate)).point as usize];
    let along = end.wrapping_sub(start);
    let twice_beyond = start
        .wrapping_sub(opposite)
        .wrapping_add(end.wrapping_sub(opposite));
    let eighths = along
        .wrapping_mul(IVec3::splat(4))
        .wrapping_add(twice_beyond.wrapping_mul(IVec3::splat(reach)));
    let size = along.x.unsigned_abs() | along.y.unsigned_abs() | along.z.unsigned_abs();
    (start.wrapping_add(eighths >> 3), bit_length(size))
}

/// The reach that predicts a sample of the points best. Regular grids suit the whole step.
pub(super) fn best_reach(surface: &Surface, positions: &[IVec3]) -> i32 {
    let cost = |reach: &i32| {
        let mut bits = 0;
        for (point, &position) in surface.points.iter().zip(positions).step_by(7) {
            if point.gate != NONE {
                let (predicted, _) = predict_position(surface, positions, point.gate, *reach);
                let residual = position.wrapping_sub(predicted).to_array();
                bits += residual
                    .iter()
                    .map(|lane| bit_length(lane.unsigned_abs()))
                    .sum::<u32>();
            }
        }
        bits
    };
    [0, 2, 3, MAX_REACH]
        .into_iter()
        .min_by_key(cost)
        .unwrap_or(0)
}

pub(super) fn code_positions(
    surface: &Surface,
    reach: i32,
    positions: &mut [IVec3],
    coder: &mut impl Coder,
) {
    let mut last = IVec3::ZERO;
    for (index, point) in surface.points.iter().enumerate() {
        let mut position = positions[index];
        if point.gate == NONE {
            for axis in 0..3 {
                coder.residual(Context::PositionJump, 0, last[axis], &mut position[axis]);
            }
        } else {
            let (predicted, scale) = predict_position(surface, positions, point.gate, reach);
            coder.residual(Context::Position, scale, predicted.x, &mut position.x);
            coder.residual(Context::Position, scale, predicted.y, &mut position.y);
            coder.residual(Context::Position, scale, predicted.z, &mut position.z);
        }
        positions[index] = position;
        last = position;
    }
}

/// The rows of a page's wedges, whose positions are known.
pub(super) struct Wedges<'a> {
    surface: &'a Surface,
    format: &'a VertexFormat,
    rows: &'a mut [i32],
    width: usize,
    /// For each wedge, a bit for each of [`attribute_lanes`] that equals its sibling's.
    shared: Vec<u8>,
}

const NORMAL: usize = 0;
const UVS: usize = 1;
const TANGENT: usize = 2;
const COLOR: usize = 3;

/// The lanes of the normal, the texture coordinates, the tangent and the colour.
fn attribute_lanes(format: &VertexFormat) -> [Range<usize>; 4] {
    let tangent = 5 + 2 * usize::from(format.uv_sets);
    let color = tangent + 3 * usize::from(format.tangents);
    [3..5, 5..tangent, tangent..color, color..format.lanes()]
}

impl<'a> Wedges<'a> {
    /// Codes every lane of `rows` but the positions.
    pub(super) fn code(
        surface: &'a Surface,
        format: &'a VertexFormat,
        rows: &'a mut [i32],
        coder: &mut impl Coder,
    ) {
        let mut wedges = Self {
            surface,
            format,
            rows,
            width: format.lanes(),
            shared: vec![0; surface.wedges.len()],
        };
        wedges.code_sharing(coder);
        wedges.code_normals(coder);
        let lanes = attribute_lanes(format);
        for first in lanes[UVS].clone().step_by(2) {
            wedges.code_uvs(first, coder);
        }
        if format.tangents {
            let contexts = [Context::Tangent, Context::Tangent, Context::TangentSign];
            wedges.code_by_neighbours(TANGENT, lanes[TANGENT].start, contexts, coder);
        }
        if format.colors {
            wedges.code_by_neighbours(COLOR, lanes[COLOR].start, [Context::Color; 4], coder);
        }
    }

    #[inline(always)]
    fn lanes<const N: usize>(&self, wedge: u32, first: usize) -> [i32; N] {
        *self.rows[wedge as usize * self.width + first..]
            .first_chunk()
            .expect("the lanes lie within a row")
    }

    #[inline(always)]
    fn lanes_mut<const N: usize>(&mut self, wedge: u32, first: usize) -> &mut [i32; N] {
        self.rows[wedge as usize * self.width + first..]
            .first_chunk_mut()
            .expect("the lanes lie within a row")
    }

    /// The way from one wedge's position to another's.
    #[inline(always)]
    fn offset(&self, from: u32, to: u32) -> Vec3A {
        IVec3::from(self.lanes(to, 0))
            .wrapping_sub(self.lanes(from, 0).into())
            .as_vec3a()
    }

    /// A seam in one attribute seldom splits all the others.
    fn code_sharing(&mut self, coder: &mut impl Coder) {
        let attributes = attribute_lanes(self.format);
        for (index, wedge) in self.surface.wedges.iter().enumerate() {
            if wedge.sibling == NONE {
                continue;
            }
            let row = &self.rows[index * self.width..];
            let sibling = &self.rows[wedge.sibling as usize * self.width..];
            for (attribute, lanes) in attributes.iter().enumerate() {
                let is_equal = lanes.clone().all(|lane| row[lane] == sibling[lane]);
                self.shared[index] |= u8::from(is_equal) << attribute;
            }
            coder.symbol(Context::SharedAttributes, &mut self.shared[index]);
        }
    }

    /// Copies an attribute from a wedge's sibling if the two share it, and returns whether they do.
    #[inline(always)]
    fn copy_if_shared<const N: usize>(
        &mut self,
        wedge: u32,
        attribute: usize,
        first: usize,
    ) -> bool {
        let is_shared = self.shared[wedge as usize] >> attribute & 1 == 1;
        if is_shared {
            *self.lanes_mut::<N>(wedge, first) =
                self.lanes(self.surface.wedges[wedge as usize].sibling, first);
        }
        is_shared
    }

    fn code_normals(&mut self, coder: &mut impl Coder) {
        let mut sums = vec![Vec3A::ZERO; self.shared.len()];
        for [a, b, c] in self.surface.corners.as_chunks().0 {
            let area = self
                .offset(a.wedge, b.wedge)
                .cross(self.offset(a.wedge, c.wedge));
            for wedge in [a.wedge, b.wedge, c.wedge] {
                sums[wedge as usize] += area;
            }
        }
        for (index, wedge) in self.surface.wedges.iter().enumerate().rev() {
            if self.shared[index] >> NORMAL & 1 == 1 {
                let sum = sums[index];
                sums[wedge.sibling as usize] += sum;
            }
        }
        let range = self.format.normal_range();
        for (wedge, sum) in (0..).zip(sums) {
            if !self.copy_if_shared::<2>(wedge, NORMAL, 3) {
                let predicted = octahedral(sum.into()) * range;
                let [x, y] = self.lanes_mut(wedge, 3);
                coder.residual(Context::Normal, 0, rounded(predicted.x), x);
                coder.residual(Context::Normal, 0, rounded(predicted.y), y);
            }
        }
    }

    /// The two other wedges of a wedge's first triangle. One that is not known yet is replaced by the
    /// other, or else by the wedge before this one.
    #[inline(always)]
    fn neighbours(&self, wedge: u32) -> Option<[u32; 2]> {
        let corner = self.surface.wedges[wedge as usize].corner;
        let first = self.surface.corner(next(corner)).wedge;
        let second = self.surface.corner(previous(corner)).wedge;
        if first.max(second) < wedge {
            return Some([first, second]);
        }
        Some([first.min(second).min(wedge.checked_sub(1)?); 2])
    }

    fn code_uvs(&mut self, first: usize, coder: &mut impl Coder) {
        for wedge in 0..self.shared.len() as u32 {
            if self.copy_if_shared::<2>(wedge, UVS, first) {
                continue;
            }
            let mut context = Context::UvJump;
            let mut scale = 0;
            let mut predicted = IVec2::ZERO;
            if let Some([start, end]) = self.neighbours(wedge) {
                predicted = self.lanes(end, first).into();
                if let Some(opposite) = self.opposite_in_chart(wedge, [start, end], first) {
                    let along = predicted.wrapping_sub(self.lanes(start, first).into());
                    context = Context::Uv;
                    scale = bit_length(along.x.unsigned_abs() | along.y.unsigned_abs());
                    predicted = self.unfold([start, end, opposite], wedge, first);
                }
            }
            let [u, v] = self.lanes_mut(wedge, first);
            coder.residual(context, scale, predicted.x, u);
            coder.residual(context, scale, predicted.y, v);
        }
    }

    /// The third wedge of the triangle before a wedge's gate, if no seam in the texture coordinates
    /// lies along that gate.
    #[inline(always)]
    fn opposite_in_chart(&self, wedge: u32, [start, end]: [u32; 2], first: usize) -> Option<u32> {
        let record = &self.surface.wedges[wedge as usize];
        if record.gate == NONE || record.corner % 3 != 2 {
            return None;
        }
        let uv_at = |corner: u32| self.lanes::<2>(self.surface.corner(corner).wedge, first);
        let is_continuous = uv_at(next(record.gate)) == self.lanes(start, first)
            && uv_at(record.gate) == self.lanes(end, first);
        is_continuous.then(|| self.surface.corner(previous(record.gate)).wedge)
    }

    /// Folds a wedge's triangle flat about its gate, and maps it as the triangle before the gate is.
    #[inline(always)]
    fn unfold(&self, [start, end, opposite]: [u32; 3], wedge: u32, first: usize) -> IVec2 {
        // The squares are added by hand, because a SIMD dot product's order depends on the machine.
        let dot = |a: Vec3A, b: Vec3A| a.x * b.x + a.y * b.y + a.z * b.z;
        let edge = self.offset(start, end);
        let to_new = self.offset(start, wedge);
        let to_opposite = self.offset(start, opposite);
        let inverse_length = 1.0 / dot(edge, edge).max(1.0);
        let new_along = dot(to_new, edge) * inverse_length;
        let opposite_along = dot(to_opposite, edge) * inverse_length;
        let new_across = to_new - edge * new_along;
        let opposite_across = to_opposite - edge * opposite_along;
        let ratio =
            (dot(new_across, new_across) / dot(opposite_across, opposite_across).max(1.0)).sqrt();

        let origin = IVec2::from(self.lanes(start, first));
        let uv_edge = IVec2::from(self.lanes(end, first))
            .wrapping_sub(origin)
            .as_vec2();
        let uv_opposite = IVec2::from(self.lanes(opposite, first))
            .wrapping_sub(origin)
            .as_vec2();
        let step = uv_edge * new_along - (uv_opposite - uv_edge * opposite_along) * ratio;
        origin.wrapping_add(IVec2::new(rounded(step.x), rounded(step.y)))
    }

    fn code_by_neighbours<const N: usize>(
        &mut self,
        attribute: usize,
        first: usize,
        contexts: [Context; N],
        coder: &mut impl Coder,
    ) {
        for wedge in 0..self.shared.len() as u32 {
            if self.copy_if_shared::<N>(wedge, attribute, first) {
                continue;
            }
            let [a, b] = match self.neighbours(wedge) {
                Some([a, b]) => [self.lanes::<N>(a, first), self.lanes(b, first)],
                None => [[0; N]; 2],
            };
            for (lane, value) in self.lanes_mut::<N>(wedge, first).iter_mut().enumerate() {
                coder.residual(contexts[lane], 0, a[lane].midpoint(b[lane]), value);
            }
        }
    }
}

/// Rounds halves away from zero, without a call into the C library.
#[inline(always)]
fn rounded(value: f32) -> i32 {
    (value + 0.5f32.copysign(value)) as i32
}
