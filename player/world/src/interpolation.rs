//! The state that lets a world with a fixed time step be drawn between two of its steps.

use std::collections::BTreeMap;

use cookhouse_formats::animation::BoneTransform;
use cookhouse_formats::scene::{Body, Transform};
use glam::{DAffine3, DMat3};

use crate::node::NodeId;

/// Where the nodes that moved in the last step began and ended it.
#[derive(Default)]
pub(crate) struct StepInterpolation {
    /// Each moved node's transform at the start of the step. This is `None` without fixed steps.
    pub(crate) starts: Option<BTreeMap<NodeId, Transform>>,
    /// The nodes' real transforms, kept here while the scene contains interpolated ones.
    pub(crate) ends: Vec<(NodeId, Transform)>,
    /// How many seconds the interpolated scene is behind the end of the step.
    pub(crate) lag: f64,
}

/// Interpolates between two transforms. A matrix keeps the scale and shear of `end`.
pub(crate) fn interpolate_transform(start: Transform, end: Transform, fraction: f64) -> Transform {
    let Transform::Matrix(end) = end else {
        return BoneTransform::from(start)
            .lerp(&end.into(), fraction)
            .into();
    };
    let start = start.affine();
    let (start_rotation, _) = Body::split_rotation(&start);
    let (end_rotation, scale_and_shear) = Body::split_rotation(&end);
    let rotation = DMat3::from_quat(start_rotation.slerp(end_rotation, fraction));
    let translation = start.translation.lerp(end.translation, fraction);
    Transform::Matrix(DAffine3::from_mat3_translation(
        rotation * scale_and_shear,
        translation,
    ))
}
