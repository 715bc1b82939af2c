//! Writes a pose's parameters into a rig's materials, lights and cameras.
//!
//! Placements of a model share its materials, so each rig gets copies of those that it animates.

use std::collections::BTreeMap;
use std::ops::Range;

use cookhouse_formats::animation::{Parameter, ParameterTarget, SkeletonPose};

use super::World;
use crate::animation::rigs::{MaterialCopy, RigInstance};
use crate::node::NodeId;

impl World {
    /// The indices of the materials whose values may change from frame to frame.
    pub fn animated_materials(&self) -> impl Iterator<Item = u32> {
        let copies = self.animation.rigs.values().flat_map(|rig| &rig.materials);
        copies.map(|material| material.copy)
    }

    /// Gives each rig among `nodes` its own materials. Their meshes must have the originals.
    pub(super) fn copy_animated_materials(&mut self, nodes: Range<u32>) {
        let mut rigs = std::mem::take(&mut self.animation.rigs);
        for (_, rig) in rigs.range_mut(nodes) {
            if !rig.clip_set.skeleton.parameters.is_empty() {
                rig.materials = self.copy_materials_of(rig);
                self.apply_parameters(rig, rig.pose.as_ref().unwrap_or(&rig.clip_set.rest_pose));
            }
        }
        self.animation.rigs = rigs;
    }

    fn copy_materials_of(&mut self, rig: &RigInstance) -> Vec<MaterialCopy> {
        let mut copies = BTreeMap::new();
        let bone_count = rig.clip_set.skeleton.bones.len() as u32;
        for node in (rig.first_node..rig.first_node + bone_count).map(NodeId) {
            let Some(mut mesh_use) = self.node_mut(node).mesh.take() else {
                continue;
            };
            for material in mesh_use.materials_mut() {
                let original = *material;
                if self.scene.materials[original as usize]
                    .animation_id
                    .is_some()
                {
                    let copy = copies.entry(original);
                    *material = *copy.or_insert_with(|| self.copy_material(original));
                }
            }
            self.node_mut(node).mesh = Some(mesh_use);
        }
        let copy = |(original, copy)| MaterialCopy { original, copy };
        copies.into_iter().map(copy).collect()
    }

    /// Returns the index of a copy of a material that no rig uses.
    fn copy_material(&mut self, original: u32) -> u32 {
        let spares = &mut self.animation.spare_materials;
        let first = spares.range(MaterialCopy { original, copy: 0 }..).next();
        if let Some(&spare) = first
            && spare.original == original
        {
            spares.remove(&spare);
            return spare.copy;
        }
        let materials = &mut self.scene.materials;
        materials.push(materials[original as usize].clone());
        self.assets.revision += 1;
        materials.len() as u32 - 1
    }

    pub(super) fn apply_parameters(&mut self, rig: &RigInstance, pose: &SkeletonPose) {
        let parameters = &rig.clip_set.skeleton.parameters;
        if parameters.is_empty() {
            return;
        }
        self.revision += 1;
        let value_of = |index: usize| pose.parameters[index].1;
        for MaterialCopy { copy, .. } in &rig.materials {
            let material = &mut self.scene.materials[*copy as usize];
            Parameter::apply_to_material(parameters, value_of, material);
        }
        // A camera changes only if all its new values fit together.
        let mut cameras = BTreeMap::new();
        for (index, parameter) in parameters.iter().enumerate() {
            let id = NodeId(rig.first_node + parameter.target.bone());
            let node = self.node_mut(id);
            match (parameter.target, &mut node.light, node.camera) {
                (ParameterTarget::Light(_, value), Some(light), _) => {
                    value.apply(value_of(index), light);
                }
                (ParameterTarget::Camera(_, value), _, Some(camera)) => {
                    value.apply(value_of(index), cameras.entry(id).or_insert(camera));
                }
                _ => {}
            }
        }
        for (id, camera) in cameras {
            if camera.check().is_ok() {
                self.node_mut(id).camera = Some(camera);
            }
        }
    }
}
