//! The layout of a page on the GPU, in 32-bit words. `shaders/wgsl/geometry/page.wgsl` reads it.
//!
//! A page starts with a header for each cluster, which has these words:
//!
//! | words | content |
//! |---|---|
//! | 0 to 5 | The centre and the half extents of a bounding box |
//! | 6 | The offset from the header to the cluster's data |
//! | 7 | The number of triangles |
//! | 8 | The part of the mesh, which picks the material |
//! | 9 | The group that the cluster was simplified from |
//! | 10 | The cone of normals |
//! | 11, 12 | The metres in a unit of each set of texture coordinates |
//!
//! A cluster's data is a word for each triangle, followed by the vertices.
//!
//! A vertex has its position as three 21-bit coordinates on the mesh's quantisation grid (2 words),
//! and its normal (1). Its optional attributes follow: up to two sets of texture coordinates (2
//! each), a tangent (1) and a colour (1). If the mesh's format is `wide`, which means that it needs
//! more than 21 bits, the position is three floats instead: X and Y before the normal, and Z after.
//!
//! A part is a submesh: the triangles that share a material. A group is a set of clusters that are
//! simplified and loaded together, and each group is one page.

use cookhouse_formats::mesh::{
    Cluster, Density, Group, MAX_POSITION_BITS, Mesh, Vertex, VertexFormat, octahedral,
};
use glam::{U64Vec3, Vec3};

use crate::cluster_bounds::{center_and_half_extents, normal_cone};

/// The number of words in a cluster's header.
pub const HEADER_WORDS: u32 = 13;

/// The positions of fields within a header.
const DATA_OFFSET_WORD: usize = 6;
const TRIANGLE_COUNT_WORD: usize = 7;
const PART_WORD: usize = 8;

/// The sentinel for the address of a page that is not resident, and for a cluster's missing source
/// group.
pub const ABSENT: u32 = u32::MAX;

/// Where a mesh's attributes lie in its vertices.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct VertexLayout {
    /// The number of words in a vertex.
    pub words: u32,
    /// The word offsets of the two sets of texture coordinates, the tangent and the colour. An
    /// attribute that the mesh lacks has an offset of 0.
    pub offsets: [u8; 4],
}

impl VertexLayout {
    /// The layout for a mesh's format.
    pub fn of(format: &VertexFormat) -> Self {
        let mut words: u8 = if format.wide { 4 } else { 3 };
        let mut append = |is_present: bool, size: u8| {
            if !is_present {
                return 0;
            }
            let offset = words;
            words += size;
            offset
        };
        let offsets = [
            append(format.uv_sets > 0, 2),
            append(format.uv_sets > 1, 2),
            append(format.tangents, 1),
            append(format.colors, 1),
        ];
        Self {
            words: words.into(),
            offsets,
        }
    }

    /// The number of words in a group's page, which is known before the page is read.
    pub fn page_words(&self, group: &Group) -> u32 {
        group.clusters * HEADER_WORDS + group.triangles + group.vertices * self.words
    }
}

/// One triangle of a page.
#[derive(Clone, Copy, Debug)]
pub struct PageTriangle {
    /// The index of the submesh that it belongs to.
    pub part: u32,
    /// The offset of its cluster's header in the page, in words.
    pub header: u32,
    /// Its three vertex indices within the cluster, one to a byte.
    pub corners: u32,
}

/// Lists the triangles of a page that has `cluster_count` clusters.
pub fn triangles(page: &[u32], cluster_count: u32) -> impl Iterator<Item = PageTriangle> {
    (0..cluster_count).flat_map(move |cluster| {
        let header = cluster * HEADER_WORDS;
        let from_header = &page[header as usize..];
        let part = from_header[PART_WORD];
        let data = &from_header[from_header[DATA_OFFSET_WORD] as usize..];
        let triangle_words = &data[..from_header[TRIANGLE_COUNT_WORD] as usize];
        triangle_words.iter().map(move |&corners| PageTriangle {
            part,
            header,
            corners,
        })
    })
}

/// The fields of a cluster's header that do not follow from its triangles.
pub(crate) struct ClusterHeader {
    pub(crate) center: Vec3,
    pub(crate) half_extents: Vec3,
    pub(crate) part: u32,
    pub(crate) source_group: u32,
    pub(crate) cone: u32,
    pub(crate) metres_per_uv: [f32; 2],
}

/// Writes a cluster's header into the space that the page keeps for it, and appends its triangles.
/// The caller appends its vertices next.
pub(crate) fn begin_cluster(
    page: &mut Vec<u32>,
    cluster_index: usize,
    header: &ClusterHeader,
    triangles: &[[u8; 3]],
) {
    let start = cluster_index * HEADER_WORDS as usize;
    let words: [u32; HEADER_WORDS as usize] = [
        header.center.x.to_bits(),
        header.center.y.to_bits(),
        header.center.z.to_bits(),
        header.half_extents.x.to_bits(),
        header.half_extents.y.to_bits(),
        header.half_extents.z.to_bits(),
        (page.len() - start) as u32,
        triangles.len() as u32,
        header.part,
        header.source_group,
        header.cone,
        header.metres_per_uv[0].to_bits(),
        header.metres_per_uv[1].to_bits(),
    ];
    page[start..start + words.len()].copy_from_slice(&words);
    page.extend(
        triangles
            .iter()
            .map(|&[a, b, c]| u32::from_le_bytes([a, b, c, 0])),
    );
}

/// Measures the metres in a unit of each set of texture coordinates. Each result is capped at that
/// set's element of `limits`.
pub(crate) fn metres_per_uv(
    vertices: &[Vertex],
    triangles: &[[u8; 3]],
    uv_sets: u8,
    limits: Option<[f32; 2]>,
) -> [f32; 2] {
    let mut metres = [0.0; 2];
    for set in 0..usize::from(uv_sets) {
        let densities = triangles.iter().map(|triangle| {
            let corners = triangle.map(|corner| &vertices[usize::from(corner)]);
            Density::of_triangle(corners, set)
        });
        let mut measured = Density::of_all(densities.collect()).metres_per_unit;
        if let Some(limits) = limits {
            measured = measured.min(limits[set]);
        }
        // A mesh with one set uses it as the second set too.
        metres[set..].fill(measured);
    }
    metres
}

/// Packs three grid coordinates into two words.
pub(crate) fn pack_position(grid: U64Vec3) -> [u32; 2] {
    let bits = grid.x | (grid.y << MAX_POSITION_BITS) | (grid.z << (2 * MAX_POSITION_BITS));
    [bits as u32, (bits >> 32) as u32]
}

pub(crate) fn push_uvs(page: &mut Vec<u32>, vertex: &Vertex, uv_sets: u8) {
    for uv in &vertex.uvs[..usize::from(uv_sets)] {
        page.extend([uv.x.to_bits(), uv.y.to_bits()]);
    }
}

/// Converts the clusters of one group into the page that the GPU reads.
pub(crate) fn encode_page(clusters: &[Cluster], mesh: &Mesh) -> Vec<u32> {
    let format = &mesh.format;
    let mut page = vec![0; clusters.len() * HEADER_WORDS as usize];
    for (index, cluster) in clusters.iter().enumerate() {
        // A cluster's `lanes` are its vertices' quantised components, one vertex after another.
        let quantized_vertices = cluster.lanes.chunks_exact(format.lanes());
        let vertices: Vec<Vertex> = quantized_vertices
            .clone()
            .map(|quantized| format.vertex(quantized))
            .collect();
        let header = cluster_header(cluster, &vertices, mesh);
        begin_cluster(&mut page, index, &header, &cluster.triangles);
        for (quantized, vertex) in quantized_vertices.zip(&vertices) {
            push_vertex(&mut page, quantized, vertex, format);
        }
    }
    page
}

fn cluster_header(cluster: &Cluster, vertices: &[Vertex], mesh: &Mesh) -> ClusterHeader {
    let mut min = Vec3::MAX;
    let mut max = Vec3::MIN;
    for vertex in vertices {
        min = min.min(vertex.position);
        max = max.max(vertex.position);
    }
    let (center, half_extents) = center_and_half_extents([min, max]);

    // Simplifying can stretch texture coordinates, so a simplified cluster's value is capped at the
    // value that was measured on its submesh in the source.
    let uv_limits = match mesh.metres_per_unit.get(cluster.part as usize) {
        Some(&of_part) if cluster.source.is_some() => of_part,
        _ => [f32::MAX; 2],
    };
    ClusterHeader {
        center,
        half_extents,
        part: cluster.part,
        source_group: cluster.source.map_or(ABSENT, |group| group.0),
        cone: normal_cone(vertices, &cluster.triangles),
        metres_per_uv: metres_per_uv(
            vertices,
            &cluster.triangles,
            mesh.format.uv_sets,
            Some(uv_limits),
        ),
    }
}

/// Appends a vertex. `quantized` is the vertex as the pack stores it, and `vertex` is that decoded.
fn push_vertex(page: &mut Vec<u32>, quantized: &[i32], vertex: &Vertex, format: &VertexFormat) {
    let normal = pack_direction(vertex.normal);
    if format.wide {
        let [x, y, z] = vertex.position.to_array().map(f32::to_bits);
        page.extend([x, y, normal, z]);
    } else {
        let grid = U64Vec3::new(
            quantized[0] as u64,
            quantized[1] as u64,
            quantized[2] as u64,
        );
        page.extend(pack_position(grid));
        page.push(normal);
    }
    push_uvs(page, vertex, format.uv_sets);
    if format.tangents {
        // The direction does not need its lowest bit, so that bit stores the bitangent's sign.
        let direction = pack_direction(vertex.tangent.truncate()) & !1;
        page.push(direction | u32::from(vertex.tangent.w < 0.0));
    }
    if format.colors
        && let Some(color) = quantized.last_chunk::<4>()
    {
        page.push(u32::from_le_bytes(color.map(|channel| channel as u8)));
    }
}

/// Packs a direction as two octahedral coordinates, which WGSL's `unpack2x16snorm` reads.
fn pack_direction(direction: Vec3) -> u32 {
    let scaled = octahedral(direction) * f32::from(i16::MAX);
    let [x, y] = scaled
        .to_array()
        .map(|value| u32::from((value as i16).cast_unsigned()));
    x | (y << 16)
}
