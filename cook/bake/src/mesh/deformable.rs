//! Bakes a skinned or morphed mesh in its bind pose. Generates its missing normals and tangents,
//! and its chain of coarser levels.
//!
//! `mesh/mod.rs` defines *part*, *wedge* and *guard*.

use cookhouse_formats::animation::{Deformable, Deformation, Surface};
use cookhouse_formats::mesh::Vertex;
use cookhouse_importers::Mesh;
use foldhash::HashMap;

use super::chain::ChainGuards;
use super::contacts::Contacts;
use super::corners::Corners;
use super::guards::Guards;
use super::params::MeshParams;
use super::recipe::RECIPE;
use super::topology::Topology;
use super::wedges::{Wedge, split_wedges};
use super::{cap, chain, strands};
use crate::Recipe;

/// The recipe of [`bake_deformable`].
pub const DEFORMABLE_RECIPE: Recipe = Recipe {
    name: "deformable mesh",
    version: 8,
    tools: RECIPE.tools,
};

/// Builds the artefact. Vertices at one place are not merged, as they may separate when the mesh
/// deforms.
pub fn bake_deformable(source: &Mesh, deformation: &Deformation, params: &MeshParams) -> Vec<u8> {
    let topology = Topology::of(source);
    let corners = Corners::new(&topology, params);
    let (mut wedges, mut indices) = split_wedges(source, &corners);
    merge_wedges(source, &corners, &mut wedges, &mut indices);
    let vertices: Vec<Vertex> = wedges
        .iter()
        .map(|wedge| corners.vertex(wedge.corner as usize))
        .collect();
    let sources: Vec<u32> = wedges
        .iter()
        .map(|wedge| source.indices[wedge.corner as usize])
        .collect();

    let mut mesh = Deformable::default();
    mesh.surface = Surface {
        positions: vertices.iter().map(|vertex| vertex.position).collect(),
        normals: vertices.iter().map(|vertex| vertex.normal).collect(),
        tangents: Vec::new(),
        triangles: indices.as_chunks().0.to_vec(),
    };
    if corners.has_tangents {
        mesh.surface.tangents = vertices.iter().map(|vertex| vertex.tangent).collect();
    }
    if !source.uvs[0].is_empty() && !params.unread.uvs[0] {
        mesh.uvs = vertices.iter().map(|vertex| vertex.uvs[0]).collect();
    }
    if !source.uvs[1].is_empty() && !params.unread.uvs[1] {
        mesh.second_uvs = vertices.iter().map(|vertex| vertex.uvs[1]).collect();
    }
    if !source.colors.is_empty() && !params.unread.colors {
        mesh.colors = vertices.iter().map(|vertex| vertex.color).collect();
    }
    mesh.parts.clone_from(&source.parts);
    mesh.deformation = deformation.for_vertices(&sources);
    let guards = find_guards(&topology, &sources, params);
    chain::add_levels(
        &mut mesh,
        &vertices,
        &wedges.iter().map(|wedge| wedge.part).collect::<Vec<_>>(),
        &guards,
    );
    if params.settings.max_triangles > 0 {
        cap::cap_chain(&mut mesh, params.settings.max_triangles);
    }
    mesh.write()
}

/// Finds the guard of each cooked vertex. `sources` has the source vertex that each was made from.
fn find_guards(topology: &Topology, sources: &[u32], params: &MeshParams) -> ChainGuards {
    let strands = strands::find(topology, strands::curvatures(topology, params));
    let guards_for = |contacts: &Contacts| {
        let point_guards = Guards::find(topology, contacts, &strands);
        let mut guards = point_guards.renumbered();
        for (vertex, &source) in (0..).zip(sources) {
            if let Some(guard) = point_guards.get(topology.points[source as usize]) {
                guards.add(vertex, guard);
            }
        }
        guards
    };
    let contacts = Contacts::default().with_internal_contacts(topology, params.metre());
    if contacts.layers.is_empty() {
        return ChainGuards {
            required: guards_for(&contacts),
            optional: Guards::default(),
        };
    }
    ChainGuards {
        required: guards_for(&Contacts::of_flat_overlays(topology, params.metre())),
        optional: guards_for(&contacts),
    }
}

/// Keeps one of the wedges that are the same source vertex, in the same part, with the same
/// generated values.
fn merge_wedges(source: &Mesh, corners: &Corners, wedges: &mut Vec<Wedge>, indices: &mut [u32]) {
    let mut known = HashMap::default();
    let mut numbers = Vec::with_capacity(wedges.len());
    wedges.retain(|&Wedge { corner, part }| {
        let Vertex {
            normal, tangent, ..
        } = corners.vertex(corner as usize);
        let normal_bits = normal.to_array().map(f32::to_bits);
        let tangent_bits = tangent.to_array().map(f32::to_bits);
        let key = (
            source.indices[corner as usize],
            part,
            normal_bits,
            tangent_bits,
        );
        let next = known.len() as u32;
        let number = *known.entry(key).or_insert(next);
        numbers.push(number);
        number == next
    });
    for index in indices.iter_mut() {
        *index = numbers[*index as usize];
    }
}
