//! Encodes a cluster's triangles by growing a region across their edges.
//!
//! Each open edge (a gate) costs one bit, which says whether a triangle lies beyond it. That
//! triangle's third vertex is either the next new one or an index. The walk also tells the vertex
//! coder which three vertices predict each new one.

use super::cluster::{MAX_CLUSTER_TRIANGLES, MAX_CLUSTER_VERTICES};
use crate::bits::{BitReader, BitWriter};
use crate::{FormatError, error::require};

/// An open edge of a triangle that has been coded.
#[derive(Clone, Copy)]
pub(super) struct Gate {
    pub(super) from: u8,
    pub(super) to: u8,
    /// The triangle's third vertex.
    pub(super) opposite: u8,
}

impl Gate {
    fn new(from: u8, to: u8, opposite: u8) -> Self {
        Self { from, to, opposite }
    }
}

/// For each vertex in coded order, the gate across which it was first reached. A vertex that first
/// appears in the starting triangle of a region has none.
pub(super) type Predictors = Vec<Option<Gate>>;

const NONE: u16 = u16::MAX;

fn index_bits(known_vertices: usize) -> u32 {
    known_vertices.next_power_of_two().ilog2()
}

struct Encoder<'a> {
    out: &'a mut BitWriter,
    /// Maps the caller's vertex indices to the coded ones.
    coded: [u16; MAX_CLUSTER_VERTICES],
    /// Maps the coded vertex indices back to the caller's.
    order: Vec<u8>,
    predictors: Predictors,
}

impl Encoder<'_> {
    fn vertex(&mut self, vertex: u8, across: Option<Gate>) -> u8 {
        let coded = &mut self.coded[usize::from(vertex)];
        self.out.put(u32::from(*coded == NONE), 1);
        if *coded == NONE {
            *coded = self.order.len() as u16;
            self.order.push(vertex);
            self.predictors.push(across);
        } else {
            self.out
                .put(u32::from(*coded), index_bits(self.order.len()));
        }
        *coded as u8
    }
}

/// Writes `triangles`. Returns the caller's vertex indices in coded order, and their predictors.
pub(super) fn encode(triangles: &[[u8; 3]], out: &mut BitWriter) -> (Vec<u8>, Predictors) {
    // The corners at each vertex, as linked lists.
    let corners = triangles.as_flattened();
    let mut first_corner = [NONE; MAX_CLUSTER_VERTICES];
    let mut next_corner = [NONE; MAX_CLUSTER_TRIANGLES * 3];
    for (corner, &vertex) in corners.iter().enumerate() {
        next_corner[corner] =
            std::mem::replace(&mut first_corner[usize::from(vertex)], corner as u16);
    }
    let mut is_coded = [false; MAX_CLUSTER_TRIANGLES];
    let mut encoder = Encoder {
        out,
        coded: [NONE; _],
        order: Vec::new(),
        predictors: Vec::new(),
    };
    let mut gates: Vec<Gate> = Vec::with_capacity(triangles.len() + 2);
    let mut remaining = triangles.len();
    let mut seed = 0;
    while remaining > 0 {
        // When no gate is left, a new region starts at the first triangle that is not yet coded.
        let Some(gate @ Gate { from: a, to: b, .. }) = gates.pop() else {
            while std::mem::replace(&mut is_coded[seed], true) {
                seed += 1;
            }
            let [a, b, c] = triangles[seed].map(|vertex| encoder.vertex(vertex, None));
            gates.extend([Gate::new(a, b, c), Gate::new(b, c, a), Gate::new(c, a, b)]);
            remaining -= 1;
            continue;
        };
        // The triangle beyond the gate runs along the same edge in the other direction.
        let from = encoder.order[usize::from(b)];
        let to = encoder.order[usize::from(a)];
        let link = |corner: u16| (corner != NONE).then_some(usize::from(corner));
        let beyond = std::iter::successors(link(first_corner[usize::from(from)]), |&corner| {
            link(next_corner[corner])
        })
        .find(|&corner| !is_coded[corner / 3] && triangles[corner / 3][(corner + 1) % 3] == to);
        encoder.out.put(u32::from(beyond.is_some()), 1);
        if let Some(corner) = beyond {
            is_coded[corner / 3] = true;
            let c = encoder.vertex(triangles[corner / 3][(corner + 2) % 3], Some(gate));
            gates.extend([Gate::new(a, c, b), Gate::new(c, b, a)]);
            remaining -= 1;
        }
    }
    (encoder.order, encoder.predictors)
}

/// Reads `count` triangles and the predictors of their vertices.
pub(super) fn decode(
    count: usize,
    input: &mut BitReader,
) -> Result<(Vec<[u8; 3]>, Predictors), FormatError> {
    let mut predictors = Predictors::new();
    let mut vertex = |input: &mut BitReader, across: Option<Gate>| -> Result<u8, FormatError> {
        let index = if input.get(1) == 1 {
            predictors.push(across);
            predictors.len() - 1
        } else {
            input.get(index_bits(predictors.len())) as usize
        };
        require(
            index < predictors.len().min(MAX_CLUSTER_VERTICES),
            "a triangle names a vertex that does not exist",
        )?;
        Ok(index as u8)
    };
    let mut triangles = Vec::with_capacity(count);
    let mut gates: Vec<Gate> = Vec::with_capacity(count + 2);
    while triangles.len() < count {
        match gates.pop() {
            None => {
                let [a, b, c] = [
                    vertex(input, None)?,
                    vertex(input, None)?,
                    vertex(input, None)?,
                ];
                triangles.push([a, b, c]);
                gates.extend([Gate::new(a, b, c), Gate::new(b, c, a), Gate::new(c, a, b)]);
            }
            Some(gate @ Gate { from: a, to: b, .. }) if input.get(1) == 1 => {
                let c = vertex(input, Some(gate))?;
                triangles.push([b, a, c]);
                gates.extend([Gate::new(a, c, b), Gate::new(c, b, a)]);
            }
            Some(_) => {}
        }
    }
    Ok((triangles, predictors))
}
