//! A page as the GPU holds it, in 32-bit words. `shaders/wgsl/geometry/page.wgsl` reads it.
//!
//! A page starts with a header for each cluster: a bounding sphere (4 words), the part, the source
//! group, the distance from the header to the cluster's data, and the number of triangles. The data
//! is a word for each triangle and then the vertices.
//!
//! A vertex is its three 21-bit grid coordinates (2 words) and its normal (1), then whichever of two
//! sets of texture coordinates (2 each), a tangent (1) and a colour (1) the mesh has.

use cookhouse_formats::mesh::{Cluster, Group, MAX_POSITION_BITS, VertexFormat, octahedral};
use glam::Vec3;

/// The words in a cluster's header.
pub const HEADER_WORDS: u32 = 8;

/// In place of a page's address or a cluster's source group.
pub const ABSENT: u32 = u32::MAX;

/// Where a mesh's attributes lie in its vertices.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct VertexLayout {
    /// The words in a vertex.
    pub words: u32,
    /// The offsets of the two sets of texture coordinates, the tangent and the colour; 0 if absent.
    pub offsets: [u8; 4],
}

impl VertexLayout {
    /// The layout for a mesh's format.
    pub fn of(format: &VertexFormat) -> Self {
        let optional = [(format.uv_sets > 0, 2), (format.uv_sets > 1, 2), (format.tangents, 1), (format.colors, 1)];
        let mut words = 3;
        let offsets = optional.map(|(present, size)| {
            words += u8::from(present) * size;
            if present { words - size } else { 0 }
        });
        Self { words: words.into(), offsets }
    }

    /// The words in a group's page, known before it is read.
    pub fn page_words(&self, group: &Group) -> u32 {
        group.clusters * HEADER_WORDS + group.triangles + group.vertices * self.words
    }
}

pub(crate) fn page(clusters: &[Cluster], format: &VertexFormat) -> Vec<u32> {
    let mut words = vec![0; clusters.len() * HEADER_WORDS as usize];
    for (cluster, header) in clusters.iter().zip((0..).step_by(HEADER_WORDS as usize)) {
        let rows = || cluster.lanes.chunks_exact(format.lanes());
        let positions = || rows().map(|row| format.position(row));
        let center = positions().fold(Vec3::MAX, Vec3::min).midpoint(positions().fold(Vec3::MIN, Vec3::max));
        let radius = positions().map(|position| position.distance_squared(center)).fold(0.0, f32::max).sqrt();
        let source = cluster.source.map_or(ABSENT, |group| group.0);
        let rest = [cluster.part, source, (words.len() - header) as u32, cluster.triangles.len() as u32];
        words[header..][..4].copy_from_slice(&center.extend(radius).to_array().map(f32::to_bits));
        words[header + 4..][..4].copy_from_slice(&rest);

        words.extend(cluster.triangles.iter().map(|&[a, b, c]| u32::from_le_bytes([a, b, c, 0])));
        rows().for_each(|row| push_vertex(row, format, &mut words));
    }
    words
}

fn push_vertex(row: &[i32], format: &VertexFormat, words: &mut Vec<u32>) {
    let vertex = format.vertex(row);
    let grid = row[0] as u64 | (row[1] as u64) << MAX_POSITION_BITS | (row[2] as u64) << (2 * MAX_POSITION_BITS);
    words.extend([grid as u32, (grid >> 32) as u32, pack_direction(vertex.normal)]);
    words.extend(vertex.uvs[..usize::from(format.uv_sets)].iter().flat_map(|uv| uv.to_array().map(f32::to_bits)));
    if format.tangents {
        // The lowest bit, which the direction can spare, is the bitangent's sign.
        words.push(pack_direction(vertex.tangent.truncate()) & !1 | u32::from(vertex.tangent.w < 0.0));
    }
    if let Some(&codes) = row.last_chunk::<4>().filter(|_| format.colors) {
        words.push(u32::from_le_bytes(codes.map(|code| code as u8)));
    }
}

/// Two octahedral coordinates, as WGSL's `unpack2x16snorm` reads them.
fn pack_direction(direction: Vec3) -> u32 {
    let [x, y] = (octahedral(direction) * 32_767.0).to_array().map(|value| u32::from((value as i16).cast_unsigned()));
    x | y << 16
}
