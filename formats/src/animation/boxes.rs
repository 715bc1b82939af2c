//! Conservative bounds for a posed mesh, computed from a box for each joint.

use glam::{DAffine3, DVec3, Vec3};

use super::Deformable;
use crate::scene::box_corners;

/// A box around the vertices that each joint influences. Linear blend skinning keeps a vertex
/// within the convex hull of where its joints would each put it, so the posed boxes bound the mesh.
#[derive(Clone, Debug, PartialEq)]
pub struct JointBoxes {
    /// A box for each joint, in the mesh's space. A mesh without a skin has one box.
    boxes: Vec<Option<[Vec3; 2]>>,
    /// How far each morph's shapes move any vertex along each axis.
    offsets: Vec<Vec3>,
    has_dual_quaternions: bool,
}

impl JointBoxes {
    /// Measures the boxes of a mesh.
    pub fn of(mesh: &Deformable) -> Self {
        let deformation = &mesh.deformation;
        let mut boxes = vec![None; deformation.joint_count().max(1)];
        for (vertex, &position) in mesh.surface.positions.iter().enumerate() {
            let mut include = |joint: usize| {
                let [min, max]: [Vec3; 2] = boxes[joint].unwrap_or([position; 2]);
                boxes[joint] = Some([min.min(position), max.max(position)]);
            };
            let influences = deformation.influences_of(vertex);
            if influences.is_empty() {
                include(0);
            }
            for influence in influences {
                include(influence.joint as usize);
            }
        }
        let mut offsets = Vec::new();
        for shape in deformation.morphs.iter().flat_map(|morph| &morph.shapes) {
            let extents = shape.offsets.iter().map(|offset| offset.position.abs());
            offsets.push(extents.fold(Vec3::ZERO, Vec3::max));
        }
        Self {
            boxes,
            offsets,
            has_dual_quaternions: !deformation.dual_quaternion.is_empty(),
        }
    }

    /// Returns the minimum and maximum corner of the posed mesh, given each joint's matrix and each
    /// morph shape's weight.
    pub fn posed(&self, joints: &[DAffine3], shape_weights: &[f32]) -> [DVec3; 2] {
        let morph_margin: Vec3 = self
            .offsets
            .iter()
            .zip(shape_weights)
            .map(|(offset, weight)| offset * weight.abs())
            .sum();
        let mut min = DVec3::INFINITY;
        let mut max = DVec3::NEG_INFINITY;
        for (bounds, joint) in self.boxes.iter().zip(joints) {
            let Some([low, high]) = *bounds else { continue };
            for corner in box_corners([low - morph_margin, high + morph_margin]) {
                let corner = joint.transform_point3(corner);
                min = min.min(corner);
                max = max.max(corner);
            }
        }
        // Dual quaternions move a vertex along an arc of at most half a turn between the positions
        // that its joints would each give it. Such an arc stays within half of the box's diagonal
        // of the box.
        let arc_margin = if self.has_dual_quaternions {
            min.distance(max) / 2.0
        } else {
            0.0
        };
        [min - arc_margin, max + arc_margin]
    }
}
