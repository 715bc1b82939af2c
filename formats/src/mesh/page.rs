//! The page codec: lossless for quantised vertices, and free to reorder triangles and vertices.
//!
//! Each lane is predicted across a gate, by the parallelogram rule (Touma and Gotsman, "Triangle
//! Mesh Compression", 1998) or by the gate's midpoint, whichever suits the cluster. The residuals
//! are Rice-coded.
//!
//! A lane is one integer component of a vertex, and a gate is the edge across which a vertex was
//! first reached (see `connectivity.rs`).

use super::connectivity::{self, Gate, Predictors};
use super::{
    Cluster, GroupId, MAX_CLUSTER_TRIANGLES, MAX_CLUSTER_VERTICES, MAX_POSITION_BITS, VertexFormat,
    low_bits,
};
use crate::bits::{BitReader, BitWriter, unzigzag, zigzag};
use crate::{FormatError, error::require};

/// The Rice parameter value that marks a lane whose residuals are all zero.
const EXACT: u32 = 31;

/// The width of a cluster's triangle count, which is stored minus one.
const TRIANGLE_COUNT_BITS: u32 = 7;
/// The width of the bit length of a lane's first value, which is from 0 to 32.
const BIT_LENGTH_BITS: u32 = 6;
/// The width of a lane's Rice parameter.
const RICE_K_BITS: u32 = 5;
/// A vertex's first lanes are its position.
const POSITION_LANES: usize = 3;

/// Compresses a group's clusters.
///
/// # Panics
/// If a cluster is empty or over the limits, or names a vertex that it lacks.
pub fn encode_page(clusters: &[Cluster], format: &VertexFormat) -> Vec<u8> {
    let lane_count = format.lanes();
    let mut out = BitWriter::default();
    let mut values = Vec::new();
    for cluster in clusters {
        assert!(
            (1..=MAX_CLUSTER_TRIANGLES).contains(&cluster.triangles.len()),
            "a cluster's size is out of range"
        );
        out.put_rice(cluster.part, 0);
        // Group indices are stored plus one, so that 0 can mean that there is no source group.
        out.put(cluster.source.map_or(0, |group| group.0 + 1), 32);
        out.put(cluster.triangles.len() as u32 - 1, TRIANGLE_COUNT_BITS);
        let (order, predictors) = connectivity::encode(&cluster.triangles, &mut out);
        for lane in 0..lane_count {
            values.clear();
            values.extend(
                order
                    .iter()
                    .map(|&vertex| cluster.lanes[usize::from(vertex) * lane_count + lane]),
            );
            if lane < POSITION_LANES && format.shifted {
                low_bits::encode(&mut values, &mut out);
            }
            encode_lane(&values, &predictors, &mut out);
        }
    }
    out.finish()
}

pub(super) fn decode(
    bytes: &[u8],
    format: &VertexFormat,
    count: u32,
) -> Result<Vec<Cluster>, FormatError> {
    let lane_count = format.lanes();
    let mut input = BitReader::new(bytes);
    let mut clusters = Vec::new();
    let mut values = Vec::new();
    for _ in 0..count {
        let part = input.get_rice(0);
        let source = input.get(32).checked_sub(1).map(GroupId);
        let (triangles, predictors) =
            connectivity::decode(input.get(TRIANGLE_COUNT_BITS) as usize + 1, &mut input)?;
        let mut lanes = vec![0; predictors.len() * lane_count];
        for lane in 0..lane_count {
            if lane < POSITION_LANES {
                decode_position_lane(format, &predictors, &mut input, &mut values)?;
            } else {
                decode_lane(&predictors, &mut input, &mut values);
            }
            for (row, &value) in lanes.chunks_exact_mut(lane_count).zip(&values) {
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

fn decode_position_lane(
    format: &VertexFormat,
    predictors: &Predictors,
    input: &mut BitReader,
    values: &mut Vec<i32>,
) -> Result<(), FormatError> {
    let mut low = [0; MAX_CLUSTER_VERTICES];
    let shift = if format.shifted {
        low_bits::decode(input, &mut low[..predictors.len()])?
    } else {
        0
    };
    decode_lane(predictors, input, values);
    for (value, low) in values.iter_mut().zip(low) {
        *value = *value << shift | low;
    }
    let bits = if format.wide {
        i32::BITS - 1
    } else {
        MAX_POSITION_BITS
    };
    require(
        values.iter().all(|&value| value >> bits == 0),
        "a vertex lies off the grid",
    )
}

/// Predicts the vertex that follows `known`. Arithmetic wraps, so every input round-trips.
#[inline]
fn predict(known: &[i32], gate: Option<Gate>, parallelogram: bool) -> i32 {
    let Some(Gate { from, to, opposite }) = gate else {
        return known.last().copied().unwrap_or(0);
    };
    let sum = known[usize::from(from)].wrapping_add(known[usize::from(to)]);
    if parallelogram {
        sum.wrapping_sub(known[usize::from(opposite)])
    } else {
        sum >> 1
    }
}

fn bit_length(value: u32) -> u32 {
    u32::BITS - value.leading_zeros()
}

fn encode_lane(values: &[i32], predictors: &Predictors, out: &mut BitWriter) {
    // The first vertex has nothing before it, so it is stored whole.
    let first = zigzag(values[0]);
    out.put(bit_length(first), BIT_LENGTH_BITS);
    out.put(first, bit_length(first));

    let residual = |i: usize, use_parallelogram| {
        zigzag(values[i].wrapping_sub(predict(&values[..i], predictors[i], use_parallelogram)))
    };
    let cost = |use_parallelogram| {
        (1..values.len())
            .map(|i| bit_length(residual(i, use_parallelogram)))
            .sum::<u32>()
    };
    let midpoint_bits = cost(false);
    let parallelogram_bits = cost(true);
    let use_parallelogram = parallelogram_bits < midpoint_bits;
    let bits = parallelogram_bits.min(midpoint_bits);
    // The mean bit length, unlike the mean residual, is not skewed by a few jumps across a seam, so
    // it is used as the Rice parameter.
    let k = if bits == 0 {
        EXACT
    } else {
        (bits / (values.len() as u32 - 1)).min(EXACT - 1)
    };
    out.put(u32::from(use_parallelogram), 1);
    out.put(k, RICE_K_BITS);
    if k != EXACT {
        for i in 1..values.len() {
            out.put_rice(residual(i, use_parallelogram), k);
        }
    }
}

fn decode_lane(predictors: &Predictors, input: &mut BitReader, values: &mut Vec<i32>) {
    values.clear();
    let first_bits = input.get(BIT_LENGTH_BITS).min(32);
    values.push(unzigzag(input.get(first_bits)));
    let use_parallelogram = input.get(1) == 1;
    let k = input.get(RICE_K_BITS);
    for &gate in &predictors[1..] {
        let residual = if k == EXACT {
            0
        } else {
            unzigzag(input.get_rice(k))
        };
        values.push(predict(values, gate, use_parallelogram).wrapping_add(residual));
    }
}
