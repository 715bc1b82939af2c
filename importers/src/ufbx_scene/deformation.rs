//! FBX skins and blend shapes.
//!
//! In FBX a cluster is one bone's weights on a mesh, and a blend channel is one morph target.

use cookhouse_formats::animation::{Deformation, Influence, Morph, MorphDelta, MorphShape};
use glam::DAffine3;

use super::vector::to_dvec3;
use crate::builder::ModelBuilder;
use crate::error::{Result, ensure};

/// The skin that deforms a mesh: the first one that has a cluster with a bone.
pub(super) fn skin_of(mesh: &ufbx::Mesh) -> Option<&ufbx::SkinDeformer> {
    (&mesh.skin_deformers).into_iter().find(|skin| {
        skin.clusters
            .iter()
            .any(|cluster| cluster.bone_node.is_some())
    })
}

/// A mesh's blend channels, in the order of its morphs.
pub(super) fn blend_channels(mesh: &ufbx::Mesh) -> impl Iterator<Item = &ufbx::BlendChannel> {
    (&mesh.blend_deformers)
        .into_iter()
        .flat_map(|deformer| &deformer.channels)
}

/// Returns each cluster's joint node and inverse bind matrix. The last entry is `mesh_node`, to which vertices
/// without weights are bound. `model_nodes` maps ufbx's nodes to the model's.
pub(super) fn joints(
    skin: &ufbx::SkinDeformer,
    mesh_node: u32,
    model_nodes: &[Option<u32>],
) -> Vec<(u32, DAffine3)> {
    let fallback = (mesh_node, DAffine3::IDENTITY);
    let mut joints = Vec::new();
    for cluster in &skin.clusters {
        let bone = cluster.bone_node.as_ref();
        joints.push(
            match bone.and_then(|bone| model_nodes[bone.element.typed_id as usize]) {
                Some(node) => (node, to_daffine3(&cluster.geometry_to_bone)),
                None => fallback,
            },
        );
    }
    joints.push(fallback);
    joints
}

fn to_daffine3(m: &ufbx::Matrix) -> DAffine3 {
    DAffine3::from_cols_array(&[
        m.m00, m.m10, m.m20, m.m01, m.m11, m.m21, m.m02, m.m12, m.m22, m.m03, m.m13, m.m23,
    ])
}

/// Reads a mesh's skin weights and morphs. `source_vertices` has the file's position index for each welded vertex.
pub(super) fn read(
    mesh: &ufbx::Mesh,
    source_vertices: &[u32],
    builder: &mut ModelBuilder,
) -> Result<Deformation> {
    let mut deformation = Deformation::default();
    let vertex_count = mesh.vertex_position.values.len();
    if mesh.skin_deformers.len() > 1 {
        builder.warn("of several skins on one mesh, only the first is imported");
    }
    if let Some(skin) = skin_of(mesh) {
        add_weights(&mut deformation, skin, vertex_count, builder)?;
    }
    for channel in blend_channels(mesh) {
        let shapes = channel
            .keyframes
            .iter()
            .map(|key| read_shape(key, builder))
            .collect::<Result<_>>()?;
        // Maya puts the deformer's name and a dot in front of the channel's name.
        let short_name = channel.element.name.rsplit('.').next();
        let name = short_name.unwrap_or_default().to_owned();
        deformation.morphs.push(Morph { name, shapes });
    }
    ensure!(
        deformation.fits(vertex_count),
        "a blend shape's vertex index is out of range: there are {vertex_count} vertices"
    );
    Ok(if deformation == Deformation::default() {
        deformation
    } else {
        deformation.for_vertices(source_vertices)
    })
}

fn add_weights(
    deformation: &mut Deformation,
    skin: &ufbx::SkinDeformer,
    vertex_count: usize,
    builder: &mut ModelBuilder,
) -> Result<()> {
    builder.count_animation(skin.weights.len())?;
    ensure!(
        skin.weights.iter().all(|entry| entry.weight.is_finite()),
        "a joint's weight is not finite"
    );
    let uses_dual_quaternions = skin.vertices.iter().any(|vertex| vertex.dq_weight > 0.0);
    let fallback_joint = skin.clusters.len() as u32;
    let has_bone = |entry: &&ufbx::SkinWeight| {
        let cluster = &skin.clusters[entry.cluster_index as usize];
        cluster.bone_node.is_some()
    };
    for index in 0..vertex_count {
        let vertex = skin.vertices.get(index).copied().unwrap_or_default();
        let first = vertex.weight_begin as usize;
        let entries = &skin.weights.as_ref()[first..][..vertex.num_weights as usize];
        let influences = entries.iter().filter(has_bone).map(|entry| Influence {
            joint: entry.cluster_index,
            weight: entry.weight as f32,
        });
        deformation.push_vertex(influences, fallback_joint);
        if uses_dual_quaternions {
            let blend = if vertex.dq_weight > 0.0 {
                vertex.dq_weight.min(1.0) as f32
            } else {
                0.0
            };
            deformation.dual_quaternion.push(blend);
        }
    }
    Ok(())
}

fn read_shape(key: &ufbx::BlendKeyframe, builder: &mut ModelBuilder) -> Result<MorphShape> {
    let shape = &key.shape;
    builder.count_animation(shape.num_offsets)?;
    let mut offsets = Vec::new();
    let entries = shape
        .offset_vertices
        .iter()
        .zip(shape.position_offsets.iter());
    for (index, (&vertex, &position)) in entries.enumerate() {
        let weight = shape.offset_weights.get(index).copied().unwrap_or(1.0);
        let normal = shape.normal_offsets.get(index).copied().unwrap_or_default();
        offsets.push(MorphDelta {
            vertex,
            position: (to_dvec3(position) * weight).as_vec3(),
            normal: (to_dvec3(normal) * weight).as_vec3(),
        });
    }
    Ok(MorphShape {
        at: key.target_weight as f32,
        offsets,
    })
}
