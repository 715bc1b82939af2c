//! A mesh that deforms, as pages. It does not stream: each of its levels is one page that is always resident.
//!
//! The [layout](crate::layout) is the usual one, with these differences. A vertex has its place in the skinned
//! mesh where its normal would be, and no tangent. Clusters have neither a box nor a cone, as no pose keeps to any.

use cookhouse_formats::animation::Deformable;
use cookhouse_formats::mesh::{Density, MAX_POSITION_BITS, Vertex, VertexFormat};
use glam::{Vec3, Vec4Swizzles};

use crate::layout::{ABSENT, HEADER_WORDS};

/// What a cluster holds at most.
const TRIANGLES: usize = 128;
const VERTICES: usize = 256;

/// A cone that is wide open.
const NO_CONE: u32 = 127 << 24;

/// One level of detail.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct WholeLevel {
    /// How far it strays from the source, in the mesh's space.
    pub error: f32,
    /// It uses this many of the first vertices in [`WholeMesh::order`].
    pub vertices: u32,
    /// In all its clusters.
    pub triangles: u32,
    /// Each cluster's part.
    pub parts: Vec<u32>,
    /// The page.
    pub words: Vec<u32>,
}

/// Every level of a mesh that deforms.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct WholeMesh {
    /// The pages' vertices. Their positions are those of the bind pose.
    pub format: VertexFormat,
    /// The least and the greatest corner around those.
    pub bounds: [Vec3; 2],
    /// The source's vertices, those of coarser levels first, so that a level is skinned without the others.
    pub order: Vec<u32>,
    /// How many each level has.
    pub parts: u32,
    /// From the source to the coarsest.
    pub levels: Vec<WholeLevel>,
}

/// Triangles of one part, and the vertices that their corners index.
#[derive(Default)]
struct Patch {
    part: u32,
    triangles: Vec<[u8; 3]>,
    vertices: Vec<u32>,
}

/// Cuts each part's triangles into clusters, in their order.
fn patches(parts: &[u32], mut triangles: &[[u32; 3]]) -> Vec<Patch> {
    let mut all: Vec<Patch> = Vec::new();
    for (part, &count) in (0..).zip(parts) {
        for corners in triangles.split_off(..count as usize).unwrap_or_default() {
            if all.last().is_none_or(|own| {
                own.part != part
                    || own.triangles.len() == TRIANGLES
                    || own.vertices.len() + 3 > VERTICES
            }) {
                all.push(Patch {
                    part,
                    ..Patch::default()
                });
            }
            let Some(Patch {
                triangles,
                vertices,
                ..
            }) = all.last_mut()
            else {
                continue;
            };
            triangles.push(corners.map(|corner| {
                let known = vertices.iter().rposition(|&own| own == corner);
                vertices.extend(known.is_none().then_some(corner));
                known.unwrap_or(vertices.len() - 1) as u8
            }));
        }
    }
    all
}

impl WholeMesh {
    /// Lays out a mesh that has been checked, as one from a pack has.
    pub fn new(mesh: &Deformable) -> Self {
        let positions = &mesh.surface.positions;
        let mut left = &mesh.surface.triangles[..];
        let sizes = [(0.0, &mesh.parts)]
            .into_iter()
            .chain(mesh.levels.iter().map(|level| (level.error, &level.parts)));
        let cut = |(error, parts): (f32, &Vec<u32>)| {
            (
                error,
                patches(
                    parts,
                    left.split_off(..parts.iter().sum::<u32>() as usize)
                        .unwrap_or_default(),
                ),
            )
        };
        let levels: Vec<_> = sizes.map(cut).collect();

        let mut order = Vec::new();
        let mut places = vec![ABSENT; positions.len()];
        let mut counts = Vec::new();
        for (_, patches) in levels.iter().rev() {
            for &vertex in patches.iter().flat_map(|patch| &patch.vertices) {
                if places[vertex as usize] == ABSENT {
                    places[vertex as usize] = order.len() as u32;
                    order.push(vertex);
                }
            }
            counts.push(order.len() as u32);
        }
        let bounds = [Vec3::min, Vec3::max]
            .map(|end| positions.iter().copied().reduce(end).unwrap_or_default());
        let origin = bounds[0];
        let extent = (bounds[1] - bounds[0]).max_element().max(1e-20);
        let uv_sets = if mesh.second_uvs.is_empty() {
            u8::from(!mesh.uvs.is_empty())
        } else {
            2
        };
        let step = extent / (1 << (MAX_POSITION_BITS - 1)) as f32;
        let colors = !mesh.colors.is_empty();
        let format = VertexFormat {
            origin,
            step,
            normal_bits: 16,
            uv_sets,
            uv_step: 1.0,
            tangents: false,
            colors,
            wide: false,
            shifted: false,
        };
        let level = |((error, patches), &vertices): (&(f32, Vec<Patch>), &u32)| WholeLevel {
            error: *error,
            vertices,
            triangles: patches
                .iter()
                .map(|patch| patch.triangles.len() as u32)
                .sum(),
            parts: patches.iter().map(|patch| patch.part).collect(),
            words: page(mesh, &format, patches, &places),
        };
        Self {
            levels: levels.iter().zip(counts.iter().rev()).map(level).collect(),
            format,
            bounds,
            order,
            parts: mesh.parts.len() as u32,
        }
    }
}

fn page(mesh: &Deformable, format: &VertexFormat, patches: &[Patch], places: &[u32]) -> Vec<u32> {
    let mut words = vec![0; patches.len() * HEADER_WORDS as usize];
    for (patch, header) in patches.iter().zip((0..).step_by(HEADER_WORDS as usize)) {
        let vertex = |&index: &u32| Vertex {
            position: mesh.surface.positions[index as usize],
            uvs: [&mesh.uvs, &mesh.second_uvs]
                .map(|set| set.get(index as usize).copied().unwrap_or_default()),
            color: mesh.colors.get(index as usize).copied().unwrap_or_default(),
            ..Vertex::default()
        };
        let vertices: Vec<Vertex> = patch.vertices.iter().map(vertex).collect();
        let mut metres = [0.0f32; 2];
        for set in 0..usize::from(format.uv_sets) {
            let density = |corners: &[u8; 3]| {
                Density::of_triangle(corners.map(|own| &vertices[usize::from(own)]), set)
            };
            metres[set..].fill(
                Density::of_all(patch.triangles.iter().map(density).collect()).metres_per_unit,
            );
        }
        // Debug views colour a cluster by its centre, so each has its own, too near zero to matter.
        let center = (header as f32 * 1e-20).to_bits();
        let fields = [
            (words.len() - header) as u32,
            patch.triangles.len() as u32,
            patch.part,
            ABSENT,
            NO_CONE,
        ];
        let fields = [center, 0, 0, 0, 0, 0]
            .into_iter()
            .chain(fields)
            .chain(metres.map(f32::to_bits));
        for (word, field) in words[header..].iter_mut().zip(fields) {
            *word = field;
        }

        words.extend(
            patch
                .triangles
                .iter()
                .map(|&[a, b, c]| u32::from_le_bytes([a, b, c, 0])),
        );
        for (vertex, &index) in vertices.iter().zip(&patch.vertices) {
            let grid = ((vertex.position - format.origin) / format.step)
                .round()
                .as_u64vec3();
            let grid = grid.x | grid.y << MAX_POSITION_BITS | grid.z << (2 * MAX_POSITION_BITS);
            words.extend([grid as u32, (grid >> 32) as u32, places[index as usize]]);
            words.extend(
                vertex.uvs[..usize::from(format.uv_sets)]
                    .iter()
                    .flat_map(|uv| uv.to_array().map(f32::to_bits)),
            );
            let codes = vertex
                .color
                .xyz()
                .max(Vec3::ZERO)
                .map(f32::sqrt)
                .extend(vertex.color.w)
                * 255.0;
            words.extend(
                format
                    .colors
                    .then(|| u32::from_le_bytes(codes.round().to_array().map(|code| code as u8))),
            );
        }
    }
    words
}
