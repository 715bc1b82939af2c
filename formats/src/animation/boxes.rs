//! Bounds that hold in any pose, from a box for each joint.

use glam::{DAffine3, DVec3, Vec3};

use super::Deformable;
use crate::scene::corners;

/// The vertices that each joint of a mesh pulls. A blend of matrices keeps a vertex among the places that its
/// joints would each take it to, so the box around the joints' boxes holds every vertex.
#[derive(Clone, Debug, PartialEq)]
pub struct JointBoxes {
    /// In the mesh's space, by joint. A mesh without a skin has one.
    boxes: Vec<Option<[Vec3; 2]>>,
    /// How far each morph's shapes move any vertex along each axis.
    offsets: Vec<Vec3>,
    has_dual_quaternions: bool,
}

impl JointBoxes {
    /// Measures a mesh.
    pub fn of(
        Deformable {
            surface,
            deformation,
            ..
        }: &Deformable,
    ) -> Self {
        let mut boxes = vec![None; deformation.joints().max(1)];
        for (vertex, &point) in surface.positions.iter().enumerate() {
            let pulls = deformation.influences_of(vertex);
            for joint in pulls
                .iter()
                .map(|pull| pull.joint as usize)
                .chain(pulls.is_empty().then_some(0))
            {
                let [least, most]: [Vec3; 2] = boxes[joint].unwrap_or([point; 2]);
                boxes[joint] = Some([least.min(point), most.max(point)]);
            }
        }
        let shapes = deformation.morphs.iter().flat_map(|morph| &morph.shapes);
        let offsets = shapes.map(|shape| {
            shape
                .offsets
                .iter()
                .fold(Vec3::ZERO, |most, own| most.max(own.position.abs()))
        });
        Self {
            boxes,
            offsets: offsets.collect(),
            has_dual_quaternions: !deformation.dual_quaternion.is_empty(),
        }
    }

    /// The least and greatest corner around the mesh, given each joint's matrix and each shape's
    /// [share](super::Deformation::shares).
    pub fn posed(&self, joints: &[DAffine3], shares: &[f32]) -> [DVec3; 2] {
        let swell: Vec3 = self
            .offsets
            .iter()
            .zip(shares)
            .map(|(offset, share)| offset * share.abs())
            .sum();
        let mut all = [DVec3::INFINITY, DVec3::NEG_INFINITY];
        for (own, joint) in self.boxes.iter().zip(joints) {
            for corner in own
                .iter()
                .flat_map(|&[least, most]| corners([least - swell, most + swell]))
            {
                let corner = joint.transform_point3(corner);
                all = [all[0].min(corner), all[1].max(corner)];
            }
        }
        // Dual quaternions take a vertex along an arc of at most half a turn between those places.
        let bulge = if self.has_dual_quaternions {
            all[0].distance(all[1]) / 2.0
        } else {
            0.0
        };
        [all[0] - bulge, all[1] + bulge]
    }
}
