//! FBX skins and blend shapes.

use cookhouse_formats::animation::{Deformation, Influence, Morph, MorphShape, Offset};
use glam::DAffine3;

use super::vector;
use crate::builder::Builder;
use crate::error::{Result, ensure};

/// The skin that carries a mesh, if any of its clusters has a bone.
pub(super) fn skin_of(mesh: &ufbx::Mesh) -> Option<&ufbx::SkinDeformer> {
    (&mesh.skin_deformers).into_iter().find(|skin| {
        skin.clusters
            .iter()
            .any(|cluster| cluster.bone_node.is_some())
    })
}

/// A mesh's blend channels, in the order of its morphs.
pub(super) fn channels(mesh: &ufbx::Mesh) -> impl Iterator<Item = &ufbx::BlendChannel> {
    (&mesh.blend_deformers)
        .into_iter()
        .flat_map(|deformer| &deformer.channels)
}

/// A joint for each cluster, and last `own`, the mesh's node, which carries the vertices without weights.
pub(super) fn joints(
    skin: &ufbx::SkinDeformer,
    own: u32,
    placed: &[Option<u32>],
) -> Vec<(u32, DAffine3)> {
    let joint = |cluster: &ufbx::SkinCluster| {
        let m = &cluster.geometry_to_bone;
        let columns = [
            m.m00, m.m10, m.m20, m.m01, m.m11, m.m21, m.m02, m.m12, m.m22, m.m03, m.m13, m.m23,
        ];
        Some((
            placed[cluster.bone_node.as_ref()?.element.typed_id as usize]?,
            DAffine3::from_cols_array(&columns),
        ))
    };
    let all = (&skin.clusters).into_iter().map(joint).chain([None]);
    all.map(|joint| joint.unwrap_or((own, DAffine3::IDENTITY)))
        .collect()
}

/// `sources` has the file's position for each of the model's vertices.
pub(super) fn read(
    mesh: &ufbx::Mesh,
    sources: &[u32],
    builder: &mut Builder,
) -> Result<Deformation> {
    let mut deformation = Deformation::default();
    let count = mesh.vertex_position.values.len();
    if mesh.skin_deformers.len() > 1 {
        builder.warn("of several skins on one mesh, only the first is imported");
    }
    if let Some(skin) = skin_of(mesh) {
        add_weights(&mut deformation, skin, count, builder)?;
    }
    for channel in channels(mesh) {
        let shapes = channel
            .keyframes
            .iter()
            .map(|key| shape(key, builder))
            .collect::<Result<_>>()?;
        // Maya puts the deformer's name and a dot in front.
        let name = channel
            .element
            .name
            .rsplit('.')
            .next()
            .unwrap_or_default()
            .to_owned();
        deformation.morphs.push(Morph { name, shapes });
    }
    ensure!(
        deformation.fits(count),
        "a blend shape's vertex index is out of range: there are {count} vertices"
    );
    Ok(if deformation == Deformation::default() {
        deformation
    } else {
        deformation.for_vertices(sources)
    })
}

fn add_weights(
    deformation: &mut Deformation,
    skin: &ufbx::SkinDeformer,
    count: usize,
    builder: &mut Builder,
) -> Result<()> {
    builder.claim_animation(skin.weights.len())?;
    ensure!(
        skin.weights.iter().all(|pull| pull.weight.is_finite()),
        "a joint's weight is not finite"
    );
    let dual = skin.vertices.iter().any(|vertex| vertex.dq_weight > 0.0);
    for vertex in (0..count).map(|index| skin.vertices.get(index).copied().unwrap_or_default()) {
        let pulls = skin.weights.as_ref()[vertex.weight_begin as usize..]
            [..vertex.num_weights as usize]
            .iter();
        let boned = pulls.filter(|pull| {
            skin.clusters[pull.cluster_index as usize]
                .bone_node
                .is_some()
        });
        let influences = boned.map(|pull| Influence {
            joint: pull.cluster_index,
            weight: pull.weight as f32,
        });
        deformation.push_vertex(influences, skin.clusters.len() as u32);
        deformation
            .dual_quaternion
            .extend(dual.then_some(if vertex.dq_weight > 0.0 {
                vertex.dq_weight.min(1.0) as f32
            } else {
                0.0
            }));
    }
    Ok(())
}

fn shape(key: &ufbx::BlendKeyframe, builder: &mut Builder) -> Result<MorphShape> {
    let source = &key.shape;
    builder.claim_animation(source.num_offsets)?;
    let offset = |(at, (&vertex, &position)): (usize, (&u32, &ufbx::Vec3))| {
        let share = source.offset_weights.get(at).copied().unwrap_or(1.0);
        let [position, normal] = [
            position,
            source.normal_offsets.get(at).copied().unwrap_or_default(),
        ];
        Offset {
            vertex,
            position: (vector(position) * share).as_vec3(),
            normal: (vector(normal) * share).as_vec3(),
        }
    };
    let offsets = source
        .offset_vertices
        .iter()
        .zip(source.position_offsets.iter())
        .enumerate()
        .map(offset)
        .collect();
    Ok(MorphShape {
        at: key.target_weight as f32,
        offsets,
    })
}
