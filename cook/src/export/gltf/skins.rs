//! Skins, and the weights that bind vertices to them.

use std::collections::{HashMap, HashSet};

use anyhow::{Context, Result};
use cookhouse_formats::animation::{Deformation, Rig, Skin};
use cookhouse_formats::scene::Node;
use glam::DMat4;
use serde_json::{Value, json};

use super::document::Document;
use crate::export::glb_file::{BinaryChunk, Component};
use crate::export::instances::Instances;

/// The influences in each of a vertex's `JOINTS_n` and `WEIGHTS_n`.
const SET_SIZE: usize = 4;

/// Gives a skin to each node that has a skinned mesh already.
pub(super) fn add(document: &mut Document, instances: &Instances) {
    let scene = instances.scene;
    let roots = root_of_each(&scene.nodes);
    let mut needs_common_root = false;
    let mut inverse_binds = HashMap::new();
    let mut by_rig_and_skin = HashMap::new();
    for (index, node) in scene.nodes.iter().enumerate() {
        let deform = node
            .mesh
            .as_ref()
            .and_then(|mesh_use| mesh_use.deform.as_ref());
        let rig = Rig::containing(&scene.rigs, index as u32);
        let (Some(deform), Some(rig)) = (deform, rig) else {
            continue;
        };
        let Some(skin_index) = deform.skin else {
            continue;
        };
        let deformation = &instances.deformables[deform.mesh as usize].deformation;
        if deformation.influences.is_empty() || document.nodes[index].get("mesh").is_none() {
            continue;
        }
        let skin = &scene.skins[skin_index as usize];
        let exported = by_rig_and_skin
            .entry((rig.nodes.start, skin_index))
            .or_insert_with(|| {
                let joints: Vec<usize> = skin
                    .joints
                    .iter()
                    .map(|&(node, _)| (rig.nodes.start + node) as usize)
                    .collect();
                needs_common_root |= joints.iter().any(|&joint| roots[joint] != roots[joints[0]]);
                let matrices = *inverse_binds
                    .entry(skin_index)
                    .or_insert_with(|| add_inverse_binds(&mut document.binary, skin));
                let joints = distinct_joints(document, joints);
                document.push(
                    "skins",
                    json!({ "joints": joints, "inverseBindMatrices": matrices }),
                )
            });
        document.nodes[index]["skin"] = (*exported).into();
    }
    let mut deformables = instances.deformables.iter();
    if deformables.any(|mesh| !mesh.deformation.dual_quaternion.is_empty()) {
        document.omit("dual quaternion skinning");
    }
    // glTF requires that a skin's joints have a common ancestor.
    if needs_common_root {
        let root = json!({ "children": document.roots });
        document.roots = vec![document.push_node(root)];
    }
}

fn root_of_each(nodes: &[Node]) -> Vec<usize> {
    let mut roots = Vec::with_capacity(nodes.len());
    for (index, node) in nodes.iter().enumerate() {
        roots.push(node.parent.map_or(index, |parent| roots[parent as usize]));
    }
    roots
}

fn add_inverse_binds(binary: &mut BinaryChunk, skin: &Skin) -> usize {
    let matrices: Vec<_> = skin
        .joints
        .iter()
        .map(|&(_, matrix)| DMat4::from(matrix).as_mat4())
        .collect();
    binary.add_copy(&matrices, Component::Float, 16)
}

/// glTF lists a joint only once, so a new child stands in for each repeat.
fn distinct_joints(document: &mut Document, mut joints: Vec<usize>) -> Vec<usize> {
    let mut seen = HashSet::new();
    for joint in &mut joints {
        if !seen.insert(*joint) {
            let child = document.push_node(json!({}));
            document.add_child(*joint, child);
            *joint = child;
        }
    }
    joints
}

/// Adds as many sets of joints and weights to `attributes` as the vertices need. The heaviest come
/// first, because some readers take only the first set.
pub(super) fn add_weights(
    binary: &mut BinaryChunk,
    deformation: &Deformation,
    attributes: &mut Value,
) -> Result<()> {
    let mut vertices = Vec::new();
    for vertex in 0..deformation.influence_ends.len() {
        // glTF allows a joint only once in a vertex.
        let mut influences: Vec<(u16, f32)> = Vec::new();
        for influence in deformation.influences_of(vertex) {
            let joint = u16::try_from(influence.joint).ok();
            let joint = joint.context("a skin has more than the 65,536 joints that glTF allows")?;
            match influences.iter_mut().find(|(known, _)| *known == joint) {
                Some((_, weight)) => *weight += influence.weight,
                None => influences.push((joint, influence.weight)),
            }
        }
        influences.sort_by(|(_, a), (_, b)| b.total_cmp(a));
        vertices.push(influences);
    }
    let most_influences = vertices.iter().map(Vec::len).max().unwrap_or(0);
    for set in 0..most_influences.div_ceil(SET_SIZE) {
        let mut joints = Vec::new();
        let mut weights = Vec::new();
        for influences in &vertices {
            for slot in set * SET_SIZE..(set + 1) * SET_SIZE {
                let (joint, weight) = influences.get(slot).copied().unwrap_or_default();
                joints.push(joint);
                weights.push(weight);
            }
        }
        attributes[format!("JOINTS_{set}")] = binary
            .add_copy(&joints, Component::UnsignedShort, SET_SIZE)
            .into();
        attributes[format!("WEIGHTS_{set}")] =
            binary.add_copy(&weights, Component::Float, SET_SIZE).into();
    }
    Ok(())
}
