//! A skinned or morphed mesh, as it was bound, with its missing normals and tangents generated.

use cookhouse_formats::animation::{Deformable, Deformation, Surface};
use cookhouse_formats::mesh::Vertex;
use cookhouse_importers::Mesh;

use super::MeshParams;
use super::corners::Corners;
use super::weld::split_wedges;
use crate::Recipe;

/// The recipe of [`bake_deformable`].
pub const DEFORMABLE_RECIPE: Recipe = Recipe { name: "deformable mesh", version: 1, tools: super::RECIPE.tools };

/// Builds the artefact. Vertices at one place are not merged, as they may part when they move.
pub fn bake_deformable(source: &Mesh, deformation: &Deformation, params: &MeshParams) -> Vec<u8> {
    let corners = Corners::new(source, params);
    let (wedges, indices) = split_wedges(source, &corners);
    let vertices: Vec<Vertex> = wedges.iter().map(|wedge| corners.vertex(wedge.corner as usize)).collect();
    let sources: Vec<u32> = wedges.iter().map(|wedge| source.indices[wedge.corner as usize]).collect();
    let all_if = |present: bool| vertices.iter().filter(move |_| present);

    let mut mesh = Deformable::default();
    mesh.surface = Surface {
        positions: vertices.iter().map(|vertex| vertex.position).collect(),
        normals: vertices.iter().map(|vertex| vertex.normal).collect(),
        tangents: all_if(corners.has_tangents).map(|vertex| vertex.tangent).collect(),
        triangles: indices.as_chunks().0.to_vec(),
    };
    mesh.uvs = all_if(!source.uvs[0].is_empty()).map(|vertex| vertex.uvs[0]).collect();
    mesh.second_uvs = all_if(!source.uvs[1].is_empty()).map(|vertex| vertex.uvs[1]).collect();
    mesh.colors = all_if(!source.colors.is_empty()).map(|vertex| vertex.color).collect();
    mesh.parts.clone_from(&source.parts);
    mesh.deformation = deformation.for_vertices(&sources);
    mesh.write()
}
