//! Fits rectangular lights to emissive meshes.
//!
//! A *panel* is one fitted rectangle, with its luminance in nits.

use std::collections::hash_map::{Entry, HashMap};

use anyhow::Result;
use cookhouse_authoring::WarningKind;
use cookhouse_bake::lighting::{EmissiveTriangle, Panel, fit_panels};
use cookhouse_bake::proxy::{CoarseTriangle, coarse_triangles};
use cookhouse_formats::mesh::Vertex;
use cookhouse_formats::scene::{
    Light, LightKind, Material, MeshUse, Node, Slot, TextureUse, Transform,
};
use cookhouse_settings::EmissionSettings;
use glam::{DQuat, DVec3, Quat, Vec3};

use super::assembler::Assembler;
use super::materials::TexturedMaterial;
use super::small_mips::SmallMips;
use crate::build::warnings::Warning;

const MAX_LIGHTS_PER_MESH: usize = 32;

/// Lights are fitted to a simplified mesh, within these bounds on its triangles and its error.
const MAX_TRIANGLES: u64 = 65_536;
const MAX_ERROR: f32 = 1e-4;

/// A textured triangle is subdivided until its sides span no more than this fraction of the texture.
const MAX_UV_SPAN: f32 = 1.0 / 32.0;
const MAX_SUBDIVISIONS: u32 = 6;

/// A texel has to be brighter than this to count as emitting.
const MIN_EMISSIVE_TEXEL: f32 = 0.01;

fn is_emissive(material: &Material) -> bool {
    material.emissive != [0.0; 3] && !material.unlit
}

/// Returns the lights of the plan's model at `index`, as children of its emissive nodes. It sets
/// `has_lights` on each material whose emission those lights stand for.
///
/// The mesh and material indices in `nodes` must still refer to the model's own lists, and not yet
/// be use indices.
pub(super) fn fit_lights(
    assembler: &mut Assembler,
    index: usize,
    nodes: &[Node],
    materials: &mut [TexturedMaterial],
) -> Result<Vec<Node>> {
    let settings = &assembler.plan.models[index].settings.emission;
    let model = &assembler.cooked.models[&index];
    let mut panels_by_mesh = HashMap::new();
    let mut lights = Vec::new();
    for (parent, node) in (0..).zip(nodes) {
        let Some(mesh_use) = &node.mesh else { continue };
        let glows = |&material: &u32| is_emissive(&materials[material as usize].material);
        if !mesh_use.materials.iter().any(glows) {
            continue;
        }
        let mesh = mesh_use.mesh as usize;
        if mesh_use.deform.is_some() {
            let (name, _) = &model.record.meshes[mesh];
            let message = format!("the mesh `{name}` deforms, so `emission.lights` gives it none");
            let path = &assembler.plan.models[index].path;
            assembler
                .warnings
                .push(Warning::about(path, WarningKind::DeformingEmitter, message));
            continue;
        }
        let panels = match panels_by_mesh.entry((mesh, &mesh_use.materials)) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => {
                let artefact = assembler.cooked.artefacts.cooked(model.keys.meshes[mesh]);
                let bytes = assembler.cache.bytes(&artefact)?;
                let faces = emissive_faces(&bytes, mesh_use, materials, &mut assembler.mips)?;
                entry.insert(fit_panels(&faces, MAX_LIGHTS_PER_MESH))
            }
        };
        // Only the finest level of detail gets lights, or each of a model's levels would add them
        // again.
        if mesh_use.is_finest() {
            lights.extend(
                panels
                    .iter()
                    .map(|panel| light_node(panel, parent, settings)),
            );
        }
        for &material in &mesh_use.materials {
            let material = &mut materials[material as usize].material;
            material.has_lights = is_emissive(material);
        }
    }
    Ok(lights)
}

fn light_node(panel: &Panel, parent: u32, settings: &EmissionSettings) -> Node {
    // A light shines along its -Z axis, so it is turned half around its X axis.
    let half_turn = DQuat::from_xyzw(1.0, 0.0, 0.0, 0.0);
    let rotation = Quat::from_mat3(&panel.axes).as_dquat().normalize() * half_turn;
    let transform = Transform::Trs {
        translation: panel.center.into(),
        rotation,
        scale: DVec3::ONE,
    };
    let intensity = panel.nits.max_element();
    let mut light = Light::new(
        LightKind::Rect {
            size: panel.size.into(),
        },
        intensity,
    );
    light.color = (panel.nits / intensity).into();
    light.range = settings.range;
    light.shadows = settings.shadows.then_some(true);
    let mut node = Node::new("", Some(parent), transform);
    node.light = Some(light);
    node
}

fn emissive_faces(
    mesh: &[u8],
    mesh_use: &MeshUse,
    materials: &[TexturedMaterial],
    mips: &mut SmallMips,
) -> Result<Vec<EmissiveTriangle>> {
    let mut faces = Vec::new();
    for CoarseTriangle {
        part,
        corners: triangle,
    } in coarse_triangles(mesh, MAX_ERROR, MAX_TRIANGLES)?
    {
        let textured = &materials[mesh_use.materials[part as usize] as usize];
        let material = &textured.material;
        if !is_emissive(material) {
            continue;
        }
        let Some(map) = material.textures.get(&Slot::Emissive) else {
            push_face(&mut faces, material, triangle, Vec3::ONE);
            continue;
        };
        let mip = mips.get(&textured.textures[map.texture as usize])?;
        for small_triangle in subdivide_for_texture(triangle, map) {
            let [a, b, c] = small_triangle;
            let center_uvs = [0, 1].map(|set| (a.uvs[set] + b.uvs[set] + c.uvs[set]) / 3.0);
            let texel = mip.sample(map, center_uvs).truncate();
            if texel.max_element() > MIN_EMISSIVE_TEXEL {
                push_face(&mut faces, material, small_triangle, texel);
            }
        }
    }
    Ok(faces)
}

fn push_face(
    faces: &mut Vec<EmissiveTriangle>,
    material: &Material,
    triangle: [Vertex; 3],
    texel: Vec3,
) {
    let corners = triangle.map(|vertex| vertex.position);
    let nits = Vec3::from(material.emissive) * texel;
    faces.push(EmissiveTriangle { corners, nits });
    if material.double_sided {
        let [a, b, c] = corners;
        // Swapping two corners reverses the winding, so this copy emits from the back.
        faces.push(EmissiveTriangle {
            corners: [a, c, b],
            nits,
        });
    }
}

fn subdivide_for_texture(triangle: [Vertex; 3], map: &TextureUse) -> Vec<[Vertex; 3]> {
    let uv_set = usize::from(map.uv_set == 1);
    let [a, b, c] = triangle.map(|vertex| map.transform.transform_point2(vertex.uvs[uv_set]));
    let span = a.distance(b).max(b.distance(c)).max(c.distance(a));
    let mut triangles = vec![triangle];
    let mut level = 0;
    // Each subdivision halves the span.
    while level < MAX_SUBDIVISIONS && span > MAX_UV_SPAN * (1 << level) as f32 {
        triangles = triangles.into_iter().flat_map(split_into_four).collect();
        level += 1;
    }
    triangles
}

/// Splits a triangle into four at the midpoints of its sides.
fn split_into_four([a, b, c]: [Vertex; 3]) -> [[Vertex; 3]; 4] {
    let [ab, bc, ca] = [(a, b), (b, c), (c, a)].map(|(from, to)| Vertex {
        position: from.position.midpoint(to.position),
        uvs: [0, 1].map(|set| from.uvs[set].midpoint(to.uvs[set])),
        ..from
    });
    [[a, ab, ca], [ab, b, bc], [ca, bc, c], [ab, bc, ca]]
}
