//! The page codec: lossless for quantised vertices, and free to reorder triangles and vertices.
//!
//! A page is coded as one surface, so the vertices that its clusters share are stored once. A *point*
//! is a distinct position, and a *wedge* is a distinct vertex at a point. Triangles connect points, so
//! a seam in the attributes neither repeats a position nor interrupts its prediction.

mod entropy;
mod low_bits;
pub(super) mod released;
mod surface;
mod triangles;
mod vertices;

use glam::IVec3;

use super::{
    Cluster, Group, GroupId, MAX_CLUSTER_TRIANGLES, MAX_CLUSTER_VERTICES, MAX_POSITION_BITS,
    VertexFormat,
};
use crate::bits::{BitReader, BitWriter};
use crate::{FormatError, error::require};
use entropy::{Decoder, Encoder, bit_length};
use surface::{NONE, Surface};
use triangles::{SourceCorner, TriangleEncoder};
use vertices::Wedges;

/// The width of a cluster's triangle count, which is stored minus one.
const TRIANGLE_COUNT_BITS: u32 = 7;
/// The width of the bit length of a page's largest number for a source group.
const BIT_LENGTH_BITS: u32 = 6;
/// The Rice parameter of the number of points.
const POINT_COUNT_K: u32 = 9;
const REACH_BITS: u32 = 3;

/// For each row of `width` lanes, the first row whose leading `compared` lanes equal its own.
fn first_equal_rows(rows: &[i32], width: usize, compared: usize) -> Vec<u32> {
    let key = |row: u32| &rows[row as usize * width..][..compared];
    let count = rows.len() / width;
    let slot_bits = bit_length(2 * count as u32 + 1);
    let mut slots = vec![NONE; 1 << slot_bits];
    let find = |row: u32| {
        let mix =
            |hash: u32, &lane: &i32| (hash.rotate_left(15) ^ lane as u32).wrapping_mul(0x9e37_79b1);
        let mut slot = (key(row).iter().fold(0, mix) >> (u32::BITS - slot_bits)) as usize;
        while slots[slot] != NONE && !key(slots[slot]).iter().eq(key(row)) {
            slot = (slot + 1) & (slots.len() - 1);
        }
        slots[slot] = slots[slot].min(row);
        slots[slot]
    };
    (0..count as u32).map(find).collect()
}

/// Compresses a group's clusters.
///
/// # Panics
/// If a cluster is empty or over the limits, or names a vertex that it lacks.
pub fn encode_page(clusters: &[Cluster], format: &VertexFormat) -> Vec<u8> {
    let width = format.lanes();
    let mut source_rows = Vec::new();
    for cluster in clusters {
        source_rows.extend_from_slice(&cluster.lanes);
    }
    let point_of = first_equal_rows(&source_rows, width, 3);
    let wedge_of = first_equal_rows(&source_rows, width, width);
    let triangle_count = clusters.iter().map(|cluster| cluster.triangles.len()).sum();
    let mut symbols = Encoder::with_capacity(2 * triangle_count + source_rows.len());
    let mut triangles = TriangleEncoder::new(triangle_count, point_of.len());

    let mut out = BitWriter::default();
    // Group indices are stored plus one, so that 0 can mean that there is no source group.
    let source_of = |cluster: &Cluster| cluster.source.map_or(0, |group| group.0 + 1);
    let source_bits = bit_length(clusters.iter().map(source_of).max().unwrap_or(0));
    out.put(source_bits, BIT_LENGTH_BITS);
    let mut first_vertex = 0;
    for cluster in clusters {
        assert!(
            (1..=MAX_CLUSTER_TRIANGLES).contains(&cluster.triangles.len()),
            "a cluster's size is out of range"
        );
        out.put_rice(cluster.part, 0);
        out.put(source_of(cluster), source_bits);
        out.put(cluster.triangles.len() as u32 - 1, TRIANGLE_COUNT_BITS);
        let corner = |&vertex: &u8| SourceCorner {
            point: point_of[first_vertex + usize::from(vertex)],
            wedge: wedge_of[first_vertex + usize::from(vertex)],
        };
        let corners: Vec<_> = cluster
            .triangles
            .as_flattened()
            .iter()
            .map(corner)
            .collect();
        triangles.encode_cluster(&corners, &mut symbols);
        first_vertex += cluster.lanes.len() / width;
    }

    let source_row = |&vertex: &u32| &source_rows[vertex as usize * width..][..width];
    let mut positions: Vec<IVec3> = triangles
        .source_points
        .iter()
        .map(source_row)
        .map(IVec3::from_slice)
        .collect();
    out.put_rice(positions.len() as u32, POINT_COUNT_K);
    for axis in 0..3 {
        let mut lane: Vec<i32> = positions.iter().map(|position| position[axis]).collect();
        low_bits::encode(&mut lane, &mut out);
        for (position, value) in positions.iter_mut().zip(lane) {
            position[axis] = value;
        }
    }
    let surface = &triangles.surface;
    let reach = vertices::best_reach(surface, &positions);
    out.put(reach as u32, REACH_BITS);
    vertices::code_positions(surface, reach, &mut positions, &mut symbols);

    let mut rows = Vec::with_capacity(source_rows.len());
    for wedge in &triangles.source_wedges {
        rows.extend_from_slice(source_row(wedge));
    }
    Wedges::code(surface, format, &mut rows, &mut symbols);
    symbols.finish(&mut out);
    out.finish()
}

pub(super) fn decode(
    bytes: &[u8],
    format: &VertexFormat,
    group: &Group,
) -> Result<Vec<Cluster>, FormatError> {
    let mut input = BitReader::new(bytes);
    let source_bits = input.get(BIT_LENGTH_BITS).min(u32::BITS);
    let mut clusters = Vec::with_capacity(group.clusters as usize);
    for _ in 0..group.clusters {
        clusters.push(Cluster {
            part: input.get_rice(0),
            source: input.get(source_bits).checked_sub(1).map(GroupId),
            triangles: vec![[0; 3]; input.get(TRIANGLE_COUNT_BITS) as usize + 1],
            lanes: Vec::new(),
        });
    }
    let point_count = input.get_rice(POINT_COUNT_K) as usize;
    require(
        point_count <= group.vertices as usize,
        "a page's size differs from its group's",
    )?;
    let mut low = [
        vec![0; point_count],
        vec![0; point_count],
        vec![0; point_count],
    ];
    let mut shifts = IVec3::ZERO;
    for (axis, low) in low.iter_mut().enumerate() {
        shifts[axis] = low_bits::decode(&mut input, low)? as i32;
    }
    let reach = input.get(REACH_BITS) as i32;

    let mut symbols = Decoder::new(input)?;
    let mut surface = Surface::with_capacity(group.triangles as usize, group.vertices as usize);
    for cluster in &clusters {
        let decoded =
            triangles::decode_cluster(cluster.triangles.len(), &mut surface, &mut symbols);
        require(
            decoded.is_some(),
            "a triangle names a vertex that does not exist",
        )?;
    }
    require(
        surface.points.len() == point_count,
        "a page has the wrong number of points",
    )?;
    let mut positions = vec![IVec3::ZERO; point_count];
    vertices::code_positions(&surface, reach, &mut positions, &mut symbols);
    let mut used_bits = IVec3::ZERO;
    for (point, position) in positions.iter_mut().enumerate() {
        *position = *position << shifts | IVec3::new(low[0][point], low[1][point], low[2][point]);
        used_bits |= *position;
    }
    let grid_bits = if format.wide {
        i32::BITS - 1
    } else {
        MAX_POSITION_BITS
    };
    require(
        used_bits >> grid_bits == IVec3::ZERO,
        "a vertex lies off the grid",
    )?;

    let width = format.lanes();
    let mut rows = vec![0; surface.wedges.len() * width];
    for (row, wedge) in rows.chunks_exact_mut(width).zip(&surface.wedges) {
        positions[surface.corner(wedge.corner).point as usize].write_to_slice(row);
    }
    Wedges::code(&surface, format, &mut rows, &mut symbols);
    require(
        symbols.input.is_at_end(),
        "a page's length differs from its content",
    )?;
    fill_clusters(&mut clusters, &surface, &rows, width)?;
    Ok(clusters)
}

/// Gives each cluster its triangles, and a copy of each wedge that they use.
fn fill_clusters(
    clusters: &mut [Cluster],
    surface: &Surface,
    rows: &[i32],
    width: usize,
) -> Result<(), FormatError> {
    // Each wedge's place in `used`, if the cluster that last used it is the current one.
    let mut places = vec![0u16; surface.wedges.len()];
    let mut used = [NONE; 3 * MAX_CLUSTER_TRIANGLES + 1];
    let mut corners = surface.corners.iter();
    for cluster in clusters {
        let mut count = 0;
        for (vertex, corner) in cluster
            .triangles
            .as_flattened_mut()
            .iter_mut()
            .zip(&mut corners)
        {
            let place = &mut places[corner.wedge as usize];
            let is_new = (*place >= count) | (used[usize::from(*place)] != corner.wedge);
            // Writing every time spares a branch that cannot be predicted.
            used[usize::from(count)] = corner.wedge;
            *place = std::hint::select_unpredictable(is_new, count, *place);
            count += u16::from(is_new);
            *vertex = *place as u8;
        }
        require(
            usize::from(count) <= MAX_CLUSTER_VERTICES,
            "a cluster has too many vertices",
        )?;
        cluster.lanes.reserve_exact(usize::from(count) * width);
        for &wedge in &used[..usize::from(count)] {
            cluster
                .lanes
                .extend_from_slice(&rows[wedge as usize * width..][..width]);
        }
    }
    Ok(())
}
