//! Reads the transforms of nodes and of their `EXT_mesh_gpu_instancing` instances.

use cookhouse_formats::scene::Transform;
use glam::{DAffine3, DMat4, DQuat, DVec3, DVec4};

use super::accessor::Accessor;
use super::buffers::Buffers;
use super::schema::{self, Attributes};
use crate::builder::ModelBuilder;
use crate::error::{Result, ensure};

pub(super) fn node_transform(node: &schema::Node) -> Result<Transform> {
    let matrix = node
        .matrix
        .as_ref()
        .map_or(DMat4::IDENTITY, DMat4::from_cols_array);
    // Some exporters write an identity matrix beside the real translation, rotation and scale.
    if matrix == DMat4::IDENTITY {
        return Ok(from_trs(node.translation, node.rotation, node.scale));
    }
    ensure!(
        matrix.row(3).abs_diff_eq(DVec4::W, 1e-4),
        "the matrix is not affine"
    );
    Ok(Transform::Matrix(DAffine3::from_mat4(matrix)))
}

/// Returns the transform of each instance, or `None` if the node is not instanced.
pub(super) fn instance_transforms(
    attributes: &Attributes,
    buffers: &Buffers,
    builder: &ModelBuilder,
) -> Result<Option<Vec<Transform>>> {
    let translations = instance_attribute::<3>(attributes, "TRANSLATION", buffers, builder)?;
    let rotations = instance_attribute::<4>(attributes, "ROTATION", buffers, builder)?;
    let scales = instance_attribute::<3>(attributes, "SCALE", buffers, builder)?;
    let counts = [translations.len(), rotations.len(), scales.len()];
    let Some(count) = counts.into_iter().find(|&count| count > 0) else {
        return Ok(None);
    };
    ensure!(
        counts.iter().all(|&other| other == 0 || other == count),
        "the instance attributes differ in length"
    );
    let instance = |index: usize| {
        let translation = get_as_f64(&translations, index);
        let rotation = get_as_f64(&rotations, index);
        let scale = get_as_f64(&scales, index);
        from_trs(translation, rotation, scale)
    };
    Ok(Some((0..count).map(instance).collect()))
}

/// Reads one attribute of every instance. The result is empty if the attribute is absent.
fn instance_attribute<const N: usize>(
    attributes: &Attributes,
    name: &str,
    buffers: &Buffers,
    builder: &ModelBuilder,
) -> Result<Vec<[f32; N]>> {
    let mut values = Vec::new();
    if let Some(&index) = attributes.get(name) {
        let accessor =
            Accessor::open(buffers, index, N..=N).map_err(|error| error.context(name))?;
        ensure!(accessor.count > 0, "{name} has no instances");
        builder.check_room_for_nodes(accessor.count)?;
        accessor.append_floats(&mut values);
    }
    Ok(values)
}

fn get_as_f64<const N: usize>(values: &[[f32; N]], index: usize) -> Option<[f64; N]> {
    values.get(index).map(|value| value.map(f64::from))
}

fn from_trs(
    translation: Option<[f64; 3]>,
    rotation: Option<[f64; 4]>,
    scale: Option<[f64; 3]>,
) -> Transform {
    // Files round their quaternions, and a few write all zeros for no rotation.
    let rotation = match rotation {
        Some(rotation) if rotation != [0.0; 4] => DQuat::from_array(rotation).normalize(),
        _ => DQuat::IDENTITY,
    };
    Transform::Trs {
        translation: translation.map_or(DVec3::ZERO, DVec3::from),
        rotation,
        scale: scale.map_or(DVec3::ONE, DVec3::from),
    }
}
