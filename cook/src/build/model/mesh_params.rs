//! Derives each mesh's bake parameters from how its model uses it.

use cookhouse_bake::mesh::MeshParams;
use cookhouse_formats::mesh::max_scale;
use cookhouse_formats::scene::{Material, world_transforms};
use cookhouse_settings::MeshSettings;

use super::record::ModelRecord;

/// The parameters for each entry of a record's lists.
pub(crate) struct ModelMeshParams {
    pub(crate) meshes: Vec<MeshParams>,
    pub(crate) deformables: Vec<MeshParams>,
}

pub(crate) fn mesh_params(record: &ModelRecord, settings: &MeshSettings) -> ModelMeshParams {
    let defaults = MeshParams {
        settings: settings.clone(),
        ..MeshParams::default()
    };
    let mut meshes = vec![defaults.clone(); record.meshes.len()];
    let mut deformables = vec![defaults; record.deformables.len()];
    for (mesh, contacts) in meshes.iter_mut().zip(&record.contacts) {
        mesh.contacts = contacts.clone();
    }
    for (mesh, scale) in meshes.iter_mut().zip(max_scales(record)) {
        mesh.scale_bits = scale_bits(scale);
    }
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
            deformable.tangent_uv_set = deformable.tangent_uv_set.or(tangent_uv_set);
        }
    }
    ModelMeshParams {
        meshes,
        deformables,
    }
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
