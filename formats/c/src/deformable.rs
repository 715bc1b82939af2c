//! Skinned and morphed meshes.

use std::ffi::c_char;

use cookhouse_formats::animation::{Deformable, Morph};
use cookhouse_formats::mesh::Vertex;
use cookhouse_formats::pack::AssetKind;

use crate::asset::asset_of_kind;
use crate::error::required;
use crate::geometry::CookhouseVertex;
use crate::library::CookhouseLibrary;
use crate::result::{Arena, new_result};

/// A joint's weight on a vertex.
#[repr(C)]
pub struct CookhouseInfluence {
    /// An index into the skin's joints.
    pub joint: u32,
    /// A vertex's weights add up to 1.
    pub weight: f32,
}

/// The triangles of one material at one level of detail.
#[repr(C)]
pub struct CookhousePart {
    /// Where its indices start.
    pub first_index: usize,
    /// Three for each triangle, anticlockwise.
    pub index_count: usize,
}

/// One level of detail of a deformable mesh. All levels share the vertices.
#[repr(C)]
pub struct CookhouseLevel {
    /// The greatest distance from the source's surface, in the mesh's space.
    pub error: f32,
    /// One entry for each of the mesh's parts.
    pub parts: *const CookhousePart,
}

/// The offset that a morph adds to one vertex.
#[repr(C)]
pub struct CookhouseMorphDelta {
    /// The vertex's index.
    pub vertex: u32,
    /// Is added to its position.
    pub position: [f32; 3],
    /// Is added to its normal.
    pub normal: [f32; 3],
}

/// The shape that a morph takes at one weight.
#[repr(C)]
pub struct CookhouseMorphShape {
    /// That weight, which is 1 except for an in-between.
    pub weight: f32,
    /// The vertices that move.
    pub deltas: *const CookhouseMorphDelta,
    /// The length of that array.
    pub delta_count: usize,
}

/// A morph target. It interpolates linearly between its shapes, and at weight 0 moves nothing.
#[repr(C)]
pub struct CookhouseMorph {
    /// What the source calls it, which may be empty.
    pub name: *const c_char,
    /// The shapes.
    pub shapes: *const CookhouseMorphShape,
    /// The length of that array.
    pub shape_count: usize,
}

/// A skinned or morphed mesh in its bind pose. Morphs apply before the skin.
#[repr(C)]
pub struct CookhouseDeformable {
    /// The vertices.
    pub vertices: *const CookhouseVertex,
    /// The length of that array.
    pub vertex_count: usize,
    /// Indices into `vertices`, level after level.
    pub indices: *const u32,
    /// The length of that array.
    pub index_count: usize,
    /// The number of parts, each of which takes one material.
    pub part_count: usize,
    /// The levels of detail, from the source to the coarsest.
    pub levels: *const CookhouseLevel,
    /// The length of that array.
    pub level_count: usize,
    /// Vertex `v` has the influences from `influence_starts[v]` up to `influence_starts[v + 1]`,
    /// which may be any number. It is null if the mesh has no skin.
    pub influence_starts: *const u32,
    /// The influences, vertex after vertex.
    pub influences: *const CookhouseInfluence,
    /// The length of that array.
    pub influence_count: usize,
    /// Each vertex's blend from linear skinning (0) to dual quaternion skinning (1), or null.
    pub dual_quaternion_blends: *const f32,
    /// The morphs.
    pub morphs: *const CookhouseMorph,
    /// The length of that array.
    pub morph_count: usize,
}

/// Reads and verifies a deformable mesh. Returns a result, or null.
#[unsafe(no_mangle)]
pub extern "C" fn cookhouse_read_deformable(
    library: Option<&CookhouseLibrary>,
    id: u64,
) -> *const CookhouseDeformable {
    new_result(|arena| {
        let CookhouseLibrary(library) = required(library, "library")?;
        let asset = asset_of_kind(library, id, &[AssetKind::Deformable])?;
        let (mesh, _) = library.read(&asset, Deformable::open)?;
        Ok(CookhouseDeformable::new(&mesh, arena))
    })
}

impl CookhouseDeformable {
    fn new(mesh: &Deformable, arena: &mut Arena) -> Self {
        let deformation = &mesh.deformation;
        let vertex_count = mesh.surface.positions.len();
        let vertices: Vec<_> = (0..vertex_count).map(|index| vertex(mesh, index)).collect();
        let indices = mesh.surface.triangles.as_flattened();
        let levels = levels(mesh, arena);

        let mut influence_starts = Vec::new();
        if !deformation.influences.is_empty() {
            influence_starts.push(0);
            influence_starts.extend(&deformation.influence_ends);
        }
        let mut influences = Vec::new();
        for influence in &deformation.influences {
            influences.push(CookhouseInfluence {
                joint: influence.joint,
                weight: influence.weight,
            });
        }
        let mut morphs = Vec::new();
        for morph in &deformation.morphs {
            morphs.push(convert_morph(morph, arena));
        }
        Self {
            vertices: arena.array(vertices),
            vertex_count,
            indices: arena.array(indices),
            index_count: indices.len(),
            part_count: mesh.parts.len(),
            level_count: levels.len(),
            levels: arena.array(levels),
            influence_starts: arena.array(influence_starts),
            influence_count: influences.len(),
            influences: arena.array(influences),
            dual_quaternion_blends: arena.array(deformation.dual_quaternion.as_slice()),
            morph_count: morphs.len(),
            morphs: arena.array(morphs),
        }
    }
}

fn vertex(mesh: &Deformable, index: usize) -> CookhouseVertex {
    let default = Vertex::default();
    let surface = &mesh.surface;
    CookhouseVertex::from(Vertex {
        position: surface.positions[index],
        normal: surface.normals[index],
        tangent: *surface.tangents.get(index).unwrap_or(&default.tangent),
        uvs: [&mesh.uvs, &mesh.second_uvs].map(|set| set.get(index).copied().unwrap_or_default()),
        color: *mesh.colors.get(index).unwrap_or(&default.color),
    })
}

fn levels(mesh: &Deformable, arena: &mut Arena) -> Vec<CookhouseLevel> {
    let mut first_index = 0;
    let mut convert_level = |error: f32, triangle_counts: &[u32]| {
        let mut parts = Vec::new();
        for &triangles in triangle_counts {
            let index_count = 3 * triangles as usize;
            parts.push(CookhousePart {
                first_index,
                index_count,
            });
            first_index += index_count;
        }
        CookhouseLevel {
            error,
            parts: arena.array(parts),
        }
    };
    let mut levels = vec![convert_level(0.0, &mesh.parts)];
    for level in &mesh.levels {
        levels.push(convert_level(level.error, &level.parts));
    }
    levels
}

fn convert_morph(morph: &Morph, arena: &mut Arena) -> CookhouseMorph {
    let mut shapes = Vec::new();
    for shape in &morph.shapes {
        let mut deltas = Vec::new();
        for offset in &shape.offsets {
            deltas.push(CookhouseMorphDelta {
                vertex: offset.vertex,
                position: offset.position.into(),
                normal: offset.normal.into(),
            });
        }
        shapes.push(CookhouseMorphShape {
            weight: shape.at,
            delta_count: deltas.len(),
            deltas: arena.array(deltas),
        });
    }
    CookhouseMorph {
        name: arena.text(&morph.name),
        shape_count: shapes.len(),
        shapes: arena.array(shapes),
    }
}
