//! Converts a ufbx mesh to indexed triangles.
//!
//! A part is a submesh: the triangles that share one material.

use cookhouse_formats::scene::MeshUse;
use glam::DVec3;

use super::vector::to_dvec3;
use super::weld::{PartSets, Welder};
use super::{deformation, polygon};
use crate::builder::ModelBuilder;
use crate::error::{Result, ensure};
use crate::polygons::VertexColors;
use crate::uv_sets::UvSets;
use crate::{limits, polygons};

/// What is needed to give a part its material.
pub(super) struct ConvertedPart {
    /// The part's index in a node's list of materials.
    pub(super) material_slot: usize,
    pub(super) uv_sets: UvSets,
}

/// A mesh that has been added to the model.
pub(super) struct ConvertedMesh {
    /// Its materials are not set, as each node has different ones.
    pub(super) mesh_use: MeshUse,
    pub(super) parts: Vec<ConvertedPart>,
    /// The offset that was subtracted from the positions.
    pub(super) origin: DVec3,
}

/// Adds `source` to the model if it has triangles. `part_sets` has an entry for each of the mesh's
/// `material_parts`.
pub(super) fn convert(
    source: &ufbx::Mesh,
    name: &str,
    part_sets: &[PartSets],
    builder: &mut ModelBuilder,
) -> Result<Option<ConvertedMesh>> {
    let has_only_vertices = source.num_faces == 0 && source.num_vertices > 0;
    if source.num_point_faces + source.num_line_faces > 0 || has_only_vertices {
        builder.warn("points and lines are left out");
    }
    if source.num_triangles == 0 {
        return Ok(None);
    }
    builder.count_geometry(source.num_triangles, 0)?;
    // A polygon has two more corners than triangles.
    limits::POLYGON_CORNERS.check(source.max_face_triangles as u64 + 2)?;
    check_positions(source)?;

    let origin = choose_origin(source);
    let mut welder = Welder::new(source, origin);
    let parts = add_triangles(source, part_sets, &mut welder)?;
    if parts.is_empty() {
        return Ok(None);
    }
    if welder.has_missing_uvs {
        builder.warn(format!(
            "some corners of mesh {name:?} have no texture coordinates"
        ));
    }

    let mut mesh = welder.vertices.mesh;
    mesh.name = name.to_owned();
    let colors = VertexColors::new(mesh.colors.iter().copied());
    for color in &mut mesh.colors {
        *color = colors.to_linear(*color);
    }
    builder.count_geometry(0, mesh.positions.len())?;
    let deformation = deformation::read(source, &welder.vertices.source_vertices, builder)?;
    let mesh_use = builder.add_mesh(mesh, deformation)?;
    Ok(Some(ConvertedMesh {
        mesh_use,
        parts,
        origin,
    }))
}

fn check_positions(source: &ufbx::Mesh) -> Result<()> {
    let ufbx::VertexVec3 {
        values, indices, ..
    } = &source.vertex_position;
    let count = values.len();
    ensure!(
        indices.len() == source.num_indices
            && indices.iter().all(|&index| (index as usize) < count),
        "a vertex index is out of range: there are {count} vertices"
    );
    ensure!(
        values.iter().all(|&value| to_dvec3(value).is_finite()),
        "a vertex position is not finite"
    );
    Ok(())
}

/// Returns the centre of a mesh that is far from its origin, or else zero. A skinned mesh is never recentred.
fn choose_origin(source: &ufbx::Mesh) -> DVec3 {
    if deformation::skin_of(source).is_some() {
        return DVec3::ZERO;
    }
    let positions = source.vertex_position.values.iter();
    polygons::choose_origin(positions.map(|&position| to_dvec3(position)))
}

/// Triangulates and welds the polygons, one material at a time.
fn add_triangles(
    source: &ufbx::Mesh,
    part_sets: &[PartSets],
    welder: &mut Welder,
) -> Result<Vec<ConvertedPart>> {
    limits::reserve(&mut welder.vertices.mesh.indices, source.num_triangles * 3)?;
    // These two buffers are reused for every polygon.
    let mut triangle_corners = vec![0; source.max_face_triangles * 3];
    let mut face_vertices = Vec::new();
    let mut parts = Vec::new();
    for (part, &sets) in source.material_parts.iter().zip(part_sets) {
        let mut part_triangles = 0;
        for &face_index in part.face_indices.iter() {
            let face = source.faces[face_index as usize];
            if face.num_indices < 3 {
                continue;
            }
            face_vertices.clear();
            for offset in 0..face.num_indices {
                face_vertices.push(welder.weld((face.index_begin + offset) as usize, sets));
            }
            let triangle_count = polygon::triangulate(source, face, &mut triangle_corners);
            for corner in &triangle_corners[..triangle_count as usize * 3] {
                let vertex = face_vertices[(corner - face.index_begin) as usize];
                welder.vertices.mesh.indices.push(vertex);
            }
            part_triangles += triangle_count;
        }
        if part_triangles > 0 {
            welder.vertices.mesh.parts.push(part_triangles);
            parts.push(ConvertedPart {
                material_slot: part.index as usize,
                uv_sets: sets.uvs,
            });
        }
    }
    Ok(parts)
}
