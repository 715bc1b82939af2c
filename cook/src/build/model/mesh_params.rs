//! Derives each mesh's bake parameters from how its model uses it.

use std::collections::HashSet;

use cookhouse_bake::mesh::{MeshParams, UnreadAttributes};
use cookhouse_formats::mesh::max_scale;
use cookhouse_formats::scene::{Material, world_transforms};
use cookhouse_settings::{Attributes, MeshSettings};

use super::record::ModelRecord;

/// The parameters for each entry of a record's lists.
pub(crate) struct ModelMeshParams {
    pub(crate) meshes: Vec<MeshParams>,
    pub(crate) deformables: Vec<MeshParams>,
}

/// If `is_refinished`, a scene may read attributes that the model's own materials do not.
pub(crate) fn mesh_params(
    record: &ModelRecord,
    settings: &MeshSettings,
    is_refinished: bool,
) -> ModelMeshParams {
    let mut defaults = MeshParams {
        settings: settings.clone(),
        ..MeshParams::default()
    };
    // These two settings reach a mesh's key only where they change the mesh.
    defaults.settings.max_triangles = 0;
    defaults.settings.attributes = Attributes::Used;
    let mut meshes = vec![defaults.clone(); record.meshes.len()];
    let mut deformables = vec![defaults; record.deformables.len()];
    for (mesh, contacts) in meshes.iter_mut().zip(&record.contacts) {
        mesh.contacts = contacts.clone();
    }
    for (mesh, scale) in meshes.iter_mut().zip(max_scales(record)) {
        mesh.scale_bits = scale_bits(scale);
    }
    for (mesh, share) in meshes
        .iter_mut()
        .zip(triangle_shares(record, settings.max_triangles))
    {
        mesh.settings.max_triangles = share;
    }
    if settings.attributes == Attributes::Used && !is_refinished {
        for (mesh, unread) in meshes.iter_mut().zip(unread_attributes(record)) {
            mesh.unread = unread;
        }
    }
    let mut seen_deformables = HashSet::new();
    for mesh_use in record.mesh_uses() {
        let mesh = &mut meshes[mesh_use.mesh as usize];
        let mut tangent_uv_set = None;
        for &index in mesh_use.material_lists().flatten() {
            let material = &record.materials[index as usize];
            mesh.uv_repeat_bits = mesh.uv_repeat_bits.max(uv_repeat_bits(material));
            tangent_uv_set = tangent_uv_set.or(material.tangent_uv_set());
        }
        mesh.tangent_uv_set = mesh.tangent_uv_set.or(tangent_uv_set);
        if let Some(deform) = &mesh_use.deform {
            let deformable = &mut deformables[deform.mesh as usize];
            deformable.scale_bits = mesh.scale_bits;
            deformable.settings.max_triangles = mesh.settings.max_triangles;
            // Two nodes may pose one deformable mesh under different materials.
            let is_first_use = seen_deformables.insert(deform.mesh);
            if is_first_use {
                deformable.unread = mesh.unread;
            } else if deformable.unread != mesh.unread {
                deformable.unread = UnreadAttributes::default();
            }
            deformable.tangent_uv_set = deformable.tangent_uv_set.or(tangent_uv_set);
        }
    }
    ModelMeshParams {
        meshes,
        deformables,
    }
}

/// Each mesh's share of a model's cap on triangles. There are none if the model is within its cap.
fn triangle_shares(record: &ModelRecord, max_triangles: u32) -> Vec<u32> {
    let finest = record.mesh_uses().filter(|mesh_use| mesh_use.is_finest());
    let total: u64 = finest
        .map(|mesh_use| u64::from(record.mesh_facts[mesh_use.mesh as usize].triangles))
        .sum();
    if max_triangles == 0 || total <= max_triangles.into() {
        return Vec::new();
    }
    let share =
        |triangles: u32| (u64::from(triangles) * u64::from(max_triangles) / total).max(1) as u32;
    record
        .mesh_facts
        .iter()
        .map(|facts| share(facts.triangles))
        .collect()
}

/// For each mesh, the attributes that it has and that none of its materials reads, in any variant.
fn unread_attributes(record: &ModelRecord) -> Vec<UnreadAttributes> {
    let mut unread = Vec::new();
    for facts in &record.mesh_facts {
        unread.push(UnreadAttributes {
            uvs: facts.has_uvs,
            colors: facts.has_colors,
        });
    }
    for mesh_use in record.mesh_uses() {
        let unread = &mut unread[mesh_use.mesh as usize];
        for &index in mesh_use.material_lists().flatten() {
            let material = &record.materials[index as usize];
            let of_textures = material.textures.values().map(|texture| texture.uv_set);
            for uv_set in of_textures.chain(material.tangent_uv_set()) {
                unread.uvs[usize::from(uv_set == 1)] = false;
            }
            unread.colors &= material.ignores_vertex_colors;
        }
    }
    unread
}

/// The largest scale at which the model places each mesh, or 0 for a mesh that it does not place.
fn max_scales(record: &ModelRecord) -> Vec<f64> {
    let mut scales = vec![0.0f64; record.meshes.len()];
    for (node, to_model) in record.nodes.iter().zip(world_transforms(&record.nodes)) {
        if let Some(mesh_use) = &node.mesh {
            let scale = &mut scales[mesh_use.mesh as usize];
            *scale = scale.max(max_scale(&to_model.matrix3));
        }
    }
    scales
}

/// Returns `log2(scale)`, rounded to a multiple of 4 so that most uses of a mesh get the same
/// value.
fn scale_bits(scale: f64) -> i8 {
    const MANTISSA_BITS: u32 = 52;
    const EXPONENT_BIAS: i32 = 1023;
    if scale > 0.0 {
        let exponent = (scale.to_bits() >> MANTISSA_BITS) as i32 - EXPONENT_BIAS;
        // Adding 2 rounds to the nearest multiple of 4. The result lies from -32 to 32.
        (exponent + 2).div_euclid(4).clamp(-8, 8) as i8 * 4
    } else {
        0
    }
}

/// Returns `floor(log2(scale))`, where `scale` is the largest factor by which the material's
/// transforms multiply texture coordinates.
fn uv_repeat_bits(material: &Material) -> u8 {
    let mut scale = 1.0f32;
    for texture in material.textures.values() {
        let matrix = texture.transform.matrix2;
        scale = scale.max(matrix.x_axis.length().max(matrix.y_axis.length()));
    }
    (scale as u32).ilog2() as u8
}
