//! Lays out a skinned or morphed mesh as pages. Such a mesh does not stream: each of its levels of
//! detail is one page that is always resident.
//!
//! The [layout](crate::layout) is the usual one, with two differences. A vertex has no tangent, and
//! in place of its normal it has its index in the output of skinning. A cluster has neither a box
//! nor a cone, because no bounds are valid for every pose.
//!
//! A part is a submesh: the triangles that share a material.

use cookhouse_formats::animation::Deformable;
use cookhouse_formats::mesh::{MAX_POSITION_BITS, Vertex, VertexFormat};
use glam::{Vec3, Vec4, Vec4Swizzles};

use crate::cluster_bounds::NO_CONE;
use crate::layout::{
    ABSENT, ClusterHeader, HEADER_WORDS, begin_cluster, metres_per_uv, pack_position, push_uvs,
};

const MAX_CLUSTER_TRIANGLES: usize = 128;
const MAX_CLUSTER_VERTICES: usize = 256;

/// One level of detail of a mesh that deforms.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct DeformableLevel {
    /// How far the level deviates from the source, in the mesh's units.
    pub error: f32,
    /// The level uses this many vertices from the start of [`DeformablePages::order`].
    pub vertices: u32,
    /// The number of triangles in all its clusters.
    pub triangles: u32,
    /// For each cluster, the part of the mesh that it belongs to.
    pub parts: Vec<u32>,
    /// The level's page.
    pub words: Vec<u32>,
}

/// The pages for every level of detail of a mesh that deforms.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct DeformablePages {
    /// The format of the pages' vertices, whose positions are those of the bind pose.
    pub format: VertexFormat,
    /// The minimum and the maximum corner of the bind pose.
    pub bounds: [Vec3; 2],
    /// The source's vertex indices in the order in which they are skinned. Those of coarser levels
    /// come first, so that a level can be skinned without the finer ones.
    pub order: Vec<u32>,
    /// The number of parts in each level.
    pub parts: u32,
    /// The levels, from the source to the coarsest.
    pub levels: Vec<DeformableLevel>,
}

/// A cluster of triangles from one part of the mesh.
struct Meshlet {
    part: u32,
    /// Each corner is an index into `vertices`.
    triangles: Vec<[u8; 3]>,
    /// Each is an index into the source's vertices.
    vertices: Vec<u32>,
}

impl Meshlet {
    fn new(part: u32) -> Self {
        Self {
            part,
            triangles: Vec::new(),
            vertices: Vec::new(),
        }
    }

    fn is_full(&self) -> bool {
        self.triangles.len() == MAX_CLUSTER_TRIANGLES
            || self.vertices.len() + 3 > MAX_CLUSTER_VERTICES
    }

    fn push_triangle(&mut self, source_corners: [u32; 3]) {
        let corners = source_corners.map(|vertex| self.local_index(vertex));
        self.triangles.push(corners);
    }

    /// Finds a source vertex in the meshlet, and adds it if it is not there yet.
    fn local_index(&mut self, source_vertex: u32) -> u8 {
        if let Some(index) = self
            .vertices
            .iter()
            .rposition(|&vertex| vertex == source_vertex)
        {
            return index as u8;
        }
        self.vertices.push(source_vertex);
        (self.vertices.len() - 1) as u8
    }
}

/// A level of detail that has been split into meshlets.
struct SplitLevel {
    error: f32,
    meshlets: Vec<Meshlet>,
}

/// Splits a level's triangles into meshlets, keeping their order. `part_sizes` counts triangles.
fn build_meshlets(part_sizes: &[u32], mut triangles: &[[u32; 3]]) -> Vec<Meshlet> {
    let mut meshlets = Vec::new();
    for (part, &size) in (0..).zip(part_sizes) {
        let mut meshlet = Meshlet::new(part);
        for &triangle in triangles.split_off(..size as usize).unwrap_or_default() {
            if meshlet.is_full() {
                meshlets.push(meshlet);
                meshlet = Meshlet::new(part);
            }
            meshlet.push_triangle(triangle);
        }
        if !meshlet.triangles.is_empty() {
            meshlets.push(meshlet);
        }
    }
    meshlets
}

/// Splits the source and each simplified level, whose triangles follow each other in one list.
fn split_levels(mesh: &Deformable) -> Vec<SplitLevel> {
    let mut remaining = &mesh.surface.triangles[..];
    let mut split_next = |error: f32, part_sizes: &[u32]| {
        let triangle_count = part_sizes.iter().sum::<u32>() as usize;
        let triangles = remaining.split_off(..triangle_count).unwrap_or_default();
        SplitLevel {
            error,
            meshlets: build_meshlets(part_sizes, triangles),
        }
    };
    let mut levels = vec![split_next(0.0, &mesh.parts)];
    for level in &mesh.levels {
        levels.push(split_next(level.error, &level.parts));
    }
    levels
}

fn vertex_format(mesh: &Deformable, [min, max]: [Vec3; 2]) -> VertexFormat {
    let extent = (max - min).max_element().max(1e-20);
    let uv_sets = if mesh.second_uvs.is_empty() {
        u8::from(!mesh.uvs.is_empty())
    } else {
        2
    };
    VertexFormat {
        origin: min,
        step: extent / (1 << (MAX_POSITION_BITS - 1)) as f32,
        normal_bits: 16,
        uv_sets,
        uv_step: 1.0,
        tangents: false,
        colors: !mesh.colors.is_empty(),
        wide: false,
    }
}

impl DeformablePages {
    /// Lays out a mesh. It must have been validated, as every mesh from a pack has.
    pub fn new(mesh: &Deformable) -> Self {
        let positions = &mesh.surface.positions;
        let min = positions
            .iter()
            .copied()
            .reduce(Vec3::min)
            .unwrap_or_default();
        let max = positions
            .iter()
            .copied()
            .reduce(Vec3::max)
            .unwrap_or_default();
        let format = vertex_format(mesh, [min, max]);

        // Going from the coarsest level to the finest puts the coarser levels' vertices first.
        let mut order = Vec::new();
        let mut skinned_indices = vec![ABSENT; positions.len()];
        let mut levels = Vec::new();
        for SplitLevel { error, meshlets } in split_levels(mesh).into_iter().rev() {
            for &vertex in meshlets.iter().flat_map(|meshlet| &meshlet.vertices) {
                if skinned_indices[vertex as usize] == ABSENT {
                    skinned_indices[vertex as usize] = order.len() as u32;
                    order.push(vertex);
                }
            }
            levels.push(DeformableLevel {
                error,
                vertices: order.len() as u32,
                triangles: meshlets
                    .iter()
                    .map(|meshlet| meshlet.triangles.len() as u32)
                    .sum(),
                parts: meshlets.iter().map(|meshlet| meshlet.part).collect(),
                words: encode_page(mesh, &format, &meshlets, &skinned_indices),
            });
        }
        levels.reverse();
        Self {
            format,
            bounds: [min, max],
            order,
            parts: mesh.parts.len() as u32,
            levels,
        }
    }
}

fn source_vertex(mesh: &Deformable, index: usize) -> Vertex {
    let first_uv = mesh.uvs.get(index).copied().unwrap_or_default();
    let second_uv = mesh.second_uvs.get(index).copied().unwrap_or_default();
    Vertex {
        position: mesh.surface.positions[index],
        uvs: [first_uv, second_uv],
        color: mesh.colors.get(index).copied().unwrap_or_default(),
        ..Vertex::default()
    }
}

/// Packs a linear colour into bytes, with a gamma of 2 for all but its alpha.
fn pack_color(color: Vec4) -> u32 {
    let encoded = color.xyz().max(Vec3::ZERO).map(f32::sqrt).extend(color.w);
    let channels = (encoded * 255.0).round().to_array();
    u32::from_le_bytes(channels.map(|channel| channel as u8))
}

fn encode_page(
    mesh: &Deformable,
    format: &VertexFormat,
    meshlets: &[Meshlet],
    skinned_indices: &[u32],
) -> Vec<u32> {
    let mut page = vec![0; meshlets.len() * HEADER_WORDS as usize];
    for (index, meshlet) in meshlets.iter().enumerate() {
        let vertices: Vec<Vertex> = meshlet
            .vertices
            .iter()
            .map(|&source| source_vertex(mesh, source as usize))
            .collect();
        // Debug views colour a cluster by its centre, so each gets a different one that is nearly
        // zero.
        let unique_x = (index * HEADER_WORDS as usize) as f32 * 1e-20;
        let header = ClusterHeader {
            center: Vec3::new(unique_x, 0.0, 0.0),
            half_extents: Vec3::ZERO,
            part: meshlet.part,
            source_group: ABSENT,
            cone: NO_CONE,
            metres_per_uv: metres_per_uv(&vertices, &meshlet.triangles, format.uv_sets, None),
        };
        begin_cluster(&mut page, index, &header, &meshlet.triangles);
        for (vertex, &source) in vertices.iter().zip(&meshlet.vertices) {
            let grid = ((vertex.position - format.origin) / format.step).round();
            page.extend(pack_position(grid.as_u64vec3()));
            page.push(skinned_indices[source as usize]);
            push_uvs(&mut page, vertex, format.uv_sets);
            if format.colors {
                page.push(pack_color(vertex.color));
            }
        }
    }
    page
}
