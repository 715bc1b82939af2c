//! A deforming mesh in one pose: the renderer's skinning inputs, and the bounds of the skinned
//! mesh.

use cookhouse_formats::animation::JointBoxes;
use glam::{DAffine3, DVec3};

use crate::bounds::Bounds;

/// A skinned or morphed mesh at one moment.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct MeshPose {
    /// An index into the pack's deformable meshes.
    pub mesh: u32,
    /// The transform from skinning space to world space. Skinning space has the world's axes and an
    /// origin near the mesh, so that single precision is enough. It is mirrored if the mesh is.
    pub skinning_to_world: DAffine3,
    /// For each joint, the transform from the mesh to skinning space. An unskinned mesh has one.
    pub joints: Vec<DAffine3>,
    /// The weight of each morph target.
    pub morph_weights: Vec<f32>,
    /// A box in world space around every vertex.
    pub bounds: Bounds,
}

impl MeshPose {
    /// Returns `None` if the joints do not put the mesh at a finite position.
    pub(crate) fn new(
        mesh: u32,
        boxes: &JointBoxes,
        joints_to_world: Vec<DAffine3>,
        weights: Vec<f32>,
    ) -> Option<Self> {
        let [min, max] = boxes.posed(&joints_to_world, &weights);
        // The mesh counts as mirrored if most of its joints are.
        let handedness: f64 = joints_to_world
            .iter()
            .map(|joint| joint.matrix3.determinant().signum())
            .sum();
        let mirror = DVec3::new(if handedness < 0.0 { -1.0 } else { 1.0 }, 1.0, 1.0);
        let to_world = DAffine3::from_translation(min.midpoint(max)) * DAffine3::from_scale(mirror);
        if !to_world.is_finite() {
            return None;
        }
        let from_world = to_world.inverse();
        Some(Self {
            mesh,
            skinning_to_world: to_world,
            joints: joints_to_world
                .into_iter()
                .map(|joint| from_world * joint)
                .collect(),
            morph_weights: weights,
            bounds: Bounds { min, max },
        })
    }
}
