//! A page as the GPU holds it, in 32-bit words. `shaders/wgsl/geometry/page.wgsl` reads it.
//!
//! A page starts with a header for each cluster: a box's centre and reach (6 words), the distance from
//! the header to the cluster's data, the number of triangles, the part, the source group, the cone of
//! normals, and the metres in a unit of each set of texture coordinates (2). The data is a word for
//! each triangle and then the vertices.
//!
//! A vertex is its three 21-bit grid coordinates (2 words) and its normal (1), then whichever of two
//! sets of texture coordinates (2 each), a tangent (1) and a colour (1) the mesh has. Where the grid is
//! wide, the position is three floats instead: X and Y before the normal, and Z after it.

use cookhouse_formats::mesh::{
    Cluster, Density, Group, MAX_POSITION_BITS, Mesh, Vertex, VertexFormat, octahedral,
};
use glam::Vec3;

use crate::cluster_bounds::{center_and_reach, cone};

/// The words in a cluster's header.
pub const HEADER_WORDS: u32 = 13;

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
        let optional = [
            (format.uv_sets > 0, 2),
            (format.uv_sets > 1, 2),
            (format.tangents, 1),
            (format.colors, 1),
        ];
        let mut words = 3 + u8::from(format.wide);
        let offsets = optional.map(|(present, size)| {
            words += u8::from(present) * size;
            if present { words - size } else { 0 }
        });
        Self {
            words: words.into(),
            offsets,
        }
    }

    /// The words in a group's page, known before it is read.
    pub fn page_words(&self, group: &Group) -> u32 {
        group.clusters * HEADER_WORDS + group.triangles + group.vertices * self.words
    }
}

/// The part, the place of the header in the page, and the word of each triangle of a page with this many clusters.
pub fn triangles(page: &[u32], clusters: u32) -> impl Iterator<Item = (u32, u32, u32)> {
    (0..clusters)
        .map(|cluster| cluster * HEADER_WORDS)
        .flat_map(move |header| {
            let [data, count, part] = [6, 7, 8].map(|field| page[(header + field) as usize]);
            page[(header + data) as usize..][..count as usize]
                .iter()
                .map(move |&triangle| (part, header, triangle))
        })
}

pub(crate) fn page(clusters: &[Cluster], mesh: &Mesh) -> Vec<u32> {
    let format = &mesh.format;
    let mut words = vec![0; clusters.len() * HEADER_WORDS as usize];
    for (cluster, header) in clusters.iter().zip((0..).step_by(HEADER_WORDS as usize)) {
        let rows = || cluster.lanes.chunks_exact(format.lanes());
        let vertices: Vec<Vertex> = rows().map(|row| format.vertex(row)).collect();
        let positions = || vertices.iter().map(|vertex| vertex.position);
        let triangles = || {
            cluster
                .triangles
                .iter()
                .map(|corners| corners.map(|corner| &vertices[usize::from(corner)]))
        };
        let (center, reach) = center_and_reach([
            positions().fold(Vec3::MAX, Vec3::min),
            positions().fold(Vec3::MIN, Vec3::max),
        ]);
        let mut metres = [0.0; 2];
        for set in 0..usize::from(format.uv_sets) {
            let own = Density::of_all(
                triangles()
                    .map(|triangle| Density::of_triangle(triangle, set))
                    .collect(),
            );
            let of_source = mesh
                .metres_per_unit
                .get(cluster.part as usize)
                .filter(|_| cluster.source.is_some());
            // A mesh with one set serves it as the second too.
            metres[set..].fill(
                own.metres_per_unit
                    .min(of_source.map_or(f32::MAX, |sets| sets[set])),
            );
        }
        let data = (words.len() - header) as u32;
        let source = cluster.source.map_or(ABSENT, |group| group.0);
        let fields = [center, reach]
            .into_iter()
            .flat_map(|vector| vector.to_array().map(f32::to_bits));
        let fields = fields.chain([
            data,
            cluster.triangles.len() as u32,
            cluster.part,
            source,
            cone(triangles()),
        ]);
        for (word, field) in words[header..]
            .iter_mut()
            .zip(fields.chain(metres.map(f32::to_bits)))
        {
            *word = field;
        }

        words.extend(
            cluster
                .triangles
                .iter()
                .map(|&[a, b, c]| u32::from_le_bytes([a, b, c, 0])),
        );
        for (row, vertex) in rows().zip(&vertices) {
            push_vertex(row, vertex, format, &mut words);
        }
    }
    words
}

fn push_vertex(row: &[i32], vertex: &Vertex, format: &VertexFormat, words: &mut Vec<u32>) {
    let normal = pack_direction(vertex.normal);
    if format.wide {
        let [x, y, z] = vertex.position.to_array().map(f32::to_bits);
        words.extend([x, y, normal, z]);
    } else {
        let grid = row[0] as u64
            | (row[1] as u64) << MAX_POSITION_BITS
            | (row[2] as u64) << (2 * MAX_POSITION_BITS);
        words.extend([grid as u32, (grid >> 32) as u32, normal]);
    }
    words.extend(
        vertex.uvs[..usize::from(format.uv_sets)]
            .iter()
            .flat_map(|uv| uv.to_array().map(f32::to_bits)),
    );
    if format.tangents {
        // The lowest bit, which the direction can spare, is the bitangent's sign.
        words.push(
            pack_direction(vertex.tangent.truncate()) & !1 | u32::from(vertex.tangent.w < 0.0),
        );
    }
    if let Some(&codes) = row.last_chunk::<4>().filter(|_| format.colors) {
        words.push(u32::from_le_bytes(codes.map(|code| code as u8)));
    }
}

/// Two octahedral coordinates, as WGSL's `unpack2x16snorm` reads them.
fn pack_direction(direction: Vec3) -> u32 {
    let [x, y] = (octahedral(direction) * 32_767.0)
        .to_array()
        .map(|value| u32::from((value as i16).cast_unsigned()));
    x | y << 16
}
