//! Decodes the pages of version 1 meshes, in which each cluster is coded by itself.
//!
//! A cluster's triangles are grown as a region across open edges, which are called *gates*. Each lane
//! is predicted across the gate by which its vertex was reached, and the residuals are Rice-coded.

use crate::bits::{BitReader, unzigzag};
use crate::mesh::{Cluster, GroupId, MAX_CLUSTER_VERTICES, MAX_POSITION_BITS, VertexFormat};
use crate::{FormatError, error::require};

/// The Rice parameter that marks a lane whose residuals are all zero.
const EXACT: u32 = 31;

/// An open edge's two vertices, and the third vertex of its triangle.
type Gate = [u8; 3];

pub(in crate::mesh) fn decode(
    bytes: &[u8],
    format: &VertexFormat,
    count: u32,
) -> Result<Vec<Cluster>, FormatError> {
    let lane_count = format.lanes();
    let mut input = BitReader::new(bytes);
    let mut clusters = Vec::new();
    for _ in 0..count {
        let part = input.get_rice(0);
        let source = input.get(32).checked_sub(1).map(GroupId);
        let mut gates = Vec::new();
        let triangles = decode_triangles(&mut input, &mut gates)?;
        let mut lanes = vec![0; gates.len() * lane_count];
        for lane in 0..lane_count {
            let values = decode_lane(&gates, &mut input);
            let is_on_grid =
                lane >= 3 || values.iter().all(|&value| value >> MAX_POSITION_BITS == 0);
            require(is_on_grid, "a vertex lies off the grid")?;
            for (row, value) in lanes.chunks_exact_mut(lane_count).zip(values) {
                row[lane] = value;
            }
        }
        clusters.push(Cluster {
            part,
            source,
            lanes,
            triangles,
        });
    }
    require(
        input.is_at_end(),
        "a page's length differs from its content",
    )?;
    Ok(clusters)
}

/// `reached_by` receives the gate across which each vertex was first reached, if there is one.
fn decode_triangles(
    input: &mut BitReader,
    reached_by: &mut Vec<Option<Gate>>,
) -> Result<Vec<[u8; 3]>, FormatError> {
    let count = input.get(7) as usize + 1;
    let mut vertex = |input: &mut BitReader, gate: Option<Gate>| -> Result<u8, FormatError> {
        let index = if input.get(1) == 1 {
            reached_by.push(gate);
            reached_by.len() - 1
        } else {
            input.get(reached_by.len().next_power_of_two().ilog2()) as usize
        };
        require(
            index < reached_by.len().min(MAX_CLUSTER_VERTICES),
            "a triangle names a vertex that does not exist",
        )?;
        Ok(index as u8)
    };
    let mut triangles = Vec::with_capacity(count);
    let mut gates: Vec<Gate> = Vec::new();
    while triangles.len() < count {
        match gates.pop() {
            None => {
                let a = vertex(input, None)?;
                let b = vertex(input, None)?;
                let c = vertex(input, None)?;
                triangles.push([a, b, c]);
                gates.extend([[a, b, c], [b, c, a], [c, a, b]]);
            }
            Some(gate @ [a, b, _]) if input.get(1) == 1 => {
                let c = vertex(input, Some(gate))?;
                triangles.push([b, a, c]);
                gates.extend([[a, c, b], [c, b, a]]);
            }
            Some(_) => {}
        }
    }
    Ok(triangles)
}

fn decode_lane(reached_by: &[Option<Gate>], input: &mut BitReader) -> Vec<i32> {
    let first_bits = input.get(6).min(32);
    let mut values = vec![unzigzag(input.get(first_bits))];
    let uses_parallelogram = input.get(1) == 1;
    let k = input.get(5);
    for gate in &reached_by[1..] {
        let predicted = match gate.map(|gate| gate.map(|vertex| values[usize::from(vertex)])) {
            None => values[values.len() - 1],
            Some([from, to, opposite]) if uses_parallelogram => {
                from.wrapping_add(to).wrapping_sub(opposite)
            }
            Some([from, to, _]) => from.wrapping_add(to) >> 1,
        };
        let residual = if k == EXACT {
            0
        } else {
            unzigzag(input.get_rice(k))
        };
        values.push(predicted.wrapping_add(residual));
    }
    values
}
